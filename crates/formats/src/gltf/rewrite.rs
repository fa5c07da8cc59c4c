//! Writing a document again: in a new shape, or with a new skin and its animation.

use std::io::{self, Write};

use base64::Engine;
use bytemuck::{Pod, cast_slice};
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use super::arrays::{
    Arrays, FLOAT, INDEX_BUFFER, UNSIGNED_INT, UNSIGNED_SHORT, VERTEX_BUFFER, plain_material,
};
use super::{Buffer, Copy, Document, Primitive};
use crate::Deformed;

/// A skin for a document's vertices, and its motion.
pub struct Skinning<'a> {
    /// The vertices at rest.
    pub positions: &'a [DVec3],
    /// Four joints for each, and their weights.
    pub weights: &'a [([u16; 4], [f32; 4])],
    /// Each joint's frame at rest.
    pub joints: &'a [DAffine3],
    /// Rising times in seconds, each with the joints' frames.
    pub keys: &'a [(f64, Vec<DAffine3>)],
    /// The direction that is to become glTF's +y.
    pub up: DVec3,
}

/// A document being changed. New arrays follow its old buffer.
struct Draft<'a> {
    source: &'a Document,
    json: Value,
    arrays: Arrays,
    added: Vec<u8>,
}

impl<'a> Draft<'a> {
    fn new(source: &'a Document) -> Self {
        Self {
            source,
            json: source.json.clone(),
            arrays: Arrays::after(&source.json, source.buffer.len()),
            added: Vec::new(),
        }
    }

    fn add<T: Pod>(&mut self, elements: &[T], width: usize, component: u32, target: Option<u32>) -> usize {
        self.added.extend_from_slice(cast_slice(elements));
        self.arrays.declare(elements.len(), width, component, target)
    }

    /// Gives a primitive new positions, and passes its normals, if it has any, through `turn`.
    fn reshape(
        &mut self,
        primitive: &mut Value,
        positions: Vec<Vec3>,
        turn: impl Fn(usize, DVec3) -> DVec3,
    ) -> io::Result<()> {
        self.added.extend_from_slice(cast_slice(&positions));
        primitive["attributes"]["POSITION"] = self.arrays.declare_positions(&positions).into();
        if let Some(normals) = primitive["attributes"].get_mut("NORMAL") {
            let old =
                self.source.array::<3>(normals).map_err(io::Error::other)?.into_iter().take(positions.len());
            let new: Vec<Vec3> = old
                .enumerate()
                .map(|(i, normal)| turn(i, normal.into()).normalize_or(DVec3::Y).as_vec3())
                .collect();
            *normals = self.add(&new, 3, FLOAT, Some(VERTEX_BUFFER)).into();
        }
        Ok(())
    }

    fn write(mut self, out: &mut dyn Write, binary: bool) -> io::Result<()> {
        if binary {
            self.arrays.write_head(out, self.json)?;
            out.write_all(&self.source.buffer)?;
            return out.write_all(&self.added);
        }
        self.arrays.complete(&mut self.json);
        let mut uri = String::from("data:application/octet-stream;base64,");
        base64::prelude::BASE64_STANDARD
            .encode_string([&self.source.buffer[..], &self.added].concat(), &mut uri);
        self.json["buffers"][0]["uri"] = uri.into();
        Ok(serde_json::to_writer_pretty(out, &self.json)?)
    }
}

impl Primitive {
    fn normal_to_world(&self, vertex: usize, normal: DVec3) -> DVec3 {
        self.to_world(vertex).matrix3.inverse().transpose() * normal
    }
}

