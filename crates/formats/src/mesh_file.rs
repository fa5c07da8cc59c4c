//! A mesh together with the file that it came from.

use std::io::{self, Write};

use flexure_geometry::{Mesh, Skeleton};
use glam::DVec3;

use crate::gltf::Document;
use crate::template::Template;
use crate::text::{lines, words};
use crate::{ReadError, obj, refined};

/// A mesh that can be written back in its own format, with only positions and normals changed.
#[derive(Clone, Debug)]
pub struct MeshFile {
    /// The file's vertices, in its order, and its faces. Coordinates are finite and indices in range.
    pub mesh: Mesh,
    /// The lines of an OBJ, or the joints of a glTF skin; otherwise empty.
    pub skeleton: Skeleton,
    /// The material libraries or images that it names.
    pub companions: Vec<String>,
    pub(crate) original: Original,
}

#[derive(Clone, Debug)]
pub(crate) enum Original {
    Template(Template),
    /// An OBJ in which vertices share normals, which they no longer can once it bends.
    SharedNormals(Vec<u8>),
    Gltf(Box<Document>),
}

/// The new shape of a mesh.
#[derive(Clone, Copy)]
pub struct Deformed<'a> {
    /// Of all its vertices.
    pub positions: &'a [DVec3],
    /// Turns a normal at a vertex.
    pub normal: &'a (dyn Fn(usize, DVec3) -> DVec3 + Sync),
}

/// As `position`, but quicker when there is none: a pass that cannot stop early is vectorised.
pub(crate) fn first_where<T>(items: &[T], test: impl Fn(&T) -> bool) -> Option<usize> {
    items.iter().fold(false, |any, item| any | test(item)).then(|| items.iter().position(test)).flatten()
}

impl MeshFile {
    pub(crate) fn new(mesh: Mesh, original: Original) -> Result<Self, ReadError> {
        let is_wild = |coordinate: &f64| coordinate.is_nan() | (coordinate.abs() >= 1e30);
        if let Some(vertex) =
            first_where(bytemuck::cast_slice(&mesh.positions), is_wild).map(|place| place / 3)
        {
            return Err(ReadError(format!(
                "vertex {vertex} is NaN, infinite or beyond 1e30; give it finite coordinates"
            )));
        }
        let count = mesh.positions.len();
        let beyond = |(face, corners): (usize, &[u32])| {
            corners.iter().find(|&&vertex| vertex as usize >= count).map(|&vertex| (face, vertex))
        };
        // glTF has checked each of its primitives.
        if !matches!(original, Original::Gltf(_))
            && first_where(mesh.faces.corners(), |&vertex| vertex >= count as u32).is_some()
            && let Some((face, vertex)) = mesh.faces.iter().enumerate().find_map(beyond)
        {
            return Err(ReadError(format!(
                "face {face} uses vertex {vertex}, but there are only {count} vertices, counted from 0"
            )));
        }
        Ok(Self { mesh, skeleton: Skeleton::default(), companions: Vec::new(), original })
    }

    pub(crate) fn of_template(mesh: Mesh, mut template: Template, bytes: Vec<u8>) -> Result<Self, ReadError> {
        template.bytes = bytes;
        Self::new(mesh, Original::Template(template))
    }

    /// The glTF document, if that is what this is.
    pub fn gltf(&self) -> Option<&Document> {
        if let Original::Gltf(document) = &self.original { Some(document) } else { None }
    }

    fn bytes(&self) -> Option<&[u8]> {
        match &self.original {
            Original::Template(Template { bytes, .. }) | Original::SharedNormals(bytes) => Some(bytes),
            Original::Gltf(_) => None,
        }
    }

    /// For an OBJ: writes other `triangles` that lie on its faces at `rest`, with its texture coordinates and materials.
    pub fn write_refined(
        &self,
        out: &mut dyn Write,
        rest: &[DVec3],
        positions: &[DVec3],
        triangles: &[[u32; 3]],
    ) -> io::Result<()> {
        refined::write(out, self.bytes().unwrap_or_default(), [rest, positions], triangles)
    }

    /// Whether it has texture coordinates, or is glTF, which seldom lacks them.
    pub fn is_textured(&self) -> bool {
        let Some(bytes) = self.bytes() else { return true };
        let has_uvs = |line: &[u8]| match Vec::from_iter(words(line).take(5))[..] {
            [b"vt", ..]
            | [b"property", _, b"s" | b"u" | b"texture_u"]
            | [b"property", b"list", _, _, b"texcoord"] => true,
            [first, ..] => first.starts_with(b"ST") && first.ends_with(b"OFF"),
            [] => false,
        };
        lines(bytes).take_while(|&line| line != b"end_header").any(has_uvs)
    }

    /// Writes the file again in a new shape. For glTF, `binary` chooses between its two containers.
    pub fn write(&self, out: &mut dyn Write, deformed: Deformed, binary: bool) -> io::Result<()> {
        match &self.original {
            Original::Template(template) => template.write(out, deformed),
            Original::SharedNormals(bytes) => {
                // A stream that is only being tried fails here, before the file is read again.
                out.flush()?;
                match obj::read(obj::with_own_normals(bytes)).map_err(io::Error::other)?.original {
                    Original::Template(template) => template.write(out, deformed),
                    _ => Err(io::Error::other("its normals cannot be told apart; export it without them")),
                }
            }
            Original::Gltf(document) => document.write_deformed(out, deformed, binary),
        }
    }
}
