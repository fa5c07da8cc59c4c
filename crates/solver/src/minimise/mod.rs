//! Minimising the objective of one implicit step: on a constant matrix while a spring sheet is soft, and otherwise by
//! [Newton's method](crate::newton).

mod bound;
mod descent;
mod methods;
mod pairs;

use std::mem::{swap, take};

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::hessian::Hessian;
use crate::newton::{Breakdown, Goal, LONGEST_STEP, Newton, Seek, Test};
use crate::objective::{Objective, Point};
use crate::sparse::{Cholesky, Precision};
use crate::state::{State, Work};
use crate::system::{System, TooLarge};
use bound::Bound;
use descent::Descent;
use methods::{Pace, Tolerance};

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
/// Iterations of Newton's method beyond which half the step is quicker.
const MOST_NEWTON_ITERATIONS: usize = 300;

/// How far a solve ended from the minimum x*, as found by solving on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall {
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
    Newton,
    Handover(Bound, Hessian, Pace),
}

pub(crate) struct Minimiser {
    plan: Plan,
    descent: Descent,
    /// Unless the plan needs it, it is made when something first touches.
    newton: Option<Box<Newton>>,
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
                Plan::Newton
            }
            (Method::LocalGlobal, _) => Plan::LocalGlobal(bound()?),
            (Method::LBfgs, _) | (Method::Auto, Stop::Iterations(_)) => Plan::LBfgs(bound()?),
            _ => match (bound()?, hessian()) {
                (bound, Ok(hessian)) if hessian.factor.cholesky.cost().bytes < LARGE_HESSIAN => {
                    let pace = Pace::new(stiffness_ratio, bound.cost(), hessian.factor.cholesky.cost());
                    Plan::Handover(bound, hessian, pace)
                }
                (bound, _) => Plan::LBfgs(bound),
            },
        };
        // A rounded position strains a spring, and the error bound sees that force against inertia.
        let noise = system.rounding * (1.0 + stiffness_ratio / 25.0);
        let newton = matches!(plan, Plan::Newton)
            .then(|| Newton::new(system, Precision::Double).map(Box::new))
            .transpose()?;
        Ok(Self { plan, descent: Descent::new(system), newton, stop: settings.stop, noise })
    }

    /// The last solve's result.
    pub fn point(&self) -> &Point {
        &self.descent.point
    }

    /// Evaluates a point, in place of the last solve's result.
    pub fn evaluate(&mut self, objective: &Objective, x: &[Block]) -> &Point {
        self.descent.start(objective, x);
        self.point()
    }

    /// Starts from `start`; a solve to tolerance also tries moving that by `guess`. Adds to the `work`, and gives
    /// the error in model sizes.
    pub fn minimise(
        &mut self,
        objective: &mut Objective,
        start: &[Block],
        guess: &[Block],
        work: &mut Work,
    ) -> Result<f64, Breakdown> {
        self.descent.start(objective, start);
        let is_ready = match &mut self.plan {
            Plan::LocalGlobal(bound) | Plan::LBfgs(bound) | Plan::Handover(bound, ..) => {
                bound.update(&objective.system, objective.inertia)
            }
            Plan::Newton => true,
        };
        let error = match self.stop {
            _ if !is_ready => Err(Breakdown::Singular),
            _ if !self.point().value.is_finite() => Err(Breakdown::Overflowed),
            Stop::Iterations(count) => self.iterate(objective, count),
            Stop::Tolerance(share) => {
                self.descent.consider(objective, guess);
                self.converge(
                    objective,
                    Tolerance { error: share * objective.system.size, noise: self.noise },
                )
            }
        };
        self.count(work);
        error
    }

    /// The same by guarded steps from the last accepted state, until the held axes are where the objective's target has
    /// them. A fixed number of iterations might end anywhere, so it always runs to a tolerance.
    pub fn minimise_guarded(
        &mut self,
        objective: &mut Objective,
        from: &State,
        work: &mut Work,
    ) -> Result<f64, Breakdown> {
        let tolerance = if let Stop::Tolerance(share) = self.stop { share } else { Stop::USUAL };
        let (goal, places) = (time_step(objective, tolerance), objective.target.clone());
        objective.guard(from);
        self.descent.point.x.copy_from_slice(&from.x);
        let error =
            self.by_newton(objective, |newton, objective| newton.solve_guarded(objective, &places, goal));
        self.count(work);
        error
    }

    fn by_newton(
        &mut self,
        objective: &mut Objective,
        solve: impl FnOnce(&mut Newton, &mut Objective) -> Result<f64, Breakdown>,
    ) -> Result<f64, Breakdown> {
        let newton = match &mut self.newton {
            Some(newton) => newton,
            none => none.insert(Box::new(
                Newton::new(&objective.system, Precision::Double).map_err(|_| Breakdown::Overflowed)?,
            )),
        };
        newton.trust = Default::default();
        swap(&mut newton.point, &mut self.descent.point);
        let error = solve(newton, objective);
        swap(&mut newton.point, &mut self.descent.point);
        error
    }

    fn count(&mut self, work: &mut Work) {
        work.iterations += take(&mut self.descent.iterations);
        if let Some(newton) = &mut self.newton {
            work.iterations += take(&mut newton.iterations);
            work.factorisations += take(&mut newton.hessian.factorisations);
        }
        if let Plan::Handover(_, hessian, _) = &mut self.plan {
            work.factorisations += take(&mut hessian.factorisations);
        }
    }

    /// Carries the last solve on until its distance from the minimum is known to a twentieth.
    pub fn measure(
        &mut self,
        objective: &mut Objective,
        start: &[Block],
        reached: &[Block],
    ) -> Option<Shortfall> {
        let (value, size) = (self.point().value, objective.system.size);
        self.descent.previous.x.copy_from_slice(start);
        objective.evaluate(&mut self.descent.previous);
        let predicted_value = self.descent.previous.value;
        let noise = if matches!(self.plan, Plan::Newton) { objective.system.rounding } else { self.noise };
        let mut tolerance = objective.error_bound(self.point()) / 100.0;
        loop {
            self.descent.pairs.forget();
            let goal = Tolerance { error: tolerance.max(noise), noise: f64::INFINITY };
            let remaining = match &mut self.plan {
                Plan::LocalGlobal(bound) => {
                    goal.pursue(&mut self.descent, objective, bound, Descent::l_bfgs, MOST_ITERATIONS)
                }
                _ => self.converge(objective, goal).ok().map(|error| error * size),
            };
            self.count(&mut Work::default());
            let distance = objective.longest(|i| reached[i] - self.point().x[i]);
            if remaining? <= (distance / 20.0).max(noise) {
                let least = self.point().value.min(value);
                let relative =
                    if predicted_value > least { (value - least) / (predicted_value - least) } else { 0.0 };
                return Some(Shortfall { error: distance / size, relative });
            }
            tolerance = (distance / 25.0).min(tolerance / 2.0);
        }
    }

    fn iterate(&mut self, objective: &mut Objective, count: usize) -> Result<f64, Breakdown> {
        for _ in 0..count {
            match &mut self.plan {
                Plan::LocalGlobal(bound) => self.descent.local_global(objective, bound),
                Plan::LBfgs(bound) | Plan::Handover(bound, ..) => self.descent.l_bfgs(objective, bound),
                Plan::Newton => {
                    let goal = Goal { most_iterations: 1, ..time_step(objective, 0.0) };
                    self.by_newton(objective, |newton, objective| newton.solve(objective, goal)).is_ok()
                }
            };
        }
        let error = objective.error_bound(self.point()) / objective.system.size;
        if error.is_finite() { Ok(error) } else { Err(Breakdown::Overflowed) }
    }

    fn converge(&mut self, objective: &mut Objective, goal: Tolerance) -> Result<f64, Breakdown> {
        let (descent, size) = (&mut self.descent, objective.system.size);
        let error = match &mut self.plan {
            Plan::LocalGlobal(bound) => {
                goal.pursue(descent, objective, bound, Descent::local_global, MOST_ITERATIONS)
            }
            Plan::LBfgs(bound) => goal.pursue(descent, objective, bound, Descent::l_bfgs, MOST_ITERATIONS),
            Plan::Handover(bound, hessian, pace) => {
                methods::hand_over(descent, objective, goal, bound, hessian, *pace)
            }
            Plan::Newton => {
                let goal = time_step(objective, goal.error / size);
                return self.by_newton(objective, |newton, objective| newton.solve(objective, goal));
            }
        };
        error.map(|error| error / size).ok_or(if self.point().value.is_finite() {
            Breakdown::Stalled
        } else {
            Breakdown::Overflowed
        })
    }
}

fn time_step(objective: &Objective, tolerance: f64) -> Goal<'static> {
    let (seek, most_iterations) = (Seek::Minimum(None), MOST_NEWTON_ITERATIONS);
    Goal {
        seek,
        test: Test::TimeStep,
        tolerance,
        most_iterations,
        longest: LONGEST_STEP,
        shift: 1e-6 * objective.inertia,
    }
}
