//! The command line's grammar and help.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use flexure::scene::{Colouring, Exaggeration, Fold, Make, Picture, Tessellation};

use crate::pattern::Pattern;

/// Simulates things that fold and bend
#[derive(Parser)]
#[command(
    name = "flexure",
    version,
    max_term_width = 100,
    after_help = "\
To begin:
  flexure studio                             Open the app
  flexure fold crane.svg -o crane.gif        Fold a crease pattern
  flexure design miura -o dome.svg           Fit a pattern to a surface
  flexure run waterbomb -o waterbomb.gif     Animate a built-in scene
  flexure example waterbomb -o mine.toml     Write it out to edit

Exit status: 0 done, 1 the analysis failed, 2 bad input."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the summary as one JSON object
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// Use at most this many threads; results are the same for any number [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    pub threads: Option<NonZero<usize>>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a scene
    #[command(after_help = "Example:\n  flexure run scene.toml -o motion.gif -o result.npz --colour strain")]
    Run {
        /// A scene file, or the name of a built-in scene
        scene: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Fold a crease pattern
    #[command(
        after_help = "Example:\n  flexure fold crane.svg -o crane.gif -o crane.stl",
        allow_negative_numbers = true
    )]
    Fold {
        /// A .fold, .svg, .dxf, .cp or .opx pattern, or the name of a tessellation
        pattern: PathBuf,
        /// The share of its angle that each crease aims at
        #[arg(long, value_name = "A", default_value_t = 1.0)]
        amount: f64,
        /// Scale the pattern until its longer side is this long [default: as the file says, or 0.15]
        #[arg(long, value_name = "METRES")]
        size: Option<f64>,
        /// Merge points within this share of the drawing's diagonal [default: judged from its lines]
        #[arg(long, value_name = "SHARE")]
        tolerance: Option<f64>,
        /// Frames to save after the flat one
        #[arg(long, value_name = "N", default_value_t = Fold::default().steps)]
        steps: usize,
        /// Which order of its layers it ends in; `flexure info --states` counts them
        #[arg(long, value_name = "N", default_value_t = Fold::default().state)]
        state: u64,
        /// Let the sheet pass through itself
        #[arg(long)]
        no_contact: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Generate a tessellation, flat or rigidly folded
    #[command(subcommand)]
    Pattern(Pattern),
    /// Fit a tessellation to a surface, as a pattern that folds to it
    #[command(
        after_help = "Example:\n  flexure design waterbomb --surface dome.obj -o dome.svg -o dome.gif",
        allow_negative_numbers = true
    )]
    Design {
        /// The tessellation
        #[arg(value_parser = tessellations())]
        kind: Tessellation,
        /// A mesh that is a disc or a tube; or dome, saddle or vase
        #[arg(long, value_name = "MESH", default_value = "dome")]
        surface: PathBuf,
        /// Cells along y, or along a tube [default: as many as make them square]
        #[arg(long, value_name = "N")]
        rows: Option<usize>,
        /// Cells along x, or around a tube [default: likewise]
        #[arg(long, value_name = "N")]
        columns: Option<usize>,
        /// The depth of the corrugation [default: 0.45 of a waterbomb's cell, 0.9 of a Miura-ori's]
        #[arg(long, value_name = "METRES")]
        depth: Option<f64>,
        /// Make a pattern that also folds flat
        #[arg(long)]
        flat_foldable: bool,
        /// Scale the surface until its longest side is this long [default: its numbers are metres]
        #[arg(long, value_name = "METRES")]
        size: Option<f64>,
        #[command(flatten)]
        output: Output,
    },
    /// Find the skeleton that a scene with this skin would use
    #[command(after_help = "Example:\n  flexure skeleton hand.obj -o hand.png -o hand.tgf")]
    Skeleton {
        /// An .obj, .stl, .ply, .off, .gltf or .glb mesh
        mesh: PathBuf,
        /// From 0.1 to 10: 2 finds limbs half as large. Passes over the file's own skeleton [default: 1]
        #[arg(long, value_name = "D")]
        detail: Option<f64>,
        #[command(flatten)]
        output: Output,
    },
    /// Say what a pattern, a mesh or a scene holds, what was mended or ignored, and where it has trouble
    #[command(after_help = "Example:\n  flexure info sheet.fold -o sheet.png")]
    Info {
        /// A crease pattern, a mesh, a skeleton or a .toml scene
        file: PathBuf,
        /// Count the orders that a pattern's layers can have once it is folded
        #[arg(long)]
        states: bool,
        /// Animate a sheet's rigid motions: a flat pattern's fold, or else each freedom
        #[arg(long, conflicts_with = "states")]
        motions: bool,
        #[command(flatten)]
        output: Output,
    },
    /// List the built-in scenes, or write one out to edit
    Example {
        /// The scene to print or write
        name: Option<String>,
        /// Write it to this new file
        #[arg(short, long, value_name = "FILE", requires = "name")]
        output: Option<PathBuf>,
    },
    /// Open the app, to fold, pin and pull by hand
    Studio {
        /// A scene, a crease pattern or a mesh
        file: Option<PathBuf>,
    },
    /// Print a script that completes commands in a shell
    #[command(
        after_help = "Example:\n  flexure completions bash > ~/.local/share/bash-completion/completions/flexure"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Output {
    /// Write a file; may be repeated. Every frame: .npz .fold .glb .rig.glb .pvd .gif. The last frame: .obj
    /// .stl .ply .off .gltf .tgf .png. The flat pattern: .svg .dxf .print.stl. Energy, force and error by step: .csv .plot.png.
    /// The forces in beams: .beams.csv .diagram.png
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// What the colours of a picture show
    #[arg(long, alias = "color", value_name = "WHAT")]
    colour: Option<Colour>,
    /// Degrees around the vertical, and above the horizon, to look from
    #[arg(long, num_args = 2, value_names = ["AROUND", "ABOVE"], allow_negative_numbers = true)]
    view: Option<Vec<f64>>,
    /// The size of a picture
    #[arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"])]
    pixels: Option<Vec<usize>>,
    /// Show moves this many times larger; with no number, just enough to see them
    #[arg(long, value_name = "TIMES")]
    exaggerate: Option<Option<f64>>,
    /// Cut each crease of an .svg or a .dxf as a row of slits this long [with no number: 0.002]
    #[arg(long, value_name = "METRES", help_heading = "Making")]
    perforate: Option<Option<f64>>,
    /// The width of the glue tabs on a seam; 0 for none [default: 0.01]
    #[arg(long, value_name = "METRES", help_heading = "Making")]
    tabs: Option<f64>,
    /// The thickness of a .print.stl's panels [default: 0.002]
    #[arg(long, value_name = "METRES", help_heading = "Making")]
    thickness: Option<f64>,
    /// The thickness of its hinges [default: 0.0002]
    #[arg(long, value_name = "METRES", help_heading = "Making")]
    film: Option<f64>,
}

