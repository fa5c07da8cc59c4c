//! What results keep of one moment.

use flexure_frame::State;
use glam::DVec3;

use crate::model::Model;

/// A model at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// A sheet's vertices, in the input's order.
    pub sheet: Vec<DVec3>,
    /// A frame's shape and forces.
    pub state: Option<State>,
    /// How far each obstacle has moved: the scene's own, and then each stage's. Zero outside its stage.
    pub obstacle_moves: Vec<DVec3>,
    /// The force that each puts on the model, in newtons.
    pub obstacle_forces: Vec<DVec3>,
    /// Likewise the tension in each cord.
    pub cord_tensions: Vec<f64>,
}

impl Snapshot {
    pub(crate) fn at_rest(model: &Model, sheet: Vec<DVec3>, state: Option<State>) -> Self {
        let zeros = vec![DVec3::ZERO; model.obstacles];
        Self {
            sheet,
            state,
            obstacle_moves: zeros.clone(),
            obstacle_forces: zeros,
            cord_tensions: vec![0.0; model.cords],
        }
    }

    pub(crate) fn pack(&self) -> impl Iterator<Item = DVec3> {
        let vectors = self.sheet.iter().chain(&self.obstacle_moves).chain(&self.obstacle_forces).copied();
        let tensions = self.cord_tensions.iter().map(|&tension| DVec3::splat(tension));
        vectors.chain(tensions).chain(self.state.iter().flat_map(State::pack))
    }

    pub(crate) fn unpack(model: &Model, mut sheet: Vec<DVec3>) -> Self {
        let rest = sheet.split_off(model.sheet().map_or(0, |sheet| sheet.surface.positions.len()));
        let (obstacles, rest) = rest.split_at(2 * model.obstacles);
        let (tensions, state) = rest.split_at(model.cords);
        Self {
            sheet,
            state: model.rig.as_ref().map(|rig| State::unpack(&rig.elements, state)),
            obstacle_moves: obstacles[..model.obstacles].into(),
            obstacle_forces: obstacles[model.obstacles..].into(),
            cord_tensions: tensions.iter().map(|tension| tension.x).collect(),
        }
    }
}
