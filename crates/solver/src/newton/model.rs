//! The quadratic model of an iteration.
//!
//! Stresses in it are extrapolated from the iterate before, as multipliers are in sequential quadratic programming.
//! Far from a minimum the true Hessian is seldom definite. A *stand-in* is factorised then: the Hessian without what
//! stress takes from it, with Levenberg-Marquardt damping by the masses.

use super::{Breakdown, Newton, Seek, Solve, Test};
use crate::energy::{Step, Tangent};
use crate::objective::{Objective, Point};

/// A rough solve makes this many steps by the stand-in alone, which is cheaper and smoother.
const PLAIN_STEPS: usize = 6;

/// What was factorised.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Model {
    /// The true Hessian.
    Exact,
    /// The stand-in.
    StandIn,
    /// The stand-in, to precondition the true Hessian, which may have been tried and found `is_indefinite`.
    Preconditioned { is_indefinite: bool },
}

/// What rounding the positions can cause, as of the last matrix.
#[derive(Default)]
pub(super) struct Rounding {
    /// The sum of the forces, in newtons.
    pub forces: f64,
    /// The energy of the stiffest block, in joules.
    energy: f64,
}

impl Rounding {
    /// The error of a value: that of its sum, and the work that its stresses do on the rounding.
    pub fn of_value(&self, point: &Point) -> f64 {
        let energy = point.value.abs() + point.elastic;
        1e-13 * energy + 4.0 * (energy * self.energy).sqrt()
    }
}

impl Newton {
    /// Factorises the true Hessian at `point`, with stresses extrapolated along the last step if it `has_stepped`.
    /// Gives how many of its eigenvalues are negative; or `None` if it is singular, or indefinite and may not be.
    pub fn factorise_exact(
        &mut self,
        objective: &Objective,
        shift: f64,
        has_stepped: bool,
        indefinite: bool,
    ) -> Option<usize> {
        let stress = has_stepped.then_some(Step { from: &self.previous.x, to: &self.straight });
        objective.assemble_hessian(
            shift,
            &self.point.x,
            Tangent { stress, softening: 1.0 },
            &mut self.hessian.matrix,
        );
        self.hessian.factor.hold.pin(&objective.system, &mut self.hessian.matrix);
        self.skew.update(objective, &self.point.x);
        self.measure_rounding(objective);
        self.hessian.factorise(&objective.system, indefinite)
    }

    /// Factorises the stand-in at `point`. Rounding can leave even that indefinite, so the damping rises until it
    /// is not.
    pub(super) fn factorise_stand_in(
        &mut self,
        objective: &Objective,
        shift: f64,
        has_stepped: bool,
    ) -> Result<(), Breakdown> {
        let stress = has_stepped.then_some(Step { from: &self.previous.x, to: &self.straight });
        for _ in 0..20 {
            let damping = self.trust.damping.max(shift);
            if self.hessian.update(objective, damping, &self.point.x, Tangent { stress, softening: 0.0 }) {
                self.measure_rounding(objective);
                return Ok(());
            }
            self.trust.damping = 30.0 * damping;
        }
        Err(Breakdown::Singular)
    }

    fn measure_rounding(&mut self, objective: &Objective) {
        let system = &objective.system;
        self.rounding = Rounding::default();
        for i in 0..system.free() {
            let (diagonal, lever) =
                (self.hessian.matrix.diagonal(&system.pattern, i).diagonal(), system.lever(i));
            let stiffness = diagonal.abs().dot(1.0 - system.held_axes(i).vector());
            let error = f64::EPSILON * (self.point.x[i].vector().length() + system.size / lever);
            self.rounding.forces += stiffness * error / lever;
            self.rounding.energy = self.rounding.energy.max(stiffness * error * error);
        }
    }
}

impl Solve<'_, '_> {
    pub(super) fn factorise(&mut self, iteration: usize) -> Result<Model, Breakdown> {
        let Self { own, objective, goal, progress } = self;
        let is_linear = matches!(goal.seek, Seek::Linear);
        if is_linear && own.rounding.forces > 0.0 {
            return Ok(Model::Exact);
        }
        own.hessian.factor.hold.update(objective, &own.point.x, is_linear);
        if !matches!(goal.seek, Seek::Minimum(_)) {
            let negative =
                own.factorise_exact(objective, goal.shift, !is_linear, true).ok_or(Breakdown::Singular)?;
            own.negative = [if iteration == 0 { negative } else { own.negative[0] }, negative];
            return Ok(Model::Exact);
        }
        if progress.tries_exact
            && own.factorise_exact(objective, goal.shift, progress.has_stepped, false).is_some()
        {
            return Ok(Model::Exact);
        }
        own.factorise_stand_in(objective, goal.shift, progress.has_stepped)?;
        if goal.test == Test::Rough && iteration < PLAIN_STEPS {
            return Ok(Model::StandIn);
        }
        let stress = progress.has_stepped.then_some(Step { from: &own.previous.x, to: &own.straight });
        let damping = own.trust.damping.max(goal.shift);
        objective.assemble_hessian(damping, &own.point.x, Tangent { stress, softening: 1.0 }, &mut own.exact);
        Ok(Model::Preconditioned { is_indefinite: progress.tries_exact })
    }
}
