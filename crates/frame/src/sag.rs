//! Loads that are spread along elements, as weight is. The nodes carry their force, and this adds the couples of that spread,
//! which make a linear frame exact at its nodes: E = −c · (start's tangent − end's tangent), with c = q L² / 12.

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Part, Tangent, Term, Terms, outer,
};
use glam::{DMat3, DVec3};

use crate::{Beam, Elements, Node};

/// Elements, each with the multiple of a load that it has on each metre.
pub type Spread = Vec<(usize, f64)>;

#[derive(Clone, Copy)]
struct End {
    /// The element's axis at rest, times ± L² / 12 and what it has of its load on each metre.
    moment: DVec3,
    load: usize,
    orientation: u32,
}

pub(crate) struct Sag {
    terms: Terms<End, 1>,
    loads: Parameter<DVec3>,
    is_linear: bool,
}

impl Elements {
    /// Each element, with its mass on each metre.
    pub fn weight(&self) -> Spread {
        self.fine.beams.iter().map(Beam::line_density).enumerate().collect()
    }

    /// Adds the couples of some spread loads, and gives the vectors that those are multiples of.
    pub fn add_sag(
        &self,
        assembly: &mut Assembly,
        nodes: &[Node],
        spreads: &[&Spread],
        is_linear: bool,
    ) -> Parameter<DVec3> {
        let all =
            spreads.iter().enumerate().flat_map(|(load, spread)| spread.iter().map(move |&own| (load, own)));
        let ends = all.flat_map(|(load, (element, share))| {
            let (ends, moment) = (self.fine.skeleton.beams[element], self.sag(element) * share);
            [(ends[0], moment), (ends[1], -moment)]
                .map(|(node, moment)| ([nodes[node as usize].rotation], End { moment, load, orientation: 0 }))
        });
        let loads = assembly.parameters.add(spreads.iter().map(|_| DVec3::ZERO));
        assembly.add(Sag { terms: ends.collect(), loads, is_linear });
        loads
    }

    /// An element's axis at rest, times L² / 12.
    pub(crate) fn sag(&self, element: usize) -> DVec3 {
        self.fine.skeleton.span(element) * self.length(element) / 12.0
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
        let add = |term: &Term<End, 1>| {
            let load = at.parameters[self.loads][term.data.load];
            part.add(gradient, term.blocks[0], load.cross(self.moment(term, at.x)));
            // From zero at rest, so that rounding does not swamp the value.
            term.share * (term.data.moment - self.moment(term, at.x)).dot(load)
        };
        self.terms.of(part).iter().map(add).sum()
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for term in self.terms.of(part).iter().filter(|_| !self.is_linear) {
            let (moment, load) =
                (self.moment(term, at.x), at.parameters[self.loads][term.data.load] * tangent.softening);
            let turning = (outer(moment, load) + outer(load, moment)) / 2.0;
            columns.add_diagonal(term.blocks[0], DMat3::IDENTITY * moment.dot(load) - turning);
        }
    }

    fn is_load(&self) -> bool {
        true
    }
}
