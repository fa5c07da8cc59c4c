//! Frames of rigidly joined 3D beams, and cords. Nothing here knows about files, skins or analyses.
//!
//! A [`Frame`] is cut into [`Elements`], which add their energy to a system, read their [`State`] from it, and say
//! whether they are fine enough for what was found.

mod cords;
mod dual;
mod element;
mod elements;
mod energy;
mod model;
mod resolution;
mod rotation_field;
mod sag;
mod section;
mod state;
mod tubes;

pub use cords::{Cord, Cords, Eyelet};
pub use elements::{Elements, Node};
pub use model::{Beam, Frame, Geometry, Material};
pub use resolution::Coarseness;
pub use rotation_field::RotationField;
pub use section::Section;
pub use state::{Placement, State, Weight};
pub use tubes::Tubes;
