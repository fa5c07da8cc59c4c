//! `flexure._core`: the library for Python. The package in `python/flexure` gives it its shape.

mod results;
mod waiting;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use flexure::scene::{Fold, Generator, Make};
use flexure::{EXAMPLES, Error, Keep, Run};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pythonize::{depythonize, pythonize};
use results::{Results, Stepper};
use waiting::{briefly, new_pool, patiently, patiently_in, raised, shared_pool};

#[global_allocator]
static MEMORY: flexure_cli::Memory = flexure_cli::Memory;

/// A scene that has been parsed, with any files of it that are in memory.
#[pyclass(frozen, module = "flexure._core")]
struct Scene(flexure::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(
        py: Python,
        text: &str,
        path: Option<PathBuf>,
        files: HashMap<String, PyBackedBytes>,
    ) -> PyResult<Self> {
        let mut scene =
            py.detach(|| flexure::Scene::parse(text, path.as_deref())).map_err(|error| raised(py, error))?;
        files.iter().for_each(|(name, bytes)| scene.source.attach(name, &bytes[..]));
        Ok(Self(scene))
    }

    /// The files that it names, each as it does and as seen from the working folder.
    fn named_files(&self) -> Vec<(OsString, PathBuf)> {
        self.0.named_files().map(|name| (name.into(), self.0.source.resolve(name))).collect()
    }

    /// If it `is_alone`, it runs on one thread of its own. Many such runs at once never wait for each other.
    fn run(
        &self,
        py: Python,
        keeps_frames: bool,
        is_alone: bool,
        progress: Option<Bound<PyAny>>,
    ) -> PyResult<Results> {
        let (keep, total) = (keep(keeps_frames), self.0.steps());
        let tell =
            |done: usize| progress.iter().try_for_each(|progress| progress.call1((done, total)).map(drop));
        let own = is_alone.then(|| new_pool(1)).transpose()?;
        let pool = own.as_ref().map_or_else(|| shared_pool(py), Ok)?;
        patiently_in(py, pool, tell, |report| flexure::run_with(&self.0, &keep, |step| report(step.step)))
            .map(Results::from)
    }

    fn still(&self, py: Python) -> PyResult<Results> {
        patiently(py, || flexure::still(&self.0)).map(Results::from)
    }

    fn start(&self, py: Python, keeps_frames: bool) -> PyResult<Stepper> {
        patiently(py, || Run::stepped(&self.0, &keep(keeps_frames))).map(Stepper::from)
    }
}

fn keep(keeps_frames: bool) -> Keep {
    if keeps_frames { Keep::frames() } else { Keep::default() }
}

/// The text of a scene file.
#[pyfunction]
fn read_text(py: Python, path: PathBuf) -> PyResult<String> {
    flexure::Scene::text_of(&path).map_err(|error| raised(py, error))
}

#[pyfunction]
fn from_toml<'py>(py: Python<'py>, text: &str, path: Option<PathBuf>) -> PyResult<Bound<'py, PyAny>> {
    let unreadable = |error: toml::de::Error| {
        flexure::Scene::parse(text, path.as_deref()).err().unwrap_or(Error::Input(error.to_string()))
    };
    Ok(pythonize(py, &text.parse::<toml::Table>().map_err(|error| raised(py, unreadable(error)))?)?)
}

#[pyfunction]
fn to_toml(tables: &Bound<PyAny>) -> PyResult<String> {
    let written = depythonize::<toml::Table>(tables).map(|tables| tables.to_string());
    written.map_err(|error| raised(tables.py(), Error::Input(format!("this cannot be a scene: {error}"))))
}

/// The other files that a mesh's geometry is in, as it names them.
#[pyfunction]
fn buffers_of(py: Python, path: PathBuf) -> PyResult<Vec<String>> {
    briefly(py, || Ok(flexure::buffers_of(&path)))
}

#[pyfunction]
fn info(py: Python, path: PathBuf, counts_states: bool, shows_motions: bool) -> PyResult<Results> {
    let job = || match (counts_states, shows_motions) {
        (true, true) => Err(Error::Input("ask for `states` or for `motions`, and not for both".into())),
        (true, _) => flexure::states(&path),
        (_, true) => flexure::motions(&path),
        _ => flexure::info(&path),
    };
    patiently(py, job).map(Results::from)
}

/// The fit of a scene's design.
#[pyfunction]
fn design(py: Python, scene: &Scene) -> PyResult<Results> {
    patiently(py, || flexure::design_in(&scene.0)).map(Results::from)
}

/// The skeleton of a scene's skin.
#[pyfunction]
fn skeleton(py: Python, scene: &Scene) -> PyResult<Results> {
    patiently(py, || flexure::skeleton_in(&scene.0)).map(Results::from)
}

/// The name, the title and the text of each.
#[pyfunction]
fn examples() -> Vec<(&'static str, &'static str, &'static str)> {
    EXAMPLES.iter().map(|example| (example.name, example.title(), example.text)).collect()
}

/// How many threads a run may use.
#[pyfunction]
fn threads(py: Python) -> PyResult<usize> {
    Ok(shared_pool(py)?.current_num_threads())
}

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| flexure_cli::main(words))
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        Results, Scene, Stepper, buffers_of, design, examples, from_toml, info, main, read_text,
        results::Step, skeleton, threads, to_toml,
    };

    #[pymodule_init]
    fn constants(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("QUICK_STRAIN", super::Fold::QUICK_STRAIN)?;
        module.add("PERFORATION", super::Make::PERFORATION)?;
        module.add("GENERATORS", super::Generator::KINDS.map(|kind| kind.default.name()))
    }
}
