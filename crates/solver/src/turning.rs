//! Blocks that are rotations.
//!
//! A turning block holds ψ, the sum of all the small turns that it has made about the fixed axes, so
//! that supports, loads and inertia treat it like any other block. Finite rotations do not add, so its
//! orientation is a quaternion, kept in an extra block after all the unknowns and carried along by
//! each change of ψ. An energy's gradient on a turning block is a couple about the fixed axes.

use glam::DQuat;

use crate::block::Block;
use crate::system::System;

impl Block {
    /// Reads the block at [`Layout::orientation`](crate::Layout::orientation).
    #[inline(always)]
    pub fn orientation(self) -> DQuat {
        DQuat::from_array(self.0)
    }
}

impl System {
    /// Sets the orientations in `to` by turning those in `from` through the change of ψ between them.
    pub(crate) fn turn(&self, from: &[Block], to: &mut [Block]) {
        for (slot, &block) in (self.places.len()..).zip(&self.turning) {
            let turn = DQuat::from_scaled_axis((to[block as usize] - from[block as usize]).vector());
            to[slot] = Block((turn * from[slot].orientation()).normalize().to_array());
        }
    }
}
