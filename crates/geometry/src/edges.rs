//! Finding which triangles share each edge.

/// One side of a triangle, from its corner `side % 3` to the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Side {
    /// The vertices, the lower first.
    pub ends: [u32; 2],
    /// Three times the triangle, plus the corner.
    pub side: u32,
}

impl Side {
    pub fn triangle(self) -> usize {
        self.side as usize / 3
    }

    /// Its start, its end, and the corner that it faces.
    pub fn corners(self, triangles: &[[u32; 3]]) -> [u32; 3] {
        [0, 1, 2].map(|i| triangles[self.triangle()][(self.side as usize + i) % 3])
    }
}

/// All sides, ordered by their ends, so that those of one edge are neighbours.
pub(crate) fn sorted_sides(vertices: usize, triangles: &[[u32; 3]]) -> Vec<Side> {
    let ends =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|[a, b]| [a.min(b), a.max(b)]);
    let mut next = vec![0; vertices + 1];
    ends.clone().for_each(|[low, _]| next[low as usize + 1] += 1);
    (0..vertices).for_each(|vertex| next[vertex + 1] += next[vertex]);
    let mut sides = vec![Side::default(); 3 * triangles.len()];
    for (side, ends) in (0..).zip(ends) {
        sides[next[ends[0] as usize]] = Side { ends, side };
        next[ends[0] as usize] += 1;
    }
    for group in sides.chunk_by_mut(|a, b| a.ends[0] == b.ends[0]) {
        group.sort_unstable_by_key(|side| (side.ends[1], side.side));
    }
    sides
}

/// The sides of each edge.
pub(crate) fn by_edge(sides: &[Side]) -> impl Iterator<Item = &[Side]> {
    sides.chunk_by(|a, b| a.ends == b.ends)
}
