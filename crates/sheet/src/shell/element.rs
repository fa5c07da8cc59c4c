//! One triangle's constants, and what its strains mean.
//!
//! The curvature κ is the linear field that does the right work on every linear moment M:
//!
//! ```text
//! ∫ κ : M = Σ over the sides of  ∫ Mₙₙ θ ds − (2/3) l w (n · div M + ∂Mₙₜ/∂s)
//! ```
//!
//! Here θ is the surface's slope across a side, and w is how far its middle is from the corners' plane.

use glam::{DMat3, DVec3};

use super::shape::{LEAN, SAG, SLOPE, SPAN, STRETCH, Shape, Strains};
use crate::flat::{Flat, dyad, softened};
use crate::material::Moduli;
use crate::softening::Stretching;

/// The stiffness of a wing's length, over the plate's. It is weak so as not to hinder turning, and yet keeps the
/// Hessian definite while the moments on a wing do not balance.
const SPANNING: f64 = 0.1;

/// What a triangle's bending depends on: the strains from `SAG` up to `SPAN`.
pub(super) const BENDS: usize = SPAN - SAG;

/// A linear field, by its values at the corners.
pub(crate) type Linear = [DVec3; 3];

#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub flat: Flat,
    pub moduli: Moduli,
    pub stretching: Stretching,
    /// D, in N·m.
    pub bending: f64,
    /// For each side, −1 if its wing is the neighbour's. Then also whether that faces the other way.
    pub signs: [f64; 3],
    pub is_reversed: [bool; 3],
    pub rest: Strains,
}

/// An element with its matrices.
#[derive(Clone, Copy)]
pub(super) struct Stiffness {
    pub element: Element,
    /// Among the stretches at a point, for a [`Stretching`] of 1.
    pub stretches: DMat3,
    pub bends: [[f64; BENDS]; BENDS],
    pub spans: [f64; 3],
}

/// Each corner's share in ∫ field λ dA / A.
#[inline(always)]
pub(super) fn weighed(field: Linear) -> Linear {
    let sum = field[0] + field[1] + field[2];
    [(field[0] + sum) / 12.0, (field[1] + sum) / 12.0, (field[2] + sum) / 12.0]
}

/// The mean of the dot product of two linear fields.
pub(super) fn mean_product(one: Linear, other: Linear) -> f64 {
    one.iter().zip(weighed(other)).map(|(one, other)| one.dot(other)).sum()
}

#[inline(always)]
fn stretches(strains: &Strains) -> Linear {
    [0, 3, 6].map(|corner| DVec3::from_slice(&strains[STRETCH + corner..]))
}

impl Element {
    /// From its rest shape.
    #[inline(always)]
    pub(super) fn strains(&self, shape: &Shape) -> Strains {
        let mut strains = shape.strains();
        strains.iter_mut().zip(&self.rest).for_each(|(own, rest)| *own -= rest);
        strains
    }

    /// The curvature of a unit of each of its bends.
    fn curvatures(&self) -> [Linear; BENDS] {
        let (sides, normals, area) = (self.flat.sides(), self.flat.normals(), self.flat.area());
        let mut works = [[DVec3::ZERO; 3]; BENDS];
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let ((along, length), normal) = (sides[i].normalize_and_length(), normals[i]);
            let mut sag = self.flat.gradients().map(|gradient| dyad(gradient, normal) * length);
            (sag[i], sag[j]) = (sag[i] - dyad(normal, along), sag[j] + dyad(normal, along));
            // The strain is 8 A w.
            works[i] = sag.map(|own| own / (-12.0 * area));
            let (bend, sense) = (dyad(normal, normal), if self.is_reversed[i] { -1.0 } else { 1.0 });
            for (corner, share) in [(i, -sense), (j, sense)] {
                works[SLOPE - SAG + i][corner] = bend * (length / 2.0);
                // The slope gains this strain over l² from the middle of the side to its end.
                works[LEAN - SAG + i][corner] = bend * (share / (6.0 * length));
            }
        }
        works.map(|work| work.map(|own| (own * 4.0 - work.iter().sum::<DVec3>()) * (3.0 / area)))
    }

    /// The strain and the curvature of its middle surface.
    pub(super) fn fields(&self, strains: &Strains) -> [Linear; 2] {
        let bends = self.curvatures();
        let at =
            |corner: usize| bends.iter().zip(&strains[SAG..]).map(|(unit, own)| unit[corner] * own).sum();
        [stretches(strains).map(|own| self.flat.strain_of_sides() * own), [0, 1, 2].map(at)]
    }

    pub(super) fn stiffness(self) -> Stiffness {
        let (of_sides, bends) = (self.flat.strain_of_sides(), self.curvatures());
        let moments =
            bends.map(|unit| unit.map(|own| self.moduli.stress(own) * (self.bending * self.flat.area())));
        Stiffness {
            element: self,
            stretches: of_sides.transpose() * self.moduli.matrix() * of_sides,
            bends: moments.map(|moment| bends.map(|unit| mean_product(unit, moment))),
            spans: self.flat.sides().map(|side| SPANNING * self.bending / side.length_squared().powi(2)),
        }
    }
}

impl Stiffness {
    /// With the `stretching` that it has now.
    #[inline(always)]
    pub fn stresses(&self, strains: &Strains, stretching: f64) -> Strains {
        let mut stresses = [0.0; _];
        for (corner, own) in weighed(stretches(strains)).into_iter().enumerate() {
            (self.stretches * own * stretching).write_to_slice(&mut stresses[STRETCH + 3 * corner..]);
        }
        for (row, strain) in self.bends.iter().zip(&strains[SAG..]) {
            stresses[SAG..SPAN].iter_mut().zip(row).for_each(|(own, entry)| *own += entry * strain);
        }
        (0..3).for_each(|i| stresses[SPAN + i] = self.spans[i] * strains[SPAN + i]);
        stresses
    }

    /// The mean of its strain.
    #[inline(always)]
    pub fn mean_strain(&self, strains: &Strains) -> DVec3 {
        self.element.flat.strain_of_sides() * stretches(strains).iter().sum::<DVec3>() / 3.0
    }

    /// The stresses of just the tension in its mean stress, which take nothing from its stiffness.
    #[inline(always)]
    pub fn tension(&self, strains: &Strains, stretching: f64) -> Strains {
        let stress = softened(self.element.moduli.stress(self.mean_strain(strains)), 0.0);
        let own = self.element.flat.strain_of_sides().transpose() * stress * (stretching / 3.0);
        std::array::from_fn(|i| if i < SAG { own[i % 3] } else { 0.0 })
    }
}
