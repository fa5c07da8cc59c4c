//! Playing, pausing, stepping and scrubbing.

use eframe::egui::{Button, Label, Slider, Ui};

use super::{Workspace, is_narrow};
use crate::protocol::LAST;

impl Workspace {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let session = &mut self.session;
        let (mut frame, last) = (session.shot.frame, session.progress()[1]);
        let is_narrow = is_narrow(ui.ctx());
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
            jumps.into_iter().filter(|own| !is_narrow || own.0.len() == 1).for_each(|(label, tip, to)| {
                _ = ui.button(label).on_hover_text(tip).clicked().then(|| session.seek(to))
            });
            ui.spacing_mut().slider_width =
                (ui.available_width() - if is_narrow { 96.0 } else { 250.0 }).max(40.0);
            if ui
                .add(Slider::new(&mut frame, 0..=last.max(session.shot.frame)).show_value(false))
                .on_hover_text("The frame that is shown")
                .changed()
            {
                session.seek(frame);
            }
            let (shot, counted) = (&session.shot, format!("{frame} of {}", last.max(frame)));
            let text = match (shot.frame > shot.end, is_narrow) {
                (true, _) => shot.caption.clone(),
                (false, true) => counted,
                (false, false) => format!("Frame {counted}   {}", shot.caption),
            };
            ui.add(Label::new(text).truncate());
        });
    }
}
