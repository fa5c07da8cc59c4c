//! What to simulate. The types mirror the tables of a scene file, which `docs/scenes.md` describes.
//! Lengths are metres, masses kilograms, times seconds and angles degrees.

mod check;
mod frame;
mod source;
mod values;

use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use flexure_frame::{Geometry, Material};
pub use flexure_sheet::{Bending, Closure, Waterbomb};
pub use flexure_skin::{Joints, Shape};
pub use flexure_solver::{Integrator, Method};
pub use frame::{Frame, Section, Skin};
use glam::DVec3;
use serde::Deserialize;
pub(crate) use source::Fault;
pub use source::Source;
pub use values::{Each, Hold, Keyframe, Side, Timeline};

use crate::error::{Error, read_file};

const LARGEST_FILE: u64 = 100_000_000;

/// A model, what acts on it, and the analysis to run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// Of the scene format; 1 when left out.
    pub version: Option<u32>,
    /// In m/s². Default: none.
    pub gravity: DVec3,
    /// Only `false` is accepted: sheets pass through themselves.
    pub contact: Option<bool>,
    /// The sheet.
    pub sheet: Option<Sheet>,
    /// Beams, in place of a sheet.
    pub frame: Option<Frame>,
    /// A mesh that the frame carries. Alone, it gets a frame of its own.
    pub skin: Option<Skin>,
    /// What holds it.
    #[serde(rename = "support")]
    pub supports: Vec<Support>,
    /// What pushes it.
    #[serde(rename = "load")]
    pub loads: Vec<Load>,
    /// Motion in time.
    pub dynamic: Option<Dynamic>,
    /// Equilibrium under the loads.
    pub r#static: Option<Static>,
    /// Natural modes.
    pub modes: Option<Spectrum>,
    /// The multiples of the loads at which it buckles.
    pub buckling: Option<Spectrum>,
    /// How each step is solved.
    pub solver: Solver,
    /// How pictures and animations look.
    pub picture: Picture,
    /// The text that this was read from, so that errors can point into it.
    #[serde(skip)]
    pub source: Source,
}

/// A sheet's shape, from a file or from the generator, and its mechanics.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sheet {
    /// A FOLD or OBJ file, relative to the scene file. Its shape is the start and the rest shape.
    pub file: Option<PathBuf>,
    /// A generated sheet, in place of a file.
    pub waterbomb: Option<Waterbomb>,
    /// Scales the sheet so that its longest side is this long.
    pub size: Option<f64>,
    /// The mass-spring model.
    pub springs: Option<Springs>,
}

/// Masses at the vertices, and springs between them. Stiffnesses are in N/m.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Springs {
    /// In total, shared equally by the vertices.
    pub mass: f64,
    /// Of the spring along each edge.
    pub stretch: f64,
    /// Of the spring across each inner edge. Default: none.
    #[serde(default, deserialize_with = "values::bending")]
    pub bending: Bending,
    /// Of the springs across each inner vertex. Default: none.
    #[serde(default)]
    pub across: f64,
}

/// Declares a table that starts with the keys that select vertices or nodes. (Serde's `flatten` would lose the
/// positions of errors, and accept unknown keys.)
macro_rules! selecting {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        ///
        /// Exactly one of `vertices`, `nodes`, `near`, `box` and `side` selects where it acts.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// A sheet's, by index from 0.
            pub vertices: Option<Vec<u32>>,
            /// A frame's, by index from 0.
            pub nodes: Option<Vec<u32>>,
            /// The one nearest to a point.
            pub near: Option<DVec3>,
            /// All in the box between two opposite corners.
            pub r#box: Option<[DVec3; 2]>,
            /// Those along one side of the model.
            pub side: Option<Side>,
            $($fields)*
        }

        impl $name {
            pub(crate) fn selector(&self) -> crate::select::Selector<'_> {
                let Self { near, r#box, side, .. } = *self;
                crate::select::Selector { vertices: self.vertices.as_deref(), nodes: self.nodes.as_deref(), near, corners: r#box, side }
            }
        }
    };
}

selecting! {
    /// Holds vertices or nodes still, or moves them.
    Support {
        /// The axes that are held. Default: all.
        pub hold: Hold,
        /// How far the vertices move from their start. A single value is reached at the end.
        pub r#move: Option<Timeline>,
        /// Likewise how far nodes turn, as a rotation vector in degrees.
        pub turn: Option<Timeline>,
    }
}

