//! The geometry of a pair. All vectors from one of its two parts to the other make a flat patch,
//! origin + u a + v b: a triangle for a point and a triangle, and a parallelogram for two edges.
//!
//! Nothing here branches, so that a loop over pairs runs in SIMD lanes.

use glam::DVec3;

#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub origin: DVec3,
    pub a: DVec3,
    pub b: DVec3,
    pub is_triangle: bool,
}

#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Held to between 0 and 1, with 0 for NaN.
#[inline(always)]
fn unit(share: f64) -> f64 {
    if share > 0.0 { least(share, 1.0) } else { 0.0 }
}

impl Patch {
    /// Of a point and the corners of a triangle, or of the ends of two edges.
    #[inline(always)]
    pub fn new(p: [DVec3; 4], is_triangle: bool) -> Self {
        match is_triangle {
            true => Self { origin: p[0] - p[1], a: p[1] - p[2], b: p[1] - p[3], is_triangle },
            false => Self { origin: p[0] - p[2], a: p[1] - p[0], b: p[2] - p[3], is_triangle },
        }
    }

    #[inline(always)]
    pub fn at(&self, [u, v]: [f64; 2]) -> DVec3 {
        self.origin + self.a * u + self.b * v
    }

    /// What each of the four points counts for in [`Self::at`].
    pub fn weights(&self, [u, v]: [f64; 2]) -> [f64; 4] {
        if self.is_triangle { [1.0, -((1.0 - u) - v), -u, -v] } else { [1.0 - u, u, v - 1.0, -v] }
    }

    /// The place of the shortest vector.
    #[inline(always)]
    pub fn nearest(&self) -> [f64; 2] {
        let Self { origin, a, b, .. } = *self;
        let (aa, ab, bb, ao, bo) = (a.dot(a), a.dot(b), b.dot(b), a.dot(origin), b.dot(origin));
        let inverse = (aa * bb - ab * ab).recip();
        let (u, v) = ((ab * bo - bb * ao) * inverse, (ab * ao - aa * bo) * inverse);
        if !self.is_triangle {
            let v = unit(-(bo + unit(u) * ab) / bb);
            return [unit(-(ao + v * ab) / aa), v];
        }
        let far = unit((bb - ab + bo - ao) / (aa - 2.0 * ab + bb));
        let better = |one: [f64; 2], other: [f64; 2]| {
            let wins = self.at(one).length_squared() < self.at(other).length_squared();
            [if wins { one[0] } else { other[0] }, if wins { one[1] } else { other[1] }]
        };
        let side = better(better([unit(-ao / aa), 0.0], [0.0, unit(-bo / bb)]), [far, 1.0 - far]);
        let is_inside = (u > 0.0) & (v > 0.0) & (u + v < 1.0);
        [if is_inside { u } else { side[0] }, if is_inside { v } else { side[1] }]
    }

    /// The direction and the length of the shortest vector.
    #[inline(always)]
    pub fn gap(&self) -> (DVec3, f64) {
        let shortest = self.at(self.nearest());
        let length = shortest.length();
        (shortest * (length + f64::MIN_POSITIVE).recip(), length)
    }

    /// How far the origin and the two sides reach along a direction.
    #[inline(always)]
    pub fn along(&self, direction: DVec3) -> DVec3 {
        DVec3::new(self.origin.dot(direction), self.a.dot(direction), self.b.dot(direction))
    }

    /// The least reach of any corner, from those three.
    #[inline(always)]
    pub fn lowest(&self, along: DVec3) -> f64 {
        let (a, b) = (least(along.y, 0.0), least(along.z, 0.0));
        along.x + if self.is_triangle { least(a, b) } else { a + b }
    }

    /// A distance that the pair keeps while it moves straight to `end`, given a direction at each.
    ///
    /// As the direction turns steadily, each corner's reach along it is a parabola in time, which stays above
    /// the least of its three Bézier points. So layers that turn together are seen to stay apart.
    #[inline(always)]
    pub fn kept(&self, end: &Self, [first, last]: [DVec3; 2]) -> f64 {
        let middle = self.lowest((self.along(last) + end.along(first)) / 2.0);
        least(middle, least(self.lowest(self.along(first)), self.lowest(end.along(last))))
    }

    #[inline(always)]
    pub fn lerp(&self, end: &Self, time: f64) -> Self {
        let between = |from: DVec3, to: DVec3| from + (to - from) * time;
        Self {
            origin: between(self.origin, end.origin),
            a: between(self.a, end.a),
            b: between(self.b, end.b),
            ..*self
        }
    }

    /// A time up to which the pair stays farther apart than `level` on its way to `end`: 1, or about when it
    /// comes to there.
    pub fn safe_time(&self, end: &Self, level: f64, accuracy: f64) -> f64 {
        const MOST_ADVANCES: usize = 100;
        let (mut time, mut leap, mut now, mut gap) = (0.0, 1.0_f64, *self, self.gap());
        for _ in 0..MOST_ADVANCES {
            if gap.1 <= level + accuracy {
                break;
            }
            // Along a fixed direction the lowest corner's reach is concave in time, and so above its chord.
            let (high, low) = (now.lowest(now.along(gap.0)), end.lowest(end.along(gap.0)));
            if low.min(high) >= level {
                return 1.0;
            }
            let sure = time + (1.0 - time) * unit((high - level) / (high - low));
            let tried = (time + leap).max(sure).min(1.0);
            let ahead = self.lerp(end, tried);
            let gap_ahead = ahead.gap();
            if tried == sure || now.kept(&ahead, [gap.0, gap_ahead.0]) >= level {
                (leap, time, now, gap) = (2.0 * (tried - time), tried, ahead, gap_ahead);
            } else {
                (leap, time, now) = ((tried - sure) / 3.0, sure, self.lerp(end, sure));
                gap = now.gap();
            }
            if time == 1.0 {
                break;
            }
        }
        time
    }
}
