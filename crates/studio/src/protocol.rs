//! What passes between the window and the engine. Each request gets one reply.

use std::path::PathBuf;

use flexure::{DVec3, Facet, Handle, Scenery, Skeleton, Step, Value};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::document::Files;
use crate::edits::Place;

/// Stands for the last frame, whichever that is.
pub const LAST: usize = usize::MAX;

/// The way to an engine. Dropping it abandons that.
pub trait Link {
    /// Asks for something. No other request is out.
    fn send(&mut self, request: Request);

    /// The reply, once there is one.
    fn receive(&mut self) -> Result<Option<Reply>, Died>;
}

/// The engine will never reply.
pub struct Died;

/// A scene to start anew.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Load {
    /// Its TOML.
    pub text: String,
    /// Where its file is, if it has one.
    pub path: Option<PathBuf>,
    /// If they, or the files on disk, may have changed since the last load.
    pub files: Option<Files>,
    /// Whether a preview will do: on a coarse model, and without the frames on the way to each equilibrium.
    pub is_quick: bool,
    /// The key whose force and displacement the steps are to give.
    pub follow: Option<String>,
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
    /// Whether to work on beyond that, to the end of the run.
    pub goes_on: bool,
    /// If the frame is a mode, how far it is swung.
    pub swing: f64,
    /// How to show it.
    pub look: Look,
    /// Once the run has ended, write this.
    pub export: Option<Export>,
}

/// A file to write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    /// Its extension names the format.
    pub path: PathBuf,
    /// The frame, for a format that holds only one.
    pub frame: usize,
    /// The two angles that a picture is seen from.
    pub view: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub colouring: Colouring,
    /// How far apart layers that lie together are drawn, from 0 to 1.
    pub spread: f64,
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
    /// Why a load or a step failed.
    pub problem: Option<String>,
    pub(crate) cannot_steer: bool,
    /// What came of an export, once that is known.
    pub exported: Option<Result<Exported, String>>,
}

/// What an export leaves for the window.
#[derive(Default, Serialize, Deserialize)]
pub struct Exported {
    /// The files that the engine had no disk for.
    pub unwritten: Vec<(PathBuf, Vec<u8>)>,
    /// What the user should know of the files.
    pub notes: Vec<String>,
}

/// What stays the same from frame to frame.
#[derive(Default, Serialize, Deserialize)]
pub struct Model {
    /// The mesh as it starts.
    pub rest: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For a mesh that is no sheet, the first vertex at each one's place.
    pub twins: Vec<u32>,
    pub sheet: Option<Sheet>,
    /// A frame at rest.
    pub nodes: Vec<DVec3>,
    pub beams: Vec<[u32; 2]>,
    /// Whether that was found in a skin, and whether its beams are bones.
    pub is_found: bool,
    pub has_bones: bool,
    /// The name and the seconds of each of a skin's.
    pub clips: Vec<(String, f64)>,
    pub fit: Option<Fit>,
    pub up: DVec3,
    /// EI of a usual beam, in N·m².
    pub rigidity: f64,
}

impl Model {
    pub fn skeleton(&self) -> Skeleton {
        Skeleton { nodes: self.nodes.clone(), beams: self.beams.clone() }
    }
}

/// How a sheet was fitted to a surface. Lengths are metres.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Fit {
    pub rows: usize,
    pub columns: usize,
    pub depth: f64,
    pub gap: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    pub edges: Vec<Edge>,
    /// For each vertex, the nearest that a scene can name.
    pub named: Vec<u32>,
    /// Whether each vertex is only a point along a crease.
    pub is_along: Vec<bool>,
    pub triangle_edges: Vec<[u32; 3]>,
    /// Each triangle, laid flat.
    pub flat: Vec<[Vec2; 3]>,
    /// The name and stiffness of each class of bending spring.
    pub classes: Vec<(String, f64)>,
    /// Each kind of trouble that the flat pattern has.
    pub troubles: Vec<Troubles>,
}

impl Sheet {
    /// The edges of a whole crease.
    pub fn crease(&self, whole: u32) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.whole == whole)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Troubles {
    pub name: String,
    pub colour: [u8; 3],
    pub places: Vec<Vec2>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edge {
    pub ends: [u32; 2],
    /// What a scene calls it: the ends of the straight line that it is part of.
    pub name: [u32; 2],
    /// The number of its whole line, from one junction to the next.
    pub whole: u32,
    pub line: Line,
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

/// Where a support, a hand or a load acts. Its key is of the scene that was run, which edits may have left behind.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub handle: Handle,
    pub place: Place,
    /// A support's force and couple, if they are known.
    pub reaction: Option<[DVec3; 2]>,
}

/// One frame, and how far the run has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Shot {
    pub frame: usize,
    pub positions: Vec<Vec3>,
    /// What to draw in place of the triangles, if layers lie together.
    pub facets: Vec<Facet>,
    /// Without its supports and loads, which are these.
    pub scenery: Scenery,
    pub supports: Vec<Mark>,
    pub loads: Vec<Mark>,
    pub look: Look,
    /// Strains in percent or stresses in megapascals for each triangle, degrees for each edge, or millimetres for
    /// each vertex.
    pub values: Vec<f32>,
    /// The largest of those that a legend needs.
    pub limit: f64,
    pub has_stresses: bool,
    pub caption: String,
    /// Seconds since the last stage began; negative before that.
    pub stage_time: f64,
    /// Once the run has ended, how far that stage has moved each of a sheet's vertices; and how far it has moved each
    /// node and turned it, in degrees.
    pub vertex_moves: Vec<Vec3>,
    pub node_moves: Vec<[Vec3; 2]>,
    /// The frames so far, the first of the last stage, and the last that is no mode.
    pub frames: usize,
    pub stage_start: usize,
    pub end: usize,
    /// About how many there will be, and the seconds between two of a motion.
    pub expected: usize,
    pub interval: Option<f64>,
    /// Whether a step is quick enough to follow a drag, and whether that is because this is only a preview.
    pub is_steerable: bool,
    pub is_preview: bool,
    /// What the force and the displacement of the steps are of, and where that acts.
    pub followed: Option<(String, Place)>,
    /// How many orders a fold's layers can have, if they have one: in digits, unless they are too many to count.
    pub states: Option<Option<String>>,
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
