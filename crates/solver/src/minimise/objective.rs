//! The function that an implicit step minimises, and a point at which it has been evaluated.

use crate::block::Block;
use crate::energy::At;
use crate::parallel::vectorised;
use crate::system::System;

/// G(x) = `inertia` |x − `target`|²_M / 2 − `forces` · (x − `target`) + the system's energies.
#[derive(Clone, Copy)]
pub(crate) struct Objective<'a> {
    pub system: &'a System,
    /// Where the blocks would go if no energy acted. Held axes are where their supports put them.
    pub target: &'a [Block],
    /// 1 / h², for a step of h seconds.
    pub inertia: f64,
    /// The loads on all blocks, or empty for none.
    pub forces: &'a [Block],
    pub time: f64,
}

pub(crate) struct Point {
    /// All blocks.
    pub x: Vec<Block>,
    /// Of the free blocks, and zero on held axes.
    pub gradient: Vec<Block>,
    pub value: f64,
    /// The energies' share of the value.
    pub elastic: f64,
}

impl Point {
    pub fn new(system: &System) -> Self {
        Self { x: system.start.clone(), gradient: vec![Block::ZERO; system.free()], value: 0.0, elastic: 0.0 }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.x.copy_from_slice(&other.x);
        self.gradient.copy_from_slice(&other.gradient);
        (self.value, self.elastic) = (other.value, other.elastic);
    }
}

/// The larger of two numbers, or NaN if either is: a NaN must never pass for a small error.
#[inline(always)]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a >= b || a.is_nan() { a } else { b }
}

impl Objective<'_> {
    /// Fills in the value and gradient at `point.x`.
    pub fn evaluate(&self, point: &mut Point) {
        crate::interrupt::poll();
        let (system, x) = (self.system, &point.x[..]);
        let sums = system.parts.fold(
            &mut point.gradient[..],
            |part, gradient| {
                let blocks = part.blocks.clone();
                let offsets = x[blocks.clone()].iter().zip(&self.target[blocks.clone()]);
                let inputs = offsets.zip(&system.masses[blocks.clone()]);
                let twice_inertial = vectorised(
                    #[inline(always)]
                    || {
                        let mut sum = Block::ZERO;
                        for (gradient, ((&x, &target), mass)) in gradient.iter_mut().zip(inputs) {
                            let offset = x - target;
                            *gradient = offset * (self.inertia * mass);
                            sum += *gradient * offset;
                        }
                        sum.sum()
                    },
                );
                let elastic: f64 = system
                    .energies
                    .iter()
                    .map(|energy| energy.add_gradient(part, At { x, time: self.time }, gradient))
                    .sum();
                let mut work = Block::ZERO;
                for ((gradient, i), &force) in
                    gradient.iter_mut().zip(blocks.clone()).zip(self.forces.iter().skip(blocks.start))
                {
                    *gradient -= force;
                    work += force * (x[i] - self.target[i]);
                }
                if let Some(axes) = &system.free_axes {
                    gradient
                        .iter_mut()
                        .zip(&axes[blocks])
                        .for_each(|(gradient, &axes)| *gradient = *gradient * axes);
                }
                (twice_inertial / 2.0 - work.sum() + elastic, elastic)
            },
            |a, b| (a.0 + b.0, a.1 + b.1),
        );
        (point.value, point.elastic) = sums;
        if let Some(contact) = &system.contact {
            point.value += contact.add_gradient(x, &mut point.gradient);
            system.clear_held(&mut point.gradient);
        }
    }

    /// How far the unbalanced force would move any block against its inertia alone, in metres.
    /// Stiffness only shortens that distance, so it bounds the error short of buckling.
    pub fn error_bound(&self, point: &Point) -> f64 {
        let masses = &self.system.masses;
        self.longest(|i| point.gradient[i] * masses[i].recip()) / self.inertia
    }

    /// The length of the longest of the free blocks' vectors, in metres.
    #[inline(always)]
    pub fn longest(&self, vector: impl Fn(usize) -> Block + Sync) -> f64 {
        let square = self.system.parts.fold(
            (),
            |part, ()| {
                vectorised(
                    #[inline(always)]
                    || {
                        // Bit patterns of non-negative floats sort as they do, with NaN on top.
                        let mut most = 0;
                        for i in part.blocks.clone() {
                            most = most.max((vector(i) * self.system.lever(i)).length_squared().to_bits());
                        }
                        f64::from_bits(most)
                    },
                )
            },
            larger,
        );
        square.sqrt()
    }

    /// Evaluates `to` = `from` + `length` · `direction`, and returns the slope along it at `from`.
    pub fn advance(&self, from: &Point, direction: &[Block], length: f64, to: &mut Point) -> f64 {
        let free = self.system.free();
        let slope = self.system.parts.fold(
            &mut to.x[..free],
            |part, x| {
                let blocks = part.blocks.clone();
                let inputs =
                    from.x[blocks.clone()].iter().zip(&direction[blocks.clone()]).zip(&from.gradient[blocks]);
                vectorised(
                    #[inline(always)]
                    || {
                        let mut slope = Block::ZERO;
                        for (x, ((&start, &direction), &gradient)) in x.iter_mut().zip(inputs) {
                            *x = start + direction * length;
                            slope += direction * gradient;
                        }
                        slope.sum()
                    },
                )
            },
            |a, b| a + b,
        );
        to.x[free..].copy_from_slice(&from.x[free..]);
        self.system.turn(&from.x, &mut to.x);
        self.evaluate(to);
        slope
    }
}
