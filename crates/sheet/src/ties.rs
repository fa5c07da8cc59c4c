//! Ties that draw pairs of vertices together: E = k |a − b − gap|² / 2, where a drive shrinks the gap to nothing.

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Part, Restraint, Tangent, Terms,
};
use glam::{DMat3, DVec3};

/// The ties that close a seam.
pub struct Ties {
    /// Each with its gap at the start.
    terms: Terms<DVec3, 2>,
    /// In N/m.
    stiffness: f64,
    left: Parameter<f64>,
}

impl Ties {
    /// Adds ties of this stiffness in N/m, which are slack at the start. Gives the share of their gaps that is left.
    pub fn add(assembly: &mut Assembly, pairs: &[[u32; 2]], stiffness: f64) -> Parameter<f64> {
        let tie = |&pair: &[u32; 2]| {
            let [a, b] = pair.map(|block| assembly.unknowns[block as usize].start);
            (pair, a - b)
        };
        let (terms, left) = (pairs.iter().map(tie).collect(), assembly.parameters.add([1.0]));
        assembly.add(Self { terms, stiffness, left });
        left
    }
}

impl Energy for Ties {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, At { x, parameters, .. }: At, gradient: &mut [Block]) -> f64 {
        let mut total = 0.0;
        for term in self.terms.of(part) {
            let stretch = (x[term.blocks[0] as usize] - x[term.blocks[1] as usize]).vector()
                - term.data * parameters[self.left][0];
            part.add(gradient, term.blocks[0], stretch * self.stiffness);
            part.add(gradient, term.blocks[1], stretch * -self.stiffness);
            total += term.share * stretch.length_squared();
        }
        total * self.stiffness / 2.0
    }

    fn restraints(&self, visit: &mut dyn FnMut(u32, Restraint)) {
        self.terms.all().for_each(|term| visit(term.blocks[0], Restraint::Rotation));
    }

    fn add_hessian(&self, part: &Part, _: At, _: Tangent, columns: &mut Columns<DMat3>) {
        for (_, stencil) in self.terms.stencils(part) {
            stencil.add::<2>(columns, |i, j| {
                DMat3::IDENTITY * if i == j { self.stiffness } else { -self.stiffness }
            });
        }
    }
}
