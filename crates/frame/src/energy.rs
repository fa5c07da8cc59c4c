//! A frame's elements, or its joints, as an energy of the solver.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Step, Tangent, Terms, crossing, vectorised};
use glam::{DMat3, DVec3};

use crate::Node;
use crate::dual::Dual;
use crate::law::{Ends, Law, Rates, Strains};

#[derive(Clone, Copy)]
struct Member<L> {
    law: L,
    orientations: [u32; 2],
}

/// The start's position and rotation, and then the end's.
type Blocks = [u32; 4];

pub(crate) struct Members<L> {
    terms: Terms<Member<L>, 4>,
}

impl<L> FromIterator<([Node; 2], L)> for Members<L> {
    fn from_iter<I: IntoIterator<Item = ([Node; 2], L)>>(members: I) -> Self {
        let term = |([a, b], law): ([Node; 2], L)| {
            ([a.position, a.rotation, b.position, b.rotation], Member { law, orientations: [0; 2] })
        };
        Self { terms: members.into_iter().map(term).collect() }
    }
}

/// Adds the force on a member's end, whose opposite is on its start, and its two couples.
#[inline(always)]
fn scatter(part: &Part, share: &mut [Block], blocks: Blocks, [force, start, end]: [DVec3; 3]) {
    for (block, value) in blocks.into_iter().zip([-force, start, force, end]) {
        part.add(share, block, value);
    }
}

impl<L: Law> Member<L> {
    #[inline(always)]
    fn ends(&self, blocks: Blocks, x: &[Block]) -> Ends {
        let [start, first, end, second] = blocks.map(|block| x[block as usize].vector());
        let orientations = self.orientations.map(|block| x[block as usize].orientation());
        Ends { chord: end - start, turns: [first, second], orientations }
    }

    /// The stresses at the end of a step, by linear extrapolation.
    #[inline(always)]
    fn predicted(&self, blocks: Blocks, Step { from, to }: Step) -> Strains<f64> {
        let (from, to) = (self.ends(blocks, from), self.ends(blocks, to));
        let step = [[to.chord - from.chord], [to.turns[0] - from.turns[0]], [to.turns[1] - from.turns[1]]];
        let (strains, _) = self.law.kinematics(&from, &step);
        std::array::from_fn(|i| self.law.response(i, strains[i].value + strains[i].rates[0])[1])
    }

    /// The derivatives of the force and the two couples by the chord and the two turns.
    #[inline(always)]
    fn tangent(&self, own: Blocks, ends: &Ends, tangent: Tangent) -> [[DMat3; 3]; 3] {
        // The chord and the end's turn, padded to fill SIMD vectors.
        const SEEDS: Rates<8> = {
            let (mut seeds, mut i) = ([[DVec3::ZERO; 8]; 3], 0);
            while i < 6 {
                seeds[i / 3 * 2][i] = DVec3::AXES[i % 3];
                i += 1;
            }
            seeds
        };
        let (strains, kinematics) = self.law.kinematics(ends, &SEEDS);
        let mut stresses = self.law.stresses(strains);
        if let Some(step) = tangent.stress {
            stresses
                .iter_mut()
                .zip(self.predicted(own, step))
                .for_each(|(stress, value)| stress.value = value);
        }
        stresses.iter_mut().for_each(|stress| stress.value *= tangent.softening);
        let mut blocks = [[DMat3::ZERO; 3]; 3];
        let (linear, chord) =
            (self.law.fixed_chord().is_some(), self.law.fixed_chord().unwrap_or(ends.chord));
        for (row, force) in blocks.iter_mut().zip(&self.law.forces(&kinematics, stresses)) {
            let by_chord = DMat3::from_cols(force.rate(0), force.rate(1), force.rate(2));
            let by_end = DMat3::from_cols(force.rate(3), force.rate(4), force.rate(5));
            // Turning the whole member only turns its forces, which leaves the start's share.
            let turned = if linear { DMat3::ZERO } else { -crossing(force.value()) };
            *row = [by_chord, turned + by_chord * crossing(chord) - by_end, by_end];
        }
        blocks
    }
}

impl<L: Law> Energy for Members<L> {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
        self.terms
            .all_mut()
            .for_each(|term| term.data.orientations = [1, 3].map(|i| layout.orientation(term.blocks[i])));
    }

    fn add_gradient(&self, part: &Part, At { x, .. }: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for term in self.terms.of(part) {
                    let ends = term.data.ends(term.blocks, x);
                    let (_, energy, forces) = term.data.law.evaluate(&ends);
                    total += energy * term.share;
                    scatter(part, gradient, term.blocks, forces);
                }
                total
            },
        )
    }

    fn add_hessian(&self, part: &Part, At { x, .. }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        // Each block is one of the member's three quantities; the start's position is minus the chord.
        const QUANTITY: [(usize, f64); 4] = [(0, -1.0), (1, 1.0), (0, 1.0), (2, 1.0)];
        vectorised(
            #[inline(always)]
            || {
                for (term, stencil) in self.terms.stencils(part) {
                    let (member, ends) = (&term.data, term.data.ends(term.blocks, x));
                    let rates = member.tangent(term.blocks, &ends, tangent);
                    stencil.add::<4>(
                        columns,
                        #[inline(always)]
                        |i, j| {
                            let ((a, first), (b, second)) = (QUANTITY[i], QUANTITY[j]);
                            (rates[a][b] + rates[b][a].transpose()) * (first * second / 2.0)
                        },
                    );
                }
            },
        );
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let step = Step { from: at.x, to };
        for term in self.terms.of(part) {
            let (law, predicted) = (&term.data.law, term.data.predicted(term.blocks, step));
            let [(_, from), (to, _)] =
                [step.from, step.to].map(|x| law.kinematics::<0>(&term.data.ends(term.blocks, x), &[[]; 3]));
            let reached = law.stresses(to);
            let excess = std::array::from_fn(|i| Dual::constant(reached[i].value - predicted[i]));
            scatter(part, forces, term.blocks, law.forces(&from, excess).map(|force| force.value()));
        }
    }

    fn add_mass(&self, part: &Part, columns: &mut Columns<DMat3>) {
        for (term, stencil) in self.terms.stencils(part) {
            let mass = term.data.law.mass();
            stencil.add::<4>(columns, |i, j| mass[i][j]);
        }
    }
}
