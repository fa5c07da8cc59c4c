//! The inspector's rows for a tessellation that is fitted to a surface.

use eframe::egui::Ui;
use flexure_design::{Shape, Tessellation};

use crate::document::{SURFACE, name_of};
use crate::protocol::LAST;
use crate::ui::Workspace;
use crate::ui::controls::{Quantity, action, choice, fact, short, switch};

const FILE: &str = "a mesh file…";

impl Workspace {
    pub(super) fn design_rows(&mut self, ui: &mut Ui) {
        let (is_behind, session) = (self.session.is_behind(), &mut self.session);
        let (document, fit, key) =
            (&mut session.document, session.model.fit, |name: &str| format!("sheet.design.{name}"));
        let revision = document.revision;

        let options = Vec::from_iter(Shape::ALL.map(|own| own.0).into_iter().chain([FILE]));
        let present = name_of(document.word(SURFACE).unwrap_or_default());
        match choice(ui, "Surface", "Built in; or any mesh that is a disc or a tube", &present, &options) {
            Some(FILE) => self.wanted_file = Some(SURFACE.into()),
            Some(shape) => document.recount(SURFACE, Some(shape.into())),
            None => {}
        }
        let (tip, present) =
            ("A waterbomb curves more freely", document.word(&key("kind")).unwrap_or_default());
        if let Some(kind) = choice(ui, "Tessellation", tip, present, &Tessellation::ALL.map(|own| own.0)) {
            document.recount(&key("kind"), Some(kind.into()));
        }
        // What the scene leaves open is shown as the last fit chose it.
        let chosen = fit.unwrap_or_default();
        let counts = [
            ("rows", "Rows", "Cells along y, or along a tube", chosen.rows),
            ("columns", "Columns", "Cells along x, or around a tube", chosen.columns),
        ];
        for (name, label, tip, usual) in counts {
            let present = document.number(&key(name)).unwrap_or(usual as f64);
            if let Some(count) = Quantity::new(label, "", 2.0..=40.0, tip).edit(ui, present, Some(1.0)) {
                document.recount(&key(name), Some((count as i64).into()));
            }
        }
        let slider = Quantity::new("Depth", "mm", 0.5..=500.0, "Of the corrugation. It varies about this");
        if let Some(depth) = slider.edit(ui, document.number(&key("depth")).unwrap_or(chosen.depth), None) {
            document.recount(&key("depth"), Some(depth.into()));
        }
        for (name, label, tip) in [
            ("flat_foldable", "Folds flat", "The pattern must also fold flat"),
            ("folded", "Starts folded", "It is at rest in its fitted shape, with any seam joined"),
        ] {
            if let Some(is_on) = switch(ui, label, tip, document.flag(&key(name)) == Some(true)) {
                document.recount(&key(name), is_on.then(|| true.into()));
            }
        }
        let gap = fit.filter(|_| !is_behind && session.problem.is_none()).map(|own| short(1e3 * own.gap));
        fact(ui, "Gap", gap.map_or("not known yet".into(), |gap| format!("ridges within {gap} mm")));
        let sizes = ["rows", "columns", "depth"];
        if sizes.iter().any(|name| document.has(&key(name)))
            && action(ui, "Automatic sizes", "Leaves the rows, the columns and the depth to the program")
        {
            document.remesh(&[], |document| document.remove_all("sheet.design.", &sizes));
        }
        if document.revision != revision {
            session.seek(LAST);
        }
    }
}
