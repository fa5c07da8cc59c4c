//! A frame's joints among its elements: the parts that they link, their energy, and how far they have moved.

use flexure_geometry::Sets;
use flexure_solver::Assembly;
use glam::{BVec3, DQuat, DVec3};

use crate::energy::Members;
use crate::joint::Coupling;
use crate::law::Law;
use crate::{Elements, Freedom, Joint, Node, State};

/// Directions are one if the sine between them is below this.
const PARALLEL: f64 = 1e-5;

impl Elements {
    /// Each joint, with the node that is its beam's end.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (u32, &Joint)> + Clone {
        self.fine.joints.iter().enumerate().map(|(i, joint)| ((self.own_nodes + i) as u32, joint))
    }

    /// Those at one of the frame's own nodes.
    pub fn joints_at(&self, node: u32) -> impl Iterator<Item = (u32, &Joint)> + Clone {
        let [first, end] =
            [node, node + 1].map(|next| self.fine.joints.partition_point(|own| own.node < next));
        ((self.own_nodes + first) as u32..).zip(&self.fine.joints[first..end])
    }

    /// The beams' ends at a node that share what acts on its position, or on its rotation, and have one of their own.
    pub fn peers(&self, node: u32, is_turning: bool) -> impl Iterator<Item = u32> + Clone {
        self.joints_at(node)
            .filter(move |(_, joint)| joint.is_peer && (is_turning || joint.slides()))
            .map(|own| own.0)
    }

    /// The joint that a node is the beam's end of.
    pub fn joint_of(&self, node: u32) -> Option<&Joint> {
        self.fine.joints.get((node as usize).checked_sub(self.own_nodes)?)
    }

    /// The node whose position one has: its own, unless it only turns against another.
    pub fn leader(&self, node: u32) -> u32 {
        self.joint_of(node).filter(|joint| !joint.slides()).map_or(node, |joint| joint.node)
    }

    fn coupling(&self, joint: &Joint, linear: bool) -> Coupling {
        let length = self.of_beam(joint.beam).map(|element| self.length(element)).sum();
        Coupling::new(joint, self.beam(joint.beam), length, linear)
    }

    pub(crate) fn add_joints(
        &self,
        assembly: &mut Assembly,
        nodes: &[Node],
        held: impl Fn(u32) -> BVec3,
        linear: bool,
    ) {
        let acting = self.joints().filter(|(_, joint)| joint.slides() || !joint.is_ball());
        let all = acting.map(|(end, &joint)| (end, joint)).chain(self.spin_ties(held));
        let member = |(end, joint): (u32, Joint)| {
            ([joint.node, end].map(|node| nodes[node as usize]), self.coupling(&joint, linear))
        };
        assembly.add(Members::from_iter(all.map(member)));
    }

    /// A straight bar between balls could spin, which would leave the stiffness singular once for each bar of a truss.
    /// So each that no support has `held` keeps step with the neighbour that is least in line with it. Its other end
    /// stays free, so that takes no couple.
    fn spin_ties(&self, held: impl Fn(u32) -> BVec3) -> Vec<(u32, Joint)> {
        let (skeleton, mut parts) = (&self.fine.skeleton, Sets::new(self.fine.skeleton.nodes.len()));
        let firm = self.joints().filter(|(_, joint)| !joint.is_ball()).map(|(end, joint)| [end, joint.node]);
        skeleton.beams.iter().copied().chain(firm).for_each(|[a, b]| _ = parts.join(a, b));
        let parts = parts.leaders();
        // For each node, one of its elements; and for each part, the axis that it can spin about.
        let (mut elements, mut spins) = (vec![None; parts.len()], vec![None; parts.len()]);
        let axis = |element: usize| self.fine.beams[element].axes * DVec3::X;
        for (element, ends) in skeleton.beams.iter().enumerate() {
            let spin: &mut DVec3 = spins[parts[ends[0] as usize] as usize].get_or_insert(axis(element));
            let is_held = ends.iter().any(|&end| (*spin * DVec3::from(held(end))).length() > PARALLEL);
            *spin *= f64::from(!is_held && spin.cross(axis(element)).length() < PARALLEL);
            ends.iter().for_each(|&end| elements[end as usize] = Some(element));
        }
        let mut ties = std::collections::BTreeMap::<u32, (f64, u32, Joint)>::new();
        for alike in self.fine.joints.chunk_by(|a, b| a.node == b.node) {
            let ends = self.joints_at(alike[0].node).map(|(end, _)| end).chain([alike[0].node]);
            for (end, node) in ends.clone().flat_map(|end| ends.clone().map(move |other| (end, other))) {
                let part = parts[end as usize];
                let spin =
                    spins[part as usize].filter(|&spin| spin != DVec3::ZERO && part != parts[node as usize]);
                let Some((spin, element)) = spin.zip(elements[end as usize]) else { continue };
                let cosine = elements[node as usize].map_or(0.0, |other| axis(other).dot(spin).abs());
                if ties.get(&part).is_none_or(|best| cosine < best.0) {
                    let (axes, free) = (self.fine.beams[element].axes, Some(Freedom::LOOSE));
                    let freedoms = [None, free, free, None, None, None];
                    let joint = Joint {
                        node,
                        beam: self.beam_of(element),
                        axes,
                        freedoms,
                        is_peer: false,
                        firmness: None,
                    };
                    ties.insert(part, (cosine, end, joint));
                }
            }
        }
        ties.into_values().map(|(_, end, joint)| (end, joint)).collect()
    }

    /// Whether a motion of the nodes takes any joint toward a limit.
    pub fn meets_a_limit(&self, motion: &State) -> bool {
        let (moves, size) = (self.joint_moves(motion, true), self.fine.size());
        let rates = moves.iter().map(|[along, about]| [about.to_array(), (along / size).to_array()].concat());
        rates.zip(&self.fine.joints).flat_map(|(rates, joint)| rates.into_iter().zip(joint.freedoms)).any(
            |(rate, freedom)| {
                freedom.is_some_and(|own| {
                    rate.abs() > PARALLEL && own.limits[usize::from(rate > 0.0)].is_finite()
                })
            },
        )
    }

    /// How far each joint has moved along its axes, in metres, and turned about them, in radians.
    pub fn joint_moves(&self, state: &State, linear: bool) -> Vec<[DVec3; 2]> {
        let moves = |(end, joint): (u32, &Joint)| {
            let orientation = |node: usize| DQuat::from_scaled_axis(state.rotations[node]);
            let (strains, ..) =
                self.coupling(joint, linear).evaluate(&state.ends([joint.node, end], orientation));
            [&strains[3..], &strains[..3]].map(DVec3::from_slice)
        };
        self.joints().map(moves).collect()
    }
}
