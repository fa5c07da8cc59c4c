//! How a model follows its supports and loads, to first order.

use super::{Breakdown, Goal, Newton, Test};
use crate::block::{Block, add};
use crate::drive::Drive;
use crate::energy::{At, Tangent};
use crate::hessian::Preconditioner;
use crate::objective::Objective;

/// The share of the model's size, or of a change in its parameters, over which forces are differenced.
const PROBE: f64 = 1e-7;
/// The share of its time over which a drive is differenced. A support that turns moves on an arc.
const CHORD: f64 = 1.0 / 1024.0;
/// The most that leading moves a block at once, in model sizes, and the most times that it does.
const LONGEST_LEAD: f64 = 0.15;
const MOST_LEADS: usize = 200;

impl Newton {
    /// How far all blocks would move from `point` between two times at the drive's first rate, by the present factor.
    pub fn response(&mut self, objective: &Objective, drive: &dyn Drive, [from, to]: [f64; 2]) -> Vec<Block> {
        let (system, times) = (&objective.system, [from, from + CHORD * (to - from)]);
        let [(from, mut forces, before), (mut motion, loads, mut change)] = times.map(|time| {
            let [mut x, mut forces] = [(); 2].map(|()| vec![Block::ZERO; system.blocks()]);
            let mut parameters = objective.parameters.clone();
            system.place_supports(drive, time, &mut x);
            system.gather_forces(drive, time, &mut forces);
            drive.parameters(time, &mut parameters);
            (x, forces, parameters.0)
        });
        add(&mut motion, &from, -1.0);
        add(&mut forces, &loads, -1.0);
        change.iter_mut().zip(before).for_each(|(change, before)| *change = (*change - before) / CHORD);
        motion.iter_mut().chain(&mut forces).for_each(|own| *own = *own * CHORD.recip());
        // Supports that move alone strain a stiff model hugely, and the least error in the factor or in the differences
        // turns that into motion of its soft modes. A second pass, from the first's motion, strains it hardly at all.
        for _ in 0..1 + usize::from(system.farthest(&motion) > 0.0) {
            self.follow_change(objective, &motion, &change, forces.clone());
            self.skew.correct(objective, &self.point.x, &mut self.hessian.factor, &mut self.direction);
            add(&mut motion, &self.direction, 1.0);
        }
        self.hessian.factor.hold.project(&mut motion);
        motion
    }

    /// Sets the direction to what balances a `motion`, a `change` of the parameters, and more `forces`.
    /// The energies' share is differenced, and contact's is exact.
    fn follow_change(
        &mut self,
        objective: &Objective,
        motion: &[Block],
        change: &[f64],
        mut forces: Vec<Block>,
    ) {
        let (system, x, far) = (&objective.system, &self.point.x, objective.system.farthest(motion));
        let is_changed = change.iter().any(|&own| own != 0.0);
        if far > 0.0 || is_changed {
            let (probe, mut parameters) =
                (PROBE / far.max(f64::from(is_changed) / 10.0), objective.parameters.clone());
            parameters.0.iter_mut().zip(change).for_each(|(own, change)| *own += probe * change);
            self.trial.x.copy_from_slice(x);
            add(&mut self.trial.x, motion, probe);
            system.turn(x, &mut self.trial.x);
            let [mut after, mut before] = [(); 2].map(|()| vec![Block::ZERO; forces.len()]);
            system.add_forces(
                &system.energies,
                At { parameters: &parameters, ..objective.at(&self.trial.x) },
                &mut after,
            );
            system.add_forces(&system.energies, objective.at(x), &mut before);
            add(&mut after, &before, -1.0);
            add(&mut forces, &after, probe.recip());
        }
        objective.contact_entries(
            (x, Tangent { stress: None, softening: 0.0 }),
            |_, column| motion[column as usize] != Block::ZERO,
            |row, column, entry| forces[row as usize] += (entry * motion[column as usize].vector()).into(),
        );
        system.clear_held(&mut forces);
        self.direction.fill(Block::ZERO);
        self.hessian.factor.descend(&forces[..system.free()], &mut self.direction);
    }

    /// Moves the held axes of `point` by safe steps to where they are in `places`, with the rest following along the
    /// tangent, and then solves.
    pub fn solve_guarded(
        &mut self,
        objective: &mut Objective,
        places: &[Block],
        goal: Goal,
    ) -> Result<f64, Breakdown> {
        let system = objective.system.clone();
        for _ in 0..MOST_LEADS {
            let led = Vec::from_iter(
                (0..system.blocks()).map(|i| (places[i] - self.point.x[i]) * system.held_axes(i)),
            );
            let far = system.farthest(&led);
            if far <= 1e-14 {
                objective.evaluate(&mut self.point);
                return self.solve(objective, goal);
            }
            self.hessian.factor.hold.update(objective, &self.point.x, false);
            self.trust.damping = 0.0;
            self.factorise_stand_in(objective, goal.shift, false)?;
            self.follow_change(objective, &led, &[], vec![Block::ZERO; led.len()]);
            let length = (LONGEST_LEAD / objective.reach(&self.direction).max(far)).min(1.0);
            self.propose(objective, &led, length);
            let (share, _) = self.limit(objective, Some(None));
            self.iterations += 1;
            self.point.x.copy_from_slice(&self.trial.x);
            objective.contact_mut().into_iter().for_each(|contact| _ = contact.follow(&self.point.x));
            system.follow(&self.point.x, &objective.parameters, &mut objective.history);
            if share < 1e-6 && share * far < 1e-12 {
                break;
            }
            if length * share < 1.0 {
                // The model makes room, however roughly, before the supports go on.
                objective.evaluate(&mut self.point);
                _ = self.solve(
                    objective,
                    Goal { test: Test::Rough, tolerance: 1e-4, most_iterations: 3, ..goal },
                );
            }
        }
        Err(Breakdown::Blocked)
    }
}
