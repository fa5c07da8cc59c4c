//! A frame as solid beams, to show one that has no skin.

use flexure_geometry::{Mesh, vertex_normals};
use glam::{DVec2, DVec3};

use crate::{Diagrams, Elements, Geometry, Profile, Section, State};

/// A beam is drawn no smaller across than twice this share of the frame's size.
const THINNEST: f64 = 0.003;

/// A closed surface around each beam, with the outline of its section.
#[derive(Clone, Debug, Default)]
pub struct Tubes {
    /// Each counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    beams: Vec<Tube>,
}

#[derive(Clone, Debug)]
struct Tube {
    /// The corners of one ring, from the axis at rest.
    corners: Vec<DVec3>,
    /// How many gaps there are between its rings. Each has two triangles for a corner, and its `caps` come after them.
    gaps: usize,
    caps: usize,
    is_rounded: bool,
}

/// A section's corners, the sides between those with the solid on their left, and the triangles that close an end.
fn ring(section: &Section, sides: usize) -> (Vec<DVec2>, Vec<[u32; 2]>, Vec<[u32; 3]>) {
    let [outer, hole] = section.outline(sides);
    let count = outer.len() as u32;
    let outside = (0..count).map(|i| [i, (i + 1) % count]);
    let inside = outside.clone().take(hole.len()).map(|[a, b]| [b + count, a + count]);
    let faces: Vec<Vec<u32>> = match hole.is_empty() {
        true => vec![(0..count).collect()],
        false => outside.clone().zip(inside.clone()).map(|(one, other)| [one, other].concat()).collect(),
    };
    let corners = Vec::from_iter(outer.into_iter().chain(hole).map(|corner| section.untilted(corner)));
    let positions = corners.iter().map(|corner| corner.extend(0.0)).collect();
    let (_, cap) = Mesh { positions, faces: faces.iter().collect(), ..Mesh::default() }.into_triangles();
    (corners, outside.chain(inside).collect(), cap)
}

impl Tubes {
    /// Rounder and smoother the fewer elements there are.
    pub fn new(elements: &Elements) -> Self {
        let (sides, finer, fewest) = if elements.fine.beams.len() > 1000 { (6, 1, 2) } else { (16, 3, 12) };
        let (mut tubes, least, mut first) = (Self::default(), THINNEST * elements.fine.size(), 0);
        let fewest = if elements.beams() > 200 { fewest / 2 } else { fewest };
        for beam in 0..elements.beams() {
            let (own, gaps) = (elements.beam(beam), (finer * elements.of_beam(beam).len()).max(fewest));
            let (corners, sides, cap) = ring(&own.section, sides);
            let at = |ring: usize, corner: u32| first + (ring * corners.len()) as u32 + corner;
            for (ring, &[a, b]) in (0..gaps).flat_map(|ring| sides.iter().map(move |side| (ring, side))) {
                let [p, q, r, s] = [at(ring, a), at(ring, b), at(ring + 1, b), at(ring + 1, a)];
                tubes.triangles.extend([[p, q, r], [p, r, s]]);
            }
            tubes.triangles.extend(cap.iter().map(|&[a, b, c]| [a, c, b].map(|corner| at(0, corner))));
            tubes.triangles.extend(cap.iter().map(|own| own.map(|corner| at(gaps, corner))));
            first = at(gaps + 1, 0);
            let scale = (least / corners.iter().map(|corner| corner.length()).fold(0.0, f64::max)).max(1.0);
            let corners =
                corners.iter().map(|corner| own.axes * DVec3::new(0.0, corner.x, corner.y) * scale).collect();
            tubes.beams.push(Tube {
                corners,
                gaps,
                caps: cap.len(),
                is_rounded: matches!(own.section.profile, Profile::Round { .. } | Profile::Unknown),
            });
        }
        tubes
    }

    /// The vertices in a state.
    pub fn positions(&self, elements: &Elements, state: &State, geometry: Geometry) -> Vec<DVec3> {
        let mut positions = Vec::new();
        for (beam, Tube { corners, gaps, .. }) in self.beams.iter().enumerate() {
            for place in
                (0..=*gaps).map(|ring| state.place(elements, geometry, beam, ring as f64 / *gaps as f64))
            {
                positions.extend(corners.iter().map(|&corner| place.position + place.turn * corner));
            }
        }
        positions
    }

    /// At those vertices. They are zero on a beam with flat sides, which is not shaded smoothly.
    pub fn normals(&self, positions: &[DVec3]) -> Vec<DVec3> {
        let are_rounded = self
            .beams
            .iter()
            .flat_map(|own| std::iter::repeat_n(own.is_rounded, own.corners.len() * (own.gaps + 1)));
        vertex_normals(positions, &self.triangles)
            .into_iter()
            .zip(are_rounded)
            .map(|(normal, own)| normal * f64::from(own))
            .collect()
    }

    /// For each triangle, the largest stress in the sections at its ends, in pascals.
    pub fn stresses(&self, elements: &Elements, state: &State) -> Vec<f64> {
        let (mut diagrams, mut all) =
            (Diagrams::new(elements, state), Vec::with_capacity(self.triangles.len()));
        for (beam, &Tube { ref corners, gaps, caps, .. }) in self.beams.iter().enumerate() {
            let rings = Vec::from_iter((0..=gaps).map(|ring| diagrams.at(beam, ring as f64 / gaps as f64).1));
            let sides = rings.windows(2).map(|ends| (ends[0].max(ends[1]), 2 * corners.len()));
            let runs = sides.chain([(rings[0], caps), (rings[gaps], caps)]);
            all.extend(runs.flat_map(|(stress, count)| std::iter::repeat_n(stress, count)));
        }
        all
    }
}
