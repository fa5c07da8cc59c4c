//! Finding the pairs that come near in a straight step, and how much of it is safe.
//!
//! The trees propose pairs. A sieve, eight at a time, drops those that are sure to stay out of range, which
//! is most. The rest are looked at one by one.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use flexure_solver::ABSENT;
use glam::{DQuat, DVec3};
use rayon::prelude::*;

use crate::beams::Beams;
use crate::body::{Body, Point, Shape};
use crate::pair::{ARRIVAL, Key, Kind, Pair};
use crate::patch::Patch;
use crate::tree::{LEAVES_A_TASK, Span, Tree};

const LANES: usize = 8;
/// Pairs that wait for the sieve.
const BATCH: usize = 256;
/// A search from fewer is not worth a second thread.
const FEW_LEAVES: usize = 12;

struct Trees {
    /// Its first point among those of all bodies.
    first: u32,
    points: Tree<1>,
    edges: Tree<2>,
    triangles: Tree<3>,
    normal: Option<DVec3>,
    /// Its first point in the step that the trees are fitted to, if it is an obstacle.
    fitted: Option<[DVec3; 2]>,
    is_obstacle: bool,
    beams: Option<Beams>,
}

/// Two parts that cross or touch.
#[derive(Clone, Debug, PartialEq)]
pub struct Clash {
    /// Each one's body, and its points there.
    pub parts: [(usize, Vec<u32>); 2],
    /// About where.
    pub position: DVec3,
}

/// A run of leaves to search from, with its working space.
struct Task {
    kind: Kind,
    /// The bodies of the pairs' two parts. The leaves are the first's.
    bodies: [usize; 2],
    leaves: Range<usize>,
    stack: Vec<(usize, usize)>,
    proposed: Vec<[u32; 4]>,
    near: Vec<Pair>,
}

/// The search among some bodies. Positions are those of their points, one body after another.
pub struct Search {
    pub(crate) points: Vec<Point>,
    trees: Vec<Trees>,
    tasks: Vec<Task>,
    spans: Vec<Span>,
    /// Those that may have touched in the last sweep.
    pub(crate) near: Vec<Pair>,
}

impl Search {
    /// Builds the trees.
    pub fn new(bodies: &[Body]) -> Self {
        let (mut points, mut trees) = (Vec::<Point>::new(), Vec::new());
        for body in bodies {
            let first = points.len() as u32;
            let own = (0..).zip(&body.points);
            points.extend(own.map(|(i, &point)| Point {
                kin: first + if body.is_obstacle { i } else { point.kin },
                ..point
            }));
            let mut used = vec![body.edges.is_empty(); body.points.len()];
            body.edges.as_flattened().iter().for_each(|&point| used[point as usize] = true);
            let point = |i: u32| (points[i as usize].rest, points[i as usize].kin);
            trees.push(Trees {
                first,
                points: Tree::new((first..).zip(used).filter(|&(_, used)| used).map(|(i, _)| [i]), point),
                edges: Tree::new(body.edges.iter().map(|ends| ends.map(|i| first + i)), point),
                triangles: Tree::new(body.triangles.iter().map(|corners| corners.map(|i| first + i)), point),
                normal: body.normal,
                fitted: None,
                is_obstacle: body.is_obstacle,
                beams: body.beams.clone(),
            });
        }
        let mut tasks = Vec::new();
        for (a, b) in (0..bodies.len()).flat_map(|a| (0..bodies.len()).map(move |b| (a, b))) {
            let (one, other) = (&trees[a], &trees[b]);
            let meet =
                one.is_obstacle != other.is_obstacle || (bodies[a].meets_itself && bodies[b].meets_itself);
            if one.normal.is_some() || !meet {
                continue;
            }
            let (is_ground, has_faces) = (other.normal.is_some(), other.triangles.leaves() > 0);
            let has_lines = other.beams.as_ref().map_or(!has_faces, Beams::has_lines);
            let kinds = [
                (Kind::Ground, is_ground),
                (Kind::Face, has_faces),
                (Kind::Line, has_lines && other.edges.leaves() > 0),
                (
                    Kind::Cross,
                    a <= b && !one.beams.as_ref().is_some_and(Beams::are_balls) && other.edges.leaves() > 0,
                ),
            ];
            for (kind, _) in kinds.into_iter().filter(|own| own.1) {
                let leaves = if kind == Kind::Cross { one.edges.leaves() } else { one.points.leaves() };
                tasks.extend((0..leaves).step_by(LEAVES_A_TASK).map(|leaf| Task {
                    kind,
                    bodies: [a, b],
                    leaves: leaf..leaves.min(leaf + LEAVES_A_TASK),
                    stack: Vec::with_capacity(128),
                    proposed: Vec::with_capacity(4 * BATCH),
                    near: Vec::new(),
                }));
            }
        }
        let mut search = Self { points, trees, tasks, spans: Vec::new(), near: Vec::new() };
        (0..bodies.len())
            .filter(|&i| bodies[i].beams.is_some() && bodies[i].meets_itself)
            .for_each(|i| search.find_crossed(i));
        search
    }

