//! Results as meshes and skeletons.

use std::io::{self, Write};
use std::path::Path;

use flexure_formats::gltf::Document;
use flexure_formats::{self as formats, Animation, Deformed, MeshFile};
use flexure_geometry::Skeleton;
use flexure_skin::mapped_normal;
use glam::DVec3;

use super::staging::Staging;
use crate::Results;
use crate::error::{extension, folder_of};
use crate::model::companion;
use crate::results::{Content, degrees};

pub(super) const IMAGES: &[&str] =
    &["png", "jpg", "jpeg", "webp", "ktx2", "bmp", "tga", "tif", "tiff", "dds", "exr", "hdr"];

type Plain = fn(&mut dyn Write, &[DVec3], &[[u32; 3]]) -> io::Result<()>;

/// The skin's file, if `path` is in its format.
fn original<'a>(results: &'a Results, path: &Path) -> Option<&'a (MeshFile, std::path::PathBuf)> {
    let family = |path: &Path| extension(path).replace("glb", "gltf");
    results.skin()?.file.as_ref().filter(|(_, source)| family(source) == family(path))
}

/// The last frame: in the skin's own file if that is the format, and otherwise as bare triangles.
fn last_shape(results: &Results, path: &Path, to: &mut Staging, plain: Plain) -> io::Result<()> {
    if super::textured::write(results, path, to)? {
        return Ok(());
    }
    let positions = results.mesh_at(results.still_frame())?;
    let Some((file, source)) = original(results, path) else {
        return to.file(path, |out| plain(out, &positions, results.triangles()));
    };
    let state = results.state_at(results.still_frame())?;
    let (solid, pose) = (results.posed(&state), results.pose(&state));
    let normal = |vertex, normal| match &solid {
        Some((posed, embedding)) => mapped_normal(posed.gradient_at(embedding, vertex), normal),
        None => pose.as_ref().map_or(normal, |pose| pose.turn_normal(vertex, normal)),
    };
    copy_companions(file, source, path, to)?;
    to.file(path, |out| {
        file.write(out, Deformed { positions: &positions, normal: &normal }, extension(path) == "glb")
    })
}

/// Puts the material libraries and images that a file names beside an output in another folder.
pub(super) fn copy_companions(
    file: &MeshFile,
    source: &Path,
    path: &Path,
    to: &mut Staging,
) -> io::Result<()> {
    let kinds = if file.gltf().is_some() { IMAGES } else { &["mtl"] };
    let found = |name: &String, kinds| companion(source, name, kinds).map(|own| (name.clone(), own));
    let mut wanted: Vec<_> = file.companions.iter().filter_map(|name| found(name, kinds)).collect();
    for (name, library) in wanted.clone().into_iter().filter(|_| file.gltf().is_none()) {
        let beside =
            |texture: String| Path::new(&name).with_file_name(texture).to_string_lossy().into_owned();
        wanted.extend(
            formats::obj::textures(&std::fs::read(library)?)
                .into_iter()
                .filter_map(|texture| found(&beside(texture), IMAGES)),
        );
    }
    wanted.sort();
    wanted.dedup();
    for (name, own) in wanted {
        let (copy, bytes) = (folder_of(path).join(&name), std::fs::read(own)?);
        match std::fs::read(&copy) {
            Ok(there) if there == bytes => {}
            Ok(_) => {
                return Err(io::Error::other(format!(
                    "it needs `{name}`, and a different file has that name there; use another folder"
                )));
            }
            Err(_) => {
                to.folder(folder_of(&copy))?;
                to.file(&copy, |out| out.write_all(&bytes))?;
            }
        }
    }
    Ok(())
}

fn last_skeleton(results: &Results) -> io::Result<Skeleton> {
    let rest = results.skeleton().ok_or_else(|| io::Error::other("a sheet has no skeleton"))?;
    Ok(Skeleton {
        nodes: results.state_at(results.still_frame())?.positions[..rest.nodes.len()].into(),
        beams: rest.beams.clone(),
    })
}

pub(super) fn tgf(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| formats::tgf::write(out, &last_skeleton(results)?))
}

/// A skeleton that was asked for is written as lines.
pub(super) fn obj(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    if results.content != Content::Skeleton {
        return last_shape(results, path, to, formats::obj::write);
    }
    let skeleton = last_skeleton(results)?;
    to.file(path, |out| formats::obj::write(out, &skeleton.nodes, &skeleton.beams))
}

/// Layers that lie together are drawn apart.
pub(super) fn stl(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let Some(apart) = results.apart() else { return last_shape(results, path, to, formats::stl::write) };
    to.file(path, |out| formats::stl::write(out, &apart.positions(results.still_frame())?, apart.triangles()))
}

pub(super) fn ply(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    last_shape(results, path, to, formats::ply::write)
}

pub(super) fn off(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    last_shape(results, path, to, formats::off::write)
}

pub(super) fn gltf(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    last_shape(results, path, to, |out, positions, triangles| {
        Document::of_mesh(positions, triangles).write_deformed(
            out,
            Deformed { positions, normal: &|_, normal| normal },
            false,
        )
    })
}

pub(super) fn fold(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let surface =
        results.directed().ok_or_else(|| io::Error::other("FOLD holds sheets, and this is a frame"))?;
    let state =
        results.layered.as_ref().map(|layered| &layered.state).filter(|state| state.layers.is_ordered());
    let orders = state.map(|state| state.layers.face_orders(&surface, &state.positions));
    to.file(path, |out| {
        results.with_animation(|animation| formats::fold::write(out, &surface, animation, degrees, orders))
    })
}

/// A glTF skin comes back as its own file in its last shape; anything else as an animation.
pub(super) fn glb(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    if original(results, path).is_some() { gltf(results, path, to) } else { animated_glb(results, path, to) }
}

/// A skin gets joints; a sheet, or a bare frame's tubes, morph targets.
pub(super) fn animated_glb(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let (triangles, up) = (results.triangles(), results.model.up());
    if let Some(apart) = results.apart() {
        let animation = Animation { times: results.times(), frame: &|frame| apart.positions(frame) };
        return to.file(path, |out| formats::gltf::write_morphs(out, apart.triangles(), animation, up));
    }
    match results.skin().and_then(|skin| Some((skin, skin.binding.as_ref()?))) {
        Some((skin, binding)) => super::rig::write(results, (skin, binding), path, to),
        None => to.file(path, |out| {
            results.with_animation(|animation| formats::gltf::write_morphs(out, triangles, animation, up))
        }),
    }
}
