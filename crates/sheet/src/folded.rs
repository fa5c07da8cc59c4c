//! The shape that a sheet's angles agree on, found with no motion, and the order of its layers there.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use flexure_contact::Crossings;
use flexure_geometry::{Assignment, Edge, PanelGraph, Placement, Surface};
use flexure_layers::{Given, Layers, Refusal, Shape, is_shut};
use glam::DVec3;

use crate::sketch::{Stitcher, turning};

/// Angles within this many radians of flat or shut are so.
const EXACT: f64 = 1e-6;
const FITTING_ROUNDS: usize = 30;

/// How well angles must agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Agreement {
    /// To rounding.
    Exact,
    /// As well as those of a careful drawing do.
    Careful,
    /// As well as those of any drawing. One that is to fold flat can mean nothing else, however it slips.
    Drawn,
    /// Enough to start a solve from.
    Rough,
}

impl Agreement {
    /// The radians by which a loop of creases may fail to close, and the share of the sheet's size by which closing it
    /// may change an edge.
    fn limits(self, is_flat: bool) -> [f64; 2] {
        match (self, is_flat) {
            (Self::Exact, _) => [EXACT, 1e-3],
            (Self::Careful, _) | (Self::Drawn, false) => [0.02, 1e-3],
            (Self::Drawn, true) | (Self::Rough, false) => [0.5, 5e-3],
            (Self::Rough, true) => [1.5, 0.05],
        }
    }
}

/// A sheet folded to angles that agree.
#[derive(Clone, Debug)]
pub struct FoldedState {
    /// Its vertices.
    pub positions: Vec<DVec3>,
    /// Each edge's fold angle in radians. Shut creases that had no direction have the one that the order gives them.
    pub angles: Vec<f64>,
    /// Its layers.
    pub layers: Layers,
    /// The widest tear that was closed to make it, in metres.
    tear: f64,
    /// Whether panels pass through each other, once that has been asked.
    crosses: OnceLock<bool>,
}

/// A folded state before its layers are ordered.
pub(crate) struct Placed {
    pub positions: Vec<DVec3>,
    pub angles: Vec<f64>,
    tear: f64,
}

/// A sheet at rest, and which of its orders is wanted.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The sheet.
    pub surface: Surface,
    /// Each edge's fold angle in the full fold, in radians. A free hinge stays as it lies, until it is directed.
    pub full: Vec<f64>,
    /// Likewise as it lies.
    angles: Vec<f64>,
    graph: PanelGraph,
    given: Given,
    /// Among the orders that agree with what is given, counted from 0.
    state: u64,
    /// The state that gave its free hinges their directions.
    directed: Option<Arc<FoldedState>>,
}

type Found = Result<Option<Arc<FoldedState>>, Refusal>;

/// Exactly flat or shut, if it is that near.
fn snapped(angle: f64) -> f64 {
    match angle.abs() {
        size if size < EXACT => 0.0,
        size if size > PI - EXACT => PI.copysign(angle),
        _ => angle,
    }
}

impl Pattern {
    /// Of the orders that agree with what is `given`, it folds to one `state`, counted from 0.
    pub fn new(surface: Surface, given: Given, state: u64) -> Self {
        let angle = |edge: &Edge| {
            let angle = edge.fold_angle_near(&surface.positions, edge.role.full_angle() / 2.0);
            if angle.abs() < Assignment::FLAT { 0.0 } else { angle }
        };
        let angles = Vec::from_iter(surface.edges.iter().map(angle));
        let full = |(edge, &own): (&Edge, _)| {
            if edge.role.assignment.sign() == 0.0 { own } else { edge.role.full_angle() }
        };
        let full = surface.edges.iter().zip(&angles).map(full).collect();
        Self { graph: PanelGraph::new(&surface), surface, full, angles, given, state, directed: None }
    }

    /// How many panels it has.
    pub fn panels(&self) -> usize {
        self.graph.around.len()
    }

    /// Whether no order of its layers was chosen or given.
    pub(crate) fn takes_any_order(&self) -> bool {
        self.state == 0 && self.given.orders.is_empty()
    }

    /// Its angles as it lies, with those of its creases from some others.
    pub(crate) fn with_creases(&self, angles: &[f64]) -> Vec<f64> {
        let mut all = self.angles.clone();
        self.graph.creases.iter().for_each(|crease| all[crease.edge] = angles[crease.edge]);
        all
    }

    /// Makes its free hinges mountains and valleys, if it then folds flat in some order. Returns whether it did.
    pub fn direct_free_hinges(&mut self) -> Result<bool, Refusal> {
        let shut = |(edge, &own): (&Edge, _)| {
            if edge.role.assignment == Assignment::Unassigned { f64::NAN } else { own }
        };
        let angles = Vec::from_iter(self.surface.edges.iter().zip(&self.full).map(shut));
        if angles.iter().any(|angle| angle.is_nan()) && is_flat(&angles) {
            // One that has no order either way is directed too, so that its conflict can be shown.
            let has_no_other = self.place(&self.full, Agreement::Drawn).is_none();
            self.directed = self
                .fold(&angles, Agreement::Careful)?
                .filter(|state| state.layers.is_ordered() || has_no_other);
            self.directed.iter().for_each(|state| self.full.clone_from(&state.angles));
        }
        Ok(self.directed.is_some())
    }

    /// Its own folded state, if its full angles agree.
    pub fn folded(&self) -> Found {
        self.fold(&self.full, Agreement::Drawn)
    }

