//! A deformed frame, and the forces in it.

use std::f64::consts::TAU;

use flexure_solver::{View, crossing};
use glam::{DMat3, DQuat, DVec3};
use rayon::prelude::*;

use crate::element::{Element, Ends};
use crate::{Coarseness, Elements, Geometry, Node};

/// A frame at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Of all the elements' nodes.
    pub positions: Vec<DVec3>,
    /// Their rotation vectors from rest, in radians. They count whole turns.
    pub rotations: Vec<DVec3>,
    /// For each of the frame's own nodes, the force and the couple that supports put on it.
    pub reactions: Vec<[DVec3; 2]>,
    /// At the start and the end of each beam, the force and the couple that the part ahead puts on the
    /// part behind, in the section's own axes. So tension is positive.
    pub forces: Vec<[[DVec3; 2]; 2]>,
}

/// The gravity that a frame is under.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    /// In m/s².
    pub gravity: DVec3,
    /// Whether its [spread](Elements::add_sag) along the elements counts, or it is all at their nodes.
    pub is_spread: bool,
}

/// What has become of a cross-section.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Its centre.
    pub position: DVec3,
    /// Its rotation from rest; in linear theory I + θ×, which is not quite one.
    pub turn: DMat3,
    /// The axial strain.
    pub strain: f64,
}

/// The rotation vector of an orientation, with as many whole turns as bring it nearest to `turned`.
fn unwound(orientation: DQuat, turned: DVec3) -> DVec3 {
    let (sine, sign) = (orientation.xyz().length(), orientation.w.signum());
    let axis = if sine > 1e-9 || turned.length() < 1.0 { orientation.xyz() * sign } else { turned }
        .normalize_or_zero();
    let angle = 2.0 * sine.atan2(orientation.w.abs());
    axis * (angle + TAU * ((turned.dot(axis) - angle) / TAU).round())
}

impl State {
    /// The frame as it starts.
    pub fn at_rest(elements: &Elements) -> Self {
        let positions = elements.fine.skeleton.nodes.clone();
        Self {
            rotations: vec![DVec3::ZERO; positions.len()],
            positions,
            reactions: vec![[DVec3::ZERO; 2]; elements.joints],
            forces: vec![[[DVec3::ZERO; 2]; 2]; elements.beams()],
        }
    }

    /// Reads a solver's blocks, and works out the forces in the beams; reactions are for the caller to fill in.
    /// Adds the strains to any `coarseness`.
    pub fn read(
        elements: &Elements,
        (view, nodes): (View, &[Node]),
        geometry: Geometry,
        weight: Weight,
        coarseness: Option<&mut Coarseness>,
    ) -> Self {
        let (fine, mut state, linear) =
            (&elements.fine, Self::at_rest(elements), geometry != Geometry::Exact);
        let mut orientations = vec![DQuat::IDENTITY; state.positions.len()];
        for (node, own) in orientations.iter_mut().enumerate() {
            [state.positions[node], state.rotations[node]] =
                [nodes[node].position, nodes[node].rotation].map(|block| view.position(block));
            if !linear {
                *own = view.orientation(nodes[node].rotation);
                state.rotations[node] = unwound(*own, state.rotations[node]);
            }
        }
        // What the nodes put on each element.
        let evaluate = |i: usize| {
            let (beam, length, [a, b]) = (
                &fine.beams[i],
                fine.skeleton.span(i).length(),
                fine.skeleton.beams[i].map(|end| end as usize),
            );
            let (turns, orientations) =
                ([state.rotations[a], state.rotations[b]], [orientations[a], orientations[b]]);
            let ends = Ends { chord: state.positions[b] - state.positions[a], turns, orientations };
            let (strains, _, [force, start, end]) = Element::new(beam, length, linear).evaluate(&ends);
            let sags = orientations.map(|turn| {
                (turn * beam.axes * DVec3::X)
                    .cross(weight.gravity * (f64::from(weight.is_spread) * elements.sag(i)))
            });
            let half = weight.gravity * (beam.line_density() * length / 2.0);
            (strains, [[-force - half, start - sags[0]], [force - half, end + sags[1]]])
        };
        let (strains, loads): (Vec<_>, Vec<_>) =
            (0..fine.beams.len()).into_par_iter().with_min_len(512).map(evaluate).unzip();

        coarseness.into_iter().for_each(|own| own.add_strains(elements, geometry, &strains));
        for (beam, forces) in state.forces.iter_mut().enumerate() {
            let within = elements.of_beam(beam);
            for (end, (element, sign)) in
                [(within.start, -1.0), (within.end - 1, 1.0)].into_iter().enumerate()
            {
                let (node, load) = (fine.skeleton.beams[element][end] as usize, loads[element][end]);
                forces[end] =
                    load.map(|load| (orientations[node] * fine.beams[element].axes).inverse() * load * sign);
            }
        }
        state
    }

