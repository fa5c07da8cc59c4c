//! Pressure from behind a sheet, which follows it as it moves.
//!
//! On an open sheet that has no potential. Its value here is minus the work done since the last accepted
//! state, which is enough to judge a step by, and its Hessian is the symmetric part of its rate.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Ramp, Tangent, Terms, crossing};
use glam::{DMat3, DVec3};

#[derive(Clone, Copy)]
struct Face {
    load: usize,
    /// Its corners at the last accepted state.
    corners: [DVec3; 3],
}

/// Several pressures, each on some triangles.
pub struct Pressure {
    terms: Terms<Face, 3>,
    ramp: Ramp,
    /// In pascals, at the two ends of the ramp.
    loads: Vec<[f64; 2]>,
}

/// Twice the area, along the normal.
fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl Pressure {
    /// `loads` lists each one's triangles. They are zero until they are [aimed](Self::aim).
    pub fn new(loads: &[Vec<[u32; 3]>], positions: &[DVec3]) -> Self {
        let faces = loads.iter().enumerate().flat_map(|(load, triangles)| {
            triangles
                .iter()
                .map(move |&blocks| (blocks, Face { load, corners: blocks.map(|v| positions[v as usize]) }))
        });
        Self { terms: faces.collect(), ramp: Ramp::STILL, loads: vec![[0.0; 2]; loads.len()] }
    }

    /// Sets each load, in pascals, at the two ends of a ramp.
    pub fn aim(&mut self, ramp: Ramp, pressures: impl Fn(usize) -> [f64; 2]) {
        self.ramp = ramp;
        self.loads.iter_mut().enumerate().for_each(|(load, values)| *values = pressures(load));
    }
}

impl Energy for Pressure {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        let mut work = 0.0;
        for term in self.terms.of(part) {
            let (old, now) = (term.data.corners, term.blocks.map(|block| x[block as usize].vector()));
            let share = self.ramp.at(time, self.loads[term.data.load]) / 6.0;
            term.blocks.into_iter().for_each(|block| part.add(gradient, block, facing(now) * -share));
            // Simpson's rule is exact, since the area is quadratic along the way.
            let mean =
                (facing(old) + 4.0 * facing([0, 1, 2].map(|i| old[i].midpoint(now[i]))) + facing(now)) / 6.0;
            work += term.share * share * mean.dot((0..3).map(|i| now[i] - old[i]).sum());
        }
        -work
    }

    fn add_hessian(&self, part: &Part, At { x, time }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        for (term, stencil) in self.terms.stencils(part) {
            let share = self.ramp.at(time, self.loads[term.data.load]) / 12.0 * tangent.softening;
            let opposite = |i: usize| {
                (x[term.blocks[(i + 2) % 3] as usize] - x[term.blocks[(i + 1) % 3] as usize]).vector()
            };
            stencil.add::<3>(columns, |i, j| crossing((opposite(i) - opposite(j)) * share));
        }
    }

    fn track(&mut self, x: &[Block]) -> bool {
        self.terms
            .all_mut()
            .for_each(|term| term.data.corners = term.blocks.map(|block| x[block as usize].vector()));
        true
    }
}
