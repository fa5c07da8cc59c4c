//! Running to a tolerance: when a solve may stop, and how `auto` gets there on a soft model.

use super::bound::Bound;
use super::descent::Descent;
use crate::energy::Tangent;
use crate::hessian::{Hessian, Preconditioner};
use crate::objective::Objective;
use crate::sparse::Cost;

/// Compression can make a sheet softer than its inertia, and the error bound too small by about this.
const CAUTION: f64 = 4.0;
/// Iterations between looks at the error bound, which costs a pass over memory.
const CHECK_EVERY: usize = 2;
/// Iterations without a new least error, after which a solve gives up.
const STAGNATION: usize = 1000;
/// Iterations on one factor of the Hessian, after which it is stale.
const ON_ONE_HESSIAN: usize = 12;
/// Hessians that a solve tries before it gives up.
const MOST_HESSIANS: usize = 100;

/// The accuracy that a solve must reach, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub error: f64,
    pub noise: f64,
}

type Iteration = fn(&mut Descent, &Objective, &mut dyn Preconditioner) -> bool;

impl Tolerance {
    /// Gives the error back if it is small enough.
    pub fn accept(self, error: f64, descent: &Descent, objective: &Objective) -> Option<f64> {
        (error <= self.error && objective.resolves(&descent.point, error, self.noise)).then_some(error)
    }

    /// Iterates on the bound until the forces balance, at most `most` times.
    pub(super) fn pursue(
        self,
        descent: &mut Descent,
        objective: &Objective,
        bound: &mut Bound,
        iteration: Iteration,
        most: usize,
    ) -> Option<f64> {
        let (mut least, mut least_at) = (f64::INFINITY, 0);
        for done in (0..most).step_by(CHECK_EVERY) {
            let moving = (0..CHECK_EVERY).all(|_| iteration(descent, objective, bound));
            let error = CAUTION * objective.error_bound(&descent.point);
            if error < least {
                (least, least_at) = (error, done);
            }
            let accepted = self.accept(error, descent, objective);
            if accepted.is_some() || !moving || !error.is_finite() || done > least_at + STAGNATION {
                return accepted;
            }
        }
        None
    }
}

/// How many iterations `auto` spends on the bound.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// Before the first Hessian.
    opening: usize,
    /// After a Hessian that was indefinite.
    retreat: usize,
}

impl Pace {
    /// Decided by counted work, never by a clock, so that a run repeats exactly.
    pub fn new(stiffness_ratio: f64, bound: Cost, hessian: Cost) -> Self {
        // Like conjugate gradients, L-BFGS needs a multiple of √(condition number) iterations.
        let alone = 2.0 * stiffness_ratio.sqrt() + 2.0;
        // An iteration is about two solves' work. A handover is a factor and four iterations on it.
        let handover = (hessian.factor_work + 8.0 * hessian.solve_work) / (2.0 * bound.solve_work).max(1.0);
        // A few cheap iterations take out the stretch that would spoil the Hessian.
        let warm_up = 10.0;
        let opening = if alone < warm_up + handover { 2.0 * alone } else { warm_up };
        Self { opening: opening as usize, retreat: (alone / 4.0).max(handover) as usize }
    }
}

/// L-BFGS on the bound, then on the Hessian. The bound's iterations are cheap and need no convexity,
/// so they carry the solve through buckling; the Hessian's finish it, and show how far off it is.
pub(super) fn hand_over(
    descent: &mut Descent,
    objective: &Objective,
    goal: Tolerance,
    bound: &mut Bound,
    hessian: &mut Hessian,
    pace: Pace,
) -> Option<f64> {
    // Forces also come near to balance on the way over a ridge, so there they must do so far better.
    let at_a_saddle = Tolerance { error: (goal.error / 1e3).max(goal.noise).min(goal.error), ..goal };
    let mut error = goal.pursue(descent, objective, bound, Descent::l_bfgs, pace.opening);
    while error.is_none() && hessian.factorisations < MOST_HESSIANS {
        error = match hessian.update(objective, 0.0, &descent.point.x, Tangent::EXACT) {
            true => finish(descent, objective, goal, hessian),
            false => at_a_saddle.pursue(descent, objective, bound, Descent::l_bfgs, pace.retreat),
        };
    }
    error
}

/// A Newton step's length is the error before it. With steps that at least halve, it also bounds the
/// error after it. A step that grows shows that the factor is stale, and only a fresh one can be trusted.
fn finish(
    descent: &mut Descent,
    objective: &Objective,
    goal: Tolerance,
    hessian: &mut Hessian,
) -> Option<f64> {
    descent.pairs.forget();
    let (mut last_reach, mut stale) = (None, false);
    for _ in 0..ON_ONE_HESSIAN {
        descent.find_direction(objective, &mut hessian.factor);
        let reach = descent.reach(objective);
        let moving = descent.follow(objective);
        let halved = reach <= goal.noise || last_reach.is_some_and(|last| reach <= last / 2.0);
        stale |= reach > goal.noise && last_reach.is_some_and(|last| reach > last);
        if halved && let Some(error) = goal.accept(2.0 * reach, descent, objective) {
            return (!stale).then_some(error);
        }
        if !moving {
            break;
        }
        last_reach = Some(reach);
    }
    None
}
