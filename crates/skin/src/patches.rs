//! Cutting a surface into patches: its connected pieces within each cell of a grid.
//!
//! Two fingers that share a cell are different patches, so nothing later can leak between them.

use std::collections::HashMap;

use flexure_geometry::Sets;
use glam::{IVec3, Vec3};

/// The spacing of samples inside a large triangle, in cells.
const SPACING: f32 = 0.6;
/// A cell with more patches than this holds crumbs, such as loose triangles, and they are merged.
const CROWD: usize = 8;

/// The part of a patch that faces one of the six ways, so that a thin limb keeps its opposite sides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facet {
    pub centre: Vec3,
    /// The mean unit normal.
    pub normal: Vec3,
    pub area: f32,
}

/// All lengths are in cells.
pub(crate) struct Patches {
    pub cells: Vec<IVec3>,
    /// Those with no area are unused.
    pub facets: Vec<[Facet; 6]>,
    /// Pairs that the surface joins, which lie in cells that touch.
    pub links: Vec<[u32; 2]>,
    /// Each vertex's patch; `u32::MAX` for one in no triangle.
    pub of_vertex: Vec<u32>,
}

pub(crate) fn cell_of(point: Vec3) -> IVec3 {
    point.as_ivec3()
}

/// The vertices, and further samples wherever triangles are larger than cells.
struct Samples {
    points: Vec<Vec3>,
    /// The first of the samples inside each long edge.
    on_edges: HashMap<[u32; 2], u32>,
    /// Pairs that the surface joins.
    pairs: Vec<[u32; 2]>,
    /// A sample, and its share of a large triangle's area, along the normal.
    shares: Vec<(u32, Vec3)>,
}

impl Samples {
    fn add_large(&mut self, triangle: [u32; 3]) {
        let corners = triangle.map(|vertex| self.points[vertex as usize]);
        let mut members: Vec<(u32, f32)> = Vec::new();
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let ends = [triangle[from].min(triangle[to]), triangle[from].max(triangle[to])];
            let [a, b] = ends.map(|end| self.points[end as usize]);
            let pieces = a.distance(b).ceil().max(1.0) as u32;
            let first = *self.on_edges.entry(ends).or_insert_with(|| {
                self.points.extend((1..pieces).map(|i| a.lerp(b, i as f32 / pieces as f32)));
                self.points.len() as u32 - (pieces - 1)
            });
            let weight = a.distance(b) / pieces as f32 * SPACING / 2.0;
            members.extend((first..first + pieces - 1).map(|sample| (sample, weight)));
            members.extend(ends.map(|end| (end, weight / 2.0)));
        }
        // Rows parallel to the longest side.
        let side = |i: usize| corners[(i + 1) % 3].distance(corners[(i + 2) % 3]);
        let apex = (0..3).fold(0, |best, i| if side(i) > side(best) { i } else { best });
        let [top, a, b] = [0, 1, 2].map(|i| corners[(apex + i) % 3]);
        let area = (a - top).cross(b - top) / 2.0;
        let rows = (2.0 * area.length() / side(apex) / SPACING).ceil() as u32;
        for height in (1..rows).map(|row| row as f32 / rows as f32) {
            let (from, to) = (a.lerp(top, height), b.lerp(top, height));
            let pieces = (from.distance(to) / SPACING).ceil() as u32;
            for i in 1..pieces {
                members.push((self.points.len() as u32, SPACING * SPACING));
                self.points.push(from.lerp(to, i as f32 / pieces as f32));
            }
        }
        let total: f32 = members.iter().map(|member| member.1).sum();
        self.shares.extend(members.iter().map(|&(sample, weight)| (sample, area * (weight / total))));

        // A triangle is convex, so all its samples in one cell, or in touching cells, are joined.
        let mut by_cell: Vec<([i32; 3], u32)> = members
            .iter()
            .map(|&(sample, _)| (cell_of(self.points[sample as usize]).to_array(), sample))
            .collect();
        by_cell.sort_unstable();
        self.pairs.extend(
            by_cell.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]),
        );
        by_cell.dedup_by_key(|entry| entry.0);
        for (i, &(cell, sample)) in by_cell.iter().enumerate() {
            for [x, y] in [[0, 0], [0, 1], [1, -1], [1, 0], [1, 1]] {
                let (low, high) =
                    ([cell[0] + x, cell[1] + y, cell[2] - 1], [cell[0] + x, cell[1] + y, cell[2] + 1]);
                let later = &by_cell[i + 1..];
                let near = later[later.partition_point(|entry| entry.0 < low)..]
                    .iter()
                    .take_while(|entry| entry.0 <= high);
                self.pairs.extend(near.map(|entry| [sample, entry.1]));
            }
        }
    }
}

