//! A mesh file kept as it came, with the places of its positions and normals marked. Writing it again
//! changes those and nothing else.

use std::io::{self, Write};
use std::ops::Range;

use glam::DVec3;

use crate::Deformed;
use crate::text::{push_floats, write_each};

/// How three numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Text {
        double: bool,
    },
    Binary {
        double: bool,
        big_endian: bool,
    },
    /// As whole numbers, which cannot hold a deformed shape.
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Content {
    Position(u32),
    /// One of [`Template::normals`].
    Normal(u32),
    /// Of the triangle on three vertices from this one on.
    FaceNormal(u32),
}

#[derive(Clone, Copy, Debug)]
struct Blank {
    /// The bytes between the blank before and this one.
    kept: [u32; 2],
    content: Content,
    encoding: Encoding,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    pub bytes: Vec<u8>,
    blanks: Vec<Blank>,
    /// Where the last blank ends.
    end: usize,
    /// Each normal, with the vertex that it turns with.
    pub normals: Vec<(u32, DVec3)>,
}

impl Template {
    /// Blanks must be marked in the order of their places.
    pub fn mark(&mut self, place: Range<usize>, content: Content, encoding: Encoding) {
        self.blanks.push(Blank { kept: [self.end as u32, place.start as u32], content, encoding });
        self.end = place.end;
    }

    pub fn write(&self, out: &mut dyn Write, deformed: Deformed) -> io::Result<()> {
        if self.blanks.iter().any(|blank| blank.encoding == Encoding::Whole) {
            return Err(io::Error::other(
                "the input stores whole numbers, which cannot hold the new shape; choose another format",
            ));
        }
        write_each(out, &self.blanks, |bytes, &Blank { kept: [from, to], content, encoding }| {
            bytes.extend_from_slice(&self.bytes[from as usize..to as usize]);
            let at = |vertex: u32| deformed.positions[vertex as usize];
            let vector = match content {
                Content::Position(vertex) => at(vertex),
                Content::Normal(normal) => (deformed.normal)(
                    self.normals[normal as usize].0 as usize,
                    self.normals[normal as usize].1,
                ),
                Content::FaceNormal(first) => {
                    (at(first + 1) - at(first)).cross(at(first + 2) - at(first)).normalize_or_zero()
                }
            };
            match encoding {
                Encoding::Text { double: true } => push_floats(bytes, vector.to_array()),
                Encoding::Text { .. } | Encoding::Whole => push_floats(bytes, vector.as_vec3().to_array()),
                Encoding::Binary { double, big_endian } => {
                    for number in vector.to_array() {
                        let start = bytes.len();
                        if double {
                            bytes.extend(number.to_le_bytes())
                        } else {
                            bytes.extend((number as f32).to_le_bytes())
                        }
                        if big_endian {
                            bytes[start..].reverse();
                        }
                    }
                }
            }
        })?;
        out.write_all(&self.bytes[self.end..])
    }
}
