//! Newton's method, which finds every equilibrium and every step of a stiff or touching model.
//!
//! Thin things are stiff in a few directions, soft in the rest, and often near buckling. [`Newton::solve`] is the loop,
//! and each of its parts has a module:
//!
//! | Module | Job |
//! | --- | --- |
//! | [`model`] | The quadratic model: the true Hessian, or a definite stand-in with damping |
//! | [`direction`] | Its step: by the factor, by truncated conjugate gradients, or along a critical mode |
//! | [`step`] | How much of that is taken, and how far the model is trusted afterwards |
//! | [`stopping`] | Whether the solve has converged, or has stalled |
//! | [`supports`] | Before the loop: the response to the drive, and leading supports safely to their places |
//! | [`skew`] | The part of the tangent that has no potential |

mod direction;
mod model;
mod skew;
mod step;
mod stopping;
mod supports;

use glam::DMat3;

use crate::block::Block;
use crate::drive::Drive;
use crate::hessian::Hessian;
use crate::objective::{Objective, Point};
use crate::sparse::{Matrix, Precision};
use crate::system::{System, TooLarge};
use model::Rounding;
use skew::Skew;
pub(crate) use step::Trust;
use stopping::Progress;

/// The farthest that a step toward a minimum may usually move a block, in model sizes.
pub(crate) const LONGEST_STEP: f64 = 0.5;
/// Iterations between looks at whether an unguarded solve has gone through something, which costs about one.
const LOOK_EVERY: usize = 32;

/// What a solve looks for.
#[derive(Clone, Copy)]
pub(crate) enum Seek<'a> {
    /// The equilibrium of energies that are quadratic. One factor serves all solves.
    Linear,
    /// The equilibrium near a prediction, stable or not, by whole steps. [`Newton::previous`] is where that was made
    /// from, and [`Newton::straight`] its linear part. With a plane, time is an unknown too.
    Root(Option<Plane<'a>>),
    /// A minimum, by steps that go downhill. If it ignores contact, it gives up once the way from some state is not
    /// clear.
    Minimum(Option<&'a [Block]>),
}

/// The constraint of the arc-length method (Riks 1979): a correction is at right angles to a normal.
#[derive(Clone, Copy)]
pub(crate) struct Plane<'a> {
    /// Smooth in time.
    pub drive: &'a dyn Drive,
    /// The normal's part in all blocks, and in time.
    pub normal: (&'a [Block], f64),
}

/// What must be within tolerance.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Test {
    /// The last step alone, which proves nothing.
    Rough,
    /// The distance from the solution.
    Positions,
    /// Also the unbalanced forces, over those carried.
    Forces,
    /// Also that distance over what the energies contribute to a time step.
    TimeStep,
}

#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    pub seek: Seek<'a>,
    pub test: Test,
    /// In model sizes.
    pub tolerance: f64,
    pub most_iterations: usize,
    /// The farthest that a block may move, in model sizes: in a step toward a minimum, or on the whole way to a root.
    pub longest: f64,
    /// The least damping, in 1/s².
    pub shift: f64,
}

/// Why a solve stopped short of converging.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Breakdown {
    #[error("the solve stalled")]
    Stalled,
    #[error("the solve was still moving when its iterations ran out")]
    OutOfIterations,
    #[error("a load that has no potential, such as a pressure on an open sheet, keeps it moving round")]
    Circling,
    #[error("the solve strayed from the path")]
    Strayed,
    #[error("the stiffness is singular")]
    Singular,
    #[error("the numbers overflowed")]
    Overflowed,
    #[error("the solve went through something")]
    Crossed,
    #[error("contact blocks a support or an obstacle")]
    Blocked,
}

/// The workspace of a solve.
pub(crate) struct Newton {
    /// The iterate, and the one before.
    pub point: Point,
    pub previous: Point,
    pub hessian: Hessian,
    /// Of that factor.
    pub precision: Precision,
    pub trust: Trust,
    pub iterations: usize,
    /// How many eigenvalues were negative in a root's first Hessian, and in the last that was factorised.
    pub negative: [usize; 2],
    /// How all blocks follow time, at the last factor of a solve on a plane.
    pub rate: Vec<Block>,
    /// The true Hessian, while the stand-in is factorised.
    exact: Matrix<DMat3>,
    skew: Skew,
    rounding: Rounding,
    direction: Vec<Block>,
    /// Where the last step would have led with no correction. Stresses are taken as linear up to there.
    pub straight: Vec<Block>,
    /// The end of the step that is being tried; or for a root, where the solve began.
    trial: Point,
    scratch: [Vec<Block>; 4],
}

/// A solve under way.
struct Solve<'a, 'b> {
    own: &'a mut Newton,
    objective: &'a mut Objective,
    goal: Goal<'b>,
    progress: Progress,
}

impl Newton {
    pub fn new(system: &System, precision: Precision) -> Result<Self, TooLarge> {
        Ok(Self {
            point: Point::new(system),
            previous: Point::new(system),
            hessian: Hessian::new(system, precision)?,
            precision,
            trust: Trust::default(),
            iterations: 0,
            negative: [0; 2],
            rate: Vec::new(),
            exact: Matrix::new(&system.pattern),
            skew: Skew::new(system),
            rounding: Rounding::default(),
            direction: vec![Block::ZERO; system.free()],
            straight: system.start.x.clone(),
            trial: Point::new(system),
            scratch: [(); 4].map(|()| vec![Block::ZERO; system.free()]),
        })
    }

    /// Moves `point`, which is evaluated, to the goal. Gives its estimated distance from there, in model sizes.
    pub fn solve(&mut self, objective: &mut Objective, goal: Goal) -> Result<f64, Breakdown> {
        let mut solve = Solve::new(self, objective, goal);
        for iteration in 0..goal.most_iterations {
            solve.check(iteration)?;
            let model = solve.factorise(iteration)?;
            let direction = solve.direction(model);
            let taken = solve.step(direction)?;
            solve.own.trust.update(model, direction, taken);
            solve.objective.follow(&mut solve.own.point);
            if let Some(error) = solve.test(iteration, model, direction, taken)? {
                return Ok(error);
            }
        }
        Err(Breakdown::OutOfIterations)
    }

    /// Whether couples that keep their direction were more than a trace of the forces, at the last true Hessian. They
    /// have no potential, so its eigenvalues then say nothing of stability.
    pub fn is_twisted(&self, objective: &Objective) -> bool {
        let couples = self.skew.couples(&objective.system);
        couples > 0.0 && couples > 1e-4 * objective.carried(&self.point)
    }
}

impl<'a, 'b> Solve<'a, 'b> {
    fn new(own: &'a mut Newton, objective: &'a mut Objective, goal: Goal<'b>) -> Self {
        own.trust.begin();
        if let Seek::Root(_) = goal.seek {
            own.trial.x.copy_from_slice(&own.point.x);
        }
        Self { own, objective, goal, progress: Progress::new(goal) }
    }

    fn check(&mut self, iteration: usize) -> Result<(), Breakdown> {
        self.own.iterations += 1;
        match self.goal.seek {
            _ if !self.own.point.value.is_finite() => Err(Breakdown::Overflowed),
            Seek::Minimum(Some(start))
                if (iteration + 1).is_multiple_of(LOOK_EVERY)
                    && !self.objective.is_clear(start, &self.own.point.x) =>
            {
                Err(Breakdown::Crossed)
            }
            _ => Ok(()),
        }
    }
}
