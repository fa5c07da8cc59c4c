//! The mechanics of sheets. Nothing here knows about files.
//!
//! A sheet is either masses and springs, from a [`SpringModel`], or a [`Material`]. The latter's
//! [`Mechanics`] hold its rest shape, and give its energies: a membrane, hinges at all edges, and for plate
//! theory a remainder of bending in each triangle. A [`Pattern`] finds the [`FoldedState`] that a sheet's angles agree
//! on, and a [`Folding`] takes it there.

mod across;
mod angle;
mod fields;
mod folded;
mod folding;
mod guide;
mod hinges;
mod layering;
mod material;
mod mechanics;
mod membrane;
mod plate;
mod pressure;
mod sketch;
mod springs;
mod ties;

pub use fields::Fields;
pub use folded::{FoldedState, Pattern};
pub use folding::{Brief, Folded, Folding, Halt, Illustration, Route};
pub use layering::Layering;
pub use material::{Material, Panels, Preset};
pub use mechanics::{Joint, Mechanics};
pub use pressure::Pressure;
pub use springs::{Bending, SpringCounts, SpringModel, Symmetry};
pub use ties::Ties;

#[cfg(test)]
mod tests;
