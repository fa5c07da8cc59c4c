//! Finding a minimum from far away, with every step downhill.
//!
//! Thin things are stiff in a few directions, soft in the rest, and often near buckling. So an iteration
//! has three parts:
//!
//! 1. Factorise the Hessian without what stress takes from it, which is definite, and add some drag.
//! 2. Solve with the true Hessian by conjugate gradients on that factor, stopping where it curves down.
//! 3. Bend the step, by more solves on the same factor, until it strains the stiff terms only as predicted.
//!
//! Near the end the true Hessian is factorised instead, which proves that the point is a minimum.

mod guarded;

use std::mem::swap;

use glam::DMat3;

use crate::block::{Block, add, dot};
use crate::energy::{At, Stress, Tangent};
use crate::minimise::descent::Descent;
use crate::minimise::factors::{Hessian, Preconditioner};
use crate::minimise::objective::{Objective, Point};
use crate::sparse::Matrix;
use crate::system::System;

/// The farthest that a step may usually move a block, in model sizes.
pub(crate) const LONGEST_STEP: f64 = 0.5;
/// After a step this short, in model sizes, the true Hessian is likely to be definite.
const NEAR: f64 = 0.01;
/// The most that `radius` grows to.
const WIDEST: f64 = 0.2;
/// A rough solve makes this many steps by the definite stand-in alone, which is cheaper and smoother.
const PLAIN_STEPS: usize = 6;
const MOST_KRYLOV_STEPS: usize = 25;
const MOST_BENDS: usize = 3;
const MOST_HALVINGS: usize = 30;
/// Steps in a row, within tolerance and gaining no more than rounding, that show that nothing lower can be found.
const MOST_IDLE: usize = 12;

/// An [`Objective`] without its system, which changes as steps are accepted.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub target: &'a [Block],
    pub inertia: f64,
    pub forces: &'a [Block],
    pub time: f64,
}

impl<'a> Task<'a> {
    pub fn on(self, system: &'a System) -> Objective<'a> {
        let Self { target, inertia, forces, time } = self;
        Objective { system, target, inertia, forces, time }
    }
}

/// When to stop.
#[derive(Clone, Copy)]
pub(crate) struct Aim<'a> {
    /// In model sizes.
    pub tolerance: f64,
    /// Whether the point must be shown to be a minimum, and not only hard to leave.
    pub proven: bool,
    /// Whether the proof may not lean on any drag beyond the least.
    pub strict: bool,
    pub most_iterations: usize,
    /// The farthest that one may move a block, in model sizes.
    pub longest: f64,
    /// The least drag, in 1/s².
    pub shift: f64,
    /// What is done about contact.
    pub guard: Guard<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Guard<'a> {
    /// Steps pass through anything.
    None,
    /// They do, but a solve that drags on gives up if the way from this state is not clear.
    From(&'a [Block]),
    /// Every step is safe.
    Steps,
}

pub(crate) struct Relaxer {
    exact: Option<Matrix<DMat3>>,
    /// Where the last step would have led unbent. Stresses are taken as linear up to there.
    straight: Vec<Block>,
    /// The step, with its bend.
    bent: Vec<Block>,
    residual: Vec<Block>,
    smoothed: Vec<Block>,
    search: Vec<Block>,
    image: Vec<Block>,
    trial: Point,
    /// This times the masses is added to the Hessian. It shortens the softest motions first.
    drag: f64,
    /// How far the true Hessian may lead beyond the definite one, in model sizes.
    radius: f64,
    /// The least squared angular frequency of any direction so far.
    softest: f64,
}

/// A direction's slope and curvature.
#[derive(Clone, Copy)]
struct Parabola {
    slope: f64,
    curvature: f64,
}

impl Parabola {
    fn at(self, length: f64) -> f64 {
        length * (self.slope + length * self.curvature / 2.0)
    }

