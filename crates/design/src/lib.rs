//! From a surface to something that can be made. Nothing here knows about files.
//!
//! A [`Fit`] is a tessellation that folds to a [`Target`]. A [`Linkage`] is any sheet taken as rigid panels, with its
//! freedoms and its motions. A [`Print`] is a flat sheet as one solid with thin hinges.

mod fit;
mod frames;
mod linkage;
mod print;

pub use fit::{Brief, Fit, FitError, Shape, Target, Tessellation, Trouble};
pub use linkage::Linkage;
pub use print::{Print, Slab};
