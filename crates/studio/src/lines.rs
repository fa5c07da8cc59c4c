//! A sheet's creases and borders as they were drawn, however many edges its mesh cuts each into.

use flexure::{Assignment, Surface};
use flexure_geometry::Sets;

/// The sine of the largest bend in a line that is straight. Drawings are read to about seven digits.
const STRAIGHT: f64 = 1e-5;

pub struct Lines {
    /// For each edge, the ends of the straight line that it is part of, the lower first.
    pub straights: Vec<[u32; 2]>,
    /// For each edge, the number of its whole line, which may curve on its way from one junction to the next.
    pub wholes: Vec<u32>,
    /// Whether each vertex is only a point along a crease.
    pub is_along: Vec<bool>,
}

impl Lines {
    pub fn of(Surface { edges, positions, .. }: &Surface) -> Self {
        let mut meeting = vec![Vec::new(); positions.len()];
        for (index, edge) in (0..).zip(edges).filter(|own| own.1.role.assignment != Assignment::Flat) {
            edge.ends.iter().for_each(|&end| meeting[end as usize].push(index));
        }
        let [mut straights, mut wholes] = [(); 2].map(|()| Sets::new(edges.len()));
        let [mut is_along, mut is_passed] = [(); 2].map(|()| vec![false; positions.len()]);
        for (vertex, meeting) in meeting.iter().enumerate() {
            let &[i, j] = &meeting[..] else { continue };
            let [one, other] = [i, j].map(|index: u32| edges[index as usize]);
            let [a, b] = [one, other].map(|edge| {
                edge.ends
                    .iter()
                    .map(|&end| positions[end as usize] - positions[vertex])
                    .sum::<glam::DVec3>()
                    .normalize()
            });
            if one.role.assignment == other.role.assignment {
                wholes.join(i, j);
                is_along[vertex] = one.role.assignment.is_crease();
            }
            if one.role == other.role && (a + b).length() < STRAIGHT {
                is_passed[vertex] = straights.join(i, j);
            }
        }
        let (leaders, mut ends) = (straights.leaders(), vec![[u32::MAX, 0]; edges.len()]);
        for (edge, &leader) in edges.iter().zip(&leaders) {
            let is_line = edge.role.assignment != Assignment::Flat;
            for end in edge.ends.into_iter().filter(|&end| !(is_line && is_passed[end as usize])) {
                let [low, high] = &mut ends[leader as usize];
                (*low, *high) = (end.min(*low), end.max(*high));
            }
        }
        let straights = leaders.iter().map(|&leader| ends[leader as usize]).collect();
        Self { straights, wholes: wholes.leaders(), is_along }
    }
}
