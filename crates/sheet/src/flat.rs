//! A triangle at rest, and symmetric tensors in its plane.
//!
//! A stress is written (xx, yy, xy), and a strain or a curvature (xx, yy, 2 xy), so that their dot product is work.

use glam::{DMat3, DVec2, DVec3, dvec3};

/// In its own plane, with its first corner at the origin, and x along the grain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flat([DVec2; 2]);

impl Flat {
    /// `grain` is the cosine and the sine of the angle from its first side to that.
    pub fn new([a, b, c]: [DVec3; 3], grain: DVec2) -> Self {
        let (along, length) = (b - a).normalize_and_length();
        let corners = [DVec2::X * length, DVec2::new((c - a).dot(along), (c - a).cross(along).length())];
        Self(corners.map(|corner| (grain * DVec2::new(1.0, -1.0)).rotate(corner)))
    }

    pub fn area(self) -> f64 {
        self.0[0].perp_dot(self.0[1]) / 2.0
    }

    /// From each corner to the next.
    pub fn sides(self) -> [DVec2; 3] {
        [self.0[0], self.0[1] - self.0[0], -self.0[1]]
    }

    /// The unit vector out of each side.
    pub fn normals(self) -> [DVec2; 3] {
        self.sides().map(|side| -side.normalize().perp())
    }

    /// The gradient of each corner's shape function.
    pub fn gradients(self) -> [DVec2; 3] {
        [1, 2, 0].map(|side| self.sides()[side].perp() / (2.0 * self.area()))
    }

    /// Takes cᵀ ε c for each side c to the strain ε.
    pub fn strain_of_sides(self) -> DMat3 {
        let [a, b, c] = self.gradients();
        -DMat3::from_cols(dyad(a, b), dyad(b, c), dyad(c, a))
    }
}

/// The strain (a bᵀ + b aᵀ) / 2. Its dot product with a stress σ is aᵀ σ b.
#[inline(always)]
pub(crate) fn dyad(a: DVec2, b: DVec2) -> DVec3 {
    dvec3(a.x * b.x, a.y * b.y, a.x * b.y + a.y * b.x)
}

/// A strain, written as a stress is.
pub(crate) fn tensor(strain: DVec3) -> DVec3 {
    strain * dvec3(1.0, 1.0, 0.5)
}

/// The mean of a stress's principal values, and half their difference.
#[inline(always)]
pub(crate) fn mohr(stress: DVec3) -> [f64; 2] {
    let half = (stress.x - stress.y) / 2.0;
    [(stress.x + stress.y) / 2.0, (half * half + stress.z * stress.z).sqrt()]
}

/// A stress with its principal compressions scaled by `softening`.
#[inline(always)]
pub(crate) fn softened(stress: DVec3, softening: f64) -> DVec3 {
    if softening == 1.0 {
        return stress;
    }
    let ([mean, radius], half) = (mohr(stress), (stress.x - stress.y) / 2.0);
    let [most, least] = [mean + radius, mean - radius].map(|own| own.max(own * softening));
    dvec3(1.0, 1.0, 0.0) * ((most + least) / 2.0)
        + dvec3(half, -half, stress.z) * ((most - least) / (2.0 * radius + 1e-300))
}
