//! Skeletons found in meshes, and meshes bound to frames. Nothing here knows about files.
//!
//! Any triangles are first reduced to a [`Shell`]: some thousands of patches, each with the largest ball
//! that touches it from inside. The balls' centres trace the medial axis, and paths along it are paths
//! through the inside of the shape. [`extract`] finds a skeleton on it, [`Ownership`] gives each patch
//! to a beam, and a [`Binding`] smooths that into weights for the vertices. [`Bones`] give a skeleton the joints of a body.

mod anatomy;
mod balls;
mod binding;
mod bones;
mod branches;
mod extract;
mod girth;
mod jointing;
mod mirror;
mod ownership;
mod patches;
mod paths;
mod pose;
mod regions;
mod rig;
mod shapes;
mod shell;
mod spheres;
mod stance;
mod tracks;
mod tree;

pub use binding::{Binding, Joints};
pub use bones::{Articulation, Bones};
pub use extract::extract;
pub use girth::Fit;
pub use jointing::jointed;
pub use ownership::Ownership;
pub use pose::{Pose, mapped_normal};
pub use rig::{Rig, RigJoint, Seat};
pub use shapes::Shape;
pub use shell::Shell;
pub use tree::Tree;
