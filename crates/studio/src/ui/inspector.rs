//! The panel of the scene's settings.

use eframe::egui::{Label, RichText, Ui};
use flexure::scene::{Dynamic, Generator, Preset, SheetMaterial};
use flexure::{DVec3, Value};
use toml_edit::InlineTable;

use super::Workspace;
use super::controls::{Quantity, choice, section, switch, word};
use crate::document::{Document, table, vector};
use crate::edits::folding;
use crate::protocol::LAST;

const GRAVITY: f64 = 9.81;

impl Workspace {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        if let Some(last) = self.session.document.folds().pop() {
            section(ui, "Folding", true, |ui| self.fold(ui, &last));
        }
        if !self.creases.is_empty() {
            section(ui, "Selected creases", true, |ui| self.selected_creases(ui));
        }
        if let Some(spot) = self.point {
            section(ui, "Selected point", true, |ui| self.selected_point(ui, spot));
        }
        let (up, document) = (self.camera.up, &mut self.session.document);
        if document.has("sheet") {
            section(ui, "Pattern", true, |ui| pattern(ui, document));
            section(ui, "Material", false, |ui| material(ui, document));
        }
        if document.has("frame") || document.has("skin") {
            section(ui, "Beams", true, |ui| beams(ui, document));
        }
        section(ui, "Analysis", true, |ui| analysis(ui, document, up));
        if let Some(summary) = &self.session.shot.summary {
            section(ui, "Summary", false, |ui| {
                for (what, text) in summary.lines().filter_map(|line| line.split_once(' ')) {
                    ui.weak(what);
                    ui.add(Label::new(RichText::new(text.trim()).small()).wrap().selectable(true));
                    ui.end_row();
                }
            });
        }
    }

    /// `last` is what the keys of the last fold start with.
    fn fold(&mut self, ui: &mut Ui, last: &str) {
        let (key, session) = (format!("{last}fold.amount"), &mut self.session);
        let slider =
            Quantity::new("Fold", "%", 0.0..=100.0, "The share of its full angle that each crease aims at");
        let Some(amount) = slider.edit(ui, session.document.number(&key).unwrap_or(1.0), false) else {
            return;
        };
        session.seek(LAST);
        session.steer(&key, Value::Number(amount), |document| {
            let keys = document.folds().into_iter().map(|prefix| format!("{prefix}fold.amount"));
            Vec::from_iter(keys.filter(|own| *own == key || document.has(own)))
                .iter()
                .for_each(|key| document.set(key, amount));
        });
    }
}

fn pattern(ui: &mut Ui, document: &mut Document) {
    for kind in Generator::KINDS {
        let (name, defaults) = (kind.default.name(), serde_json::json!(kind.default));
        for parameter in
            kind.parameters.iter().filter(|_| document.has(&format!("sheet.{name}"))).collect::<Vec<_>>()
        {
            let (key, default, tip) =
                (format!("sheet.{name}.{}", parameter.name), &defaults[name][parameter.name], parameter.help);
            let label =
                format!("{}{}", parameter.name[..1].to_uppercase(), parameter.name[1..].replace('_', " "));
            let number = default.as_f64().unwrap_or_default();
            let is_on = document.get(&key).is_some_and(|item| item.as_bool() != Some(false));
            match (parameter.name, default) {
                (_, serde_json::Value::Bool(_)) => {
                    switch(ui, &label, tip, is_on).into_iter().for_each(|is_on| document.set(&key, is_on))
                }
                (_, serde_json::Value::Null) => match choice(
                    ui,
                    &label,
                    tip,
                    document.word(&key).unwrap_or("no"),
                    &["no", "wide", "narrow"],
                ) {
                    Some("no") => _ = document.remove(&key),
                    chosen => chosen.into_iter().for_each(|chosen| document.set(&key, chosen)),
                },
                ("creases", _) => {
                    let present = if document.number(&key) == Some(8.0) { "8" } else { "6" };
                    choice(ui, &label, tip, present, &["6", "8"])
                        .into_iter()
                        .for_each(|chosen| document.set(&key, if chosen == "8" { 8 } else { 6 }));
                }
                ("angle" | "acute" | "twist", _) => {
                    Quantity::new(&label, "°", 0.0..=89.0, tip).number(ui, document, &key, number)
                }
                _ if default.is_u64() || parameter.name == "columns" => {
                    Quantity::new(&label, "", 1.0..=30.0, tip).count(ui, document, &key, number as usize)
                }
                _ => Quantity::new(&label, "mm", 5.0..=100.0, tip).number(ui, document, &key, number),
            }
        }
    }
    Quantity::new("Refine", "", 0.0..=3.0, "Fixes the mesh: each triangle is cut into four this many times")
        .count(ui, document, "sheet.refine", 0);
}

