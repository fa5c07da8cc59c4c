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

/// A vector of the basis.
struct Direction {
    /// Itself, and its image under K.
    vectors: [Vector; 2],
    /// Its products under B with those before it, and with itself.
    products: Vec<f64>,
}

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
        for Direction { vectors: [old, stiff], .. } in self.basis.iter().chain(&self.basis) {
            let overlap = dot(&vector, stiff);
            add(&mut vector, old, -overlap);
        }
        let mut stiff = self.times(0, &vector);
        let new = dot(&vector, &stiff);
        if new > 1e-16 * whole {
            vector.iter_mut().chain(&mut stiff).for_each(|block| *block = *block * new.sqrt().recip());
            let other = self.times(1, &vector);
            let products = self
                .basis
                .iter()
                .map(|old| &old.vectors[0])
                .chain([&vector])
                .map(|own| dot(own, &other))
                .collect();
            self.basis.push(Direction { vectors: [vector, stiff], products });
        }
    }

    /// The best `count` combinations of the basis, with their θ, the largest first.
    fn ritz(&self, count: usize) -> Vec<(f64, Vec<f64>)> {
        let n = self.basis.len();
        let lower = |i: usize, j: usize| self.basis[i].products.get(j).copied().unwrap_or(0.0);
        let eigen = DMatrix::from_fn(n, n, lower).symmetric_eigen();
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let pair =
            |&k: &usize| (eigen.eigenvalues[k], eigen.eigenvectors.column(k).iter().copied().collect());
        order[..count.min(n)].iter().map(pair).collect()
    }

    /// The vector of a combination, or with a `which` of 1 its image under K.
    fn combined(&self, amounts: &[f64], which: usize) -> Vector {
        let mut sum = vec![Block::ZERO; self.system.free()];
        self.basis.iter().zip(amounts).for_each(|(old, &amount)| add(&mut sum, &old.vectors[which], amount));
        sum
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
            for (rank, (theta, amounts)) in best.iter().enumerate().take(kept) {
                let mut residual = self.times(1, &self.combined(amounts, 0));
                add(&mut residual, &self.combined(amounts, 1), -theta);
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
                    best.iter().take(count).map(|(theta, amounts)| (*theta, self.combined(amounts, 0)));
                return (pairs.collect(), converged);
            }
            if self.basis.len() > 4 * kept {
                // The images are made anew, for rounding builds up in their sums and would stall the residuals.
                self.basis.iter_mut().for_each(|old| old.vectors[1] = Vec::new());
                let best = Vec::from_iter(best.iter().map(|(_, amounts)| self.combined(amounts, 0)));
                self.basis.clear();
                best.into_iter().for_each(|vector| self.extend(vector));
            }
            steps.into_iter().for_each(|step| self.extend(step));
        }
    }
}
