//! The table of a sheet's material.

use flexure_sheet::{Grain, Material, Yielding};
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::Preset;
use super::check::{Checked, elastic, finite, not_negative, positive, require};

/// A preset, with any of its constants replaced.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SheetMaterial {
    /// Default: office paper; or for a panel, the sheet's material.
    pub preset: Option<Preset>,
    /// Young's modulus, in pascals.
    pub young: Option<Young>,
    /// Poisson's ratio, for a pull along any grain.
    pub poisson: Option<f64>,
    /// With two moduli, the shear modulus in pascals. Default: Huber's estimate, √(E₁E₂) / 2 (1 + √(ν₁₂ν₂₁)).
    pub shear: Option<f64>,
    /// With two moduli, the first one's direction in the flat pattern, in degrees from x. Default: 0.
    pub grain: Option<f64>,
    /// In kg/m³.
    pub density: Option<f64>,
    /// In metres.
    pub thickness: Option<f64>,
    /// The von Mises stress at which it yields or tears, in pascals. Default: the preset's, unless only `young` is given.
    pub strength: Option<f64>,
    /// In N·m per radian per metre of crease; 0 for free hinges. Default: an estimate from the rest.
    pub crease_stiffness: Option<f64>,
    /// How far a crease turns from rest before it yields, in degrees. Default: it never does.
    pub crease_yield: Option<f64>,
    /// What that gains for each degree that it has yielded. Default: 0.
    pub crease_hardening: Option<f64>,
}

/// Young's modulus, in pascals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Young {
    /// In all directions.
    Isotropic(f64),
    /// Along the grain, and across it.
    Orthotropic(f64, f64),
}

impl From<f64> for Young {
    fn from(modulus: f64) -> Self {
        Self::Isotropic(modulus)
    }
}

impl<'de> Deserialize<'de> for Young {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FORMS: &str = "a number, or [along the grain, across it]";
        UntaggedEnumVisitor::new()
            .expecting(FORMS)
            .i64(|number| Ok(Self::Isotropic(number as f64)))
            .f64(|number| Ok(Self::Isotropic(number)))
            .seq(|list| match list.deserialize::<Vec<f64>>()?[..] {
                [along, across] => Ok(Self::Orthotropic(along, across)),
                _ => Err(serde::de::Error::custom(format!("expected {FORMS}"))),
            })
            .deserialize(deserializer)
    }
}

impl SheetMaterial {
    /// With the preset's constants filled in.
    pub fn resolved(&self) -> Material {
        let preset = Material::from(self.preset.unwrap_or_default());
        let (young, across) = match self.young.unwrap_or(preset.young.into()) {
            Young::Isotropic(young) => (young, None),
            Young::Orthotropic(along, across) => (along, Some(across)),
        };
        let poisson = self.poisson.unwrap_or(preset.poisson);
        let grain = |across: f64| Grain {
            across,
            shear: self
                .shear
                .unwrap_or((young * across).sqrt() / (2.0 + 2.0 * poisson * (across / young).sqrt())),
            angle: self.grain.unwrap_or(0.0).to_radians(),
        };
        Material {
            young,
            poisson,
            density: self.density.unwrap_or(preset.density),
            thickness: self.thickness.unwrap_or(preset.thickness),
            grain: across.map(grain),
            strength: self
                .strength
                .or(preset.strength.filter(|_| self.young.is_none() || self.preset.is_some())),
        }
    }

    pub(crate) fn yielding(&self) -> Option<Yielding> {
        Some(Yielding {
            angle: self.crease_yield?.to_radians(),
            hardening: self.crease_hardening.unwrap_or(0.0),
        })
    }

    /// A panel's, with what it leaves out taken from the sheet's, unless it names a preset.
    pub(crate) fn over(self, sheet: Self) -> Self {
        let sheet = if self.preset.is_some() { Self::default() } else { sheet };
        let (same, grained) = (self.young.is_none(), !matches!(self.young, Some(Young::Isotropic(_))));
        Self {
            preset: self.preset.or(sheet.preset),
            young: self.young.or(sheet.young),
            poisson: self.poisson.or(sheet.poisson),
            shear: self.shear.or(sheet.shear.filter(|_| same)),
            grain: self.grain.or(sheet.grain.filter(|_| grained)),
            density: self.density.or(sheet.density),
            thickness: self.thickness.or(sheet.thickness),
            strength: self.strength.or(sheet.strength),
            crease_stiffness: self.crease_stiffness.or(sheet.crease_stiffness),
            ..self
        }
    }

    pub(super) fn check(&self) -> Checked {
        let Material { young, poisson, density, thickness, grain, strength } = self.resolved();
        elastic(young, poisson, density)?;
        positive("thickness", thickness, "it in metres")?;
        for (key, given) in [("shear", self.shear), ("grain", self.grain)] {
            require(
                given.is_none() || grain.is_some(),
                key,
                "needs two moduli; write `young = [along, across]`",
            )?;
        }
        if let Some(Grain { across, shear, angle }) = grain {
            positive("young", across, "the modulus across the grain in pascals")?;
            positive("shear", shear, "the shear modulus in pascals")?;
            finite("grain", angle)?;
            require(
                poisson * poisson * across < young,
                "poisson",
                "is too large for these moduli; ν² must be below along / across",
            )?;
        }
        strength.iter().try_for_each(|&strength| positive("strength", strength, "a stress in pascals"))?;
        self.crease_yield.iter().try_for_each(|&angle| positive("crease_yield", angle, "it in degrees"))?;
        self.crease_hardening.iter().try_for_each(|&ratio| not_negative("crease_hardening", ratio))?;
        require(
            self.crease_hardening.is_none() || self.crease_yield.is_some(),
            "crease_hardening",
            "needs a `crease_yield`",
        )?;
        self.crease_stiffness.iter().try_for_each(|&stiffness| not_negative("crease_stiffness", stiffness))
    }
}
