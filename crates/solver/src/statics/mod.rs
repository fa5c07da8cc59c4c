//! Equilibrium under loads and moving supports, followed from the start.
//!
//! A load step predicts along the tangent and corrects by Newton's method. Steps grow while that is
//! easy and halve when it is not. Where the path ends or turns unstable, at a snap or a buckle, the
//! system relaxes downhill until it comes to rest again. A [`Tracer`] follows the path on instead.
//! While anything touches, each step is a guarded relaxation.

mod sink;
mod tracer;

pub use tracer::Tracer;

use glam::DVec3;

use crate::block::Block;
use crate::drive::Drive;
use crate::energy::{Stress, Tangent};
use crate::minimise::{Descent, Newton, Objective, Point, Relaxer};
use crate::sparse::Precision;
use crate::system::{System, TooLarge};
use crate::view::View;

/// The most that a prediction may turn a block, in radians, or move one, in model sizes.
const LONGEST_PREDICTION: f64 = 0.6;
const MOST_CORRECTIONS: usize = 12;
/// Failures in a row after which the path is taken to have ended.
const MOST_HALVINGS: usize = 6;
const MOST_STEPS: usize = 5000;
/// The share of a step over which the tangent is differenced.
const PROBE: f64 = 1e-4;

/// How equilibrium is found.
#[derive(Clone, Copy, Debug)]
pub struct Settling {
    /// Of positions, over the model's size, and of forces, over the loads and reactions.
    pub tolerance: f64,
    /// In 1/s², far below the square of the lowest natural frequency. Each solve adds this times the
    /// masses to the stiffness, so that a motion which nothing resists or loads stays at zero.
    pub shift: f64,
    /// Whether the energies are quadratic, so that one factor serves throughout.
    pub linear: bool,
}

/// How far to relax.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Care {
    /// Until a step moves no block by more than this share of the model's size, or this many steps are made.
    Rough(f64, usize),
    /// By steps that move no block by more than this share of the model's size, and at most this many.
    Short(f64, usize),
    /// To a proven minimum, with positions within tolerance.
    Positions,
    /// With forces within tolerance too.
    Forces,
}

/// When steps are guarded against contact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watch {
    /// Never, for a trial from a state that touches nothing, which will be [rewound](Statics::rewind).
    Never,
    /// If a step that ignores contact would touch something.
    #[default]
    IfNeeded,
    /// Always, because only contact holds the system up.
    Always,
}

/// What reaching an equilibrium took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settled {
    /// Load steps.
    pub steps: usize,
    /// Linear solves.
    pub iterations: usize,
    /// Factorisations.
    pub factorisations: usize,
    /// Times that the system snapped or buckled away from its path.
    pub snaps: usize,
    /// Estimated distance of the farthest block from equilibrium, over the model's size.
    pub error: f64,
}

impl std::ops::AddAssign for Settled {
    fn add_assign(&mut self, later: Self) {
        self.steps += later.steps;
        self.iterations += later.iterations;
        self.factorisations += later.factorisations;
        self.snaps += later.snaps;
        self.error = self.error.max(later.error);
    }
}

/// No equilibrium was found beyond some point.
#[derive(Clone, Copy, Debug)]
pub struct Unsettled {
    /// The last time at which there was one.
    pub time: f64,
    /// The block that was farthest out of balance, in the caller's numbering.
    pub block: u32,
}

/// A shape of a system that has no turning blocks, to [show](Statics::show) or to [go on from](Statics::restart).
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// In the caller's numbering.
    pub blocks: Vec<DVec3>,
    /// The time that the drive is at.
    pub time: f64,
    /// In joules.
    pub elastic_energy: f64,
    /// As in [`Settled`].
    pub error: f64,
    /// Whether contact kept its parts apart, and so can say where they touch.
    pub is_guarded: bool,
}

