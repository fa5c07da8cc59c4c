//! Declaring a document's arrays, and the container around them.

use std::io::{self, Write};

use flexure_geometry::Bounds;
use glam::Vec3;
use serde_json::{Value, json};

use super::list;

pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;
pub(super) const VERTEX_BUFFER: u32 = 34962;
pub(super) const INDEX_BUFFER: u32 = 34963;

pub(super) fn plain_material() -> Value {
    json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": [0.9, 0.62, 0.3, 1.0], "metallicFactor": 0.0 } })
}

/// The arrays of a document. Their bytes follow each other in the order in which they are declared.
#[derive(Default)]
pub(super) struct Arrays {
    views: Vec<Value>,
    accessors: Vec<Value>,
    bytes: usize,
}

impl Arrays {
    /// Carries on after those of a document whose buffer is this long.
    pub fn after(document: &Value, bytes: usize) -> Self {
        Self {
            views: list(&document["bufferViews"]).into(),
            accessors: list(&document["accessors"]).into(),
            bytes,
        }
    }

    /// Declares `count` elements of `width` components, and returns their accessor's number.
    pub fn declare(&mut self, count: usize, width: usize, component: u32, target: Option<u32>) -> usize {
        let length = width * count * if component == UNSIGNED_SHORT { 2 } else { 4 };
        let view = self.declare_bytes(length);
        if let Some(target) = target {
            self.views[view]["target"] = target.into();
        }
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][width.min(5) - 1];
        self.accessors
            .push(json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }));
        self.accessors.len() - 1
    }

    /// Declares bytes that are padded to a multiple of four, and returns their view's number.
    pub fn declare_bytes(&mut self, length: usize) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes, "byteLength": length }));
        self.bytes += length.next_multiple_of(4);
        self.views.len() - 1
    }

    pub fn declare_positions(&mut self, positions: &[Vec3]) -> usize {
        let bounds = Bounds::around(positions.iter().map(|p| p.as_dvec3()));
        let accessor = self.declare(positions.len(), 3, FLOAT, Some(VERTEX_BUFFER));
        self.limit(accessor, &bounds.min.to_array(), &bounds.max.to_array())
    }

    pub fn declare_times(&mut self, times: &[f32]) -> usize {
        let accessor = self.declare(times.len(), 1, FLOAT, None);
        self.limit(accessor, &[times[0].into()], &[times[times.len() - 1].into()])
    }

    fn limit(&mut self, accessor: usize, min: &[f64], max: &[f64]) -> usize {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) = (min.into(), max.into());
        accessor
    }

    /// Puts the arrays into a document.
    pub fn complete(self, document: &mut Value) {
        if document["asset"].is_null() {
            document["asset"] = json!({ "version": "2.0", "generator": "Flexure" });
        }
        document["buffers"] = json!([{ "byteLength": self.bytes }]);
        (document["bufferViews"], document["accessors"]) = (self.views.into(), self.accessors.into());
    }

    /// Writes all of a binary file that comes before the arrays' bytes.
    pub fn write_head(self, out: &mut dyn Write, mut document: Value) -> io::Result<()> {
        let bytes = self.bytes;
        self.complete(&mut document);
        let mut text = serde_json::to_vec(&document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| u32::try_from(bytes).map(u32::to_le_bytes).map_err(io::Error::other);
        let head = [*b"glTF", length(2)?, length(28 + text.len() + bytes)?, length(text.len())?, *b"JSON"];
        out.write_all(head.as_flattened())?;
        out.write_all(&text)?;
        out.write_all([length(bytes)?, *b"BIN\0"].as_flattened())
    }
}
