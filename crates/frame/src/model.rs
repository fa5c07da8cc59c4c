//! What is analysed.

use flexure_geometry::{Bounds, Skeleton};
use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::Section;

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

    /// GJ, EI about y, and EI about z.
    pub(crate) fn rigidities(&self) -> DVec3 {
        let (Material { young, poisson, .. }, section) = (self.material, self.section);
        young * DVec3::new(section.j / (2.0 + 2.0 * poisson), section.iy, section.iz)
    }

    /// The lesser EI.
    pub fn weakest_bending(&self) -> f64 {
        self.material.young * self.section.iy.min(self.section.iz)
    }

    /// In kg/m.
    pub(crate) fn line_density(&self) -> f64 {
        self.material.density * self.section.area
    }

    /// About its own axis, in kg·m²/m.
    pub(crate) fn line_inertia(&self) -> f64 {
        self.material.density * (self.section.iy + self.section.iz)
    }
}

/// Beams joined rigidly at nodes. Every node has a beam, and every beam a length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The layout, which is free of stress.
    pub skeleton: Skeleton,
    /// One for each of its beams.
    pub beams: Vec<Beam>,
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
