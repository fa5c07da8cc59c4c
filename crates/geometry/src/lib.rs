//! Meshes, creases and their measurements. Nothing here knows about physics or files.
//!
//! A [`Mesh`] is what a file holds: polygons that may be anything. A [`Surface`] is what a
//! simulation can use: checked triangles that wind one way, with their edges.

mod bounds;
mod crease;
mod edges;
mod mesh;
mod surface;
mod triangulate;
mod weld;

pub use bounds::Bounds;
pub use crease::{Assignment, Crease, fold_angle};
pub use mesh::{Mesh, Polygons};
pub use surface::{Edge, Repairs, Surface, SurfaceError};
pub use weld::weld_seams;
