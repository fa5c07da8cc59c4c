//! Running scenes on glTF files, and playing what they write as a viewer would.

use flexure::{DVec3, Results, Scene};
use glam::{DMat4, DQuat, DVec4};
use serde_json::Value;

use super::figures::Gltf;

pub fn scene(name: &str, bytes: Vec<u8>, text: &str) -> Scene {
    let mut scene: Scene =
        format!("skin.file = '{name}'\n{text}").parse().unwrap_or_else(|error| panic!("{error}"));
    scene.source.attach(name, bytes);
    scene
}

pub fn with(file: &Gltf, text: &str) -> Results {
    flexure::run(&scene("skin.glb", file.bytes(), text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn chunks(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (text, rest) = bytes[20..].split_at(u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
    (text, &rest[8..])
}

/// The JSON of its `.rig.glb`, and the whole file.
pub fn save(results: &Results) -> (Value, Vec<u8>) {
    let bytes = results.export("a.rig.glb").unwrap().remove(0).1;
    (serde_json::from_slice(chunks(&bytes).0).unwrap(), bytes)
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The bytes of an image or an accessor.
pub fn view<'a>(json: &Value, bytes: &'a [u8], user: &Value) -> &'a [u8] {
    let view = &json["bufferViews"][index(&user["bufferView"])];
    &chunks(bytes).1[index(&view["byteOffset"])..][..index(&view["byteLength"])]
}

/// The vertices of a file's first primitive at a time in one of its clips.
pub fn played(bytes: &[u8], clip: usize, time: f64) -> Vec<DVec3> {
    let json: Value = serde_json::from_slice(chunks(bytes).0).unwrap();
    let numbers = |accessor: &Value| -> Vec<f64> {
        let accessor = &json["accessors"][index(accessor)];
        let own = view(&json, bytes, accessor);
        match accessor["componentType"] == 5123 {
            true => own.as_chunks().0.iter().map(|&own| u16::from_le_bytes(own).into()).collect(),
            false => own.as_chunks().0.iter().map(|&own| f32::from_le_bytes(own).into()).collect(),
        }
    };
    let (mut nodes, clip) = (json["nodes"].as_array().unwrap().clone(), &json["animations"][clip]);
    for channel in clip["channels"].as_array().unwrap() {
        // The times that are asked for are those of keys.
        let [times, values] =
            ["input", "output"].map(|key| numbers(&clip["samplers"][index(&channel["sampler"])][key]));
        let key = times.iter().position(|own| (own - time).abs() < 1e-5).unwrap();
        let value = values.chunks(values.len() / times.len()).nth(key);
        nodes[index(&channel["target"]["node"])][channel["target"]["path"].as_str().unwrap()] =
            value.unwrap().into();
    }
    let parent = |&node: &usize| {
        nodes.iter().position(|own| own["children"].as_array().is_some_and(|all| all.contains(&node.into())))
    };
    let local = |node: usize| {
        let rotation: DQuat = serde_json::from_value(nodes[node]["rotation"].clone()).unwrap_or_default();
        DMat4::from_rotation_translation(
            rotation.normalize(),
            serde_json::from_value(nodes[node]["translation"].clone()).unwrap_or_default(),
        )
    };
    let unbind = numbers(&json["skins"][0]["inverseBindMatrices"]);
    let joints = json["skins"][0]["joints"].as_array().unwrap().iter().zip(unbind.chunks(16));
    let joints = Vec::from_iter(joints.map(|(node, unbind)| {
        std::iter::successors(Some(index(node)), parent)
            .fold(DMat4::from_cols_slice(unbind), |below, node| local(node) * below)
    }));
    let [positions, used, weights] = ["POSITION", "JOINTS_0", "WEIGHTS_0"]
        .map(|key| numbers(&json["meshes"][0]["primitives"][0]["attributes"][key]));
    let vertex = |(i, point): (usize, &[f64])| {
        let point = DVec3::from_slice(point).extend(1.0);
        (4 * i..4 * i + 4).map(|k| joints[used[k] as usize] * point * weights[k]).sum::<DVec4>().truncate()
    };
    positions.chunks(3).enumerate().map(vertex).collect()
}
