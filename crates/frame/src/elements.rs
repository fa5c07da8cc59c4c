//! A frame with its beams cut into elements.

use std::ops::Range;

use flexure_solver::{Assembly, View};
use glam::{BVec3, DVec3};

use crate::element::Element;
use crate::energy::Members;
use crate::{Beam, Frame, Joint};

/// The most elements in one beam.
const MOST_DIVISIONS: usize = 2048;

/// A frame cut finer. Its nodes are the frame's, then the beam's end at each joint, and then those inside beams.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    /// The elements, as a frame of their own.
    pub fine: Frame,
    /// How many of the nodes are the original frame's.
    pub own_nodes: usize,
    /// Where each beam's elements start, and where the last one's end.
    starts: Vec<usize>,
    /// For each element, the share of its beam that lies before it.
    before: Vec<f64>,
    /// The elements to a metre that each beam was given at least.
    pub(crate) densities: Vec<f64>,
}

/// The solver's blocks of a node.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Node {
    pub position: u32,
    pub rotation: u32,
}

impl Elements {
    /// Cuts each beam at its `stops`, which are in order along it, and then into so many elements to a metre.
    pub fn new(frame: &Frame, stops: impl Fn(usize) -> Vec<DVec3>, densities: Vec<f64>) -> Self {
        let (mut fine, mut starts, mut before) =
            (Frame { joints: frame.joints.clone(), ..Frame::default() }, vec![0], Vec::new());
        let mut ends = frame.skeleton.beams.clone();
        fine.skeleton.nodes.clone_from(&frame.skeleton.nodes);
        for joint in &frame.joints {
            let end = usize::from(ends[joint.beam][1] == joint.node);
            ends[joint.beam][end] = fine.skeleton.nodes.len() as u32;
            fine.skeleton.nodes.push(frame.skeleton.nodes[joint.node as usize]);
        }
        fine.beams.reserve(frame.beams.len());
        for (beam, [mut from, last]) in ends.into_iter().enumerate() {
            let ([mut start, end], mut places) = (frame.skeleton.ends(beam), Vec::new());
            for stop in stops(beam).into_iter().chain([end]) {
                // The allowance keeps rounding from adding an element.
                let count = ((densities[beam] * start.distance(stop) - 1e-6).ceil() as usize)
                    .clamp(1, MOST_DIVISIONS);
                places.extend((1..count).map(|i| start.lerp(stop, i as f64 / count as f64)).chain([stop]));
                start = stop;
            }
            let first = fine.skeleton.nodes.len() as u32;
            fine.skeleton.nodes.extend(&places[..places.len() - 1]);
            for to in (first..fine.skeleton.nodes.len() as u32).chain([last]) {
                before.push(
                    1.0 - end.distance(fine.skeleton.nodes[from as usize])
                        / frame.skeleton.span(beam).length(),
                );
                fine.skeleton.beams.push([std::mem::replace(&mut from, to), to]);
                fine.beams.push(frame.beams[beam]);
            }
            starts.push(fine.beams.len());
        }
        Self { fine, own_nodes: frame.skeleton.nodes.len(), starts, before, densities }
    }

    /// How many beams the original frame has.
    pub fn beams(&self) -> usize {
        self.starts.len() - 1
    }

    /// A beam's elements, from its start to its end.
    pub fn of_beam(&self, beam: usize) -> Range<usize> {
        self.starts[beam]..self.starts[beam + 1]
    }

    /// What one of those beams is made of.
    pub fn beam(&self, beam: usize) -> &Beam {
        &self.fine.beams[self.starts[beam]]
    }

    /// The shares of its beam's length at which an element starts and ends.
    pub fn shares(&self, element: usize) -> [f64; 2] {
        [
            self.before[element],
            self.before.get(element + 1).copied().filter(|&next| next > self.before[element]).unwrap_or(1.0),
        ]
    }

    /// The element at a share of a beam's length, and the share of that element.
    pub(crate) fn locate(&self, beam: usize, along: f64) -> (usize, f64) {
        let within = self.of_beam(beam);
        let element = within.start + self.before[within].partition_point(|&own| own <= along).max(1) - 1;
        let [from, to] = self.shares(element);
        (element, ((along - from) / (to - from)).clamp(0.0, 1.0))
    }

    /// In metres.
    pub fn length(&self, element: usize) -> f64 {
        self.fine.skeleton.span(element).length()
    }

    /// The beam that an element is in.
    pub fn beam_of(&self, element: usize) -> usize {
        self.starts.partition_point(|&start| start <= element) - 1
    }

