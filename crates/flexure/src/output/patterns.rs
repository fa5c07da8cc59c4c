//! Results as flat patterns, for a cutter.

use std::io;
use std::path::Path;

use flexure_formats as formats;

use super::staging::Staging;
use crate::{Results, Surface};

fn sheet(results: &Results) -> io::Result<&Surface> {
    results.sheet().ok_or_else(|| io::Error::other("this format holds flat patterns, and this is a frame"))
}

pub(super) fn svg(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| formats::svg::write(out, sheet(results)?))
}

pub(super) fn dxf(results: &Results, path: &Path, to: &mut Staging) -> io::Result<()> {
    to.file(path, |out| formats::dxf::write(out, sheet(results)?))
}
