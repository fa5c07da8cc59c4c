//! What a sheet is made of.

use glam::{DMat3, DVec3, dvec3};
use serde::Deserialize;

use crate::flat::{mohr, tensor};

/// A crease is as stiff as a strip of the sheet this many thicknesses wide. It is a rough guess:
/// real ones vary tenfold with how hard they were pressed.
const CREASE_WIDTH: f64 = 200.0;

/// A linearly elastic sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Young's modulus along any grain, in pascals.
    pub young: f64,
    /// Poisson's ratio, for a pull along any grain.
    pub poisson: f64,
    /// In kg/m³.
    pub density: f64,
    /// In metres.
    pub thickness: f64,
    /// None if it is alike in all directions.
    pub grain: Option<Grain>,
    /// The von Mises stress at which it yields or tears, in pascals, if that is known.
    pub strength: Option<f64>,
}

/// What an orthotropic sheet has beyond an isotropic one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grain {
    /// Young's modulus across it, in pascals.
    pub across: f64,
    /// The shear modulus, in pascals.
    pub shear: f64,
    /// From the flat pattern's x, in radians.
    pub angle: f64,
}

/// The law of plane stress, over the geometric mean of its first two moduli.
#[derive(Clone, Copy)]
pub(crate) struct Moduli {
    /// Q₁₁, Q₂₂, Q₁₂ and Q₆₆.
    pub along: f64,
    pub across: f64,
    pub poisson: f64,
    pub shear: f64,
}

impl Moduli {
    #[inline(always)]
    pub fn stress(&self, strain: DVec3) -> DVec3 {
        let Self { along, across, poisson, shear } = *self;
        dvec3(along * strain.x + poisson * strain.y, across * strain.y + poisson * strain.x, shear * strain.z)
    }

    pub fn matrix(&self) -> DMat3 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.stress(axis));
        DMat3::from_cols(x, y, z)
    }
}

/// How hard a triangle is worked, at the worst of its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stress {
    /// Von Mises's on the front, in pascals.
    pub front: f64,
    /// Likewise.
    pub back: f64,
    /// The largest stretch or squeeze of either face.
    pub strain: f64,
}

impl Stress {
    /// That of the worse face.
    pub fn largest(self) -> f64 {
        self.front.max(self.back)
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            front: self.front.max(other.front),
            back: self.back.max(other.back),
            strain: self.strain.max(other.strain),
        }
    }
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
        let (young, poisson, density, thickness, strength) = match preset {
            Preset::Paper => (3e9, 0.3, 800.0, 1e-4, 3e7),
            Preset::Card => (4e9, 0.3, 800.0, 3e-4, 3e7),
            Preset::Pet => (4e9, 0.38, 1390.0, 1.25e-4, 1e8),
            Preset::Steel => (2e11, 0.29, 7850.0, 5e-5, 5e8),
        };
        Self { young, poisson, density, thickness, grain: None, strength: Some(strength) }
    }
}

impl Material {
    /// √(E₂ / E₁).
    fn anisotropy(&self) -> f64 {
        self.grain.map_or(1.0, |grain| (grain.across / self.young).sqrt())
    }

    /// E t / (1 − ν²), in N/m. With a grain, E and ν are geometric means.
    pub fn stretching(&self) -> f64 {
        let ratio = self.anisotropy();
        self.young * ratio * self.thickness / (1.0 - (self.poisson * ratio).powi(2))
    }

    pub(crate) fn moduli(&self) -> Moduli {
        let ratio = self.anisotropy();
        let shear = self.grain.map(|grain| grain.shear * self.thickness / self.stretching());
        Moduli {
            along: ratio.recip(),
            across: ratio,
            poisson: self.poisson * ratio,
            shear: shear.unwrap_or((1.0 - self.poisson) / 2.0),
        }
    }

    /// Where its middle has this strain and curvature. A valley squeezes the front.
    pub(crate) fn stress(&self, strain: DVec3, curvature: DVec3) -> Stress {
        let (moduli, modulus) = (self.moduli(), self.stretching() / self.thickness);
        let faces = [-0.5, 0.5].map(|side| strain + curvature * (side * self.thickness));
        let [front, back] = faces.map(|strain| mohr(moduli.stress(strain) * modulus));
        let mises = |[mean, radius]: [f64; 2]| (mean * mean + 3.0 * radius * radius).sqrt();
        let strains = faces.map(|strain| mohr(tensor(strain))).map(|[mean, radius]| mean.abs() + radius);
        Stress { front: mises(front), back: mises(back), strain: strains[0].max(strains[1]) }
    }

    /// D = E t³ / 12 (1 − ν²), in N·m.
    pub fn bending(&self) -> f64 {
        self.stretching() * self.thickness.powi(2) / 12.0
    }

    /// An estimate for a crease in it, in N·m per radian per metre of crease: that of a strip of the usual width, or
    /// of a given one.
    pub fn crease_stiffness(&self, width: Option<f64>) -> f64 {
        self.bending() / width.unwrap_or(CREASE_WIDTH * self.thickness)
    }
}

/// How the flat triangles of a fixed mesh bend.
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
