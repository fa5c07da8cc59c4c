//! Equilibrium under loads and moving supports.
//!
//! [`Statics`] holds the last equilibrium, and can minimise from it. [`path`] follows the stable path from there by
//! load steps, and [`curve`] also goes round that path's limit points by arc length. [`mechanism`] finds
//! what leaves it without any.

mod curve;
mod mechanism;
mod path;

pub use curve::Curve;
pub use mechanism::Mechanism;

use glam::DVec3;

use crate::block::{Block, add};
use crate::contact::{Contact, ContactState};
use crate::drive::Drive;
use crate::newton::{Breakdown, Goal, LONGEST_STEP, Newton, Seek, Test, Trust};
use crate::objective::Objective;
use crate::sparse::Precision;
use crate::state::{State, View, Work};
use crate::store::{History, Parameters};
use crate::system::{System, TooLarge};

/// Iterations after which a minimisation gives up. A sheet that crumples takes hundreds.
const MOST_ITERATIONS: usize = 2000;
/// The blocks from which a linear system's factor costs so much more than its solves that it is made in single precision.
const LARGE: usize = 2000;

/// How equilibrium is found.
#[derive(Clone, Copy, Debug)]
pub struct Settling {
    /// Of positions, over the model's size, and of forces, over the loads and reactions.
    pub tolerance: f64,
    /// In 1/s², far below the square of the lowest natural frequency. Each solve adds this times the masses to the
    /// stiffness, so that a mechanism which nothing loads stays where it is.
    pub shift: f64,
    /// Whether the energies are quadratic, so that one factor serves throughout.
    pub linear: bool,
    /// How long the whole loading lasts. Critical points are located to a share of it.
    pub duration: f64,
}

/// How far to minimise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accuracy {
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
pub enum Guard {
    /// Never, for a trial from a state that touches nothing.
    Never,
    /// If a step that ignores contact would touch something.
    #[default]
    IfNeeded,
    /// Always, because only contact holds the system up.
    Always,
}

/// No equilibrium was found beyond some point.
#[derive(Clone, Copy, Debug)]
pub struct Unsettled {
    /// The last time at which there was one.
    pub time: f64,
    /// The block that was farthest out of balance, in the caller's numbering.
    pub block: u32,
    /// Why the last solve stopped.
    pub cause: Breakdown,
    /// Whether it had met anything.
    pub is_guarded: bool,
}

/// A shape of a system that has no turning blocks, to [take up](Statics::take_pose).
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// In the caller's numbering.
    pub blocks: Vec<DVec3>,
    /// In joules.
    pub elastic_energy: f64,
    /// As in [`Work`].
    pub error: f64,
    /// Whether contact kept its parts apart, and so can say where they touch.
    pub is_guarded: bool,
}

/// All that [`Statics`] goes on from.
#[derive(Clone)]
pub struct Checkpoint {
    state: State,
    /// Whether it is stable, if that was checked.
    stable: Option<bool>,
    /// The negative eigenvalues that proved not to be modes of buckling.
    doubtful: usize,
    error: f64,
    /// The length of the next load step, and how fast the last one changed the elastic energy.
    stride: f64,
    power: f64,
    /// The last load step along a smooth path, if there was one: how far it moved all blocks, and its length.
    behind: Option<(Vec<Block>, f64)>,
    trust: Trust,
}

/// A system in equilibrium.
pub struct Statics {
    /// When its steps are guarded.
    pub guard: Guard,
    pub(crate) settling: Settling,
    now: Checkpoint,
    pub(crate) objective: Objective,
    pub(crate) newton: Newton,
    /// Whether the factor is of the true Hessian at the last equilibrium.
    is_factorised: bool,
    /// How all blocks follow time there, once that has been asked for.
    tangent: Option<Vec<Block>>,
    work: Work,
}

