//! What turns hinges into Morley's plate.
//!
//! Let α be the slopes, against a triangle, of the normals at the middles of its sides. Its curvature is
//! Σ αᵢ lᵢ nᵢ nᵢᵀ / A, so its energy is αᵀ K α / 2 with Kᵢⱼ = lᵢ lⱼ (nᵢ nᵢᵀ) : D : (nⱼ nⱼᵀ) / A. The slopes on
//! the two sides of an edge add up to its fold angle.
//!
//! That constraint needs no penalty. Part c of each side's compliance goes to the edge's hinge, and the
//! triangle keeps the rest, K⁻¹ − c. In series they are exactly Morley's element. With hinges alone, c is
//! 1 / Kᵢᵢ and there is no rest.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Tangent, Terms};
use glam::DMat3;

use crate::flat::{Flat, dyad};
use crate::material::Moduli;

/// The share of 1 / Kᵢᵢ that goes to the hinges. The rest is definite for any share below a third.
pub(crate) const HINGED: f64 = 0.25;

/// Takes α to the curvature.
pub(crate) fn curvature(flat: Flat) -> DMat3 {
    let [a, b, c] = flat.sides().map(|side| dyad(side.perp(), side.perp()) / side.length());
    DMat3::from_cols(a, b, c) / flat.area()
}

/// 1 / Kᵢᵢ for one side, for a bending stiffness of 1.
pub(crate) fn compliance(flat: Flat, moduli: Moduli, side: usize) -> f64 {
    let side = flat.sides()[side];
    let bend = dyad(side.perp(), side.perp());
    flat.area() * side.length_squared() / bend.dot(moduli.stress(bend))
}

/// (K⁻¹ − c)⁻¹, for a bending stiffness of 1.
pub(crate) fn remainder(flat: Flat, moduli: Moduli) -> DMat3 {
    let whole = curvature(flat).transpose() * moduli.matrix() * curvature(flat) * flat.area();
    let rest = (DMat3::IDENTITY - whole * DMat3::from_diagonal(HINGED / whole.diagonal())).inverse() * whole;
    (rest + rest.transpose()) / 2.0
}

/// A constant stiffness on each triangle's block of slopes.
pub(crate) struct Plate(pub Terms<DMat3, 1>);

impl Energy for Plate {
    fn couplings(&self, _: &mut dyn FnMut(u32, u32)) {}

    fn arrange(&mut self, layout: &Layout) {
        self.0.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, At { x, .. }: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for term in self.0.of(part) {
            let slopes = x[term.blocks[0] as usize].vector();
            part.add(gradient, term.blocks[0], term.data * slopes);
            total += term.share * slopes.dot(term.data * slopes);
        }
        total / 2.0
    }

    fn add_hessian(&self, part: &Part, _: At, _: Tangent, columns: &mut Columns<DMat3>) {
        self.0.of(part).iter().for_each(|term| columns.add_diagonal(term.blocks[0], term.data));
    }
}
