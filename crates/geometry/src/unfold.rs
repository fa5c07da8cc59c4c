//! Laying a surface flat.

use std::collections::VecDeque;

use glam::{DVec2, DVec3};

use crate::{Surface, plane_axes};

impl Surface {
    /// For each triangle, the angle from its first side to the x axis of the flat pattern, in radians. A folded surface
    /// is unrolled, and turned so that its x runs as nearly as it can along x in space; or else its y along y or z.
    pub fn bearings(&self) -> Vec<f64> {
        let flat = self.unfolded();
        let (pieces, count) = self.regions(|_| true);
        // The sum of each coordinate's gradient over each piece, by area.
        let mut sums = vec![[DVec2::ZERO; 3]; count];
        for ((corners, laid), &piece) in self.triangles.iter().zip(&flat).zip(&pieces) {
            for (i, &corner) in corners.iter().enumerate() {
                let rate = (laid[(i + 2) % 3] - laid[(i + 1) % 3]).perp();
                let own = sums[piece as usize].iter_mut().zip(self.positions[corner as usize].to_array());
                own.for_each(|(sum, coordinate)| *sum += rate * coordinate);
            }
        }
        let along = |[x, y, z]: [DVec2; 3]| {
            let up = if y.length() >= z.length() { y } else { z };
            if x.length() >= 0.5 * up.length() { x } else { -up.perp() }
        };
        let bearing = |(laid, &piece): (&[DVec2; 3], &u32)| {
            along(sums[piece as usize]).to_angle() - (laid[1] - laid[0]).to_angle()
        };
        flat.iter().zip(&pieces).map(bearing).collect()
    }

    /// Each triangle's corners in a plane, seen from the front. A flat surface stays as it is. Any other is
    /// unrolled from one triangle to the next, and so is cut wherever it cannot lie flat.
    pub fn unfolded(&self) -> Vec<[DVec2; 3]> {
        self.unfolded_between(&[])
    }

    /// The same, never crossing the edges that are marked as `cuts`.
    pub(crate) fn unfolded_between(&self, cuts: &[bool]) -> Vec<[DVec2; 3]> {
        let corners =
            |triangle: usize| self.triangles[triangle].map(|vertex| self.positions[vertex as usize]);
        let seen_from = |normal: DVec3, triangle: usize| {
            let [right, up] = plane_axes(normal);
            corners(triangle).map(|corner| DVec2::new(corner.dot(right), corner.dot(up)))
        };
        if let Some(front) = self.front() {
            return (0..self.triangles.len()).map(|triangle| seen_from(front, triangle)).collect();
        }
        let mut beside = vec![Vec::new(); self.edges.len()];
        self.triangle_edges
            .as_flattened()
            .iter()
            .enumerate()
            .for_each(|(side, &edge)| beside[edge as usize].push(side));
        let own = |triangle: usize| {
            let [a, b, c] = corners(triangle);
            seen_from((b - a).cross(c - a).normalize(), triangle)
        };
        let (mut flat, mut queue) = (vec![None::<[DVec2; 3]>; self.triangles.len()], VecDeque::new());
        for seed in 0..flat.len() {
            if flat[seed].is_none() {
                queue.push_back((seed, *flat[seed].insert(own(seed))));
            }
            while let Some((triangle, placed)) = queue.pop_front() {
                for (i, &edge) in self.triangle_edges[triangle].iter().enumerate() {
                    for &side in &beside[edge as usize] {
                        if flat[side / 3].is_none() && cuts.get(edge as usize) != Some(&true) {
                            // Neighbours run along their edge in opposite directions.
                            let (next, [from, to]) = (own(side / 3), [placed[(i + 1) % 3], placed[i]]);
                            let (start, end) = (next[side % 3], next[(side + 1) % 3]);
                            let (own, due) = (end - start, to - from);
                            let turn = DVec2::new(own.dot(due), own.perp_dot(due)).normalize();
                            let moved = next.map(|corner| from + turn.rotate(corner - start));
                            flat[side / 3] = Some(moved);
                            queue.push_back((side / 3, moved));
                        }
                    }
                }
            }
        }
        // Four times the angle of a border is the same for all sides of a rectangle.
        let flat = Vec::from_iter(flat.into_iter().flatten());
        let side = |side: usize| flat[side / 3][(side + 1) % 3] - flat[side / 3][side % 3];
        let borders = beside.iter().filter(|sides| sides.len() == 1).map(|sides| side(sides[0]));
        let lean = borders
            .map(|border| DVec2::from_angle(4.0 * border.to_angle()) * border.length())
            .sum::<DVec2>()
            .to_angle()
            / 4.0;
        flat.iter().map(|corners| corners.map(|corner| DVec2::from_angle(-lean).rotate(corner))).collect()
    }
}
