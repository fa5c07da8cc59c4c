//! How much of a direction is taken.
//!
//! A stiff model's minimum lies along a curved valley, where a plain line search takes tiny steps. So each trial gets
//! *second-order corrections* (Fletcher 1982): more solves on the same factor, which bend it until it strains the stiff
//! terms only as predicted.

use std::mem::swap;

use super::direction::Direction;
use super::model::Model;
use super::{Breakdown, Newton, Seek, Solve};
use crate::block::{Block, add};
use crate::hessian::Preconditioner;
use crate::objective::Objective;

/// A step must gain this share of what it promised (Armijo 1966).
const SUFFICIENT_DECREASE: f64 = 0.05;
const MOST_CORRECTIONS: usize = 3;
const MOST_HALVINGS: usize = 30;
/// The least that the trust region is as a solve begins, and the most that it grows to, in model sizes.
const RADII: [f64; 2] = [0.01, 0.2];

/// What became of a direction.
#[derive(Clone, Copy)]
pub(super) struct Taken {
    /// The share of it.
    pub length: f64,
    /// What that lowered the value by.
    pub gain: f64,
    /// Whether a new contact cut it short, which says nothing of how good the model is.
    pub was_limited: bool,
}

/// How far the model is trusted.
#[derive(Clone, Copy)]
pub(crate) struct Trust {
    /// This times the masses is added to the stand-in. It shortens the softest motions first.
    pub(super) damping: f64,
    /// How far the true Hessian may lead beyond the stand-in, in model sizes.
    pub(super) radius: f64,
}

impl Default for Trust {
    fn default() -> Self {
        Self { damping: 0.0, radius: RADII[1] / 2.0 }
    }
}

impl Trust {
    pub(super) fn begin(&mut self) {
        self.radius = self.radius.max(RADII[0]);
    }

    pub(super) fn update(
        &mut self,
        model: Model,
        Direction { reach, softness, .. }: Direction,
        taken: Taken,
    ) {
        if taken.was_limited {
            return;
        }
        if taken.length == 1.0 {
            let is_needless = model == Model::Exact || self.damping < 0.02 * softness;
            (self.radius, self.damping) =
                (self.radius.max(1.5 * reach), if is_needless { 0.0 } else { self.damping / 8.0 });
        } else {
            // Half of the damping that would have shortened the direction as the search did.
            let length = taken.length.max(0.1);
            (self.radius, self.damping) =
                (reach * length, self.damping.max(softness * (1.0 / length - 1.0) / 2.0));
        }
        self.radius = self.radius.min(RADII[1]);
    }
}

impl Solve<'_, '_> {
    pub(super) fn step(&mut self, direction: Direction) -> Result<Taken, Breakdown> {
        let before = self.own.point.value;
        let (length, was_limited) = match self.goal.seek {
            Seek::Minimum(_) => self.line_search(direction),
            _ => (self.whole_step(direction)?, false),
        };
        Ok(Taken { length, gain: before - self.own.point.value, was_limited })
    }

    /// Goes wherever the direction leads. The next step returns to the valley.
    fn whole_step(&mut self, direction: Direction) -> Result<f64, Breakdown> {
        let Self { own, objective, goal, .. } = self;
        own.previous.x.copy_from_slice(&own.point.x);
        add(&mut own.point.x, &own.direction, 1.0);
        if let Seek::Root(Some(plane)) = goal.seek {
            objective.drive_to(plane.drive, objective.time + direction.later, &mut own.point.x);
        }
        let is_near = objective.distance(&own.point.x, &own.trial.x) <= goal.longest;
        is_near.then_some(()).ok_or(Breakdown::Strayed)?;
        objective.system.turn(&own.previous.x, &mut own.point.x);
        own.straight.copy_from_slice(&own.point.x);
        objective.evaluate(&mut own.point);
        Ok(1.0)
    }

