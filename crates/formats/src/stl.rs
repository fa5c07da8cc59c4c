//! STL.

use std::io::{self, Write};

use flexure_geometry::Mesh;
use glam::{DVec3, Vec3};

use crate::template::{Content, Encoding, Records, Template};
use crate::text::{self, at_line, write_each};
use crate::{MeshFile, ReadError};

const HEAD: usize = 84;
const RECORD: usize = 50;

/// Reads either form. Each triangle has its own three vertices.
pub fn read(bytes: Vec<u8>) -> Result<MeshFile, ReadError> {
    let promised = bytes
        .get(80..)
        .and_then(|rest| rest.first_chunk())
        .map_or(0, |&count| u32::from_le_bytes(count) as u64);
    let length = HEAD as u64 + RECORD as u64 * promised;
    // A binary file may begin with "solid" too, so its length decides. Text promises gigabytes.
    let is_binary = promised > 0 && length <= bytes.len() as u64;
    let bytes = if is_binary { bytes } else { text::unmarked(bytes) };
    let (mut mesh, mut template) = (Mesh::default(), Template::default());
    if is_binary {
        let encoding = Encoding::Binary { double: false, big_endian: false };
        let contents = [Content::FaceNormal(0)].into_iter().chain((0..3).map(Content::Position));
        for (content, start) in contents.zip((HEAD..).step_by(12)) {
            template.mark(start..start + 12, content, encoding);
        }
        template.records = Some(Records { count: promised as usize, bytes: RECORD, vertices: 3 });
        let corners = |record: &[u8; RECORD]| {
            bytemuck::pod_read_unaligned::<[Vec3; 3]>(&record[12..48]).map(|corner| corner.as_dvec3())
        };
        let records = bytes[HEAD..length as usize].as_chunks().0;
        mesh.positions = Vec::from_iter(records.iter().map(corners)).into_flattened();
    } else if bytes[..bytes.len().min(1000)].contains(&0) {
        return Err(ReadError(format!(
            "the header promises {promised} triangles, which the file is too short for; export it again"
        )));
    } else {
        read_text(&bytes, &mut mesh, &mut template)?;
    }
    mesh.faces
        .extend((0..mesh.positions.len() as u32 / 3).map(|face| [0, 1, 2].map(|i| 3 * face + i)).collect());
    MeshFile::of_template(mesh, template, bytes)
}

fn read_text(text: &[u8], mesh: &mut Mesh, template: &mut Template) -> Result<(), ReadError> {
    let (mut facets, encoding) = (0, Encoding::Text { double: true });
    for line in text::lines(text) {
        let (mut words, count) = (text::words(line), mesh.positions.len() as u32);
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case(b"vertex") {
            let (position, place) =
                text::point(text, &mut words).map_err(|problem| at_line(text, line, problem))?;
            template.mark(place, Content::Position(count), encoding);
            mesh.positions.push(position);
        } else if keyword.eq_ignore_ascii_case(b"facet") {
            if count != 3 * facets {
                return Err(at_line(text, line, "the facet before this one does not have three vertices"));
            }
            facets += 1;
            if let Ok((_, place)) = text::vector(text, &mut words.skip(1)) {
                template.mark(place, Content::FaceNormal(count), encoding);
            }
        }
    }
    match mesh.positions.len() as u32 == 3 * facets {
        true => Ok(()),
        false => {
            Err(ReadError("the last facet does not have three vertices; the file may be cut short".into()))
        }
    }
}

/// Writes the binary form.
pub fn write(out: &mut dyn Write, positions: &[DVec3], triangles: &[[u32; 3]]) -> io::Result<()> {
    write_in(out, "metres", positions, triangles)
}

/// The same, saying that its lengths are in some `unit`.
pub fn write_in(
    out: &mut dyn Write,
    unit: &str,
    positions: &[DVec3],
    triangles: &[[u32; 3]],
) -> io::Result<()> {
    write!(out, "{:80}", format!("Flexure; lengths are in {unit}"))?;
    out.write_all(&(triangles.len() as u32).to_le_bytes())?;
    write_each(out, triangles, |bytes, triangle| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        for vector in [(b - a).cross(c - a).normalize_or_zero(), a, b, c] {
            bytes.extend_from_slice(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
        }
        bytes.extend([0, 0]);
    })
}
