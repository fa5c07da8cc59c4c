//! The questions that the studio asks.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, Context, Grid, Id, Key, Modal, ScrollArea, TextEdit, Ui};

use super::controls::fact;
use crate::Studio;
use crate::app::{Answer, Departure};
use crate::platform::{self, HAS_FILES};

const FORMATS: [(&str, &str); 20] = [
    ("gif", "Animation"),
    ("png", "Picture"),
    ("plot.png", "Plot of force or energy"),
    ("diagram.png", "Diagrams of the forces in beams"),
    ("svg", "Flat pattern, true to scale"),
    ("dxf", "Flat pattern, for CAD and cutters"),
    ("fold", "FOLD, every frame"),
    ("glb", "glTF, binary"),
    ("rig.glb", "glTF with joints and motion"),
    ("gltf", "glTF, text"),
    ("obj", "Wavefront mesh"),
    ("stl", "The shape, for printing"),
    ("print.stl", "Hinged panels, to print flat"),
    ("ply", "Stanford mesh"),
    ("off", "Plain mesh"),
    ("tgf", "Skeleton"),
    ("npz", "NumPy arrays"),
    ("csv", "Table of steps"),
    ("beams.csv", "Table of beams"),
    ("pvd", "ParaView series"),
];

const HELP: [(&str, &str); 11] = [
    ("Drag the background", "Orbit; or right-drag"),
    ("Shift-drag", "Pan; or middle-drag, or two fingers"),
    ("Wheel or pinch", "Zoom"),
    ("F", "Fit the view"),
    ("S, B, P, D, C, K", "Select, box, pin, drag, crease, skeleton"),
    ("Shift-click", "Add a crease to the selection"),
    ("Delete", "Remove the selected node or creases"),
    ("Space", "Play or pause"),
    ("Left, Right", "Step a frame"),
    ("Home, End", "The first or the last frame"),
    ("Escape", "Stop solving, or select nothing"),
];

pub enum Dialog {
    Help,
    Unsaved(Departure),
    Write(Writing),
}

/// Where to save the scene, and what to do `then`; or where to export it.
pub struct Writing {
    is_scene: bool,
    pub path: String,
    then: Option<Departure>,
}

impl Studio {
    /// Saves the scene where it was, or asks where.
    pub(crate) fn save(&mut self, then: Option<Departure>) {
        match self.workspace.as_ref().and_then(|open| open.session.document.path.as_ref()?.to_str()) {
            Some(path) => self.writing = Some(Writing { is_scene: true, path: path.into(), then }),
            None => self.ask_where(true, then),
        }
    }

    pub(crate) fn write(&mut self, Writing { is_scene, path, then }: Writing) {
        let Some(open) = &mut self.workspace else { return };
        if !is_scene {
            return open.session.start_export(path.into(), open.camera.angles);
        }
        self.notice = open.session.document.save(Path::new(&path), platform::save).err();
        if let (Some(departure), None) = (then, &self.notice) {
            self.drafts.abandon();
            self.depart(departure);
        }
    }

    pub(crate) fn ask_where(&mut self, is_scene: bool, then: Option<Departure>) {
        let Some(session) = self.workspace.as_mut().map(|open| &mut open.session) else { return };
        // What is exported is the frame that was shown when it was asked for.
        session.is_playing &= is_scene;
        let document = &session.document;
        let beside =
            document.path.clone().or_else(|| Some(document.word(document.file_keys().first()?)?.into()));
        // Under the name of its input, an export would take the place of that.
        let name = format!("{}{}", document.name, if is_scene { ".toml" } else { "-result.gif" });
        let path = beside.unwrap_or_default().with_file_name(name);
        let path = std::path::absolute(&path).ok().filter(|_| HAS_FILES).unwrap_or(path);
        self.dialog = Some(Dialog::Write(Writing { is_scene, path: path.to_string_lossy().into(), then }));
    }

