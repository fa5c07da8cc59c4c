//! The force and displacement that a loading is plotted by.

use flexure_solver::{Drive, View};
use glam::DVec3;

use super::aims::Aims;
use super::bodies::Mass;
use crate::drive::Actions;

/// What drives a stage: its first support or obstacle that moves, or else its first cord that is pulled, or
/// else its last force, or else its last pressure. Each holds its place in its list.
#[derive(Clone, Copy)]
pub(super) enum Gauge {
    Move(usize),
    Cord(usize),
    Force(usize),
    Pressure(usize),
}

impl Gauge {
    pub fn new(actions: &Actions, aims: &Aims) -> Option<Self> {
        (actions.driving_move().map(Self::Move))
            .or(actions.cords.iter().position(|line| !line.pull.keyframes.is_empty()).map(Self::Cord))
            .or(actions.driving_force().map(Self::Force))
            .or(aims.pressures.len().checked_sub(1).map(Self::Pressure))
    }

    /// The displacement and the force along the direction of the largest value. For a cord, its pull and its
    /// tension; for a pressure, the largest move and that pressure.
    pub fn read(self, view: View, (actions, aims): (&Actions, &Aims), masses: &[Mass]) -> [f64; 2] {
        let moved = |block: u32| view.position(block) - view.system.at_start().position(block);
        match self {
            Self::Pressure(i) => [
                masses.iter().map(|mass| moved(mass.0).length()).fold(0.0, f64::max),
                aims.pressures[i].at(view.time).x,
            ],
            Self::Cord(i) => [actions.cords[i].pull.at(view.time).x, actions.cords[i].tension(view)],
            Self::Force(i) => {
                let [force, displacement] = actions.forces[i].measure(view.time, moved);
                [displacement, force]
            }
            Self::Move(i) => {
                let reactions = reactions(view, actions);
                actions.moves[i].measure(view.time, |block| reactions[block as usize])
            }
        }
    }
}

/// What holds each block where it is, beyond the loads.
pub(super) fn reactions(view: View, actions: &Actions) -> Vec<DVec3> {
    let mut reactions = view.needed_forces();
    actions.forces(view.time, &mut |block, force| reactions[block as usize] -= force);
    reactions
}
