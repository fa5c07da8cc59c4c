//! What results keep of one moment.

use flexure_frame::State;
use flexure_sheet::Stress;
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
    /// Likewise the force of each support, and its couple about the middle of what it holds.
    pub support_reactions: Vec<[DVec3; 2]>,
    /// Of each triangle of a material, unless only its shape is found.
    pub stresses: Vec<Stress>,
    /// With those, the moment in each of the [creases](crate::Surface::creases), in N·m for each metre. It is
    /// positive if the crease is more of a valley than it would be at rest.
    pub crease_moments: Vec<f64>,
    /// What the curving of its panels adds to the angle between its two triangles, in radians.
    pub crease_slopes: Vec<f64>,
}

/// How many triangles have stresses, and how many creases have moments.
fn stressed(model: &Model) -> [usize; 2] {
    let sheet = model.sheet().filter(|_| model.has_stresses);
    sheet.map_or([0; 2], |sheet| [sheet.surface.triangles.len(), sheet.surface.creases().count()])
}

impl Snapshot {
    pub(crate) fn at_rest(model: &Model, sheet: Vec<DVec3>, state: Option<State>) -> Self {
        let (zeros, [triangles, creases]) = (vec![DVec3::ZERO; model.obstacles], stressed(model));
        Self {
            sheet,
            state,
            obstacle_moves: zeros.clone(),
            obstacle_forces: zeros,
            cord_tensions: vec![0.0; model.cords],
            support_reactions: vec![[DVec3::ZERO; 2]; model.supports],
            stresses: vec![Stress::default(); triangles],
            crease_moments: vec![0.0; creases],
            crease_slopes: vec![0.0; creases],
        }
    }

    pub(crate) fn pack(&self) -> impl Iterator<Item = DVec3> {
        let vectors = self.sheet.iter().chain(&self.obstacle_moves).chain(&self.obstacle_forces).copied();
        let numbers = self.cord_tensions.iter().map(|&own| DVec3::splat(own));
        let creases = self
            .crease_moments
            .iter()
            .zip(&self.crease_slopes)
            .map(|(&moment, &slope)| DVec3::new(moment, slope, 0.0));
        let stresses = self.stresses.iter().map(|own| DVec3::new(own.front, own.back, own.strain));
        let reactions = self.support_reactions.as_flattened().iter().copied();
        vectors
            .chain(numbers)
            .chain(creases)
            .chain(stresses)
            .chain(reactions)
            .chain(self.state.iter().flat_map(State::pack))
    }

    pub(crate) fn unpack(model: &Model, mut sheet: Vec<DVec3>) -> Self {
        let rest = sheet.split_off(model.sheet().map_or(0, |sheet| sheet.surface.positions.len()));
        let (obstacles, rest) = rest.split_at(2 * model.obstacles);
        let ((tensions, rest), [triangles, creases]) = (rest.split_at(model.cords), stressed(model));
        let (moments, rest) = rest.split_at(creases);
        let (stresses, rest) = rest.split_at(triangles);
        let (reactions, state) = rest.split_at(2 * model.supports);
        Self {
            sheet,
            state: model.rig.as_ref().map(|rig| State::unpack(&rig.elements, state)),
            obstacle_moves: obstacles[..model.obstacles].into(),
            obstacle_forces: obstacles[model.obstacles..].into(),
            cord_tensions: tensions.iter().map(|tension| tension.x).collect(),
            support_reactions: reactions.as_chunks().0.into(),
            stresses: stresses
                .iter()
                .map(|own| Stress { front: own.x, back: own.y, strain: own.z })
                .collect(),
            crease_moments: moments.iter().map(|moment| moment.x).collect(),
            crease_slopes: moments.iter().map(|moment| moment.y).collect(),
        }
    }
}
