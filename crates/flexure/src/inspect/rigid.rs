//! A sheet's motions with rigid panels.

use std::path::Path;

use flexure_design::Linkage;

use super::{add_frames, read};
use crate::error::Error;
use crate::results::{Content, Results, RigidSummary};
use crate::seconds::timed;

/// Unless motions are asked for, freedoms are counted up to the first of these many creases, and a rigid fold is looked
/// for up to the second.
const MOST_CREASES: [usize; 2] = [200_000, 20_000];
/// That get a frame each.
const MOST_FREEDOMS: usize = 12;

/// As [`info`](crate::info), with frames that show a sheet's rigid motions: a flat pattern's fold, if it has one, or else each freedom.
pub fn motions(path: impl AsRef<Path>) -> Result<Results, Error> {
    let mut results = read(path.as_ref())?;
    link(&mut results, true)?;
    let problem = match results.summary.rigid {
        None => "only a sheet with creases, and with no handles or junctions, has rigid motions to show",
        Some(_) if results.last() == 0 => "it has no rigid motion to show; `fold` lets its panels bend",
        Some(_) => return Ok(results),
    };
    Err(Error::in_file(path.as_ref(), problem))
}

/// Finds what a sheet's panels can do if they are rigid, and frames of that if it `is_shown`.
pub(super) fn link(results: &mut Results, is_shown: bool) -> Result<(), Error> {
    let model = results.model.clone();
    let Some(surface) = model.sheet().map(|sheet| &sheet.surface) else { return Ok(()) };
    let creases = surface.creases().count();
    let [counts, searches] = MOST_CREASES.map(|most| is_shown || creases <= most);
    results.summary.notes.extend(
        (!searches)
            .then(|| "it has too many creases to look for a rigid fold unasked; `--motions` does".into()),
    );
    let find = || {
        let mut linkage = (creases > 0 && counts).then(|| Linkage::new(surface))??;
        let (freedoms, folds_rigidly) =
            (linkage.freedoms()?, searches.then(|| linkage.folds_rigidly()).flatten());
        let frames = match (is_shown, folds_rigidly) {
            (false, _) => Vec::new(),
            (_, Some(true)) => linkage.motion(),
            _ => linkage.shapes(freedoms.min(MOST_FREEDOMS)),
        };
        Some((RigidSummary { freedoms, folds_rigidly }, frames))
    };
    let Some((rigid, frames)) = timed(&mut results.summary.seconds.solve, || rayon::scope(|_| find())) else {
        return Ok(());
    };
    if !frames.is_empty() {
        (results.content, results.values) = match rigid.folds_rigidly {
            Some(true) => (Content::Shapes, Vec::new()),
            _ => (Content::Freedoms, vec![0.0; frames.len()]),
        };
    }
    results.summary.rigid = Some(rigid);
    add_frames(results, frames)
}
