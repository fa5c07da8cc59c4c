//! Running a scene's analysis.

use std::path::PathBuf;
use std::sync::Arc;

use flexure_frame::{Equilibrium, FrameError, Geometry, Path, Spectrum, State};
use flexure_solver::Stop;

use crate::frames::Frames;
use crate::model::Model;
use crate::results::{Content, Record};
use crate::scene::{Analysis, Fault, Static};
use crate::summary::timed;
use crate::{Error, Results, RunSummary, Scene, Simulation, Step};

/// What a run keeps, beyond its first and last frame.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The frames between. If they are many, they go to a nameless file in this folder.
    pub frames_in: Option<PathBuf>,
    /// With a fixed number of iterations, the true error of every step, and not only of the last.
    pub errors: bool,
}

/// Runs a scene. If the analysis fails, the error holds the results up to there.
pub fn run(scene: &Scene) -> Result<Results, Error> {
    run_with(scene, &Keep { frames_in: Some(std::env::temp_dir()), errors: false }, |_| ())
}

/// Runs a scene, and tells `watch` of each step. A static run that needs finer elements starts over.
pub fn run_with(scene: &Scene, keep: &Keep, mut watch: impl FnMut(&Step) + Send) -> Result<Results, Error> {
    // Inside the pool, handing out work costs a microsecond; from outside, tens of them.
    rayon::scope(|_| {
        let Some(analysis) = scene.plans().pop().map(|plan| plan.analysis) else {
            let problem = "there is no analysis; add a [fold], [static], [curve], [dynamic], [modes] or [buckling] table";
            return Err(scene.source.error(scene.check().err().unwrap_or(Fault::new("", problem))));
        };
        let mut record = Record::new(Frames::new(keep.frames_in.clone().unwrap_or_else(std::env::temp_dir)));
        let model = if scene.is_stepped() {
            stepped(scene, keep, &mut watch, &mut record)?
        } else {
            let (model, _) =
                Model::new(scene, true, &mut record.seconds).map_err(|fault| scene.source.error(fault))?;
            of_frame(scene, &model, &analysis, keep, &mut watch, &mut record)?;
            Arc::new(model)
        };
        let (failure, found) = (record.failure.clone(), (record.fold.take(), record.contact.take()));
        let mut results = Results::new(model, record, scene);
        results.summary.run = Some(RunSummary::new(scene, &mut results, found, failure.clone())?);
        match failure {
            None => Ok(results),
            Some(message) => Err(Error::Analysis { message, partial: Some(Box::new(results)) }),
        }
    })
}

/// Steps a simulation to its end.
fn stepped(
    scene: &Scene,
    keep: &Keep,
    watch: &mut impl FnMut(&Step),
    record: &mut Record,
) -> Result<Arc<Model>, Error> {
    let mut simulation = Simulation::new(scene)?;
    record.seconds = simulation.seconds;
    record.steps.reserve(scene.steps() + 1);
    record.steps.push(simulation.record(Step::default()));
    record.save(&simulation)?;
    let outcome = take_steps(&mut simulation, scene, keep, watch, record);
    record.save(&simulation)?;
    let modes = outcome.and_then(|()| timed(&mut record.seconds.solve, || simulation.modes()));
    match modes {
        Ok((modes, free)) => {
            record.notes.extend(
                (free > 0).then(|| format!("motions that nothing resists, left out of the modes: {free}")),
            );
            // The loads may have moved it from the last frame.
            if !modes.is_empty() && !record.frames.ends_with(simulation.snapshot().pack()) {
                record.save(&simulation)?;
            }
            for (frequency, shape) in modes {
                record.values.push(frequency);
                record.frames.push(record.frames.times[record.frames.times.len() - 1] + 1.0, shape.pack())?;
            }
        }
        Err(Error::Analysis { message, .. }) => record.failure = Some(message),
        Err(error) => return Err(error),
    }
    record.notes.extend(simulation.pressed.map(|strain| {
        let frames = if record.steps.len() > 2 {
            format!("; frames on the way are strained by up to {:.1}%", 100.0 * strain)
        } else {
            String::new()
        };
        format!(
            "it cannot fold this far without stretching, so it was pressed almost shut and let back{frames}"
        )
    }));
    record.content = simulation.chapters.last().map_or(Content::Still, |chapter| chapter.content);
    (record.targets, record.strain) = (simulation.target_angles(), simulation.largest_strain());
    record.contact = Some(timed(&mut record.seconds.write, || simulation.contact()));
    record.elements = simulation.model.rig.as_ref().map(|rig| rig.elements.clone()).unwrap_or_default();
    (record.chapters, record.snaps) = (simulation.chapters, simulation.snaps);
    Ok(simulation.model)
}

