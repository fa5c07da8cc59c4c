//! The way to a folded shape, found by opening it.
//!
//! Opening has no branch to choose. Its layers start with no gap, which a barrier cannot take, so it is done with no
//! contact. Played backwards, its angles then say when each crease must fold, and a sheet
//! with contact can often follow them.

use flexure_solver::{Accuracy, Pose, Unsettled};

use super::fingers::{Ramp, SOFT};
use super::frames::distance;
use super::{LEAST_STEPS, Plan};
use crate::guide::Guide;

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

impl Plan<'_> {
    /// Does some work with no contact, from a `pose` in which the edges have some `angles`, and goes back to the start.
    pub(super) fn opening<T>(&mut self, pose: &Pose, angles: &[f64], work: impl FnOnce(&mut Self) -> T) -> T {
        self.rewind();
        self.fingers.ramp = Some(Ramp::new([0.0, 1.0], [angles; 2]));
        self.fingers.place(self.statics, self.sheet, &Pose { is_guarded: false, ..pose.clone() }, 0.0);
        let outcome = self.unguarded(work);
        self.rewind();
        outcome
    }

    /// Takes the targets from some angles to others. Gives the poses that the sheet goes through.
    pub(super) fn open(&mut self, [from, to]: [&[f64]; 2]) -> Vec<Pose> {
        let (mut poses, begun) = (vec![self.statics.pose()], self.statics.time());
        self.fingers.ramp = Some(Ramp::new([begun, begun + 1.0], [from, to]));
        let steps =
            from.iter().zip(to).map(|(from, to)| ((to - from).abs() / STEP).ceil()).fold(1.0, f64::max);
        for time in (1..=steps as usize).map(|step| begun + step as f64 / steps) {
            // An illustration goes on from wherever a step that fails leaves it.
            _ = self.stride(SOFT, time, [1, MOST_STRIDES], &mut poses);
        }
        poses.split_off(1)
    }

    /// Lets a sheet of some firmness follow its targets at a time, in strides of some iterations each, and adds its
    /// poses.
    fn stride(
        &mut self,
        firmness: f64,
        time: f64,
        [iterations, most]: [usize; 2],
        poses: &mut Vec<Pose>,
    ) -> Result<(), Unsettled> {
        for _ in 0..most {
            self.fingers.lead(
                self.statics,
                self.sheet,
                firmness,
                time,
                Accuracy::Short(STRIDE, iterations),
            )?;
            poses.push(self.statics.pose());
            if distance(self.sheet, &poses[poses.len() - 2], &poses[poses.len() - 1])
                < STILL * self.statics.view().system.size()
            {
                break;
            }
        }
        Ok(())
    }

    /// The way, with no contact, from the fold's start to an `end` that has some `angles`. A sheet can knot itself as
    /// it opens, and then a sketch stands in, which strains it more but cannot knot.
    pub(super) fn way_to(&mut self, end: &Pose, angles: &[f64]) -> Vec<Pose> {
        let targets = self.targets[0].clone();
        let (mut way, is_knotted) = self.opening(end, angles, |plan| {
            plan.fingers.guide = Some(Guide::OPENING);
            (plan.open([angles, &targets]), plan.creases().farthest_off() > STEP)
        });
        way.reverse();
        if is_knotted {
            let sketch = self.pattern.sketch([&targets, angles], 2 * LEAST_STEPS);
            way = sketch.map_or(way, |own| {
                own.iter().map(|shape| self.sheet.fitted(self.sheet.pose(shape))).collect()
            });
        }
        way = [vec![self.sheet.start()], way, vec![end.clone()]].concat();
        self.sheet.steady(&mut way);
        way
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
            let (next, time) = (Vec::from_iter(next), self.statics.time() + 1.0);
            self.fingers.ramp = Some(Ramp::new([time - 1.0, time], [&targets, &next]));
            self.stride(LIMP, time, GUARDED, &mut poses)?;
            targets = next;
        }
        Ok((poses, targets))
    }
}
