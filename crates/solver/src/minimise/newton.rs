//! Newton's method, for models of any stiffness.
//!
//! A stiff sheet's minimum lies along a curved valley, where a line search takes tiny steps. Whole
//! steps, with stresses extrapolated as in sequential quadratic programming, leave the valley and
//! return to it far ahead. A watchdog goes back to the lowest point if they do not.

use super::descent::Descent;
use super::factors::Hessian;
use super::methods::Goal;
use super::objective::{Objective, Point};
use crate::block::Block;
use crate::energy::Tangent;
use crate::system::System;

/// The softenings to try, until the Hessian is definite. The nearer to indefinite it is left, the
/// sooner a buckle develops.
const SOFTENINGS: [f64; 5] = [1.0, 0.9, 0.7, 0.4, 0.0];
/// Whole steps allowed without a new lowest point.
const PATIENCE: usize = 5;
/// Steps with a line search that follow when patience runs out.
const CAREFUL_STEPS: usize = 3;
const MOST_ITERATIONS: usize = 100;

pub(super) struct Newton {
    pub hessian: Hessian,
    /// The place in [`SOFTENINGS`] that last worked.
    pub rung: usize,
    lowest: Point,
}

impl Newton {
    pub fn new(system: &System, hessian: Hessian) -> Self {
        Self { hessian, rung: 0, lowest: Point::new(system) }
    }

    /// Factorises the truest Hessian that is definite, starting one rung above the last.
    fn factorise(&mut self, objective: &Objective, x: &[Block], stress_from: Option<&[Block]>) -> bool {
        let rung = (self.rung.saturating_sub(1)..SOFTENINGS.len()).find(|&rung| {
            self.hessian.update(objective, x, Tangent { stress_from, softening: SOFTENINGS[rung] })
        });
        self.rung = rung.unwrap_or(0);
        rung.is_some()
    }

    /// One step with a line search. Returns false if it found nothing lower.
    pub fn plain_iteration(&mut self, descent: &mut Descent, objective: &Objective) -> bool {
        self.factorise(objective, &descent.point.x, None) && {
            descent.aim(objective, &mut self.hessian);
            descent.search(objective) > 0.0
        }
    }

    pub fn converge(&mut self, descent: &mut Descent, objective: &Objective, goal: Goal) -> Option<f64> {
        self.lowest.copy_from(&descent.point);
        let (mut leaps, mut strikes) = (0, 0);
        while descent.iterations < MOST_ITERATIONS {
            let stress_from = (leaps > 0).then_some(&descent.previous.x[..]);
            if !self.factorise(objective, &descent.point.x, stress_from) {
                return None;
            }
            descent.aim(objective, &mut self.hessian);
            let reach = descent.reach(objective);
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
