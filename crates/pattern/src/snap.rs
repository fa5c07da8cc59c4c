//! Snapping loose lines into a planar graph: no two edges cross, and no vertex is within the tolerance of
//! an edge that does not end there.

use flexure_geometry::{Crease, Drawing, Sets};
use glam::DVec2;
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::{MOST_VERTICES, TraceError};

/// Each pass can bend an edge onto another vertex, so a few are needed.
const MOST_PASSES: usize = 12;
/// Every pair of the lines at a point is compared.
const MOST_AT_A_POINT: u32 = 2000;
/// Points merge in chains only until they span this many tolerances.
const WIDEST_CLUSTER: f64 = 3.0;

pub(crate) struct Graph {
    /// The drawing's points, and then crossings. Those that were merged into another are on no edge.
    pub points: Vec<DVec2>,
    /// For each point, the one that it was merged into, or itself.
    pub leaders: Vec<u32>,
    pub edges: Vec<Crease>,
    /// Edges dropped because another lay on them.
    pub doubled: usize,
    /// Where a mountain and a valley lay on each other.
    pub conflicts: Vec<DVec2>,
}

/// Groups points that are within `tolerance` of each other. Gives the first of each one's group.
pub(crate) fn cluster(points: &[(u32, DVec2)], count: usize, tolerance: f64) -> Vec<u32> {
    let cell_of = |point: DVec2| (point / (0.7 * tolerance)).floor().as_i64vec2().to_array();
    let mut sorted: Vec<_> = points.iter().map(|&(i, point)| (cell_of(point), i, point)).collect();
    sorted.par_sort_unstable_by_key(|entry| (entry.0, entry.1));
    let cells: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
    let (mut sets, mut boxes) = (Sets::new(count), vec![[DVec2::INFINITY, DVec2::NEG_INFINITY]; count]);
    for cell in &cells {
        for &(_, i, point) in *cell {
            sets.join(cell[0].1, i);
            let own = &mut boxes[cell[0].1 as usize];
            *own = [own[0].min(point), own[1].max(point)];
        }
    }
    // A cursor into each of the three columns of cells that can hold a later neighbour.
    let mut cursors = [0; 3];
    for cell in &cells {
        let [x, y] = cell[0].0;
        for (step, cursor) in (0..).zip(&mut cursors) {
            let first = [x.saturating_add(step), y.saturating_add(if step == 0 { 1 } else { -2 })];
            *cursor += cells[*cursor..].iter().take_while(|other| other[0].0 < first).count();
            for other in
                cells[*cursor..].iter().take_while(|other| other[0].0 <= [first[0], y.saturating_add(2)])
            {
                let [a, b] = [cell[0].1, other[0].1].map(|i| sets.leader(i) as usize);
                let both = [boxes[a][0].min(boxes[b][0]), boxes[a][1].max(boxes[b][1])];
                let is_near = || {
                    cell.iter()
                        .take(32)
                        .any(|p| other.iter().take(32).any(|q| p.2.distance(q.2) <= tolerance))
                };
                if a != b && both[0].distance(both[1]) <= WIDEST_CLUSTER * tolerance && is_near() {
                    sets.join(a as u32, b as u32);
                    boxes[a.min(b)] = both;
                }
            }
        }
    }
    sets.leaders()
}

/// The share of the way along a segment that is nearest to a point, and the distance there.
pub(crate) fn foot([start, end]: [DVec2; 2], point: DVec2) -> (f64, f64) {
    let along = ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
    (along, start.lerp(end, along).distance(point))
}

