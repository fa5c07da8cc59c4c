//! A flat sheet as the lines that a cutter makes.

use std::collections::HashMap;
use std::io;

use flexure_geometry::{Assignment, Bounds, Edge, Role, Surface, first_at_same_place, plane_axes};
use glam::{DVec2, dvec2};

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
pub(crate) fn lines(surface: &Surface) -> io::Result<(Vec<Line>, DVec2)> {
    let folded = || io::Error::other("this format holds flat patterns, and this sheet starts folded");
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
    Ok((lines, bounds.sides().truncate()))
}
