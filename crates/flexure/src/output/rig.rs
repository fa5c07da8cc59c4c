//! A skin's motion on joints: those of its own glTF, or else a new hierarchy.

use std::io;
use std::path::Path;

use flexure_formats::gltf::{Appearance, Bone, Document, Skinning};
use flexure_formats::{obj, sample_frames};
use flexure_frame::{Placement, State};
use flexure_geometry::Skeleton;
use flexure_skin::{Binding, Rig, Seat};
use glam::DAffine3;

use super::meshes::{IMAGES, copy_companions};
use super::staging::Staging;
use crate::Results;
use crate::error::extension;
use crate::model::{Skin, companion};
use crate::results::Content;

const MOST_KEYS: usize = 1000;
/// The frames that a new hierarchy is made fine enough for.
const MOST_TRIED: usize = 16;
/// A static loading has no time of its own, and plays for this many seconds.
const LOADING_TIME: f64 = 2.0;
/// That of the new clip, after the one that drove it if any did.
const NAME: &str = "Flexure";

pub(super) fn write(
    results: &Results,
    (skin, binding): (&Skin, &Binding),
    path: &Path,
    to: &mut Staging,
) -> io::Result<()> {
    let skeleton = results.skeleton().ok_or_else(|| io::Error::other("the skin has no skeleton"))?;
    if let Some((file, source)) = skin.file.as_ref().filter(|_| skin.document().is_some()) {
        copy_companions(file, source, path, to)?;
    }
    match skin.document().filter(|_| skin.armature().is_some()) {
        Some(document) => on_own_rig(results, (skin, document), skeleton, path, to),
        None => on_new_rig(results, (skin, binding), skeleton, path, to),
    }
}

fn placing<'a>(results: &'a Results, state: &'a State) -> impl Fn(usize, f64) -> Placement + Copy + 'a {
    move |beam, along| state.place(results.elements(), results.geometry, beam, along)
}

/// For each frame that is kept, its time, and what `key` makes of its number and of how some seats have moved.
fn keys<T>(
    results: &Results,
    seats: &[Option<Seat>],
    key: impl Fn(usize, Vec<Option<DAffine3>>) -> T,
) -> io::Result<Vec<(f64, T)>> {
    let times = results.times();
    let is_paced = results.content == Content::Loading && times.len() > 1;
    let pace = if is_paced { LOADING_TIME / times[results.last()] } else { 1.0 };
    let of_frame = |frame: usize| {
        let state = results.state_at(frame)?;
        let moves = seats.iter().map(|seat| seat.map(|own| own.moved(placing(results, &state))));
        Ok((times[frame] * pace, key(frame, moves.collect())))
    };
    sample_frames(times.len(), MOST_KEYS).into_iter().map(of_frame).collect()
}

/// The file keeps its units and its axes, so that its own clips still fit.
fn on_own_rig(
    results: &Results,
    (skin, document): (&Skin, &Document),
    skeleton: &Skeleton,
    path: &Path,
    to: &mut Staging,
) -> io::Result<()> {
    let (armature, performance) = (document.armature(), results.model.performance());
    // A joint that has no beam keeps its place below one that has, and otherwise rides on what is nearest.
    let (mut seats, mut are_carried) = (Vec::new(), Vec::new());
    for (joint, beam) in armature.joints.iter().zip(skin.beams_of_joints()) {
        let is_carried = beam.is_some() || joint.parent.is_some_and(|parent| are_carried[parent]);
        let near = |middle| Seat::near(skeleton, joint.rest.translation * skin.scale, middle * skin.scale);
        seats.push(
            beam.map(|beam| Seat::along(skeleton, beam, [0.0, 1.0]))
                .or(joint.middle.filter(|_| !is_carried).map(near)),
        );
        are_carried.push(is_carried);
    }
    let pose = |frame: usize, mut moves: Vec<Option<DAffine3>>| {
        moves.iter_mut().flatten().for_each(|own| own.translation /= skin.scale);
        let time = results.times()[frame];
        let chapter = results.chapters.iter().rfind(|own| own.time <= time);
        let played = chapter
            .and_then(|own| Some(performance?.pose(own.schedule.clip.as_ref()?.time(time - own.time))));
        armature.follow(played.unwrap_or_else(|| armature.rest()), &moves)
    };
    let name = performance.map_or(NAME.into(), |own| format!("{} {NAME}", own.name));
    let keys = keys(results, &seats, pose)?;
    to.file(path, |out| document.write_with_clip(out, &name, &keys))
}

fn on_new_rig(
    results: &Results,
    (skin, binding): (&Skin, &Binding),
    skeleton: &Skeleton,
    path: &Path,
    to: &mut Staging,
) -> io::Result<()> {
    let mut needs = (!skin.character.has_bones).then(|| vec![0.0_f64; skeleton.beams.len()]);
    if let Some(needs) = &mut needs {
        for frame in sample_frames(results.times().len(), MOST_TRIED) {
            let own = Rig::needs(skeleton, placing(results, &results.state_at(frame)?));
            needs.iter_mut().zip(own).for_each(|(most, own)| *most = most.max(own));
        }
    }
    let rig = binding.rig(skeleton, needs.as_deref());
    let Rig { joints, weights } =
        rig.ok_or_else(|| io::Error::other("glTF holds 65,535 joints, and the frame has more beams"))?;
    let keys = keys(results, &Vec::from_iter(joints.iter().map(|own| Some(own.seat))), |_, moves| moves)?;
    let bones = Vec::from_iter(joints.into_iter().map(|own| Bone {
        name: own.name,
        parent: own.parent,
        rest: own.rest,
    }));
    let skinning = Skinning {
        positions: &skin.positions,
        weights: &weights,
        bones: &bones,
        keys: &keys,
        up: results.model.up(),
    };
    to.file(path, |out| match (skin.document(), appearance(skin)?) {
        (Some(document), _) => document.write_skinned(out, NAME, &skinning),
        (None, None) => {
            Document::of_mesh(&skin.positions, &skin.triangles).write_skinned(out, NAME, &skinning)
        }
        (None, Some(appearance)) => {
            let (document, sources) = Document::dressed(&skin.positions, &skin.triangles, &appearance);
            let (positions, weights): (Vec<_>, Vec<_>) =
                sources.iter().map(|&own| (skin.positions[own as usize], weights[own as usize])).unzip();
            document.write_skinned(
                out,
                NAME,
                &Skinning { positions: &positions, weights: &weights, ..skinning },
            )
        }
    })
}

/// That of an OBJ, with what its libraries say.
fn appearance(skin: &Skin) -> io::Result<Option<Appearance>> {
    let Some((file, source)) = skin.file.as_ref().filter(|(_, source)| extension(source) == "obj") else {
        return Ok(None);
    };
    let Some(mut own) = obj::appearance(file, &skin.triangles) else { return Ok(None) };
    for (name, library) in
        file.companions.iter().filter_map(|name| Some((name, companion(source, name, &["mtl"])?)))
    {
        let fetch = |image: &str| {
            std::fs::read(companion(
                source,
                &Path::new(name).with_file_name(image).to_string_lossy(),
                IMAGES,
            )?)
            .ok()
        };
        obj::describe(&mut own.finishes, std::fs::read(library)?, &fetch);
    }
    Ok(Some(own))
}
