//! Glue tabs on a net's seams.

use glam::DVec2;
use rstar::primitives::Line;
use rstar::{AABB, RTree};

use crate::{Assignment, Net, Surface};

/// The steepest that a tab's ends are, in radians. Two then fit in a square notch.
const STEEPEST: f64 = 0.7;

/// The borders of a level sheet.
pub(crate) struct Outline(RTree<Line<[f64; 2]>>);

impl Outline {
    pub fn of(surface: &Surface) -> Self {
        let line = |ends: [u32; 2]| {
            let [from, to] = ends.map(|end| surface.positions[end as usize].truncate().to_array());
            Line::new(from, to)
        };
        let borders = surface.edges.iter().filter(|edge| edge.wings.is_none());
        Self(RTree::bulk_load(borders.map(|edge| line(edge.ends)).collect()))
    }

    /// Lines that only touch, as the lips of a slit do, do not cross.
    pub fn is_crossed_by(&self, own: [DVec2; 2]) -> bool {
        let parts = |[from, to]: [DVec2; 2], ends: [DVec2; 2]| {
            let [a, b] = ends.map(|end| (to - from).perp_dot(end - from) / from.distance_squared(to));
            a.min(b) < -1e-4 && a.max(b) > 1e-4
        };
        let near = self.0.locate_in_envelope_intersecting(AABB::from_corners(own[0].into(), own[1].into()));
        near.map(|line| [line.from.into(), line.to.into()])
            .any(|other| parts(own, other) && parts(other, own))
    }
}

impl Net {
    /// Its sheet with a tab of up to some `width` on one lip of each seam. A tab lies within the triangle that it is
    /// glued to, and is made narrower where the sheet is in its way.
    pub fn with_tabs(&self, width: f64) -> Surface {
        let Self { surface: sheet, seams } = self;
        if width == 0.0 || seams.is_empty() {
            return sheet.clone();
        }
        let (mut positions, mut triangles) = (sheet.positions.clone(), sheet.triangles.clone());
        let (mut outline, mut creases) =
            (Outline::of(sheet), Vec::from_iter(self.creases().map(|own| (own.ends, own.role))));
        let corners = |side: u32| sheet.corners_of(side).map(|own| sheet.positions[own as usize].truncate());
        let tab = |[side, mate]: [u32; 2], share: f64| {
            let ([from, to, _], [a, b, c]) = (corners(side), corners(mate));
            // How far each end runs along the seam, for each unit of width.
            let runs = [(a - b).angle_to(c - b), (b - a).angle_to(c - a)]
                .map(|own| (0.8 * own.abs()).min(STEEPEST).tan().recip());
            let (along, width) =
                ((to - from).normalize(), width.min(0.8 * from.distance(to) / (runs[0] + runs[1])));
            let out = -along.perp() * width * share;
            [from, from + along * width * runs[0] + out, to - along * width * runs[1] + out, to]
        };
        for seam in seams {
            // All on one side of the sheet, where they can be.
            let mut lips = seam.sides;
            lips.sort_by(|&a, &b| corners(b)[0].element_sum().total_cmp(&corners(a)[0].element_sum()));
            let tries = (0..5).flat_map(|halvings| {
                [lips, [lips[1], lips[0]]].map(|own| (own[0], tab(own, 0.5_f64.powi(halvings))))
            });
            let fits = |(_, rim): &(u32, [DVec2; 4])| {
                rim.windows(2).all(|own| !outline.is_crossed_by([own[0], own[1]]))
            };
            let Some((side, rim)) = tries.into_iter().find(fits) else { continue };
            rim.windows(2).for_each(|own| outline.0.insert(Line::new(own[0].into(), own[1].into())));
            let ([from, to, _], first) = (sheet.corners_of(side), positions.len() as u32);
            positions.extend([rim[1], rim[2]].map(|own| own.extend(sheet.positions[from as usize].z)));
            triangles.extend([[from, first, to], [first, first + 1, to]]);
            creases.extend([([from, to], seam.role), ([first, to], Assignment::Flat.into())]);
        }
        let mut tabbed = Surface::of_triangles(positions, triangles, sheet.groups.clone());
        for (ends, role) in creases {
            tabbed.find_edge(ends).into_iter().for_each(|edge| tabbed.edges[edge].role = role);
        }
        tabbed
    }
}
