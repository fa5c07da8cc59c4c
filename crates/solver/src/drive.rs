//! What acts on a system from outside.

use glam::DVec3;

use crate::block::Block;
use crate::store::Parameters;
use crate::system::System;

/// Loads, moving supports and parameters, as functions of time. Blocks are in the caller's numbering.
pub trait Drive {
    /// Reports each force at `time`, in newtons; on a turning block, a couple in newton metres.
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3));

    /// Reports how far supports have moved or turned blocks from their start at `time`. Only held axes
    /// count, reports for one block add up, and a block that is not reported stays.
    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3));

    /// Sets the parameters that it changes to their values at `time`.
    fn parameters(&self, _time: f64, _parameters: &mut Parameters) {}
}

/// No forces, and supports that stay.
impl Drive for () {
    fn forces(&self, _: f64, _: &mut dyn FnMut(u32, DVec3)) {}
    fn moves(&self, _: f64, _: &mut dyn FnMut(u32, DVec3)) {}
}

impl System {
    /// Sets the held axes of `x` to where the supports are at `time`.
    pub(crate) fn place_supports(&self, drive: &dyn Drive, time: f64, x: &mut [Block]) {
        let (held, all) = (self.free()..self.blocks(), Block::from(DVec3::ONE));
        x[held.clone()].copy_from_slice(&self.start.x[held]);
        for ((x, &start), &axes) in x.iter_mut().zip(&self.start.x).zip(self.free_axes.iter().flatten()) {
            *x = *x * axes + start * (all - axes);
        }
        drive.moves(time, &mut |block, shift| {
            let place = self.place(block);
            x[place] += Block::from(shift) * self.held_axes(place);
        });
    }

    /// Sets `forces`, for all blocks, to the loads at `time`.
    pub(crate) fn gather_forces(&self, drive: &dyn Drive, time: f64, forces: &mut [Block]) {
        forces.fill(Block::ZERO);
        drive.forces(time, &mut |block, force| {
            if let Some(total) = forces.get_mut(self.place(block)) {
                *total += force.into();
            }
        });
    }
}
