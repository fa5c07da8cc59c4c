//! The analyses of a frame that is alone and at rest. They choose their own elements, so they are not stepped.

use flexure_frame::{Equilibrium, FrameError, Geometry, Path, Spectrum, State};
use flexure_solver::Stop;

use crate::drive::Actions;
use crate::model::Model;
use crate::results::{Content, Record};
use crate::scene::{Analysis, Fault, Static};
use crate::summary::timed;
use crate::{Error, Keep, Scene, Step};

pub(crate) fn of_frame(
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
            along_path(
                Path { frame, loading, geometry, tolerance, times: &times },
                &model.actions,
                keep,
                watch,
                record,
            )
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

fn along_path(
    path: Path,
    actions: &Actions,
    keep: &Keep,
    watch: &mut impl FnMut(&Step),
    record: &mut Record,
) -> Outcome {
    (record.content, record.geometry) = (Content::Loading, path.geometry);
    let (mut saved, mut waiting) = (Ok(()), None);
    let outcome =
        path.follow(|elements, Equilibrium { time, state, elastic_energy, gravity_energy, work }| {
            if time == 0.0 {
                record.frames.clear();
                record.steps.clear();
                record.elements.clone_from(elements);
            }
            let moved = |block: u32| {
                state.positions[block as usize / 2] - elements.fine.skeleton.nodes[block as usize / 2]
            };
            let by_move = actions
                .driving_move()
                .map(|i| actions.moves[i].measure(time, |block| state.reactions[block as usize / 2][0]));
            let by_force = || {
                actions
                    .driving_force()
                    .map(|i| actions.forces[i].measure(time, moved))
                    .map(|[force, moved]| [moved, force])
            };
            let gauge = by_move.or_else(by_force);
            let step = Step {
                displacement: gauge.map(|gauge| gauge[0]),
                force: gauge.map(|gauge| gauge[1]),
                stable: gauge.map(|_| true),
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
