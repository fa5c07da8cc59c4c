//! `NAME.pvd`, with its frames in the folder `NAME_frames`.

use std::io;
use std::path::Path;

use flexure_formats::vtk::{Grid, write_collection, write_grid};

use super::staging::{Series, Staging};
use crate::{Results, Stress, Surface};

/// For each triangle, the largest of the values of the creases at its sides; or nothing, if there are none.
fn beside(surface: &Surface, of_creases: &[f64]) -> Vec<f64> {
    let mut values = of_creases.iter();
    let own = |edge: &crate::Edge| edge.role.assignment.is_crease().then(|| values.next()).flatten().copied();
    let of_edges = Vec::from_iter(surface.edges.iter().map(own));
    let largest = |edges: &[u32; 3]| {
        edges.iter().filter_map(|&edge| of_edges[edge as usize]).max_by(|a, b| a.abs().total_cmp(&b.abs()))
    };
    surface
        .triangle_edges
        .iter()
        .filter(|_| !of_creases.is_empty())
        .map(|edges| largest(edges).unwrap_or(0.0))
        .collect()
}

pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let folder = format!("{}_frames", path.file_stem().unwrap_or_default().to_string_lossy());
    let (rest, triangles, times) = (results.mesh_at(0)?, results.triangles(), results.times());
    let own = |frame: usize| format!("frame_{frame:05}.vtu");
    let name = |frame: usize| format!("{folder}/{}", own(frame));
    to.series(Series { folder: path.with_file_name(&folder), count: times.len(), name: own })?;
    for frame in 0..times.len() {
        let (positions, snapshot) = (results.mesh_at(frame)?, results.snapshot_at(frame)?);
        let displacements: Vec<_> = positions.iter().zip(&rest).map(|(now, start)| now - start).collect();
        let stress = |of: fn(&Stress) -> f64| Vec::from_iter(snapshot.stresses.iter().map(of));
        let mut cells = vec![
            ("strain", results.strains(&snapshot, [&rest, &positions])),
            ("stress", results.stresses(&snapshot)),
            ("front_stress", stress(|own| own.front)),
            ("back_stress", stress(|own| own.back)),
            ("utilisation", results.utilisations(&snapshot)),
            (
                "crease_moment",
                results.sheet().map_or(Vec::new(), |sheet| beside(sheet, &snapshot.crease_moments)),
            ),
        ];
        cells.retain(|(_, values)| !values.is_empty());
        let grid = Grid { positions: &positions, displacements: &displacements, triangles, cells: &cells };
        to.file(&path.with_file_name(name(frame)), |out| write_grid(out, &grid))?;
    }
    to.file(path, |out| {
        write_collection(out, times.iter().enumerate().map(|(frame, &time)| (time, name(frame))))
    })
}
