//! The space inside a sheet, whose volume V = Σ x₁ · (x₂ × x₃) / 6 is held by a gas or by a liquid.
//!
//! A sealed gas at constant temperature has the energy p₀ (V − V₀ − V₀ ln(V / V₀)) against the air outside. A
//! liquid has K (V − V₀ − added)² / 2, with K far above the stiffness of any sheet. Either couples all the sheet's
//! vertices, by one term of rank one.

use std::collections::BTreeMap;

use flexure_geometry::Sets;
use flexure_solver::{
    Assembly, At, Block, Columns, Energy, Layout, Parameter, Parameters, Part, Step, Tangent, Terms, crossing,
};
use glam::{DMat3, DVec3};

use crate::pressure::{Weighted, corners, facing, sides};

/// A lid is the mean of the fans from this many of its rim's vertices, at most.
const MOST_FANS: usize = 12;

/// What fills a cavity.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the comments above the variants say it")]
pub enum Filling {
    /// Sealed at the pressure of the air outside, in pascals, together with a chamber of some volume in m³.
    Gas { air: f64, chamber: f64 },
    /// With this stiffness, in Pa/m³.
    Liquid { stiffness: f64 },
}

/// A closed surface and what fills it.
#[derive(Clone, Debug)]
pub struct Cavity {
    /// They face outward.
    pub faces: Vec<Weighted>,
    /// Its volume with no pressure, in m³.
    pub sealed: f64,
    /// None if a pressure is given.
    pub filling: Option<Filling>,
}

fn volume(faces: impl Iterator<Item = ([DVec3; 3], f64)>) -> f64 {
    let mut faces = faces.peekable();
    let origin = faces.peek().map_or(DVec3::ZERO, |(corners, _)| corners[0]);
    faces.map(|(corners, weight)| weight * facing(corners).dot(corners[0] - origin)).sum::<f64>() / 6.0
}

impl Cavity {
    /// Inside some faces, with a lid on each opening. A lid is spanned from the vertices of its rim that are below
    /// `corners`. A flat sheet has it behind.
    pub fn new(
        mut faces: Vec<Weighted>,
        positions: &[DVec3],
        corners: u32,
        filling: Option<Filling>,
    ) -> Self {
        let (mut rims, mut loops) = (BTreeMap::<[u32; 2], f64>::new(), Sets::new(positions.len()));
        for &([a, b, c], weight) in &faces {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *rims.entry([from.min(to), from.max(to)]).or_default() +=
                    if from < to { weight } else { -weight };
            }
        }
        rims.retain(|_, weight| weight.abs() > 1e-9);
        rims.keys().for_each(|&[a, b]| _ = loops.join(a, b));
        let mut apexes = BTreeMap::<u32, Vec<u32>>::new();
        for vertex in std::collections::BTreeSet::from_iter(rims.keys().flatten().copied()) {
            apexes.entry(loops.leader(vertex)).or_default().extend((vertex < corners).then_some(vertex));
        }
        for (&[a, b], weight) in &rims {
            let all = &apexes[&loops.leader(a)];
            let fans = all.iter().step_by(all.len().div_ceil(MOST_FANS).max(1));
            let share = weight / fans.len() as f64;
            faces.extend(fans.filter(|&&apex| apex != a && apex != b).map(|&apex| ([b, a, apex], share)));
        }
        let mut own = Self { faces, sealed: 0.0, filling };
        own.sealed = own.volume(|vertex| positions[vertex as usize]);
        let size = flexure_geometry::Bounds::around(positions.iter().copied()).diagonal();
        if own.sealed < -1e-9 * size.powi(3) {
            own.faces.iter_mut().for_each(|(corners, _)| corners.swap(0, 1));
        }
        Self { sealed: own.sealed.abs(), ..own }
    }

    /// In m³.
    pub fn volume(&self, position: impl Fn(u32) -> DVec3) -> f64 {
        volume(self.faces.iter().map(|&(corners, weight)| (corners.map(&position), weight)))
    }

    /// Above that outside, in pascals, if it has a filling.
    pub fn pressure(&self, volume: f64, added: f64) -> Option<f64> {
        self.filling.map(|filling| filling.at(self.sealed, volume, added)[1])
    }

    /// Adds the energy of any filling, and gives the volume of liquid that has been added.
    pub fn add_to(&self, assembly: &mut Assembly) -> Option<Parameter<f64>> {
        let (filling, added) = (self.filling?, assembly.parameters.add([0.0]));
        assembly.add(Filled {
            terms: self.faces.iter().copied().collect(),
            sealed: self.sealed,
            filling,
            added,
        });
        Some(added)
    }
}

