//! Torsion springs at edges: E = k (θ − α_left − α_right − target)² / 2.
//!
//! A crease and the bending of a panel are both this. The α are the [plate's](crate::plate) slopes, if it has them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use flexure_solver::{
    ABSENT, At, Block, Columns, Energy, Layout, Part, Ramp, Stress, Tangent, Term, Terms, outer, vectorised,
};
use glam::{DMat3, DVec3};

use crate::angle::Angle;

#[derive(Clone, Copy)]
pub(crate) struct Hinge {
    pub edge: u32,
    /// Which of the slopes of each wing's triangle is at this edge.
    pub sides: [u8; 2],
    /// Whether the right triangle faces the other way, as at the join of a Möbius strip.
    pub is_reversed: bool,
    pub is_crease: bool,
    /// Whether it is inside a rigid panel, where the second order of a step would pass for a real moment.
    pub is_stiff: bool,
    /// In N·m per radian.
    pub stiffness: f64,
    /// At the two ends of the ramp.
    pub targets: [f64; 2],
    /// At the last accepted state. It counts whole turns.
    pub angle: f64,
    /// As the stage began.
    pub first_angle: f64,
    /// Added to the right wing. A clamp's is the edge's start, with this pointing into the wall.
    pub wall: DVec3,
}

impl Hinge {
    /// The derivative of −α_left − α_right by each block of slopes.
    #[inline(always)]
    fn slope_rates(&self) -> [DVec3; 2] {
        let [left, right] = self.sides.map(|side| DVec3::AXES[usize::from(side)]);
        [-left, if self.is_reversed { right } else { -right }]
    }
}

/// The hinges of a sheet.
pub struct Hinges {
    /// On the edge's ends, its wings, and their triangles' slopes.
    terms: Terms<Hinge, 6>,
    ramp: Ramp,
    pub(crate) guide: Guide,
}

/// What keeps creases on their branch during a fold, as a folder's fingers do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Guide {
    /// The share of its target that it is kept above, and the angle that it is kept below unless it aims beyond.
    pub floor: f64,
    pub shut: f64,
    /// How many times its own stiffness it meets at each of those.
    pub stiffness: [f64; 2],
}

#[inline(always)]
fn shape(term: &Term<Hinge, 6>, x: &[Block]) -> Angle {
    let start = x[term.blocks[0] as usize];
    let to = |i: usize| (x[term.blocks[i] as usize] - start).vector();
    Angle::new(to(1), to(2), to(3) + term.data.wall)
}

/// The angle within half a turn of `centre`.
#[inline(always)]
fn near(shape: &Angle, centre: f64) -> f64 {
    let angle = libm::atan2(shape.phase.y, shape.phase.x);
    if (centre - angle).abs() < PI { angle } else { angle + TAU * ((centre - angle) / TAU).round() }
}

/// The change of the angle over a step, by linear prediction.
#[inline(always)]
fn predicted(term: &Term<Hinge, 6>, from: &Angle, step: Stress) -> f64 {
    let moves =
        term.blocks.iter().map(|&block| (step.to[block as usize] - step.from[block as usize]).vector());
    from.gradient().into_iter().zip(moves).map(|(rate, moved)| rate.dot(moved)).sum()
}

impl Hinges {
    pub(crate) fn new(terms: Terms<Hinge, 6>) -> Self {
        Self { terms, ramp: Ramp::STILL, guide: Guide::default() }
    }

    /// Sets each edge's target, in radians, at the two ends of a ramp.
    pub fn aim(&mut self, ramp: Ramp, targets: impl Fn(usize) -> [f64; 2]) {
        self.ramp = ramp;
        for term in self.terms.all_mut().filter(|term| term.data.is_crease) {
            term.data.targets = targets(term.data.edge as usize);
        }
    }

    /// Takes each crease to be about at its target for a time, as after a leap there.
    pub(crate) fn expect(&mut self, time: f64) {
        self.terms.all_mut().for_each(|term| term.data.angle = self.ramp.at(time, term.data.targets));
    }

    /// Each crease's edge, and its target at a time.
    pub(crate) fn targets(&self, time: f64) -> impl Iterator<Item = (usize, f64)> {
        let creases = self.terms.all().filter(|term| term.data.is_crease);
        creases.map(move |term| (term.data.edge as usize, self.ramp.at(time, term.data.targets)))
    }

    /// The most that any crease is off its target, in radians, at the last accepted state.
    pub(crate) fn farthest_off(&self, time: f64) -> f64 {
        let creases = self.terms.all().filter(|term| term.data.is_crease);
        creases
            .map(|term| (self.ramp.at(time, term.data.targets) - term.data.angle).abs())
            .fold(0.0, f64::max)
    }

    /// The most that any target changes between two times.
    pub(crate) fn sweep(&self, times: [f64; 2]) -> f64 {
        let changes = self.terms.all().map(|term| times.map(|time| self.ramp.at(time, term.data.targets)));
        changes.map(|[from, to]| (to - from).abs()).fold(0.0, f64::max)
    }

    /// The share of the creases with a target that are folded against it, at the last accepted state.
    pub(crate) fn reversed(&self, time: f64) -> f64 {
        let creases = self.terms.all().filter(|term| term.data.is_crease && term.share > 0.0);
        let products = creases.map(|term| self.ramp.at(time, term.data.targets) * term.data.angle);
        let aimed = products.filter(|&product| product != 0.0);
        let (reversed, count) = aimed.fold((0.0, 0.0), |(reversed, count), product| {
            (reversed + f64::from(product < 0.0), count + 1.0)
        });
        reversed / f64::max(count, 1.0)
    }

