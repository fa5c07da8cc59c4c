//! The bar at the top, and its shortcuts.

use eframe::egui::{self, Align, Button, Key, KeyboardShortcut, Layout, Modifiers, RichText, Ui};

use super::Dialog;
use crate::Studio;

/// A button with a shortcut, which works wherever the button is shown.
fn command(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    (modifiers, key): (Modifiers, Key),
    is_enabled: bool,
) -> bool {
    let shortcut = KeyboardShortcut::new(Modifiers::COMMAND | modifiers, key);
    let tip = format!("{tip} ({})", ui.ctx().format_shortcut(&shortcut));
    let is_typing = ui.ctx().egui_wants_keyboard_input() && key == Key::Z;
    let is_pressed = !is_typing
        && ui
            .input_mut(|input| input.modifiers.shift == modifiers.shift && input.consume_shortcut(&shortcut));
    ui.add_enabled(is_enabled, Button::new(label).frame_when_inactive(false)).on_hover_text(tip).clicked()
        || (is_enabled && is_pressed)
}

impl Studio {
    pub(crate) fn menu(&mut self, ui: &mut Ui) {
        let (plain, shifted, is_open) = (Modifiers::NONE, Modifiers::SHIFT, self.workspace.is_some());
        ui.horizontal(|ui| {
            ui.label(RichText::new("Flexure").strong().size(17.0));
            let label = if self.shows_gallery && is_open { "Back to my scene" } else { "Gallery" };
            self.shows_gallery ^= command(ui, label, "Examples and tessellations", (plain, Key::G), is_open);
            if command(
                ui,
                "Open…",
                "A scene, a crease pattern or a mesh; or drop one on the window",
                (plain, Key::O),
                true,
            ) {
                self.ask_for_files();
            }
            if command(ui, "Save", "The scene, for `flexure run` to repeat", (plain, Key::S), is_open) {
                self.save(None);
            }
            if command(ui, "Save as…", "The scene, under another name", (shifted, Key::S), is_open) {
                self.ask_where("toml", None);
            }
            if command(ui, "Export…", "A mesh, a picture, an animation or numbers", (plain, Key::E), is_open)
            {
                self.ask_where("gif", None);
            }
            if let Some(workspace) = &mut self.workspace {
                ui.separator();
                let document = &mut workspace.session.document;
                for (label, tip, modifiers, gestures) in
                    [("Undo", "Take back the last change", plain, -1), ("Redo", "Make it again", shifted, 1)]
                {
                    if command(ui, label, tip, (modifiers, Key::Z), document.can_travel(gestures)) {
                        document.travel(gestures);
                    }
                }
                if command(ui, "Text", "See and edit every key of the scene", (plain, Key::U), true) {
                    workspace.toggle_text();
                }
                if command(
                    ui,
                    "Reload",
                    "Read the scene's files again, and run it anew",
                    (plain, Key::L),
                    true,
                ) {
                    workspace.session.reload();
                }
                ui.separator();
                let document = &workspace.session.document;
                ui.weak(format!(
                    "{}{}",
                    document.name,
                    if document.is_unsaved() { " (unsaved)" } else { "" }
                ));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (label, other) = if ui.visuals().dark_mode {
                    ("Light", egui::Theme::Light)
                } else {
                    ("Dark", egui::Theme::Dark)
                };
                if command(ui, label, "Change the theme", (plain, Key::I), true) {
                    ui.ctx().set_theme(other);
                }
                if ui
                    .add(Button::new("Help").frame_when_inactive(false))
                    .on_hover_text("The mouse and the keys (F1)")
                    .clicked()
                    || ui.input(|input| input.key_pressed(Key::F1))
                {
                    self.dialog = Some(Dialog::Help);
                }
            });
        });
    }
}
