//! Moving the vertices until the demands are met (Tachi 2010; Dudte and others 2016).
//!
//! It minimises |demands|² + ε |wishes|² by Gauss–Newton steps as ε falls. The wishes then only weigh the steps, which
//! makes those Newton's on the demands alone: each is the least change that would meet them.

use flexure_geometry::Nearest;
use flexure_solver::{NormalMatrix, TooLarge, outer};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::layout::{Layout, Seat};
use super::terms::{Term, WIDEST};

/// In radians. Angles that are off by less fold to the shape with no strain that a file's digits show.
const MET: f64 = 1e-11;
const MOST_STEPS: usize = 60;
/// ε at first, when the wishes cease to pull, and at least; and its fall in a step, before and after they do.
const SOFTNESS: [f64; 3] = [0.03, 1e-5, 1e-13];
const FALL: [f64; 2] = [0.2, 0.04];
/// The ε at which ridges are held in full. Before that the cells find their shapes, and pass over what is finer than they are.
const FIRM: f64 = 1e-3;
/// What a move by one cell counts for, beside a change of 1 in an opening: along the target, for an inner vertex and for
/// one on the rim; and off it, for one behind it and for a ridge.
const ALONG: [f64; 2] = [0.3, 2.0];
const OFF: [f64; 2] = [1.0, 30.0];

/// What draws a vertex to its place: the energy (x − position)ᵀ stiffness (x − position).
#[derive(Clone, Copy)]
struct Tether {
    position: DVec3,
    stiffness: DMat3,
}

struct Problem<'a> {
    layout: &'a Layout,
    terms: &'a [Term],
    is_on_rim: Vec<bool>,
    tethers: Vec<Tether>,
    /// ε
    softness: f64,
    /// Whether the wishes pull, and not only weigh the steps.
    has_wishes: bool,
}

type Rows = Vec<(f64, [DVec3; WIDEST])>;

/// The vertices at the end, and a vertex whose demands they fail if there is one.
pub(super) fn solve(
    layout: &Layout,
    terms: &[Term],
    target: &Nearest,
) -> Result<(Vec<DVec3>, Option<u32>), TooLarge> {
    let mut matrix = NormalMatrix::new(layout.seats.len(), terms.iter().map(|term| &term.stencil[..]))?;
    let mut positions = Vec::from_iter(layout.seats.iter().map(|seat| seat.position));
    let mut is_on_rim = vec![false; positions.len()];
    for edge in layout.surface.edges.iter().filter(|edge| edge.wings.is_none()) {
        edge.ends.iter().for_each(|&end| is_on_rim[end as usize] = true);
    }
    let mut problem =
        Problem { layout, terms, is_on_rim, tethers: Vec::new(), softness: SOFTNESS[0], has_wishes: true };
    let mut rows = problem.rows(&positions);
    for step in 0..MOST_STEPS {
        if problem.worst(&rows).0 < MET {
            break;
        }
        problem.retie(&positions, target);
        match problem.step(&mut matrix, &mut positions, &mut rows) {
            Some(1.0) => {
                problem.softness =
                    (problem.softness * FALL[usize::from(!problem.has_wishes)]).max(SOFTNESS[2])
            }
            // ε waits while steps are cut short. Once it only damps them, it rises again if they are cut by much.
            Some(0.25..) => {}
            _ if problem.has_wishes => problem.softness *= FALL[0],
            _ if problem.softness > SOFTNESS[0] => break,
            _ => problem.softness /= FALL[0],
        }
        problem.has_wishes &= problem.softness > SOFTNESS[1] && step < MOST_STEPS / 2;
    }
    let (worst, vertex) = problem.worst(&rows);
    Ok((positions, (worst >= MET).then_some(vertex)))
}

