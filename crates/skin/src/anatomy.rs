//! What each limb of a skeleton is, by its shape alone: one of a pair, a finger, or neither.

use flexure_geometry::Skeleton;
use glam::DVec3;

use crate::Tree;

/// The limbs of a pair differ in length by less than this share.
const UNEVEN: f64 = 0.12;
/// The cosine of 45°. A foot turns from its leg by more.
const FOOT: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// The cosine of 35°. Fingers are more parallel, and a thumb is within 75° of them.
const PARALLEL: f64 = 0.82;
const THUMB: f64 = 0.26;
/// In radians. A limb that is bent more at rest shows which way it folds.
pub(crate) const BENT: f64 = 0.26;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A trunk, a neck or a tail.
    Single,
    /// An arm or a leg.
    Paired,
    /// With the way that it curls.
    Digit { curl: DVec3, is_thumb: bool },
    /// Between the digits of one hand.
    Palm,
}

/// A run of beams with no branch, from its inner end.
pub(crate) struct Limb {
    pub beams: Vec<usize>,
    pub nodes: Vec<u32>,
    pub points: Vec<DVec3>,
    /// Along it to each of those.
    pub distances: Vec<f64>,
    pub is_tip: bool,
    pub kind: Kind,
}

impl Limb {
    pub fn length(&self) -> f64 {
        self.distances[self.beams.len()]
    }

    /// The point at a share of its length.
    pub fn at(&self, share: f64) -> DVec3 {
        let distance = share * self.length();
        let i = self.distances.partition_point(|&own| own <= distance).clamp(1, self.beams.len());
        let [from, to] = [self.distances[i - 1], self.distances[i]];
        self.points[i - 1].lerp(self.points[i], (distance - from) / (to - from))
    }

    /// That of its outer part, which is clear of the body.
    fn direction(&self) -> DVec3 {
        (self.at(1.0) - self.at(0.4)).normalize_or_zero()
    }

    /// If it ends in a foot, the place of the ankle among its points, and the way across the leg that the toes point.
    pub fn foot(&self) -> Option<(usize, DVec3)> {
        let (thigh, tip, direction) = (self.at(0.4), self.at(1.0), self.direction());
        let aside = |&i: &usize| (self.points[i] - thigh).reject_from_normalized(direction).length();
        let low =
            (1..self.beams.len()).filter(|&i| (0.6..0.95).contains(&(self.distances[i] / self.length())));
        let ankle = low.max_by(|a, b| aside(a).total_cmp(&aside(b))).filter(|_| self.is_tip)?;
        let (shin, toes) =
            ((self.points[ankle] - thigh).try_normalize()?, (tip - self.points[ankle]).try_normalize()?);
        (shin.dot(toes) < FOOT).then(|| (ankle, toes.reject_from_normalized(shin).normalize_or_zero()))
    }
}

pub(crate) struct Anatomy {
    /// Each comes after the one that leads to it.
    pub limbs: Vec<Limb>,
    /// Where the feet point, if there are any.
    front: Option<DVec3>,
}

impl Anatomy {
    pub fn new(skeleton: &Skeleton, tree: &Tree) -> Self {
        let limb = |beams: Vec<usize>| {
            let outer = beams.iter().map(|&beam| tree.ends[beam][1]);
            let nodes = Vec::from_iter(std::iter::once(tree.ends[beams[0]][0]).chain(outer));
            let mut distances = vec![0.0];
            beams.iter().for_each(|&beam| {
                distances.push(distances[distances.len() - 1] + skeleton.span(beam).length())
            });
            let last = nodes[beams.len()] as usize;
            let is_tip = tree.outgoing[last].is_empty() && tree.incoming[last].len() == 1;
            let points = nodes.iter().map(|&node| skeleton.nodes[node as usize]).collect();
            Limb { beams, nodes, points, distances, is_tip, kind: Kind::Single }
        };
        let mut own = Self { limbs: tree.runs().into_iter().map(limb).collect(), front: None };
        own.find_hands();
        own.find_pairs(tree);
        let feet = own.limbs.iter().filter(|limb| limb.kind == Kind::Paired).filter_map(Limb::foot);
        let front: DVec3 = feet.map(|own| own.1).sum();
        Self { front: (front.length() > 1.0).then(|| front.normalize()), ..own }
    }

    /// The axis that a limb folds about at the middle of three points: as it is bent already, or else away from its toes, as a
    /// knee does, or else toward the front, as an elbow does.
    pub fn hinge(&self, limb: &Limb, [base, middle, end]: [DVec3; 3]) -> Option<DVec3> {
        if (middle - base).angle_between(end - middle) > BENT {
            return (middle - base).cross(end - middle).try_normalize();
        }
        let axis = (end - base).try_normalize()?.cross(limb.foot().map(|own| -own.1).or(self.front)?);
        (axis.length() > 0.3).then(|| axis.normalize())
    }

