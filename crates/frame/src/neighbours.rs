//! What stands for a frame's elements in contact, and which of them are kept apart.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};

use crate::{Elements, Frame};

/// A rod that is bent double keeps 2 / π of the distance along it, so neighbours keep somewhat less.
const KEPT: f64 = 0.5;

/// An element as all within a radius of the strip between two rails, which may be one.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Hull {
    pub element: usize,
    pub beam: usize,
    /// For each rail, the way to it from each of the element's nodes, at rest.
    pub rails: [[DVec3; 2]; 2],
    pub radius: f64,
}

impl Elements {
    /// Those of all beams. At a beam's free end they stop short, so that their rounding ends where it does.
    pub fn hulls(&self) -> Vec<Hull> {
        let (skeleton, mut hulls) = (&self.fine.skeleton, Vec::with_capacity(self.fine.beams.len()));
        let mut counts = vec![0; skeleton.nodes.len()];
        let joined = self.joints().map(|(end, joint)| [end, joint.node]);
        skeleton.beams.iter().copied().chain(joined).flatten().for_each(|node| counts[node as usize] += 1);
        for beam in 0..self.beams() {
            let (own, within) = (self.beam(beam), self.of_beam(beam));
            let ((rails, radius), ends) =
                (own.section.stadium(), [skeleton.beams[within.start][0], skeleton.beams[within.end - 1][1]]);
            let span = skeleton.nodes[ends[1] as usize] - skeleton.nodes[ends[0] as usize];
            let [first, last] =
                ends.map(|end| f64::from(counts[end as usize] == 1) * (radius / span.length()).min(0.4));
            for element in within {
                let shares = self.shares(element);
                let kept = shares.map(|share| share.clamp(first, 1.0 - last));
                let rail = |at: DVec2| {
                    [0, 1].map(|i| own.axes * DVec3::new(0.0, at.x, at.y) + span * (kept[i] - shares[i]))
                };
                hulls.extend((kept[0] < kept[1]).then(|| Hull {
                    element,
                    beam,
                    rails: rails.map(rail),
                    radius,
                }));
            }
        }
        hulls
    }
}

/// How a frame's elements are related.
pub struct Neighbours {
    /// For each element, its beam's ends, and how far along the beam it is from each.
    ends: Vec<[(u32, f64); 2]>,
    /// Half of each one's greatest width, and the rigidly joined part that it is in.
    radii: Vec<f64>,
    parts: Vec<u32>,
    /// For each of the frame's nodes, those within a few widths along the beams, and how far. It is among them.
    near: Vec<Vec<(u32, f64)>>,
    /// Parts that have a joint between them, in both orders.
    linked: BTreeSet<[u32; 2]>,
}

impl Neighbours {
    /// The elements are those of the frame.
    pub fn new(frame: &Frame, elements: &Elements) -> Self {
        let (skeleton, at_nodes) = (&frame.skeleton, frame.skeleton.beams_at_nodes());
        let radii =
            Vec::from_iter(elements.fine.beams.iter().map(|beam| beam.section.half_axes().max_element()));
        let near = |node: usize| {
            let widest =
                at_nodes[node].iter().map(|&beam| radii[elements.of_beam(beam).start]).fold(0.0, f64::max);
            let (mut near, mut open) = (Vec::<(u32, f64)>::new(), vec![(node as u32, 0.0_f64)]);
            while let Some(nearest) = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)) {
                let (node, far) = open.swap_remove(nearest);
                if near.iter().all(|own| own.0 != node) {
                    near.push((node, far));
                    let onward = at_nodes[node as usize].iter().map(|&beam| {
                        (skeleton.beams[beam].iter().sum::<u32>() - node, far + skeleton.span(beam).length())
                    });
                    open.extend(onward.filter(|own| KEPT * own.1 < 2.0 * widest));
                }
            }
            near
        };
        let ends = |beam: usize| {
            let ([start, end], length) = (skeleton.beams[beam], skeleton.span(beam).length());
            let shares = elements.of_beam(beam).map(|element| elements.shares(element));
            shares.map(move |[from, to]| [(start, from * length), (end, (1.0 - to) * length)])
        };
        let (parts, _) = elements.fine.skeleton.pieces();
        let meeting = |node: u32| {
            elements.joints_at(node).map(|own| own.0).chain([node]).map(|own| parts[own as usize])
        };
        let pairs = frame.joints.chunk_by(|a, b| a.node == b.node).map(|alike| meeting(alike[0].node));
        let pairs = pairs.flat_map(|all| all.clone().flat_map(move |a| all.clone().map(move |b| [a, b])));
        Self {
            ends: (0..elements.beams()).flat_map(ends).collect(),
            near: (0..skeleton.nodes.len()).map(near).collect(),
            linked: pairs.filter(|[a, b]| a != b).collect(),
            parts: elements.fine.skeleton.beams.iter().map(|ends| parts[ends[0] as usize]).collect(),
            radii,
        }
    }

    /// The most that two elements keep of the distance that they start at. It is 1 for strangers. Those of one beam, or
    /// of two that meet, or of any that are near along the frame, overlap as they are built. Parts that a joint links
    /// keep nothing, since a linkage that is drawn in one plane is built in layers.
    pub fn kept(&self, [one, other]: [usize; 2]) -> f64 {
        if self.linked.contains(&[self.parts[one], self.parts[other]]) {
            return 0.0;
        }
        let reach = (self.radii[one] + self.radii[other]) / KEPT;
        let is_near = |(from, before): (u32, f64), (to, after): (u32, f64)| {
            from == to
                || self.near[from as usize]
                    .iter()
                    .any(|&(node, far)| node == to && before + far + after < reach)
        };
        let pairs = self.ends[one].iter().flat_map(|&a| self.ends[other].map(|b| (a, b)));
        if pairs.into_iter().any(|(a, b)| is_near(a, b) || is_near(b, a)) { KEPT } else { 1.0 }
    }
}
