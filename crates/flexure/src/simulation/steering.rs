//! Changing what acts on a simulation between its steps.

use std::sync::Arc;

use glam::DVec3;

use super::Simulation;
use super::stage::{Course, Engine, Running};
use crate::Error;
use crate::drive::Action;
use crate::scene::Keyframe;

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

impl Running {
    fn steerable(&mut self) -> impl Iterator<Item = &mut Action> {
        let actions = Arc::make_mut(&mut self.actions);
        let props = actions
            .cords
            .iter_mut()
            .map(|line| &mut line.pull)
            .chain(actions.hands.iter_mut().map(|hand| &mut hand.path));
        actions
            .moves
            .iter_mut()
            .chain(&mut actions.forces)
            .chain(props)
            .chain(&mut self.aims.schedules)
            .chain(&mut self.aims.pressures)
    }

    /// The times at which the next step begins and ends.
    pub(super) fn next_step(&self) -> [f64; 2] {
        match &self.engine {
            Engine::Motion(motion) => [motion.time(), motion.time() + motion.time_step()],
            Engine::Statics(..) => [0, 1]
                .map(|ahead| self.actions.end() * ((self.done + ahead) as f64 / self.steps.max(1) as f64)),
        }
    }

    /// Makes these times corners of the drive.
    pub(super) fn add_corners(&mut self, times: [f64; 2]) {
        let corners = &mut Arc::make_mut(&mut self.actions).corners;
        for time in times.into_iter().filter(|&time| time > 0.0) {
            if let Err(place) = corners.binary_search_by(|corner| corner.total_cmp(&time)) {
                corners.insert(place, time);
            }
        }
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        if matches!(self.engine, Engine::Statics(_, Course::Curve(_))) {
            return Err("a curve chooses its own loads; use [static] to set them".into());
        }
        let (times, name) = (self.next_step(), key.rsplit('.').next().unwrap_or(key));
        let Some(action) = self.steerable().find(|action| action.key == key) else {
            let known = Vec::from_iter(self.steerable().map(|action| action.key.as_str()));
            return Err(format!(
                "it is not in this stage, which has [{}]; give its table a value to start with",
                known.join(", ")
            ));
        };
        let value = match (value, name) {
            (Value::Number(amount), "amount") if amount.abs() > 1.0 => {
                return Err("it must be from −1 to 1".into());
            }
            // Its y says that the creases have left their targets of the stage before.
            (Value::Number(amount), "amount") => DVec3::new(amount, 1.0, 0.0),
            (Value::Number(number), "pressure" | "pull") => DVec3::splat(number),
            (Value::Vector(_), "amount" | "pressure" | "pull") => return Err("it must be a number".into()),
            (Value::Vector(vector), _) => vector,
            (Value::Number(_), _) => return Err("it must be [x, y, z]".into()),
        };
        if !value.abs().cmple(DVec3::splat(1e30)).all() {
            return Err("it must be finite".into());
        }
        let held: DVec3 = action.blocks.iter().map(|&(_, axes)| axes).sum();
        if matches!(name, "move" | "turn") && (value.cmpne(DVec3::ZERO) & held.cmpeq(DVec3::ZERO)).any() {
            return Err("it uses an axis that this support does not hold, or that another holds first".into());
        }
        action.keyframes =
            vec![Keyframe { time: times[0], value: action.at(times[0]) }, Keyframe { time: times[1], value }];
        match &mut self.engine {
            Engine::Motion(_) => return Ok(()),
            Engine::Statics(_, Course::Fold(folding, _)) => {
                folding.steer();
                self.aims.pattern.take_if(|_| name != "amount");
            }
            Engine::Statics(..) => {}
        }
        self.add_corners(times);
        Ok(())
    }
}

impl Simulation {
    /// Makes one of the present stage's values reach `value` by the end of the next step, and stay there.
    /// Nothing is set up again. The key is as in the scene: `load.0.force`, `support.1.move`, `fold.amount`,
    /// `stage.1.crease.0.amount`, `obstacle.0.move`, `cord.0.pull` and so on.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.prepare()?;
        let running = self.running.as_mut().ok_or_else(|| "the scene has ended".to_string());
        running
            .and_then(|running| running.set(key, value.into()))
            .map_err(|problem| Error::Input(format!("cannot set `{key}`: {problem}")))
    }
}
