//! How far what is shown can be trusted, and what went wrong.

use eframe::egui::Ui;

use super::{Workspace, problem};
use crate::document::name_of;

impl Workspace {
    /// Says what is wrong with the scene, and offers a cure if there is one.
    pub(super) fn fault(&mut self, ui: &mut Ui) {
        let session = &mut self.session;
        let Some(message) = &session.problem else { return };
        if let Some(key) = session.document.missing().into_iter().next() {
            let name = name_of(session.document.word(&key).unwrap_or_default());
            let message = format!("This scene needs the file {name}. Choose it, or drop it here.");
            self.wanted_file = problem(ui, &message, Some("Choose the file…")).then_some(key);
        } else if session.is_stopped() {
            problem(ui, message, Some("Try again")).then(|| session.rerun());
        } else if problem(ui, message, session.can_undo_problem().then_some("Undo that")) {
            session.document.travel(-1);
        }
    }

    /// An editor shows any fault beside its text.
    pub(super) fn status(&mut self, ui: &mut Ui, has_editor: bool) {
        if let Some(Err(why)) = &self.session.exported
            && problem(ui, &format!("Nothing was exported: {why}"), Some("Dismiss"))
        {
            self.session.exported = None;
        }
        match self.session.problem {
            Some(_) if has_editor => {
                _ = ui.colored_label(ui.visuals().warn_fg_color, "This is not the scene's result")
            }
            Some(_) => self.fault(ui),
            None => _ = ui.horizontal_wrapped(|ui| self.progress(ui)),
        }
        if let Some(Ok((path, notes))) = &self.session.exported {
            ui.weak(format!("Wrote {}", path.display()));
            notes.iter().for_each(|note| _ = ui.colored_label(ui.visuals().warn_fg_color, note));
        }
    }

    fn progress(&mut self, ui: &mut Ui) {
        let (session, warn) = (&self.session, ui.visuals().warn_fg_color);
        let is_slow = session.is_slow(ui.input(|input| input.time));
        if session.is_stopped() {
            ui.colored_label(warn, "Stopped. This is not the scene's result; play to go on.");
        } else if session.is_in_gesture && session.is_provisional() {
            ui.colored_label(warn, "Preview: not yet the converged result of the scene");
        } else if session.is_provisional() || session.is_exporting() || is_slow {
            let [frame, last] = session.progress();
            let state = if session.shot.is_preview { "Refining the preview" } else { "Not converged yet" };
            ui.spinner();
            ui.colored_label(warn, format!("{state}: frame {frame} of {last}"));
            ui.button("Stop").on_hover_text("Stop solving (Escape)").clicked().then(|| self.session.stop());
        } else if session.document.has("solver.iterations") {
            ui.colored_label(warn, "A fixed number of iterations: not converged");
        } else if let Some(caveat) = &session.shot.caveat {
            ui.colored_label(warn, caveat);
        } else {
            ui.weak("Converged");
        }
    }
}
