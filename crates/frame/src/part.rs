//! A frame as part of a system that others assemble: in motion, or with sheets, cords and obstacles.

use flexure_solver::{Energy, View};
use glam::DVec3;

use crate::energy::{Beams, Weight};
use crate::{Elements, Frame, Loading, State};

/// Elements across the frame. Masses are lumped at their nodes, which leaves a cantilever's lowest
/// frequency within 0.1%.
const ACROSS: f64 = 32.0;

impl Elements {
    /// Cuts a frame finely enough for any motion, and so that each beam has a node at each of its `stops`,
    /// which are in order along it.
    pub fn through(frame: &Frame, stops: impl Fn(usize) -> Vec<DVec3>) -> Self {
        let density = ACROSS / frame.size();
        Self::cut(frame, stops, |_, length| density * length)
    }

    /// The beams' energy in exact geometry, with each node's position and rotation at these blocks.
    pub fn energy(&self, blocks: impl Fn(u32) -> [u32; 2]) -> Box<dyn Energy> {
        Box::new(Beams::on(&self.fine, false, Weight::NONE, blocks))
    }

    /// The frame as it is now, under some gravity. Its reactions are for the caller to fill in.
    pub fn state_in(&self, view: View, blocks: impl Fn(u32) -> [u32; 2], gravity: DVec3) -> State {
        let loading = Loading { held: &[], drive: &(), gravity, corners: &[1.0] };
        State::read(self, (&loading, Weight::NONE, 1.0), false, (view, blocks)).0
    }
}
