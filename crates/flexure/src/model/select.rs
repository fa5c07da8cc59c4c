//! Which vertices or nodes a support or a load acts on.

use flexure_geometry::{Bounds, Skeleton, Surface};
use glam::DVec3;

use super::sheet::Sheet;
use crate::numbers::brief;
use crate::scene::{Fault, Selector};

/// A point within this share of the model's size of a box or a side is in it, so that coordinates
/// typed to a few digits select what they mean.
const MARGIN: f64 = 1e-5;

#[derive(Clone, Copy)]
enum Owner<'a> {
    Sheet(&'a Sheet),
    /// With whether its skeleton was found in a skin.
    Frame(bool),
}

pub(crate) fn distance_to_line([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from.lerp(to, along.clamp(0.0, 1.0)).distance(point)
}

/// A sheet's vertices, or a frame's nodes.
pub(crate) struct Places<'a> {
    body: Owner<'a>,
    pub positions: &'a [DVec3],
    /// The edges or beams, each with whether it is on a sheet's border.
    lines: Vec<([u32; 2], bool)>,
    triangles: &'a [[u32; 3]],
    /// What one is called.
    pub noun: &'static str,
}

impl<'a> Places<'a> {
    pub fn of_sheet(sheet: &'a Sheet) -> Self {
        let Surface { positions, triangles, edges, .. } = &sheet.surface;
        let lines = edges.iter().map(|edge| (edge.ends, edge.wings.is_none())).collect();
        Self { body: Owner::Sheet(sheet), positions, lines, triangles, noun: "vertex" }
    }

    /// A skeleton's nodes, which are the first of some `positions`.
    pub fn of_frame(skeleton: &Skeleton, positions: &'a [DVec3], is_extracted: bool) -> Self {
        let (positions, lines) =
            (&positions[..skeleton.nodes.len()], skeleton.beams.iter().map(|&ends| (ends, false)).collect());
        Self { body: Owner::Frame(is_extracted), positions, lines, triangles: &[], noun: "node" }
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
        (0..).zip(self.positions.iter().copied()).filter(takes_part)
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.points().map(|(_, position)| position))
    }

    fn length(&self, [a, b]: [u32; 2]) -> f64 {
        self.positions[a as usize].distance(self.positions[b as usize])
    }

    /// In order, and each once.
    pub fn select(&self, selector: Selector) -> Result<Vec<u32>, Fault> {
        let (key, own, other, foreign) = match self.body {
            Owner::Sheet(_) => ("vertices", selector.vertices, "nodes", selector.nodes),
            Owner::Frame(_) => ("nodes", selector.nodes, "vertices", selector.vertices),
        };
        let mut selected = match (own, selector.near, selector.corners, selector.line, selector.side) {
            _ if foreign.is_some() => {
                return Err(Fault::new(
                    other,
                    format!("this model is held and loaded at its {key}; select those, or use `near`"),
                ));
            }
            (Some(list), None, None, None, None) => self.listed(list).map_err(|fault| fault.under(key))?,
            (None, Some(point), None, None, None) => {
                self.nearest(point).map(|(_, i)| i).into_iter().collect()
            }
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

    /// Each with its share of a total. A list shares equally. A region shares by the area that it covers
    /// or, if it has none, by length; a line or a side always by length.
    pub fn shares(&self, selector: Selector) -> Result<Vec<(u32, f64)>, Fault> {
        let selected = self.select(selector)?;
        let mut weights = vec![0.0; selected.len()];
        fn spread<const N: usize>(
            selected: &[u32],
            weights: &mut [f64],
            corners: [u32; N],
            measure: impl Fn() -> f64,
        ) {
            if corners.iter().all(|corner| selected.binary_search(corner).is_ok()) {
                corners
                    .iter()
                    .flat_map(|corner| selected.binary_search(corner))
                    .for_each(|i| weights[i] += measure());
            }
        }
        let is_empty = |weights: &[f64]| weights.iter().all(|&weight| weight == 0.0);
        for &triangle in self.triangles.iter().filter(|_| selector.corners.is_some()) {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
            spread(&selected, &mut weights, triangle, || (b - a).cross(c - a).length());
        }
        // A side goes by its border first, since a zigzag also has inner edges between its vertices.
        for border_only in [selector.side.is_some(), false] {
            if (selector.corners.or(selector.line).is_some() || selector.side.is_some()) && is_empty(&weights)
            {
                let lines = self.lines.iter().filter(|&&(_, on_border)| on_border || !border_only);
                lines.for_each(|&(ends, _)| spread(&selected, &mut weights, ends, || self.length(ends)));
            }
        }
        if is_empty(&weights) {
            weights.fill(1.0);
        }
        let total: f64 = weights.iter().sum();
        Ok(selected.into_iter().zip(weights).map(|(i, weight)| (i, weight / total)).collect())
    }

    pub fn listed(&self, list: &[u32]) -> Result<Vec<u32>, Fault> {
        if list.is_empty() {
            return Err(Fault::new("", "the list is empty; give at least one index"));
        }
        let resolve = |(nth, &i): (usize, &u32)| {
            let problem = match (self.body, self.positions.get(i as usize)) {
                (_, None) => {
                    format!("there is no {} {i}; they run from 0 to {}", self.noun, self.positions.len() - 1)
                }
                (Owner::Sheet(sheet), _) if sheet.used[sheet.leaders[i as usize] as usize] => {
                    return Ok(sheet.leaders[i as usize]);
                }
                (Owner::Sheet(_), _) => format!("vertex {i} belongs to no face; choose another"),
                (Owner::Frame(false), _) => return Ok(i),
                (Owner::Frame(_), Some(position)) => format!(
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

    /// The outermost, and the border that runs on from them across the direction, within an edge's length
    /// of the outermost. So the zigzag border of a folded sheet is one side.
    fn along_side(&self, outward: DVec3) -> Vec<u32> {
        let outermost = self.points().map(|(_, position)| position.dot(outward)).fold(f64::MIN, f64::max);
        let depth = |i: u32| outermost - self.positions[i as usize].dot(outward);
        let margin = MARGIN * self.bounds().diagonal();
        let runs_across = |&&(ends, on_border): &&([u32; 2], bool)| {
            let (length, [a, b]) = (self.length(ends), ends.map(depth));
            on_border && (a - b).abs() < 0.7 * length && a.max(b) < 0.7 * length
        };
        let mut links: Vec<[u32; 2]> =
            self.lines.iter().filter(runs_across).flat_map(|&([a, b], _)| [[a, b], [b, a]]).collect();
        links.sort_unstable();

        let mut pending: Vec<u32> = self.points().map(|(i, _)| i).filter(|&i| depth(i) <= margin).collect();
        let mut found = std::collections::BTreeSet::new();
        while let Some(i) = pending.pop() {
            if found.insert(i) {
                let from_here = links[links.partition_point(|link| link[0] < i)..].iter();
                pending.extend(from_here.take_while(|link| link[0] == i).map(|link| link[1]));
            }
        }
        found.into_iter().collect()
    }
}
