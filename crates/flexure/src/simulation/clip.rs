//! A model that a clip drives: how it starts, and its muscles.

use flexure_frame::Muscles;
use flexure_solver::Assembly;
use glam::DVec3;

use super::bodies::Bodies;
use super::driver::Driver;
use crate::model::Model;

impl Bodies {
    /// In the first pose of the model's clip, if it has one.
    pub(super) fn posed(mut self, model: &Model) -> Self {
        if let Some((performance, elements)) = model.performance().zip(model.elements()) {
            let placed = performance.placed(elements, 0.0).into_iter();
            (self.positions, self.rotations) =
                placed.map(|(position, turn)| (position, (turn * turn.w.signum()).to_scaled_axis())).unzip();
        }
        self
    }

    /// Adds the muscles of a stage's clip. A motion that begins from rest begins at the clip's speed, and not with a jolt.
    pub(super) fn add_clip(&mut self, assembly: &mut Assembly, driver: &mut Driver) {
        let Some(clip) = &driver.schedule.clip else { return };
        let springs =
            clip.muscles.iter().map(|own| (own.0.map(|node| driver.nodes[node as usize].rotation), own.1));
        driver.muscles = (!clip.muscles.is_empty()).then(|| Muscles::add(assembly, springs.collect()));
        if self.velocities.is_empty() && !clip.velocities.is_empty() {
            self.velocities = vec![DVec3::ZERO; driver.own_blocks as usize];
            for (node, &[moving, turning]) in driver.nodes.iter().zip(&clip.velocities) {
                (self.velocities[node.position as usize], self.velocities[node.rotation as usize]) =
                    (moving, turning);
            }
        }
    }
}
