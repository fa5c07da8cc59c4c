//! The Stanford polygon format.

use std::io::{self, Write};

use glam::DVec3;

use crate::text::write_each;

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
