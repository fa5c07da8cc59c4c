//! Points that are tied elastically to a frame of axes, which moves and turns with them: the corotational method.
//!
//! With the frame at c and turned by R, a point that started at X from there is strained by u = Rᵀ (x − c) − X, and
//! E = uᵀ K u / 2. The frame is an unknown like any other. Part of K holds it to the points' mean motion, so no polar
//! decomposition has to be differentiated.

use std::sync::Arc;

use flexure_frame::Node;
use flexure_solver::{
    At, Block, Columns, Energy, Layout, Part, Slot, Step, Tangent, crossing, outer, vectorised,
};
use glam::{DMat3, DVec3};
use smallvec::{SmallVec, smallvec};

/// One for each point of a tie. Only the widest grips need the heap.
type Vectors = SmallVec<[DVec3; 64]>;

/// One such set of points.
pub(crate) struct Tie {
    /// Nodes of the solid.
    pub points: Vec<u32>,
    /// Where those are at rest, and where the frame is.
    pub rest: Vec<DVec3>,
    pub centre: DVec3,
    /// K, row by row.
    pub stiffness: Vec<DMat3>,
    /// Of what turns with the frame, in kg·m².
    pub inertia: DMat3,
}

struct Term {
    tie: Arc<Tie>,
    /// Of its points, and then of the frame's position and rotation.
    blocks: Vec<u32>,
    orientation: u32,
    /// For each of those blocks, its slot with each before it.
    slots: Vec<Slot>,
}

/// A solid's elements and grips, as an energy.
pub struct Ties {
    terms: Vec<Term>,
    /// For each part, the terms that it evaluates, each with the share of its energy that it counts.
    parts: Vec<Vec<(usize, f64)>>,
    is_linear: bool,
}

/// A term in one state, in its frame's axes.
struct Local {
    turn: DMat3,
    /// From the frame to each point.
    arms: Vectors,
    strains: Vectors,
}

impl Ties {
    /// Each has the blocks of its frame. `first` is the block of the solid's first node, and the rest follow that.
    pub(crate) fn new(ties: impl Iterator<Item = (Arc<Tie>, Node)>, first: u32, is_linear: bool) -> Self {
        let term = |(tie, frame): (Arc<Tie>, Node)| {
            let blocks = tie
                .points
                .iter()
                .map(|point| first + point)
                .chain([frame.position, frame.rotation])
                .collect();
            Term { tie, blocks, orientation: 0, slots: Vec::new() }
        };
        Self { terms: ties.map(term).collect(), parts: Vec::new(), is_linear }
    }
}

