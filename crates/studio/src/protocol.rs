//! What passes between the window and the engine. Each request gets one reply.

use std::path::PathBuf;
use std::sync::Arc;

use flexure::{DVec3, Facet, Scenery, Step, Value};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Stands for the last frame, whichever that is.
pub const LAST: usize = usize::MAX;

/// Files that exist only in memory, by name.
pub type Files = Vec<(String, Arc<[u8]>)>;

/// A scene to start anew.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Load {
    /// Its TOML.
    pub text: String,
    /// Where its file is, if it has one.
    pub path: Option<PathBuf>,
    /// If they, or the files on disk, may have changed since the last load.
    pub files: Option<Files>,
    /// Whether to skip the frames on the way to each equilibrium.
    pub is_quick: bool,
}

/// What to do, in this order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// Start this scene.
    pub load: Option<Load>,
    /// Set this key and take one step; or else work toward `frame` for a moment.
    pub steer: Option<(String, Value)>,
    /// The frame to show.
    pub frame: usize,
    /// If that is a mode, how far it is swung.
    pub swing: f64,
    /// What its colours show.
    pub colouring: Colouring,
    /// Once the run has ended, write this file, with any picture seen from these two angles.
    pub export: Option<(PathBuf, [f64; 2])>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colouring {
    #[default]
    Plain,
    Strain,
    Stress,
    FoldAngle,
    Displacement,
    SpringClass,
}

/// What came of a request.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    /// After a load, unless it is the same as before.
    pub(crate) model: Option<Model>,
    pub(crate) shot: Option<Shot>,
    /// Those since the last reply.
    pub(crate) steps: Vec<Step>,
    /// The number of the first of those.
    pub(crate) first_step: usize,
    /// Why a load, a step or an export failed.
    pub problem: Option<String>,
    pub(crate) cannot_steer: bool,
    /// The files of an export, unless they were written already.
    pub exported: Option<Vec<(PathBuf, Vec<u8>)>>,
}

/// What stays the same from frame to frame.
#[derive(Default, Serialize, Deserialize)]
pub struct Model {
    pub triangles: Vec<[u32; 3]>,
    /// For a mesh that is no sheet, the first vertex at each one's place.
    pub twins: Vec<u32>,
    pub sheet: Option<Sheet>,
    /// A frame's, at rest.
    pub nodes: Vec<DVec3>,
    pub beams: Vec<[u32; 2]>,
    pub up: DVec3,
    /// EI of a usual beam, in N·m².
    pub rigidity: f64,
    pub has_stresses: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    pub edges: Vec<Edge>,
    /// For each vertex, the nearest that a scene can name.
    pub named: Vec<u32>,
    pub triangle_edges: Vec<[u32; 3]>,
    /// Each triangle, laid flat.
    pub flat: Vec<[Vec2; 3]>,
    /// The name and stiffness of each class of bending spring.
    pub classes: Vec<(String, f64)>,
    /// Places in the flat pattern that have trouble, and what kind.
    pub troubles: Vec<(DVec3, String)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edge {
    /// Those of the scene's own edge, if it is part of a crease.
    pub ends: [u32; 2],
    pub line: Line,
    /// Its full fold, in degrees.
    pub angle: f64,
    pub class: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Line {
    Border,
    Mountain,
    Valley,
    Hinge,
    None,
}

/// One frame, and how far the run has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Shot {
    pub frame: usize,
    pub positions: Vec<Vec3>,
    /// What to draw in place of the triangles, if layers lie together.
    pub facets: Vec<Facet>,
    pub scenery: Scenery,
    /// Strains in percent or stresses in megapascals for each triangle, degrees for each edge, or millimetres for
    /// each vertex.
    pub values: (Colouring, Vec<f32>),
    pub caption: String,
    /// Seconds since the last stage began; negative before that.
    pub stage_time: f64,
    /// A sheet's vertices as the last stage began.
    pub stage_start: Vec<Vec3>,
    /// The frames so far, and the last of them that is no mode.
    pub frames: usize,
    pub end: usize,
    /// About how many there will be, and the seconds between two of a motion.
    pub expected: usize,
    pub interval: Option<f64>,
    pub is_steerable: bool,
    /// Once the run has ended.
    pub summary: Option<String>,
    /// Why this frame is not what was asked for, though the solve has converged.
    pub caveat: Option<String>,
}

impl Shot {
    pub fn is_finished(&self) -> bool {
        self.summary.is_some()
    }
}
