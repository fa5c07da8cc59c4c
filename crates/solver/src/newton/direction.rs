//! The step that an iteration's model asks for.

use super::model::Model;
use super::{Newton, Seek, Solve};
use crate::block::{Block, add, dot};
use crate::hessian::Preconditioner;
use crate::objective::Objective;
use crate::pencil::Pencil;

/// Conjugate gradients end once the residual's square has fallen to this share, or after this many steps.
const FORCING: f64 = 0.05;
const MOST_KRYLOV_STEPS: usize = 25;
/// The first try along a critical mode moves the farthest block by this share of the model's size.
const BUCKLE: f64 = 0.05;

/// What is known of [`Newton::direction`].
#[derive(Clone, Copy, Default)]
pub(super) struct Direction {
    /// Of the model along it.
    pub slope: f64,
    pub curvature: f64,
    /// How far it moves the farthest block, in model sizes.
    pub reach: f64,
    /// The squared angular frequency of a motion along it.
    pub softness: f64,
    /// Whether damping hardly shortened it, so that its length says how far there is to go.
    pub is_undamped: bool,
    /// What it adds to the time.
    pub later: f64,
    /// If it is a critical mode, the reach of the step that it stands in for.
    pub instead_of: Option<f64>,
}

impl Direction {
    /// What the model says that a share of it changes the value by.
    pub fn promise(self, length: f64) -> f64 {
        length * (self.slope + length * self.curvature / 2.0)
    }
}

impl Solve<'_, '_> {
    pub(super) fn direction(&mut self, model: Model) -> Direction {
        if let Seek::Root(Some(plane)) = self.goal.seek {
            let (time, own) = (self.objective.time, &mut *self.own);
            own.rate = own.response(self.objective, plane.drive, [time, time + 1.0]);
        }
        let direction = self.toward_solution(model);
        // An equilibrium whose Hessian is indefinite has no gradient to say which way is down.
        let is_saddle =
            model == Model::Preconditioned { is_indefinite: true } && self.is_stationary(direction);
        if !is_saddle {
            return direction;
        }
        let reach = self.own.critical_mode(self.objective);
        Direction { slope: 0.0, curvature: 0.0, reach, instead_of: Some(direction.reach), ..direction }
    }

    /// Newton's step from the present iterate, by the present factor.
    pub(super) fn toward_solution(&mut self, model: Model) -> Direction {
        let Self { own, objective, goal, .. } = self;
        own.direction.fill(Block::ZERO);
        let curvature = match model {
            Model::Preconditioned { .. } => Some(own.truncated_conjugate_gradients(objective)),
            _ => {
                own.hessian.factor.descend(&own.point.gradient, &mut own.direction);
                None
            }
        };
        if model == Model::Exact && !matches!(goal.seek, Seek::Linear) {
            own.skew.correct(objective, &own.point.x, &mut own.hessian.factor, &mut own.direction);
        }
        let mut later = 0.0;
        if let Seek::Root(Some(super::Plane { normal: (normal, in_time), .. })) = goal.seek {
            later = -dot(normal, &own.direction) / (dot(normal, &own.rate) + in_time);
            add(&mut own.direction, &own.rate, later);
        }
        let slope = dot(&own.point.gradient, &own.direction);
        let inertia: f64 = own
            .direction
            .iter()
            .zip(&objective.system.masses)
            .map(|(d, mass)| d.length_squared() * mass)
            .sum();
        let softness = -slope / inertia.max(f64::MIN_POSITIVE);
        Direction {
            slope,
            curvature: curvature.unwrap_or(-slope),
            reach: objective.reach(&own.direction),
            softness,
            is_undamped: model == Model::Exact || own.trust.damping <= goal.shift.max(0.3 * softness),
            later,
            instead_of: None,
        }
    }
}

impl Newton {
    /// Solves with the true Hessian, preconditioned by the stand-in, until it curves down or leaves the trust region
    /// (Steihaug 1983). Gives the curvature along the direction.
    fn truncated_conjugate_gradients(&mut self, objective: &Objective) -> f64 {
        let (system, [residual, smoothed, search, image]) = (&objective.system, &mut self.scratch);
        residual.copy_from_slice(&self.point.gradient);
        search.fill(Block::ZERO);
        let (mut first, mut last, mut curvature, mut radius) = (0.0, 1.0, 0.0, 0.0);
        for step in 0..MOST_KRYLOV_STEPS {
            smoothed.fill(Block::ZERO);
            self.hessian.factor.descend(residual, smoothed);
            let square = -dot(residual, smoothed);
            if step == 0 {
                (first, radius) = (square, self.trust.radius.max(objective.reach(smoothed)));
            }
            if square <= FORCING * first.abs() {
                break;
            }
            search.iter_mut().zip(&*smoothed).for_each(|(p, &z)| *p = z + *p * (square / last));
            self.exact.times(&system.pattern, search, image);
            system.clear_held(image);
            let bend = dot(search, image);
            // Where the ground falls away, go on as far as can be trusted.
            let room = (radius - objective.reach(&self.direction)) / objective.reach(search);
            let amount = if bend > 0.0 { (square / bend).min(room) } else { room.min(10.0) }.max(0.0);
            add(&mut self.direction, search, amount);
            curvature += amount * amount * bend;
            if bend <= 0.0 || amount >= room {
                break;
            }
            add(residual, image, amount);
            last = square;
        }
        curvature
    }

    /// Sets the direction to the first buckling mode: the one in which stress takes the largest share of the stand-in's
    /// stiffness. Gives its reach, which is zero if no mode loses all of that.
    fn critical_mode(&mut self, objective: &Objective) -> f64 {
        self.exact.subtract_from(&self.hessian.matrix);
        let pencil =
            Pencil::new(&objective.system, [&self.hessian.matrix, &self.exact], &mut self.hessian.factor);
        let Some((_, mode)) = pencil.roughly_largest().filter(|(lost, _)| *lost > 1.0) else { return 0.0 };
        let scale = -dot(&mode, &self.point.gradient).signum() * BUCKLE / objective.reach(&mode);
        self.direction.iter_mut().zip(mode).for_each(|(own, block)| *own = block * scale);
        BUCKLE
    }
}
