//! The barrier between two parts: E = F r (1 − y)² / 2y, where y is their clearance over its range r.
//!
//! It starts as a spring where they touch, and has no bound as the clearance runs out. Two edges have no
//! single nearest place when they are parallel, so theirs fades out there, after Li et al. 2020, and the
//! pairs of their ends take over.

use flexure_solver::outer;
use glam::{DMat3, DVec3};

use crate::pair::{Kind, Pair};
use crate::patch::Patch;

/// The square of the sine between two edges below which their barrier fades.
const PARALLEL: f64 = 1e-3;
/// How each of two edges' vectors in a [`Patch`] depends on the four points.
const SIDES: [[f64; 4]; 2] = [[-1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, -1.0]];

/// A pair in some state.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub pair: Pair,
    patch: Patch,
    /// The distance is the normal times the points, weighed by these.
    pub weights: [f64; 4],
    pub normal: DVec3,
    pub clearance: f64,
    /// What is left of the barrier, from 0 to 1, and its derivative by |a × b|².
    fade: (f64, f64),
    /// The y at which it would carry the force that the last step predicted. The Hessian uses the secant to there
    /// and that force, since the tangent of so steep a law is a poor guide.
    target: f64,
}

impl Touch {
    pub fn new(pair: &Pair, position: impl Fn(u32) -> DVec3) -> Self {
        let patch = pair.patch(position);
        let (weights, (normal, distance)) = match pair.kind {
            Kind::Ground => ([1.0, -1.0, 0.0, 0.0], (pair.normal, patch.origin.dot(pair.normal))),
            _ => {
                let place = patch.nearest();
                (patch.weights(place), patch.at(place).normalize_and_length())
            }
        };
        let scale = (PARALLEL * pair.lengths).recip();
        let sine =
            if pair.kind == Kind::Cross { patch.a.cross(patch.b).length_squared() * scale } else { 1.0 };
        let fade = if sine < 1.0 { (sine * (2.0 - sine), 2.0 * (1.0 - sine) * scale) } else { (1.0, 0.0) };
        let clearance = distance - pair.floor;
        Self { pair: *pair, patch, weights, normal, clearance, fade, target: clearance / pair.range }
    }

    /// y.
    pub fn depth(&self) -> f64 {
        self.clearance / self.pair.range
    }

    /// Whether its barrier is not faded.
    pub fn is_whole(&self) -> bool {
        self.fade.0 == 1.0
    }

    /// Sets the force that it is expected to carry, for F = 1.
    pub fn expect(&mut self, force: f64) {
        self.target = (1.0 + 2.0 * force.max(0.0) / self.fade.0.max(1e-2)).sqrt().recip();
    }

    /// That force.
    pub fn expected(&self) -> f64 {
        (self.target.powi(-2) - 1.0) / 2.0 * self.fade.0
    }

    /// Whether it carries about that force.
    pub fn is_settled(&self) -> bool {
        (self.target - self.depth()).abs() <= 0.2 * self.depth().min(1.0 - self.depth())
    }

    /// The unfaded energy, and its first and second derivatives by the distance, for F = 1.
    fn law(&self) -> [f64; 3] {
        let (y, target, range) = (self.depth().max(0.0), self.target, self.pair.range);
        [
            range * (1.0 - y).powi(2) / (2.0 * y),
            (1.0 - y.powi(-2)) / 2.0,
            (y + target) / (2.0 * range * (y * target).powi(2)),
        ]
    }

    /// What pushes the parts apart, and its stiffness, for F = 1.
    pub fn push(&self) -> (f64, f64) {
        (-self.law()[1] * self.fade.0, self.law()[2] * self.fade.0)
    }

    /// The gradient of |a × b|² at each point.
    fn sine_rates(&self) -> [DVec3; 4] {
        let Patch { a, b, .. } = self.patch;
        let (by_a, by_b) = (2.0 * b.cross(a.cross(b)), 2.0 * a.cross(b.cross(a)));
        [0, 1, 2, 3].map(|i| by_a * SIDES[0][i] + by_b * SIDES[1][i])
    }

    /// The energy and its gradient, for F = 1.
    pub fn gradient(&self) -> (f64, [DVec3; 4]) {
        let ([energy, slope, _], (fade, rate)) = (self.law(), self.fade);
        let mut gradient = self.weights.map(|weight| self.normal * (weight * slope * fade));
        if rate != 0.0 {
            gradient
                .iter_mut()
                .zip(self.sine_rates())
                .for_each(|(own, by_sine)| *own += by_sine * (energy * rate));
        }
        (energy * fade, gradient)
    }

