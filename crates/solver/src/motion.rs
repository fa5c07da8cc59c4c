//! Stepping a system through time.
//!
//! Both integrators are made of *stages*. A stage of h seconds from (x, v) predicts
//! y = x + h v + h² a_external, minimises |x′ − y|²_M / 2h² + E(x′), and takes v′ = (x′ − x) / h.
//!
//! A step that touches anything is one guarded stage of implicit Euler. A higher order would make impacts
//! bounce with more energy than they had.

use std::f64::consts::SQRT_2;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::drive::Drive;
use crate::minimise::{Accuracy, Minimiser, Objective, Point, Presser, Settings, Task, larger};
use crate::parallel::vectorised;
use crate::system::{Kind, System, TooLarge};
use crate::view::View;

/// A step that fails is halved, at most this many times over.
const MOST_HALVINGS: u32 = 10;

/// How positions and velocities advance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Integrator {
    /// First order, one solve a step. It damps every motion, more so at longer steps.
    ImplicitEuler,
    /// Second order, two solves a step: the trapezoidal rule, then a backward difference. It keeps
    /// the motion that a step can resolve, and damps only vibration that is too fast for it.
    #[default]
    TrBdf2,
}

impl Integrator {
    /// A stage's length as a share of the step. With 1 − 1/√2, both stages of TR-BDF2 share a matrix.
    fn stage_share(self) -> f64 {
        match self {
            Self::ImplicitEuler => 1.0,
            Self::TrBdf2 => 1.0 - 1.0 / SQRT_2,
        }
    }
}

/// How a [`Motion`] steps.
#[derive(Clone, Copy, Debug)]
pub struct Stepping {
    /// The scheme.
    pub integrator: Integrator,
    /// In seconds; positive.
    pub time_step: f64,
    /// Per second: each step scales velocity by exp(−damping × time_step).
    pub damping: f64,
    /// In m/s².
    pub gravity: DVec3,
    /// How each stage is solved.
    pub solver: Settings,
}

/// What one step took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepReport {
    /// Linear solves, over all stages and attempts.
    pub iterations: usize,
    /// Factorisations of the Hessian.
    pub factorisations: usize,
    /// The pieces that the step was cut into; 1 if it converged whole.
    pub substeps: usize,
    /// Estimated distance of the farthest block from the converged step, over the model's size.
    pub error: f64,
}

/// A step that did not converge, however it was subdivided.
#[derive(Clone, Copy, Debug)]
pub struct StepFailure {
    /// When the piece that failed began, in seconds.
    pub time: f64,
    /// How long that piece was, in seconds.
    pub length: f64,
    /// The block that was farthest out of balance, in the caller's numbering.
    pub block: u32,
    /// As in [`StepReport`]. Not finite if the numbers overflowed.
    pub error: f64,
}

#[derive(Clone)]
struct State {
    x: Vec<Block>,
    velocity: Vec<Block>,
    /// The acceleration that the energies cause. A stage's answer is its prediction plus h² times this.
    internal: Vec<Block>,
    elastic_energy: f64,
}

impl State {
    fn copy_from(&mut self, other: &Self) {
        self.x.copy_from_slice(&other.x);
        self.velocity.copy_from_slice(&other.velocity);
        self.internal.copy_from_slice(&other.internal);
        self.elastic_energy = other.elastic_energy;
    }
}

/// A system in motion. Without contact, stepping allocates nothing.
pub struct Motion {
    system: System,
    stepping: Stepping,
    minimiser: Minimiser,
    /// Made when something first touches.
    presser: Option<Box<Presser>>,
    steps: usize,
    state: State,
    /// The state that a piece of a step works on, which replaces `state` only if it converges.
    trial: State,
    /// The state at the start of a step that is being subdivided.
    whole: State,
    /// The last stage's prediction, where its solve started, and the couples in it.
    target: Vec<Block>,
    start: Vec<Block>,
    couples: Vec<Block>,
    /// 1 / h² of the last stage and its time, while the minimiser is still where that left it.
    unmeasured: Option<(f64, f64)>,
}

impl Motion {
    /// Starts at rest, and factorises what can be factorised in advance.
    pub fn new(system: System, stepping: Stepping) -> Result<Self, TooLarge> {
        let stage = stepping.time_step * stepping.integrator.stage_share();
        let minimiser = Minimiser::new(&system, stepping.solver, stage.powi(-2))?;
        let mut start = Point::new(&system);
        Objective { system: &system, target: &system.start, inertia: 0.0, forces: &[], time: 0.0 }
            .evaluate(&mut start);
        let state = State {
            velocity: vec![Block::ZERO; start.x.len()],
            internal: start.gradient.iter().zip(&system.masses).map(|(&g, mass)| g * -mass.recip()).collect(),
            elastic_energy: start.elastic,
            x: start.x,
        };
        let (trial, whole, target) = (state.clone(), state.clone(), state.x.clone());
        let couples = vec![Block::ZERO; if system.turning.is_empty() { 0 } else { system.places.len() }];
        Ok(Self {
            system,
            stepping,
            minimiser,
            presser: None,
            steps: 0,
            state,
            trial,
            whole,
            start: target.clone(),
            target,
            couples,
            unmeasured: None,
        })
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.stepping.time_step
    }

