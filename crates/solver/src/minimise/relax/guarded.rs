//! Relaxing with contact: steps that stop short of any crossing, and supports that are led to their places.

use std::mem::swap;

use super::{Aim, MOST_BENDS, MOST_HALVINGS, Parabola, Relaxer, Task, factorise_at};
use crate::block::{Block, add};
use crate::energy::{At, Stress, Tangent};
use crate::minimise::descent::Descent;
use crate::minimise::factors::{Hessian, Preconditioner};
use crate::minimise::objective::{Objective, Point};
use crate::system::System;

/// The most that leading moves a block at once, in model sizes, and the most times that it does.
const LONGEST_LEAD: f64 = 0.15;
const MOST_LEADS: usize = 200;
/// Iterations in which what lags follows the state. After them it waits for a minimum.
const FOLLOWING: usize = 8;
/// Short steps in a row that show convergence, even if some slight contact still comes and goes.
const CALM: usize = 4;

/// Decides when contact has converged.
#[derive(Default)]
pub(super) struct Closure {
    iterations: usize,
    pub is_restless: bool,
    calm: usize,
}

impl Closure {
    /// Tells contact of an iteration's point. Returns whether the solve may end, given that its step `is_short`.
    ///
    /// A pair that is about to let go is still stiff in the Hessian, so one short step proves nothing.
    pub fn follow(
        &mut self,
        system: &mut System,
        task: Task,
        point: &mut Point,
        aim: Aim,
        is_short: bool,
    ) -> bool {
        let Some(contact) = &mut system.contact else { return true };
        let is_steady = contact.track(&point.x);
        (self.iterations, self.calm) = (self.iterations + 1, if is_short { self.calm + 1 } else { 0 });
        self.is_restless = !is_steady;
        let is_minimum = is_short && (is_steady || self.calm >= CALM || !aim.proven);
        if (is_minimum || self.iterations < FOLLOWING) && contact.adapt(is_minimum) {
            task.on(system).evaluate(point);
            return is_minimum && !aim.proven;
        }
        is_minimum
    }
}

impl Relaxer {
    /// Sets `trial` to a bent share of the direction, with the held axes moved by that share of `led`.
    fn propose(
        &mut self,
        Objective { system, time, .. }: Objective,
        descent: &Descent,
        factor: &mut Hessian,
        led: &[Block],
        length: f64,
    ) {
        let (from, direction) = (&descent.point.x, &descent.direction);
        self.straight.copy_from_slice(from);
        add(&mut self.straight, led, length);
        add(&mut self.straight, direction, length);
        self.trial.x.copy_from_slice(&self.straight);
        system.turn(from, &mut self.trial.x);
        let mut last = 0.0;
        for bends in 0..MOST_BENDS {
            self.bend(system, At { x: from, time }, direction, length, factor);
            let place = |i: usize| self.straight[i] + (self.bent[i] - direction[i] * length);
            let change = |i: usize| (place(i) - self.trial.x[i]).length_squared() * system.lever(i).powi(2);
            let change = (0..system.free()).map(change).fold(0.0, f64::max);
            if bends > 0 && change > last {
                return;
            }
            (0..system.free()).for_each(|i| self.trial.x[i] = place(i));
            system.turn(from, &mut self.trial.x);
            if change <= (1e-6 * system.size).powi(2) {
                return;
            }
            last = change;
        }
    }

    /// Draws `trial` back to where it is safe. Gives the share kept, and whether a new pair stopped it.
    fn stop_short(
        &mut self,
        system: &mut System,
        from: &[Block],
        bracing: Option<Option<f64>>,
    ) -> (f64, bool) {
        let Some(contact) = &mut system.contact else { return (1.0, false) };
        let step = Stress { from, to: &self.trial.x };
        let share = contact.sweep(step);
        let is_new = bracing.is_some_and(|work| contact.brace(&self.straight, work));
        if share < 1.0 {
            self.trial.x.iter_mut().zip(from).for_each(|(to, &from)| *to = from + (*to - from) * share);
            system.turn(from, &mut self.trial.x);
        }
        (share, is_new)
    }

