//! Writing FOLD, a frame at a time.

use std::io::{self, Write};

use flexure_geometry::{Assignment, Edge, Surface};
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::Animation;

fn key(out: &mut impl Write, name: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, ",\n\"{name}\":")?;
    Ok(serde_json::to_writer(out, value)?)
}

/// Writes every frame with the fold angles that it has reached. A single frame in the plane z = 0 is
/// written as a crease pattern, with the ±180° that its mountains and valleys stand for.
pub fn write(mut out: impl Write, surface: &Surface, animation: Animation) -> io::Result<()> {
    let (start, animated) = ((animation.frame)(0)?, animation.times.len() > 1);
    let is_pattern = !animated && start.iter().all(|p| p.z == 0.0);
    write!(out, "{{\"file_spec\":1.2")?;
    key(&mut out, "file_creator", &"Flexure")?;
    key(&mut out, "file_classes", &[if animated { "animation" } else { "singleModel" }])?;
    key(&mut out, "frame_classes", &[if is_pattern { "creasePattern" } else { "foldedForm" }])?;
    key(&mut out, "frame_unit", &"m")?;
    key(&mut out, "edges_vertices", &Vec::from_iter(surface.edges.iter().map(|edge| edge.ends)))?;
    key(&mut out, "faces_vertices", &surface.triangles)?;
    if is_pattern {
        key(&mut out, "vertices_coords", &Vec::from_iter(start.iter().map(|p| p.truncate())))?;
        write_edges(&mut out, surface, |edge| match edge.assignment {
            Assignment::Mountain => -180.0,
            Assignment::Valley => 180.0,
            _ => 0.0,
        })?;
    } else {
        write_shape(&mut out, surface, &start, animation.times[0])?;
    }
    for (frame, &time) in animation.times.iter().enumerate().skip(1) {
        write!(
            out,
            "{}{{\"frame_parent\":0,\"frame_inherit\":true",
            if frame == 1 { ",\n\"file_frames\":[" } else { ",\n" }
        )?;
        write_shape(&mut out, surface, &(animation.frame)(frame)?, time)?;
        write!(out, "}}")?;
    }
    writeln!(out, "{}}}", if animated { "]" } else { "" })
}

fn write_shape(out: &mut impl Write, surface: &Surface, positions: &[DVec3], time: f64) -> io::Result<()> {
    key(out, "flexure:time", &time)?;
    key(out, "vertices_coords", &positions)?;
    write_edges(out, surface, |edge| edge.fold_angle(positions).to_degrees())
}

/// FOLD ties an angle's sign to its letter, so an edge that has bent gets the letter of its bend.
fn write_edges(
    out: &mut impl Write,
    surface: &Surface,
    degrees: impl Fn(&Edge) -> f64 + Sync,
) -> io::Result<()> {
    let describe = |edge: &Edge| match (degrees(edge), edge.assignment) {
        (angle, _) if angle > 1e-9 => ('V', angle),
        (angle, _) if angle < -1e-9 => ('M', angle),
        (_, Assignment::Border) => ('B', 0.0),
        (_, Assignment::Mountain) => ('M', 0.0),
        (_, Assignment::Valley) => ('V', 0.0),
        (_, Assignment::Flat) => ('F', 0.0),
        (_, Assignment::Unassigned) => ('U', 0.0),
    };
    let (letters, angles): (Vec<char>, Vec<f64>) =
        surface.edges.par_iter().with_min_len(4096).map(describe).unzip();
    key(out, "edges_assignment", &letters)?;
    key(out, "edges_foldAngle", &angles)
}
