//! The largest ball inside the shape that touches each patch.
//!
//! A ball that touches p from inside, along −n, reaches a point q at the radius |q − p|² / 2 n·(p − q).
//! The least of those over all facets is the answer. Trying them all in SIMD beats a search tree here,
//! because a ball's centre is about equally far from many points.

use flexure_solver::vectorised;
use glam::Vec3;
use rayon::prelude::*;

use crate::patches::Facet;

const LANES: usize = 16;
/// Points seen at a sine below this from the tangent plane are the patch's own surface, and its noise.
const GRAZING: f32 = 0.3;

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

/// For each of the `touching` walls, its ball and the patch that stops it. An open sheet has no inside, and
/// its balls are points.
pub(crate) fn inscribe(touching: &[Wall], walls: &[Wall]) -> Vec<(Ball, Option<u32>)> {
    let mut batches = vec![Batch::default(); walls.len().div_ceil(LANES)];
    for (i, (facet, _, solid)) in walls.iter().enumerate() {
        let batch = &mut batches[i / LANES];
        for axis in 0..3 {
            (batch.centre[axis][i % LANES], batch.normal[axis][i % LANES]) =
                (facet.centre[axis], facet.normal[axis]);
        }
        batch.solid[i % LANES] = *solid;
    }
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
    for (index, Batch { centre: [x, y, z], normal: [a, b, c], solid: solids }) in (0..).zip(batches) {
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
