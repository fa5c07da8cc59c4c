//! Saved frames. They go to a file once they are many, so a long run needs no more memory than a short one.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use flexure_frame::{Elements, State};
use glam::DVec3;
use tempfile::SpooledTempFile;

use crate::Error;
use crate::model::Model;

/// A browser has no files.
const HAS_FILES: bool = !cfg!(target_family = "wasm");
const IN_MEMORY: usize = if HAS_FILES { 16 << 20 } else { usize::MAX };

/// Where many frames go, unless the caller has a better place.
pub(crate) fn scratch_folder() -> PathBuf {
    if HAS_FILES { std::env::temp_dir() } else { PathBuf::new() }
}

/// A model at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// A sheet's vertices, in the input's order.
    pub sheet: Vec<DVec3>,
    /// A frame's shape and forces.
    pub state: Option<State>,
    /// How far each obstacle has moved: the scene's own, and then each stage's. Zero outside its stage.
    pub obstacle_moves: Vec<DVec3>,
    /// The force that each puts on the model, in newtons.
    pub obstacle_forces: Vec<DVec3>,
    /// Likewise the tension in each cord.
    pub cord_tensions: Vec<f64>,
}

impl Snapshot {
    pub(crate) fn at_rest(model: &Model, sheet: Vec<DVec3>, state: Option<State>) -> Self {
        let zeros = vec![DVec3::ZERO; model.obstacles];
        Self {
            sheet,
            state,
            obstacle_moves: zeros.clone(),
            obstacle_forces: zeros,
            cord_tensions: vec![0.0; model.cords],
        }
    }

    pub(crate) fn pack(&self) -> impl Iterator<Item = DVec3> {
        let vectors = self.sheet.iter().chain(&self.obstacle_moves).chain(&self.obstacle_forces).copied();
        let tensions = self.cord_tensions.iter().map(|&tension| DVec3::splat(tension));
        vectors.chain(tensions).chain(self.state.iter().flat_map(State::pack))
    }

    pub(crate) fn unpack(model: &Model, elements: &Elements, mut sheet: Vec<DVec3>) -> Self {
        let rest = sheet.split_off(model.sheet().map_or(0, |sheet| sheet.surface.positions.len()));
        let (obstacles, rest) = rest.split_at(2 * model.obstacles);
        let (tensions, state) = rest.split_at(model.cords);
        Self {
            sheet,
            state: model.structure().map(|_| State::unpack(elements, state)),
            obstacle_moves: obstacles[..model.obstacles].into(),
            obstacle_forces: obstacles[model.obstacles..].into(),
            cord_tensions: tensions.iter().map(|tension| tension.x).collect(),
        }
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
    /// The file, if it comes to one, is a nameless one in `folder`.
    pub fn new(folder: PathBuf) -> Self {
        let store = Mutex::new(SpooledTempFile::new_in(IN_MEMORY, &folder));
        Self { times: Vec::new(), folder, latest: Vec::new(), store }
    }

    /// Forgets all frames.
    pub fn clear(&mut self) {
        *self = Self::new(std::mem::take(&mut self.folder));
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
