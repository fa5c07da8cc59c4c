//! A document for a mesh from another format, with its texture coordinates and materials.

use std::collections::{BTreeMap, HashMap};

use bytemuck::cast_slice;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use super::arrays::{Arrays, FLOAT, INDEX_BUFFER, UNSIGNED_INT, VERTEX_BUFFER, plain_material};
use super::{Buffer, Copy, Document, Primitive};

/// A material.
#[derive(Clone, Debug)]
pub struct Finish {
    /// As its file has it.
    pub name: String,
    /// Red, green, blue and opacity, from 0 to 1.
    pub colour: [f64; 4],
    /// An image that multiplies the colour. Only PNG and JPEG are kept.
    pub texture: Option<Vec<u8>>,
}

/// The texture coordinates of a triangle's corners, with v down.
pub type Corners = [[f32; 2]; 3];

/// How a mesh's triangles look.
#[derive(Clone, Debug, Default)]
pub struct Appearance {
    /// For each triangle, its material if it has one, and its corners.
    pub triangles: Vec<(Option<usize>, Option<Corners>)>,
    /// Those materials.
    pub finishes: Vec<Finish>,
}

/// A document's arrays and their bytes, as they are added.
#[derive(Default)]
struct Parts {
    arrays: Arrays,
    bytes: Vec<u8>,
    primitives: Vec<Value>,
    placed: Vec<Primitive>,
}

impl Parts {
    fn add(
        &mut self,
        triangles: &[[u32; 3]],
        normals: impl Iterator<Item = DVec3>,
        uvs: &[[f32; 2]],
        material: usize,
    ) {
        let normals = Vec::from_iter(normals.map(|normal| normal.as_vec3()));
        let indices = self.arrays.declare(3 * triangles.len(), 1, UNSIGNED_INT, Some(INDEX_BUFFER));
        let mut attributes =
            json!({ "NORMAL": self.arrays.declare(normals.len(), 3, FLOAT, Some(VERTEX_BUFFER)) });
        if !uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.arrays.declare(uvs.len(), 2, FLOAT, Some(VERTEX_BUFFER)).into();
        }
        [cast_slice(triangles), cast_slice(&normals), cast_slice(uvs)]
            .into_iter()
            .for_each(|own| self.bytes.extend_from_slice(own));
        self.primitives.push(json!({ "attributes": attributes, "indices": indices, "material": material }));
        let first = self.placed.last().map_or(0, |last| last.vertices.end);
        let (index, vertices) = (self.placed.len(), first..first + normals.len());
        self.placed.push(Primitive { index, vertices, to_world: vec![DAffine3::IDENTITY] });
    }

    fn finish(self, mut json: Value) -> Document {
        (json["scene"], json["scenes"], json["nodes"]) =
            (0.into(), json!([{ "nodes": [0] }]), json!([{ "mesh": 0 }]));
        json["meshes"] = json!([{ "name": "skin", "primitives": self.primitives }]);
        self.arrays.complete(&mut json);
        let copies = vec![Copy { node: 0, mesh: 0, primitives: self.placed }];
        Document {
            json,
            buffer: Buffer { bytes: self.bytes, start: 0 },
            copies,
            armature: Default::default(),
        }
    }
}

fn media_type(image: &[u8]) -> Option<&'static str> {
    let kinds = [(&b"\x89PNG"[..], "image/png"), (b"\xff\xd8\xff", "image/jpeg")];
    kinds.into_iter().find(|(start, _)| image.starts_with(start)).map(|own| own.1)
}

impl Document {
    /// A document of one mesh, with smooth normals. Its positions come when it is written.
    pub fn of_mesh(positions: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mut parts = Parts::default();
        parts.add(triangles, flexure_geometry::vertex_normals(positions, triangles).into_iter(), &[], 0);
        parts.finish(json!({ "materials": [plain_material()] }))
    }

    /// The same with an appearance. Vertices are doubled along its seams, so this also gives the one that each of the
    /// document's comes from.
    pub fn dressed(positions: &[DVec3], triangles: &[[u32; 3]], appearance: &Appearance) -> (Self, Vec<u32>) {
        let normals = flexure_geometry::vertex_normals(positions, triangles);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (&triangle, &(finish, uvs)) in triangles.iter().zip(&appearance.triangles) {
            groups.entry(finish).or_default().push((triangle, uvs));
        }
        let (mut parts, mut sources) = (Parts::default(), Vec::new());
        let (mut materials, mut images) = (Vec::new(), Vec::new());
        for (finish, group) in groups {
            let (first, mut numbers, mut uvs) = (sources.len(), HashMap::new(), Vec::new());
            let mut corner = |vertex: u32, uv: [f32; 2]| {
                *numbers.entry((vertex, uv.map(f32::to_bits))).or_insert_with(|| {
                    sources.push(vertex);
                    uvs.push(uv);
                    uvs.len() as u32 - 1
                })
            };
            let own = group
                .iter()
                .map(|(triangle, uvs)| [0, 1, 2].map(|i| corner(triangle[i], uvs.unwrap_or_default()[i])));
            let (own, is_mapped) = (Vec::from_iter(own), group.iter().any(|own| own.1.is_some()));
            let normals = sources[first..].iter().map(|&vertex| normals[vertex as usize]);
            parts.add(&own, normals, if is_mapped { &uvs } else { &[] }, materials.len());

            let mut material = plain_material();
            if let Some(Finish { name, colour, texture }) = finish.map(|own| &appearance.finishes[own]) {
                (material["name"], material["pbrMetallicRoughness"]["baseColorFactor"]) =
                    (json!(name), json!(colour));
                if colour[3] < 1.0 {
                    material["alphaMode"] = "BLEND".into();
                }
                if let Some(image) = texture.as_ref().filter(|image| is_mapped && media_type(image).is_some())
                {
                    let index = images.iter().position(|&other| other == image).unwrap_or(images.len());
                    images.extend((index == images.len()).then_some(image));
                    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": index });
                }
            }
            materials.push(material);
        }
        let mut json = json!({ "materials": materials });
        if !images.is_empty() {
            json["textures"] = (0..images.len()).map(|source| json!({ "source": source })).collect();
            let embed = |image: &Vec<u8>| {
                parts.bytes.extend(image);
                parts.bytes.resize(parts.bytes.len().next_multiple_of(4), 0);
                json!({ "bufferView": parts.arrays.declare_bytes(image.len()), "mimeType": media_type(image) })
            };
            json["images"] = images.into_iter().map(embed).collect();
        }
        (parts.finish(json), sources)
    }
}