fn tessellations() -> impl TypedValueParser<Value = Tessellation> {
    PossibleValuesParser::new(Tessellation::ALL.map(|own| own.0))
        .try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Clone, Copy, ValueEnum)]
enum Colour {
    Paper,
    Strain,
    Stress,
}

impl Output {
    /// Lets the options override what a scene says.
    pub fn adjust(&self, picture: &mut Picture, make: &mut Make) {
        let Self { tabs, thickness, film, perforate, .. } = *self;
        let perforate = perforate.map(|own| own.unwrap_or(Make::PERFORATION));
        *make = Make { perforate, tabs, thickness, film }.or(*make);
        picture.colour = match self.colour {
            Some(Colour::Paper) => Colouring::Paper,
            Some(Colour::Strain) => Colouring::Strain,
            Some(Colour::Stress) => Colouring::Stress,
            None => picture.colour,
        };
        let exaggerate = self.exaggerate.map(|times| times.map_or(Exaggeration::Auto, Exaggeration::Times));
        picture.exaggerate = exaggerate.or(picture.exaggerate);
        picture.view = self.view.as_ref().and_then(|view| view.first_chunk().copied()).or(picture.view);
        picture.size = self.pixels.as_ref().and_then(|size| size.first_chunk().copied()).or(picture.size);
    }
}
