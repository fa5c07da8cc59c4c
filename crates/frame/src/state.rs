//! A deformed frame, and the forces in it.

use std::f64::consts::TAU;

use flexure_solver::{View, crossing};
use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::element::Element;
use crate::law::{Ends, Law};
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
    /// Likewise for each element.
    pub element_forces: Vec<[[DVec3; 2]; 2]>,
}

/// What acts along a frame's elements.
#[derive(Clone, Debug, Default)]
pub struct Loading {
    /// In m/s², where each element's weight is all at its nodes.
    pub lumped_gravity: DVec3,
    /// What is [spread](Elements::add_sag) along each, in N/m. It may be empty.
    pub spread: Vec<DVec3>,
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

/// Of something at both ends of each element, that at both ends of each beam.
fn at_beam_ends<T: Copy>(elements: &Elements, all: &[[T; 2]]) -> Vec<[T; 2]> {
    (0..elements.beams())
        .map(|beam| elements.of_beam(beam))
        .map(|own| [all[own.start][0], all[own.end - 1][1]])
        .collect()
}

impl State {
    /// The frame as it starts.
    pub fn at_rest(elements: &Elements) -> Self {
        let positions = elements.fine.skeleton.nodes.clone();
        Self {
            rotations: vec![DVec3::ZERO; positions.len()],
            positions,
            reactions: vec![[DVec3::ZERO; 2]; elements.own_nodes],
            forces: vec![[[DVec3::ZERO; 2]; 2]; elements.beams()],
            element_forces: vec![[[DVec3::ZERO; 2]; 2]; elements.fine.beams.len()],
        }
    }

    /// Reads a solver's blocks, and no forces.
    pub fn unloaded(elements: &Elements, (view, nodes): (View, &[Node]), geometry: Geometry) -> Self {
        let mut state = Self::at_rest(elements);
        for ((position, rotation), node) in state.positions.iter_mut().zip(&mut state.rotations).zip(nodes) {
            [*position, *rotation] = [node.position, node.rotation].map(|block| view.position(block));
            if geometry == Geometry::Exact {
                *rotation = unwound(view.orientation(node.rotation), *rotation);
            }
        }
        state
    }

    /// The same with the forces in the beams; reactions are for the caller to fill in. Adds the strains to any `coarseness`.
    pub fn read(
        elements: &Elements,
        (view, nodes): (View, &[Node]),
        geometry: Geometry,
        loading: &Loading,
        coarseness: Option<&mut Coarseness>,
    ) -> Self {
        let (fine, state, linear) =
            (&elements.fine, Self::unloaded(elements, (view, nodes), geometry), geometry != Geometry::Exact);
        let orientations = Vec::from_iter(
            nodes.iter().map(|node| if linear { DQuat::IDENTITY } else { view.orientation(node.rotation) }),
        );
        let evaluate = |i: usize| {
            let (beam, length, ends) = (
                &fine.beams[i],
                elements.length(i),
                state.ends(fine.skeleton.beams[i], |node| orientations[node]),
            );
            let (strains, _, [force, start, end]) = Element::new(beam, length, linear).evaluate(&ends);
            let spread = loading.spread.get(i).copied().unwrap_or_default();
            let sags = ends.orientations.map(|turn| (turn * elements.sag(i)).cross(spread));
            let half = (loading.lumped_gravity * beam.line_density() + spread) * (length / 2.0);
            let (forces, inverses) = (
                [[force + half, sags[0] - start], [force - half, end + sags[1]]],
                ends.orientations.map(|turn| (turn * beam.axes).inverse()),
            );
            (strains, [0, 1].map(|end| forces[end].map(|own| inverses[end] * own)))
        };
        let (strains, forces): (Vec<_>, Vec<_>) =
            (0..fine.beams.len()).into_par_iter().with_min_len(512).map(evaluate).unzip();
        let state = Self { forces: at_beam_ends(elements, &forces), element_forces: forces, ..state };
        coarseness.into_iter().for_each(|own| own.add_state(elements, geometry, &state, &strains));
        state
    }

    /// Two of its nodes, each with some `orientation`.
    pub(crate) fn ends(&self, nodes: [u32; 2], orientation: impl Fn(usize) -> DQuat) -> Ends {
        let nodes = nodes.map(|node| node as usize);
        let chord = self.positions[nodes[1]] - self.positions[nodes[0]];
        Ends { chord, turns: nodes.map(|node| self.rotations[node]), orientations: nodes.map(orientation) }
    }

