//! The desktop's side: a window, a thread for the engine, and files on disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use eframe::egui::{Context, DroppedFileHandle, ViewportBuilder, ViewportCommand};
use flexure::{Error, Interrupt, Outputs, Results};

use crate::document::Opened;
use crate::protocol::Exported;
use crate::{Died, Engine, Link, Reply, Request, Studio};

pub const HAS_FILES: bool = true;

/// Opens the studio, with a file if one is given, and returns when its window closes.
pub fn open_window(file: Option<&Path>) -> Result<(), Error> {
    let viewport = ViewportBuilder::default()
        .with_title("Flexure")
        .with_inner_size([1360.0, 840.0])
        .with_min_inner_size([360.0, 480.0]);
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

/// An engine on a thread of its own.
struct Thread {
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    interrupt: Interrupt,
}

/// Starts an engine, which wakes a window whenever it replies.
pub fn connect(context: &Context) -> Box<dyn Link> {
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
    Box::new(Thread { requests, replies, interrupt })
}

impl Link for Thread {
    fn send(&mut self, request: Request) {
        _ = self.requests.send(request);
    }

    fn receive(&mut self) -> Result<Option<Reply>, Died> {
        match self.replies.try_recv() {
            Err(TryRecvError::Disconnected) => Err(Died),
            reply => Ok(reply.ok()),
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.interrupt.raise();
    }
}

/// The folder that drafts are kept in.
#[derive(Clone)]
pub struct Store(pub PathBuf);

impl Store {
    pub(crate) fn usual() -> Self {
        Self(dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("flexure").join("drafts"))
    }

    pub(crate) fn put(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        std::fs::create_dir_all(&self.0).map_err(|error| format!("{}: {error}", self.0.display()))?;
        save(&self.0.join(name), bytes)
    }

    pub(crate) fn remove(&self, name: &str) {
        _ = std::fs::remove_file(self.0.join(name));
    }

    pub(crate) fn recall(&self, deliver: impl FnOnce(Vec<Vec<u8>>)) {
        let files = self.0.read_dir().into_iter().flatten().flatten();
        deliver(files.filter_map(|file| std::fs::read(file.path()).ok()).collect());
    }
}

impl Opened {
    pub fn at(path: &Path) -> Self {
        Self { path: std::path::absolute(path).unwrap_or(path.into()), bytes: None }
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
pub fn export(results: &Results, path: &Path) -> Result<Exported, Error> {
    let notes = Outputs::untried(&[path])?.write_unless(results, &0.into())?;
    Ok(Exported { notes, ..Exported::default() })
}

/// The window asks before it closes.
pub fn note_unsaved(_: bool) {}

pub fn set_title(context: &Context, title: &str) {
    context.send_viewport_cmd(ViewportCommand::Title(title.into()));
}
