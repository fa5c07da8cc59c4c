//! Surfaces made from others: cut along slits, refined, or joined at seams.

use std::collections::HashMap;

use glam::DVec3;

use crate::{Assignment, Role, Sets, Surface};

/// A triangle, with the role of the side from each corner to the next.
type Marked = ([u32; 3], [Role; 3]);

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
            let is_halved = |edges: &[u32; 3]| edges.iter().any(|&edge| is_lone(&self.edges[edge as usize]));
            let parts = self.triangle_edges.iter().map(|edges| 1 + usize::from(is_halved(edges)));
            *face_of = face_of.iter().zip(parts).flat_map(|(&face, parts)| vec![face; parts]).collect();
            return self.halved(is_lone).slit(face_of);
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

    /// Cuts each triangle into four. New vertices come last.
    pub fn refined(&self) -> Self {
        self.halved(|_| true)
    }

    /// Halves some edges: of each triangle all, or at most one.
    fn halved(&self, chosen: impl Fn(&crate::Edge) -> bool) -> Self {
        let (mut positions, flat) = (self.positions.clone(), Role::from(Assignment::Flat));
        let middle = |edge: &crate::Edge| {
            chosen(edge).then(|| {
                let [a, b] = edge.ends.map(|end| positions[end as usize]);
                positions.push(a.midpoint(b));
                positions.len() as u32 - 1
            })
        };
        let middles: Vec<Option<u32>> = self.edges.iter().map(middle).collect();
        let mut marked = Vec::new();
        for ((corners, roles), edges) in self.marked().into_iter().zip(&self.triangle_edges) {
            match edges.map(|edge| middles[edge as usize]) {
                [Some(ab), Some(bc), Some(ca)] => {
                    let inner = [ab, bc, ca];
                    let corner = |i: usize| {
                        ([corners[i], inner[i], inner[(i + 2) % 3]], [roles[i], flat, roles[(i + 2) % 3]])
                    };
                    marked.extend([corner(0), corner(1), corner(2), (inner, [flat; 3])]);
                }
                some => match (0..3).find_map(|i| Some((i, some[i]?))) {
                    None => marked.push((corners, roles)),
                    Some((i, middle)) => {
                        let ([a, b, c], [ab, bc, ca]) =
                            ([0, 1, 2].map(|k| corners[(i + k) % 3]), [0, 1, 2].map(|k| roles[(i + k) % 3]));
                        marked.extend([([a, middle, c], [ab, flat, ca]), ([middle, b, c], [ab, bc, flat])]);
                    }
                },
            }
        }
        self.rebuilt(positions, &marked)
    }

    /// Puts each vertex's leader in its place. Border edges that meet take the `role`. Gives `None` if a
    /// triangle collapses, or an edge gets a third triangle or two that face opposite ways.
    pub fn joined(&self, leaders: &[u32], role: Role) -> Option<Self> {
        let mut marked = self.marked();
        marked
            .iter_mut()
            .flat_map(|(corners, _)| corners)
            .for_each(|corner| *corner = leaders[*corner as usize]);
        let mut sides: Vec<[u32; 2]> =
            marked.iter().flat_map(|&([a, b, c], _)| [[a, b], [b, c], [c, a]]).collect();
        sides.sort_unstable();
        if sides.windows(2).any(|pair| pair[0] == pair[1]) || sides.iter().any(|[a, b]| a == b) {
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
