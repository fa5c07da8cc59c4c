//! A frame with its beams cut into elements.

use std::ops::Range;

use flexure_solver::{Assembly, View};
use glam::DVec3;

use crate::energy::Beams;
use crate::{Beam, Frame};

/// The most elements in one beam.
const MOST_DIVISIONS: usize = 2048;

/// A frame cut finer. Its nodes are the frame's, and then those inside beams.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    /// The elements, as a frame of their own.
    pub fine: Frame,
    /// How many of the nodes are the original frame's.
    pub joints: usize,
    /// Where each beam's elements start, and where the last one's end.
    starts: Vec<usize>,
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
        let (mut fine, mut starts) = (Frame::default(), vec![0]);
        fine.skeleton.nodes.clone_from(&frame.skeleton.nodes);
        for (beam, &[mut from, last]) in frame.skeleton.beams.iter().enumerate() {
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
                fine.skeleton.beams.push([std::mem::replace(&mut from, to), to]);
                fine.beams.push(frame.beams[beam]);
            }
            starts.push(fine.beams.len());
        }
        Self { fine, joints: frame.skeleton.nodes.len(), starts, densities }
    }

    /// How many beams the original frame has.
    pub fn beams(&self) -> usize {
        self.starts.len() - 1
    }

    /// A beam's elements, from its start to its end.
    pub fn of_beam(&self, beam: usize) -> Range<usize> {
        self.starts[beam]..self.starts[beam + 1]
    }

    pub(crate) fn length(&self, element: usize) -> f64 {
        self.fine.skeleton.span(element).length()
    }

    /// The beam that an element is in.
    pub fn beam_of(&self, element: usize) -> usize {
        self.starts.partition_point(|&start| start <= element) - 1
    }

    /// Where one of their nodes is, in the user's terms.
    pub fn describe(&self, node: u32) -> String {
        let inner = self.fine.skeleton.beams.iter().position(|ends| ends.contains(&node));
        match inner.filter(|_| node as usize >= self.joints) {
            Some(element) => format!("in beam {}", self.beam_of(element)),
            None => format!("at node {node}"),
        }
    }

    /// Each node's mass and moment of inertia. Where nothing moves in time they only weigh motions against each other,
    /// and a rotation is given the inertia of an arm, so that it counts.
    pub fn masses(&self, dynamic: bool) -> impl Iterator<Item = [f64; 2]> {
        let (arm, inertias) = (self.fine.size() / 10.0, self.fine.lumped(Beam::line_inertia));
        let pairs = self.fine.lumped(Beam::line_density).into_iter().zip(inertias);
        pairs.map(move |(mass, inertia)| [mass, if dynamic { inertia } else { mass * arm * arm }])
    }

    /// Adds their elastic energy, on the blocks of some `nodes`.
    pub fn add_to(&self, assembly: &mut Assembly, nodes: &[Node], linear: bool) {
        assembly.add(Beams::new(&self.fine, nodes, linear));
    }

    /// The beam that is crushed through itself the most, if any is, and its axial strain.
    pub fn crushed(&self, view: View, nodes: &[Node], linear: bool) -> Option<(usize, f64)> {
        let strain = |(element, ends): (usize, &[u32; 2])| {
            let ([start, end], span) =
                (ends.map(|node| nodes[node as usize]), self.fine.skeleton.span(element));
            let turned = |node: Node| if linear { span } else { view.orientation(node.rotation) * span };
            let (chord, axis) =
                (view.position(end.position) - view.position(start.position), turned(start) + turned(end));
            (element, chord.dot(axis.normalize_or_zero()) / span.length() - 1.0)
        };
        let crushed =
            self.fine.skeleton.beams.iter().enumerate().map(strain).filter(|&(_, strain)| strain <= -1.0);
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
        (1e-3 * weakest / (mass * reach.powi(3))).max(1e-14 * highest)
    }
}
