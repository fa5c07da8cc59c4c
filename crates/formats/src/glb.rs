//! Binary glTF 2.0.

use std::io::{self, Write};

use bytemuck::cast_slice;
use flexure_geometry::Bounds;
use glam::{DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use crate::Animation;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// Viewers keep every morph target on the graphics card, and some allow no more than this.
const MOST_FRAMES: usize = 256;
/// The format's lengths are 32-bit; long runs of large meshes keep fewer frames to stay well inside.
const MOST_BYTES: usize = 1 << 30;

/// The arrays of a document. Their bytes follow each other in the order in which they are declared.
#[derive(Default)]
struct Arrays {
    views: Vec<Value>,
    accessors: Vec<Value>,
    bytes: usize,
}

impl Arrays {
    /// Declares `count` elements of `width` four-byte components, and returns their accessor's number.
    fn declare(&mut self, count: usize, width: usize, component: u32, target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes, "byteLength": 4 * width * count });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        let kind = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
        self.accessors.push(json!({ "bufferView": self.views.len(), "componentType": component, "count": count, "type": kind }));
        self.views.push(view);
        self.bytes += 4 * width * count;
        self.accessors.len() - 1
    }

    fn declare_positions(&mut self, positions: &[Vec3]) -> usize {
        let bounds = Bounds::around(positions.iter().map(|p| p.as_dvec3()));
        let accessor = self.declare(positions.len(), 3, FLOAT, Some(VERTEX_BUFFER));
        self.limit(accessor, &bounds.min.to_array(), &bounds.max.to_array());
        accessor
    }

    fn limit(&mut self, accessor: usize, min: &[f64], max: &[f64]) {
        self.accessors[accessor]["min"] = min.into();
        self.accessors[accessor]["max"] = max.into();
    }

    /// Writes all that comes before the arrays' bytes.
    fn write_head(self, out: &mut dyn Write, mut document: Value) -> io::Result<()> {
        document["asset"] = json!({ "version": "2.0", "generator": "Flexure" });
        document["buffers"] = json!([{ "byteLength": self.bytes }]);
        (document["bufferViews"], document["accessors"]) = (self.views.into(), self.accessors.into());
        let mut text = serde_json::to_vec(&document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| u32::try_from(bytes).map(u32::to_le_bytes).map_err(io::Error::other);
        let head =
            [*b"glTF", length(2)?, length(28 + text.len() + self.bytes)?, length(text.len())?, *b"JSON"];
        out.write_all(head.as_flattened())?;
        out.write_all(&text)?;
        out.write_all([length(self.bytes)?, *b"BIN\0"].as_flattened())
    }
}

/// Writes a mesh with a morph target for each later frame, turned so that `up` is glTF's +y.
/// It has no normals, so viewers shade its faces flat.
pub fn write(out: &mut dyn Write, triangles: &[[u32; 3]], animation: Animation, up: DVec3) -> io::Result<()> {
    let start = (animation.frame)(0)?;
    let frames = animation.sample((MOST_BYTES / (12 * start.len())).clamp(2, MOST_FRAMES));
    // The first frame holds positions, and the others offsets from it. Each is fetched twice, because
    // its bounds go in the head.
    let array = |frame: usize| -> io::Result<Vec<Vec3>> {
        let base = f64::from(frame > 0);
        Ok((animation.frame)(frame)?
            .iter()
            .zip(&start)
            .map(|(&p, &start)| (p - start * base).as_vec3())
            .collect())
    };
    let mut arrays = Arrays::default();
    let indices = arrays.declare(3 * triangles.len(), 1, UNSIGNED_INT, Some(INDEX_BUFFER));
    let mut shapes = Vec::new();
    for &frame in &frames {
        shapes.push(json!({ "POSITION": arrays.declare_positions(&array(frame)?) }));
    }
    let mut document = json!({
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "sheet", "mesh": 0, "rotation": DQuat::from_rotation_arc(up, DVec3::Y).to_array() }],
        "meshes": [{ "primitives": [{ "attributes": shapes[0], "indices": indices, "material": 0 }] }],
        "materials": [{
            "name": "paper",
            "doubleSided": true,
            "pbrMetallicRoughness": { "baseColorFactor": [0.9, 0.62, 0.3, 1.0], "metallicFactor": 0.0 },
        }],
    });

    let (mut keys, targets) = (Vec::<f32>::new(), frames.len() - 1);
    if targets > 0 {
        keys.extend(frames.iter().map(|&frame| animation.times[frame] as f32));
        let input = arrays.declare(frames.len(), 1, FLOAT, None);
        arrays.limit(input, &[keys[0].into()], &[keys[targets].into()]);
        keys.extend((0..=targets).flat_map(|key| (1..=targets).map(move |target| f32::from(key == target))));
        let output = arrays.declare(frames.len() * targets, 1, FLOAT, None);
        document["meshes"][0]["primitives"][0]["targets"] = shapes[1..].into();
        document["animations"] = json!([{
            "samplers": [{ "input": input, "output": output }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
        }]);
    }
    arrays.write_head(out, document)?;
    out.write_all(cast_slice(triangles))?;
    frames.iter().try_for_each(|&frame| out.write_all(cast_slice(&array(frame)?)))?;
    out.write_all(cast_slice(&keys))
}
