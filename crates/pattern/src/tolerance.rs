//! How far apart two points of a drawing may be and still mean one.
//!
//! Slips and rounding are small distances, and features large ones. The tolerance goes in a gap between
//! the two: it is the largest at which twice as much would merge nothing more.

use flexure_geometry::Drawing;
use glam::DVec2;

use crate::snap::{EdgeTree, Graph, cluster, foot};

/// All are shares of the drawing's diagonal. This much is rounding in any drawing.
pub(crate) const EXACT: f64 = 1e-7;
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
    let mut tolerance = (3.0 * widest_miss(exact, &degrees, size)).clamp(USUAL * size, SLOPPIEST * size);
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

/// The farthest that a loose end stops short of another line, or runs past it, where that looks like a slip.
fn widest_miss(graph: &Graph, degrees: &[u32], size: f64) -> f64 {
    if !degrees.contains(&1) {
        return 0.0;
    }
    let (tree, mut widest) = (EdgeTree::new(graph), 0.0_f64);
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
