//! The Stanford polygon format.

use std::io::{self, Write};

use bytemuck::pod_read_unaligned;
use flexure_geometry::Mesh;
use glam::{DVec3, Vec3};

use crate::template::{Content, Encoding, Records, Template};
use crate::text::{self, at_line, offset, parsed, quoted};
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
    /// Where the present row of text ends, if it is read by rows.
    row_end: Option<usize>,
}

/// In bytes, of some that are no lists.
fn bytes_in(properties: &[Property]) -> usize {
    properties.iter().map(|property| property.scalar.bytes).sum()
}

fn scalar(name: &[u8]) -> Option<Scalar> {
    let (bytes, float, signed) = match name {
        b"char" | b"int8" => (1, false, true),
        b"uchar" | b"uint8" => (1, false, false),
        b"short" | b"int16" => (2, false, true),
        b"ushort" | b"uint16" => (2, false, false),
        b"int" | b"int32" => (4, false, true),
        b"uint" | b"uint32" => (4, false, false),
        b"int64" | b"long" => (8, false, true),
        b"uint64" | b"ulong" => (8, false, false),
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
                let after = &bytes[offset(bytes, line) + line.len()..];
                let ending = if bytes.starts_with(b"ply\r\n") && after.starts_with(b"\r\n") { 2 } else { 1 };
                return Ok((
                    elements,
                    Body {
                        bytes,
                        at: bytes.len().min(offset(bytes, line) + line.len() + ending),
                        big_endian,
                        row_end: None,
                    },
                ));
            }
            _ => {}
        }
    }
    Err(ReadError("the header has no `end_header`".into()))
}

fn short() -> ReadError {
    ReadError("the file ends before all that its header promises; export it again".into())
}

