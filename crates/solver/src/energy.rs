//! What the solver asks of each kind of energy.

use std::any::Any;

use glam::DMat3;

use crate::block::Block;
use crate::parallel::Part;
use crate::sparse::{Columns, Pattern};

/// A sum of small terms, each on a few blocks.
///
/// The solver calls the `add_` methods once for each [`Part`], possibly at the same time. A call
/// evaluates every term that touches the part, and adds only to what the part owns.
pub trait Energy: Any + Send + Sync {
    /// Lists each pair of blocks that share a term, in the caller's numbering.
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32));

    /// Renumbers the terms into the solver's order. Called once, before any `add_` method.
    fn arrange(&mut self, layout: &Layout);

    /// Adds to the part's `gradient`, and returns the part's share of the energy in joules.
    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64;

    /// Adds the second derivative, or the stand-in that `tangent` asks for.
    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>);

    /// Adds the forces, along their directions at `from`, of the strains at `to` beyond their linear
    /// prediction. Solving against them bends a step along the valley of a stiff energy.
    fn add_excess(&self, _part: &Part, _step: Stress, _time: f64, _forces: &mut [Block]) {}

    /// Tells it of a state that was accepted, for what depends on the way there, such as a count of turns.
    /// Returns whether that changes its value or gradient there.
    fn track(&mut self, _x: &[Block]) -> bool {
        false
    }

    /// Forgets the states that it was told of.
    fn rewind(&mut self) {}

    /// Whether [`Self::add_bound`] is implemented. Without it, only Newton's method applies.
    fn is_bounded(&self) -> bool {
        false
    }

    /// Adds a constant matrix, alike on each axis, that no Hessian exceeds. The local-global method
    /// solves with it, and L-BFGS starts from it.
    fn add_bound(&self, _part: &Part, _columns: &mut Columns<f64>) {}

    /// Adds the terms' mass matrix at the start, for natural modes.
    fn add_mass(&self, _part: &Part, _columns: &mut Columns<DMat3>) {}
}

/// A state at which to evaluate an energy.
#[derive(Clone, Copy)]
pub struct At<'a> {
    /// All blocks.
    pub x: &'a [Block],
    /// The time, for energies that a drive changes.
    pub time: f64,
}

/// How the stress in a term enters its Hessian.
#[derive(Clone, Copy)]
pub struct Tangent<'a> {
    /// Use this stress in place of the true one. A Newton step that turns a stiff member also stretches
    /// it to second order; that stress is an artefact, and would damp the next step.
    pub stress: Option<Stress<'a>>,
    /// The share to keep of what stress takes from the stiffness. At 1 the Hessian is the true one; at 0
    /// it must be positive semi-definite.
    pub softening: f64,
}

impl Tangent<'_> {
    /// The second derivative itself.
    pub const EXACT: Self = Self { stress: None, softening: 1.0 };
}

/// The stress at one state, extrapolated linearly to another.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Stress<'a> {
    pub from: &'a [Block],
    pub to: &'a [Block],
}

/// Where the solver has put each block: free ones in elimination order, then those held on all axes.
pub struct Layout<'a> {
    /// The new number of each of the caller's blocks.
    pub places: &'a [u32],
    /// The runs of free blocks, and last the held ones. That last part is asked only for gradients, to
    /// find reactions, and its share of the energy is not used.
    pub parts: &'a [Part],
    /// The matrices' pattern.
    pub pattern: &'a Pattern,
    pub(crate) turning: &'a [u32],
}

impl Layout<'_> {
    /// The parts that must evaluate a term on these renumbered blocks, each once. The first is to count
    /// its energy.
    pub fn evaluators<const N: usize>(&self, blocks: [u32; N]) -> impl Iterator<Item = usize> + use<N> {
        let mut owners =
            blocks.map(|block| self.parts.partition_point(|part| part.blocks.end <= block as usize));
        owners.sort_unstable();
        let all_held = owners[0] + 1 == self.parts.len();
        all_held
            .then_some(0)
            .into_iter()
            .chain((0..N).filter(move |&i| i == 0 || owners[i] != owners[i - 1]).map(move |i| owners[i]))
    }

    /// The extra block that holds a renumbered turning block's [orientation](Block::orientation).
    pub fn orientation(&self, block: u32) -> u32 {
        (self.places.len() + self.turning.partition_point(|&other| other < block)) as u32
    }
}

/// A share that runs from 0 to 1 between two times, and on beyond them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp(pub [f64; 2]);

impl Ramp {
    /// For values that do not change.
    pub const STILL: Self = Self([0.0, f64::INFINITY]);

    /// The value at a time, of one that runs between these two.
    #[inline(always)]
    pub fn at(self, time: f64, [from, to]: [f64; 2]) -> f64 {
        from + (to - from) * ((time - self.0[0]) / (self.0[1] - self.0[0]))
    }
}
