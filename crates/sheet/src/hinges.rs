//! [Torsion springs](crate::torsion) at the edges of flat triangles, on the angle θ − α_left − α_right.
//!
//! A crease and the bending of a panel are both this. The α are the [plate's](crate::plate) slopes, if it has them.

use flexure_solver::{
    ABSENT, At, Block, Columns, Energy, History, Layout, Parameters, Part, Restraint, Step, Tangent, Term,
    Terms, outer, vectorised,
};
use glam::{DMat3, DVec3};

use crate::angle::Angle;
use crate::torsion::{Law, Spring, Torsion, near};

#[derive(Clone, Copy)]
pub(crate) struct Hinge {
    pub spring: Spring,
    /// Which of the slopes of each wing's triangle is at this edge.
    pub sides: [u8; 2],
    /// Whether the right triangle faces the other way, as at the join of a Möbius strip.
    pub is_reversed: bool,
    /// Whether it is inside a rigid panel, where the second order of a step would pass for a real moment.
    pub is_stiff: bool,
    /// Which wall is added to the right wing. A clamp's right wing is the edge's start.
    pub wall: u32,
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
    pub torsion: Torsion,
}

#[inline(always)]
fn shape(term: &Term<Hinge, 6>, x: &[Block], walls: &[DVec3]) -> Angle {
    let start = x[term.blocks[0] as usize];
    let to = |i: usize| (x[term.blocks[i] as usize] - start).vector();
    Angle::new(to(1), to(2), to(3) + walls[term.data.wall as usize])
}

/// The change of the angle over a step, by linear prediction.
#[inline(always)]
fn predicted(term: &Term<Hinge, 6>, from: &Angle, step: Step) -> f64 {
    let moves =
        term.blocks.iter().map(|&block| (step.to[block as usize] - step.from[block as usize]).vector());
    from.gradient().into_iter().zip(moves).map(|(rate, moved)| rate.dot(moved)).sum()
}

/// Its spring's angle, where its triangles are at this one and have the slopes of `x`.
#[inline(always)]
fn sloped(term: &Term<Hinge, 6>, mut angle: f64, x: &[Block]) -> f64 {
    for i in (0..2).filter(|&i| term.blocks[4 + i] != ABSENT) {
        angle += x[term.blocks[4 + i] as usize].vector().dot(term.data.slope_rates()[i]);
    }
    angle
}

/// Its shape, and what the law gives for that.
#[inline(always)]
pub(crate) fn evaluate(term: &Term<Hinge, 6>, law: &Law, x: &[Block]) -> (Angle, [f64; 3]) {
    let (shape, spring) = (shape(term, x, law.walls), &term.data.spring);
    (shape, law.at(spring, sloped(term, law.angle(spring, shape.phase), x)))
}

impl Hinges {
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
                let (law, mut total) = (self.torsion.law(at), 0.0);
                for term in self.terms.of(part) {
                    let (shape, [energy, moment, _]) = evaluate(term, &law, at.x);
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
                let law = self.torsion.law(at);
                for (term, stencil) in self.terms.stencils(part) {
                    let (now, spring) = (shape(term, at.x, law.walls), &term.data.spring);
                    let angle = match tangent.stress {
                        // With no moment to find, the last iterate's angle says well enough whether the guide acts.
                        _ if tangent.softening == 0.0 => {
                            sloped(term, law.angles[spring.joint as usize], at.x)
                        }
                        Some(step) if term.data.is_stiff => {
                            let from = shape(term, step.from, law.walls);
                            sloped(
                                term,
                                law.angle(spring, from.phase) + predicted(term, &from, step),
                                step.to,
                            )
                        }
                        _ => sloped(term, law.angle(spring, now.phase), at.x),
                    };
                    let [_, moment, stiffness] = law.at(spring, angle);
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
        let (step, walls) = (Step { from: at.x, to }, &at.parameters[self.torsion.walls]);
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.of(part).iter().filter(|term| term.data.is_stiff) {
                    let (from, mut to) = (shape(term, step.from, walls), shape(term, step.to, walls));
                    to.phase = to.phase.rotate(from.phase * glam::dvec2(1.0, -1.0));
                    let change = predicted(term, &from, step);
                    Self::push(
                        part,
                        term,
                        &from,
                        term.data.spring.stiffness * (near(to.phase, change) - change),
                        forces,
                    );
                }
            },
        );
    }

    fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        let (angles, walls) = (&mut history[self.torsion.angles], &parameters[self.torsion.walls]);
        vectorised(
            #[inline(always)]
            || {
                for term in self.terms.all() {
                    let angle = &mut angles[term.data.spring.joint as usize];
                    *angle = near(shape(term, x, walls).phase, *angle);
                }
            },
        );
        false
    }

    fn commit(&self, x: &[Block], parameters: &Parameters, history: &mut History) {
        let creases = self.terms.all().take_while(|_| self.torsion.yielding.is_some());
        let angle = |term: &Term<Hinge, 6>| {
            (term.data.spring, sloped(term, history[self.torsion.angles][term.data.spring.joint as usize], x))
        };
        self.torsion.commit(Vec::from_iter(creases.map(angle)).into_iter(), parameters, history);
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        let (law, targets, walls) =
            (self.torsion.law(at), &rates[self.torsion.targets], &rates[self.torsion.walls]);
        let power = |term: &Term<Hinge, 6>| {
            let (target, wall) = (targets[term.data.spring.joint as usize], walls[term.data.wall as usize]);
            (target != 0.0 || wall != DVec3::ZERO).then(|| {
                let (shape, [_, moment, _]) = evaluate(term, &law, at.x);
                moment * (shape.gradient()[3].dot(wall) - target)
            })
        };
        self.terms.all().filter_map(power).sum()
    }

    fn restraints(&self, visit: &mut dyn FnMut(u32, Restraint)) {
        let clamps = self.terms.all().filter(|term| term.data.wall != 0);
        clamps.for_each(|term| visit(term.blocks[0], Restraint::Rotation));
    }
}
