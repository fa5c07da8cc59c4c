//! Making a smooth animation of poses that were found apart.

use flexure_geometry::best_motion;
use flexure_solver::{Kind, Pose};
use glam::{DAffine3, DQuat, DVec3};

use super::Folded;

/// How much more a held vertex counts in a fit.
const HELD: f64 = 1e6;
/// A fit that leaves held vertices within this share of the sheet's size suits their supports.
const FITS: f64 = 1e-3;

/// The farthest that a vertex moves between two poses.
pub(super) fn distance(sheet: Folded, from: &Pose, to: &Pose) -> f64 {
    let pairs = from.blocks.iter().zip(&to.blocks).take(sheet.surface.positions.len());
    pairs.map(|(from, to)| from.distance(*to)).fold(0.0, f64::max)
}

pub(super) fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    Pose {
        blocks: from.blocks.iter().zip(&to.blocks).map(|(from, to)| from.lerp(*to, share)).collect(),
        elastic_energy: from.elastic_energy + (to.elastic_energy - from.elastic_energy) * share,
        error: 0.0,
        is_guarded: false,
    }
}

impl Folded<'_> {
    /// The vertices that are held, in any way.
    fn supported(&self) -> impl Iterator<Item = usize> {
        let used = self.surface.used();
        (0..used.len()).filter(move |&vertex| used[vertex] && self.unknowns[vertex].held.any())
    }

    /// How much each vertex counts in a fit.
    fn weights(&self) -> Vec<f64> {
        let mut weights = self.mechanics.masses(self.surface);
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        self.supported().for_each(|vertex| weights[vertex] = HELD * mean);
        weights
    }

    /// The pose of flat panels with their vertices at some positions.
    pub(super) fn pose(&self, positions: &[DVec3]) -> Pose {
        let blocks = positions.iter().copied().chain(self.mechanics.flat_blocks(self.surface, positions));
        Pose { blocks: blocks.collect(), ..Pose::default() }
    }

    fn shift(&self, pose: &mut Pose, motion: DAffine3) {
        for (block, unknown) in pose.blocks.iter_mut().zip(self.unknowns) {
            match unknown.kind {
                Kind::Position => *block = motion.transform_point3(*block),
                Kind::Director => *block = motion.transform_vector3(*block),
                _ => {}
            }
        }
    }

    /// A pose, moved as a whole to be as near as it can to where the sheet starts.
    pub(super) fn fitted(&self, mut pose: Pose) -> Pose {
        let motion = best_motion(&pose.blocks, &self.surface.positions, &self.weights());
        self.shift(&mut pose, motion);
        pose
    }

    /// The same, on its supports. Gives `None` if it cannot keep to them.
    pub(super) fn seated(&self, pose: Pose) -> Option<Pose> {
        let (start, mut pose) = (&self.surface.positions, self.fitted(pose));
        let near = FITS * self.surface.bounds().diagonal();
        for vertex in self.supported() {
            let held = DVec3::select(self.unknowns[vertex].held, start[vertex], pose.blocks[vertex]);
            (std::mem::replace(&mut pose.blocks[vertex], held).distance(held) <= near).then_some(())?;
        }
        Some(pose)
    }

    /// Takes the drift out of the poses of a sheet that nothing holds. The first and the last stay where they are.
    /// Each is fitted to the one after it, and what the first is then off by is shared out.
    pub(super) fn steady(&self, poses: &mut [Pose]) {
        if self.supported().next().is_some() {
            return;
        }
        let (weights, first, last) = (self.weights(), poses[0].clone(), poses.len() - 1);
        let fit = |from: &Pose, to: &Pose| best_motion(&from.blocks, &to.blocks, &weights);
        for i in (0..last).rev() {
            let motion = fit(&poses[i], &poses[i + 1]);
            self.shift(&mut poses[i], motion);
        }
        let centre = first.blocks.iter().zip(&weights).map(|(p, w)| p * w).sum::<DVec3>()
            / weights.iter().sum::<f64>();
        let (turn, gone) = (DQuat::from_mat3(&fit(&poses[0], &first).matrix3), self.distances(poses));
        for (pose, share) in
            poses.iter_mut().zip(gone.iter().map(|own| own / gone[last].max(f64::MIN_POSITIVE))).take(last)
        {
            let turn = turn.slerp(DQuat::IDENTITY, share);
            self.shift(pose, DAffine3::from_rotation_translation(turn, centre - turn * centre));
        }
    }

    /// How far it is along some poses to each.
    fn distances(&self, poses: &[Pose]) -> Vec<f64> {
        let mut gone = vec![0.0];
        poses.windows(2).for_each(|two| gone.push(gone[gone.len() - 1] + distance(*self, &two[0], &two[1])));
        gone
    }

    /// A `count` of poses after the first, evenly spaced along the way through them all. In place of one that
    /// `crosses`, the nearer of the two around it is taken if contact kept that clear. Where it did not keep the end
    /// clear, that is done only if it makes no pause.
    pub(super) fn spaced(
        &self,
        poses: &[Pose],
        count: usize,
        mut crosses: impl FnMut(&Pose) -> bool,
    ) -> Vec<Pose> {
        let (gone, last) = (self.distances(poses), poses.len() - 1);
        let pose = |nth: usize| {
            let wanted = gone[last] * nth as f64 / count as f64;
            let next = gone.partition_point(|&own| own < wanted).clamp(1, last);
            let share = (wanted - gone[next - 1]) / (gone[next] - gone[next - 1]).max(f64::MIN_POSITIVE);
            let (pose, nearer) =
                (between(&poses[next - 1], &poses[next], share), next - usize::from(share < 0.5));
            let is_near =
                poses[last].is_guarded || (gone[nearer] - wanted).abs() < 0.45 * gone[last] / count as f64;
            if is_near && poses[nearer].is_guarded && crosses(&pose) { poses[nearer].clone() } else { pose }
        };
        (1..count).map(pose).chain(poses.last().cloned()).collect()
    }
}
