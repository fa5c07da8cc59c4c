//! The inspector's rows for the creases that are selected.

use eframe::egui::Ui;
use flexure::Assignment;

use crate::edits::Setting;
use crate::protocol::LAST;
use crate::ui::Workspace;
use crate::ui::controls::{Quantity, action, choice, fact, switch};

const DIRECTIONS: [(&str, Assignment); 3] = [
    ("mountain", Assignment::Mountain),
    ("valley", Assignment::Valley),
    ("free hinge", Assignment::Unassigned),
];

/// What all of some creases are, in words.
fn common(settings: &[Setting], word: impl Fn(&Setting) -> String) -> String {
    settings.iter().map(word).reduce(|a, b| if a == b { a } else { "mixed".into() }).unwrap_or_default()
}

impl Workspace {
    pub(super) fn selected_creases(&mut self, ui: &mut Ui) {
        let (edges, revision) =
            (Vec::from_iter(self.creases.iter().copied()), self.session.document.revision);
        match edges[..] {
            [[one, other]] => fact(ui, "Between", format!("vertices {one} and {other}")),
            _ => fact(ui, "Between", format!("{} pairs of vertices", edges.len())),
        }
        self.adds = switch(ui, "Select more", "Each click adds a crease, as with Shift", self.adds)
            .unwrap_or(self.adds);
        let document = &self.session.document;
        if document.has("sheet.springs") && document.folds().is_empty() {
            fact(ui, "", "Springs take their fold from the shape.");
        } else if let Some(settings) = document.settings(&edges) {
            self.crease_rows(ui, &edges, &settings);
        }
        if self.session.document.revision != revision {
            self.session.seek(LAST);
        } else if self.drawing().is_some() && action(ui, "Delete creases", "From the pattern (Delete)") {
            self.delete_creases();
        }
    }

    fn crease_rows(&mut self, ui: &mut Ui, edges: &[[u32; 2]], settings: &[Setting]) {
        let document = &mut self.session.document;
        let direction = |own: &Setting| {
            DIRECTIONS
                [if own.is_free() { 2 } else { usize::from(own.angle.is_some_and(f64::is_sign_positive)) }]
            .0
            .into()
        };
        let tip = "A mountain folds away from the front, and a valley toward it";
        let chosen = choice(ui, "Direction", tip, &common(settings, direction), &DIRECTIONS.map(|own| own.0));
        if let Some((_, direction)) = DIRECTIONS.into_iter().find(|own| Some(own.0) == chosen) {
            document.set_direction(edges, direction);
        }
        let slider = Quantity::new(
            "Full angle",
            "°",
            0.0..=180.0,
            "How far they fold at 100%, each in its own direction",
        );
        if let Some(size) =
            settings.iter().find_map(|own| own.angle).and_then(|own| slider.edit(ui, own.abs(), None))
        {
            document.set_size(edges, size);
        }
        let tip =
            "The moment for each radian and each metre of crease. Until it is set, it is the material's";
        let (slider, present) =
            (Quantity::new("Stiffness", "N/rad", 1e-4..=10.0, tip), settings[0].stiffness);
        if let Some(value) =
            present.filter(|_| !settings[0].is_free()).and_then(|own| slider.edit(ui, own, None))
        {
            document.set_creases(edges, "stiffness", value);
        }
        // One more fold can be added only at the end.
        let count = document.folds().len() + usize::from(document.last_stage().1 == "fold");
        let names = Vec::from_iter((1..=count).map(|nth| nth.to_string()));
        let options = Vec::from_iter(names.iter().map(String::as_str));
        let present = common(settings, |own| own.stage.map_or("none".into(), |nth| (nth + 1).to_string()));
        if count > 1
            && let Some(chosen) = choice(ui, "Stage", "They stay flat until this fold", &present, &options)
        {
            document.set_stage(edges, options.iter().position(|&own| own == chosen).unwrap_or(0));
        }
    }
}
