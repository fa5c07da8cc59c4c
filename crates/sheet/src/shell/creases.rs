//! [Torsion springs](crate::torsion) between the wings of two quadratic triangles, or from a wing to a wall.
//!
//! The fold angle is linear along a side. Its mean is the angle between the wings, and their lean along the side
//! gives its slope. Each half of the side has a spring of its own, at its Gauss point.

use flexure_solver::{
    ABSENT, At, Block, Columns, Energy, History, Layout, Parameters, Part, Restraint, Step, Tangent, Term,
    Terms, outer, vectorised,
};
use glam::{DMat3, DVec3};

use super::shape::add_pair;
use crate::angle::Angle;
use crate::torsion::{Law, Spring, Torsion, near};

/// The Gauss points of a line from −1 to 1.
const GAUSS: [f64; 2] = [-0.577_350_269_189_625_8, 0.577_350_269_189_625_8];

#[derive(Clone, Copy)]
pub(crate) struct Crease {
    /// From the side's start.
    pub springs: [Spring; 2],
    /// What each wing times the chord adds to the angle at the side's end.
    pub leans: [f64; 2],
    /// Which wall stands in for the right panel.
    pub wall: u32,
}

/// On the side's ends and the two wings. A clamp has no right one.
pub(crate) type Joint = Term<Crease, 4>;

pub(crate) struct Creases {
    pub terms: Terms<Crease, 4>,
    pub torsion: Torsion,
}

pub(crate) struct Fold {
    pub angle: Angle,
    chord: DVec3,
    /// The wings' sum by their `leans`.
    leaning: DVec3,
}

impl Fold {
    #[inline(always)]
    pub fn new(Term { blocks, data, .. }: &Joint, x: &[Block], walls: &[DVec3]) -> Self {
        let at = |i: usize| x.get(blocks[i] as usize).map_or(DVec3::ZERO, |block| block.vector());
        let (chord, left, right) = (at(1) - at(0), at(2), at(3));
        // A panel lies against its wing.
        let angle = Angle::new(chord, -left, walls[data.wall as usize] - right);
        Self { angle, chord, leaning: left * data.leans[0] + right * data.leans[1] }
    }

    /// At its two springs, for a `mean`.
    #[inline(always)]
    pub fn angles(&self, mean: f64) -> [f64; 2] {
        GAUSS.map(|point| mean + point * self.leaning.dot(self.chord))
    }

    /// Of those, by each block.
    #[inline(always)]
    fn rates(&self, crease: &Crease) -> [[DVec3; 4]; 2] {
        let [_, end, left, right] = self.angle.gradient();
        GAUSS.map(|point| {
            let (end, chord) = (end + self.leaning * point, self.chord * point);
            [-end, end, chord * crease.leans[0] - left, chord * crease.leans[1] - right]
        })
    }

    #[inline(always)]
    fn present_angles(&self, crease: &Crease, law: &Law) -> [f64; 2] {
        self.angles(law.angle(&crease.springs[0], self.angle.phase))
    }

    /// What the law gives for each spring.
    #[inline(always)]
    pub fn evaluate(&self, crease: &Crease, law: &Law) -> [[f64; 3]; 2] {
        let angles = self.present_angles(crease, law);
        [law.at(&crease.springs[0], angles[0]), law.at(&crease.springs[1], angles[1])]
    }

    /// The angles at the end of a step from here, by linear prediction.
    #[inline(always)]
    fn predicted(&self, term: &Joint, law: &Law, step: Step) -> [f64; 2] {
        let mut angles = self.present_angles(&term.data, law);
        for (angle, rates) in angles.iter_mut().zip(self.rates(&term.data)) {
            for (block, rate) in term.blocks.into_iter().zip(rates).filter(|own| own.0 != ABSENT) {
                *angle += rate.dot((step.to[block as usize] - step.from[block as usize]).vector());
            }
        }
        angles
    }

    #[inline(always)]
    fn push(&self, part: &Part, term: &Joint, moments: [f64; 2], forces: &mut [Block]) {
        let [first, second] = self.rates(&term.data);
        for i in (0..4).filter(|&i| term.blocks[i] != ABSENT) {
            part.add(forces, term.blocks[i], first[i] * moments[0] + second[i] * moments[1]);
        }
    }

