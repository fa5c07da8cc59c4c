//! Layers that lie together, as results show them.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

use flexure_geometry::Surface;
use flexure_layers::{Cover, Stack};
use flexure_sheet::FoldedState;
use glam::DVec3;

use crate::{Error, Results};

/// In a picture, the levels of a stack are this share of the sheet's size apart. A depth buffer can tell them
/// apart, and an eye cannot.
const DEPTH_STEP: f64 = 2e-6;

/// A folded state whose layers lie together.
pub(crate) struct Layered {
    pub state: Arc<FoldedState>,
    /// The times between which they came together.
    times: [f64; 2],
    /// What pictures draw, once one has.
    loose: OnceLock<(Cover, Vec<[Option<u32>; 3]>)>,
}

impl Layered {
    pub fn new(state: &Arc<FoldedState>, times: [f64; 2]) -> Self {
        Self { state: state.clone(), times, loose: OnceLock::new() }
    }

    fn stack<'a>(&'a self, surface: &'a Surface) -> Stack<'a> {
        Stack::new(&self.state.layers, surface, &self.state.positions)
    }
}

/// A mesh with the layers apart, for any frame of some results.
pub(crate) struct Apart<'a> {
    results: &'a Results,
    surface: &'a Surface,
    times: [f64; 2],
    cover: Cow<'a, Cover>,
}

impl Apart<'_> {
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.cover.triangles
    }

    /// The sheet's triangle that each of its own begins on.
    pub fn sources(&self) -> Vec<usize> {
        self.triangles()
            .iter()
            .map(|corners| self.cover.anchors[corners[0] as usize].triangle as usize)
            .collect()
    }

    /// How far the layers have parted in a frame. They do so as they come together, so that the flat sheet is flat.
    pub fn share(&self, frame: usize) -> f64 {
        ((self.results.times()[frame] - self.times[0]) / (self.times[1] - self.times[0])).clamp(0.0, 1.0)
    }

    /// Its vertices in a frame in which the `sheet` has these.
    pub fn over(&self, frame: usize, sheet: &[DVec3]) -> Vec<DVec3> {
        self.cover.positions(self.surface, sheet, self.share(frame))
    }

    pub fn positions(&self, frame: usize) -> io::Result<Vec<DVec3>> {
        Ok(self.over(frame, &self.results.mesh_at(frame)?))
    }
}

impl Results {
    /// For each of a sheet's triangles, how far to move it in a frame so that a depth buffer shows the layers that lie
    /// together in their order. Empty if none do. Unlike a picture, this cannot show flaps that cover each other in turn.
    pub fn lifts(&self, frame: usize) -> Result<Vec<DVec3>, Error> {
        let Some((apart, _)) = self.in_depth() else { return Ok(Vec::new()) };
        let (sheet, mut lifts) = (self.positions(frame)?, vec![DVec3::ZERO; self.triangles().len()]);
        let (lifted, level) = (apart.over(frame, &sheet), apart.cover.positions(apart.surface, &sheet, 0.0));
        for (anchor, (lifted, level)) in apart.cover.anchors.iter().zip(lifted.iter().zip(level)) {
            lifts[anchor.triangle as usize] = lifted - level;
        }
        Ok(lifts)
    }

    /// The triangles of the panels that have no order.
    pub(crate) fn conflicting(&self) -> &[u32] {
        self.summary.layers().map_or(&[], |layers| &layers.conflicting)
    }

    /// Whether the last frame is that of a sheet folded flat.
    pub(crate) fn ends_flat(&self) -> bool {
        self.layered
            .as_ref()
            .is_some_and(|own| own.state.is_flat() && own.times[1] >= self.times()[self.last()])
    }

    /// The sheet as one surface that does not cross itself, if it has layers that lie together.
    pub(crate) fn apart(&self) -> Option<Apart<'_>> {
        let (layered, sheet) = self.layered.as_ref().zip(self.model.sheet())?;
        let cover = Cow::Owned(layered.stack(&sheet.surface).joined(sheet.thickness));
        Some(Apart { results: self, surface: &sheet.surface, times: layered.times, cover })
    }

    /// Likewise as loose triangles for a picture, with the sheet's edge along each of their sides.
    pub(crate) fn in_depth(&self) -> Option<(Apart<'_>, &[[Option<u32>; 3]])> {
        let (layered, surface) = self.layered.as_ref().zip(self.sheet())?;
        let (cover, edges) = layered
            .loose
            .get_or_init(|| layered.stack(surface).loose(DEPTH_STEP * surface.bounds().diagonal()));
        Some((Apart { results: self, surface, times: layered.times, cover: Cow::Borrowed(cover) }, edges))
    }
}
