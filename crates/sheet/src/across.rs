//! Which neighbours of a vertex face each other across it.

use flexure_geometry::Surface;

/// Directions within this many radians are equally opposite, so that no numbering decides a tie.
const TIE: f64 = 1e-3;

/// Around each inner vertex, pairs every neighbour with the one nearest to half way round, measured
/// along the sheet. Pairs that an edge or a bending spring joins already are left out.
pub(crate) fn opposite_neighbours(surface: &Surface) -> Vec<[u32; 2]> {
    let mut corners: Vec<[u32; 3]> =
        surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).collect();
    corners.sort_unstable();
    let mut pairs = Vec::new();
    for fan in corners.chunk_by(|a, b| a[0] == b[0]) {
        let Some((ring, total)) = ring(surface, fan) else { continue };
        let count = ring.len();
        for (i, &(vertex, angle)) in ring.iter().enumerate() {
            let opposite = (angle + total / 2.0) % total;
            let after = ring.partition_point(|&(_, angle)| angle < opposite);
            let miss = |j: usize| (ring[j].1 - opposite).abs().min(total - (ring[j].1 - opposite).abs());
            let candidates = [after % count, (after + count - 1) % count];
            let least = miss(candidates[0]).min(miss(candidates[1]));
            for j in candidates.into_iter().filter(|&j| miss(j) <= least + TIE) {
                if i.abs_diff(j).min(count - i.abs_diff(j)) > 2 {
                    pairs.push([vertex.min(ring[j].0), vertex.max(ring[j].0)]);
                }
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// The neighbours in order, each with the angle up to it, and the whole angle; `None` on the border.
fn ring(surface: &Surface, fan: &[[u32; 3]]) -> Option<(Vec<(u32, f64)>, f64)> {
    let spoke = |vertex: u32| surface.positions[vertex as usize] - surface.positions[fan[0][0] as usize];
    let (mut ring, mut angle, mut vertex) = (Vec::new(), 0.0, fan[0][1]);
    while ring.len() < fan.len() {
        ring.push((vertex, angle));
        let next = fan[fan.binary_search_by_key(&vertex, |corner| corner[1]).ok()?][2];
        angle += spoke(vertex).angle_between(spoke(next));
        vertex = next;
        if vertex == fan[0][1] {
            return Some((ring, angle));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use flexure_pattern::{Generator, Waterbomb};

    #[test]
    fn a_base_is_crossed_along_its_three_lines() {
        // A E B / O / C F D, row by row.
        let base = Waterbomb { rows: 1, columns: 1.0, angle: 50.0, ..Waterbomb::default() };
        let (surface, _) = Surface::new(&Generator::Waterbomb(base).mesh().unwrap().0, 0.0).unwrap();
        assert_eq!(opposite_neighbours(&surface), [[0, 6], [1, 5], [2, 4]]);
    }
}
