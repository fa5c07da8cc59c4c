//! Running a scene's analysis, and recording it.

use flexure_frame::{Extremes, State};
use flexure_solver::{Interrupt, Work};

use crate::error::Error;
use crate::output::Outputs;
use crate::results::{Content, FoldSummary, Keep, Layered, Results, RunSummary};
use crate::scene::{Fold, Scene};
use crate::seconds::timed;
use crate::simulation::{Chapter, Simulation, Step, Value};

/// Runs a scene. If the analysis fails, the error holds the results up to there.
pub fn run(scene: &Scene) -> Result<Results, Error> {
    run_with(scene, &Keep::frames(), |_| ())
}

/// Runs a scene, and tells `watch` of each step. A run that needs finer elements starts over.
pub fn run_with(scene: &Scene, keep: &Keep, watch: impl FnMut(&Step) + Send) -> Result<Results, Error> {
    run_checked(scene, keep, |_| Ok(()), watch)
}

/// The same, keeping what some outputs need. Any that does not suit the model is refused before the first step.
pub fn run_for(scene: &Scene, outputs: &Outputs, watch: impl FnMut(&Step) + Send) -> Result<Results, Error> {
    run_checked(scene, &outputs.keep(), |start| outputs.suit(scene, start), watch)
}

fn run_checked(
    scene: &Scene,
    keep: &Keep,
    check: impl FnOnce(&Results) -> Result<(), Error> + Send,
    mut watch: impl FnMut(&Step) + Send,
) -> Result<Results, Error> {
    // Inside the pool, handing out work costs a microsecond; from outside, tens of them.
    rayon::scope(|_| {
        let mut run = Run::new(scene, keep, None)?;
        run.results.timed(check)?;
        while !run.is_finished() {
            match run.step() {
                Ok(step) => step.iter().for_each(&mut watch),
                Err(Error::Analysis { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        match (run.failure.clone(), run.finish()?) {
            (None, results) => Ok(results),
            (Some(message), results) => Err(Error::Analysis { message, partial: Some(Box::new(results)) }),
        }
    })
}

/// Does some work in the thread pool, where its solves can be stopped by a signal. Gives `None` if they were.
pub fn interruptible<R: Send>(interrupt: &Interrupt, work: impl FnOnce() -> R + Send) -> Option<R> {
    rayon::scope(|_| interrupt.guard(work))
}

/// A run under way, whose results can be looked at between its steps.
pub struct Run {
    simulation: Simulation,
    results: Results,
    keep: Keep,
    /// As the last fold ended.
    fold: Option<FoldSummary>,
    failure: Option<String>,
    /// Whether it has done all that the scene asks for, or failed.
    has_ended: bool,
}

impl Run {
    /// Sets a scene up. A skin is not read or bound again if the `earlier` results have the same.
    pub fn new(scene: &Scene, keep: &Keep, earlier: Option<&Results>) -> Result<Self, Error> {
        let skips_the_way = keep.frames_in.is_none() && !keep.errors;
        let fold = scene.fold.filter(|_| skips_the_way && scene.plans().len() == 1);
        let at_once = fold.map(|fold| Scene { fold: Some(Fold { steps: 1, ..fold }), ..scene.clone() });
        // The scene as it is must be sound too.
        at_once.iter().try_for_each(|_| scene.check()).map_err(|fault| scene.source.error(fault))?;
        Self::of(
            Simulation::refinable(at_once.as_ref().unwrap_or(scene), earlier.map(|results| &*results.model))?,
            keep,
        )
    }

    /// The same, for a caller who will [set](Simulation::set) values, or step on beyond the end. It never starts over.
    pub fn stepped(scene: &Scene, keep: &Keep) -> Result<Self, Error> {
        Self::of(Simulation::new(scene)?, keep)
    }

    fn of(simulation: Simulation, keep: &Keep) -> Result<Self, Error> {
        let Simulation { scene, model, seconds, .. } = &simulation;
        let chapters = if simulation.chapters.is_empty() {
            vec![Chapter::shown(scene, model)?]
        } else {
            simulation.chapters.clone()
        };
        let mut results = Results::new(model.clone(), scene, chapters, keep, *seconds);
        results.geometry = simulation.geometry();
        results.steps.push(simulation.record(Work::default()));
        let mut run =
            Self { simulation, results, keep: keep.clone(), fold: None, failure: None, has_ended: false };
        run.save().map(|()| run)
    }

    /// How often it has started over, since its frame or its sheet proved to need finer elements.
    pub fn restarts(&self) -> usize {
        self.simulation.restarts
    }

    /// Whether it has taken all the steps that the scene asks for, or has failed.
    pub fn is_finished(&self) -> bool {
        self.has_ended
    }

    /// Why it stopped early.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// What it has recorded. The summary is as of the last [conclusion](Self::conclude).
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// The same, to change how pictures of it look.
    pub fn results_mut(&mut self) -> &mut Results {
        &mut self.results
    }

    /// The present state. There always is one.
    pub fn simulation(&self) -> Option<&Simulation> {
        Some(&self.simulation)
    }

    /// Makes the steps to come give the displacement and the load of a `move`, a `turn` or a `force`, such as
    /// `support.2.move`, in the stages that have that key.
    pub fn follow(&mut self, key: Option<String>) {
        self.simulation.to_follow = key;
        self.simulation.aim_probe();
    }

    /// As [`Simulation::set`].
    pub fn set(&mut self, key: &str, value: Value) -> Result<(), Error> {
        match self.results.content {
            Content::Modes | Content::Buckling => {
                Err(Error::Input(format!("cannot set `{key}`: this analysis is not stepped")))
            }
            _ => self.simulation.set(key, value),
        }
    }

    /// Takes and records a step. Gives `None` if all that was left was to find modes, or nothing, or if it starts over.
    pub fn step(&mut self) -> Result<Option<Step>, Error> {
        let (had_ended, mut outcome) = (self.has_ended, self.advance());
        self.has_ended |= outcome.is_err() || self.simulation.has_overrun();
        if self.has_ended && !had_ended {
            match self.simulation.finer(self.results.summary.seconds, outcome.is_err()) {
                Ok(Some(finer)) => {
                    let options = (self.results.picture, self.results.make);
                    let followed = self.simulation.to_follow.take();
                    *self = Self::of(finer, &self.keep)?;
                    (self.results.picture, self.results.make) = options;
                    self.follow(followed);
                    return Ok(None);
                }
                unresolved => outcome = outcome.and_then(|step| unresolved.map(|_| step)),
            }
        }
        self.failure = outcome.as_ref().err().map(Error::to_string);
        if let (Some(schedule), Some(last)) = (self.simulation.schedule(), self.simulation.chapters.last()) {
            self.results.chapters.clone_from(&self.simulation.chapters);
            self.results.chapters.last_mut().into_iter().for_each(|own| own.schedule = schedule.clone());
            self.results.content = Content::of(&last.analysis);
        }
        outcome
    }

    fn advance(&mut self) -> Result<Option<Step>, Error> {
        let (simulation, Results { steps, summary, values, .. }) = (&mut self.simulation, &mut self.results);
        if !values.is_empty() {
            return Ok(None);
        }
        // A curve starts with the state that it starts from.
        if timed(&mut summary.seconds.solve, || simulation.prepare())?
            && let Some(last) = steps.last_mut().filter(|last| last.displacement.is_none() || last.step == 0)
            && let start @ Step { displacement: Some(_), .. } = simulation.record(Work::default())
        {
            let Step { iterations, factorisations, substeps, error, .. } = *last;
            *last = Step { iterations, factorisations, substeps, error, ..start };
        }
        if simulation.is_finished() && !self.has_ended {
            self.has_ended = true;
            return self.find_modes().map(|()| None);
        }
        let mut step = timed(&mut summary.seconds.solve, || simulation.step())?;
        let is_last = simulation.is_finished() && !self.has_ended;
        if simulation.scene.solver.iterations.is_some() && (self.keep.errors || is_last) {
            timed(summary.seconds.measure.get_or_insert(0.0), || simulation.measure(&mut step));
        }
        steps.push(step);
        self.has_ended |= is_last;
        self.record_fold();
        // The record of a frame's step has its reactions.
        let is_kept =
            self.keep.frames_in.is_some() || (self.keep.errors && self.simulation.model.rig.is_some());
        match self.simulation.is_frame_due() {
            true if is_kept => self.save()?,
            true => self.record_beams(None),
            false => {}
        }
        Ok(Some(step))
    }

    /// Keeps how a fold went, and where it put the layers, if one has just ended.
    fn record_fold(&mut self) {
        let (simulation, results) = (&self.simulation, &mut self.results);
        let (Some(folded), Some(sheet)) = (simulation.folded(), simulation.model.sheet()) else { return };
        self.fold = timed(&mut results.summary.seconds.solve, || {
            Some(FoldSummary::new(
                &sheet.surface,
                (&simulation.creases()?, &simulation.departure),
                simulation.is_touching(),
                folded,
            ))
        });
        results.targets = simulation.target_angles();
        let times = [simulation.chapters.last().map_or(0.0, |chapter| chapter.time), simulation.time()];
        let earlier = results.layered.take().filter(|_| simulation.is_layered());
        results.layered = folded.0.layered().map(|state| Layered::new(state, times)).or(earlier);
    }

    /// Keeps the present frame, unless it has it.
    fn save(&mut self) -> Result<(), Error> {
        let (simulation, Results { frames, summary, values, .. }) = (&self.simulation, &mut self.results);
        if !values.is_empty() || frames.times.last() == Some(&simulation.time()) {
            return Ok(());
        }
        let snapshot = timed(&mut summary.seconds.write, || {
            let snapshot = simulation.snapshot();
            frames.push(simulation.time(), snapshot.pack()).map(|()| snapshot)
        })?;
        self.record_beams(snapshot.state);
        Ok(())
    }

    /// Takes in what a bare frame's beams bear now. Its `state` is read unless it is given.
    fn record_beams(&mut self, state: Option<State>) {
        let (simulation, Results { envelope, summary, model, .. }) = (&self.simulation, &mut self.results);
        let Some(elements) =
            model.elements().filter(|_| model.structure().is_some_and(|own| own.skin.is_none()))
        else {
            return;
        };
        timed(&mut summary.seconds.write, || {
            let now = state
                .or_else(|| simulation.read_frame(None))
                .map_or(Vec::new(), |own| Extremes::of_beams(elements, &own));
            envelope.resize(elements.beams(), Extremes::NONE);
            envelope.iter_mut().zip(now).for_each(|(own, now)| own.include(now));
        });
    }

    fn find_modes(&mut self) -> Result<(), Error> {
        self.save()?;
        let modes = timed(&mut self.results.summary.seconds.solve, || self.simulation.spectrum())?;
        // The loads may have moved it from the last frame.
        if !modes.is_empty() && !self.results.frames.ends_with(self.simulation.snapshot().pack()) {
            self.save()?;
        }
        let Results { frames, values, .. } = &mut self.results;
        modes.into_iter().try_for_each(|(value, shape)| {
            values.push(value);
            frames.push(frames.times[frames.times.len() - 1] + 1.0, shape.pack())
        })
    }

    /// Its results so far, concluded.
    pub fn finish(mut self) -> Result<Results, Error> {
        self.conclude().map(|()| self.results)
    }

    /// Keeps the present frame, and brings the summary up to date.
    pub fn conclude(&mut self) -> Result<(), Error> {
        self.save()?;
        let (simulation, results, mut fold) = (&self.simulation, &mut self.results, self.fold.clone());
        results.summary = results.model.summary(results.summary.seconds);
        let snaps = (simulation.snaps > 0).then(|| {
            format!("times that it buckled or snapped to another shape on the way: {}", simulation.snaps)
        });
        results.summary.notes.extend(simulation.notes.iter().cloned().chain(snaps));
        let contact = timed(&mut results.summary.seconds.write, || {
            // Springs have no targets but those of the fold that shaped them.
            results.targets = simulation.target_angles().or(results.targets.take());
            results.strain = simulation.largest_strain();
            if let Some((fold, creases)) = fold.as_mut().zip(simulation.creases()) {
                fold.describe((&creases, &simulation.departure), simulation.is_touching());
            }
            simulation.contact()
        });
        results.summary.run =
            Some(RunSummary::new(simulation, results, (fold, Some(contact)), self.failure.clone())?);
        Ok(())
    }
}
