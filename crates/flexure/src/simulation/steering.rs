//! Changing what acts on a simulation between its steps.

use std::sync::Arc;

use glam::{BVec3, DVec3};

use super::Simulation;
use super::stage::{Course, Engine, Stage};
use crate::error::Error;
use crate::schedule::{Amount, Schedule, Track};

/// What a key is [set](Simulation::set) to.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Value {
    /// An `amount`, a `pressure` or a `pull`.
    Number(f64),
    /// A `force`, a `couple`, a `move`, a `turn`, or where a hand is on its `path`.
    Vector(DVec3),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<DVec3> for Value {
    fn from(vector: DVec3) -> Self {
        Self::Vector(vector)
    }
}

/// Something that can be steered.
enum Control<'a> {
    /// With the axes that it can use.
    Vector(&'a mut Track<DVec3>, BVec3),
    Number(&'a mut Track<f64>),
    Amount(&'a mut Amount),
}

/// Each with its key.
fn controls(schedule: &mut Schedule) -> impl Iterator<Item = (String, Control<'_>)> {
    let Schedule {
        supports,
        cavity,
        moves,
        turns,
        obstacles,
        forces,
        couples,
        cords,
        hands,
        amounts,
        pressures,
        ..
    } = schedule;
    let turning = supports.iter().map(|own| if own.arms.is_empty() { BVec3::FALSE } else { own.turning });
    let supports = moves.iter_mut().map(|own| (own, BVec3::FALSE)).chain(turns.iter_mut().zip(turning)).map(
        |(own, turning)| {
            let held = own.shares.iter().map(|&(_, axes)| axes).sum::<DVec3>().cmpne(DVec3::ZERO) | turning;
            (own.key.clone(), Control::Vector(&mut own.track, held))
        },
    );
    // The jaws of a bore move only together.
    let obstacles =
        obstacles.chunk_by_mut(|a, b| a.number == b.number).filter(|own| own.len() == 1).flatten();
    let pumped =
        cavity.iter_mut().filter(|own| !own.added.is_still()).map(|own| (own.key.clone(), &mut own.added));
    let vectors = (obstacles.map(|own| (format!("{}.move", own.key), &mut own.movement)))
        .chain(forces.iter_mut().chain(couples).map(|own| (own.key.clone(), &mut own.track)))
        .chain(hands.iter_mut().map(|own| (own.key.clone(), &mut own.path)));
    let numbers = (cords.iter_mut().map(|own| (own.key.clone(), &mut own.pull)))
        .chain(pumped)
        .chain(pressures.iter_mut().map(|own| (own.key.clone(), &mut own.track)));
    supports
        .chain(vectors.map(|(key, track)| (key, Control::Vector(track, BVec3::TRUE))))
        .chain(numbers.map(|(key, track)| (key, Control::Number(track))))
        .chain(amounts.iter_mut().map(|own| (own.key.clone(), Control::Amount(own))))
}

impl Control<'_> {
    fn steer(self, times: [f64; 2], value: Value) -> Result<(), &'static str> {
        match (self, value) {
            (Self::Vector(..), Value::Number(_)) => return Err("it must be [x, y, z]"),
            (Self::Number(_) | Self::Amount(_), Value::Vector(_)) => return Err("it must be a number"),
            (Self::Amount(_), Value::Number(amount)) if amount.abs() > 1.0 => {
                return Err("it must be from −1 to 1");
            }
            (_, Value::Number(number)) if number.is_nan() || number.abs() > 1e30 => {
                return Err("it must be finite");
            }
            (_, Value::Vector(vector)) if !vector.abs().cmple(DVec3::splat(1e30)).all() => {
                return Err("it must be finite");
            }
            (Self::Vector(_, held), Value::Vector(vector)) if (vector.cmpne(DVec3::ZERO) & !held).any() => {
                return Err("it uses an axis that this support does not hold, or that another holds first");
            }
            (Self::Vector(track, _), Value::Vector(vector)) => track.steer(times, vector),
            (Self::Number(track), Value::Number(number)) => track.steer(times, number),
            (Self::Amount(own), Value::Number(amount)) => {
                own.track.steer(times, amount);
                own.departure.steer(times, 1.0);
            }
        }
        Ok(())
    }
}

impl Stage {
    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        if self.is_curve() {
            return Err("a curve chooses its own loads; use [static] to set them".into());
        }
        let (times, schedule) = (self.next_step(), Arc::make_mut(&mut self.driver.schedule));
        let Some((_, control)) = controls(schedule).find(|(own, _)| own == key) else {
            let known = Vec::from_iter(controls(schedule).map(|(key, _)| key)).join(", ");
            return Err(format!(
                "it is not in this stage, which has [{known}]; give its table a value to start with"
            ));
        };
        let is_amount = matches!(control, Control::Amount(_));
        control.steer(times, value)?;
        if let Engine::Statics(_, Course::Fold(fold)) = &mut self.engine {
            fold.folding.steer();
            fold.pattern.take_if(|_| !is_amount);
        }
        Ok(())
    }
}

impl Simulation {
    /// Makes one of the present stage's values reach `value` by the end of the next step, and stay there.
    /// Nothing is set up again. The key is as in the scene: `load.0.force`, `support.1.move`, `fold.amount`,
    /// `stage.1.crease.0.amount`, `obstacle.0.move`, `cord.0.pull` and so on.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.prepare()?;
        // It could not be run again on finer elements.
        (self.coarseness, self.survey, self.mesh_error) = (None, None, None);
        let stage = self.stage.as_mut().ok_or_else(|| "the scene has ended".to_string());
        stage
            .and_then(|stage| stage.set(key, value.into()))
            .map_err(|problem| Error::Input(format!("cannot set `{key}`: {problem}")))
    }
}