impl Problem<'_> {
    fn rows(&self, positions: &[DVec3]) -> Rows {
        self.terms.par_iter().with_min_len(512).map(|term| term.residual(positions)).collect()
    }

    /// The largest residual of a demand, and its vertex.
    fn worst(&self, rows: &Rows) -> (f64, u32) {
        let demands = self.terms.iter().zip(rows).filter(|own| own.0.is_demand());
        demands
            .map(|(term, row)| (row.0.abs(), term.stencil[0]))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default()
    }

    /// Ties each vertex to its seat; and a ridge, to the level of the target where it is by now.
    fn retie(&mut self, positions: &[DVec3], target: &Nearest) {
        let tether = |((seat, &position), &is_on_rim): ((&Seat, &DVec3), &bool)| {
            let [mut off, along] = [OFF[usize::from(seat.is_ridge)], ALONG[usize::from(is_on_rim)]]
                .map(|own| (own / seat.cell).powi(2));
            let (mut own, normal) = (seat.position, outer(seat.normal, seat.normal));
            if seat.is_ridge {
                own += normal * (target.to(position).position - own);
                off *= (FIRM / self.softness).min(1.0);
            }
            Tether { position: own, stiffness: (DMat3::IDENTITY - normal) * along + normal * off }
        };
        self.tethers = self
            .layout
            .seats
            .par_iter()
            .zip(positions)
            .zip(&self.is_on_rim)
            .with_min_len(128)
            .map(tether)
            .collect();
    }

    /// What a term's square counts for in the merit.
    fn weight(&self, term: &Term) -> f64 {
        if term.is_demand() { 1.0 } else { self.softness * f64::from(self.has_wishes) }
    }

    fn merit(&self, positions: &[DVec3], rows: &Rows) -> f64 {
        let tied = self
            .tethers
            .iter()
            .zip(positions)
            .map(|(own, at)| (at - own.position).dot(own.stiffness * (at - own.position)));
        let terms = self.terms.iter().zip(rows).map(|(term, row)| self.weight(term) * row.0 * row.0);
        terms.sum::<f64>() + self.softness * f64::from(self.has_wishes) * tied.sum::<f64>()
    }

    /// −Jᵀ W r, for some residuals r.
    fn forces(&self, rows: &Rows, residual: impl Fn(usize) -> f64) -> Vec<DVec3> {
        let mut forces = vec![DVec3::ZERO; self.tethers.len()];
        for (i, (term, (_, gradient))) in self.terms.iter().zip(rows).enumerate() {
            let pull = self.weight(term) * residual(i);
            term.stencil
                .iter()
                .zip(gradient)
                .for_each(|(&vertex, own)| forces[vertex as usize] -= own * pull);
        }
        forces
    }

    /// Takes a step that lowers the merit, and gives which share of the whole one that was.
    fn step(&self, matrix: &mut NormalMatrix, positions: &mut Vec<DVec3>, rows: &mut Rows) -> Option<f64> {
        matrix.reset(|vertex| self.tethers[vertex].stiffness * self.softness);
        for (i, (term, (_, gradient))) in self.terms.iter().zip(&*rows).enumerate() {
            matrix.add(i, if term.is_demand() { 1.0 } else { self.softness }, gradient);
        }
        matrix.factorise()?;
        let mut forces = self.forces(rows, |i| rows[i].0);
        for ((force, own), at) in
            forces.iter_mut().zip(&self.tethers).zip(&*positions).filter(|_| self.has_wishes)
        {
            *force += own.stiffness * (own.position - at) * self.softness;
        }
        let (step, before) = (matrix.solve(&forces), self.merit(positions, rows));
        let rate = |i: usize| {
            self.terms[i]
                .stencil
                .iter()
                .zip(rows[i].1)
                .map(|(&vertex, own)| own.dot(step[vertex as usize]))
                .sum::<f64>()
        };
        let (share, found) = (0..7).map(|halvings| 0.5_f64.powi(halvings)).find_map(|share| {
            // The demands curve, so a second solve takes out what the first did not foresee (Transtrum and Sethna 2012).
            let mut trial = Vec::from_iter(positions.iter().zip(&step).map(|(at, step)| at + step * share));
            let reached = self.rows(&trial);
            let unforeseen = self.forces(rows, |i| reached[i].0 - rows[i].0 - share * rate(i));
            trial.iter_mut().zip(matrix.solve(&unforeseen)).for_each(|(at, correction)| *at += correction);
            let reached = self.rows(&trial);
            (self.merit(&trial, &reached) < before).then_some((share, (trial, reached)))
        })?;
        (*positions, *rows) = found;
        Some(share)
    }
}
