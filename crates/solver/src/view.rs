//! Reading a state in the caller's numbering.

use glam::{DQuat, DVec3};

use crate::block::Block;
use crate::system::System;

/// A system in some state.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The system.
    pub system: &'a System,
    pub(crate) x: &'a [Block],
    /// The time that its drive is at.
    pub time: f64,
    /// The sum of its energies, in joules.
    pub elastic_energy: f64,
}

impl View<'_> {
    /// Where a block is; for a turning one, the sum of its turns.
    pub fn position(&self, block: u32) -> DVec3 {
        self.x[self.system.places[block as usize] as usize].vector()
    }

    /// How a block is turned; not at all, unless it is a turning one.
    pub fn orientation(&self, block: u32) -> DQuat {
        let nth = self.system.turning.binary_search(&self.system.places[block as usize]);
        nth.map_or(DQuat::IDENTITY, |nth| self.x[self.system.places.len() + nth].orientation())
    }

    /// The force that the energies must be given on each block, held or not.
    pub fn needed_forces(&self) -> Vec<DVec3> {
        let mut forces = vec![Block::ZERO; self.system.places.len()];
        self.system.internal_forces(self.x, self.time, &mut forces);
        self.system.places.iter().map(|&place| forces[place as usize].vector()).collect()
    }
}
