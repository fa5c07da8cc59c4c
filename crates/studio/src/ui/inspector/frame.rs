//! The inspector's rows for a frame or a skin.

use eframe::egui::Ui;
use toml_edit::Value;

use crate::document::Document;
use crate::edits::{fitting, folding};
use crate::session::Session;
use crate::ui::controls::{Quantity, action, choice, switch};

/// A skin's bones, and its clips.
pub fn character(ui: &mut Ui, session: &mut Session) {
    const STILL: &str = "(none)";
    let (document, model) = (&mut session.document, &session.model);
    let has_bones = document.flag("frame.bones").unwrap_or(model.has_bones);
    let tip = "Stiff bones between joints with limits, in place of a body that bends everywhere";
    switch(ui, "Bones", tip, has_bones).into_iter().for_each(|is_on| document.set("frame.bones", is_on));
    if model.clips.is_empty() {
        return;
    }
    let names = Vec::from_iter([STILL].into_iter().chain(model.clips.iter().map(|clip| clip.0.as_str())));
    let tip = "An animation of the file's, which drives its bones. Loose ones swing";
    let Some(chosen) = choice(ui, "Clip", tip, document.word("skin.clip").unwrap_or(STILL), &names) else {
        return;
    };
    match model.clips.iter().find(|clip| clip.0 == chosen) {
        Some((name, seconds)) => {
            document.set("skin.clip", name);
            document.choose_analysis("dynamic");
            document.prolong(*seconds);
            session.seek(0);
            session.is_playing = true;
        }
        None => document.remove_all("skin.", &["clip", "loose"]),
    }
}

pub fn beams(ui: &mut Ui, document: &mut Document) {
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
    if let Some(file) = document.word("skin.file").map(String::from).filter(|_| !document.has("frame.nodes"))
    {
        if action(ui, "Use it as a sheet", "For a thin mesh, which then has creases where it is sharp") {
            document.set_text(&folding(&format!("file = {}", Value::from(&file)), 1.0));
        }
        if action(ui, "Fit a pattern to it", "For a mesh that is a disc or a tube") {
            document.set_text(&fitting(&file));
        }
    }
}