    /// Σ angle × target / Σ target², at the last accepted state.
    pub(crate) fn progress(&self, time: f64) -> f64 {
        let creases = self.terms.all().filter(|term| term.data.is_crease && term.share > 0.0);
        let pairs = creases.map(|term| (self.ramp.at(time, term.data.targets), term.data.angle));
        pairs.clone().map(|(target, angle)| target * angle).sum::<f64>()
            / pairs.map(|(target, _)| target * target).sum::<f64>()
    }

    /// The largest target, in radians.
    pub(crate) fn farthest(&self, time: f64) -> f64 {
        self.terms.all().map(|term| self.ramp.at(time, term.data.targets).abs()).fold(0.0, f64::max)
    }

    /// Each one's edge, and its angle at the last accepted state.
    pub(crate) fn angles(&self) -> impl Iterator<Item = (usize, f64)> {
        self.terms.all().map(|term| (term.data.edge as usize, term.data.angle))
    }

    /// The angle, taken to have moved less than half a turn from the middle of its way to the target.
    #[inline(always)]
    fn angle(&self, hinge: &Hinge, shape: &Angle, time: f64) -> f64 {
        let to_go = self.ramp.at(time, hinge.targets) - hinge.angle;
        near(shape, hinge.angle + (to_go / 2.0).clamp(-FRAC_PI_2, FRAC_PI_2))
    }

    /// Twice the energy, the moment and the stiffness at an angle, with the slopes of `x`.
    #[inline(always)]
    fn law(&self, term: &Term<Hinge, 6>, mut angle: f64, At { x, time }: At) -> [f64; 3] {
        let hinge = &term.data;
        let target = self.ramp.at(time, hinge.targets);
        for i in (0..2).filter(|&i| term.blocks[4 + i] != ABSENT) {
            angle += x[term.blocks[4 + i] as usize].vector().dot(hinge.slope_rates()[i]);
        }
        let above = angle - self.guide.floor * target;
        let shut = self.guide.shut.max(target.abs());
        let (wrong, guide) = match angle - angle.clamp(-shut, shut) {
            _ if hinge.is_crease && above * target < 0.0 => (above, self.guide.stiffness[0]),
            0.0 => (0.0, 0.0),
            beyond => (beyond, self.guide.stiffness[1]),
        };
        let off = angle - target;
        [off * off + guide * wrong * wrong, off + guide * wrong, 1.0 + guide]
            .map(|value| value * hinge.stiffness)
    }

    #[inline(always)]
    fn push(part: &Part, term: &Term<Hinge, 6>, shape: &Angle, moment: f64, forces: &mut [Block]) {
        for (&block, rate) in term.blocks.iter().zip(shape.gradient()) {
            part.add(forces, block, rate * moment);
        }
        for i in (0..2).filter(|&i| term.blocks[4 + i] != ABSENT) {
            part.add(forces, term.blocks[4 + i], term.data.slope_rates()[i] * moment);
        }
    }
}

impl Energy for Hinges {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for term in self.terms.of(part) {
                    let shape = shape(term, at.x);
                    let [energy, moment, _] = self.law(term, self.angle(&term.data, &shape, at.time), at);
                    total += term.share * energy;
                    Self::push(part, term, &shape, moment, gradient);
                }
                total / 2.0
            },
        )
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        vectorised(
            #[inline(always)]
            || {
                for (term, stencil) in self.terms.stencils(part) {
                    let now = shape(term, at.x);
                    let [_, moment, stiffness] = match tangent.stress {
                        // With no moment to find, the last accepted angle says well enough whether the guide acts.
                        _ if tangent.softening == 0.0 => self.law(term, term.data.angle, at),
                        Some(step) if term.data.is_stiff => {
                            let from = shape(term, step.from);
                            let angle = self.angle(&term.data, &from, at.time) + predicted(term, &from, step);
                            self.law(term, angle, At { x: step.to, ..at })
                        }
                        _ => self.law(term, self.angle(&term.data, &now, at.time), at),
                    };
                    let ([a, b, c, d], [left, right]) = (now.gradient(), term.data.slope_rates());
                    let rates = [a, b, c, d, left, right];
                    let mut curvature = [[DMat3::ZERO; 4]; 4];
                    if tangent.softening > 0.0 {
                        now.add_curvature(moment * tangent.softening, &mut curvature);
                    }
                    if term.blocks[4..] == [ABSENT; 2] {
                        stencil.add::<4>(
                            columns,
                            #[inline(always)]
                            |i, j| outer(rates[i] * stiffness, rates[j]) + curvature[i][j],
                        );
                    } else {
                        stencil.add::<6>(
                            columns,
                            #[inline(always)]
                            |i, j| {
                                outer(rates[i] * stiffness, rates[j])
                                    + curvature.get(i).map_or(DMat3::ZERO, |row| row[j])
                            },
                        );
                    }
                }
            },
        );
    }

    fn add_excess(&self, part: &Part, step: Stress, _: f64, forces: &mut [Block]) {
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.of(part).iter().filter(|term| term.data.is_stiff) {
                    let (from, mut to) = (shape(term, step.from), shape(term, step.to));
                    to.phase = to.phase.rotate(from.phase * glam::dvec2(1.0, -1.0));
                    let change = predicted(term, &from, step);
                    Self::push(part, term, &from, term.data.stiffness * (near(&to, change) - change), forces);
                }
            },
        );
    }

    fn rewind(&mut self) {
        self.terms.all_mut().for_each(|term| term.data.angle = term.data.first_angle);
    }

    fn track(&mut self, x: &[Block]) -> bool {
        self.terms.all_mut().for_each(|term| term.data.angle = near(&shape(term, x), term.data.angle));
        false
    }
}
