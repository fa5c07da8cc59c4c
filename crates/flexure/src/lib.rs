//! Flexure simulates things that fold and bend.
//!
//! Describe a [`Scene`], in TOML or in code, and [`run`] it to get [`Results`]:
//!
//! ```
//! # fn main() -> Result<(), flexure::Error> {
//! let scene: flexure::Scene = r#"
//!     gravity = [0, 0, -9.81]
//!     sheet.waterbomb = { rows = 4, columns = 4, angle = 40 }
//!     sheet.springs = { mass = 0.01, stretch = 80, bending = { symmetric = 5, asymmetric = 10 } }
//!     support = [{ side = "-y" }]
//!     dynamic = { time_step = 0.02, steps = 10 }
//! "#.parse()?;
//! let results = flexure::run(&scene)?;
//! assert_eq!(results.times().len(), 11);
//! let (start, end) = (results.positions(0)?, results.positions(10)?);
//! assert!(end.last().unwrap().z < start.last().unwrap().z);
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("sheet.png");
//! results.save(path)?;
//! # Ok(())
//! # }
//! ```
//!
//! Any mesh can be pinned and pulled. It bends as its solid would:
//!
//! ```
//! let results = flexure::run(&r#"
//!     skin.shape = "bar"
//!     support = [{ side = "-x" }, { side = "+x", hold = ["z"], move = [0, 0, 0.3] }]
//!     static = { steps = 1 }
//! "#.parse()?)?;
//! assert!(results.positions(1)?.iter().any(|vertex| vertex.z > 0.3));
//! assert!(results.state(1)?.reactions[0][0].z < 0.0);
//! # Ok::<(), flexure::Error>(())
//! ```
//!
//! To step from a loop of your own, use a [`Simulation`]. Work is shared among the threads of the
//! current [rayon] pool, and results do not depend on how many there are.

// Each of these uses only those before it. The one exception is that an error may hold partial results.
mod error;
mod numbers;
mod seconds;

pub mod scene;

mod model;

mod schedule;

mod simulation;

mod results;

mod output;

mod examples;
mod inspect;
mod run;

pub use error::Error;
pub use examples::{EXAMPLES, Example};
pub use flexure_frame::{Extremes, State};
pub use flexure_geometry::{
    Assignment, Edge, Role, Skeleton, Surface, first_at_same_place, triangle_strains, vertex_normals,
};
pub use flexure_pattern::{Fault, Trouble};
pub use flexure_picture::{Image, Scale, View, palette};
pub use flexure_sheet::{SpringCounts, Stress};
pub use flexure_solver::Interrupt;
pub use glam::DVec3;
pub use inspect::{design, design_in, info, motions, pattern, skeleton, skeleton_in, states, still};
pub use model::{Input, buffers_of};
pub use output::{Array, Numbers, Outputs, replace_file};
pub use results::{
    BeamSummary, CurveSummary, Facet, FitSummary, FoldSummary, FrameSummary, Handle, IllustrationSummary,
    Keep, LayerSummary, MeshSummary, Piece, PieceKind, Results, RigidSummary, RunSummary, Scenery,
    SheetSummary, SkinSummary, SolidSummary, Spot, StableState, StressSummary, Summary,
};
pub use run::{Run, interruptible, run, run_for, run_with};
pub use scene::Scene;
pub use seconds::Seconds;
pub use simulation::{ContactSummary, CreaseAngle, Measure, Simulation, Snapshot, Step, Touching, Value};
