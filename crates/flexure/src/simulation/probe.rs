//! The load and the displacement that a loading is plotted by.

use flexure_solver::View;
use glam::DVec3;

use super::Step;
use super::driver::Driver;
use crate::schedule::{Action, Schedule, Track};

/// What drives a stage. Each holds its place in its list.
#[derive(Clone, Copy)]
pub(super) enum Probe {
    Support(usize),
    Obstacle(usize),
    Cord(usize),
    Force(usize),
    Pressure(usize),
}

/// A track's value and another vector, both along the track's largest value.
fn along(track: &Track<DVec3>, time: f64, other: DVec3) -> [f64; 2] {
    let values = track.0.iter().map(|keyframe| keyframe.value);
    let largest =
        values.fold(DVec3::ZERO, |most, value| if value.length() > most.length() { value } else { most });
    [track.at(time), other].map(|vector| vector.dot(largest.normalize_or_zero()))
}

impl Probe {
    /// The first support or obstacle that moves, or else the first cord that is pulled, or else the last force, or else
    /// the last pressure.
    pub fn new(schedule: &Schedule) -> Option<Self> {
        (schedule.moves.iter().position(|own| !own.track.is_still()).map(Self::Support))
            .or(schedule.obstacles.iter().position(|own| !own.movement.is_still()).map(Self::Obstacle))
            .or(schedule.cords.iter().position(|own| !own.pull.is_still()).map(Self::Cord))
            .or(schedule.forces.len().checked_sub(1).map(Self::Force))
            .or(schedule.pressures.len().checked_sub(1).map(Self::Pressure))
    }

    /// Fills in a step's displacement, and its force or its pressure. A cord has its pull and its tension, and a pressure
    /// the largest move.
    pub fn read(self, view: View, driver: &Driver, step: &mut Step) {
        let (schedule, time) = (&driver.schedule, view.state.time);
        let moved = |block: u32| view.position(block) - view.system.start(block);
        let summed = |action: &Action, of_block: &dyn Fn(u32) -> DVec3| {
            along(
                &action.track,
                time,
                action.shares.iter().map(|&(dof, share)| of_block(driver.block(dof)) * share).sum(),
            )
        };
        match self {
            Self::Support(i) => {
                let reactions = driver.reactions(view);
                [step.displacement, step.force] =
                    summed(&schedule.moves[i], &|block| reactions[block as usize]).map(Some);
            }
            Self::Obstacle(i) => {
                let force = view.needed_forces()[driver.obstacles[i] as usize];
                [step.displacement, step.force] =
                    along(&schedule.obstacles[i].movement, time, force).map(Some);
            }
            Self::Cord(i) => {
                let (line, position) = (&schedule.cords[i], |dof| view.position(driver.block(dof)));
                [step.displacement, step.force] =
                    [line.pull.at(time), line.cord.tension(position, line.pull.at(time))].map(Some);
            }
            Self::Force(i) => [step.force, step.displacement] = summed(&schedule.forces[i], &moved).map(Some),
            Self::Pressure(i) => {
                step.displacement =
                    Some(driver.masses.iter().map(|own| moved(own.block).length()).fold(0.0, f64::max));
                step.pressure = Some(schedule.pressures[i].track.at(time));
            }
        }
    }
}
