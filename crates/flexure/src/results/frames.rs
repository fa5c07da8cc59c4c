//! Saved frames. They go to a file once they are many, so a long run needs no more memory than a short one.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use tempfile::SpooledTempFile;

use crate::error::Error;

/// A browser has no files.
const HAS_FILES: bool = !cfg!(target_family = "wasm");
const IN_MEMORY: usize = if HAS_FILES { 16 << 20 } else { usize::MAX };

/// Where many frames go, unless the caller has a better place.
fn scratch_folder() -> PathBuf {
    if HAS_FILES { std::env::temp_dir() } else { PathBuf::new() }
}

/// What a run keeps, beyond its first and last frame.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The frames between. If they are many, they go to a nameless file in this folder. With none, and no
    /// `errors`, a scene that only folds goes there in one step.
    pub frames_in: Option<PathBuf>,
    /// The record of every step; with a fixed number of iterations, with the true error of each, and not only of
    /// the last.
    pub errors: bool,
}

impl Keep {
    /// Every frame.
    pub fn frames() -> Self {
        Self { frames_in: Some(scratch_folder()), errors: false }
    }
}

#[derive(Debug)]
pub(crate) struct Frames {
    pub times: Vec<f64>,
    folder: PathBuf,
    /// The last frame.
    latest: Vec<DVec3>,
    store: Mutex<SpooledTempFile>,
}

impl Frames {
    /// The file, if it comes to one, is a nameless one.
    pub fn new(keep: &Keep) -> Self {
        let folder = keep.frames_in.clone().unwrap_or_else(scratch_folder);
        let store = Mutex::new(SpooledTempFile::new_in(IN_MEMORY, &folder));
        Self { times: Vec::new(), folder, latest: Vec::new(), store }
    }

    pub fn push(&mut self, time: f64, frame: impl Iterator<Item = DVec3>) -> Result<(), Error> {
        // The last frame stays out of the store, so that a single one never needs a file.
        let store = self.store.get_mut().unwrap_or_else(PoisonError::into_inner);
        store
            .seek(SeekFrom::End(0))
            .and_then(|_| store.write_all(bytemuck::cast_slice(&self.latest)))
            .map_err(Error::writing(&self.folder))?;
        self.latest.clear();
        self.latest.extend(frame);
        self.times.push(time);
        Ok(())
    }

    pub fn ends_with(&self, frame: impl Iterator<Item = DVec3>) -> bool {
        self.latest.iter().copied().eq(frame)
    }

    pub fn get(&self, index: usize) -> io::Result<Vec<DVec3>> {
        let mut frame = self.latest.clone();
        if index + 1 == self.times.len() {
            return Ok(frame);
        }
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.seek(SeekFrom::Start(index as u64 * size_of_val(&frame[..]) as u64))?;
        store.read_exact(bytemuck::cast_slice_mut(&mut frame))?;
        Ok(frame)
    }
}
