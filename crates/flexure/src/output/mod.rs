//! Writing results to files.

mod arrays;
mod paraview;
mod pictures;
mod staging;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flexure_formats::{fold, glb, obj, ply, stl};
use glam::DVec3;
use staging::Staging;
pub(crate) use staging::write_new;

use crate::error::extension;
use crate::{Error, Keep, Results};

struct Format {
    extension: &'static str,
    /// Whether it holds the frames between the first and the last.
    animated: bool,
    write: fn(&Results, &Path, &mut Staging) -> io::Result<()>,
}

const FORMATS: &[Format] = &[
    Format {
        extension: "npz",
        animated: true,
        write: |results, path, to| to.file(path, |out| arrays::npz(results, out)),
    },
    Format {
        extension: "csv",
        animated: false,
        write: |results, path, to| to.file(path, |out| arrays::csv(results, out)),
    },
    Format { extension: "fold", animated: true, write: write_fold },
    Format { extension: "glb", animated: true, write: write_glb },
    Format { extension: "pvd", animated: true, write: paraview::write },
    Format {
        extension: "obj",
        animated: false,
        write: |results, path, to| last_shape(results, path, to, obj::write),
    },
    Format {
        extension: "stl",
        animated: false,
        write: |results, path, to| last_shape(results, path, to, stl::write),
    },
    Format {
        extension: "ply",
        animated: false,
        write: |results, path, to| last_shape(results, path, to, ply::write),
    },
    Format {
        extension: "png",
        animated: false,
        write: |results, path, to| to.file(path, |out| pictures::png(results, out)),
    },
    Format {
        extension: "gif",
        animated: true,
        write: |results, path, to| to.file(path, |out| pictures::gif(results, out)),
    },
];

fn write_fold(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| results.with_animation(|animation| fold::write(out, results.surface(), animation)))
}

fn write_glb(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let triangles = &results.surface().triangles;
    to.file(path, |out| results.with_animation(|animation| glb::write(out, triangles, animation, results.up)))
}

type MeshWriter = fn(&mut dyn Write, &[DVec3], &[[u32; 3]]) -> io::Result<()>;

fn last_shape(results: &Results, path: &Path, to: &mut Staging, write: MeshWriter) -> io::Result<()> {
    to.file(path, |out| write(out, &results.last_frame()?, &results.surface().triangles))
}

/// Files to write, each in the format that its extension names: `npz`, `csv`, `fold`, `glb`, `pvd`,
/// `obj`, `stl`, `ply`, `png` or `gif`.
///
/// Make this before a run, so that a bad path is found before the solve and not after it.
pub struct Outputs(Vec<(PathBuf, &'static Format)>);

impl Outputs {
    /// Checks that each path has a known extension and can be written.
    pub fn new(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let check = |path: &Path| {
            let format =
                FORMATS.iter().find(|format| format.extension == extension(path)).ok_or_else(|| {
                    let known: Vec<&str> = FORMATS.iter().map(|format| format.extension).collect();
                    Error::in_file(
                        path,
                        format!("unknown kind of output; end its name in .{}", known.join(", .")),
                    )
                })?;
            Staging::default().file(path, |_| Ok(())).map_err(Error::writing(path))?;
            Ok((path.into(), format))
        };
        paths.iter().map(|path| check(path.as_ref())).collect::<Result<_, _>>().map(Self)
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
            frames_in: animated.map(|(path, _)| staging::folder_of(path).into()),
            errors: self.0.iter().any(|(_, format)| format.extension == "csv"),
        }
    }

    /// Writes all files beside their places, and only then moves them in.
    pub fn write(&self, results: &Results) -> Result<(), Error> {
        self.spare(&results.inputs)?;
        results.check_picture()?;
        let mut staging = Staging::default();
        for (path, format) in &self.0 {
            (format.write)(results, path, &mut staging).map_err(Error::writing(path))?;
        }
        staging.commit()
    }
}
