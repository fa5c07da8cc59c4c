//! The pieces of material in each cell. Two fingers in one cell are two pieces, so they move apart freely.
//!
//! Rays along all three axes are cut at the cells' faces. Two such cuts are of one piece if they share a Gauss point, or
//! if they go through a wall too thin to have those, and end side by side on its surface.

use std::collections::{BTreeMap, BTreeSet};

use flexure_geometry::Sets;
use glam::{DVec3, IVec3, UVec3};

use crate::element::Moments;
use crate::grid::Grid;
use crate::rays::{GAUSS, Hit, ORDER, Rays, levels};

/// Of a cell's side: a cut that is shorter is rounding. Of its volume: a piece that is smaller is left out.
const SHORTEST: f64 = 1e-5;
const SMALLEST: f64 = 1e-3;
/// Two places of the surface face each other if the cosine between their normals is below this.
const FACING: f64 = -0.2;

/// A small patch of a solid's surface.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// At rest.
    pub position: DVec3,
    /// In m².
    pub area: f64,
    /// As its triangle winds.
    pub(crate) normal: DVec3,
    pub(crate) element: u32,
}

pub(crate) struct Piece {
    pub cell: UVec3,
    pub moments: Moments,
    /// In the mesh's axes, with no element yet.
    pub samples: Vec<Sample>,
}

/// The part of a ray that is inside the mesh, and in one cell.
struct Cut {
    cell: UVec3,
    axis: usize,
    /// The Gauss points that it runs through, across that axis.
    ray: [usize; 2],
    /// In the cell's own coordinate, from −1 to 1.
    ends: [f64; 2],
    /// Where either is on the surface.
    hits: [Option<Hit>; 2],
}

impl Cut {
    /// Its place among all Gauss points, with that along its axis in its cell.
    fn point(&self, along: usize) -> IVec3 {
        let mut own = IVec3::ZERO;
        (0..3)
            .zip([along, self.ray[0], self.ray[1]])
            .for_each(|(i, place)| own[(self.axis + i) % 3] = place as i32);
        own + self.cell.as_ivec3() * ORDER as i32
    }

    fn weight(&self) -> f64 {
        GAUSS[self.ray[0]].1 * GAUSS[self.ray[1]].1
    }
}

/// The cuts, and those that go on from the one before.
fn cuts(grid: &Grid, rays: &[Rays]) -> (Vec<Cut>, Vec<[u32; 2]>) {
    let (mut cuts, mut links) = (Vec::<Cut>::new(), Vec::new());
    for (axis, span) in
        rays.iter().enumerate().flat_map(|(axis, own)| own.spans.iter().map(move |span| (axis, span)))
    {
        let (first, [from, to]) = (cuts.len(), span.ends.map(|hit| grid.place(axis, hit.level)));
        for place in from..=to {
            let [low, high] = [0, 1].map(|next| grid.planes[axis][(place + next) as usize]);
            let ends = span.ends.map(|hit| (2.0 * (hit.level - low) / (high - low) - 1.0).clamp(-1.0, 1.0));
            let mut cell = UVec3::splat(place);
            (0..2).for_each(|i| cell[(axis + 1 + i) % 3] = span.ray[i] / ORDER as u32);
            let ray = span.ray.map(|own| own as usize % ORDER);
            cuts.extend((ends[1] - ends[0] > SHORTEST).then_some(Cut {
                cell,
                axis,
                ray,
                ends,
                hits: [None; 2],
            }));
        }
        links.extend((first as u32 + 1..cuts.len() as u32).map(|cut| [cut - 1, cut]));
        cuts[first..].first_mut().into_iter().for_each(|cut| cut.hits[0] = Some(span.ends[0]));
        cuts[first..].last_mut().into_iter().for_each(|cut| cut.hits[1] = Some(span.ends[1]));
    }
    (cuts, links)
}

