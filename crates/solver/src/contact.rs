//! What the solver asks of contact: an energy whose terms come and go, and which limits steps.
//!
//! While nothing touches, a step is solved as if there were no contact, and kept if the straight way to it
//! is clear. Otherwise it is solved again *guarded*: each iteration goes only as far as is safe.

use std::any::Any;

use glam::DMat3;

use crate::block::Block;
use crate::energy::{Stress, Tangent};
use crate::system::System;
use crate::terms::ABSENT;

/// Takes a term's blocks, some maybe [`ABSENT`], and the entry of its Hessian for any two places among them.
pub type AddTerm<'a> = &'a mut dyn FnMut([u32; 4], &dyn Fn(usize, usize) -> DMat3);

/// Bodies that may not pass through each other. Blocks are in the solver's order.
pub trait Contact: Any + Send + Sync {
    /// Gives the new number of each of the caller's blocks. Called once, first.
    fn arrange(&mut self, places: &[u32]);

    /// Whether a straight step touches nothing, on the way or at its end.
    fn is_clear(&mut self, step: Stress) -> bool;

    /// Begins a guarded solve at the last accepted state.
    fn begin(&mut self, x: &[Block]);

    /// Ends a guarded solve. Its braces go, for the next solve may be unguarded and would not keep them up to date.
    fn end(&mut self);

    /// The share of a straight step from the tracked state that is safe. The gradient then holds up to there.
    fn sweep(&mut self, step: Stress) -> f64;

    /// Braces the pairs that cut the last sweep short, so that the next step slows as it nears them. `straight` is
    /// where this step would have led unbent, and `work` what it promised to gain, if that is known. Returns whether the step's linear part explains the first.
    fn brace(&mut self, straight: &[Block], work: Option<f64>) -> bool;

    /// Takes a point on the last sweep as the present state. Returns whether its forces are about those of
    /// the state before, with no brace left.
    fn track(&mut self, x: &[Block]) -> bool;

    /// Brings what lags behind the state up to date, such as the normal forces in friction; more exactly
    /// if the state is a `minimum`. Returns whether that changed the gradient.
    fn adapt(&mut self, minimum: bool) -> bool;

    /// Whether anything touches in the tracked state.
    fn is_touching(&self) -> bool;

    /// Adds to as many blocks as `gradient` has, and returns the energy.
    fn add_gradient(&self, x: &[Block], gradient: &mut [Block]) -> f64;

    /// Reports the Hessian in the tracked state, with the braces.
    fn add_hessian(&self, x: &[Block], tangent: Tangent, add: AddTerm);

    /// As [`Energy::add_excess`](crate::Energy::add_excess), from the tracked state.
    fn add_excess(&self, step: Stress, forces: &mut [Block]);
}

impl System {
    /// Adds contact. The start must be free of intersections.
    pub fn with_contact(mut self, mut contact: Box<dyn Contact>) -> Self {
        contact.arrange(&self.places);
        contact.begin(&self.start);
        self.contact = Some(contact);
        self
    }

    /// Its contact, if that is of this type.
    pub fn contact<C: Contact>(&self) -> Option<&C> {
        (self.contact.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether it has any.
    pub fn has_contact(&self) -> bool {
        self.contact.is_some()
    }

    /// Whether anything touches in the last accepted state.
    pub fn is_touching(&self) -> bool {
        self.contact.as_ref().is_some_and(|contact| contact.is_touching())
    }

    pub(crate) fn is_clear(&mut self, from: &[Block], to: &[Block]) -> bool {
        self.contact.as_mut().is_none_or(|contact| contact.is_clear(Stress { from, to }))
    }

    /// Goes back to an accepted state.
    pub(crate) fn resume(&mut self, x: &[Block]) {
        self.track(x);
        self.contact.iter_mut().for_each(|contact| contact.begin(x));
    }

    /// Visits the entries of contact's Hessian whose row and column are `wanted`.
    pub(crate) fn contact_entries(
        &self,
        (x, tangent): (&[Block], Tangent),
        wanted: impl Fn(u32, u32) -> bool,
        mut visit: impl FnMut(u32, u32, DMat3),
    ) {
        let Some(contact) = &self.contact else { return };
        contact.add_hessian(x, tangent, &mut |blocks, entry| {
            let present = blocks.into_iter().enumerate().filter(|&(_, block)| block != ABSENT);
            for (i, row) in present.clone() {
                for (j, column) in present.clone().filter(|&(_, column)| wanted(row, column)) {
                    visit(row, column, entry(i, j));
                }
            }
        });
    }
}
