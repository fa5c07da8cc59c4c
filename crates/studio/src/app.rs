//! The window as a whole: what is open, and how its parts are laid out.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::{self, CentralPanel, Context, Panel, Pos2, Ui, ViewportCommand};
use eframe::glow;
use flexure::Spot;

use crate::document::{Document, Opened};
use crate::drafts::Drafts;
use crate::platform::{self, Store};
use crate::protocol::Link;
use crate::session::{Connect, Session};
use crate::ui::{self, Choice, Dialog, Gallery, Workspace, Writing};

/// What comes back from the system, after a while.
pub enum Answer {
    Open(Vec<Opened>),
    /// A file for one of the open scene's keys.
    File(String, Vec<Opened>),
    Place(PathBuf),
    Drafts(Vec<Vec<u8>>),
}

/// What would lose unsaved work.
pub enum Departure {
    /// With the number of its draft, if it is one.
    To(Box<Document>, Option<u128>),
    Quit,
}

/// The studio.
pub struct Studio {
    context: Context,
    connect: Connect,
    pub(crate) drafts: Drafts,
    pub(crate) workspace: Option<Workspace>,
    /// A document that is being read, and the number of its draft. A pattern or a mesh takes the workspace's place
    /// only if that works.
    opening: Option<(Session, Option<u128>)>,
    gallery: Gallery,
    pub(crate) shows_gallery: bool,
    pub(crate) dialog: Option<Dialog>,
    /// A file to write as soon as all that was clicked is in the scene.
    pub(crate) writing: Option<Writing>,
    /// Why something could not be opened or saved.
    pub(crate) notice: Option<String>,
    answers: (Sender<Answer>, Receiver<Answer>),
    may_quit: bool,
}

impl Studio {
    /// With no graphics context, all but the model's surface is drawn.
    pub fn new(context: &Context, gl: Option<&glow::Context>) -> Result<Self, String> {
        gl.into_iter().try_for_each(ui::install_renderer)?;
        let window = context.clone();
        Ok(Self::with(context, move || platform::connect(&window), Store::usual()))
    }

    /// One that gets its engines from `connect`, and keeps its drafts in a store.
    pub fn with(context: &Context, connect: impl Fn() -> Box<dyn Link> + 'static, store: Store) -> Self {
        let studio = Self {
            context: context.clone(),
            connect: Rc::new(connect),
            drafts: Drafts::new(store.clone()),
            workspace: None,
            opening: None,
            gallery: Gallery::default(),
            shows_gallery: true,
            dialog: None,
            writing: None,
            notice: None,
            answers: channel(),
            may_quit: false,
        };
        store.recall(studio.courier(Answer::Drafts));
        studio
    }

    /// Opens a scene, a pattern, a mesh or a skeleton.
    pub fn open(&mut self, path: &Path) {
        self.take_files(vec![Opened::at(path)]);
    }

    /// Whether all that was asked for is solved and shown.
    pub fn is_idle(&self) -> bool {
        self.opening.is_none()
            && self.writing.is_none()
            && self.workspace.as_ref().is_none_or(Workspace::is_idle)
    }

    /// Where a point of the model is, in space and on the screen.
    pub fn locate(&self, spot: Spot) -> Option<(flexure::DVec3, Pos2)> {
        let workspace = self.workspace.as_ref()?;
        workspace.position(spot).map(|point| (point, workspace.camera.project(point)))
    }

    /// Where a point of the flat pattern, in metres, is on the screen.
    pub fn locate_flat(&self, point: [f64; 2]) -> Option<Pos2> {
        Some(self.workspace.as_ref()?.pattern.place(point.into()))
    }

    /// The open scene's text.
    pub fn text(&self) -> Option<&str> {
        Some(self.workspace.as_ref()?.session.document.text())
    }

    /// Hands something to the window as an answer, from anywhere.
    pub(crate) fn courier<T, F>(&self, answer: F) -> impl FnOnce(T) + Send + use<T, F>
    where
        F: FnOnce(T) -> Answer + Send,
    {
        let (sender, context) = (self.answers.0.clone(), self.context.clone());
        move |value| {
            _ = sender.send(answer(value));
            context.request_repaint();
        }
    }

    pub(crate) fn ask_for_files(&self) {
        platform::ask_for_files(self.courier(Answer::Open));
    }

