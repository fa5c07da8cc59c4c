//! The panel of the scene's settings.

mod analysis;
mod creases;
mod design;
mod fold;
mod frame;
mod joints;
mod selection;
mod sheet;

use eframe::egui::{Label, RichText, Ui};

use super::controls::section;
use super::{Workspace, is_narrow};

impl Workspace {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        if self.session.document.is_broken() {
            ui.colored_label(ui.visuals().warn_fg_color, "These wait until the scene's text is mended.");
            ui.disable();
        }
        if !self.session.document.folds().is_empty() || !self.session.shot.facets.is_empty() {
            section(ui, "Folding", true, |ui| fold::rows(ui, &mut self.session));
        }
        if self.session.document.has("sheet.design") {
            section(ui, "Fit to a surface", true, |ui| self.design_rows(ui));
        }
        if self.creases.is_empty() {
            section(ui, "Supports and loads", true, |ui| self.selection(ui));
        } else {
            section(ui, "Selected creases", true, |ui| self.selected_creases(ui));
        }
        if is_narrow(ui.ctx()) {
            ui.horizontal_wrapped(|ui| self.view_options(ui));
            ui.separator();
        }
        let (up, session) = (self.camera.up, &mut self.session);
        if session.document.has("sheet") {
            section(ui, "Pattern", true, |ui| sheet::pattern(ui, &mut session.document));
            section(ui, "Material", false, |ui| sheet::material(ui, &mut session.document));
        }
        if session.document.has("frame") || session.document.has("skin") {
            section(ui, "Beams", true, |ui| {
                session.document.has("skin").then(|| frame::character(ui, session));
                frame::beams(ui, &mut session.document);
            });
        }
        section(ui, "Analysis", true, |ui| {
            analysis::analysis(ui, &mut session.document);
            analysis::surroundings(ui, &mut session.document, up);
        });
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
}
