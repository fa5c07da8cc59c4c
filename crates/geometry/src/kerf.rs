//! Giving slits a width.

use glam::DVec3;

use crate::{Assignment, Surface, first_at_same_place};

impl Surface {
    /// Moves each vertex that is at the same place as another back into its own triangles, by a thousandth of
    /// their width or by `most`, whichever is less. It goes along a crease or a border if it can, to keep that
    /// straight. Returns the farthest move.
    pub fn part_lips(&mut self, most: f64) -> f64 {
        let borders =
            Vec::from_iter(self.edges.iter().filter(|edge| edge.wings.is_none()).map(|edge| edge.ends));
        let mut rim = borders.as_flattened().to_vec();
        rim.sort_unstable();
        rim.dedup();
        let at = |vertex: u32| self.positions[vertex as usize];
        let (mut is_twin, mut places) = (vec![false; self.positions.len()], vec![0; self.positions.len()]);
        for (&vertex, first) in
            rim.iter().zip(first_at_same_place(&Vec::from_iter(rim.iter().map(|&v| at(v)))))
        {
            places[vertex as usize] = first;
            if rim[first as usize] != vertex {
                (is_twin[vertex as usize], is_twin[rim[first as usize] as usize]) = (true, true);
            }
        }
        if !is_twin.contains(&true) {
            return 0.0;
        }
        let placed = |ends: [u32; 2]| {
            let [a, b] = ends.map(|end| places[end as usize]);
            [a.min(b), a.max(b)]
        };
        let mut lines = Vec::from_iter(borders.iter().map(|&ends| placed(ends)));
        lines.sort_unstable();
        let is_lip =
            |ends| lines.get(lines.partition_point(|&line| line < placed(ends)) + 1) == Some(&placed(ends));

        // For each vertex: the bisector of its triangles, and how far to go.
        let mut inward = vec![(DVec3::ZERO, most); self.positions.len()];
        for [a, b, c] in self.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]) {
            let (one, other, (sum, length)) = (at(b) - at(a), at(c) - at(a), &mut inward[a as usize]);
            *sum += (one.normalize() + other.normalize()).normalize_or_zero()
                * (one.angle_between(other) / 2.0).sin();
            *length = length.min(1e-3 * one.cross(other).length() / one.distance(other));
        }
        let mut moves =
            Vec::from_iter(inward.iter().map(|&(sum, length)| (0.5, sum.normalize_or_zero() * length)));
        for edge in self.edges.iter().filter(|edge| edge.role.assignment != Assignment::Flat) {
            for [from, to] in [edge.ends, [edge.ends[1], edge.ends[0]]] {
                let ((sum, length), along) = (inward[from as usize], (at(to) - at(from)).normalize());
                let agreement = along.dot(sum.normalize_or_zero());
                if agreement > moves[from as usize].0 && (edge.wings.is_some() || !is_lip(edge.ends)) {
                    moves[from as usize] = (agreement, along * length);
                }
            }
        }
        let twins = self.positions.iter_mut().zip(moves).zip(is_twin).filter(|&(_, is_twin)| is_twin);
        twins.fold(0.0, |farthest, ((position, (_, shift)), _)| {
            *position += shift;
            shift.length().max(farthest)
        })
    }
}
