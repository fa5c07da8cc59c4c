//! A frame with its beams cut into elements.

use std::ops::Range;

use flexure_solver::{Kind, System, Unknown};
use glam::{BVec3, DVec3};

use crate::energy::{Beams, Weight};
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
}

impl Elements {
    /// Cuts each beam so that about `across` elements would span the frame.
    pub fn even(frame: &Frame, across: usize) -> Self {
        let size = frame.size();
        Self::new(frame, frame.members().map(|(_, length)| across as f64 * length / size))
    }

    fn new(frame: &Frame, divisions: impl Iterator<Item = f64>) -> Self {
        let divisions = Vec::from_iter(divisions);
        Self::cut(frame, |_| Vec::new(), |beam, _| divisions[beam])
    }

    /// Cuts each beam at its stops, and each piece into the `divisions` for its beam and length.
    pub(crate) fn cut(
        frame: &Frame,
        stops: impl Fn(usize) -> Vec<DVec3>,
        divisions: impl Fn(usize, f64) -> f64,
    ) -> Self {
        let (mut fine, mut starts) = (Frame::default(), vec![0]);
        fine.skeleton.nodes.clone_from(&frame.skeleton.nodes);
        for (beam, &[mut from, last]) in frame.skeleton.beams.iter().enumerate() {
            let ([mut start, end], mut places) = (frame.skeleton.ends(beam), Vec::new());
            for stop in stops(beam).into_iter().chain([end]) {
                // The allowance keeps rounding from adding an element.
                let count =
                    ((divisions(beam, start.distance(stop)) - 1e-6).ceil() as usize).clamp(1, MOST_DIVISIONS);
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
        Self { fine, joints: frame.skeleton.nodes.len(), starts }
    }

    /// How many beams the original frame has.
    pub fn beams(&self) -> usize {
        self.starts.len() - 1
    }

    /// A beam's elements, from its start to its end.
    pub fn of_beam(&self, beam: usize) -> Range<usize> {
        self.starts[beam]..self.starts[beam + 1]
    }

    /// A finer cut, if any element is too long. `excess` gives an element's length over what it may be.
    pub(crate) fn refined(&self, frame: &Frame, excess: impl Fn(usize) -> f64) -> Option<Self> {
        let wanted = |beam: usize| {
            let (count, excess) =
                (self.of_beam(beam).len() as f64, self.of_beam(beam).map(&excess).fold(0.0, f64::max));
            // With some to spare, since a finer cut finds sharper peaks.
            if excess > 1.0 { count * (1.3 * excess).min(16.0) } else { count }
        };
        Some(Self::new(frame, (0..self.beams()).map(wanted))).filter(|finer| finer.starts != self.starts)
    }

    /// The beam that an element is in.
    pub fn beam_of(&self, element: usize) -> usize {
        self.starts.partition_point(|&start| start <= element) - 1
    }

    /// Where a block is, in the user's terms.
    pub fn describe(&self, block: u32) -> String {
        let inner = self.fine.skeleton.beams.iter().position(|ends| ends.contains(&(block / 2)));
        match inner.filter(|_| block as usize / 2 >= self.joints) {
            Some(element) => format!("in beam {}", self.beam_of(element)),
            None => format!("at node {}", block / 2),
        }
    }

    /// The masses of all blocks. Where nothing moves in time they only weigh motions against each other,
    /// and a rotation is given the inertia of an arm, so that it counts.
    pub fn masses(&self, dynamic: bool) -> Vec<f64> {
        let (arm, inertias) = (self.fine.size() / 10.0, self.fine.lumped(Beam::line_inertia));
        let pairs = self.fine.lumped(Beam::line_density).into_iter().zip(inertias);
        pairs.flat_map(|(mass, inertia)| [mass, if dynamic { inertia } else { mass * arm * arm }]).collect()
    }

    pub(crate) fn system(&self, held: &[BVec3], masses: &[f64], linear: bool, weight: Weight) -> System {
        let unknown = |(block, &mass): (usize, &f64)| Unknown {
            start: [self.fine.skeleton.nodes[block / 2], DVec3::ZERO][block % 2],
            mass,
            kind: [Kind::Position, Kind::Turn][block % 2],
            held: held.get(block).copied().unwrap_or(BVec3::FALSE),
        };
        let unknowns: Vec<Unknown> = masses.iter().enumerate().map(unknown).collect();
        System::new(&unknowns, vec![Box::new(Beams::new(&self.fine, linear, weight))])
    }

    /// Far below the square of the lowest angular frequency, which is at least that of a cantilever as
    /// weak as the weakest beam and as heavy as all. If the frame is `loose`, it is also above rounding.
    pub fn shift(&self, loose: bool) -> f64 {
        let members = self.fine.members();
        let reach = members.clone().map(|(_, length)| length).sum::<f64>().min(4.0 * self.fine.size());
        let weakest = members.clone().map(|(beam, _)| beam.weakest_bending()).fold(f64::MAX, f64::min);
        let highest = members.map(|(beam, length)| {
            let stiffness = beam.material.young * beam.section.area
                + 12.0 * beam.rigidities().max_element() / length.powi(2);
            stiffness / (beam.line_density() * length * length)
        });
        let floor = if loose { 1e-14 * highest.fold(0.0, f64::max) } else { 0.0 };
        (1e-3 * weakest / (self.fine.mass() * reach.powi(3))).max(floor)
    }
}
