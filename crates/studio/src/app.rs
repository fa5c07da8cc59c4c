//! The window as a whole: what is open, and how its parts are laid out.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::{self, CentralPanel, Context, Panel, Pos2, Ui, ViewportCommand};
use eframe::glow;
use flexure::{Input, Spot};

use crate::document::Document;
use crate::edits::scene_around;
use crate::platform::{self, Link};
use crate::session::Session;
use crate::ui::{self, Dialog, Gallery, Workspace};

/// A file that the user chose or dropped. A browser gives its bytes, and only its name for a path.
pub struct Opened {
    pub path: PathBuf,
    pub bytes: Option<Arc<[u8]>>,
}

/// What comes back from a dialog of the system's.
pub enum Answer {
    Open(Vec<Opened>),
    Place(PathBuf),
}

/// What would lose unsaved work.
pub enum Departure {
    To(Box<Document>),
    Quit,
}

/// The studio.
pub struct Studio {
    context: Context,
    pub(crate) workspace: Option<Workspace>,
    /// A document that is being read. It takes the workspace's place only if that works.
    opening: Option<Session>,
    gallery: Gallery,
    pub(crate) shows_gallery: bool,
    pub(crate) dialog: Option<Dialog>,
    /// Why something could not be opened or saved.
    pub(crate) notice: Option<String>,
    answers: (Sender<Answer>, Receiver<Answer>),
    may_quit: bool,
}

impl Studio {
    /// With no graphics context, all but the model's surface is drawn.
    pub fn new(context: &Context, gl: Option<&glow::Context>) -> Result<Self, String> {
        gl.into_iter().try_for_each(ui::install_renderer)?;
        ui::style(context);
        Ok(Self {
            context: context.clone(),
            workspace: None,
            opening: None,
            gallery: Gallery::default(),
            shows_gallery: true,
            dialog: None,
            notice: None,
            answers: channel(),
            may_quit: false,
        })
    }

    /// Opens a scene, a pattern, a mesh or a skeleton.
    pub fn open(&mut self, path: &Path) {
        self.take_files(vec![Opened::at(path)]);
    }

    /// Whether all that was asked for is solved and shown.
    pub fn is_idle(&self) -> bool {
        self.opening.is_none()
            && self.workspace.as_ref().is_none_or(|open| open.session.is_idle() && !open.session.is_playing)
    }

    /// Where a point of the model is, in space and on the screen.
    pub fn locate(&self, spot: Spot) -> Option<(flexure::DVec3, Pos2)> {
        let workspace = self.workspace.as_ref()?;
        workspace.position(spot).map(|point| (point, workspace.camera.project(point)))
    }

    /// Hands an answer to the window, from anywhere.
    pub(crate) fn courier(&self) -> impl FnOnce(Answer) + Send + use<> {
        let (sender, context) = (self.answers.0.clone(), self.context.clone());
        move |answer| {
            _ = sender.send(answer);
            context.request_repaint();
        }
    }

    pub(crate) fn ask_for_files(&self) {
        let deliver = self.courier();
        platform::ask_for_files(move |files| deliver(Answer::Open(files)));
    }

    fn take_files(&mut self, opened: Vec<Opened>) {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let files =
            Vec::from_iter(opened.iter().filter_map(|file| Some((name(&file.path), file.bytes.clone()?))));
        let is_scene =
            |file: &&Opened| file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"));
        let main =
            opened.iter().find(is_scene).or(opened.iter().find(|file| scene_around(&file.path).is_some()));
        let Some(main) = main.or(opened.first()) else { return };
        let document = match scene_around(&main.path) {
            Some(text) => Ok((text, None)),
            None if is_scene(&main) => main.text().map(|text| (text, Some(main.path.clone()))),
            None => Err(Input::refusal(Path::new(&name(&main.path)), Input::ALL).to_string()),
        };
        let stem = main.path.file_stem().unwrap_or_default().to_string_lossy();
        match document.and_then(|(text, path)| Document::new(&text, &stem, path, files)) {
            Ok(mut document) => {
                // A browser knows no folders, so a file is found by its name alone.
                for named in document
                    .file_keys()
                    .iter()
                    .filter_map(|key| document.word(key))
                    .map(String::from)
                    .collect::<Vec<_>>()
                {
                    let bytes = document
                        .files
                        .iter()
                        .find(|file| file.0 == name(Path::new(&named)))
                        .map(|file| file.1.clone());
                    document.files.extend(bytes.map(|bytes| (named, bytes)));
                }
                self.leave(Departure::To(Box::new(document)));
            }
            Err(problem) => self.notice = Some(problem),
        }
    }