    /// The directions in which the nearest places can slide, orthonormal, each also in terms of the points.
    fn slides(&self) -> [Option<(DVec3, [f64; 4])>; 2] {
        let (Patch { a, b, .. }, free) = (self.patch, self.weights.map(|weight| weight != 0.0));
        let (along_a, along_b) = ((a, [0.0, 1.0, -1.0, 0.0]), (b, [0.0, 1.0, 0.0, -1.0]));
        let [first, second] = match (self.pair.kind, free) {
            (Kind::Face, [_, false, true, true]) => [Some((a - b, [0.0, 0.0, -1.0, 1.0])), None],
            (Kind::Face, [_, p, q, r]) => [(p && q).then_some(along_a), (p && r).then_some(along_b)],
            (_, [p, q, r, s]) => [(p && q).then_some((a, SIDES[0])), (r && s).then_some((b, SIDES[1]))],
        };
        let unit = |(vector, shares): (DVec3, [f64; 4])| {
            let length = vector.length();
            (length > 1e-7 * (a.length() + b.length()))
                .then(|| (vector / length, shares.map(|share| share / length)))
        };
        let first = first.and_then(unit);
        let across = |(vector, shares): (DVec3, [f64; 4])| {
            let (other, theirs) = first.unwrap_or_default();
            let overlap = vector.dot(other);
            (vector - other * overlap, [0, 1, 2, 3].map(|i| shares[i] - theirs[i] * overlap))
        };
        [first, second.map(across).and_then(unit)]
    }

    /// Which points its Hessian involves.
    pub fn involved(&self) -> [bool; 4] {
        self.weights.map(|weight| weight != 0.0 || self.fade.1 != 0.0)
    }

    /// The Hessian for F = `force`, with a share `softening` of all but its definite part.
    pub fn hessian(&self, force: f64, softening: f64) -> impl Fn(usize, usize) -> DMat3 {
        let Self { weights, normal, patch: Patch { a, b, .. }, fade: (fade, rate), .. } = *self;
        let ([energy, slope, stiffness], distance) =
            (self.law().map(|value| value * force), self.clearance + self.pair.floor);
        let slope = slope.max((1.0 - self.target.powi(-2)) / 2.0 * force);
        let is_curved = softening > 0.0 && self.pair.kind != Kind::Ground;
        // By the envelope theorem, ∇²d = (wᵢ wⱼ (I − n nᵀ) − Σ mᵢ mⱼᵀ) / d, with an m for each slide.
        let (along, bending) =
            (outer(normal, normal), if is_curved { softening * slope * fade / distance } else { 0.0 });
        let common = along * (stiffness * fade) + (DMat3::IDENTITY - along) * bending;
        let slides = if is_curved { self.slides() } else { [None; 2] }.map(|slide| {
            slide.map(|(tangent, shares)| {
                [0, 1, 2, 3].map(|i| tangent * weights[i] + normal * (distance * shares[i]))
            })
        });
        let fading = (is_curved && rate != 0.0)
            .then(|| (self.sine_rates(), -2.0 * (PARALLEL * self.pair.lengths).powi(-2)));
        move |i, j| {
            let mut entry = common * (weights[i] * weights[j]);
            slides.iter().flatten().for_each(|m| entry -= outer(m[i] * bending, m[j]));
            if let Some((rates, second)) = fading {
                let own = |v: DVec3| 2.0 * (DMat3::IDENTITY * v.length_squared() - outer(v, v));
                let mixed = 4.0 * outer(a, b) - 2.0 * outer(b, a) - DMat3::IDENTITY * (2.0 * a.dot(b));
                let of_sine = [[own(b), mixed], [mixed.transpose(), own(a)]][i / 2][j / 2]
                    * (SIDES[i / 2][i] * SIDES[j / 2][j]);
                let across = outer(rates[i], normal * weights[j]) + outer(normal * weights[i], rates[j]);
                entry += (of_sine * (energy * rate)
                    + outer(rates[i], rates[j]) * (energy * second)
                    + across * (slope * rate))
                    * softening;
            }
            entry
        }
    }

    /// How much nearer than now it is predicted to be in another state.
    pub fn approach(&self, to: &Patch) -> f64 {
        let place = [-self.weights[2], -self.weights[3]];
        let place = if to.is_triangle { place } else { [self.weights[1], place[1]] };
        self.clearance + self.pair.floor - to.at(place).dot(self.normal)
    }

    /// How far the distance in another state, signed, exceeds that prediction. Zero unless they lie flat
    /// against each other. Undoing more than the clearance would take the straight way there through the other part.
    pub fn excess(&self, to: &Patch) -> f64 {
        if self.weights.contains(&0.0) || !self.is_whole() {
            return 0.0;
        }
        let facing = self.patch.a.cross(self.patch.b).dot(self.normal).signum();
        let reached = to.origin.dot(to.a.cross(to.b).normalize_or_zero()) * facing;
        (reached - (self.clearance + self.pair.floor - self.approach(to))).min(self.clearance)
    }
}
