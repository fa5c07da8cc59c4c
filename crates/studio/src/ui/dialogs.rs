//! The questions that the studio asks.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, Grid, Id, Key, Modal, TextEdit, Ui};

use crate::Studio;
use crate::app::{Answer, Departure};
use crate::platform::{self, HAS_FILES};

const FORMATS: [(&str, &str); 19] = [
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
    ("stl", "Mesh for printing"),
    ("ply", "Stanford mesh"),
    ("off", "Plain mesh"),
    ("tgf", "Skeleton"),
    ("npz", "NumPy arrays"),
    ("csv", "Table of steps"),
    ("beams.csv", "Table of beams"),
    ("pvd", "ParaView series"),
];

const HELP: [(&str, &str); 11] = [
    ("Drag the background, or right-drag", "Orbit"),
    ("Shift-drag, or middle-drag", "Pan"),
    ("Wheel or pinch", "Zoom"),
    ("F", "Fit the view"),
    ("S, P, D, K", "Select, pin, drag, or edit the skeleton"),
    ("Shift-click", "Add a crease to the selection"),
    ("Delete", "Remove the selected node"),
    ("Space", "Play or pause"),
    ("Left, Right", "Step a frame"),
    ("Home, End", "The first or the last frame"),
    ("Escape", "Stop solving, or select nothing"),
];

pub enum Dialog {
    Help,
    Unsaved(Departure),
    /// Where to save the scene, and what to do `then`; or where to export it.
    Write {
        is_scene: bool,
        path: String,
        then: Option<Departure>,
    },
}

impl Studio {
    /// Saves the scene where it was, or asks where.
    pub(crate) fn save(&mut self, then: Option<Departure>) {
        match self.workspace.as_ref().and_then(|open| open.session.document.path.clone()) {
            Some(path) => self.save_at(&path, then),
            None => self.ask_where("toml", then),
        }
    }

    fn save_at(&mut self, path: &Path, then: Option<Departure>) {
        let Some(open) = &mut self.workspace else { return };
        open.session.document.commit();
        self.notice = open.session.document.save(path, platform::save).err();
        if let (Some(departure), None) = (then, &self.notice) {
            self.depart(departure);
        }
    }

    pub(crate) fn ask_where(&mut self, extension: &str, then: Option<Departure>) {
        let Some(document) = self.workspace.as_ref().map(|open| &open.session.document) else { return };
        let beside =
            document.path.clone().or_else(|| Some(document.word(document.file_keys().first()?)?.into()));
        let path = beside.unwrap_or_default().with_file_name(format!("{}.{extension}", document.name));
        let path = std::path::absolute(&path).ok().filter(|_| HAS_FILES).unwrap_or(path);
        self.dialog =
            Some(Dialog::Write { is_scene: extension == "toml", path: path.to_string_lossy().into(), then });
    }

    pub(crate) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let shown = Modal::new(Id::unique("dialog")).show(context, |ui| {
            ui.set_width(480.0);
            match &mut dialog {
                Dialog::Help => {
                    ui.heading("The mouse and the keys");
                    Grid::new("help").striped(true).show(ui, |ui| {
                        HELP.iter()
                            .for_each(|&(keys, what)| _ = (ui.strong(keys), ui.label(what), ui.end_row()))
                    });
                    ui.button("Close").clicked().then_some("Cancel")
                }
                Dialog::Unsaved(_) => {
                    ui.heading("Save your changes?");
                    ui.label("This scene has changes that are not saved.");
                    buttons(ui, &["Save first", "Discard", "Cancel"])
                }
                Dialog::Write { is_scene, path, .. } => self.place(ui, *is_scene, path),
            }
        });
        match (shown.inner.or(shown.should_close().then_some("Cancel")), dialog) {
            (None, dialog) => self.dialog = Some(dialog),
            (Some("Cancel"), _) | (_, Dialog::Help) => {}
            (Some("Discard"), Dialog::Unsaved(departure)) => self.depart(departure),
            (_, Dialog::Unsaved(departure)) => self.save(Some(departure)),
            (_, Dialog::Write { is_scene: true, path, then }) => self.save_at(Path::new(&path), then),
            (_, Dialog::Write { path, .. }) => self
                .workspace
                .iter_mut()
                .for_each(|open| open.session.start_export(PathBuf::from(&path), open.camera.angles)),
        }
    }

    fn place(&self, ui: &mut Ui, is_scene: bool, path: &mut String) -> Option<&'static str> {
        ui.heading(if is_scene { "Save the scene" } else { "Export" });
        let own = FORMATS
            .iter()
            .map(|format| format.0)
            .filter(|own| path.ends_with(&format!(".{own}")))
            .max_by_key(|own| own.len());
        if !is_scene {
            Grid::new("formats").num_columns(2).min_col_width(230.0).show(ui, |ui| {
                for (i, &(extension, what)) in
                    FORMATS.iter().filter(|format| HAS_FILES || format.0 != "pvd").enumerate()
                {
                    if ui.radio(own == Some(extension), format!("{what} (.{extension})")).clicked() {
                        *path = format!(
                            "{}.{extension}",
                            path.trim_end_matches(own.unwrap_or_default()).trim_end_matches('.')
                        );
                    }
                    (i % 2 == 1).then(|| ui.end_row());
                }
            });
        }
        ui.horizontal(|ui| {
            let label = ui.label("File");
            ui.add(TextEdit::singleline(path).desired_width(if HAS_FILES { 350.0 } else { 430.0 }))
                .labelled_by(label.id);
            if HAS_FILES && ui.button("Browse…").on_hover_text("Choose a folder and a name").clicked() {
                let deliver = self.courier();
                platform::ask_for_place(PathBuf::from(&*path), move |place| deliver(Answer::Place(place)));
            }
        });
        let is_named_well = !is_scene || path.to_lowercase().ends_with(".toml");
        let exists = HAS_FILES && Path::new(path).exists();
        match (is_named_well, exists) {
            (false, _) => _ = ui.colored_label(ui.visuals().warn_fg_color, "A scene's name ends in .toml."),
            (_, true) => _ = ui.colored_label(ui.visuals().warn_fg_color, "A file of this name exists."),
            _ => {}
        }
        let chosen = buttons(ui, &[if exists { "Replace" } else { "Write" }, "Cancel"]);
        chosen
            .or((!exists && ui.input(|input| input.key_pressed(Key::Enter))).then_some("Write"))
            .filter(|&own| is_named_well || own == "Cancel")
    }
}

fn buttons(ui: &mut Ui, labels: &[&'static str]) -> Option<&'static str> {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        labels
            .iter()
            .fold(None, |chosen, &label| if ui.button(label).clicked() { Some(label) } else { chosen })
    })
    .inner
}

#[test]
fn every_format_is_offered() {
    assert!(
        flexure::Outputs::extensions().all(|extension| FORMATS.iter().any(|format| format.0 == extension))
    );
}