    fn is_unsaved(&self) -> bool {
        self.workspace.as_ref().is_some_and(|open| open.session.document.is_unsaved())
    }

    /// Leaves the present work, after asking if that is unsaved.
    pub(crate) fn leave(&mut self, departure: Departure) {
        if self.is_unsaved() {
            self.dialog = Some(Dialog::Unsaved(departure))
        } else {
            self.depart(departure)
        }
    }

    pub(crate) fn depart(&mut self, departure: Departure) {
        match departure {
            Departure::To(document) => {
                (self.opening, self.notice) = (Some(Session::new(Link::new(&self.context), *document)), None)
            }
            Departure::Quit => {
                self.may_quit = true;
                self.context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    fn take_events(&mut self, context: &Context) {
        let (dropped, is_closing, now) = context
            .input(|input| (input.raw.dropped_files.clone(), input.viewport().close_requested(), input.time));
        if !dropped.is_empty() {
            let deliver = self.courier();
            platform::receive_dropped(dropped, move |files| deliver(Answer::Open(files)));
        }
        while let Ok(answer) = self.answers.1.try_recv() {
            match (answer, &mut self.dialog) {
                (Answer::Open(files), _) => self.take_files(files),
                (Answer::Place(place), Some(Dialog::Write { path, .. })) => {
                    *path = place.to_string_lossy().into()
                }
                (Answer::Place(_), _) => {}
            }
        }
        if is_closing && !self.may_quit && self.is_unsaved() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved(Departure::Quit));
        }
        self.opening.iter_mut().for_each(|session| _ = session.pump(now).then(|| context.request_repaint()));
        if let Some(session) =
            self.opening.take_if(|session| session.has_model() || session.problem.is_some())
        {
            match session.has_model() {
                true => {
                    platform::set_title(context, &format!("{} – Flexure", session.document.name));
                    (self.workspace, self.shows_gallery) = (Some(Workspace::new(session)), false);
                }
                false => self.notice = session.problem,
            }
        }
        platform::note_unsaved(self.is_unsaved());
    }

    /// Draws it, and acts on the input since the last time.
    pub fn show(&mut self, ui: &mut Ui) {
        self.take_events(&ui.ctx().clone());
        Panel::top("menu").show(ui, |ui| self.menu(ui));
        if let Some(name) = self.opening.as_ref().map(|session| session.document.name.clone()) {
            Panel::top("opening").show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.spinner();
                    ui.label(format!("Opening {name}…"));
                    self.opening.take_if(|_| ui.button("Cancel").clicked());
                })
            });
        }
        if let Some(notice) = self.notice.clone() {
            Panel::top("notice")
                .show(ui, |ui| self.notice.take_if(|_| ui::problem(ui, &notice, Some("Dismiss"))));
        }
        match self.workspace.as_mut().filter(|_| !self.shows_gallery) {
            Some(workspace) => workspace.show(ui),
            None => match CentralPanel::default().show(ui, |ui| self.gallery.show(ui)).inner {
                Some(ui::Choice::Open) => self.ask_for_files(),
                Some(ui::Choice::Scene(name, text)) => Document::new(&text, name, None, Vec::new())
                    .into_iter()
                    .for_each(|document| self.leave(Departure::To(Box::new(document)))),
                None => {}
            },
        }
        self.show_dialog(ui.ctx());
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