impl Term {
    /// Its points, and its frame's position and summed turn.
    #[inline(always)]
    fn read<'a>(&'a self, x: &'a [Block]) -> (impl Iterator<Item = DVec3>, [DVec3; 2]) {
        let (points, frame) = self.blocks.split_at(self.tie.points.len());
        (
            points.iter().map(|&block| x[block as usize].vector()),
            [0, 1].map(|i| x[frame[i] as usize].vector()),
        )
    }

    #[inline(always)]
    fn local(&self, x: &[Block], is_linear: bool) -> Local {
        let ((points, [centre, turned]), rest) =
            (self.read(x), self.tie.rest.iter().map(|own| own - self.tie.centre));
        if is_linear {
            let strains = points
                .zip(rest.clone())
                .map(|(point, rest)| point - centre - rest - turned.cross(rest))
                .collect();
            return Local { turn: DMat3::IDENTITY, arms: rest.collect(), strains };
        }
        let turn = DMat3::from_quat(x[self.orientation as usize].orientation());
        let arms = Vectors::from_iter(points.map(|point| turn.transpose_mul_vec3(point - centre)));
        Local { turn, strains: arms.iter().zip(rest).map(|(arm, rest)| arm - rest).collect(), arms }
    }

    /// The strains at the end of a step, by linear extrapolation from its start, which is `local`.
    #[inline(always)]
    fn predicted(&self, local: &Local, step: Step) -> Vectors {
        let ((from, [centre, turned]), (to, [later, further])) = (self.read(step.from), self.read(step.to));
        let (moved, spin) = (later - centre, local.turn.transpose_mul_vec3(further - turned));
        let changes = from
            .zip(to)
            .zip(&local.arms)
            .map(|((from, to), arm)| local.turn.transpose_mul_vec3(to - from - moved) + arm.cross(spin));
        changes.zip(&local.strains).map(|(change, strain)| strain + change).collect()
    }

    /// K u.
    #[inline(always)]
    fn forces(&self, strains: &[DVec3]) -> Vectors {
        let mut forces: Vectors = smallvec![DVec3::ZERO; strains.len()];
        for (force, row) in forces.iter_mut().zip(self.tie.stiffness.chunks_exact(strains.len())) {
            for (own, &strain) in row.iter().zip(strains) {
                *force += own * strain;
            }
        }
        forces
    }

    #[inline(always)]
    fn scatter(&self, part: &Part, share: &mut [Block], local: &Local, forces: &[DVec3]) {
        let of_frame = [
            -forces.iter().sum::<DVec3>(),
            forces.iter().zip(&local.arms).map(|(force, &arm)| force.cross(arm)).sum(),
        ];
        self.blocks
            .iter()
            .zip(forces.iter().chain(&of_frame))
            .for_each(|(&block, &own)| part.add(share, block, local.turn * own));
    }

    /// Adds an entry of its Hessian, in the frame's axes, if the part has that.
    #[inline(always)]
    fn add(
        &self,
        columns: &mut Columns<DMat3>,
        part: &Part,
        local: &Local,
        [i, j]: [usize; 2],
        entry: DMat3,
    ) {
        let (row, column) = (self.blocks[i], self.blocks[j]);
        if part.blocks.contains(&(row.min(column) as usize)) {
            let entry = local.turn * entry * local.turn.transpose();
            match i == j {
                true => columns.add_diagonal(row, entry),
                false => columns.add(
                    self.slots[i * (i - 1) / 2 + j],
                    if row > column { entry } else { entry.transpose() },
                ),
            }
        }
    }

    /// With the `forces` that stress gives.
    #[inline(always)]
    fn add_hessian(&self, part: &Part, local: &Local, forces: &[DVec3], columns: &mut Columns<DMat3>) {
        let count = forces.len();
        // A move of the frame strains each point by minus itself, and a turn θ by arm × θ.
        let [mut moving, mut mixed, mut turning] = [DMat3::ZERO; 3];
        for (i, row) in self.tie.stiffness.chunks_exact(count).enumerate() {
            let (mut by_move, mut by_turn, arm, force) = (DMat3::ZERO, DMat3::ZERO, local.arms[i], forces[i]);
            for (own, a) in row.iter().zip(&local.arms) {
                by_move -= *own;
                by_turn += DMat3::from_cols(
                    own.y_axis * a.z - own.z_axis * a.y,
                    own.z_axis * a.x - own.x_axis * a.z,
                    own.x_axis * a.y - own.y_axis * a.x,
                );
            }
            turning += (outer(force, arm) + outer(arm, force)) / 2.0
                - DMat3::IDENTITY * force.dot(arm)
                - crossing(arm) * by_turn;
            by_turn -= crossing(force);
            (moving, mixed) = (moving - by_move, mixed - by_turn);
            for (j, &entry) in row[..=i].iter().enumerate() {
                self.add(columns, part, local, [i, j], entry);
            }
            self.add(columns, part, local, [count, i], by_move.transpose());
            self.add(columns, part, local, [count + 1, i], by_turn.transpose());
        }
        self.add(columns, part, local, [count, count], moving);
        self.add(columns, part, local, [count + 1, count], mixed.transpose());
        self.add(columns, part, local, [count + 1, count + 1], turning);
    }
}

