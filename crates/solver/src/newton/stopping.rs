//! When a solve has converged.
//!
//! Its distance from the solution is known in two cases: after a step by the true Hessian, and where it stands
//! still and nothing lower lies along the critical mode, which is neutral equilibrium. A solve that merely gains no
//! more has stalled.

use super::direction::Direction;
use super::model::Model;
use super::step::Taken;
use super::{Breakdown, Goal, Seek, Solve, Test};

/// After a step this short, in model sizes, the true Hessian is likely to be definite. Each time that it is not,
/// the next try waits for a step a tenth as long, down to the second.
const NEAR: [f64; 2] = [1e-2, 1e-4];
/// Iterations in a row that lower neither the value, beyond rounding, nor the forces, after which a solve has stalled.
const MOST_IDLE: usize = 12;
/// Iterations in which what lags in contact follows the iterate. After them it does ever more seldom, and at a
/// minimum, so that it cannot chase the iterate for ever.
const FOLLOWING: usize = 8;
/// Steps in a row within tolerance, which show convergence even if some slight contact still comes and goes.
const CALM: usize = 4;

/// A minimisation under a load with no potential is going round in circles once it has travelled this many model sizes.
const CIRCLING: f64 = 5.0;

/// What a solve has seen so far.
pub(super) struct Progress {
    /// Whether the last iteration moved, so that stresses can be extrapolated along its step.
    pub has_stepped: bool,
    /// Whether the next tries the true Hessian, and the reach below which one does.
    pub tries_exact: bool,
    near: f64,
    /// Iterations since one last made progress, and the sum of the unbalanced forces then.
    idle: usize,
    unbalanced: f64,
    calm: usize,
    /// In model sizes.
    travelled: f64,
    /// Whether contact's forces are about those of the iterate before.
    is_steady: bool,
}

impl Progress {
    pub fn new(goal: Goal) -> Self {
        let tries_exact = goal.test == Test::TimeStep;
        Self {
            has_stepped: false,
            tries_exact,
            near: NEAR[0],
            idle: 0,
            unbalanced: f64::INFINITY,
            calm: 0,
            travelled: 0.0,
            is_steady: true,
        }
    }

    /// A pair that is about to let go is still stiff in the Hessian, so one short step proves nothing.
    fn is_contact_settled(&self) -> bool {
        self.is_steady || self.calm >= CALM
    }
}

impl Solve<'_, '_> {
    /// Gives the error if the solve has converged.
    pub(super) fn test(
        &mut self,
        iteration: usize,
        model: Model,
        direction: Direction,
        taken: Taken,
    ) -> Result<Option<f64>, Breakdown> {
        let error = self.error(model, direction, taken);
        let is_near = self.is_within_tolerance(error);
        let is_short = is_near || (direction.is_undamped && self.is_within_tolerance(direction.reach));
        let unbalanced = self.objective.system.total(&self.own.point.gradient);
        let is_idle = matches!(self.goal.seek, Seek::Minimum(_))
            && taken.gain <= self.own.rounding.of_value(&self.own.point)
            && unbalanced >= 0.9 * self.progress.unbalanced;
        self.progress.unbalanced = if is_idle { self.progress.unbalanced } else { unbalanced };
        let Self { own, objective, goal, progress } = self;
        if model == (Model::Preconditioned { is_indefinite: true }) {
            progress.near = (progress.near / 10.0).max(NEAR[1]).max(goal.tolerance);
        }
        let is_rough = goal.test == Test::Rough;
        progress.tries_exact =
            !is_rough && (direction.reach <= progress.near || (model == Model::Exact && taken.length == 1.0));
        (progress.has_stepped, progress.travelled) =
            (taken.length > 0.0, progress.travelled + taken.length * direction.reach);
        let is_circling =
            progress.travelled > CIRCLING && objective.system.loads().iter().any(|load| load.is_skew());
        progress.idle = if is_idle { progress.idle + 1 } else { 0 };
        progress.calm = if is_short { progress.calm + 1 } else { 0 };

        let mut is_minimum = is_near;
        if let Some(contact) = objective.contact_mut() {
            progress.is_steady = contact.follow(&own.point.x);
            is_minimum &= is_rough || progress.is_contact_settled();
            if (is_minimum || iteration + 1 < FOLLOWING || (iteration + 1).is_power_of_two())
                && contact.adapt(is_minimum)
            {
                objective.evaluate(&mut own.point);
                (is_minimum, progress.idle) = (is_minimum && is_rough, 0);
            }
        }
        match is_minimum && self.is_balanced() {
            false if self.progress.idle >= MOST_IDLE => Err(Breakdown::Stalled),
            false if is_circling => Err(Breakdown::Circling),
            has_converged => Ok(has_converged.then_some(error)),
        }
    }

    /// Whether the iterate is an equilibrium, from which a direction leads nowhere.
    pub(super) fn is_stationary(&self, direction: Direction) -> bool {
        direction.is_undamped
            && self.is_within_tolerance(direction.reach)
            && self.progress.is_contact_settled()
            && self.is_balanced()
    }

    /// The distance from the solution after a step, in model sizes; or infinity if that is not known.
    fn error(&mut self, model: Model, direction: Direction, taken: Taken) -> f64 {
        let reach = direction.reach;
        match (model, direction.instead_of) {
            (_, Some(reach)) if taken.length == 0.0 => reach,
            // In a linear system that balances as well as rounding allows, a solve could only add noise.
            _ if matches!(self.goal.seek, Seek::Linear) && self.imbalance() <= 0.0 => 0.0,
            _ if matches!(self.goal.seek, Seek::Linear) && !self.is_balanced() => f64::INFINITY,
            _ if matches!(self.goal.seek, Seek::Linear) => self.toward_solution(model).reach,
            // A motion that only the shift resists has no place to converge to, so the forces alone decide.
            (Model::Exact, _)
                if direction.slope < 0.0
                    && direction.softness <= 2.0 * self.goal.shift
                    && self.are_forces_balanced() =>
            {
                reach.min(self.goal.tolerance)
            }
            // A whole step leaves about its square. The next by the same factor shows whether it did.
            (Model::Exact, _) if taken.length == 1.0 && reach * reach <= self.goal.tolerance => {
                let next = self.toward_solution(model).reach;
                if next <= reach / 10.0 { next.max(reach * reach) } else { next.max(reach) }
            }
            (Model::Exact, _) => reach,
            _ if self.goal.test == Test::Rough && direction.is_undamped => reach,
            _ => f64::INFINITY,
        }
    }

    fn is_within_tolerance(&self, error: f64) -> bool {
        let Self { own, objective, goal, .. } = self;
        error <= goal.tolerance
            && (goal.test != Test::TimeStep
                || objective.resolves(&own.point, error * objective.system.size, 0.0))
    }

    fn is_balanced(&self) -> bool {
        self.goal.test != Test::Forces || self.are_forces_balanced()
    }

    fn are_forces_balanced(&self) -> bool {
        let imbalance = self.imbalance();
        imbalance <= 0.0 || imbalance <= self.goal.tolerance * self.objective.carried(&self.own.point)
    }

    /// The sum of the unbalanced forces, less what rounding explains, in newtons.
    fn imbalance(&self) -> f64 {
        let mut forces = self.own.point.gradient.clone();
        self.own.hessian.factor.hold.relieve(&mut forces);
        self.objective.system.total(&forces) - self.own.rounding.forces
    }
}
