//! Setting a panel's sides back.

use std::collections::HashSet;

use glam::DVec2;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// A side of an outline that has the panel on its left.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub from: DVec2,
    pub to: DVec2,
    pub setback: f64,
}

impl Side {
    fn along(self) -> DVec2 {
        (self.to - self.from).normalize()
    }

    /// Where it meets the `next`, once both are set back. None if they close in on each other and never meet.
    fn corner(self, next: Self) -> Option<DVec2> {
        let ([a, b], most) = ([self, next].map(|own| own.along().perp()), self.setback.max(next.setback));
        let (cos, sin, middle) = (a.dot(b), a.perp_dot(b), self.to.midpoint(next.from));
        let levels = [(self, a), (next, b)].map(|(own, inward)| inward.dot(own.from - middle) + own.setback);
        let mitre = (a.perp() * levels[1] - b.perp() * levels[0]) / sin;
        let is_near = mitre.length() <= 4.0 * (most + self.to.distance(next.from));
        Some(
            middle
                + match () {
                    _ if cos < 0.0 && sin <= 0.0 && self.to != next.from => return None,
                    _ if is_near || (cos < 0.0 && sin > 0.0) => mitre,
                    // Sides nearly in line take the larger setback; and the tip of a slit is cut short.
                    _ if cos > 0.0 => (a + b) * levels[0].max(levels[1]) / (1.0 + cos),
                    _ => (self.along() - next.along()).normalize() * 4.0 * most,
                },
        )
    }
}

/// An outline with its sides set back.
pub(super) struct Inset {
    pub corners: Vec<DVec2>,
    /// Which of those each side of the outline starts at. One that has vanished ends there too.
    pub starts: Vec<usize>,
}

impl Inset {
    /// Sides vanish once they are shorter than `least`. Gives `None` if all of it does.
    pub fn new(outline: &[Side], least: f64) -> Option<Self> {
        let is_straight = |i: usize| {
            outline[(i + outline.len() - 1) % outline.len()].along().distance(outline[i].along()) < 1e-6
        };
        let (first, mut sides) =
            ((0..outline.len()).find(|&i| !is_straight(i))?, Vec::<(usize, Side)>::new());
        for i in (first..outline.len()).chain(0..first) {
            match sides.last_mut().filter(|_| is_straight(i)) {
                Some((_, side)) => {
                    (side.to, side.setback) = (outline[i].to, side.setback.max(outline[i].setback))
                }
                None => sides.push((i, outline[i])),
            }
        }
        while let count @ 3.. = sides.len() {
            let corners = (0..count)
                .map(|i| sides[(i + count - 1) % count].1.corner(sides[i].1))
                .collect::<Option<Vec<_>>>()?;
            // What is left of each, as a share of what it was. The first to vanish has the least.
            let left = |i: usize| {
                let side = sides[i].1;
                ((corners[(i + 1) % count] - corners[i]).dot(side.along()) - least)
                    / side.from.distance(side.to)
            };
            let shortest = (0..count).min_by(|&a, &b| left(a).total_cmp(&left(b)))?;
            if left(shortest) > 0.0 {
                let place = |i: usize| (i + outline.len() - first) % outline.len();
                let starts =
                    (0..outline.len()).map(|i| sides.partition_point(|own| place(own.0) < place(i)) % count);
                return Some(Self { corners, starts: starts.collect() });
            }
            sides.remove(shortest);
        }
        None
    }
}

/// The triangles within some insets, on all their corners counted in a row. Gives `None` if they cross or have no inside.
pub(super) fn cap(insets: &[Inset]) -> Option<Vec<[usize; 3]>> {
    let (mut mesh, mut sides, mut area) =
        (ConstrainedDelaunayTriangulation::<Point2<f64>>::new(), Vec::new(), 0.0);
    for Inset { corners, .. } in insets {
        let insert = |own: &DVec2| mesh.insert(spade::mitigate_underflow(Point2::new(own.x, own.y))).ok();
        let handles = corners.iter().map(insert).collect::<Option<Vec<_>>>()?;
        for (i, j) in (0..corners.len()).map(|i| (i, (i + 1) % corners.len())) {
            sides.push([handles[i], handles[j]]);
            area += (corners[i] - corners[0]).perp_dot(corners[j] - corners[0]);
        }
    }
    (area > 0.0 && mesh.num_vertices() == sides.len()).then_some(())?;
    sides.iter().all(|&[from, to]| mesh.try_add_constraint(from, to).len() == 1).then_some(())?;
    let mut pending =
        sides.iter().map(|&[from, to]| mesh.get_edge_from_neighbors(from, to)).collect::<Option<Vec<_>>>()?;
    let (mut seen, mut triangles) = (HashSet::new(), Vec::new());
    while let Some(edge) = pending.pop() {
        let face = edge.face().as_inner()?;
        if seen.insert(face.fix()) {
            triangles.push(face.vertices().map(|own| own.fix().index()));
            pending.extend(
                face.adjacent_edges()
                    .into_iter()
                    .filter(|own| !own.is_constraint_edge())
                    .map(|own| own.rev()),
            );
        }
    }
    Some(triangles)
}
