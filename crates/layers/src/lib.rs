//! The order of a folded sheet's layers. Nothing here knows about physics or files.
//!
//! A [`Shape`] is cut into convex pieces. For each pair that overlap there is one unknown: which is above.
//! [`Layers::new`] propagates from the creases' directions, and hands the choices that remain to a SAT solver.
//! The layers have no thickness, so they share their planes; a [`Stack`] draws them apart.

mod convex;
mod count;
mod faces;
mod formula;
mod overlay;
mod pieces;
mod propagate;
mod rows;
mod search;
mod stack;

use std::f64::consts::PI;

pub use convex::{Outline, area, intersection};
use flexure_geometry::{FaceOrder, Surface};
use formula::Formula;
use glam::DVec3;
pub use num_bigint::BigUint;
use overlay::{Above, MOST_PAIRS, Overlay};
use propagate::Known;
use rows::Rows;
use search::MOST_LISTED;
pub use stack::{Anchor, Cover, Stack};

/// Narrowing a conflict down solves at most this many pairs in all.
const NARROWING: usize = 20_000_000;

/// A sheet in its folded shape.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    /// Its triangles and edges, at rest.
    pub surface: &'a Surface,
    /// Its vertices, folded.
    pub positions: &'a [DVec3],
    /// Each edge's fold angle in radians: exactly 0 where it is flat and ±π where it is shut, or NaN where it is
    /// shut in a direction that is to be chosen.
    pub angles: &'a [f64],
    /// How far the positions may be from what their author meant, in metres.
    pub slack: f64,
}

impl Shape<'_> {
    fn size(&self) -> f64 {
        self.surface.bounds().sides().max_element()
    }
}

/// Whether one of a [`Shape`]'s angles is that of a crease whose two sides lie together.
#[inline(always)]
pub fn is_shut(angle: f64) -> bool {
    angle.is_nan() || angle.abs() >= PI
}

/// What is said of an order beforehand.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// Those between faces that do not overlap are passed over.
    pub orders: Vec<FaceOrder>,
    /// The face that each triangle is part of. Empty if the faces are the triangles.
    pub face_of: Vec<u32>,
}

impl Given {
    fn statements(&self, overlay: &Overlay) -> Vec<Above> {
        let piece_of = &overlay.piece_of;
        let mut pieces = vec![Vec::new(); if self.orders.is_empty() { 0 } else { piece_of.len() }];
        for (triangle, &piece) in piece_of.iter().enumerate().take(pieces.len()) {
            let own = &mut pieces[self.face_of.get(triangle).map_or(triangle, |&face| face as usize)];
            own.extend((!own.contains(&piece)).then_some(piece));
        }
        let of_order = |&FaceOrder { faces: [f, g], is_in_front }: &FaceOrder| {
            let (own, others) = (&pieces[f as usize], &pieces[g as usize]);
            own.iter().flat_map(move |&f| others.iter().map(move |&g| overlay.in_front(g, f, is_in_front)))
        };
        self.orders.iter().flat_map(of_order).collect()
    }
}

/// Why no order is given, though there may be one.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("over {} million pairs of its panels overlap, which is too many to order", MOST_PAIRS / 1_000_000)]
    TooMany,
    #[error("its layers have {0} state{s}; choose `state` from 1 to {0}", s = if *.0 == 1 { "" } else { "s" })]
    NoSuchState(u64),
    #[error("its layers have too many states to list that far; choose `state` up to {MOST_LISTED}")]
    TooFar,
}

/// A shape's layers in one order, or as near to one as they come.
#[derive(Clone, Debug)]
pub struct Layers {
    overlay: Overlay,
    /// For each piece, those that it is over.
    over: Rows,
    /// The choices that there were; or if there is no order, the pieces in conflict.
    outcome: Result<Formula, Vec<u32>>,
    slack: f64,
}

impl Layers {
    /// Finds one `state`, counted from 0, among the orders that agree with those `given`.
    pub fn new(shape: Shape, given: &Given, state: u64) -> Result<Self, Refusal> {
        let mut overlay = Overlay::new(shape)?;
        let given = given.statements(&overlay);
        // Creases that are meant to nest poke through each other by as much as the drawing is off. They are given the
        // least that leaves an order.
        let (mut over, solved) = loop {
            let known = Known::new(&overlay, &overlay.overlaps, &given, true);
            let (solved, over) = (solve(&known, state)?, known.over);
            if solved.is_some() || overlay.give >= shape.slack.max(overlay.slips) {
                break (over, solved);
            }
            overlay.give *= 2.0;
        };
        let outcome = match solved {
            Some((formula, values)) => {
                formula.statements(&values).for_each(|[a, b]| over.set(a, b));
                Ok(formula)
            }
            None => Err(conflict(&overlay, &given)),
        };
        Ok(Self { overlay, over, outcome, slack: shape.slack })
    }

    /// Whether any layers lie together.
    pub fn overlap(&self) -> bool {
        self.overlay.overlaps.pairs().next().is_some()
    }

    /// If creases had to be let poke through each other to leave an order, by how many metres at most.
    pub fn give(&self) -> Option<f64> {
        Some(self.overlay.give).filter(|&give| give > self.overlay.tolerance && self.is_ordered())
    }

    /// Whether they have an order.
    pub fn is_ordered(&self) -> bool {
        self.outcome.is_ok()
    }

    /// If there is no order: the triangles of a few panels that have none even among themselves.
    pub fn conflict(&self) -> Option<Vec<u32>> {
        let pieces = self.outcome.as_ref().err()?;
        Some(pieces.iter().flat_map(|&piece| self.overlay.piece(piece).triangles.iter().copied()).collect())
    }

    /// How many orders there are; or `None` if counting them takes more steps than `effort`.
    pub fn states(&self, effort: u64) -> Option<BigUint> {
        self.outcome.as_ref().map_or(Some(BigUint::ZERO), |formula| formula.count(effort))
    }

    /// Whether one triangle is on the side that another faces, if their panels overlap and are ordered.
    pub fn is_in_front(&self, faces: [u32; 2]) -> Option<bool> {
        let [own, other] = faces.map(|face| self.overlay.piece_of[face as usize]);
        let [high, low] = self.overlay.in_front(other, own, true);
        if self.over.has(high, low) { Some(true) } else { self.over.has(low, high).then_some(false) }
    }
}

/// The formula and its values in a state, unless there is no order.
fn solve(known: &Known, state: u64) -> Result<Option<(Formula, Vec<bool>)>, Refusal> {
    let Some(formula) = (!known.is_contradictory).then(|| Formula::new(known)).flatten() else {
        return Ok(None);
    };
    Ok(formula.solve(state)?.map(|values| (formula, values)))
}

/// Pieces that have no order, and would have one if any were left out. Ever shorter runs are dropped for as long as
/// the rest stay in conflict (Zeller and Hildebrandt 2002).
fn conflict(overlay: &Overlay, given: &[Above]) -> Vec<u32> {
    let (mut kept, mut effort) = (Vec::from_iter(0..overlay.pieces.len() as u32), 0);
    let mut run = kept.len();
    while run > 1 {
        run = run.min(kept.len()).div_ceil(2);
        let mut start = 0;
        while start < kept.len() && effort < NARROWING {
            let rest = [&kept[..start], &kept[kept.len().min(start + run)..]].concat();
            let overlaps = overlay.overlaps.among(&rest);
            effort += overlaps.all_words().iter().map(|word| word.count_ones() as usize).sum::<usize>();
            match solve(&Known::new(overlay, &overlaps, given, false), 0) {
                Ok(None) => kept = rest,
                _ => start += run,
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests;
