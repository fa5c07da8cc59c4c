//! Any mesh as an elastic solid, by the finite cell method (Parvizian, Düster and Rank 2007). Nothing here knows about
//! files, skeletons or analyses.
//!
//! ```text
//! grid → rays → pieces → solid
//! planes   what is inside   what hangs together in each cell   elements and their nodes
//! ```
//!
//! Each piece of material in a cell is a quadratic element, integrated over just that material. It is linearly
//! elastic in axes that turn with it, so turns may be large. The mesh rides in the elements, and
//! supports and loads act through [grips](Grip) on its surface.

mod element;
mod embedding;
mod energy;
mod grid;
mod grip;
mod lids;
mod pieces;
mod rays;
mod solid;

pub use embedding::{Embedding, Posed};
pub use energy::Ties;
pub use grid::Plan;
pub use grip::Grip;
pub use pieces::Sample;
pub use solid::Solid;
