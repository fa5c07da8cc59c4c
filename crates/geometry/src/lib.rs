//! Meshes, creases and their measurements. Nothing here knows about physics or files.
//!
//! A [`Mesh`] is what a file holds: polygons that may be anything. A [`Surface`] is what a
//! simulation can use: checked triangles that wind one way, with their edges. Its [`PanelGraph`] is
//! what a folder sees: panels and the creases between them.

mod bounds;
mod crease;
mod drawing;
mod edges;
mod kerf;
mod loops;
mod mesh;
mod nearest;
mod net;
mod panels;
mod refinement;
mod remesh;
mod rigid;
mod sets;
mod skeleton;
mod surface;
mod tabs;
mod triangulate;
mod unfold;
mod weld;

pub use bounds::Bounds;
pub use crease::{Assignment, Crease, Role, fold_angle};
pub use drawing::Drawing;
pub use loops::Loop;
pub use mesh::{FaceOrder, Mesh, Polygons, common_plane, plane_axes, triangle_strains, vertex_normals};
pub use nearest::{Foot, Nearest, nearest_on_line, nearest_on_triangle};
pub use net::{Net, NetError, Seam};
pub use panels::{PanelCrease, PanelGraph, Placement};
pub use refinement::{Carrier, Refinement};
pub use remesh::Split;
pub use rigid::{best_motion, best_rotation};
pub use sets::{Sets, reached};
pub use skeleton::Skeleton;
pub use surface::{Edge, Repairs, Surface, SurfaceError, orient_triangles};
pub use weld::{first_at_same_place, weld_seams};
