//! Springs from points of a model to points that move in space: E = k |x − p|² / 2.

use glam::{DMat3, DVec3};

use crate::{At, Block, Columns, Energy, Layout, Part, Ramp, Tangent};

struct Hand {
    block: u32,
    stiffness: f64,
    /// Where it is at the two ends of the ramp, if it holds on.
    way: Option<[DVec3; 2]>,
}

/// Hands that take hold and let go. Unlike supports, they need no new ordering of the unknowns to do so.
pub struct Hands {
    hands: Vec<Hand>,
    ramp: Ramp,
}

impl Hands {
    /// Each with its block and its stiffness in N/m. None holds on yet.
    pub fn new(hands: impl Iterator<Item = (u32, f64)>) -> Self {
        Self {
            hands: hands.map(|(block, stiffness)| Hand { block, stiffness, way: None }).collect(),
            ramp: Ramp::STILL,
        }
    }

    /// Sets where each one is at the two ends of a ramp, or that it lets go.
    pub fn aim(&mut self, ramp: Ramp, way: impl Fn(usize) -> Option<[DVec3; 2]>) {
        self.ramp = ramp;
        self.hands.iter_mut().enumerate().for_each(|(i, hand)| hand.way = way(i));
    }
}

impl Energy for Hands {
    fn couplings(&self, _: &mut dyn FnMut(u32, u32)) {}

    fn arrange(&mut self, layout: &Layout) {
        self.hands.iter_mut().for_each(|hand| hand.block = layout.places[hand.block as usize]);
    }

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        let own = self.hands.iter().filter(|hand| part.blocks.contains(&(hand.block as usize)));
        let pull = |hand: &Hand| {
            let [from, to] = hand.way?;
            let stretch = x[hand.block as usize].vector() - from.lerp(to, self.ramp.at(time, [0.0, 1.0]));
            part.add(gradient, hand.block, stretch * hand.stiffness);
            Some(hand.stiffness * stretch.length_squared() / 2.0)
        };
        own.filter_map(pull).sum()
    }

    fn add_hessian(&self, _: &Part, _: At, _: Tangent, columns: &mut Columns<DMat3>) {
        let holding = self.hands.iter().filter(|hand| hand.way.is_some());
        holding.for_each(|hand| columns.add_diagonal(hand.block, DMat3::IDENTITY * hand.stiffness));
    }

    fn is_bounded(&self) -> bool {
        true
    }

    fn add_bound(&self, _: &Part, columns: &mut Columns<f64>) {
        self.hands.iter().for_each(|hand| columns.add_diagonal(hand.block, hand.stiffness));
    }
}
