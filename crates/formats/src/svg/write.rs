//! Writing a flat pattern at its true size, for a cutter.

use std::io::{self, Write};

use flexure_geometry::{Assignment, Surface};
use glam::{DVec2, dvec2};
use quick_xml::escape::escape;

use crate::cutter;
use crate::strokes::by_name;

/// In millimetres.
const MARGIN: f64 = 1.0;
/// Origami Simulator merges points within 3 units, so no line is shorter than this many.
const SHORTEST: f64 = 5.0;
/// In each line's turn. Flat-Folder knows red and blue only by these names, and only in a line's own `style`.
const COLOURS: [&str; 5] = ["red", "blue", "#ff00ff", "#00ff00", "black"];

/// Writes the front of a flat sheet, sized in millimetres. Creases come first and cuts last, the order in which to
/// make them. Edges inside panels are left out. With a `perforation`, creases are rows of cuts of that many metres.
pub fn write(mut out: impl Write, surface: &Surface, perforation: Option<f64>) -> io::Result<()> {
    let (lines, sides) = cutter::lines(surface, perforation)?;
    let shortest = lines.iter().map(|line| line.ends[0].distance(line.ends[1])).fold(SHORTEST, f64::min);
    let (scale, DVec2 { x: width, y: height }) =
        (10.0_f64.powf((SHORTEST / shortest).log10().ceil().min(6.0)), sides + 2.0 * MARGIN);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" viewBox="0 0 {} {}" fill="none" stroke-width="{:.4}">"#,
        scale * width,
        scale * height,
        scale * width.max(height) / 1e3
    )?;
    for lines in lines.chunk_by(|a, b| (a.turn(), a.role.group) == (b.turn(), b.role.group)) {
        let (colour, role) = (COLOURS[lines[0].turn()], lines[0].role);
        // A name would outrank the colour when it is read again.
        let agrees = |name: &&String| {
            by_name(name).is_none_or(|own| own == role.assignment || own == Assignment::Unassigned)
        };
        let name = role.group.map(|group| &surface.groups[group as usize]).filter(agrees);
        writeln!(
            out,
            "<g{}>",
            name.map(|name| format!(r#" data-name="{}""#, escape(name))).unwrap_or_default()
        )?;
        for line in lines {
            let [a, b] =
                line.ends.map(|end| (scale * (dvec2(end.x, sides.y - end.y) + MARGIN) * 1e9).round() / 1e9);
            write!(
                out,
                r#"<line x1="{}" y1="{}" x2="{}" y2="{}" style="stroke:{colour}""#,
                a.x, a.y, b.x, b.y
            )?;
            match line.role.magnitude.map(|angle| angle / std::f64::consts::PI) {
                // With no opacity at all it would be no line.
                Some(share) if share < 1.0 => writeln!(out, r#" opacity="{:.9}"/>"#, share.max(1e-9))?,
                _ => writeln!(out, "/>")?,
            }
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
