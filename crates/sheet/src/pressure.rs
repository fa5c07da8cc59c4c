//! Pressure from behind a sheet, which follows it as it moves.
//!
//! On an open sheet that has no potential. Its value here is minus the work done since the last iterate, which is
//! enough to judge a step by. Its Hessian is the symmetric part of its rate.

use flexure_solver::{
    Assembly, At, Block, Columns, Energy, History, Layout, Memory, Parameter, Parameters, Part, Tangent,
    Term, Terms, crossing,
};
use glam::{DMat3, DVec3};

#[derive(Clone, Copy)]
struct Face {
    load: usize,
    /// Its place among the faces of all loads.
    index: usize,
    weight: f64,
}

/// A triangle, and how many times it counts. A curved surface is 4/3 of its fine triangles less 1/3 of its coarse ones.
pub type Weighted = ([u32; 3], f64);

/// Several pressures, each on some triangles.
pub struct Pressure {
    terms: Terms<Face, 3>,
    /// In pascals.
    loads: Parameter<f64>,
    /// Of each face, at the last iterate.
    corners: Memory<[DVec3; 3]>,
}

pub(crate) fn corners<T>(term: &Term<T, 3>, x: &[Block]) -> [DVec3; 3] {
    term.blocks.map(|block| x[block as usize].vector())
}

/// The side across from each corner.
pub(crate) fn sides([a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    [c - b, a - c, b - a]
}

/// Twice the area, along the normal.
pub(crate) fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl Pressure {
    /// Adds pressures, each on some triangles. Gives their values in pascals, which start at zero.
    pub fn add<'a>(
        assembly: &mut Assembly,
        loads: impl ExactSizeIterator<Item = &'a [Weighted]>,
    ) -> Parameter<f64> {
        let values = assembly.parameters.add(std::iter::repeat_n(0.0, loads.len()));
        let faces =
            loads.enumerate().flat_map(|(load, triangles)| triangles.iter().map(move |&face| (face, load)));
        let terms: Terms<Face, 3> = faces
            .enumerate()
            .map(|(index, ((blocks, weight), load))| (blocks, Face { load, index, weight }))
            .collect();
        let corners = assembly.history.add(terms.all().map(|_| [DVec3::ZERO; 3]));
        assembly.add(Self { terms, loads: values, corners });
        values
    }

    fn on(&self, term: &Term<Face, 3>, at: At) -> f64 {
        at.parameters[self.loads][term.data.load] * term.data.weight
    }
}

impl Energy for Pressure {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let mut work = 0.0;
        for term in self.terms.of(part) {
            let (old, now) = (at.history[self.corners][term.data.index], corners(term, at.x));
            let share = self.on(term, at) / 6.0;
            term.blocks.into_iter().for_each(|block| part.add(gradient, block, facing(now) * -share));
            // Simpson's rule is exact, since the area is quadratic along the way.
            let mean =
                (facing(old) + 4.0 * facing([0, 1, 2].map(|i| old[i].midpoint(now[i]))) + facing(now)) / 6.0;
            work += term.share * share * mean.dot((0..3).map(|i| now[i] - old[i]).sum());
        }
        -work
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for (term, stencil) in self.terms.stencils(part) {
            let share = self.on(term, at) / 12.0 * tangent.softening;
            let sides = sides(corners(term, at.x));
            stencil.add::<3>(columns, |i, j| crossing((sides[i] - sides[j]) * share));
        }
    }

    fn follow(&self, x: &[Block], _: &Parameters, history: &mut History) -> bool {
        self.terms.all().for_each(|term| history[self.corners][term.data.index] = corners(term, x));
        true
    }

    fn is_load(&self) -> bool {
        true
    }

    fn is_skew(&self) -> bool {
        true
    }

    fn add_skew(&self, at: At, motion: &[Block], rates: &mut [Block]) {
        for term in self.terms.all() {
            let (share, sides) = (self.on(term, at) / 12.0, sides(corners(term, at.x)));
            let moves =
                term.blocks.map(|block| motion.get(block as usize).map_or(DVec3::ZERO, |own| own.vector()));
            for (block, side) in term.blocks.into_iter().zip(sides) {
                let rate: DVec3 =
                    sides.iter().zip(moves).map(|(other, moved)| (side + other).cross(moved)).sum();
                rates.get_mut(block as usize).into_iter().for_each(|own| *own -= (rate * share).into());
            }
        }
    }
}
