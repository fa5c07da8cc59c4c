//! Skeletons found in meshes, and meshes bound to frames. Nothing here knows about files.
//!
//! Any triangles are first reduced to a [`Shell`]: some thousands of patches, each with the largest ball
//! that touches it from inside. The balls' centres trace the medial axis, and paths along it are paths
//! through the inside of the shape. [`extract`] finds a skeleton on it, [`Ownership`] gives each patch
//! to a beam, and a [`Binding`] smooths that into weights for the vertices.

mod balls;
mod binding;
mod branches;
mod extract;
mod ownership;
mod patches;
mod paths;
mod pose;
mod regions;
mod shapes;
mod shell;
mod stance;
mod tracks;

pub use binding::{Binding, Joints};
pub use extract::extract;
pub use ownership::Ownership;
pub use pose::{Pose, Rig};
pub use shapes::Shape;
pub use shell::Shell;
