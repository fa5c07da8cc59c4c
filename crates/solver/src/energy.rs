//! What the solver asks of each kind of energy.

use glam::DMat3;

use crate::block::Block;
use crate::parallel::Part;
use crate::sparse::{Columns, Pattern};

/// A sum of small terms, each on a few blocks.
///
/// The solver calls the `add_` methods once for each [`Part`], possibly at the same time. A call
/// evaluates every term that touches the part, and adds only to what the part owns.
pub trait Energy: Send + Sync {
    /// Lists each pair of blocks that share a term, in the caller's numbering.
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32));

    /// Renumbers the terms into the solver's order. Called once, before any `add_` method.
    fn arrange(&mut self, layout: &Layout);

    /// Adds to the part's `gradient`, and returns the part's share of the energy in joules.
    fn add_gradient(&self, part: &Part, x: &[Block], gradient: &mut [Block]) -> f64;

    /// Adds the second derivative at `x`, or the stand-in that `tangent` asks for.
    fn add_hessian(&self, part: &Part, x: &[Block], tangent: Tangent, columns: &mut Columns<DMat3>);

    /// Adds a constant matrix, alike on each axis, that no Hessian exceeds. The local-global method
    /// solves with it, and L-BFGS starts from it.
    fn add_bound(&self, part: &Part, columns: &mut Columns<f64>);
}

/// How the stress in a term enters its Hessian.
#[derive(Clone, Copy)]
pub struct Tangent<'a> {
    /// Extrapolate the stress linearly from this state. A Newton step that turns a stiff member also
    /// stretches it to second order; that stress is an artefact, and would damp the next step.
    pub stress_from: Option<&'a [Block]>,
    /// The share to keep of what compression takes from the stiffness. At 1 the Hessian is the true
    /// one; at 0 it must be positive semi-definite.
    pub softening: f64,
}

impl Tangent<'_> {
    /// The second derivative itself.
    pub const EXACT: Self = Self { stress_from: None, softening: 1.0 };
}

/// Where the solver has put each block: free ones in elimination order, then those held on all axes.
pub struct Layout<'a> {
    /// The new number of each of the caller's blocks.
    pub places: &'a [u32],
    /// The runs of free blocks.
    pub parts: &'a [Part],
    /// The matrices' pattern.
    pub pattern: &'a Pattern,
}

impl Layout<'_> {
    /// The part that owns a renumbered block, unless it is held.
    pub fn owner(&self, block: u32) -> Option<usize> {
        let index = self.parts.partition_point(|part| part.blocks.end <= block as usize);
        (index < self.parts.len()).then_some(index)
    }
}
