//! What a run leaves.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flexure_formats::Animation;
use flexure_geometry::Surface;
use glam::DVec3;
use rayon::prelude::*;

use crate::frames::Frames;
use crate::scene::Picture;
use crate::simulation::Model;
use crate::{Error, Outputs, Step, Summary};

/// The frames of a run and the record of its steps; or a single frame, for a sheet that was only read.
#[derive(Debug)]
pub struct Results {
    /// The run in brief.
    pub summary: Summary,
    /// The start, and then each step.
    pub steps: Vec<Step>,
    /// How pictures of it look.
    pub picture: Picture,
    pub(crate) model: Arc<Model>,
    pub(crate) frames: Frames,
    /// Against gravity, or else z.
    pub(crate) up: DVec3,
    /// The files that were read, which no output may replace.
    pub(crate) inputs: Vec<PathBuf>,
}

impl Results {
    /// The sheet as it starts.
    pub fn surface(&self) -> &Surface {
        &self.model.sheet.surface
    }

    /// Each frame's time, in seconds. The first frame is the start.
    pub fn times(&self) -> &[f64] {
        &self.frames.times
    }

    /// The vertices in one frame, in the input's order.
    pub fn positions(&self, frame: usize) -> Result<Vec<DVec3>, Error> {
        if frame >= self.times().len() {
            return Err(Error::Input(format!(
                "there is no frame {frame}; they run from 0 to {}",
                self.times().len() - 1
            )));
        }
        self.frames
            .get(frame)
            .map_err(|cause| Error::Input(format!("cannot read frame {frame} back: {cause}")))
    }

    /// The angle of each of the surface's [creases](Surface::creases) in one frame, in degrees.
    pub fn fold_angles(&self, frame: usize) -> Result<Vec<f64>, Error> {
        Ok(self.angles_at(&self.positions(frame)?))
    }

    /// Writes a file, in the format that its extension names. See [`Outputs`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Outputs::new(&[path])?.write(self)
    }

    pub(crate) fn angles_at(&self, positions: &[DVec3]) -> Vec<f64> {
        let creases: Vec<_> = self.surface().creases().collect();
        creases.par_iter().with_min_len(4096).map(|edge| edge.fold_angle(positions).to_degrees()).collect()
    }

    pub(crate) fn last_frame(&self) -> io::Result<Vec<DVec3>> {
        self.frames.get(self.times().len() - 1)
    }

    pub(crate) fn with_animation<R>(&self, work: impl FnOnce(Animation) -> R) -> R {
        work(Animation { times: self.times(), frame: &|index| self.frames.get(index) })
    }
}
