//! How well a sheet's quadratic elements resolve a state, from their [residuals](crate::shell::estimate).

use flexure_geometry::{Assignment, Surface};
use flexure_solver::{Block, View};
use glam::DVec3;

use super::quadratic::{Quadratic, points};
use super::{Elements, Mechanics};
use crate::Fields;
use crate::shell::Element;
use crate::shell::estimate::{Residuals, sharpness};

/// A crease or a border that turns by more than this many radians has a sharp corner.
const KINK: f64 = 0.3;
/// A force is concentrated at a corner if it is this many times those at the middles beside it.
const CONCENTRATED: f64 = 3.0;

/// How well a quadratic element resolves a state.
#[derive(Clone, Copy, Debug)]
pub struct ElementError {
    /// The energy of its error, by estimate, in joules: what a sharp point at each of its corners causes, and the rest.
    pub sharp: DVec3,
    /// See `sharp`.
    pub smooth: f64,
    /// Its own energy.
    pub energy: f64,
}

impl Mechanics {
    /// For each quadratic element: of a state, or else of a small `motion` of each block from there. Some `forces` on
    /// the vertices cause it.
    pub fn errors(
        &self,
        (surface, fields): (&Surface, &Fields),
        view: View,
        motion: Option<&[DVec3]>,
        forces: &[DVec3],
    ) -> Vec<ElementError> {
        let (Elements::Quadratic(own), x) = (&self.elements, view.blocks()) else { return Vec::new() };
        let moved =
            motion.map(|motion| Vec::from_iter(x.iter().zip(motion).map(|(&x, &own)| x + Block::from(own))));
        let residuals = |(blocks, element): ([u32; 9], Element)| {
            let strained = match &moved {
                Some(moved) => element.resting(&blocks, &x).fields_at(&blocks, moved),
                None => element.fields_at(&blocks, &x),
            };
            Residuals::new(&element, strained)
        };
        let all = Vec::from_iter(own.elements(self, surface, &fields.held_flat).map(residuals));
        let force = |vertex: u32| forces.get(vertex as usize).copied().unwrap_or_default();
        let (stretching, bending) =
            (own.imbalances((surface, fields), &all, &x, force), own.kinks(fields, &all));
        let slight = 1e-3 * forces.iter().map(|own| own.length()).fold(0.0, f64::max);
        let corners = sharp_corners(surface);
        let error = |(element, residuals): (usize, &Residuals)| {
            let (points, rest) = (points(surface, element), own.rest_points(element));
            let is_sharp = |i: usize| {
                let beside = force(points[3 + i]).length().max(force(points[3 + (i + 2) % 3]).length());
                corners[points[i] as usize] || force(points[i]).length() > CONCENTRATED * beside + slight
            };
            let shares = residuals.stretched * DVec3::from([0, 1, 2].map(|i| f64::from(is_sharp(i))));
            let (stretching, bending) =
                (residuals.inside[0] + stretching[element], residuals.inside[1] + bending[element]);
            let side = (0..3).map(|i| rest[i].distance(rest[(i + 1) % 3])).fold(0.0, f64::max);
            let (sharp, smooth) = match shares.element_sum() {
                0.0 => (DVec3::ZERO, stretching + bending),
                sum => (
                    shares * (stretching / sum * sharpness(side, self.stock.material(4 * element).thickness)),
                    bending,
                ),
            };
            ElementError { sharp, smooth, energy: residuals.energy }
        };
        all.iter().enumerate().map(error).collect()
    }
}

/// Whether creases or borders meet, end or turn at each vertex.
fn sharp_corners(surface: &Surface) -> Vec<bool> {
    let mut lines = vec![(0, DVec3::ZERO); surface.positions.len()];
    for edge in surface.edges.iter().filter(|edge| edge.role.assignment != Assignment::Flat) {
        let [a, b] = edge.ends.map(|end| end as usize);
        let along = (surface.positions[b] - surface.positions[a]).normalize();
        (lines[a], lines[b]) = ((lines[a].0 + 1, lines[a].1 + along), (lines[b].0 + 1, lines[b].1 - along));
    }
    lines.into_iter().map(|(count, sum)| count > 2 || sum.length() > KINK).collect()
}

impl Quadratic {
    /// Each element's error from the forces that do not balance at its sides.
    fn imbalances(
        &self,
        (surface, Fields { held, .. }): (&Surface, &Fields),
        all: &[Residuals],
        x: &[Block],
        force: impl Fn(u32) -> DVec3,
    ) -> Vec<f64> {
        // By each side's middle: the sum at its lower end and at its other, and its length.
        let mut sums = vec![([DVec3::ZERO; 2], 0.0); surface.positions.len()];
        for (element, residuals) in all.iter().enumerate() {
            let blocks = self.blocks(surface, element).map(|block| block as usize);
            for (side, flank) in self.flanks[element].iter().enumerate() {
                let [start, end, middle, wing] =
                    [side, (side + 1) % 3, 3 + side, 6 + side].map(|i| blocks[i]);
                let (chord, sum) = ((x[end] - x[start]).vector(), sums[middle].0);
                let mut own = residuals.forces(side, chord, x[wing].vector() * flank.sign());
                own.rotate_left(usize::from(start > end));
                sums[middle] = ([sum[0] + own[0], sum[1] + own[1]], chord.length());
            }
        }
        let imbalance = |&middle: &u32| {
            // A side's middle takes two thirds of a load along it.
            let (sum, length) = sums[middle as usize];
            sum.map(|own| (own - force(middle) * (1.5 / length)) * DVec3::from(!held[middle as usize]))
        };
        let error = |(element, own): (usize, &Residuals)| {
            points(surface, element)[3..].iter().map(|middle| own.unbalanced(imbalance(middle))).sum()
        };
        all.iter().enumerate().map(error).collect()
    }

    /// Each element's error from the curvatures that do not fit together at its sides.
    fn kinks(&self, Fields { held_flat, .. }: &Fields, all: &[Residuals]) -> Vec<f64> {
        let (mut errors, mut owners) = (vec![0.0; all.len()], vec![None; self.wings.len()]);
        for (element, flanks) in self.flanks.iter().enumerate().filter(|&(element, _)| !held_flat[element]) {
            for (side, flank) in flanks.iter().enumerate().filter(|(_, flank)| !flank.is_reversed) {
                if let Some((other, theirs)) = owners[flank.wing as usize].replace((element, side)) {
                    let error = all[element].kinked(side, &all[other], theirs);
                    [element, other].into_iter().for_each(|own| errors[own] += error);
                }
            }
        }
        errors
    }
}