/// Finds the edges near a place. Its axes follow the longest lines, so that long, close pleats have thin boxes.
pub(crate) struct EdgeTree {
    turn: DVec2,
    tree: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl EdgeTree {
    pub fn new(graph: &Graph) -> Self {
        // As complex numbers, fourth powers add up alike for directions a right angle apart.
        let squares = graph.edges.iter().map(|edge| graph.span(edge)).map(|span| span.rotate(span));
        let sum: DVec2 = squares.map(|square| square.rotate(square.normalize_or_zero())).sum();
        let turn = DVec2::from_angle(-sum.to_angle() / 4.0);
        let entry = |(i, edge): (usize, &Crease)| {
            let [a, b] = graph.ends(edge).map(|end| turn.rotate(end).to_array());
            GeomWithData::new(Rectangle::from_corners(a, b), i)
        };
        Self { turn, tree: RTree::bulk_load(graph.edges.iter().enumerate().map(entry).collect()) }
    }

    /// At least the edges within `margin` of a segment.
    pub fn near(&self, ends: [DVec2; 2], margin: f64) -> impl Iterator<Item = usize> {
        let [a, b] = ends.map(|end| self.turn.rotate(end));
        let region = AABB::from_corners((a.min(b) - margin).to_array(), (a.max(b) + margin).to_array());
        self.tree.locate_in_envelope_intersecting(region).map(|entry| entry.data)
    }
}

/// What two edges need so as to meet only at vertices.
enum Meeting {
    /// An edge passes by a vertex.
    Touch(usize, u32),
    Cross([usize; 2], DVec2),
}

impl Graph {
    pub fn new(drawing: &Drawing, tolerance: f64) -> Result<Self, TraceError> {
        Self::after(MOST_PASSES, drawing, tolerance)
    }

    /// After only some passes it may not be planar yet, but the first shows which ends are loose.
    pub fn after(passes: usize, drawing: &Drawing, tolerance: f64) -> Result<Self, TraceError> {
        let (points, edges) = (drawing.points.clone(), drawing.lines.clone());
        let leaders = (0..points.len() as u32).collect();
        let mut graph = Self { points, leaders, edges, doubled: 0, conflicts: Vec::new() };
        graph.merge(tolerance, 0);
        for _ in 0..passes {
            if let Some(point) = graph.degrees().iter().position(|&degree| degree > MOST_AT_A_POINT) {
                return Err(TraceError::Crowded(graph.points[point]));
            }
            let (known, meetings) = (graph.points.len(), graph.meetings(tolerance)?);
            if meetings.is_empty() {
                break;
            }
            graph.split(meetings);
            graph.merge(tolerance, known);
        }
        Ok(graph)
    }

    pub fn ends(&self, edge: &Crease) -> [DVec2; 2] {
        edge.ends.map(|end| self.points[end as usize])
    }

    fn span(&self, edge: &Crease) -> DVec2 {
        self.ends(edge)[1] - self.ends(edge)[0]
    }

    /// How many edges each point has.
    pub fn degrees(&self) -> Vec<u32> {
        let mut degrees = vec![0; self.points.len()];
        self.edges.iter().flat_map(|edge| edge.ends).for_each(|end| degrees[end as usize] += 1);
        degrees
    }

    /// Merges close points at their mean, and then doubled edges. The first `settled` points stay put.
    fn merge(&mut self, tolerance: f64, settled: usize) {
        let used = (0..).zip(self.points.iter().copied()).zip(self.degrees());
        let used: Vec<(u32, DVec2)> =
            used.filter(|&(_, degree)| degree > 0).map(|(point, _)| point).collect();
        let leaders = cluster(&used, self.points.len(), tolerance);
        let mut shifts = vec![(DVec2::ZERO, 0.0); self.points.len()];
        for &(i, point) in &used {
            let (leader, sum) = (leaders[i as usize] as usize, &mut shifts[leaders[i as usize] as usize]);
            *sum = (sum.0 + (point - self.points[leader]), sum.1 + 1.0);
        }
        for (point, (shift, count)) in self.points.iter_mut().zip(shifts).skip(settled) {
            *point += shift / f64::max(count, 1.0);
        }
        self.leaders.iter_mut().for_each(|leader| *leader = leaders[*leader as usize]);

        for edge in &mut self.edges {
            let [a, b] = edge.ends.map(|end| leaders[end as usize]);
            edge.ends = [a.min(b), a.max(b)];
        }
        self.edges.retain(|edge| edge.ends[0] != edge.ends[1]);
        // Among equals on each other the last drawn counts, which is the one seen. A crease along the outline is a
        // border all the same.
        let mut order: Vec<usize> = (0..self.edges.len()).collect();
        order.par_sort_unstable_by_key(|&i| (self.edges[i].ends, self.edges[i].role.assignment.rank(), i));
        let mut kept = vec![true; order.len()];
        for pair in order.windows(2).filter(|pair| self.edges[pair[0]].ends == self.edges[pair[1]].ends) {
            let [under, over] = [0, 1].map(|i| self.edges[pair[i]]);
            (kept[pair[0]], self.doubled) = (false, self.doubled + 1);
            if under.role.assignment.sign() * over.role.assignment.sign() < 0.0 {
                self.conflicts.push(self.ends(&over)[0].midpoint(self.ends(&over)[1]));
            }
        }
        let mut kept = kept.into_iter();
        self.edges.retain(|_| kept.next() == Some(true));
    }

