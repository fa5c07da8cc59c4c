//! A scene, set up and ready to step through its stages.

mod aims;
mod gauge;
mod live;
mod stage;

use std::f64::consts::TAU;
use std::sync::Arc;

use aims::Aims;
use flexure_frame::{Elements, State};
use flexure_solver::{StepFailure, Unsettled};
use gauge::Gauge;
use glam::DVec3;
use live::{Law, Live};
use serde::Serialize;
use stage::{Course, Engine, Failure, Running, stepping, too_large};

use crate::drive::Actions;
use crate::error::Error;
use crate::model::{Body, Model};
use crate::results::{Chapter, Content};
use crate::scene::{Analysis, Fault, Plan, Scene};
use crate::select::Places;
use crate::summary::{FoldSummary, Seconds, timed};

/// How far a mode is shown displaced, in sizes of the sheet.
const AMPLITUDE: f64 = 0.08;

/// The state after a step, and what the step took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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
    /// Of what drives a sheet's static loading or curve, since that began, in metres: its first support
    /// that moves, or else its last load.
    pub displacement: Option<f64>,
    /// The force that goes with it, in newtons; or the pressure, in pascals.
    pub force: Option<f64>,
    /// With those, whether the state is stable with the supports holding as they do.
    pub stable: Option<bool>,
}

/// A scene under way, to step from a loop of your own. A step of a motion allocates nothing.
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
    /// A frame's; empty for a sheet.
    pub(crate) elements: Elements,
    /// The stages that have begun.
    pub(crate) chapters: Vec<Chapter>,
    pub(crate) snaps: usize,
    /// The largest strain on the way, if a fold had to be pressed.
    pub(crate) pressed: Option<f64>,
    scene: Scene,
    plans: Vec<Plan>,
    /// The plans that have begun.
    begun: usize,
    live: Option<Live>,
    /// None only before the first stage that takes steps, or if there is none.
    running: Option<Running>,
    /// Whether it has found the equilibrium that it starts from.
    settled: bool,
    steps: usize,
}

