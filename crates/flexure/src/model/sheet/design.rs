//! A design's table as a sheet.

use std::sync::Arc;

use flexure_design::{Brief, Fit, FitError, Shape, Target, Tessellation, Trouble};
use flexure_geometry::{Bounds, Crease, Mesh, PanelGraph};
use glam::DVec3;

use super::{Raw, Sheet};
use crate::error::Error;
use crate::model::input::{Input, read_mesh};
use crate::numbers::{brief, rounded};
use crate::scene::{self, Design, Fault, Source};

/// What a sheet keeps of its design.
#[derive(Debug)]
pub(crate) struct Fitted {
    pub fit: Fit,
    /// Where each of the sheet's first vertices is in the fitted shape, and how far that is in front of the target.
    pub positions: Vec<DVec3>,
    pub heights: Vec<f64>,
}

fn target(design: &Design, size: Option<f64>, source: &Source) -> Result<Target, Error> {
    let path = source.resolve(&design.surface);
    let (mut positions, triangles) = match design.shape() {
        Some(shape) => shape.mesh(),
        None if Input::of(&path) == Some(Input::Mesh) => read_mesh(&path, source)?.mesh.into_triangles(),
        None => {
            let names = Shape::ALL.map(|own| own.0).join(", ");
            return Err(Error::Input(format!(
                "{}; or one of the surfaces {names}",
                Input::refusal(&path, &[Input::Mesh])
            )));
        }
    };
    if let Some(size) = size {
        let corners = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
        let scale = size / Bounds::around(corners).sides().max_element();
        positions.iter_mut().for_each(|own| *own *= scale);
    }
    Target::new(positions, triangles).map_err(|error| Error::in_file(&path, error))
}

/// What is worth trying after some trouble.
fn remedies(design: &Design, trouble: Trouble) -> String {
    let own = match trouble {
        Trouble::Opens => "more rows and columns, or a greater depth",
        Trouble::Shuts | Trouble::Crosses | Trouble::Jams => "more rows and columns, or less depth",
        Trouble::Stretches | Trouble::Collapses | Trouble::Strays => {
            "more rows and columns, or another depth"
        }
        Trouble::Bare => "more rows and columns",
        Trouble::Overlaps => "a surface that flares less",
    };
    let others = [
        design.flat_foldable.then_some("a pattern that need not fold flat"),
        (design.kind == Tessellation::Miura).then_some("a waterbomb, which curves more freely"),
        Some("or a smaller or smoother part of the surface"),
    ];
    Vec::from_iter([own].into_iter().chain(others.into_iter().flatten())).join("; ")
}

impl Sheet {
    /// The keys of its faults are those of the design's table.
    pub(super) fn design(design: &Design, table: &scene::Sheet, source: &Source) -> Result<Self, Fault> {
        let target = target(design, table.size, source).map_err(|error| Fault::new("surface", error))?;
        let (&Design { kind, rows, columns, depth, flat_foldable: folds_flat, .. }, size) =
            (design, target.surface.bounds().diagonal());
        let fit = Fit::new(&Brief { kind, rows, columns, depth, folds_flat }, target).map_err(|error| match error {
            FitError::Brief(key, _) => Fault::new(key, error),
            FitError::TooCurved(trouble, place, [columns, rows], depth) => Fault::new("surface", format!(
                "near {} the surface is too curved for {rows} rows and {columns} columns at a depth of {} m: {trouble}. Try {}",
                brief(place, size),
                rounded(depth),
                remedies(design, trouble)
            )),
            _ => Fault::new("surface", error),
        })?;
        let (surface, leaders) = match design.folded {
            true => (&fit.shape, Vec::from_iter(0..fit.heights.len() as u32)),
            false => (&fit.net.surface, fit.leaders()),
        };
        let mesh = Mesh {
            positions: surface.positions.clone(),
            faces: surface.triangles.iter().collect(),
            creases: surface.edges.iter().map(|edge| Crease { ends: edge.ends, role: edge.role }).collect(),
            groups: surface.groups.clone(),
        };
        let (faces, notes) = (PanelGraph::new(surface).around.len(), fit.target.notes.clone());
        let raw = Raw { mesh, faces, unit: Some(1.0), notes, ..Raw::default() };
        let sheet = Self::new(raw, &scene::Sheet { size: None, ..table.clone() })
            .map_err(|error| Fault::new("", error))?;
        let (positions, heights) =
            leaders.iter().map(|&own| (fit.shape.positions[own as usize], fit.heights[own as usize])).unzip();
        Ok(Self {
            up: design.folded.then_some(fit.axis),
            fitted: Some(Arc::new(Fitted { fit, positions, heights })),
            ..sheet
        })
    }
}