    /// In seconds.
    pub fn time_step(&self) -> f64 {
        self.stepping.time_step
    }

    /// The state now.
    pub fn view(&self) -> View<'_> {
        View {
            system: &self.system,
            x: &self.state.x,
            time: self.time(),
            elastic_energy: self.state.elastic_energy,
        }
    }

    /// The system, to change what its energies aim at.
    pub fn system_mut(&mut self) -> &mut System {
        &mut self.system
    }

    /// Gives a block a velocity along its free axes.
    pub fn launch(&mut self, block: u32, velocity: DVec3) {
        let (place, velocity) = (self.system.places[block as usize] as usize, Block::from(velocity));
        self.state.velocity[place] = velocity - velocity * self.system.held_axes(place);
    }

    /// How fast a block moves; zero along held axes.
    pub fn velocity(&self, block: u32) -> DVec3 {
        self.state.velocity[self.system.places[block as usize] as usize].vector()
    }

    /// Σ m v² / 2 over the free axes, in joules.
    pub fn kinetic_energy(&self) -> f64 {
        let blocks = self.state.velocity.iter().zip(&self.system.masses);
        blocks.fold(Block::ZERO, |sum, (&v, &mass)| sum + v * v * mass).sum() / 2.0
    }

    /// The potential of gravity on the blocks that can move, from zero at the start, in joules.
    pub fn gravity_energy(&self) -> f64 {
        let blocks = self.state.x.iter().zip(&self.system.start).zip(&self.system.masses);
        let points = blocks.zip(&self.system.kinds).filter(|&(_, &kind)| kind == Kind::Position);
        let risen = points.fold(Block::ZERO, |sum, (((&x, &start), &mass), _)| sum + (start - x) * mass);
        risen.vector().dot(self.stepping.gravity) + 0.0
    }

    /// Advances by one time step. On failure the state is as it was.
    pub fn step(&mut self, drive: &dyn Drive) -> Result<StepReport, StepFailure> {
        let mut report = StepReport::default();
        let (time, length) = (self.time(), self.stepping.time_step);
        if self.attempt(drive, time, length, &mut report).is_err() {
            self.whole.copy_from(&self.state);
            self.subdivide(drive, time, length, 1, &mut report)
                .inspect_err(|_| self.state.copy_from(&self.whole))?;
        }
        self.steps += 1;
        Ok(report)
    }

    /// Finds the true error of the last step's last stage, by solving that to convergence on the side.
    /// It costs a converged solve, works once after each step, and does not change the motion.
    pub fn measure(&mut self) -> Option<Accuracy> {
        let (inertia, time) = self.unmeasured.take()?;
        let objective =
            Objective { system: &self.system, target: &self.target, inertia, forces: &self.couples, time };
        self.minimiser.measure(&objective, &self.start, &self.state.x)
    }

    fn subdivide(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        length: f64,
        halvings: u32,
        report: &mut StepReport,
    ) -> Result<(), StepFailure> {
        for time in [time, time + length / 2.0] {
            match self.attempt(drive, time, length / 2.0, report) {
                Err(_) if halvings < MOST_HALVINGS => {
                    self.subdivide(drive, time, length / 2.0, halvings + 1, report)?
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn attempt(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        length: f64,
        report: &mut StepReport,
    ) -> Result<(), StepFailure> {
        let (integrator, decay) = (self.stepping.integrator, (-self.stepping.damping * length).exp());
        let mut solve = |own: &mut Self, guarded: bool| {
            own.trial.copy_from(&own.state);
            if integrator == Integrator::TrBdf2 && !guarded {
                return own.tr_bdf2(drive, time, length, decay.sqrt(), report);
            }
            own.stage(drive, time + length, length, guarded, report)
                .inspect(|_| scale(&mut own.trial.velocity, decay))
        };
        let free = (!self.system.is_touching()).then(|| solve(self, false));
        let free =
            free.filter(|solved| solved.is_err() || self.system.is_clear(&self.state.x, &self.trial.x));
        let error = free.unwrap_or_else(|| solve(self, true)).map_err(|error| {
            self.system.resume(&self.state.x);
            let block = self.system.least_balanced(&self.point(free.is_none()).gradient);
            StepFailure { time, length, block, error }
        })?;
        std::mem::swap(&mut self.state, &mut self.trial);
        self.system.track(&self.state.x);
        report.substeps += 1;
        report.error = larger(report.error, error);
        Ok(())
    }

    /// Half of the damping acts before and half after, which keeps the step second order.
    fn tr_bdf2(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        length: f64,
        half_decay: f64,
        report: &mut StepReport,
    ) -> Result<f64, f64> {
        let h = length * Integrator::TrBdf2.stage_share();
        let free = self.system.free();

        // The trapezoidal rule over 2h is an explicit Euler step of h, then a stage.
        let (system, trial) = (&self.system, &mut self.trial);
        for i in 0..free {
            trial.velocity[i] = trial.velocity[i] * half_decay;
            trial.x[i] += trial.velocity[i] * h;
            trial.velocity[i] += trial.internal[i] * h;
        }
        accelerate(system, self.stepping.gravity, drive, time, h, &mut trial.velocity);
        let first = self.stage(drive, time + 2.0 * h, h, false, report)?;

        // The backward difference is a stage from the line through both states, extended.
        let reach = (1.0 + SQRT_2) / 2.0;
        let (old, trial) = (&self.state, &mut self.trial);
        for i in 0..free {
            let old_velocity = old.velocity[i] * half_decay;
            trial.x[i] = old.x[i] + (trial.x[i] - old.x[i]) * reach;
            trial.velocity[i] = old_velocity + (trial.velocity[i] - old_velocity) * reach;
        }
        let second = self.stage(drive, time + length, h, false, report)?;
        scale(&mut self.trial.velocity, half_decay);
        Ok(larger(first, second))
    }

    fn point(&self, guarded: bool) -> &Point {
        self.presser.as_ref().filter(|_| guarded).map_or(self.minimiser.point(), |presser| presser.point())
    }

    /// Takes `trial` through a stage of `h` seconds that ends at `time`. Gives the error either way.
    fn stage(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        h: f64,
        guarded: bool,
        report: &mut StepReport,
    ) -> Result<f64, f64> {
        let (system, trial, target) = (&self.system, &mut self.trial, &mut self.target);
        let free = system.free();
        accelerate(system, self.stepping.gravity, drive, time, h, &mut trial.velocity);
        for ((target, &x), &velocity) in target.iter_mut().zip(&trial.x).zip(&trial.velocity) {
            *target = x + velocity * h;
        }
        system.place_supports(drive, time, target);
        gather_couples(system, drive, time, &mut self.couples);
        // The energies' acceleration changes little between stages, so the last one makes a good guess.
        scale(&mut trial.internal, h * h);
        self.start.copy_from_slice(target);
        if !system.turning.is_empty() {
            // Turning blocks have too little inertia to predict by, so the solve starts from the last step.
            let last = &self.state.x;
            self.start.copy_from_slice(last);
            system.place_supports(drive, time, &mut self.start);
            system.turn(last, &mut self.start);
            for (i, guess) in trial.internal.iter_mut().enumerate() {
                *guess += target[i] - self.start[i];
            }
        }

        let task = Task { target, inertia: h.powi(-2), forces: &self.couples, time };
        if guarded && self.presser.is_none() {
            self.presser = Some(Box::new(Presser::new(system).map_err(|_| f64::INFINITY)?));
        }
        let (outcome, point) = match self.presser.as_mut().filter(|_| guarded) {
            Some(presser) => (
                presser.minimise(&mut self.system, task, &self.state.x, self.stepping.solver.stop),
                presser.point(),
            ),
            None => (
                self.minimiser.minimise(&task.on(system), &self.start, &trial.internal),
                self.minimiser.point(),
            ),
        };
        report.iterations += outcome.iterations;
        report.factorisations += outcome.factorisations;
        let (error, inertia) = (outcome.error / self.system.size, task.inertia);
        self.unmeasured = (outcome.finished && !guarded).then_some((inertia, time));
        if !outcome.finished {
            return Err(error);
        }

        let shifts = point.x[..free].iter().zip(&*target);
        for ((internal, velocity), (&x, &target)) in
            trial.internal.iter_mut().zip(&mut trial.velocity).zip(shifts)
        {
            *internal = (x - target) * inertia;
            *velocity += *internal * h;
        }
        trial.x.copy_from_slice(&point.x);
        trial.elastic_energy = point.elastic;
        Ok(error)
    }
}

fn scale(blocks: &mut [Block], factor: f64) {
    vectorised(
        #[inline(always)]
        || blocks.iter_mut().for_each(|block| *block = *block * factor),
    );
}

/// Adds what gravity and the forces at `time` do to the free axes' velocity in `h` seconds. Couples are
/// left to the solve: against a turning block's slight inertia they would predict nonsense.
fn accelerate(system: &System, gravity: DVec3, drive: &dyn Drive, time: f64, h: f64, velocity: &mut [Block]) {
    let velocity = &mut velocity[..system.free()];
    for (velocity, _) in velocity.iter_mut().zip(&system.kinds).filter(|&(_, &kind)| kind == Kind::Position) {
        *velocity += (gravity * h).into();
    }
    drive.forces(time, &mut |block, force| {
        let place = system.places[block as usize];
        if let (Some(v), Err(_)) = (velocity.get_mut(place as usize), system.turning.binary_search(&place)) {
            *v += (force * (h / system.masses[place as usize])).into();
        }
    });
    system.clear_held(velocity);
}

/// Sets `couples`, which is empty if no block turns, to the loads on the turning blocks.
fn gather_couples(system: &System, drive: &dyn Drive, time: f64, couples: &mut [Block]) {
    system.gather_forces(drive, time, couples);
    for (block, couple) in (0..).zip(couples) {
        if system.turning.binary_search(&block).is_err() {
            *couple = Block::ZERO;
        }
    }
}
