//! What the solver asks of each kind of energy.

use glam::DMat3;

use crate::block::Block;
use crate::parallel::Part;
use crate::sparse::{Columns, Pattern};
use crate::store::{History, Parameters};

/// A sum of small terms, each on a few blocks. Once arranged it never changes: what does is in its [`At`].
///
/// The solver calls the `add_` methods once for each [`Part`], possibly at the same time. A call
/// evaluates every term that touches the part, and adds only to what the part owns.
pub trait Energy: Send + Sync {
    /// Lists each pair of blocks that share a term, in the caller's numbering.
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32));

    /// Renumbers the terms into the solver's order. Called once, before any `add_` method.
    fn arrange(&mut self, layout: &Layout);

    /// Adds to the part's `gradient`, and returns the part's share of the energy in joules.
    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64;

    /// Adds the second derivative, or the stand-in that `tangent` asks for.
    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>);

    /// A part c g gᵀ of its Hessian that couples too many blocks for the pattern, as c and g. At most one energy
    /// has one.
    fn dense_term(&self, _at: At) -> Option<(f64, Vec<Block>)> {
        None
    }

    /// Adds the forces, along their directions `at` a point, of the strains at `to` beyond their linear
    /// prediction. Solving against them bends a step along the valley of a stiff energy.
    fn add_excess(&self, _part: &Part, _at: At, _to: &[Block], _forces: &mut [Block]) {}

    /// Brings a solve's own copy of the history up to an iterate. Returns whether that changes the value or the
    /// gradient there.
    fn follow(&self, _x: &[Block], _parameters: &Parameters, _history: &mut History) -> bool {
        false
    }

    /// Makes what a step did lasting, as when a crease has yielded, and leaves the value and the gradient as they are.
    fn commit(&self, _x: &[Block], _parameters: &Parameters, _history: &mut History) {}

    /// The rate at which its value changes as the parameters do at some `rates`, in watts.
    fn power(&self, _at: At, _rates: &Parameters) -> f64 {
        0.0
    }

    /// Lists the blocks that it ties to fixed space, in the caller's numbering. It resists no other rigid motion.
    fn restraints(&self, _visit: &mut dyn FnMut(u32, Restraint)) {}

    /// Whether its terms cost so much that even a few hundred are worth two threads.
    fn is_costly(&self) -> bool {
        false
    }

    /// Whether it is a load, whose value is minus its work and no part of the elastic energy.
    fn is_load(&self) -> bool {
        false
    }

    /// Whether it is a load with no potential, which implements [`Self::add_skew`].
    fn is_skew(&self) -> bool {
        false
    }

    /// Adds the rate of its gradient along a `motion` of the free blocks, less the Hessian's share of that.
    fn add_skew(&self, _at: At, _motion: &[Block], _rates: &mut [Block]) {}

    /// Whether [`Self::add_bound`] is implemented. Without it, only Newton's method applies.
    fn is_bounded(&self) -> bool {
        false
    }

    /// Adds a constant matrix, alike on each axis, that no Hessian exceeds. The local-global method
    /// solves with it, and L-BFGS starts from it.
    fn add_bound(&self, _part: &Part, _columns: &mut Columns<f64>) {}

    /// Adds what the terms' mass matrix has beyond the points' own masses, for natural modes.
    fn add_mass(&self, _part: &Part, _columns: &mut Columns<DMat3>) {}
}

/// What an energy ties to fixed space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restraint {
    /// Where a block is.
    Position,
    /// How the piece that it belongs to is turned.
    Rotation,
}

/// A state at which to evaluate an energy.
#[derive(Clone, Copy)]
pub struct At<'a> {
    /// All blocks.
    pub x: &'a [Block],
    /// As the drive has set them.
    pub parameters: &'a Parameters,
    /// As of the last iterate.
    pub history: &'a History,
}

/// How the stress in a term enters its Hessian.
#[derive(Clone, Copy)]
pub struct Tangent<'a> {
    /// Use the stress at the start of this step, extrapolated linearly to its end. A Newton step that turns a stiff
    /// member also stretches it to second order; that stress is an artefact, and would damp the next step.
    pub stress: Option<Step<'a>>,
    /// The share to keep of what stress takes from the stiffness. At 1 the Hessian is the true one; at 0
    /// it must be positive semi-definite.
    pub softening: f64,
}

impl Tangent<'_> {
    /// The second derivative itself.
    pub const EXACT: Self = Self { stress: None, softening: 1.0 };
}

/// A straight step of all blocks.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Step<'a> {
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
