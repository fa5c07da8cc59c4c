//! `NAME.pvd`, with its frames in the folder `NAME_frames`.

use std::path::Path;
use std::{fs, io};

use flexure_formats::vtk::{Grid, write_collection, write_grid};

use super::staging::Staging;
use crate::Results;

pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let folder = format!("{}_frames", path.file_stem().unwrap_or_default().to_string_lossy());
    let name = |frame: usize| format!("{folder}/frame_{frame:05}.vtu");
    fs::create_dir_all(path.with_file_name(&folder))?;
    let (surface, times) = (results.surface(), results.times());
    for frame in 0..times.len() {
        let positions = results.frames.get(frame)?;
        let displacements: Vec<_> =
            positions.iter().zip(&surface.positions).map(|(now, start)| now - start).collect();
        let strains = surface.triangle_strains(&positions);
        let grid = Grid {
            positions: &positions,
            displacements: &displacements,
            triangles: &surface.triangles,
            strains: &strains,
        };
        to.file(&path.with_file_name(name(frame)), |out| write_grid(out, &grid))?;
    }
    // A longer run under the same name left more frames.
    let later = (times.len()..).map(|frame| path.with_file_name(name(frame)));
    later.take_while(|path| path.is_file()).for_each(|path| to.retire(path));
    to.file(path, |out| {
        write_collection(out, times.iter().enumerate().map(|(frame, &time)| (time, name(frame))))
    })
}
