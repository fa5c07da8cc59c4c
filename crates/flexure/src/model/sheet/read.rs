//! A sheet's file as a mesh.

use std::path::Path;

use flexure_formats::{fold, svg};
use flexure_geometry::{
    Assignment, Drawing, FaceOrder, Mesh, Surface, SurfaceError, common_plane, plane_axes, weld_seams,
};
use flexure_pattern::{Fault, TraceError, Traced, Trouble, trace};
use glam::{DVec2, DVec3, dvec2};

use crate::error::Error;
use crate::model::input::{Input, Reader, read_mesh};
use crate::numbers::rounded;
use crate::scene::Source;

/// What a file or a generator gives, in its own units.
#[derive(Default)]
pub(crate) struct Raw {
    pub mesh: Mesh,
    /// Before triangulation.
    pub faces: usize,
    /// Of the mesh's faces.
    pub orders: Vec<FaceOrder>,
    /// Empty if no vertex was merged into another.
    pub leaders: Vec<u32>,
    /// Metres to one unit, if that is known.
    pub unit: Option<f64>,
    pub notes: Vec<String>,
    pub troubles: Vec<Trouble>,
}

impl From<Traced> for Raw {
    fn from(Traced { mesh, leaders, faces, notes, troubles }: Traced) -> Self {
        Self { mesh, faces, leaders, notes, troubles, ..Self::default() }
    }
}

pub(super) fn read(path: &Path, source: &Source) -> Result<Raw, Error> {
    let raw = match Reader::of(path) {
        Some(Reader::Pattern(read)) => read(&source.read(path)?),
        Some(Reader::Lines(read)) => {
            read(&source.read(path)?).map_err(|error| error.0).and_then(|own| drawn(&own))
        }
        Some(Reader::Mesh(..)) => {
            let mut mesh = read_mesh(path, source)?.mesh;
            let leaders = weld_seams(&mut mesh);
            Ok(Raw { faces: mesh.faces.len(), mesh, leaders, unit: Some(1.0), ..Raw::default() })
        }
        _ => return Err(Input::refusal(path, &[Input::Pattern, Input::Mesh])),
    };
    raw.map_err(|problem| Error::in_file(path, problem))
}

/// A message with its place in the file's own coordinates.
fn placed(error: TraceError, in_file: impl Fn(DVec2) -> DVec3) -> String {
    error.place().map(in_file).map_or(error.to_string(), |place| {
        let [x, y, z] = (place + 0.0).to_array().map(rounded);
        format!("at ({x}, {y}{}), {error}", if place.z == 0.0 { String::new() } else { format!(", {z}") })
    })
}

fn drawn(drawing: &Drawing) -> Result<Raw, String> {
    let traced =
        trace(drawing).map_err(|error| placed(error, |point| dvec2(point.x, -point.y).extend(0.0)))?;
    Ok(traced.compact().into())
}

pub(crate) fn of_svg(bytes: &[u8]) -> Result<Raw, String> {
    let svg = svg::read(bytes).map_err(|error| error.0)?;
    let mut colours: Vec<&str> = svg.unknown.iter().map(|(colour, _)| colour.as_str()).collect();
    colours.sort_unstable();
    colours.dedup();
    let ignored = (!colours.is_empty()).then(|| {
        format!("lines were ignored for their colour: {}", colours[..colours.len().min(8)].join(", "))
    });
    let mut raw = drawn(&svg.drawing)
        .map_err(|problem| Vec::from_iter([problem].into_iter().chain(ignored.clone())).join("; "))?;
    raw.notes.extend(svg.notes.into_iter().chain(ignored));
    let unknown = |&(_, point): &(String, DVec2)| Trouble {
        fault: Fault::UnknownColour,
        position: point.extend(0.0),
        vertex: None,
    };
    raw.troubles.extend(svg.unknown.iter().map(unknown));
    Ok(Raw { unit: svg.unit, ..raw })
}

/// A flat pattern's faces are traced from its edges if it has none, or they disagree with those.
pub(crate) fn of_fold(bytes: &[u8]) -> Result<Raw, String> {
    let fold::Fold { mesh, orders, unit, other_frames, y_down } =
        fold::read(bytes).map_err(|error| error.0)?;
    let disagrees = || {
        let has_outline = mesh.creases.iter().any(|crease| crease.role.assignment == Assignment::Border);
        let is_slit = |face: &[u32]| {
            (1..face.len()).any(|i| face[i..].iter().take(64).any(|&corner| corner == face[i - 1]))
        };
        has_outline
            && match Surface::new(&mesh, 0.0) {
                Ok((_, repairs)) => repairs.stray_edges > 0,
                Err(SurfaceError::Tangled(_)) => true,
                Err(_) => mesh.faces.iter().any(|face| face.len() > 4 && is_slit(face)),
            }
    };
    let plane = common_plane(&mesh.positions)
        .filter(|_| !mesh.creases.is_empty() && (mesh.faces.is_empty() || disagrees()));
    let mut raw = match plane {
        None => Raw { faces: mesh.faces.len(), mesh, orders, ..Raw::default() },
        Some(normal) => {
            let ([right, up], level) = (plane_axes(normal), normal * normal.dot(mesh.positions[0]));
            let up = if y_down { -up } else { up };
            let in_space = |point: DVec2| level + right * point.x + up * point.y;
            let points =
                mesh.positions.iter().map(|position| dvec2(position.dot(right), position.dot(up))).collect();
            let traced = trace(&Drawing { points, lines: mesh.creases, ..Drawing::default() });
            let mut raw = Raw::from(traced.map_err(|error| placed(error, in_space))?);
            let troubles = raw.troubles.iter_mut().map(|trouble| &mut trouble.position);
            raw.mesh
                .positions
                .iter_mut()
                .chain(troubles)
                .for_each(|point| *point = in_space(point.truncate()));
            raw.notes.extend(
                (!mesh.faces.is_empty())
                    .then(|| "its faces disagree with its edges, so they were traced anew".into()),
            );
            raw.notes
                .extend((!orders.is_empty()).then(|| "the order of its old faces was passed over".into()));
            raw
        }
    };
    raw.notes.extend((other_frames > 0).then(|| format!("frames passed over: {other_frames}")));
    Ok(Raw { unit, ..raw })
}
