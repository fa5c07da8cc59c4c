//! What to simulate. The types mirror the tables of a scene file, which `docs/scenes.md` describes.
//! Lengths are metres, masses kilograms, times seconds and angles degrees.

mod check;
mod design;
mod frame;
mod joint;
mod material;
mod props;
mod reading;
mod section;
mod sheet;
mod slips;
mod source;
mod stage;
mod values;

use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use design::{Design, Make};
pub use flexure_design::Tessellation;
pub use flexure_frame::{Geometry, Material};
pub use flexure_pattern::{
    Closure, Generator, Kind, Kresling, Miura, Parameter, Resch, SquareTwist, Waterbomb, Yoshimura,
};
pub use flexure_sheet::{Bending, Panels, Preset};
pub use flexure_skin::{Joints, Shape};
pub use flexure_solver::{Integrator, Method};
pub use frame::{Frame, Skin};
use glam::DVec3;
pub use joint::{Free, Joint};
pub use material::{SheetMaterial, Young};
pub use props::{Bore, Cord, Cylinder, Eyelet, Ground, Hand, Obstacle, ObstacleMesh, Plate, Sphere};
pub use section::Section;
use serde::Deserialize;
pub use sheet::{Cavity, Crease, Direction, Panel, Rigid, Seam, Sheet, Springs};
pub(crate) use source::Fault;
pub use source::Source;
pub(crate) use stage::{Analysis, Keyed, Plan};
pub use stage::{Curve, Dynamic, Fold, Spectrum, Stage, Static};
pub(crate) use values::Selector;
pub use values::{Amount, Each, Exaggeration, Hold, Keyframe, Side, Timeline};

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
    /// Whether a sheet and beams keep from passing through themselves and each other. Default: they do.
    pub contact: Option<bool>,
    /// The sheet.
    pub sheet: Option<Sheet>,
    /// Beams. With a sheet, they are joined to the vertices that they pass through.
    pub frame: Option<Frame>,
    /// A mesh that the frame carries. Alone, it gets a frame of its own.
    pub skin: Option<Skin>,
    /// Where beams turn or slide against each other.
    #[serde(rename = "joint")]
    pub joints: Vec<Joint>,
    /// What holds it.
    #[serde(rename = "support")]
    pub supports: Vec<Support>,
    /// What pushes it.
    #[serde(rename = "load")]
    pub loads: Vec<Load>,
    /// What is in its way.
    #[serde(rename = "obstacle")]
    pub obstacles: Vec<Obstacle>,
    /// What pulls it.
    #[serde(rename = "cord")]
    pub cords: Vec<Cord>,
    /// What takes hold of it while it moves.
    #[serde(rename = "hand")]
    pub hands: Vec<Hand>,
    /// The constants and targets of some creases.
    #[serde(rename = "crease")]
    pub creases: Vec<Crease>,
    /// Borders to join.
    #[serde(rename = "seam")]
    pub seams: Vec<Seam>,
    /// Faces that do not bend.
    pub rigid: Vec<Rigid>,
    /// Faces of another material.
    #[serde(rename = "panel")]
    pub panels: Vec<Panel>,
    /// What is inside the sheet.
    pub cavity: Option<Cavity>,
    /// Several analyses in order, in place of one of the following.
    #[serde(rename = "stage")]
    pub stages: Vec<Stage>,
    /// Folding at the creases.
    pub fold: Option<Fold>,
    /// Force against displacement.
    pub curve: Option<Curve>,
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
    /// How a sheet is written for a cutter or a printer.
    pub make: Make,
    /// The text that this was read from, so that errors can point into it.
    #[serde(skip)]
    pub source: Source,
}

/// Declares a table that starts with the keys that select vertices or nodes. (Serde's `flatten` would lose the
/// positions of errors, and accept unknown keys.)
macro_rules! selecting {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        ///
        /// Exactly one of `vertices`, `nodes`, `near`, `box`, `line` and `side` selects where it acts.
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
            /// All on the straight line between two points.
            pub line: Option<[DVec3; 2]>,
            /// Those along one side of the model.
            pub side: Option<Side>,
            $($fields)*
        }

        impl $name {
            pub(crate) fn selector(&self) -> crate::scene::Selector<'_> {
                let Self { near, r#box, line, side, .. } = *self;
                crate::scene::Selector { vertices: self.vertices.as_deref(), nodes: self.nodes.as_deref(), near, corners: r#box, line, side }
            }
        }
    };
}

use selecting;

