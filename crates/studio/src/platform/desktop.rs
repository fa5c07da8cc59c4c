//! The desktop's side: a window, a thread for the engine, and files on disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui::{Context, DroppedFileHandle, ViewportBuilder, ViewportCommand};
use flexure::{Error, Interrupt, Results, Scene};

use crate::app::Opened;
use crate::{Engine, Reply, Request, Studio};

pub const HAS_FILES: bool = true;

/// Opens the studio, with a file if one is given, and returns when its window closes.
pub fn open_window(file: Option<&Path>) -> Result<(), Error> {
    let viewport = ViewportBuilder::default()
        .with_title("Flexure")
        .with_inner_size([1360.0, 840.0])
        .with_min_inner_size([760.0, 480.0]);
    let options =
        eframe::NativeOptions { viewport, depth_buffer: 24, multisampling: 4, ..Default::default() };
    let start = |creation: &eframe::CreationContext| {
        let mut studio = Studio::new(&creation.egui_ctx, creation.gl.as_deref())?;
        file.into_iter().for_each(|file| studio.open(file));
        Ok(Box::new(studio) as Box<dyn eframe::App>)
    };
    eframe::run_native("flexure", options, Box::new(start)).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit(": ").next().unwrap_or_default().trim_end_matches('.');
        Error::Input(format!("the studio needs a display and an OpenGL 3.3 driver, and could not start: {cause}. The other commands need neither"))
    })
}

/// The way to an engine.
pub struct Link {
    context: Context,
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    interrupt: Interrupt,
}

impl Link {
    pub fn new(context: &Context) -> Self {
        let ((requests, inbox), (outbox, replies), interrupt) = (channel(), channel(), Interrupt::default());
        let (signal, window) = (interrupt.clone(), context.clone());
        // A pool of its own, because the window's thread belongs to the program's, and would never help it.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        std::thread::spawn(move || {
            let mut engine = Engine::default();
            for request in inbox {
                let serve = || signal.guard(|| engine.serve(request));
                let reply = match &pool {
                    Ok(pool) => pool.install(serve),
                    Err(error) => Some(Reply { problem: Some(error.to_string()), ..Reply::default() }),
                };
                if reply.is_none_or(|reply| outbox.send(reply).is_err()) {
                    return;
                }
                window.request_repaint();
            }
        });
        Self { context: context.clone(), requests, replies, interrupt }
    }

    pub fn send(&self, request: Request) {
        _ = self.requests.send(request);
    }

    pub fn receive(&mut self) -> Option<Reply> {
        self.replies.try_recv().ok()
    }

    /// Abandons the engine for a new one.
    pub fn restart(&mut self) {
        *self = Self::new(&self.context);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.interrupt.raise();
    }
}

impl Opened {
    pub fn at(path: &Path) -> Self {
        Self { path: std::path::absolute(path).unwrap_or(path.into()), bytes: None }
    }

    pub fn text(&self) -> Result<String, String> {
        Scene::text_of(&self.path).map_err(|error| error.to_string())
    }
}

pub fn receive_dropped(files: Vec<DroppedFileHandle>, deliver: impl FnOnce(Vec<Opened>) + 'static) {
    deliver(files.iter().map(|file| Opened::at(file.path())).collect());
}

pub fn ask_for_files(deliver: impl FnOnce(Vec<Opened>) + Send + 'static) {
    std::thread::spawn(move || {
        let file = rfd::FileDialog::new()
            .add_filter("Scenes, patterns and meshes", &flexure::Input::extensions(flexure::Input::ALL))
            .pick_file();
        deliver(file.iter().map(|file| Opened::at(file)).collect());
    });
}

pub fn ask_for_place(name: PathBuf, deliver: impl FnOnce(PathBuf) + Send + 'static) {
    let dialog = rfd::FileDialog::new().set_file_name(name.file_name().unwrap_or_default().to_string_lossy());
    std::thread::spawn(move || dialog.set_directory(name.parent().unwrap_or(&name)).save_file().map(deliver));
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), String> {
    flexure::replace_file(path, bytes).map_err(|error| error.to_string())
}

/// Writes a file, and leaves nothing for the window to save.
pub fn export(results: &Results, path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
    results.save(path).map(|()| Vec::new())
}

/// The window asks before it closes.
pub fn note_unsaved(_: bool) {}

pub fn set_title(context: &Context, title: &str) {
    context.send_viewport_cmd(ViewportCommand::Title(title.into()));
}
