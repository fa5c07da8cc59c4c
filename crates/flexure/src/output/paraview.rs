//! `NAME.pvd`, with its frames in the folder `NAME_frames`.

use std::io;
use std::path::Path;

use flexure_formats::vtk::{Grid, write_collection, write_grid};

use super::staging::Staging;
use crate::Results;

pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let folder = format!("{}_frames", path.file_stem().unwrap_or_default().to_string_lossy());
    let name = |frame: usize| format!("{folder}/frame_{frame:05}.vtu");
    to.folder(&path.with_file_name(&folder))?;
    let (rest, triangles, times) = (results.mesh_at(0)?, results.triangles(), results.times());
    for frame in 0..times.len() {
        let positions = results.mesh_at(frame)?;
        let displacements: Vec<_> = positions.iter().zip(&rest).map(|(now, start)| now - start).collect();
        let strains = flexure_geometry::triangle_strains(&rest, &positions, triangles);
        let grid =
            Grid { positions: &positions, displacements: &displacements, triangles, strains: &strains };
        to.file(&path.with_file_name(name(frame)), |out| write_grid(out, &grid))?;
    }
    // A longer run under the same name left more frames.
    let later = (times.len()..).map(|frame| path.with_file_name(name(frame)));
    later.take_while(|path| path.is_file()).for_each(|path| to.retire(path));
    to.file(path, |out| {
        write_collection(out, times.iter().enumerate().map(|(frame, &time)| (time, name(frame))))
    })
}
