//! The model as lit triangles.

mod gl;

use bytemuck::{Pod, Zeroable};
use flexure::{DVec3, Facet, PieceKind, Scale, palette, vertex_normals};
pub use gl::Renderer;

use crate::protocol::{Colouring, Line, Model, Sheet, Shot};

pub type Colour = [u8; 3];
pub const SELECTED: Colour = [255, 176, 0];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    /// Zero for flat facets.
    normal: [f32; 3],
    front: [u8; 4],
    back: [u8; 4],
    /// The line along each side of its triangle, with half its width in sixteenths of a point.
    inks: [[u8; 4]; 3],
}

/// What the graphics card draws.
#[derive(Default)]
pub struct Triangles {
    vertices: Vec<Vertex>,
    /// Those that are opaque come first.
    indices: Vec<u32>,
    opaque: usize,
}

fn with_alpha([red, green, blue]: Colour, alpha: u8) -> [u8; 4] {
    [red, green, blue, alpha]
}

/// The colours of a shot's values.
pub fn scale(shot: &Shot) -> Option<Scale> {
    match shot.look.colouring {
        Colouring::Strain => Some(Scale::signed("", shot.limit)),
        Colouring::Stress | Colouring::Displacement => Some(Scale::rising("", shot.limit)),
        Colouring::FoldAngle => Some(Scale::signed("", 180.0)),
        _ => None,
    }
}

/// The colour of an edge's line, and its width in points.
pub fn ink(sheet: &Sheet, edge: usize, shot: &Shot, scale: Option<&Scale>) -> (Colour, f32) {
    let own = sheet.edges[edge];
    match (own.line, shot.look.colouring, own.class, scale.zip(shot.values.get(edge))) {
        (Line::Border, ..) => (palette::OUTLINE, 2.4),
        (_, Colouring::SpringClass, Some(class), _) => (palette::TROUBLES[usize::from(class)], 2.6),
        // Mountains are red, as everywhere.
        (line, Colouring::FoldAngle, _, Some((scale, &angle))) if line != Line::None || angle.abs() > 2.0 => {
            (scale.colour(-f64::from(angle)), 3.6)
        }
        (Line::None, ..) => (palette::OUTLINE, 0.0),
        (_, Colouring::Strain | Colouring::Stress | Colouring::Displacement, ..) => (palette::OUTLINE, 1.0),
        (Line::Mountain, ..) => (palette::MOUNTAIN, 1.5),
        (Line::Valley, ..) => (palette::VALLEY, 1.5),
        (Line::Hinge, ..) => (palette::HINGE, 1.5),
    }
}

impl Triangles {
    pub fn new(model: &Model, shot: &Shot, is_selected: impl Fn(usize) -> bool) -> Self {
        let (mut all, scale, values) = (Self::default(), scale(shot), &shot.values);
        let tint = |triangle: usize, vertex: u32| {
            let value = match shot.look.colouring {
                Colouring::Strain | Colouring::Stress => values.get(triangle),
                Colouring::Displacement => values.get(vertex as usize),
                // The lines carry these colours, and need a ground that shows them.
                Colouring::FoldAngle => return Some([150, 154, 160]),
                _ => None,
            };
            Some(scale.as_ref()?.colour(f64::from(*value?)))
        };
        if let Some(sheet) = &model.sheet {
            let whole = |(triangle, corners): (usize, &[u32; 3])| Facet {
                corners: corners.map(|corner| shot.positions[corner as usize]),
                triangle,
                edges: sheet.triangle_edges[triangle].map(Some),
            };
            let plain = model.triangles.iter().enumerate().filter(|_| shot.facets.is_empty()).map(whole);
            for Facet { corners, triangle, edges } in plain.chain(shot.facets.iter().copied()) {
                let inks = edges.map(|edge| {
                    let (colour, width) = match edge.map(|edge| edge as usize) {
                        Some(edge) if is_selected(edge) => (SELECTED, 5.0),
                        Some(edge) => ink(sheet, edge, shot, scale.as_ref()),
                        None => (palette::OUTLINE, 0.0),
                    };
                    with_alpha(colour, (8.0 * width) as u8)
                });
                all.vertices.extend(corners.iter().zip(model.triangles[triangle]).map(
                    |(&position, corner)| {
                        let [front, back] = [palette::FRONT, palette::BACK]
                            .map(|own| with_alpha(tint(triangle, corner).unwrap_or(own), 255));
                        Vertex { position: position.into(), normal: [0.0; 3], front, back, inks }
                    },
                ));
            }
            all.indices.extend(0..all.vertices.len() as u32);
        } else {
            let positions = Vec::from_iter(shot.positions.iter().map(|position| position.as_dvec3()));
            let welded = Vec::from_iter(
                model.triangles.iter().map(|corners| corners.map(|corner| model.twins[corner as usize])),
            );
            all.add_smooth(&positions, &welded, with_alpha(palette::CLAY, 255));
            for (triangle, corners) in welded.iter().enumerate().filter(|_| scale.is_some()) {
                for (&corner, colour) in corners
                    .iter()
                    .filter_map(|corner| Some((corner, with_alpha(tint(triangle, *corner)?, 255))))
                {
                    (all.vertices[corner as usize].front, all.vertices[corner as usize].back) =
                        (colour, colour);
                }
            }
        }
        for (kind, colour, alpha) in [
            (PieceKind::Beams, palette::ROD, 255),
            (PieceKind::Solid, palette::OBSTACLE, 255),
            (PieceKind::Flat, palette::OBSTACLE, 110),
        ] {
            all.opaque = all.indices.len();
            let pieces = shot.scenery.pieces.iter().filter(|piece| piece.kind == kind);
            pieces.for_each(|piece| {
                all.add_smooth(&piece.positions, &piece.triangles, with_alpha(colour, alpha))
            });
        }
        all
    }

    fn add_smooth(&mut self, positions: &[DVec3], triangles: &[[u32; 3]], colour: [u8; 4]) {
        let first = self.vertices.len() as u32;
        self.indices.extend(triangles.as_flattened().iter().map(|corner| first + corner));
        self.vertices.extend(positions.iter().zip(vertex_normals(positions, triangles)).map(
            |(position, normal)| Vertex {
                position: position.as_vec3().into(),
                normal: normal.as_vec3().into(),
                front: colour,
                back: colour,
                inks: [[0; 4]; 3],
            },
        ));
    }
}
