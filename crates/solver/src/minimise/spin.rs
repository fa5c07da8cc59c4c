//! The unsymmetric part of the tangent.
//!
//! Where a couple m acts on a turning block, the derivative of the balance is the Hessian less ½ m×.
//! That has rank two for each such block, so a few Krylov steps on the symmetric factor solve with it.

use glam::DVec3;

use super::factors::Preconditioner;
use super::objective::{Objective, Point};
use crate::block::{Block, add};
use crate::system::System;

const MOST_STEPS: usize = 16;
const REDUCTION: f64 = 1e-6;

pub(crate) struct Spin {
    /// The blocks that a load or a support twists, and those couples.
    pub couples: Vec<(usize, DVec3)>,
    /// Search directions, and their images under I + H⁻¹W, which are orthonormal.
    basis: Vec<[Vec<Block>; 2]>,
    residual: Vec<Block>,
    scratch: Vec<Block>,
    /// The turning blocks held about one axis only. A support's couple matters only there.
    pivots: Vec<usize>,
}

impl Spin {
    pub fn new(system: &System) -> Self {
        let free = if system.turning.is_empty() { 0 } else { system.free() };
        let vector = || vec![Block::ZERO; free];
        let turning = system.turning.iter().map(|&block| block as usize);
        Self {
            couples: Vec::with_capacity(system.turning.len()),
            basis: (0..MOST_STEPS).map(|_| [Vec::with_capacity(free), Vec::with_capacity(free)]).collect(),
            residual: vector(),
            scratch: vec![Block::ZERO; if free == 0 { 0 } else { system.places.len() }],
            pivots: turning.filter(|&block| system.held_axes(block).sum() == 1.0).collect(),
        }
    }

    /// Finds the couples at a point.
    pub fn update(&mut self, objective: &Objective, point: &Point) {
        let system = objective.system;
        if !self.pivots.is_empty() {
            system.internal_forces(&point.x, objective.time, &mut self.scratch);
        }
        self.couples.clear();
        for block in
            system.turning.iter().map(|&block| block as usize).take_while(|&block| block < system.free())
        {
            let (applied, held) =
                (objective.forces.get(block).copied().unwrap_or_default(), system.held_axes(block));
            let couple = (applied + (self.scratch[block] - applied) * held).vector();
            if couple != DVec3::ZERO && held.sum() < 2.0 {
                self.couples.push((block, couple));
            }
        }
    }

    /// Turns d = −H⁻¹g into the solution of (H + W) d = −g, by generalised conjugate residuals.
    pub fn correct(&mut self, system: &System, factor: &mut dyn Preconditioner, direction: &mut [Block]) {
        if self.couples.is_empty() {
            return;
        }
        let dot = |a: &[Block], b: &[Block]| {
            (0..a.len()).map(|i| (a[i] * b[i]).sum() * system.lever(i).powi(2)).sum::<f64>()
        };
        self.residual.copy_from_slice(direction);
        direction.fill(Block::ZERO);
        let enough = REDUCTION * REDUCTION * dot(&self.residual, &self.residual);
        for step in 0..MOST_STEPS {
            if dot(&self.residual, &self.residual) <= enough {
                return;
            }
            let Some(([search, image], earlier)) = self.basis[..=step].split_last_mut() else { return };
            search.clone_from(&self.residual);
            image.clone_from(&self.residual);
            let pushed = &mut self.scratch[..system.free()];
            pushed.fill(Block::ZERO);
            for &(block, couple) in &self.couples {
                let turned = Block::from(couple.cross(search[block].vector()) / 2.0);
                pushed[block] = turned - turned * system.held_axes(block);
            }
            factor.descend(pushed, image);
            for [old_search, old_image] in earlier {
                let overlap = dot(image, old_image);
                add(image, old_image, -overlap);
                add(search, old_search, -overlap);
            }
            let shrink = dot(image, image).sqrt().recip();
            search.iter_mut().chain(image.iter_mut()).for_each(|block| *block = *block * shrink);
            let amount = dot(&self.residual, image);
            add(direction, search, amount);
            add(&mut self.residual, image, -amount);
        }
    }
}
