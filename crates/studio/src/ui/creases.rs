//! The inspector's rows for the creases that are selected.

use eframe::egui::Ui;

use super::Workspace;
use super::controls::{Quantity, choice};
use crate::protocol::{LAST, Line};

/// Shown for a crease that has its material's stiffness, and given to a free hinge that gets a direction.
const USUAL_STIFFNESS: f64 = 0.01;

impl Workspace {
    pub(super) fn selected_creases(&mut self, ui: &mut Ui) {
        let (edges, session) = (Vec::from_iter(self.creases.iter().copied()), &mut self.session);
        let (all, document) =
            (session.model.sheet.iter().flat_map(|sheet| &sheet.edges), &mut session.document);
        let Some(first) = all.copied().find(|edge| edge.ends == edges[0]) else { return };
        let revision = document.revision;
        ui.label("Between");
        ui.label(if edges.len() == 1 {
            format!("vertices {} and {}", first.ends[0], first.ends[1])
        } else {
            format!("{} pairs of vertices", edges.len())
        });
        ui.end_row();
        if document.has("sheet.springs") {
            ui.label("");
            ui.weak("Springs take their fold from the shape.");
            return;
        }
        let (angle, stiffness) = (
            document.of_crease("crease", first.ends, "angle").unwrap_or(first.angle),
            document.of_crease("crease", first.ends, "stiffness"),
        );
        let present = match (first.line, stiffness) {
            (Line::Hinge, _) | (_, Some(0.0)) => "free hinge",
            _ if angle < 0.0 => "mountain",
            _ => "valley",
        };
        match choice(
            ui,
            "Direction",
            "A mountain folds away from the front, and a valley toward it",
            present,
            &["mountain", "valley", "free hinge"],
        ) {
            Some("free hinge") => document.set_creases(&edges, "stiffness", 0.0),
            Some(chosen) => {
                let size = if angle == 0.0 { 180.0 } else { angle.abs() };
                document.set_creases(&edges, "angle", if chosen == "mountain" { -size } else { size });
                (stiffness == Some(0.0)).then(|| document.set_creases(&edges, "stiffness", USUAL_STIFFNESS));
            }
            None => {}
        }
        if let Some(size) = Quantity::new("Full angle", "°", 0.0..=180.0, "How far they fold at 100%").edit(
            ui,
            angle.abs(),
            false,
        ) {
            document.set_creases(&edges, "angle", size.copysign(angle));
        }
        let quantity = Quantity::new(
            "Stiffness",
            "N/rad",
            1e-4..=10.0,
            "The moment for each radian and each metre of crease. Until it is set, it is the material's",
        );
        quantity
            .edit(ui, stiffness.unwrap_or(USUAL_STIFFNESS), false)
            .into_iter()
            .for_each(|value| document.set_creases(&edges, "stiffness", value));

        // One more fold can be added only at the end.
        let names = Vec::from_iter(
            (1..=document.folds().len() + usize::from(document.last_stage().1 == "fold"))
                .map(|nth| nth.to_string()),
        );
        let (options, present) = (
            Vec::from_iter(names.iter().map(String::as_str)),
            (document.stage_of(first.ends) + 1).to_string(),
        );
        if options.len() > 1
            && let Some(chosen) = choice(ui, "Stage", "They stay flat until this fold", &present, &options)
        {
            document.set_stage(&edges, options.iter().position(|&own| own == chosen).unwrap_or(0));
        }
        if document.revision != revision {
            session.seek(LAST);
        }
    }
}
