//! The way to a folded shape, found by opening it.
//!
//! Opening has no branch to choose. Its layers start with no gap, which a barrier cannot take, so it is done with no
//! contact, on a system of its own. Played backwards, its angles then say when each crease must fold, and a sheet
//! with contact can often follow them.

use flexure_solver::{Care, Pose, Statics, System, Unsettled};

use super::fingers::{Fingers, OPENING, SOFT, read};
use super::frames::distance;
use super::{Folded, Halt, LEAST_STEPS, Plan, aim_hinges};
use crate::hinges::Hinges;

/// The most radians that a target moves in a step.
const STEP: f64 = 0.13;
/// At each step the sheet follows in strides of at most this share of its size, until it moves by less than the
/// second. A straight line between two poses then hardly strains it.
const STRIDE: f64 = 0.04;
const STILL: f64 = 0.008;
const MOST_STRIDES: usize = 40;
/// With contact, a stride is this many iterations, and a step has no more than this many strides.
const GUARDED: [usize; 2] = [5, 4];
/// The most times that a sheet is opened again because a crease had wound through itself.
const MOST_UNWINDINGS: usize = 8;
/// The firmness at which a sheet with contact gets its flaps past each other.
const LIMP: f64 = 5.0;
/// It is led to this share of the angles of the folded shape. A barrier needs room.
pub(super) const NEARLY: f64 = 0.95;

pub(super) struct Unfolding {
    pub statics: Statics,
    pub fingers: Fingers,
}

impl Unfolding {
    /// It starts from a `pose` in which the edges have some `angles`.
    pub fn new(plan: &Plan, pose: &Pose, angles: &[f64]) -> Result<Self, Halt> {
        let system = System::new(plan.sheet.unknowns, plan.sheet.mechanics.energies(plan.sheet.surface));
        let mut statics = Statics::new(system, plan.statics.settling()).map_err(Halt::TooLarge)?;
        aim_hinges(&mut statics, [0.0, 1.0], [angles; 2]);
        restart(&mut statics, pose);
        Ok(Self { statics, fingers: Fingers::new(plan.aim.strain) })
    }

    /// Takes the targets from some angles to others. Gives the pose that it starts in, and all that it goes through.
    pub fn open(&mut self, plan: &mut Plan, [from, to]: [&[f64]; 2]) -> Vec<Pose> {
        let mut poses = vec![self.statics.pose()];
        let begun = poses[0].time;
        aim_hinges(&mut self.statics, [begun, begun + 1.0], [from, to]);
        let steps =
            from.iter().zip(to).map(|(from, to)| ((to - from).abs() / STEP).ceil()).fold(1.0, f64::max);
        for time in (1..=steps as usize).map(|step| begun + step as f64 / steps) {
            // An illustration goes on from wherever a step that fails leaves it.
            _ = stride(
                &mut self.fingers,
                &mut self.statics,
                plan.sheet,
                (SOFT, time),
                [1, MOST_STRIDES],
                &mut poses,
            );
        }
        plan.fingers.work += std::mem::take(&mut self.fingers.work);
        poses
    }

    /// The way from the fold's start to where it is now, with its targets at some `angles`.
    pub fn way(mut self, plan: &mut Plan, angles: &[f64]) -> Vec<Pose> {
        let start = plan.targets[0].clone();
        self.fingers.guide = Some(OPENING);
        let mut poses = self.open(plan, [angles, &start]);
        for _ in 0..MOST_UNWINDINGS {
            if read(&self.statics, Hinges::farthest_off) > STEP {
                let pose = self.statics.pose();
                restart(&mut self.statics, &pose);
                poses.extend(self.open(plan, [&start; 2]));
            }
        }
        poses.push(plan.sheet.start());
        poses.reverse();
        plan.sheet.steady(&mut poses);
        poses
    }
}

/// Goes on from a pose, with each crease taken to be within half a turn of its target.
fn restart(statics: &mut Statics, pose: &Pose) {
    statics.system_mut().energy_mut::<Hinges>().into_iter().for_each(|hinges| hinges.expect(pose.time));
    statics.restart(pose);
}

/// Lets a sheet of some firmness follow its targets at a time, in strides of some iterations each, and adds its poses.
fn stride(
    fingers: &mut Fingers,
    statics: &mut Statics,
    sheet: Folded,
    (firmness, time): (f64, f64),
    [iterations, most]: [usize; 2],
    poses: &mut Vec<Pose>,
) -> Result<(), Unsettled> {
    for _ in 0..most {
        fingers.lead(statics, sheet, firmness, time, Care::Short(STRIDE, iterations))?;
        poses.push(statics.pose());
        if distance(sheet, &poses[poses.len() - 2], &poses[poses.len() - 1])
            < STILL * statics.view().system.size()
        {
            break;
        }
    }
    Ok(())
}

impl Plan<'_> {
    /// Leads the sheet, with contact, through the angles of a `way` that ends at some `angles`, until it is nearly
    /// there. Gives its poses from the start on, and the targets that it ends with.
    pub(super) fn follow(
        &mut self,
        way: &[Pose],
        angles: &[f64],
    ) -> Result<(Vec<Pose>, Vec<f64>), Unsettled> {
        let (mut poses, mut targets) = (vec![self.statics.pose()], self.targets[0].clone());
        for pose in self.sheet.spaced(way, 2 * LEAST_STEPS, |_| false) {
            let next = self.sheet.surface.edges.iter().zip(angles).map(|(edge, &end)| {
                let [least, most] = [0.01, NEARLY].map(|share| share * end);
                edge.fold_angle_near(&pose.blocks, end / 2.0).clamp(least.min(most), least.max(most))
            });
            let (next, time) = (Vec::from_iter(next), self.statics.view().time + 1.0);
            aim_hinges(self.statics, [time - 1.0, time], [&targets, &next]);
            stride(self.fingers, self.statics, self.sheet, (LIMP, time), GUARDED, &mut poses)?;
            targets = next;
        }
        Ok((poses, targets))
    }
}
