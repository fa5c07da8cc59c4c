//! The whole curve of a loading, with its unstable parts.
//!
//! Where the path is stable it is followed by load steps, which leave a bifurcation along its stable branch. At a limit
//! point, the arc-length method (Riks 1979) follows it backward, through snap-through and snap-back, until it is stable
//! and ahead again. Some paths close on themselves or never return. What was found of those is dropped, and the curve
//! jumps as a static loading would.

use std::collections::VecDeque;

use super::path::Critical;
use super::{Checkpoint, Statics, Unsettled};
use crate::block::{Block, add, dot};
use crate::drive::Drive;
use crate::newton::Plane;
use crate::state::Work;
use crate::system::Kind;

/// The cosine of the most that the path may turn in an arc-length step.
const STRAIGHT: f64 = 0.95;
/// The shortest steps, as shares of the usual one: on the stable path, and by arc length.
const SHORTEST_STABLE: f64 = 0.05;
const SHORTEST_ARC: f64 = 1e-3;
/// Critical points whose times and energies differ by less than this share are taken for one.
const SAME_POINT: f64 = 0.01;
/// All of a curve's arc-length steps together may be this many times those of a straight curve, or of a default one.
const MOST_WINDING: usize = 10;

/// Follows some [`Statics`] from time 0 to 1. The drive must be smooth in time, also beyond those.
pub struct Curve {
    steps: usize,
    /// The root mean square motion that counts as much as the whole of time. It grows with the motion.
    scale: f64,
    /// What ended the last step early.
    critical: Option<Critical>,
    /// The time and the energy at each critical point so far.
    met: Vec<[f64; 2]>,
    /// Points that were found by arc length, and are still to be shown.
    ahead: VecDeque<Checkpoint>,
    /// The arc-length steps that may still be tried.
    spare: usize,
}

impl Curve {
    /// A straight curve has about this many points.
    pub fn new(steps: usize) -> Self {
        Self {
            steps,
            scale: 0.0,
            critical: None,
            met: Vec::new(),
            ahead: VecDeque::new(),
            spare: MOST_WINDING * steps.max(50),
        }
    }

    /// Goes to the next point. `statics` began in stable equilibrium at time 0. While anything touches, it only
    /// goes forward.
    pub fn step(&mut self, statics: &mut Statics, drive: &dyn Drive) -> Result<Work, Unsettled> {
        statics.counting(|statics| {
            let begun = statics.time();
            if self.ahead.is_empty() && self.critical.is_none() {
                let until = begun + self.load_step(statics, drive);
                self.critical = statics.follow(drive, if until > 1.0 - 1e-9 { 1.0 } else { until })?;
                if statics.time() > begun {
                    return Ok(());
                }
            }
            if let Some(critical) = self.critical.take() {
                let start = statics.checkpoint();
                // A path that comes back to a critical point is a closed loop.
                let here = [start.state.time, start.state.elastic_energy];
                let is_same = |old: &[f64; 2]| {
                    old.iter().zip(here).all(|(old, new)| (old - new).abs() <= SAME_POINT * old.abs())
                };
                let is_new = !self.met.iter().any(is_same);
                self.met.push(here);
                self.ahead = is_new
                    .then(|| self.round_limit_point(statics, drive, critical.time))
                    .flatten()
                    .unwrap_or_default();
                statics.restore(start);
                statics.work = Work::default();
                if self.ahead.is_empty() {
                    return statics.leave(drive, critical);
                }
            }
            if let Some(point) = self.ahead.pop_front() {
                statics.work += Work { steps: 1, error: point.error, ..Work::default() };
                statics.restore(point);
            }
            Ok(())
        })
    }

    /// The length of a straight curve's step. That curve moves by its scale in the whole of time.
    fn usual(&self) -> f64 {
        2.0_f64.sqrt() / self.steps as f64
    }

