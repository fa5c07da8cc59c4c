//! Results, and runs that Python steps.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use flexure::scene::Picture;
use flexure::{DVec3, Error, Numbers, Outputs, Run, Value};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pythonize::pythonize;

use crate::waiting::{briefly, patiently, raised, shared_pool};

/// What a run left.
#[pyclass(frozen, module = "flexure._core")]
pub struct Results(Mutex<flexure::Results>);

impl From<flexure::Results> for Results {
    fn from(results: flexure::Results) -> Self {
        Self(results.into())
    }
}

impl Results {
    /// Works on them without holding the interpreter.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut flexure::Results) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .map_err(|error| raised(py, error))
    }

    /// The same, for work that is shared among threads.
    fn in_pool<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut flexure::Results) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let pool = shared_pool(py)?;
        self.with(py, |results| pool.install(|| work(results)))
    }

    /// The same, with some `options` changed meanwhile: the tables `[picture]` and `[make]` of a scene.
    fn drawn<T: Send>(
        &self,
        options: &Bound<PyAny>,
        work: impl FnOnce(&flexure::Results) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let (py, picture) = (options.py(), options.get_item("picture")?);
        let has_colour = picture.contains("colour")? || picture.contains("color")?;
        let scene =
            flexure::Scene::parse(&crate::to_toml(options)?, None).map_err(|error| raised(py, error))?;
        let given = scene.picture;
        self.in_pool(py, |results| {
            let (own, make) = (results.picture, results.make);
            results.make = scene.make.or(make);
            results.picture = Picture {
                colour: if has_colour { given.colour } else { own.colour },
                size: given.size.or(own.size),
                view: given.view.or(own.view),
                skeleton: given.skeleton.or(own.skeleton),
                exaggerate: given.exaggerate.or(own.exaggerate),
            };
            let outcome = work(results);
            (results.picture, results.make) = (own, make);
            outcome
        })
    }
}

#[pymethods]
impl Results {
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.with(py, |results| Ok(serde_json::json!(results.summary)))?)?)
    }

    fn text(&self, py: Python) -> PyResult<String> {
        self.with(py, |results| Ok(results.summary.to_string()))
    }

    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.with(py, |results| Ok(results.steps.clone()))?)?)
    }

    fn names(&self, py: Python) -> PyResult<Vec<&'static str>> {
        self.in_pool(py, |results| Ok(results.arrays().iter().map(|array| array.name).collect()))
    }

    /// NumPy takes over the memory.
    fn array<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let (shape, numbers) = self.in_pool(py, |results| {
            let array = results.arrays().into_iter().find(|array| array.name == name);
            let array = array.ok_or_else(|| Error::Input(format!("there is no array `{name}`")))?;
            Ok((array.shape.clone(), array.numbers()?))
        })?;
        Ok(match numbers {
            Numbers::Reals(reals) => reals.into_pyarray(py).reshape(shape)?.into_any(),
            Numbers::Indices(indices) => indices.into_pyarray(py).reshape(shape)?.into_any(),
        })
    }

    /// Gives what a user should know of the files.
    fn save(&self, paths: Vec<PathBuf>, options: &Bound<PyAny>) -> PyResult<Vec<String>> {
        self.drawn(options, |results| Outputs::untried(&paths)?.write_unless(results, &0.into()))
    }

    fn export<'py>(&self, name: &str, options: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let files = self.drawn(options, |results| results.export(name))?;
        Ok(PyBytes::new(options.py(), files.last().map_or(&[], |(_, bytes)| bytes)))
    }
}

/// The state after a step, and what the step took. The fields are the columns of a CSV.
#[pyclass(frozen, get_all, module = "flexure._core")]
pub struct Step {
    step: usize,
    time: f64,
    kinetic_energy: f64,
    elastic_energy: f64,
    gravity_energy: f64,
    total_energy: f64,
    error: f64,
    iterations: usize,
    displacement: Option<f64>,
    force: Option<f64>,
    stable: Option<bool>,
    touches: usize,
    pressure: Option<f64>,
    jumped: bool,
    lost_energy: f64,
    angle: Option<f64>,
    torque: Option<f64>,
    volume: Option<f64>,
    plastic_work: f64,
}

