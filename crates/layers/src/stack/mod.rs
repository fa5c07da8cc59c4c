//! Meshes that show layers apart. Their vertices are tied to the sheet's triangles, so they follow any frame.

mod joined;
mod levels;

use flexure_geometry::Surface;
use glam::{DMat3, DVec2, DVec3};
use levels::Fragment;

use crate::Layers;
use crate::convex::{Outline, area, clipped, sides};
use crate::pieces::doubled_area;

/// A point that moves with one of the sheet's triangles.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// That triangle.
    pub triangle: u32,
    /// The shares of its sides to the second and third corner, and the metres along its front normal.
    pub offset: DVec3,
}

/// A mesh on the sheet.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// Its vertices.
    pub anchors: Vec<Anchor>,
    /// They wind as the sheet's do.
    pub triangles: Vec<[u32; 3]>,
}

/// A triangle's first corner, and the axes of an [`Anchor`]'s offset.
fn axes(surface: &Surface, positions: &[DVec3], triangle: u32) -> (DVec3, DMat3) {
    let corners = surface.triangles[triangle as usize];
    let [a, b, c] = corners.map(|corner| positions[corner as usize]);
    (a, DMat3::from_cols(b - a, c - a, doubled_area(corners, positions).normalize_or_zero()))
}

impl Cover {
    /// Its vertices when the sheet is at `positions`, with a `share` of their heights.
    pub fn positions(&self, surface: &Surface, positions: &[DVec3], share: f64) -> Vec<DVec3> {
        let place = |&Anchor { triangle, offset }: &Anchor| {
            let (origin, axes) = axes(surface, positions, triangle);
            origin + axes * offset.with_z(offset.z * share)
        };
        self.anchors.iter().map(place).collect()
    }

    /// Adds a vertex that is at a `point` when the sheet is at `positions`, tied to the nearest of some triangles.
    fn add(&mut self, (surface, positions): (&Surface, &[DVec3]), triangles: &[u32], point: DVec3) -> u32 {
        let anchor = |&triangle: &u32| {
            let (origin, axes) = axes(surface, positions, triangle);
            Anchor { triangle, offset: axes.inverse_or_zero() * (point - origin) }
        };
        let inside = |&Anchor { offset, .. }: &Anchor| offset.x.min(offset.y).min(1.0 - offset.x - offset.y);
        self.anchors.extend(triangles.iter().map(anchor).max_by(|a, b| inside(a).total_cmp(&inside(b))));
        self.anchors.len() as u32 - 1
    }
}

/// Layers with a height for each.
pub struct Stack<'a> {
    layers: &'a Layers,
    /// The sheet, and its vertices in the shape that the layers were ordered in.
    sheet: (&'a Surface, &'a [DVec3]),
    fragments: Vec<Vec<Fragment>>,
    /// The highest level in each plane.
    tops: Vec<u32>,
}

impl<'a> Stack<'a> {
    /// `surface` and `positions` are those of the layers' shape.
    pub fn new(layers: &'a Layers, surface: &'a Surface, positions: &'a [DVec3]) -> Self {
        let (fragments, mut tops) = (levels::fragments(layers), vec![0; layers.overlay.planes.len()]);
        for fragment in fragments.iter().flatten() {
            let top = &mut tops[layers.overlay.piece(fragment.piece).plane];
            *top = fragment.level.max(*top);
        }
        Self { layers, sheet: (surface, positions), fragments, tops }
    }

    /// The most layers in one plane.
    fn depth(&self) -> usize {
        self.tops.iter().max().map_or(0, |&top| top as usize + 1)
    }

    /// A point of a fragment, with levels `gap` metres apart about the middle of their plane.
    fn raise(&self, fragment: &Fragment, point: DVec2, gap: f64) -> DVec3 {
        let plane = self.layers.overlay.piece(fragment.piece).plane;
        let height = (f64::from(fragment.level) - f64::from(self.tops[plane]) / 2.0) * gap;
        self.layers.overlay.planes[plane].raise(point, height)
    }

    /// The sheet's own triangles, each lifted to its level and joined to no other. That is enough for a depth
    /// buffer. Also gives, for each side of each triangle, the sheet's edge that it lies along.
    pub fn loose(&self, gap: f64) -> (Cover, Vec<[Option<u32>; 3]>) {
        let ((surface, positions), overlay) = (self.sheet, &self.layers.overlay);
        let (mut cover, mut edges) = (Cover::default(), Vec::new());
        for fragment in self.fragments.iter().flatten() {
            let piece = overlay.piece(fragment.piece);
            for &triangle in &piece.triangles {
                let corners = surface.triangles[triangle as usize].map(|corner| positions[corner as usize]);
                let corners = corners.map(|corner| overlay.planes[piece.plane].flatten(corner));
                let mut part: Outline = clipped(&corners, fragment.cuts.iter().copied());
                part.dedup_by(|a, b| a.distance(*b) < overlay.tolerance / 100.0);
                if area(&part).abs() <= 1e-9 * area(&corners).abs() {
                    continue;
                }
                let edge = |ends: [DVec2; 2]| {
                    let is_on = |[from, to]: [DVec2; 2]| {
                        let off = |end: &DVec2| (to - from).normalize_or_zero().perp_dot(end - from).abs();
                        ends.iter().all(|end| off(end) < overlay.tolerance / 100.0)
                    };
                    sides(&corners)
                        .position(is_on)
                        .map(|side| surface.triangle_edges[triangle as usize][side])
                };
                let first = cover.anchors.len() as u32;
                part.iter().for_each(|&point| {
                    _ = cover.add(self.sheet, &[triangle], self.raise(fragment, point, gap))
                });
                for i in 2..part.len() {
                    cover.triangles.push([0, i - 1, i].map(|corner| first + corner as u32));
                    edges.push([[0, i - 1], [i - 1, i], [i, 0]].map(|ends| edge(ends.map(|end| part[end]))));
                }
            }
        }
        (cover, edges)
    }
}