impl Document {
    /// A document of one mesh, with smooth normals. Its positions come when it is written.
    pub fn of_mesh(positions: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let normals = flexure_geometry::vertex_normals(positions, triangles);
        let normals: Vec<Vec3> = normals.iter().map(|normal| normal.as_vec3()).collect();
        let mut arrays = Arrays::default();
        let indices = arrays.declare(3 * triangles.len(), 1, UNSIGNED_INT, Some(INDEX_BUFFER));
        let attributes = json!({ "NORMAL": arrays.declare(normals.len(), 3, FLOAT, Some(VERTEX_BUFFER)) });
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": 0 });
        let mut json = json!({ "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [primitive] }], "materials": [plain_material()] });
        arrays.complete(&mut json);
        let primitives =
            vec![Primitive { index: 0, vertices: 0..positions.len(), to_world: vec![DAffine3::IDENTITY] }];
        Self {
            json,
            buffer: Buffer { bytes: [cast_slice(triangles), cast_slice(&normals)].concat(), start: 0 },
            copies: vec![Copy { node: 0, mesh: 0, primitives }],
        }
    }

    /// Writes it in a new shape, in either container. Each further copy of a mesh becomes a mesh of its own, since
    /// it bends in its own way.
    pub fn write_deformed(&self, out: &mut dyn Write, deformed: Deformed, binary: bool) -> io::Result<()> {
        let (mut draft, mut meshes) = (Draft::new(self), super::list(&self.json["meshes"]).to_vec());
        let mut taken = vec![false; meshes.len()];
        for copy in self.copies.iter().filter(|copy| !copy.primitives.is_empty()) {
            let mut mesh = self.json["meshes"][copy.mesh].clone();
            for own in &copy.primitives {
                // A copy that is scaled to nothing has no way back, and stays a point.
                let local = |(i, &p): (usize, &DVec3)| {
                    Some(own.to_world(i).inverse().transform_point3(p).as_vec3()).filter(|p| p.is_finite())
                };
                let positions = deformed.positions[own.vertices.clone()]
                    .iter()
                    .enumerate()
                    .map(|vertex| local(vertex).unwrap_or_default());
                let turn = |i, normal| {
                    own.to_world(i).matrix3.transpose()
                        * (deformed.normal)(own.vertices.start + i, own.normal_to_world(i, normal))
                };
                draft.reshape(&mut mesh["primitives"][own.index], positions.collect(), turn)?;
            }
            if std::mem::replace(&mut taken[copy.mesh], true) {
                draft.json["nodes"][copy.node]["mesh"] = meshes.len().into();
                meshes.push(mesh);
            } else {
                meshes[copy.mesh] = mesh;
            }
        }
        draft.json["meshes"] = meshes.into();
        draft.write(out, binary)
    }

    /// Writes a binary file with the document's meshes and materials on a new skin. Its own nodes, skins,
    /// morph targets and animations would fight with that, and are left out.
    pub fn write_skinned(&self, out: &mut dyn Write, skinning: &Skinning) -> io::Result<()> {
        let (mut draft, mut meshes) = (Draft::new(self), Vec::new());
        for copy in self.copies.iter().filter(|copy| !copy.primitives.is_empty()) {
            let mut primitives = Vec::new();
            for own in &copy.primitives {
                let mut primitive = self.json["meshes"][copy.mesh]["primitives"][own.index].clone();
                let positions =
                    skinning.positions[own.vertices.clone()].iter().map(|p| p.as_vec3()).collect();
                draft.reshape(&mut primitive, positions, |i, normal| own.normal_to_world(i, normal))?;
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
            meshes.push(json!({ "primitives": primitives }));
        }

        let count = skinning.joints.len();
        let joint = |frame: &DAffine3| json!({ "translation": frame.translation, "rotation": DQuat::from_mat3(&frame.matrix3).normalize() });
        let mut nodes: Vec<Value> = skinning.joints.iter().map(joint).collect();
        nodes.push(json!({ "name": "skeleton", "children": Vec::from_iter(0..count), "rotation": DQuat::from_rotation_arc(skinning.up, DVec3::Y) }));
        nodes.extend((0..meshes.len()).map(|mesh| json!({ "mesh": mesh, "skin": 0 })));
        let unbind: Vec<[f32; 16]> = skinning
            .joints
            .iter()
            .map(|frame| DMat4::from(frame.inverse()).as_mat4().to_cols_array())
            .collect();
        draft.json["skins"] = json!([{ "joints": Vec::from_iter(0..count), "inverseBindMatrices": draft.add(&unbind, 16, FLOAT, None) }]);
        (draft.json["scene"], draft.json["scenes"]) =
            (0.into(), json!([{ "nodes": Vec::from_iter(count..nodes.len()) }]));
        (draft.json["nodes"], draft.json["meshes"]) = (nodes.into(), meshes.into());
        draft.json["animations"] = json!([animation(&mut draft, skinning)]);
        draft.write(out, true)
    }
}

fn animation(draft: &mut Draft, Skinning { joints, keys, .. }: &Skinning) -> Value {
    let times: Vec<f32> = keys.iter().map(|key| key.0 as f32).collect();
    draft.added.extend_from_slice(cast_slice(&times));
    let input = draft.arrays.declare_times(&times);
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for joint in 0..joints.len() {
        let (mut scales, mut rotations, mut translations, mut last) =
            (Vec::new(), Vec::new(), Vec::new(), DQuat::IDENTITY);
        for (scale, rotation, translation) in
            keys.iter().map(|key| key.1[joint].to_scale_rotation_translation())
        {
            last = rotation.normalize() * rotation.dot(last).signum();
            scales.push(scale.as_vec3());
            rotations.push(last.as_quat().to_array());
            translations.push(translation.as_vec3());
        }
        let outputs = [
            draft.add(&scales, 3, FLOAT, None),
            draft.add(&rotations, 4, FLOAT, None),
            draft.add(&translations, 3, FLOAT, None),
        ];
        for (path, output) in ["scale", "rotation", "translation"].into_iter().zip(outputs) {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": joint, "path": path } }));
            samplers.push(json!({ "input": input, "output": output }));
        }
    }
    json!({ "samplers": samplers, "channels": channels })
}
