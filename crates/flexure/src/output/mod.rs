//! Writing results to files.

mod arrays;
mod diagram;
mod meshes;
mod pace;
mod paraview;
mod patterns;
mod pictures;
mod plot;
mod rig;
mod staging;
mod tables;
mod textured;
mod view;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;

pub use arrays::{Array, Numbers};
pub use staging::replace_file;
pub(crate) use staging::write_new;
use staging::{Staging, check_folder};

use crate::error::{Error, folder_of};
use crate::results::{Keep, Results};
use crate::scene::{Analysis, Scene};

/// Each with its content.
type Files = Vec<(PathBuf, Vec<u8>)>;

struct Format {
    extension: &'static str,
    /// Whether it holds the frames between the first and the last.
    animated: bool,
    write: fn(&Results, &Path, &mut Staging) -> io::Result<()>,
}

const FORMATS: &[Format] = &[
    Format { extension: "npz", animated: true, write: arrays::npz },
    Format { extension: "beams.csv", animated: false, write: tables::beams },
    Format { extension: "csv", animated: false, write: tables::steps },
    Format { extension: "fold", animated: true, write: meshes::fold },
    Format { extension: "rig.glb", animated: true, write: meshes::animated_glb },
    Format { extension: "glb", animated: true, write: meshes::glb },
    Format { extension: "gltf", animated: false, write: meshes::gltf },
    Format { extension: "pvd", animated: true, write: paraview::write },
    Format { extension: "obj", animated: false, write: meshes::obj },
    Format { extension: "print.stl", animated: false, write: patterns::print },
    Format { extension: "stl", animated: false, write: meshes::stl },
    Format { extension: "ply", animated: false, write: meshes::ply },
    Format { extension: "off", animated: false, write: meshes::off },
    Format { extension: "tgf", animated: false, write: meshes::tgf },
    Format { extension: "svg", animated: false, write: patterns::svg },
    Format { extension: "dxf", animated: false, write: patterns::dxf },
    Format { extension: "plot.png", animated: false, write: plot::write },
    Format { extension: "diagram.png", animated: false, write: diagram::write },
    Format { extension: "png", animated: false, write: pictures::png },
    Format { extension: "gif", animated: true, write: pictures::gif },
];

/// Those that suit any model. They are also the slow ones to try.
const FOR_ANY_MODEL: &[&str] = &["npz", "csv", "pvd", "stl", "png", "gif"];

impl Format {
    fn of(path: &Path) -> Result<&'static Self, Error> {
        let name = path.to_string_lossy().to_lowercase();
        FORMATS.iter().find(|format| name.ends_with(&format!(".{}", format.extension))).ok_or_else(|| {
            let known = Vec::from_iter(Outputs::extensions()).join(", .");
            Error::in_file(path, format!("unknown kind of output; end its name in .{known}"))
        })
    }
}

impl Results {
    /// Those that a front may have changed since the scene was checked.
    fn check_options(&self) -> Result<(), Error> {
        self.check_picture().and_then(|()| self.make.check().map_err(|fault| Error::Input(fault.problem)))
    }

    /// Writes a file, in the format that its extension names. See [`Outputs`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Outputs::untried(&[path])?.write(self)
    }

    /// The whole of a file, in the format that its name's extension says, and any files that go with it.
    pub fn export(&self, name: impl AsRef<Path>) -> Result<Files, Error> {
        self.export_with_notes(name).map(|(files, _)| files)
    }

    /// The same, and what a user should know of them, such as which panels were too small to print.
    pub fn export_with_notes(&self, name: impl AsRef<Path>) -> Result<(Files, Vec<String>), Error> {
        self.check_options()?;
        let (name, mut staging) = (name.as_ref(), Staging::default());
        staging.memory = Some(Vec::new());
        (Format::of(name)?.write)(self, name, &mut staging).map_err(Error::writing(name))?;
        Ok((staging.memory.unwrap_or_default(), staging.notes))
    }
}

/// Files to write, each in the format that its extension names: `npz`, `csv`, `beams.csv`, `fold`, `glb`, `rig.glb`,
/// `gltf`, `pvd`, `obj`, `stl`, `print.stl`, `ply`, `off`, `tgf`, `svg`, `dxf`, `plot.png`, `diagram.png`, `png` or `gif`.
///
/// Make this before a run, so that a bad path is found before the solve and not after it.
pub struct Outputs(Vec<(PathBuf, &'static Format)>);

impl Outputs {
    /// Those of all formats.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.extension)
    }

    /// Checks that each path has a known extension and can be written.
    pub fn new(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let outputs = Self::untried(paths)?;
        for (path, _) in &outputs.0 {
            Staging::default().file(path, |_| Ok(())).map_err(Error::writing(path))?;
        }
        Ok(outputs)
    }

    /// Checks only the extensions and the folders, for files that are about to be written anyway.
    pub fn untried(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let known = |path: &Path| {
            let format = Format::of(path)?;
            check_folder(path).map_err(Error::writing(path))?;
            Ok((path.into(), format))
        };
        paths.iter().map(|path| known(path.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    /// Refuses an output that is one of these files.
    pub fn spare(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let is_input = |path: &Path| {
            path.canonicalize().is_ok_and(|path| {
                inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == path))
            })
        };
        match self.0.iter().find(|(path, _)| is_input(path)) {
            Some((path, _)) => {
                Err(Error::in_file(path, "this output would replace an input; give it another name"))
            }
            None => Ok(()),
        }
    }

    /// What a run must keep for these files.
    pub fn keep(&self) -> Keep {
        let animated = self.0.iter().find(|(_, format)| format.animated);
        Keep {
            frames_in: animated.map(|(path, _)| folder_of(path).into()),
            errors: self.0.iter().any(|(_, format)| matches!(format.extension, "csv" | "plot.png")),
        }
    }

    /// Refuses those that will not suit a run of a scene, from its results at the `start`.
    pub fn suit(&self, scene: &Scene, start: &Results) -> Result<(), Error> {
        start.check_options()?;
        let is_shape = |own: &Analysis| matches!(own, Analysis::Fold(fold) | Analysis::Close(_, fold) if fold.strain.is_some());
        let mut staging = Staging::default();
        staging.is_trial = true;
        self.0.iter().try_for_each(|(path, format)| {
            let outcome = match format.extension {
                "plot.png" if scene.plans().iter().all(|plan| is_shape(&plan.analysis)) => Err(io::Error::other(
                    "there will be no energy to plot, with no analysis but a fold with a `strain`; leave `strain` out",
                )),
                "diagram.png" => start.bearing_beams().map(drop),
                own if own == "plot.png" || FOR_ANY_MODEL.contains(&own) => Ok(()),
                _ => (format.write)(start, path, &mut staging),
            };
            outcome.map_err(Error::writing(path))
        })
    }

    /// Writes all files beside their places, and only then moves them in.
    pub fn write(&self, results: &Results) -> Result<(), Error> {
        self.write_unless(results, &AtomicUsize::new(0)).map(drop)
    }

    /// The same, but it fails and leaves nothing once `stop` is not zero, as a signal can make it. Gives what a
    /// user should know of the files, such as which panels were too small to print.
    pub fn write_unless(&self, results: &Results, stop: &AtomicUsize) -> Result<Vec<String>, Error> {
        self.spare(&results.inputs)?;
        results.check_options()?;
        let mut staging = Staging::default();
        staging.stop = Some(stop);
        for (path, format) in &self.0 {
            (format.write)(results, path, &mut staging).map_err(Error::writing(path))?;
        }
        staging.commit()
    }
}
