//! The largest θ of B v = θ K v, where K is definite.
//!
//! A basis grows by the residuals of its best vectors (Davidson 1975). Starting from several vectors at once finds the
//! equal pairs that a round section has.

use glam::DMat3;
use nalgebra::DMatrix;

use crate::block::{Block, add, dot};
use crate::hessian::Preconditioner;
use crate::sparse::Matrix;
use crate::system::System;

/// Of a vector's residual; its eigenvalue's error is about the square of this.
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 300;

type Vector = Vec<Block>;

/// A vector with its images under K and B.
struct Direction([Vector; 3]);

pub(crate) struct Pencil<'a> {
    system: &'a System,
    matrices: [&'a Matrix<DMat3>; 2],
    factor: &'a mut dyn Preconditioner,
    /// Orthonormal under K.
    basis: Vec<Direction>,
}

impl<'a> Pencil<'a> {
    /// Of K, which has this factor, and B.
    pub fn new(
        system: &'a System,
        matrices: [&'a Matrix<DMat3>; 2],
        factor: &'a mut dyn Preconditioner,
    ) -> Self {
        Self { system, matrices, factor, basis: Vec::new() }
    }

    fn times(&self, which: usize, vector: &[Block]) -> Vector {
        let mut product = vec![Block::ZERO; vector.len()];
        self.matrices[which].times(&self.system.pattern, vector, &mut product);
        self.system.clear_held(&mut product);
        product
    }

    /// −K⁻¹ `forces`.
    fn solved(&mut self, forces: &[Block]) -> Vector {
        let mut solution = vec![Block::ZERO; forces.len()];
        self.factor.descend(forces, &mut solution);
        solution
    }

    /// Adds what is new in a vector to the basis, if anything is.
    fn extend(&mut self, mut vector: Vector) {
        let whole = dot(&vector, &self.times(0, &vector));
        for Direction([old, stiff, _]) in self.basis.iter().chain(&self.basis) {
            let overlap = dot(&vector, stiff);
            add(&mut vector, old, -overlap);
        }
        let mut stiff = self.times(0, &vector);
        let new = dot(&vector, &stiff);
        if new > 1e-16 * whole {
            vector.iter_mut().chain(&mut stiff).for_each(|block| *block = *block * new.sqrt().recip());
            let other = self.times(1, &vector);
            self.basis.push(Direction([vector, stiff, other]));
        }
    }

    /// The best `count` vectors within the basis, with their θ, the largest first.
    fn ritz(&self, count: usize) -> Vec<(f64, Direction)> {
        let (basis, n) = (&self.basis, self.basis.len());
        let lower = |i: usize, j: usize| if j <= i { dot(&basis[i].0[0], &basis[j].0[2]) } else { 0.0 };
        let eigen = DMatrix::from_fn(n, n, lower).symmetric_eigen();
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let combined = |k: usize, which: usize| {
            let mut sum = vec![Block::ZERO; self.system.free()];
            basis
                .iter()
                .zip(&eigen.eigenvectors.column(k))
                .for_each(|(old, &amount)| add(&mut sum, &old.0[which], amount));
            sum
        };
        let pair = |&k: &usize| (eigen.eigenvalues[k], Direction([0, 1, 2].map(|which| combined(k, which))));
        order[..count.min(n)].iter().map(pair).collect()
    }

    /// The `count` largest θ with their vectors, or as many as there are; if they converge.
    pub fn largest(self, count: usize) -> Option<Vec<(f64, Vector)>> {
        let (pairs, has_converged) = self.iterate([count, count + 3], TOLERANCE, MOST_ROUNDS);
        has_converged.then_some(pairs)
    }

    /// The largest, well enough to leave an unstable state by.
    pub fn roughly_largest(self) -> Option<(f64, Vector)> {
        self.iterate([1, 2], 1e-3, 30).0.pop()
    }

    /// Works on `kept` vectors until the first `count` are within a tolerance. Gives those, and whether they are.
    fn iterate(
        mut self,
        [count, kept]: [usize; 2],
        tolerance: f64,
        rounds: usize,
    ) -> (Vec<(f64, Vector)>, bool) {
        let (free, mut round) = (self.system.free(), 0);
        for seed in 0..kept {
            let noise: Vector =
                (0..free).map(|i| self.system.nudge(i + seed * self.system.places.len())).collect();
            let forces = self.times(1, &noise);
            let start = self.solved(&forces);
            self.extend(start);
        }
        loop {
            round += 1;
            if self.basis.is_empty() {
                return (Vec::new(), true);
            }
            let (best, mut steps, mut converged) = (self.ritz(2 * kept), Vec::new(), true);
            for (rank, (theta, Direction([_, stiff, other]))) in best.iter().enumerate().take(kept) {
                let mut residual = other.clone();
                add(&mut residual, stiff, -theta);
                let step = self.solved(&residual);
                // A vector that is far from any positive θ need not converge.
                if dot(&step, &residual).abs().sqrt()
                    > (tolerance * theta.abs()).max(-theta / 10.0).max(1e-13 * best[0].0)
                {
                    converged &= rank >= count;
                    steps.push(step);
                }
            }
            if converged || round == rounds {
                let pairs =
                    best.into_iter().take(count).map(|(theta, Direction([vector, ..]))| (theta, vector));
                return (pairs.collect(), converged);
            }
            if self.basis.len() > 4 * kept {
                // The images are made anew, for rounding builds up in their sums and would stall the residuals.
                self.basis.clear();
                best.into_iter().for_each(|(_, Direction([vector, ..]))| self.extend(vector));
            }
            steps.into_iter().for_each(|step| self.extend(step));
        }
    }
}
