//! Frames of rigidly joined 3D beams, and cords. Nothing here knows about files or skins.
//!
//! A [`Frame`] under a [`Loading`] is cut into [`Elements`], as finely as the answer turns out to need.
//! Each analysis gives [`State`]s of those. Node i is the solver's blocks 2i, its position, and 2i + 1,
//! its rotation.

mod cords;
mod dual;
mod element;
mod elements;
mod energy;
mod mechanism;
mod model;
mod part;
mod rotation_field;
mod section;
mod spectrum;
mod state;
mod statics;
mod tubes;

pub use cords::{Cord, Cords, Eyelet};
pub use elements::Elements;
pub use mechanism::check_held;
pub use model::{Beam, Frame, FrameError, Geometry, Loading, Material};
pub use section::Section;
pub use spectrum::{Spectrum, buckling, modes};
pub use state::{Placement, State};
pub use statics::{Equilibrium, Path};
pub use tubes::Tubes;
