//! Surfaces made from others: cut along slits, split, or joined at seams.

use std::collections::HashMap;

use glam::DVec3;

use crate::{Assignment, Role, Sets, Surface};

/// A triangle, with the role of the side from each corner to the next.
type Marked = ([u32; 3], [Role; 3]);

/// A surface with some edges or triangles cut. New vertices come last.
pub struct Split {
    /// The result.
    pub surface: Surface,
    /// The triangle that each of its own came from.
    pub parents: Vec<u32>,
    /// The ends of the edge that each new vertex is on.
    pub origins: Vec<[u32; 2]>,
}

impl Surface {
    fn marked(&self) -> Vec<Marked> {
        let roles = self.triangle_edges.iter().map(|edges| edges.map(|edge| self.edges[edge as usize].role));
        self.triangles.iter().copied().zip(roles).collect()
    }

    fn rebuilt(&self, positions: Vec<DVec3>, marked: &[Marked]) -> Self {
        let triangles = marked.iter().map(|(corners, _)| *corners).collect();
        let mut surface = Self::of_triangles(positions, triangles, self.groups.clone());
        for (edges, (_, roles)) in surface.triangle_edges.iter().zip(marked) {
            for (&edge, &role) in edges.iter().zip(roles) {
                surface.edges[edge as usize].role = role;
            }
        }
        surface
    }

    /// Opens the border edges that have a triangle on each side. New vertices come last. `face_of` has a number
    /// for each triangle, which its halves keep.
    pub(crate) fn slit(&self, face_of: &mut Vec<u32>) -> Option<Self> {
        let is_slit = |edge: &crate::Edge| edge.wings.is_some() && edge.role.assignment == Assignment::Border;
        self.edges.iter().find(|edge| is_slit(edge))?;
        let mut borders = vec![0; self.positions.len()];
        for edge in self.edges.iter().filter(|edge| edge.role.assignment == Assignment::Border) {
            edge.ends.iter().for_each(|&end| borders[end as usize] += 1);
        }
        // A slit of one edge has no vertex to part, so it gets one.
        let is_lone =
            |edge: &crate::Edge| is_slit(edge) && edge.ends.iter().all(|&end| borders[end as usize] == 1);
        if self.edges.iter().any(is_lone) {
            let Split { surface, parents, .. } = self.split(|edge| is_lone(&self.edges[edge]).then_some(0.5));
            *face_of = parents.iter().map(|&parent| face_of[parent as usize]).collect();
            return surface.slit(face_of);
        }

        // Corners stay one vertex if the triangles between them are not parted by a slit.
        let (mut fans, mut seen) = (Sets::new(3 * self.triangles.len()), vec![None; self.edges.len()]);
        let mut on_slit = vec![false; self.positions.len()];
        for (side, &edge) in (0_u32..).zip(self.triangle_edges.as_flattened()) {
            let mut corners = [side, side - side % 3 + (side + 1) % 3];
            corners.sort_by_key(|&corner| self.triangles.as_flattened()[corner as usize]);
            if is_slit(&self.edges[edge as usize]) {
                self.edges[edge as usize].ends.iter().for_each(|&end| on_slit[end as usize] = true);
            } else if let Some(other) = seen[edge as usize].replace(corners) {
                corners.into_iter().zip(other).for_each(|(a, b)| _ = fans.join(a, b));
            }
        }
        let (mut positions, mut marked) = (self.positions.clone(), self.marked());
        let (mut of_fan, mut taken) = (HashMap::new(), vec![false; positions.len()]);
        for (corner, vertex) in (0..).zip(marked.iter_mut().flat_map(|(corners, _)| corners)) {
            let own = *vertex as usize;
            if on_slit[own] {
                *vertex = *of_fan.entry(fans.leader(corner)).or_insert_with(|| {
                    if !std::mem::replace(&mut taken[own], true) {
                        return own as u32;
                    }
                    positions.push(positions[own]);
                    positions.len() as u32 - 1
                });
            }
        }
        Some(self.rebuilt(positions, &marked))
    }

    /// Cuts each triangle into four, which follow each other: one from each corner, and then the inner one.
    pub fn refined(&self) -> Self {
        self.quartered().surface
    }

    pub(crate) fn quartered(&self) -> Split {
        let (positions, origins, middles) = self.with_points(|_| Some(0.5));
        let (mut marked, flat) = (Vec::new(), Role::from(Assignment::Flat));
        for ((corners, roles), edges) in self.marked().into_iter().zip(&self.triangle_edges) {
            let inner = edges.map(|edge| middles[edge as usize].unwrap_or_default());
            let corner =
                |i: usize| ([corners[i], inner[i], inner[(i + 2) % 3]], [roles[i], flat, roles[(i + 2) % 3]]);
            marked.extend([corner(0), corner(1), corner(2), (inner, [flat; 3])]);
        }
        let parents = (0..marked.len() as u32).map(|quarter| quarter / 4).collect();
        Split { surface: self.rebuilt(positions, &marked), parents, origins }
    }

