//! What there is to see of a moment, beside the model's own mesh.

use flexure_contact::Shape;
use flexure_geometry::Bounds;
use glam::DVec3;

use crate::drive::Actions;
use crate::results::Content;
use crate::{Results, Snapshot};

/// Arrows for one load, at most.
const MOST_ARROWS: usize = 40;

/// Obstacles, cords, supports and loads, where they are at one moment.
#[derive(Clone, Debug, Default)]
pub struct Scenery {
    /// The obstacles, and beside a sheet the beams.
    pub pieces: Vec<Piece>,
    /// The path of each cord.
    pub cords: Vec<Vec<DVec3>>,
    /// The points that are held.
    pub supports: Vec<DVec3>,
    /// Where each force acts, and its load's total.
    pub forces: Vec<[DVec3; 2]>,
    /// Likewise for couples.
    pub couples: Vec<[DVec3; 2]>,
    /// The two ends of each of a frame's elements.
    pub bones: Vec<[DVec3; 2]>,
    /// Its own nodes.
    pub nodes: Vec<DVec3>,
}

/// Triangles that show something.
#[derive(Clone, Debug)]
pub struct Piece {
    /// What that is.
    pub kind: PieceKind,
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Their triangles.
    pub triangles: Vec<[u32; 3]>,
}

/// What a [`Piece`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
            scenery = Scenery { forces: Vec::new(), couples: Vec::new(), ..scenery };
        }
        scenery
    }

    pub(crate) fn scenery_under(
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
        scenery.supports =
            (0..).zip(&actions.held).filter(|(_, axes)| axes.any()).map(|(block, _)| point(block)).collect();
        scenery.supports.dedup();
        for load in actions.forces.iter().filter(|load| load.at(time) != DVec3::ZERO) {
            let arrows =
                if load.key.ends_with("couple") { &mut scenery.couples } else { &mut scenery.forces };
            let blocks = load.blocks.iter().step_by(load.blocks.len().div_ceil(MOST_ARROWS));
            arrows.extend(blocks.map(|&(block, _)| [point(block), load.at(time)]));
        }
        scenery
    }
}
