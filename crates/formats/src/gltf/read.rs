//! Reading a scene's meshes, as a viewer shows them before any animation.

use base64::Engine;
use flexure_geometry::Mesh;
use glam::{DAffine3, DMat4, DVec3};
use serde_json::Value;

use super::skeleton::Bones;
use super::{Buffer, Copy, Document, Local, Primitive, index, list, numbers};
use crate::mesh_file::{Original, first_where};
use crate::text::{decode, offset, quoted};
use crate::{MeshFile, ReadError};

/// Extensions that store geometry in ways that are not read.
const UNREAD: [&str; 4] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];
/// Instances can make a small file huge.
const MOST_VERTICES: usize = 20_000_000;
const MOST_INDICES: usize = 120_000_000;
const MOST_PRIMITIVES: usize = 1_000_000;
const MOST_BYTES: usize = 2_000_000_000;

fn broken(what: impl std::fmt::Display) -> ReadError {
    ReadError(format!("not valid glTF: {what}"))
}

/// Reads either container. `fetch` gives a buffer that is in a file of its own.
pub fn read(
    mut bytes: Vec<u8>,
    fetch: &dyn Fn(&str) -> Result<Vec<u8>, ReadError>,
) -> Result<MeshFile, ReadError> {
    let (text, binary) = if bytes.starts_with(b"glTF") {
        chunks(&bytes).ok_or_else(|| broken("the file is cut short, or of version 1"))?
    } else {
        (&bytes[..], &bytes[..0])
    };
    let mut json: Value = serde_json::from_str(&decode(text)).map_err(broken)?;
    let (start, length) = (offset(&bytes, binary), binary.len());
    bytes.truncate(start + length);
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        return Err(broken("only version 2 is read"));
    }
    if let Some(name) =
        UNREAD.iter().find(|&name| list(&json["extensionsUsed"]).iter().any(|used| used == name))
    {
        return Err(ReadError(format!("it uses {name}; export it without that")));
    }
    let placed = placed_nodes(&json)?;
    check_size(&json, &placed)?;
    let buffer = merge_buffers(&mut json, Buffer { bytes, start }, fetch)?;
    let mut document = Document { json, buffer, copies: Vec::new(), armature: Default::default() };
    let (mut mesh, mut bones) = (Mesh::default(), Bones::new(&placed));
    for (node, place) in placed.iter().enumerate() {
        if let (Some((to_world, _)), Some(number)) = (place, index(&document.json["nodes"][node]["mesh"])) {
            let copy = document.add_copy(node, number, *to_world, &mut mesh, &mut bones)?;
            document.copies.push(copy);
        }
    }
    let images = list(&document.json["images"]).iter().filter_map(|image| image["uri"].as_str());
    let companions = images.filter(|uri| !uri.starts_with("data:")).map(unescaped).collect();
    let skeleton;
    (skeleton, document.armature) = bones.finish(&document, &mesh.positions);
    Ok(MeshFile { skeleton, companions, ..MeshFile::new(mesh, Original::Gltf(Box::new(document)))? })
}

/// Refuses a scene that is too large, before any of it is read.
fn check_size(json: &Value, placed: &[Placed]) -> Result<(), ReadError> {
    let count = |accessor: &Value| index(&json["accessors"][index(accessor)?]["count"]);
    let add = |a: [usize; 3], b: [usize; 3]| [0, 1, 2].map(|i| a[i].saturating_add(b[i]));
    let of_primitive = |own: &Value| {
        let [vertices, indices] =
            [&own["attributes"]["POSITION"], &own["indices"]].map(count).map(Option::unwrap_or_default);
        // A strip or a fan has a triangle for each index.
        [vertices, indices.saturating_mul(if index(&own["mode"]) > Some(4) { 3 } else { 1 }), 1]
    };
    let of_mesh = |mesh: &Value| list(&mesh["primitives"]).iter().map(of_primitive).fold([0; 3], add);
    let meshes = Vec::from_iter(list(&json["meshes"]).iter().map(of_mesh));
    let shown = list(&json["nodes"]).iter().zip(placed).filter(|(_, place)| place.is_some());
    let [vertices, indices, primitives] =
        shown.filter_map(|(node, _)| meshes.get(index(&node["mesh"])?).copied()).fold([0; 3], add);
    let bytes = list(&json["buffers"])
        .iter()
        .filter_map(|buffer| index(&buffer["byteLength"]))
        .fold(0, usize::saturating_add);
    if vertices > MOST_VERTICES
        || indices > MOST_INDICES
        || primitives > MOST_PRIMITIVES
        || bytes > MOST_BYTES
    {
        return Err(ReadError(
            "it promises more than the limit of 20 million vertices, 40 million triangles, a million primitives or 2 GB".into(),
        ));
    }
    Ok(())
}

