//! An animation by morph targets, for sheets.

use std::io::{self, Write};

use bytemuck::cast_slice;
use glam::{DQuat, DVec3, Vec3};
use serde_json::json;

use super::arrays::{Arrays, FLOAT, INDEX_BUFFER, UNSIGNED_INT, plain_material};
use crate::Animation;

/// Viewers keep every morph target on the graphics card, and some allow no more than this.
const MOST_FRAMES: usize = 256;
/// The format's lengths are 32-bit; long runs of large meshes keep fewer frames to stay well inside.
const MOST_BYTES: usize = 1 << 30;

/// Writes a mesh with a morph target for each later frame, turned so that `up` is glTF's +y.
/// It has no normals, so viewers shade its faces flat.
pub fn write_morphs(
    out: &mut dyn Write,
    triangles: &[[u32; 3]],
    animation: Animation,
    up: DVec3,
) -> io::Result<()> {
    let start = (animation.frame)(0)?;
    let frames =
        crate::sample_frames(animation.times.len(), (MOST_BYTES / (12 * start.len())).clamp(2, MOST_FRAMES));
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
        "materials": [plain_material()],
    });

    let (mut keys, targets) = (Vec::<f32>::new(), frames.len() - 1);
    if targets > 0 {
        keys.extend(frames.iter().map(|&frame| animation.times[frame] as f32));
        let input = arrays.declare_times(&keys);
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