fn take_steps(
    simulation: &mut Simulation,
    scene: &Scene,
    keep: &Keep,
    watch: &mut impl FnMut(&Step),
    record: &mut Record,
) -> Result<(), Error> {
    loop {
        // A curve starts with the state that it starts from.
        if timed(&mut record.seconds.solve, || simulation.prepare())? {
            let (start, last) = (simulation.record(Step::default()), record.steps.len() - 1);
            if start.force.is_some() && record.steps[last].force.is_none() {
                record.steps[last] = simulation.record(record.steps[last]);
            }
        }
        if simulation.is_finished() {
            return Ok(());
        }
        let mut step = timed(&mut record.seconds.solve, || simulation.step())?;
        if scene.solver.iterations.is_some() && (keep.errors || simulation.is_finished()) {
            timed(record.seconds.measure.get_or_insert(0.0), || simulation.measure(&mut step));
        }
        if keep.frames_in.is_some() && simulation.is_frame_due() {
            record.save(simulation)?;
        }
        record.fold = timed(&mut record.seconds.write, || simulation.folded()).or(record.fold.take());
        watch(&step);
        record.steps.push(step);
    }
}

impl Record {
    /// Keeps the present frame, unless it has it.
    fn save(&mut self, simulation: &Simulation) -> Result<(), Error> {
        if self.frames.times.last() == Some(&simulation.time()) {
            return Ok(());
        }
        timed(&mut self.seconds.write, || self.frames.push(simulation.time(), simulation.snapshot().pack()))
    }
}

/// The analyses that only frames have.
fn of_frame(
    scene: &Scene,
    model: &Model,
    analysis: &Analysis,
    keep: &Keep,
    watch: &mut impl FnMut(&Step),
    record: &mut Record,
) -> Result<(), Error> {
    let Some(frame) = model.structure().map(|structure| &structure.frame) else { return Ok(()) };
    let (loading, mut solve) = (model.loading(), 0.0);
    let outcome = timed(&mut solve, || match *analysis {
        Analysis::Static(Static { steps, geometry }) => {
            let end = loading.corners[loading.corners.len() - 1];
            let times: Vec<f64> = (1..=steps).map(|step| end * (step as f64 / steps as f64)).collect();
            let Stop::Tolerance(tolerance) = scene.solver.settings().stop else { return Ok(Ok(())) };
            along_path(Path { frame, loading, geometry, tolerance, times: &times }, keep, watch, record)
        }
        Analysis::Modes(count) => {
            keep_modes(flexure_frame::modes(frame, loading, count), Content::Modes, record)
        }
        Analysis::Buckling(count) => {
            keep_modes(flexure_frame::buckling(frame, loading, count), Content::Buckling, record)
        }
        _ => Ok(Ok(())),
    })?;
    record.seconds.solve = solve - record.seconds.write;
    match outcome {
        Err(FrameError::TooLarge(error)) => {
            Err(scene.source.error(Fault::new("", format!("{error}; use a coarser one"))))
        }
        Err(error) if record.frames.times.is_empty() => {
            Err(Error::Analysis { message: error.to_string(), partial: None })
        }
        outcome => {
            record.failure = outcome.err().map(|error| error.to_string());
            Ok(())
        }
    }
}

/// The outer error is one of saving, and the inner one of the analysis.
type Outcome = Result<Result<(), FrameError>, Error>;

fn along_path(path: Path, keep: &Keep, watch: &mut impl FnMut(&Step), record: &mut Record) -> Outcome {
    (record.content, record.geometry) = (Content::Loading, path.geometry);
    let (mut saved, mut waiting) = (Ok(()), None);
    let outcome =
        path.follow(|elements, Equilibrium { time, state, elastic_energy, gravity_energy, work }| {
            if time == 0.0 {
                record.frames.clear();
                record.steps.clear();
                record.elements.clone_from(elements);
            }
            let step = Step {
                step: record.steps.len(),
                time,
                elastic_energy,
                gravity_energy,
                total_energy: elastic_energy + gravity_energy,
                error: work.error,
                iterations: work.iterations,
                factorisations: work.factorisations,
                substeps: work.steps,
                ..Step::default()
            };
            record.snaps = if time == 0.0 { 0 } else { record.snaps + work.snaps };
            watch(&step);
            record.steps.push(step);
            waiting = Some((time, state));
            if let Some((time, state)) = waiting.take_if(|_| time == 0.0 || keep.frames_in.is_some()) {
                saved = timed(&mut record.seconds.write, || record.frames.push(time, state.pack()));
            }
            saved.is_ok()
        });
    saved?;
    waiting.into_iter().try_for_each(|(time, state)| record.frames.push(time, state.pack()))?;
    Ok(outcome.map(|notes| record.notes = notes))
}

fn keep_modes(spectrum: Result<Spectrum, FrameError>, content: Content, record: &mut Record) -> Outcome {
    let Ok(Spectrum { elements, values, shapes, notes }) = spectrum else { return Ok(spectrum.map(drop)) };
    let states = std::iter::once(State::at_rest(&elements)).chain(shapes);
    (0..).zip(states).try_for_each(|(mode, state)| record.frames.push(f64::from(mode), state.pack()))?;
    (record.content, record.geometry, record.elements, record.values, record.notes) =
        (content, Geometry::Linear, elements, values, notes);
    Ok(Ok(()))
}