    /// Tells a body of beams which of its bars start through each other.
    fn find_crossed(&mut self, body: usize) {
        let start = Vec::from_iter(self.points.iter().map(|point| point.start));
        self.sweep(&start, &start);
        let at = |point: u32| start[point as usize];
        let within = self.near.iter().filter(|pair| [0, 3].map(|i| self.body(pair.points[i])) == [body; 2]);
        let mut crossed = Vec::from_iter(
            within
                .filter(|pair| pair.clearance(&pair.patch(at)) < 0.0)
                .map(|pair| [pair.points[0], pair.points[3]]),
        );
        for leaf in 0..self.trees[body].edges.leaves() {
            self.piercings([body; 2], leaf, &start, |edge, triangle| crossed.push([edge[0], triangle[0]]));
        }
        let bars = crossed.into_iter().map(|points| points.map(|point| self.points[point as usize].piece));
        bars.for_each(|bars| self.trees[body].beams.iter_mut().for_each(|beams| beams.cross(bars)));
    }

    /// Visits each edge in a leaf of one body that passes through a triangle of another. The trees are fitted.
    fn piercings(
        &self,
        [a, b]: [usize; 2],
        leaf: usize,
        positions: &[DVec3],
        mut visit: impl FnMut([u32; 2], [u32; 3]),
    ) {
        let (edges, triangles, at) =
            (&self.trees[a].edges, &self.trees[b].triangles, |point: u32| positions[point as usize]);
        dispatch!(Level::new(), simd => edges.meetings((simd, &mut Vec::new()), leaf, triangles, false, |edge, triangle| {
            if pierces(edge.map(at), triangle.map(at)) {
                visit(edge, triangle);
            }
        }));
    }

    /// The positions of all points, from that of each block and how it is turned.
    pub fn positions(&self, block: impl Fn(u32) -> DVec3, turned: impl Fn(u32) -> DQuat) -> Vec<DVec3> {
        let arm = |point: &Point| {
            if point.turning[0] == ABSENT { point.offset } else { turned(point.turning[0]) * point.offset }
        };
        self.points.iter().map(|point| block(point.block) + arm(point)).collect()
    }

    /// Two parts of two bodies, unless they pass through each other.
    #[inline(always)]
    fn pair(&self, key: Key, [a, b]: [usize; 2]) -> Option<Pair> {
        let (one, other) = (&self.trees[a], &self.trees[b]);
        let pair =
            Pair::new(key, &self.points, a == b && one.beams.is_none(), other.normal.unwrap_or_default());
        let (piece, start) =
            (|i: usize| self.points[key.1[i] as usize].piece, |point: u32| self.points[point as usize].start);
        match (&one.beams, &other.beams) {
            _ if one.is_obstacle || other.is_obstacle => Some(pair),
            (Some(beams), other) => beams.thinned(
                pair,
                piece(usize::from(key.0 == Kind::Cross)),
                other.as_ref().map(|_| piece(3)),
                start,
            ),
            (None, Some(beams)) => beams.thinned(pair, piece(3), None, start),
            (None, None) => Some(pair),
        }
    }

    /// The body that a point is of.
    pub(crate) fn body(&self, point: u32) -> usize {
        self.trees.partition_point(|trees| trees.first <= point) - 1
    }

    /// How many pairs may have touched in the last sweep.
    pub fn near_pairs(&self) -> usize {
        self.near.len()
    }

