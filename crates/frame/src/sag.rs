//! A frame's weight is spread along its elements. The nodes carry its force, and this adds the couples of that spread,
//! which make a linear frame exact at its nodes: E = −c · (start's tangent − end's tangent), with c = g ρA L² / 12.

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Part, Tangent, Term, Terms, outer,
};
use glam::{DMat3, DVec3};

use crate::{Elements, Node};

#[derive(Clone, Copy)]
struct End {
    /// The element's axis at rest, times ± ρA L² / 12.
    moment: DVec3,
    orientation: u32,
}

pub(crate) struct Sag {
    terms: Terms<End, 1>,
    gravity: Parameter<DVec3>,
    is_linear: bool,
}

impl Elements {
    /// Adds the couples of their weight, and gives the gravity that those are for.
    pub fn add_sag(&self, assembly: &mut Assembly, nodes: &[Node], is_linear: bool) -> Parameter<DVec3> {
        let ends = self.fine.skeleton.beams.iter().enumerate().flat_map(|(element, ends)| {
            let moment = self.fine.beams[element].axes * DVec3::X * self.sag(element);
            [(ends[0], moment), (ends[1], -moment)]
                .map(|(node, moment)| ([nodes[node as usize].rotation], End { moment, orientation: 0 }))
        });
        let gravity = assembly.parameters.add([DVec3::ZERO]);
        assembly.add(Sag { terms: ends.collect(), gravity, is_linear });
        gravity
    }

    /// ρA L² / 12.
    pub(crate) fn sag(&self, element: usize) -> f64 {
        self.fine.beams[element].line_density() * self.length(element).powi(2) / 12.0
    }
}

impl Sag {
    fn moment(&self, term: &Term<End, 1>, x: &[Block]) -> DVec3 {
        if self.is_linear {
            term.data.moment
        } else {
            x[term.data.orientation as usize].orientation() * term.data.moment
        }
    }
}

impl Energy for Sag {
    fn couplings(&self, _: &mut dyn FnMut(u32, u32)) {}

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
        self.terms.all_mut().for_each(|term| term.data.orientation = layout.orientation(term.blocks[0]));
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let gravity = at.parameters[self.gravity][0];
        let add = |term: &Term<End, 1>| {
            part.add(gradient, term.blocks[0], gravity.cross(self.moment(term, at.x)));
            // From zero at rest, so that rounding does not swamp the value.
            term.share * (term.data.moment - self.moment(term, at.x)).dot(gravity)
        };
        self.terms.of(part).iter().map(add).sum()
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        let gravity = at.parameters[self.gravity][0] * tangent.softening;
        for term in self.terms.of(part).iter().filter(|_| !self.is_linear) {
            let moment = self.moment(term, at.x);
            let turning = (outer(moment, gravity) + outer(gravity, moment)) / 2.0;
            columns.add_diagonal(term.blocks[0], DMat3::IDENTITY * moment.dot(gravity) - turning);
        }
    }

    fn is_load(&self) -> bool {
        true
    }
}
