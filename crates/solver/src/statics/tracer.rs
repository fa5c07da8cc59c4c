//! Following equilibrium by arc length, so that the drive may run backward: through snap-through and
//! snap-back, and along states that are unstable.

use super::{Care, MOST_CORRECTIONS, Settled, Statics, Unsettled, objective};
use crate::block::{Block, add};
use crate::drive::Drive;
use crate::energy::{Stress, Tangent};
use crate::minimise::Point;
use crate::system::Kind;

/// The time over which the path's direction is differenced.
const PROBE: f64 = 1e-6;
/// The cosine of the most that the path may turn in a step.
const STRAIGHT: f64 = 0.95;
/// The shortest step, as a share of the usual one; and the one to which a branch point is located.
const SHORTEST: f64 = 1e-5;
const AT_A_BRANCH: f64 = 0.05;

/// A motion of all blocks and of time.
#[derive(Clone)]
struct Heading {
    x: Vec<Block>,
    time: f64,
}

/// Follows the path of some [`Statics`] from time 0 to 1. The drive must be linear in time, also beyond those.
pub struct Tracer {
    /// Of unit length.
    heading: Heading,
    /// How the blocks follow time at the last factor.
    rate: Heading,
    probe: Point,
    /// The root mean square motion that counts as much as the whole of time. It grows with the motion.
    scale: f64,
    usual: f64,
    stride: f64,
    /// The negative eigenvalues at the last state.
    unstable: usize,
}

impl Tracer {
    /// `statics` is in stable equilibrium at time 0. A straight path would take about `steps` steps.
    pub fn new(statics: &Statics, steps: usize) -> Self {
        let (still, usual) = (vec![Block::ZERO; statics.system.places.len()], 2.0_f64.sqrt() / steps as f64);
        let heading = Heading { x: still, time: 1.0 };
        let probe = Point::new(&statics.system);
        Self { rate: heading.clone(), heading, probe, scale: 0.0, usual, stride: 0.0, unstable: 0 }
    }

    /// Whether the last state is stable, with the supports holding as they do.
    pub fn is_stable(&self) -> bool {
        self.unstable == 0
    }

    fn mean(statics: &Statics, product: impl Fn(usize) -> Block) -> f64 {
        let points = (0..).zip(&statics.system.kinds).filter(|&(_, &kind)| kind == Kind::Position);
        points.clone().map(|(i, _)| product(i).sum()).sum::<f64>() / points.count() as f64
    }

    fn dot(&self, statics: &Statics, a: &Heading, b: &Heading) -> f64 {
        Self::mean(statics, |i| a.x[i] * b.x[i]) / self.scale.powi(2) + a.time * b.time
    }

    /// Finds `rate` at the present point, from the present factor.
    fn find_rate(&mut self, statics: &mut Statics, drive: &dyn Drive, time: f64) {
        let Statics { system, descent, newton, forces, origin, .. } = statics;
        self.probe.x.copy_from_slice(&descent.point.x);
        system.place_supports(drive, time + PROBE, &mut self.probe.x);
        system.turn(&descent.point.x, &mut self.probe.x);
        system.gather_forces(drive, time + PROBE, forces);
        objective(system, origin, forces, time + PROBE).evaluate(&mut self.probe);
        system.gather_forces(drive, time, forces);
        add(&mut self.probe.gradient, &descent.point.gradient, -1.0);
        self.rate.x.iter_mut().enumerate().for_each(|(i, rate)| *rate = self.probe.x[i] - descent.point.x[i]);
        newton.descend(&self.probe.gradient, &mut self.rate.x);
        self.rate.x.iter_mut().for_each(|rate| *rate = *rate * PROBE.recip());
    }

    /// Points the heading along `rate`, the way that turns it least.
    fn steer(&mut self, statics: &Statics) {
        let (now, start) = (&statics.settled.x, &statics.system.start);
        self.scale =
            self.scale.max(Self::mean(statics, |i| (now[i] - start[i]) * (now[i] - start[i])).sqrt());
        let sign = self.dot(statics, &self.rate, &self.heading).signum();
        self.heading.time = sign / self.dot(statics, &self.rate, &self.rate).sqrt();
        self.heading
            .x
            .iter_mut()
            .zip(&self.rate.x)
            .for_each(|(heading, &rate)| *heading = rate * self.heading.time);
    }

    /// Heads forward in time from a state that was found by relaxing.
    fn restart(&mut self, statics: &mut Statics, drive: &dyn Drive) {
        statics.load(drive, statics.time, |_, _| Block::ZERO);
        self.find_rate(statics, drive, statics.time);
        if self.scale == 0.0 {
            let size = statics.system.size;
            self.scale = Self::mean(statics, |i| self.rate.x[i] * self.rate.x[i])
                .sqrt()
                .clamp(1e-12 * size, 0.3 * size);
        }
        self.heading.x.fill(Block::ZERO);
        (self.heading.time, self.stride, self.unstable) = (1.0, self.usual / 4.0, 0);
        self.steer(statics);
    }