impl Simulation {
    /// Reads the scene's files, and does all the work that comes before the first step.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        let mut simulation = Self::set_up(scene).map_err(|fault| scene.source.error(fault))?;
        let mut setup = 0.0;
        timed(&mut setup, || simulation.move_on())?;
        simulation.seconds.setup += setup;
        Ok(simulation)
    }

    fn set_up(scene: &Scene) -> Result<Self, Fault> {
        let (mut seconds, plans) = (Seconds::default(), scene.plans());
        let (model, springs) = Model::new(scene, true, &mut seconds)?;
        let sheet = model.sheet().zip(scene.sheet.as_ref());
        let live = timed(&mut seconds.setup, || {
            sheet.map(|(sheet, table)| Live::new(scene, table, sheet, springs)).transpose()
        })?;
        if plans.is_empty() || (live.is_none() && !matches!(plans[0].analysis, Analysis::Dynamic(_))) {
            return Err(Fault::new(
                "",
                "only a sheet with an analysis, or a frame with a [dynamic] table, can be stepped",
            ));
        }
        // A later stage's mistakes are found now, as far as they do not depend on the shape that it meets.
        for (plan, sheet) in plans.iter().skip(1).filter_map(|plan| Some((plan, model.sheet()?))) {
            plan.creases.iter().try_for_each(|crease| {
                sheet.creases(&crease.table).map(drop).map_err(|fault| fault.under(&crease.key))
            })?;
        }
        let (model, scene, elements, chapters) =
            (Arc::new(model), scene.clone(), Elements::default(), Vec::new());
        Ok(Self {
            model,
            seconds,
            elements,
            chapters,
            snaps: 0,
            pressed: None,
            scene,
            plans,
            begun: 0,
            live,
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
        let (Some(running), Some(live)) = (self.running.take(), &mut self.live) else { return Ok(()) };
        live.follow(running.view());
        live.velocities.clear();
        if let Engine::Motion(motion) = &running.engine {
            live.velocities.extend((0..running.masses.len() as u32).map(|vertex| motion.velocity(vertex)));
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
        let (scene, plan) = (&self.scene, &self.plans[self.begun]);
        let (start, live) = match (&self.model.body, &mut self.live, &plan.analysis) {
            (Body::Sheet(start), Some(live), _) => (start, live),
            (Body::Frame(structure), _, &Analysis::Dynamic(dynamic)) => {
                let actions = self.model.actions.clone();
                let (elements, motion) =
                    Elements::in_motion(&structure.frame, &actions.held, stepping(scene, dynamic))
                        .map_err(too_large)?;
                self.elements = elements;
                return Ok(Some(Running::of_frame(motion, actions, dynamic.steps)));
            }
            _ => return Ok(None),
        };
        let closing = match &plan.analysis {
            Analysis::Rest => {
                live.rest();
                return Ok(None);
            }
            Analysis::Close(seams, _) => Some(live.closing(start, seams)?),
            _ => None,
        };
        if let Some(closing) = closing.as_ref().filter(|closing| live.ties(closing).is_none()) {
            return live.join(closing).map(|()| None);
        }
        let actions = match self.begun {
            0 => Actions::clone(&self.model.actions),
            _ => Actions::new(plan, &Places::of_sheet(start), &Places::of_sheet(&live.sheet))?,
        };
        let aims = Aims::new(plan, &actions, start, live)?;
        Running::of_sheet((scene, plan, self.steps == 0), live, (actions, aims), closing).map(Some)
    }

    fn is_stage_finished(&self) -> bool {
        self.running.as_ref().is_none_or(Running::is_finished)
    }

    /// Whether it has taken all the steps that the scene asks for. A motion can go on beyond them.
    pub fn is_finished(&self) -> bool {
        self.is_stage_finished() && self.begun == self.plans.len()
    }

    /// If a stage has finished and another follows, begins that and finds the equilibrium that it starts
    /// from. [`Self::step`] does so by itself.
    pub(crate) fn prepare(&mut self) -> Result<bool, Error> {
        if self.is_stage_finished() && self.begun < self.plans.len() {
            self.move_on()?;
        }
        let (Some(running), Some(live), false) = (&mut self.running, &self.live, self.settled) else {
            return Ok(false);
        };
        running.settle(live).map_err(|failure| self.explain(failure))?;
        self.settled = true;
        Ok(true)
    }

    /// Advances by one step, in smaller pieces if it does not converge whole. If even those fail, the
    /// state stays at the last that converged.
    pub fn step(&mut self) -> Result<Step, Error> {
        self.prepare()?;
        let can_step =
            |running: &&mut Running| !running.is_finished() || matches!(running.engine, Engine::Motion(_));
        let Some(running) = self.running.as_mut().filter(can_step) else {
            return Err(Error::Input("the scene has no more steps".into()));
        };
        let (work, snaps) = running.step(self.live.as_ref()).map_err(|failure| self.explain(failure))?;
        (self.steps, self.snaps) = (self.steps + 1, self.snaps + snaps);
        if let Some(Running { engine: Engine::Statics(_, Course::Fold(folding)), .. }) = &self.running {
            self.pressed = folding.pressed.or(self.pressed);
        }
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

    /// Fills in the state of a step that has its work.
    pub(crate) fn record(&self, work: Step) -> Step {
        let mut step = Step { step: self.steps, time: self.time(), ..work };
        let Some(running) = &self.running else { return step };
        let view = running.view();
        step.elastic_energy = view.elastic_energy;
        match (&running.engine, self.model.sheet().zip(self.live.as_ref())) {
            (Engine::Motion(motion), _) if self.chapters.len() == 1 => {
                (step.kinetic_energy, step.gravity_energy) =
                    (motion.kinetic_energy(), motion.gravity_energy());
            }
            (engine, Some((start, live))) => {
                let risen = live.sheet.vertices().map(|(v, _)| {
                    (start.surface.positions[v as usize] - view.position(v)) * running.masses[v as usize]
                });
                let mut gravity =
                    running.actions.weight.as_ref().map_or(DVec3::ZERO, |weight| weight.at(view.time));
                if let Engine::Motion(motion) = engine {
                    (step.kinetic_energy, gravity) = (motion.kinetic_energy(), self.model.gravity);
                }
                step.gravity_energy = risen.sum::<DVec3>().dot(gravity) + 0.0;
                if let Some(gauge) = &running.gauge {
                    [step.displacement, step.force] =
                        gauge.read(view, &running.actions, live.sheet.vertices()).map(Some);
                    step.stable = Some(
                        !matches!(engine, Engine::Statics(_, Course::Curve(tracer)) if !tracer.is_stable()),
                    );
                }
            }
            _ => {}
        }
        Step { total_energy: step.kinetic_energy + step.elastic_energy + step.gravity_energy, ..step }
    }

    fn explain(&self, failure: Failure) -> Error {
        let place = |block: u32| match self.live.as_ref().map(|live| &live.sheet.surface) {
            None => self.elements.describe(block),
            Some(surface) => {
                let triangle = (block as usize).checked_sub(surface.positions.len());
                format!("at vertex {}", triangle.map_or(block, |triangle| surface.triangles[triangle][0]))
            }
        };
        let message = match failure {
            Failure::Other(message) => message,
            Failure::Unsettled(Unsettled { time, block }) => format!(
                "no equilibrium was found beyond {:.1}% of the way; the largest imbalance is {}. Check the loads and \
                 moves against the stiffness",
                100.0 * time / self.running.as_ref().map_or(1.0, |running| running.actions.end()),
                place(block)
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
                     Check the units of mass, stiffness and load; or loosen `tolerance`, or use `method = \"auto\"`",
                    self.steps + 1
                )
            }
        };
        let stage = self.plans[self.begun - 1].prefix.replacen('.', " ", 1).replace('.', ": ");
        Error::Analysis { message: stage + &message, partial: None }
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

    /// Where each vertex of a sheet, or node of a frame, is now, in the input's order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let view = self.running.as_ref().map(Running::view);
        (0..self.live.as_ref().map_or(self.elements.joints, |live| live.sheet.leaders.len())).map(move |i| {
            match &self.live {
                Some(live) => {
                    view.and_then(|view| live.position(&view, i)).unwrap_or(live.sheet.surface.positions[i])
                }
                None => view.map_or(DVec3::ZERO, |view| view.position(2 * i as u32)),
            }
        })
    }

    /// How fast each moves, in m/s; zero along the axes that a support holds, and in equilibrium.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = DVec3> {
        (0..self.positions().len()).map(|i| match &self.running {
            Some(Running { engine: Engine::Motion(motion), .. }) => {
                motion.velocity(self.live.as_ref().map_or(2 * i as u32, |live| live.sheet.leaders[i]))
            }
            _ => DVec3::ZERO,
        })
    }

    /// A frame's shape and forces now. Its first positions and rotations are those of the scene's nodes.
    pub fn state(&self) -> Option<State> {
        let running = self.running.as_ref().filter(|_| self.live.is_none())?;
        Some(self.elements.state_of(running.view(), self.model.loading()))
    }

    /// The largest change in the length of a sheet's edge, over its length at rest.
    pub fn largest_strain(&self) -> Option<f64> {
        Some(self.live.as_ref()?.largest_strain(self.running.as_ref()?.view()))
    }

    /// The angle that each crease of a material aims at now, in degrees; NaN for a free hinge.
    pub fn target_angles(&self) -> Option<Vec<f64>> {
        let (start, live) = self.model.sheet().zip(self.live.as_ref())?;
        let (joints, edges) = (&live.mechanics()?.joints, live.edges_of(start));
        let target = |edge: usize| {
            let aimed =
                self.running.as_ref().and_then(|running| running.aims.target(edge, running.view().time));
            if joints[edge].crease == Some(0.0) {
                f64::NAN
            } else {
                aimed.unwrap_or(joints[edge].target).to_degrees() + 0.0
            }
        };
        let creases =
            start.surface.edges.iter().zip(edges).filter(|(edge, _)| edge.role.assignment.is_crease());
        Some(creases.map(|(_, edge)| target(edge)).collect())
    }

    /// How far the creases went, if a fold has just ended.
    pub(crate) fn folded(&self) -> Option<FoldSummary> {
        let has_ended =
            matches!(self.plans[self.begun - 1].analysis, Analysis::Fold(_)) && self.is_stage_finished();
        let surface = &self.model.sheet().filter(|_| has_ended)?.surface;
        Some(FoldSummary::new(surface, &Vec::from_iter(self.positions()), self.target_angles()?))
    }

    /// If the present stage asks for modes: each one's frequency and displaced shape, and the free motions left out.
    pub(crate) fn modes(&mut self) -> Result<(Vec<(f64, Vec<DVec3>)>, usize), Error> {
        let (&Analysis::Modes(count), Some(running), Some(live)) =
            (&self.plans[self.begun - 1].analysis, &mut self.running, &self.live)
        else {
            return Ok(Default::default());
        };
        let loaded = running.step(Some(live));
        let (modes, free) =
            loaded.and_then(|_| running.modes(count)).map_err(|failure| self.explain(failure))?;
        let leaders = self.live.iter().flat_map(|live| &live.sheet.leaders);
        let shown = |mode: flexure_solver::Mode| {
            let motions = leaders.clone().map(|&leader| mode.shape[leader as usize]);
            let scale = AMPLITUDE * self.model.sheet().map_or(0.0, |sheet| sheet.bounds().diagonal())
                / motions.clone().map(DVec3::length).fold(f64::MIN_POSITIVE, f64::max);
            (
                mode.value.sqrt() / TAU,
                self.positions().zip(motions).map(|(position, motion)| position + motion * scale).collect(),
            )
        };
        Ok((modes.into_iter().map(shown).collect(), free))
    }
}