    /// Fits the trees to a step.
    fn fit(&mut self, from: &[DVec3], to: &[DVec3]) {
        let spans = self.points.iter().zip(from).zip(to);
        self.spans.clear();
        self.spans
            .extend(spans.map(|((point, &from), &to)| Span::of_ball(from, to, point.core + point.skin)));
        for trees in &mut self.trees {
            let step = trees.is_obstacle.then(|| [from, to].map(|state| state[trees.first as usize]));
            if std::mem::replace(&mut trees.fitted, step).is_none_or(|fitted| Some(fitted) != step) {
                trees.points.refit(&self.spans);
                trees.edges.refit(&self.spans);
                trees.triangles.refit(&self.spans);
            }
        }
    }

    /// Finds the pairs that may touch on the straight way between two states, and gives the share of it that
    /// is safe.
    pub fn sweep(&mut self, from: &[DVec3], to: &[DVec3]) -> f64 {
        self.fit(from, to);
        let is_small = self.tasks.iter().map(|task| task.leaves.len()).sum::<usize>() < FEW_LEAVES;
        let (mut tasks, least) = (std::mem::take(&mut self.tasks), if is_small { usize::MAX } else { 1 });
        let search = |task: &mut Task| dispatch!(Level::new(), simd => self.search(simd, task, [from, to]));
        tasks.par_iter_mut().with_min_len(least).for_each(search);
        self.near.clear();
        tasks.iter_mut().for_each(|task| self.near.append(&mut task.near));
        self.tasks = tasks;
        self.near.iter().map(|pair| pair.share).fold(1.0, f64::min)
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, task: &mut Task, step: [&[DVec3]; 2]) {
        let Task { kind, bodies: [a, b], ref leaves, ref mut stack, ref mut proposed, ref mut near } = *task;
        let (one, other) = (&self.trees[a], &self.trees[b]);
        for leaf in leaves.clone() {
            let tools = (simd, &mut *stack);
            match kind {
                Kind::Face => one.points.meetings(tools, leaf, &other.triangles, false, |[p], [a, b, c]| {
                    proposed.push([p, a, b, c])
                }),
                Kind::Line => one
                    .points
                    .meetings(tools, leaf, &other.edges, false, |[p], [a, b]| proposed.push([p, p, a, b])),
                Kind::Cross => one.edges.meetings(tools, leaf, &other.edges, a == b, |[p, q], [a, b]| {
                    proposed.push([p, q, a, b])
                }),
                Kind::Ground => proposed.extend(
                    one.points.leaf(leaf).iter().map(|&[p]| [p, other.first, other.first, other.first]),
                ),
            }
            if proposed.len() < BATCH && leaf + 1 < leaves.end {
                continue;
            }
            for batch in proposed.chunks(LANES) {
                let kept = match (kind, other.normal) {
                    (_, Some(normal)) => std::array::from_fn(|lane| {
                        let [point, ground, ..] = batch[lane % batch.len()].map(|i| i as usize);
                        let [start, end] = step.map(|state| (state[point] - state[ground]).dot(normal));
                        start.min(end)
                    }),
                    (Kind::Face, _) => sieve::<true>(batch, step),
                    _ => sieve::<false>(batch, step),
                };
                for (&points, kept) in batch.iter().zip(kept) {
                    let reach = |i: usize| {
                        self.points[points[i] as usize].core + self.points[points[i] as usize].skin
                    };
                    if kept >= reach(0) + reach(3) {
                        continue;
                    }
                    let Some(mut pair) = self.pair((kind, points), [a, b]) else { continue };
                    if kept < pair.floor + pair.range || pair.range == 0.0 {
                        if kept < pair.floor + ARRIVAL * pair.range {
                            let [from, to] = step.map(|state| pair.patch(|i| state[i as usize]));
                            pair.share = pair.safe_share(&from, &to);
                        }
                        near.push(pair);
                    }
                }
            }
            proposed.clear();
        }
    }

