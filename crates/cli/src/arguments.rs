//! The command line's grammar and help.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use flexure::scene::{Closure, Colouring, Picture, Waterbomb};

/// Simulates things that fold and bend
#[derive(Parser)]
#[command(
    name = "flexure",
    version,
    max_term_width = 100,
    after_help = "\
To begin:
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
    /// Generate a tessellation, flat or rigidly folded
    #[command(subcommand)]
    Pattern(Pattern),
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
    /// Say what a sheet, a mesh or a scene holds, and what was mended or ignored
    #[command(after_help = "Example:\n  flexure info sheet.fold -o sheet.png")]
    Info {
        /// A sheet, a mesh, a skeleton or a .toml scene
        file: PathBuf,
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
}

#[derive(Subcommand)]
pub enum Pattern {
    /// Rows of square waterbomb bases
    #[command(
        after_help = "Example:\n  flexure pattern waterbomb --rows 6 --columns 8 --tube -o tube.fold -o tube.png"
    )]
    Waterbomb {
        #[command(flatten)]
        shape: WaterbombShape,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct WaterbombShape {
    /// Rows of bases
    #[arg(long, value_name = "N", default_value_t = Waterbomb::default().rows)]
    rows: usize,
    /// Bases in a row; halves are allowed
    #[arg(long, value_name = "N", default_value_t = Waterbomb::default().columns)]
    columns: f64,
    /// Creases at the centre of a base: 6 or 8
    #[arg(long, value_name = "N", default_value_t = Waterbomb::default().creases)]
    creases: u32,
    /// The side of a base
    #[arg(long, value_name = "METRES", default_value_t = Waterbomb::default().base)]
    base: f64,
    /// Fold rigidly, until each base's middle crease is this far from flat
    #[arg(long, value_name = "DEGREES", default_value_t = Waterbomb::default().angle)]
    angle: f64,
    /// Fold until the rows close, and join them into a tube
    #[arg(long, value_name = "WHICH", num_args = 0..=1, default_missing_value = "wide")]
    tube: Option<Tube>,
    /// Leave out the triangle at the last corner
    #[arg(long)]
    trim_corner: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tube {
    Wide,
    Narrow,
}

impl From<WaterbombShape> for Waterbomb {
    fn from(
        WaterbombShape { rows, columns, creases, base, angle, tube, trim_corner }: WaterbombShape,
    ) -> Self {
        let tube = tube.map(|tube| match tube {
            Tube::Wide => Closure::Wide,
            Tube::Narrow => Closure::Narrow,
        });
        Self { rows, columns, creases, base, angle, tube, trim_corner }
    }
}

#[derive(Args)]
pub struct Output {
    /// Write a file; may be repeated. Every frame: .npz .fold .glb .rig.glb .pvd .gif. The last frame: .obj
    /// .stl .ply .off .gltf .tgf .png. Energy, error and iterations by step: .csv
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Colour {
    Paper,
    Strain,
}

impl Output {
    /// Lets the options override what a scene says.
    pub fn adjust(&self, picture: &mut Picture) {
        picture.colour = match self.colour {
            Some(Colour::Paper) => Colouring::Paper,
            Some(Colour::Strain) => Colouring::Strain,
            None => picture.colour,
        };
        picture.view = self.view.as_ref().and_then(|view| view.first_chunk().copied()).or(picture.view);
        picture.size = self.pixels.as_ref().and_then(|size| size.first_chunk().copied()).or(picture.size);
    }
}
