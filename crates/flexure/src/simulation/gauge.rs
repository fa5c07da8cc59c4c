//! The force and displacement that a loading is plotted by.

use flexure_solver::{Drive, View};
use glam::DVec3;

use super::aims::Aims;
use crate::drive::{Action, Actions};

/// What drives a stage: its first support that moves, or else its last force, or else its last pressure.
pub(super) enum Gauge {
    Move(Action),
    Force(Action),
    Pressure(Action),
}

impl Gauge {
    pub fn new(actions: &Actions, aims: &Aims) -> Option<Self> {
        let moved = actions.moves.first().cloned().map(Self::Move);
        moved.or(actions.forces.last().cloned().map(Self::Force)).or(aims
            .pressures
            .last()
            .cloned()
            .map(Self::Pressure))
    }

    /// The displacement and the force along the direction of the largest value. For a pressure, the largest
    /// move and that pressure. `start` is where the vertices were as the stage began.
    pub fn read(&self, view: View, actions: &Actions, start: impl Iterator<Item = (u32, DVec3)>) -> [f64; 2] {
        let (Self::Move(action) | Self::Force(action) | Self::Pressure(action)) = self;
        let values = action.keyframes.iter().map(|keyframe| keyframe.value);
        let direction = values
            .fold(DVec3::ZERO, |most, value| if value.length() > most.length() { value } else { most })
            .normalize_or_zero();
        let (own, moves) =
            (action.at(view.time), start.map(|(vertex, start)| (vertex, view.position(vertex) - start)));
        let along = |vectors: &[DVec3]| {
            action.blocks.iter().map(|&(block, share)| (vectors[block as usize] * share).dot(direction)).sum()
        };
        match self {
            Self::Pressure(_) => [moves.map(|(_, moved)| moved.length()).fold(0.0, f64::max), own.x],
            Self::Force(_) => {
                let mut all = vec![DVec3::ZERO; actions.held.len()];
                moves.for_each(|(vertex, moved)| all[vertex as usize] = moved);
                [along(&all), own.dot(direction)]
            }
            Self::Move(_) => {
                let mut reactions = view.needed_forces();
                actions.forces(view.time, &mut |block, force| reactions[block as usize] -= force);
                [own.dot(direction), along(&reactions)]
            }
        }
    }
}
