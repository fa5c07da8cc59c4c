//! Writing a document again: with further arrays, or in a new shape.

use std::io::{self, Write};

use base64::Engine;
use bytemuck::{Pod, cast_slice};
use glam::{DVec3, Vec3};
use serde_json::Value;

use super::arrays::{Arrays, FLOAT, VERTEX_BUFFER};
use super::{Document, Primitive};
use crate::Deformed;

/// A document being changed. New arrays follow its old buffer.
pub(super) struct Draft<'a> {
    source: &'a Document,
    pub json: Value,
    arrays: Arrays,
    added: Vec<u8>,
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Document) -> Self {
        Self {
            source,
            json: source.json.clone(),
            arrays: Arrays::after(&source.json, source.buffer.len()),
            added: Vec::new(),
        }
    }

    pub fn add<T: Pod>(
        &mut self,
        elements: &[T],
        width: usize,
        component: u32,
        target: Option<u32>,
    ) -> usize {
        self.added.extend_from_slice(cast_slice(elements));
        self.arrays.declare(elements.len(), width, component, target)
    }

    pub fn add_times(&mut self, times: &[f32]) -> usize {
        self.added.extend_from_slice(cast_slice(times));
        self.arrays.declare_times(times)
    }

    /// Gives a primitive new positions, and passes its normals, if it has any, through `turn`.
    pub fn reshape(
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

    pub fn write(mut self, out: &mut dyn Write, binary: bool) -> io::Result<()> {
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
    pub(super) fn normal_to_world(&self, vertex: usize, normal: DVec3) -> DVec3 {
        self.to_world(vertex).matrix3.inverse().transpose() * normal
    }
}

impl Document {
    /// Writes it in a new shape, in either container. Each further copy of a mesh becomes a mesh of its own, since
    /// it bends in its own way.
    pub fn write_deformed(&self, out: &mut dyn Write, deformed: Deformed, binary: bool) -> io::Result<()> {
        let (mut draft, mut meshes) = (Draft::new(self), super::list(&self.json["meshes"]).to_vec());
        let mut taken = vec![false; meshes.len()];
        for copy in self.copies.iter().filter(|copy| !copy.primitives.is_empty()) {
            let mut mesh = self.json["meshes"][copy.mesh].clone();
            for own in &copy.primitives {
                let mut positions = Vec::from_iter(
                    deformed.positions[own.vertices.clone()]
                        .iter()
                        .enumerate()
                        .map(|(i, &p)| own.to_world(i).inverse().transform_point3(p)),
                );
                // A viewer adds the morph targets again.
                self.morph(copy.node, &mesh["primitives"][own.index], "POSITION", -1.0, &mut positions)
                    .map_err(io::Error::other)?;
                // A copy that is scaled to nothing has no way back, and stays a point.
                let positions =
                    positions.iter().map(|p| Some(p.as_vec3()).filter(|p| p.is_finite()).unwrap_or_default());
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
}