/// Adds the links between cuts that share a Gauss point, or end side by side on a thin wall. That joins a thick body once
/// for each cut, so that it bridges no gap.
fn add_links(cuts: &[Cut], links: &mut Vec<[u32; 2]>) {
    let (mut inside, mut ends, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    for (i, cut) in (0..).zip(cuts) {
        let covered = (0..ORDER).filter(|&k| (cut.ends[0]..cut.ends[1]).contains(&GAUSS[k].0));
        counts.push(covered.clone().count());
        inside.extend(covered.map(|k| (cut.point(k).to_array(), i)));
        for (end, hit) in cut.ends.into_iter().zip(cut.hits) {
            let nearest = (1..ORDER).filter(|&k| GAUSS[k - 1].0.midpoint(GAUSS[k].0) < end).count();
            ends.extend(hit.map(|hit| (cut.point(nearest).to_array(), i, hit.normal)));
        }
    }
    inside.sort_unstable();
    links.extend(inside.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]));
    ends.sort_by_key(|own| own.0);
    let mut are_joined = vec![false; cuts.len()];
    let mut is_wall = |pair: [u32; 2]| match pair.map(|cut| counts[cut as usize]) {
        [..=1, ..=1] => true,
        [a, b] if a.min(b) == 0 => {
            !std::mem::replace(&mut are_joined[pair[usize::from(b == 0)] as usize], true)
        }
        _ => false,
    };
    for (i, &([x, y, z], cut, normal)) in ends.iter().enumerate() {
        // The rows of neighbours that come no earlier.
        for [x, y] in [[x, y], [x, y + 1], [x + 1, y - 1], [x + 1, y], [x + 1, y + 1]] {
            let later = &ends[i + 1..];
            let row = later[later.partition_point(|own| own.0 < [x, y, z - 1])..]
                .iter()
                .take_while(|own| own.0 <= [x, y, z + 1]);
            links.extend(
                row.filter(|own| own.2.dot(normal) > FACING)
                    .map(|own| [cut, own.1])
                    .filter(|&pair| is_wall(pair)),
            );
        }
    }
}

/// All pieces, and the pairs of them that are joined across a face.
pub(crate) fn pieces(grid: &Grid, rays: &[Rays]) -> (Vec<Piece>, BTreeSet<[u32; 2]>) {
    let (cuts, mut links) = cuts(grid, rays);
    add_links(&cuts, &mut links);
    let (mut sets, cell) = (Sets::new(cuts.len()), |cut: u32| cuts[cut as usize].cell.as_ivec3());
    links.iter().filter(|&&[a, b]| cell(a) == cell(b)).for_each(|&[a, b]| _ = sets.join(a, b));
    let (leaders, mut groups) = (sets.leaders(), BTreeMap::<_, Vec<&Cut>>::new());
    cuts.iter()
        .zip(&leaders)
        .for_each(|(cut, &leader)| groups.entry((cut.cell.to_array(), leader)).or_default().push(cut));
    let holed = Vec::from_iter(
        rays.iter().map(|own| BTreeSet::from_iter(own.lost.iter().map(|ray| ray.map(|i| i / ORDER as u32)))),
    );
    let (levels, mut pieces, mut numbers) =
        ([0, 1, 2].map(|axis| levels(grid, axis)), Vec::new(), vec![None; cuts.len()]);
    for ((cell, leader), cuts) in groups {
        let is_whole = |axis: usize| !holed[axis].contains(&[1, 2].map(|later| cell[(axis + later) % 3]));
        let piece = piece(grid, &levels, &cuts, is_whole);
        if piece.moments.share() >= SMALLEST {
            numbers[leader as usize] = Some(pieces.len() as u32);
            pieces.push(piece);
        }
    }
    let number = |cut: u32| numbers[leaders[cut as usize] as usize];
    let across = links.into_iter().filter(|&[a, b]| (cell(a) - cell(b)).abs().element_sum() == 1);
    let mut joined = Vec::from_iter(across.filter_map(|[a, b]| Some([number(a)?, number(b)?])));
    joined.dedup();
    (pieces, joined.into_iter().collect())
}

/// A ray measures a wall exactly if it goes through that, and not along it. So the moments are those of the rays that meet the
/// most of the piece's surface, among any whose column `is_whole`.
fn piece(grid: &Grid, levels: &[Vec<f64>; 3], cuts: &[&Cut], is_whole: impl Fn(usize) -> bool) -> Piece {
    let (cell, mut samples) = (cuts[0].cell, Vec::new());
    let (half, mut scores) = (grid.bounds(cell).sides() / 2.0, [(0.0, 0.0); 3]);
    for cut in cuts {
        let (across, point) = (cut.weight() * half.element_product() / half[cut.axis], cut.point(0));
        scores[cut.axis].1 += cut.weight() * (cut.ends[1] - cut.ends[0]);
        for hit in cut.hits.iter().flatten() {
            let mut position = DVec3::from([0, 1, 2].map(|axis| levels[axis][point[axis] as usize]));
            position[cut.axis] = hit.level;
            // The rays along each axis have a share n² of the surface, and each meets 1 / |n| of its own area.
            let (back, area) = (grid.turn.transpose(), across * hit.normal[cut.axis].abs());
            samples.push(Sample { position: back * position, area, normal: back * hit.normal, element: 0 });
            scores[cut.axis].0 += cut.weight();
        }
    }
    let score = |axis: usize| (is_whole(axis) && scores[axis].1 > 0.0, scores[axis]);
    let best = (1..3).fold(0, |best, axis| if score(axis) > score(best) { axis } else { best });
    let mut moments = Moments::default();
    for cut in cuts.iter().filter(|cut| cut.axis == best) {
        moments.add_line(best, cut.ends, cut.ray.map(|own| GAUSS[own].0), cut.weight());
    }
    Piece { cell, moments, samples }
}
