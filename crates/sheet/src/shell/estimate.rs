//! The energy of the error in each quadratic triangle, by residuals (Verfürth 2013).
//!
//! Stretching is compatible, and errs by the forces that do not balance: inside a triangle, and at each side. Bending
//! balances, and errs by the curvature that no surface could have (Huang, Huang and Xu 2011). Each residual has the
//! units of a strain, and is weighed as one.
//!
//! A sharp corner passes on force as if through a point. Each halving of the triangles there then frees about as much
//! energy as the last, until they are a few thicknesses wide. A residual shows only the next halving's share.

use glam::{DVec2, DVec3};

use super::element::{Element, Linear, mean_product};
use crate::flat::{dyad, tensor};

/// What the squares of the residuals count for, in stretching and in bending; and how many times its residual each
/// halving frees at a sharp corner. They make the estimate about the true error, on plates and folded sheets that were
/// also solved on far finer meshes.
const COUNTS: [f64; 2] = [0.04, 0.08];
const FREED: f64 = 1.6;
/// A shallow shell's energy errs by this share of the square of the angle that it bends through.
const DEPTH: f64 = 0.02;

/// How many times its residual the error is at a sharp corner, for a triangle with this longest side.
pub fn sharpness(side: f64, thickness: f64) -> f64 {
    (FREED * (side / thickness).log2()).max(1.0)
}

/// What a triangle knows of its own error.
pub(crate) struct Residuals {
    /// In joules.
    pub energy: f64,
    /// Its error inside, in stretching and in bending.
    pub inside: [f64; 2],
    /// How much it is stretched at each corner, as an energy.
    pub stretched: DVec3,
    /// At the start and the end of each side: the force on each metre, across it and along it; and the same parts
    /// of the turned curvature.
    tractions: [[[DVec2; 2]; 3]; 2],
    /// The energy of a unit of imbalance in each of those.
    weights: [f64; 2],
}

/// A stress's divergence, for a field with these gradients of its shape functions.
fn divergence(field: Linear, gradients: [DVec2; 3]) -> DVec2 {
    let part = |(own, rate): (DVec3, DVec2)| {
        DVec2::new(own.x * rate.x + own.z * rate.y, own.z * rate.x + own.y * rate.y)
    };
    field.into_iter().zip(gradients).map(part).sum()
}

impl Residuals {
    /// Of an element with this strain and curvature.
    pub fn new(element: &Element, fields @ [strain, curvature]: [Linear; 2]) -> Self {
        let Element { flat, moduli, bending, .. } = *element;
        let (area, stretching) = (flat.area(), element.stretching.real / flat.area());
        let stresses = fields.map(|field| field.map(|own| moduli.stress(own)));
        let scales = [stretching * area / 2.0, bending * area / 2.0];
        let energies = [0, 1].map(|i| scales[i] * mean_product(fields[i], stresses[i]));
        // Turned by a right angle, a compatible curvature balances as a stress does.
        let turned = curvature.map(tensor).map(|own| DVec3::new(own.y, own.x, -own.z));
        let balanced = [strain.map(|own| moduli.stress(own) * stretching), turned];
        let weights = [COUNTS[0] * area / (2.0 * stretching), COUNTS[1] * scales[1]];
        let inside =
            |i: usize| weights[i] * area * divergence(balanced[i], flat.gradients()).length_squared();
        let longest = flat.sides().map(DVec2::length_squared).into_iter().fold(0.0, f64::max);
        let depth = DEPTH * energies[1] * longest * mean_product(curvature, curvature);
        let traction = |field: Linear, side: usize| {
            let normal = flat.normals()[side];
            let along =
                |own: DVec3| DVec2::new(own.dot(dyad(normal, normal)), own.dot(dyad(normal, normal.perp())));
            [along(field[side]), along(field[(side + 1) % 3])]
        };
        Self {
            energy: energies[0] + energies[1],
            inside: [inside(0), inside(1) + depth],
            stretched: [0, 1, 2].map(|corner| strain[corner].dot(stresses[0][corner])).into(),
            tractions: balanced.map(|field| [0, 1, 2].map(|side| traction(field, side))),
            weights,
        }
    }

    /// The force on each metre at the start and the end of a side, which has this `chord` and this `wing`.
    pub fn forces(&self, side: usize, chord: DVec3, wing: DVec3) -> [DVec3; 2] {
        let along = chord.normalize();
        self.tractions[0][side]
            .map(|own| wing.reject_from_normalized(along).normalize() * own.x + along * own.y)
    }

    /// Its error at a side where those of all triangles leave an `imbalance`.
    pub fn unbalanced(&self, [start, end]: [DVec3; 2]) -> f64 {
        self.weights[0] * (start.length_squared() + start.dot(end) + end.length_squared()) / 3.0
    }

    /// Its error at a side where a neighbour in the same panel has its `other` side.
    pub fn kinked(&self, side: usize, neighbour: &Self, other: usize) -> f64 {
        let (own, theirs) = (self.tractions[1][side], neighbour.tractions[1][other]);
        let [start, end] = [own[0] - theirs[1], own[1] - theirs[0]];
        self.weights[1].min(neighbour.weights[1])
            * (start.length_squared() + start.dot(end) + end.length_squared())
            / 3.0
    }
}