impl Filling {
    /// The energy, the pressure and the stiffness.
    fn at(self, sealed: f64, volume: f64, added: f64) -> [f64; 3] {
        let gained = volume - sealed - added;
        match self {
            Self::Liquid { stiffness } => [stiffness * gained * gained / 2.0, -stiffness * gained, stiffness],
            Self::Gas { air, chamber } => {
                let (first, now) = (sealed + chamber, volume + chamber);
                [
                    air * (gained - first * (gained / first).ln_1p()),
                    -air * gained / now,
                    air * first / (now * now),
                ]
            }
        }
    }
}

struct Filled {
    /// Each with its weight.
    terms: Terms<f64, 3>,
    sealed: f64,
    filling: Filling,
    added: Parameter<f64>,
}

impl Filled {
    fn volume(&self, x: &[Block]) -> f64 {
        volume(self.terms.all().map(|term| (corners(term, x), term.data)))
    }

    /// At the end of a step, by linear prediction.
    fn predicted(&self, Step { from, to }: Step) -> f64 {
        let gains = self.terms.all().map(|term| {
            let (from, to) = (corners(term, from), corners(term, to));
            term.data * facing(from).dot((0..3).map(|i| to[i] - from[i]).sum())
        });
        self.volume(from) + gains.sum::<f64>() / 6.0
    }

    fn law(&self, volume: f64, at: At) -> [f64; 3] {
        self.filling.at(self.sealed, volume, at.parameters[self.added][0])
    }

    /// Adds the volume's gradient times an `amount`.
    fn push(&self, part: &Part, x: &[Block], amount: f64, forces: &mut [Block]) {
        for term in self.terms.of(part) {
            let force = facing(corners(term, x)) * (amount * term.data / 6.0);
            term.blocks.into_iter().for_each(|block| part.add(forces, block, force));
        }
    }
}

impl Energy for Filled {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let [energy, pressure, _] = self.law(self.volume(at.x), at);
        self.push(part, at.x, -pressure, gradient);
        if part.index == 0 { energy } else { 0.0 }
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        let volume = tangent.stress.map_or_else(|| self.volume(at.x), |step| self.predicted(step));
        let share = self.law(volume, at)[1] / 12.0 * tangent.softening;
        for (term, stencil) in self.terms.stencils(part) {
            let sides = sides(corners(term, at.x));
            stencil.add::<3>(columns, |i, j| crossing((sides[i] - sides[j]) * (share * term.data)));
        }
    }

    fn dense_term(&self, at: At) -> Option<(f64, Vec<Block>)> {
        let mut rate = vec![Block::default(); at.x.len()];
        for term in self.terms.all() {
            let own = facing(corners(term, at.x)) * (term.data / 6.0);
            term.blocks.into_iter().for_each(|block| rate[block as usize] += own.into());
        }
        Some((self.law(self.volume(at.x), at)[2], rate))
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let excess = self.volume(to) - self.predicted(Step { from: at.x, to });
        self.push(part, at.x, self.law(self.volume(at.x), at)[2] * excess, forces);
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        self.law(self.volume(at.x), at)[1] * rates[self.added][0]
    }
}
