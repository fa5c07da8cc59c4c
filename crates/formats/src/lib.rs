//! Readers and writers, one module for each file format. They work on bytes and streams; which file
//! those belong to is the caller's business.

pub mod cp;
mod cutter;
pub mod dxf;
pub mod fold;
pub mod gltf;
mod mesh_file;
pub mod npz;
pub mod obj;
pub mod off;
pub mod opx;
pub mod ply;
mod refined;
pub mod stl;
mod strokes;
pub mod svg;
mod template;
mod text;
pub mod tgf;
pub mod vtk;
mod xml;

use std::io;

use glam::DVec3;

pub use mesh_file::{Deformed, MeshFile};
pub use strokes::Lines;
pub use text::decode;

/// What is wrong with a file, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub String);

/// Vertex positions over time, fetched a frame at a time so that they never need to fit in memory.
#[derive(Clone, Copy)]
pub struct Animation<'a> {
    /// Each frame's time in seconds, rising. There is at least one.
    pub times: &'a [f64],
    /// Fetches a frame.
    pub frame: &'a (dyn Fn(usize) -> io::Result<Vec<DVec3>> + Sync),
}

/// At most `most` of `count` frames, evenly spread from the first to the last.
pub fn sample_frames(count: usize, most: usize) -> Vec<usize> {
    let gaps = most.min(count) - 1;
    (0..=gaps).map(|i| (i * (count - 1) + gaps / 2) / gaps.max(1)).collect()
}

// Binary formats are written straight from memory.
const _: () = assert!(cfg!(target_endian = "little"));
