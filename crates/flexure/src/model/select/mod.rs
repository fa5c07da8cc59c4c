//! Which vertices or nodes a support or a load acts on.
//!
//! A table selects among the vertices of the scene's own mesh. One that the program adds is selected with the edge
//! or the face that it lies on, so what a scene means does not depend on how finely that is cut.

mod beams;
mod border;
mod shares;

use std::collections::BTreeSet;

use border::IN_A_ROW;
use flexure_frame::Elements;
use flexure_geometry::{Bounds, Carrier, Skeleton, Surface, nearest_on_line};
use glam::DVec3;

use super::{Sheet, Structure};
use crate::numbers::brief;
use crate::scene::{Fault, Selector, Side};

/// A point within this share of the model's size of a box or a side is in it, so that coordinates
/// typed to a few digits select what they mean.
pub(super) const MARGIN: f64 = 1e-5;

#[derive(Clone, Copy)]
enum Owner<'a> {
    Sheet(&'a Sheet),
    /// With whether its skeleton was found in a skin, and the elements that it is cut into by now.
    Frame(bool, Option<&'a Elements>),
}

pub(crate) fn distance_to_line(line: [DVec3; 2], point: DVec3) -> f64 {
    nearest_on_line(line, point).distance(point)
}

fn lines_of(surface: &Surface) -> Vec<([u32; 2], bool)> {
    surface.edges.iter().map(|edge| edge.ends).zip(surface.borders()).collect()
}

/// A sheet's vertices, or a frame's nodes.
pub(crate) struct Places<'a> {
    body: Owner<'a>,
    pub positions: &'a [DVec3],
    /// How many of those are the scene's own.
    count: usize,
    /// The edges or beams, each with whether it is on a sheet's border.
    lines: Vec<([u32; 2], bool)>,
    /// What one is called.
    pub noun: &'static str,
}

impl<'a> Places<'a> {
    pub fn of_sheet(sheet: &'a Sheet) -> Self {
        let surface = sheet.named_surface();
        let positions = &sheet.surface.positions[..surface.positions.len()];
        Self {
            body: Owner::Sheet(sheet),
            positions,
            count: positions.len(),
            lines: lines_of(surface),
            noun: "vertex",
        }
    }

    pub fn of_skeleton(skeleton: &'a Skeleton, is_extracted: bool) -> Self {
        let (positions, lines) =
            (&skeleton.nodes, skeleton.beams.iter().map(|&ends| (ends, false)).collect());
        Self {
            body: Owner::Frame(is_extracted, None),
            positions,
            count: positions.len(),
            lines,
            noun: "node",
        }
    }

    /// The same once it is cut into elements, whose nodes are at some `positions`.
    pub fn of_frame(structure: &'a Structure, elements: &'a Elements, positions: &'a [DVec3]) -> Self {
        let body = Owner::Frame(structure.extracted, Some(elements));
        Self { body, positions, ..Self::of_skeleton(&structure.frame.skeleton, structure.extracted) }
    }