/// A system in equilibrium.
pub struct Statics {
    /// When its steps are guarded.
    pub watch: Watch,
    system: System,
    settling: Settling,
    newton: Newton,
    descent: Descent,
    /// Made when it is first needed.
    relaxer: Option<Relaxer>,
    /// The last equilibrium, its time, and the rate at which the step before it moved.
    settled: Point,
    time: f64,
    rate: Vec<Block>,
    /// The length of the next step, if the last one had to be short.
    stride: f64,
    /// The loads on all blocks, and what the energies push back with.
    forces: Vec<Block>,
    internal: Vec<Block>,
    /// Where the step under way began; the loads do work from there.
    origin: Vec<Block>,
    /// Whether the factor is of the Hessian at `settled`.
    factorised: bool,
    report: Settled,
    /// A pose that is shown in its place, with its time and its energy.
    shown: Option<(Vec<Block>, f64, f64)>,
}

impl Statics {
    /// Starts at time 0, where the system must be in equilibrium, or else be [relaxed](Self::relax) first.
    pub fn new(system: System, settling: Settling) -> Result<Self, TooLarge> {
        let blocks = || vec![Block::ZERO; system.places.len()];
        Ok(Self {
            watch: Watch::default(),
            newton: Newton::new(&system, Precision::Double)?,
            descent: Descent::new(&system),
            relaxer: None,
            settled: Point::new(&system),
            time: 0.0,
            rate: blocks(),
            stride: f64::INFINITY,
            forces: blocks(),
            internal: blocks(),
            origin: system.start.clone(),
            factorised: false,
            report: Settled::default(),
            shown: None,
            system,
            settling,
        })
    }

