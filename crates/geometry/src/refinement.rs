//! A surface that is cut finer and finer, and knows where on the first one each vertex lies.

use std::collections::{BTreeMap, BTreeSet};

use crate::remesh::Split;
use crate::{Surface, reached};

/// The vertex, the edge or the triangle of a coarse surface that a point lies on. It lists the corners in order, and
/// repeats the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Carrier(pub [u32; 3]);

impl Carrier {
    /// From its corners in any order, of which any may repeat.
    pub fn new(corners: [u32; 3]) -> Self {
        corners.into_iter().fold(Self([corners[0]; 3]), |own, corner| own.between(Self([corner; 3])))
    }

    /// Its ends, if it is an edge.
    pub fn edge(self) -> Option<[u32; 2]> {
        let [a, b, c] = self.0;
        (a != b && b == c).then_some([a, b])
    }

    /// That of a point between two others.
    pub fn between(self, other: Self) -> Self {
        let all = || self.0.into_iter().chain(other.0);
        let (least, most) = (self.0[0].min(other.0[0]), self.0[2].max(other.0[2]));
        Self([least, all().filter(|&own| own > least).min().unwrap_or(most), most])
    }
}

/// A fine surface on a coarse one, whose vertices are its first.
#[derive(Clone, Debug)]
pub struct Refinement {
    /// The fine one.
    pub surface: Surface,
    /// Of each of its vertices.
    pub carriers: Vec<Carrier>,
}

impl From<Surface> for Refinement {
    fn from(surface: Surface) -> Self {
        Self { carriers: (0..surface.positions.len() as u32).map(|own| Carrier([own; 3])).collect(), surface }
    }
}

impl Refinement {
    fn after(&self, Split { surface, parents, origins }: Split) -> (Self, Vec<u32>) {
        let carrier = |&[a, b]: &[u32; 2]| self.carriers[a as usize].between(self.carriers[b as usize]);
        let carriers = self.carriers.iter().copied().chain(origins.iter().map(carrier)).collect();
        (Self { surface, carriers }, parents)
    }

    /// As [`Surface::refined`].
    pub fn refined(&self) -> Self {
        self.after(self.surface.quartered()).0
    }

    /// Halves the longest side of each `chosen` triangle, and of every triangle that a halved edge is in, so that no
    /// angle falls below half of the least at the start (Rivara 1984). Borders between the coarse vertices that `seams`
    /// pair are cut alike. Also gives the triangle that each new one came from.
    pub fn bisected(&self, chosen: impl Fn(usize) -> bool, seams: &[[u32; 2]]) -> (Self, Vec<u32>) {
        let surface = &self.surface;
        let longest = |edges: &[u32; 3]| edges.iter().copied().max_by_key(|&edge| surface.rank(edge));
        let longest = Vec::from_iter(surface.triangle_edges.iter().filter_map(longest));
        // Each edge, with one that must be halved if it is.
        let sides = surface.triangle_edges.iter().zip(&longest);
        let mut needs = Vec::from_iter(sides.flat_map(|(edges, &longest)| edges.map(|edge| [edge, longest])));
        let at_junctions =
            surface.junctions().flat_map(|line| (line.start + 1..line.end).map(|i| [i - 1, i]));
        for [a, b] in at_junctions.chain(self.twin_edges(seams)).map(|pair| pair.map(|edge| edge as u32)) {
            needs.extend([[a, b], [b, a]]);
        }
        let first = (0..longest.len()).filter(|&i| chosen(i)).map(|i| longest[i]).collect();
        let is_halved = reached(surface.edges.len(), needs, first);
        self.after(surface.split(|edge| is_halved[edge].then_some(0.5)))
    }

    /// The vertices along each border of the coarse surface, from its lower end, and with its ends.
    fn borders(&self) -> BTreeMap<[u32; 2], Vec<u32>> {
        let (mut borders, positions) = (BTreeMap::<_, Vec<u32>>::new(), &self.surface.positions);
        for edge in self.surface.edges.iter().filter(|edge| edge.wings.is_none()) {
            let [a, b] = edge.ends.map(|end| self.carriers[end as usize]);
            a.between(b)
                .edge()
                .into_iter()
                .for_each(|ends| borders.entry(ends).or_default().extend(edge.ends));
        }
        for (&[start, _], along) in &mut borders {
            along.sort_by_key(|&own| positions[own as usize].distance(positions[start as usize]).to_bits());
            along.dedup();
        }
        borders
    }

    /// The runs of vertices along each two borders whose ends `pairs` match.
    fn twin_borders(&self, pairs: &[[u32; 2]]) -> Vec<Vec<[u32; 2]>> {
        let borders = if pairs.is_empty() { BTreeMap::new() } else { self.borders() };
        let pairs = BTreeSet::from_iter(pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]));
        let twins = |own: u32| pairs.range([own, 0]..=[own, u32::MAX]).map(|pair| pair[1]).chain([own]);
        let mut runs = Vec::new();
        for (&[a, b], along) in &borders {
            for [c, d] in twins(a).flat_map(|c| twins(b).map(move |d| [c, d])) {
                let ends = [c.min(d), c.max(d)];
                let Some(mut other) = borders.get(&ends).filter(|_| ends > [a, b]).cloned() else { continue };
                if c > d {
                    other.reverse();
                }
                runs.push(along.iter().zip(other).map(|(&own, other)| [own, other]).collect());
            }
        }
        runs
    }

    fn twin_edges(&self, pairs: &[[u32; 2]]) -> Vec<[usize; 2]> {
        let edges = |two: &[[u32; 2]]| {
            let [one, other] = [0, 1].map(|side| self.surface.find_edge([two[0][side], two[1][side]]));
            Some([one?, other?])
        };
        self.twin_borders(pairs).iter().flat_map(|run| run.windows(2).filter_map(edges)).collect()
    }

    /// Some pairs of coarse vertices, and then those of the fine ones on the borders between them.
    pub fn matched(&self, pairs: &[[u32; 2]]) -> Vec<[u32; 2]> {
        let runs = self.twin_borders(pairs);
        pairs.iter().chain(runs.iter().flat_map(|run| &run[1..run.len() - 1])).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::Mesh;

    #[test]
    fn bisection_keeps_a_surface_whole_and_its_seam_matched() {
        let positions = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 1.0, 0.0], [0.0, 1.0, 0.0]].map(DVec3::from);
        let mesh =
            Mesh { positions: positions.into(), faces: [[0, 1, 2, 3]].iter().collect(), ..Mesh::default() };
        let (mut fine, seam) = (Refinement::from(Surface::new(&mesh, 0.1).unwrap().0), [[0, 1], [3, 2]]);
        for _ in 0..12 {
            fine = fine.bisected(|triangle| fine.surface.triangles[triangle].contains(&0), &seam).0;
        }
        let (Surface { positions, edges, .. }, pairs) = (&fine.surface, fine.matched(&seam));
        let outline: f64 =
            edges.iter().filter(|edge| edge.wings.is_none()).map(|edge| edge.length(positions)).sum();
        assert_eq!(outline, 8.0);
        assert_eq!(pairs.len(), positions.iter().filter(|point| point.x == 0.0).count());
        assert!(pairs.len() > 5);
        assert!(
            pairs
                .iter()
                .all(|&[a, b]| (positions[a as usize] - positions[b as usize]).abs() == DVec3::X * 3.0)
        );
        for (point, carrier) in positions.iter().zip(&fine.carriers).skip(4) {
            assert_eq!(point.y == 0.0, carrier.edge() == Some([0, 1]));
        }
    }
}
