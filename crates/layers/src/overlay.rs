//! Which pieces lie on each other, and the rules that their creases set for the order.
//!
//! The rules are those of Akitaya, Demaine and Ku (2024), extended to creases that are only bent. A large model
//! has hundreds of millions, so none is stored: those of a pair are read off its two outlines when they are needed.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec2;
use rayon::prelude::*;

use crate::convex::{Outline, clipped, girth};
use crate::pieces::{Hinge, Piece, Plane, SLIP, Side, cut};
use crate::rows::Rows;
use crate::{Refusal, Shape, is_shut};

/// The most pairs of pieces that may overlap.
pub const MOST_PAIRS: usize = 100_000_000;
/// The tolerance is looked for between these shares of the sheet's size. Paper is far thicker than the first.
const FINEST: f64 = 1e-6;
const COARSEST: f64 = 1e-3;
/// A hand slips by no more than these shares of the sheet's size and of the thinnest piece, and paper gives by as much.
const SLIPS: [f64; 2] = [0.01, 0.15];
/// About this many pieces are sampled for it.
const SAMPLES: usize = 200;

/// Says that its first piece is above its second.
pub(crate) type Above = [u32; 2];

/// Of some statements, an even number hold; or if there is only one, it holds.
pub(crate) type Rule<'a> = &'a [Above];

#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pub planes: Vec<Plane>,
    pub pieces: Vec<Piece>,
    /// That of each triangle.
    pub piece_of: Vec<u32>,
    /// The girth of the thinnest piece, and what a hand that drew it may have slipped by, in metres.
    pub thinnest: f64,
    pub slips: f64,
    /// In metres. Lines that are nearer coincide, and pieces must overlap by more.
    pub tolerance: f64,
    /// No less. A crease must reach farther than this into a piece to cross it, and coincides with any as near.
    pub give: f64,
    pub overlaps: Rows,
}

/// The later pieces whose boxes meet that of one.
fn near(pieces: &[Piece], a: usize) -> impl Iterator<Item = (u32, &Piece)> {
    let Piece { plane, bounds: [low, high], .. } = pieces[a];
    let ahead = (a as u32 + 1..).zip(&pieces[a + 1..]);
    let ahead = ahead.take_while(move |(_, other)| other.plane == plane && other.bounds[0].x < high.x);
    ahead.filter(move |(_, other)| other.bounds[0].y < high.y && low.y < other.bounds[1].y)
}

/// Distances from corners to other pieces' sides are either slips of the drawing or its features. The tolerance
/// is put where they are fewest, in the gap between the two, and above what the drawing is known to slip by.
fn tolerance(pieces: &[Piece], size: f64, slack: f64) -> f64 {
    // Each of two lines may have slipped.
    let least = (2.0 * slack).clamp(FINEST * size, COARSEST * size / 4.0);
    let mut counts = vec![0_usize; (COARSEST * size / least).log2().max(0.0) as usize + 3];
    for a in (0..pieces.len()).step_by(pieces.len().div_ceil(SAMPLES)) {
        for (side, (_, other)) in
            near(pieces, a).flat_map(|other| pieces[a].sides.iter().map(move |s| (s, other)))
        {
            let [from, to] = side.ends.map(|end| side.line.along(end));
            for &corner in other
                .outline
                .iter()
                .filter(|&&own| (from - least..to + least).contains(&side.line.along(own)))
            {
                let multiple = (side.line.depth(corner).abs() / least) as u64;
                if let Some(count) =
                    multiple.checked_ilog2().and_then(|octave| counts.get_mut(octave as usize))
                {
                    *count += 1;
                }
            }
        }
    }
    let emptiest = counts.windows(3).enumerate().rev().min_by_key(|(_, three)| three.iter().sum::<usize>());
    least * (emptiest.map_or(0, |(octave, _)| octave) as f64 + 1.5).exp2()
}

impl Overlay {
    pub fn new(shape: Shape) -> Result<Self, Refusal> {
        let ((planes, pieces, piece_of), size) = (cut(shape), shape.size());
        let (tolerance, count) = (tolerance(&pieces, size, shape.slack), AtomicUsize::new(0));
        let later = |a: usize| {
            let own = &pieces[a];
            let overlaps = |other: &Piece| {
                own.reach(&other.outline) > tolerance && other.reach(&own.outline) > tolerance
            };
            let partners =
                Vec::from_iter(near(&pieces, a).filter(|(_, other)| overlaps(other)).map(|(b, _)| b));
            (count.fetch_add(partners.len(), Relaxed) + partners.len() <= MOST_PAIRS).then_some(partners)
        };
        let later: Option<Vec<_>> = (0..pieces.len()).into_par_iter().with_min_len(64).map(later).collect();
        let thinnest = pieces.iter().map(|piece| girth(&piece.outline)).fold(f64::MAX, f64::min);
        let slips = (SLIPS[0] * size).min(SLIPS[1] * thinnest);
        Ok(Self {
            overlaps: Rows::symmetric(&later.ok_or(Refusal::TooMany)?),
            planes,
            pieces,
            piece_of,
            thinnest,
            slips,
            tolerance,
            give: tolerance,
        })
    }