    /// Cuts some edges, each at a share of the way from its first end, and joins those points to the corners across.
    /// A triangle's longer sides are cut first.
    pub fn split(&self, share: impl Fn(usize) -> Option<f64>) -> Split {
        let (positions, origins, points) = self.with_points(share);
        let (mut marked, mut parents, flat) = (Vec::new(), Vec::new(), Role::from(Assignment::Flat));
        let mut pending = Vec::new();
        for (parent, (whole, edges)) in (0..).zip(self.marked().into_iter().zip(&self.triangle_edges)) {
            pending.push((whole, edges.map(|edge| points[edge as usize].map(|point| (edge, point)))));
            while let Some(((corners, roles), cuts)) = pending.pop() {
                let sides = (0..3).filter_map(|i| Some((i, cuts[i]?)));
                let Some((i, (_, point))) = sides.max_by_key(|&(_, (edge, _))| self.rank(edge)) else {
                    marked.push((corners, roles));
                    parents.push(parent);
                    continue;
                };
                let [j, k] = [(i + 1) % 3, (i + 2) % 3];
                pending.extend([
                    (([point, corners[j], corners[k]], [roles[i], roles[j], flat]), [None, cuts[j], None]),
                    (([corners[i], point, corners[k]], [roles[i], flat, roles[k]]), [None, None, cuts[k]]),
                ]);
            }
        }
        Split { surface: self.rebuilt(positions, &marked), parents, origins }
    }

    /// Orders edges by length. Those that rounding alone tells apart go by their numbers.
    pub(crate) fn rank(&self, edge: u32) -> (u64, u32) {
        let length = 1.234_567 * self.edges[edge as usize].length(&self.positions);
        (length.to_bits() >> 32, edge)
    }

    /// Its positions with a point on some edges, the ends around each of those, and each edge's point.
    fn with_points(
        &self,
        share: impl Fn(usize) -> Option<f64>,
    ) -> (Vec<DVec3>, Vec<[u32; 2]>, Vec<Option<u32>>) {
        let (mut positions, mut origins) = (self.positions.clone(), Vec::new());
        let point = |(i, edge): (usize, &crate::Edge)| {
            let (share, [a, b]) = (share(i)?, edge.ends.map(|end| positions[end as usize]));
            // The edges of a junction share theirs.
            if origins.last() != Some(&edge.ends) {
                positions.push(a * (1.0 - share) + b * share);
                origins.push(edge.ends);
            }
            Some(positions.len() as u32 - 1)
        };
        let points = self.edges.iter().enumerate().map(point).collect();
        (positions, origins, points)
    }

    /// Adds a vertex inside a triangle.
    pub fn pierced(&self, triangle: usize, point: DVec3) -> Self {
        let (mut marked, flat) = (self.marked(), Role::from(Assignment::Flat));
        let ((corners, roles), new) = (marked[triangle], self.positions.len() as u32);
        let third = |i: usize| ([corners[i], corners[(i + 1) % 3], new], [roles[i], flat, flat]);
        marked.splice(triangle..=triangle, [0, 1, 2].map(third));
        self.rebuilt([&self.positions[..], &[point]].concat(), &marked)
    }

    /// Puts each vertex's leader in its place. Border edges that meet take the `role`. Gives `None` if a
    /// triangle collapses, or an edge gets a third triangle or two that face opposite ways.
    pub fn joined(&self, leaders: &[u32], role: Role) -> Option<Self> {
        let mut marked = self.marked();
        marked
            .iter_mut()
            .flat_map(|(corners, _)| corners)
            .for_each(|corner| *corner = leaders[*corner as usize]);
        let sides = |corners: [u32; 3]| [0, 1, 2].map(|i| [corners[i], corners[(i + 1) % 3]]);
        let repeats = |mut sides: Vec<[u32; 2]>| {
            sides.sort_unstable();
            sides.windows(2).filter(|pair| pair[0] == pair[1]).count()
        };
        let joined = Vec::from_iter(marked.iter().flat_map(|&(corners, _)| sides(corners)));
        let before = repeats(self.triangles.iter().copied().flat_map(sides).collect());
        if joined.iter().any(|[a, b]| a == b) || repeats(joined) > before {
            return None;
        }
        let mut surface = self.rebuilt(self.positions.clone(), &marked);
        let met =
            |edge: &&mut crate::Edge| edge.wings.is_some() && edge.role.assignment == Assignment::Border;
        surface.edges.iter_mut().filter(met).for_each(|edge| edge.role = role);
        Some(surface)
    }

    /// Numbers the sets of triangles that are joined across the edges that `passes` allows. Gives each
    /// triangle's set, and how many there are.
    pub fn regions(&self, passes: impl Fn(&crate::Edge) -> bool) -> (Vec<u32>, usize) {
        let (mut sets, mut seen) = (Sets::new(self.triangles.len()), vec![None; self.edges.len()]);
        for (triangle, edges) in (0..).zip(&self.triangle_edges) {
            for &edge in edges.iter().filter(|&&edge| passes(&self.edges[edge as usize])) {
                sets.join(triangle, *seen[edge as usize].get_or_insert(triangle));
            }
        }
        sets.labels()
    }
}