impl Body<'_> {
    /// Passes over what a row of text holds beyond its header's list, and finds the end of the next.
    fn next_row(&mut self) {
        let Some(end) = self.row_end else { return };
        self.at = self.bytes.len() - self.bytes[end..].trim_ascii_start().len();
        self.row_end = Some(self.at + text::lines(&self.bytes[self.at..]).next().map_or(0, <[u8]>::len));
    }

    /// Takes up to `most` triangles at once, as long as they are in the usual binary form.
    fn triangles(&mut self, most: usize, properties: &[Property]) -> Vec<[u32; 3]> {
        let is_usual = matches!(properties, [Property {
            list: Some(Scalar { bytes: 1, .. }), scalar: Scalar { bytes: 4, float: false, .. }, name
        }] if name.starts_with(b"vertex_ind"));
        let records = self.bytes[self.at..].as_chunks::<13>().0;
        let most = if is_usual && self.big_endian == Some(false) { most } else { 0 };
        let count = records.iter().take(most).take_while(|record| record[0] == 3).count();
        self.at += 13 * count;
        records[..count].iter().map(|record| pod_read_unaligned(&record[1..])).collect()
    }

    /// The vector that starts at property `first` of each of the next little-endian records.
    fn vectors(
        &self,
        records: Records,
        properties: &[Property],
        first: usize,
    ) -> Result<Vec<DVec3>, ReadError> {
        let all =
            self.bytes[self.at..].get(..records.count.saturating_mul(records.bytes)).ok_or_else(short)?;
        let (start, records) = (bytes_in(&properties[..first]), all.chunks_exact(records.bytes));
        Ok(match properties[first].scalar.bytes {
            8 => records.map(|record| pod_read_unaligned(&record[start..start + 24])).collect(),
            _ => {
                records.map(|record| pod_read_unaligned::<Vec3>(&record[start..start + 12]).into()).collect()
            }
        })
    }

    /// The next number, and where it starts.
    #[inline]
    fn next(&mut self, Scalar { bytes: size, float, signed }: Scalar) -> Result<(f64, usize), ReadError> {
        let Some(big_endian) = self.big_endian else {
            let row = &self.bytes[self.at..self.row_end.unwrap_or(self.bytes.len())];
            let word = text::words(row).next().ok_or_else(|| match self.row_end {
                Some(end) => at_line(
                    self.bytes,
                    &self.bytes[end - 1..],
                    "this row has fewer numbers than the header lists",
                ),
                None => short(),
            })?;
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
    if elements.iter().filter(|element| element.name == b"vertex").count() > 1 {
        return Err(ReadError("the header has two `vertex` elements".into()));
    }
    // A few writers put several rows on a line.
    if body.big_endian.is_none() {
        let rows = elements
            .iter()
            .filter(|own| !own.properties.is_empty())
            .fold(0, |rows: usize, own| rows.saturating_add(own.count));
        let lines = text::lines(&bytes[body.at..]).filter(|line| !line.trim_ascii().is_empty());
        body.row_end = (lines.count() >= rows).then_some(body.at);
    }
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
        let triangles = body.triangles(if *name == b"face" { *count } else { 0 }, properties);
        let left = count - triangles.len();
        mesh.faces.extend(triangles);
        let is_fixed = body.big_endian == Some(false)
            && properties.iter().all(|property| property.list.is_none())
            && [position, normal].iter().flatten().all(|&first| properties[first].scalar.float);
        if let Some(position) = position.filter(|_| is_fixed) {
            let records = Records { count: left, bytes: bytes_in(properties), vertices: 1 };
            mesh.positions = body.vectors(records, properties, position)?;
            let normals = normal.map(|normal| body.vectors(records, properties, normal)).transpose()?;
            template.normals = (0..).zip(normals.unwrap_or_default()).collect();
            for first in (0..properties.len()).filter(|&i| i == position || Some(i) == normal) {
                let (start, size) =
                    (body.at + bytes_in(&properties[..first]), properties[first].scalar.bytes);
                let content = if first == position { Content::Position(0) } else { Content::Normal(0) };
                template.mark(
                    start..start + 3 * size,
                    content,
                    Encoding::Binary { double: size == 8, big_endian: false },
                );
            }
            (template.records, body.at) = (Some(records), body.at + left * records.bytes);
            continue;
        }
        for _ in 0..left {
            body.next_row();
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
    let mut records = vec![[3; 13]; triangles.len().min(1 << 15)];
    triangles.chunks(1 << 15).try_for_each(|triangles| {
        let pairs = records.iter_mut().zip(triangles);
        pairs.for_each(|(record, triangle)| record[1..].copy_from_slice(bytemuck::bytes_of(triangle)));
        out.write_all(records[..triangles.len()].as_flattened())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Deformed;

    #[test]
    fn mixed_line_ends_lose_no_digit() {
        let text = "ply\r\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n\
                    end_header\n12 3 4\r\n";
        assert_eq!(read(text.into()).unwrap().mesh.positions, [DVec3::new(12.0, 3.0, 4.0)]);
    }

    #[test]
    fn a_short_row_does_not_borrow_from_the_next() {
        let text = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n\
                    end_header\n1 2\n3 4 5 6\n";
        assert!(read(text.into()).unwrap_err().0.starts_with("line 8: this row has fewer"));
    }

    /// Little-endian records are read in bulk, and big-endian ones a number at a time.
    #[test]
    fn both_byte_orders_read_and_deform_alike() {
        let [little, big] = ["little", "big"].map(|order| {
            let mut bytes = format!(
                "ply\nformat binary_{order}_endian 1.0\nelement vertex 4\nproperty uchar red\n{}element face 3\n\
                 property list uchar int vertex_indices\nend_header\n",
                ["nx", "ny", "nz", "x", "y", "z"].map(|name| format!("property float {name}\n")).concat()
            )
            .into_bytes();
            let word = |bits: u32| if order == "big" { bits.to_be_bytes() } else { bits.to_le_bytes() };
            for vertex in 0..4 {
                bytes.push(vertex);
                bytes.extend((0..6).flat_map(|i| word(f32::from(vertex * vertex + i).to_bits())));
            }
            for face in [&[0, 1, 2][..], &[0, 1, 2, 3], &[3, 2, 1]] {
                bytes.push(face.len() as u8);
                bytes.extend(face.iter().flat_map(|&corner| word(corner)));
            }
            assert_eq!(read(bytes[..bytes.len() - 50].into()).unwrap_err(), short());
            let (file, mut moved) = (read(bytes).unwrap(), Vec::new());
            let positions = Vec::from_iter(file.mesh.positions.iter().map(|&position| 2.0 * position));
            let normal = |vertex, normal| normal * vertex as f64;
            file.write(&mut moved, Deformed { positions: &positions, normal: &normal }, false).unwrap();
            let again = read(moved).unwrap();
            assert_eq!((&again.mesh.positions, &again.mesh.faces), (&positions, &file.mesh.faces));
            let crate::mesh_file::Original::Template(template) = again.original else { unreachable!() };
            (again.mesh, template.normals)
        });
        assert_eq!(little, big);
        assert_eq!(Vec::from_iter(little.0.faces.iter().map(<[u32]>::len)), [3, 4, 3]);
    }
}
