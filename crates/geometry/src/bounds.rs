//! Axis-aligned boxes.

use glam::DVec3;

/// An axis-aligned box, ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least coordinates.
    pub min: DVec3,
    /// The greatest coordinates.
    pub max: DVec3,
}

impl Bounds {
    /// The box around nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| bounds.union(Self { min: p, max: p }))
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Its extent along each axis.
    pub fn sides(self) -> DVec3 {
        self.max - self.min
    }

    /// Its middle.
    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The distance between opposite corners.
    pub fn diagonal(self) -> f64 {
        self.sides().length()
    }

    /// Whether a point is inside, or within `margin` of it along every axis.
    pub fn contains(self, point: DVec3, margin: f64) -> bool {
        point.cmpge(self.min - margin).all() && point.cmple(self.max + margin).all()
    }
}