selecting! {
    /// A force on vertices or nodes.
    Load {
        /// The total, in newtons, fixed in direction. A single value acts from the start of a
        /// motion, and is reached at the end of a static loading.
        pub force: Option<Timeline>,
        /// Likewise a couple on nodes, in newton metres.
        pub couple: Option<Timeline>,
    }
}

/// Motion in time, from rest.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dynamic {
    /// Default: second order.
    pub integrator: Integrator,
    /// Default: 1/30 s.
    pub time_step: f64,
    /// Default: 90.
    pub steps: usize,
    /// Per second: each step scales velocity by exp(−damping × time_step). Default: 0.
    pub damping: f64,
    /// Keeps a frame every this many steps, and the last. Default: 1.
    pub save_every: usize,
}

impl Default for Dynamic {
    fn default() -> Self {
        Self {
            integrator: Integrator::default(),
            time_step: 1.0 / 30.0,
            steps: 90,
            damping: 0.0,
            save_every: 1,
        }
    }
}

/// Equilibrium as the loads and moves come on. Time runs from 0 to the last keyframe's, or to 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Static {
    /// Frames to save after the start; the solver takes as many load steps as it needs. Default: 10.
    pub steps: usize,
    /// Default: exact.
    pub geometry: Geometry,
}

impl Default for Static {
    fn default() -> Self {
        Self { steps: 10, geometry: Geometry::default() }
    }
}

/// The lowest modes of vibration or of buckling.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spectrum {
    /// How many. Default: 6 of vibration, or 1 of buckling.
    pub count: Option<usize>,
}

/// The one analysis that a scene asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Analysis {
    Dynamic(Dynamic),
    Static(Static),
    Modes(usize),
    Buckling(usize),
}

/// How each step is solved.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Solver {
    /// Default: `auto`.
    pub method: Method,
    /// The farthest vertex from the converged step, over the bounding-box diagonal. Default: 1e-5.
    pub tolerance: Option<f64>,
    /// Exactly this many iterations, in place of a tolerance.
    pub iterations: Option<usize>,
}

/// How pictures and animations look.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// What the faces' colours show.
    #[serde(alias = "color")]
    pub colour: Colouring,
    /// Width and height in pixels. Default: 1200 × 900, and 640 × 480 for an animation.
    pub size: Option<[usize; 2]>,
    /// Degrees around the vertical, and above the horizon, to look from. Default: from above at an
    /// angle, or straight at a flat pattern.
    pub view: Option<[f64; 2]>,
    /// Whether a skin shows its skeleton. Default: it does.
    pub skeleton: Option<bool>,
}

/// What the faces' colours show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    /// Nothing: the front of a sheet in one tone and the back in another, and other meshes in one.
    #[default]
    Paper,
    /// The strain of each triangle's most strained edge, with a legend.
    Strain,
}

impl Scene {
    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = read_file(path.as_ref(), LARGEST_FILE)?;
        Source::new(Some(path.as_ref()), &flexure_formats::decode(&bytes)).parse()
    }

    /// The files that a run reads: the scene's own, and those that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let (sheet, frame, skin) = (self.sheet.as_ref(), self.frame.as_ref(), self.skin.as_ref());
        let named =
            [sheet.map(|sheet| &sheet.file), frame.map(|frame| &frame.file), skin.map(|skin| &skin.file)];
        let named = named.into_iter().flatten().flatten().map(|file| self.source.resolve(file));
        self.source.path().map(Path::to_path_buf).into_iter().chain(named).collect()
    }

    /// How many times a run reports its progress.
    pub fn steps(&self) -> usize {
        self.dynamic.map(|dynamic| dynamic.steps).or(self.r#static.map(|table| table.steps)).unwrap_or(0)
    }

    pub(crate) fn analyses(&self) -> impl Iterator<Item = (&'static str, Analysis)> {
        let tables = [
            ("dynamic", self.dynamic.map(Analysis::Dynamic)),
            ("static", self.r#static.map(Analysis::Static)),
            ("modes", self.modes.map(|table| Analysis::Modes(table.count.unwrap_or(6)))),
            ("buckling", self.buckling.map(|table| Analysis::Buckling(table.count.unwrap_or(1)))),
        ];
        tables.into_iter().filter_map(|(name, analysis)| Some((name, analysis?)))
    }
}

impl FromStr for Scene {
    type Err = Error;

    /// Reads TOML. Paths in it are relative to the working folder.
    fn from_str(text: &str) -> Result<Self, Error> {
        Source::new(None, text).parse()
    }
}
