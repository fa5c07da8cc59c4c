//! A frame's elements as an energy of the solver.

use flexure_solver::{At, Block, Columns, Energy, Layout, Part, Slot, Stress, Tangent, vectorised};
use glam::{DMat3, DQuat, DVec3};

use crate::element::{Element, Ends, Rates};
use crate::{Beam, Frame};

/// The pairs of an element's four blocks: the start's position and rotation, then the end's.
const PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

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
struct Term {
    element: Element,
    line_density: f64,
    line_inertia: f64,
    blocks: [u32; 4],
    orientations: [u32; 2],
    slots: [Slot; 6],
    /// Whether this part is the one that counts its energy.
    counted: bool,
}

pub(crate) struct Beams {
    /// One list until they are arranged, and then one for each part.
    parts: Vec<Vec<Term>>,
    weight: Weight,
}

impl Beams {
    pub fn new(frame: &Frame, linear: bool, weight: Weight) -> Self {
        let term = |((beam, length), &[a, b]): ((&Beam, f64), &[u32; 2])| Term {
            element: Element::new(beam, length, linear),
            line_density: beam.line_density(),
            line_inertia: beam.line_inertia(),
            blocks: [2 * a, 2 * a + 1, 2 * b, 2 * b + 1],
            orientations: [0; 2],
            slots: [Slot::NONE; 6],
            counted: false,
        };
        Self { parts: vec![frame.members().zip(&frame.skeleton.beams).map(term).collect()], weight }
    }
}

/// The matrix of v ×.
#[inline(always)]
fn crossing(v: DVec3) -> DMat3 {
    DMat3::from_cols(v.cross(DVec3::X), v.cross(DVec3::Y), v.cross(DVec3::Z))
}

impl Term {
    #[inline(always)]
    fn ends(&self, x: &[Block]) -> Ends {
        let [start, first, end, second] = self.blocks.map(|block| x[block as usize].vector());
        let orientations = self.orientations.map(|block| x[block as usize].orientation());
        Ends { chord: end - start, turns: [first, second], orientations }
    }

    /// Each end's tangent, with the sag vector that acts on it.
    #[inline(always)]
    fn sags(&self, ends: &Ends, weight: Weight, time: f64) -> [(DVec3, DVec3); 2] {
        let (sag, axis) =
            (weight.sag(self.line_density, self.element.length, time), self.element.axes * DVec3::X);
        let [start, end] = if self.element.linear { [DQuat::IDENTITY; 2] } else { ends.orientations };
        [(start * axis, sag), (end * axis, -sag)]
    }

    /// Adds a symmetric matrix, given by its blocks.
    #[inline(always)]
    fn scatter(&self, columns: &mut Columns<DMat3>, entry: impl Fn(usize, usize) -> DMat3) {
        for (i, &block) in self.blocks.iter().enumerate() {
            columns.add_diagonal(block, entry(i, i));
        }
        for (&[i, j], &slot) in PAIRS.iter().zip(&self.slots) {
            columns.add(slot, if self.blocks[i] > self.blocks[j] { entry(i, j) } else { entry(j, i) });
        }
    }

    /// The derivatives of the force and the two couples by the chord and the two turns.
    #[inline(always)]
    fn tangent(&self, ends: &Ends, tangent: Tangent) -> [[DMat3; 3]; 3] {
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
        if let Some(Stress { from, to }) = tangent.stress {
            let (from, to) = (self.ends(from), self.ends(to));
            let step =
                [[to.chord - from.chord], [to.turns[0] - from.turns[0]], [to.turns[1] - from.turns[1]]];
            let earlier = self.element.stresses(&self.element.kinematics(&from, &step));
            stresses
                .iter_mut()
                .zip(earlier)
                .for_each(|(stress, old)| stress.value = old.value + old.rates[0]);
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
        for term in &self.parts[0] {
            PAIRS.iter().for_each(|&[i, j]| visit(term.blocks[i], term.blocks[j]));
        }
    }

    fn arrange(&mut self, layout: &Layout) {
        for mut term in std::mem::replace(&mut self.parts, vec![Vec::new(); layout.parts.len()]).remove(0) {
            term.blocks = term.blocks.map(|block| layout.places[block as usize]);
            term.orientations = [1, 3].map(|i| layout.orientation(term.blocks[i]));
            term.slots = PAIRS.map(|[i, j]| layout.pattern.slot(term.blocks[i], term.blocks[j]));
            for (nth, part) in layout.evaluators(term.blocks).enumerate() {
                self.parts[part].push(Term { counted: nth == 0, ..term });
            }
        }
    }

    fn add_gradient(&self, part: &Part, At { x, time }: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for term in &self.parts[part.index] {
                    let ends = term.ends(x);
                    let (_, mut energy, [force, mut couples @ ..]) = term.element.evaluate(&ends);
                    if self.weight.gravity != DVec3::ZERO {
                        for (couple, (tangent, sag)) in
                            couples.iter_mut().zip(term.sags(&ends, self.weight, time))
                        {
                            *couple -= tangent.cross(sag);
                            energy -= tangent.dot(sag);
                        }
                    }
                    total += if term.counted { energy } else { 0.0 };
                    for (block, force) in term.blocks.into_iter().zip([-force, couples[0], force, couples[1]])
                    {
                        if let Some(own) = gradient.get_mut((block as usize).wrapping_sub(part.blocks.start))
                        {
                            *own += force.into();
                        }
                    }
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
                for term in &self.parts[part.index] {
                    let ends = term.ends(x);
                    let mut rates = term.tangent(&ends, tangent);
                    if self.weight.gravity != DVec3::ZERO && !term.element.linear {
                        for (end, (along, sag)) in term.sags(&ends, self.weight, time).into_iter().enumerate()
                        {
                            let outer = DMat3::from_cols(along * sag.x, along * sag.y, along * sag.z);
                            rates[end + 1][end + 1] +=
                                (DMat3::IDENTITY * along.dot(sag) - outer) * tangent.softening;
                        }
                    }
                    term.scatter(columns, |i, j| {
                        let ((a, first), (b, second)) = (QUANTITY[i], QUANTITY[j]);
                        (rates[a][b] + rates[b][a].transpose()) * (first * second / 2.0)
                    });
                }
            },
        );
    }

    fn add_mass(&self, part: &Part, columns: &mut Columns<DMat3>) {
        self.parts[part.index].iter().for_each(|term| term.scatter(columns, |i, j| term.mass(i, j)));
    }
}
