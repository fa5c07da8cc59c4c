//! Convex polygons in a plane. Their corners run counter-clockwise.

use glam::DVec2;
use smallvec::SmallVec;

/// A convex polygon.
pub type Outline = SmallVec<[DVec2; 8]>;

/// The half of the plane to the left of a directed line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    /// Of unit length, into that half.
    pub normal: DVec2,
    pub offset: f64,
}

impl Line {
    pub fn through(from: DVec2, to: DVec2) -> Self {
        let normal = (to - from).perp().normalize_or_zero();
        Self { normal, offset: normal.dot(from) }
    }

    /// How far a point is inside.
    #[inline(always)]
    pub fn depth(self, point: DVec2) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// How far the deepest of some points is inside.
    #[inline(always)]
    pub fn reach(self, points: impl IntoIterator<Item = DVec2>) -> f64 {
        points.into_iter().map(|point| self.depth(point)).fold(f64::MIN, |a, b| if a > b { a } else { b })
    }

    /// How far along the line a point is.
    #[inline(always)]
    pub fn along(self, point: DVec2) -> f64 {
        point.perp_dot(self.normal)
    }

    /// The point that is so far along, and so far inside.
    pub fn point(self, along: f64, depth: f64) -> DVec2 {
        self.normal * (self.offset + depth) - self.normal.perp() * along
    }

    pub fn inset(self, by: f64) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    pub fn reversed(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The part of a polygon that is inside (Sutherland and Hodgman 1974).
    pub fn clip(self, outline: &[DVec2]) -> Outline {
        let mut kept = Outline::new();
        for [from, to] in sides(outline) {
            let (start, end) = (self.depth(from), self.depth(to));
            kept.extend((start >= 0.0).then_some(from));
            kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
        }
        kept
    }
}

/// Each corner with the next.
pub(crate) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    (0..corners.len()).map(|i| [corners[i], corners[if i + 1 == corners.len() { 0 } else { i + 1 }]])
}

/// The part of a polygon that is inside all the lines.
pub(crate) fn clipped(outline: &[DVec2], lines: impl IntoIterator<Item = Line>) -> Outline {
    lines.into_iter().fold(outline.into(), |kept, line| line.clip(&kept))
}

/// The part that two polygons share.
pub fn intersection(one: &[DVec2], other: &[DVec2]) -> Outline {
    clipped(one, sides(other).map(|[from, to]| Line::through(from, to)))
}

/// Negative if the corners run clockwise.
pub fn area(outline: &[DVec2]) -> f64 {
    sides(outline).map(|[from, to]| (from - outline[0]).perp_dot(to - outline[0])).sum::<f64>() / 2.0
}

/// Twice the area over the perimeter: the radius of a triangle's inscribed circle, and about that of any other's.
pub(crate) fn girth(outline: &[DVec2]) -> f64 {
    let perimeter: f64 = sides(outline).map(|[from, to]| from.distance(to)).sum();
    2.0 * area(outline) / perimeter.max(f64::MIN_POSITIVE)
}
