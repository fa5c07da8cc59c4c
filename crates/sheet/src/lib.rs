//! The mechanics of sheets. Nothing here knows about files.
//!
//! A sheet is either masses and springs, from a [`SpringModel`], or a [`Material`]. The latter's
//! [`Mechanics`] hold its rest shape, and give its energies: those of a quadratic shell, or of flat triangles with
//! hinges between them. A [`Pattern`] finds the [`FoldedState`] that a sheet's angles agree
//! on, and a [`Folding`] takes it there.

mod across;
mod angle;
mod cavity;
mod fields;
mod flat;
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
mod shell;
mod sketch;
mod softening;
mod springs;
mod ties;
mod torsion;

pub use angle::Angle;
pub use cavity::{Cavity, Filling};
pub use fields::Fields;
pub use folded::{FoldedState, Pattern};
pub use folding::{Brief, Folded, Folding, Halt, Illustration, Route};
pub use layering::Layering;
pub use material::{Grain, Material, Panels, Preset, Stress};
pub use mechanics::{ElementError, Joint, Mechanics, Reading, Stock};
pub use pressure::{Pressure, Weighted};
pub use shell::estimate::sharpness;
pub use sketch::turning;
pub use springs::{Bending, SpringCounts, SpringModel, Symmetry};
pub use ties::Ties;
pub use torsion::{Torsion, Yielding};

#[cfg(test)]
mod tests;