    /// How far the load along an element moves its middle along y and z, beyond what its ends do: by bending, and by shear.
    /// A clamped span gives q L⁴ / 384 EI and q L² / 8 G Aₛ, and tension takes from the first.
    pub(crate) fn sag(&self, elements: &Elements, element: usize) -> [DVec2; 2] {
        let ([[first, _], [last, _]], length) = (self.element_forces[element], elements.length(element));
        let ([bending, shear], load) =
            (elements.fine.beams[element].stiffness_across(), (first - last).yz() * length);
        [
            load / (384.0 * bending / length.powi(2) + 9.6 * first.x.midpoint(last.x).max(0.0)),
            load / (8.0 * shear),
        ]
    }

    /// The section at a share `along` of a beam's length. Deflection is cubic, with the sag of any load along the
    /// element. Twist and stretch are linear.
    pub fn place(&self, elements: &Elements, geometry: Geometry, beam: usize, along: f64) -> Placement {
        let (element, t) = elements.locate(beam, along);
        let (own, span) = (&elements.fine.beams[element], elements.fine.skeleton.span(element));
        let ends = elements.fine.skeleton.beams[element].map(|node| node as usize);
        let ([start, end], turns) =
            (ends.map(|node| self.positions[node]), ends.map(|node| self.rotations[node]));
        let (chord, axis) = (end - start, span.normalize());
        let (arch, [bent, sheared]) = (t * (1.0 - t), self.sag(elements, element));
        let shares = own.bending_shares(span.length());
        // The curve that leaves the chord with these excess slopes at its ends, and the slope that its section has.
        let curve = |[a, b]: [DVec3; 2], turn: DQuat| {
            let across = |own_axes: DVec2| turn * own.axes * DVec3::new(0.0, own_axes.x, own_axes.y);
            // Shear takes its share of the S-shaped part, and does not turn the section.
            let shear = across(((turn * own.axes).inverse() * a.midpoint(b)).yz() * (1.0 - shares));
            let (a, b, sag) = (a - shear, b - shear, across((16.0 * arch * bent + 4.0 * sheared) * arch));
            let position = start + chord * t + (a * (1.0 - t) - b * t) * arch + sag;
            let slope = a * ((1.0 - t) * (1.0 - 3.0 * t)) - b * (t * (2.0 - 3.0 * t));
            (position, chord + slope + shear + across(32.0 * arch * (1.0 - 2.0 * t) * bent))
        };
        if geometry == Geometry::Linear {
            let strain = chord.dot(span) / span.length_squared() - 1.0;
            let (position, slope) =
                curve(turns.map(|turn| span * (1.0 + strain) + turn.cross(span) - chord), DQuat::IDENTITY);
            let theta = axis * turns[0].lerp(turns[1], t).dot(axis) + axis.cross(slope) / span.length();
            return Placement { position, turn: DMat3::IDENTITY + crossing(theta), strain };
        }
        let orientations = turns.map(DQuat::from_scaled_axis);
        let [first, second] = orientations.map(|orientation| orientation * axis);
        let length = chord.length() * (1.0 + first.distance_squared(second) / 24.0);
        let (between, strain) = (orientations[0].slerp(orientations[1], t), length / span.length() - 1.0);
        let (position, turn) = if geometry == Geometry::Exact {
            let (position, slope) = curve([first * length - chord, second * length - chord], between);
            (position, DQuat::from_rotation_arc(between * axis, slope.normalize_or(between * axis)) * between)
        } else {
            // A fitted axis need not follow its tangents, so it takes only their curvature.
            let bow = (first - second) * (length / 2.0);
            (curve([bow, -bow], between).0, between)
        };
        Placement { position, turn: DMat3::from_quat(turn), strain }
    }

    /// All of its numbers, to store.
    pub fn pack(&self) -> impl Iterator<Item = DVec3> {
        let (reactions, forces) =
            (self.reactions.as_flattened(), self.element_forces.as_flattened().as_flattened());
        self.positions.iter().chain(&self.rotations).chain(reactions).chain(forces).copied()
    }

    /// The inverse of [`Self::pack`].
    pub fn unpack(elements: &Elements, numbers: &[DVec3]) -> Self {
        let nodes = elements.fine.skeleton.nodes.len();
        let (reactions, forces) = numbers[2 * nodes..].as_chunks().0.split_at(elements.own_nodes);
        let (positions, rotations) = (numbers[..nodes].into(), numbers[nodes..2 * nodes].into());
        let element_forces = forces.as_chunks().0.to_vec();
        Self {
            positions,
            rotations,
            reactions: reactions.into(),
            forces: at_beam_ends(elements, &element_forces),
            element_forces,
        }
    }
}
