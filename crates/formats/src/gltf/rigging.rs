//! Writing a motion: as a further clip on a document's own rig, or on a new skin.

use std::io::{self, Write};

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use super::arrays::{FLOAT, INDEX_BUFFER, UNSIGNED_INT, UNSIGNED_SHORT, VERTEX_BUFFER};
use super::rewrite::Draft;
use super::{Armature, Document, Joint, Local, list};

/// A joint of a new skin.
pub struct Bone {
    /// As an animator sees it.
    pub name: String,
    /// An earlier one. Only the first has none.
    pub parent: Option<usize>,
    /// Its frame at rest, which has no scale.
    pub rest: DAffine3,
}

/// A skin for a document's vertices, and its motion.
pub struct Skinning<'a> {
    /// The vertices at rest.
    pub positions: &'a [DVec3],
    /// Four joints for each, and their weights.
    pub weights: &'a [([u16; 4], [f32; 4])],
    /// Those joints.
    pub bones: &'a [Bone],
    /// Rising times in seconds, each with how the joints have [moved](Armature::moves).
    pub keys: &'a [(f64, Vec<Option<DAffine3>>)],
    /// The direction that is to become glTF's +y.
    pub up: DVec3,
}

impl Document {
    /// Writes a binary file that differs only by a further animation, through poses of its armature at rising times. A number
    /// is added to a `name` that is taken.
    pub fn write_with_clip(
        &self,
        out: &mut dyn Write,
        name: &str,
        keys: &[(f64, Vec<Local>)],
    ) -> io::Result<()> {
        let (mut draft, taken) = (Draft::new(self), self.clip_names());
        let mut names = std::iter::once(name.into()).chain((2..).map(|nth| format!("{name} {nth}")));
        let name: String = names.find(|own| !taken.contains(own)).unwrap_or_default();
        let new = animation(&mut draft, &self.armature, &name, keys);
        draft.json["animations"] = list(&self.json["animations"]).iter().cloned().chain([new]).collect();
        draft.write(out, true)
    }

    /// Writes a binary file with the document's meshes and materials on a new skin, and one animation. Its own nodes,
    /// morph targets and animations would fight with those, and are left out.
    pub fn write_skinned(&self, out: &mut dyn Write, name: &str, skinning: &Skinning) -> io::Result<()> {
        let mut draft = Draft::new(self);
        let (meshes, bones) = (self.skinned_meshes(&mut draft, skinning)?, skinning.bones);
        let joint = |(node, Bone { name, parent, rest }): (usize, &Bone)| Joint {
            name: name.clone(),
            parent: *parent,
            rest: *rest,
            middle: None,
            node,
            local: Local::IDENTITY
                .placed(parent.map_or(*rest, |parent| bones[parent].rest.inverse() * *rest)),
            is_in_skin: true,
        };
        let armature =
            Armature { joints: bones.iter().enumerate().map(joint).collect(), ..Armature::default() };
        let node = |Joint { name, local, node, .. }: &Joint| {
            let mut own =
                json!({ "name": name, "translation": local.translation, "rotation": local.rotation });
            let children =
                Vec::from_iter((0..bones.len()).filter(|&other| bones[other].parent == Some(*node)));
            if !children.is_empty() {
                own["children"] = children.into();
            }
            own
        };
        let mut nodes: Vec<Value> = armature.joints.iter().map(node).collect();
        nodes.push(json!({ "name": "skeleton", "children": [0], "rotation": DQuat::from_rotation_arc(skinning.up, DVec3::Y) }));
        nodes.extend((0..meshes.len()).map(|mesh| json!({ "mesh": mesh, "skin": 0 })));
        let unbind: Vec<[f32; 16]> =
            bones.iter().map(|bone| DMat4::from(bone.rest.inverse()).as_mat4().to_cols_array()).collect();
        draft.json["skins"] = json!([{ "joints": Vec::from_iter(0..bones.len()), "inverseBindMatrices": draft.add(&unbind, 16, FLOAT, None) }]);
        (draft.json["scene"], draft.json["scenes"]) =
            (0.into(), json!([{ "nodes": Vec::from_iter(bones.len()..nodes.len()) }]));
        (draft.json["nodes"], draft.json["meshes"]) = (nodes.into(), meshes.into());
        let keys = Vec::from_iter(
            skinning.keys.iter().map(|(time, moves)| (*time, armature.follow(armature.rest(), moves))),
        );
        draft.json["animations"] = json!([animation(&mut draft, &armature, name, &keys)]);
        draft.write(out, true)
    }

