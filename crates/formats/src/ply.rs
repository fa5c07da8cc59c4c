//! The Stanford polygon format.

use std::io::{self, Write};

use flexure_geometry::Mesh;
use glam::DVec3;

use crate::template::{Content, Encoding, Template};
use crate::text::{self, at_line, offset, parsed, quoted, write_each};
use crate::{MeshFile, ReadError};

#[derive(Clone, Copy, PartialEq)]
struct Scalar {
    bytes: usize,
    float: bool,
    signed: bool,
}

struct Property<'a> {
    name: &'a [u8],
    /// The type of a list's length.
    list: Option<Scalar>,
    scalar: Scalar,
}

struct Element<'a> {
    name: &'a [u8],
    count: usize,
    properties: Vec<Property<'a>>,
}

/// The numbers after the header.
struct Body<'a> {
    bytes: &'a [u8],
    at: usize,
    /// `None` for text.
    big_endian: Option<bool>,
}

fn scalar(name: &[u8]) -> Option<Scalar> {
    let (bytes, float, signed) = match name {
        b"char" | b"int8" => (1, false, true),
        b"uchar" | b"uint8" => (1, false, false),
        b"short" | b"int16" => (2, false, true),
        b"ushort" | b"uint16" => (2, false, false),
        b"int" | b"int32" => (4, false, true),
        b"uint" | b"uint32" => (4, false, false),
        b"float" | b"float32" => (4, true, true),
        b"double" | b"float64" => (8, true, true),
        _ => return None,
    };
    Some(Scalar { bytes, float, signed })
}

fn header(bytes: &[u8]) -> Result<(Vec<Element<'_>>, Body<'_>), ReadError> {
    let (mut elements, mut big_endian) = (Vec::<Element>::new(), None);
    if !bytes.trim_ascii_start().starts_with(b"ply") {
        return Err(ReadError("it does not begin with `ply`".into()));
    }
    for line in text::lines(bytes) {
        let unreadable = || at_line(bytes, line, format!("{} is not a line of a PLY header", quoted(line)));
        let mut property = |list: Option<&[u8]>, kind, name| {
            let list = list.map(|length| scalar(length).ok_or_else(unreadable)).transpose()?;
            let element = elements.last_mut().ok_or_else(unreadable)?;
            scalar(kind)
                .map(|scalar| element.properties.push(Property { name, list, scalar }))
                .ok_or_else(unreadable)
        };
        match text::words(line).take(6).collect::<Vec<_>>()[..] {
            [b"format", b"ascii", ..] => big_endian = None,
            [b"format", b"binary_little_endian", ..] => big_endian = Some(false),
            [b"format", b"binary_big_endian", ..] => big_endian = Some(true),
            [b"element", name, count] => elements.push(Element {
                name,
                count: parsed(count).ok_or_else(unreadable)?,
                properties: Vec::new(),
            }),
            [b"property", b"list", length, kind, name] => property(Some(length), kind, name)?,
            [b"property", kind, name] => property(None, kind, name)?,
            [b"format" | b"element" | b"property", ..] => return Err(unreadable()),
            [b"end_header"] => {
                // The line ends as the first one does, since binary data may begin with a newline's byte.
                let ending = if bytes.starts_with(b"ply\r\n") { 2 } else { 1 };
                return Ok((
                    elements,
                    Body {
                        bytes,
                        at: bytes.len().min(offset(bytes, line) + line.len() + ending),
                        big_endian,
                    },
                ));
            }
            _ => {}
        }
    }
    Err(ReadError("the header has no `end_header`".into()))
}