    /// Whether a step to a `value` gains enough of what was promised.
    fn is_kept(self, length: f64, from: &Point, value: f64) -> bool {
        let noise = 1e-13 * (from.value.abs() + from.elastic.abs());
        value - from.value <= 0.05 * self.at(length) + if self.slope < 0.0 { noise } else { -noise }
    }
}

impl Relaxer {
    pub fn new(system: &System) -> Self {
        let vector = || vec![Block::ZERO; system.free()];
        Self {
            exact: None,
            straight: system.start.clone(),
            bent: vector(),
            residual: vector(),
            smoothed: vector(),
            search: vector(),
            image: vector(),
            trial: Point::new(system),
            drag: 0.0,
            radius: 0.1,
            softest: f64::INFINITY,
        }
    }

    /// Moves `descent.point`, which is evaluated, to a minimum. Gives its estimated distance from there in
    /// model sizes, or `None` if it did not arrive.
    pub fn relax(
        &mut self,
        system: &mut System,
        task: Task,
        (descent, hessian): (&mut Descent, &mut Hessian),
        aim: Aim,
    ) -> Option<f64> {
        let (mut last_reach, mut moved, mut ridges, mut idle) = (f64::INFINITY, false, 0, 0);
        let (guarded, mut closure) = (matches!(aim.guard, Guard::Steps), guarded::Closure::default());
        let mut is_definite = false;
        self.radius = self.radius.max(0.01);
        for iteration in 0..aim.most_iterations {
            if let Guard::From(start) = aim.guard
                && iteration % 32 == 31
                && !system.is_clear(start, &descent.point.x)
            {
                return None;
            }
            let objective = task.on(system);
            if !descent.point.value.is_finite() {
                return None;
            }
            let closing = is_definite || (aim.proven && last_reach <= NEAR / 10.0_f64.powi(ridges.min(2)));
            let stress = moved.then_some(Stress { from: &descent.previous.x, to: &self.straight });
            let factorise = |hessian: &mut Hessian, drag: f64, softening: f64| {
                let dragged = Objective { inertia: task.inertia + drag.max(aim.shift), ..objective };
                hessian.update(&dragged, &descent.point.x, Tangent { stress, softening })
            };
            let plain = !aim.proven && iteration < PLAIN_STEPS;
            // Out of balance, a rigid turn curves down a little, so the proof allows a little drag.
            let allowance = if aim.strict {
                aim.shift
            } else {
                (1e-2 * self.softest.min(1e8 * aim.shift)).max(aim.shift)
            };
            let proven = closing && factorise(hessian, allowance, 1.0);
            if !proven {
                ridges += i32::from(closing);
                // Rounding can leave even this one indefinite.
                (0..20).find(|_| {
                    factorise(hessian, self.drag, 0.0) || {
                        self.drag = 30.0 * self.drag.max(aim.shift);
                        false
                    }
                })?;
                if !plain {
                    let exact = self.exact.get_or_insert_with(|| Matrix::new(&system.pattern));
                    let (inertia, tangent) =
                        (task.inertia + self.drag.max(aim.shift), Tangent { stress, softening: 1.0 });
                    system.assemble_hessian(inertia, &descent.point.x, task.time, tangent, exact);
                }
            }
            descent.iterations += 1;
            let mut parabola = self.direction(&objective, descent, hessian, proven || plain);
            let mut reach = descent.reach(&objective) / system.size;
            let softness = self.softness(system, descent, parabola);
            self.softest = if softness > 0.0 { self.softest.min(softness) } else { self.softest };
            let is_true = proven && allowance <= aim.shift.max(0.2 * softness);
            let is_undragged = self.drag <= aim.shift.max(0.3 * softness);
            let is_stuck =
                !proven && closing && reach <= aim.tolerance && is_undragged && !closure.is_restless;
            if is_stuck {
                ridge(&objective, descent, hessian, aim.shift);
                factorise_at(hessian, &objective, &descent.point, 1e3 * aim.shift)?;
                (parabola, reach) =
                    (Parabola { slope: 0.0, curvature: 0.0 }, descent.reach(&objective) / system.size);
            }
            let (longest, before) = ((aim.longest / reach).min(1.0), descent.point.value);
            let (length, was_stopped) = match guarded {
                true => self.guarded_step(system, task, (descent, hessian), parabola, longest),
                false => (self.step(&objective, descent, hessian, parabola, longest), false),
            };
            let objective = task.on(system);
            (moved, last_reach) = (length > 0.0 || was_stopped, reach);
            is_definite = proven && length == 1.0 && reach <= NEAR && !guarded;
            if !was_stopped {
                self.radius =
                    if length == 1.0 { self.radius.max(1.5 * reach) } else { reach * length.max(0.1) }
                        .min(WIDEST);
            }
            self.drag = match length {
                _ if was_stopped => self.drag,
                1.0 if self.drag < 0.02 * softness || proven => 0.0,
                1.0 => self.drag / 8.0,
                _ => self.drag.max(softness * (1.0 / length.max(0.1) - 1.0) * 0.5),
            };
            let remaining = (is_true && length == 1.0).then(|| {
                self.direction(&objective, descent, hessian, true);
                descent.reach(&objective) / system.size
            });
            if system.track(&descent.point.x) {
                task.on(system).evaluate(&mut descent.point);
            }
            let is_idle =
                (is_stuck || reach <= aim.tolerance) && before - descent.point.value <= 1e-11 * before.abs();
            idle = if is_idle { idle + 1 } else { 0 };
            let mut error = match remaining {
                _ if idle >= MOST_IDLE => aim.tolerance,
                // A ridge so flat that nothing lower can be found is as good as a minimum.
                _ if is_stuck && !moved => 0.0,
                Some(remaining) if remaining <= reach / 10.0 => remaining.max(reach * reach),
                _ if is_true || (!aim.proven && is_undragged) => reach,
                _ => f64::INFINITY,
            };
            if guarded && !closure.follow(system, task, &mut descent.point, aim, error <= aim.tolerance) {
                error = f64::INFINITY;
            }
            if error <= aim.tolerance {
                return Some(error);
            }
        }
        None
    }