    pub(crate) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let shown = Modal::new(Id::unique("dialog")).show(context, |ui| {
            ui.set_width((context.content_rect().width() - 40.0).min(480.0));
            match &mut dialog {
                Dialog::Help => {
                    ui.heading("The mouse, the fingers and the keys");
                    scrolled(ui, |ui| {
                        Grid::new("help")
                            .num_columns(2)
                            .min_row_height(0.0)
                            .striped(true)
                            .show(ui, |ui| HELP.iter().for_each(|&(keys, what)| fact(ui, keys, what)));
                    });
                    buttons(ui, &["Close"])
                }
                Dialog::Unsaved(_) => {
                    ui.heading("Save your changes?");
                    ui.label("This scene has changes that are not saved.");
                    buttons(ui, &["Save first", "Discard", "Cancel"])
                }
                Dialog::Write(writing) => self.place(ui, writing),
            }
        });
        match (shown.inner.or(shown.should_close().then_some("Cancel")), dialog) {
            (None, dialog) => self.dialog = Some(dialog),
            (Some("Cancel"), _) | (_, Dialog::Help) => {}
            (Some("Discard"), Dialog::Unsaved(departure)) => {
                self.drafts.abandon();
                self.depart(departure)
            }
            (_, Dialog::Unsaved(departure)) => self.save(Some(departure)),
            (_, Dialog::Write(writing)) => self.writing = Some(writing),
        }
    }

    fn place(&self, ui: &mut Ui, Writing { is_scene, path, .. }: &mut Writing) -> Option<&'static str> {
        ui.heading(if *is_scene { "Save the scene" } else { "Export" });
        if !*is_scene {
            scrolled(ui, |ui| formats(ui, path));
        }
        ui.horizontal(|ui| {
            let (label, room) = (ui.label("File"), ui.available_width() - if HAS_FILES { 90.0 } else { 0.0 });
            ui.add(TextEdit::singleline(path).desired_width(room)).labelled_by(label.id);
            if HAS_FILES && ui.button("Browse…").on_hover_text("Choose a folder and a name").clicked() {
                platform::ask_for_place(PathBuf::from(&*path), self.courier(Answer::Place));
            }
        });
        let (file, document) = (Path::new(path), &self.workspace.as_ref()?.session.document);
        let refusal = match *is_scene {
            true => (!path.to_lowercase().ends_with(".toml")).then_some("A scene's name ends in .toml."),
            false => document.reads(file).then_some("The scene reads the file of this name; choose another."),
        };
        let exists = HAS_FILES && file.exists() && refusal.is_none();
        if let Some(warning) = refusal.or(exists.then_some("A file of this name exists.")) {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
        buttons(ui, &[if exists { "Replace" } else { "Write" }, "Cancel"])
            .or((!exists && ui.input(|input| input.key_pressed(Key::Enter))).then_some("Write"))
            .filter(|&own| refusal.is_none() || own == "Cancel")
    }
}

/// Leaves room on the screen for a dialog's heading and its buttons.
fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height = (ui.ctx().content_rect().height() - 240.0).max(60.0);
    ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height)
        .auto_shrink([false, true])
        .show(ui, content);
}

/// Changes the extension of a path to the one that is chosen.
fn formats(ui: &mut Ui, path: &mut String) {
    let extensions = FORMATS.iter().map(|format| format.0);
    let own = extensions.filter(|own| path.ends_with(&format!(".{own}"))).max_by_key(|own| own.len());
    let columns = if ui.available_width() < 470.0 { 1 } else { 2 };
    Grid::new("formats").num_columns(columns).min_col_width(230.0).show(ui, |ui| {
        for (nth, &(extension, what)) in (1..).zip(FORMATS.iter().filter(|own| HAS_FILES || own.0 != "pvd")) {
            if ui.radio(own == Some(extension), format!("{what} (.{extension})")).clicked() {
                let stem = path.trim_end_matches(own.unwrap_or_default()).trim_end_matches('.');
                *path = format!("{stem}.{extension}");
            }
            (nth % columns == 0).then(|| ui.end_row());
        }
    });
}

/// The first stands out.
fn buttons(ui: &mut Ui, labels: &[&'static str]) -> Option<&'static str> {
    ui.add_space(6.0);
    let row = |ui: &mut Ui| {
        let clicked =
            labels.iter().filter(|&&label| ui.add(Button::new(label).selected(label == labels[0])).clicked());
        clicked.copied().reduce(|first, _| first)
    };
    ui.horizontal(row).inner
}

#[test]
fn every_format_is_offered() {
    assert!(
        flexure::Outputs::extensions().all(|extension| FORMATS.iter().any(|format| format.0 == extension))
    );
}
