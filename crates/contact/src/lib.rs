//! Contact. Nothing here knows about files or materials.
//!
//! A [`Body`] is points, edges and triangles with some thickness. A [`Search`] finds the pairs of those that
//! come near during a straight step, and how much of the step is safe. [`Contacts`] turns the pairs into
//! forces for the solver: a barrier that starts where two surfaces touch, and Coulomb friction.

mod barrier;
mod beams;
mod body;
mod contacts;
mod friction;
mod pair;
mod patch;
mod prediction;
mod search;
mod touch;
mod tree;

pub use barrier::Firmness;
pub use beams::Bar;
pub use body::{Body, Shape};
pub use contacts::Contacts;
pub use search::{Clash, Crossings, Search};

#[cfg(test)]
mod tests;
