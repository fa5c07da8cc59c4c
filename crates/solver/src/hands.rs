//! Springs from points of a model to points that move in space: E = k |x − p|² / 2.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3};

use crate::{Assembly, At, Block, Columns, Energy, Layout, Parameter, Parameters, Part, Tangent};

/// What a drive sets of a hand.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Hand {
    /// p, in metres.
    pub position: DVec3,
    /// 1 while it holds on, and otherwise 0.
    pub grip: f64,
}

/// Hands that take hold and let go. Unlike supports, they need no new ordering of the unknowns to do so.
pub struct Hands {
    /// Each one's block, and its k in N/m.
    springs: Vec<(u32, f64)>,
    hands: Parameter<Hand>,
}

impl Hands {
    /// Adds hands on some blocks, each with its stiffness in N/m. None holds on yet.
    pub fn add(assembly: &mut Assembly, springs: Vec<(u32, f64)>) -> Parameter<Hand> {
        let hands = assembly.parameters.add(springs.iter().map(|_| Hand::default()));
        assembly.add(Self { springs, hands });
        hands
    }

    /// Each one's block, its stiffness now, and x − p.
    fn stretches<'a>(&'a self, at: At<'a>) -> impl Iterator<Item = (u32, f64, DVec3)> {
        self.springs.iter().zip(&at.parameters[self.hands]).map(move |(&(block, stiffness), hand)| {
            (block, stiffness * hand.grip, at.x[block as usize].vector() - hand.position)
        })
    }
}

impl Energy for Hands {
    fn couplings(&self, _: &mut dyn FnMut(u32, u32)) {}

    fn arrange(&mut self, layout: &Layout) {
        self.springs.iter_mut().for_each(|(block, _)| *block = layout.places[*block as usize]);
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let pull = |(block, stiffness, stretch): (u32, f64, DVec3)| {
            part.add(gradient, block, stretch * stiffness);
            stiffness * stretch.length_squared() / 2.0
        };
        self.stretches(at).filter(|own| part.blocks.contains(&(own.0 as usize))).map(pull).sum()
    }

    fn add_hessian(&self, _: &Part, at: At, _: Tangent, columns: &mut Columns<DMat3>) {
        self.stretches(at)
            .for_each(|(block, stiffness, _)| columns.add_diagonal(block, DMat3::IDENTITY * stiffness));
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        let pulls = self.stretches(at).zip(&rates[self.hands]);
        pulls.map(|((_, stiffness, stretch), rate)| -stiffness * stretch.dot(rate.position)).sum()
    }

    fn is_bounded(&self) -> bool {
        true
    }

    fn add_bound(&self, _: &Part, columns: &mut Columns<f64>) {
        self.springs.iter().for_each(|&(block, stiffness)| columns.add_diagonal(block, stiffness));
    }
}
