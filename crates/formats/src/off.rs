//! Geomview's object file format.

use std::io::{self, Write};

use flexure_geometry::Mesh;
use glam::DVec3;

use crate::template::{Content, Encoding, Template};
use crate::text::{self, at_line, parsed, push_floats, push_integer, quoted, write_each};
use crate::{MeshFile, ReadError};

fn short() -> ReadError {
    ReadError("the file ends before all that its header promises".into())
}

/// The numbers from `start` on, each four bytes and big-endian. A face ends with the count of its colour's.
fn binary(bytes: &[u8], start: usize, prefix: &[u8]) -> Option<(Mesh, Template)> {
    let words = bytes.get(start..)?.as_chunks::<4>().0;
    let whole = |at: usize| words.get(at).map(|&word| u32::from_be_bytes(word) as usize);
    let (mut mesh, mut template, mut at) = (Mesh::default(), Template::default(), 3);
    let has = |letter: u8| usize::from(prefix.contains(&letter));
    for vertex in 0..whole(0)? as u32 {
        let mut vector = |content| {
            template.mark(
                start + 4 * at..start + 4 * at + 12,
                content,
                Encoding::Binary { double: false, big_endian: true },
            );
            at += 3;
            Some(DVec3::from(
                words.get(at - 3..)?.first_chunk::<3>()?.map(|word| f32::from_be_bytes(word).into()),
            ))
        };
        mesh.positions.push(vector(Content::Position(vertex))?);
        if has(b'N') == 1 {
            let normal = vector(Content::Normal(vertex))?;
            template.normals.push((vertex, normal));
        }
        at += 4 * has(b'C') + 2 * has(b'T');
    }
    for _ in 0..whole(1)? {
        let corners = words.get(at + 1..)?.get(..whole(at)?)?;
        mesh.faces.push(&Vec::from_iter(corners.iter().map(|&word| u32::from_be_bytes(word))));
        at += 1 + corners.len();
        at += 1 + whole(at)?.min(words.len());
    }
    Some((mesh, template))
}

/// Reads either form, with or without normals, colours and texture coordinates.
pub fn read(bytes: Vec<u8>) -> Result<MeshFile, ReadError> {
    let text = text::unmarked(bytes);
    let mut lines = text::lines(&text).map(text::uncommented).filter(|line| !line.trim_ascii().is_empty());
    let mut next = || lines.next().ok_or_else(short);
    // The keyword is optional, and the counts may follow it with no space.
    let first = next()?;
    let (prefix, rest) = memchr::memmem::find(first, b"OFF")
        .map_or((&first[..0], first), |at| (&first[..at], &first[at + 3..]));
    if rest.trim_ascii() == b"BINARY" && !prefix.iter().any(|c| b"4n".contains(c)) {
        let line_end = memchr::memchr(b'\n', &text[text::offset(&text, rest)..]).unwrap_or(text.len());
        let (mesh, template) =
            binary(&text, text::offset(&text, rest) + line_end + 1, prefix).ok_or_else(short)?;
        drop(lines);
        return MeshFile::of_template(mesh, template, text);
    }
    let counts = if rest.trim_ascii().is_empty() { next()? } else { rest };
    let mut numbers = text::words(counts).map(parsed::<usize>);
    let (Some(Some(vertices)), Some(Some(faces)), false) =
        (numbers.next(), numbers.next(), prefix.iter().any(|c| b"4n".contains(c)))
    else {
        return Err(at_line(&text, counts, "expected a 3D OFF file, with its counts of vertices and faces"));
    };

    let (mut mesh, mut template, mut corners) = (Mesh::default(), Template::default(), Vec::new());
    for vertex in (0..).take(vertices) {
        let line = next()?;
        let (mut words, here) = (text::words(line), |problem| at_line(&text, line, problem));
        let (position, place) = text::point(&text, &mut words).map_err(here)?;
        template.mark(place, Content::Position(vertex), Encoding::Text { double: true });
        mesh.positions.push(position);
        if prefix.contains(&b'N') {
            let (normal, place) = text::vector(&text, &mut words).map_err(here)?;
            template.mark(place, Content::Normal(vertex), Encoding::Text { double: false });
            template.normals.push((vertex, normal));
        }
    }
    for _ in 0..faces {
        let line = next()?;
        let mut numbers = text::words(line).map_while(parsed::<u32>);
        let count = numbers.next().map_or(usize::MAX, |count| count as usize);
        corners.clear();
        corners.extend(numbers.take(count));
        if corners.len() != count {
            return Err(at_line(
                &text,
                line,
                format!("{} is not a count and that many vertex indices", quoted(line)),
            ));
        }
        mesh.faces.push(&corners);
    }
    drop((lines, numbers));
    MeshFile::of_template(mesh, template, text)
}

/// Writes vertices and triangles.
pub fn write(out: &mut dyn Write, positions: &[DVec3], triangles: &[[u32; 3]]) -> io::Result<()> {
    writeln!(out, "OFF\n{} {} 0", positions.len(), triangles.len())?;
    write_each(out, positions, |line, position| {
        push_floats(line, position.to_array());
        line.push(b'\n');
    })?;
    write_each(out, triangles, |line, triangle| {
        line.push(b'3');
        triangle.iter().for_each(|&corner| push_integer(line, b' ', corner));
        line.push(b'\n');
    })
}

#[test]
fn the_binary_form_reads_as_the_text() {
    let text =
        read("NOFF 3 2 0\n0 0 0 0 0 1\n1 0 0 0 0 1\n0 2 0 0 0 1\n3 0 1 2 1 0 0\n3 2 1 0\n".into()).unwrap();
    let reals = [0., 0., 0., 0., 0., 1., 1., 0., 0., 0., 0., 1., 0., 2., 0., 0., 0., 1.].map(f32::to_bits);
    let words = [&[3, 2, 0][..], &reals, &[3, 0, 1, 2, 3, 1.0_f32.to_bits(), 0, 0, 3, 2, 1, 0, 0]].concat();
    let bytes =
        Vec::from_iter(b"NOFF BINARY\n".iter().copied().chain(words.into_iter().flat_map(u32::to_be_bytes)));
    assert_eq!(read(bytes[..bytes.len() - 9].into()).unwrap_err(), short());
    assert_eq!(read(bytes).unwrap().mesh, text.mesh);
}
