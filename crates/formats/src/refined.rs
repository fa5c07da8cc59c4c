//! Writing a finer mesh with the texture coordinates and materials of the OBJ that it was cut from.

use std::io::{self, Write};

use flexure_geometry::{Bounds, Mesh};
use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::obj::{self, index, statements, words};
use crate::text::parsed;

/// A corner of one of the file's faces.
struct Corner<'a> {
    uv: Option<u32>,
    /// The `usemtl` before it.
    material: &'a [u8],
}

/// The shares of a triangle's corners in the point of its plane that is nearest to another.
fn shares([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (p - point).cross(q - point).dot(normal)))
        / normal.length_squared()
}

/// The vertices are at `rest` on the faces of the file's `text`, and are written at `positions`.
pub(crate) fn write(
    out: &mut dyn Write,
    text: &[u8],
    [rest, positions]: [&[DVec3]; 2],
    triangles: &[[u32; 3]],
) -> io::Result<()> {
    obj::write::<3>(out, positions, &[])?;
    let (mut uvs, mut corners, mut material) = (Vec::new(), Vec::new(), &b""[..]);
    for statement in statements(text) {
        let mut words = words(statement);
        match words.next() {
            Some(b"mtllib") => out.write_all(&[statement, b"\n"].concat())?,
            Some(b"usemtl") => material = statement,
            Some(b"vt") => {
                uvs.push(DVec2::from([(); 2].map(|()| words.next().and_then(parsed).unwrap_or(0.0))))
            }
            Some(b"f") => corners.extend(words.map(|word| Corner {
                uv: word.split(|&byte| byte == b'/').nth(1).and_then(|own| index(own, uvs.len())),
                material,
            })),
            _ => {}
        }
    }
    // With a vertex for each corner, triangles say which corners they have.
    let mut mesh = obj::read(text.into()).map_err(io::Error::other)?.mesh;
    let places = Vec::from_iter(mesh.faces.corners().iter().map(|&vertex| mesh.positions[vertex as usize]));
    (0..).zip(mesh.faces.corners_mut()).for_each(|(number, corner)| *corner = number);
    let (places, coarse) = Mesh { positions: places, ..mesh }.into_triangles();
    let at = |own: &[u32; 3]| own.map(|corner| places[corner as usize]);
    let boxed = |own: [u32; 3]| {
        let bounds = Bounds::around(at(&own));
        let margin = 1e-3 * bounds.diagonal();
        GeomWithData::new(
            Rectangle::from_corners((bounds.min - margin).to_array(), (bounds.max + margin).to_array()),
            own,
        )
    };
    let (tree, mut count) = (RTree::bulk_load(coarse.into_iter().map(boxed).collect()), 0);

    material = b"";
    for fine in triangles {
        let (points, [a, b, c]) = (fine.map(|vertex| rest[vertex as usize]), fine.map(|vertex| vertex + 1));
        let middle = points.iter().sum::<DVec3>() / 3.0;
        let miss = |own: &[u32; 3]| {
            let (shares, [a, b, c]) = (shares(at(own), middle).max(DVec3::ZERO), at(own));
            middle.distance((a * shares.x + b * shares.y + c * shares.z) / shares.element_sum())
        };
        let near = tree.locate_in_envelope_intersecting(AABB::from_point(middle.to_array()));
        let parent = near.map(|entry| entry.data).min_by(|a, b| miss(a).total_cmp(&miss(b)));
        if let Some(own) = parent.map(|own| corners[own[0] as usize].material).filter(|&own| own != material)
        {
            material = own;
            out.write_all(&[own, b"\n"].concat())?;
        }
        let known = parent.map(|own| own.map(|corner| uvs.get(corners[corner as usize].uv? as usize)));
        let (Some(parent), Some([Some(u), Some(v), Some(w)])) = (parent, known) else {
            writeln!(out, "f {a} {b} {c}")?;
            continue;
        };
        for shares in points.map(|point| shares(at(&parent), point)) {
            let uv = (u * shares.x + v * shares.y + w * shares.z).as_vec2();
            writeln!(out, "vt {} {}", uv.x, uv.y)?;
        }
        count += 3;
        writeln!(out, "f {a}/{} {b}/{} {c}/{count}", count - 2, count - 1)?;
    }
    Ok(())
}
