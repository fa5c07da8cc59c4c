//! What a sheet is made of.

use flexure_geometry::Surface;
use serde::Deserialize;

/// A crease is as stiff as a strip of the sheet this many thicknesses wide. It is a rough guess:
/// real ones vary tenfold with how hard they were pressed.
const CREASE_WIDTH: f64 = 200.0;

/// An isotropic, linearly elastic sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Young's modulus, in pascals.
    pub young: f64,
    /// Poisson's ratio.
    pub poisson: f64,
    /// In kg/m³.
    pub density: f64,
    /// In metres.
    pub thickness: f64,
}

/// Typical sheets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Office paper of 80 g/m².
    #[default]
    Paper,
    /// Card of 240 g/m².
    Card,
    /// Polyester film.
    Pet,
    /// Steel shim.
    Steel,
}

impl From<Preset> for Material {
    fn from(preset: Preset) -> Self {
        let (young, poisson, density, thickness) = match preset {
            Preset::Paper => (3e9, 0.3, 800.0, 1e-4),
            Preset::Card => (4e9, 0.3, 800.0, 3e-4),
            Preset::Pet => (4e9, 0.38, 1390.0, 1.25e-4),
            Preset::Steel => (2e11, 0.29, 7850.0, 5e-5),
        };
        Self { young, poisson, density, thickness }
    }
}

impl Material {
    /// E t / (1 − ν²), in N/m.
    pub fn stretching(&self) -> f64 {
        self.young * self.thickness / (1.0 - self.poisson.powi(2))
    }

    /// D = E t³ / 12 (1 − ν²), in N·m.
    pub fn bending(&self) -> f64 {
        self.stretching() * self.thickness.powi(2) / 12.0
    }

    /// An estimate for a crease in it, in N·m per radian per metre of crease. With hinges for panels, the
    /// strip is as wide as the mean edge instead, so that the shape of a fold does not depend on its size.
    pub fn crease_stiffness(&self, panels: Panels, surface: &Surface) -> f64 {
        let mean_edge = || {
            surface.edges.iter().map(|edge| edge.length(&surface.positions)).sum::<f64>()
                / surface.edges.len() as f64
        };
        self.bending() / if panels == Panels::Hinges { mean_edge() } else { CREASE_WIDTH * self.thickness }
    }
}

/// How the panels between creases bend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Panels {
    /// As Morley's triangles, which converge to plate theory on any mesh.
    #[default]
    Plates,
    /// At hinges between their triangles. That is quicker, and enough for a shape.
    Hinges,
    /// Hardly at all.
    Rigid,
}