impl Body<'_> {
    /// The next number, and where it starts.
    #[inline]
    fn next(&mut self, Scalar { bytes: size, float, signed }: Scalar) -> Result<(f64, usize), ReadError> {
        let short = || ReadError("the file ends before all that its header promises; export it again".into());
        let Some(big_endian) = self.big_endian else {
            let word = text::words(&self.bytes[self.at..]).next().ok_or_else(short)?;
            self.at = offset(self.bytes, word) + word.len();
            return Ok((
                text::number(word).map_err(|problem| at_line(self.bytes, word, problem))?,
                self.at - word.len(),
            ));
        };
        let raw = self.bytes.get(self.at..self.at + size).ok_or_else(short)?.iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let (bits, spare) =
            (if big_endian { raw.fold(0, append) } else { raw.rfold(0, append) }, 64 - 8 * size);
        self.at += size;
        let value = match (float, size) {
            (true, 8) => f64::from_bits(bits),
            (true, _) => f32::from_bits(bits as u32).into(),
            _ if signed => ((bits << spare) as i64 >> spare) as f64,
            _ => bits as f64,
        };
        Ok((value, self.at - size))
    }
}

/// Reads any of the three forms. Elements other than vertices and faces are kept but not used.
pub fn read(bytes: Vec<u8>) -> Result<MeshFile, ReadError> {
    let bytes = text::unmarked(bytes);
    let (elements, mut body) = header(&bytes)?;
    let (mut mesh, mut template, mut corners) = (Mesh::default(), Template::default(), Vec::new());
    for Element { name, count, properties } in
        elements.iter().filter(|element| !element.properties.is_empty())
    {
        let find = |names: [&[u8]; 3]| {
            let is_triple = |three: &[Property]| {
                three.iter().zip(names).all(|(own, name)| {
                    own.name == name && own.list.is_none() && own.scalar == three[0].scalar
                })
            };
            properties.windows(3).position(is_triple).filter(|_| *name == b"vertex")
        };
        let (position, normal) = (find([b"x", b"y", b"z"]), find([b"nx", b"ny", b"nz"]));
        if *name == b"vertex" && position.is_none() {
            return Err(ReadError(
                "vertices need the properties x, y and z, in a row and of one type".into(),
            ));
        }
        for _ in 0..*count {
            let (vertex, mut rest) = (mesh.positions.len() as u32, properties.iter().enumerate());
            while let Some((i, property)) = rest.next() {
                let (first, start) = body.next(property.list.unwrap_or(property.scalar))?;
                if property.list.is_some() {
                    corners.clear();
                    for _ in 0..first as usize {
                        corners.push(u32::try_from(body.next(property.scalar)?.0 as i64).unwrap_or(u32::MAX));
                    }
                    if *name == b"face" && property.name.starts_with(b"vertex_ind") {
                        mesh.faces.push(&corners);
                    }
                } else if [position, normal].contains(&Some(i)) {
                    let vector =
                        DVec3::new(first, body.next(property.scalar)?.0, body.next(property.scalar)?.0);
                    rest.nth(1);
                    let double = property.scalar.bytes == 8;
                    let encoding = body.big_endian.map_or(Encoding::Text { double }, |big_endian| {
                        Encoding::Binary { double, big_endian }
                    });
                    let content = if position == Some(i) {
                        Content::Position(vertex)
                    } else {
                        Content::Normal(template.normals.len() as u32)
                    };
                    template.mark(
                        start..body.at,
                        content,
                        if property.scalar.float { encoding } else { Encoding::Whole },
                    );
                    if position == Some(i) {
                        mesh.positions.push(vector)
                    } else {
                        template.normals.push((vertex, vector))
                    }
                }
            }
        }
    }
    MeshFile::of_template(mesh, template, bytes)
}

/// Writes the binary form, with coordinates in double precision.
pub fn write(out: &mut dyn Write, positions: &[DVec3], triangles: &[[u32; 3]]) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment Flexure; lengths are in metres")?;
    writeln!(
        out,
        "element vertex {}\nproperty double x\nproperty double y\nproperty double z",
        positions.len()
    )?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices\nend_header", triangles.len())?;
    out.write_all(bytemuck::cast_slice(positions))?;
    write_each(out, triangles, |bytes, triangle| {
        bytes.push(3);
        bytes.extend_from_slice(bytemuck::cast_slice(triangle));
    })
}
