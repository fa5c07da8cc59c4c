//! A frame as solid tubes, to show one that has no skin.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::{Elements, Geometry, State};

/// A tube is drawn no thinner than this share of the frame's size.
const THINNEST: f64 = 0.003;

/// A closed tube around each beam, elliptical with its radii of gyration.
#[derive(Clone, Debug)]
pub struct Tubes {
    /// Each counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Each ring's beam, its share of the way along, and its half-axes.
    rings: Vec<(usize, f64, [DVec3; 2])>,
    sides: usize,
}

impl Tubes {
    /// Rounder and smoother the fewer elements there are.
    pub fn new(elements: &Elements) -> Self {
        let (sides, finer) = if elements.fine.beams.len() > 1000 { (6, 1) } else { (16, 3) };
        let (mut tubes, least) =
            (Self { triangles: Vec::new(), rings: Vec::new(), sides }, THINNEST * elements.fine.size());
        for beam in 0..elements.beams() {
            let (own, gaps) =
                (&elements.fine.beams[elements.of_beam(beam).start], finer * elements.of_beam(beam).len());
            let [y, z] = own.section.half_axes().map(|half| half.max(least));
            let at = |ring: usize, side: usize| ((tubes.rings.len() + ring) * sides + side % sides) as u32;
            for side in 0..sides {
                let quads = (0..gaps).map(|ring| {
                    [at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side)]
                });
                tubes.triangles.extend(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
            }
            for side in 2..sides {
                tubes.triangles.extend([
                    [at(0, 0), at(0, side), at(0, side - 1)],
                    [at(gaps, 0), at(gaps, side - 1), at(gaps, side)],
                ]);
            }
            tubes.rings.extend((0..=gaps).map(|ring| {
                (beam, ring as f64 / gaps as f64, [own.axes * DVec3::Y * y, own.axes * DVec3::Z * z])
            }));
        }
        tubes
    }

    /// The vertices in a state.
    pub fn positions(&self, elements: &Elements, state: &State, geometry: Geometry) -> Vec<DVec3> {
        let around: Vec<(f64, f64)> =
            (0..self.sides).map(|side| (TAU * side as f64 / self.sides as f64).sin_cos()).collect();
        let ring = |&(beam, along, [y, z]): &(usize, f64, [DVec3; 2])| {
            let place = state.place(elements, geometry, beam, along);
            around.iter().map(move |(sin, cos)| place.position + place.turn * (y * cos + z * sin))
        };
        self.rings.iter().flat_map(ring).collect()
    }
}
