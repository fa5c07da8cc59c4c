//! What to simulate. The types mirror the tables of a scene file, which `docs/scenes.md` describes.
//! Lengths are metres, masses kilograms, times seconds and angles degrees.

mod check;
mod source;
mod values;

use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use flexure_sheet::{Bending, Closure, Waterbomb};
pub use flexure_solver::{Integrator, Method};
use glam::DVec3;
use serde::Deserialize;
pub(crate) use source::Fault;
pub use source::Source;
pub use values::{Hold, Keyframe, Side, Timeline};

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
    /// What holds it.
    #[serde(rename = "support")]
    pub supports: Vec<Support>,
    /// What pushes it.
    #[serde(rename = "load")]
    pub loads: Vec<Load>,
    /// Motion in time.
    pub dynamic: Option<Dynamic>,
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

/// Declares a table that starts with the keys that select vertices. (Serde's `flatten` would lose the
/// positions of errors, and accept unknown keys.)
macro_rules! selecting {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        ///
        /// Exactly one of `vertices`, `near`, `box` and `side` selects where it acts.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// By index, from 0.
            pub vertices: Option<Vec<u32>>,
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
                crate::select::Selector { vertices: self.vertices.as_deref(), near, corners: r#box, side }
            }
        }
    };
}

selecting! {
    /// Holds vertices still, or moves them.
    Support {
        /// The axes that are held. Default: all.
        pub hold: Hold,
        /// How far the vertices move from their start. A single value is reached at the end.
        pub r#move: Option<Timeline>,
    }
}

selecting! {
    /// A force on vertices.
    Load {
        /// The total, in newtons, fixed in direction. A single value acts from the start.
        pub force: Option<Timeline>,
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
}

/// What the faces' colours show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    /// The front in one tone, and the back in another.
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
        let named =
            self.sheet.iter().filter_map(|sheet| sheet.file.as_deref()).map(|file| self.source.resolve(file));
        self.source.path().map(Path::to_path_buf).into_iter().chain(named).collect()
    }
}

impl FromStr for Scene {
    type Err = Error;

    /// Reads TOML. Paths in it are relative to the working folder.
    fn from_str(text: &str) -> Result<Self, Error> {
        Source::new(None, text).parse()
    }
}
