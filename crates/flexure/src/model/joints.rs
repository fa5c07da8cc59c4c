//! A scene's joints, on the ends of its beams.

use std::collections::BTreeMap;

use flexure_frame::Joint;
use flexure_geometry::Skeleton;
use glam::{DQuat, DVec3};

use super::select::Places;
use crate::scene::{self, Fault};

/// A later table outranks an earlier at the same end.
pub(super) fn joints(
    tables: &[scene::Joint],
    skeleton: &Skeleton,
    is_extracted: bool,
) -> Result<Vec<Joint>, Fault> {
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let (places, at_nodes) = (Places::of_skeleton(skeleton, is_extracted), skeleton.beams_at_nodes());
    let mut joints = BTreeMap::new();
    for (i, table) in tables.iter().enumerate() {
        let ends = ends(table, &places, &at_nodes).map_err(|fault| fault.under(format!("joint.{i}")))?;
        let axes =
            table.axis.map_or(DQuat::IDENTITY, |axis| DQuat::from_rotation_arc(DVec3::X, axis.normalize()));
        let (freedoms, is_peer) = (table.freedoms(), table.beams.is_none());
        joints.extend(ends.into_iter().map(|(node, beam)| {
            ((node, beam), Joint { node, beam, axes, freedoms, is_peer, firmness: None })
        }));
    }
    Ok(joints.into_values().collect())
}

/// Each node and beam that a table sets free of each other. Unless it names beams, the first stays with the node.
fn ends(table: &scene::Joint, places: &Places, at_nodes: &[Vec<usize>]) -> Result<Vec<(u32, usize)>, Fault> {
    let selector = table.selector();
    if selector.near.is_some_and(|point| places.between_nodes(point).is_some()) {
        return Err(Fault::new(
            "near",
            "this is between a beam's nodes; give the frame a node where it has a joint",
        ));
    }
    let nodes =
        if selector.is_empty() { (0..at_nodes.len() as u32).collect() } else { places.named(selector)? };
    let at = |node: u32| at_nodes[node as usize].iter().map(move |&beam| (node, beam));
    let Some(beams) = &table.beams else {
        let ends = Vec::from_iter(nodes.into_iter().flat_map(|node| at(node).skip(1)));
        let problem = "no two beams meet here; to let a beam turn on its support, give that a `hold`, or name it in `beams`";
        return if ends.is_empty() { Err(Fault::new("", problem)) } else { Ok(ends) };
    };
    let mut ends = BTreeMap::from_iter(beams.iter().map(|&beam| (beam as usize, Vec::new())));
    nodes
        .into_iter()
        .flat_map(at)
        .for_each(|end| ends.get_mut(&end.1).into_iter().for_each(|own| own.push(end)));
    match beams.iter().position(|&beam| ends[&(beam as usize)].is_empty()) {
        Some(i) => Err(Fault::new(
            format!("beams.{i}"),
            format!("beam {} has no end at this joint's nodes", beams[i]),
        )),
        None => Ok(ends.into_values().flatten().collect()),
    }
}
