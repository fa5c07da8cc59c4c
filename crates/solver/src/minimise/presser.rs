//! Minimising the objective of a time step in which something touches.

use super::{Aim, Descent, Guard, Hessian, Outcome, Point, Relaxer, Stop, Task};
use crate::block::Block;
use crate::sparse::Precision;
use crate::system::{System, TooLarge};

/// Beyond this, half the step is quicker.
const MOST_ITERATIONS: usize = 300;

pub(crate) struct Presser {
    relaxer: Relaxer,
    descent: Descent,
    hessian: Hessian,
}

impl Presser {
    pub fn new(system: &System) -> Result<Self, TooLarge> {
        let hessian = Hessian::new(system, Precision::Double)?;
        Ok(Self { relaxer: Relaxer::new(system), descent: Descent::new(system), hessian })
    }

    /// The last solve's result.
    pub fn point(&self) -> &Point {
        &self.descent.point
    }

    /// Goes safely from the last accepted state to a minimum, with the held axes where the task's target has
    /// them. A fixed number of iterations might end anywhere, so it always runs to a tolerance.
    pub fn minimise(&mut self, system: &mut System, task: Task, from: &[Block], stop: Stop) -> Outcome {
        let Self { relaxer, descent, hessian } = self;
        let share = if let Stop::Tolerance(share) = stop { share } else { Stop::USUAL };
        // A short step moves so little that any answer would be within the tolerance.
        let moves = task.on(system).longest(|i| task.target[i] - from[i]) / system.size;
        let tolerance = share.min((moves / 100.0).max(share / 100.0));
        let shift = 1e-6 * task.inertia;
        let aim = Aim {
            tolerance,
            proven: true,
            strict: false,
            most_iterations: MOST_ITERATIONS,
            longest: super::LONGEST_STEP,
            shift,
            guard: Guard::Steps,
        };
        system.resume(from);
        descent.point.x.copy_from_slice(from);
        (descent.iterations, hessian.factorisations) = (0, 0);
        let error = relaxer
            .lead(system, task, (descent, hessian), task.target, aim)
            .and_then(|()| relaxer.relax(system, task, (descent, hessian), aim));
        system.contact.iter_mut().for_each(|contact| contact.end());
        Outcome {
            finished: error.is_some(),
            error: error
                .map_or_else(|| task.on(system).error_bound(&descent.point), |error| error * system.size),
            iterations: descent.iterations,
            factorisations: hessian.factorisations,
        }
    }
}