fn unescaped(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into()
}

fn chunks(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    let (text, rest) = chunk(bytes.get(12..).filter(|_| bytes[4] == 2)?)?;
    Some((text, if rest.is_empty() { rest } else { chunk(rest)?.0 }))
}

fn merge_buffers(
    json: &mut Value,
    binary: Buffer,
    fetch: &dyn Fn(&str) -> Result<Vec<u8>, ReadError>,
) -> Result<Buffer, ReadError> {
    let mut all = if json["buffers"][0]["uri"].is_string() { Buffer::default() } else { binary };
    let mut starts = Vec::new();
    for (number, buffer) in list(&json["buffers"]).iter().enumerate() {
        starts.push(if number == 0 { 0 } else { all.len() });
        match buffer["uri"]
            .as_str()
            .map(|uri| (uri, uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,"))))
        {
            None if number == 0 => {}
            None => return Err(broken(format!("buffer {number} has no `uri`"))),
            Some((_, Some((_, data)))) => {
                base64::prelude::BASE64_STANDARD.decode_vec(data, &mut all.bytes).map_err(broken)?
            }
            Some((uri, None)) => all.bytes.extend(fetch(&unescaped(uri))?),
        }
        let promised = index(&buffer["byteLength"]).filter(|&length| starts[number] + length <= all.len());
        let length =
            promised.ok_or_else(|| broken(format!("buffer {number} is shorter than its `byteLength`")))?;
        all.bytes.truncate(all.start + starts[number] + length);
        all.bytes.resize(all.start + all.len().next_multiple_of(4), 0);
    }
    for view in json["bufferViews"].as_array_mut().into_iter().flatten() {
        let start = index(&view["buffer"])
            .and_then(|buffer| starts.get(buffer))
            .ok_or_else(|| broken("a view has no buffer"))?;
        view["byteOffset"] = (start + index(&view["byteOffset"]).unwrap_or(0)).into();
        view["buffer"] = 0.into();
    }
    Ok(all)
}

/// A node's place in the world, and its parent.
pub(super) type Placed = Option<(DAffine3, Option<usize>)>;

/// For each node, where it is if it is in the scene.
fn placed_nodes(json: &Value) -> Result<Vec<Placed>, ReadError> {
    let nodes = list(&json["nodes"]);
    let mut pending: Vec<(usize, Option<usize>)> =
        match json["scenes"].get(index(&json["scene"]).unwrap_or(0)) {
            Some(scene) => list(&scene["nodes"]).iter().filter_map(index).map(|root| (root, None)).collect(),
            None => {
                let children: std::collections::HashSet<usize> =
                    nodes.iter().flat_map(|node| list(&node["children"])).filter_map(index).collect();
                (0..nodes.len()).filter(|node| !children.contains(node)).map(|root| (root, None)).collect()
            }
        };
    let mut placed: Vec<Placed> = vec![None; nodes.len()];
    while let Some((number, parent)) = pending.pop() {
        let node = nodes.get(number).filter(|_| placed[number].is_none());
        let node = node.ok_or_else(|| broken(format!("node {number} is missing, or has two parents")))?;
        let local = match numbers(&node["matrix"]) {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
            None => Local::of_node(node).matrix(),
        };
        placed[number] = Some((
            parent.and_then(|parent| placed[parent]).map_or(local, |(above, _)| above * local),
            parent,
        ));
        pending.extend(list(&node["children"]).iter().filter_map(index).map(|child| (child, Some(number))));
    }
    Ok(placed)
}

impl Document {
    fn add_copy(
        &self,
        node: usize,
        number: usize,
        place: DAffine3,
        mesh: &mut Mesh,
        bones: &mut Bones,
    ) -> Result<Copy, ReadError> {
        let mut primitives = Vec::new();
        for (index, primitive) in list(&self.json["meshes"][number]["primitives"]).iter().enumerate() {
            let Some(positions) = primitive["attributes"].get("POSITION") else { continue };
            let (mut positions, first) = (self.converted(positions, DVec3::from)?, mesh.positions.len());
            self.morph(node, primitive, "POSITION", 1.0, &mut positions)?;
            let vertices = first..first + positions.len();
            let skinned = bones.bind(
                self,
                &self.json["nodes"][node]["skin"],
                &primitive["attributes"],
                vertices.clone(),
            )?;
            let own = Primitive {
                index,
                vertices,
                to_world: skinned.filter(|maps| !maps.is_empty()).unwrap_or(vec![place]),
            };
            if own.to_world != [DAffine3::IDENTITY] {
                positions.iter_mut().enumerate().for_each(|(i, p)| *p = own.to_world(i).transform_point3(*p));
            }
            if first == 0 {
                mesh.positions = positions
            } else {
                mesh.positions.extend(positions)
            }

            let mut triangles = self.triangles(number, &own)?;
            if first > 0 {
                triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += first as u32);
            }
            mesh.faces.extend(triangles);
            primitives.push(own);
        }
        Ok(Copy { node, mesh: number, primitives })
    }

    /// Those of a primitive of the mesh with this number, as they wind in the scene.
    pub(super) fn triangles(&self, number: usize, own: &Primitive) -> Result<Vec<[u32; 3]>, ReadError> {
        let (primitive, count) = (&self.json["meshes"][number]["primitives"][own.index], own.vertices.len());
        let mut corners = match primitive.get("indices") {
            Some(indices) => self.indices(indices)?,
            None => (0..count as u32).collect(),
        };
        if let Some(place) = first_where(&corners, |&corner| corner >= count as u32) {
            let corner = corners[place];
            return Err(broken(format!("mesh {number} uses vertex {corner} of {count}")));
        }
        let mut triangles: Vec<[u32; 3]> = match super::index(&primitive["mode"]).unwrap_or(4) {
            0..4 => Vec::new(),
            4 => {
                corners.truncate(corners.len() / 3 * 3);
                corners.shrink_to_fit();
                bytemuck::cast_vec(corners)
            }
            5 => corners
                .windows(3)
                .enumerate()
                .map(|(i, three)| [three[0], three[1 + i % 2], three[2 - i % 2]])
                .collect(),
            6 => corners.windows(2).skip(1).map(|two| [corners[0], two[0], two[1]]).collect(),
            _ => {
                return Err(broken(format!(
                    "mesh {number} has the mode {}",
                    quoted(primitive["mode"].to_string())
                )));
            }
        };
        if own.is_mirrored() {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(triangles)
    }

    /// Adds a `multiple` of what a node's default morph weights do to an attribute of a primitive of its mesh.
    pub(super) fn morph(
        &self,
        node: usize,
        primitive: &Value,
        attribute: &str,
        multiple: f64,
        values: &mut [DVec3],
    ) -> Result<(), ReadError> {
        let node = &self.json["nodes"][node];
        let mesh = &self.json["meshes"][index(&node["mesh"]).unwrap_or(usize::MAX)];
        let weights = list(node.get("weights").unwrap_or(&mesh["weights"]));
        for (target, weight) in list(&primitive["targets"]).iter().zip(weights) {
            if let Some((offsets, weight)) =
                target.get(attribute).zip(weight.as_f64().filter(|&own| own != 0.0))
            {
                let offsets = self.converted(offsets, DVec3::from)?;
                values
                    .iter_mut()
                    .zip(offsets)
                    .for_each(|(value, offset)| *value += offset * (weight * multiple));
            }
        }
        Ok(())
    }
}