    /// The squared angular frequency of a motion along the direction, drag aside.
    fn softness(&self, system: &System, descent: &Descent, parabola: Parabola) -> f64 {
        let inertia: f64 =
            descent.direction.iter().zip(&system.masses).map(|(d, mass)| d.length_squared() * mass).sum();
        -parabola.slope / inertia.max(f64::MIN_POSITIVE)
    }

    /// Sets the direction to Newton's: by the factor if that is `exact`, or else by conjugate gradients.
    fn direction(
        &mut self,
        objective: &Objective,
        descent: &mut Descent,
        factor: &mut Hessian,
        exact: bool,
    ) -> Parabola {
        let (system, gradient) = (objective.system, &descent.point.gradient);
        descent.direction.fill(Block::ZERO);
        let Some(matrix) = self.exact.as_ref().filter(|_| !exact) else {
            factor.descend(gradient, &mut descent.direction);
            let slope = dot(gradient, &descent.direction);
            return Parabola { slope, curvature: -slope };
        };
        self.residual.copy_from_slice(gradient);
        let (mut first, mut last, mut curvature, mut radius) = (0.0, 1.0, 0.0, 0.0);
        for step in 0..MOST_KRYLOV_STEPS {
            self.smoothed.fill(Block::ZERO);
            factor.descend(&self.residual, &mut self.smoothed);
            let square = -dot(&self.residual, &self.smoothed);
            if step == 0 {
                self.search.fill(Block::ZERO);
                (first, radius) =
                    (square, (self.radius * system.size).max(objective.longest(|i| self.smoothed[i])));
            }
            if square <= 0.05 * first {
                break;
            }
            self.search.iter_mut().zip(&self.smoothed).for_each(|(p, &z)| *p = z + *p * (square / last));
            matrix.times(&system.pattern, &self.search, &mut self.image);
            system.clear_held(&mut self.image);
            let bend = dot(&self.search, &self.image);
            // Where the ground falls away, go on as far as can be trusted.
            let room = (radius - objective.longest(|i| descent.direction[i]))
                / objective.longest(|i| self.search[i]);
            let amount = if bend > 0.0 { (square / bend).min(room) } else { room.min(10.0) }.max(0.0);
            add(&mut descent.direction, &self.search, amount);
            curvature += amount * amount * bend;
            if bend <= 0.0 || amount >= room {
                break;
            }
            add(&mut self.residual, &self.image, amount);
            last = square;
        }
        Parabola { slope: dot(gradient, &descent.direction), curvature }
    }

