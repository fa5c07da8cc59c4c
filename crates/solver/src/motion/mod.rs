//! Stepping a system through time.
//!
//! Both integrators are made of *stages*. A stage of h seconds from (x, v) predicts
//! y = x + h v + h² a_external, minimises |x′ − y|²_M / 2h² + E(x′), and takes v′ = (x′ − x) / h.
//!
//! TR-BDF2 (Bank et al. 1985) is stable for linear models alone: where a stiff one turns fast, it can add energy
//! without bound. So each step's [balance] is drawn up, and one that gains is halved, and in the end taken by implicit
//! Euler. So is one that touches anything, since a higher order would make impacts bounce with more energy than
//! they had.

mod balance;

use std::f64::consts::SQRT_2;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::contact::Contact;
use crate::drive::Drive;
use crate::minimise::{Minimiser, Settings, Shortfall, Stop};
use crate::newton::Breakdown;
use crate::objective::{Objective, larger};
use crate::parallel::vectorised;
use crate::state::{State, View, Work};
use crate::system::{Kind, System, TooLarge};
use balance::{Account, Meter};

/// A step that fails is halved, at most this many times over.
const MOST_HALVINGS: u32 = 10;
/// Each halving quarters what a smooth motion gains. One that still gains after this many is not smooth.
const SMOOTH_HALVINGS: u32 = 2;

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

/// A step that did not converge, however it was subdivided.
#[derive(Clone, Copy, Debug)]
pub struct StepFailure {
    /// When the piece that failed began, in seconds.
    pub time: f64,
    /// How long that piece was, in seconds.
    pub length: f64,
    /// The block that was farthest out of balance, in the caller's numbering.
    pub block: u32,
    /// Why its last solve stopped.
    pub cause: Breakdown,
}

/// All that a motion goes on from.
#[derive(Clone)]
struct Moment {
    state: State,
    velocity: Vec<Block>,
    /// The acceleration that the energies cause. A stage's answer is its prediction plus h² times this.
    internal: Vec<Block>,
    account: Account,
    /// Whether implicit Euler took any piece of the last step.
    is_first_order: bool,
}

impl Moment {
    fn copy_from(&mut self, other: &Self) {
        self.state.copy_from(&other.state);
        self.velocity.copy_from_slice(&other.velocity);
        self.internal.copy_from_slice(&other.internal);
        (self.account, self.is_first_order) = (other.account, other.is_first_order);
    }

    /// Σ m v² / 2 over the free axes.
    fn kinetic_energy(&self, system: &System) -> f64 {
        let blocks = self.velocity.iter().zip(&system.masses);
        blocks.fold(Block::ZERO, |sum, (&v, &mass)| sum + v * v * mass).sum() / 2.0
    }

    fn energy(&self, system: &System) -> f64 {
        self.kinetic_energy(system) + self.state.elastic_energy
    }
}

/// A system in motion. A step allocates nothing, unless something touches or buckles from a perfect shape.
pub struct Motion {
    stepping: Stepping,
    /// Of all its points, in kilograms.
    mass: f64,
    steps: usize,
    now: Moment,
    /// What a piece of a step works on, which replaces `now` only if it is accepted.
    trial: Moment,
    /// The start of a step that is being subdivided.
    whole: Moment,
    objective: Objective,
    minimiser: Minimiser,
    meter: Meter,
    /// Where the last stage's solve started, and whether the minimiser is still where that left it.
    start: Vec<Block>,
    is_unmeasured: bool,
    work: Work,
}