    /// Two limbs are a pair if they start together, and each is the other's best match in its length and in what it carries.
    fn find_pairs(&mut self, tree: &Tree) {
        let (limbs, mut beyond) = (&self.limbs, vec![0.0_f64; tree.incoming.len()]);
        for limb in limbs.iter().rev() {
            let [first, last] = [0, limb.beams.len()].map(|i| limb.nodes[i] as usize);
            beyond[first] = beyond[first].max(limb.length() + beyond[last]);
        }
        let can_pair = |limb: &Limb| {
            let first = limb.nodes[0] as usize;
            limb.kind == Kind::Single && tree.incoming[first].len() + tree.outgoing[first].len() > 2
        };
        let mismatch = |a: &Limb, b: &Limb| {
            let [one, other] = [a, b].map(|own| beyond[own.nodes[own.beams.len()] as usize]);
            let apart = a.points[0].distance(b.points[0]) / 3.0;
            ((a.length() - b.length()).abs() + (one - other).abs() + apart) / a.length().max(b.length())
        };
        let best = |i: usize| {
            let others = (0..limbs.len()).filter(|&j| j != i && can_pair(&limbs[i]) && can_pair(&limbs[j]));
            let others = others.map(|j| (mismatch(&limbs[i], &limbs[j]), j)).filter(|own| own.0 < UNEVEN);
            others.min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
        };
        let matches = Vec::from_iter((0..limbs.len()).map(best));
        for (i, limb) in self.limbs.iter_mut().enumerate() {
            if matches[i].is_some_and(|j| matches[j] == Some(i)) {
                limb.kind = Kind::Paired;
            }
        }
    }

    /// The two nearest limbs that run beside one, if the three are in an even row. Legs stand in a rectangle.
    fn row(&self, middle: usize) -> Option<[usize; 2]> {
        let own = &self.limbs[middle];
        let offset = |other: usize| self.limbs[other].at(0.7) - own.at(0.7);
        let mut beside = Vec::from_iter((0..self.limbs.len()).filter(|&other| {
            let limb = &self.limbs[other];
            other != middle
                && limb.is_tip
                && limb.direction().dot(own.direction()) > PARALLEL
                && offset(other).length() < 0.8 * own.length()
        }));
        beside.sort_by(|&a, &b| offset(a).length().total_cmp(&offset(b).length()));
        let pair = *beside.first_chunk::<2>().filter(|_| own.is_tip)?;
        let [a, b] = pair.map(|other| offset(other).reject_from_normalized(own.direction()));
        let is_even = a.length().max(b.length()) < 2.5 * a.length().min(b.length());
        (is_even && a.dot(b) < -0.6 * a.length() * b.length()).then_some(pair)
    }

    fn find_hands(&mut self) {
        for middle in 0..self.limbs.len() {
            let Some([a, b]) = self.row(middle).filter(|_| self.limbs[middle].kind == Kind::Single) else {
                continue;
            };
            let (limbs, own) = (&self.limbs, &self.limbs[middle]);
            let along = [a, middle, b].map(|i| limbs[i].direction()).iter().sum::<DVec3>().normalize();
            let Some(normal) = along.cross(limbs[a].at(0.7) - limbs[b].at(0.7)).try_normalize() else {
                continue;
            };
            let digits = Vec::from_iter((0..limbs.len()).filter(|&i| {
                let limb = &limbs[i];
                let is_near = limb.points[0].distance(own.points[0]) < own.length()
                    && limb.length() < 2.0 * own.length();
                [a, b].contains(&i) || (limb.is_tip && is_near && limb.direction().dot(along) > THUMB)
            }));
            // A hand at rest is cupped: its fingers curl to the palm's side, and its outer digits lie there.
            let cupping = |limb: &Limb| {
                limb.at(0.7) - own.at(0.7) + (limb.at(0.4).midpoint(limb.at(1.0)) - limb.at(0.7)) * 4.0
            };
            let palm = normal * digits.iter().map(|&i| cupping(&limbs[i]).dot(normal)).sum::<f64>().signum();
            // The thumb ends farthest back, and closes across the others.
            let back = |&i: &usize| (own.at(1.0) - limbs[i].at(1.0)).dot(along);
            let thumb = digits
                .iter()
                .copied()
                .max_by(|a, b| back(a).total_cmp(&back(b)))
                .filter(|_| digits.len() > 4);
            let curl = |i: usize| {
                let across = (own.at(0.4) - limbs[i].at(0.7)).reject_from_normalized(limbs[i].direction());
                palm + across.normalize_or_zero() * f64::from(thumb == Some(i))
            };
            let kinds = Vec::from_iter(
                digits.iter().map(|&i| (i, Kind::Digit { curl: curl(i), is_thumb: thumb == Some(i) })),
            );
            kinds.into_iter().for_each(|(i, kind)| self.limbs[i].kind = kind);
            self.mark_palm(digits.iter().map(|&i| self.limbs[i].nodes[0]).collect());
        }
    }

    /// Marks the limbs that join some forks to each other, by drawing the outermost inward until they are one.
    fn mark_palm(&mut self, mut forks: Vec<u32>) {
        for limb in self.limbs.iter_mut().rev() {
            let last = limb.nodes[limb.beams.len()];
            if forks.contains(&last) && forks.iter().any(|&fork| fork != last) {
                limb.kind = Kind::Palm;
                forks.iter_mut().filter(|fork| **fork == last).for_each(|fork| *fork = limb.nodes[0]);
            }
        }
    }
}
