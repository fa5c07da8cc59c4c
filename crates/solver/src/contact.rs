//! What the solver asks of contact: an energy whose terms come and go, and which limits steps.
//!
//! While nothing touches, a step is solved as if there were no contact, and kept if the straight way to it is clear.
//! Otherwise it is solved again *guarded*: continuous collision detection limits each iteration, as in Incremental
//! Potential Contact (Li et al. 2020).

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use crate::block::Block;
use crate::energy::{Layout, Step, Tangent};

/// Takes a term's blocks, some maybe [`ABSENT`](crate::ABSENT), and the entry of its Hessian for any two places
/// among them.
pub type AddTerm<'a> = &'a mut dyn FnMut(&[u32], &dyn Fn(usize, usize) -> DMat3);

/// A place where two bodies touch, or one touches itself.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The two, in the order that they were given.
    pub bodies: [usize; 2],
    /// In metres.
    pub position: DVec3,
    /// Along the normal, in newtons.
    pub force: f64,
    /// The share of their thickness that the two keep.
    pub gap: f64,
}

/// Contact's part of a [`State`](crate::State).
#[derive(Clone, Debug, Default)]
pub struct ContactState {
    /// All that touches.
    pub touches: Vec<Touch>,
    /// What holds each block against contact's forces. Empty if there are none.
    pub gradient: Vec<Block>,
    /// The barrier's scale, in newtons.
    pub barrier: f64,
    /// How far friction has given at each pair, by the pair's kind and points.
    pub slips: BTreeMap<(u8, [u32; 4]), DVec3>,
}

impl ContactState {
    /// Whether contact puts any force on anything.
    pub fn is_touching(&self) -> bool {
        !(self.touches.is_empty() && self.slips.is_empty())
    }
}

/// Bodies that may not pass through each other, and the workspace of a guarded solve. Blocks are in the solver's order.
pub trait Contact: Send + Sync {
    /// Renumbers its blocks into the solver's order. Called once, first.
    fn arrange(&mut self, layout: &Layout);

    /// Whether a straight step touches nothing, on the way or at its end.
    fn is_clear(&mut self, step: Step) -> bool;

    /// Begins a guarded solve at an accepted state, which is the first iterate.
    fn begin(&mut self, x: &[Block], state: &ContactState);

    /// What there is to keep of the present iterate, which is `x`.
    fn state(&self, x: &[Block]) -> ContactState;

    /// The share of a straight step from the present iterate that is safe. The gradient then holds up to there.
    fn limit(&mut self, to: &[Block]) -> f64;

    /// Gives a stiffness to the pairs that limited the last step, so that the next slows as it nears them. `straight`
    /// is where this step would have led with no correction, and `work` what it promised to gain, if that is known.
    /// Returns whether the step's linear part explains the first of them.
    fn predict(&mut self, straight: &[Block], work: Option<f64>) -> bool;

    /// Takes a point on the last step as the present iterate. Returns whether its forces are about those of the one
    /// before, with no predicted pair left.
    fn follow(&mut self, x: &[Block]) -> bool;

    /// Brings what lags behind the iterate up to date, such as the normal forces in friction; more exactly if it is a
    /// `minimum`. Returns whether that changed the gradient.
    fn adapt(&mut self, minimum: bool) -> bool;

    /// Lists a block of each of any two parts that friction holds together.
    fn grips(&self, visit: &mut dyn FnMut([u32; 2]));

    /// Adds to as many blocks as `gradient` has, and returns the energy.
    fn add_gradient(&self, x: &[Block], gradient: &mut [Block]) -> f64;

    /// Reports the Hessian at the present iterate, with the predicted pairs.
    fn add_hessian(&self, x: &[Block], tangent: Tangent, add: AddTerm);

    /// As [`Energy::add_excess`](crate::Energy::add_excess), from the present iterate.
    fn add_excess(&self, to: &[Block], forces: &mut [Block]);
}