    /// Takes one step. Where a stable path branches, or ends in a corner, it relaxes to a stable state.
    /// While anything touches, it only goes forward.
    pub fn step(&mut self, statics: &mut Statics, drive: &dyn Drive) -> Result<Settled, Unsettled> {
        statics.begin();
        if statics.must_guard() {
            return self.press_on(statics, drive);
        }
        if self.stride == 0.0 {
            self.restart(statics, drive);
        }
        loop {
            let left = (1.0 - statics.time) / self.heading.time;
            let is_last = left > 0.0 && left <= 1.2 * self.stride;
            let length = if is_last { left } else { self.stride };
            let found = self.correct(statics, drive, length, is_last).filter(|&(time, _)| time <= 1.0);
            let turn = self.dot(statics, &self.rate, &self.heading)
                / self.dot(statics, &self.rate, &self.rate).sqrt();
            // Stability changes where time turns back. A loss of it anywhere else is a branch.
            let branches = found.is_some_and(|(_, unstable)| {
                self.unstable == 0 && unstable > usize::from(turn * self.heading.time < 0.0)
            });
            match found {
                Some((time, unstable)) if turn.abs() >= STRAIGHT && !branches => {
                    if !statics.is_clear() {
                        return self.press_on(statics, drive);
                    }
                    statics.accept(time);
                    (self.unstable, self.stride) = (unstable, (1.6 * self.stride).min(self.usual));
                    self.steer(statics);
                    return Ok(statics.finish());
                }
                _ if length > self.usual * if branches { AT_A_BRANCH } else { SHORTEST } => {
                    self.stride = length / 2.0
                }
                _ => {
                    let time = (statics.time + AT_A_BRANCH * self.usual).min(1.0);
                    if !statics.snap(drive, time) {
                        return Err(statics.failure());
                    }
                    statics.accept(time);
                    (self.stride, self.unstable) = (0.0, 0);
                    return Ok(statics.finish());
                }
            }
        }
    }

    fn press_on(&mut self, statics: &mut Statics, drive: &dyn Drive) -> Result<Settled, Unsettled> {
        let time = statics.time + self.usual / 2.0_f64.sqrt();
        let time = if time > 1.0 - 1e-9 { 1.0 } else { time };
        if !statics.press(drive, time, Care::Forces) {
            return Err(statics.failure());
        }
        statics.accept(time);
        (self.stride, self.unstable) = (0.0, 0);
        Ok(statics.finish())
    }

    /// Goes `length` along the heading, and then across it by Newton's method; with `is_last`, at time 1.
    /// Gives the time reached, and how many eigenvalues are negative there.
    fn correct(
        &mut self,
        statics: &mut Statics,
        drive: &dyn Drive,
        length: f64,
        is_last: bool,
    ) -> Option<(f64, usize)> {
        let mut time = if is_last { 1.0 } else { statics.time + length * self.heading.time };
        statics.load(drive, time, |_, i| self.heading.x[i] * length);
        let (tolerance, shift) = (statics.settling.tolerance, statics.settling.shift);
        for iteration in 0..MOST_CORRECTIONS {
            let Statics { system, descent, newton, forces, origin, .. } = &mut *statics;
            let stress = Some(Stress { from: &descent.previous.x, to: &descent.point.x });
            let at = objective(system, origin, forces, time);
            let unstable =
                newton.factorise_shifted(&at, &descent.point, Tangent { stress, softening: 1.0 }, shift)?;
            newton.aim(descent, &at);
            self.find_rate(statics, drive, time);
            let direction = &statics.descent.direction;
            let aside =
                Self::mean(statics, |i| direction.get(i).map_or(Block::ZERO, |&d| d * self.heading.x[i]));
            let later = if is_last {
                0.0
            } else {
                -aside / self.scale.powi(2) / self.dot(statics, &self.rate, &self.heading)
            };
            add(&mut statics.descent.direction, &self.rate.x, later);
            let at = objective(&statics.system, &statics.origin, &statics.forces, time);
            let reach = statics.descent.reach(&at) / statics.system.size;
            if iteration > 0 && reach <= tolerance && statics.imbalance(time) <= 1.0 {
                statics.report.error = reach;
                return Some((time, unstable));
            }
            if !(reach < 0.5 && later.abs() <= 2.0 * self.usual) {
                return None;
            }
            time += later;
            let Statics { system, descent, forces, origin, .. } = &mut *statics;
            descent.previous.copy_from(&descent.point);
            add(&mut descent.point.x, &descent.direction, 1.0);
            system.place_supports(drive, time, &mut descent.point.x);
            system.turn(&descent.previous.x, &mut descent.point.x);
            system.gather_forces(drive, time, forces);
            objective(system, origin, forces, time).evaluate(&mut descent.point);
        }
        None
    }
}
