//! A skin's skeleton as a body: its bones, and the rig in its file.

use flexure_formats::gltf::{Armature, Document};
use flexure_frame::{Frame, Freedom, Joint};
use flexure_geometry::{Bounds, Skeleton};
use flexure_skin::{Articulation, Bones, Shell, Tree, jointed};

use super::performance::{Performance, turns};
use super::skin::Skin;
use crate::scene::{Fault, Scene};

/// The poses of each clip that its joints' limits are widened for.
const POSES: usize = 48;
/// A skeleton is remarked on if more than this share of it is outside its skin, or if it spans less than this share of that.
const MOST_OUTSIDE: f64 = 0.25;
const LEAST_SPAN: f64 = 0.1;

/// What a skin's skeleton is, beyond beams.
#[derive(Default)]
pub(crate) struct Character {
    /// Whether its beams are those of the [armature](Skin::armature), in their order.
    pub is_rigged: bool,
    pub has_bones: bool,
    pub performance: Option<Performance>,
}

/// Gives a skeleton that was found a body's joints, if it is to have bones. One that the scene gives must be in the skin.
pub(super) fn fitted(
    scene: &Scene,
    (skin, shell): (&Skin, &Shell),
    skeleton: Skeleton,
    is_extracted: bool,
    notes: &mut Vec<String>,
) -> Result<Skeleton, Fault> {
    let Some(table) = &scene.frame else { return Ok(skeleton) };
    if is_extracted {
        return Ok(if table.bones == Some(true) { jointed(shell, &skeleton) } else { skeleton });
    }
    let (key, units) = match (&table.nodes, &table.file) {
        (Some(_), _) => ("frame.nodes", "metres, after the skin's `size`"),
        (_, Some(_)) => ("frame.file", "the units of the skin's file"),
        _ => return Ok(skeleton),
    };
    let (fit, own, whole) =
        (shell.fit(&skeleton), Bounds::around(skeleton.nodes.iter().copied()), skin.bounds());
    let [spans, skin_spans] = [own, whole].map(|own| {
        let [min, max] = [own.min, own.max].map(|corner| crate::numbers::brief(corner, own.diagonal()));
        format!("{min} to {max}")
    });
    let advice =
        format!("it spans {spans}, and the skin {skin_spans}; give it on the skin's axes, in {units}");
    if fit.is_apart {
        return Err(Fault::new(key, format!("the skeleton does not lie in its skin: {advice}")));
    } else if fit.outside > MOST_OUTSIDE {
        notes.push(format!("{:.0}% of the skeleton lies outside its skin: {advice}", 100.0 * fit.outside));
    } else if own.diagonal() < LEAST_SPAN * whole.diagonal() {
        notes.push(format!("the skeleton is far smaller than its skin: {advice}"));
    }
    Ok(skeleton)
}

impl Character {
    /// Makes the beams of a skin's `frame` bones, if they are to be.
    pub fn new(
        scene: &Scene,
        skin: &Skin,
        frame: &mut Frame,
        is_extracted: bool,
        notes: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let table = scene.frame.clone().unwrap_or_default();
        let document =
            skin.document().filter(|_| !is_extracted && table.nodes.is_none() && table.file.is_none());
        let played = scene.skin.as_ref().filter(|own| own.clip.is_some());
        let is_usual = document.is_some() && table.section.is_none() && scene.is_exact();
        let mut own = Self {
            is_rigged: document.is_some(),
            has_bones: table.bones.unwrap_or(is_usual || played.is_some()),
            performance: None,
        };
        if played.is_some() && document.is_none() {
            let problem = match skin.armature() {
                None => "is an animation of a glTF's joints, and this mesh has none",
                Some(_) if skin.own_skeleton().is_none() => {
                    "drives the file's joints, which must be one hierarchy that spans the mesh"
                }
                Some(_) => "drives the file's own joints; remove the frame's `nodes`, `file` or `detail`",
            };
            return Err(Fault::new("skin.clip", problem));
        }
        if !own.has_bones {
            return Ok(own);
        }
        let (skeleton, armature) = (&frame.skeleton, document.map(Document::armature));
        let tree =
            armature.map_or_else(|| Tree::central(skeleton), |own| Tree::new(skeleton, root(skeleton, own)));
        let mut bones = Bones::new(skeleton, &tree, armature.map(|own| &own.bones[..]));
        document.into_iter().for_each(|document| allow_clips(&mut bones, document));
        if let Some((table, document)) = played.zip(document) {
            let performance = Performance::new(table, (document, skin.scale), frame, (tree, &bones), notes);
            own.performance = Some(performance.map_err(|fault| fault.under("skin"))?);
        } else if table.bones.is_none() {
            notes.push(
                "the file's joints have bones between them; `frame.bones = false` lets those bend".into(),
            );
        }
        let joint = |articulation: &Articulation| match &own.performance {
            None => articulation.joint(articulation.stiffness(frame)),
            // Its spring is a muscle.
            Some(own) if own.are_loose[articulation.beams[1]] => articulation.joint(0.0),
            Some(_) => Joint {
                freedoms: std::array::from_fn(|i| (i < 3).then_some(Freedom::LOOSE)),
                ..articulation.joint(0.0)
            },
        };
        let joints = bones.articulations.iter().map(joint).collect();
        Bones::stiffen(frame, joints);
        Ok(own)
    }
}

/// The node of a rig's highest joint.
fn root(skeleton: &Skeleton, armature: &Armature) -> u32 {
    skeleton.beams.iter().zip(&armature.bones).min_by_key(|own| own.1).map_or(0, |(ends, _)| ends[0])
}

/// What an animator has keyed is within a joint's limits. A clip that cannot be read matters only if it is played.
fn allow_clips(bones: &mut Bones, document: &Document) {
    for clip in (0..document.clip_names().len()).filter_map(|number| document.clip(number).ok()) {
        for share in (0..=POSES).map(|i| i as f64 / POSES as f64) {
            let armature = document.armature();
            let turns = turns(
                armature,
                &armature.moves(&clip.pose(clip.span[0] + (clip.span[1] - clip.span[0]) * share)),
            );
            bones
                .articulations
                .iter_mut()
                .for_each(|own| own.allow(turns[own.beams[0]].inverse() * turns[own.beams[1]]));
        }
    }
}