    fn elements(&self) -> Option<&'a Elements> {
        if let Owner::Frame(_, elements) = self.body { elements } else { None }
    }

    /// The one that another moves with.
    pub fn leader(&self, place: u32) -> u32 {
        if let Owner::Sheet(sheet) = self.body { sheet.leaders[place as usize] } else { place }
    }

    /// The distance to the one nearest to a point, and that one.
    pub fn nearest(&self, point: DVec3) -> Option<(f64, u32)> {
        self.points().map(|(i, position)| (position.distance(point), i)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Those that take part, and where they start.
    fn points(&self) -> impl Iterator<Item = (u32, DVec3)> + Clone {
        let takes_part =
            |&(i, _): &(u32, DVec3)| !matches!(self.body, Owner::Sheet(sheet) if !sheet.used[i as usize]);
        (0..).zip(self.positions[..self.count].iter().copied()).filter(takes_part)
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.points().map(|(_, position)| position))
    }

    fn length(&self, [a, b]: [u32; 2]) -> f64 {
        self.positions[a as usize].distance(self.positions[b as usize])
    }

    /// All that a table names, and all between those. They are in order, and each is there once.
    pub fn select(&self, selector: Selector) -> Result<Vec<u32>, Fault> {
        let named = self.named(selector)?;
        let Some(outward) = selector.side.map(Side::outward) else {
            return Ok(self.with_added(named, |_| true));
        };
        // The inner edges and the faces between a zigzag's vertices are no part of it.
        let (depth, margin) = (self.depths(outward), MARGIN * self.bounds().diagonal());
        let is_border = |ends: [u32; 2]| self.lines.binary_search(&(ends, true)).is_ok();
        Ok(self.with_added(named, |carrier| {
            carrier.edge().is_some_and(is_border) || carrier.0.iter().all(|&corner| depth(corner) <= margin)
        }))
    }

    /// The same for a support. Unless it `is_fixed`, a list holds its points, and only that border between them which
    /// runs along a row of three or more.
    pub fn held(&self, selector: Selector, is_fixed: bool) -> Result<Vec<u32>, Fault> {
        if is_fixed || selector.vertices.is_none() {
            return self.select(selector);
        }
        let named = self.named(selector)?;
        let is_listed = |ends: [u32; 2]| ends.iter().all(|end| named.binary_search(end).is_ok());
        let rows = self
            .border_joints(IN_A_ROW)
            .filter(|(_, lines)| lines.iter().all(|&i| is_listed(self.lines[i].0)));
        let rows = BTreeSet::from_iter(rows.flat_map(|(_, lines)| lines.map(|i| self.lines[i].0)));
        Ok(self.with_added(named, |carrier| carrier.edge().is_some_and(|ends| rows.contains(&ends))))
    }

    /// Some vertices, and those that the program has added on the edges and the faces between them that are `wanted`.
    fn with_added(&self, mut named: Vec<u32>, wanted: impl Fn(Carrier) -> bool) -> Vec<u32> {
        let Owner::Sheet(sheet @ Sheet { mesh: Some(mesh), .. }) = self.body else { return named };
        let is_between = |&(vertex, carrier): &(u32, &Carrier)| {
            let corners = carrier.0.map(|corner| self.leader(corner));
            sheet.used[vertex as usize]
                && corners.iter().all(|corner| named.binary_search(corner).is_ok())
                && wanted(Carrier::new(corners))
        };
        let added = (0..).zip(&mesh.carriers).skip(self.positions.len()).filter(is_between);
        named.extend(Vec::from_iter(added.map(|(vertex, _)| vertex)));
        named
    }

    /// Those of the scene's own that a table names, in order.
    pub fn named(&self, selector: Selector) -> Result<Vec<u32>, Fault> {
        let (key, own, other, foreign) = match self.body {
            Owner::Sheet(_) => ("vertices", selector.vertices, "nodes", selector.nodes),
            Owner::Frame(..) => ("nodes", selector.nodes, "vertices", selector.vertices),
        };
        let mut selected = match (own, selector.near, selector.corners, selector.line, selector.side) {
            _ if foreign.is_some() => {
                return Err(Fault::new(
                    other,
                    format!("this model is held and loaded at its {key}; select those, or use `near`"),
                ));
            }
            (Some(list), None, None, None, None) => self.listed(list).map_err(|fault| fault.under(key))?,
            (None, Some(point), None, None, None) => self.near(point).map(|(_, i)| i).into_iter().collect(),
            (None, None, Some(corners), None, None) => self.boxed(Bounds::around(corners))?,
            (None, None, None, Some(line), None) => self.on_line(line)?,
            (None, None, None, None, Some(side)) => self.along_side(side.outward()),
            _ => {
                return Err(Fault::new(
                    "",
                    format!(
                        "say where this acts with exactly one of `{key}`, `near`, `box`, `line` and `side`"
                    ),
                ));
            }
        };
        selected.sort_unstable();
        selected.dedup();
        Ok(selected)
    }

    pub fn listed(&self, list: &[u32]) -> Result<Vec<u32>, Fault> {
        if list.is_empty() {
            return Err(Fault::new("", "the list is empty; give at least one index"));
        }
        let resolve = |(nth, &i): (usize, &u32)| {
            let problem = match (self.body, self.positions[..self.count].get(i as usize)) {
                (_, None) => {
                    format!("there is no {} {i}; they run from 0 to {}", self.noun, self.count - 1)
                }
                (Owner::Sheet(sheet), _) if sheet.used[sheet.leaders[i as usize] as usize] => {
                    return Ok(sheet.leaders[i as usize]);
                }
                (Owner::Sheet(_), _) => format!("vertex {i} belongs to no face; choose another"),
                (Owner::Frame(false, _), _) => return Ok(i),
                (Owner::Frame(..), Some(position)) => format!(
                    "a skeleton found in the skin may be numbered differently in another release; write `near = {}`, \
                     or save it with `flexure skeleton -o` and name it in `frame.file`",
                    brief(*position, self.bounds().diagonal())
                ),
            };
            Err(Fault::new(nth, problem))
        };
        list.iter().enumerate().map(resolve).collect()
    }

    /// Drawn patterns are not exact, so a line has a wider margin than a box.
    pub fn line_margin(&self) -> f64 {
        let shortest = self.lines.iter().map(|&(ends, _)| self.length(ends)).fold(f64::MAX, f64::min);
        (100.0 * MARGIN * self.bounds().diagonal()).min(shortest / 4.0)
    }

    fn on_line(&self, line: [DVec3; 2]) -> Result<Vec<u32>, Fault> {
        let margin = self.line_margin();
        let on = self.points().filter(|&(_, position)| distance_to_line(line, position) <= margin);
        let on: Vec<u32> = on.map(|(i, _)| i).collect();
        if on.is_empty() {
            Err(Fault::new("line", format!("no {} is on this line", self.noun)))
        } else {
            Ok(on)
        }
    }

    fn boxed(&self, region: Bounds) -> Result<Vec<u32>, Fault> {
        let bounds = self.bounds();
        let inside =
            self.points().filter(|&(_, position)| region.contains(position, MARGIN * bounds.diagonal()));
        let inside: Vec<u32> = inside.map(|(i, _)| i).collect();
        if inside.is_empty() {
            let [min, max] = [bounds.min, bounds.max].map(|corner| brief(corner, bounds.diagonal()));
            return Err(Fault::new(
                "box",
                format!("the box holds no {}; they lie from {min} to {max}", self.noun),
            ));
        }
        Ok(inside)
    }
}