    pub fn piece(&self, number: u32) -> &Piece {
        &self.pieces[number as usize]
    }

    /// What two pieces share.
    pub fn patch(&self, [a, b]: [u32; 2]) -> Outline {
        clipped(&self.piece(a).outline, self.piece(b).lines())
    }

    /// Whether a third piece, which overlaps both, lies over some of that. No side of theirs can then part it
    /// from the patch, so only its own are tried.
    #[inline(always)]
    pub fn covers(&self, third: u32, patch: &[DVec2]) -> bool {
        self.piece(third).reach(patch) > self.tolerance
    }

    /// That `other` is on the side which `piece` faces; or if not `holds`, behind it.
    #[inline(always)]
    pub fn in_front(&self, piece: u32, other: u32, holds: bool) -> Above {
        if self.piece(piece).is_face_up == holds { [other, piece] } else { [piece, other] }
    }

    /// Whether a side runs through the inside of a piece.
    #[inline(always)]
    fn crosses(&self, side: &Side, piece: &Piece) -> bool {
        let (mut from, mut to) = (0.0_f64, 1.0_f64);
        for line in piece.lines() {
            let [start, end] = side.ends.map(|end| line.depth(end) - self.give);
            match (start > 0.0, end > 0.0) {
                (false, false) => return false,
                (false, true) => from = from.max(start / (start - end)),
                (true, false) => to = to.min(start / (start - end)),
                (true, true) => {}
            }
        }
        from < to
    }

    /// Whether two sides run together for some way, with their pieces on the same side.
    #[inline(always)]
    pub fn coincide(&self, one: &Side, other: &Side) -> bool {
        if one.line.normal.dot(other.line.normal) < FRAC_1_SQRT_2 {
            return false;
        }
        let ([a, b], [c, d]) =
            (one.ends.map(|end| one.line.along(end)), other.ends.map(|end| one.line.along(end)));
        let (from, to) = (a.max(c), b.min(d));
        let is_near = |along: f64| other.line.depth(one.line.point(along, 0.0)).abs() <= self.give;
        to - from > 2.0 * self.tolerance && is_near(from) && is_near(to)
    }

    /// Visits the rules in which two pieces that overlap take part. Some may name pairs that do not overlap.
    #[inline(always)]
    pub fn rules(&self, [a, c]: [u32; 2], visit: &mut impl FnMut(Rule)) {
        for (own, other) in [(a, c), (c, a)] {
            for side in &self.piece(own).sides {
                let Some(hinge) = side.hinge else { continue };
                if hinge.piece == other {
                    // A valley puts its neighbour on the side that a piece faces.
                    if !hinge.angle.is_nan() && is_shut(hinge.angle) {
                        visit(&[self.in_front(own, other, hinge.angle > 0.0)]);
                    }
                } else if self.crosses(side, self.piece(other)) {
                    self.meet((own, hinge), (other, Hinge { piece: other, angle: 0.0, ..hinge }), visit);
                } else if own == a {
                    for along in self.piece(other).sides.iter().filter(|along| self.coincide(side, along)) {
                        along
                            .hinge
                            .into_iter()
                            .for_each(|theirs| self.meet((own, hinge), (other, theirs), visit));
                    }
                }
            }
        }
    }

    /// The rule where `a` goes on into `b` and `c` into `d`, along one line. A shut crease is a *taco*, and a
    /// sheet that goes on is a *tortilla*.
    #[inline(always)]
    fn meet(&self, (a, first): (u32, Hinge), (c, second): (u32, Hinge), visit: &mut impl FnMut(Rule)) {
        let (b, d) = (first.piece, second.piece);
        match (is_shut(first.angle), is_shut(second.angle)) {
            // Two tacos nest or lie apart: c is between a and b just if d is.
            (true, true) => visit(&[[a, c], [b, c], [a, d], [b, d]]),
            // No tortilla gets between the sides of a taco.
            (true, false) => visit(&[[a, c], [b, c]]),
            (false, true) => visit(&[[a, c], [a, d]]),
            (false, false) => {
                let is_alike = self.piece(a).is_face_up == self.piece(c).is_face_up;
                let parting = if is_alike { second.angle } else { -second.angle } - first.angle;
                match parting.abs() < SLIP {
                    // Tortillas that go on together keep their sides.
                    true => visit(&[self.in_front(a, c, true), self.in_front(b, d, true)]),
                    // Otherwise each is on the side to which it turns.
                    false => visit(&[self.in_front(a, c, parting > 0.0)]),
                }
            }
        }
    }
}
