//! How far apart two points of a drawing may be and still mean one.
//!
//! Slips and rounding are small distances, and features large ones. The tolerance goes in a gap between
//! the two: it is the largest at which twice as much would merge nothing more. But where every line ends on
//! another, nothing has slipped, and the tolerance stays below the finest feature.

use flexure_geometry::{Assignment, Drawing};
use glam::DVec2;

use crate::snap::{EdgeTree, Graph, cluster, foot};

/// All are shares of the drawing's diagonal. This much is rounding in any drawing.
pub(crate) const EXACT: f64 = 1e-7;
/// Coordinates of six or seven digits can differ by this.
const ROUNDING: f64 = 2e-6;
/// Drawings by mouse slip by up to this.
const USUAL: f64 = 1e-3;
/// Only loose ends can argue for more, up to this.
const SLOPPIEST: f64 = 0.025;

/// `exact` is the drawing snapped at the least tolerance, and `size` its diagonal. Crossings are no evidence:
/// a line drawn twice crosses itself anywhere.
pub(crate) fn choose(drawing: &Drawing, exact: &Graph, size: f64) -> f64 {
    let degrees = exact.degrees();
    let is_node =
        |&(i, _): &(u32, DVec2)| degrees[i as usize] > 0 && !(drawing.curved && degrees[i as usize] == 2);
    let nodes: Vec<(u32, DVec2)> = (0..).zip(drawing.points.iter().copied()).filter(is_node).collect();
    let groups = |tolerance: f64| {
        let leaders = cluster(&nodes, degrees.len(), tolerance);
        nodes.iter().filter(|(i, _)| leaders[*i as usize] == *i).count()
    };
    let tree = EdgeTree::new(exact);
    let mut tolerance =
        (3.0 * widest_miss(exact, &tree, &degrees, size)).clamp(USUAL * size, SLOPPIEST * size);
    if !drawing.curved && !has_slipped(exact, &tree, &degrees, size) {
        let finer = |finest: f64, &(vertex, _): &(u32, DVec2)| {
            gaps(exact, &tree, vertex, finest).filter(|&gap| gap > ROUNDING * size).fold(finest, f64::min)
        };
        tolerance = nodes.iter().fold(3.0 * tolerance, finer) / 3.0;
    }
    let mut coarser = groups(2.0 * tolerance);
    while tolerance > 2.0 * EXACT * size {
        let count = groups(tolerance);
        // A large pattern may have a stray feature at any distance.
        if count <= coarser + count / 200 {
            return tolerance;
        }
        (tolerance, coarser) = (tolerance / 2.0, count);
    }
    EXACT * size
}

/// How far a vertex is from each of the edges near it that do not end there.
fn gaps<'a>(graph: &'a Graph, tree: &'a EdgeTree, vertex: u32, reach: f64) -> impl Iterator<Item = f64> + 'a {
    let point = graph.points[vertex as usize];
    let others = tree.near([point; 2], reach).map(|edge| &graph.edges[edge]);
    let gaps = others
        .filter(move |edge| !edge.ends.contains(&vertex))
        .map(move |edge| foot(graph.ends(edge), point).1);
    gaps.filter(move |&gap| gap <= reach)
}

/// Whether a loose end, or a corner of a crease or of many shapes, almost meets another line.
fn has_slipped(graph: &Graph, tree: &EdgeTree, degrees: &[u32], size: f64) -> bool {
    let (mut bends, mut corners) = (vec![DVec2::ZERO; degrees.len()], 0);
    for edge in &graph.edges {
        let along = (graph.ends(edge)[1] - graph.ends(edge)[0]).normalize();
        bends[edge.ends[0] as usize] += along;
        bends[edge.ends[1] as usize] -= along;
    }
    let is_end = |&end: &u32| degrees[end as usize] <= 2 && bends[end as usize].length() > 0.01;
    for edge in &graph.edges {
        for end in edge.ends.into_iter().filter(is_end) {
            let reach = if degrees[end as usize] == 1 { SLOPPIEST } else { USUAL } * size;
            if gaps(graph, tree, end, reach).any(|gap| gap > ROUNDING * size) {
                let is_corner = degrees[end as usize] == 2 && edge.role.assignment == Assignment::Border;
                corners += if is_corner { 1 } else { 9 };
            }
        }
    }
    // Each of a sheet's own four corners has two edges.
    corners > 8
}

/// The farthest that a loose end stops short of another line, or runs past it, where that looks like a slip.
fn widest_miss(graph: &Graph, tree: &EdgeTree, degrees: &[u32], size: f64) -> f64 {
    let mut widest = 0.0_f64;
    for (i, edge) in graph.edges.iter().enumerate() {
        let length = graph.ends(edge)[0].distance(graph.ends(edge)[1]);
        for side in (0..2).filter(|&side| degrees[edge.ends[side] as usize] == 1) {
            let (end, runs_on) = (graph.ends(edge)[side], degrees[edge.ends[1 - side] as usize] == 2);
            let gap_within = |reach: f64| {
                let others = tree.near([end; 2], reach).filter(|&j| j != i);
                others
                    .map(|j| foot(graph.ends(&graph.edges[j]), end).1)
                    .filter(|&gap| gap <= reach)
                    .reduce(f64::min)
            };
            // The next piece of its own curve is no other line.
            let gap =
                [1e-3, 1e-2, 0.1, 0.6].into_iter().find_map(|share| gap_within(share * SLOPPIEST * size));
            widest = gap.filter(|&gap| !runs_on || gap < 0.9 * length).map_or(widest, |gap| widest.max(gap));
        }
    }
    widest
}