    /// The time that the next step on the stable path takes.
    fn load_step(&mut self, statics: &mut Statics, drive: &dyn Drive) -> f64 {
        let even = (self.steps as f64).recip();
        if statics.must_guard() {
            return even;
        }
        let tangent = statics.tangent(drive, statics.time() + 1.0).to_vec();
        let normal = self.normal(statics, &tangent);
        let length = (self.usual() / (dot(&normal, &tangent) + 1.0).sqrt()).max(SHORTEST_STABLE * even);
        // A last step that would be a sliver is taken with this one.
        if statics.time() + 1.2 * length > 1.0 { 1.0 } else { length }
    }

    /// The vector whose product with any motion is the inner product of that with a `rate`. Brings the scale up to
    /// date.
    fn normal(&mut self, statics: &Statics, rate: &[Block]) -> Vec<Block> {
        let system = &statics.objective.system;
        let points = system.kinds.iter().filter(|&&kind| kind == Kind::Position).count() as f64;
        let of_points = |motion: &[Block], weight: f64| {
            let pairs = motion.iter().zip(&system.kinds);
            Vec::from_iter(
                pairs.map(|(&own, &kind)| own * (f64::from(kind == Kind::Position) * weight / points)),
            )
        };
        let mean = |motion: &[Block]| dot(&of_points(motion, 1.0), motion).sqrt();
        let mut moved = statics.now.state.x.clone();
        add(&mut moved, &system.start.x, -1.0);
        let first = || mean(rate).clamp(1e-12 * system.size, 0.3 * system.size);
        self.scale = if self.scale == 0.0 { first() } else { self.scale }.max(mean(&moved));
        of_points(rate, self.scale.powi(-2))
    }

    /// The points from the last stable one before a critical `time` until the path is stable and about to pass that
    /// again.
    fn round_limit_point(
        &mut self,
        statics: &mut Statics,
        drive: &dyn Drive,
        time: f64,
    ) -> Option<VecDeque<Checkpoint>> {
        let mut rate = statics.tangent(drive, statics.time() + 1.0).to_vec();
        let (mut points, mut stride, mut sense) = (VecDeque::new(), self.usual() / 4.0, 1.0);
        let (mut has_turned, mut stable_points) = (false, 0);
        // It may take half of what is left, so that an endless path does not cost a later one its chance.
        for _ in 0..self.spare / 2 {
            self.spare -= 1;
            let normal = self.normal(statics, &rate);
            let speed = (dot(&normal, &rate) + 1.0).sqrt();
            let later = sense * stride / speed;
            let (prediction, plane) = (
                Vec::from_iter(rate.iter().map(|&own| own * later)),
                Plane { drive, normal: (&normal, 1.0) },
            );
            let found =
                statics.predict_and_correct(drive, statics.time() + later, &prediction, Some(plane)).ok();
            let next = statics.newton.rate.clone();
            let next_speed = (dot(&self.normal(statics, &next), &next) + 1.0).sqrt();
            let turn = (dot(&normal, &next) + 1.0) / (speed * next_speed);
            let Some((error, stable)) =
                found.filter(|_| turn.abs() >= STRAIGHT && statics.objective.time < 1.0)
            else {
                stride /= 2.0;
                if stride < SHORTEST_ARC * self.usual() { break } else { continue }
            };
            if !statics.is_clear() {
                break;
            }
            statics.accept(error, stable);
            (rate, sense, stride) = (next, sense * turn.signum(), (1.6 * stride).min(self.usual()));
            points.push_back(statics.checkpoint());
            let is_ahead = sense > 0.0 && statics.time() + stride / next_speed >= time;
            match (stable != Some(false), is_ahead) {
                (true, true) => return Some(points),
                // Stability changes where time turns back. Any other change is a bifurcation, past which this is no
                // path.
                (false, true) => break,
                (true, false) if sense < 0.0 && stable.is_some() => break,
                (true, false) if has_turned && sense > 0.0 => stable_points = points.len(),
                _ => has_turned |= sense < 0.0,
            }
        }
        // If it came round to a stable branch on the way, load steps can go on along that.
        points.truncate(stable_points);
        (stable_points > 0).then_some(points)
    }
}
