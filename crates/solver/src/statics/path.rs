//! Following the stable path by load steps.
//!
//! A step predicts along the tangent and corrects by Newton's method. It is rejected if that diverges, or finds a state
//! whose Hessian has negative eigenvalues. Bisection then locates the *critical point* between: a limit point,
//! where the path turns back, or a bifurcation. Just beyond it only its own mode is unstable, so a minimisation
//! leaves along that mode, however few frames were asked for. While anything touches, each step is a guarded
//! minimisation.

use super::{Accuracy, Statics, Unsettled, goal};
use crate::block::{Block, add};
use crate::drive::Drive;
use crate::newton::{Breakdown, Goal, Newton, Plane, Seek};
use crate::sparse::Precision;
use crate::state::Work;

/// The most that a prediction may turn a block, in radians, or move one, in model sizes.
const LONGEST_PREDICTION: f64 = 0.6;
/// The same for the start of a minimisation, and for supports in a guarded step, where no corrector checks the outcome.
const LONGEST_UNCHECKED: f64 = 0.05;
/// A correction of over this many times its prediction may have found another branch.
const STRAY: f64 = 2.0;
/// Along one path, a tangent differs from the step before it by less than this share.
const VEER: f64 = 0.5;
/// A move of less than this, in model sizes, is neither straying nor a snap.
const SLIGHT: f64 = 1e-3;
/// The iterations of a corrector: at most, and of one whose step can grow.
const MOST_CORRECTIONS: usize = 12;
const EASY: usize = 5;
/// The share of the loading to which a critical point is located. A thin sheet passes all its buckling loads in far
/// less, so it is located more closely until at most a pair of modes is unstable, or the energy changes by this
/// share.
const RESOLUTION: f64 = 1.0 / 256.0;
const SAME_ENERGY: f64 = 0.02;
const MOST_STEPS: usize = 5000;

/// Why a load step was not taken.
#[derive(Clone, Copy)]
pub(super) enum Rejection {
    /// It found an equilibrium with this many unstable modes.
    Unstable(usize),
    /// It found none near the prediction, which had this many.
    Diverged(usize),
    /// Something came to touch in it, and it is too long to be guarded.
    Touches,
    /// It was guarded, and failed.
    Failed(Breakdown),
}

/// The first time that is known to lie beyond a critical point, and what was found there.
#[derive(Clone, Copy)]
pub(super) struct Critical {
    pub time: f64,
    rejection: Rejection,
}

impl Statics {
    /// Follows the drive, which must be smooth in time from now until then.
    pub fn advance(&mut self, drive: &dyn Drive, until: f64) -> Result<Work, Unsettled> {
        self.counting(|own| {
            own.tangent = None;
            if own.settling.linear {
                own.linear_step(drive, until).map_err(|cause| own.unsettled(cause))?;
            }
            while let Some(critical) = own.follow(drive, until)? {
                own.leave(drive, critical)?;
            }
            Ok(())
        })
    }

    /// Iterative refinement brings a factor in single precision to the answer in double, unless the system is too
    /// ill-conditioned for that; then it is factorised in double (Langou et al. 2006).
    fn linear_step(&mut self, drive: &dyn Drive, time: f64) -> Result<(), Breakdown> {
        let onward = |(step, length): &(Vec<Block>, f64)| {
            step.iter().map(|&own| own * ((time - self.time()) / length)).collect()
        };
        let prediction: Vec<Block> = self.now.behind.as_ref().map_or(Vec::new(), onward);
        self.begin(drive, time, &prediction);
        match self.correct(Seek::Linear, f64::INFINITY) {
            Err(_) if self.newton.precision == Precision::Single => {
                self.newton = Newton::new(&self.objective.system, Precision::Double)
                    .map_err(|_| Breakdown::Singular)?;
                self.linear_step(drive, time)
            }
            outcome => outcome.map(|error| self.accept_along_path(error, None)),
        }
    }

    /// Accepts a step that the next may be extrapolated from.
    fn accept_along_path(&mut self, error: f64, stable: Option<bool>) {
        let (mut step, length) = (
            self.newton.point.x[..self.objective.system.blocks()].to_vec(),
            self.objective.time - self.time(),
        );
        add(&mut step, &self.now.state.x, -1.0);
        self.accept(error, stable);
        (self.is_factorised, self.now.behind) = (true, (length > 0.0).then_some((step, length)));
    }

