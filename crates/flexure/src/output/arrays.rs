//! Results as numbers: `.npz` and `.csv`.

use std::io;

use flexure_formats::npz::Archive;

use super::staging::Stream;
use crate::Results;

pub(super) fn npz(results: &Results, out: &mut Stream) -> io::Result<()> {
    let (surface, frames) = (results.surface(), results.times().len());
    let creases: Vec<[u32; 2]> = surface.creases().map(|edge| edge.ends).collect();
    let mut archive = Archive::new(out);
    archive.list("times", results.times())?;
    archive.rows("positions", &[frames, surface.positions.len(), 3], |frame| results.frames.get(frame))?;
    archive.indices("triangles", &surface.triangles)?;
    archive.indices("creases", &creases)?;
    // Springs pull each crease back to the angle that it starts at.
    archive.list("target_angles", &results.angles_at(&surface.positions))?;
    archive.rows("fold_angles", &[frames, creases.len()], |frame| {
        Ok(results.angles_at(&results.frames.get(frame)?))
    })?;
    archive.finish()
}

pub(super) fn csv(results: &Results, out: &mut Stream) -> io::Result<()> {
    if results.steps.is_empty() {
        return Err(io::Error::other("a .csv holds the steps of a run, and nothing was run"));
    }
    let mut table = csv::Writer::from_writer(out);
    results.steps.iter().try_for_each(|step| table.serialize(step))?;
    table.flush()
}
