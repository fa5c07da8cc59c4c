//! The kinds of file that are read, and what reads each.

use std::path::{Component, Path, PathBuf};

use flexure_formats::{Lines, MeshFile, ReadError, cp, dxf, gltf, obj, off, opx, ply, stl, svg, tgf};
use flexure_geometry::Skeleton;
use glam::DVec3;

use super::sheet::{Raw, of_fold};
use crate::error::{Error, LARGEST_MESH, extension, folder_of, read_file};
use crate::scene::Source;

/// Gives a further file that a mesh names.
type Fetch<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, ReadError>;

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Scene,
    /// It takes the tolerance of a scene's sheet.
    Pattern(fn(&[u8], Option<f64>) -> Result<Raw, String>),
    /// A pattern that is only loose lines.
    Lines(fn(&[u8]) -> Result<Lines, ReadError>),
    /// With the direction that the format takes as up.
    Mesh(fn(Vec<u8>, Fetch) -> Result<MeshFile, ReadError>, DVec3),
    Skeleton(fn(Vec<u8>) -> Result<Skeleton, ReadError>),
}

const READERS: &[(&str, Reader)] = &[
    ("toml", Reader::Scene),
    ("fold", Reader::Pattern(of_fold)),
    ("svg", Reader::Lines(svg::read)),
    ("dxf", Reader::Lines(dxf::read)),
    ("cp", Reader::Lines(cp::read)),
    ("opx", Reader::Lines(opx::read)),
    ("obj", Reader::Mesh(|bytes, _| obj::read(bytes), DVec3::Y)),
    ("stl", Reader::Mesh(|bytes, _| stl::read(bytes), DVec3::Z)),
    ("ply", Reader::Mesh(|bytes, _| ply::read(bytes), DVec3::Z)),
    ("off", Reader::Mesh(|bytes, _| off::read(bytes), DVec3::Y)),
    ("gltf", Reader::Mesh(gltf::read, DVec3::Y)),
    ("glb", Reader::Mesh(gltf::read, DVec3::Y)),
    ("tgf", Reader::Skeleton(tgf::read)),
];

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Input {
    Scene,
    Pattern,
    Mesh,
    Skeleton,
}

impl Reader {
    pub fn of(path: &Path) -> Option<Self> {
        let wanted = extension(path);
        READERS.iter().find(|(own, _)| *own == wanted).map(|&(_, reader)| reader)
    }

    fn input(self) -> Input {
        match self {
            Self::Scene => Input::Scene,
            Self::Pattern(_) | Self::Lines(_) => Input::Pattern,
            Self::Mesh(..) => Input::Mesh,
            Self::Skeleton(_) => Input::Skeleton,
        }
    }
}

impl Input {
    /// All of them.
    pub const ALL: &[Self] = &[Self::Scene, Self::Pattern, Self::Mesh, Self::Skeleton];

    /// By its extension.
    pub fn of(path: &Path) -> Option<Self> {
        Reader::of(path).map(Reader::input)
    }

    /// Those of the formats that hold any of some kinds.
    pub fn extensions(kinds: &[Self]) -> Vec<&'static str> {
        READERS.iter().filter(|(_, reader)| kinds.contains(&reader.input())).map(|&(own, _)| own).collect()
    }

    /// The error for a file that is of none of the kinds `wanted`.
    pub fn refusal(path: &Path, wanted: &[Self]) -> Error {
        Error::in_file(
            path,
            format!(
                "this kind of file cannot be read here; give a .{}",
                Self::extensions(wanted).join(", .")
            ),
        )
    }
}

/// A file that a model names, if it is in the model's folder or below it. Nothing else may be read on a model's word.
fn beside(model: &Path, name: &str) -> Option<PathBuf> {
    let (folder, name) = (folder_of(model).canonicalize().ok()?, Path::new(name));
    let is_plain = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = folder.join(name).canonicalize().ok()?;
    (is_plain && path.starts_with(folder) && path.is_file()).then_some(path)
}

/// The same, if it has one of these extensions.
pub(crate) fn companion(model: &Path, name: &str, extensions: &[&str]) -> Option<PathBuf> {
    beside(model, name).filter(|path| extensions.contains(&extension(path).as_str()))
}

fn read_buffer(model: &Path, name: &str) -> Result<Vec<u8>, ReadError> {
    let missing = || ReadError(format!("its buffer `{name}` must be a file in its folder, or below that"));
    let buffer = beside(model, name).ok_or_else(missing)?;
    read_file(&buffer, LARGEST_MESH).map_err(|error| ReadError(error.to_string()))
}

/// The other files that a mesh's geometry is in, as it names them. Only glTF has any.
pub fn buffers_of(path: &Path) -> Vec<String> {
    let names = std::cell::RefCell::new(Vec::new());
    let fetch = |name: &str| read_buffer(path, name).inspect(|_| names.borrow_mut().push(name.into()));
    if ["gltf", "glb"].contains(&extension(path).as_str()) {
        _ = read_file(path, LARGEST_MESH).map(|bytes| gltf::read(bytes, &fetch));
    }
    names.into_inner()
}

pub(crate) fn read_mesh(path: &Path, source: &Source) -> Result<MeshFile, Error> {
    let Some(Reader::Mesh(read, _)) = Reader::of(path) else {
        return Err(Input::refusal(path, &[Input::Mesh]));
    };
    let fetch =
        |name: &str| source.attached(&path.with_file_name(name)).map_or_else(|| read_buffer(path, name), Ok);
    read(source.read(path)?, &fetch).map_err(|error| Error::in_file(path, error))
}
