//! Minimising the objective of one implicit step.

mod descent;
mod factors;
mod history;
mod methods;
mod newton;
mod objective;
mod presser;
mod relax;
mod spin;

use std::mem::take;

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::sparse::Precision;
use crate::system::{System, TooLarge};
pub(crate) use descent::Descent;
use factors::Bound;
pub(crate) use factors::Hessian;
use methods::Goal;
use methods::Pace;
pub(crate) use newton::Newton;
pub(crate) use objective::{Objective, Point, larger};
pub(crate) use presser::Presser;
pub(crate) use relax::{Aim, Guard, LONGEST_STEP, Relaxer, Task};

/// How each step is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Whichever mix of L-BFGS and Newton should reach the tolerance soonest.
    #[default]
    Auto,
    /// Block coordinate descent on one constant matrix, after Liu et al. 2013.
    LocalGlobal,
    /// L-BFGS on that same matrix, after Liu et al. 2017.
    LBfgs,
    /// A fresh Hessian at every iteration.
    Newton,
}

/// When a solve ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// Once no block is farther from the converged step than this share of the model's size.
    Tolerance(f64),
    /// After this many iterations, converged or not.
    Iterations(usize),
}

impl Stop {
    /// The default tolerance.
    pub const USUAL: f64 = 1e-5;
}

/// A method and when to stop it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Default: [`Method::Auto`].
    pub method: Method,
    /// Default: a tolerance of 1e-5.
    pub stop: Stop,
}

impl Default for Settings {
    fn default() -> Self {
        Self { method: Method::Auto, stop: Stop::Tolerance(Stop::USUAL) }
    }
}

/// Above this ratio of stiffness to inertia, f32 factors lose the soft modes and L-BFGS crawls.
const STIFF: f64 = 5e4;
/// Iterations on the bound before a solve gives up.
const MOST_ITERATIONS: usize = 50_000;
/// `auto` leaves a Hessian of more bytes than this alone, unless the sheet is stiff.
const LARGE_HESSIAN: u64 = 250_000_000;

/// How one solve went.
pub(crate) struct Outcome {
    /// Whether the solve did what its [`Stop`] asks.
    pub finished: bool,
    /// Estimated distance of the farthest block from the minimum, in metres.
    pub error: f64,
    pub iterations: usize,
    pub factorisations: usize,
}

/// How far a solve ended from the minimum x*, as found by solving on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The distance of the farthest block, over the model's size.
    pub error: f64,
    /// (G(x) − G(x*)) / (G(y) − G(x*)), where G is the objective and y the prediction.
    pub relative: f64,
}

/// A method with the matrices that it needs.
#[allow(clippy::large_enum_variant, reason = "a motion has only one")]
enum Plan {
    LocalGlobal(Bound),
    LBfgs(Bound),
    Newton(Box<Newton>),
    Handover(Bound, Hessian, Pace),
}

pub(crate) struct Minimiser {
    plan: Plan,
    descent: Descent,
    stop: Stop,
    /// The error that rounding alone can show, in metres.
    noise: f64,
}

impl Minimiser {
    /// Prepares for objectives with about this `inertia`.
    pub fn new(system: &System, settings: Settings, inertia: f64) -> Result<Self, TooLarge> {
        let stiffness_ratio = Bound::stiffness_ratio(system, inertia);
        let bounded = system.energies.iter().all(|energy| energy.is_bounded());
        let stiff = stiffness_ratio > STIFF || !bounded;
        let precision = if stiff { Precision::Double } else { Precision::Single };
        let (bound, hessian) =
            (|| Bound::new(system, inertia, precision), || Hessian::new(system, precision));
        let plan = match (settings.method, settings.stop) {
            (method, _) if method == Method::Newton || (method == Method::Auto && stiff) || !bounded => {
                Plan::Newton(Box::new(Newton::new(system, precision)?))
            }
            (Method::LocalGlobal, _) => Plan::LocalGlobal(bound()?),
            (Method::LBfgs, _) | (Method::Auto, Stop::Iterations(_)) => Plan::LBfgs(bound()?),
            _ => match (bound()?, hessian()) {
                (bound, Ok(hessian)) if hessian.cost().bytes < LARGE_HESSIAN => {
                    let pace = Pace::new(stiffness_ratio, bound.cost(), hessian.cost());
                    Plan::Handover(bound, hessian, pace)
                }
                (bound, _) => Plan::LBfgs(bound),
            },
        };
        // A rounded position strains a spring, and the error bound sees that force against inertia.
        let magnified = if matches!(plan, Plan::Newton(_)) { 1.0 } else { stiffness_ratio };
        let extent = system.start[..system.places.len()]
            .iter()
            .map(|block| block.vector().length())
            .fold(system.size, f64::max);
        let noise = (1e3 + 40.0 * magnified) * f64::EPSILON * extent;
        Ok(Self { plan, descent: Descent::new(system), stop: settings.stop, noise })
    }

