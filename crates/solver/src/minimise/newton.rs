//! Newton's method, for models of any stiffness.
//!
//! A stiff sheet's minimum lies along a curved valley, where a line search takes tiny steps. Whole
//! steps, with stresses extrapolated as in sequential quadratic programming, leave the valley and
//! return to it far ahead. A watchdog goes back to the lowest point if they do not.

use glam::DVec3;

use super::descent::Descent;
use super::factors::{Hessian, Preconditioner};
use super::methods::Goal;
use super::objective::{Objective, Point};
use super::spin::Spin;
use crate::block::Block;
use crate::energy::{Stress, Tangent};
use crate::sparse::Precision;
use crate::system::{System, TooLarge};

/// The softenings to try, until the Hessian is definite. The nearer to indefinite it is left, the
/// sooner a buckle develops.
const SOFTENINGS: [f64; 5] = [1.0, 0.9, 0.7, 0.4, 0.0];
/// Whole steps allowed without a new lowest point.
const PATIENCE: usize = 5;
/// Steps with a line search that follow when patience runs out.
const CAREFUL_STEPS: usize = 3;
const MOST_ITERATIONS: usize = 100;

pub(crate) struct Newton {
    pub hessian: Hessian,
    /// The place in [`SOFTENINGS`] that last worked.
    pub rung: usize,
    /// The sum of the forces that rounded positions can cause, in newtons, as of the last shifted factor.
    pub force_noise: f64,
    spin: Spin,
    lowest: Point,
}

impl Newton {
    pub fn new(system: &System, precision: Precision) -> Result<Self, TooLarge> {
        let hessian = Hessian::new(system, precision)?;
        Ok(Self { hessian, rung: 0, force_noise: 0.0, spin: Spin::new(system), lowest: Point::new(system) })
    }

    /// Factorises the truest Hessian that is definite, starting one rung above the last.
    fn factorise(&mut self, objective: &Objective, point: &Point, from: Option<&[Block]>) -> bool {
        self.spin.update(objective, point);
        let stress = from.map(|from| Stress { from, to: &point.x });
        let rung = (self.rung.saturating_sub(1)..SOFTENINGS.len()).find(|&rung| {
            self.hessian.update(objective, &point.x, Tangent { stress, softening: SOFTENINGS[rung] })
        });
        self.rung = rung.unwrap_or(0);
        rung.is_some()
    }

    /// Factorises the Hessian plus `shift` times the masses, definite or not. Returns how many of its
    /// eigenvalues are negative, or `None` if it is singular.
    pub fn factorise_shifted(
        &mut self,
        objective: &Objective,
        point: &Point,
        tangent: Tangent,
        shift: f64,
    ) -> Option<usize> {
        let system = objective.system;
        self.spin.update(objective, point);
        system.assemble_hessian(shift, &point.x, objective.time, tangent, &mut self.hessian.matrix);
        let noise = |i: usize| {
            let (stiffness, lever) =
                (self.hessian.matrix.diagonal(&system.pattern, i).abs(), system.lever(i));
            let rounding = f64::EPSILON * (point.x[i].vector().length() + system.size / lever);
            (stiffness.diagonal() * (1.0 - system.held_axes(i).vector())).element_sum() * rounding / lever
        };
        self.force_noise = (0..system.free()).map(noise).sum();
        self.hessian.factorise(system, true)
    }

    /// Whether couples that keep their direction were more than a trace of the `carried` forces, at the last factor.
    pub fn is_twisted(&self, system: &System, carried: &[Block]) -> bool {
        let size = |(i, force): (usize, DVec3)| force.length() / system.lever(i);
        let carried = carried.iter().map(|force| force.vector()).enumerate();
        self.spin.couples.iter().copied().map(size).sum::<f64>() > 1e-4 * carried.map(size).sum::<f64>()
    }

    /// `out` −= H⁻¹ `gradient`, by the last factor.
    pub fn descend(&mut self, gradient: &[Block], out: &mut [Block]) {
        self.hessian.descend(gradient, out);
    }

    /// Sets the direction to Newton's step, and returns how far that moves the farthest block.
    pub fn aim(&mut self, descent: &mut Descent, objective: &Objective) -> f64 {
        descent.history.forget();
        descent.aim(objective, &mut self.hessian);
        self.spin.correct(objective.system, &mut self.hessian, &mut descent.direction);
        descent.reach(objective)
    }

    /// One step with a line search. Returns false if it found nothing lower.
    pub fn plain_iteration(&mut self, descent: &mut Descent, objective: &Objective) -> bool {
        self.factorise(objective, &descent.point, None) && {
            self.aim(descent, objective);
            descent.search(objective) > 0.0
        }
    }

    pub fn converge(&mut self, descent: &mut Descent, objective: &Objective, goal: Goal) -> Option<f64> {
        self.lowest.copy_from(&descent.point);
        let (mut leaps, mut strikes, limit) = (0, 0, descent.iterations + MOST_ITERATIONS);
        while descent.iterations < limit {
            let from = (leaps > 0).then_some(&descent.previous.x[..]);
            if !self.factorise(objective, &descent.point, from) {
                return None;
            }
            let reach = self.aim(descent, objective);
            descent.leap(objective);
            // A step measures the error only if the Hessian was true, and its stresses no artefact.
            let measured = (self.rung == 0 && leaps > 0).then(|| goal.accept(reach, descent, objective));
            if let Some(error) = measured.flatten().or_else(|| goal.balanced(descent, objective)) {
                return Some(error);
            }
            leaps += 1;
            strikes = if descent.point.value < self.lowest.value { 0 } else { strikes + 1 };
            if strikes > PATIENCE || !descent.point.value.is_finite() {
                descent.point.copy_from(&self.lowest);
                for _ in 0..CAREFUL_STEPS {
                    self.plain_iteration(descent, objective);
                }
                (leaps, strikes) = (0, 0);
            }
            if strikes == 0 {
                self.lowest.copy_from(&descent.point);
            }
        }
        descent.point.copy_from(&self.lowest);
        None
    }
}
