//! VTK's XML formats, for ParaView: a `.vtu` for each frame, and a `.pvd` that lists them.

use std::io::{self, Write};

use bytemuck::cast_slice;
use glam::DVec3;

const TRIANGLE: u8 = 5;

/// One frame.
pub struct Grid<'a> {
    /// The vertices.
    pub positions: &'a [DVec3],
    /// How far each has moved from the first frame.
    pub displacements: &'a [DVec3],
    /// The cells.
    pub triangles: &'a [[u32; 3]],
    /// Named lists, with a value for each triangle.
    pub cells: &'a [(&'static str, Vec<f64>)],
}

/// Writes a frame, with its arrays appended as raw bytes.
pub fn write_grid(out: &mut dyn Write, grid: &Grid) -> io::Result<()> {
    let cells = grid.triangles.len();
    let (ends, types) = (Vec::from_iter((1..=cells as u32).map(|cell| 3 * cell)), vec![TRIANGLE; cells]);
    let mut arrays: Vec<(&str, &str, &str, usize, &[u8])> =
        vec![("PointData", "displacement", "Float64", 3, cast_slice(grid.displacements))];
    arrays.extend(
        grid.cells.iter().map(|(name, values)| ("CellData", *name, "Float64", 1, cast_slice(values))),
    );
    arrays.extend([
        ("Points", "position", "Float64", 3, cast_slice(grid.positions)),
        ("Cells", "connectivity", "Int32", 1, cast_slice(grid.triangles)),
        ("Cells", "offsets", "Int32", 1, cast_slice(&ends)),
        ("Cells", "types", "UInt8", 1, &types),
    ]);
    writeln!(
        out,
        r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
    )?;
    writeln!(
        out,
        r#"<UnstructuredGrid><Piece NumberOfPoints="{}" NumberOfCells="{cells}">"#,
        grid.positions.len()
    )?;
    let mut offset = 0;
    for section in arrays.chunk_by(|a, b| a.0 == b.0) {
        writeln!(out, "<{}>", section[0].0)?;
        for (_, name, kind, components, bytes) in section {
            let width = if *components > 1 {
                format!(r#" NumberOfComponents="{components}""#)
            } else {
                String::new()
            };
            writeln!(
                out,
                r#"<DataArray Name="{name}" type="{kind}"{width} format="appended" offset="{offset}"/>"#
            )?;
            offset += size_of::<u64>() + bytes.len();
        }
        writeln!(out, "</{}>", section[0].0)?;
    }
    write!(out, "</Piece></UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_")?;
    for (.., bytes) in arrays {
        out.write_all(&(bytes.len() as u64).to_le_bytes())?;
        out.write_all(bytes)?;
    }
    writeln!(out, "\n</AppendedData>\n</VTKFile>")
}

/// Writes the list of frames: each one's time, and its path from the list.
pub fn write_collection(out: &mut dyn Write, frames: impl Iterator<Item = (f64, String)>) -> io::Result<()> {
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"Collection\" version=\"1.0\"><Collection>"
    )?;
    for (time, path) in frames {
        writeln!(out, r#"<DataSet timestep="{time}" file="{}"/>"#, quick_xml::escape::escape(&path))?;
    }
    writeln!(out, "</Collection></VTKFile>")
}