    /// The last solve's result.
    pub fn point(&self) -> &Point {
        &self.descent.point
    }

    /// Starts from `start`. A solve to tolerance also tries moving it by `guess`.
    pub fn minimise(&mut self, objective: &Objective, start: &[Block], guess: &[Block]) -> Outcome {
        self.descent.start(objective, start);
        self.take_factorisations();
        let ready = match &mut self.plan {
            Plan::LocalGlobal(bound) | Plan::LBfgs(bound) | Plan::Handover(bound, ..) => {
                bound.update(objective.system, objective.inertia)
            }
            Plan::Newton(newton) => {
                newton.rung = 0;
                true
            }
        };
        let error = match self.stop {
            _ if !ready || !self.point().value.is_finite() => None,
            Stop::Iterations(count) => self.iterate(objective, count),
            Stop::Tolerance(share) => {
                self.descent.consider(objective, guess);
                self.converge(objective, Goal { tolerance: share * objective.system.size, noise: self.noise })
            }
        };
        Outcome {
            finished: error.is_some(),
            error: error.unwrap_or_else(|| objective.error_bound(self.point())),
            iterations: self.descent.iterations,
            factorisations: self.take_factorisations(),
        }
    }

    fn take_factorisations(&mut self) -> usize {
        match &mut self.plan {
            Plan::Newton(newton) => take(&mut newton.hessian.factorisations),
            Plan::Handover(_, hessian, _) => take(&mut hessian.factorisations),
            Plan::LocalGlobal(_) | Plan::LBfgs(_) => 0,
        }
    }

    /// Carries the last solve on until its distance from the minimum is known to a twentieth.
    pub fn measure(&mut self, objective: &Objective, start: &[Block], reached: &[Block]) -> Option<Accuracy> {
        let value = self.point().value;
        self.descent.previous.x.copy_from_slice(start);
        objective.evaluate(&mut self.descent.previous);
        let predicted_value = self.descent.previous.value;
        let mut tolerance = objective.error_bound(self.point()) / 100.0;
        loop {
            self.descent.iterations = 0;
            self.descent.history.forget();
            let goal = Goal { tolerance: tolerance.max(self.noise), noise: f64::INFINITY };
            let remaining = match &mut self.plan {
                Plan::LocalGlobal(bound) => {
                    goal.pursue(&mut self.descent, objective, bound, Descent::l_bfgs, MOST_ITERATIONS)
                }
                _ => self.converge(objective, goal),
            }?;
            let distance = objective.longest(|i| reached[i] - self.point().x[i]);
            if remaining <= (distance / 20.0).max(self.noise) {
                let least = self.point().value.min(value);
                let relative =
                    if predicted_value > least { (value - least) / (predicted_value - least) } else { 0.0 };
                return Some(Accuracy { error: distance / objective.system.size, relative });
            }
            tolerance = (distance / 25.0).min(tolerance / 2.0);
        }
    }

    fn iterate(&mut self, objective: &Objective, count: usize) -> Option<f64> {
        for _ in 0..count {
            match &mut self.plan {
                Plan::LocalGlobal(bound) => self.descent.local_global(objective, bound),
                Plan::LBfgs(bound) | Plan::Handover(bound, ..) => self.descent.l_bfgs(objective, bound),
                Plan::Newton(newton) => newton.plain_iteration(&mut self.descent, objective),
            };
        }
        Some(objective.error_bound(self.point())).filter(|error| error.is_finite())
    }

    fn converge(&mut self, objective: &Objective, goal: Goal) -> Option<f64> {
        let descent = &mut self.descent;
        match &mut self.plan {
            Plan::LocalGlobal(bound) => {
                goal.pursue(descent, objective, bound, Descent::local_global, MOST_ITERATIONS)
            }
            Plan::LBfgs(bound) => goal.pursue(descent, objective, bound, Descent::l_bfgs, MOST_ITERATIONS),
            Plan::Newton(newton) => newton.converge(descent, objective, goal),
            Plan::Handover(bound, hessian, pace) => {
                methods::hand_over(descent, objective, goal, bound, hessian, *pace)
            }
        }
    }
}
