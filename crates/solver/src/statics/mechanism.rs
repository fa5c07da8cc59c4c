//! Motions within a piece that nothing resists, such as that of a linkage, and what would stop a loose piece.
//!
//! With a shift s, s (K + s M)⁻¹ M leaves such a motion as it is, and shrinks any other by s / ω². So a few rounds of
//! inverse iteration take the mechanisms' part out of any motion.

use glam::DVec3;

use super::Statics;
use crate::block::{Block, add};
use crate::drive::Drive;
use crate::hessian::Preconditioner;
use crate::rigid::{LoosePiece, NEGLIGIBLE};

const ROUNDS: usize = 4;

/// A motion that strains nothing.
#[derive(Clone, Debug)]
pub struct Mechanism {
    /// Of each block, in the caller's order. The largest is one model size, or one radian.
    pub motion: Vec<DVec3>,
    /// Whether loads do work on it.
    pub is_driven: bool,
}

impl Statics {
    /// The mechanism that a drive's loads move at any of some `times`, or else any that there is. Rigid motions that are
    /// held at zero do not count.
    pub fn mechanism(&mut self, drive: &dyn Drive, times: &[f64]) -> Option<Mechanism> {
        let (system, shift) = (self.objective.system.clone(), self.settling.shift);
        let loads = Vec::from_iter(times.iter().map(|&time| self.view().loads(drive, time)));
        self.begin(drive, self.time(), &[]);
        let Self { newton, objective, .. } = self;
        newton.hessian.factor.hold.update(objective, &newton.point.x, true);
        newton.factorise_exact(objective, shift, false, true)?;
        self.is_factorised = true;
        let any = Vec::from_iter((0..system.free()).map(|block| system.nudge(block) * system.masses[block]));
        let tried = loads.into_iter().map(|[_, all]| (all, true)).chain([(any, false)]);
        tried.into_iter().find_map(|(mut forces, is_driven)| {
            forces.truncate(system.free());
            system.clear_held(&mut forces);
            let (whole, mut motion) = (system.total(&forces), vec![Block::ZERO; forces.len()]);
            for _ in 0..ROUNDS {
                motion.fill(Block::ZERO);
                newton.hessian.factor.descend(&forces, &mut motion);
                forces
                    .iter_mut()
                    .zip(&motion)
                    .zip(&system.masses)
                    .for_each(|((own, &motion), mass)| *own = motion * (-shift * mass));
            }
            let scale = -system.farthest(&motion).recip();
            let of_block =
                |&place: &u32| motion.get(place as usize).map_or(DVec3::ZERO, |own| own.vector() * scale);
            (system.total(&forces) > NEGLIGIBLE * whole)
                .then(|| Mechanism { motion: system.places.iter().map(of_block).collect(), is_driven })
        })
    }

    /// Whether a piece would meet anything if it drifted as its loads drive it, by the size of the model.
    pub fn is_in_the_way(&mut self, piece: &LoosePiece) -> bool {
        let (system, from) = (self.objective.system.clone(), &self.now.state.x);
        let mut step = vec![Block::ZERO; system.blocks()];
        for place in piece.blocks.iter().map(|&block| system.place(block)) {
            let is_point = system.kinds[place] == crate::Kind::Position;
            step[place] = (piece.motion.velocity(from[place].vector()) * f64::from(is_point)).into();
        }
        let mut to = from.clone();
        add(&mut to, &step, system.size);
        !self.objective.is_clear(from, &to)
    }
}
