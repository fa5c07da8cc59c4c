//! The inspector's rows for a sheet: its pattern, and what it is made of.

use eframe::egui::Ui;
use flexure::scene::{Generator, Parameter, Preset, SheetMaterial};
use serde_json::Value as Json;
use toml_edit::{InlineTable, Value};

use crate::document::{Document, table};
use crate::ui::controls::{Quantity, choice, switch};

pub fn pattern(ui: &mut Ui, document: &mut Document) {
    for kind in Generator::KINDS {
        let (name, defaults) = (kind.default.name(), serde_json::json!(kind.default));
        for own in if document.has(&format!("sheet.{name}")) { kind.parameters } else { &[] } {
            parameter(ui, document, &format!("sheet.{name}.{}", own.name), own, &defaults[name][own.name]);
        }
    }
    let refine = Quantity::new(
        "Refine",
        "",
        0.0..=3.0,
        "Fixes the mesh: each triangle is cut into four this many times",
    );
    if let Some(times) = refine.edit(ui, document.number("sheet.refine").unwrap_or(0.0), Some(1.0)) {
        document.recount("sheet.refine", Some((times as i64).into()));
    }
}

fn parameter(ui: &mut Ui, document: &mut Document, key: &str, own: &Parameter, default: &Json) {
    let (label, tip) =
        (format!("{}{}", own.name[..1].to_uppercase(), own.name[1..].replace('_', " ")), own.help);
    let number = document.number(key).or(default.as_f64()).unwrap_or_default();
    let counted: Option<Option<Value>> = match (own.name, default) {
        (_, Json::Bool(_)) => {
            switch(ui, &label, tip, document.flag(key) == Some(true)).map(|own| Some(own.into()))
        }
        (_, Json::Null) => {
            choice(ui, &label, tip, document.word(key).unwrap_or("no"), &["no", "wide", "narrow"])
                .map(|chosen| (chosen != "no").then(|| chosen.into()))
        }
        ("creases", _) => {
            choice(ui, &label, tip, &number.to_string(), &["6", "8"]).map(|own| own.parse().ok())
        }
        ("angle" | "acute" | "twist", _) => {
            return Quantity::new(&label, "°", 0.0..=89.0, tip).number(ui, document, key, number);
        }
        _ if default.is_u64() || own.name == "columns" => {
            // A waterbomb's rows may end in half of a base.
            let step = if default.is_u64() { 1.0 } else { 0.5 };
            let count = Quantity::new(&label, "", 1.0..=30.0, tip).edit(ui, number, Some(step));
            count.map(|own| Some(if own.fract() == 0.0 { (own as i64).into() } else { own.into() }))
        }
        _ => return Quantity::new(&label, "mm", 5.0..=100.0, tip).number(ui, document, key, number),
    };
    counted.into_iter().for_each(|value| document.recount(key, value));
}