    /// An edge that passes through a triangle, if any does. With `touching`, also parts with no clearance.
    pub fn clash(&mut self, positions: &[DVec3], touching: bool) -> Option<Clash> {
        self.fit(positions, positions);
        let at = |point: u32| positions[point as usize];
        let clash = |own: &Self, one: &[u32], other: &[u32]| Clash {
            parts: [one, other].map(|part| {
                let body = own.body(part[0]);
                (body, part.iter().map(|point| point - own.trees[body].first).collect())
            }),
            position: one.iter().map(|&point| at(point)).sum::<DVec3>() / one.len() as f64,
        };
        let mut meetings =
            Vec::from_iter(self.tasks.iter().filter(|task| task.kind == Kind::Face).map(|task| task.bodies));
        meetings.dedup();
        // Beams may be built through each other, and through their sheet.
        meetings.retain(|own| {
            own.iter().any(|&i| self.trees[i].is_obstacle)
                || own.iter().all(|&i| self.trees[i].beams.is_none())
        });
        let crossing = meetings.into_iter().find_map(|bodies| {
            (0..self.trees[bodies[0]].edges.leaves())
                .into_par_iter()
                .with_min_len(LEAVES_A_TASK)
                .find_map_first(|leaf| {
                    let mut found = None;
                    self.piercings(bodies, leaf, positions, |edge, triangle| {
                        _ = found.get_or_insert_with(|| clash(self, &edge, &triangle))
                    });
                    found
                })
        });
        if crossing.is_some() || !touching {
            return crossing;
        }
        self.sweep(positions, positions);
        let is_shut = |pair: &&Pair| {
            pair.clearance(&pair.patch(at))
                <= 1e-6 * pair.range.max(self.points[pair.points[0] as usize].skin)
        };
        let pair = self.near.iter().find(is_shut)?;
        let (one, other) = pair.points.split_at(if pair.kind == Kind::Cross { 2 } else { 1 });
        Some(clash(self, one, &other[usize::from(pair.kind == Kind::Line)..]))
    }
}

/// Tests shapes of one mesh for an edge that passes through a triangle.
pub struct Crossings(Search);

impl Crossings {
    /// The mesh, in any one of its shapes.
    pub fn new(positions: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mesh = Body::obstacle(&Shape::Mesh(positions.into(), triangles.into()), 0, 0.0);
        let mut points = mesh.points;
        (0..).zip(&mut points).for_each(|(own, point)| point.kin = own);
        Self(Search::new(&[Body { points, is_obstacle: false, meets_itself: true, ..mesh }]))
    }

    /// Whether it crosses itself in a shape.
    pub fn any(&mut self, positions: &[DVec3]) -> bool {
        self.first(positions).is_some()
    }

    /// About where it does.
    pub fn first(&mut self, positions: &[DVec3]) -> Option<DVec3> {
        self.0.clash(&positions[..self.0.points.len()], false).map(|clash| clash.position)
    }
}

/// For each of a few pairs, a distance that it keeps throughout a step.
#[inline(always)]
fn sieve<const IS_TRIANGLE: bool>(batch: &[[u32; 4]], step: [&[DVec3]; 2]) -> [f64; LANES] {
    let mut lanes = [[[[0.0; LANES]; 3]; 4]; 2];
    for (lane, points) in batch.iter().take(LANES).enumerate() {
        for (state, lanes) in step.iter().zip(&mut lanes) {
            for (&point, [x, y, z]) in points.iter().zip(lanes) {
                [x[lane], y[lane], z[lane]] = state[point as usize].to_array();
            }
        }
    }
    let mut kept = [0.0; LANES];
    for (lane, kept) in kept.iter_mut().enumerate() {
        let point = |[x, y, z]: &[[f64; LANES]; 3]| DVec3::new(x[lane], y[lane], z[lane]);
        let patch = |[a, b, c, d]: &[_; 4]| Patch::new([point(a), point(b), point(c), point(d)], IS_TRIANGLE);
        let (from, to) = (patch(&lanes[0]), patch(&lanes[1]));
        *kept = from.kept(&to, [from.gap().0, to.gap().0]);
    }
    kept
}

/// Whether an edge has its ends on the two sides of a triangle, by more than rounding, and goes through it.
fn pierces([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let [above, below] = [from, to].map(|end| (end - a).dot(normal));
    let slight = 1e-7 * normal.length() * from.distance(to);
    above * below < 0.0 && above.abs().min(below.abs()) > slight && {
        let through = from.lerp(to, above / (above - below));
        [[a, b], [b, c], [c, a]]
            .iter()
            .all(|[p, q]| (q - p).cross(through - p).dot(normal) >= -1e-12 * normal.length_squared())
    }
}
