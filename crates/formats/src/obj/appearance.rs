//! An OBJ's texture coordinates and materials.

use super::{file_names, statements, words};
use crate::MeshFile;
use crate::gltf::{Appearance, Finish};
use crate::mesh_file::Original;
use crate::text::{self, parsed};

/// MTL's own default.
const GREY: [f64; 4] = [0.8, 0.8, 0.8, 1.0];

/// What follows a statement's keyword.
fn name(statement: &[u8]) -> String {
    Vec::from_iter(words(statement).skip(1).map(String::from_utf8_lossy)).join(" ")
}

fn numbers(statement: &[u8]) -> Vec<f64> {
    words(statement).skip(1).map_while(parsed::<f64>).take_while(|own| own.is_finite()).collect()
}

/// How an OBJ's `triangles` look, which are n − 2 for each face of n corners in turn. None if it has neither texture
/// coordinates nor materials. The materials have only their names until they are [described](describe).
pub fn appearance(file: &MeshFile, triangles: &[[u32; 3]]) -> Option<Appearance> {
    let text = match &file.original {
        Original::Template(template) => &template.bytes,
        Original::SharedNormals(bytes) => bytes,
        Original::Gltf(_) => return None,
    };
    let uv = |statement: &[u8]| {
        let own = numbers(statement);
        [own.first().copied().unwrap_or(0.0), 1.0 - own.get(1).unwrap_or(&0.0)]
            .map(|own| own.clamp(-1e30, 1e30) as f32)
    };
    let uvs = Vec::from_iter(statements(text).filter(|own| words(own).next() == Some(b"vt")).map(uv));
    let (mut own, mut finish, mut seen, mut corners) = (Appearance::default(), None, [0, 0], Vec::new());
    for statement in statements(text) {
        match words(statement).next() {
            Some(b"v") => seen[0] += 1,
            Some(b"vt") => seen[1] += 1,
            Some(b"usemtl") => {
                let name = name(statement);
                finish = own.finishes.iter().position(|own| own.name == name).or_else(|| {
                    own.finishes.push(Finish { name, colour: GREY, texture: None });
                    Some(own.finishes.len() - 1)
                });
            }
            Some(b"f") => {
                corners.clear();
                corners.extend(words(statement).skip(1).map(|word| {
                    let mut parts = word.split(|&byte| byte == b'/');
                    seen.map(|count| super::index(parts.next()?, count))
                }));
                corners.sort_by_key(|own| own[0]);
                let at = |vertex: u32| {
                    let [_, uv] = corners[corners.binary_search_by_key(&Some(vertex), |own| own[0]).ok()?];
                    uvs.get(uv? as usize).copied()
                };
                let cut = triangles.get(own.triangles.len()..)?.iter().take(corners.len().saturating_sub(2));
                let mapped = |&[a, b, c]: &[u32; 3]| Some([at(a)?, at(b)?, at(c)?]);
                own.triangles.extend(cut.map(|triangle| (finish, mapped(triangle))));
            }
            _ => {}
        }
    }
    let is_dressed = own.triangles.iter().any(|own| own.0.is_some() || own.1.is_some());
    (is_dressed && own.triangles.len() == triangles.len()).then_some(own)
}

/// Gives materials the diffuse colour, the opacity and the diffuse map that a library has for them. `fetch` gives an image by
/// its name there.
pub fn describe(finishes: &mut [Finish], library: Vec<u8>, fetch: &dyn Fn(&str) -> Option<Vec<u8>>) {
    let (library, mut place) = (text::unmarked(library), None);
    for line in text::lines(&library) {
        let keyword = words(line).next().unwrap_or_default();
        if keyword == b"newmtl" {
            place = finishes.iter().position(|own| own.name == name(line));
        }
        let Some(finish) = place.map(|place| &mut finishes[place]) else { continue };
        match (keyword, &numbers(line)[..]) {
            (b"Kd", &[r, g, b]) => finish.colour = [r, g, b, finish.colour[3]].map(|own| own.clamp(0.0, 1.0)),
            (b"Kd", &[grey]) => finish.colour[..3].fill(grey.clamp(0.0, 1.0)),
            (b"d", &[opacity]) => finish.colour[3] = opacity.clamp(0.0, 1.0),
            (b"map_Kd", _) => finish.texture = file_names(line).find_map(|name| fetch(&name)),
            _ => {}
        }
    }
    // Programs show the map in place of the colour, which they leave grey or black beside it.
    finishes.iter_mut().filter(|own| own.texture.is_some()).for_each(|own| own.colour[..3].fill(1.0));
}