    /// The last equilibrium, or the one that is shown.
    pub fn view(&self) -> View<'_> {
        let own = (&self.settled.x, self.time, self.settled.elastic);
        let (x, time, elastic_energy) =
            self.shown.as_ref().map_or(own, |(x, time, energy)| (x, *time, *energy));
        View { system: &self.system, x, time, elastic_energy }
    }

    /// The last equilibrium, to keep.
    pub fn pose(&self) -> Pose {
        Pose {
            blocks: self.system.places.iter().map(|&place| self.settled.x[place as usize].vector()).collect(),
            time: self.time,
            elastic_energy: self.settled.elastic,
            error: self.report.error,
            is_guarded: self.watch != Watch::Never && self.system.has_contact(),
        }
    }

    fn arranged(&self, pose: &Pose) -> Vec<Block> {
        let mut x = self.system.start.clone();
        self.system
            .places
            .iter()
            .zip(&pose.blocks)
            .for_each(|(&place, &block)| x[place as usize] = block.into());
        x
    }

    /// Puts a pose in the view. It must be [rewound](Self::rewind) or [restarted](Self::restart) before it goes on.
    pub fn show(&mut self, pose: &Pose) {
        let x = self.arranged(pose);
        self.system.track(&x);
        let System { contact, start, .. } = &mut self.system;
        contact.iter_mut().for_each(|contact| contact.begin(if pose.is_guarded { &x } else { start }));
        self.shown = Some((x, pose.time, pose.elastic_energy));
    }

    /// Goes on from a pose, which must be [relaxed](Self::relax) first. With contact, it must be free of crossings.
    pub fn restart(&mut self, pose: &Pose) {
        (self.settled.x, self.settled.elastic, self.time) =
            (self.arranged(pose), pose.elastic_energy, pose.time);
        (self.factorised, self.relaxer, self.shown) = (false, None, None);
        self.system.resume(&self.settled.x);
    }

    /// How it finds equilibrium.
    pub fn settling(&self) -> Settling {
        self.settling
    }

    /// The system, to change what its energies aim at. A change at the present time calls for relaxing.
    pub fn system_mut(&mut self) -> &mut System {
        &mut self.system
    }

    /// Goes back to the start, at time 0.
    pub fn rewind(&mut self) {
        self.system.energies.iter_mut().for_each(|energy| energy.rewind());
        (self.settled, self.time, self.factorised, self.relaxer, self.shown) =
            (Point::new(&self.system), 0.0, false, None, None);
        self.system.contact.iter_mut().for_each(|contact| contact.begin(&self.settled.x));
    }

    /// The estimated distance of the farthest block from the last equilibrium, over the model's size.
    pub fn error(&self) -> f64 {
        self.report.error
    }

    fn begin(&mut self) {
        (self.report, self.newton.hessian.factorisations, self.descent.iterations) =
            (Settled::default(), 0, 0);
    }

    fn finish(&self) -> Settled {
        let (iterations, factorisations) = (self.descent.iterations, self.newton.hessian.factorisations);
        Settled { iterations, factorisations, ..self.report }
    }

    /// Sets the drive as at `time`, and goes downhill from the present shape, which may be any.
    pub fn relax(&mut self, drive: &dyn Drive, time: f64, care: Care) -> Result<Settled, Unsettled> {
        self.begin();
        if !self.fall(drive, time, care) {
            return Err(self.failure());
        }
        self.accept(time);
        self.factorised &= care == Care::Forces;
        Ok(self.finish())
    }

    /// Follows the drive, which must be linear in time from now until `time`.
    pub fn advance(&mut self, drive: &dyn Drive, time: f64) -> Result<Settled, Unsettled> {
        self.begin();
        let mut failures = 0;
        while self.time < time {
            // A last step that would be a sliver is shared out.
            let left = time - self.time;
            let wanted = if self.stride >= left { time } else { self.time + self.stride.min(left / 2.0) };
            let is_free = !self.must_guard();
            let mut reached = if is_free { self.predict(drive, wanted) } else { wanted };
            let before = self.descent.iterations;
            let is_corrected = is_free && self.correct(reached, true);
            if !is_free || (is_corrected && !self.is_clear()) {
                if !self.press(drive, reached, Care::Forces) {
                    (failures, self.stride) = (failures + 1, (reached - self.time) / 4.0);
                    if failures > MOST_HALVINGS / 2 {
                        return Err(self.failure());
                    }
                    self.system.resume(&self.settled.x);
                    continue;
                }
                self.stride *= 2.0;
            } else if is_corrected {
                let easy = self.descent.iterations - before <= 5;
                self.stride = (reached - self.time) * if easy { 4.0 } else { 1.0 };
                if easy && reached == time {
                    self.stride = f64::INFINITY;
                }
            } else if failures < MOST_HALVINGS && !self.settling.linear {
                (failures, self.stride) = (failures + 1, (reached - self.time) / 2.0);
                continue;
            } else {
                // Just past the end of a path the ground is too flat to tell which way is down.
                while self.settling.linear || !self.snap(drive, reached) {
                    if self.settling.linear || reached == time {
                        return Err(self.failure());
                    }
                    reached = (self.time + (30.0 * (reached - self.time)).max(1e-4 * left)).min(time);
                }
                self.stride = f64::INFINITY;
            }
            self.accept(reached);
            failures = 0;
            if self.report.steps == MOST_STEPS {
                return Err(self.failure());
            }
        }
        Ok(self.finish())
    }

    fn failure(&mut self) -> Unsettled {
        self.system.resume(&self.settled.x);
        Unsettled { time: self.time, block: self.system.least_balanced(&self.descent.point.gradient) }
    }

    fn accept(&mut self, time: f64) {
        for ((rate, &now), &before) in self.rate.iter_mut().zip(&self.descent.point.x).zip(&self.settled.x) {
            *rate = (now - before) * if time == self.time { 0.0 } else { (time - self.time).recip() };
        }
        self.settled.copy_from(&self.descent.point);
        self.system.track(&self.settled.x);
        (self.time, self.factorised) = (time, true);
        self.report.steps += 1;
    }

    /// Evaluates the point that is `shift` from the last equilibrium, with the drive as at `time`.
    fn load(&mut self, drive: &dyn Drive, time: f64, shift: impl Fn(&Self, usize) -> Block) {
        self.origin.copy_from_slice(&self.settled.x);
        self.descent.previous.copy_from(&self.settled);
        for i in 0..self.system.places.len() {
            self.descent.point.x[i] = self.settled.x[i] + shift(self, i);
        }
        self.system.place_supports(drive, time, &mut self.descent.point.x);
        self.system.turn(&self.settled.x, &mut self.descent.point.x);
        self.system.gather_forces(drive, time, &mut self.forces);
        objective(&self.system, &self.origin, &self.forces, time).evaluate(&mut self.descent.point);
    }

    /// Moves along the tangent toward `wanted`, no farther than it can be trusted. Returns the time reached.
    fn predict(&mut self, drive: &dyn Drive, wanted: f64) -> f64 {
        let span = wanted - self.time;
        if self.settling.linear {
            self.load(drive, wanted, |own, i| own.rate[i] * span);
            return wanted;
        }
        self.load(drive, self.time + PROBE * span, |_, _| Block::ZERO);
        let Self { system, descent, newton, settled, .. } = self;
        let objective = objective(system, &self.origin, &self.forces, self.time);
        let ready = self.factorised
            || newton.factorise_shifted(&objective, settled, Tangent::EXACT, self.settling.shift).is_some();
        for (probed, &before) in descent.point.gradient.iter_mut().zip(&settled.gradient) {
            *probed = (*probed - before) * if ready { PROBE.recip() } else { 0.0 };
        }
        descent.direction.fill(Block::ZERO);
        if ready {
            newton.aim(descent, &objective);
        }
        let held = (0..system.places.len())
            .map(|i| (descent.point.x[i] - settled.x[i]).vector().length() * system.lever(i));
        let reach = descent.reach(&objective).max(held.fold(0.0, f64::max) / PROBE);
        let share = (LONGEST_PREDICTION * system.size / reach).min(1.0);
        let reached = if share < 1.0 { self.time + share * span } else { wanted };
        self.load(drive, reached, |own, i| own.descent.direction.get(i).map_or(Block::ZERO, |&d| d * share));
        reached
    }

    /// Newton's method from the present point. With `predicted`, that is one step from `descent.previous`.
    /// Returns false if it does not converge, strays, or finds a state that is unstable.
    fn correct(&mut self, time: f64, predicted: bool) -> bool {
        let Settling { tolerance, shift, linear } = self.settling;
        let (mut fresh, mut stable, mut near) = (linear && self.factorised, true, linear);
        self.factorised &= linear;
        for iteration in 0..MOST_CORRECTIONS {
            let imbalance = if fresh && near { self.imbalance(time) } else { f64::INFINITY };
            let Self { system, descent, newton, .. } = self;
            let objective = objective(system, &self.origin, &self.forces, time);
            if imbalance <= 1.0 {
                // In a linear system that balances as well as rounding allows, a solve could only add noise.
                let reach = if linear && imbalance == 0.0 { 0.0 } else { newton.aim(descent, &objective) };
                if reach <= tolerance * system.size {
                    self.report.error = self.report.error.max(reach / system.size);
                    return stable;
                }
            }
            if !(linear && fresh) {
                let stress = (predicted || iteration > 0)
                    .then_some(Stress { from: &descent.previous.x, to: &descent.point.x });
                let tangent = Tangent { stress, softening: 1.0 };
                let Some(negative) = newton.factorise_shifted(&objective, &descent.point, tangent, shift)
                else {
                    return false;
                };
                // A couple that keeps its direction has no potential, and the Hessian says nothing of stability.
                stable = negative == 0 || {
                    system.internal_forces(&descent.point.x, time, &mut self.internal);
                    newton.is_twisted(system, &self.internal)
                };
                fresh = true;
            }
            let reach = newton.aim(descent, &objective);
            if !(linear || reach <= 2.0 * LONGEST_PREDICTION * system.size) {
                return false;
            }
            // A step leaves an error of about its square.
            near = linear || reach <= tolerance.sqrt() * system.size;
            descent.leap(&objective);
        }
        false
    }

    /// The unbalanced forces, less what rounding explains, over their tolerance.
    fn imbalance(&mut self, time: f64) -> f64 {
        let (system, point) = (&self.system, &self.descent.point);
        let size = |i: usize, force: Block| force.vector().length() / system.lever(i);
        let unbalanced: f64 = point.gradient.iter().enumerate().map(|(i, &force)| size(i, force)).sum();
        let excess = unbalanced - self.newton.force_noise;
        if excess <= 0.0 {
            return 0.0;
        }
        // The loads and reactions together are what the energies push back with.
        system.internal_forces(&point.x, time, &mut self.internal);
        let carried: f64 = self.internal.iter().enumerate().map(|(i, &force)| size(i, force)).sum();
        excess / (self.settling.tolerance * carried)
    }
}

fn objective<'a>(system: &'a System, origin: &'a [Block], forces: &'a [Block], time: f64) -> Objective<'a> {
    Objective { system, target: origin, inertia: 0.0, forces, time }
}