    fn meetings(&self, tolerance: f64) -> Result<Vec<Meeting>, TraceError> {
        let (tree, mut all, mut crossings) = (EdgeTree::new(self), Vec::new(), 0);
        let of_edge = |i: usize| {
            let (edge, own, mut found) = (self.edges[i], self.ends(&self.edges[i]), Vec::new());
            for j in tree.near(own, tolerance).filter(|&j| j > i) {
                let (other, ends, before) = (self.edges[j], self.ends(&self.edges[j]), found.len());
                for (index, passing, vertices) in [(i, edge, other.ends), (j, other, edge.ends)] {
                    for vertex in vertices.into_iter().filter(|vertex| !passing.ends.contains(vertex)) {
                        let (along, distance) = foot(self.ends(&passing), self.points[vertex as usize]);
                        let touches = distance <= tolerance && along > 0.0 && along < 1.0;
                        found.extend(touches.then_some(Meeting::Touch(index, vertex)));
                    }
                }
                let sides = |[a, b]: [DVec2; 2], points: [DVec2; 2]| points.map(|p| (b - a).perp_dot(p - a));
                let ([p, q], [r, s]) = (sides(own, ends), sides(ends, own));
                let is_apart = found.len() == before && !edge.ends.iter().any(|end| other.ends.contains(end));
                if is_apart && p * q < 0.0 && r * s < 0.0 {
                    found.push(Meeting::Cross([i, j], own[0].lerp(own[1], r / (r - s))));
                }
            }
            found
        };
        // In batches, so that a hopeless tangle is refused before it fills the memory.
        for first in (0..self.edges.len()).step_by(256) {
            let known = all.len();
            all.par_extend((first..self.edges.len().min(first + 256)).into_par_iter().flat_map_iter(of_edge));
            crossings += all[known..].iter().filter(|meeting| matches!(meeting, Meeting::Cross(..))).count();
            if crossings > MOST_VERTICES || all.len() > 2 * MOST_VERTICES {
                return Err(TraceError::TooManyCrossings);
            }
        }
        Ok(all)
    }

    fn split(&mut self, meetings: Vec<Meeting>) {
        let mut stops = vec![Vec::new(); self.edges.len()];
        for meeting in meetings {
            match meeting {
                Meeting::Touch(edge, vertex) => stops[edge].push(vertex),
                Meeting::Cross(edges, point) => {
                    edges.into_iter().for_each(|edge| stops[edge].push(self.points.len() as u32));
                    self.leaders.push(self.points.len() as u32);
                    self.points.push(point);
                }
            }
        }
        for (edge, mut stops) in std::mem::take(&mut self.edges).into_iter().zip(stops) {
            let along = |vertex: u32| self.points[vertex as usize].dot(self.span(&edge));
            stops.sort_by(|&a, &b| along(a).total_cmp(&along(b)).then(a.cmp(&b)));
            stops.dedup();
            let mut from = edge.ends[0];
            for to in stops.into_iter().chain([edge.ends[1]]) {
                self.edges.push(Crease { ends: [std::mem::replace(&mut from, to), to], ..edge });
            }
        }
    }
}
