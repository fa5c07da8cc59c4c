//! The bar at the top, and its shortcuts.

use eframe::egui::{
    Align, Button, Key, KeyboardShortcut, Label, Layout, Modifiers, Popup, RichText, Theme, Ui,
};

use super::layout::Pane;
use super::{Dialog, Workspace, cells, is_narrow};
use crate::Studio;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Gallery,
    Open,
    Save,
    SaveAs,
    Export,
    Undo,
    Redo,
    Text,
    Reload,
    Help,
    Theme,
}

/// A command's button.
struct Entry {
    command: Command,
    label: &'static str,
    tip: &'static str,
    shortcut: KeyboardShortcut,
    is_enabled: bool,
}

impl Entry {
    fn button(&self, ui: &mut Ui) -> Option<Command> {
        let tip = format!("{} ({})", self.tip, ui.ctx().format_shortcut(&self.shortcut));
        let button = ui.add_enabled(self.is_enabled, Button::new(self.label).frame_when_inactive(false));
        button.on_hover_text(tip).clicked().then_some(self.command)
    }

    fn is_pressed(&self, ui: &Ui) -> bool {
        // A field that is being typed in has its own undo.
        let is_typed = ui.ctx().egui_wants_keyboard_input() && self.shortcut.logical_key == Key::Z;
        let is_exact = ui.input(|input| input.modifiers.shift) == self.shortcut.modifiers.shift;
        self.is_enabled
            && is_exact
            && !is_typed
            && ui.input_mut(|input| input.consume_shortcut(&self.shortcut))
    }
}

impl Studio {
    fn entries(&self, is_dark: bool) -> [Entry; 11] {
        let (plain, shifted) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
        let (is_open, open) =
            (self.workspace.is_some(), self.workspace.as_ref().filter(|_| !self.shows_gallery));
        let can_travel = |gestures| open.is_some_and(|own| own.can_travel(gestures));
        let gallery = if self.shows_gallery && is_open { "Back to my scene" } else { "Gallery" };
        [
            (Command::Gallery, gallery, "Examples, tessellations and drafts", plain, Key::G, is_open),
            (
                Command::Open,
                "Open…",
                "A scene, a crease pattern or a mesh; or drop one here",
                plain,
                Key::O,
                true,
            ),
            (Command::Save, "Save", "The scene, for `flexure run` to repeat", plain, Key::S, is_open),
            (Command::SaveAs, "Save as…", "The scene, under another name", shifted, Key::S, is_open),
            (
                Command::Export,
                "Export…",
                "A mesh, a picture, an animation or numbers",
                plain,
                Key::E,
                open.is_some(),
            ),
            (Command::Undo, "Undo", "Take back the last change", plain, Key::Z, can_travel(-1)),
            (Command::Redo, "Redo", "Make it again", shifted, Key::Z, can_travel(1)),
            (Command::Text, "Text", "See and edit every key of the scene", plain, Key::U, open.is_some()),
            (
                Command::Reload,
                "Reload",
                "Read the scene's files again, and run it anew",
                plain,
                Key::L,
                open.is_some(),
            ),
            (Command::Help, "Help", "The mouse, the fingers and the keys", Modifiers::NONE, Key::F1, true),
            (Command::Theme, if is_dark { "Light" } else { "Dark" }, "Change the theme", plain, Key::I, true),
        ]
        .map(|(command, label, tip, modifiers, key, is_enabled)| Entry {
            command,
            label,
            tip,
            shortcut: KeyboardShortcut::new(modifiers, key),
            is_enabled,
        })
    }

    pub(crate) fn menu(&mut self, ui: &mut Ui) {
        let entries = self.entries(ui.visuals().dark_mode);
        let pressed =
            entries.iter().find(|own| self.dialog.is_none() && own.is_pressed(ui)).map(|own| own.command);
        let title = self.workspace.as_ref().map_or(String::new(), |open| {
            format!("{}{}", open.session.document.name, if open.is_unsaved() { " (unsaved)" } else { "" })
        });
        let clicked =
            if is_narrow(ui.ctx()) { folded_bar(ui, &entries, &title) } else { bar(ui, &entries, &title) };
        clicked.or(pressed).into_iter().for_each(|command| self.obey(command, ui));
    }

    fn obey(&mut self, command: Command, ui: &Ui) {
        let mut on_workspace = |act: &dyn Fn(&mut Workspace)| self.workspace.iter_mut().for_each(act);
        match command {
            Command::Undo => on_workspace(&|open| open.travel(-1)),
            Command::Redo => on_workspace(&|open| open.travel(1)),
            Command::Text => on_workspace(&|open| open.toggle(Pane::Text, ui)),
            Command::Reload => on_workspace(&|open| open.session.reload()),
            Command::Gallery => self.shows_gallery ^= true,
            Command::Open => self.ask_for_files(),
            Command::Save => self.save(None),
            Command::SaveAs => self.ask_where(true, None),
            Command::Export => self.ask_where(false, None),
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::Theme => {
                ui.ctx().set_theme(if ui.visuals().dark_mode { Theme::Light } else { Theme::Dark })
            }
        }
    }
}

fn buttons<'a>(ui: &mut Ui, entries: impl IntoIterator<Item = &'a Entry>) -> Option<Command> {
    entries.into_iter().fold(None, |chosen, entry| entry.button(ui).or(chosen))
}

fn bar(ui: &mut Ui, entries: &[Entry], title: &str) -> Option<Command> {
    let (left, right) = entries.split_at(entries.len() - 2);
    let row = |ui: &mut Ui| {
        ui.label(RichText::new("Flexure").strong().size(17.0));
        let chosen = buttons(ui, left);
        let rest = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let chosen = buttons(ui, right.iter().rev());
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.separator();
                ui.add(Label::new(RichText::new(title).weak()).truncate());
            });
            chosen
        });
        chosen.or(rest.inner)
    };
    ui.horizontal(row).inner
}

/// The commands that are used most, and a menu of the rest.
fn folded_bar(ui: &mut Ui, entries: &[Entry], title: &str) -> Option<Command> {
    let is_shown =
        |own: &&Entry| matches!(own.command, Command::Save | Command::Export | Command::Undo | Command::Redo);
    let ((shown, hidden), mut chosen): ((Vec<_>, Vec<_>), _) = (entries.iter().partition(is_shown), None);
    cells(ui, shown.len() + 1, |cell| {
        let menu = Popup::menu(&cell("Menu", false, true)).show(|ui| {
            (!title.is_empty()).then(|| ui.weak(title));
            buttons(ui, hidden)
        });
        chosen = menu.and_then(|own| own.inner);
        for entry in shown {
            chosen = chosen.or(cell(entry.label, false, entry.is_enabled).clicked().then_some(entry.command));
        }
    });
    chosen
}
