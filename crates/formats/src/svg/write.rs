//! Writing a flat pattern at its true size, for a cutter.

use std::collections::HashMap;
use std::io::{self, Write};

use flexure_geometry::{Assignment, Bounds, Edge, Surface, first_at_same_place, plane_axes};
use glam::{DVec3, dvec3};
use quick_xml::escape::escape;

/// In millimetres.
const MARGIN: f64 = 1.0;

/// Writes the front of a flat sheet in millimetres. Creases come first and cuts last, the order in which to
/// make them. Edges inside panels are left out.
pub fn write(mut out: impl Write, surface: &Surface) -> io::Result<()> {
    let front = surface
        .front()
        .ok_or_else(|| io::Error::other("SVG holds flat patterns, and this sheet starts folded"))?;
    let [right, up] = plane_axes(front);
    let flat: Vec<DVec3> =
        surface.positions.iter().map(|p| 1e3 * dvec3(p.dot(right), -p.dot(up), 0.0)).collect();
    let bounds = Bounds::around(surface.triangles.as_flattened().iter().map(|&vertex| flat[vertex as usize]));
    let DVec3 { x: width, y: height, .. } = bounds.sides() + 2.0 * MARGIN;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}" fill="none" stroke-width="{:.4}">"#,
        width.max(height) / 1e3
    )?;

    // The two sides of a slit are one line.
    let (twins, mut copies) = (first_at_same_place(&surface.positions), HashMap::new());
    let place = |edge: &Edge| {
        let [a, b] = edge.ends.map(|end| twins[end as usize]);
        [a.min(b), a.max(b)]
    };
    let mut lines: Vec<&Edge> = Vec::new();
    for edge in surface.edges.iter().filter(|edge| edge.role.assignment != Assignment::Flat) {
        let count = copies.entry(place(edge)).and_modify(|count| *count += 1).or_insert(1);
        lines.extend((*count == 1).then_some(edge));
    }
    let layer = |edge: &Edge| match edge.role.assignment {
        Assignment::Mountain => (0, "#ff0000", edge.role.group),
        Assignment::Valley => (1, "#0000ff", edge.role.group),
        Assignment::Unassigned => (2, "#ff00ff", edge.role.group),
        _ if copies[&place(edge)] > 1 => (3, "#00ff00", None),
        _ => (4, "#000000", None),
    };
    lines.sort_by_cached_key(|edge| layer(edge));
    for edges in lines.chunk_by(|a, b| layer(a) == layer(b)) {
        let (_, colour, group) = layer(edges[0]);
        let name = group.map(|group| format!(r#" data-name="{}""#, escape(&surface.groups[group as usize])));
        writeln!(out, r#"<g stroke="{colour}"{}>"#, name.unwrap_or_default())?;
        for edge in edges {
            let [a, b] =
                edge.ends.map(|end| ((flat[end as usize] - bounds.min + MARGIN) * 1e9).round() / 1e9);
            write!(out, r#"<line x1="{}" y1="{}" x2="{}" y2="{}""#, a.x, a.y, b.x, b.y)?;
            match edge.role.magnitude.map(|angle| angle / std::f64::consts::PI) {
                Some(share) if share < 1.0 => writeln!(out, r#" opacity="{share:.9}"/>"#)?,
                _ => writeln!(out, "/>")?,
            }
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
