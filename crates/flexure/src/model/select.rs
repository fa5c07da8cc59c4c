//! Which vertices or nodes a support or a load acts on.
//!
//! A table selects among the vertices of the scene's own mesh. One that the program adds is selected with the edge or the
//! face that it lies on, so what a scene means does not depend on how finely that is cut.

use std::collections::{BTreeMap, BTreeSet};

use flexure_geometry::{Assignment, Bounds, Carrier, Sets, Skeleton, Surface};
use glam::DVec3;

use super::sheet::Sheet;
use crate::numbers::brief;
use crate::scene::{Fault, Selector, Side};

/// A point within this share of the model's size of a box or a side is in it, so that coordinates
/// typed to a few digits select what they mean.
pub(super) const MARGIN: f64 = 1e-5;
/// The cosines of the most that a border turns where it runs straight on, and within a row of listed vertices.
const STRAIGHT: f64 = 0.985;
const IN_A_ROW: f64 = 0.2;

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

fn lines_of(surface: &Surface) -> Vec<([u32; 2], bool)> {
    surface.edges.iter().map(|edge| edge.ends).zip(surface.borders()).collect()
}

/// A sheet's vertices, or a frame's nodes.
pub(crate) struct Places<'a> {
    body: Owner<'a>,
    pub positions: &'a [DVec3],
    /// The edges or beams, each with whether it is on a sheet's border.
    lines: Vec<([u32; 2], bool)>,
    /// What one is called.
    pub noun: &'static str,
}

impl<'a> Places<'a> {
    pub fn of_sheet(sheet: &'a Sheet) -> Self {
        let surface = sheet.coarse.as_ref().unwrap_or(&sheet.surface);
        let positions = &sheet.surface.positions[..surface.positions.len()];
        Self { body: Owner::Sheet(sheet), positions, lines: lines_of(surface), noun: "vertex" }
    }

