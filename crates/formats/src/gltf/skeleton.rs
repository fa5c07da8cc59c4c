//! A document's own skin: where it puts the vertices, and the skeleton that its joints make.

use std::collections::HashMap;
use std::ops::Range;

use flexure_geometry::Skeleton;
use glam::{DAffine3, DMat4, DVec3};
use serde_json::Value;

use super::read::Placed;
use super::{Armature, Document, Joint, Local, index, list, name};
use crate::ReadError;

/// The most nodes above one that are searched.
const DEEPEST: usize = 256;

/// What the skins say about each node.
pub(super) struct Bones<'a> {
    placed: &'a [Placed],
    is_joint: Vec<bool>,
    /// Whether it moves any vertex, and the vertices that it has most of.
    weighted: Vec<bool>,
    owned: Vec<Vec<usize>>,
    /// Each vertex, node and weight.
    weights: Vec<(u32, u32, f32)>,
}

impl<'a> Bones<'a> {
    pub fn new(placed: &'a [Placed]) -> Self {
        Self {
            placed,
            is_joint: vec![false; placed.len()],
            weighted: vec![false; placed.len()],
            owned: vec![Vec::new(); placed.len()],
            weights: Vec::new(),
        }
    }

    /// Each vertex's map to the world, if the primitive has a skin.
    pub fn bind(
        &mut self,
        document: &Document,
        skin: &Value,
        attributes: &Value,
        vertices: Range<usize>,
    ) -> Result<Option<Vec<DAffine3>>, ReadError> {
        let Some(skin) = index(skin)
            .map(|skin| &document.json["skins"][skin])
            .filter(|_| attributes.get("JOINTS_0").is_some())
        else {
            return Ok(None);
        };
        let unbind = skin
            .get("inverseBindMatrices")
            .map(|matrices| document.array::<16>(matrices))
            .transpose()?
            .unwrap_or_default();
        let joint = |(i, node): (usize, &Value)| {
            let (node, unbind) =
                (index(node)?, unbind.get(i).map_or(DMat4::IDENTITY, DMat4::from_cols_array));
            Some((node, DMat4::from((*self.placed.get(node)?)?.0) * unbind))
        };
        let joints: Option<Vec<_>> = list(&skin["joints"]).iter().enumerate().map(joint).collect();
        let joints = joints.ok_or_else(|| ReadError("a skin has a joint that is not in the scene".into()))?;
        joints.iter().for_each(|&(node, _)| self.is_joint[node] = true);

        let mut maps = vec![DMat4::ZERO; vertices.len()];
        for set in (0..).map_while(|set| {
            attributes.get(format!("JOINTS_{set}")).zip(attributes.get(format!("WEIGHTS_{set}")))
        }) {
            let influences = document.array::<4>(set.0)?.into_iter().zip(document.array::<4>(set.1)?);
            for ((map, vertex), (numbers, weights)) in maps.iter_mut().zip(vertices.clone()).zip(influences) {
                for (number, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                    let &(node, matrix) = joints.get(number as usize).ok_or_else(|| {
                        ReadError(format!("vertex {vertex} uses a joint that its skin lacks"))
                    })?;
                    *map += matrix * weight;
                    self.weighted[node] = true;
                    self.weights.push((vertex as u32, node as u32, weight as f32));
                    self.owned[node].extend((weight > 0.5).then_some(vertex));
                }
            }
        }
        let normalised = |map: DMat4| {
            if map.w_axis.w > 0.0 { DAffine3::from_mat4(map / map.w_axis.w) } else { DAffine3::IDENTITY }
        };
        Ok(Some(maps.into_iter().map(normalised).collect()))
    }

