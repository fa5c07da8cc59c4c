//! Ties that draw pairs of vertices together: E = k |a − b − gap|² / 2, where the gap shrinks to nothing
//! from time 0 to 1.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Tangent, Terms};
use glam::{DMat3, DVec3};

/// The ties that close a seam.
pub struct Ties {
    /// Each with its gap at the start.
    terms: Terms<DVec3, 2>,
    /// In N/m.
    stiffness: f64,
}

impl Ties {
    /// Ties of this stiffness in N/m, which are slack at `positions`.
    pub fn new(pairs: &[[u32; 2]], positions: &[DVec3], stiffness: f64) -> Self {
        let tie = |&[a, b]: &[u32; 2]| ([a, b], positions[a as usize] - positions[b as usize]);
        Self { terms: pairs.iter().map(tie).collect(), stiffness }
    }
}

impl Energy for Ties {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for term in self.terms.of(part) {
            let stretch =
                (x[term.blocks[0] as usize] - x[term.blocks[1] as usize]).vector() - term.data * (1.0 - time);
            part.add(gradient, term.blocks[0], stretch * self.stiffness);
            part.add(gradient, term.blocks[1], stretch * -self.stiffness);
            total += term.share * stretch.length_squared();
        }
        total * self.stiffness / 2.0
    }

    fn add_hessian(&self, part: &Part, _: At, _: Tangent, columns: &mut Columns<DMat3>) {
        for (_, stencil) in self.terms.stencils(part) {
            stencil.add::<2>(columns, |i, j| {
                DMat3::IDENTITY * if i == j { self.stiffness } else { -self.stiffness }
            });
        }
    }
}
