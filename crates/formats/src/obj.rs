//! Wavefront OBJ.

mod appearance;

use std::collections::HashMap;
use std::io::{self, Write};

pub use appearance::{appearance, describe};
use flexure_geometry::{Mesh, Skeleton};
use glam::DVec3;

use crate::mesh_file::Original;
use crate::template::{Content, Encoding, Template};
use crate::text::{
    self, at_line, offset, parsed, push_floats, push_integer, quoted, uncommented, write_each,
};
use crate::{MeshFile, ReadError};

/// Reads the vertices, in the file's order, the faces and the lines.
pub fn read(bytes: Vec<u8>) -> Result<MeshFile, ReadError> {
    let text = text::unmarked(bytes);
    let (mut mesh, mut template, mut corners) = (Mesh::default(), Template::default(), Vec::new());
    let (mut beams, mut companions, mut users, mut shared) = (Vec::new(), Vec::new(), Vec::new(), false);
    // Faces may come before the vertices that they use, so the highest index is checked at the end.
    let mut highest = (0, &text[..0]);
    for statement in statements(&text) {
        let (mut words, here) = (words(statement), |problem: String| at_line(&text, statement, problem));
        match words.next() {
            Some(b"v") => {
                let (position, place) = text::point(&text, &mut words).map_err(here)?;
                template.mark(
                    place,
                    Content::Position(mesh.positions.len() as u32),
                    Encoding::Text { double: true },
                );
                mesh.positions.push(position);
            }
            Some(b"vn") => {
                // Exporters write NaN for the normal of a face with no area; it is never needed to solve.
                let place = offset(&text, statement) + statement.len();
                let (normal, place) = text::vector(&text, &mut words).unwrap_or((DVec3::NAN, place..place));
                if normal.is_finite() {
                    template.mark(
                        place,
                        Content::Normal(template.normals.len() as u32),
                        Encoding::Text { double: false },
                    );
                }
                template.normals.push((0, normal));
            }
            Some(kind @ (b"f" | b"l")) => {
                corners.clear();
                for word in words {
                    let (vertex, normal) =
                        corner(word, mesh.positions.len(), template.normals.len()).map_err(here)?;
                    if vertex >= highest.0 {
                        highest = (vertex + 1, statement);
                    }
                    if let Some(normal) = normal
                        .map(|normal| normal as usize)
                        .filter(|&normal| kind == b"f" && normal < text.len())
                    {
                        users.resize(users.len().max(normal + 1), None);
                        shared |= *users[normal].get_or_insert(vertex) != vertex;
                    }
                    corners.push(vertex);
                }
                match (kind, corners.len()) {
                    (b"l", _) => beams.extend(corners.windows(2).map(|pair| [pair[0], pair[1]])),
                    (_, 3..) => mesh.faces.push(&corners),
                    _ => return Err(here("a face needs at least three corners".into())),
                }
            }
            Some(b"mtllib") => companions.extend(file_names(statement)),
            _ => {}
        }
    }
    let ((index, statement), count) = (highest, mesh.positions.len());
    if index as usize > count {
        return Err(at_line(
            &text,
            statement,
            format!("a face uses vertex {index}, but the file has only {count}"),
        ));
    }
    template.normals.iter_mut().zip(users).for_each(|(normal, user)| normal.0 = user.unwrap_or(0));
    let nodes = if beams.is_empty() { Vec::new() } else { mesh.positions.clone() };
    let file = if shared {
        MeshFile::new(mesh, Original::SharedNormals(text))
    } else {
        MeshFile::of_template(mesh, template, text)
    };
    Ok(MeshFile { skeleton: Skeleton { nodes, beams }, companions, ..file? })
}

/// The images that a material library names.
pub fn textures(library: &[u8]) -> Vec<String> {
    let is_map = |word: &[u8]| {
        word.starts_with(b"map_") || [&b"bump"[..], b"disp", b"decal", b"norm", b"refl"].contains(&word)
    };
    text::lines(library).filter(|line| words(line).next().is_some_and(is_map)).flat_map(file_names).collect()
}

/// What a statement may mean as files: each word, and each run of words to its end, since names have spaces.
fn file_names(statement: &[u8]) -> impl Iterator<Item = String> {
    let names = words(statement)
        .skip(1)
        .flat_map(|word| [word, statement[offset(statement, word)..].trim_ascii_end()]);
    names.take(64).map(|name| String::from_utf8_lossy(name).replace('\\', "/"))
}

/// A backslash carries geometry over to the next line.
pub(crate) fn statements(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut lines = text::lines(text);
    std::iter::from_fn(move || {
        let first = lines.next()?;
        let mut last = first;
        while last.trim_ascii_end().ends_with(b"\\")
            && matches!(first.trim_ascii_start().first(), Some(b'v' | b'f' | b'l'))
        {
            let Some(next) = lines.next() else { break };
            last = next;
        }
        Some(&text[offset(text, first)..offset(text, last) + last.len()])
    })
}

pub(crate) fn words(statement: &[u8]) -> impl Iterator<Item = &[u8]> {
    text::words(uncommented(statement)).filter(|&word| word != b"\\")
}

