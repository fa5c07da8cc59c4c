//! The inspector's rows for what the last stage does, and for what acts on the whole model.

use eframe::egui::Ui;
use flexure::DVec3;
use flexure::scene::Dynamic;

use crate::document::{Document, table, vector};
use crate::ui::controls::{Quantity, choice, switch, word};

const GRAVITY: f64 = 9.81;

pub fn analysis(ui: &mut Ui, document: &mut Document) {
    let options =
        &["fold", "static", "dynamic", "curve", "modes", "buckling"][usize::from(!document.has("sheet"))..];
    let tip = "What the last stage does: fold, find equilibrium, move in time, trace force against displacement, or find modes";
    choice(ui, "Kind", tip, document.analysis(), options)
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
}

pub fn surroundings(ui: &mut Ui, document: &mut Document, up: DVec3) {
    let prefix = document.last_stage().0;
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
    let is_solid = document.flag("contact") != Some(false);
    if document.has("sheet")
        && let Some(is_on) = switch(ui, "Contact", "Keeps the sheet from passing through itself", is_solid)
    {
        document.set("contact", is_on);
    }
}