    /// Takes load steps until a time, or until a critical point.
    pub(super) fn follow(&mut self, drive: &dyn Drive, until: f64) -> Result<Option<Critical>, Unsettled> {
        let mut rejected = self.time();
        while self.time() < until {
            let (now, iterations) = (self.time(), self.newton.iterations);
            let longest = self.now.stride.min(match self.must_guard() {
                true => LONGEST_UNCHECKED / self.support_speed(drive, until),
                false => LONGEST_PREDICTION / self.speed(drive, until),
            });
            // A last step that would be a sliver is shared out.
            let time =
                if now + 1.001 * longest >= until { until } else { now + longest.min((until - now) / 2.0) };
            let length = time - now;
            match self.load_step(drive, time) {
                _ if self.work.steps >= MOST_STEPS => return Err(self.unsettled(Breakdown::OutOfIterations)),
                Ok(())
                    if time >= rejected
                        && (self.must_guard() || self.newton.iterations - iterations <= EASY) =>
                {
                    self.now.stride = self.now.stride.max(4.0 * length)
                }
                Ok(()) => self.now.stride = if time < until { length } else { self.now.stride },
                Err(rejection) => {
                    let is_short = length <= RESOLUTION * self.settling.duration;
                    let divisor = match rejection {
                        Rejection::Failed(cause) if is_short => return Err(self.unsettled(cause)),
                        Rejection::Failed(_) => 4,
                        Rejection::Touches => 2,
                        Rejection::Unstable(modes) | Rejection::Diverged(modes) => {
                            let is_same =
                                length * self.now.power <= SAME_ENERGY * self.now.state.elastic_energy;
                            if is_short && (modes <= 2 || is_same || length <= 1e-13 * self.settling.duration)
                            {
                                self.now.stride = 2.0 * length;
                                return Ok(Some(Critical { time, rejection }));
                            }
                            // The more modes it passed, the nearer the first of them is.
                            (modes + 1).clamp(2, 8)
                        }
                    };
                    (rejected, self.now.stride) = (time, length / divisor as f64);
                }
            }
        }
        Ok(None)
    }

    fn load_step(&mut self, drive: &dyn Drive, time: f64) -> Result<(), Rejection> {
        if !self.must_guard() {
            let prediction = self.prediction(drive, time, f64::INFINITY);
            let (error, stable) = self.predict_and_correct(drive, time, &prediction, None)?;
            if stable == Some(false) {
                return Err(Rejection::Unstable(self.newton.negative[1]));
            }
            if self.is_clear() {
                self.accept_along_path(error, stable);
                return Ok(());
            }
            if self.support_speed(drive, time) * (time - self.time()) > LONGEST_UNCHECKED {
                return Err(Rejection::Touches);
            }
        }
        let error = self.descend_guarded(drive, time, Accuracy::Forces).map_err(Rejection::Failed)?;
        self.accept(error, Some(true));
        Ok(())
    }

    /// Finds the equilibrium near a prediction. Gives its error, and whether it is stable if that can be told.
    pub(super) fn predict_and_correct(
        &mut self,
        drive: &dyn Drive,
        time: f64,
        prediction: &[Block],
        plane: Option<Plane>,
    ) -> Result<(f64, Option<bool>), Rejection> {
        self.begin(drive, time, prediction);
        if plane.is_none() {
            self.curve_prediction(time, prediction);
        }
        let longest = (STRAY * self.objective.system.farthest(prediction)).max(SLIGHT);
        let error = self
            .correct(Seek::Root(plane), longest)
            .map_err(|_| Rejection::Diverged(self.newton.negative[0]))?;
        let negative = self.newton.negative[1];
        let is_known =
            negative == 0 || (negative > self.now.doubtful && !self.newton.is_twisted(&self.objective));
        Ok((error, is_known.then_some(negative == 0)))
    }

    /// Bends the start of a solve onto the parabola through the last two equilibria. A straight step strains a
    /// stiff model in ways that no small motion undoes.
    fn curve_prediction(&mut self, time: f64, prediction: &[Block]) {
        let (system, Some((behind, length))) = (&self.objective.system, &self.now.behind) else { return };
        let ratio = (time - self.now.state.time) / length;
        let mut bend = Vec::from_iter(
            prediction
                .iter()
                .zip(behind)
                .take(system.free())
                .map(|(&ahead, &behind)| (ahead - behind * ratio) * ratio),
        );
        system.clear_held(&mut bend);
        if system.farthest(&bend) <= system.farthest(prediction) {
            add(&mut self.newton.point.x, &bend, 1.0);
            system.turn(&self.now.state.x, &mut self.newton.point.x);
        }
    }