impl Statics {
    /// Starts at time 0, where the system must be in equilibrium, or else be [minimised](Self::minimise) first. With
    /// contact, it must be free of crossings.
    pub fn new(
        system: System,
        contact: Option<Box<dyn Contact>>,
        drive: &dyn Drive,
        settling: Settling,
    ) -> Result<Self, TooLarge> {
        let is_refined = settling.linear && settling.shift == 0.0 && system.free() >= LARGE;
        let newton = Newton::new(&system, if is_refined { Precision::Single } else { Precision::Double })?;
        let (objective, state) = Objective::new(system, contact, drive);
        // With no load and no stress to take from it, a stiffness is never negative.
        let stable = (!settling.linear).then_some(true);
        let now = Checkpoint {
            state,
            stable,
            doubtful: 0,
            error: 0.0,
            stride: f64::INFINITY,
            power: f64::INFINITY,
            behind: None,
            trust: Trust::default(),
        };
        Ok(Self {
            guard: Guard::default(),
            settling,
            now,
            objective,
            newton,
            is_factorised: false,
            tangent: None,
            work: Work::default(),
        })
    }

    /// The last equilibrium.
    pub fn view(&self) -> View<'_> {
        View { system: &self.objective.system, state: &self.now.state }
    }

    /// The time that it is at.
    pub fn time(&self) -> f64 {
        self.now.state.time
    }

    /// Whether it is stable with the supports holding as they do, if that could be checked.
    pub fn is_stable(&self) -> Option<bool> {
        self.now.stable
    }

    /// Whether it has any contact.
    pub fn has_contact(&self) -> bool {
        self.objective.contact.is_some()
    }

    /// Gives it contact, or takes that away. Nothing may touch.
    pub fn set_contact(&mut self, contact: Option<Box<dyn Contact>>) {
        self.objective.set_contact(contact);
    }

    /// All that it would go on from.
    pub fn checkpoint(&self) -> Checkpoint {
        self.now.clone()
    }

    /// Goes back to that.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        (self.now, self.is_factorised, self.tangent) = (checkpoint, false, None);
    }

    /// The last equilibrium's shape.
    pub fn pose(&self) -> Pose {
        Pose {
            blocks: (0..self.objective.system.blocks() as u32)
                .map(|block| self.view().position(block))
                .collect(),
            elastic_energy: self.now.state.elastic_energy,
            error: self.now.error,
            is_guarded: self.guard != Guard::Never && self.has_contact(),
        }
    }

    /// Leaps to a pose at some time, with a history that `recall` sets from the parameters then. It must be
    /// [minimised](Self::minimise) before a path is followed from there.
    pub fn take_pose(
        &mut self,
        pose: &Pose,
        drive: &dyn Drive,
        time: f64,
        recall: impl FnOnce(&Parameters, &mut History),
    ) {
        let (system, mut state) = (&self.objective.system, self.now.state.clone());
        (0..).zip(&pose.blocks).for_each(|(block, &own)| state.x[system.place(block)] = own.into());
        (state.time, state.elastic_energy, state.contact) =
            (time, pose.elastic_energy, ContactState::default());
        drive.parameters(time, &mut state.parameters);
        recall(&state.parameters, &mut state.history);
        system.follow(&state.x, &state.parameters, &mut state.history);
        if pose.is_guarded {
            state.contact.barrier = self.now.state.contact.barrier;
            self.objective.find_contact(&mut state);
        }
        self.restore(Checkpoint {
            state,
            stable: None,
            behind: None,
            error: pose.error,
            trust: Trust::default(),
            ..self.now
        });
    }

    /// Sets the drive as at `time`, and goes downhill from the present shape, which may be any.
    pub fn minimise(&mut self, drive: &dyn Drive, time: f64, accuracy: Accuracy) -> Result<Work, Unsettled> {
        self.counting(|own| {
            let error = own.descend(drive, time, &[], accuracy).map_err(|cause| own.unsettled(cause))?;
            own.accept(error, matches!(accuracy, Accuracy::Positions | Accuracy::Forces).then_some(true));
            Ok(())
        })
    }

    /// Does some solves, and gives what they took.
    fn counting(
        &mut self,
        solves: impl FnOnce(&mut Self) -> Result<(), Unsettled>,
    ) -> Result<Work, Unsettled> {
        (self.work, self.newton.iterations, self.newton.hessian.factorisations) = (Work::default(), 0, 0);
        solves(self)?;
        Ok(Work {
            iterations: self.newton.iterations,
            factorisations: self.newton.hessian.factorisations,
            ..self.work
        })
    }

    fn unsettled(&self, cause: Breakdown) -> Unsettled {
        Unsettled {
            time: self.time(),
            block: self.objective.system.least_balanced(&self.newton.point.gradient),
            cause,
            is_guarded: self.objective.contact().is_some(),
        }
    }

    /// Makes the end of the last solve the equilibrium. This is the only place where a solve changes the state.
    fn accept(&mut self, error: f64, stable: Option<bool>) {
        let (now, point) = (&mut self.now, &self.newton.point);
        now.power =
            ((point.elastic - now.state.elastic_energy) / (self.objective.time - now.state.time)).abs();
        self.objective.store(point, &mut now.state);
        (now.error, now.stable, now.trust, self.tangent) = (error, stable, self.newton.trust, None);
        (now.behind, now.doubtful) = (None, if stable.is_none() { now.doubtful } else { 0 });
        self.work += Work { steps: 1, error, ..Work::default() };
    }

    /// Sets a solve up at `time`, from the last equilibrium moved by a `prediction`, which may be empty.
    pub(crate) fn begin(&mut self, drive: &dyn Drive, time: f64, prediction: &[Block]) {
        let (state, newton) = (&self.now.state, &mut self.newton);
        self.objective.resume(state);
        self.objective.target.copy_from_slice(&state.x);
        newton.previous.x.copy_from_slice(&state.x);
        newton.point.x.copy_from_slice(&state.x);
        add(&mut newton.point.x, prediction, 1.0);
        self.objective.drive_to(drive, time, &mut newton.point.x);
        self.objective.system.turn(&state.x, &mut newton.point.x);
        newton.straight.copy_from_slice(&newton.point.x);
        (newton.trust, self.is_factorised) = (self.now.trust, false);
    }

    fn must_guard(&self) -> bool {
        self.guard == Guard::Always || self.now.state.contact.is_touching()
    }

    /// Whether the way from the last equilibrium to the end of the last solve touches nothing.
    fn is_clear(&mut self) -> bool {
        self.guard == Guard::Never || self.objective.is_clear(&self.now.state.x, &self.newton.point.x)
    }

    /// Minimises from a `prediction`; or from the last equilibrium by guarded steps, if that proves to be needed.
    fn descend(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        prediction: &[Block],
        accuracy: Accuracy,
    ) -> Result<f64, Breakdown> {
        if !self.must_guard() {
            self.begin(drive, time, prediction);
            self.objective.evaluate(&mut self.newton.point);
            let seek = Seek::Minimum((self.guard != Guard::Never).then_some(&self.now.state.x));
            let outcome = self.newton.solve(&mut self.objective, goal(self.settling, seek, accuracy));
            if self.is_clear() {
                return forgiving(accuracy, outcome);
            }
        }
        self.descend_guarded(drive, time, accuracy)
    }

    fn descend_guarded(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        accuracy: Accuracy,
    ) -> Result<f64, Breakdown> {
        self.begin(drive, time, &[]);
        self.objective.guard(&self.now.state);
        let places = std::mem::replace(&mut self.newton.point.x, self.now.state.x.clone());
        let goal = goal(self.settling, Seek::Minimum(None), accuracy);
        forgiving(accuracy, self.newton.solve_guarded(&mut self.objective, &places, goal))
    }
}

fn goal(Settling { tolerance, shift, .. }: Settling, seek: Seek, accuracy: Accuracy) -> Goal {
    let full = Goal {
        seek,
        test: Test::Forces,
        tolerance,
        most_iterations: MOST_ITERATIONS,
        longest: LONGEST_STEP,
        shift,
    };
    match accuracy {
        Accuracy::Rough(tolerance, most_iterations) => {
            Goal { test: Test::Rough, tolerance, most_iterations, ..full }
        }
        Accuracy::Short(longest, most_iterations) => {
            Goal { test: Test::Rough, tolerance: longest / 10.0, most_iterations, longest, ..full }
        }
        Accuracy::Positions => Goal { test: Test::Positions, ..full },
        Accuracy::Forces => full,
    }
}

/// A rough solve claims nothing, so it may end wherever its iterations leave it.
fn forgiving(accuracy: Accuracy, outcome: Result<f64, Breakdown>) -> Result<f64, Breakdown> {
    match (accuracy, outcome) {
        (
            Accuracy::Rough(..) | Accuracy::Short(..),
            Ok(_) | Err(Breakdown::OutOfIterations | Breakdown::Stalled),
        ) => Ok(0.0),
        _ => outcome,
    }
}
