//! The fold angle θ of a hinge, as in [`fold_angle`](flexure_geometry::fold_angle), and its derivatives.
//!
//! Take one wing, at a height h along m from a share t of the edge e, with the normal n. If it moves by u
//! against its foot, and the edge's direction changes by w, then
//!
//! ```text
//! θ′ = n·u / h        θ″ = −2 (m·u)(n·u) / h² − 2 (e·u)(n·w) / h − (m·w)(n·w)
//! ```
//!
//! The two wings' shares add up.

use flexure_solver::outer;
use glam::{DMat3, DVec3};

#[derive(Clone, Copy)]
struct Wing {
    /// n / h
    rate: DVec3,
    /// t
    along: f64,
}

/// A hinge's shape.
#[derive(Clone, Copy)]
pub struct Angle {
    edge: DVec3,
    /// 1 / the edge's length
    shortness: f64,
    wings: [Wing; 2],
    /// cos θ and sin θ, times one positive number.
    pub phase: glam::DVec2,
}

impl Angle {
    /// From the edge's start to its end, to the left wing and to the right one.
    #[inline(always)]
    pub fn new(edge: DVec3, left: DVec3, right: DVec3) -> Self {
        let (on_left, on_right, length) = (edge.cross(left), right.cross(edge), edge.length());
        let squares = [on_left.length_squared(), on_right.length_squared()];
        // One division serves all three reciprocals.
        let inverse = (length * squares[0] * squares[1]).recip();
        let (shortness, scale) = (inverse * squares[0] * squares[1], inverse * length * length);
        let wings = [
            Wing { rate: on_left * (scale * squares[1]), along: left.dot(edge) * shortness * shortness },
            Wing { rate: on_right * (scale * squares[0]), along: right.dot(edge) * shortness * shortness },
        ];
        Self {
            edge,
            shortness,
            wings,
            phase: glam::dvec2(on_left.dot(on_right), on_left.dot(right) * length),
        }
    }

    /// By the edge's start, its end, the left wing and the right one.
    #[inline(always)]
    pub fn gradient(&self) -> [DVec3; 4] {
        let [left, right] = self.wings;
        let on_end = -(left.rate * left.along + right.rate * right.along);
        [-(left.rate + right.rate + on_end), on_end, left.rate, right.rate]
    }

    /// Adds `moment` times the second derivative to the lower triangle of `blocks`.
    #[inline(always)]
    pub fn add_curvature(&self, moment: f64, blocks: &mut [[DMat3; 4]; 4]) {
        let (e, shortness) = (self.edge * self.shortness, self.shortness);
        for (side, Wing { rate, along }) in self.wings.into_iter().enumerate() {
            let toward = rate.cross(e) * if side == 0 { -moment } else { moment };
            let (turning, tilting) = (outer(toward, rate) + outer(rate, toward), outer(e, rate) * -moment);
            let half_height_squared = 0.5 / rate.length_squared();
            // Each corner's share in u and in w.
            let corners = [(0, along - 1.0, -shortness), (1, -along, shortness), (2 + side, 1.0, 0.0)];
            for (nth, (i, ui, wi)) in corners.into_iter().enumerate() {
                for &(j, uj, wj) in &corners[..=nth] {
                    blocks[i][j] += turning * (ui * uj + wi * wj * half_height_squared)
                        + tilting * (ui * wj)
                        + tilting.transpose() * (wi * uj);
                }
            }
        }
    }
}
