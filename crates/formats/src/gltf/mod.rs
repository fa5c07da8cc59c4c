//! glTF 2.0, as text or binary. A document is kept as JSON, so that what Flexure has no use for survives.

mod accessor;
mod armature;
mod arrays;
mod clip;
mod dress;
mod morph;
mod read;
mod rewrite;
mod rigging;
mod skeleton;

use std::ops::{Deref, Range};

pub use armature::{Armature, Joint, Local};
pub use clip::Clip;
pub use dress::{Appearance, Corners, Finish};
use glam::DAffine3;
pub use morph::write_morphs;
pub use read::read;
pub use rigging::{Bone, Skinning};
use serde_json::Value;

/// A file's JSON, with all its buffers made one.
#[derive(Clone, Debug)]
pub struct Document {
    json: Value,
    buffer: Buffer,
    /// Each use of a mesh in the scene.
    copies: Vec<Copy>,
    armature: Armature,
}

impl Document {
    /// Its own rig.
    pub fn armature(&self) -> &Armature {
        &self.armature
    }
}

/// The bytes from `start` on, so that those of a binary file stay where they were read.
#[derive(Clone, Debug, Default)]
struct Buffer {
    bytes: Vec<u8>,
    start: usize,
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

#[derive(Clone, Debug)]
struct Copy {
    node: usize,
    mesh: usize,
    primitives: Vec<Primitive>,
}

#[derive(Clone, Debug)]
struct Primitive {
    /// Its place in its mesh.
    index: usize,
    /// Its vertices among all.
    vertices: Range<usize>,
    /// From its own space to the scene's: one for all vertices or, if it has a skin, one for each.
    to_world: Vec<DAffine3>,
}

impl Primitive {
    fn to_world(&self, vertex: usize) -> DAffine3 {
        self.to_world[vertex.min(self.to_world.len() - 1)]
    }

    /// If so, its triangles wind the other way in the scene.
    fn is_mirrored(&self) -> bool {
        self.to_world(0).matrix3.determinant() < 0.0
    }
}

fn index(value: &Value) -> Option<usize> {
    value
        .as_f64()
        .filter(|number| number.fract() == 0.0 && (0.0..4e9).contains(number))
        .map(|number| number as usize)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    list(value).iter().map(Value::as_f64).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// That of a node or an animation, or else its number.
fn name((number, value): (usize, &Value)) -> String {
    value["name"].as_str().filter(|name| !name.is_empty()).map_or_else(|| number.to_string(), String::from)
}