    /// The shape that some angles fall short of: with each crease that has one at its full angle, or else shut.
    /// Many models are finished by opening a flat one, as a crane is by spreading its wings.
    pub(crate) fn beyond(&self, angles: &[f64]) -> Option<Placed> {
        let with = |size: &dyn Fn(usize) -> f64| {
            let whole =
                |(edge, &angle): (usize, &f64)| if angle == 0.0 { 0.0 } else { size(edge).copysign(angle) };
            self.place(
                &self.with_creases(&Vec::from_iter(angles.iter().enumerate().map(whole))),
                Agreement::Rough,
            )
        };
        with(&|edge| self.full[edge]).or_else(|| with(&|_| PI))
    }

    /// Its vertices at each of some steps, as its creases turn steadily from some angles to others.
    pub(crate) fn sketch(&self, angles: [&[f64]; 2], steps: usize) -> Option<Vec<Vec<DVec3>>> {
        let [from, to] =
            angles.map(|own| Vec::from_iter(own.iter().zip(&self.angles).map(|(own, rest)| own - rest)));
        turning(&self.surface, &self.graph, |edge, share| from[edge] + (to[edge] - from[edge]) * share, steps)
    }

    /// The same shape as a state's, in an order that agrees with some others, if there is one.
    pub(crate) fn reordered(&self, state: &FoldedState, given: &Given) -> Found {
        let placed =
            Placed { positions: state.positions.clone(), angles: state.angles.clone(), tear: state.tear };
        let state = self.ordered(placed, given)?;
        Ok(state.layers.is_ordered().then_some(state))
    }

    /// Its state at some angles, if they agree.
    pub(crate) fn fold(&self, angles: &[f64], agreement: Agreement) -> Found {
        let is_same =
            |state: &&Arc<FoldedState>| angles.iter().copied().map(snapped).eq(state.angles.iter().copied());
        if let Some(state) = self.directed.as_ref().filter(is_same) {
            return Ok(Some(state.clone()));
        }
        self.place(angles, agreement).map(|placed| self.ordered(placed, &self.given)).transpose()
    }

    fn place(&self, angles: &[f64], agreement: Agreement) -> Option<Placed> {
        let angles = Vec::from_iter(angles.iter().copied().map(snapped));
        let [most_mismatch, most_slip] = agreement.limits(is_flat(&angles));
        let turn = |edge: usize| if angles[edge].is_nan() { PI } else { angles[edge] } - self.angles[edge];
        let placement = self.graph.place(&self.surface, turn, most_mismatch)?;
        let (tear, positions) = (placement.tear, self.closed(placement)?);
        let most = most_slip * self.surface.bounds().diagonal();
        let fits = self
            .surface
            .edges
            .iter()
            .all(|edge| (edge.length(&positions) - edge.length(&self.surface.positions)).abs() <= most);
        fits.then_some(Placed { positions, angles, tear })
    }

    /// Its state as it lies.
    pub fn as_it_lies(&self) -> Result<Arc<FoldedState>, Refusal> {
        let angle = |&own: &f64| if own.abs() > PI - Assignment::FLAT { f64::NAN } else { own };
        let (positions, angles) = (self.surface.positions.clone(), self.angles.iter().map(angle).collect());
        self.ordered(Placed { positions, angles, tear: 0.0 }, &self.given)
    }

    fn ordered(
        &self,
        Placed { positions, mut angles, tear }: Placed,
        given: &Given,
    ) -> Result<Arc<FoldedState>, Refusal> {
        let shape = Shape { surface: &self.surface, positions: &positions, angles: &angles, slack: tear };
        let layers = Layers::new(shape, given, self.state)?;
        for (angle, beside) in angles.iter_mut().zip(self.surface.triangles_beside()) {
            if let (true, [Some(left), Some(right)]) = (angle.is_nan(), beside) {
                *angle = if layers.is_in_front([left, right]) == Some(false) { -PI } else { PI };
            }
        }
        Ok(Arc::new(FoldedState { positions, angles, layers, tear, crosses: OnceLock::new() }))
    }

    /// The vertices, with the tears closed by the least strain. Each round fits the vertices to the panels' rotations,
    /// and then those to the vertices (Sorkine and Alexa 2007). That never leaves a plane, as a sheet would by
    /// buckling.
    fn closed(&self, placement: Placement) -> Option<Vec<DVec3>> {
        let (Self { surface, graph, .. }, mut positions) =
            (self, self.graph.positions(&self.surface, &placement));
        let size = surface.bounds().diagonal();
        if placement.tear <= 1e-9 * size {
            return Some(positions);
        }
        let mut stitcher = Stitcher::new(surface, graph)?;
        stitcher
            .stitch(&mut positions, &Vec::from_iter(placement.motions.iter().map(|motion| motion.matrix3)));
        for _ in 0..FITTING_ROUNDS {
            let rotations = stitcher.rotations(&positions);
            stitcher.stitch(&mut positions, &rotations);
        }
        Some(positions)
    }
}

fn is_flat(angles: &[f64]) -> bool {
    angles.iter().all(|&angle| angle == 0.0 || is_shut(snapped(angle)))
}

impl FoldedState {
    /// Whether all of it lies in one plane.
    pub fn is_flat(&self) -> bool {
        is_flat(&self.angles)
    }

    /// Whether paper can take it: its layers have an order, and no panel passes through another.
    pub fn is_possible(&self) -> bool {
        let crosses = || {
            let (points, triangles) = self.layers.insides();
            Crossings::new(&points, &triangles).any(&points)
        };
        self.layers.is_ordered() && (self.is_flat() || !self.crosses.get_or_init(crosses))
    }
}
