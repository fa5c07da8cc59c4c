//! Opening a sheet from a folded state.
//!
//! Its layers start with no gap, which a barrier cannot take. So this is a system of its own, in which they are
//! kept in order by [`Layering`] if the model is small enough.

use flexure_solver::{Care, Energy, Pose, Statics, System};

use super::fingers::{Fingers, SOFT};
use super::frames::distance;
use super::{Halt, Plan, aim_hinges};
use crate::hinges::Hinges;
use crate::{FoldedState, Layering};

/// The most panels whose layers are kept in order.
const MOST_LAYERED_PANELS: usize = 100;
/// The most radians that a target moves in a step.
const STEP: f64 = 0.13;
/// At each step the sheet follows by short solves, until one moves it less than this share of its size.
const STILL: f64 = 0.02;
const MOST_SOLVES: usize = 10;

pub(super) struct Unfolding {
    pub statics: Statics,
    pub fingers: Fingers,
}

impl Unfolding {
    /// It starts from a `pose` of the state, with its targets on their way there from the fold's start.
    pub fn new(plan: &Plan, state: &FoldedState, pose: &Pose) -> Result<Self, Halt> {
        let sheet = plan.sheet;
        let mut energies = sheet.mechanics.energies(sheet.surface);
        if plan.aim.has_contact && state.layers.is_ordered() && plan.pattern.panels() <= MOST_LAYERED_PANELS {
            let gap = sheet.mechanics.thickness();
            let stiffness = tune("K", 100.0) * sheet.mechanics.bending_force() / gap;
            energies.push(Box::new(Layering::new(&plan.pattern.surface, state, stiffness, gap * tune("G", 1.0))) as Box<dyn Energy>);
        }
        let statics = Statics::new(System::new(sheet.unknowns, energies), plan.statics.settling());
        let mut statics = statics.map_err(Halt::TooLarge)?;
        aim_hinges(&mut statics, [0.0, pose.time], [&plan.targets[0], &state.angles]);
        restart(&mut statics, pose);
        Ok(Self { statics, fingers: Fingers::new(plan.aim.strain) })
    }

    /// Takes the targets back to where they are at `time`. Gives the pose that it is `from`, and all that it goes through.
    pub fn open(&mut self, plan: &mut Plan, from: &Pose, time: f64) -> Vec<Pose> {
        let (sheet, mut poses) = (plan.sheet, vec![from.clone()]);
        let hinges = self.statics.view().system.energy::<Hinges>();
        let steps = (hinges.map_or(0.0, |own| own.sweep([from.time, time])) / STEP).ceil() as usize;
        let still = STILL * self.statics.view().system.size();
        for left in (0..steps).rev() {
            let time = time + (from.time - time) * left as f64 / steps as f64;
            for _ in 0..MOST_SOLVES {
                if self.fingers.lead(&mut self.statics, sheet, tune("F", SOFT), time, Care::Rough(STILL / 10.0, tune("I", 2.0) as usize)).is_err() {
                    break;
                }
                poses.push(Pose { is_guarded: false, ..self.statics.pose() });
                if distance(sheet, &poses[poses.len() - 2], &poses[poses.len() - 1]) < still {
                    break;
                }
            }
        }
        plan.fingers.work += std::mem::take(&mut self.fingers.work);
        poses
    }
}

pub(super) fn tune(name: &str, usual: f64) -> f64 {
    std::env::var(name).ok().and_then(|own| own.parse().ok()).unwrap_or(usual)
}

/// Leaps to a pose in which the creases are near their targets.
pub(super) fn restart(statics: &mut Statics, pose: &Pose) {
    statics.system_mut().energy_mut::<Hinges>().into_iter().for_each(|hinges| hinges.expect(pose.time));
    statics.restart(pose);
}
