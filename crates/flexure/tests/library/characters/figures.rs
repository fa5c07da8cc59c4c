//! Small rigged glTF files: a square tube around each bone.

use glam::{DMat4, DQuat, DVec3, dvec3};
use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

/// A joint's name, its parent, and where its bone starts and ends.
type Bone = (&'static str, Option<usize>, [DVec3; 2]);

/// Rings of vertices along each bone, beyond the first.
const RINGS: u32 = 4;

impl Gltf {
    fn add<T: bytemuck::Pod>(&mut self, elements: &[T], kind: &str, component: u32) -> usize {
        let (bytes, number) =
            (bytemuck::cast_slice(elements), self.json["accessors"].as_array().unwrap().len());
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        let accessor = json!({ "bufferView": number, "count": elements.len(), "type": kind, "componentType": component });
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.buffer.extend_from_slice(bytes);
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        number
    }

    /// Its joints are its first nodes, and each has its y along its bone.
    fn new(bones: &[Bone], side: f64) -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [], "scenes": [{ "nodes": [0, bones.len()] }] });
        let mut own = Self { json, buffer: Vec::new() };
        let frame = |&(_, _, [start, end]): &Bone| {
            DMat4::from_rotation_translation(
                DQuat::from_rotation_arc(DVec3::Y, (end - start).normalize()),
                start,
            )
        };
        let (mut nodes, mut positions, mut joints, mut indices) =
            (Vec::<Value>::new(), Vec::new(), Vec::new(), Vec::new());
        for (i, bone @ &(name, parent, [start, end])) in bones.iter().enumerate() {
            let local =
                parent.map_or(DMat4::IDENTITY, |parent| frame(&bones[parent]).inverse()) * frame(bone);
            let (_, rotation, translation) = local.to_scale_rotation_translation();
            nodes.push(
                json!({ "name": name, "rotation": rotation.as_quat(), "translation": translation.as_vec3() }),
            );
            let children = Vec::from_iter((0..bones.len()).filter(|&other| bones[other].1 == Some(i)));
            if !children.is_empty() {
                nodes[i]["children"] = children.into();
            }
            let first = positions.len() as u32;
            for along in (0..=RINGS).map(|ring| start.distance(end) * f64::from(ring) / f64::from(RINGS)) {
                let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]];
                positions.extend(
                    corners.map(|[x, z]| {
                        frame(bone).transform_point3(dvec3(x * side, along, z * side)).as_vec3()
                    }),
                );
                joints.extend([[i as u16, 0, 0, 0]; 4]);
            }
            let walls =
                (0..4 * RINGS).map(|k| (k, k / 4 * 4 + (k + 1) % 4)).map(|(a, b)| [a, b, b + 4, a + 4]);
            let quads = walls.chain([[3, 2, 1, 0], [0, 1, 2, 3].map(|k| 4 * RINGS + k)]);
            indices.extend(quads.flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|k| first + k));
        }
        let attributes = json!({
            "POSITION": own.add(&positions, "VEC3", 5126),
            "JOINTS_0": own.add(&joints, "VEC4", 5123),
            "WEIGHTS_0": own.add(&vec![[1.0_f32, 0.0, 0.0, 0.0]; joints.len()], "VEC4", 5126),
        });
        own.json["meshes"] = json!([{ "primitives": [{ "attributes": attributes, "indices": own.add(&indices, "SCALAR", 5125) }] }]);
        let unbind = Vec::from_iter(bones.iter().map(|bone| frame(bone).inverse().as_mat4()));
        own.json["skins"] = json!([{ "joints": Vec::from_iter(0..bones.len()), "inverseBindMatrices": own.add(&unbind, "MAT4", 5126) }]);
        own.json["nodes"] = nodes.into_iter().chain([json!({ "mesh": 0, "skin": 0 })]).collect();
        own
    }

    /// A clip of a second. Each joint turns in its own axes by a function of time, and the root moves by another.
    fn animated(
        mut self,
        name: &str,
        turn: impl Fn(usize, f64) -> DVec3,
        root: impl Fn(f64) -> DVec3,
    ) -> Self {
        let times = Vec::from_iter((0..=40).map(|key| f64::from(key) / 40.0));
        let input = self.add(&Vec::from_iter(times.iter().map(|&time| time as f32)), "SCALAR", 5126);
        let moves = Vec::from_iter(times.iter().map(|&time| root(time).as_vec3()));
        let mut outputs = vec![(0, "translation", self.add(&moves, "VEC3", 5126))];
        for joint in 0..self.json["nodes"].as_array().unwrap().len() - 1 {
            let rest: DQuat = serde_json::from_value(self.json["nodes"][joint]["rotation"].clone()).unwrap();
            let turns = Vec::from_iter(
                times.iter().map(|&time| (rest * DQuat::from_scaled_axis(turn(joint, time))).as_quat()),
            );
            outputs.push((joint, "rotation", self.add(&turns, "VEC4", 5126)));
        }
        let samplers = outputs.iter().map(|own| json!({ "input": input, "output": own.2 }));
        let channels = outputs
            .iter()
            .enumerate()
            .map(|(i, own)| json!({ "sampler": i, "target": { "node": own.0, "path": own.1 } }));
        self.json["animations"] = json!([{ "name": name, "samplers": Value::from_iter(samplers), "channels": Value::from_iter(channels) }]);
        self
    }

    pub fn unrigged(mut self) -> Self {
        (self.json["nodes"], self.json["scenes"]) = (json!([{ "mesh": 0 }]), json!([{ "nodes": [0] }]));
        self.json.as_object_mut().unwrap().retain(|key, _| key != "skins" && key != "animations");
        self
    }

    /// As a binary file.
    pub fn bytes(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, first, second] =
            [2, 28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()]
                .map(|own| (own as u32).to_le_bytes());
        [&b"glTF"[..], &version, &whole, &first, b"JSON", &text, &second, b"BIN\0", &self.buffer].concat()
    }
}