fn material(ui: &mut Ui, document: &mut Document) {
    const PRESETS: [(&str, Preset); 4] =
        [("paper", Preset::Paper), ("card", Preset::Card), ("pet", Preset::Pet), ("steel", Preset::Steel)];
    let given = document.word("sheet.material").or(document.word("sheet.material.preset"));
    let (name, preset) = PRESETS.into_iter().find(|preset| Some(preset.0) == given).unwrap_or(PRESETS[0]);
    let present = if document.has("sheet.springs") { "springs" } else { name };
    let options =
        &["paper", "card", "pet", "steel", "springs"][..if document.folds().is_empty() { 5 } else { 4 }];
    if let Some(chosen) = choice(
        ui,
        "Made of",
        "A real material; or masses and springs, which cannot be folded",
        present,
        options,
    ) {
        ["sheet.springs", "sheet.material", "solver"].iter().for_each(|key| _ = document.remove(key));
        if chosen == "springs" {
            document.remove("sheet.panels");
            document.set(
                "sheet.springs",
                table([("mass", 0.01.into()), ("stretch", 80.0.into()), ("bending", 5.0.into())]),
            );
        } else {
            document.set("sheet.material", chosen);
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
        if let Some(value) = quantity.edit(ui, document.number(&key).unwrap_or(default), false) {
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
        Some("auto") => ["sheet.panels", "sheet.refine"].iter().for_each(|key| _ = document.remove(key)),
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

fn beams(ui: &mut Ui, document: &mut Document) {
    if document.has("skin") && !document.has("frame.nodes") && !document.has("frame.file") {
        Quantity::new("Detail", "", 0.3..=4.0, "At 2, the skeleton reaches limbs half as large").number(
            ui,
            document,
            "frame.detail",
            1.0,
        );
    }
    if document.each("frame.material").is_empty() {
        let own = flexure::scene::Material::default();
        Quantity::new("Beam modulus", "MPa", 0.01..=2e5, "Young's modulus").number(
            ui,
            document,
            "frame.material.young",
            own.young,
        );
        Quantity::new("Beam density", "kg/m³", 100.0..=8000.0, "Mass for its volume").number(
            ui,
            document,
            "frame.material.density",
            own.density,
        );
    }
    if document.has("frame.section.circle") {
        Quantity::new("Radius", "mm", 0.1..=200.0, "Of each beam").number(
            ui,
            document,
            "frame.section.circle",
            0.01,
        );
    }
    if let Some(file) =
        document.get("skin.file").map(ToString::to_string).filter(|_| !document.has("frame.nodes"))
    {
        ui.label("");
        if ui
            .button("Use it as a sheet")
            .on_hover_text("For a thin mesh, which then has creases where it is sharp")
            .clicked()
        {
            _ = document.set_text(&folding(&format!("file ={file}"), 1.0));
        }
        ui.end_row();
    }
}

fn analysis(ui: &mut Ui, document: &mut Document, up: DVec3) {
    let options: &[&str] = match (document.has("sheet"), document.has("sheet.springs")) {
        (true, false) => &["fold", "static", "dynamic", "curve", "modes"],
        (true, true) => &["static", "dynamic", "curve", "modes"],
        _ => &["static", "dynamic", "curve", "modes", "buckling"],
    };
    let tip = "What the last stage does: fold, find equilibrium, move in time, trace force against displacement, or find modes";
    choice(ui, "Kind", tip, document.last_stage().1, options)
        .into_iter()
        .for_each(|chosen| document.choose_analysis(chosen));
    let (prefix, kind) = document.last_stage();
    let (key, usual) = (|name: &str| format!("{prefix}{kind}.{name}"), Dynamic::default());
    let steps = Quantity::new("Steps", "", 1.0..=1000.0, "Frames after the start");
    match kind {
        "modes" | "buckling" => Quantity::new("Modes", "", 1.0..=12.0, "How many to find").count(
            ui,
            document,
            &key("count"),
            if kind == "modes" { 6 } else { 1 },
        ),
        "dynamic" => {
            steps.count(ui, document, &key("steps"), usual.steps);
            Quantity::new("Time step", "ms", 0.5..=100.0, "The length of a step").number(
                ui,
                document,
                &key("time_step"),
                usual.time_step,
            );
            Quantity::new("Damping", "/s", 0.0..=10.0, "The rate at which speed decays").number(
                ui,
                document,
                &key("damping"),
                usual.damping,
            );
            word(
                ui,
                document,
                &key("integrator"),
                ("Integrator", "TR-BDF2 keeps a swing going; implicit Euler damps it"),
                &["tr-bdf2", "implicit-euler"],
            );
            if document.has("sheet.springs") {
                word(
                    ui,
                    document,
                    "solver.method",
                    ("Solver", "How each step is solved"),
                    &["auto", "local-global", "l-bfgs", "newton"],
                );
            }
        }
        "" => {}
        _ => steps.count(
            ui,
            document,
            &key("steps"),
            [("fold", 20), ("curve", 50)].iter().find(|own| own.0 == kind).map_or(10, |own| own.1),
        ),
    }
    if kind == "static" && !document.has("sheet") {
        let tip = "Linear theory swells the shape; the rotation field mends that; exact is true equilibrium";
        word(ui, document, &key("geometry"), ("Geometry", tip), &["exact", "rotation-field", "linear"]);
    }
    if document.has("solver.iterations") {
        Quantity::new("Iterations", "", 1.0..=200.0, "Exactly this many for each step, converged or not")
            .count(ui, document, "solver.iterations", 15);
    } else {
        Quantity::new("Tolerance", "", 1e-8..=1e-2, "The error allowed, as a share of the model's size")
            .number(ui, document, "solver.tolerance", 1e-5);
    }
    let has_weight = document.numbers("gravity").iter().any(|&share| share != 0.0);
    match switch(ui, "Gravity", "9.81 m/s², downward. It acts after any fold", has_weight) {
        Some(true) => document.set("gravity", vector(-GRAVITY * up)),
        Some(false) => _ = document.remove("gravity"),
        None => {}
    }
    let floor = document
        .each(&format!("{prefix}obstacle"))
        .into_iter()
        .find(|key| document.has(&format!("{key}.ground")));
    match (
        switch(ui, "Floor", "A floor that just touches the model as the last stage begins", floor.is_some()),
        floor,
    ) {
        (Some(true), _) => {
            _ = document.push(
                &format!("{prefix}obstacle"),
                table([("ground", table([("normal", vector(up))]).into())]),
            )
        }
        (Some(false), Some(key)) => _ = document.remove(&key),
        _ => {}
    }
    let is_solid = document.get("contact").and_then(|item| item.as_bool()) != Some(false);
    if document.has("sheet")
        && let Some(is_on) = switch(ui, "Contact", "Keeps the sheet from passing through itself", is_solid)
    {
        document.set("contact", is_on);
    }
}