selecting! {
    /// Holds vertices or nodes still, or moves them.
    Support {
        /// The axes that are held. Default: all.
        pub hold: Hold,
        /// How far the vertices move from their start. A single value is reached at the end.
        pub r#move: Option<Timeline>,
        /// Likewise how far they turn, as a rotation vector in degrees. A sheet's vertices turn about their middle.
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
        /// Likewise a pressure in pascals, from behind the faces selected, or all.
        pub pressure: Option<Amount>,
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
    /// Whether a skin shows its skeleton. Default: it does.
    pub skeleton: Option<bool>,
    /// Shows moves larger than they are. Default: as they are.
    pub exaggerate: Option<Exaggeration>,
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
    /// The von Mises stress on the worse face of a material, or in a beam's section, with a legend.
    Stress,
}

impl Scene {
    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&Self::text_of(path.as_ref())?, Some(path.as_ref()))
    }

    /// The text of a scene file.
    pub fn text_of(path: &Path) -> Result<String, Error> {
        read_file(path, LARGEST_FILE).map(|bytes| Self::decode(&bytes))
    }

    /// The same from its bytes.
    pub fn decode(bytes: &[u8]) -> String {
        flexure_formats::decode(bytes).into()
    }

    /// Reads TOML as if it were in a file at `path`.
    pub fn parse(text: &str, path: Option<&Path>) -> Result<Self, Error> {
        Source::new(path, text).parse()
    }

    /// The files that a run reads: the scene's own, and those that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let named = self.named_files().map(|file| self.source.resolve(file));
        self.source.path().map(Path::to_path_buf).into_iter().chain(named).collect()
    }

    /// The files that it names, as it names them.
    pub fn named_files(&self) -> impl Iterator<Item = &PathBuf> {
        let (sheet, frame, skin) = (self.sheet.as_ref(), self.frame.as_ref(), self.skin.as_ref());
        let named =
            [sheet.map(|sheet| &sheet.file), frame.map(|frame| &frame.file), skin.map(|skin| &skin.file)];
        let meshes = self.all_obstacles().filter_map(|obstacle| Some(&obstacle.mesh.as_ref()?.file));
        let design = sheet.and_then(|sheet| sheet.design.as_ref()).filter(|own| own.shape().is_none());
        named.into_iter().flatten().flatten().chain(design.map(|own| &own.surface)).chain(meshes)
    }

    /// Its own and then each stage's, which is their order in results.
    pub(crate) fn all_obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().chain(self.stages.iter().flat_map(|stage| &stage.obstacles))
    }

    /// Likewise.
    pub(crate) fn all_supports(&self) -> impl Iterator<Item = &Support> {
        self.supports.iter().chain(self.stages.iter().flat_map(|stage| &stage.supports))
    }

    /// Likewise.
    pub(crate) fn all_loads(&self) -> impl Iterator<Item = &Load> {
        self.loads.iter().chain(self.stages.iter().flat_map(|stage| &stage.loads))
    }

    /// The points that supports, loads, cords and hands are to act `near`, in all stages.
    pub(crate) fn near_points(&self) -> impl Iterator<Item = DVec3> {
        let hands = self.hands.iter().chain(self.stages.iter().flat_map(|stage| &stage.hands));
        let eyelets = self.all_cords().flat_map(|cord| &cord.through).chain(hands.map(|hand| &hand.on));
        let eyelets =
            eyelets.map(|eyelet| if let Eyelet::Near(point) = *eyelet { Some(point) } else { None });
        self.all_supports()
            .map(|own| own.near)
            .chain(self.all_loads().map(|own| own.near))
            .chain(eyelets)
            .flatten()
    }

    /// Likewise.
    pub(crate) fn all_cords(&self) -> impl Iterator<Item = &Cord> {
        self.cords.iter().chain(self.stages.iter().flat_map(|stage| &stage.cords))
    }

    /// Whether a skin is solved as a solid, if it can be.
    pub(crate) fn wants_solid(&self) -> bool {
        self.skin.as_ref().is_some_and(|own| own.solid != Some(false))
            && !self.has_geometry(Geometry::RotationField)
    }

    /// Whether it is a frame alone, in one stage.
    pub(crate) fn is_plain_frame(&self) -> bool {
        self.sheet.is_none()
            && self.all_obstacles().count() + self.all_cords().count() == 0
            && self.plans().len() <= 1
    }

    /// The scene of `flexure fold`: office paper, with each crease aiming at `amount` times its angle.
    pub fn folding(sheet: Sheet, amount: f64) -> Self {
        Self {
            sheet: Some(Sheet { panels: Some(Panels::Hinges), ..sheet }),
            fold: Some(Fold { amount: Some(amount), strain: Some(Fold::QUICK_STRAIN), ..Fold::default() }),
            source: Source::terse(),
            ..Self::default()
        }
    }

    /// About how many times a run reports its progress.
    pub fn steps(&self) -> usize {
        self.plans().iter().map(|plan| plan.analysis.steps()).sum()
    }
}

impl FromStr for Scene {
    type Err = Error;

    /// Reads TOML. Paths in it are relative to the working folder.
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text, None)
    }
}
