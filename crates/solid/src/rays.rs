//! What is inside a mesh, along rays through the cells' Gauss points.
//!
//! A ray is inside wherever it has crossed more faces one way than the other. So parts may overlap, or be inside out. A ray
//! that ends inside has gone through a hole, and says nothing.

use glam::DVec3;

use crate::grid::Grid;

/// Gauss's points from −1 to 1, with their weights.
pub(crate) const ORDER: usize = 6;
pub(crate) const GAUSS: [(f64, f64); ORDER] = [
    (-0.932_469_514_203_152, 0.171_324_492_379_170),
    (-0.661_209_386_466_265, 0.360_761_573_048_139),
    (-0.238_619_186_083_197, 0.467_913_934_572_691),
    (0.238_619_186_083_197, 0.467_913_934_572_691),
    (0.661_209_386_466_265, 0.360_761_573_048_139),
    (0.932_469_514_203_152, 0.171_324_492_379_170),
];
/// Parts are one across a gap of less than this share of the size.
const TOUCHING: f64 = 1e-5;

/// Where a ray crosses the surface.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    ray: [u32; 2],
    pub level: f64,
    /// Of unit length, as its triangle winds.
    pub normal: DVec3,
}

/// A stretch of a ray that is inside.
pub(crate) struct Span {
    /// Its place among the Gauss points along the next axis, and along the one after.
    pub ray: [u32; 2],
    pub ends: [Hit; 2],
}

/// All rays along one axis.
pub(crate) struct Rays {
    pub spans: Vec<Span>,
    /// Those that went through a hole.
    pub lost: Vec<[u32; 2]>,
}

/// The levels of all Gauss points along an axis.
pub(crate) fn levels(grid: &Grid, axis: usize) -> Vec<f64> {
    let within =
        |ends: &[f64]| GAUSS.map(|(at, _)| ends[0].midpoint(ends[1]) + at * (ends[1] - ends[0]) / 2.0);
    grid.planes[axis].windows(2).flat_map(within).collect()
}

impl Rays {
    pub fn new(grid: &Grid, positions: &[DVec3], triangles: &[[u32; 3]], axis: usize) -> Self {
        let across = [1, 2].map(|later| (axis + later) % 3);
        let (levels, mut hits) = (across.map(|own| levels(grid, own)), Vec::new());
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            let within = |i: usize| {
                let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(|own| own[across[i]]);
                levels[i].partition_point(|&own| own < low)..levels[i].partition_point(|&own| own <= high)
            };
            let rows = within(0);
            let columns = if rows.is_empty() { 0..0 } else { within(1) };
            for (i, j) in rows.flat_map(|i| columns.clone().map(move |j| (i, j))) {
                // Both triangles at an edge work out the same number for it, so a ray goes through just one.
                let side = |corner: usize| {
                    let ends = [1, 2].map(|later| triangle[(corner + later) % 3]);
                    let [from, to] =
                        [ends[0].min(ends[1]), ends[0].max(ends[1])].map(|own| positions[own as usize]);
                    let area = (to - from)[across[0]] * (levels[1][j] - from[across[1]])
                        - (to - from)[across[1]] * (levels[0][i] - from[across[0]]);
                    (area.abs(), (area >= 0.0) == (ends[0] < ends[1]))
                };
                let [(u, first), (v, second), (w, third)] = [0, 1, 2].map(side);
                if first == second && second == third && u + v + w > 0.0 {
                    let level = (a[axis] * u + b[axis] * v + c[axis] * w) / (u + v + w);
                    hits.push(Hit {
                        ray: [i as u32, j as u32],
                        level,
                        normal: (b - a).cross(c - a).normalize_or_zero(),
                    });
                }
            }
        }
        hits.sort_by(|a, b| a.ray.cmp(&b.ray).then(a.level.total_cmp(&b.level)));
        let (mut own, touching) = (Self { spans: Vec::new(), lost: Vec::new() }, TOUCHING * grid.size());
        let way = |hit: &Hit| if hit.normal[axis] > 0.0 { 1 } else { -1 };
        for hits in hits.chunk_by(|a, b| a.ray == b.ray) {
            // Through faces that each have two sides, it goes in and out by turns.
            let faces = hits.chunk_by(|a, b| b.level - a.level < touching);
            let sided = faces.clone().all(|own| own.iter().map(way).sum::<i32>() == 0).then(|| {
                Vec::from_iter(
                    faces
                        .zip([-1, 1].into_iter().cycle())
                        .flat_map(|(own, due)| own.iter().find(|hit| way(hit) == due))
                        .copied(),
                )
            });
            let (ray, hits) = (hits[0].ray, sided.as_deref().unwrap_or(hits));
            if hits.iter().map(way).sum::<i32>() != 0 {
                own.lost.push(ray);
                continue;
            }
            let mut winding = 0;
            for (i, &hit) in hits.iter().enumerate() {
                match own.spans.last_mut() {
                    Some(span) if winding != 0 || (i > 0 && hit.level - span.ends[1].level < touching) => {
                        span.ends[1] = hit
                    }
                    _ => own.spans.push(Span { ray: hit.ray, ends: [hit; 2] }),
                }
                winding += way(&hit);
            }
        }
        own
    }
}
