//! The surface that a tessellation is fitted to.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use flexure_geometry::{Bounds, Surface, first_at_same_place, orient_triangles};
use glam::{DVec3, dvec3};

use super::FitError;

/// Vertices within about this share of the size are one. Exporters split them along seams.
const WELD: f64 = 1e-7;
/// Loose pieces are left out if together they have less than this share of the area.
const CRUMBS: f64 = 0.05;
/// A hole is closed if its rim is shorter than this share of the root of the area: about half a cell across.
const PINHOLE: f64 = 0.25;

/// The built-in surfaces. Each is 0.2 m across, with z up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A paraboloid over a square.
    Dome,
    /// A hyperbolic paraboloid over a square.
    Saddle,
    /// A tube with a belly.
    Vase,
}

impl Shape {
    /// Each with its name.
    pub const ALL: [(&str, Self); 3] = [("dome", Self::Dome), ("saddle", Self::Saddle), ("vase", Self::Vase)];

    /// Its vertices and triangles.
    pub fn mesh(self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        const STRIPS: u32 = 64;
        let place = |[s, t]: [f64; 2]| {
            let (x, y, radius) = (0.2 * s - 0.1, 0.2 * t - 0.1, 0.055 + 0.02 * (PI * t).sin());
            match self {
                Self::Dome => dvec3(x, y, 0.05 - 2.5 * (x * x + y * y)),
                Self::Saddle => dvec3(x, y, 0.025 + 2.5 * (x * x - y * y)),
                Self::Vase => {
                    dvec3(radius * (TAU * s.fract()).cos(), radius * (TAU * s.fract()).sin(), 0.2 * t)
                }
            }
        };
        let grid = |count: u32| (0..count).flat_map(move |j| (0..count).map(move |i| [i, j]));
        let squares = grid(STRIPS)
            .map(|[i, j]| i + j * (STRIPS + 1))
            .map(|own| [own, own + 1, own + STRIPS + 2, own + STRIPS + 1]);
        (
            grid(STRIPS + 1).map(|own| place(own.map(|nth| f64::from(nth) / f64::from(STRIPS)))).collect(),
            squares.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        )
    }
}

/// A disc or a tube.
#[derive(Clone, Debug)]
pub struct Target {
    /// One piece that winds one way. Some of its triangles may have no area.
    pub surface: Surface,
    /// The sides along each of its one or two rims.
    pub(super) rims: Vec<Vec<u32>>,
    /// What was mended.
    pub notes: Vec<String>,
}

impl Target {
    /// Takes a mesh as it is exported or scanned: split at seams, with doubled faces, crumbs and pinholes.
    pub fn new(mut positions: Vec<DVec3>, mut triangles: Vec<[u32; 3]>) -> Result<Self, FitError> {
        let refuse = |problem: &str| Err(FitError::Surface(problem.into()));
        let size = Bounds::around(positions.iter().copied()).diagonal();
        if !(1e-20..1e20).contains(&size) || !positions.iter().all(|own| own.is_finite()) {
            return refuse("has no finite size");
        }
        let places =
            first_at_same_place(&Vec::from_iter(positions.iter().map(|own| (own / (WELD * size)).round())));
        let mut seen = HashSet::with_capacity(triangles.len());
        triangles.retain_mut(|triangle| {
            *triangle = triangle.map(|vertex| places[vertex as usize]);
            let mut sorted = *triangle;
            sorted.sort_unstable();
            sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted)
        });
        orient_triangles(positions.len(), &mut triangles);
        let mut surface = Surface::of_triangles(positions, triangles, Vec::new());
        if let Some(line) = surface.junctions().next() {
            let [a, b] = surface.edges[line.start].ends;
            return refuse(&format!("has three or more faces between vertices {a} and {b}, counted from 0"));
        }

        let (pieces, count) = surface.regions(|_| true);
        let (mut areas, mut notes) = (vec![0.0; count], Vec::new());
        pieces
            .iter()
            .enumerate()
            .for_each(|(triangle, &piece)| areas[piece as usize] += surface.area(triangle));
        let Some((&area, main)) =
            areas.iter().zip(0..).max_by(|a, b| a.0.total_cmp(b.0)).filter(|own| *own.0 > 0.0)
        else {
            return refuse("has no faces with an area");
        };
        if area < (1.0 - CRUMBS) * areas.iter().sum::<f64>() {
            return refuse(&format!("is in {count} separate pieces"));
        }
        let loops = surface.loops(|_| true);
        let rims =
            loops.iter().filter(|own| own.rim.first().is_some_and(|&side| pieces[side as usize / 3] == main));
        let length = |rim: &[u32]| {
            rim.iter()
                .map(|&side| surface.edges[surface.edge_of(side)].length(&surface.positions))
                .sum::<f64>()
        };
        let pinholes = Vec::from_iter(rims.filter(|own| length(&own.rim) < PINHOLE * area.sqrt()));
        notes.extend(
            (count > 1).then(|| format!("small loose pieces of the surface, left out: {}", count - 1)),
        );
        notes.extend(
            (!pinholes.is_empty()).then(|| format!("small holes in the surface, closed: {}", pinholes.len())),
        );
        let loops = if notes.is_empty() {
            loops
        } else {
            positions = surface.positions.clone();
            triangles =
                surface.triangles.iter().zip(pieces).filter(|own| own.1 == main).map(|own| *own.0).collect();
            for hole in pinholes {
                let (sides, middle) =
                    (hole.rim.iter().map(|&side| surface.corners_of(side)), positions.len() as u32);
                positions.push(
                    sides.clone().map(|own| positions[own[0] as usize]).sum::<DVec3>()
                        / hole.rim.len() as f64,
                );
                triangles.extend(sides.map(|[from, to, _]| [to, from, middle]));
            }
            surface = Surface::of_triangles(positions, triangles, Vec::new());
            surface.loops(|_| true)
        };

        let is_one_sided = (0..)
            .zip(surface.twins())
            .any(|(side, twin)| side != twin && surface.corners_of(side)[0] == surface.corners_of(twin)[0]);
        let handles = surface.handles(&loops);
        let rims = Vec::from_iter(loops.into_iter().map(|own| own.rim).filter(|rim| !rim.is_empty()));
        match rims.len() {
            _ if is_one_sided => refuse("is one-sided"),
            0 => refuse("is closed"),
            _ if handles > 0 => refuse("has a handle, as a torus does"),
            1 | 2 => Ok(Self { surface, rims, notes }),
            rims => refuse(&format!("has {rims} separate borders")),
        }
    }

    /// Whether it has two rims.
    pub fn is_tube(&self) -> bool {
        self.rims.len() == 2
    }
}
