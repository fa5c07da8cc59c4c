//! Quadratic triangles that do not lock: the Hellan-Herrmann-Johnson shell of order 2, with Regge's interpolation of
//! its stretch (Neunteufel and Schöberl 2019, 2021).
//!
//! Each is taken as a shallow shell on the plane of its corners, so large rotations are exact. Its moments are
//! condensed away. Neighbours share only the blocks of their common side, which keeps the factor small.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`shape`] | Strains and their derivatives |
//! | [`element`] | Constants, curvature and stresses |
//! | [`creases`] | Springs between the wings of two panels, or to a wall |
//! | [`estimate`] | The error that each triangle leaves |

pub(crate) mod creases;
mod element;
pub(crate) mod estimate;
mod shape;

pub(crate) use element::Element;
use element::{BENDS, Linear, Stiffness};
use flexure_solver::{
    At, Block, Columns, Energy, History, Layout, Parameters, Part, Step, Tangent, Term, Terms, outer,
    vectorised,
};
use glam::{DMat3, DVec3};
pub(crate) use shape::sides;
use shape::{SAG, SPAN, STRETCH, Shape, Strains};

use crate::softening::Firmness;

/// A rate by all nine blocks, padded for vector registers; and how much of it the points take.
type Row = [f64; 28];
const POINTS: usize = 20;

pub(crate) struct Shell {
    terms: Terms<Stiffness, 9>,
    firmness: Firmness,
}

impl Element {
    /// At rest as its blocks are in `x`.
    pub fn resting(self, blocks: &[u32; 9], x: &[Block]) -> Self {
        Self { rest: Shape::new(blocks, self.signs, x).strains(), ..self }
    }

    /// The strain and the curvature of its middle surface.
    pub fn fields_at(&self, blocks: &[u32; 9], x: &[Block]) -> [Linear; 2] {
        self.fields(&self.strains(&Shape::new(blocks, self.signs, x)))
    }
}

#[inline(always)]
fn shape(term: &Term<Stiffness, 9>, x: &[Block]) -> Shape {
    Shape::new(&term.blocks, term.data.element.signs, x)
}

/// What takes each block to what the triangle sees of it.
#[inline(always)]
fn signs(term: &Term<Stiffness, 9>) -> [f64; 9] {
    let [a, b, c] = term.data.element.signs;
    [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, a, b, c]
}

/// The strains at the end of a step from a shape, by linear prediction.
#[inline(always)]
fn predicted(term: &Term<Stiffness, 9>, from: &Shape, step: Step) -> Strains {
    let (mut strains, mut moves) = (term.data.element.strains(from), [DVec3::ZERO; 9]);
    for ((own, block), sign) in moves.iter_mut().zip(term.blocks).zip(signs(term)) {
        *own = (step.to[block as usize] - step.from[block as usize]).vector() * sign;
    }
    from.rates(
        #[inline(always)]
        |strain, block, rate| strains[strain] += rate.dot(moves[block]),
    );
    strains
}

#[inline(always)]
fn push(part: &Part, term: &Term<Stiffness, 9>, shape: &Shape, stresses: &Strains, sums: &mut [Block]) {
    let mut forces = [DVec3::ZERO; 9];
    shape.rates(
        #[inline(always)]
        |strain, block, rate| forces[block] += rate * stresses[strain],
    );
    for ((force, block), sign) in forces.into_iter().zip(term.blocks).zip(signs(term)) {
        part.add(sums, block, force * sign);
    }
}

#[inline(always)]
fn add_multiple(sums: &mut [f64], row: &[f64], multiple: f64) {
    for (sum, own) in sums.iter_mut().zip(row) {
        *sum += own * multiple;
    }
}

/// Adds Jᵀ K J to the first `N` columns of a matrix, as far down as J has anything.
#[inline(always)]
fn add_congruent<const N: usize>(
    rates: &[Row],
    stiffness: impl Fn(usize, usize) -> f64,
    matrix: &mut [Row; 27],
) {
    let mut forces = [[0.0; N]; BENDS];
    for (i, force) in forces.iter_mut().enumerate() {
        for (j, rate) in rates.iter().enumerate() {
            let entry = stiffness(i, j);
            add_multiple(force, rate, entry);
        }
    }
    for (m, row) in matrix.iter_mut().enumerate().take(N) {
        let mut sum = [0.0; N];
        for (rate, force) in rates.iter().zip(&forces) {
            add_multiple(&mut sum, force, rate[m]);
        }
        add_multiple(row, &sum, 1.0);
    }
}

