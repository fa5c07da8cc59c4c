//! Torsion springs at edges: E = k (θ − α_left − α_right − target)² / 2.
//!
//! A crease and the bending of a panel are both this. The α are the [plate's](crate::plate) slopes, if it has them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use flexure_solver::{
    ABSENT, At, Block, Columns, Energy, History, Layout, Memory, Parameter, Parameters, Part, Restraint,
    Step, Tangent, Term, Terms, outer, vectorised,
};
use glam::{DMat3, DVec3};

use crate::angle::Angle;
use crate::guide::Guide;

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
pub(crate) struct Hinges {
    /// On the edge's ends, its wings, and their triangles' slopes.
    pub terms: Terms<Hinge, 6>,
    /// As in [`Fields`](crate::Fields).
    pub targets: Parameter<f64>,
    pub angles: Memory<f64>,
    pub guide: Parameter<Guide>,
}

/// The law of the hinges, under the numbers of one state.
#[derive(Clone, Copy)]
struct Law<'a> {
    targets: &'a [f64],
    angles: &'a [f64],
    guide: Guide,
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
fn predicted(term: &Term<Hinge, 6>, from: &Angle, step: Step) -> f64 {
    let moves =
        term.blocks.iter().map(|&block| (step.to[block as usize] - step.from[block as usize]).vector());
    from.gradient().into_iter().zip(moves).map(|(rate, moved)| rate.dot(moved)).sum()
}

impl Law<'_> {
    /// The angle, taken to have moved less than half a turn from the middle of its way to the target.
    #[inline(always)]
    fn angle(&self, hinge: &Hinge, shape: &Angle) -> f64 {
        let (last, target) = (self.angles[hinge.edge as usize], self.targets[hinge.edge as usize]);
        near(shape, last + ((target - last) / 2.0).clamp(-FRAC_PI_2, FRAC_PI_2))
    }

    /// Twice the energy, the moment and the stiffness at an angle, with the slopes of `x`.
    #[inline(always)]
    fn at(&self, term: &Term<Hinge, 6>, mut angle: f64, x: &[Block]) -> [f64; 3] {
        let (hinge, target) = (&term.data, self.targets[term.data.edge as usize]);
        for i in (0..2).filter(|&i| term.blocks[4 + i] != ABSENT) {
            angle += x[term.blocks[4 + i] as usize].vector().dot(hinge.slope_rates()[i]);
        }
        let (off, (past, guide)) = (angle - target, self.guide.overstep(angle, target, hinge.is_crease));
        [off * off + guide * past * past, off + guide * past, 1.0 + guide]
            .map(|value| value * hinge.stiffness)
    }
}

impl Hinges {
    fn law<'a>(&self, at: At<'a>) -> Law<'a> {
        Law {
            targets: &at.parameters[self.targets],
            angles: &at.history[self.angles],
            guide: at.parameters[self.guide][0],
        }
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
                let (law, mut total) = (self.law(at), 0.0);
                for term in self.terms.of(part) {
                    let shape = shape(term, at.x);
                    let [energy, moment, _] = law.at(term, law.angle(&term.data, &shape), at.x);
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
                let law = self.law(at);
                for (term, stencil) in self.terms.stencils(part) {
                    let now = shape(term, at.x);
                    let [_, moment, stiffness] = match tangent.stress {
                        // With no moment to find, the last iterate's angle says well enough whether the guide acts.
                        _ if tangent.softening == 0.0 => {
                            law.at(term, law.angles[term.data.edge as usize], at.x)
                        }
                        Some(step) if term.data.is_stiff => {
                            let from = shape(term, step.from);
                            let angle = law.angle(&term.data, &from) + predicted(term, &from, step);
                            law.at(term, angle, step.to)
                        }
                        _ => law.at(term, law.angle(&term.data, &now), at.x),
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

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let step = Step { from: at.x, to };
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

    fn follow(&self, x: &[Block], _: &Parameters, history: &mut History) -> bool {
        let angles = &mut history[self.angles];
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.all() {
                    let angle = &mut angles[term.data.edge as usize];
                    *angle = near(&shape(term, x), *angle);
                }
            },
        );
        false
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        let (law, rates) = (self.law(at), &rates[self.targets]);
        let moment = |term: &Term<Hinge, 6>| law.at(term, law.angle(&term.data, &shape(term, at.x)), at.x)[1];
        let rates = self.terms.all().map(|term| (term, rates[term.data.edge as usize]));
        rates.filter(|&(_, rate)| rate != 0.0).map(|(term, rate)| -moment(term) * rate).sum()
    }

    fn restraints(&self, visit: &mut dyn FnMut(u32, Restraint)) {
        let clamps = self.terms.all().filter(|term| term.data.wall != DVec3::ZERO);
        clamps.for_each(|term| visit(term.blocks[0], Restraint::Rotation));
    }
}
