//! A fit, and a sheet's rigid motions, in brief.

use std::fmt::{self, Display, Formatter};

use flexure_design::Fit;
use glam::DVec3;
use serde::Serialize;

use crate::numbers::rounded;

/// How a tessellation rests on its surface. Lengths are metres.
#[derive(Clone, Debug, Serialize)]
pub struct FitSummary {
    /// Cells along y, or along a tube.
    pub rows: usize,
    /// Cells along x, or around a tube.
    pub columns: usize,
    /// The farthest that a ridge's vertex is off the surface.
    pub gap: f64,
    /// Where that is.
    pub gap_position: DVec3,
    /// The least and the most that the other vertices are behind the surface.
    pub depths: [f64; 2],
    /// The least and the most that a crease is folded, in degrees.
    pub crease_angles: [f64; 2],
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.map(|own| [own; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

impl FitSummary {
    pub(super) fn new(fit @ &Fit { counts: [columns, rows], ref shape, .. }: &Fit) -> Self {
        let vertices =
            |is_ridge: bool| (0..fit.heights.len()).filter(move |&own| fit.is_ridge[own] == is_ridge);
        let gaps = vertices(true).map(|own| (fit.heights[own].abs(), shape.positions[own]));
        let (gap, gap_position) = gaps.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let angles = shape.creases().map(|edge| edge.role.full_angle().abs().to_degrees());
        Self {
            rows,
            columns,
            gap,
            gap_position,
            depths: range(vertices(false).map(|own| -fit.heights[own])),
            crease_angles: range(angles),
        }
    }
}

impl Display for FitSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (Self { rows, columns, crease_angles: [least, most], .. }, [shallowest, deepest]) =
            (self, self.depths.map(rounded));
        writeln!(
            f,
            "fit      {rows} rows, {columns} columns; {shallowest} to {deepest} m deep; creases at {least:.0}° to {most:.0}°"
        )?;
        writeln!(f, "gap      its ridges are within {} m of the surface", rounded(self.gap))
    }
}

/// What a sheet can do if its panels are rigid.
#[derive(Clone, Debug, Serialize)]
pub struct RigidSummary {
    /// Its independent motions to first order, beside those of whole pieces.
    pub freedoms: usize,
    /// For a flat pattern: whether a motion was found in which all its mountains and valleys fold at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds_rigidly: Option<bool>,
}

impl Display for RigidSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let verdict = match self.folds_rigidly {
            Some(true) => " when flat; its mountains and valleys fold rigidly",
            Some(false) => {
                " when flat; no rigid motion was found that folds all its mountains and valleys at once"
            }
            None => "",
        };
        writeln!(f, "freedoms {}{verdict}", self.freedoms)
    }
}
