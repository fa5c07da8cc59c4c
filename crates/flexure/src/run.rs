//! Running a scene's analysis, and recording it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::frames::{Frames, scratch_folder};
use crate::layers::Layered;
use crate::lone_frame::of_frame;
use crate::model::Model;
use crate::results::{Content, Record};
use crate::scene::Fold;
use crate::summary::timed;
use crate::{Error, FoldSummary, Interrupt, Results, RunSummary, Scene, Simulation, Step};

/// What a run keeps, beyond its first and last frame.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The frames between. If they are many, they go to a nameless file in this folder. With none, and no
    /// `errors`, a scene that only folds goes there in one step.
    pub frames_in: Option<PathBuf>,
    /// The record of every step; with a fixed number of iterations, with the true error of each, and not only of the last.
    pub errors: bool,
}

impl Keep {
    /// Every frame.
    pub fn frames() -> Self {
        Self { frames_in: Some(scratch_folder()), errors: false }
    }
}

/// Runs a scene. If the analysis fails, the error holds the results up to there.
pub fn run(scene: &Scene) -> Result<Results, Error> {
    run_with(scene, &Keep::frames(), |_| ())
}

/// Runs a scene, and tells `watch` of each step. A static run that needs finer elements starts over.
pub fn run_with(scene: &Scene, keep: &Keep, mut watch: impl FnMut(&Step) + Send) -> Result<Results, Error> {
    // Inside the pool, handing out work costs a microsecond; from outside, tens of them.
    rayon::scope(|_| {
        let mut run = Run::watched(scene, keep, None, &mut watch)?;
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
    /// None for a lone frame at rest, which is solved at once.
    simulation: Option<Simulation>,
    results: Results,
    keep: Keep,
    fold: Option<FoldSummary>,
    free_motions: usize,
    failure: Option<String>,
    /// Whether it has done all that the scene asks for, or failed.
    has_ended: bool,
}

impl Run {
    /// Sets a scene up. A skin is not read or bound again if the `earlier` results have the same.
    pub fn new(scene: &Scene, keep: &Keep, earlier: Option<&Results>) -> Result<Self, Error> {
        Self::watched(scene, keep, earlier.map(|results| &*results.model), &mut |_| ())
    }

    /// The same, for a caller who will [set](Simulation::set) values, or step on beyond the end.
    pub fn stepped(scene: &Scene, keep: &Keep) -> Result<Self, Error> {
        Self::of(Simulation::new(scene)?, keep)
    }

    fn record(keep: &Keep) -> Record {
        Record::new(Frames::new(keep.frames_in.clone().unwrap_or_else(scratch_folder)))
    }

    fn with(simulation: Option<Simulation>, results: Results, keep: &Keep) -> Self {
        let has_ended = simulation.is_none();
        Self {
            simulation,
            results,
            keep: keep.clone(),
            fold: None,
            free_motions: 0,
            failure: None,
            has_ended,
        }
    }

    fn watched(
        scene: &Scene,
        keep: &Keep,
        earlier: Option<&Model>,
        watch: &mut impl FnMut(&Step),
    ) -> Result<Self, Error> {
        let Some(plan) = scene.plans().pop().filter(|_| !scene.is_stepped()) else {
            let skips_the_way = keep.frames_in.is_none() && !keep.errors;
            let fold = scene.fold.filter(|_| skips_the_way && scene.plans().len() == 1);
            let at_once = fold.map(|fold| Scene { fold: Some(Fold { steps: 1, ..fold }), ..scene.clone() });
            // The scene as it is must be sound too.
            at_once.iter().try_for_each(|_| scene.check()).map_err(|fault| scene.source.error(fault))?;
            return Self::of(Simulation::like(at_once.as_ref().unwrap_or(scene), earlier)?, keep);
        };
        let mut record = Self::record(keep);
        let (model, _) = Model::new(scene, true, earlier, &mut record.seconds)
            .map_err(|fault| scene.source.error(fault))?;
        of_frame(scene, &model, &plan.analysis, keep, watch, &mut record)?;
        let failure = record.failure.take();
        let mut results = Results::new(Arc::new(model), record, scene);
        results.summary.run = Some(RunSummary::new(scene, &mut results, (None, None), failure.clone())?);
        Ok(Self { failure, ..Self::with(None, results, keep) })
    }

    fn of(simulation: Simulation, keep: &Keep) -> Result<Self, Error> {
        let mut record = Record {
            seconds: simulation.seconds,
            chapters: simulation.chapters.clone(),
            ..Self::record(keep)
        };
        record.elements = simulation.model.rig.as_ref().map(|rig| rig.elements.clone()).unwrap_or_default();
        record.steps.push(simulation.record(Step::default()));
        let results = Results::new(simulation.model.clone(), record, &simulation.scene);
        let mut run = Self::with(Some(simulation), results, keep);
        run.save()?;
        Ok(run)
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

    /// The present state, unless it was solved at once.
    pub fn simulation(&self) -> Option<&Simulation> {
        self.simulation.as_ref()
    }

    /// As [`Simulation::set`].
    pub fn set(&mut self, key: &str, value: crate::Value) -> Result<(), Error> {
        let simulation = self.simulation.as_mut().filter(|_| self.results.values.is_empty());
        simulation
            .ok_or_else(|| Error::Input(format!("cannot set `{key}`: this analysis is not stepped")))?
            .set(key, value)
    }

    /// Takes and records a step. Gives `None` if all that was left was to find modes, or nothing.
    pub fn step(&mut self) -> Result<Option<Step>, Error> {
        let outcome = self.advance();
        self.failure = outcome.as_ref().err().map(Error::to_string);
        self.has_ended |= outcome.is_err();
        let Some(simulation) = &self.simulation else { return outcome };
        let chapters = &mut self.results.chapters;
        chapters.extend(simulation.chapters.iter().skip(chapters.len()).cloned());
        chapters
            .last_mut()
            .zip(simulation.actions())
            .into_iter()
            .for_each(|(last, actions)| last.actions = actions.clone());
        self.results.content = chapters.last().map_or(Content::Still, |chapter| chapter.content);
        outcome
    }

    fn advance(&mut self) -> Result<Option<Step>, Error> {
        let Some(simulation) = self.simulation.as_mut().filter(|_| self.results.values.is_empty()) else {
            return Ok(None);
        };
        let (steps, seconds) = (&mut self.results.steps, &mut self.results.summary.seconds);
        // A curve starts with the state that it starts from.
        if timed(&mut seconds.solve, || simulation.prepare())? {
            let (start, last) = (simulation.record(Step::default()), steps.len() - 1);
            if start.force.is_some() && steps[last].force.is_none() {
                steps[last] = simulation.record(steps[last]);
            }
        }
        if simulation.is_finished() && !self.has_ended {
            self.has_ended = true;
            return self.find_modes().map(|()| None);
        }
        let mut step = timed(&mut seconds.solve, || simulation.step())?;
        let is_last = simulation.is_finished() && !self.has_ended;
        if simulation.scene.solver.iterations.is_some() && (self.keep.errors || is_last) {
            timed(seconds.measure.get_or_insert(0.0), || simulation.measure(&mut step));
        }
        steps.push(step);
        if let Some((summary, route)) = timed(&mut seconds.solve, || simulation.folded()) {
            let begun = simulation.chapters.last().map_or(0.0, |chapter| chapter.time);
            let earlier = self.results.layered.take().filter(|_| simulation.is_layered());
            (self.fold, self.results.layered) = (
                Some(summary),
                route.layered().map(|state| Layered::new(state, [begun, simulation.time()])).or(earlier),
            );
        }
        self.has_ended |= is_last;
        if self.keep.frames_in.is_some() && simulation.is_frame_due() {
            self.save()?;
        }
        Ok(Some(step))
    }

    /// Keeps the present frame, unless it has it.
    fn save(&mut self) -> Result<(), Error> {
        let Results { frames, summary, values, .. } = &mut self.results;
        let is_new =
            |simulation: &&Simulation| values.is_empty() && frames.times.last() != Some(&simulation.time());
        let Some(simulation) = self.simulation.as_ref().filter(is_new) else { return Ok(()) };
        timed(&mut summary.seconds.write, || frames.push(simulation.time(), simulation.snapshot().pack()))
    }

    fn find_modes(&mut self) -> Result<(), Error> {
        self.save()?;
        let Some(simulation) = &mut self.simulation else { return Ok(()) };
        let (modes, free) = timed(&mut self.results.summary.seconds.solve, || simulation.modes())?;
        self.free_motions = free;
        // The loads may have moved it from the last frame.
        if !modes.is_empty() && !self.results.frames.ends_with(simulation.snapshot().pack()) {
            self.save()?;
        }
        let Results { frames, values, .. } = &mut self.results;
        modes.into_iter().try_for_each(|(frequency, shape)| {
            values.push(frequency);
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
        let (Some(simulation), results) = (&self.simulation, &mut self.results) else { return Ok(()) };
        let free = (self.free_motions > 0)
            .then(|| format!("motions that nothing resists, left out of the modes: {}", self.free_motions));
        results.summarise(results.summary.seconds, free, simulation.snaps);
        (results.targets, results.strain) = (simulation.target_angles(), simulation.largest_strain());
        let found =
            (self.fold.clone(), Some(timed(&mut results.summary.seconds.write, || simulation.contact())));
        results.summary.run = Some(RunSummary::new(&simulation.scene, results, found, self.failure.clone())?);
        Ok(())
    }
}
