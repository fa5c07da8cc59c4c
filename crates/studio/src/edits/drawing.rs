//! A flat sheet as lines to add, move and delete. An edited one is written into the scene as an SVG.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fmt::Write;

use flexure::scene::Generator;
use flexure::{Assignment, DVec3, Role};
use flexure_geometry::Bounds;
use glam::DVec2;

use super::creases::settings;
use super::renumbering::laid;
use crate::document::{Document, tidy};
use crate::lines::Lines;

/// A new crease snaps to the multiples of these angles, in degrees.
const ANGLES: [f64; 2] = [15.0, 22.5];

#[derive(Clone, Copy)]
pub struct Stroke {
    /// In metres.
    pub ends: [DVec2; 2],
    pub role: Role,
    /// Its vertices, and the number of the whole line that it is part of.
    pub name: [u32; 2],
    pub whole: u32,
}

#[derive(Clone)]
pub struct Drawing {
    pub strokes: Vec<Stroke>,
    groups: Vec<String>,
    /// Where each point that was moved came from and went to.
    moved: Vec<[DVec3; 2]>,
}

impl Stroke {
    fn middle(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    fn nearest(&self, point: DVec2) -> DVec2 {
        let [from, to] = self.ends;
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    }

    /// Where the endless line from a point along a direction crosses it.
    fn crossing(&self, point: DVec2, direction: DVec2) -> Option<DVec2> {
        let [from, to] = self.ends;
        let share = direction.perp_dot(point - from) / direction.perp_dot(to - from);
        (-1e-9..=1.0 + 1e-9).contains(&share).then(|| from.lerp(to, share))
    }
}

/// The nearest of some points to another, if that is within reach.
fn nearest(points: impl Iterator<Item = DVec2>, to: DVec2, reach: f64) -> Option<DVec2> {
    points.filter(|own| own.distance(to) <= reach).min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}

impl Drawing {
    /// A square of paper with one valley across it.
    pub fn card() -> Self {
        let corner = |i: usize| [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y][i % 4] * 0.15;
        let mut own = Self { strokes: Vec::new(), groups: Vec::new(), moved: Vec::new() };
        (0..4).for_each(|i| own.add([corner(i), corner(i + 1)], Assignment::Border));
        own.add([corner(0).midpoint(corner(1)), corner(2).midpoint(corner(3))], Assignment::Valley);
        own
    }

    fn creases(&self) -> impl Iterator<Item = &Stroke> {
        self.strokes.iter().filter(|own| own.role.assignment.is_crease())
    }

    /// The end of a crease that is within reach of a point.
    pub fn end_near(&self, point: DVec2, reach: f64) -> Option<DVec2> {
        nearest(self.creases().flat_map(|own| own.ends), point, reach)
    }

