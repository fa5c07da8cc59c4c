//! Layers that lie together, as results show them.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

use flexure_geometry::Surface;
use flexure_layers::{Cover, Stack};
use flexure_sheet::FoldedState;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Results;

/// What draws a stack.
#[derive(Clone, Copy)]
pub(crate) enum Viewer {
    Picture,
    GraphicsCard,
}

impl Viewer {
    /// The share of the sheet's size between levels. Its depth buffer can tell them apart, and an eye cannot.
    fn depth_step(self) -> f64 {
        match self {
            Self::Picture => 2e-6,
            Self::GraphicsCard => 2e-5,
        }
    }
}

/// A part of one of a sheet's triangles, lifted to its level among the layers that lie together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Facet {
    /// They wind as the triangle's do.
    pub corners: [Vec3; 3],
    /// That triangle.
    pub triangle: usize,
    /// The sheet's edge along each side, if there is one.
    pub edges: [Option<u32>; 3],
}

/// Triangles that are joined to no other, and the sheet's edge along each of their sides.
type Loose = (Cover, Vec<[Option<u32>; 3]>);

/// A folded state whose layers lie together.
pub(crate) struct Layered {
    pub state: Arc<FoldedState>,
    /// The times between which they came together.
    times: [f64; 2],
    /// What each [`Viewer`] draws, once it has.
    loose: [OnceLock<Loose>; 2],
}

impl Layered {
    pub fn new(state: &Arc<FoldedState>, times: [f64; 2]) -> Self {
        Self { state: state.clone(), times, loose: Default::default() }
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
    /// What a graphics card must draw to show the layers in their order, in a frame in which the `sheet` has these
    /// vertices. They are a `spread` times as far apart as its depth buffer needs. Empty if no layers lie together.
    pub fn facets(&self, frame: usize, sheet: &[DVec3], spread: f64) -> Vec<Facet> {
        let Some((apart, edges)) = self.in_depth(Viewer::GraphicsCard) else { return Vec::new() };
        let positions = apart.cover.positions(apart.surface, sheet, spread * apart.share(frame));
        let facet = |((corners, triangle), &edges): ((&[u32; 3], _), _)| Facet {
            corners: corners.map(|corner| positions[corner as usize].as_vec3()),
            triangle,
            edges,
        };
        apart.triangles().iter().zip(apart.sources()).zip(edges).map(facet).collect()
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

    /// Likewise as loose triangles for a depth buffer, with the sheet's edge along each of their sides.
    pub(crate) fn in_depth(&self, viewer: Viewer) -> Option<(Apart<'_>, &[[Option<u32>; 3]])> {
        let (layered, surface) = self.layered.as_ref().zip(self.sheet())?;
        let (cover, edges) = layered.loose[viewer as usize]
            .get_or_init(|| layered.stack(surface).loose(viewer.depth_step() * surface.bounds().diagonal()));
        Some((Apart { results: self, surface, times: layered.times, cover: Cow::Borrowed(cover) }, edges))
    }
}
