//! A flat sheet as the lines that a cutter makes.

use std::collections::HashMap;
use std::io;

use flexure_geometry::{Assignment, Bounds, Edge, Role, Surface, first_at_same_place, plane_axes};
use glam::{DVec2, dvec2};

const MOST_CUTS: f64 = 1e7;

#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// In millimetres from the lower left corner, seen from the front.
    pub ends: [DVec2; 2],
    pub role: Role,
    pub is_slit: bool,
}

impl Line {
    /// Mountains, valleys, free hinges, slits and the outline: the order in which to make them.
    pub fn turn(&self) -> usize {
        match self.role.assignment {
            Assignment::Mountain => 0,
            Assignment::Valley => 1,
            Assignment::Unassigned => 2,
            _ => 4 - usize::from(self.is_slit),
        }
    }
}

/// The lines in their turn, without the edges inside panels; and the sheet's width and height.
pub(crate) fn lines(surface: &Surface, perforation: Option<f64>) -> io::Result<(Vec<Line>, DVec2)> {
    let folded = || io::Error::other("this format holds flat patterns, and this sheet is folded");
    let [right, up] = plane_axes(surface.front().ok_or_else(folded)?);
    let flat = |vertex: u32| {
        1e3 * dvec2(right.dot(surface.positions[vertex as usize]), up.dot(surface.positions[vertex as usize]))
    };
    let bounds =
        Bounds::around(surface.triangles.as_flattened().iter().map(|&vertex| flat(vertex).extend(0.0)));

    // The two sides of a slit are one line.
    let (twins, mut places, mut lines) =
        (first_at_same_place(&surface.positions), HashMap::new(), Vec::<Line>::new());
    for &Edge { ends, role, .. } in
        surface.edges.iter().filter(|edge| edge.role.assignment != Assignment::Flat)
    {
        let [a, b] = ends.map(|end| twins[end as usize]);
        let place = *places.entry([a.min(b), a.max(b)]).or_insert(lines.len());
        match lines.get_mut(place) {
            Some(line) => line.is_slit = true,
            None => {
                let role = Role { group: role.group.filter(|_| role.assignment.is_crease()), ..role };
                lines.push(Line {
                    ends: ends.map(|end| flat(end) - bounds.min.truncate()),
                    role,
                    is_slit: false,
                });
            }
        }
    }
    lines.sort_by_key(|line| (line.turn(), line.role.group));
    let lines = match perforation {
        Some(cut) => perforated(&lines, 1e3 * cut)?,
        None => lines,
    };
    Ok((lines, bounds.sides().truncate()))
}

/// Each crease as a row of cuts, with half as much left between them. None reaches a vertex, where the sheet would tear.
fn perforated(lines: &[Line], cut: f64) -> io::Result<Vec<Line>> {
    let count = |line: &Line| (line.ends[0].distance(line.ends[1]) / (1.5 * cut)).round().max(1.0);
    let (creases, cuts) = lines.split_at(lines.partition_point(|line| line.role.assignment.is_crease()));
    if creases.iter().map(count).sum::<f64>() > MOST_CUTS {
        return Err(io::Error::other(
            "its creases would be over ten million cuts; perforate with longer ones, in metres",
        ));
    }
    let row = |&line: &Line| {
        let ([from, to], count) = (line.ends, count(&line));
        (0..count as u32).map(move |nth| Line {
            ends: [1.0, 5.0].map(|sixths| from.lerp(to, (f64::from(nth) + sixths / 6.0) / count)),
            ..line
        })
    };
    Ok(creases.iter().flat_map(row).chain(cuts.iter().copied()).collect())
}
