//! The jobs that end in [`Results`].

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use flexure_solver::StepReport;
use glam::DVec3;

use crate::error::extension;
use crate::frames::Frames;
use crate::scene::Waterbomb;
use crate::sheet::Sheet;
use crate::simulation::Model;
use crate::summary::timed;
use crate::{Error, Results, RunSummary, Scene, Seconds, Simulation, Step};

/// What a run keeps, beyond its first and last frame.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The frames between. If they are many, they go to a nameless file in this folder.
    pub frames_in: Option<PathBuf>,
    /// With a fixed number of iterations, the true error of every step, and not only of the last.
    pub errors: bool,
}

/// Runs a scene. If a step fails, the error holds the results up to it.
pub fn run(scene: &Scene) -> Result<Results, Error> {
    run_with(scene, &Keep { frames_in: Some(std::env::temp_dir()), errors: false }, |_| ())
}

/// Runs a scene, and tells `watch` of each step.
pub fn run_with(scene: &Scene, keep: &Keep, mut watch: impl FnMut(&Step) + Send) -> Result<Results, Error> {
    // Inside the pool, handing out work costs a microsecond; from outside, tens of them.
    rayon::scope(|_| {
        let mut simulation = Simulation::new(scene)?;
        let (dynamic, mut seconds) = (scene.dynamic.unwrap_or_default(), simulation.seconds);
        let mut frames = Frames::new(keep.frames_in.clone().unwrap_or_else(std::env::temp_dir));
        let (mut steps, mut failure) = (vec![simulation.state(StepReport::default())], None);
        steps.reserve(dynamic.steps);
        timed(&mut seconds.write, || frames.push(0.0, simulation.positions()))?;
        for count in 1..=dynamic.steps {
            let mut step = match timed(&mut seconds.solve, || simulation.step()) {
                Ok(step) => step,
                Err(error) => {
                    failure = Some(error.to_string());
                    break;
                }
            };
            if scene.solver.iterations.is_some() && (keep.errors || count == dynamic.steps) {
                timed(seconds.measure.get_or_insert(0.0), || simulation.measure(&mut step));
            }
            if keep.frames_in.is_some() && count % dynamic.save_every == 0 {
                timed(&mut seconds.write, || frames.push(step.time, simulation.positions()))?;
            }
            watch(&step);
            steps.push(step);
        }
        if frames.times.last() != Some(&simulation.time()) {
            timed(&mut seconds.write, || frames.push(simulation.time(), simulation.positions()))?;
        }

        let summary = RunSummary::new(scene, &steps, simulation.largest_strain(), failure.clone());
        let mut results = assemble(simulation.model, frames, seconds, scene);
        (results.summary.run, results.steps) = (Some(summary), steps);
        match failure {
            None => Ok(results),
            Some(message) => Err(Error::Analysis { message, partial: Some(Box::new(results)) }),
        }
    })
}

/// Reads a sheet or a scene, and simulates nothing. The summary says what was mended or ignored.
pub fn info(path: impl AsRef<Path>) -> Result<Results, Error> {
    let (path, begun) = (path.as_ref(), Instant::now());
    if extension(path) == "toml" {
        let scene = Scene::load(path)?;
        let (model, _) =
            Model::new(&scene, &mut Seconds::default()).map_err(|fault| scene.source.error(fault))?;
        return still(model, &scene, begun);
    }
    let results = still(Model::bare(Sheet::read(path, None)?), &Scene::default(), begun)?;
    Ok(Results { inputs: vec![path.into()], ..results })
}

/// Generates a waterbomb sheet.
pub fn pattern(waterbomb: &Waterbomb) -> Result<Results, Error> {
    let begun = Instant::now();
    let sheet = Sheet::generate(waterbomb, None).map_err(|fault| Error::Input(fault.problem))?;
    still(Model::bare(sheet), &Scene::default(), begun)
}

fn still(model: Model, scene: &Scene, begun: Instant) -> Result<Results, Error> {
    let mut frames = Frames::new(std::env::temp_dir());
    frames.push(0.0, model.sheet.surface.positions.iter().copied())?;
    let seconds = Seconds { read: begun.elapsed().as_secs_f64(), ..Seconds::default() };
    Ok(assemble(Arc::new(model), frames, seconds, scene))
}

fn assemble(model: Arc<Model>, frames: Frames, seconds: Seconds, scene: &Scene) -> Results {
    let up = (-scene.gravity).normalize_or(DVec3::Z);
    Results {
        summary: model.summary(seconds),
        steps: Vec::new(),
        picture: scene.picture,
        model,
        frames,
        up,
        inputs: scene.inputs(),
    }
}
