//! A frame in motion.

use flexure_solver::{Motion, Stepping, TooLarge, View};

use crate::energy::Weight;
use crate::{Elements, Frame, Loading, State};

/// Elements across the frame. Masses are lumped at their nodes, which leaves a cantilever's lowest
/// frequency within 0.1%.
const ACROSS: usize = 32;

impl Elements {
    /// Cuts a frame into elements, and starts them from rest. The geometry is exact.
    pub fn in_motion(
        frame: &Frame,
        held: &[glam::BVec3],
        stepping: Stepping,
    ) -> Result<(Elements, Motion), TooLarge> {
        let elements = Elements::even(frame, ACROSS);
        let motion =
            Motion::new(elements.system(held, &elements.masses(true), false, Weight::NONE), stepping)?;
        Ok((elements, motion))
    }

    /// The frame as it is now. Reactions leave out the inertia of the supported nodes themselves.
    pub fn state_of(&self, view: View, loading: Loading) -> State {
        // In motion, weight acts from the start.
        let loading = Loading { corners: &[f64::MIN_POSITIVE], ..loading };

        State::read(self, (&loading, Weight::NONE, view.time), false, view).0
    }
}
