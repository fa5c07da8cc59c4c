//! Stretching in a sheet's plane: triangles of constant Green strain.
//!
//! With u and v the images of a triangle's two axes at rest, the strains are (u² − 1)/2, (v² − 1)/2 and u·v.

use flexure_solver::{
    At, Block, Columns, Energy, History, Layout, Parameters, Part, Step, Tangent, Terms, outer, vectorised,
};
use glam::{DMat3, DVec2, DVec3, dvec3};

use crate::flat::softened;
use crate::material::Moduli;
use crate::softening::{Firmness, Stretching};

#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub gradients: [DVec2; 3],
    pub stretching: Stretching,
    pub moduli: Moduli,
}

pub(crate) struct Membrane {
    pub terms: Terms<Patch, 3>,
    pub firmness: Firmness,
}

impl Patch {
    /// At some corners.
    pub fn strain(&self, corners: [u32; 3], x: &[Block]) -> DVec3 {
        strain(self.axes(corners, x))
    }

    #[inline(always)]
    fn axes(&self, corners: [u32; 3], x: &[Block]) -> [DVec3; 2] {
        let first = x[corners[0] as usize];
        let (b, c) = ((x[corners[1] as usize] - first).vector(), (x[corners[2] as usize] - first).vector());
        let [_, by_b, by_c] = self.gradients;
        [b * by_b.x + c * by_c.x, b * by_b.y + c * by_c.y]
    }

    /// The strain of a step's own axes, which is all that the linear prediction misses.
    #[inline(always)]
    fn excess(&self, corners: [u32; 3], step: Step) -> ([DVec3; 2], DVec3, DVec3) {
        let (from, to) = (self.axes(corners, step.from), self.axes(corners, step.to));
        (from, strain(to), strain([to[0] - from[0], to[1] - from[1]]) + dvec3(0.5, 0.5, 0.0))
    }

    #[inline(always)]
    fn push(&self, part: &Part, corners: [u32; 3], [u, v]: [DVec3; 2], stress: DVec3, forces: &mut [Block]) {
        let (on_u, on_v) = (u * stress.x + v * stress.z, v * stress.y + u * stress.z);
        for (corner, gradient) in corners.into_iter().zip(self.gradients) {
            part.add(forces, corner, on_u * gradient.x + on_v * gradient.y);
        }
    }
}

#[inline(always)]
fn strain([u, v]: [DVec3; 2]) -> DVec3 {
    dvec3((u.length_squared() - 1.0) / 2.0, (v.length_squared() - 1.0) / 2.0, u.dot(v))
}

impl Energy for Membrane {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at @ At { x, .. }: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let (stiffness, mut total) = (self.firmness.at(at), 0.0);
                for term in self.terms.of(part) {
                    let axes = term.data.axes(term.blocks, x);
                    let stress = term.data.moduli.stress(strain(axes)) * stiffness(&term.data.stretching);
                    total += term.share * stress.dot(strain(axes));
                    term.data.push(part, term.blocks, axes, stress, gradient);
                }
                total / 2.0
            },
        )
    }

    fn add_hessian(
        &self,
        part: &Part,
        at @ At { x, .. }: At,
        tangent: Tangent,
        columns: &mut Columns<DMat3>,
    ) {
        let stiffness = self.firmness.at(at);
        vectorised(
            #[inline(always)]
            || {
                for (term, stencil) in self.terms.stencils(part) {
                    let (patch, [u, v]) = (&term.data, term.data.axes(term.blocks, x));
                    let strain = match tangent.stress.map(|step| patch.excess(term.blocks, step)) {
                        Some((_, reached, excess)) => reached - excess,
                        None => strain([u, v]),
                    };
                    let (stiffness, Moduli { along, across, poisson, shear }) =
                        (stiffness(&patch.stretching), patch.moduli);
                    let stress = softened(patch.moduli.stress(strain) * stiffness, tangent.softening);
                    let (hard_u, hard_v) = (u * stiffness, v * stiffness);
                    stencil.add::<3>(
                        columns,
                        #[inline(always)]
                        |i, j| {
                            let (a, b) = (patch.gradients[i], patch.gradients[j]);
                            let (xx, yy, xy, yx) = (a.x * b.x, a.y * b.y, a.x * b.y, a.y * b.x);
                            let taut = stress.x * xx + stress.y * yy + stress.z * (xy + yx);
                            outer(hard_u, u * (along * xx + shear * yy) + v * (poisson * xy + shear * yx))
                                + outer(
                                    hard_v,
                                    v * (across * yy + shear * xx) + u * (poisson * yx + shear * xy),
                                )
                                + DMat3::from_diagonal(DVec3::splat(taut))
                        },
                    );
                }
            },
        );
    }

    fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        let strains =
            self.terms.all().map(|own| (own.data.stretching, own.data.strain(own.blocks, x).length()));
        self.firmness.follow(strains, parameters, history)
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let (step, stiffness) = (Step { from: at.x, to }, self.firmness.at(at));
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.of(part) {
                    let (axes, _, excess) = term.data.excess(term.blocks, step);
                    term.data.push(
                        part,
                        term.blocks,
                        axes,
                        term.data.moduli.stress(excess) * stiffness(&term.data.stretching),
                        forces,
                    );
                }
            },
        );
    }
}