impl Motion {
    /// Starts at rest, and factorises what can be factorised in advance. With contact, it must be free of crossings.
    pub fn new(
        system: System,
        contact: Option<Box<dyn Contact>>,
        drive: &dyn Drive,
        stepping: Stepping,
    ) -> Result<Self, TooLarge> {
        let stage = stepping.time_step * stepping.integrator.stage_share();
        let (minimiser, meter) =
            (Minimiser::new(&system, stepping.solver, stage.powi(-2))?, Meter::new(&system));
        let (velocity, internal) = (vec![Block::ZERO; system.blocks()], vec![Block::ZERO; system.free()]);
        let mass = system
            .masses
            .iter()
            .zip(&system.kinds)
            .filter(|own| *own.1 == Kind::Position)
            .map(|own| own.0)
            .sum();
        let (mut objective, state) = Objective::new(system, contact, drive);
        if objective.system.turning.is_empty() {
            objective.forces = Vec::new();
        }
        let now = Moment { state, velocity, internal, account: Account::default(), is_first_order: false };
        let (trial, whole, start) = (now.clone(), now.clone(), now.state.x.clone());
        let mut motion = Self {
            stepping,
            mass,
            steps: 0,
            now,
            trial,
            whole,
            objective,
            minimiser,
            meter,
            start,
            is_unmeasured: false,
            work: Work::default(),
        };
        motion.restart();
        Ok(motion)
    }

    /// Finds the energy and the acceleration under the objective's parameters.
    fn restart(&mut self) {
        let (objective, now) = (&mut self.objective, &mut self.now);
        objective.target.copy_from_slice(&now.state.x);
        let point = self.minimiser.evaluate(objective, &now.state.x);
        for ((internal, &gradient), mass) in
            now.internal.iter_mut().zip(&point.gradient).zip(&objective.system.masses)
        {
            *internal = gradient * -mass.recip();
        }
        now.state.parameters.copy_from(&objective.parameters);
        now.state.elastic_energy = point.elastic;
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
        View { system: &self.objective.system, state: &self.now.state }
    }

    /// Gives a block a velocity along its free axes.
    pub fn launch(&mut self, block: u32, velocity: DVec3) {
        let (place, velocity) = (self.objective.system.place(block), Block::from(velocity));
        self.now.velocity[place] = velocity - velocity * self.objective.system.held_axes(place);
    }

    /// How fast a block moves; zero along held axes.
    pub fn velocity(&self, block: u32) -> DVec3 {
        self.now.velocity[self.objective.system.place(block)].vector()
    }

    /// Σ m v² / 2 over the free axes, in joules.
    pub fn kinetic_energy(&self) -> f64 {
        self.now.kinetic_energy(&self.objective.system)
    }

    /// What the integrator itself has taken since the start, in joules. Damping and friction are no part of it.
    pub fn lost_energy(&self) -> f64 {
        self.now.account.lost
    }

    /// The scheme of the last step, or the lower order if its pieces differ.
    pub fn integrator(&self) -> Integrator {
        if self.now.is_first_order { Integrator::ImplicitEuler } else { self.stepping.integrator }
    }

    /// Advances by one time step. On failure the state is as it was.
    pub fn step(&mut self, drive: &dyn Drive) -> Result<Work, StepFailure> {
        (self.work, self.now.is_first_order) = (Work::default(), false);
        self.objective.resume(&self.now.state);
        drive.parameters(self.time(), &mut self.objective.parameters);
        // As when a hand takes hold. The trapezoidal rule would reflect a stiff model from so sudden a change.
        let is_sudden = self.objective.parameters != self.now.state.parameters;
        if is_sudden {
            self.restart();
        }
        let (integrator, length) = (
            if is_sudden { Integrator::ImplicitEuler } else { self.stepping.integrator },
            self.stepping.time_step,
        );
        if !self.attempt(drive, integrator, length).unwrap_or(false) {
            self.whole.copy_from(&self.now);
            self.subdivide(drive, integrator, length, 1).inspect_err(|_| self.now.copy_from(&self.whole))?;
        }
        self.steps += 1;
        self.now.state.time = self.time();
        drive.parameters(self.now.state.time, &mut self.now.state.parameters);
        Ok(self.work)
    }

    /// Finds the true error of the last step's last stage, by solving that to convergence on the side.
    /// It costs a converged solve, works once after each step, and does not change the motion.
    pub fn measure(&mut self) -> Option<Shortfall> {
        std::mem::take(&mut self.is_unmeasured)
            .then(|| self.minimiser.measure(&mut self.objective, &self.start, &self.now.state.x))?
    }

