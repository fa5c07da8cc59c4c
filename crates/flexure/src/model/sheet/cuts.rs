//! Edges and vertices where a scene's boxes, lines and points meet a sheet, so that any mesh of it has what they mean.

use flexure_geometry::{Bounds, Surface};
use glam::DVec3;

use super::Sheet;
use super::mesh::longest_side;
use super::select::nearest_triangle;
use crate::model::select::{MARGIN, distance_to_line};
use crate::scene::{Eyelet, Scene, Selector};

/// A box that reaches past a vertex by less than this share of the sheet's extent is only a margin around it.
const REACH: f64 = 0.02;
/// A point within this share of the sheet's size of a face or an edge is on it.
const ON: f64 = 1e-3;
/// A point on a face means the nearest vertex, if that is within this share of the face's longest side.
const NEAR: f64 = 0.25;

impl Sheet {
    /// Cuts it for the tables that select on it as it starts.
    pub(super) fn cut_for(&mut self, scene: &Scene) {
        let plan = scene.first_plan();
        let acting = (plan.supports.iter().map(|(_, own)| own.table.selector())).chain(
            scene.loads.iter().chain(plan.loads.iter().map(|own| &own.table)).map(|own| own.selector()),
        );
        let regions = (scene.panels.iter().map(|own| own.selector()))
            .chain(scene.rigid.iter().map(|own| own.selector()))
            .chain(
                scene
                    .creases
                    .iter()
                    .filter(|own| own.angle.is_some() && own.line.is_some())
                    .map(|own| own.selector()),
            );
        let eyelets = (plan.cords.iter().flat_map(|(_, own)| &own.table.through))
            .chain(plan.hands.iter().map(|own| &own.table.on));
        let points =
            eyelets.filter_map(|own| if let &Eyelet::Near(point) = own { Some(point) } else { None });
        let beams = scene.frame.iter().flat_map(|frame| frame.lines(&self.surface.positions));
        let selectors = (acting.chain(regions.map(|own| Selector { near: None, ..own })))
            .chain(points.map(|point| Selector { near: Some(point), ..Selector::default() }))
            .chain(beams.map(|line| Selector { line: Some(line), ..Selector::default() }));
        // The two borders of a seam must keep matching.
        let is_seamed = !scene.seams.is_empty() || scene.stages.iter().any(|stage| !stage.seams.is_empty());
        let mut cutter = Cutter { surface: self.surface.clone(), bounds: self.bounds(), is_seamed };
        for Selector { near, corners, line, .. } in selectors {
            near.into_iter().for_each(|point| cutter.insert(point, NEAR));
            corners.into_iter().for_each(|corners| cutter.cut_box(Bounds::around(corners)));
            line.into_iter().for_each(|line| cutter.cut_line(line));
        }
        self.surface = cutter.surface;
        self.count_vertices();
    }
}

struct Cutter {
    surface: Surface,
    bounds: Bounds,
    is_seamed: bool,
}

impl Cutter {
    /// Cuts each edge for whose number and ends there is a `share`.
    fn split(&mut self, share: impl Fn(usize, [DVec3; 2]) -> Option<f64>) {
        let Surface { edges, positions, .. } = &self.surface;
        let own = |i: usize| {
            share(self.surface.find_edge(edges[i].ends)?, edges[i].ends.map(|end| positions[end as usize]))
        };
        let shares = Vec::from_iter(
            (0..edges.len()).map(|i| own(i).filter(|_| !self.is_seamed || edges[i].wings.is_some())),
        );
        if shares.iter().any(Option::is_some) {
            self.surface = self.surface.split(|edge| shares[edge]).surface;
        }
    }

    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.surface.triangles[triangle].map(|corner| self.surface.positions[corner as usize])
    }

    /// Makes a vertex of a point on the sheet, unless one is within a share of its triangle's size.
    fn insert(&mut self, point: DVec3, near: f64) {
        let ((gap, triangle), on) = (nearest_triangle(&self.surface, point), ON * self.bounds.diagonal());
        let corners @ [a, b, c] = self.corners(triangle);
        let longest = longest_side(&self.surface, triangle);
        if gap > on || self.surface.positions.iter().any(|own| own.distance(point) <= on.max(near * longest))
        {
            return;
        }
        let side = (0..3).find(|&i| distance_to_line([corners[i], corners[(i + 1) % 3]], point) <= on);
        match side.map(|side| self.surface.edges[self.surface.triangle_edges[triangle][side] as usize].ends) {
            Some(ends) => {
                let chosen = self.surface.find_edge(ends);
                self.split(|edge, [from, to]| {
                    (Some(edge) == chosen).then(|| (point - from).dot(to - from) / from.distance_squared(to))
                });
            }
            None => {
                self.surface =
                    self.surface.pierced(triangle, a + (point - a).reject_from((b - a).cross(c - a)))
            }
        }
    }

    fn cut_line(&mut self, line @ [start, end]: [DVec3; 2]) {
        line.into_iter().for_each(|point| self.insert(point, REACH));
        let on = ON * self.bounds.diagonal();
        self.split(|_, [from, to]| {
            let [offset, rate] = [from - start, to - from].map(|own| own.reject_from(end - start));
            let share = -offset.dot(rate) / rate.length_squared();
            let is_across =
                offset.length() > on && (offset + rate).length() > on && (0.0..1.0).contains(&share);
            (is_across && distance_to_line(line, from.lerp(to, share)) <= on).then_some(share)
        });
    }

    fn cut_box(&mut self, region: Bounds) {
        let margin = MARGIN * self.bounds.diagonal();
        for (axis, (sign, level)) in
            (0..3).flat_map(|axis| [(1.0, region.min), (-1.0, region.max)].map(|side| (axis, side)))
        {
            let mut is_near = vec![false; self.surface.edges.len()];
            for (triangle, edges) in self.surface.triangle_edges.iter().enumerate() {
                let Bounds { min, max } = Bounds::around(self.corners(triangle));
                let overlaps = min.cmple(region.max + margin).all() && max.cmpge(region.min - margin).all();
                edges.iter().for_each(|&edge| is_near[edge as usize] |= overlaps);
            }
            let reach = (REACH * self.bounds.sides()[axis]).max(margin);
            self.split(|edge, ends| {
                let [from, to] = ends.map(|end| sign * (end - level)[axis]);
                (is_near[edge] && from.max(to) > reach && from.min(to) < -margin).then(|| from / (from - to))
            });
        }
    }
}
