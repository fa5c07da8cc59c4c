//! A frame's elements as an energy of the solver.

use flexure_solver::{
    At, Block, Columns, Energy, Layout, Part, Stress, Tangent, Terms, crossing, outer, vectorised,
};
use glam::{DMat3, DQuat, DVec3};

use crate::dual::Dual;
use crate::element::{Element, Ends, Rates, Strains};
use crate::{Beam, Frame};

/// Self-weight that comes on steadily until a time. The nodes carry its force; the elements add the
/// couples of its spread along them, which make a linear frame exact at its nodes.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    pub gravity: DVec3,
    pub full_at: f64,
}

impl Weight {
    pub const NONE: Self = Self { gravity: DVec3::ZERO, full_at: 1.0 };

    /// c in the potential −c · (start's tangent − end's tangent).
    pub fn sag(self, line_density: f64, length: f64, time: f64) -> DVec3 {
        self.gravity * ((time / self.full_at).min(1.0) * line_density * length * length / 12.0)
    }
}

#[derive(Clone, Copy)]
struct Member {
    element: Element,
    line_density: f64,
    line_inertia: f64,
    orientations: [u32; 2],
}

/// The start's position and rotation, and then the end's.
type Blocks = [u32; 4];

/// A node's position and rotation, where the frame is all there is.
pub(crate) fn own_blocks(node: u32) -> [u32; 2] {
    [2 * node, 2 * node + 1]
}

pub(crate) struct Beams {
    terms: Terms<Member, 4>,
    weight: Weight,
    /// Whether its mass is left to the blocks.
    is_lumped: bool,
}

impl Beams {
    pub fn new(frame: &Frame, linear: bool, weight: Weight) -> Self {
        Self { is_lumped: false, ..Self::on(frame, linear, weight, own_blocks) }
    }

    /// With each node's position and rotation at any blocks.
    pub fn on(frame: &Frame, linear: bool, weight: Weight, blocks: impl Fn(u32) -> [u32; 2]) -> Self {
        let term = |((beam, length), &[a, b]): ((&Beam, f64), &[u32; 2])| {
            let (element, line_density) = (Element::new(beam, length, linear), beam.line_density());
            let member =
                Member { element, line_density, line_inertia: beam.line_inertia(), orientations: [0; 2] };
            ([blocks(a)[0], blocks(a)[1], blocks(b)[0], blocks(b)[1]], member)
        };
        Self {
            terms: frame.members().zip(&frame.skeleton.beams).map(term).collect(),
            weight,
            is_lumped: true,
        }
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
    fn predicted(&self, blocks: Blocks, Stress { from, to }: Stress) -> Strains<f64> {
        let (from, to) = (self.ends(blocks, from), self.ends(blocks, to));
        let step = [[to.chord - from.chord], [to.turns[0] - from.turns[0]], [to.turns[1] - from.turns[1]]];
        self.element
            .stresses(&self.element.kinematics(&from, &step))
            .map(|stress| stress.value + stress.rates[0])
    }

    /// Each end's tangent, with the sag vector that acts on it.
    #[inline(always)]
    fn sags(&self, ends: &Ends, weight: Weight, time: f64) -> [(DVec3, DVec3); 2] {
        let (sag, axis) =
            (weight.sag(self.line_density, self.element.length, time), self.element.axes * DVec3::X);
        let [start, end] = if self.element.linear { [DQuat::IDENTITY; 2] } else { ends.orientations };
        [(start * axis, sag), (end * axis, -sag)]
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

    /// The cubic's consistent mass, without the rotary inertia of bending. Stretch and twist take the
    /// mean of lumped and consistent, whose errors cancel.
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
        axes * (bending + DMat3::from_diagonal(DVec3::X * along)) * axes.transpose() * length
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

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for term in self.terms.of(part) {
                    let ends = term.data.ends(term.blocks, x);
                    let (_, mut energy, mut forces) = term.data.element.evaluate(&ends);
                    if self.weight.gravity != DVec3::ZERO {
                        for (couple, (tangent, sag)) in
                            forces[1..].iter_mut().zip(term.data.sags(&ends, self.weight, time))
                        {
                            *couple -= tangent.cross(sag);
                            energy -= tangent.dot(sag);
                        }
                    }
                    total += energy * term.share;
                    scatter(part, gradient, term.blocks, forces);
                }
                total
            },
        )
    }

    fn add_hessian(&self, part: &Part, At { x, time }: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        // Each block is one of the element's three quantities; the start's position is minus the chord.
        const QUANTITY: [(usize, f64); 4] = [(0, -1.0), (1, 1.0), (0, 1.0), (2, 1.0)];
        vectorised(
            #[inline(always)]
            || {
                for (term, stencil) in self.terms.stencils(part) {
                    let (member, ends) = (&term.data, term.data.ends(term.blocks, x));
                    let mut rates = member.tangent(term.blocks, &ends, tangent);
                    if self.weight.gravity != DVec3::ZERO && !member.element.linear {
                        for (end, (along, sag)) in
                            member.sags(&ends, self.weight, time).into_iter().enumerate()
                        {
                            rates[end + 1][end + 1] +=
                                (DMat3::IDENTITY * along.dot(sag) - outer(along, sag)) * tangent.softening;
                        }
                    }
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

    fn add_excess(&self, part: &Part, step: Stress, _: f64, forces: &mut [Block]) {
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
            .filter(|_| !self.is_lumped)
            .for_each(|(term, stencil)| stencil.add::<4>(columns, |i, j| term.data.mass(i, j)));
    }
}
