//! Playing, pausing, stepping and scrubbing.

use eframe::egui::{Button, Slider, Ui};

use super::Workspace;
use crate::protocol::LAST;

impl Workspace {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let session = &mut self.session;
        let (mut frame, last) = (session.shot.frame, session.progress()[1].saturating_sub(1));
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            let play =
                Button::new(if session.is_playing { "Pause" } else { "Play" }).min_size([58.0, 0.0].into());
            ui.add(play).on_hover_text("Play or pause (Space)").clicked().then(|| session.toggle_playing());
            let jumps = [
                ("|<", "The start (Home)", 0),
                ("<", "One frame back (Left)", frame.saturating_sub(1)),
                (">", "One frame on (Right)", frame + 1),
                (">|", "The end (End)", LAST),
            ];
            jumps.into_iter().for_each(|(label, tip, to)| {
                _ = ui.button(label).on_hover_text(tip).clicked().then(|| session.seek(to))
            });
            ui.spacing_mut().slider_width = (ui.available_width() - 250.0).max(40.0);
            if ui
                .add(Slider::new(&mut frame, 0..=last.max(session.shot.frame)).show_value(false))
                .on_hover_text("The frame that is shown")
                .changed()
            {
                session.seek(frame);
            }
            let caption = &session.shot.caption;
            ui.label(if session.shot.frame > session.shot.end {
                caption.clone()
            } else {
                format!("Frame {} of {last}   {caption}", session.shot.frame)
            });
        });
    }
}
