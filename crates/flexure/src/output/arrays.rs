//! Results as numbers: `.npz` and `.csv`.

use std::io;
use std::path::Path;

use flexure_formats::npz::Archive;
use flexure_frame::State;
use flexure_geometry::{Skeleton, Surface};
use glam::DVec3;

use super::staging::{Staging, Stream};
use crate::Results;

pub(super) fn npz(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| {
        let mut archive = Archive::new(out);
        archive.list("times", results.times())?;
        let sheet = results.sheet().map(|surface| ("", surface.positions.len()));
        if let Some((prefix, vertices)) = sheet.or(results.skin().map(|skin| ("skin_", skin.positions.len())))
        {
            archive.rows(&format!("{prefix}positions"), &[results.times().len(), vertices, 3], |frame| {
                results.mesh_at(frame)
            })?;
            archive.indices(&format!("{prefix}triangles"), results.triangles())?;
        }
        results.sheet().iter().try_for_each(|surface| add_creases(&mut archive, results, surface))?;
        results.skeleton().iter().try_for_each(|skeleton| add_frame(&mut archive, results, skeleton))?;
        let (frames, model) = (results.times().len(), &results.model);
        if model.obstacles > 0 {
            let shape = [frames, model.obstacles, 3];
            archive.rows("obstacle_moves", &shape, |frame| Ok(results.snapshot_at(frame)?.obstacle_moves))?;
            archive
                .rows("obstacle_forces", &shape, |frame| Ok(results.snapshot_at(frame)?.obstacle_forces))?;
        }
        if model.cords > 0 {
            archive.rows("cord_tensions", &[frames, model.cords], |frame| {
                Ok(results.snapshot_at(frame)?.cord_tensions)
            })?;
        }
        results.frequencies().iter().try_for_each(|values| archive.list("frequencies", values))?;
        results.buckling_factors().iter().try_for_each(|values| archive.list("buckling_factors", values))?;
        if let Some((_, steps)) = results.curve() {
            archive
                .list("displacements", &Vec::from_iter(steps.iter().filter_map(|step| step.displacement)))?;
            archive.list("forces", &Vec::from_iter(steps.iter().filter_map(|step| step.force)))?;
        }
        archive.finish()
    })
}

fn add_creases(archive: &mut Archive<&mut Stream>, results: &Results, surface: &Surface) -> io::Result<()> {
    let creases: Vec<[u32; 2]> = surface.creases().map(|edge| edge.ends).collect();
    archive.indices("creases", &creases)?;
    archive.list("target_angles", &results.target_angles())?;
    archive.rows("fold_angles", &[results.times().len(), creases.len()], |frame| {
        Ok(results.angles_at(&results.mesh_at(frame)?))
    })
}

fn add_frame(archive: &mut Archive<&mut Stream>, results: &Results, skeleton: &Skeleton) -> io::Result<()> {
    let (frames, nodes, beams) = (results.times().len(), skeleton.nodes.len(), skeleton.beams.len());
    let mut add = |name: &str, shape: &[usize], part: &dyn Fn(&State) -> &[DVec3]| {
        archive.rows(name, shape, |frame| Ok(part(&results.state_at(frame)?).to_vec()))
    };
    add("node_positions", &[frames, nodes, 3], &|state| &state.positions[..nodes])?;
    add("node_rotations", &[frames, nodes, 3], &|state| &state.rotations[..nodes])?;
    add("node_reactions", &[frames, nodes, 6], &|state| state.reactions.as_flattened())?;
    add("beam_forces", &[frames, beams, 2, 6], &|state| state.forces.as_flattened().as_flattened())?;
    archive.indices("beams", &skeleton.beams)?;
    let own = |beam: usize| &results.elements.fine.beams[results.elements.of_beam(beam).start];
    archive
        .rows("beam_axes", &[beams, 3, 3], |beam| Ok(DVec3::AXES.map(|axis| own(beam).axes * axis).into()))?;
    archive.rows("beam_sections", &[beams, 4], |beam| {
        Ok([own(beam).section].map(|s| [s.area, s.iy, s.iz, s.j]).into())
    })
}

pub(super) fn csv(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| {
        let mut table = csv::Writer::from_writer(out);
        let spectrum = results.frequencies().map(|values| ("frequency", values));
        match spectrum.or(results.buckling_factors().map(|values| ("buckling_factor", values))) {
            Some((name, values)) => {
                table.write_record(["mode", name])?;
                (1..).zip(values).try_for_each(|row: (usize, _)| table.serialize(row))?;
            }
            None if results.steps.is_empty() => {
                return Err(io::Error::other("a .csv holds the steps of a run, and nothing was run"));
            }
            None => results.steps.iter().try_for_each(|step| table.serialize(step))?,
        }
        table.flush()
    })
}
