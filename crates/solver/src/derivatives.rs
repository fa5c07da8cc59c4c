//! A check for whoever writes an energy.

use crate::block::{Block, add, dot};
use crate::energy::Tangent;
use crate::minimise::{Objective, Point};
use crate::sparse::Matrix;
use crate::system::System;

const STEP: f64 = 1e-6;

/// The relative errors of a system's gradient and Hessian at its start, against central differences along
/// one patternless direction.
pub fn derivative_errors(system: &mut System) -> [f64; 2] {
    system.resume(&system.start.clone());
    let objective = Objective { system, target: &system.start, inertia: 0.0, forces: &[], time: 0.0 };
    let direction: Vec<Block> = (0..system.free()).map(|block| system.nudge(block)).collect();
    let [mut here, mut ahead, mut behind] = [(); 3].map(|()| Point::new(system));
    objective.evaluate(&mut here);
    let slope = objective.advance(&here, &direction, STEP, &mut ahead);
    objective.advance(&here, &direction, -STEP, &mut behind);

    let (mut hessian, mut rate) = (Matrix::new(&system.pattern), vec![Block::ZERO; system.free()]);
    system.assemble_hessian(0.0, &here.x, 0.0, Tangent::EXACT, &mut hessian);
    hessian.times(&system.pattern, &direction, &mut rate);
    let whole = dot(&rate, &rate);
    add(&mut rate, &ahead.gradient, -0.5 / STEP);
    add(&mut rate, &behind.gradient, 0.5 / STEP);
    [((ahead.value - behind.value) / (2.0 * STEP * slope) - 1.0).abs(), (dot(&rate, &rate) / whole).sqrt()]
}
