//! Lids for a mesh's holes, such as a pipe's open ends. A ray that went in by one and out by another would miss the inside.

use std::collections::BTreeMap;

use flexure_geometry::Sets;
use glam::DVec3;
use rayon::prelude::*;

/// A part whose lids would have more than this share of its own area is a sheet, and stays open. A hemisphere's has a half.
const WIDEST: f64 = 0.6;

/// The edges that are gone along more often one way than the other, in that way.
fn rims(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let key =
        |(a, b): (u32, u32)| (u64::from(a.min(b)) << 32 | u64::from(a.max(b)), if a < b { 1 } else { -1 });
    let mut edges = Vec::from_iter(triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).map(key));
    edges.par_sort_unstable_by_key(|own| own.0);
    let unpaired = |alike: &[(u64, i32)]| {
        let (excess, [a, b]) = (
            alike.iter().map(|own| own.1).sum::<i32>(),
            [alike[0].0 >> 32, alike[0].0].map(|own| own as u32),
        );
        std::iter::repeat_n(if excess > 0 { [a, b] } else { [b, a] }, excess.unsigned_abs() as usize)
    };
    edges.chunk_by(|a, b| a.0 == b.0).flat_map(unpaired).collect()
}

/// The mesh, with a fan of triangles from the middle of each hole.
pub(crate) fn closed(mut positions: Vec<DVec3>, triangles: &[[u32; 3]]) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let (rims, mut sets) = (rims(triangles), Sets::new(positions.len()));
    rims.iter().for_each(|&[a, b]| _ = sets.join(a, b));
    let (holes, mut edges_of) = (sets.leaders(), BTreeMap::<u32, Vec<[u32; 2]>>::new());
    rims.iter().for_each(|&edge| edges_of.entry(holes[edge[0] as usize]).or_default().push(edge));
    let mut lids = Vec::new();
    for edges in edges_of.values() {
        let middle = edges.iter().map(|edge| positions[edge[0] as usize]).sum::<DVec3>() / edges.len() as f64;
        lids.extend(edges.iter().map(|&[a, b]| [b, a, positions.len() as u32]));
        positions.push(middle);
    }
    if !lids.is_empty() {
        let (mut sets, mut room) = (Sets::new(positions.len()), vec![0.0; positions.len()]);
        triangles.iter().for_each(|&[a, b, c]| _ = (sets.join(a, b), sets.join(a, c)));
        let parts = sets.leaders();
        for (some, share) in [(triangles, WIDEST), (&lids[..], -1.0)] {
            for triangle in some {
                let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
                room[parts[triangle[0] as usize] as usize] += share * (b - a).cross(c - a).length();
            }
        }
        lids.retain(|lid| room[parts[lid[0] as usize] as usize] > 0.0);
    }
    (positions, [triangles, &lids].concat())
}
