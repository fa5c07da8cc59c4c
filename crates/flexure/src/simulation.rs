//! A scene, set up and ready to step.

use std::sync::Arc;
use std::time::Instant;

use flexure_sheet::{SpringCounts, SpringModel};
use flexure_solver::{Motion, Spring, Springs, StepFailure, StepReport, Stepping, System, Unknown};
use glam::{BVec3, DVec3};
use serde::Serialize;

use crate::drive::Actions;
use crate::error::Error;
use crate::scene::{self, Dynamic, Fault, Scene};
use crate::sheet::Sheet;
use crate::summary::{Seconds, Summary};

/// The state after a step, and what the step took.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Step {
    /// Steps so far; 0 is the start.
    pub step: usize,
    /// In seconds.
    pub time: f64,
    /// Of the moving masses, in joules.
    pub kinetic_energy: f64,
    /// In the springs, in joules.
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

/// A scene with its files read, its selections made and its numbers checked.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub sheet: Sheet,
    pub actions: Actions,
    pub spring_counts: Option<SpringCounts>,
}

impl Model {
    /// A sheet that nothing acts on.
    pub fn bare(sheet: Sheet) -> Self {
        Self { sheet, actions: Actions::default(), spring_counts: None }
    }

    /// Also gives the springs, if the scene has them.
    pub fn new(scene: &Scene, seconds: &mut Seconds) -> Result<(Self, Vec<Spring>), Fault> {
        let begun = Instant::now();
        scene.check()?;
        let table = scene
            .sheet
            .as_ref()
            .ok_or_else(|| Fault::new("sheet", "there is nothing to simulate; add a [sheet] table"))?;
        let sheet = Sheet::of_scene(table, &scene.source).map_err(|fault| fault.under("sheet"))?;
        seconds.read += begun.elapsed().as_secs_f64();

        let begun = Instant::now();
        let Dynamic { time_step, steps, .. } = scene.dynamic.unwrap_or_default();
        let actions = Actions::new(scene, &sheet, time_step * steps as f64)?;
        let network = table.springs.map(|scene::Springs { stretch, bending, across, .. }| {
            SpringModel { stretch, bending, across }.springs(&sheet.surface)
        });
        let (springs, spring_counts) = network.unzip();
        seconds.setup += begun.elapsed().as_secs_f64();
        Ok((Self { sheet, actions, spring_counts }, springs.unwrap_or_default()))
    }

    pub fn summary(&self, seconds: Seconds) -> Summary {
        let sheet = crate::SheetSummary { springs: self.spring_counts.clone(), ..self.sheet.summary() };
        Summary { sheet, run: None, notes: self.sheet.notes.clone(), seconds }
    }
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
    motion: Motion,
    steps: usize,
}

impl Simulation {
    /// Reads the scene's files, and does all the work that comes before the first step.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        Self::set_up(scene).map_err(|fault| scene.source.error(fault))
    }

    fn set_up(scene: &Scene) -> Result<Self, Fault> {
        let mut seconds = Seconds::default();
        let (model, springs) = Model::new(scene, &mut seconds)?;
        let begun = Instant::now();
        let table = scene.sheet.as_ref().and_then(|sheet| sheet.springs).ok_or_else(|| {
            Fault::new(
                "sheet",
                "the sheet has no mechanics; add a [sheet.springs] table with `mass` and `stretch`",
            )
        })?;
        let Dynamic { integrator, time_step, damping, .. } = scene.dynamic.ok_or_else(|| {
            Fault::new("dynamic", "there is no analysis; add a [dynamic] table with `time_step` and `steps`")
        })?;

        let Model { sheet, actions, .. } = &model;
        let mass = table.mass / sheet.vertices().count() as f64;
        let unknown = |(vertex, &start): (usize, &DVec3)| match sheet.used[vertex] {
            true => Unknown { start, mass, turning: false, held: actions.held[vertex] },
            // Parked inside the model, so that it does not count toward its size.
            false => Unknown {
                start: sheet.surface.positions[sheet.surface.triangles[0][0] as usize],
                mass,
                turning: false,
                held: BVec3::TRUE,
            },
        };
        let unknowns: Vec<Unknown> = sheet.surface.positions.iter().enumerate().map(unknown).collect();
        let system = System::new(&unknowns, vec![Box::new(Springs::new(springs))]);
        let stepping = Stepping {
            integrator,
            time_step,
            damping,
            gravity: scene.gravity,
            solver: scene.solver.settings(),
        };
        let motion = Motion::new(system, stepping)
            .map_err(|error| Fault::new("sheet", format!("{error}; use a coarser sheet")))?;
        seconds.setup += begun.elapsed().as_secs_f64();
        Ok(Self { model: Arc::new(model), seconds, motion, steps: 0 })
    }

    /// Advances by one time step, in smaller pieces if it does not converge whole. If even those
    /// fail, the state stays as it was.
    pub fn step(&mut self) -> Result<Step, Error> {
        let report = self.motion.step(&self.model.actions).map_err(|failure| self.explain(failure))?;
        self.steps += 1;
        Ok(self.state(report))
    }

    /// Puts the true error into the `step` just taken, by solving it to convergence on the side. That
    /// costs a converged step, and leaves the motion as it is.
    pub fn measure(&mut self, step: &mut Step) {
        if let Some(accuracy) = self.motion.measure() {
            (step.error, step.relative_error) = (accuracy.error, Some(accuracy.relative));
        }
    }

    pub(crate) fn state(&self, report: StepReport) -> Step {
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
        let cause = match error.is_finite() {
            true => {
                format!("an error of {error:.1e} of the model's size remained, most of all at vertex {block}")
            }
            false => format!("the numbers overflowed at vertex {block}"),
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

    /// The sheet as it starts.
    pub fn surface(&self) -> &crate::Surface {
        &self.model.sheet.surface
    }

    /// Where each vertex is now, in the input's order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let sheet = &self.model.sheet;
        sheet.leaders.iter().map(|&leader| match sheet.used[leader as usize] {
            true => self.motion.position(leader),
            false => sheet.surface.positions[leader as usize],
        })
    }

    /// The largest change in any edge's length, as a share of it.
    pub fn largest_strain(&self) -> f64 {
        self.surface().strains(&Vec::from_iter(self.positions())).map(f64::abs).fold(0.0, f64::max)
    }

    /// How fast each vertex moves, in m/s; zero along the axes that a support holds.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.model.sheet.leaders.iter().map(|&leader| self.motion.velocity(leader))
    }
}
