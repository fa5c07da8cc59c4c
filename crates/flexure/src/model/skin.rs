//! A skin's geometry, from a file or built in, in metres.

use std::path::{Path, PathBuf};

use flexure_formats::MeshFile;
use flexure_formats::gltf::{Armature, Document};
use flexure_geometry::{Bounds, Skeleton};
use flexure_skin::{Binding, Joints, Ownership};
use glam::DVec3;

use super::character::Character;
use super::input::{Reader, read_mesh};
use crate::error::Error;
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
    pub character: Character,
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
        let mut skin =
            Self { positions, triangles, file, scale: 1.0, binding: None, character: Character::default() };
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

    /// Its file, if that is a glTF.
    pub fn document(&self) -> Option<&Document> {
        self.file.as_ref()?.0.gltf()
    }

    /// The rig in that, if it has one.
    pub fn armature(&self) -> Option<&Armature> {
        self.document().map(Document::armature).filter(|own| !own.joints.is_empty())
    }

    /// For each of that rig's joints, the first of its beams, if the skeleton is the rig's.
    pub fn beams_of_joints(&self) -> Vec<Option<usize>> {
        let Some(armature) = self.armature() else { return Vec::new() };
        let mut beams = vec![None; armature.joints.len()];
        let bones = armature.bones.iter().enumerate().rev().filter(|_| self.character.is_rigged);
        bones.for_each(|(beam, &joint)| beams[joint] = Some(beam));
        beams
    }

    /// The bones of its own rig carry it by that rig's weights.
    pub fn bind(&self, ownership: &Ownership, joints: Joints) -> Binding {
        let is_weighted = self.character.is_rigged && self.character.has_bones && joints == Joints::Hermite;
        let Some(armature) = self.armature().filter(|_| is_weighted) else {
            let own = Binding::new(ownership, &self.positions, joints);
            return if self.character.has_bones { own.on_bones() } else { own };
        };
        // A joint with no beam goes with the one above it.
        let mut beams = self.beams_of_joints();
        for (i, joint) in armature.joints.iter().enumerate() {
            beams[i] = beams[i].or(joint.parent.and_then(|parent| beams[parent]));
        }
        let weights = armature
            .weights
            .iter()
            .filter_map(|&(vertex, joint, weight)| Some((vertex, beams[joint as usize]?, weight)));
        Binding::weighted(ownership, &Vec::from_iter(weights))
    }

    /// The direction that its format takes as up.
    pub fn up(&self) -> DVec3 {
        match self.file.as_ref().and_then(|(_, path)| Reader::of(path)) {
            Some(Reader::Mesh(_, up)) => up,
            _ => DVec3::Z,
        }
    }
}
