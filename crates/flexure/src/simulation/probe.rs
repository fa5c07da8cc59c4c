//! The load and the displacement that a loading is plotted by.

use flexure_solver::View;
use glam::DVec3;

use super::driver::Driver;
use super::{Simulation, Step};
use crate::schedule::{Action, Schedule, Track};

/// What drives a stage. Each holds its place in its list.
#[derive(Clone, Copy)]
pub(super) enum Probe {
    Support(usize),
    Turn(usize),
    Obstacle(usize),
    Cord(usize),
    /// Of the cavity.
    Volume,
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
    /// The first support that moves or else turns, or obstacle that moves, or cord that is pulled; or else a volume
    /// that is added; or else the last force or pressure.
    pub fn new(schedule: &Schedule) -> Option<Self> {
        (schedule.moves.iter().position(|own| !own.track.is_still()).map(Self::Support))
            .or(schedule.turns.iter().position(|own| !own.track.is_still()).map(Self::Turn))
            .or(schedule.obstacles.iter().position(|own| !own.movement.is_still()).map(Self::Obstacle))
            .or(schedule.cords.iter().position(|own| !own.pull.is_still()).map(Self::Cord))
            .or(schedule.cavity.as_ref().filter(|own| !own.added.is_still()).map(|_| Self::Volume))
            .or(schedule.forces.len().checked_sub(1).map(Self::Force))
            .or(schedule.pressures.len().checked_sub(1).map(Self::Pressure))
    }

    /// Every support that moves or turns, and every force, with its key.
    fn choices(schedule: &Schedule) -> impl Iterator<Item = (Self, &str)> {
        let kinds = [
            (Self::Support as fn(_) -> _, &schedule.moves),
            (Self::Turn, &schedule.turns),
            (Self::Force, &schedule.forces),
        ];
        kinds.into_iter().flat_map(|(kind, actions)| {
            let acting = actions.iter().enumerate().filter(|(_, own)| !own.track.is_still());
            acting.map(move |(i, own)| (kind(i), own.key.as_str()))
        })
    }

    fn key(self, schedule: &Schedule) -> Option<String> {
        match self {
            Self::Support(i) => Some(schedule.moves[i].key.clone()),
            Self::Turn(i) => Some(schedule.turns[i].key.clone()),
            Self::Obstacle(i) => Some(format!("{}.move", schedule.obstacles[i].key)),
            Self::Cord(i) => Some(schedule.cords[i].key.clone()),
            Self::Volume => schedule.cavity.as_ref().map(|own| own.key.clone()),
            Self::Force(i) => Some(schedule.forces[i].key.clone()),
            Self::Pressure(i) => Some(schedule.pressures[i].key.clone()),
        }
    }

    /// Fills in a step's displacement, and its load. A cord has its pull and its tension, and whatever has no force the
    /// largest move. `walls` gives the couples of a sheet's clamps.
    pub fn read(
        self,
        view: View,
        driver: &Driver,
        walls: impl FnOnce() -> Vec<(usize, DVec3)>,
        step: &mut Step,
    ) {
        let (schedule, time) = (&driver.schedule, view.state.time);
        let moved = |block: u32| view.position(block) - view.system.start(block);
        let farthest = || driver.masses.iter().map(|own| moved(own.block).length()).reduce(f64::max);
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
            Self::Turn(i) => {
                let [_, couple] = driver.reaction(i, view, &driver.reactions(view), &walls());
                [step.angle, step.torque] = along(&schedule.turns[i].track, time, couple).map(Some);
                step.displacement = farthest();
            }
            Self::Obstacle(i) => {
                let (needed, all) = (view.needed_forces(), schedule.obstacles.iter().zip(&driver.obstacles));
                let jaws = all.filter(|(own, _)| own.number == schedule.obstacles[i].number);
                let each = jaws.map(|(own, &block)| along(&own.movement, time, needed[block as usize]));
                [step.displacement, step.force] =
                    each.reduce(|a, b| [a[0], a[1] + b[1]]).unwrap_or_default().map(Some);
            }
            Self::Volume => step.displacement = farthest(),
            Self::Cord(i) => {
                let (line, position) = (&schedule.cords[i], |dof| view.position(driver.block(dof)));
                [step.displacement, step.force] =
                    [line.pull.at(time), line.cord.tension(position, line.pull.at(time))].map(Some);
            }
            Self::Force(i) => [step.force, step.displacement] = summed(&schedule.forces[i], &moved).map(Some),
            Self::Pressure(i) => {
                step.displacement = farthest();
                step.pressure.get_or_insert(schedule.pressures[i].track.at(time));
            }
        }
    }
}

impl Simulation {
    /// The key whose displacement and load the steps of the present stage give, if they give any.
    pub fn followed(&self) -> Option<String> {
        let stage = self.stage.as_ref()?;
        stage.probe?.key(&stage.driver.schedule)
    }

    /// Makes the present stage follow the key that was asked for, if it has that.
    pub(crate) fn aim_probe(&mut self) {
        let Some((stage, wanted)) = self.stage.as_mut().zip(self.to_follow.as_ref()) else { return };
        let found = Probe::choices(&stage.driver.schedule).find(|own| own.1 == wanted);
        stage.probe = stage.probe.map(|usual| found.map_or(usual, |own| own.0));
    }
}
