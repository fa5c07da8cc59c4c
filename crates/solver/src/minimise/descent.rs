//! The state of a minimisation, and the single iterations that the methods are made of.

use std::mem::swap;

use super::pairs::Pairs;
use crate::block::Block;
use crate::hessian::Preconditioner;
use crate::objective::{Objective, Point};
use crate::system::System;

/// A step must gain this share of what its slope promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// The objective's relative rounding error. A rise below it is no rise.
const ROUNDING: f64 = 1e-13;
const MOST_TRIALS: usize = 30;

pub(crate) struct Descent {
    pub point: Point,
    /// After a move, where it came from.
    pub previous: Point,
    pub direction: Vec<Block>,
    pub pairs: Pairs,
    pub iterations: usize,
}

impl Descent {
    pub fn new(system: &System) -> Self {
        Self {
            point: Point::new(system),
            previous: Point::new(system),
            direction: vec![Block::ZERO; system.free()],
            pairs: Pairs::new(system.free()),
            iterations: 0,
        }
    }

    /// Begins a solve at `x`.
    pub fn start(&mut self, objective: &Objective, x: &[Block]) {
        self.iterations = 0;
        self.pairs.forget();
        self.point.x.copy_from_slice(x);
        objective.evaluate(&mut self.point);
    }

    /// Moves by `shift` if that is lower.
    pub fn consider(&mut self, objective: &Objective, shift: &[Block]) -> bool {
        objective.advance(&self.point, shift, 1.0, &mut self.previous);
        self.keep_if_lower()
    }

    fn keep_if_lower(&mut self) -> bool {
        let lower = self.previous.value < self.point.value;
        if lower {
            swap(&mut self.point, &mut self.previous);
        }
        lower
    }

    /// x ← x − A⁻¹ ∇G. With the bound for A, this is one local and one global phase. It cannot stall.
    pub fn local_global(&mut self, objective: &Objective, matrix: &mut dyn Preconditioner) -> bool {
        self.iterations += 1;
        matrix.descend(&self.point.gradient, &mut self.point.x);
        objective.evaluate(&mut self.point);
        true
    }

    /// One iteration of L-BFGS. Returns false if it has stalled.
    pub fn l_bfgs(&mut self, objective: &Objective, matrix: &mut dyn Preconditioner) -> bool {
        self.find_direction(objective, matrix);
        self.follow(objective)
    }

    /// Finds the quasi-Newton direction, or with no pairs the Newton direction.
    pub fn find_direction(&mut self, objective: &Objective, matrix: &mut dyn Preconditioner) {
        self.iterations += 1;
        self.pairs.direction(&objective.system.parts, &self.point.gradient, matrix, &mut self.direction);
    }

    /// How far the direction moves the farthest block.
    pub fn reach(&self, objective: &Objective) -> f64 {
        objective.longest(|i| self.direction[i])
    }

    /// Moves along the direction as far as lowers the objective. Returns the share of the direction
    /// taken, which is zero if nothing lower was found.
    fn search(&mut self, objective: &Objective) -> f64 {
        let mut length = 1.0;
        for _ in 0..MOST_TRIALS {
            let slope = length * objective.advance(&self.point, &self.direction, length, &mut self.previous);
            let rise = self.previous.value - self.point.value;
            if rise <= SUFFICIENT_DECREASE * slope.min(0.0) + ROUNDING * self.point.value.abs() {
                swap(&mut self.point, &mut self.previous);
                return length;
            }
            if slope >= 0.0 {
                break;
            }
            // The minimum of the parabola through both values and the slope; `max` also drops a NaN.
            length *= (slope / (2.0 * (slope - rise))).max(0.1);
        }
        0.0
    }

    /// Takes an L-BFGS step along the direction. Returns false if no progress can be made.
    pub fn follow(&mut self, objective: &Objective) -> bool {
        let (parts, length) = (&objective.system.parts, self.search(objective));
        if length == 0.0 {
            let misled = !self.pairs.is_empty();
            self.pairs.forget();
            return misled;
        }
        // Where the ground falls away, as off a buckling ridge, double the step until it rises again.
        let mut further = length;
        while !self.pairs.remember(parts, &self.previous, &self.point) && further < 1e6 {
            further *= 2.0;
            objective.advance(&self.point, &self.direction, further, &mut self.previous);
            if !self.keep_if_lower() {
                break;
            }
        }
        true
    }
}