    /// Where one of their nodes is, in the user's terms.
    pub fn describe(&self, node: u32) -> String {
        let inner = self.fine.skeleton.beams.iter().position(|ends| ends.contains(&node));
        match inner.filter(|_| node as usize >= self.own_nodes + self.fine.joints.len()) {
            Some(element) => format!("in beam {}", self.beam_of(element)),
            None => format!("at node {}", self.joint_of(node).map_or(node, |joint| joint.node)),
        }
    }

    /// Each node's mass and moment of inertia. Where nothing moves in time they only weigh motions against each other,
    /// and a rotation is given the inertia of an arm, so that it counts.
    pub fn masses(&self, dynamic: bool) -> impl Iterator<Item = [f64; 2]> {
        let (arm, mut lumps) = (
            self.fine.size() / 10.0,
            [Beam::line_density, |own: &Beam| own.line_inertias().x].map(|own| self.fine.lumped(own)),
        );
        // A node whose beams all have joints would have none.
        for lumps in &mut lumps {
            for (end, &Joint { node, .. }) in self.joints() {
                lumps[node as usize] = lumps[node as usize].max(1e-6 * lumps[end as usize]);
            }
        }
        let [masses, inertias] = lumps;
        let pairs = masses.into_iter().zip(inertias);
        pairs.map(move |(mass, inertia)| [mass, if dynamic { inertia } else { mass * arm * arm }])
    }

    /// Adds their elastic energy and their joints', on the blocks of some `nodes`. Supports keep each from turning about
    /// the axes that are `held`.
    pub fn add_to(&self, assembly: &mut Assembly, nodes: &[Node], held: impl Fn(u32) -> BVec3, linear: bool) {
        let member = |((beam, length), ends): (_, &[u32; 2])| {
            (ends.map(|node| nodes[node as usize]), Element::new(beam, length, linear))
        };
        assembly.add(Members::from_iter(self.fine.members().zip(&self.fine.skeleton.beams).map(member)));
        if !self.fine.joints.is_empty() {
            self.add_joints(assembly, nodes, held, linear);
        }
    }

    /// The beam that is shortened the most, if any is by some `share`, and its axial strain.
    pub fn crushed(&self, view: View, nodes: &[Node], linear: bool, share: f64) -> Option<(usize, f64)> {
        let strain = |(element, ends): (usize, &[u32; 2])| {
            let ([start, end], span) =
                (ends.map(|node| nodes[node as usize]), self.fine.skeleton.span(element));
            let turned = |node: Node| if linear { span } else { view.orientation(node.rotation) * span };
            let (chord, axis) =
                (view.position(end.position) - view.position(start.position), turned(start) + turned(end));
            (element, chord.dot(axis.normalize_or_zero()) / span.length() - 1.0)
        };
        let crushed =
            self.fine.skeleton.beams.iter().enumerate().map(strain).filter(|&(_, strain)| strain <= -share);
        crushed.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(element, strain)| (self.beam_of(element), strain))
    }

    /// Far below the square of the lowest angular frequency, which is at least that of a cantilever as
    /// weak as the weakest beam and as heavy as all. If the frame is `loose`, it is also above rounding.
    /// So it is on a sheet of some mass, whose mesh can make a few elements very short.
    pub fn shift(&self, loose: bool, sheet: Option<f64>) -> f64 {
        let members = self.fine.members();
        let reach = members.clone().map(|(_, length)| length).sum::<f64>().min(4.0 * self.fine.size());
        let weakest = members.clone().map(|(beam, _)| beam.weakest_bending()).fold(f64::MAX, f64::min);
        let mass = self.fine.mass() + sheet.unwrap_or(0.0);
        let springs = members.map(|(beam, length)| {
            let force = beam.material.young * beam.section.area
                + 12.0 * beam.rigidities().max_element() / length.powi(2);
            (force / length, beam.line_density() * length)
        });
        let highest = match sheet {
            Some(_) => springs.map(|(stiffness, _)| stiffness).sum::<f64>() / mass,
            None => springs.map(|(stiffness, mass)| f64::from(loose) * stiffness / mass).fold(0.0, f64::max),
        };
        // A linkage may be held by its weight alone, or by springs, and so be far softer than its beams.
        let freedoms =
            self.fine.joints.iter().flat_map(|joint| joint.freedoms.into_iter().zip([2, 2, 2, 0, 0, 0]));
        let softer = freedoms
            .filter_map(|(own, power)| Some(own?.stiffness / reach.powi(power)))
            .filter(|&own| own > 0.0);
        let softest = softer
            .fold(weakest / reach.powi(3) * if self.fine.joints.is_empty() { 1.0 } else { 1e-3 }, f64::min);
        (1e-3 * softest / mass).max(1e-14 * highest)
    }
}