    fn take_files(&mut self, opened: Vec<Opened>) {
        let open = self.workspace.as_mut().map(|open| &mut open.session);
        let sources = open.as_ref().map_or(Vec::new(), |own| own.document.sources());
        if let Some(session) = open.filter(|_| !opened.iter().any(Opened::is_scene))
            && session.document.take_missing(&opened)
        {
            self.shows_gallery = false;
            return session.reload();
        }
        match Document::open(&opened) {
            Some(Ok(mut document)) => {
                document.take_missing(&sources);
                self.leave(Departure::To(Box::new(document), None));
            }
            Some(Err(error)) => self.notice = Some(error.to_string()),
            None => {}
        }
    }

    fn take_answer(&mut self, answer: Answer) {
        match (answer, &mut self.dialog, &mut self.workspace) {
            (Answer::Open(files), ..) => self.take_files(files),
            (Answer::Drafts(records), ..) => self.drafts.take(&records),
            (Answer::File(key, files), _, Some(open)) => {
                if let Some(file) = files.iter().min_by_key(|file| flexure::Input::of(&file.path).is_none()) {
                    open.session.document.take_file(&key, file, &files);
                    open.session.reload();
                }
            }
            (Answer::Place(place), Some(Dialog::Write(writing)), _) => {
                writing.path = place.to_string_lossy().into()
            }
            _ => {}
        }
    }

    fn is_unsaved(&self) -> bool {
        self.workspace.as_ref().is_some_and(Workspace::is_unsaved)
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
            Departure::To(document, draft) => {
                (self.opening, self.notice) =
                    (Some((Session::new(self.connect.clone(), *document), draft)), None)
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
            platform::receive_dropped(dropped, self.courier(Answer::Open));
        }
        while let Ok(answer) = self.answers.1.try_recv() {
            self.take_answer(answer);
        }
        if is_closing && !self.may_quit && self.is_unsaved() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved(Departure::Quit));
        }
        self.opening.iter_mut().for_each(|own| _ = own.0.pump(now).then(|| context.request_repaint()));
        if let Some((session, draft)) =
            self.opening.take_if(|own| own.0.has_model() || own.0.problem.is_some())
        {
            // A scene that somebody wrote opens whatever is wrong with it, to be mended.
            if session.has_model() || session.document.path.is_some() || draft.is_some() {
                platform::set_title(context, &format!("{} – Flexure", session.document.name));
                self.drafts.begin(draft);
                (self.workspace, self.shows_gallery) = (Some(Workspace::new(session)), false);
            } else {
                self.notice = session.problem;
            }
        }
    }

    /// Draws it, and acts on the input since the last time.
    pub fn show(&mut self, ui: &mut Ui) {
        ui::style(ui);
        self.take_events(&ui.ctx().clone());
        Panel::top("menu").show(ui, |ui| self.menu(ui));
        if let Some(name) = self.opening.as_ref().map(|own| own.0.document.name.clone()) {
            Panel::top("opening").show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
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
            Some(workspace) => workspace.show(ui, self.dialog.is_none()),
            None => self.show_gallery(ui),
        }
        self.show_dialog(ui.ctx());
        self.tend_workspace(ui.ctx());
    }

    fn show_gallery(&mut self, ui: &mut Ui) {
        match CentralPanel::default().show(ui, |ui| self.gallery.show(ui, &self.drafts.found)).inner {
            Some(Choice::Open) => self.ask_for_files(),
            Some(Choice::Document(document, draft)) => self.leave(Departure::To(document, draft)),
            Some(Choice::Discard(draft)) => self.drafts.discard(draft),
            None => {}
        }
    }

    /// Does what the workspace has left for the window, whether it is in view or not.
    fn tend_workspace(&mut self, context: &Context) {
        let Some(open) = &mut self.workspace else { return };
        open.pump(context);
        let (wanted, is_ready) = (open.wanted_file.take(), open.pins.is_empty());
        if !open.session.is_in_gesture
            && let Err(problem) = self.drafts.keep(&open.session.document)
        {
            self.notice = Some(problem);
        }
        wanted
            .into_iter()
            .for_each(|key| platform::ask_for_files(self.courier(|files| Answer::File(key, files))));
        if let Some(writing) = self.writing.take_if(|_| is_ready) {
            self.write(writing);
            context.request_repaint();
        }
        platform::note_unsaved(self.is_unsaved());
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
