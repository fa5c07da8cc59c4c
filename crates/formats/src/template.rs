//! A mesh file kept as it came, with the places of its positions and normals marked. Writing it again
//! changes those and nothing else.

use std::io::{self, Write};
use std::ops::Range;

use glam::DVec3;

use crate::Deformed;
use crate::text::{push_floats, write_numbered};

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
    /// Where it starts and ends.
    place: [u32; 2],
    content: Content,
    encoding: Encoding,
}

/// Binary records of one layout, end to end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Records {
    pub count: usize,
    /// In each.
    pub bytes: usize,
    pub vertices: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    pub bytes: Vec<u8>,
    blanks: Vec<Blank>,
    /// If the blanks are those of the first of many records.
    pub records: Option<Records>,
    /// Each normal, with the vertex that it turns with.
    pub normals: Vec<(u32, DVec3)>,
}

impl Template {
    /// Blanks must be marked in the order of their places.
    pub fn mark(&mut self, place: Range<usize>, content: Content, encoding: Encoding) {
        self.blanks.push(Blank { place: [place.start as u32, place.end as u32], content, encoding });
    }

    #[inline]
    fn blank(&self, nth: usize) -> Blank {
        let Some(Records { bytes, vertices, .. }) = self.records else { return self.blanks[nth] };
        let (record, first) = (nth / self.blanks.len(), self.blanks[nth % self.blanks.len()]);
        let before = (record * vertices) as u32;
        let content = match first.content {
            Content::Position(vertex) => Content::Position(before + vertex),
            Content::Normal(normal) => Content::Normal(before + normal),
            Content::FaceNormal(vertex) => Content::FaceNormal(before + vertex),
        };
        Blank { place: first.place.map(|place| place + (record * bytes) as u32), content, ..first }
    }

    /// Where the blank before this one ends.
    fn end_before(&self, nth: usize) -> usize {
        nth.checked_sub(1).map_or(0, |before| self.blank(before).place[1] as usize)
    }

    pub fn write(&self, out: &mut dyn Write, deformed: Deformed) -> io::Result<()> {
        if self.blanks.iter().any(|blank| blank.encoding == Encoding::Whole) {
            return Err(io::Error::other(
                "the input stores whole numbers, which cannot hold the new shape; choose another format",
            ));
        }
        let count = self.blanks.len() * self.records.map_or(1, |records| records.count);
        write_numbered(out, count, |bytes, nth| {
            let Blank { place: [start, _], content, encoding } = self.blank(nth);
            bytes.extend_from_slice(&self.bytes[self.end_before(nth)..start as usize]);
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
        out.write_all(&self.bytes[self.end_before(count)..])
    }
}
