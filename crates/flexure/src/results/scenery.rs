//! What there is to see of a moment, beside the model's own mesh.

use flexure_contact::Shape;
use flexure_frame::{Spread, State};
use flexure_geometry::{Bounds, best_motion};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Results;
use crate::model::{Dof, Fitted};
use crate::schedule::{Action, Obstacle, Schedule};
use crate::simulation::Snapshot;

/// About how many points show a load that is spread along beams.
const SPREAD_MARKS: f64 = 12.0;
/// Likewise a grip on a solid.
const GRIP_MARKS: usize = 30;
/// A sheet is in its fitted shape if no vertex is off by more than this share of its size.
const FITTED: f64 = 0.01;

/// Obstacles, cords, supports and loads, where they are at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scenery {
    /// The obstacles; and beside a sheet the beams, and the surface that it was fitted to.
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
    /// Each point of the scene's own, or none along a beam or on a solid, and where it is.
    pub points: Vec<(Option<Spot>, DVec3)>,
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
    /// A plate, a bore, the ground or a fitted surface, which would hide the model unless it is seen through.
    Flat,
}

impl Results {
    /// What stands around the model in a snapshot that belongs to a `frame`. The ground reaches a little
    /// beyond `around`.
    pub fn scenery(&self, frame: usize, snapshot: &Snapshot, around: [DVec3; 2]) -> Scenery {
        let chapter = self.chapter(frame);
        let is_timed = self.last() > 0 && frame <= self.end();
        let time = if is_timed { self.times()[frame] - chapter.time } else { chapter.schedule.clock.end };
        self.scenery_under(&chapter.schedule, time, snapshot, around)
    }

    /// Points about evenly along some elements.
    fn along(&self, state: &State, spread: &Spread) -> Vec<(Option<Spot>, DVec3)> {
        let elements = self.elements();
        let points = |&(element, share): &(usize, f64)| {
            let count = (SPREAD_MARKS * share * elements.length(element)).round().max(1.0);
            let ([from, to], beam) = (elements.shares(element), elements.beam_of(element));
            let places = (0..count as u32).map(move |i| from + (to - from) * (f64::from(i) + 0.5) / count);
            places.map(move |along| (None, state.place(elements, self.geometry, beam, along).position))
        };
        spread.iter().flat_map(points).collect()
    }

    /// The surface that the sheet was fitted to, while it has that shape. It would hide a loaded sheet's stresses.
    fn target(&self, sheet: &[DVec3]) -> Option<Piece> {
        let Fitted { fit, positions, .. } = self.model.fitted().filter(|_| !self.has_stresses())?;
        let (motion, target) =
            (best_motion(positions, sheet, &vec![1.0; positions.len()]), &fit.target.surface);
        let most = FITTED * fit.shape.bounds().diagonal();
        positions.iter().zip(sheet).all(|(&own, &at)| motion.transform_point3(own).distance(at) <= most).then(
            || Piece {
                kind: PieceKind::Flat,
                positions: target.positions.iter().map(|&own| motion.transform_point3(own)).collect(),
                triangles: target.triangles.clone(),
            },
        )
    }

    fn scenery_under(
        &self,
        schedule: &Schedule,
        time: f64,
        snapshot: &Snapshot,
        [min, max]: [DVec3; 2],
    ) -> Scenery {
        let mut scenery = Scenery::default();
        let spot = |dof: Dof| match dof {
            Dof::Vertex(vertex) => (Some(Spot::Vertex(vertex)), snapshot.sheet[vertex as usize]),
            Dof::Node(node) | Dof::Rotation(node) => {
                let own = self.elements().joint_of(node).map_or(node, |joint| joint.node);
                let spot = ((own as usize) < self.elements().own_nodes).then_some(Spot::Node(own));
                (spot, snapshot.state.as_ref().map_or(DVec3::ZERO, |state| state.positions[node as usize]))
            }
        };
        if let Some(state) = &snapshot.state {
            scenery.bones = self
                .elements()
                .fine
                .skeleton
                .beams
                .iter()
                .map(|ends| ends.map(|end| state.positions[end as usize]))
                .collect();
            scenery.nodes = state.positions[..self.elements().own_nodes].into();
            scenery.pieces.extend(self.sheet().map(|_| Piece {
                kind: PieceKind::Beams,
                positions: self.tubes().positions(self.elements(), state, self.geometry),
                triangles: self.tubes().triangles.clone(),
            }));
        }
        for jaws in schedule.obstacles.chunk_by(|a, b| a.number == b.number) {
            let (obstacle, moved) = (&jaws[0], snapshot.obstacle_moves[jaws[0].number]);
            let (mut positions, mut triangles) = obstacle.shown(Bounds { min, max });
            positions.iter_mut().for_each(|position| *position += moved);
            let is_flat = !matches!(obstacle.shape, Shape::Capsule(..)) && triangles.len() <= 2;
            if let (Shape::Ground(_, inward), 2..) = (&obstacle.shape, jaws.len()) {
                (positions, triangles) = Obstacle::bore_shown(jaws, moved.dot(*inward), Bounds { min, max });
            }
            scenery.pieces.push(Piece {
                kind: if is_flat { PieceKind::Flat } else { PieceKind::Solid },
                positions,
                triangles,
            });
        }
        scenery.pieces.extend(self.target(&snapshot.sheet));
        scenery.cords = schedule.cords.iter().map(|line| line.cord.path(|dof| spot(dof).1)).collect();
        let is_added = |vertex: u32| self.model.sheet().is_some_and(|sheet| sheet.is_added(vertex));
        let is_shown = |dof: Dof| !matches!(dof, Dof::Vertex(vertex) if is_added(vertex));
        // A grip on a solid shows as the surface that it holds.
        let marks = |dof: Dof| {
            let gripped =
                self.model.solid().zip(snapshot.state.as_ref()).and_then(|((filling, grips), state)| {
                    let (Dof::Node(node) | Dof::Rotation(node)) = dof else { return None };
                    let (turn, rest) = (
                        DQuat::from_scaled_axis(state.rotations[node as usize]),
                        grips.grips[node as usize].centre,
                    );
                    let points = grips.marks(&filling.solid, node, GRIP_MARKS).into_iter();
                    Some(Vec::from_iter(points.map(|own| (None, spot(dof).1 + turn * (own - rest)))))
                });
            gripped.filter(|own| !own.is_empty()).unwrap_or_else(|| vec![spot(dof)])
        };
        let handle = |action: &Action| Handle {
            key: action.key.clone(),
            value: action.track.at(time),
            points: match &snapshot.state {
                Some(state) if !action.spread.is_empty() => self.along(state, &action.spread),
                _ => action
                    .shares
                    .iter()
                    .filter(|own| is_shown(own.0))
                    .flat_map(|&(dof, _)| marks(dof))
                    .collect(),
            },
        };
        let hands = schedule.hands.iter().filter(|hand| hand.holds([time; 2]));
        let hands = hands.map(|hand| Handle {
            key: hand.key.clone(),
            value: hand.position(time),
            points: vec![spot(hand.on)],
        });
        scenery.supports = schedule.moves.iter().map(handle).chain(hands).collect();
        scenery.loads = schedule.forces.iter().chain(&schedule.couples).map(handle).collect();
        scenery
    }
}
