//! Geomview's object file format.

use std::io::{self, Write};

use flexure_geometry::Mesh;
use glam::DVec3;

use crate::template::{Content, Encoding, Template};
use crate::text::{self, at_line, parsed, push_floats, push_integer, quoted, write_each};
use crate::{MeshFile, ReadError};

/// Reads the text form, with or without normals, colours and texture coordinates.
pub fn read(bytes: Vec<u8>) -> Result<MeshFile, ReadError> {
    let text = text::unmarked(bytes);
    let mut lines = text::lines(&text).map(text::uncommented).filter(|line| !line.trim_ascii().is_empty());
    let mut next =
        || lines.next().ok_or_else(|| ReadError("the file ends before all that its header promises".into()));
    // The keyword is optional, and the counts may follow it with no space.
    let first = next()?;
    let (prefix, rest) = memchr::memmem::find(first, b"OFF")
        .map_or((&first[..0], first), |at| (&first[..at], &first[at + 3..]));
    let counts = if rest.trim_ascii().is_empty() { next()? } else { rest };
    let mut numbers = text::words(counts).map(parsed::<usize>);
    let (Some(Some(vertices)), Some(Some(faces)), false) =
        (numbers.next(), numbers.next(), prefix.iter().any(|c| b"4n".contains(c)))
    else {
        return Err(at_line(
            &text,
            counts,
            "expected a 3D OFF file in text, with its counts of vertices and faces",
        ));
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