    /// Likewise the number of a whole crease.
    pub fn crease_near(&self, point: DVec2, reach: f64) -> Option<u32> {
        let gaps = self.creases().map(|own| (own.nearest(point).distance(point), own.whole));
        gaps.filter(|own| own.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
    }

    /// What a point means: an end or the middle of a line; or else a point on one, or at a round angle `from` another,
    /// or both.
    pub fn snap(&self, point: DVec2, from: Option<DVec2>, reach: f64) -> DVec2 {
        let strokes = || self.strokes.iter();
        let rays = from.into_iter().flat_map(|from| {
            let round = |step: f64| ((point - from).to_angle() / step).round() * step;
            ANGLES.map(|step| (from, DVec2::from_angle(round(step.to_radians()))))
        });
        let crossings =
            rays.clone().flat_map(|(from, way)| strokes().filter_map(move |own| own.crossing(from, way)));
        nearest(strokes().flat_map(|own| own.ends), point, reach)
            .or_else(|| nearest(strokes().map(Stroke::middle), point, reach))
            .or_else(|| nearest(crossings, point, reach))
            .or_else(|| nearest(strokes().map(|own| own.nearest(point)), point, reach))
            .or_else(|| {
                nearest(rays.map(|(from, way)| from + (point - from).project_onto(way)), point, reach)
            })
            .unwrap_or(point)
    }

    pub fn add(&mut self, ends: [DVec2; 2], assignment: Assignment) {
        self.strokes.push(Stroke { ends, role: assignment.into(), name: [u32::MAX; 2], whole: u32::MAX });
    }

    /// The strokes that were added to an earlier self, or moved, and have a length.
    pub fn changed_since(&self, before: &Self) -> Vec<Stroke> {
        let is_new =
            |&(i, own): &(usize, &Stroke)| before.strokes.get(i).is_none_or(|old| old.ends != own.ends);
        let new = self.strokes.iter().enumerate().filter(is_new);
        new.map(|own| *own.1).filter(|own| own.ends[0] != own.ends[1]).collect()
    }

    /// The same without the creases that end at a point.
    pub fn without_ends(&self, point: DVec2) -> Self {
        let mut own = self.clone();
        own.strokes.retain(|own| !(own.role.assignment.is_crease() && own.ends.contains(&point)));
        own
    }

    /// Moves the ends of all creases at a point. The outline stays.
    pub fn move_end(&mut self, from: DVec2, to: DVec2) {
        let creases = self.strokes.iter_mut().filter(|own| own.role.assignment.is_crease());
        creases.flat_map(|own| &mut own.ends).filter(|end| **end == from).for_each(|end| *end = to);
        self.moved.push([from.extend(0.0), to.extend(0.0)]);
    }

    /// Moves a whole crease. Its two ends then run on, or stop short, to meet the nearest lines. If one comes within
    /// reach of a line's end or middle, the crease goes through that.
    pub fn move_crease(&mut self, whole: u32, by: DVec2, reach: f64) {
        let (own, others): (Vec<Stroke>, Vec<_>) = self.strokes.iter().partition(|own| own.whole == whole);
        let is_last = |end: DVec2| own.iter().filter(|stroke| stroke.ends.contains(&end)).count() == 1;
        let landing = |stroke: &Stroke, end: DVec2, by: DVec2| {
            let crossings =
                others.iter().filter_map(|own| own.crossing(end + by, stroke.ends[1] - stroke.ends[0]));
            is_last(end).then(|| nearest(crossings, end + by, f64::MAX)).flatten().unwrap_or(end + by)
        };
        let marks = || others.iter().flat_map(|own| [own.ends[0], own.ends[1], own.middle()]);
        let ends =
            own.iter().flat_map(|stroke| stroke.ends.map(|end| (stroke, end))).filter(|own| is_last(own.1));
        let mut landings = ends.map(|(stroke, end)| landing(stroke, end, by));
        let by = by + landings.find_map(|at| Some(nearest(marks(), at, reach)? - at)).unwrap_or_default();
        for stroke in self.strokes.iter_mut().filter(|own| own.whole == whole) {
            let ends = stroke.ends.map(|end| [end, landing(stroke, end, by)]);
            self.moved.extend(ends.map(|own| own.map(|point| point.extend(0.0))));
            stroke.ends = ends.map(|own| own[1]);
        }
    }

    /// In millimetres, with the pattern where it lies in the scene. Lines that are alike share a path.
    pub fn svg(&self) -> String {
        let placed = |point: DVec2| [point.x, -point.y].map(|own| tidy(1e3 * own));
        let bounds = Bounds::around(self.strokes.iter().flat_map(|own| own.ends).map(|end| end.extend(0.0)));
        let ([left, top], sides) = (placed(DVec2::new(bounds.min.x, bounds.max.y)), bounds.sides());
        let [width, height] = [sides.x, sides.y].map(|own| tidy(1e3 * own));
        let mut paths = BTreeMap::<_, String>::new();
        for Stroke { ends, role, .. } in self.strokes.iter().filter(|own| own.ends[0] != own.ends[1]) {
            let colour = match role.assignment {
                Assignment::Mountain => "red",
                Assignment::Valley => "blue",
                Assignment::Unassigned => "magenta",
                Assignment::Border | Assignment::Flat => "black",
            };
            // With no opacity at all it would be no line.
            let share = role.magnitude.map(|angle| tidy(angle / PI).max(1e-6)).filter(|&share| share < 1.0);
            let style = format!(
                r#"stroke="{colour}"{}"#,
                share.map_or(String::new(), |own| format!(r#" opacity="{own}""#))
            );
            let ([a, b], [c, d]) = (placed(ends[0]), placed(ends[1]));
            let group = role.group.filter(|_| role.assignment.is_crease());
            _ = write!(paths.entry((group, style)).or_default(), "\n    M{a} {b} L{c} {d}");
        }
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" viewBox="{left} {top} {width} {height}" fill="none">"#
        );
        for ((group, style), steps) in paths {
            let path = format!(r#"<path {style} d="{steps}"/>"#);
            let escaped =
                |name: &String| name.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
            _ = match group.map(|group| escaped(&self.groups[group as usize])) {
                Some(name) => write!(svg, "\n  <g data-name=\"{name}\">{path}</g>"),
                None => write!(svg, "\n  {path}"),
            };
        }
        svg + "\n</svg>\n"
    }
}

impl Document {
    /// Its sheet, if that starts flat.
    pub fn drawing(&self) -> Option<Drawing> {
        let (scene, sheet) = (self.scene().ok()?, self.outline()?);
        let mut surface = sheet.sheet().filter(|own| own.front().is_some())?.clone();
        for (edge, own) in surface.edges.iter_mut().zip(settings(&scene, &sheet)) {
            let Some(angle) = own.angle.filter(|&angle| angle != edge.role.full_angle().to_degrees()) else {
                continue;
            };
            // A layer's name may outrank a colour.
            let assignment = Assignment::of_angle(angle, -f64::MIN_POSITIVE);
            let group = edge.role.group.filter(|_| assignment == edge.role.assignment);
            edge.role = Role { assignment, magnitude: Some(angle.abs().to_radians()), group };
        }
        let (Lines { straights, wholes, .. }, points) = (Lines::of(&surface), laid(&surface));
        let lines = surface.edges.iter().zip(straights).zip(wholes);
        let stroke = |((edge, name), whole): ((&flexure::Edge, [u32; 2]), u32)| {
            let ends = name.map(|end| points[end as usize].truncate());
            (edge.role.assignment != Assignment::Flat)
                .then_some((name, Stroke { ends, role: edge.role, name, whole }))
        };
        let strokes = BTreeMap::from_iter(lines.filter_map(stroke)).into_values().collect();
        Some(Drawing { strokes, groups: surface.groups, moved: Vec::new() })
    }

    /// Makes a drawing its sheet, in place of any file or generator.
    pub fn redraw(&mut self, drawing: &Drawing) {
        self.remesh(&drawing.moved, |own| {
            own.remove_all("sheet.", &Generator::KINDS.map(|kind| kind.default.name()));
            own.remove_all("sheet.", &["file", "design", "size"]);
            own.set("sheet.svg", drawing.svg());
        });
    }
}
