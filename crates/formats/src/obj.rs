//! Wavefront OBJ.

use std::io::{self, Write};

use flexure_geometry::Mesh;
use glam::DVec3;

use crate::ReadError;
use crate::text::{coordinate, decode, push_float, push_integer, quoted, write_each};

/// Reads the vertices, in the file's order, and the faces. All else is passed over.
pub fn read(bytes: &[u8]) -> Result<Mesh, ReadError> {
    let text = decode(bytes);
    let (mut mesh, mut corners) = (Mesh::default(), Vec::new());
    // Faces may come before the vertices that they use, so the highest index is checked at the end.
    let mut highest = (0, 0);
    for (number, statement) in statements(&text) {
        let at_line = |problem: String| ReadError(format!("line {number}: {problem}"));
        let mut words = statement.split_ascii_whitespace().filter(|&word| word != "\\");
        match words.next() {
            Some("v") => mesh.positions.push(vertex(words).map_err(at_line)?),
            Some("f") => {
                corners.clear();
                for word in words.take_while(|word| !word.starts_with('#')) {
                    let index = corner(word, mesh.positions.len()).map_err(at_line)?;
                    if index >= highest.0 {
                        highest = (index + 1, number);
                    }
                    corners.push(index);
                }
                if corners.len() < 3 {
                    return Err(at_line("a face needs at least three corners".into()));
                }
                mesh.faces.push(&corners);
            }
            _ => {}
        }
    }
    let ((index, line), count) = (highest, mesh.positions.len());
    if index as usize > count {
        return Err(ReadError(format!(
            "line {line}: a face uses vertex {index}, but the file has only {count}"
        )));
    }
    Ok(mesh)
}

/// Each statement with the number of its first line. A backslash carries geometry over to the next line.
fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut rest, mut number) = (text, 1);
    std::iter::from_fn(move || {
        let (first, mut length) = (number, 0);
        while length < rest.len() {
            let line = &rest.as_bytes()[length..];
            let end = memchr::memchr2(b'\n', b'\r', line).unwrap_or(line.len());
            length = rest.len().min(length + end + if line[end..].starts_with(b"\r\n") { 2 } else { 1 });
            number += 1;
            if !(line[..end].trim_ascii_end().ends_with(b"\\")
                && rest.trim_ascii_start().starts_with(['v', 'f']))
            {
                break;
            }
        }
        let statement;
        (statement, rest) = rest.split_at(length);
        (length > 0).then_some((first, statement))
    })
}

fn vertex<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<DVec3, String> {
    let mut next = || {
        let word = words.next().ok_or("a vertex needs three coordinates")?;
        coordinate(word.split_once('#').map_or(word, |(number, _)| number))
    };
    Ok(DVec3::new(next()?, next()?, next()?))
}

/// The vertex of a corner such as `7`, `7/3/2` or `-1`, counted from 0.
fn corner(word: &str, vertices: usize) -> Result<u32, String> {
    let digits = &word[..word.bytes().position(|byte| byte == b'/' || byte == b'#').unwrap_or(word.len())];
    let index = match digits.parse::<i32>() {
        Ok(index) if index < 0 => vertices as i64 + i64::from(index),
        Ok(index) => i64::from(index) - 1,
        Err(_) => -1,
    };
    u32::try_from(index)
        .map_err(|_| format!("{} is not a vertex index; OBJ counts vertices from 1", quoted(word)))
}

/// Writes vertices and triangles.
pub fn write(out: &mut dyn Write, positions: &[DVec3], triangles: &[[u32; 3]]) -> io::Result<()> {
    writeln!(out, "# Flexure; lengths are in metres")?;
    write_each(out, positions, |line, position| {
        line.push(b'v');
        position.to_array().into_iter().for_each(|coordinate| push_float(line, coordinate));
        line.push(b'\n');
    })?;
    write_each(out, triangles, |line, triangle| {
        line.push(b'f');
        triangle.iter().for_each(|corner| push_integer(line, corner + 1));
        line.push(b'\n');
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0.5\nv 0 1 0\nf 1 2 3 4\n";

    #[test]
    fn files_as_people_save_them_read_as_the_clean_one() {
        let forms = [
            "\u{feff}v 0 0 0\r\nv\t1.0 0 0 1\r\n\r\n  v 1 1 5e-1 # up\r\nv 0 +1 0\r\nf 1 2 3 4",
            "# C:\\\nv 0 0 0\nv 1 0 0\nvt 0 0\nv 1 1 .5\nv 0 1 0\nvn 0 0 1\ng 纸\nf -4/1/1 -3//1 \\\n -2/1 -1\n",
            "f 1 2 3 4 # first\rv 0 0 0\rv 1 0 0\nv 1 1 0.5\nv 0 1 0\n",
        ];
        for form in forms {
            assert_eq!(read(form.as_bytes()), read(CLEAN.as_bytes()));
        }
        assert_eq!(read(CLEAN.as_bytes()).unwrap().faces.corners(), [0, 1, 2, 3]);
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        let cases = [
            ("0.5", "0,5", "line 3: `0,5` has a comma"),
            ("0.5", "nan", "line 3: the coordinate `nan` is NaN"),
            (" 0.5", "", "line 3: a vertex needs three"),
            ("3 4", "3 5", "line 5: a face uses vertex 5, but the file has only 4"),
            ("f 1", "f 0", "line 5: `0` is not a vertex index"),
        ];
        for (from, to, message) in cases {
            let error = read(CLEAN.replace(from, to).as_bytes()).unwrap_err().0;
            assert!(error.starts_with(message), "{error}");
        }
    }

    #[test]
    fn coordinates_survive_writing_exactly() {
        let (positions, mut bytes) = ([DVec3::new(0.1 + 0.2, -1e-17, 1e22), DVec3::X, DVec3::Y], Vec::new());
        write(&mut bytes, &positions, &[[0, 1, 2]]).unwrap();
        assert_eq!(read(&bytes).unwrap().positions, positions);
    }
}
