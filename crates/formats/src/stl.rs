//! STL.

use std::io::{self, Write};

use glam::DVec3;

use crate::text::write_each;

/// Writes the binary form.
pub fn write(out: &mut dyn Write, positions: &[DVec3], triangles: &[[u32; 3]]) -> io::Result<()> {
    write!(out, "{:80}", "Flexure; lengths are in metres")?;
    out.write_all(&(triangles.len() as u32).to_le_bytes())?;
    write_each(out, triangles, |bytes, triangle| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        for vector in [(b - a).cross(c - a).normalize_or_zero(), a, b, c] {
            bytes.extend_from_slice(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
        }
        bytes.extend([0, 0]);
    })
}
