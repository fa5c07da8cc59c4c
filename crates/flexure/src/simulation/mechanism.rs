//! What is said of a piece that supports leave free to move, and of joints that leave a linkage.

use flexure_frame::{Elements, State};
use flexure_solver::{LoosePiece, Mechanism, View};
use glam::DVec3;

use super::driver::Driver;
use crate::model::Model;

/// Of a motion whose greatest speed is about 1.
const STILL: f64 = 1e-4;

fn named(direction: DVec3) -> String {
    let unit = (direction.normalize() * 1e3).round() / 1e3 + 0.0;
    let axis = ["x", "y", "z"].into_iter().zip(unit.abs().to_array()).find(|&(_, share)| share == 1.0);
    axis.map_or(format!("({}, {}, {})", unit.x, unit.y, unit.z), |(name, _)| name.into())
}

/// Whether a piece has any of the sheet in it.
pub(super) fn has_sheet(model: &Model, piece: &LoosePiece) -> bool {
    model.sheet().is_some_and(|sheet| (piece.blocks[0] as usize) < sheet.leaders.len())
}

/// The piece's motion, by the user's vertex or node that it moves the most.
pub(super) fn describe(model: &Model, driver: &Driver, view: View, piece: &LoosePiece) -> String {
    let vertices = (0..model.sheet().map_or(0, |sheet| sheet.named_surface().positions.len() as u32))
        .map(|vertex| ("vertex", vertex, vertex));
    let joints = (0..).zip(&driver.nodes).take(model.rig.as_ref().map_or(0, |rig| rig.elements.own_nodes));
    let points = vertices.chain(joints.map(|(node, own)| ("node", node, own.position)));
    let mut points = points
        .filter(|point| piece.blocks.binary_search(&point.2).is_ok())
        .map(|(noun, index, block)| (noun, index, piece.motion.velocity(view.position(block))));
    let fastest =
        points.clone().reduce(|best, own| if own.2.length() > best.2.length() + STILL { own } else { best });
    let ((noun, index, velocity), spin) = (fastest.unwrap_or_default(), piece.motion.spin);
    let pivot = points
        .find(|point| point.2.length() <= STILL)
        .map_or(String::new(), |(noun, index, _)| format!(" through {noun} {index}"));
    match (spin.length() > STILL, velocity.length() > STILL) {
        (false, _) => format!("{noun} {index} is free to move along {}", named(velocity)),
        (true, true) => format!(
            "{noun} {index} is free to move along {}, as it turns about {}{pivot}",
            named(velocity),
            named(spin)
        ),
        (true, false) => format!("{noun} {index} is free to spin about {}", named(spin)),
    }
}

/// The motion of a frame's nodes in a mechanism.
pub(super) fn of_nodes(elements: &Elements, driver: &Driver, Mechanism { motion, .. }: &Mechanism) -> State {
    let (positions, rotations) = driver
        .nodes
        .iter()
        .map(|node| (motion[node.position as usize], motion[node.rotation as usize]))
        .unzip();
    State { positions, rotations, ..State::at_rest(elements) }
}

/// Such a motion, by the node that it moves the most, or else the joint that it turns the most.
pub(super) fn describe_linkage(elements: &Elements, motion: &State) -> String {
    let fastest = |all: &[DVec3], scale: f64| {
        let all = (0..).zip(all).map(|(node, own)| (node, own / scale));
        all.reduce(|best, own| if own.1.length() > best.1.length() + STILL { own } else { best })
            .unwrap_or_default()
    };
    match fastest(&motion.positions[..elements.own_nodes + elements.joints().len()], elements.fine.size()) {
        (node, velocity) if velocity.length() > STILL => {
            let node = elements.joint_of(node).map_or(node, |joint| joint.node);
            format!("the joints leave node {node} free to move along {}", named(velocity))
        }
        _ => {
            let (node, spin) = fastest(&motion.rotations, 1.0);
            format!("the joints leave a beam free to spin about {} {}", named(spin), elements.describe(node))
        }
    }
}
