//! The unsymmetric part of the tangent.
//!
//! Loads that have no potential add a skew matrix W to the Hessian: −½ m× where a couple m acts on a turning block, and
//! a pressure's at the free border of its sheet. W has a low rank, so a few Krylov steps on the symmetric factor solve
//! with it.

use glam::DVec3;

use crate::block::{Block, add};
use crate::hessian::Preconditioner;
use crate::objective::Objective;
use crate::system::System;

const MOST_STEPS: usize = 16;
const REDUCTION: f64 = 1e-6;

pub(super) struct Skew {
    /// The blocks that a load or a support twists, and those couples.
    couples: Vec<(usize, DVec3)>,
    /// Search directions, and their images under I + H⁻¹W, which are orthonormal.
    basis: Vec<[Vec<Block>; 2]>,
    residual: Vec<Block>,
    scratch: Vec<Block>,
    /// Whether any turning block is held about one axis only. A support's couple matters only there.
    has_pivots: bool,
}

impl Skew {
    pub fn new(system: &System) -> Self {
        let blocks = if system.turning.is_empty() && system.loads().is_empty() { 0 } else { system.blocks() };
        let vector = || Vec::with_capacity(blocks);
        Self {
            couples: Vec::with_capacity(system.turning.len()),
            basis: (0..MOST_STEPS).map(|_| [vector(), vector()]).collect(),
            residual: vector(),
            scratch: vec![Block::ZERO; blocks],
            has_pivots: system.turning.iter().any(|&block| system.held_axes(block as usize).sum() == 1.0),
        }
    }

    /// Finds the couples at a point.
    pub fn update(&mut self, objective: &Objective, x: &[Block]) {
        let system = &objective.system;
        if self.has_pivots {
            self.scratch.fill(Block::ZERO);
            system.add_forces(&system.energies, objective.at(x), &mut self.scratch);
        }
        self.couples.clear();
        for block in
            system.turning.iter().map(|&block| block as usize).take_while(|&block| block < system.free())
        {
            let (applied, held) = (objective.forces[block], system.held_axes(block));
            let couple = (applied + (self.scratch[block] - applied) * held).vector();
            if couple != DVec3::ZERO && held.sum() < 2.0 {
                self.couples.push((block, couple));
            }
        }
    }

    /// Their sum, each counted as a force at the model's size.
    pub fn couples(&self, system: &System) -> f64 {
        self.couples.iter().map(|&(block, couple)| couple.length() / system.lever(block)).sum()
    }

    /// Turns d = −H⁻¹g into the solution of (H + W) d = −g, by generalised conjugate residuals (Eisenstat, Elman and
    /// Schultz 1983).
    pub fn correct(
        &mut self,
        objective: &Objective,
        x: &[Block],
        factor: &mut dyn Preconditioner,
        direction: &mut [Block],
    ) {
        let system = &objective.system;
        if self.couples.is_empty() && !system.loads().iter().any(|load| load.is_skew()) {
            return;
        }
        let dot = |a: &[Block], b: &[Block]| {
            (0..a.len()).map(|i| (a[i] * b[i]).sum() * system.lever(i).powi(2)).sum::<f64>()
        };
        self.residual.clear();
        self.residual.extend(&*direction);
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
            system.loads().iter().for_each(|load| load.add_skew(objective.at(x), search, pushed));
            self.couples.iter().for_each(|&(block, couple)| {
                pushed[block] -= (couple.cross(search[block].vector()) / 2.0).into()
            });
            pushed.iter_mut().for_each(|force| *force = *force * -1.0);
            system.clear_held(pushed);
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
