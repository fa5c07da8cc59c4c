//! NumPy's `.npz`: a zip archive of `.npy` arrays.

use std::io::{self, Seek, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// An archive being written. Arrays of reals are f64, and arrays of indices i64.
pub struct Archive<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Archive<W> {
    /// Starts an empty archive.
    pub fn new(out: W) -> Self {
        Self(ZipWriter::new(out))
    }

    fn begin(&mut self, name: &str, dtype: &str, shape: &[usize]) -> io::Result<()> {
        let large = shape.iter().map(|&n| n as u64).product::<u64>() >= 1 << 28;
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(large);
        self.0.start_file(format!("{name}.npy"), options)?;
        let shape: String = shape.iter().map(|n| format!("{n},")).collect();
        // With its ten leading bytes and its newline, the header is a multiple of 64 bytes long.
        let header = format!(
            "{:117}\n",
            format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}")
        );
        self.0.write_all(b"\x93NUMPY\x01\x00")?;
        self.0.write_all(&(header.len() as u16).to_le_bytes())?;
        self.0.write_all(header.as_bytes())
    }

    /// Adds an array whose first axis is fetched a row at a time.
    pub fn reals(
        &mut self,
        name: &str,
        shape: &[usize],
        row: impl Fn(usize) -> io::Result<Vec<f64>>,
    ) -> io::Result<()> {
        self.begin(name, "<f8", shape)?;
        let mut out = io::BufWriter::new(&mut self.0);
        (0..shape[0]).try_for_each(|i| out.write_all(bytemuck::cast_slice(&row(i)?)))?;
        out.into_inner().map(drop).map_err(io::Error::from)
    }

    /// Adds an array of indices.
    pub fn indices(&mut self, name: &str, shape: &[usize], indices: &[u32]) -> io::Result<()> {
        self.begin(name, "<i8", shape)?;
        indices.chunks(1 << 14).try_for_each(|chunk| {
            self.0.write_all(bytemuck::cast_slice(&chunk.iter().map(|&i| i64::from(i)).collect::<Vec<_>>()))
        })
    }

    /// Writes the archive's directory.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()?.flush()
    }
}