/// The lower triangle of its Hessian.
#[inline(always)]
fn hessian(term: &Term<Stiffness, 9>, x: &[Block], tangent: Tangent, stretching: f64) -> [[DMat3; 9]; 9] {
    let (own, now) = (&term.data, shape(term, x));
    let (mut rates, mut dense) = ([[0.0; 28]; 21], [[0.0; 28]; 27]);
    now.rates(
        #[inline(always)]
        |strain, block, rate| add_multiple(&mut rates[strain][3 * block..], &rate.to_array(), 1.0),
    );
    let stretches = (own.stretches * (stretching / 12.0)).to_cols_array_2d();
    let among_stretches =
        |i: usize, j: usize| stretches[i % 3][j % 3] * if i / 3 == j / 3 { 2.0 } else { 1.0 };
    add_congruent::<POINTS>(&rates[STRETCH..SAG], among_stretches, &mut dense);
    add_congruent::<28>(&rates[SAG..SPAN], |i, j| own.bends[i][j], &mut dense);

    let strains = match tangent.stress {
        Some(step) => predicted(term, &shape(term, step.from), step),
        None => own.element.strains(&now),
    };
    let mut matrix = [[DMat3::ZERO; 9]; 9];
    let stresses = match tangent.softening > 0.0 {
        true => own.stresses(&strains, stretching),
        false => own.tension(&strains, stretching),
    };
    if tangent.softening > 0.0 {
        now.add_curvature(&stresses, &mut matrix);
    }
    let tautness = Shape::tautness(&stresses);
    for (i, row) in matrix.iter_mut().enumerate() {
        for (j, entry) in row.iter_mut().enumerate().take(i + 1) {
            let column = |axis: usize| DVec3::from_slice(&dense[3 * j + axis][3 * i..]);
            let taut = tautness.get(i).map_or(0.0, |row| row[j]);
            *entry += DMat3::from_cols(column(0), column(1), column(2)) + DMat3::IDENTITY * taut;
        }
    }
    for (side, stiffness) in own.spans.into_iter().enumerate() {
        let wing = DVec3::from_slice(&rates[SPAN + side][18 + 3 * side..]);
        matrix[6 + side][6 + side] += outer(wing * stiffness, wing);
    }
    matrix
}

impl Shell {
    pub fn new(elements: impl Iterator<Item = ([u32; 9], Element)>, firmness: Firmness) -> Self {
        Self { terms: elements.map(|(blocks, element)| (blocks, element.stiffness())).collect(), firmness }
    }
}

impl Energy for Shell {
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
                let (stretching, mut total) = (self.firmness.at(at), 0.0);
                for term @ Term { data: own, .. } in self.terms.of(part) {
                    let shape = shape(term, at.x);
                    let strains = own.element.strains(&shape);
                    let stresses = own.stresses(&strains, stretching(&own.element.stretching));
                    total += term.share * strains.iter().zip(stresses).map(|(a, b)| a * b).sum::<f64>();
                    push(part, term, &shape, &stresses, gradient);
                }
                total / 2.0
            },
        )
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        vectorised(
            #[inline(always)]
            || {
                let stretching = self.firmness.at(at);
                for (term, stencil) in self.terms.stencils(part) {
                    let matrix = hessian(term, at.x, tangent, stretching(&term.data.element.stretching));
                    let signs = signs(term);
                    stencil.add::<9>(
                        columns,
                        #[inline(always)]
                        |i, j| matrix[i][j] * (signs[i] * signs[j]),
                    );
                }
            },
        );
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        vectorised(
            #[inline(always)]
            || {
                let stretching = self.firmness.at(at);
                for term @ Term { data: own, .. } in self.terms.of(part) {
                    let (from, mut excess) = (shape(term, at.x), own.element.strains(&shape(term, to)));
                    let linear = predicted(term, &from, Step { from: at.x, to });
                    excess.iter_mut().zip(linear).for_each(|(own, linear)| *own -= linear);
                    push(
                        part,
                        term,
                        &from,
                        &own.stresses(&excess, stretching(&own.element.stretching)),
                        forces,
                    );
                }
            },
        );
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        let strain = |term @ Term { data: own, .. }: &Term<Stiffness, 9>| {
            (own.element.stretching, own.mean_strain(&own.element.strains(&shape(term, x))).length())
        };
        self.firmness.follow(self.terms.all().map(strain), parameters, history)
    }
}
