//! The tables that fit a tessellation to a surface, and that say how a sheet is cut or printed.

use std::path::PathBuf;

use flexure_design::{Shape, Slab, Tessellation};
use serde::Deserialize;

use super::check::{Checked, not_negative, positive, require};

/// A tessellation that is fitted to a surface. It is a flat pattern whose own angles fold it to that shape.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    /// The tessellation.
    pub kind: Tessellation,
    /// A mesh that is a disc or a tube, relative to the scene file; or `dome`, `saddle` or `vase`.
    pub surface: PathBuf,
    /// Cells along y, or along a tube. Default: as many as make them square.
    pub rows: Option<usize>,
    /// Cells along x, or around a tube. Likewise.
    pub columns: Option<usize>,
    /// Of the corrugation, in metres. Default: 0.45 of a waterbomb's cell, and 0.9 of a Miura-ori's.
    pub depth: Option<f64>,
    /// Whether the pattern must also fold flat.
    #[serde(default)]
    pub flat_foldable: bool,
    /// Whether the sheet starts in its fitted shape, at rest, and with a tube's seam joined.
    #[serde(default)]
    pub folded: bool,
}

impl Design {
    /// With every other key at its default.
    pub fn new(kind: Tessellation, surface: impl Into<PathBuf>) -> Self {
        Self {
            kind,
            surface: surface.into(),
            rows: None,
            columns: None,
            depth: None,
            flat_foldable: false,
            folded: false,
        }
    }

    /// Its surface, if that is a built-in one.
    pub(crate) fn shape(&self) -> Option<Shape> {
        Shape::ALL.into_iter().find(|(name, _)| self.surface.as_os_str() == *name).map(|own| own.1)
    }
}

/// How a sheet is written for a cutter or a printer. All are metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Make {
    /// Creases become rows of cuts this long, with half as much left between. Default: whole lines.
    pub perforate: Option<f64>,
    /// The width of the glue tabs on a seam; 0 for none. Default: 0.01, or as much as fits.
    pub tabs: Option<f64>,
    /// Of a print's panels. Default: 0.002.
    pub thickness: Option<f64>,
    /// Of its hinges. Default: 0.0002, or a tenth of thinner panels.
    pub film: Option<f64>,
}

impl Make {
    /// The length of a perforation's cuts, for a front to offer.
    pub const PERFORATION: f64 = 0.002;

    /// Its values, and another's where it has none.
    pub fn or(self, other: Self) -> Self {
        Self {
            perforate: self.perforate.or(other.perforate),
            tabs: self.tabs.or(other.tabs),
            thickness: self.thickness.or(other.thickness),
            film: self.film.or(other.film),
        }
    }

    pub(crate) fn tab_width(self) -> f64 {
        self.tabs.unwrap_or(0.01)
    }

    pub(crate) fn slab(self) -> Slab {
        let thickness = self.thickness.unwrap_or(0.002);
        Slab { thickness, film: self.film.unwrap_or((thickness / 10.0).min(0.0002)) }
    }

    pub(crate) fn check(self) -> Checked {
        let lengths = [("perforate", self.perforate), ("thickness", self.thickness), ("film", self.film)];
        lengths
            .into_iter()
            .try_for_each(|(key, own)| own.map_or(Ok(()), |own| positive(key, own, "it in metres")))?;
        not_negative("tabs", self.tab_width())?;
        require(
            self.slab().film <= self.slab().thickness / 2.0,
            "film",
            "must be at most half of `thickness`; both are in metres",
        )
    }
}