/// Adds a chain of bones through some points.
fn limb(bones: &mut Vec<Bone>, mut parent: Option<usize>, names: &[&'static str], points: &[DVec3]) {
    for (&name, ends) in names.iter().zip(points.windows(2)) {
        bones.push((name, parent.replace(bones.len()), [ends[0], ends[1]]));
    }
}

/// A metre along x and 0.1 across, whose clip holds its last bone at an angle about z.
pub fn tube() -> Gltf {
    let mut bones = Vec::new();
    limb(&mut bones, None, &["arm", "forearm", "hand"], &[0.0, 0.3, 0.6, 1.0].map(|x| DVec3::X * x));
    Gltf::new(&bones, 0.1).animated("Bent", |joint, _| DVec3::Z * f64::from(joint == 2), |_| DVec3::ZERO)
}

/// Five digits along y, of which the outer lie toward +z.
pub fn hand() -> Gltf {
    let mut bones = vec![("palm", None, [DVec3::ZERO, DVec3::Y * 0.3])];
    for [x, y, z] in
        [[-0.24, 0.15, 0.06], [-0.1, 0.4, 0.0], [0.0, 0.4, 0.0], [0.1, 0.4, 0.0], [0.2, 0.38, 0.02]]
    {
        limb(
            &mut bones,
            Some(0),
            &["first", "second", "third"],
            &[0.0, 0.22, 0.38, 0.52].map(|along| dvec3(x, y + along, z)),
        );
    }
    Gltf::new(&bones, 0.06)
}

/// Two legs and a tail on a body that bobs, rolls and goes along z.
pub fn animal() -> Gltf {
    let mut bones = vec![("body", None, [DVec3::ZERO, DVec3::Z * 0.3])];
    for (x, names) in [(0.1, ["thigh.L", "shin.L"]), (-0.1, ["thigh.R", "shin.R"])] {
        limb(&mut bones, Some(0), &names, &[dvec3(x, 0.0, 0.2), dvec3(x, -0.2, 0.25), dvec3(x, -0.4, 0.2)]);
    }
    limb(&mut bones, Some(0), &["tail1", "tail2"], &[-0.1, -0.3, -0.5].map(|z| DVec3::Z * z));
    let turn = |joint: usize, time: f64| {
        let (sine, cosine) = (std::f64::consts::TAU * time).sin_cos();
        [dvec3(0.2 * sine, 0.2 * cosine, 0.0), DVec3::X * 0.6 * sine, dvec3(0.5 * cosine, 0.0, 0.1 * sine)]
            [joint % 3]
    };
    Gltf::new(&bones, 0.06).animated("Trot", turn, |time| {
        dvec3(0.0, 0.03 * (2.0 * std::f64::consts::TAU * time).sin(), 0.5 * time)
    })
}
