//! Joining vertices that a file has split.

use glam::DVec3;
use rayon::prelude::*;

use crate::{Mesh, Sets};

/// For each vertex, the first one at exactly its position.
pub fn first_at_same_place(positions: &[DVec3]) -> Vec<u32> {
    // Adding zero turns −0 into 0.
    let key = |&p: &DVec3| (p + 0.0).to_array().map(f64::to_bits);
    let mut order: Vec<([u64; 3], u32)> = positions.iter().map(key).zip(0..).collect();
    order.par_sort_unstable();
    let mut first = vec![0; positions.len()];
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        group.iter().for_each(|&(_, vertex)| first[vertex as usize] = group[0].1);
    }
    first
}

/// Closes the seams that exporters leave where texture coordinates or normals change: wherever
/// exactly two border edges coincide, their ends become one. Layers of paper that merely touch stay
/// apart. The faces are renumbered; the result gives the vertex that each one now follows.
pub fn weld_seams(mesh: &mut Mesh) -> Vec<u32> {
    let place = first_at_same_place(&mesh.positions);
    if place.iter().copied().eq(0..place.len() as u32) {
        return place;
    }
    let sides = mesh.faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
    let oriented = sides.map(|(&a, &b)| if place[a as usize] < place[b as usize] { [a, b] } else { [b, a] });
    let mut sides: Vec<_> = oriented.map(|ends| (ends.map(|end| place[end as usize]), ends)).collect();
    sides.par_sort_unstable();
    let borders: Vec<_> =
        sides.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0]).collect();

    let mut sets = Sets::new(place.len());
    for coincident in borders.chunk_by(|a, b| a.0 == b.0) {
        if let [(_, one), (_, other)] = *coincident {
            one.into_iter().zip(other).for_each(|(a, b)| _ = sets.join(a, b));
        }
    }
    let leaders = sets.leaders();
    mesh.faces.corners_mut().iter_mut().for_each(|corner| *corner = leaders[*corner as usize]);
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mesh(points: &[[f64; 2]], faces: &[[u32; 3]]) -> Mesh {
        let positions = points.iter().map(|&[x, y]| DVec3::new(x, y, 0.0)).collect();
        Mesh { positions, faces: faces.iter().collect(), ..Mesh::default() }
    }

    #[test]
    fn a_split_edge_is_closed() {
        let points = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [-0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
        let mut split = mesh(&points, &[[0, 1, 2], [3, 4, 5]]);
        assert_eq!(weld_seams(&mut split), [0, 1, 2, 2, 1, 5]);
        assert_eq!(split.faces.corners(), [0, 1, 2, 2, 1, 5]);
    }

    #[test]
    fn corners_that_only_touch_stay_apart() {
        let points = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [-1.0, 0.0], [0.0, -1.0]];
        assert_eq!(weld_seams(&mut mesh(&points, &[[0, 1, 2], [3, 4, 5]])), [0, 1, 2, 3, 4, 5]);
    }
}
