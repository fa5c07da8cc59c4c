//! Making an animation of shapes that were found apart.

use flexure_geometry::best_motion;
use glam::{DAffine3, DVec3};

pub(crate) fn shift(frame: &mut [DVec3], motion: DAffine3) {
    frame.iter_mut().for_each(|own| *own = motion.transform_point3(*own));
}

/// Moves each frame as a whole, to be as near as it can to the one before it.
pub(crate) fn steady(frames: &mut [Vec<DVec3>]) {
    for i in 1..frames.len() {
        let motion = best_motion(&frames[i], &frames[i - 1], &vec![1.0; frames[i].len()]);
        shift(&mut frames[i], motion);
    }
}
