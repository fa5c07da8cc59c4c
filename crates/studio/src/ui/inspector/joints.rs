//! The inspector's rows for the joint at a node.

use eframe::egui::Ui;
use flexure::{DVec3, Spot};

use crate::document::{Document, list, vector};
use crate::ui::Workspace;
use crate::ui::controls::{Quantity, choice, components, switch};
use crate::ui::selection::Selected;

impl Workspace {
    pub(super) fn joint_rows(&mut self, ui: &mut Ui, node: u32) {
        let selected = Selected::Point(Spot::Node(node));
        let joint = self.table_on(self.session.document.each("joint"), &selected);
        if joint.is_none() && self.skeleton.beams.iter().filter(|ends| ends.contains(&node)).count() < 2 {
            return;
        }
        let usual = if self.session.model.has_bones { "the bones' own" } else { "rigid" };
        let free =
            |joint: &String| self.session.document.word(&format!("{joint}.free")).unwrap_or("some axes");
        let present = joint.as_ref().map_or(usual, free).to_owned();
        let tip = "How the beams that meet here may turn or slide against each other";
        match (choice(ui, "Joint", tip, &present, &[usual, "ball", "pin", "slider"]), joint) {
            (Some(chosen), Some(joint)) if chosen == usual => {
                self.session.document.exempt(&joint, Spot::Node(node))
            }
            (Some(chosen), joint) => {
                let joint = joint.unwrap_or_else(|| {
                    let place = self.place_for(&selected);
                    self.session.document.push("joint", place.table())
                });
                // A pin turns in the plane that is seen, and a slider runs across the view.
                let seen =
                    self.camera.rotation().transpose() * if chosen == "pin" { DVec3::Z } else { DVec3::X };
                let document = &mut self.session.document;
                document.remove_all(&format!("{joint}."), &["axis", "stiffness", "limits"]);
                document.set(&format!("{joint}.free"), chosen);
                if chosen != "ball" {
                    document.set(&format!("{joint}.axis"), vector(DVec3::AXES[seen.abs().max_position()]));
                }
            }
            (None, Some(joint)) => {
                self.sharing(ui, &joint, &selected);
                constants(ui, &mut self.session.document, &joint, present == "slider");
            }
            (None, None) => {}
        }
    }
}

/// Those that are one for all that is free.
fn constants(ui: &mut Ui, document: &mut Document, joint: &str, slides: bool) {
    let [axis, stiffness, limits] = ["axis", "stiffness", "limits"].map(|name| format!("{joint}.{name}"));
    if let Some(new) =
        document.vector(&axis).and_then(|own| components(ui, "Axis", "Its direction at rest", own, 1.0))
    {
        document.set(&axis, vector(new));
    }
    if document.each(&stiffness).is_empty() {
        let unit = if slides { "N/m" } else { "N·m/rad" };
        Quantity::new("Spring", unit, 0.0..=100.0, "Pulls it back to where it starts")
            .number(ui, document, &stiffness, 0.0);
    }
    let (unit, span, usual) = if slides { ("mm", 100.0, 0.01) } else { ("°", 180.0, 45.0) };
    match switch(ui, "Limits", "How far it can go each way", document.has(&limits)) {
        Some(true) => document.set(&limits, list([-usual, usual])),
        Some(false) => _ = document.remove(&limits),
        None => {}
    }
    for (end, label, range) in [(0, "Least", -span..=0.0), (1, "Most", 0.0..=span)] {
        let key = format!("{limits}.{end}");
        if let Some(present) = document.number(&key) {
            Quantity::new(label, unit, range, "From where it starts").number(ui, document, &key, present);
        }
    }
}