impl Patches {
    /// The vertices must have positive coordinates.
    pub fn new(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Self {
        let is_small = |points: &[Vec3], triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)) <= 1.0
        };
        let count = vertices.len();
        let mut samples =
            Samples { points: vertices, on_edges: HashMap::new(), pairs: Vec::new(), shares: Vec::new() };
        for triangle in triangles {
            if !is_small(&samples.points, triangle) {
                samples.add_large(*triangle);
            }
        }
        let Samples { points, pairs, shares, .. } = &samples;
        let small = || triangles.iter().filter(|triangle| is_small(points, triangle));

        let cells: Vec<IVec3> = points.iter().map(|&point| cell_of(point)).collect();
        let (mut sets, mut used, mut crossing) =
            (Sets::new(points.len()), vec![false; points.len()], Vec::new());
        let mut join = |[a, b]: [u32; 2]| {
            (used[a as usize], used[b as usize]) = (true, true);
            if cells[a as usize] == cells[b as usize] { _ = sets.join(a, b) } else { crossing.push([a, b]) }
        };
        small().for_each(|&[a, b, c]| [[a, b], [b, c], [c, a]].into_iter().for_each(&mut join));
        pairs.iter().copied().for_each(&mut join);

        let leaders =
            (0..points.len() as u32).filter(|&sample| used[sample as usize] && sets.leader(sample) == sample);
        let mut leaders: Vec<([i32; 3], u32)> =
            leaders.map(|sample| (cells[sample as usize].to_array(), sample)).collect();
        leaders.sort_unstable();
        let (mut numbers, mut patch_cells) = (vec![u32::MAX; points.len()], Vec::new());
        for together in leaders.chunk_by(|a, b| a.0 == b.0) {
            for patch in together.chunks(if together.len() > CROWD { together.len() } else { 1 }) {
                patch.iter().for_each(|&(_, leader)| numbers[leader as usize] = patch_cells.len() as u32);
                patch_cells.push(IVec3::from(patch[0].0));
            }
        }
        let mut patch_of: Vec<u32> =
            sets.leaders().into_iter().map(|leader| numbers[leader as usize]).collect();

        let mut facets = vec![[Facet::default(); 6]; patch_cells.len()];
        let mut add = |sample: u32, area: Vec3| {
            // The floor lets a patch of triangles without area keep a position.
            let (axis, size) = (area.abs().max_position(), area.length().max(1e-12));
            let facet =
                &mut facets[patch_of[sample as usize] as usize][2 * axis + usize::from(area[axis] < 0.0)];
            (facet.centre, facet.normal, facet.area) =
                (facet.centre + points[sample as usize] * size, facet.normal + area, facet.area + size);
        };
        for triangle in small() {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            triangle.iter().for_each(|&vertex| add(vertex, (b - a).cross(c - a) / 6.0));
        }
        shares.iter().for_each(|&(sample, area)| add(sample, area));
        for facet in facets.as_flattened_mut().iter_mut().filter(|facet| facet.area > 0.0) {
            (facet.centre, facet.normal) = (facet.centre / facet.area, facet.normal.normalize_or_zero());
        }

        let mut neighbours: Vec<Vec<u32>> = vec![Vec::new(); patch_cells.len()];
        for [a, b] in crossing.into_iter().map(|pair| pair.map(|sample| patch_of[sample as usize])) {
            let list = &mut neighbours[a.min(b) as usize];
            if !list.contains(&a.max(b)) {
                list.push(a.max(b));
            }
        }
        let links =
            (0..).zip(neighbours).flat_map(|(a, list)| list.into_iter().map(move |b| [a, b])).collect();
        patch_of.truncate(count);
        Self { cells: patch_cells, facets, links, of_vertex: patch_of }
    }
}
