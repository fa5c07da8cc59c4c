//! Which vertices a support or a load acts on.

use flexure_geometry::{Bounds, Edge};
use glam::DVec3;

use crate::scene::{Fault, Side};
use crate::sheet::Sheet;

/// A vertex within this share of the model's size of a box or a side is in it, so that coordinates
/// typed to a few digits select what they mean.
const MARGIN: f64 = 1e-5;

/// The selecting keys of a table.
#[derive(Clone, Copy)]
pub(crate) struct Selector<'a> {
    pub vertices: Option<&'a [u32]>,
    pub near: Option<DVec3>,
    pub corners: Option<[DVec3; 2]>,
    pub side: Option<Side>,
}

impl Selector<'_> {
    /// The vertices, in order and each once.
    pub fn select(&self, sheet: &Sheet) -> Result<Vec<u32>, Fault> {
        let mut vertices = match (self.vertices, self.near, self.corners, self.side) {
            (Some(list), None, None, None) => listed(list, sheet)?,
            (None, Some(point), None, None) => {
                let distances = sheet.vertices().map(|(vertex, position)| (position.distance(point), vertex));
                distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, vertex)| vertex).into_iter().collect()
            }
            (None, None, Some(corners), None) => boxed(Bounds::around(corners), sheet)?,
            (None, None, None, Some(side)) => along_side(side.outward(), sheet),
            _ => {
                return Err(Fault::new(
                    "",
                    "say where this acts with exactly one of `vertices`, `near`, `box` and `side`",
                ));
            }
        };
        vertices.sort_unstable();
        vertices.dedup();
        Ok(vertices)
    }

    /// The vertices, each with its share of a total. A list shares equally. A region shares by the
    /// area that it covers or, if it has none, by length; a side always by length.
    pub fn shares(&self, sheet: &Sheet) -> Result<Vec<(u32, f64)>, Fault> {
        let (vertices, surface) = (self.select(sheet)?, &sheet.surface);
        let mut weights = vec![0.0; vertices.len()];
        fn spread<const N: usize>(
            vertices: &[u32],
            weights: &mut [f64],
            corners: [u32; N],
            measure: impl Fn() -> f64,
        ) {
            if corners.iter().all(|corner| vertices.binary_search(corner).is_ok()) {
                corners
                    .iter()
                    .flat_map(|corner| vertices.binary_search(corner))
                    .for_each(|i| weights[i] += measure());
            }
        }
        let is_empty = |weights: &[f64]| weights.iter().all(|&weight| weight == 0.0);
        if self.corners.is_some() {
            for &triangle in &surface.triangles {
                let [a, b, c] = triangle.map(|vertex| surface.positions[vertex as usize]);
                spread(&vertices, &mut weights, triangle, || (b - a).cross(c - a).length());
            }
        }
        // Border edges first: a zigzag border also has inner edges between its vertices.
        for border_only in [true, false] {
            if self.vertices.is_none() && vertices.len() > 1 && is_empty(&weights) {
                for edge in surface
                    .edges
                    .iter()
                    .filter(|edge| !(border_only && self.side.is_some() && edge.wings.is_some()))
                {
                    spread(&vertices, &mut weights, edge.ends, || edge.length(&surface.positions));
                }
            }
        }
        if is_empty(&weights) {
            weights.fill(1.0);
        }
        let total: f64 = weights.iter().sum();
        Ok(vertices.into_iter().zip(weights).map(|(vertex, weight)| (vertex, weight / total)).collect())
    }
}

fn listed(list: &[u32], sheet: &Sheet) -> Result<Vec<u32>, Fault> {
    if list.is_empty() {
        return Err(Fault::new("vertices", "`vertices` is empty; list at least one"));
    }
    let leader = |(i, &vertex): (usize, &u32)| {
        let problem = match sheet.leaders.get(vertex as usize) {
            Some(&leader) if sheet.used[leader as usize] => return Ok(leader),
            Some(_) => format!("vertex {vertex} belongs to no face; choose another"),
            None => {
                format!("there is no vertex {vertex}; the sheet's run from 0 to {}", sheet.leaders.len() - 1)
            }
        };
        Err(Fault::new(format!("vertices.{i}"), problem))
    };
    list.iter().enumerate().map(leader).collect()
}

fn boxed(region: Bounds, sheet: &Sheet) -> Result<Vec<u32>, Fault> {
    let bounds = sheet.bounds();
    let inside =
        sheet.vertices().filter(|&(_, position)| region.contains(position, MARGIN * bounds.diagonal()));
    let vertices: Vec<u32> = inside.map(|(vertex, _)| vertex).collect();
    if vertices.is_empty() {
        let problem =
            format!("the box holds no vertex; the sheet reaches from {:.4} to {:.4}", bounds.min, bounds.max);
        return Err(Fault::new("box", problem));
    }
    Ok(vertices)
}

/// The outermost vertices, and the border that runs on from them across the direction, within an
/// edge's length of the outermost. So the zigzag border of a folded sheet is one side.
fn along_side(outward: DVec3, sheet: &Sheet) -> Vec<u32> {
    let positions = &sheet.surface.positions;
    let outermost = sheet.vertices().map(|(_, position)| position.dot(outward)).fold(f64::MIN, f64::max);
    let depth = |vertex: u32| outermost - positions[vertex as usize].dot(outward);
    let margin = MARGIN * sheet.bounds().diagonal();
    let runs_across = |edge: &&Edge| {
        let (length, [a, b]) = (edge.length(positions), edge.ends.map(depth));
        edge.wings.is_none() && (a - b).abs() < 0.7 * length && a.max(b) < 0.7 * length
    };
    let mut links: Vec<[u32; 2]> = sheet
        .surface
        .edges
        .iter()
        .filter(runs_across)
        .flat_map(|&Edge { ends: [a, b], .. }| [[a, b], [b, a]])
        .collect();
    links.sort_unstable();

    let mut pending: Vec<u32> =
        sheet.vertices().map(|(vertex, _)| vertex).filter(|&v| depth(v) <= margin).collect();
    let mut found = std::collections::BTreeSet::new();
    while let Some(vertex) = pending.pop() {
        if found.insert(vertex) {
            let from_here = links[links.partition_point(|link| link[0] < vertex)..].iter();
            pending.extend(from_here.take_while(|link| link[0] == vertex).map(|link| link[1]));
        }
    }
    found.into_iter().collect()
}
