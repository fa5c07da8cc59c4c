//! A frame's elements as an energy of the solver.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Step, Tangent, Terms, crossing, vectorised};
use glam::{DMat3, DVec3};

use crate::dual::Dual;
use crate::element::{Element, Ends, Rates, Strains};
use crate::{Beam, Frame, Node};

#[derive(Clone, Copy)]
struct Member {
    element: Element,
    line_density: f64,
    line_inertia: f64,
    orientations: [u32; 2],
}

/// The start's position and rotation, and then the end's.
type Blocks = [u32; 4];

pub(crate) struct Beams {
    terms: Terms<Member, 4>,
}

impl Beams {
    pub fn new(frame: &Frame, nodes: &[Node], linear: bool) -> Self {
        let term = |((beam, length), ends): ((&Beam, f64), &[u32; 2])| {
            let ([a, b], element) =
                (ends.map(|node| nodes[node as usize]), Element::new(beam, length, linear));
            let member = Member {
                element,
                line_density: beam.line_density(),
                line_inertia: beam.line_inertia(),
                orientations: [0; 2],
            };
            ([a.position, a.rotation, b.position, b.rotation], member)
        };
        Self { terms: frame.members().zip(&frame.skeleton.beams).map(term).collect() }
    }
}

/// Adds the force on an element's end, whose opposite is on its start, and its two couples.
#[inline(always)]
fn scatter(part: &Part, share: &mut [Block], blocks: Blocks, [force, start, end]: [DVec3; 3]) {
    for (block, value) in blocks.into_iter().zip([-force, start, force, end]) {
        part.add(share, block, value);
    }
}

impl Member {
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
        self.element
            .stresses(&self.element.kinematics(&from, &step))
            .map(|stress| stress.value + stress.rates[0])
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
        let kinematics = self.element.kinematics(ends, &SEEDS);
        let mut stresses = self.element.stresses(&kinematics);
        if let Some(step) = tangent.stress {
            stresses
                .iter_mut()
                .zip(self.predicted(own, step))
                .for_each(|(stress, value)| stress.value = value);
        }
        stresses.iter_mut().for_each(|stress| stress.value *= tangent.softening);
        let mut blocks = [[DMat3::ZERO; 3]; 3];
        let linear = self.element.linear;
        let chord = if linear { self.element.axes * DVec3::X * self.element.length } else { ends.chord };
        for (row, force) in blocks.iter_mut().zip(&self.element.forces(&kinematics, stresses)) {
            let by_chord = DMat3::from_cols(force.rate(0), force.rate(1), force.rate(2));
            let by_end = DMat3::from_cols(force.rate(3), force.rate(4), force.rate(5));
            // Turning the whole element only turns its forces, which leaves the start's share.
            let turned = if linear { DMat3::ZERO } else { -crossing(force.value()) };
            *row = [by_chord, turned + by_chord * crossing(chord) - by_end, by_end];
        }
        blocks
    }

    /// The cubic's consistent mass, without the rotary inertia of bending, and less what its nodes have as
    /// points. Stretch and twist take the mean of lumped and consistent, whose errors cancel.
    fn mass(&self, i: usize, j: usize) -> DMat3 {
        const CUBIC: [[f64; 4]; 4] = [
            [156.0, 22.0, 54.0, -13.0],
            [22.0, 4.0, 13.0, -3.0],
            [54.0, 13.0, 156.0, -22.0],
            [-13.0, -3.0, -22.0, 4.0],
        ];
        let (length, axes) = (self.element.length, DMat3::from_quat(self.element.axes));
        // How each block deflects the axis: a turn by the slope θ × x over the length.
        let across = DMat3::from_diagonal(DVec3::new(0.0, 1.0, 1.0));
        let deflection = [across, DMat3::from_cols(DVec3::ZERO, -DVec3::Z, DVec3::Y) * length];
        let bending =
            deflection[i % 2].transpose() * deflection[j % 2] * (CUBIC[i][j] * self.line_density / 420.0);
        let along =
            [self.line_density, self.line_inertia][i % 2] * [5.0, 0.0, 1.0, 0.0][i.abs_diff(j)] / 12.0;
        let lumped = DMat3::IDENTITY * (f64::from(i == j && i.is_multiple_of(2)) * self.line_density / 2.0);
        axes * (bending + DMat3::from_diagonal(DVec3::X * along) - lumped) * axes.transpose() * length
    }
}

impl Energy for Beams {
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
                    let (_, energy, forces) = term.data.element.evaluate(&ends);
                    total += energy * term.share;
                    scatter(part, gradient, term.blocks, forces);
                }
                total
            },
        )
    }

    fn add_hessian(&self, part: &Part, At { x, .. }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        // Each block is one of the element's three quantities; the start's position is minus the chord.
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
            let (element, predicted) = (&term.data.element, term.data.predicted(term.blocks, step));
            let [from, to] = [step.from, step.to]
                .map(|x| element.kinematics::<0>(&term.data.ends(term.blocks, x), &[[]; 3]));
            let reached = element.stresses(&to);
            let excess = std::array::from_fn(|i| Dual::constant(reached[i].value - predicted[i]));
            scatter(part, forces, term.blocks, element.forces(&from, excess).map(|force| force.value()));
        }
    }

    fn add_mass(&self, part: &Part, columns: &mut Columns<DMat3>) {
        self.terms
            .stencils(part)
            .for_each(|(term, stencil)| stencil.add::<4>(columns, |i, j| term.data.mass(i, j)));
    }
}