    /// As [`Self::step`], and never through anything. Also says whether a new pair stopped it, which tells
    /// nothing of how far the Hessian can be trusted.
    pub(super) fn guarded_step(
        &mut self,
        system: &mut System,
        task: Task,
        (descent, factor): (&mut Descent, &mut Hessian),
        parabola: Parabola,
        mut length: f64,
    ) -> (f64, bool) {
        let mut was_stopped = false;
        for attempt in 0..MOST_HALVINGS {
            self.propose(task.on(system), descent, factor, &[], length);
            let bracing = (attempt == 0).then_some(Some(-2.0 * parabola.at(length)));
            let (share, is_new) = self.stop_short(system, &descent.point.x, bracing);
            was_stopped |= is_new;
            task.on(system).evaluate(&mut self.trial);
            length *= share;
            if parabola.is_kept(length, &descent.point, self.trial.value) {
                self.straight.copy_from_slice(&descent.point.x);
                add(&mut self.straight, &descent.direction, length);
                swap(&mut descent.point, &mut descent.previous);
                descent.point.copy_from(&self.trial);
                return (length, was_stopped);
            }
            // A chord of a bent step is strained, so a step that was cut well short is only bent anew.
            length /= if share < 0.7 { 1.0 } else { 2.0 };
        }
        (0.0, false)
    }

    /// Moves the held axes of `descent.point` safely to where they are in `goal`, with the rest following
    /// along the tangent, and evaluates it. Gives `None` if they cannot get there.
    pub fn lead(
        &mut self,
        system: &mut System,
        task: Task,
        (descent, hessian): (&mut Descent, &mut Hessian),
        goal: &[Block],
        aim: Aim,
    ) -> Option<()> {
        for _ in 0..MOST_LEADS {
            let (x, objective) = (&descent.point.x, task.on(system));
            let led =
                Vec::from_iter((0..system.places.len()).map(|i| (goal[i] - x[i]) * system.held_axes(i)));
            let far = led.iter().enumerate().map(|(i, led)| led.vector().length() * system.lever(i));
            let far = far.fold(0.0, f64::max);
            if far <= 1e-14 * system.size {
                objective.evaluate(&mut descent.point);
                return Some(());
            }
            factorise_at(hessian, &objective, &descent.point, aim.shift)?;
            let forces = self.forces_of_leading(system, (x, task.time), &led, 1e-7 * system.size / far);
            descent.direction.fill(Block::ZERO);
            hessian.descend(&forces[..system.free()], &mut descent.direction);
            let length = (LONGEST_LEAD * system.size / descent.reach(&objective).max(far)).min(1.0);
            self.propose(task.on(system), descent, hessian, &led, length);
            let (share, _) = self.stop_short(system, &descent.point.x, Some(None));
            descent.iterations += 1;
            descent.point.x.copy_from_slice(&self.trial.x);
            system.track(&descent.point.x);
            system.contact.iter_mut().for_each(|contact| _ = contact.track(&descent.point.x));
            if share < 1e-6 && share * far < 1e-12 * system.size {
                break;
            }
            if length * share < 1.0 {
                task.on(system).evaluate(&mut descent.point);
                let briefly = Aim { tolerance: 1e-4, proven: false, most_iterations: 3, ..aim };
                self.relax(system, task, (descent, hessian), briefly);
            }
        }
        None
    }

    /// The Hessian times a motion of the held axes: by a difference over a share `probe` of it, and for contact exactly.
    fn forces_of_leading(
        &mut self,
        system: &System,
        (x, time): (&[Block], f64),
        led: &[Block],
        probe: f64,
    ) -> Vec<Block> {
        let [mut forces, mut before] = [(); 2].map(|()| vec![Block::ZERO; led.len()]);
        self.trial.x.copy_from_slice(x);
        add(&mut self.trial.x, led, probe);
        system.turn(x, &mut self.trial.x);
        system.elastic_forces(&self.trial.x, time, &mut forces);
        system.elastic_forces(x, time, &mut before);
        forces.iter_mut().zip(before).for_each(|(force, before)| *force = (*force - before) * probe.recip());
        system.contact_entries(
            (x, Tangent { stress: None, softening: 0.0 }),
            |_, column| led[column as usize] != Block::ZERO,
            |row, column, entry| forces[row as usize] += (entry * led[column as usize].vector()).into(),
        );
        system.clear_held(&mut forces);
        forces
    }
}
