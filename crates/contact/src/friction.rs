//! Coulomb friction: E = μ N √(|u|² + ε²), where u is the slip along the surface.
//!
//! Within a few ε that is a spring, so a part that sticks gives a little. What it has given is carried from
//! step to step, so it does not creep. The normal force N lags, and is brought up to date between solves.

use flexure_solver::outer;
use glam::{DMat3, DVec3};

use crate::pair::Pair;

/// The slip that is carried on, in ε. The force there is 99.9% of the limit.
const HELD: f64 = 22.0;

#[derive(Clone, Copy)]
pub(crate) struct Grip {
    pub pair: Pair,
    pub weights: [f64; 4],
    pub normal: DVec3,
    /// μ N, in newtons.
    pub limit: f64,
    /// ε, in metres.
    pub give: f64,
    /// The weighed sum of the points at which there is no slip.
    pub anchor: DVec3,
}

impl Grip {
    pub fn weighed(&self, position: impl Fn(u32) -> DVec3) -> DVec3 {
        (0..4).map(|i| position(self.pair.points[i]) * self.weights[i]).sum()
    }

    /// u, and √(|u|² + ε²).
    fn slip(&self, position: impl Fn(u32) -> DVec3) -> (DVec3, f64) {
        let slip = (self.weighed(position) - self.anchor).reject_from_normalized(self.normal);
        (slip, (slip.length_squared() + self.give * self.give).sqrt())
    }

    /// The slip that the next step starts with.
    pub fn carried(&self, position: impl Fn(u32) -> DVec3) -> DVec3 {
        self.slip(position).0.clamp_length_max(HELD * self.give)
    }

    /// The energy, and its gradient by the weighed sum.
    pub fn gradient(&self, position: impl Fn(u32) -> DVec3) -> (f64, DVec3) {
        let (slip, root) = self.slip(position);
        (self.limit * (root - self.give), slip * (self.limit / root))
    }

    /// The Hessian by the weighed sum. Newton's method would leap to and fro across the narrow place where it
    /// sticks, so the force's direction is extrapolated along the last `step`, as in primal-dual methods.
    pub fn hessian<P: Fn(u32) -> DVec3>(&self, now: P, step: Option<[P; 2]>, softening: f64) -> DMat3 {
        let (slip, root) = self.slip(now);
        let direction = step.map_or(slip / root, |[from, to]| {
            let ((before, root), (after, _)) = (self.slip(from), self.slip(to));
            (after / root - before * (before.dot(after - before) / root.powi(3))).clamp_length_max(1.0)
        });
        let easing = (outer(direction, slip) + outer(slip, direction)) * (softening / (2.0 * root));
        (DMat3::IDENTITY - outer(self.normal, self.normal) - easing) * (self.limit / root)
    }
}