    /// The lower triangle of the angles' second derivatives, times their moments.
    #[inline(always)]
    fn curvature(&self, crease: &Crease, moments: [f64; 2]) -> [[DMat3; 4]; 4] {
        let [mut own, mut matrix] = [[[DMat3::ZERO; 4]; 4]; 2];
        self.angle.add_curvature(moments[0] + moments[1], &mut own);
        let twist = GAUSS[0] * moments[0] + GAUSS[1] * moments[1];
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            add_pair(&mut matrix, end, end, own[1][1] / 2.0);
            for wing in [2, 3] {
                let entry = DMat3::IDENTITY * (twist * crease.leans[wing - 2]) - own[wing][1];
                matrix[wing][end] = entry * sign;
            }
        }
        (matrix[1][0], matrix[2][2], matrix[3][3]) = (-own[1][1], own[2][2], own[3][3]);
        matrix
    }
}

impl Energy for Creases {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        self.terms.couplings(visit);
    }

    fn arrange(&mut self, layout: &Layout) {
        self.terms.arrange(layout);
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        let (law, mut total) = (self.torsion.law(at), 0.0);
        for term in self.terms.of(part) {
            let fold = Fold::new(term, at.x, law.walls);
            let [first, second] = fold.evaluate(&term.data, &law);
            total += term.share * (first[0] + second[0]);
            fold.push(part, term, [first[1], second[1]], gradient);
        }
        total / 2.0
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        vectorised(
            #[inline(always)]
            || {
                let law = self.torsion.law(at);
                for (term @ Term { data: crease, .. }, stencil) in self.terms.stencils(part) {
                    let now = Fold::new(term, at.x, law.walls);
                    let mut laws = now.evaluate(crease, &law);
                    if let Some(step) = tangent.stress {
                        let angles = Fold::new(term, step.from, law.walls).predicted(term, &law, step);
                        (0..2).for_each(|i| laws[i][1] = law.at(&crease.springs[i], angles[i])[1]);
                    }
                    let curvature = now.curvature(crease, laws.map(|own| own[1] * tangent.softening));
                    let [first, second] = now.rates(crease);
                    stencil.add::<4>(columns, |i, j| {
                        outer(first[i] * laws[0][2], first[j])
                            + outer(second[i] * laws[1][2], second[j])
                            + curvature[i][j]
                    });
                }
            },
        );
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        let law = self.torsion.law(at);
        for term in self.terms.of(part) {
            let [from, reached] = [at.x, to].map(|x| Fold::new(term, x, law.walls));
            let linear = from.predicted(term, &law, Step { from: at.x, to });
            let (angles, laws) =
                (reached.angles(near(reached.angle.phase, linear[0])), from.evaluate(&term.data, &law));
            from.push(part, term, [0, 1].map(|i| laws[i][2] * (angles[i] - linear[i])), forces);
        }
    }

    fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        let (angles, walls) = (&mut history[self.torsion.angles], &parameters[self.torsion.walls]);
        for term in self.terms.all() {
            let (fold, joints) = (Fold::new(term, x, walls), term.data.springs.map(|own| own.joint as usize));
            [angles[joints[0]], angles[joints[1]]] = fold.angles(near(fold.angle.phase, angles[joints[0]]));
        }
        false
    }

    fn commit(&self, _: &[Block], parameters: &Parameters, history: &mut History) {
        let springs =
            self.terms.all().take_while(|_| self.torsion.yielding.is_some()).flat_map(|own| own.data.springs);
        let angles =
            Vec::from_iter(springs.map(|own| (own, history[self.torsion.angles][own.joint as usize])));
        self.torsion.commit(angles.into_iter(), parameters, history);
    }

    fn power(&self, at: At, rates: &Parameters) -> f64 {
        let (law, targets, walls) =
            (self.torsion.law(at), &rates[self.torsion.targets], &rates[self.torsion.walls]);
        let power = |term @ Term { data: crease, .. }: &Joint| {
            let fold = Fold::new(term, at.x, law.walls);
            let turning = fold.angle.gradient()[3].dot(walls[crease.wall as usize]);
            let springs = fold.evaluate(crease, &law).into_iter().zip(crease.springs);
            springs
                .map(|([_, moment, _], spring)| moment * (turning - targets[spring.joint as usize]))
                .sum::<f64>()
        };
        self.terms.all().map(power).sum()
    }

    fn restraints(&self, visit: &mut dyn FnMut(u32, Restraint)) {
        let clamps = self.terms.all().filter(|term| term.data.wall != 0);
        clamps.for_each(|term| visit(term.blocks[0], Restraint::Rotation));
    }
}
