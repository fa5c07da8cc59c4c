//! A tessellation as it would lie, folded, on a plane.

use std::f64::consts::FRAC_PI_2;

use flexure_geometry::{Bounds, Mesh};
use flexure_pattern::{Miura, PatternError, Waterbomb};
use glam::{DVec2, DVec3, dvec3};
use serde::{Deserialize, Serialize};

/// The tessellations that can be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tessellation {
    /// Bases of six creases. Its cells are those bases.
    Waterbomb,
    /// The Miura-ori. Its cells are its parallelograms.
    Miura,
}

impl Tessellation {
    /// Each with its name.
    pub const ALL: [(&str, Self); 2] = [("waterbomb", Self::Waterbomb), ("miura", Self::Miura)];

    /// The axis along which it curls freely: a waterbomb's rows, or a Miura-ori's straight lines.
    pub(super) fn curl(self) -> usize {
        usize::from(self == Self::Miura)
    }

    /// About how many cells it has by default.
    pub(super) fn usual_cells(self) -> f64 {
        if self == Self::Miura { 400.0 } else { 100.0 }
    }

    /// Its default depth, over the root of a cell's area.
    pub(super) fn usual_depth(self) -> f64 {
        if self == Self::Miura { 0.9 } else { 0.45 }
    }
}

/// Its ridges are in the plane z = 0, and its other vertices below that.
pub(super) struct Lattice {
    /// It reaches from the origin to `extent`, unless it is closed.
    pub mesh: Mesh,
    pub extent: DVec2,
    /// Of one cell.
    pub pitch: DVec2,
    /// The vertex that each is the same as. On a tube, the last along the curl are the first.
    pub leaders: Vec<u32>,
    /// On a tube, the step from those first to the last.
    pub period: Option<DVec3>,
}

impl Lattice {
    /// It is to `bend` by some radians across its curl.
    pub fn new(
        kind: Tessellation,
        counts: [usize; 2],
        extent: DVec2,
        [depth, bend]: [f64; 2],
        is_tube: bool,
    ) -> Result<Self, PatternError> {
        let ([columns, rows], pitch) = (counts, extent / DVec2::from(counts.map(|own| own as f64)));
        let (mut mesh, grid);
        match kind {
            Tessellation::Waterbomb => {
                mesh =
                    Waterbomb { rows, columns: columns as f64, base: 2.0, ..Waterbomb::default() }.mesh()?;
                grid = Vec::from_iter(mesh.positions.iter().map(|own| [own.x as usize, own.y as usize]));
                let stagger = stagger(pitch, depth);
                mesh.positions = Vec::from_iter(grid.iter().map(|&[i, j]| {
                    let level = DVec2::new(i as f64, j as f64) * pitch / 2.0;
                    match (j % 2, (i + j / 2) % 2) {
                        (1, _) => level.extend(-depth),
                        (_, 1) => dvec3(level.x, level.y + stagger, 0.0),
                        _ => dvec3(level.x, level.y - stagger, 0.0),
                    }
                }));
            }
            Tessellation::Miura => {
                mesh =
                    flexure_pattern::Generator::Miura(Miura { rows, columns, ..Miura::default() }).mesh()?.0;
                grid = Vec::from_iter(
                    (0..mesh.positions.len()).map(|own| [own % (columns + 1), own / (columns + 1)]),
                );
                // Flat panels take up curvature across the zigzags by changing their widths. Longer zigzags leave more room.
                let zigzag =
                    ((0.8 + 1.5 * bend).min(2.0) * pitch.element_product().sqrt()).min(extent.y / 2.0);
                mesh.positions = Vec::from_iter(grid.iter().map(|&[i, j]| {
                    dvec3(
                        i as f64 * pitch.x,
                        j as f64 * pitch.y + (i % 2) as f64 * zigzag,
                        (j % 2) as f64 * -depth,
                    )
                }));
            }
        }
        let (curl, bounds) = (kind.curl(), Bounds::around(mesh.positions.iter().copied()));
        for axis in (0..2).filter(|&axis| !is_tube || axis != curl) {
            let scale = extent[axis] / bounds.sides()[axis];
            mesh.positions.iter_mut().for_each(|own| own[axis] = (own[axis] - bounds.min[axis]) * scale);
        }
        let last = grid.iter().map(|own| own[curl]).max().filter(|_| is_tube);
        let leader = |(vertex, &[i, j]): (usize, &[usize; 2])| {
            let first = if curl == 0 { [j, 0] } else { [0, i] };
            let twin = || grid.binary_search_by_key(&first, |&[i, j]| [j, i]).ok();
            (Some([i, j][curl]) == last).then(twin).flatten().unwrap_or(vertex) as u32
        };
        let leaders = grid.iter().enumerate().map(leader).collect();
        Ok(Self { mesh, extent, pitch, leaders, period: is_tube.then(|| DVec3::AXES[curl] * extent[curl]) })
    }

    /// Some vertices, each on the turn of a tube that is nearest to the first.
    pub fn together<const N: usize>(&self, vertices: [u32; N]) -> [DVec3; N] {
        let points = vertices.map(|vertex| self.mesh.positions[vertex as usize]);
        let Some(period) = self.period else { return points };
        points.map(|own| own - period * ((own - points[0]).dot(period) / period.length_squared()).round())
    }
}

/// How far a waterbomb's corners must be staggered for its bases to come from a flat sheet. Seen from a base's centre, a
/// quarter of it spans from the middle of its top, by its corner, to the middle of its side; that is a right angle.
fn stagger(pitch: DVec2, depth: f64) -> f64 {
    let (half, [mut low, mut high]) = (pitch / 2.0, [0.0, 0.4 * pitch.y]);
    for _ in 0..50 {
        let own = f64::midpoint(low, high);
        let corner = dvec3(half.x, half.y + own, depth);
        let span = corner.angle_between(dvec3(0.0, half.y - own, depth))
            + corner.angle_between(dvec3(half.x, 0.0, depth));
        *(if span < FRAC_PI_2 { &mut low } else { &mut high }) = own;
    }
    low
}
