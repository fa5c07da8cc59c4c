//! Results as tables: `.csv` and `.beams.csv`.

use std::io;
use std::path::Path;

use flexure_frame::Extremes;

use super::staging::Staging;
use crate::{Results, Step};

/// What a beam bears, in the order of [`borne`].
const BORNE: [&str; 6] = ["tension", "compression", "shear", "moment", "torque", "stress"];

fn borne(own: &Extremes) -> [f64; 6] {
    [own.tension[1].max(0.0), (-own.tension[0]).max(0.0), own.shear, own.moment, own.torque, own.stress]
}

/// Each mode, or else each step.
pub(super) fn steps(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        let spectrum = results.frequencies().map(|values| ("frequency", values));
        match spectrum.or(results.buckling_factors().map(|values| ("buckling_factor", values))) {
            Some((name, values)) => {
                table.write_record(["mode", name])?;
                (1..).zip(values).try_for_each(|row: (usize, _)| table.serialize(row))?;
            }
            None if results.steps.is_empty() => {
                return Err(io::Error::other("a .csv holds the steps of a run, and nothing was run"));
            }
            None => {
                let more = frame_columns(results);
                table.write_record(step_columns()?.iter().chain(more.iter().map(String::as_str)))?;
                for step in &results.steps {
                    let mut values = frame_values(results, step)?;
                    values.resize(more.len(), None);
                    table.serialize((step, values))?;
                }
            }
        }
        table.flush()
    })
}

/// The names of a step's fields.
fn step_columns() -> io::Result<csv::StringRecord> {
    let mut sample = csv::Writer::from_writer(Vec::new());
    sample.serialize(Step::default()).and_then(|()| Ok(sample.flush()?))?;
    Ok(csv::Reader::from_reader(&sample.get_ref()[..]).headers()?.clone())
}

/// With a frame, a step also has the most that any beam bears, and each support's reaction.
fn frame_columns(results: &Results) -> Vec<String> {
    let reactions = (0..results.model.supports).flat_map(|i| {
        ["fx", "fy", "fz", "mx", "my", "mz"].map(|axis| format!("support_{i}_reaction_{axis}"))
    });
    let all = BORNE
        .iter()
        .filter(|_| results.bearing_beams().is_ok())
        .map(|name| format!("beam_{name}"))
        .chain(reactions);
    all.filter(|_| results.skeleton().is_some()).collect()
}

/// None, if the step was not kept.
fn frame_values(results: &Results, step: &Step) -> io::Result<Vec<Option<f64>>> {
    let kept = results.times().binary_search_by(|own| own.total_cmp(&step.time));
    let (Ok(frame), Some(_)) = (kept, results.skeleton()) else { return Ok(Vec::new()) };
    let snapshot = results.snapshot_at(frame)?;
    let beams = results.beam_extremes(&snapshot);
    let most = (0..BORNE.len()).filter_map(|i| beams.iter().map(|own| borne(own)[i]).reduce(f64::max));
    Ok(most
        .chain(snapshot.support_reactions.as_flattened().iter().flat_map(|own| own.to_array()))
        .map(Some)
        .collect())
}

/// The most that each beam has borne; or with a skin, bears at the end.
pub(super) fn beams(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let skeleton = results.bearing_beams()?;
    let extremes = match &results.envelope[..] {
        [] => results.beam_extremes(&results.snapshot_at(results.end())?),
        envelope => envelope.into(),
    };
    to.file(path, |out| {
        let mut table = csv::Writer::from_writer(out);
        table.write_record([&["beam", "start", "end", "length"][..], &BORNE, &["stress_at"]].concat())?;
        for (beam, (own, ends)) in extremes.iter().zip(&skeleton.beams).enumerate() {
            table.serialize((beam, ends, skeleton.span(beam).length(), borne(own), own.stress_at))?;
        }
        table.flush()
    })
}
