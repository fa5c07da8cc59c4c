//! What there is to see of a moment, beside the model's own mesh.

use flexure_contact::Shape;
use flexure_geometry::Bounds;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::drive::{Action, Actions};
use crate::results::Content;
use crate::{Results, Snapshot};

/// Obstacles, cords, supports and loads, where they are at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scenery {
    /// The obstacles, and beside a sheet the beams.
    pub pieces: Vec<Piece>,
    /// The path of each cord.
    pub cords: Vec<Vec<DVec3>>,
    /// The supports, and the hands that hold on.
    pub supports: Vec<Handle>,
    /// The forces and couples.
    pub loads: Vec<Handle>,
    /// The two ends of each of a frame's elements.
    pub bones: Vec<[DVec3; 2]>,
    /// Its own nodes.
    pub nodes: Vec<DVec3>,
}

/// Where one of a scene's values acts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handle {
    /// Such as `support.0.move` or `load.1.force`.
    pub key: String,
    /// At this moment.
    pub value: DVec3,
    /// Each point, and where it is.
    pub points: Vec<(Spot, DVec3)>,
}

/// A point of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spot {
    /// Of its sheet.
    Vertex(u32),
    /// Of its frame.
    Node(u32),
}

/// Triangles that show something.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    /// What that is.
    pub kind: PieceKind,
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Their triangles.
    pub triangles: Vec<[u32; 3]>,
}

/// What a [`Piece`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PieceKind {
    /// Tubes around beams.
    Beams,
    /// An obstacle with a volume.
    Solid,
    /// A plate or the ground, which would hide the model unless it is seen through.
    Flat,
}

impl Results {
    /// What stands around the model in a snapshot that belongs to a `frame`. The ground reaches a little
    /// beyond `around`.
    pub fn scenery(&self, frame: usize, snapshot: &Snapshot, around: [DVec3; 2]) -> Scenery {
        let chapter = self.chapter(frame);
        let is_timed = self.last() > 0 && frame <= self.end();
        let time = if is_timed { self.times()[frame] - chapter.time } else { chapter.actions.end() };
        let mut scenery = self.scenery_under(&chapter.actions, time, snapshot, around);
        if chapter.content == Content::Modes {
            scenery.loads.clear();
        }
        scenery
    }

    fn scenery_under(
        &self,
        actions: &Actions,
        time: f64,
        snapshot: &Snapshot,
        [min, max]: [DVec3; 2],
    ) -> Scenery {
        let (mut scenery, first_node) = (Scenery::default(), self.model.first_node);
        let point = |block: u32| match block.checked_sub(first_node).zip(snapshot.state.as_ref()) {
            Some((block, state)) => state.positions[block as usize / 2],
            None => snapshot.sheet[block as usize],
        };
        if let Some(state) = &snapshot.state {
            scenery.bones = self
                .elements
                .fine
                .skeleton
                .beams
                .iter()
                .map(|ends| ends.map(|end| state.positions[end as usize]))
                .collect();
            scenery.nodes = state.positions[..self.elements.joints].into();
            scenery.pieces.extend(self.sheet().map(|_| Piece {
                kind: PieceKind::Beams,
                positions: self.tubes().positions(&self.elements, state, self.geometry),
                triangles: self.tubes().triangles.clone(),
            }));
        }
        for prop in &actions.obstacles {
            let (mut positions, triangles) = prop.shown(Bounds { min, max });
            positions.iter_mut().for_each(|position| *position += snapshot.obstacle_moves[prop.number]);
            let is_flat = !matches!(prop.shape, Shape::Capsule(..)) && triangles.len() <= 2;
            scenery.pieces.push(Piece {
                kind: if is_flat { PieceKind::Flat } else { PieceKind::Solid },
                positions,
                triangles,
            });
        }
        scenery.cords = actions.cords.iter().map(|line| line.cord.path(point)).collect();
        let spot = |block: u32| {
            block.checked_sub(first_node).map_or(Spot::Vertex(block), |block| Spot::Node(block / 2))
        };
        let handle = |action: &Action| Handle {
            key: action.key.clone(),
            value: action.at(time),
            points: action.blocks.iter().map(|&(block, _)| (spot(block), point(block))).collect(),
        };
        let supports = actions
            .moves
            .iter()
            .filter(|action| action.key.contains("support") && action.key.ends_with("move"));
        let hands = actions.hands.iter().filter(|hand| hand.way([time; 2]).is_some()).map(|hand| &hand.path);
        scenery.supports = supports.chain(hands).map(handle).collect();
        scenery.loads = actions.forces.iter().map(handle).collect();
        scenery
    }
}
