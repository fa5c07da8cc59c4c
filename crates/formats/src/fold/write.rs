//! Writing FOLD, a frame at a time.

use std::io::{self, Write};

use flexure_geometry::{Assignment, Edge, FaceOrder, Surface};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::Animation;

fn key(out: &mut impl Write, name: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, ",\n\"{name}\":")?;
    Ok(serde_json::to_writer(out, value)?)
}

/// Writes every frame with the fold angles that its creases have reached, which `degrees` gives for an edge. The
/// `orders` are those of the last. A flat first frame is written as a crease pattern, with the angles of the full fold.
pub fn write(
    mut out: impl Write,
    surface: &Surface,
    animation: Animation,
    degrees: impl Fn(&Edge, &[DVec3]) -> f64 + Sync,
    orders: Option<impl Iterator<Item = FaceOrder>>,
) -> io::Result<()> {
    let (start, animated) = ((animation.frame)(0)?, animation.times.len() > 1);
    let is_pattern =
        surface.front().is_some() && surface.creases().all(|edge| degrees(edge, &start).abs() < 90.0);
    let write_shape = |out: &mut _, positions: &[DVec3], time: f64| {
        key(out, "flexure:time", &time)?;
        key(out, "vertices_coords", &positions)?;
        let reached = |edge: &Edge| degrees(edge, positions).clamp(-180.0, 180.0);
        write_edges(out, surface, |edge| {
            Some(if edge.role.assignment.is_crease() { reached(edge) } else { 0.0 })
        })
    };
    write!(out, "{{\"file_spec\":1.2")?;
    key(&mut out, "file_creator", &"Flexure")?;
    key(&mut out, "file_classes", &[if animated { "animation" } else { "singleModel" }])?;
    key(&mut out, "frame_classes", &[if is_pattern { "creasePattern" } else { "foldedForm" }])?;
    key(&mut out, "frame_unit", &"m")?;
    key(&mut out, "edges_vertices", &Vec::from_iter(surface.edges.iter().map(|edge| edge.ends)))?;
    key(&mut out, "faces_vertices", &surface.triangles)?;
    if is_pattern {
        animated.then(|| key(&mut out, "flexure:time", &animation.times[0])).transpose()?;
        match start.iter().all(|p| p.z == 0.0) {
            true => key(&mut out, "vertices_coords", &Vec::from_iter(start.iter().map(|p| p.truncate())))?,
            false => key(&mut out, "vertices_coords", &start)?,
        }
        // Origami Simulator takes null for a free hinge.
        write_edges(&mut out, surface, |edge| {
            (edge.role.assignment != Assignment::Unassigned)
                .then(|| edge.role.full_angle().to_degrees() + 0.0)
        })?;
    } else {
        write_shape(&mut out, &start, animation.times[0])?;
    }
    for (frame, &time) in animation.times.iter().enumerate().skip(1) {
        write!(out, "{}", if frame == 1 { ",\n\"file_frames\":[" } else { "},\n" })?;
        write!(out, "{{\"frame_parent\":0,\"frame_inherit\":true")?;
        key(&mut out, "frame_classes", &["foldedForm"])?;
        write_shape(&mut out, &(animation.frame)(frame)?, time)?;
    }
    if let Some(orders) = orders {
        write!(out, ",\n\"faceOrders\":")?;
        let entry = |FaceOrder { faces: [f, g], is_in_front }| (f, g, if is_in_front { 1 } else { -1 });
        serde_json::Serializer::new(&mut out).collect_seq(orders.map(entry))?;
    }
    writeln!(out, "{}}}", if animated { "}]" } else { "" })
}

/// FOLD ties an angle's sign to its letter, so a crease that has bent gets the letter of its bend.
fn write_edges(
    out: &mut impl Write,
    surface: &Surface,
    degrees: impl Fn(&Edge) -> Option<f64> + Sync,
) -> io::Result<()> {
    let describe = |edge: &Edge| match (degrees(edge), edge.role.assignment) {
        (Some(angle), _) if angle > 1e-9 => ('V', Some(angle)),
        (Some(angle), _) if angle < -1e-9 => ('M', Some(angle)),
        (_, Assignment::Border) => ('B', Some(0.0)),
        (_, Assignment::Mountain) => ('M', Some(0.0)),
        (_, Assignment::Valley) => ('V', Some(0.0)),
        (_, Assignment::Flat) => ('F', Some(0.0)),
        (angle, Assignment::Unassigned) => ('U', angle.map(|_| 0.0)),
    };
    let (letters, angles): (Vec<char>, Vec<Option<f64>>) =
        surface.edges.par_iter().with_min_len(4096).map(describe).unzip();
    key(out, "edges_assignment", &letters)?;
    key(out, "edges_foldAngle", &angles)
}
