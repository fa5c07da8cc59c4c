//! Any triangles, reduced to one connected graph of patches with their inscribed balls.

use flexure_geometry::{Bounds, Sets, first_at_same_place, orient_triangles};
use glam::{DMat3, DVec3, IVec3, Vec3};
use rayon::prelude::*;

use crate::balls::{Ball, Wall, inscribe};
use crate::patches::{Facet, Patches};
use crate::stance::Stance;

/// The surface's area in square cells. Work on the shell grows with this, and not with the mesh.
const AREA: f64 = 5000.0;
/// Cells along the diagonal, whatever the area.
const ACROSS: [f64; 2] = [30.0, 1000.0];
/// Vertices are one if they round to the same multiple of this share of the size.
const WELD: f64 = 1e-6;
/// Parts this near, in cells, touch.
const TOUCHING: f32 = 0.05;
/// A part with less than this share of the area is a speck, unless all such parts together have ten times as much.
const SPECK: f64 = 2e-3;

pub(crate) struct Patch {
    pub cell: IVec3,
    pub centre: Vec3,
    pub area: f32,
    pub facets: [Facet; 6],
    pub ball: Ball,
}

impl Patch {
    pub fn facets(&self) -> impl Iterator<Item = &Facet> {
        self.facets.iter().filter(|facet| facet.area > 0.0)
    }

    pub fn widest(&self) -> Facet {
        self.facets.into_iter().fold(Facet::default(), |a, b| if b.area > a.area { b } else { a })
    }

    fn covers(&self, point: Vec3) -> bool {
        self.facets().all(|facet| facet.normal.dot(point - facet.centre) < TOUCHING)
    }
}

/// The coarse form of a mesh, on which skeletons are found and beams bound. Its lengths are in cells.
pub struct Shell {
    origin: DVec3,
    /// From the mesh's axes to the cells'.
    pub(crate) turn: DMat3,
    /// The side of a cell, in the mesh's units.
    pub(crate) cell: f64,
    /// The diagonal of the box around the mesh, along the cells' axes.
    pub(crate) size: f32,
    pub(crate) patches: Vec<Patch>,
    /// Along the surface, between parts that touch, and from each detached part to the nearest other.
    pub(crate) links: Vec<[u32; 2]>,
    /// For each patch, its links and those across its ball.
    pub(crate) inside: Vec<Vec<u32>>,
    /// For each vertex, the first at its place, and its patch.
    pub(crate) twins: Vec<u32>,
    pub(crate) patch_of: Vec<u32>,
    /// On those first vertices, and wound alike within each part. Specks and doubled faces are left out.
    pub triangles: Vec<[u32; 3]>,
}

/// A face that is there twice counts once. So do two that are back to back, if the whole mesh is two-sided; otherwise they are
/// where two parts meet.
fn without_doubles(triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let key = |(i, &[a, b, c]): (usize, &[u32; 3])| {
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        ([least, a ^ b ^ c ^ least ^ most, most], (a < b) ^ (b < c) ^ (c < a), i as u32)
    };
    let mut keys = Vec::from_iter(triangles.iter().enumerate().map(key));
    keys.par_sort_unstable();
    keys.dedup_by_key(|own| (own.0, own.1));
    if keys.chunk_by(|a, b| a.0 == b.0).all(|alike| alike.len() == 2) {
        keys.dedup_by_key(|own| own.0);
    }
    let mut is_kept = vec![false; triangles.len()];
    keys.iter().for_each(|own| is_kept[own.2 as usize] = true);
    triangles.iter().zip(is_kept).filter(|own| own.1).map(|own| *own.0).collect()
}

fn without_specks(positions: &[DVec3], mut triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    let (mut parts, mut areas) = (Sets::new(positions.len()), vec![0.0; positions.len()]);
    triangles.iter().for_each(|&[a, b, c]| _ = (parts.join(a, b), parts.join(a, c)));
    let parts = parts.leaders();
    for triangle in &triangles {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        areas[parts[triangle[0] as usize] as usize] += (b - a).cross(c - a).length();
    }
    let least = SPECK * areas.iter().sum::<f64>();
    if areas.iter().filter(|&&own| own < least).sum::<f64>() < 10.0 * least {
        triangles.retain(|triangle| areas[parts[triangle[0] as usize] as usize] >= least);
    }
    triangles
}

