//! The largest ball inside the shape that touches each patch.
//!
//! A ball that touches p from inside, along −n, reaches a point q at the radius |q − p|² / 2 n·(p − q).
//! The least of those over all facets is the answer. Trying them in SIMD beats a search tree here,
//! because a ball's centre is about equally far from many points. Facets come in the order of their cells'
//! x, so the search goes outward from p until it is farther along x than the ball is wide.

use flexure_solver::vectorised;
use glam::Vec3;
use rayon::prelude::*;

use crate::patches::Facet;

const LANES: usize = 16;
/// Points seen at a sine below this from the tangent plane are the patch's own surface, and its noise.
const GRAZING: f32 = 0.3;

/// In cells: facets are in order only to within one, and a thin wall counts from one away.
const SLACK: f32 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

/// A facet, its patch, and the solid that it bounds.
pub(crate) type Wall = (Facet, u32, u32);

#[derive(Clone, Copy, Default)]
struct Batch {
    centre: [[f32; LANES]; 3],
    normal: [[f32; LANES]; 3],
    solid: [u32; LANES],
}

fn batched(walls: &[Wall]) -> Vec<Batch> {
    let mut batches = vec![Batch::default(); walls.len().div_ceil(LANES)];
    for (i, (facet, _, solid)) in walls.iter().enumerate() {
        let batch = &mut batches[i / LANES];
        for axis in 0..3 {
            (batch.centre[axis][i % LANES], batch.normal[axis][i % LANES]) =
                (facet.centre[axis], facet.normal[axis]);
        }
        batch.solid[i % LANES] = *solid;
    }
    batches
}

/// For each of the `touching` walls, its ball and the patch that stops it. An open sheet has no inside, and
/// its balls are points.
pub(crate) fn inscribe(touching: &[Wall], walls: &[Wall]) -> Vec<(Ball, Option<u32>)> {
    let batches = batched(walls);
    // A ball that has escaped through an opening is no use.
    let bounds = flexure_geometry::Bounds::around(walls.iter().map(|wall| wall.0.centre.as_dvec3()));
    let is_within =
        |centre: Vec3, radius: f32| bounds.contains(centre.as_dvec3(), f64::from(0.5 - 0.3 * radius));
    let ball = |&(Facet { centre: p, normal: n, .. }, _, solid): &Wall| {
        let (curvature, wall) = vectorised(
            #[inline(always)]
            || tightest(&batches, p, n, solid),
        );
        match 0.5 / curvature {
            radius if is_within(p - n * radius, radius) => {
                (Ball { centre: p - n * radius, radius }, Some(walls[wall].1))
            }
            _ => (Ball { centre: p, radius: 0.0 }, None),
        }
    };
    touching.par_iter().map(ball).collect()
}

/// The largest 1 / diameter, and the wall that gives it.
#[inline(always)]
fn tightest(batches: &[Batch], p: Vec3, n: Vec3, solid: u32) -> (f32, usize) {
    let (mut best, mut found) = ([0.0f32; LANES], [0u32; LANES]);
    let own = batches.partition_point(|batch| batch.centre[0][0] < p.x);
    let (mut left, mut right, mut reach) = (own, own, f32::INFINITY);
    for step in 0.. {
        let is_near =
            |index: usize| batches.get(index).is_some_and(|batch| (batch.centre[0][0] - p.x).abs() <= reach);
        // A batch starts at its least x, so on the left it is the one after that shows how far it is.
        let (has_left, has_right) = (left > 0 && (left == own || is_near(left)), is_near(right));
        let index = match (has_left, has_right) {
            (false, false) => break,
            _ if has_left && (step % 2 == 0 || !has_right) => {
                left -= 1;
                left
            }
            _ => {
                right += 1;
                right - 1
            }
        };
        if step % 16 == 15 {
            reach = best.into_iter().fold(0.0, f32::max).recip() + SLACK;
        }
        let (Batch { centre: [x, y, z], normal: [a, b, c], solid: solids }, index) =
            (&batches[index], index as u32);
        for i in 0..LANES {
            let (dx, dy, dz) = (x[i] - p.x, y[i] - p.y, z[i] - p.z);
            let (depth, square) = (-(dx * n.x + dy * n.y + dz * n.z), dx * dx + dy * dy + dz * dz);
            // The far side of a wall thinner than a cell is a plane, wherever its sample lies.
            let thin = (square < 1.0) & (a[i] * n.x + b[i] * n.y + c[i] * n.z < -0.7);
            let faces_away = a[i] * dx + b[i] * dy + c[i] * dz > 0.0;
            let counts =
                (solids[i] == solid) & faces_away & (thin | (depth * depth > GRAZING * GRAZING * square));
            let curvature = depth / if thin { depth * depth } else { square };
            let better = counts & (curvature > best[i]);
            best[i] = if better { curvature } else { best[i] };
            found[i] = if better { index } else { found[i] };
        }
    }
    let lane = (0..LANES).fold(0, |most, i| if best[i] > best[most] { i } else { most });
    (best[lane], found[lane] as usize * LANES + lane)
}

#[test]
fn the_search_finds_what_trying_every_batch_does() {
    let wall = |i: u32| {
        let (x, angle) = ((i / 40) as f32 + (i as f32 * 0.37).fract(), i as f32 * 0.9);
        let normal = Vec3::new(0.0, angle.cos(), angle.sin());
        (Facet { centre: Vec3::X * x + normal * (6.0 + 4.0 * (x / 5.0).sin()), normal, area: 1.0 }, i, 0)
    };
    let walls = Vec::from_iter((0..3000).map(wall));
    let (touching, whole) = (Vec::from_iter(walls.iter().copied().step_by(31)), batched(&walls));
    for (facet, ..) in touching {
        let of = |batches: &[Batch]| tightest(batches, facet.centre, facet.normal, 0).0;
        assert_eq!(of(&whole), whole.chunks(1).map(of).fold(0.0, f32::max));
    }
}
