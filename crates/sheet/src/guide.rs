//! What keeps creases on their branch during a fold, as a folder's fingers do: one-sided springs beside their own.

use std::f64::consts::PI;

use bytemuck::{Pod, Zeroable};

/// The default guides nothing.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Guide {
    /// The share of its target that a crease is kept above, and the angle that it is kept below unless that lies
    /// beyond.
    pub floor: f64,
    pub shut: f64,
    /// How many times its own stiffness it meets at each of those.
    pub stiffness: [f64; 2],
}

impl Guide {
    /// While the sheet finds its way; and at the end, unless it is to be the real material.
    pub const LEADING: Self = Self { floor: 0.6, shut: PI, stiffness: [10.0; 2] };
    pub const GUARDING: Self = Self { floor: 0.0, ..Self::LEADING };
    /// While a soft sheet opens from a folded state. Harder stops would trap it.
    pub const OPENING: Self = Self { floor: 0.0, shut: 175.0_f64.to_radians(), stiffness: [100.0; 2] };
    /// While a stiff one does, which would rather fold creases through themselves than stretch; or with a barrier
    /// against that, turn them over.
    pub const STOPPING: Self = Self { stiffness: [10.0, 1e5], ..Self::OPENING };
    pub const HOLDING: Self = Self { floor: 0.03, shut: PI, stiffness: [3e4, 10.0] };

    /// How far a hinge is past a stop, and how many times its own stiffness it meets there.
    #[inline(always)]
    pub fn overstep(&self, angle: f64, target: f64, is_crease: bool) -> (f64, f64) {
        let (above, shut) = (angle - self.floor * target, self.shut.max(target.abs()));
        match angle - angle.clamp(-shut, shut) {
            _ if is_crease && above * target < 0.0 => (above, self.stiffness[0]),
            0.0 => (0.0, 0.0),
            beyond => (beyond, self.stiffness[1]),
        }
    }
}