    fn correct(&mut self, seek: Seek, longest: f64) -> Result<f64, Breakdown> {
        self.objective.evaluate(&mut self.newton.point);
        self.newton.negative = [0; 2];
        let goal = Goal {
            most_iterations: MOST_CORRECTIONS,
            longest,
            ..goal(self.settling, seek, Accuracy::Forces)
        };
        self.newton.solve(&mut self.objective, goal)
    }

    /// Gives up the path at a critical point, and minimises beyond it.
    pub(super) fn leave(
        &mut self,
        drive: &dyn Drive,
        Critical { time, rejection }: Critical,
    ) -> Result<(), Unsettled> {
        let (before, prediction) = (self.now.state.clone(), self.prediction(drive, time, LONGEST_UNCHECKED));
        let error = match (self.descend(drive, time, &prediction, Accuracy::Forces), rejection) {
            // Under such a load, negative eigenvalues of the Hessian do not show that there is any state to buckle to.
            (Err(Breakdown::Circling), Rejection::Unstable(modes)) => {
                self.now.doubtful = modes;
                return Ok(());
            }
            (outcome, _) => outcome.map_err(|cause| self.unsettled(cause))?,
        };
        self.accept(error, Some(true));
        let moved = self.objective.distance(&self.now.state.x, &before.x);
        // It has jumped if it would stay on the new branch with the drive taken back.
        let has_jumped = moved > (STRAY * self.objective.system.farthest(&prediction)).max(SLIGHT)
            && (self.must_guard() || {
                self.begin(drive, before.time, &[]);
                self.correct(Seek::Root(None), moved / 2.0).is_ok() && self.newton.negative[1] == 0
            });
        let snaps = usize::from(has_jumped || matches!(rejection, Rejection::Unstable(_)));
        self.work += Work { snaps, has_jumped, ..Work::default() };
        Ok(())
    }

    /// How all blocks follow time at the last equilibrium, with the drive smooth until `later`.
    pub(super) fn tangent(&mut self, drive: &dyn Drive, later: f64) -> &[Block] {
        if self.tangent.is_none() {
            let (now, is_factorised) = (self.time(), self.is_factorised);
            self.begin(drive, now, &[]);
            let Self { newton, objective, .. } = self;
            if !is_factorised {
                newton.hessian.factor.hold.update(objective, &newton.point.x, false);
            }
            let mut tangent = vec![Block::ZERO; objective.system.blocks()];
            if is_factorised || newton.factorise_exact(objective, self.settling.shift, false, true).is_some()
            {
                add(&mut tangent, &newton.response(objective, drive, [now, later]), (later - now).recip());
            }
            let tangent = self.through_crossing(tangent);
            (self.tangent, self.is_factorised) = (Some(tangent), true);
        }
        self.tangent.as_deref().unwrap_or_default()
    }

    /// Where two paths cross, as at a linkage's change point, the tangent may be any blend of theirs. So if it veers from
    /// the last step while the supports keep on as they did, that step is carried on.
    fn through_crossing(&self, tangent: Vec<Block>) -> Vec<Block> {
        let (system, Some((behind, length))) = (&self.objective.system, &self.now.behind) else {
            return tangent;
        };
        let secant = Vec::from_iter(behind.iter().map(|&own| own * length.recip()));
        let veer = Vec::from_iter(tangent.iter().zip(&secant).map(|(&ahead, &behind)| ahead - behind));
        let held = |all: &[Block]| {
            system.farthest(&Vec::from_iter((0..).zip(all).map(|(i, &own)| own * system.held_axes(i))))
        };
        let is_steady = held(&veer) < 1e-6 * held(&secant);
        if is_steady && system.farthest(&veer) > VEER * system.farthest(&secant) { secant } else { tangent }
    }

    /// Of the farthest block along the tangent, in model sizes for a unit of time.
    fn speed(&mut self, drive: &dyn Drive, later: f64) -> f64 {
        let system = self.objective.system.clone();
        system.farthest(self.tangent(drive, later))
    }

    /// The same for the supports and obstacles.
    fn support_speed(&self, drive: &dyn Drive, later: f64) -> f64 {
        let (system, mut x) = (&self.objective.system, self.now.state.x.clone());
        system.place_supports(drive, later, &mut x);
        add(&mut x, &self.now.state.x, -1.0);
        system.farthest(&x[..system.blocks()]) / (later - self.time())
    }

    /// The move along the tangent until a time, shortened to `longest` model sizes.
    fn prediction(&mut self, drive: &dyn Drive, time: f64, longest: f64) -> Vec<Block> {
        let length = (time - self.time()).min(longest / self.speed(drive, time));
        self.tangent(drive, time).iter().map(|&rate| rate * length).collect()
    }
}