    /// Sets `bent` to a share of the direction, plus what undoes the excess strain at `trial`.
    fn bend(
        &mut self,
        system: &System,
        At { x: from, time }: At,
        direction: &[Block],
        length: f64,
        factor: &mut Hessian,
    ) {
        let step = Stress { from, to: &self.trial.x };
        system.parts.each(&mut self.residual[..], |part, forces| {
            forces.fill(Block::ZERO);
            system.energies.iter().for_each(|energy| energy.add_excess(part, step, time, forces));
        });
        system.contact.iter().for_each(|contact| contact.add_excess(step, &mut self.residual));
        system.clear_held(&mut self.residual);
        self.bent.iter_mut().zip(direction).for_each(|(bent, &d)| *bent = d * length);
        factor.descend(&self.residual, &mut self.bent);
    }

    /// Takes the longest share of the direction, from `length` down, that gains enough once it is bent.
    /// Returns that share, or zero.
    fn step(
        &mut self,
        objective: &Objective,
        descent: &mut Descent,
        factor: &mut Hessian,
        parabola: Parabola,
        mut length: f64,
    ) -> f64 {
        let (system, Descent { point, previous, direction, .. }) = (objective.system, descent);
        for _ in 0..MOST_HALVINGS {
            let promised = parabola.at(length);
            self.straight.copy_from_slice(&point.x);
            add(&mut self.straight, direction, length);
            self.trial.x.copy_from_slice(&self.straight);
            system.turn(&point.x, &mut self.trial.x);
            previous.value = f64::INFINITY;
            for _ in 0..MOST_BENDS {
                self.bend(system, At { x: &point.x, time: objective.time }, direction, length, factor);
                objective.advance(point, &self.bent, 1.0, &mut self.trial);
                // Bending that stops helping has met a strain that no motion can undo.
                let shortfall = |value: f64| value - point.value - promised;
                let helps = shortfall(self.trial.value) < 0.7 * shortfall(previous.value);
                if self.trial.value < previous.value {
                    previous.copy_from(&self.trial);
                }
                if !helps || shortfall(previous.value) <= -0.2 * promised {
                    break;
                }
            }
            if parabola.is_kept(length, point, previous.value) {
                swap(point, previous);
                return length;
            }
            length /= 2.0;
        }
        0.0
    }
}

/// Factorises the definite stand-in at a point, with at least this drag.
fn factorise_at(hessian: &mut Hessian, objective: &Objective, point: &Point, drag: f64) -> Option<i32> {
    (0..20).find(|&i| {
        let dragged = Objective { inertia: objective.inertia + drag * 30.0_f64.powi(i), ..*objective };
        hessian.update(&dragged, &point.x, Tangent { stress: None, softening: 0.0 })
    })
}

/// Sets the direction to the one in which a ridge falls away most steeply, which inverse iteration finds.
fn ridge(objective: &Objective, descent: &mut Descent, hessian: &mut Hessian, shift: f64) {
    let system = objective.system;
    let mut definite = |power: f64| {
        let inertia = objective.inertia + shift * power.exp2();
        hessian.update(&Objective { inertia, ..*objective }, &descent.point.x, Tangent::EXACT)
    };
    let (mut low, mut high) = (0.0, 64.0);
    for _ in 0..7 {
        let middle = f64::midpoint(low, high);
        *(if definite(middle) { &mut high } else { &mut low }) = middle;
    }
    descent.direction.fill(Block::ZERO);
    if !definite(high) {
        return;
    }
    descent.direction.iter_mut().enumerate().for_each(|(i, block)| *block = system.nudge(i));
    for _ in 0..8 {
        let pushed = descent.previous.gradient.iter_mut().zip(&mut descent.direction).zip(&system.masses);
        pushed.for_each(|((force, block), mass)| *force = std::mem::take(block) * -mass);
        hessian.descend(&descent.previous.gradient, &mut descent.direction);
        let scale = 0.05 * system.size / descent.reach(objective);
        let sign = -dot(&descent.direction, &descent.point.gradient).signum();
        descent.direction.iter_mut().for_each(|block| *block = *block * (sign * scale));
    }
}