pub fn material(ui: &mut Ui, document: &mut Document) {
    const PRESETS: [(&str, Preset); 4] =
        [("paper", Preset::Paper), ("card", Preset::Card), ("pet", Preset::Pet), ("steel", Preset::Steel)];
    let given = document.word("sheet.material").or(document.word("sheet.material.preset"));
    let (name, preset) = PRESETS.into_iter().find(|preset| Some(preset.0) == given).unwrap_or(PRESETS[0]);
    let present = if document.has("sheet.springs") { "springs" } else { name };
    let tip = "A real material; or masses and springs, which are at rest in the shape that any fold leaves";
    if let Some(chosen) = choice(ui, "Made of", tip, present, &["paper", "card", "pet", "steel", "springs"]) {
        let had_springs = document.remove("sheet.springs").is_some();
        document.remove_all("", &["sheet.material", "solver"]);
        if chosen == "springs" {
            document.remove_all("sheet.", &["panels", "accuracy"]);
            document.set(
                "sheet.springs",
                table([("mass", 0.01.into()), ("stretch", 80.0.into()), ("bending", 5.0.into())]),
            );
        } else {
            document.set("sheet.material", chosen);
            (had_springs && document.folds_quickly()).then(|| document.set("sheet.panels", "hinges"));
        }
    }
    if document.has("sheet.springs") {
        return springs(ui, document);
    }
    let own = SheetMaterial { preset: Some(preset), ..SheetMaterial::default() }.resolved();
    let constants = [
        (
            "thickness",
            own.thickness,
            Quantity::new("Thickness", "mm", 0.01..=2.0, "Bending stiffness goes as its cube"),
        ),
        ("young", own.young, Quantity::new("Modulus", "MPa", 1.0..=2e5, "Young's modulus")),
        ("poisson", own.poisson, Quantity::new("Poisson", "", 0.0..=0.5, "Poisson's ratio")),
        ("density", own.density, Quantity::new("Density", "kg/m³", 100.0..=8000.0, "Mass for its volume")),
    ];
    for (key, default, quantity) in constants {
        let key = format!("sheet.material.{key}");
        if let Some(value) = quantity.edit(ui, document.number(&key).unwrap_or(default), None) {
            if document.word("sheet.material").is_some() {
                document.set("sheet.material", table([("preset", name.into())]));
            }
            document.set(&key, value);
        }
    }
    let tip = "On auto the program chooses a mesh whose forces are within 5%. The rest fix the mesh: plates follow plate \
               theory; hinges are quicker, and enough for a shape; rigid panels hardly bend";
    let present =
        document.word("sheet.panels").unwrap_or(if document.has("sheet.refine") { "plates" } else { "auto" });
    match choice(ui, "Panels", tip, present, &["auto", "plates", "hinges", "rigid"]) {
        Some("auto") => {
            document.remove("sheet.panels");
            document.has("sheet.refine").then(|| document.recount("sheet.refine", None));
        }
        Some(chosen) => {
            document.remove("sheet.accuracy");
            document.set("sheet.panels", chosen);
        }
        None => {}
    }
}

fn springs(ui: &mut Ui, document: &mut Document) {
    const CLASSES: [(&str, &[&str]); 4] = [
        ("one", &[]),
        ("two", &["symmetric", "asymmetric"]),
        ("three", &["mirror", "point", "asymmetric"]),
        ("by fold", &["mountain", "valley"]),
    ];
    Quantity::new("Mass", "g", 0.1..=1000.0, "Of the whole sheet").number(
        ui,
        document,
        "sheet.springs.mass",
        0.01,
    );
    Quantity::new("Stretch", "N/m", 1.0..=1e5, "The spring along each edge").number(
        ui,
        document,
        "sheet.springs.stretch",
        80.0,
    );
    let key = "sheet.springs.bending";
    let (present, classes) = CLASSES
        .into_iter()
        .rfind(|(_, classes)| classes.iter().all(|class| document.has(&format!("{key}.{class}"))))
        .unwrap_or(CLASSES[0]);
    let tip =
        "How the springs across edges are classed: alike, by the symmetry of the two triangles, or by fold";
    if let Some(chosen) = choice(ui, "Classes", tip, present, &CLASSES.map(|(name, _)| name)) {
        match CLASSES.iter().find(|(name, _)| *name == chosen).map_or(&[][..], |own| own.1) {
            [] => document.set(key, 5.0),
            classes => document.set(
                key,
                InlineTable::from_iter(
                    classes.iter().zip([5.0, 10.0, 15.0]).map(|(&class, stiffness)| (class, stiffness)),
                ),
            ),
        }
        return;
    }
    let tip = "The stiffness of this class of spring across an edge";
    if classes.is_empty() {
        Quantity::new("Bending", "N/m", 0.01..=1e3, tip).number(ui, document, key, 0.0);
    }
    classes.iter().for_each(|class| {
        Quantity::new(class, "N/m", 0.01..=1e3, tip).number(ui, document, &format!("{key}.{class}"), 0.0)
    });
}