    /// Takes the longest share of the direction that gains enough. Gives that, or zero, and whether contact limited it.
    fn line_search(&mut self, direction: Direction) -> (f64, bool) {
        let Self { own, objective, goal, .. } = self;
        // A step may rise by rounding. One along a critical mode must gain as much as a move of the tolerance could.
        let noise = own.rounding.of_value(&own.point);
        let slack = match direction.instead_of {
            Some(_) if direction.reach == 0.0 => return (0.0, false),
            Some(_) => -noise - goal.tolerance.powi(2) * (own.point.value.abs() + own.point.elastic),
            None => noise,
        };
        let (mut length, mut was_limited) = ((goal.longest / direction.reach).min(1.0), false);
        for attempt in 0..MOST_HALVINGS {
            let mut share = 1.0;
            if objective.contact().is_some() {
                own.propose(objective, &[], length);
                let is_new;
                (share, is_new) =
                    own.limit(objective, (attempt == 0).then_some(Some(-2.0 * direction.promise(length))));
                objective.evaluate(&mut own.trial);
                (length, was_limited) = (length * share, was_limited || is_new);
            } else {
                own.try_corrections(objective, length, direction.promise(length), noise);
            }
            if own.trial.value - own.point.value <= SUFFICIENT_DECREASE * direction.promise(length) + slack {
                own.set_straight(objective, &[], length);
                swap(&mut own.previous, &mut own.point);
                swap(&mut own.point, &mut own.trial);
                return (length, was_limited);
            }
            // A chord of a corrected step is strained, so a step that contact cut well short is only corrected anew.
            length /= if share < 0.7 { 1.0 } else { 2.0 };
        }
        (0.0, false)
    }
}

impl Newton {
    /// Sets `straight` to a share of the direction, with the held axes moved by that share of `led`.
    fn set_straight(&mut self, objective: &Objective, led: &[Block], length: f64) {
        self.straight.copy_from_slice(&self.point.x);
        add(&mut self.straight, led, length);
        add(&mut self.straight, &self.direction, length);
        objective.system.turn(&self.point.x, &mut self.straight);
    }

    /// Sets the first scratch vector to what undoes the excess strain at `trial`.
    fn correction(&mut self, objective: &Objective) {
        let [correction, forces, ..] = &mut self.scratch;
        objective.excess_forces(&self.point.x, &self.trial.x, forces);
        correction.fill(Block::ZERO);
        self.hessian.factor.descend(forces, correction);
    }

    /// Sets `trial` to `straight`, plus the correction if it `is_corrected`.
    fn place_trial(&mut self, objective: &Objective, is_corrected: bool) {
        self.trial.x.copy_from_slice(&self.straight);
        add(&mut self.trial.x, &self.scratch[0], f64::from(is_corrected));
        objective.system.turn(&self.point.x, &mut self.trial.x);
    }

    /// Evaluates `trial` at a share of the direction, corrected for as long as that brings its value nearer the
    /// `promise`.
    fn try_corrections(&mut self, objective: &Objective, length: f64, promise: f64, noise: f64) {
        self.set_straight(objective, &[], length);
        self.place_trial(objective, false);
        let mut last = f64::INFINITY;
        for _ in 0..MOST_CORRECTIONS {
            self.correction(objective);
            // `previous` keeps the best so far. It is needed again only after a step, which sets it.
            swap(&mut self.previous, &mut self.trial);
            self.place_trial(objective, true);
            objective.evaluate(&mut self.trial);
            let shortfall = self.trial.value - self.point.value - promise;
            if shortfall > last {
                return swap(&mut self.previous, &mut self.trial);
            }
            // Correcting that stops helping has met a strain that no motion can undo.
            if shortfall <= noise - 0.2 * promise || shortfall > 0.7 * last {
                return;
            }
            last = shortfall;
        }
    }

    /// Sets `trial` to a corrected share of the direction and of `led`. It may not be safe to evaluate, so it is
    /// corrected for as long as the corrections converge.
    pub(super) fn propose(&mut self, objective: &Objective, led: &[Block], length: f64) {
        self.set_straight(objective, led, length);
        self.place_trial(objective, false);
        let mut last = f64::INFINITY;
        for _ in 0..MOST_CORRECTIONS {
            self.correction(objective);
            let change = objective.longest(|i| self.straight[i] + self.scratch[0][i] - self.trial.x[i]);
            if change > last {
                return;
            }
            self.place_trial(objective, true);
            if change <= 1e-6 * objective.system.size {
                return;
            }
            last = change;
        }
    }

    /// Draws `trial` back to where it is safe, and gives the share kept. With `predicting`, which may hold the step's
    /// work, the pairs in its way are [predicted](crate::Contact::predict), and it also says whether a new one
    /// stopped it.
    pub(super) fn limit(
        &mut self,
        objective: &mut Objective,
        predicting: Option<Option<f64>>,
    ) -> (f64, bool) {
        let Some(contact) = objective.contact_mut() else { return (1.0, false) };
        let share = contact.limit(&self.trial.x);
        let is_new = predicting.is_some_and(|work| contact.predict(&self.straight, work));
        if share < 1.0 {
            self.trial
                .x
                .iter_mut()
                .zip(&self.point.x)
                .for_each(|(to, &from)| *to = from + (*to - from) * share);
            objective.system.turn(&self.point.x, &mut self.trial.x);
        }
        (share, is_new)
    }
}
