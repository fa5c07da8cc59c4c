//! A check for whoever writes an energy.

use crate::block::{Block, add, dot};
use crate::contact::Contact;
use crate::energy::Tangent;
use crate::objective::{Objective, Point};
use crate::sparse::Matrix;
use crate::store::Parameters;
use crate::system::System;

const STEP: f64 = 1e-6;

/// The relative errors at a system's start, against central differences, of its gradient and its tangent along one
/// patternless direction, and of its power as its parameters change at some `rates`.
pub fn derivative_errors(
    system: System,
    contact: Option<Box<dyn Contact>>,
    rates: Option<Parameters>,
) -> [f64; 3] {
    let (mut objective, start) = Objective::new(system, contact, &());
    objective.guard(&start);
    let system = objective.system.clone();
    let direction: Vec<Block> = (0..system.free()).map(|block| system.nudge(block)).collect();
    let [mut here, mut ahead, mut behind] = [(); 3].map(|()| Point::new(&system));
    objective.evaluate(&mut here);
    let slope = objective.advance(&here, &direction, STEP, &mut ahead);
    objective.advance(&here, &direction, -STEP, &mut behind);
    let of_gradient = (ahead.value - behind.value) / (2.0 * STEP * slope) - 1.0;

    let (mut hessian, mut rate) = (Matrix::new(&system.pattern), vec![Block::ZERO; system.free()]);
    objective.assemble_hessian(0.0, &here.x, Tangent::EXACT, &mut hessian);
    hessian.times(&system.pattern, &direction, &mut rate);
    system.energies.iter().for_each(|energy| energy.add_skew(start.at(), &direction, &mut rate));
    // The couple on a turning block turns by half of that block's turn.
    for block in system.turning.iter().map(|&block| block as usize).filter(|&block| block < system.free()) {
        rate[block] -= (here.gradient[block].vector().cross(direction[block].vector()) / 2.0).into();
    }
    let whole = dot(&rate, &rate);
    add(&mut rate, &ahead.gradient, -0.5 / STEP);
    add(&mut rate, &behind.gradient, 0.5 / STEP);

    let of_power = rates.map_or(0.0, |rates| {
        let [ahead, behind] = [STEP, -STEP].map(|step| {
            objective.parameters.copy_from(&start.parameters);
            objective.parameters.0.iter_mut().zip(&rates.0).for_each(|(own, rate)| *own += step * rate);
            objective.evaluate(&mut here);
            here.elastic
        });
        let power: f64 = system.energies.iter().map(|energy| energy.power(start.at(), &rates)).sum();
        (ahead - behind) / (2.0 * STEP * power) - 1.0
    });
    [of_gradient.abs(), (dot(&rate, &rate) / whole).sqrt(), of_power.abs()]
}
