//! Two parts that are near each other.

use glam::DVec3;

use crate::body::{Point, WITHIN};
use crate::patch::Patch;

/// Separate pieces that start nearer than their thickness keep this share of that distance.
const APART: f64 = 0.99;
/// A step is cut short if it would take a pair below this share of its clearance, or of its range if that is less.
const TOO_DEEP: f64 = 0.3;
/// It then ends at this share of the clearance of a pair that touches, or of the range of one that does not.
pub(crate) const DEEPER: f64 = 0.6;
pub(crate) const LANDING: f64 = 0.92;
/// A pair that comes from outside its range may end a step this far into it.
pub(crate) const ARRIVAL: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// A point and a triangle.
    Face,
    /// Two edges.
    Cross,
    /// A point, twice, and an edge that no triangle has.
    Line,
    /// A point and, three times, that of the ground.
    Ground,
}

/// What tells a pair from all others.
pub(crate) type Key = (Kind, [u32; 4]);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub kind: Kind,
    pub points: [u32; 4],
    /// The distance that they never come within, and the clearance beyond it below which they touch.
    pub floor: f64,
    pub range: f64,
    /// Of the ground.
    pub normal: DVec3,
    /// The product of the squares of two edges' lengths at rest.
    pub lengths: f64,
    /// The share of the last sweep that was safe for it.
    pub share: f64,
}

impl Pair {
    /// `same` if both parts are of one sheet.
    pub fn new((kind, points): Key, all: &[Point], same: bool, normal: DVec3) -> Self {
        let own = points.map(|point| &all[point as usize]);
        let rest = Patch::new(own.map(|point| point.rest), kind == Kind::Face);
        let mut range = own[0].skin + own[3].skin;
        if same {
            let (one, other) = own.split_at(if kind == Kind::Face { 1 } else { 2 });
            let to_seam =
                |part: &[&Point]| part.iter().map(|point| point.to_seam).fold(f64::INFINITY, f64::min);
            let share = if own[0].piece == own[3].piece { WITHIN } else { APART };
            range = range.min(share * rest.gap().1).min(WITHIN * (to_seam(one) + to_seam(other)));
        }
        let lengths = rest.a.length_squared() * rest.b.length_squared();
        Self { kind, points, floor: own[0].core + own[3].core, range, normal, lengths, share: 1.0 }
    }

    pub fn key(&self) -> Key {
        (self.kind, self.points)
    }

    pub fn patch(&self, position: impl Fn(u32) -> DVec3) -> Patch {
        Patch::new(self.points.map(position), matches!(self.kind, Kind::Face | Kind::Ground))
    }

    /// How far it is above its floor.
    pub fn clearance(&self, patch: &Patch) -> f64 {
        (if self.kind == Kind::Ground { patch.origin.dot(self.normal) } else { patch.gap().1 }) - self.floor
    }

    /// The share of a straight step that is safe.
    pub fn safe_share(&self, from: &Patch, to: &Patch) -> f64 {
        let (start, end) = (self.clearance(from), self.clearance(to));
        let (near, is_outside) = (start.min(self.range), start > self.range);
        let until = |share: f64| match self.kind {
            Kind::Ground if end >= share * near => 1.0,
            Kind::Ground => (start - share * near) / (start - end),
            _ => from.safe_time(to, self.floor + share * near, 0.02 * near),
        };
        if end >= near * if is_outside { ARRIVAL } else { TOO_DEEP } && until(TOO_DEEP) == 1.0 {
            return 1.0;
        }
        until(if is_outside { LANDING } else { DEEPER }).clamp(0.0, 1.0)
    }
}
