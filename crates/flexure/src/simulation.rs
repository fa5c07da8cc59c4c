//! A scene, set up and ready to step.

use std::sync::Arc;

use flexure_frame::{Elements, State};
use flexure_solver::{Motion, Spring, Springs, StepFailure, StepReport, Stepping, System, Unknown};
use glam::{BVec3, DVec3};
use serde::Serialize;

use crate::error::Error;
use crate::model::{Body, Model};
use crate::scene::{Dynamic, Fault, Scene};
use crate::sheet::Sheet;
use crate::summary::{Seconds, timed};

/// The state after a step, and what the step took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Step {
    /// Steps so far; 0 is the start.
    pub step: usize,
    /// In seconds.
    pub time: f64,
    /// Of the moving masses, in joules.
    pub kinetic_energy: f64,
    /// In the springs or beams, in joules.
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
}

/// A scene in motion, to step from a loop of your own. Stepping allocates nothing.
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
    motion: Motion,
    steps: usize,
}

fn sheet_system(sheet: &Sheet, mass: f64, held: &[BVec3], springs: Vec<Spring>) -> System {
    let (positions, mass) = (&sheet.surface.positions, mass / sheet.vertices().count() as f64);
    // A vertex in no face is parked inside the model, so that it does not count toward its size.
    let parked = Unknown {
        start: positions[sheet.surface.triangles[0][0] as usize],
        mass,
        turning: false,
        held: BVec3::TRUE,
    };
    let unknown = |vertex: usize| {
        if sheet.used[vertex] {
            Unknown { start: positions[vertex], held: held[vertex], ..parked }
        } else {
            parked
        }
    };
    System::new(&Vec::from_iter((0..positions.len()).map(unknown)), vec![Box::new(Springs::new(springs))])
}

impl Simulation {
    /// Reads the scene's files, and does all the work that comes before the first step.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        Self::set_up(scene).map_err(|fault| scene.source.error(fault))
    }

    fn set_up(scene: &Scene) -> Result<Self, Fault> {
        let mut seconds = Seconds::default();
        let (model, springs) = Model::new(scene, true, &mut seconds)?;
        let Dynamic { integrator, time_step, damping, .. } = scene
            .dynamic
            .ok_or_else(|| Fault::new("", "only a scene with a [dynamic] table can be stepped"))?;
        let stepping = Stepping {
            integrator,
            time_step,
            damping,
            gravity: scene.gravity,
            solver: scene.solver.settings(),
        };
        let (held, mass) = (
            &model.actions.held,
            scene.sheet.as_ref().and_then(|sheet| sheet.springs).map(|table| table.mass),
        );
        let started = timed(&mut seconds.setup, || match (&model.body, mass) {
            (Body::Frame(structure), _) => Ok(Elements::in_motion(&structure.frame, held, stepping)),
            (Body::Sheet(sheet), Some(mass)) => {
                Ok(Motion::new(sheet_system(sheet, mass, held, springs), stepping)
                    .map(|motion| (Elements::default(), motion)))
            }
            (Body::Sheet(_), None) => Err(Fault::new(
                "sheet",
                "the sheet has no mechanics; add a [sheet.springs] table with `mass` and `stretch`",
            )),
        })?;
        let (elements, motion) =
            started.map_err(|error| Fault::new("", format!("{error}; use a coarser one")))?;
        Ok(Self { model: Arc::new(model), seconds, elements, motion, steps: 0 })
    }

    /// Advances by one time step, in smaller pieces if it does not converge whole. If even those
    /// fail, the state stays as it was.
    pub fn step(&mut self) -> Result<Step, Error> {
        let report = self.motion.step(&self.model.actions).map_err(|failure| self.explain(failure))?;
        self.steps += 1;
        Ok(self.record(report))
    }

    /// Puts the true error into the `step` just taken, by solving it to convergence on the side. That
    /// costs a converged step, and leaves the motion as it is.
    pub fn measure(&mut self, step: &mut Step) {
        if let Some(accuracy) = self.motion.measure() {
            (step.error, step.relative_error) = (accuracy.error, Some(accuracy.relative));
        }
    }

    pub(crate) fn record(&self, report: StepReport) -> Step {
        let (motion, StepReport { iterations, factorisations, substeps, error }) = (&self.motion, report);
        let (kinetic_energy, elastic_energy, gravity_energy) =
            (motion.kinetic_energy(), motion.elastic_energy(), motion.gravity_energy());
        let total_energy = kinetic_energy + elastic_energy + gravity_energy;
        let (step, time) = (self.steps, motion.time());
        Step {
            step,
            time,
            kinetic_energy,
            elastic_energy,
            gravity_energy,
            total_energy,
            error,
            relative_error: None,
            iterations,
            factorisations,
            substeps,
        }
    }

    fn explain(&self, StepFailure { time, length, block, error }: StepFailure) -> Error {
        let place = self
            .model
            .sheet()
            .map_or_else(|| self.elements.describe(block), |_| format!("at vertex {block}"));
        let cause = match error.is_finite() {
            true => {
                format!("an error of {error:.1e} of the model's size remained, most of all {place}")
            }
            false => format!("the numbers overflowed {place}"),
        };
        let message = format!(
            "step {} did not converge at t = {time:.6} s, even when cut to {length:.1e} s: {cause}. \
             Check the units of mass, stiffness and load; or loosen `tolerance`, or use `method = \"auto\"`",
            self.steps + 1
        );
        Error::Analysis { message, partial: None }
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.motion.time()
    }

    /// The solver's block for each vertex or node; none for a vertex that is in no face.
    fn blocks(&self) -> impl ExactSizeIterator<Item = (usize, Option<u32>)> {
        let sheet = self.model.sheet();
        let of_vertex = |sheet: &Sheet, vertex: usize| {
            Some(sheet.leaders[vertex]).filter(|&leader| sheet.used[leader as usize])
        };
        (0..sheet.map_or(self.elements.joints, |sheet| sheet.leaders.len()))
            .map(move |i| (i, sheet.map_or(Some(2 * i as u32), |sheet| of_vertex(sheet, i))))
    }

    /// Where each vertex of a sheet, or node of a frame, is now, in the input's order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let still = |i: usize| self.model.sheet().map_or(DVec3::ZERO, |sheet| sheet.surface.positions[i]);
        self.blocks()
            .map(move |(i, block)| block.map_or_else(|| still(i), |block| self.motion.position(block)))
    }

    /// How fast each moves, in m/s; zero along the axes that a support holds.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.blocks().map(|(_, block)| block.map_or(DVec3::ZERO, |block| self.motion.velocity(block)))
    }

    /// A frame's shape and forces now. Its first positions and rotations are those of the scene's nodes.
    pub fn state(&self) -> Option<State> {
        self.model.structure().map(|_| self.elements.state_of(&self.motion, self.model.loading()))
    }
}