    fn subdivide(
        &mut self,
        drive: &dyn Drive,
        integrator: Integrator,
        whole: f64,
        halvings: u32,
    ) -> Result<(), StepFailure> {
        (0..2).try_for_each(|_| {
            let outcome = match self.attempt(drive, integrator, whole / 2.0) {
                Ok(false) if halvings >= SMOOTH_HALVINGS => {
                    self.attempt(drive, Integrator::ImplicitEuler, whole / 2.0)
                }
                outcome => outcome,
            };
            match outcome {
                Ok(true) => Ok(()),
                Err(failure) if halvings == MOST_HALVINGS => Err(failure),
                _ => self.subdivide(drive, integrator, whole / 2.0, halvings + 1),
            }
        })
    }

    /// Takes a piece of a step, and accepts it unless it gains energy. Returns whether it did.
    fn attempt(
        &mut self,
        drive: &dyn Drive,
        integrator: Integrator,
        length: f64,
    ) -> Result<bool, StepFailure> {
        let outcome = self.try_piece(drive, integrator, length).map_err(|cause| {
            let block = self.objective.system.least_balanced(&self.minimiser.point().gradient);
            StepFailure { time: self.now.state.time, length, block, cause }
        })?;
        if let Some(error) = outcome {
            std::mem::swap(&mut self.now, &mut self.trial);
            (self.work.steps, self.work.error) = (self.work.steps + 1, larger(self.work.error, error));
        }
        Ok(outcome.is_some())
    }

    /// Takes `trial` through it, first as if there were no contact. Gives its error, unless it gains energy.
    fn try_piece(
        &mut self,
        drive: &dyn Drive,
        integrator: Integrator,
        length: f64,
    ) -> Result<Option<f64>, Breakdown> {
        self.meter.begin(&self.objective.system, drive, &self.now.state, length);
        if !self.now.state.contact.is_touching() {
            let error = match integrator {
                Integrator::TrBdf2 => self.tr_bdf2(drive, length)?,
                Integrator::ImplicitEuler => Some(self.implicit_euler(drive, length, false)?),
            };
            if self.objective.is_clear(&self.now.state.x, &self.trial.state.x) {
                return Ok(error);
            }
        }
        self.implicit_euler(drive, length, true).map(Some)
    }

    fn power(&mut self, drive: &dyn Drive) -> f64 {
        let Moment { state, velocity, .. } = &self.trial;
        self.meter.power(&self.objective.system, (drive, self.stepping.gravity), state, velocity)
    }

    /// Enters the piece of a step that `trial` has taken, from some energy. Returns whether it gained none.
    fn balance(&mut self, before: f64, work: f64, length: f64) -> bool {
        let system = &self.objective.system;
        let (rounding, after) =
            (self.mass * (1e3 * system.rounding / length).powi(2), self.trial.energy(system));
        self.trial.account.enter([before, after], work, rounding)
    }

    fn implicit_euler(&mut self, drive: &dyn Drive, length: f64, is_guarded: bool) -> Result<f64, Breakdown> {
        self.trial.copy_from(&self.now);
        let before = self.trial.energy(&self.objective.system);
        let error = self.stage(drive, self.now.state.time + length, length, is_guarded)?;
        let work = length * self.power(drive);
        self.balance(before, work, length);
        scale(&mut self.trial.velocity, (-self.stepping.damping * length).exp());
        self.trial.is_first_order = true;
        Ok(error)
    }

