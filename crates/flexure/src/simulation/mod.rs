//! A scene, set up and ready to step through its stages.

mod aims;
mod bodies;
mod gauge;
mod live;
mod reading;
mod stage;
mod steering;

use std::sync::Arc;

use aims::Aims;
use bodies::Bodies;
use flexure_solver::{StepFailure, Unsettled};
use gauge::Gauge;
use live::{Law, Live};
use serde::{Deserialize, Serialize};
use stage::{Course, Engine, Failure, Running};
pub use steering::Value;

use crate::drive::Actions;
use crate::error::Error;
use crate::model::Model;
use crate::results::{Chapter, Content};
use crate::scene::{Analysis, Fault, Plan, Scene};
use crate::select::Sites;
use crate::summary::{Seconds, timed};

/// The state after a step, and what the step took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Steps so far; 0 is the start.
    pub step: usize,
    /// In seconds. A fold or a loading lasts for 1, or until its last keyframe.
    pub time: f64,
    /// Of the moving masses, in joules.
    pub kinetic_energy: f64,
    /// In the sheet or the beams, in joules.
    pub elastic_energy: f64,
    /// The potential of gravity, from zero at the start, in joules.
    pub gravity_energy: f64,
    /// The sum of those three. Damping, loads and moving supports change it.
    pub total_energy: f64,
    /// The farthest vertex's distance from the converged step, over the bounding-box diagonal. It is
    /// an upper estimate until it is [measured](Simulation::measure).
    pub error: f64,
    /// Once measured, the share of the objective's fall to its minimum that the solve left undone.
    pub relative_error: Option<f64>,
    /// Linear solves.
    pub iterations: usize,
    /// Factorisations of the Hessian.
    pub factorisations: usize,
    /// The pieces that the step was cut into.
    pub substeps: usize,
    /// Of what drives a static loading or a curve, since that began, in metres: its first support or obstacle
    /// that moves, or else its first cord that is pulled, or else its last load.
    pub displacement: Option<f64>,
    /// The force that goes with it, in newtons; or the pressure, in pascals.
    pub force: Option<f64>,
    /// With those, whether the state is stable with the supports holding as they do.
    pub stable: Option<bool>,
    /// Pairs of a point and a face, or of two edges, that touch.
    pub touches: usize,
}

/// A scene under way, to step from a loop of your own. Without contact, a step of a motion allocates nothing.
///
/// ```
/// let mut simulation = flexure::Simulation::new(&flexure::EXAMPLES[0].scene()?)?;
/// while simulation.time() < 0.1 {
///     assert!(simulation.step()?.error <= 1e-5);
/// }
/// assert_eq!(simulation.positions().len(), 67);
/// # Ok::<(), flexure::Error>(())
/// ```
pub struct Simulation {
    pub(crate) model: Arc<Model>,
    pub(crate) seconds: Seconds,
    /// The stages that have begun.
    pub(crate) chapters: Vec<Chapter>,
    pub(crate) snaps: usize,
    pub(crate) scene: Scene,
    plans: Vec<Plan>,
    /// The plans that have begun.
    begun: usize,
    bodies: Bodies,
    /// None only before the first stage that takes steps, or if there is none.
    running: Option<Running>,
    /// Whether it has found the equilibrium that it starts from.
    settled: bool,
    steps: usize,
}

