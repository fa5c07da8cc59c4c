//! What is analysed.

use flexure_geometry::{Bounds, Skeleton};
use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Joint, Section};

/// An isotropic, linearly elastic solid. The default is a soft rubber.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    /// Young's modulus, in pascals. Default: 1e6.
    pub young: f64,
    /// Poisson's ratio. Default: 0.49.
    pub poisson: f64,
    /// In kg/m³. Default: 1000.
    pub density: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self { young: 1e6, poisson: 0.49, density: 1000.0 }
    }
}

/// What a beam is made of, and how its section is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    /// From its own axes to the fixed ones. Its x runs from its start to its end.
    pub axes: DQuat,
    /// Its cross-section.
    pub section: Section,
    /// Its material.
    pub material: Material,
}

impl Beam {
    /// The axes with x along `span`, y = `up` × x and z = x × y; none if `up` is along the beam.
    pub fn axes_toward(span: DVec3, up: DVec3) -> Option<DQuat> {
        let (x, y) = (span.normalize(), up.normalize_or_zero().cross(span.normalize()));
        (y.length() > 1e-6).then(|| {
            DQuat::from_mat3(&DMat3::from_cols(x, y.normalize(), x.cross(y.normalize()))).normalize()
        })
    }

    /// G, in pascals.
    fn shear_modulus(&self) -> f64 {
        self.material.young / (2.0 + 2.0 * self.material.poisson)
    }

    /// GJ, EI about y, and EI about z.
    pub(crate) fn rigidities(&self) -> DVec3 {
        let (young, section) = (self.material.young, &self.section);
        DVec3::new(self.shear_modulus() * section.j, young * section.iy, young * section.iz)
    }

    /// The EI against deflection along y and along z, and the G Aₛ.
    pub(crate) fn stiffness_across(&self) -> [DVec2; 2] {
        [
            self.material.young * DVec2::new(self.section.iz, self.section.iy),
            self.shear_modulus() * self.section.shear_areas,
        ]
    }

    /// The share of a sway along y and along z that is bending, and not shear, over some length.
    pub(crate) fn bending_shares(&self, length: f64) -> DVec2 {
        let [bending, shear] = self.stiffness_across();
        (1.0 + 12.0 * bending / (shear * length * length)).recip()
    }

    /// The lesser EI.
    pub fn weakest_bending(&self) -> f64 {
        self.material.young * self.section.iy.min(self.section.iz)
    }

    /// In kg/m.
    pub(crate) fn line_density(&self) -> f64 {
        self.material.density * self.section.area
    }

    /// Of its sections about x, y and z, in kg·m²/m. One that does not shear has only the first, as in Euler's theory.
    pub(crate) fn line_inertias(&self) -> DVec3 {
        let Section { iy, iz, shear_areas, .. } = self.section;
        let rotary = f64::from(shear_areas.is_finite());
        self.material.density * DVec3::new(iy + iz, rotary * iy, rotary * iz)
    }
}

/// Beams joined at nodes: rigidly, unless by a joint. Every node has a beam, and every beam a length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The layout, which is free of stress.
    pub skeleton: Skeleton,
    /// One for each of its beams.
    pub beams: Vec<Beam>,
    /// In the order of their nodes. A beam has at most one at each end.
    pub joints: Vec<Joint>,
}

impl Frame {
    /// The diagonal of its bounding box.
    pub fn size(&self) -> f64 {
        Bounds::around(self.skeleton.nodes.iter().copied()).diagonal()
    }

    /// Each beam with its length.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&Beam, f64)> + Clone {
        self.beams.iter().enumerate().map(|(i, beam)| (beam, self.skeleton.span(i).length()))
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.members().map(|(beam, length)| beam.line_density() * length).sum()
    }

    /// For each node, half of a quantity per length on each of its beams.
    pub(crate) fn lumped(&self, per_length: fn(&Beam) -> f64) -> Vec<f64> {
        let mut shares = vec![0.0; self.skeleton.nodes.len()];
        for ((beam, length), ends) in self.members().zip(&self.skeleton.beams) {
            ends.iter().for_each(|&node| shares[node as usize] += per_length(beam) * length / 2.0);
        }
        shares
    }
}

/// Which theory relates loads to shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Geometry {
    /// Small motions. Large ones swell and lengthen the shape.
    Linear,
    /// The linear solution's rotations, taken as finite ones, with the axis rebuilt from them.
    RotationField,
    /// Equilibrium in the deformed shape.
    #[default]
    Exact,
}
