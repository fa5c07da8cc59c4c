//! Reaching equilibrium by going downhill, with or without contact.

use super::{Care, Statics, Watch, objective};
use crate::block::Block;
use crate::drive::Drive;
use crate::energy::Tangent;
use crate::minimise::{Aim, Guard, LONGEST_STEP, Relaxer, Task};

const MOST_RELAXATIONS: usize = 2000;
/// Relaxing that moves less than this, in model sizes, was only a hard step.
const LEAST_SNAP: f64 = 1e-3;
/// Times that the tolerance of positions is tightened for forces to balance.
const MOST_TIGHTENINGS: usize = 4;

impl Statics {
    pub(super) fn must_guard(&self) -> bool {
        self.watch == Watch::Always || self.system.is_touching()
    }

    /// Whether the way from the last equilibrium to the present point touches nothing.
    pub(super) fn is_clear(&mut self) -> bool {
        self.watch == Watch::Never || self.system.is_clear(&self.settled.x, &self.descent.point.x)
    }

    /// Gives up the path, and relaxes at `time`. Returns whether that reached a stable equilibrium.
    pub(super) fn snap(&mut self, drive: &dyn Drive, time: f64) -> bool {
        let reached = self.fall(drive, time, Care::Forces);
        let objective = objective(&self.system, &self.origin, &self.forces, time);
        let leap = objective.longest(|i| self.descent.point.x[i] - self.settled.x[i]);
        self.report.snaps += usize::from(reached && leap > LEAST_SNAP * self.system.size);
        if !reached {
            self.system.resume(&self.settled.x);
        }
        reached
    }

    /// Relaxes from the last equilibrium, guarded if that proves to be needed.
    pub(super) fn fall(&mut self, drive: &dyn Drive, time: f64, care: Care) -> bool {
        if !self.must_guard() {
            self.load(drive, time, |_, _| Block::ZERO);
            let reached = self.sink(time, care, false);
            if self.is_clear() {
                return reached;
            }
        }
        self.press(drive, time, care)
    }

    /// Relaxes from the last equilibrium by guarded steps.
    pub(super) fn press(&mut self, drive: &dyn Drive, time: f64, care: Care) -> bool {
        self.system.resume(&self.settled.x);
        self.load(drive, time, |_, _| Block::ZERO);
        let Self { system, descent, newton, relaxer, .. } = self;
        let goal = std::mem::replace(&mut descent.point.x, self.settled.x.clone());
        let task = Task { target: &self.origin, inertia: 0.0, forces: &self.forces, time };
        let aim = aim(care, self.settling.tolerance, self.settling.shift, Guard::Steps);
        let relaxer = relaxer.get_or_insert_with(|| Relaxer::new(system));
        let reached = relaxer.lead(system, task, (descent, &mut newton.hessian), &goal, aim).is_some()
            && self.sink(time, care, true);
        self.system.contact.iter_mut().for_each(|contact| contact.end());
        reached
    }

    /// Relaxes the present point.
    fn sink(&mut self, time: f64, care: Care, guarded: bool) -> bool {
        let (mut tolerance, shift, mut strict) = (self.settling.tolerance, self.settling.shift, false);
        for _ in 0..MOST_TIGHTENINGS {
            let guard = match self.watch {
                _ if guarded => Guard::Steps,
                Watch::Never => Guard::None,
                _ => Guard::From(&self.settled.x),
            };
            let aim = Aim { strict, ..aim(care, tolerance, shift, guard) };
            let Self { system, descent, newton, relaxer, .. } = self;
            let task = Task { target: &self.origin, inertia: 0.0, forces: &self.forces, time };
            let relaxer = relaxer.get_or_insert_with(|| Relaxer::new(system));
            let Some(error) = relaxer.relax(system, task, (descent, &mut newton.hessian), aim) else {
                return !aim.proven && descent.point.value.is_finite();
            };
            self.report.error = error;
            if care != Care::Forces {
                return true;
            }
            let at = objective(system, &self.origin, &self.forces, time);
            let negative = newton.factorise_shifted(&at, &descent.point, Tangent::EXACT, shift);
            // What a strict proof leaves negative is a motion that nothing resists, seen through rounding.
            let is_stable = negative == Some(0) || (strict && negative.is_some());
            strict |= !is_stable;
            // Only Newton's method sees what a couple that keeps its direction does.
            let is_twisted = !guarded && {
                system.internal_forces(&descent.point.x, time, &mut self.internal);
                newton.is_twisted(system, &self.internal)
            };
            if if is_twisted { self.correct(time, false) } else { is_stable && self.imbalance(time) <= 1.0 } {
                return true;
            }
            tolerance /= 30.0;
        }
        false
    }
}

fn aim(care: Care, tolerance: f64, shift: f64, guard: Guard) -> Aim {
    let full = Aim {
        tolerance,
        proven: true,
        strict: false,
        most_iterations: MOST_RELAXATIONS,
        longest: LONGEST_STEP,
        shift,
        guard,
    };
    match care {
        Care::Rough(tolerance, most_iterations) => Aim { tolerance, proven: false, most_iterations, ..full },
        Care::Short(longest, most_iterations) => {
            Aim { tolerance: longest / 10.0, proven: false, most_iterations, longest, ..full }
        }
        Care::Positions | Care::Forces => full,
    }
}
