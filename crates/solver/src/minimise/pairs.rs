//! The memory of L-BFGS: the last few moves, and how the gradient changed over each.
//!
//! The usual two loops make four passes over memory for each pair. Keeping the products sᵢ · yⱼ
//! lets all pairs share four passes. Pairs only shape the direction, so they are stored in f32.

use crate::block::Block;
use crate::hessian::Preconditioner;
use crate::objective::Point;
use crate::parallel::{Parts, vectorised};

const PAIRS: usize = 4;

/// For one block, its entry in each of the remembered vectors.
type Remembered = [[f32; 4]; PAIRS];

pub(crate) struct Pairs {
    moves: Vec<Remembered>,
    changes: Vec<Remembered>,
    /// sᵢ · yⱼ at [i][j], for pairs i no newer than j.
    products: [[f64; PAIRS]; PAIRS],
    /// sᵢ · the present gradient.
    slopes: [f64; PAIRS],
    /// The pairs in use, oldest first. The rest are stored but get no weight.
    order: [usize; PAIRS],
    used: usize,
    residual: Vec<Block>,
}

#[inline(always)]
fn widen(v: [f32; 4]) -> Block {
    Block([f64::from(v[0]), f64::from(v[1]), f64::from(v[2]), f64::from(v[3])])
}

#[inline(always)]
fn narrow(Block(v): Block) -> [f32; 4] {
    [v[0] as f32, v[1] as f32, v[2] as f32, v[3] as f32]
}

fn add<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| a[i] + b[i])
}

#[inline(always)]
fn combination(vectors: &Remembered, weights: &[f64; PAIRS]) -> Block {
    let mut sum = [0.0; 4];
    for (vector, &weight) in vectors.iter().zip(weights) {
        for lane in 0..4 {
            sum[lane] += vector[lane] * weight as f32;
        }
    }
    widen(sum)
}

impl Pairs {
    pub fn new(blocks: usize) -> Self {
        Self {
            moves: bytemuck::zeroed_vec(blocks),
            changes: bytemuck::zeroed_vec(blocks),
            products: Default::default(),
            slopes: Default::default(),
            order: std::array::from_fn(|i| i),
            used: 0,
            residual: vec![Block::ZERO; blocks],
        }
    }

    pub fn forget(&mut self) {
        self.used = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Records a move. Returns false, and keeps no pair, if the objective curved downward along it.
    pub fn remember(&mut self, parts: &Parts, from: &Point, to: &Point) -> bool {
        if self.used == PAIRS {
            self.order.rotate_left(1);
            self.used -= 1;
        }
        let newest = self.order[self.used] % PAIRS;
        let [slopes @ .., curvature] = parts.fold(
            (&mut self.moves[..], &mut self.changes[..]),
            |part, (moves, changes)| {
                let blocks = part.blocks.clone();
                let positions = to.x[blocks.clone()].iter().zip(&from.x[blocks.clone()]);
                let gradients = to.gradient[blocks.clone()].iter().zip(&from.gradient[blocks]);
                let inputs = positions.zip(gradients);
                vectorised(
                    #[inline(always)]
                    || {
                        let mut sums = [Block::ZERO; PAIRS + 1];
                        for ((moves, changes), ((&x, &old_x), (&g, &old_g))) in
                            moves.iter_mut().zip(changes).zip(inputs)
                        {
                            (moves[newest], changes[newest]) = (narrow(x - old_x), narrow(g - old_g));
                            for i in 0..PAIRS {
                                sums[i] += widen(moves[i]) * g;
                            }
                            sums[PAIRS] += (x - old_x) * (g - old_g);
                        }
                        sums.map(Block::sum)
                    },
                )
            },
            add,
        );
        for (i, products) in self.products.iter_mut().enumerate() {
            products[newest] = if i == newest { curvature } else { slopes[i] - self.slopes[i] };
        }
        self.slopes = slopes;
        if !slopes.iter().sum::<f64>().is_finite() {
            // A pair beyond the range of f32 would spoil every direction, even with no weight.
            bytemuck::fill_zeroes(&mut self.moves);
            bytemuck::fill_zeroes(&mut self.changes);
            self.used = 0;
            return false;
        }
        self.used += usize::from(curvature > 0.0);
        curvature > 0.0
    }

    /// The quasi-Newton step from the point last remembered, whose gradient this is.
    pub fn direction(
        &mut self,
        parts: &Parts,
        gradient: &[Block],
        matrix: &mut dyn Preconditioner,
        out: &mut [Block],
    ) {
        if self.used == 0 {
            out.fill(Block::ZERO);
            return matrix.descend(gradient, out);
        }
        let (order, products) = (&self.order[..self.used], &self.products);
        let mut alphas = [0.0; PAIRS];
        for (age, &i) in order.iter().enumerate().rev() {
            let newer: f64 = order[age + 1..].iter().map(|&j| alphas[j] * products[i][j]).sum();
            alphas[i] = (self.slopes[i] - newer) / products[i][i];
        }
        let (moves, changes) = (&self.moves, &self.changes);
        parts.each((&mut self.residual[..], &mut *out), |part, (residual, out)| {
            let inputs = gradient[part.blocks.clone()].iter().zip(&changes[part.blocks.clone()]);
            vectorised(
                #[inline(always)]
                || {
                    for ((residual, out), (&gradient, changes)) in residual.iter_mut().zip(out).zip(inputs) {
                        (*residual, *out) = (gradient - combination(changes, &alphas), Block::ZERO);
                    }
                },
            );
        });
        matrix.descend(&self.residual, out);

        let along_changes = parts.fold(
            (),
            |part, ()| {
                let inputs = out[part.blocks.clone()].iter().zip(&changes[part.blocks.clone()]);
                vectorised(
                    #[inline(always)]
                    || {
                        let mut sums = [Block::ZERO; PAIRS];
                        for (&step, changes) in inputs {
                            for i in 0..PAIRS {
                                sums[i] += widen(changes[i]) * step;
                            }
                        }
                        sums.map(Block::sum)
                    },
                )
            },
            add,
        );
        let mut weights = [0.0; PAIRS];
        for (age, &i) in order.iter().enumerate() {
            let older: f64 = order[..age].iter().map(|&j| weights[j] * products[j][i]).sum();
            weights[i] = -alphas[i] - (along_changes[i] + older) / products[i][i];
        }
        parts.each(out, |part, out| {
            let inputs = &moves[part.blocks.clone()];
            vectorised(
                #[inline(always)]
                || {
                    for (out, moves) in out.iter_mut().zip(inputs) {
                        *out += combination(moves, &weights);
                    }
                },
            );
        });
    }
}
