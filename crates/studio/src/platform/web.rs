//! The browser's side: a canvas, a worker for the engine, and files in memory. `web/bridge.js` is its other half.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, DroppedFileHandle};
use flexure::{Error, Results};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::{Array, Uint8Array};
use wasm_bindgen_futures::spawn_local;

use crate::document::Opened;
use crate::protocol::Exported;
use crate::{Died, Engine, Link, Reply, Request, Studio};

pub const HAS_FILES: bool = false;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    type Solver;
    #[wasm_bindgen(constructor)]
    fn new() -> Solver;
    #[wasm_bindgen(method)]
    fn send(this: &Solver, request: Vec<u8>);
    #[wasm_bindgen(method)]
    fn receive(this: &Solver) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    fn stop(this: &Solver);
    fn download(name: &str, bytes: Vec<u8>);
    fn keep(name: &str, bytes: Option<Vec<u8>>);
    #[wasm_bindgen(catch)]
    async fn recall() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = noteUnsaved)]
    pub fn note_unsaved(is_unsaved: bool);
}

/// Runs the studio in a canvas.
#[wasm_bindgen]
pub async fn start(canvas: web_sys::HtmlCanvasElement) -> Result<(), JsValue> {
    let start = |creation: &eframe::CreationContext| {
        Ok(Box::new(Studio::new(&creation.egui_ctx, creation.gl.as_deref())?) as Box<dyn eframe::App>)
    };
    let options =
        eframe::WebOptions { webgl_context_option: eframe::WebGlContextOption::WebGl2, ..Default::default() };
    eframe::WebRunner::new().start(canvas, options, Box::new(start)).await
}

/// The engine, as a worker holds it.
#[wasm_bindgen]
#[derive(Default)]
pub struct Server(Engine);

#[wasm_bindgen]
impl Server {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn serve(&mut self, request: &[u8]) -> Result<Vec<u8>, JsError> {
        Ok(postcard::to_vec(&self.0.serve(postcard::from_bytes(request)?))?)
    }

    /// Runs a scene to its end, and gives its summary as JSON.
    pub fn run(scene: &str) -> Result<String, JsError> {
        Ok(serde_json::to_string(&flexure::run(&scene.parse()?)?.summary)?)
    }
}

/// Starts an engine.
pub fn connect(_: &Context) -> Box<dyn Link> {
    Box::new(Worker(Solver::new()))
}

/// An engine in a worker of its own.
struct Worker(Solver);

impl Link for Worker {
    fn send(&mut self, request: Request) {
        postcard::to_vec(&request).into_iter().for_each(|bytes| self.0.send(bytes));
    }

    fn receive(&mut self) -> Result<Option<Reply>, Died> {
        self.0.receive().map(|bytes| postcard::from_bytes(&bytes).map_err(|_| Died)).transpose()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// The browser's database, which drafts are kept in.
#[derive(Clone)]
pub struct Store;

impl Store {
    pub(crate) fn usual() -> Self {
        Self
    }

    pub(crate) fn put(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        keep(name, Some(bytes.into()));
        Ok(())
    }

    pub(crate) fn remove(&self, name: &str) {
        keep(name, None);
    }

    pub(crate) fn recall(&self, deliver: impl FnOnce(Vec<Vec<u8>>) + 'static) {
        spawn_local(async move {
            let records = recall().await.map_or_else(|_| Array::new(), |records| Array::from(&records));
            deliver(records.iter().map(|record| Uint8Array::new(&record).to_vec()).collect());
        });
    }
}

impl Opened {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), bytes: None }
    }
}

pub fn receive_dropped(files: Vec<DroppedFileHandle>, deliver: impl FnOnce(Vec<Opened>) + 'static) {
    spawn_local(async move {
        let mut opened = Vec::new();
        for file in files {
            opened.push(Opened {
                bytes: file.bytes_async().await.ok().map(Into::into),
                ..Opened::at(file.path())
            });
        }
        deliver(opened);
    });
}

pub fn ask_for_files(deliver: impl FnOnce(Vec<Opened>) + Send + 'static) {
    spawn_local(async move {
        let mut opened = Vec::new();
        for file in rfd::AsyncFileDialog::new()
            .set_title("Choose a file, with any that it names")
            .pick_files()
            .await
            .unwrap_or_default()
        {
            opened.push(Opened { path: file.file_name().into(), bytes: Some(file.read().await.into()) });
        }
        deliver(opened);
    });
}

/// The browser chooses the place.
pub fn ask_for_place(name: PathBuf, deliver: impl FnOnce(PathBuf) + Send + 'static) {
    deliver(name);
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), String> {
    download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes.into());
    Ok(())
}

pub fn export(results: &Results, path: &Path) -> Result<Exported, Error> {
    results.export_with_notes(path).map(|(unwritten, notes)| Exported { unwritten, notes })
}

pub fn set_title(_: &Context, title: &str) {
    web_sys::window()
        .and_then(|window| window.document())
        .into_iter()
        .for_each(|document| document.set_title(title));
}