    /// Gives `None` if it gained energy. Half of the damping acts before and half after, which keeps the step
    /// second order.
    fn tr_bdf2(&mut self, drive: &dyn Drive, length: f64) -> Result<Option<f64>, Breakdown> {
        let (h, time) = (length * Integrator::TrBdf2.stage_share(), self.now.state.time);
        let (half_decay, free) =
            ((-self.stepping.damping * length / 2.0).exp(), self.objective.system.free());
        self.trial.copy_from(&self.now);
        scale(&mut self.trial.velocity, half_decay);
        let (before, mut power) = (self.trial.energy(&self.objective.system), self.power(drive));

        // The trapezoidal rule over 2h is an explicit Euler step of h, then a stage.
        let trial = &mut self.trial;
        for i in 0..free {
            trial.state.x[i] += trial.velocity[i] * h;
            trial.velocity[i] += trial.internal[i] * h;
        }
        accelerate(&self.objective.system, self.stepping.gravity, drive, time, h, &mut trial.velocity);
        let first = self.stage(drive, time + 2.0 * h, h, false)?;
        power += self.power(drive);

        // The backward difference is a stage from the line through both states, extended.
        let (reach, old, trial) = ((1.0 + SQRT_2) / 2.0, &self.now, &mut self.trial);
        for i in 0..free {
            let old_velocity = old.velocity[i] * half_decay;
            trial.state.x[i] = old.state.x[i] + (trial.state.x[i] - old.state.x[i]) * reach;
            trial.velocity[i] = old_velocity + (trial.velocity[i] - old_velocity) * reach;
        }
        let second = self.stage(drive, time + length, h, false)?;

        let work = (length - h) / 2.0 * power + h * self.power(drive);
        // A fixed number of iterations is the user's own experiment.
        let is_sound =
            self.balance(before, work, length) || matches!(self.stepping.solver.stop, Stop::Iterations(_));
        scale(&mut self.trial.velocity, half_decay);
        Ok(is_sound.then_some(larger(first, second)))
    }

    /// Takes `trial` through a stage of `h` seconds that ends at `time`, and gives its error.
    fn stage(&mut self, drive: &dyn Drive, time: f64, h: f64, is_guarded: bool) -> Result<f64, Breakdown> {
        let Self { objective, trial, start, .. } = self;
        let (system, last) = (objective.system.clone(), &self.now.state);
        accelerate(&system, self.stepping.gravity, drive, time, h, &mut trial.velocity);
        let mut target = std::mem::take(&mut objective.target);
        for ((target, &x), &velocity) in target.iter_mut().zip(&trial.state.x).zip(&trial.velocity) {
            *target = x + velocity * h;
        }
        objective.resume(&trial.state);
        objective.drive_to(drive, time, &mut target);
        // Forces are in the prediction, and only couples are left to the solve.
        let loads = objective.forces.iter_mut().zip(&system.kinds);
        loads.filter(|own| *own.1 != Kind::Turn).for_each(|(force, _)| *force = Block::ZERO);
        // The energies' acceleration changes little between stages, so the last one makes a good guess.
        scale(&mut trial.internal, h * h);
        start.copy_from_slice(&target);
        // Turning blocks have too little inertia to predict by, and so has a vertex of a fine mesh under a force. From
        // so wild a prediction the solve could end in a crumpled minimum, so it starts from the last step.
        let mut is_pushed = false;
        if let Stop::Tolerance(_) = self.stepping.solver.stop {
            drive.forces(time, &mut |_, force| is_pushed |= force != DVec3::ZERO);
        }
        if is_pushed || !system.turning.is_empty() {
            start.copy_from_slice(&last.x);
            system.place_supports(drive, time, start);
            system.turn(&last.x, start);
            trial.internal.iter_mut().enumerate().for_each(|(i, guess)| *guess += target[i] - start[i]);
        }
        (objective.target, objective.inertia, self.is_unmeasured) = (target, h.powi(-2), false);

        let error = match is_guarded {
            true => self.minimiser.minimise_guarded(objective, last, &mut self.work)?,
            false => self.minimiser.minimise(objective, start, &trial.internal, &mut self.work)?,
        };
        let point = self.minimiser.point();
        let shifts = point.x.iter().zip(&objective.target);
        for ((internal, velocity), (&x, &target)) in
            trial.internal.iter_mut().zip(&mut trial.velocity).zip(shifts)
        {
            *internal = (x - target) * objective.inertia;
            *velocity += *internal * h;
        }
        objective.store(point, &mut trial.state);
        self.is_unmeasured = !is_guarded;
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