#[pymethods]
impl Step {
    fn __repr__(&self) -> String {
        format!(
            "Step(step={}, time={}, total_energy={:e}, error={:e})",
            self.step, self.time, self.total_energy, self.error
        )
    }
}

/// A run that its caller steps.
#[pyclass(module = "flexure._core")]
pub struct Stepper {
    /// None once it has been ended, or interrupted within a step.
    run: Option<Run>,
    /// Whether the last step was so short that it need not be watched for Ctrl-C.
    is_quick: bool,
}

impl From<Run> for Stepper {
    fn from(run: Run) -> Self {
        Self { run: Some(run), is_quick: false }
    }
}

fn gone(py: Python) -> PyErr {
    raised(py, Error::Input("this simulation was finished or interrupted; start another".into()))
}

fn rows(py: Python, points: Vec<DVec3>) -> PyResult<Bound<PyArray2<f64>>> {
    let count = points.len();
    Vec::from_iter(points.into_iter().flat_map(|point| point.to_array())).into_pyarray(py).reshape([count, 3])
}

impl Stepper {
    fn simulation(&self, py: Python) -> PyResult<(&flexure::Simulation, &flexure::Results)> {
        self.run.as_ref().and_then(|run| Some((run.simulation()?, run.results()))).ok_or_else(|| gone(py))
    }
}

#[pymethods]
impl Stepper {
    fn step(&mut self, py: Python) -> PyResult<Option<Step>> {
        let (run, begun) = (self.run.as_mut().ok_or_else(|| gone(py))?, std::time::Instant::now());
        let stepped = match self.is_quick {
            true => briefly(py, || Ok(run.step()))?,
            false => patiently(py, || Ok(run.step())).inspect_err(|_| self.run = None)?,
        };
        self.is_quick = begun.elapsed().as_millis() < 200;
        Ok(stepped.map_err(|error| raised(py, error))?.map(|own| Step {
            step: own.step,
            time: own.time,
            kinetic_energy: own.kinetic_energy,
            elastic_energy: own.elastic_energy,
            gravity_energy: own.gravity_energy,
            total_energy: own.total_energy,
            error: own.error,
            iterations: own.iterations,
            displacement: own.displacement,
            force: own.force,
            stable: own.stable,
            touches: own.touches,
            pressure: own.pressure,
            jumped: own.jumped,
            lost_energy: own.lost_energy,
            angle: own.angle,
            torque: own.torque,
            volume: own.volume,
            plastic_work: own.plastic_work,
        }))
    }

    fn set(&mut self, py: Python, key: &str, numbers: Vec<f64>) -> PyResult<()> {
        let run = self.run.as_mut().ok_or_else(|| gone(py))?;
        briefly(py, || match numbers[..] {
            [number] => run.set(key, Value::Number(number)),
            [x, y, z] => run.set(key, Value::Vector(DVec3::new(x, y, z))),
            _ => Err(Error::Input(format!(
                "cannot set `{key}`: give one number or three, not {}",
                numbers.len()
            ))),
        })
    }

    fn time(&self, py: Python) -> PyResult<f64> {
        Ok(self.simulation(py)?.0.time())
    }

    fn is_finished(&self) -> bool {
        self.run.as_ref().is_none_or(Run::is_finished)
    }

    /// A sheet's vertices, or else a frame's nodes.
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        rows(py, self.simulation(py)?.0.positions().collect())
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        rows(py, self.simulation(py)?.0.velocities().collect())
    }

    /// The sheet or the skin, or else tubes around the beams.
    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (simulation, results) = self.simulation(py)?;
        rows(py, briefly(py, || Ok(results.mesh_of(&simulation.snapshot())))?)
    }

    fn finish(&mut self, py: Python) -> PyResult<Results> {
        let run = self.run.take().ok_or_else(|| gone(py))?;
        briefly(py, || run.finish()).map(Results::from)
    }
}
