//! A document's own rig: its joints, what they move, and their poses.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use serde_json::Value;

use super::numbers;

/// A node's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local {
    pub(super) scale: DVec3,
    pub(super) rotation: DQuat,
    pub(super) translation: DVec3,
}

impl Local {
    pub(super) const IDENTITY: Self =
        Self { scale: DVec3::ONE, rotation: DQuat::IDENTITY, translation: DVec3::ZERO };

    pub(super) fn of_node(node: &Value) -> Self {
        if let Some(matrix) = numbers(&node["matrix"]) {
            let (scale, rotation, translation) =
                DAffine3::from_mat4(DMat4::from_cols_array(&matrix)).to_scale_rotation_translation();
            let rotation = if rotation.is_finite() { rotation.normalize() } else { DQuat::IDENTITY };
            return Self { scale, rotation, translation };
        }
        Self {
            scale: numbers(&node["scale"]).map_or(DVec3::ONE, DVec3::from),
            rotation: numbers(&node["rotation"])
                .map_or(DQuat::IDENTITY, |q| DQuat::from_array(q).normalize()),
            translation: numbers(&node["translation"]).map_or(DVec3::ZERO, DVec3::from),
        }
    }

    pub(super) fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The same scale, turned and moved to a map. It stays as it is if a scale of zero leaves no way there.
    pub(super) fn placed(self, map: DAffine3) -> Self {
        let unscaled = map.matrix3 * DMat3::from_diagonal(self.scale.signum());
        let [x, y, z] = [0, 1, 2].map(|axis| unscaled.col(axis).normalize());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, z)).normalize();
        if map.is_finite() && rotation.is_finite() {
            Self { rotation, translation: map.translation, ..self }
        } else {
            self
        }
    }
}

/// A joint of a skin, or a node above one.
#[derive(Clone, Debug)]
pub struct Joint {
    /// The node's, or else its number.
    pub name: String,
    /// Its place among the armature's joints, which is an earlier one.
    pub parent: Option<usize>,
    /// From its own space to the scene's, before any animation.
    pub rest: DAffine3,
    /// The middle of the vertices that it moves, if it moves any.
    pub middle: Option<DVec3>,
    pub(super) node: usize,
    pub(super) local: Local,
    pub(super) is_in_skin: bool,
}

/// The joints of all of a document's skins. It is empty if there are none.
#[derive(Clone, Debug, Default)]
pub struct Armature {
    /// Parents come before their children.
    pub joints: Vec<Joint>,
    /// For each beam of the file's skeleton, the joint that turns it.
    pub bones: Vec<usize>,
    /// Each vertex, joint and weight, in the order of the vertices.
    pub weights: Vec<(u32, u32, f32)>,
}

impl Armature {
    /// The pose before any animation.
    pub fn rest(&self) -> Vec<Local> {
        self.joints.iter().map(|joint| joint.local).collect()
    }

    /// How a pose moves the space around each joint from rest, in the scene's axes.
    pub fn moves(&self, pose: &[Local]) -> Vec<DAffine3> {
        let mut placed: Vec<DAffine3> = Vec::with_capacity(pose.len());
        for (joint, local) in self.joints.iter().zip(pose) {
            placed.push(joint.parent.map_or(DAffine3::IDENTITY, |parent| placed[parent]) * local.matrix());
        }
        placed.iter().zip(&self.joints).map(|(&own, joint)| own * joint.rest.inverse()).collect()
    }

    /// Changes a pose so that joints make some such `moves`. One that has none keeps its place in its parent.
    pub fn follow(&self, mut pose: Vec<Local>, moves: &[Option<DAffine3>]) -> Vec<Local> {
        let mut placed: Vec<DAffine3> = Vec::with_capacity(pose.len());
        for ((joint, local), moved) in self.joints.iter().zip(&mut pose).zip(moves) {
            let above = joint.parent.map_or(DAffine3::IDENTITY, |parent| placed[parent]);
            if let Some(moved) = *moved {
                *local = joint.local.placed(above.inverse() * moved * joint.rest);
            }
            placed.push(above * local.matrix());
        }
        pose
    }
}