impl Simulation {
    /// Reads the scene's files, and does all the work that comes before the first step.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        Self::like(scene, None)
    }

    pub(crate) fn like(scene: &Scene, earlier: Option<&Model>) -> Result<Self, Error> {
        let mut scene = scene.clone();
        scene.source.is_stepped = true;
        let mut simulation = Self::set_up(&scene, earlier).map_err(|fault| scene.source.error(fault))?;
        let mut setup = 0.0;
        timed(&mut setup, || simulation.move_on())?;
        simulation.seconds.setup += setup;
        Ok(simulation)
    }

    fn set_up(scene: &Scene, earlier: Option<&Model>) -> Result<Self, Fault> {
        let (mut seconds, plans) = (Seconds::default(), scene.plans());
        let (model, springs) = Model::new(scene, true, earlier, &mut seconds)?;
        let sheet = model.sheet().zip(scene.sheet.as_ref());
        let live = timed(&mut seconds.setup, || {
            sheet.map(|(sheet, table)| Live::new(scene, table, sheet, springs)).transpose()
        })?;
        if plans.is_empty() {
            return Err(Fault::new(
                "",
                "there is no analysis; add a [fold], [static], [curve], [dynamic], [modes] or [buckling] table",
            ));
        }
        // A later stage's mistakes are found now, as far as they do not depend on the shape that it meets.
        for (plan, sheet) in plans.iter().skip(1).filter_map(|plan| Some((plan, model.sheet()?))) {
            plan.creases.iter().try_for_each(|crease| {
                sheet.creases(&crease.table).map(drop).map_err(|fault| fault.under(&crease.key))
            })?;
        }
        Ok(Self {
            bodies: Bodies::new(&model, live),
            model: Arc::new(model),
            seconds,
            chapters: Vec::new(),
            snaps: 0,
            scene: scene.clone(),
            plans,
            begun: 0,
            running: None,
            settled: false,
            steps: 0,
        })
    }

    /// Ends the present stage, and begins the next that has anything to solve.
    fn move_on(&mut self) -> Result<(), Error> {
        let clock = self.time();
        self.end_stage().map_err(|fault| self.scene.source.error(fault))?;
        while self.running.is_none() && self.begun < self.plans.len() {
            self.running = self.begin_stage().map_err(|fault| self.scene.source.error(fault))?;
            self.begun += 1;
        }
        if let Some(running) = &self.running {
            let content = match self.plans[self.begun - 1].analysis {
                Analysis::Dynamic(_) => Content::Motion,
                Analysis::Modes(_) => Content::Modes,
                _ => Content::Loading,
            };
            let by_pressure = matches!(running.gauge, Some(Gauge::Pressure(_)));
            self.chapters.push(Chapter {
                content,
                first_step: self.steps,
                time: clock,
                actions: running.actions.clone(),
                by_pressure,
            });
        }
        self.settled = false;
        Ok(())
    }

    fn end_stage(&mut self) -> Result<(), Fault> {
        let Some(running) = self.running.take() else { return Ok(()) };
        self.bodies.follow(&self.model, running.view());
        self.bodies.velocities.clear();
        if let Engine::Motion(motion) = &running.engine {
            self.bodies
                .velocities
                .extend((0..self.model.blocks() as u32).map(|block| motion.velocity(block)));
        }
        let Some(live) = &mut self.bodies.sheet else { return Ok(()) };
        if let Some(route) = running.route().filter(|_| self.scene.contact != Some(false)) {
            // Layers that a fold has parted can have a barrier again.
            let earlier = live.layered.take().filter(|_| live.is_crowded());
            live.layered = route.layered().cloned().or(earlier);
        }
        if let Law::Material { mechanics, .. } = &mut live.law {
            for (edge, joint) in mechanics.joints.iter_mut().enumerate() {
                joint.target = running.aims.target(edge, running.view().time).unwrap_or(joint.target);
            }
        }
        running.closing.iter().try_for_each(|closing| live.join(closing))
    }

    /// None for a stage that is done at once.
    fn begin_stage(&mut self) -> Result<Option<Running>, Fault> {
        let (scene, model, plan) = (&self.scene, &*self.model, &self.plans[self.begun]);
        let mut closing = None;
        match (&plan.analysis, model.sheet().zip(self.bodies.sheet.as_mut())) {
            (Analysis::Rest, Some((_, live))) => {
                live.rest();
                return Ok(None);
            }
            (Analysis::Close(seams, _), Some((start, live))) => {
                let closing = closing.insert(live.closing(start, seams)?);
                if live.ties(closing).is_none() {
                    return live.join(closing).map(|()| None);
                }
            }
            _ => {}
        }
        let actions = match self.begun {
            0 => Actions::clone(&model.actions),
            _ => Actions::new(scene, plan, &Sites::at_start(model), &self.bodies.sites(model))?,
        };
        let aims = model
            .sheet()
            .zip(self.bodies.sheet.as_mut())
            .map(|(start, live)| Aims::new(plan, &actions, start, live));
        let place = [self.steps == 0, self.begun + 1 == self.plans.len()];
        let (stage, aims) = ((scene, model, plan, place), aims.transpose()?.unwrap_or_default());
        Running::new(stage, &mut self.bodies, (actions, aims), closing).map(Some)
    }

    fn is_stage_finished(&self) -> bool {
        self.running.as_ref().is_none_or(Running::is_finished)
    }

    /// Whether it has taken all the steps that the scene asks for. All but a curve can go on beyond them.
    pub fn is_finished(&self) -> bool {
        self.is_stage_finished() && self.begun == self.plans.len()
    }

    /// If a stage has finished and another follows, begins that and finds the equilibrium that it starts
    /// from. [`Self::step`] does so by itself.
    pub(crate) fn prepare(&mut self) -> Result<bool, Error> {
        if self.is_stage_finished() && self.begun < self.plans.len() {
            self.move_on()?;
        }
        let (Some(running), false) = (&mut self.running, self.settled) else {
            return Ok(false);
        };
        running.settle(&self.model, &self.bodies).map_err(|failure| self.explain(failure))?;
        self.settled = true;
        Ok(true)
    }

    /// Advances by one step, in smaller pieces if it does not converge whole. If even those fail, the
    /// state stays at the last that converged.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.prepare()?;
        let can_step = |running: &&mut Running| {
            !(running.is_finished() && matches!(running.engine, Engine::Statics(_, Course::Curve(_))))
        };
        let Some(running) = self.running.as_mut().filter(can_step) else {
            return Err(Error::Input("the scene has no more steps".into()));
        };
        let (work, snaps) =
            running.step(self.bodies.sheet.as_ref()).map_err(|failure| self.explain(failure))?;
        (self.steps, self.snaps) = (self.steps + 1, self.snaps + snaps);
        Ok(self.record(work))
    }

    /// Puts the true error into the `step` of a motion just taken, by solving it to convergence on the side.
    /// That costs a converged step, and leaves the motion as it is.
    pub fn measure(&mut self, step: &mut Step) {
        if let Some(Running { engine: Engine::Motion(motion), .. }) = &mut self.running
            && let Some(accuracy) = motion.measure()
        {
            (step.error, step.relative_error) = (accuracy.error, Some(accuracy.relative));
        }
    }

    fn explain(&self, failure: Failure) -> Error {
        const BLOCKED: &str =
            ". It is touching, so check too that no support or obstacle is driven through another";
        let place = |block: u32| self.model.describe(block);
        let message = match failure {
            Failure::Other(message) => message,
            Failure::Refused(refusal) => {
                return self.scene.source.error(aims::refused(&self.plans[self.begun - 1], refusal));
            }
            Failure::Unsettled(Unsettled { time, block }) => format!(
                "no equilibrium was found beyond {:.1}% of the way; the largest imbalance is {}. Check the loads and \
                 moves against the stiffness{}",
                100.0 * time / self.running.as_ref().map_or(1.0, |running| running.actions.end()),
                place(block),
                if self.contact().touching.is_empty() { "" } else { BLOCKED }
            ),
            Failure::Motion(StepFailure { time, length, block, error }) => {
                let cause = match error.is_finite() {
                    true => format!(
                        "an error of {error:.1e} of the model's size remained, most of all {}",
                        place(block)
                    ),
                    false => format!("the numbers overflowed {}", place(block)),
                };
                format!(
                    "step {} did not converge at t = {time:.6} s, even when cut to {length:.1e} s: {cause}. \
                     Check the units of mass, stiffness and load; or loosen `tolerance`, or use `method = \"auto\"`{}",
                    self.steps + 1,
                    if self.contact().touching.is_empty() { "" } else { BLOCKED }
                )
            }
        };
        let stage = self.plans[self.begun - 1].prefix.replacen('.', " ", 1).replace('.', ": ");
        Error::Analysis { message: stage + &message, partial: None }
    }

    /// What acts now.
    pub(crate) fn actions(&self) -> Option<&Arc<Actions>> {
        self.running.as_ref().map(|running| &running.actions)
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        let begun = self.chapters.last().map_or(0.0, |chapter| chapter.time);
        begun + self.running.as_ref().map_or(0.0, Running::clock)
    }

    /// Whether the scene keeps a frame of the last step.
    pub(crate) fn is_frame_due(&self) -> bool {
        match (&self.plans[self.begun - 1].analysis, &self.running) {
            (Analysis::Dynamic(dynamic), Some(running)) => {
                running.done % dynamic.save_every == 0 || running.is_finished()
            }
            _ => true,
        }
    }
}
