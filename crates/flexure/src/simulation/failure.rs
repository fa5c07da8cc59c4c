//! Why a step failed, and how that is told.

use flexure_layers::Refusal;
use flexure_sheet::Halt;
use flexure_solver::{SpectrumError, StepFailure, Unsettled};
use glam::DVec3;

use super::{Simulation, creases};
use crate::error::Error;
use crate::numbers::{brief, rounded};

pub(super) enum Failure {
    Motion(StepFailure),
    Unsettled(Unsettled),
    Refused(Refusal),
    Spectrum(SpectrumError),
    /// Loads drive this free motion.
    Mechanism(String),
    Crushed {
        beam: usize,
        strain: f64,
    },
    /// A solid is turned inside out at this place of its rest shape.
    Inverted(DVec3),
    /// This beam is too coarse at the finest cut.
    Unresolved(usize),
}

impl From<StepFailure> for Failure {
    fn from(failure: StepFailure) -> Self {
        Self::Motion(failure)
    }
}

impl From<Unsettled> for Failure {
    fn from(unsettled: Unsettled) -> Self {
        Self::Unsettled(unsettled)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Unsettled(unsettled) => Self::Unsettled(unsettled),
            Halt::Refused(refusal) => Self::Refused(refusal),
        }
    }
}

impl Simulation {
    pub(super) fn explain(&self, failure: Failure) -> Error {
        let (plan, stage) = (&self.plans[self.begun - 1], self.stage.as_ref());
        let place = |block: u32| {
            stage.map_or(String::new(), |stage| self.bodies.describe(&self.model, &stage.driver, block))
        };
        let is_touching = stage.is_some_and(|stage| stage.view().state.contact.is_touching())
            || matches!(failure, Failure::Unsettled(Unsettled { is_guarded: true, .. }));
        let blocked = match is_touching {
            true if stage.is_some_and(|stage| stage.driver.obstacles.is_empty()) => {
                ". It is touching itself; with `contact = false` it would pass through"
            }
            true => ". It is touching, so check too that no support or obstacle is driven through another",
            false => "",
        };
        let message = match failure {
            Failure::Refused(refusal) => return self.scene.source.error(creases::refused(plan, refusal)),
            Failure::Spectrum(error) => error.to_string(),
            Failure::Mechanism(motion) => format!(
                "the model is a mechanism: {motion}, and the loads drive it. Add a support, or hold more axes of one"
            ),
            Failure::Crushed { beam, strain } => format!(
                "beam {beam} is crushed through itself, at a strain of {}%; check the loads against the stiffness",
                rounded(100.0 * strain)
            ),
            Failure::Inverted(place) => format!(
                "the solid is crushed through itself near {}; check the loads against the stiffness",
                brief(place, stage.map_or(1.0, |stage| stage.view().system.size()))
            ),
            Failure::Unresolved(beam) => format!(
                "beam {beam} bends or twists too sharply to resolve; check the loads against the stiffness"
            ),
            Failure::Unsettled(Unsettled { time, block, cause, .. }) => format!(
                "no equilibrium was found beyond {:.1}% of the way: {cause}, with the largest imbalance {}. Check the loads \
                 and moves against the stiffness{blocked}",
                100.0 * time / stage.map_or(1.0, |stage| stage.driver.schedule.clock.end),
                place(block),
            ),
            Failure::Motion(StepFailure { time, length, block, cause }) => format!(
                "step {} did not converge at t = {time:.6} s, even when cut to {length:.1e} s: {cause}, with the largest \
                 imbalance {}. Check the units of mass, stiffness and load; or loosen `tolerance`, or use `method = \"auto\"`{blocked}",
                self.steps + 1,
                place(block),
            ),
        };
        Error::Analysis {
            message: plan.stage.map_or(String::new(), |i| format!("stage {i}: ")) + &message,
            partial: None,
        }
    }
}
