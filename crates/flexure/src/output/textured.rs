//! A sheet that came from a mesh with texture coordinates, written so that it keeps them.

use std::io;
use std::path::Path;

use flexure_formats::Deformed;
use flexure_geometry::vertex_normals;
use glam::{DQuat, DVec3};

use super::meshes::copy_companions;
use super::staging::Staging;
use crate::Results;
use crate::error::extension;

/// Writes the last shape, if `path` is in the format of the sheet's own file. Gives whether it did.
pub(super) fn write(results: &Results, path: &Path, to: &mut Staging) -> io::Result<bool> {
    let Some((sheet, own)) = results.model.sheet().and_then(|sheet| Some((sheet, sheet.textured.as_ref()?)))
    else {
        return Ok(false);
    };
    let (format, has_grown) = (extension(path), sheet.surface.positions.len() > own.vertices);
    if extension(&own.path).replace("glb", "gltf") != format || (has_grown && format != "obj") {
        return Ok(false);
    }
    let positions = results.mesh_at(results.still_frame())?;
    copy_companions(&own.file, &own.path, path, to)?;
    if has_grown {
        let rest = Vec::from_iter(sheet.surface.positions.iter().map(|position| position / own.scale));
        return to
            .file(path, |out| own.file.write_refined(out, &rest, &positions, results.triangles()))
            .map(|()| true);
    }
    let [before, after] =
        [&sheet.surface.positions, &positions].map(|own| vertex_normals(own, results.triangles()));
    let normal = |vertex: usize, normal: DVec3| {
        let [from, to] = [&before, &after].map(|own| own[sheet.leaders[vertex] as usize].try_normalize());
        from.zip(to).map_or(normal, |(from, to)| DQuat::from_rotation_arc(from, to) * normal)
    };
    to.file(path, |out| own.file.write(out, Deformed { positions: &positions, normal: &normal }, false))?;
    Ok(true)
}
