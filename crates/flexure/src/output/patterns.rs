//! Results as flat sheets, for a cutter or a printer.

use std::io;
use std::path::Path;

use flexure_design::Print;
use flexure_formats::{self as formats, stl};
use flexure_geometry::{Net, NetError};
use glam::DVec3;

use super::staging::Staging;
use crate::Results;
use crate::numbers::{brief, rounded};

/// The most panels that a note names.
const MOST_NAMED: usize = 8;

/// The flat sheet that it starts as, or is made from.
fn net(results: &Results) -> io::Result<Net> {
    let sheet = results
        .sheet()
        .ok_or_else(|| io::Error::other("this format holds flat patterns, and this is a frame"))?;
    if let Some(tube) = results.model.fitted().filter(|own| own.fit.target.is_tube()) {
        return Ok(tube.fit.net.clone());
    }
    Net::new(sheet).map_err(|error| match error {
        NetError::Overlaps(place) => {
            io::Error::other(format!("near {}: {error}", brief(place, sheet.bounds().diagonal())))
        }
        NetError::Junction => io::Error::other(error),
    })
}

pub(super) fn svg(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let sheet = net(results)?.with_tabs(results.make.tab_width());
    to.file(path, |out| formats::svg::write(out, &sheet, results.make.perforate))
}

pub(super) fn dxf(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let sheet = net(results)?.with_tabs(results.make.tab_width());
    to.file(path, |out| formats::dxf::write(out, &sheet, results.make.perforate))
}

/// In millimetres, from the lower left corner.
pub(super) fn print(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    let (net, slab) = (net(results)?, results.make.slab());
    let (Print { positions, triangles, panels, too_small }, bounds) =
        (Print::new(&net, slab), net.surface.bounds());
    let in_file = |point: DVec3| 1e3 * (point - bounds.min.with_z(0.0));
    let problem = format!("too small for a thickness of {} m", rounded(slab.thickness));
    if too_small.len() == panels {
        return Err(io::Error::other(format!(
            "every panel is {problem}; make it thinner, or the sheet larger"
        )));
    }
    if !too_small.is_empty() {
        let places = too_small.iter().take(MOST_NAMED).map(|&triangle| {
            let corners =
                net.surface.triangles[triangle].map(|vertex| net.surface.positions[vertex as usize]);
            format!("{:.1}", in_file(corners.iter().sum::<DVec3>() / 3.0).truncate())
        });
        let (count, places) = (too_small.len(), Vec::from_iter(places).join(", "));
        let more = if count > MOST_NAMED { " and elsewhere" } else { "" };
        to.notes.push(format!(
            "{count} of {panels} panels are {problem}, and are printed as bare film: at {places} mm{more}"
        ));
    }
    let positions = Vec::from_iter(positions.into_iter().map(in_file));
    to.file(path, |out| stl::write_in(out, "millimetres", &positions, &triangles))
}