    /// A node, and those above it.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.placed[node]?.1).take(DEEPEST)
    }

    /// The skeleton and the armature, once all primitives are bound.
    pub fn finish(mut self, document: &Document, positions: &[DVec3]) -> (Skeleton, Armature) {
        if self.weights.is_empty() {
            return Default::default();
        }
        // A mesh with no skin, such as a sword in a hand, goes with the joint above it.
        let mut is_bound = vec![false; positions.len()];
        self.weights.iter().for_each(|own| is_bound[own.0 as usize] = true);
        for copy in &document.copies {
            let Some(joint) = self.lineage(copy.node).find(|&node| self.is_joint[node]) else { continue };
            let vertices = copy.primitives.iter().flat_map(|own| own.vertices.clone());
            self.weights
                .extend(vertices.filter(|&own| !is_bound[own]).map(|own| (own as u32, joint as u32, 1.0)));
        }
        self.weights.sort_by_key(|own| own.0);
        let mut sums = vec![(DVec3::ZERO, 0.0); self.placed.len()];
        for &(vertex, node, weight) in &self.weights {
            let (sum, weight) = (&mut sums[node as usize], f64::from(weight));
            *sum = (sum.0 + positions[vertex as usize] * weight, sum.1 + weight);
        }

        let (mut joints, mut places) = (Vec::new(), vec![None; self.placed.len()]);
        for last in (0..self.placed.len()).filter(|&node| self.is_joint[node]) {
            let new = std::iter::successors(Some(last), |&node| self.placed[node]?.1);
            for node in Vec::from_iter(new.take_while(|&node| places[node].is_none())).into_iter().rev() {
                let ((rest, parent), json) =
                    (self.placed[node].unwrap_or_default(), &document.json["nodes"][node]);
                places[node] = Some(joints.len());
                joints.push(Joint {
                    name: name((node, json)),
                    parent: parent.and_then(|parent| places[parent]),
                    rest,
                    middle: (sums[node].1 > 0.0).then(|| sums[node].0 / sums[node].1),
                    node,
                    local: Local::of_node(json),
                    is_in_skin: self.is_joint[node],
                });
            }
        }
        let place = |node: u32| places[node as usize].unwrap_or_default();

        // Welding numbers the beams anew, and keeps their ends.
        let loose = self.skeleton(positions);
        let key =
            |own: &Skeleton, beam: usize| own.ends(beam).map(|end| (end + 0.0).to_array().map(f64::to_bits));
        let starts: HashMap<_, _> =
            (0..loose.beams.len()).rev().map(|beam| (key(&loose, beam), loose.beams[beam][0])).collect();
        let skeleton = loose.welded();
        let bones = (0..skeleton.beams.len())
            .map(|beam| starts.get(&key(&skeleton, beam)).map_or(0, |&node| place(node)))
            .collect();
        self.weights.iter_mut().for_each(|own| own.1 = place(own.1) as u32);
        (skeleton, Armature { joints, bones, weights: self.weights })
    }

    /// A beam from each joint to the one above it. A root that only places the model is left out, with any handles that hang
    /// from it, and a last joint gets a further beam to the end of what it moves.
    fn skeleton(&self, positions: &[DVec3]) -> Skeleton {
        let nodes = self
            .placed
            .iter()
            .map(|placed| placed.map_or(DVec3::ZERO, |(to_world, _)| to_world.translation))
            .collect();
        let above = |node: usize| self.lineage(node).skip(1).find(|&node| self.is_joint[node]);
        let joints = || (0..self.placed.len()).filter(|&node| self.is_joint[node]);
        // Whether each moves any vertex, by itself or through those below it.
        let mut is_useful = vec![false; self.placed.len()];
        joints()
            .filter(|&node| self.weighted[node])
            .flat_map(|node| self.lineage(node))
            .for_each(|node| is_useful[node] = true);
        let [mut children, mut useful] = [(); 2].map(|()| vec![0; self.placed.len()]);
        for (node, parent) in joints().filter_map(|node| Some((node, above(node)?))) {
            children[parent] += 1;
            useful[parent] += usize::from(is_useful[node]);
        }
        let is_idle = |node: usize| self.lineage(node).all(|node| !self.weighted[node] && useful[node] <= 1);

        let beams = joints().filter_map(|node| {
            above(node).filter(|&parent| !is_idle(parent)).map(|parent| [parent as u32, node as u32])
        });
        let mut skeleton = Skeleton { nodes, beams: beams.collect() };
        for leaf in joints().filter(|&node| children[node] == 0 && !self.owned[node].is_empty()) {
            let offsets = self.owned[leaf].iter().map(|&vertex| positions[vertex] - skeleton.nodes[leaf]);
            let direction = offsets.clone().sum::<DVec3>().normalize_or_zero();
            let tip = skeleton.nodes[leaf]
                + direction * 0.9 * offsets.map(|offset| offset.dot(direction)).fold(0.0, f64::max);
            skeleton.beams.push([leaf as u32, skeleton.nodes.len() as u32]);
            skeleton.nodes.push(tip);
        }
        skeleton
    }
}