impl Energy for Ties {
    fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        // Neighbours share most of their pairs, and the ordering is slower for each that it is given twice.
        let pairs = self.terms.iter().flat_map(|Term { blocks, .. }| {
            blocks.iter().enumerate().flat_map(|(i, &a)| {
                blocks[..i].iter().map(move |&b| u64::from(a.max(b)) << 32 | u64::from(a.min(b)))
            })
        });
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().for_each(|pair| visit((pair >> 32) as u32, pair as u32));
    }

    fn arrange(&mut self, layout: &Layout) {
        self.parts = vec![Vec::new(); layout.parts.len()];
        for (nth, Term { blocks, orientation, slots, .. }) in self.terms.iter_mut().enumerate() {
            blocks.iter_mut().for_each(|block| *block = layout.places[*block as usize]);
            *orientation = layout.orientation(blocks[blocks.len() - 1]);
            for (i, &a) in blocks.iter().enumerate() {
                slots.extend(blocks[..i].iter().map(|&b| layout.pattern.slot(a, b)));
            }
            let mut parts =
                Vec::from_iter(blocks.iter().flat_map(|&block| layout.evaluators([block]).last()));
            parts.sort_unstable();
            parts.dedup();
            parts
                .into_iter()
                .enumerate()
                .for_each(|(i, part)| self.parts[part].push((nth, f64::from(i == 0))));
        }
    }

    fn add_gradient(&self, part: &Part, at: At, gradient: &mut [Block]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for &(term, share) in &self.parts[part.index] {
                    let (term, local) = (&self.terms[term], self.terms[term].local(at.x, self.is_linear));
                    let forces = term.forces(&local.strains);
                    term.scatter(part, gradient, &local, &forces);
                    total += share
                        * forces
                            .iter()
                            .zip(&local.strains)
                            .map(|(force, &strain)| force.dot(strain))
                            .sum::<f64>()
                        / 2.0;
                }
                total
            },
        )
    }

    fn add_hessian(&self, part: &Part, at: At, tangent: Tangent, columns: &mut Columns<DMat3>) {
        let softening = if self.is_linear { 0.0 } else { tangent.softening };
        vectorised(
            #[inline(always)]
            || {
                for term in self.parts[part.index].iter().map(|own| &self.terms[own.0]) {
                    let local = term.local(at.x, self.is_linear);
                    let predicted = tangent
                        .stress
                        .map(|step| term.predicted(&term.local(step.from, self.is_linear), step));
                    let mut forces = term.forces(predicted.as_ref().unwrap_or(&local.strains));
                    forces.iter_mut().for_each(|force| *force *= softening);
                    term.add_hessian(part, &local, &forces, columns);
                }
            },
        );
    }

    fn add_excess(&self, part: &Part, at: At, to: &[Block], forces: &mut [Block]) {
        for term in self.parts[part.index].iter().map(|own| &self.terms[own.0]) {
            let [from, mut reached] = [at.x, to].map(|x| term.local(x, self.is_linear));
            reached
                .strains
                .iter_mut()
                .zip(term.predicted(&from, Step { from: at.x, to }))
                .for_each(|(own, predicted)| *own -= predicted);
            term.scatter(part, forces, &from, &term.forces(&reached.strains));
        }
    }

    fn add_mass(&self, part: &Part, columns: &mut Columns<DMat3>) {
        for Term { tie, blocks, .. } in self.parts[part.index].iter().map(|own| &self.terms[own.0]) {
            columns.add_diagonal(blocks[blocks.len() - 1], tie.inertia);
        }
    }

    fn is_costly(&self) -> bool {
        true
    }
}

#[test]
fn a_tie_has_its_derivatives() {
    use flexure_solver::{Assembly, Kind, System, Unknown, derivative_errors};
    let (mut random, mut assembly) = (fastrand::Rng::with_seed(1), Assembly::default());
    let mut point = || DVec3::new(random.f64(), random.f64(), random.f64());
    let (rest, rates) = (vec![point(), point(), point()], [point(), point(), point()]);
    let stiffness =
        (0..9).map(|i| outer(rates[i / 3], rates[i % 3]) + DMat3::IDENTITY * f64::from(i % 4 == 0)).collect();
    let tie = Arc::new(Tie { points: vec![0, 1, 2], rest, centre: point(), stiffness, inertia: DMat3::ZERO });
    for kind in [Kind::Position, Kind::Position, Kind::Position, Kind::Position, Kind::Turn] {
        assembly.block(Unknown { start: point(), mass: 1.0, kind, held: glam::BVec3::FALSE });
    }
    assembly.add(Ties::new([(tie, Node { position: 3, rotation: 4 })].into_iter(), 0, false));
    let errors = derivative_errors(System::new(assembly), None, None);
    assert!(errors[0] < 1e-7 && errors[1] < 1e-7, "{errors:?}");
}
