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
        statics.system_mut().energy_mut::<Hinges>().into_iter().for_each(|hinges| hinges.expect(0.0));
        statics.restart(pose);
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
    /// The way, with no contact, from the fold's start to an `end` that has some `angles`. A sheet can knot itself as
    /// it opens, and then a sketch stands in, which strains it more but cannot knot.
    pub(super) fn way_to(&mut self, end: &Pose, angles: &[f64]) -> Result<Vec<Pose>, Halt> {
        let (mut opening, targets) = (Unfolding::new(self, end, angles)?, self.targets[0].clone());
        opening.fingers.guide = Some(OPENING);
        let mut way = Vec::from_iter(opening.open(self, [angles, &targets]).into_iter().skip(1).rev());
        if read(&opening.statics, Hinges::farthest_off) > STEP {
            let sketch = self.pattern.sketch([&targets, angles], 2 * LEAST_STEPS);
            way = sketch.map_or(way, |own| {
                own.iter().map(|shape| self.sheet.fitted(self.sheet.pose(shape))).collect()
            });
        }
        way = [vec![self.sheet.start()], way, vec![end.clone()]].concat();
        self.sheet.steady(&mut way);
        Ok(way)
    }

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