    /// A skeleton's nodes, which are the first of some `positions`.
    pub fn of_frame(skeleton: &Skeleton, positions: &'a [DVec3], is_extracted: bool) -> Self {
        let (positions, lines) =
            (&positions[..skeleton.nodes.len()], skeleton.beams.iter().map(|&ends| (ends, false)).collect());
        Self { body: Owner::Frame(is_extracted), positions, lines, noun: "node" }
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

    /// Each vertex at which two edges of the border meet, and turn by less than the angle of this `cosine`.
    fn border_joints(&self, cosine: f64) -> impl Iterator<Item = (u32, [usize; 2])> {
        let mut at = BTreeMap::<u32, Vec<usize>>::new();
        for (i, (ends, _)) in self.lines.iter().enumerate().filter(|(_, line)| line.1) {
            ends.iter().for_each(|&end| at.entry(end).or_default().push(i));
        }
        let away = |vertex: u32, line: usize| {
            let [a, b] = self.lines[line].0;
            (self.positions[(a + b - vertex) as usize] - self.positions[vertex as usize]).normalize()
        };
        let pairs =
            at.into_iter().filter_map(|(vertex, lines)| Some((vertex, <[usize; 2]>::try_from(lines).ok()?)));
        pairs.filter(move |&(vertex, [one, other])| -away(vertex, one).dot(away(vertex, other)) > cosine)
    }

    /// Those of the scene's own that a table names, in order.
    pub fn named(&self, selector: Selector) -> Result<Vec<u32>, Fault> {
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
        let selected =
            if selector.vertices.is_some() { self.named(selector) } else { self.select(selector) }?;
        Ok(self.shared_among(selected, selector))
    }

    /// The same for those that are `selected` already.
    pub fn shared_among(&self, selected: Vec<u32>, selector: Selector) -> Vec<(u32, f64)> {
        let (positions, lines, triangles, mesh) = match self.body {
            Owner::Sheet(Sheet { surface, mesh, .. }) => {
                (&surface.positions[..], lines_of(surface), &surface.triangles[..], mesh.as_ref())
            }
            Owner::Frame(_) => (self.positions, self.lines.clone(), &[][..], None),
        };
        // A quadratic element's corners take no share of its area, and a third of each half of its sides.
        let is_middle = |vertex: u32| mesh.is_some_and(|mesh| mesh.is_middle(vertex));
        let mut weights = vec![0.0; selected.len()];
        let spread = |weights: &mut [f64], corners: &[u32], measure: &dyn Fn(u32) -> f64| {
            if corners.iter().all(|corner| selected.binary_search(corner).is_ok()) {
                let places = corners.iter().flat_map(|corner| selected.binary_search(corner));
                places.for_each(|i| weights[i] += measure(selected[i]));
            }
        };
        let is_empty = |weights: &[f64]| weights.iter().all(|&weight| weight == 0.0);
        for triangle in triangles.iter().filter(|_| selector.corners.is_some()) {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            spread(&mut weights, triangle, &|own| {
                (b - a).cross(c - a).length() * f64::from(mesh.is_none() || is_middle(own))
            });
        }
        // A side goes by its border first, since a zigzag also has inner edges between its vertices.
        for border_only in [selector.side.is_some(), false] {
            if (selector.corners.or(selector.line).is_some() || selector.side.is_some()) && is_empty(&weights)
            {
                let is_wanted = |&&([a, b], on_border): &&([u32; 2], bool)| {
                    (on_border || !border_only) && !(is_middle(a) && is_middle(b))
                };
                for (ends @ [a, b], _) in lines.iter().filter(is_wanted) {
                    let length = positions[*a as usize].distance(positions[*b as usize]);
                    spread(&mut weights, ends, &|own| length * (1.0 + f64::from(is_middle(own))));
                }
            }
        }
        if is_empty(&weights) {
            weights
                .iter_mut()
                .zip(&selected)
                .for_each(|(weight, &own)| *weight = f64::from((own as usize) < self.positions.len()));
        }
        let total: f64 = weights.iter().sum();
        selected.into_iter().zip(weights).map(|(i, weight)| (i, weight / total)).collect()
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

    /// Gives how far each is behind the outermost.
    fn depths(&self, outward: DVec3) -> impl Fn(u32) -> f64 {
        let outermost = self.points().map(|(_, position)| position.dot(outward)).fold(f64::MIN, f64::max);
        move |i| outermost - self.positions[i as usize].dot(outward)
    }

    /// The outermost, and each straight run of border that goes on from them across the direction, and stays within its
    /// own length of the outermost. So the zigzag border of a folded sheet is one side. A run ends at a crease, and none
    /// goes round the corner of a square end.
    fn along_side(&self, outward: DVec3) -> Vec<u32> {
        let (depth, margin) = (self.depths(outward), MARGIN * self.bounds().diagonal());
        let (mut runs, mut is_creased) = (Sets::new(self.lines.len()), vec![false; self.positions.len()]);
        if let Owner::Sheet(Sheet { surface, coarse, .. }) = self.body {
            let inner = coarse.as_ref().unwrap_or(surface).edges.iter().filter(|edge| edge.wings.is_some());
            let creases = inner.filter(|edge| edge.role.assignment != Assignment::Flat);
            creases.flat_map(|edge| edge.ends).for_each(|end| is_creased[end as usize] = true);
        }
        for (_, [one, other]) in
            self.border_joints(STRAIGHT).filter(|&(vertex, _)| !is_creased[vertex as usize])
        {
            runs.join(one as u32, other as u32);
        }
        // Each run's length, its depth, and whether it goes across.
        let (runs, mut extents) = (runs.leaders(), vec![(0.0, 0.0, true); self.lines.len()]);
        for (&run, &(ends, _)) in runs.iter().zip(&self.lines).filter(|(_, line)| line.1) {
            let (length, [a, b], own) = (self.length(ends), ends.map(&depth), &mut extents[run as usize]);
            *own = (own.0 + length, a.max(b).max(own.1), own.2 && (a - b).abs() < 0.7 * length);
        }
        let in_a_row = BTreeSet::from_iter(self.border_joints(IN_A_ROW).map(|(vertex, _)| vertex));
        for (_, lines) in self.border_joints(-1.0).filter(|(vertex, _)| !in_a_row.contains(vertex)) {
            let is_outermost = lines.map(|line| self.lines[line].0.iter().all(|&end| depth(end) <= margin));
            (0..2).filter(|&i| is_outermost[1 - i]).for_each(|i| extents[runs[lines[i]] as usize].2 = false);
        }
        let runs_across = |&(&run, line): &(&u32, &([u32; 2], bool))| {
            let (length, deepest, is_across) = extents[run as usize];
            line.1 && is_across && deepest < 0.7 * length
        };
        let mut links: Vec<[u32; 2]> = runs
            .iter()
            .zip(&self.lines)
            .filter(runs_across)
            .flat_map(|(_, &([a, b], _))| [[a, b], [b, a]])
            .collect();
        links.sort_unstable();

        let mut pending: Vec<u32> = self.points().map(|(i, _)| i).filter(|&i| depth(i) <= margin).collect();
        let mut found = BTreeSet::new();
        while let Some(i) = pending.pop() {
            if found.insert(i) {
                let from_here = links[links.partition_point(|link| link[0] < i)..].iter();
                pending.extend(from_here.take_while(|link| link[0] == i).map(|link| link[1]));
            }
        }
        found.into_iter().collect()
    }
}
