//! The rotation field of Li, Wang, Wang and Zhou (2011): read a linear solution's rotations as finite
//! ones, and rebuild the axis from the turned tangents.
//!
//! On a tree with one support that is a walk outward from it. Loops and further supports cannot all be
//! satisfied, so the nodes are fitted to the elements' chords by least squares, which covers both.

use flexure_solver::Diffusion;
use glam::{BVec3, DQuat, DVec3};

use crate::{Elements, State};

/// Over the largest weight: the anchor that pins a held axis, and the one that keeps a free piece put.
const HELD: f64 = 1e12;
const LOOSE: f64 = 1e-13;

/// One factor for each axis, since supports may hold each differently.
pub struct RotationField {
    links: Vec<([u32; 2], f64)>,
    factors: Vec<Diffusion>,
}

impl RotationField {
    /// For nodes whose positions are `held` along some axes. Gives `None` if the fit is singular.
    pub fn new(elements: &Elements, held: impl Fn(usize) -> BVec3) -> Option<Self> {
        let (fine, nodes) = (&elements.fine, elements.fine.skeleton.nodes.len());
        // A misfit is spread along the length as a uniform strain would be.
        let links: Vec<_> = fine
            .skeleton
            .beams
            .iter()
            .zip(fine.members())
            .map(|(&ends, (_, length))| (ends, length.recip()))
            .collect();
        let most = links.iter().map(|link| link.1).fold(0.0, f64::max);
        let factor = |axis: usize| {
            let is_held = |node: usize| held(node).test(axis);
            Diffusion::new(
                &links,
                &Vec::from_iter((0..nodes).map(|node| most * if is_held(node) { HELD } else { LOOSE })),
            )
        };
        Some(Self { factors: (0..3).map(factor).collect::<Option<_>>()?, links })
    }

    /// Moves the nodes of a linear solution.
    pub fn rebuild(&mut self, elements: &Elements, state: &mut State) {
        let mut pulls = vec![DVec3::ZERO; state.positions.len()];
        for (element, &(ends, weight)) in self.links.iter().enumerate() {
            let ([a, b], span) = (ends.map(|node| node as usize), elements.fine.skeleton.span(element));
            let chord = state.positions[b] - state.positions[a];
            // The rotation is quadratic along the element, and its mean across the axis is the chord's slope.
            let mean = state.rotations[a].midpoint(state.rotations[b]);
            let bulge = span.cross(chord) / span.length_squared() - mean.reject_from(span);
            let tangent = |t: f64| {
                let rotation = state.rotations[a].lerp(state.rotations[b], t) + bulge * (6.0 * t * (1.0 - t));
                DQuat::from_scaled_axis(rotation) * chord.project_onto(span)
            };
            let gauss = 0.15_f64.sqrt();
            let rebuilt =
                (tangent(0.5 - gauss) + tangent(0.5 + gauss)) * (5.0 / 18.0) + tangent(0.5) * (8.0 / 18.0);
            pulls[a] -= (rebuilt - chord) * weight;
            pulls[b] += (rebuilt - chord) * weight;
        }
        for (axis, factor) in self.factors.iter_mut().enumerate() {
            let mut shifts = pulls.clone();
            factor.solve(&mut shifts);
            state
                .positions
                .iter_mut()
                .zip(shifts)
                .for_each(|(position, shift)| position[axis] += shift[axis]);
        }
    }
}