    /// A mesh for each copy, in the scene's space.
    fn skinned_meshes(&self, draft: &mut Draft, skinning: &Skinning) -> io::Result<Vec<Value>> {
        let mut meshes = Vec::new();
        for copy in self.copies.iter().filter(|copy| !copy.primitives.is_empty()) {
            let (mesh, mut primitives) = (&self.json["meshes"][copy.mesh], Vec::new());
            for own in &copy.primitives {
                let mut primitive = mesh["primitives"][own.index].clone();
                let positions =
                    skinning.positions[own.vertices.clone()].iter().map(|p| p.as_vec3()).collect();
                let mut morphs = vec![DVec3::ZERO; own.vertices.len()];
                self.morph(copy.node, &primitive, "NORMAL", 1.0, &mut morphs).map_err(io::Error::other)?;
                draft.reshape(&mut primitive, positions, |i, normal| {
                    own.normal_to_world(i, normal + morphs[i])
                })?;
                if own.is_mirrored() {
                    let triangles = self.triangles(copy.mesh, own).map_err(io::Error::other)?;
                    if !triangles.is_empty() {
                        primitive["indices"] =
                            draft.add(triangles.as_flattened(), 1, UNSIGNED_INT, Some(INDEX_BUFFER)).into();
                        primitive["mode"] = 4.into();
                    }
                }
                primitive.as_object_mut().into_iter().for_each(|keys| _ = keys.remove("targets"));
                let outdated = |name: &String| {
                    name == "TANGENT" || name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
                };
                primitive["attributes"]
                    .as_object_mut()
                    .into_iter()
                    .for_each(|keys| keys.retain(|name, _| !outdated(name)));
                let (joints, weights): (Vec<_>, Vec<_>) =
                    skinning.weights[own.vertices.clone()].iter().copied().unzip();
                primitive["attributes"]["JOINTS_0"] =
                    draft.add(&joints, 4, UNSIGNED_SHORT, Some(VERTEX_BUFFER)).into();
                primitive["attributes"]["WEIGHTS_0"] =
                    draft.add(&weights, 4, FLOAT, Some(VERTEX_BUFFER)).into();
                primitives.push(primitive);
            }
            meshes.push(json!({ "name": super::name((copy.mesh, mesh)), "primitives": primitives }));
        }
        Ok(meshes)
    }
}

/// Every joint of a skin is turned and placed, so that no earlier clip shows through. All else has a channel only if it changes.
fn animation(draft: &mut Draft, armature: &Armature, name: &str, keys: &[(f64, Vec<Local>)]) -> Value {
    let input = draft.add_times(&Vec::from_iter(keys.iter().map(|key| key.0 as f32)));
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for (i, Joint { node, local: rest, is_in_skin, .. }) in armature.joints.iter().enumerate() {
        let locals = || keys.iter().map(|key| key.1[i]);
        if !is_in_skin && locals().all(|own| own == *rest) {
            continue;
        }
        // A node with a matrix may not be animated.
        if let Some(own) = draft.json["nodes"][node].as_object_mut()
            && own.remove("matrix").is_some()
        {
            own.insert("translation".into(), json!(rest.translation));
            own.insert("rotation".into(), json!(rest.rotation));
            own.insert("scale".into(), json!(rest.scale));
        }
        let rotations = locals().scan(rest.rotation, |last, own| {
            *last = own.rotation * own.rotation.dot(*last).signum();
            Some(last.as_quat().to_array())
        });
        let mut outputs = vec![
            ("rotation", draft.add(&Vec::from_iter(rotations), 4, FLOAT, None)),
            (
                "translation",
                draft.add(&Vec::from_iter(locals().map(|own| own.translation.as_vec3())), 3, FLOAT, None),
            ),
        ];
        if locals().any(|own| own.scale != rest.scale) {
            outputs.push((
                "scale",
                draft.add(&Vec::from_iter(locals().map(|own| own.scale.as_vec3())), 3, FLOAT, None),
            ));
        }
        for (path, output) in outputs {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(json!({ "input": input, "output": output }));
        }
    }
    json!({ "name": name, "samplers": samplers, "channels": channels })
}
