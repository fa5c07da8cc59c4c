//! Respacing a drawing that has curves. They are read in fine pieces, so that lines which end on them meet
//! them. A sheet needs fewer, and needs vertices along its straight lines too, where its rulings can end.

use flexure_geometry::Drawing;
use glam::DVec2;

use crate::snap::Graph;

/// The most that one piece may turn, in radians, and its greatest length over the drawing's diagonal.
const MOST_TURN: f64 = 0.2;
const LONGEST: f64 = 0.025;
/// A sharper turn than this is a corner, and stays.
const CORNER: f64 = 0.35;

pub(crate) fn respaced(graph: &Graph, size: f64) -> Drawing {
    let mut at = vec![Vec::new(); graph.points.len()];
    for (i, edge) in graph.edges.iter().enumerate() {
        edge.ends.iter().for_each(|&end| at[end as usize].push(i));
    }
    let across = |edge: usize, from: usize| graph.edges[edge].ends.iter().sum::<u32>() as usize - from;
    let is_smooth = |vertex: usize| match at[vertex][..] {
        [a, b] if graph.edges[a].role == graph.edges[b].role => {
            let [before, own, after] =
                [across(a, vertex), vertex, across(b, vertex)].map(|i| graph.points[i]);
            (own - before).angle_to(after - own).abs() < CORNER
        }
        _ => false,
    };
    let (mut drawing, mut done) = (Drawing::default(), vec![false; graph.edges.len()]);
    // Runs start at corners and junctions; what is left then is closed loops.
    let starts = (0..at.len()).filter(|&vertex| !is_smooth(vertex)).chain(0..at.len());
    for (start, first) in starts.flat_map(|start| at[start].iter().map(move |&edge| (start, edge))) {
        let (mut run, mut vertex, mut edge) = (vec![graph.points[start]], start, first);
        while !std::mem::replace(&mut done[edge], true) {
            vertex = across(edge, vertex);
            run.push(graph.points[vertex]);
            if is_smooth(vertex) {
                edge = at[vertex][0] + at[vertex][1] - edge;
            }
        }
        for ends in spaced(&run, LONGEST * size).windows(2) {
            drawing.push([ends[0], ends[1]], graph.edges[first].role);
        }
    }
    drawing
}

/// Points along a run, each an equal effort from the last. An effort of 1 is the most length or turn.
fn spaced(run: &[DVec2], longest: f64) -> Vec<DVec2> {
    let spans: Vec<DVec2> = run.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let effort = |i: usize| {
        let turn = spans[i.saturating_sub(1)].angle_to(spans[(i + 1).min(spans.len() - 1)]).abs() / 2.0;
        (spans[i].length() / longest).max(turn / MOST_TURN)
    };
    let total: f64 = (0..spans.len()).map(effort).sum();
    let (count, mut spent, mut points) = (total.round().max(1.0), 0.0, vec![run[0]]);
    for (i, &span) in spans.iter().enumerate() {
        while (points.len() as f64) < count && points.len() as f64 * total / count <= spent + effort(i) {
            points.push(run[i] + span * (points.len() as f64 * total / count - spent) / effort(i));
        }
        spent += effort(i);
    }
    points.extend(run[1..].last());
    points
}