/// Counted from 0, where `count` have come before it.
pub(crate) fn index(digits: &[u8], count: usize) -> Option<u32> {
    match i64::from(parsed::<i32>(digits)?) {
        back @ ..0 => u32::try_from(count as i64 + back).ok(),
        index => u32::try_from(index - 1).ok(),
    }
}

/// The vertex and the normal of a corner such as `7`, `7/3/2` or `-1`, counted from 0.
fn corner(word: &[u8], vertices: usize, normals: usize) -> Result<(u32, Option<u32>), String> {
    let mut parts = word.splitn(3, |&byte| byte == b'/');
    let vertex = parts.next().and_then(|digits| index(digits, vertices));
    let vertex = vertex
        .ok_or_else(|| format!("{} is not a vertex index; OBJ counts vertices from 1", quoted(word)))?;
    Ok((vertex, parts.nth(1).and_then(|digits| index(digits, normals))))
}

/// The same file with a normal for each pairing of a vertex and a normal, listed before its first face.
pub(crate) fn with_own_normals(text: &[u8]) -> Vec<u8> {
    let is = |statement: &[u8], keyword: &[u8]| words(statement).next() == Some(keyword);
    let normals: Vec<&[u8]> = statements(text).filter(|statement| is(statement, b"vn")).collect();
    let (mut out, mut numbers, mut seen) = (Vec::with_capacity(text.len()), HashMap::new(), [0, 0]);
    for statement in statements(text) {
        seen = [seen[0] + usize::from(is(statement, b"v")), seen[1] + usize::from(is(statement, b"vn"))];
        if is(statement, b"f") {
            let mut face = vec![b'f'];
            for word in words(statement).skip(1) {
                face.push(b' ');
                let Ok((vertex, Some(normal))) = corner(word, seen[0], seen[1]) else {
                    face.extend(word);
                    continue;
                };
                let next = numbers.len() as u32 + 1;
                let number = *numbers.entry((vertex, normal)).or_insert_with(|| {
                    out.extend(
                        [normals.get(normal as usize).copied().unwrap_or(b"vn 0 0 0"), b"\n"].concat(),
                    );
                    next
                });
                face.extend(&word[..memchr::memrchr(b'/', word).unwrap_or(0)]);
                push_integer(&mut face, b'/', number);
            }
            out.extend(face.into_iter().chain(*b"\n"));
        } else if !is(statement, b"vn") {
            out.extend(statement.iter().chain(b"\n"));
        }
    }
    out
}

/// Writes vertices, and triangles or, for pairs, lines.
pub fn write<const N: usize>(
    out: &mut dyn Write,
    positions: &[DVec3],
    elements: &[[u32; N]],
) -> io::Result<()> {
    writeln!(out, "# Flexure; lengths are in metres")?;
    write_each(out, positions, |line, position| {
        line.extend(b"v ");
        push_floats(line, position.to_array());
        line.push(b'\n');
    })?;
    write_each(out, elements, |line, corners| {
        line.push(if N == 2 { b'l' } else { b'f' });
        corners.iter().for_each(|corner| push_integer(line, b' ', corner + 1));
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
            assert_eq!(read(form.into()).unwrap().mesh, read(CLEAN.into()).unwrap().mesh);
        }
        assert_eq!(read(CLEAN.into()).unwrap().mesh.faces.corners(), [0, 1, 2, 3]);
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        let cases = [
            ("0.5", "0,5", "line 3: `0,5` has a comma"),
            ("0.5", "nan", "line 3: a coordinate in `1 1 nan` is NaN"),
            (" 0.5", "", "line 3: a vertex needs three"),
            ("3 4", "3 5", "line 5: a face uses vertex 5, but the file has only 4"),
            ("f 1", "f 0", "line 5: `0` is not a vertex index"),
        ];
        for (from, to, message) in cases {
            let error = read(CLEAN.replace(from, to).into()).unwrap_err().0;
            assert!(error.starts_with(message), "{error}");
        }
    }

    #[test]
    fn normals_that_lines_or_overlong_corners_share_are_written_back() {
        for odd in ["l 1//1 2//1", "f 1//1/1 2//1/1 3//1/1"] {
            let file = read(format!("{CLEAN}vn 0 0 1\nf 1//1 2//1 3//1\n{odd}\n").into()).unwrap();
            let (positions, mut bytes) = (&file.mesh.positions, Vec::new());
            file.write(&mut bytes, crate::Deformed { positions, normal: &|_, normal| normal }, false)
                .unwrap();
            assert_eq!(read(bytes).unwrap().mesh, file.mesh);
        }
    }

    #[test]
    fn coordinates_survive_writing_exactly() {
        let (positions, mut bytes) = ([DVec3::new(0.1 + 0.2, -1e-17, 1e22), DVec3::X, DVec3::Y], Vec::new());
        write(&mut bytes, &positions, &[[0, 1, 2]]).unwrap();
        assert_eq!(read(bytes).unwrap().mesh.positions, positions);
    }
}
