//! A skin's geometry, from a file or built in, in metres.

use std::path::{Component, Path, PathBuf};

use flexure_formats::{MeshFile, ReadError, gltf, obj, off, ply, stl};
use flexure_geometry::{Bounds, Skeleton};
use flexure_skin::Binding;
use glam::DVec3;

use crate::SkinSummary;
use crate::error::{Error, LARGEST_MESH, extension, read_file};
use crate::scene::{self, Fault, Source};

/// OBJ lines are a skeleton if they span this share of the mesh. Shorter ones are stray edges.
const LEAST_SPAN: f64 = 0.25;

pub(crate) struct Skin {
    /// At rest.
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The file, with its mesh taken out, and where it is.
    pub file: Option<(MeshFile, PathBuf)>,
    /// Metres to one of the file's units.
    pub scale: f64,
    /// None if it is only shown, and not moved.
    pub binding: Option<Binding>,
}

/// A file that a model names, if it has one of these extensions and is in the model's folder or below it.
/// Nothing else may be read on a model's word.
pub(crate) fn companion(model: &Path, name: &str, extensions: &[&str]) -> Option<PathBuf> {
    let (folder, name) = (crate::output::folder_of(model).canonicalize().ok()?, Path::new(name));
    let is_plain = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = folder.join(name).canonicalize().ok()?;
    (is_plain
        && path.starts_with(folder)
        && path.is_file()
        && extensions.contains(&extension(&path).as_str()))
    .then_some(path)
}

fn read_buffer(model: &Path, name: &str) -> Result<Vec<u8>, ReadError> {
    let missing =
        || ReadError(format!("its buffer `{name}` must be a .bin file in its folder, or below that"));
    let buffer = companion(model, name, &["bin", "glbin", "glbuf"]).ok_or_else(missing)?;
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
    let fetch = |name: &str| {
        if let Some(bytes) = source.attached(&path.with_file_name(name)) {
            return Ok(bytes);
        }
        read_buffer(path, name)
    };
    let read: &dyn Fn(Vec<u8>) -> Result<MeshFile, ReadError> = match extension(path).as_str() {
        "obj" => &obj::read,
        "stl" => &stl::read,
        "ply" => &ply::read,
        "off" => &off::read,
        "gltf" | "glb" => &|bytes| gltf::read(bytes, &fetch),
        _ => {
            return Err(Error::in_file(path, "a mesh must be an .obj, .stl, .ply, .off, .gltf or .glb file"));
        }
    };
    read(source.read(path)?).map_err(|error| Error::in_file(path, error))
}

impl Skin {
    pub fn of_scene(table: &scene::Skin, source: &Source) -> Result<Self, Fault> {
        let (mesh, file) = match (&table.file, table.shape) {
            (Some(name), None) => {
                let path = source.resolve(name);
                let mut file = read_mesh(&path, source).map_err(|error| Fault::new("file", error))?;
                (std::mem::take(&mut file.mesh), Some((file, path)))
            }
            (None, Some(shape)) => (shape.mesh(), None),
            _ => return Err(Fault::new("", "[skin] needs either a `file` or a `shape`, and not both")),
        };
        let (positions, triangles) = mesh.into_triangles();
        let mut skin = Self { positions, triangles, file, scale: 1.0, binding: None };
        let mut corners = skin.triangles.as_flattened().iter().map(|&vertex| skin.positions[vertex as usize]);
        if corners.next().is_none_or(|first| corners.all(|corner| corner == first)) {
            return Err(skin.has_no_area());
        }
        if let Some(size) = table.size {
            skin.scale = size / skin.bounds().sides().max_element();
            skin.positions.iter_mut().for_each(|position| *position *= skin.scale);
        }
        Ok(skin)
    }

    pub fn has_no_area(&self) -> Fault {
        let name = self.file.as_ref().map_or(Path::new(""), |(_, path)| path);
        Fault::new(
            "file",
            Error::in_file(name, "there are no faces with any area; export the mesh with its faces"),
        )
    }

    /// Around its triangles.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.triangles.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]))
    }

    /// The skeleton in its file, if that is in one piece, in the file's units.
    pub fn own_skeleton(&self) -> Option<Skeleton> {
        let (file, _) = self.file.as_ref().filter(|(file, _)| !file.skeleton.beams.is_empty())?;
        if file.gltf().is_none() {
            // Lines between the faces' own vertices are edges that a modeller left loose.
            let ends: std::collections::HashSet<u32> =
                file.skeleton.beams.as_flattened().iter().copied().collect();
            if self.triangles.as_flattened().iter().any(|vertex| ends.contains(vertex)) {
                return None;
            }
        }
        let skeleton = file.skeleton.welded();
        let span = Bounds::around(skeleton.nodes.iter().copied()).diagonal() * self.scale;
        (skeleton.pieces().1 == 1 && span >= LEAST_SPAN * self.bounds().diagonal()).then_some(skeleton)
    }

    /// The direction that its format takes as up.
    pub fn up(&self) -> DVec3 {
        let y_up =
            self.file.as_ref().is_some_and(|(_, path)| !matches!(extension(path).as_str(), "stl" | "ply"));
        if y_up { DVec3::Y } else { DVec3::Z }
    }

    pub fn summary(&self) -> SkinSummary {
        SkinSummary { vertices: self.positions.len(), triangles: self.triangles.len() }
    }
}
