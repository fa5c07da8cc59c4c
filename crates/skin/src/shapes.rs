//! Meshes to try things on, made from distance functions.

use std::collections::HashMap;

use flexure_geometry::Mesh;
use glam::{DVec3, IVec3, Vec3Swizzles, dvec2, dvec3};
use serde::Deserialize;

/// A built-in mesh. Each is about a metre long, with z up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A square bar, 0.12 m across, along x from 0 to 1.
    Bar,
    /// A round rod that runs 0.5 m along x from the origin, and then 0.5 m up.
    Elbow,
    /// A figure that stands on the origin, facing −y.
    Figure,
    /// A ring around the y axis, 0.4 m in radius.
    Ring,
}

/// The figure's left half: the two ends of each limb, with the radius at each.
const LIMBS: [([f64; 4], [f64; 4]); 8] = [
    ([0.0, 0.0, 0.5, 0.075], [0.0, 0.0, 0.72, 0.08]),
    ([0.0, 0.0, 0.78, 0.028], [0.0, 0.0, 0.88, 0.028]),
    ([0.0, -0.005, 0.9, 0.06], [0.0, -0.005, 0.93, 0.065]),
    ([0.06, 0.0, 0.75, 0.04], [0.22, 0.0, 0.66, 0.03]),
    ([0.22, 0.0, 0.66, 0.03], [0.37, -0.02, 0.55, 0.024]),
    ([0.045, 0.0, 0.47, 0.05], [0.09, -0.01, 0.26, 0.038]),
    ([0.09, -0.01, 0.26, 0.038], [0.11, 0.0, 0.035, 0.028]),
    ([0.11, 0.0, 0.03, 0.028], [0.12, -0.08, 0.024, 0.024]),
];

fn limb(point: DVec3, from: [f64; 4], to: [f64; 4]) -> f64 {
    let (start, span) = (DVec3::from_slice(&from), DVec3::from_slice(&to) - DVec3::from_slice(&from));
    let t = ((point - start).dot(span) / span.length_squared()).clamp(0.0, 1.0);
    point.distance(start + span * t) - from[3] - (to[3] - from[3]) * t
}

impl Shape {
    fn distance(self, p: DVec3) -> f64 {
        let blend = |a: f64, b: f64| a.min(b) - (0.02 - (a - b).abs()).max(0.0).powi(2) / 0.08;
        match self {
            Self::Bar => {
                let outside = (p - DVec3::X * 0.5).abs() - dvec3(0.485, 0.045, 0.045);
                outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0) - 0.015
            }
            Self::Elbow => {
                let corner = [0.5, 0.0, 0.0, 0.07];
                limb(p, [0.0, 0.0, 0.0, 0.07], corner).min(limb(p, corner, [0.5, 0.0, 0.5, 0.07]))
            }
            Self::Figure => {
                let side = |p: DVec3, skip| LIMBS.iter().skip(skip).map(move |&(from, to)| limb(p, from, to));
                side(p, 0).chain(side(p * dvec3(-1.0, 1.0, 1.0), 3)).fold(f64::MAX, blend)
            }
            Self::Ring => dvec2(p.xz().length() - 0.4, p.y).length() - 0.06,
        }
    }

    /// The surface as quads, by surface nets: a vertex in each cell that it crosses, and a quad across
    /// each edge of the grid that it cuts.
    pub fn mesh(self) -> Mesh {
        const CELL: f64 = 0.01;
        let at = |cell: IVec3| (cell.as_dvec3() + dvec3(0.31, 0.5, 0.43)) * CELL;
        let (mut mesh, mut numbers) = (Mesh::default(), HashMap::new());
        let cells = (-50..105)
            .flat_map(|z| (-13..13).flat_map(move |y| (-50..105).map(move |x| IVec3::new(x, y, z))));
        for (cell, distance) in cells
            .map(|cell| (cell, self.distance(at(cell))))
            .filter(|(_, distance)| distance.abs() < 2.0 * CELL)
        {
            for axis in
                (0..3).filter(|&axis| (self.distance(at(cell + IVec3::AXES[axis])) < 0.0) != (distance < 0.0))
            {
                let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
                let mut quad = [cell, cell - u, cell - u - v, cell - v].map(|cell| {
                    *numbers.entry(cell).or_insert_with(|| {
                        mesh.positions
                            .push((0..4).fold(at(cell) + CELL / 2.0, |point, _| self.nearer(point)));
                        mesh.positions.len() as u32 - 1
                    })
                });
                if distance >= 0.0 {
                    quad.reverse();
                }
                mesh.faces.push(&quad);
            }
        }
        mesh
    }

    /// One Newton step toward the surface.
    fn nearer(self, point: DVec3) -> DVec3 {
        let slope = DVec3::from(
            DVec3::AXES.map(|axis| self.distance(point + axis * 1e-3) - self.distance(point - axis * 1e-3)),
        );
        point - slope.normalize_or_zero() * self.distance(point)
    }
}
