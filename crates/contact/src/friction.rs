//! Coulomb friction: E = μ N √(|u|² + ε²), where u is the slip along the surface.
//!
//! Within a few ε that is a spring, so a part that sticks gives a little. What it has given is carried from
//! step to step, so it does not creep. The normal force N lags, and is brought up to date between iterations,
//! as in Li et al. 2020.
//!
//! Where any point rolls, positions are followed by r ψ for each point: its radius, times the sum of its turns.

use std::collections::BTreeMap;

use flexure_solver::outer;
use glam::{DMat3, DVec3};

use crate::pair::Pair;
use crate::touch::Touch;

/// The slip that is carried on, in ε. The force there is 99.9% of the limit.
const HELD: f64 = 22.0;
/// ε, over the size of the bodies.
const GIVE: f64 = 2e-5;
/// Of the change in friction forces, over their limits.
const TOLERANCE: f64 = 3e-3;

/// How far each pair has given, as a state keeps it.
type Slips = BTreeMap<(u8, [u32; 4]), DVec3>;

/// The friction in one solve.
#[derive(Default)]
pub(crate) struct Friction {
    pub terms: Vec<Term>,
    give: f64,
    rolled: Option<u32>,
    /// The points and the slips as the solve began.
    begun: Vec<DVec3>,
    slips: Slips,
    /// The share of the way that the terms follow the normal forces, and how far they were from those last.
    pace: f64,
    change: f64,
}

impl Friction {
    /// Begins a solve among bodies of about some `size`, with r ψ from any place on. `limits` has each pair that touches, with its μ N.
    pub fn new<'a>(
        (size, rolled): (f64, Option<u32>),
        positions: &[DVec3],
        slips: &Slips,
        limits: impl Iterator<Item = (&'a Touch, f64)>,
    ) -> Self {
        let own = Self {
            terms: Vec::new(),
            give: GIVE * size,
            rolled,
            begun: positions.into(),
            slips: slips.clone(),
            pace: 1.0,
            change: f64::INFINITY,
        };
        Self { terms: limits.filter_map(|(touch, limit)| own.term(touch, limit)).collect(), ..own }
    }

    fn term(&self, &Touch { pair, weights, normal, .. }: &Touch, limit: f64) -> Option<Term> {
        let term =
            Term { pair, weights, normal, limit, give: self.give, rolled: self.rolled, anchor: DVec3::ZERO };
        let slip = self.slips.get(&(pair.kind as u8, pair.points)).copied().unwrap_or_default();
        (limit > 0.0)
            .then(|| Term { anchor: term.weighed(|point| self.begun[point as usize]) - slip, ..term })
    }

    /// Those that the next solve starts with.
    pub fn slips(&self, positions: &[DVec3]) -> Slips {
        let carried =
            |term: &Term| term.slip(|point| positions[point as usize]).0.clamp_length_max(HELD * term.give);
        self.terms.iter().map(|term| ((term.pair.kind as u8, term.pair.points), carried(term))).collect()
    }

    /// Whether its forces are about the same at two sets of positions.
    pub fn is_steady(&self, positions: [&[DVec3]; 2]) -> bool {
        let changes =
            self.terms.iter().map(|term| positions.map(|own| term.gradient(|point| own[point as usize]).1));
        changes.map(|[a, b]| a.distance(b)).sum::<f64>()
            <= 0.01 * self.terms.iter().map(|term| term.limit).sum::<f64>()
    }

    /// Moves the terms toward some new `limits`. Returns whether that changed them.
    ///
    /// Friction changes the normal forces in turn, and may do so by more than it changed itself. So the share of
    /// the way that is gone halves whenever the difference fails to shrink from one `minimum` to the next.
    pub fn update<'a>(
        &mut self,
        positions: &[DVec3],
        limits: impl Iterator<Item = (&'a Touch, f64)>,
        minimum: bool,
    ) -> bool {
        let mut terms =
            BTreeMap::from_iter(self.terms.iter().map(|&term| (term.pair.key(), (term, term.limit, 0.0))));
        for term in limits.filter_map(|(touch, limit)| self.term(touch, limit)) {
            let old = terms.get(&term.pair.key()).map_or(0.0, |own| own.1);
            terms.insert(term.pair.key(), (term, old, term.limit));
        }
        let used =
            |term: Term| Term { limit: 1.0, ..term }.gradient(|point| positions[point as usize]).1.length();
        let change: f64 =
            terms.values().map(|&(term, old, new)| (new - old).abs() * used(term).max(0.1)).sum();
        let limit: f64 = terms.values().map(|own| own.2).sum();
        if minimum && change > 0.7 * std::mem::replace(&mut self.change, change) {
            self.pace /= 2.0;
        }
        if self.pace * change <= TOLERANCE * limit {
            return false;
        }
        let pace = if limit == 0.0 { 1.0 } else { self.pace };
        let moved =
            terms.into_values().map(|(term, old, new)| Term { limit: old + (new - old) * pace, ..term });
        self.terms = moved.filter(|term| term.limit > 0.0).collect();
        true
    }
}

/// The friction at one pair.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub pair: Pair,
    pub weights: [f64; 4],
    pub normal: DVec3,
    /// μ N, in newtons.
    pub limit: f64,
    /// ε, in metres.
    pub give: f64,
    /// Where r ψ begins among the positions.
    rolled: Option<u32>,
    /// The weighed sum of the points at which there is no slip.
    pub anchor: DVec3,
}

impl Term {
    pub fn weighed(&self, position: impl Fn(u32) -> DVec3) -> DVec3 {
        let (points, weights) = (self.pair.points, self.weights);
        let turned =
            |first: u32| (0..4).map(|i| position(first + points[i]) * weights[i].abs()).sum::<DVec3>();
        let rolled = self.rolled.map_or(DVec3::ZERO, |first| self.normal.cross(turned(first)));
        (0..4).map(|i| position(points[i]) * weights[i]).sum::<DVec3>() + rolled
    }

    /// u, and √(|u|² + ε²).
    fn slip(&self, position: impl Fn(u32) -> DVec3) -> (DVec3, f64) {
        let slip = (self.weighed(position) - self.anchor).reject_from_normalized(self.normal);
        (slip, (slip.length_squared() + self.give * self.give).sqrt())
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