impl Shell {
    /// Gives `None` if the triangles have no area. They may be open, non-manifold, unwelded, in many
    /// parts, and wound any way.
    pub fn new(positions: &[DVec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let Stance { area, centre, turn } = Stance::new(positions, triangles)?;
        let mut own: Vec<DVec3> = positions.par_iter().map(|&p| turn * (p - centre)).collect();
        let bounds = Bounds::around(triangles.as_flattened().iter().map(|&vertex| own[vertex as usize]));
        let size = bounds.diagonal();
        let cell = (area / AREA).sqrt().clamp(size / ACROSS[1], size / ACROSS[0]);
        // The centre is in the middle of a cell, so that a symmetric shape is cut symmetrically.
        let origin = centre + turn.transpose() * ((bounds.min / cell).floor() - 1.5) * cell;
        own.par_iter_mut().for_each(|p| *p = (*p / (WELD * size)).round());
        let twins = first_at_same_place(&own);
        drop(own);
        let welded = triangles.iter().map(|triangle| triangle.map(|vertex| twins[vertex as usize]));
        let mut welded: Vec<[u32; 3]> = welded.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
        let clean = without_specks(positions, without_doubles(&welded));
        if clean.len() < welded.len() && !clean.is_empty() {
            return Self::new(positions, &clean);
        }
        orient_triangles(positions.len(), &mut welded);

        let mut shell = Self {
            origin,
            turn,
            cell,
            size: (size / cell) as f32,
            patches: Vec::new(),
            links: Vec::new(),
            inside: Vec::new(),
            twins,
            patch_of: Vec::new(),
            triangles: Vec::new(),
        };
        let Patches { cells, facets, links, of_vertex } =
            Patches::new(positions.iter().map(|&p| shell.to_cells(p)).collect(), &welded);
        let patch = |(cell, facets): (IVec3, [Facet; 6])| {
            let area: f32 = facets.iter().map(|facet| facet.area).sum();
            let centre = facets.iter().map(|facet| facet.centre * (facet.area / area)).sum();
            Patch { cell, centre, area, facets, ball: Ball { centre, radius: 0.0 } }
        };
        (shell.patches, shell.links) = (cells.into_iter().zip(facets).map(patch).collect(), links);
        if shell.patches.is_empty() {
            return None;
        }
        let solids = shell.face_outward();
        shell.connect();
        shell.inscribe(&solids);
        let patch_of = |(&twin, &position): (&u32, &DVec3)| match of_vertex[twin as usize] {
            u32::MAX => {
                shell.nearest(|patch| patch.centre.distance_squared(shell.to_cells(position))).1 as u32
            }
            patch => patch,
        };
        shell.patch_of = shell.twins.par_iter().zip(positions).map(patch_of).collect();
        Some(Self { triangles: welded, ..shell })
    }

    /// From the mesh's axes to its principal ones.
    pub fn axes(&self) -> DMat3 {
        self.turn
    }

    /// For each vertex, the first at its place.
    pub fn twins(&self) -> &[u32] {
        &self.twins
    }

    pub(crate) fn to_cells(&self, point: DVec3) -> Vec3 {
        (self.turn * (point - self.origin) / self.cell).as_vec3()
    }

    pub(crate) fn to_mesh(&self, point: DVec3) -> DVec3 {
        self.origin + self.turn.transpose() * point * self.cell
    }

    /// The least of a distance over the patches, and the patch that has it.
    pub(crate) fn nearest(&self, distance: impl Fn(&Patch) -> f32) -> (f32, usize) {
        self.patches
            .iter()
            .map(distance)
            .zip(0..)
            .fold((f32::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best })
    }

    fn parts(&self) -> (Vec<u32>, usize) {
        let mut sets = Sets::new(self.patches.len());
        self.links.iter().for_each(|&[a, b]| _ = sets.join(a, b));
        sets.labels()
    }

    /// Turns inside-out parts around. Returns the solid that each patch bounds: a closed part is one of
    /// its own, so that parts may overlap, and all open ones bound one together.
    fn face_outward(&mut self) -> Vec<u32> {
        #[derive(Clone, Default)]
        struct Totals {
            area: f64,
            moment: DVec3,
            opening: DVec3,
            flux: f64,
        }
        let (parts, count) = self.parts();
        let mut totals = vec![Totals::default(); count];
        for (patch, &part) in self.patches.iter().zip(&parts) {
            for facet in patch.facets() {
                let (total, area) = (&mut totals[part as usize], f64::from(facet.area));
                total.area += area;
                total.moment += facet.centre.as_dvec3() * area;
                total.opening += facet.normal.as_dvec3() * area;
                total.flux += f64::from(facet.normal.dot(facet.centre)) * area;
            }
        }
        let volume = |total: &Totals| (total.flux - total.opening.dot(total.moment) / total.area) / 3.0;
        let is_closed = |total: &Totals| {
            total.opening.length() < 0.2 * total.area && volume(total).abs() > 1e-3 * total.area
        };
        let open =
            totals.iter().filter(|total| !is_closed(total)).fold(Totals::default(), |sum, total| Totals {
                area: sum.area + total.area,
                moment: sum.moment + total.moment,
                opening: sum.opening + total.opening,
                flux: sum.flux + total.flux,
            });
        let solid = |(patch, &part): (&mut Patch, &u32)| {
            let (solid, total) = if is_closed(&totals[part as usize]) {
                (part + 1, &totals[part as usize])
            } else {
                (0, &open)
            };
            if volume(total) < 0.0 {
                patch.facets.iter_mut().for_each(|facet| facet.normal = -facet.normal);
            }
            solid
        };
        self.patches.iter_mut().zip(&parts).map(solid).collect()
    }

    /// Links parts where they touch or cross, and then the rest by the shortest gaps, as Prim would.
    fn connect(&mut self) {
        let (parts, _) = self.parts();
        for (a, one) in self.patches.iter().enumerate() {
            for (b, other) in
                self.patches.iter().enumerate().skip(a + 1).take_while(|(_, other)| other.cell == one.cell)
            {
                if parts[a] != parts[b] && (one.covers(other.centre) || other.covers(one.centre)) {
                    self.links.push([a as u32, b as u32]);
                }
            }
        }
        let (parts, _) = self.parts();
        // Each patch not yet joined, with its squared gap to the nearest that is.
        let mut outside: Vec<(Vec3, f32, u32, u32)> =
            (0..).zip(&self.patches).map(|(i, patch)| (patch.centre, f32::INFINITY, i, 0)).collect();
        let mut part = parts[0];
        loop {
            let joined: Vec<_> = outside.extract_if(.., |entry| parts[entry.2 as usize] == part).collect();
            outside.par_iter_mut().with_min_len(512).for_each(|(centre, gap, _, nearest)| {
                for &(other, _, patch, _) in &joined {
                    if centre.distance_squared(other) < *gap {
                        (*gap, *nearest) = (centre.distance_squared(other), patch);
                    }
                }
            });
            let Some(&(_, _, patch, nearest)) = outside.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            self.links.push([patch, nearest]);
            part = parts[patch as usize];
        }
    }

    fn inscribe(&mut self, solids: &[u32]) {
        let numbered = || (0..).zip(&self.patches).zip(solids);
        let walls: Vec<Wall> = numbered()
            .flat_map(|((i, patch), &solid)| patch.facets().map(move |&facet| (facet, i, solid)))
            .collect();
        let touching: Vec<Wall> = numbered().map(|((i, patch), &solid)| (patch.widest(), i, solid)).collect();
        let mut across = Vec::new();
        for ((i, patch), (ball, opposite)) in (0..).zip(&mut self.patches).zip(inscribe(&touching, &walls)) {
            patch.ball = ball;
            across.extend(opposite.filter(|&opposite| opposite != i).map(|opposite| [i, opposite]));
        }
        self.inside = vec![Vec::new(); self.patches.len()];
        for &[a, b] in self.links.iter().chain(&across) {
            self.inside[a as usize].push(b);
            self.inside[b as usize].push(a);
        }
        // The two sides of a thin wall move as one.
        self.links.extend(across.into_iter().filter(|&[a, _]| self.patches[a as usize].ball.radius < 0.75));
    }
}
