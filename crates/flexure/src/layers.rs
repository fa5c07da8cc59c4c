//! Layers that lie together, as results show them.

use std::io;
use std::sync::Arc;

use flexure_geometry::Surface;
use flexure_layers::{Cover, Stack};
use flexure_sheet::{FoldedState, Route};
use glam::DVec3;

use crate::Results;

/// In a picture, the levels of a stack are this share of the sheet's size apart. A depth buffer can tell them
/// apart, and an eye cannot.
const DEPTH_STEP: f64 = 2e-6;

/// A folded state whose layers lie together.
pub(crate) struct Layered {
    pub state: Arc<FoldedState>,
    /// The times between which they came together.
    times: [f64; 2],
}

impl Layered {
    pub fn of(route: Route, times: [f64; 2]) -> Option<Self> {
        Some(Self { state: route.layered()?.clone(), times })
    }

    pub fn from_the_start(state: Arc<FoldedState>) -> Self {
        Self { state, times: [-1.0, 0.0] }
    }
}

/// A mesh with the layers apart, for any frame of some results.
pub(crate) struct Apart<'a> {
    results: &'a Results,
    surface: &'a Surface,
    times: [f64; 2],
    cover: Cover,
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

    /// The layers part as they come together, so that the flat sheet is flat.
    pub fn over(&self, frame: usize, sheet: &[DVec3]) -> Vec<DVec3> {
        let share = (self.results.times()[frame] - self.times[0]) / (self.times[1] - self.times[0]);
        self.cover.positions(self.surface, sheet, share.clamp(0.0, 1.0))
    }

    pub fn positions(&self, frame: usize) -> io::Result<Vec<DVec3>> {
        Ok(self.over(frame, &self.results.mesh_at(frame)?))
    }
}

impl Results {
    fn covered<T>(&self, cover: impl FnOnce(Stack) -> (Cover, T)) -> Option<(Apart<'_>, T)> {
        let (Layered { state, times }, surface) = self.layered.as_ref().zip(self.sheet())?;
        let (cover, rest) = cover(Stack::new(&state.layers, surface, &state.positions));
        Some((Apart { results: self, surface, times: *times, cover }, rest))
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
        let thickness = self.model.sheet()?.thickness;
        self.covered(|stack| (stack.joined(thickness), ())).map(|(apart, ())| apart)
    }

    /// Likewise as loose triangles for a picture, with the sheet's edge along each of their sides.
    pub(crate) fn in_depth(&self) -> Option<(Apart<'_>, Vec<[Option<u32>; 3]>)> {
        let size = self.sheet()?.bounds().diagonal();
        self.covered(|stack| stack.loose(DEPTH_STEP * size))
    }
}