    /// The section at a share `along` of a beam's length. Deflection is cubic, and twist and stretch linear.
    pub fn place(&self, elements: &Elements, geometry: Geometry, beam: usize, along: f64) -> Placement {
        let within = elements.of_beam(beam);
        let scaled = along.clamp(0.0, 1.0) * within.len() as f64;
        let element = (within.start + scaled as usize).min(within.end - 1);
        let (t, span) = (scaled - (element - within.start) as f64, elements.fine.skeleton.span(element));
        let ends = elements.fine.skeleton.beams[element].map(|node| node as usize);
        let ([start, end], turns) =
            (ends.map(|node| self.positions[node]), ends.map(|node| self.rotations[node]));
        let (chord, axis) = (end - start, span.normalize());
        // The curve that leaves the chord with these excess slopes at its ends, and its derivative.
        let curve = |[a, b]: [DVec3; 2]| {
            let position = start + chord * t + (a * (1.0 - t) - b * t) * (t * (1.0 - t));
            (position, chord + a * ((1.0 - t) * (1.0 - 3.0 * t)) - b * (t * (2.0 - 3.0 * t)))
        };
        if geometry == Geometry::Linear {
            let strain = chord.dot(span) / span.length_squared() - 1.0;
            let (position, slope) = curve(turns.map(|turn| span * (1.0 + strain) + turn.cross(span) - chord));
            let theta = axis * turns[0].lerp(turns[1], t).dot(axis) + axis.cross(slope) / span.length();
            return Placement { position, turn: DMat3::IDENTITY + crossing(theta), strain };
        }
        let orientations = turns.map(DQuat::from_scaled_axis);
        let [first, second] = orientations.map(|orientation| orientation * axis);
        let length = chord.length() * (1.0 + first.distance_squared(second) / 24.0);
        let (between, strain) = (orientations[0].slerp(orientations[1], t), length / span.length() - 1.0);
        let (position, turn) = if geometry == Geometry::Exact {
            let (position, slope) = curve([first * length - chord, second * length - chord]);
            (position, DQuat::from_rotation_arc(between * axis, slope.normalize_or(between * axis)) * between)
        } else {
            // A fitted axis need not follow its tangents, so it takes only their curvature.
            let bow = (first - second) * (length / 2.0);
            (curve([bow, -bow]).0, between)
        };
        Placement { position, turn: DMat3::from_quat(turn), strain }
    }

    /// All of its numbers, to store.
    pub fn pack(&self) -> impl Iterator<Item = DVec3> {
        let (reactions, forces) = (self.reactions.as_flattened(), self.forces.as_flattened().as_flattened());
        self.positions.iter().chain(&self.rotations).chain(reactions).chain(forces).copied()
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(elements: &Elements, numbers: &[DVec3]) -> Self {
        let nodes = elements.fine.skeleton.nodes.len();
        let (reactions, forces) = numbers[2 * nodes..].as_chunks().0.split_at(elements.joints);
        let (positions, rotations) = (numbers[..nodes].into(), numbers[nodes..2 * nodes].into());
        Self { positions, rotations, reactions: reactions.into(), forces: forces.as_chunks().0.into() }
    }
}
