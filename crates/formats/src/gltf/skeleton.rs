//! A document's own skin: where it puts the vertices, and the skeleton that its joints make.

use std::ops::Range;

use flexure_geometry::Skeleton;
use glam::{DAffine3, DMat4, DVec3};
use serde_json::Value;

use super::read::Placed;
use super::{Document, index, list};
use crate::ReadError;

/// What the skins say about each node.
pub(super) struct Bones<'a> {
    placed: &'a [Placed],
    is_joint: Vec<bool>,
    /// Whether it moves any vertex, and the vertices that it has most of.
    weighted: Vec<bool>,
    owned: Vec<Vec<usize>>,
}

impl<'a> Bones<'a> {
    pub fn new(placed: &'a [Placed]) -> Self {
        Self {
            placed,
            is_joint: vec![false; placed.len()],
            weighted: vec![false; placed.len()],
            owned: vec![Vec::new(); placed.len()],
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
                    self.owned[node].extend((weight > 0.5).then_some(vertex));
                }
            }
        }
        let normalised = |map: DMat4| {
            if map.w_axis.w > 0.0 { DAffine3::from_mat4(map / map.w_axis.w) } else { DAffine3::IDENTITY }
        };
        Ok(Some(maps.into_iter().map(normalised).collect()))
    }

    /// A beam from each joint to the one above it. A root that only places the model is left out, and a
    /// last joint gets a further beam to the end of what it moves.
    pub fn skeleton(&self, positions: &[DVec3]) -> Skeleton {
        let nodes = self
            .placed
            .iter()
            .map(|placed| placed.map_or(DVec3::ZERO, |(to_world, _)| to_world.translation))
            .collect();
        let parent = |&node: &usize| self.placed[node].and_then(|(_, parent)| parent);
        let above = |node: usize| {
            std::iter::successors(parent(&node), parent).take(256).find(|&node| self.is_joint[node])
        };
        let joints = || (0..self.placed.len()).filter(|&node| self.is_joint[node]);
        let mut children = vec![0; self.placed.len()];
        joints().filter_map(above).for_each(|parent| children[parent] += 1);
        let is_idle = |node: usize| {
            std::iter::successors(Some(node), |&node| above(node))
                .take(256)
                .all(|node| !self.weighted[node] && children[node] == 1)
        };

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
        skeleton.welded()
    }
}
