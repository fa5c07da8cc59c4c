//! A sheet's file as a mesh.

use std::path::{Path, PathBuf};

use flexure_formats::{Lines, MeshFile, ReadError};
use flexure_geometry::{FaceOrder, Mesh, weld_seams};
use flexure_pattern::{Fault, TraceError, Traced, Trouble, trace};
use glam::{DVec2, DVec3, dvec3};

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
    pub textured: Option<Textured>,
}

/// A mesh's file that has texture coordinates to keep.
#[derive(Debug)]
pub(crate) struct Textured {
    pub file: MeshFile,
    pub path: PathBuf,
    pub vertices: usize,
    /// Metres to one of its units.
    pub scale: f64,
}

impl From<Traced> for Raw {
    fn from(Traced { mesh, leaders, faces, notes, troubles }: Traced) -> Self {
        Self { mesh, faces, leaders, notes, troubles, ..Self::default() }
    }
}

pub(super) fn read(path: &Path, source: &Source, tolerance: Option<f64>) -> Result<Raw, Error> {
    let raw = match Reader::of(path) {
        Some(Reader::Pattern(read)) => read(&source.read(path)?, tolerance),
        Some(Reader::Lines(read)) => of_lines(read(&source.read(path)?), tolerance),
        Some(Reader::Mesh(..)) => {
            let mut file = read_mesh(path, source)?;
            let mut mesh = std::mem::take(&mut file.mesh);
            let (vertices, leaders) = (mesh.positions.len(), weld_seams(&mut mesh));
            let textured =
                file.is_textured().then(|| Textured { file, path: path.into(), vertices, scale: 1.0 });
            Ok(Raw { faces: mesh.faces.len(), mesh, leaders, unit: Some(1.0), textured, ..Raw::default() })
        }
        _ => return Err(Input::refusal(path, &[Input::Pattern, Input::Mesh])),
    };
    raw.map_err(|problem| Error::in_file(path, problem))
}

/// A message with its place in the file's own coordinates.
pub(super) fn placed(error: TraceError, in_file: impl Fn(DVec2) -> DVec3) -> String {
    error.place().map(in_file).map_or(error.to_string(), |place| {
        let [x, y, z] = (place + 0.0).to_array().map(rounded);
        format!("at ({x}, {y}{}), {error}", if place.z == 0.0 { String::new() } else { format!(", {z}") })
    })
}

pub(super) fn of_lines(lines: Result<Lines, ReadError>, tolerance: Option<f64>) -> Result<Raw, String> {
    let Lines { mut drawing, y_down, unit, unknown, notes } = lines.map_err(|error| error.0)?;
    drawing.tolerance = tolerance;
    let in_file = |point: DVec2| dvec3(point.x, if y_down { -point.y } else { point.y }, 0.0);
    let traced =
        trace(&drawing).map_err(|error| [&[placed(error, in_file)], &notes[..]].concat().join("; "))?;
    let mut raw = Raw { unit, ..traced.compact().into() };
    raw.notes.extend(notes);
    let trouble = |(_, point): (String, DVec2)| Trouble {
        fault: Fault::UnknownColour,
        position: point.extend(0.0),
        vertex: None,
    };
    raw.troubles.extend(unknown.into_iter().map(trouble));
    Ok(raw)
}
