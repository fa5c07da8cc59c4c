//! Frames of 3D beams with their joints, and cords. Nothing here knows about files, skins or analyses.
//!
//! A [`Frame`] is cut into [`Elements`], which add their energy to a system, read their [`State`] from it, and say
//! whether they are fine enough for what was found. [`Diagrams`] give the forces and the stress along its beams.

mod cords;
mod diagram;
mod dual;
mod element;
mod elements;
mod energy;
mod joint;
mod law;
mod linkage;
mod model;
mod muscles;
mod neighbours;
mod profile;
mod resolution;
mod rotation_field;
mod sag;
mod section;
mod state;
mod stress;
mod tubes;

pub use cords::{Cord, Cords, Eyelet};
pub use diagram::{Diagrams, Extremes};
pub use elements::{Elements, Node};
pub use joint::{Freedom, Joint};
pub use model::{Beam, Frame, Geometry, Material};
pub use muscles::Muscles;
pub use neighbours::{Hull, Neighbours};
pub use profile::Profile;
pub use resolution::Coarseness;
pub use rotation_field::RotationField;
pub use sag::Spread;
pub use section::Section;
pub use state::{Loading, Placement, State};
pub use tubes::Tubes;

/// Gauss's four points from 0 to 1, with their weights. They integrate a polynomial of degree 7.
const GAUSS: [(f64, f64); 4] = [
    (0.069_431_844_202_973_71, 0.173_927_422_568_726_93),
    (0.330_009_478_207_571_87, 0.326_072_577_431_273_07),
    (0.669_990_521_792_428_1, 0.326_072_577_431_273_07),
    (0.930_568_155_797_026_3, 0.173_927_422_568_726_93),
];
