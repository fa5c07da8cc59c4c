//! The function that a solve works on, and a point at which it has been evaluated.

use std::sync::Arc;

use glam::DMat3;

use crate::block::Block;
use crate::contact::{Contact, ContactState};
use crate::drive::Drive;
use crate::energy::{At, Step, Tangent};
use crate::parallel::vectorised;
use crate::sparse::Matrix;
use crate::state::State;
use crate::store::{History, Parameters};
use crate::system::System;
use crate::terms::ABSENT;

/// A short time step moves so little that any answer is within tolerance, even one that ignores the forces. So the
/// error must also be below this share of what the energies contribute to the step.
const SHARE_OF_STEP: f64 = 2e-3;

/// G(x) = `inertia` |x − `target`|²_M / 2 − `forces` · (x − `target`) + the system's energies, and contact's if the
/// solve is guarded. It is workspace: each solve [resumes](Self::resume) it from the last accepted state.
pub(crate) struct Objective {
    pub system: Arc<System>,
    /// Where the blocks would go if no energy acted. Held axes are where their supports put them.
    pub target: Vec<Block>,
    /// 1 / h², for a time step of h seconds.
    pub inertia: f64,
    /// The loads on all blocks, or empty for none.
    pub forces: Vec<Block>,
    pub time: f64,
    pub parameters: Parameters,
    /// The solve's own copy, which follows its iterates.
    pub history: History,
    pub contact: Option<Box<dyn Contact>>,
    is_guarded: bool,
}

pub(crate) struct Point {
    /// All blocks.
    pub x: Vec<Block>,
    /// Of the free blocks, and zero on held axes.
    pub gradient: Vec<Block>,
    pub value: f64,
    /// The share of the value that is elastic energy.
    pub elastic: f64,
}

impl Point {
    pub fn new(system: &System) -> Self {
        Self {
            x: system.start.x.clone(),
            gradient: vec![Block::ZERO; system.free()],
            value: 0.0,
            elastic: 0.0,
        }
    }
}

/// The larger of two numbers, or NaN if either is: a NaN must never pass for a small error.
#[inline(always)]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a >= b || a.is_nan() { a } else { b }
}

impl Objective {
    /// Also gives the state at the start, under a drive.
    pub fn new(system: System, contact: Option<Box<dyn Contact>>, drive: &dyn Drive) -> (Self, State) {
        let (mut state, mut point) = (system.start.clone(), Point::new(&system));
        drive.parameters(0.0, &mut state.parameters);
        system.follow(&state.x, &state.parameters, &mut state.history);
        let mut objective = Self {
            target: state.x.clone(),
            inertia: 0.0,
            forces: vec![Block::ZERO; system.blocks()],
            time: 0.0,
            parameters: state.parameters.clone(),
            history: state.history.clone(),
            contact: None,
            is_guarded: false,
            system: Arc::new(system),
        };
        objective.evaluate(&mut point);
        state.elastic_energy = point.elastic;
        objective.set_contact(contact);
        objective.find_contact(&mut state);
        (objective, state)
    }

    pub fn set_contact(&mut self, contact: Option<Box<dyn Contact>>) {
        self.contact = contact;
        self.contact.iter_mut().for_each(|contact| contact.arrange(&self.system.layout()));
    }

    /// Finds what touches in a state that no solve reached.
    pub fn find_contact(&mut self, state: &mut State) {
        if let Some(contact) = &mut self.contact {
            contact.begin(&state.x, &state.contact);
            state.contact = contact.state(&state.x);
        }
    }

    /// Begins a solve from a state. It ignores contact, unless it is then [guarded](Self::guard).
    pub fn resume(&mut self, state: &State) {
        self.parameters.copy_from(&state.parameters);
        self.history.copy_from(&state.history);
        (self.time, self.is_guarded) = (state.time, false);
    }

    /// Makes the solve that begins at a state heed contact.
    pub fn guard(&mut self, state: &State) {
        self.is_guarded = true;
        self.contact.iter_mut().for_each(|contact| contact.begin(&state.x, &state.contact));
    }

    /// Takes the loads and the parameters at a time, and puts the held axes of `x` where the supports are then.
    pub fn drive_to(&mut self, drive: &dyn Drive, time: f64, x: &mut [Block]) {
        self.time = time;
        drive.parameters(time, &mut self.parameters);
        self.system.gather_forces(drive, time, &mut self.forces);
        self.system.place_supports(drive, time, x);
    }

    /// Brings the history up to an iterate, which is evaluated.
    pub fn follow(&mut self, point: &mut Point) {
        if self.system.follow(&point.x, &self.parameters, &mut self.history) {
            self.evaluate(point);
        }
    }

    /// Makes a state of the iterate that a solve ended at.
    pub fn store(&self, point: &Point, state: &mut State) {
        state.x.copy_from_slice(&point.x);
        state.parameters.copy_from(&self.parameters);
        state.history.copy_from(&self.history);
        self.system
            .energies
            .iter()
            .for_each(|own| own.commit(&point.x, &self.parameters, &mut state.history));
        let apart = || ContactState { barrier: state.contact.barrier, ..ContactState::default() };
        state.contact = self.contact().map_or_else(apart, |contact| contact.state(&point.x));
        (state.time, state.elastic_energy) = (self.time, point.elastic);
    }

    /// If the solve is guarded.
    pub fn contact(&self) -> Option<&dyn Contact> {
        self.contact.as_deref().filter(|_| self.is_guarded)
    }

    pub fn contact_mut(&mut self) -> Option<&mut Box<dyn Contact>> {
        self.contact.as_mut().filter(|_| self.is_guarded)
    }

    /// Whether an unguarded step touches nothing.
    pub fn is_clear(&mut self, from: &[Block], to: &[Block]) -> bool {
        self.contact.as_mut().is_none_or(|contact| contact.is_clear(Step { from, to }))
    }

    pub fn at<'a>(&'a self, x: &'a [Block]) -> At<'a> {
        At { x, parameters: &self.parameters, history: &self.history }
    }

    /// Fills in the value and gradient at `point.x`.
    pub fn evaluate(&self, point: &mut Point) {
        crate::interrupt::poll();
        let (system, x) = (&*self.system, &point.x[..]);
        let sums = system.parts.fold(
            &mut point.gradient[..],
            |part, gradient| {
                let blocks = part.blocks.clone();
                let offsets = x[blocks.clone()].iter().zip(&self.target[blocks.clone()]);
                let inputs = offsets.zip(&system.masses[blocks.clone()]);
                let twice_inertial = vectorised(
                    #[inline(always)]
                    || {
                        let mut sum = Block::ZERO;
                        for (gradient, ((&x, &target), mass)) in gradient.iter_mut().zip(inputs) {
                            let offset = x - target;
                            *gradient = offset * (self.inertia * mass);
                            sum += *gradient * offset;
                        }
                        sum.sum()
                    },
                );
                let [elastic, loads] = [system.elastic(), system.loads()].map(|energies| {
                    energies.iter().map(|energy| energy.add_gradient(part, self.at(x), gradient)).sum::<f64>()
                });
                let mut work = Block::ZERO;
                for ((gradient, i), &force) in
                    gradient.iter_mut().zip(blocks.clone()).zip(self.forces.iter().skip(blocks.start))
                {
                    *gradient -= force;
                    work += force * (x[i] - self.target[i]);
                }
                if let Some(axes) = &system.free_axes {
                    gradient
                        .iter_mut()
                        .zip(&axes[blocks])
                        .for_each(|(gradient, &axes)| *gradient = *gradient * axes);
                }
                (twice_inertial / 2.0 - work.sum() + elastic + loads, elastic)
            },
            |a, b| (a.0 + b.0, a.1 + b.1),
        );
        (point.value, point.elastic) = sums;
        if let Some(contact) = self.contact() {
            point.value += contact.add_gradient(x, &mut point.gradient);
            system.clear_held(&mut point.gradient);
        }
    }

    /// Assembles the Hessian with `damping` times the masses, and with held axes cut loose.
    pub fn assemble_hessian(&self, damping: f64, x: &[Block], tangent: Tangent, matrix: &mut Matrix<DMat3>) {
        let system = &self.system;
        system.assemble(self.inertia + damping, matrix, |energy, part, columns| {
            energy.add_hessian(part, self.at(x), tangent, columns)
        });
        matrix.loose.clear();
        matrix.dense = system.energies.iter().find_map(|energy| energy.dense_term(self.at(x)));
        if let Some((_, rate)) = &mut matrix.dense {
            rate.truncate(system.free());
            system.clear_held(rate);
        }
        let is_stored = |row: u32, column: u32| column <= row && (row as usize) < system.free();
        self.contact_entries((x, tangent), is_stored, |row, column, entry| {
            matrix.add_anywhere(&system.pattern, [row, column], entry)
        });
        if let Some(axes) = &system.free_axes {
            matrix.decouple(&system.pattern, |block| axes[block].vector());
        }
    }

    /// Visits the entries of contact's Hessian whose row and column are `wanted`.
    pub fn contact_entries(
        &self,
        (x, tangent): (&[Block], Tangent),
        wanted: impl Fn(u32, u32) -> bool,
        mut visit: impl FnMut(u32, u32, DMat3),
    ) {
        let Some(contact) = self.contact() else { return };
        contact.add_hessian(x, tangent, &mut |blocks, entry| {
            let present = blocks.iter().copied().enumerate().filter(|&(_, block)| block != ABSENT);
            for (i, row) in present.clone() {
                for (j, column) in present.clone().filter(|&(_, column)| wanted(row, column)) {
                    visit(row, column, entry(i, j));
                }
            }
        });
    }

    /// Sets `forces` to those of the strains that a step has beyond their linear prediction.
    pub fn excess_forces(&self, from: &[Block], to: &[Block], forces: &mut [Block]) {
        self.system.parts.each(&mut *forces, |part, forces| {
            forces.fill(Block::ZERO);
            self.system.energies.iter().for_each(|energy| energy.add_excess(part, self.at(from), to, forces));
        });
        self.contact().into_iter().for_each(|contact| contact.add_excess(to, forces));
        self.system.clear_held(forces);
    }

    /// The sum of the forces that the model carries at a point, in newtons: its loads and reactions, and those that it
    /// takes to store its elastic energy over its size.
    pub fn carried(&self, point: &Point) -> f64 {
        let (system, mut forces) = (&self.system, vec![Block::ZERO; self.system.blocks()]);
        system.add_forces(system.elastic(), self.at(&point.x), &mut forces);
        system.total(&forces).max(system.total(&self.forces)) + point.elastic / system.size
    }

    /// Whether an `error` in metres is slight beside what the energies contribute to a time step, or is only `noise`.
    pub fn resolves(&self, point: &Point, error: f64, noise: f64) -> bool {
        error <= noise.max(self.system.rounding)
            || error <= SHARE_OF_STEP * self.longest(|i| point.x[i] - self.target[i])
    }

    /// How far a step moves the farthest free block, in model sizes.
    pub fn reach(&self, step: &[Block]) -> f64 {
        self.longest(|i| step[i]) / self.system.size
    }

    /// The same between two points.
    pub fn distance(&self, from: &[Block], to: &[Block]) -> f64 {
        self.longest(|i| to[i] - from[i]) / self.system.size
    }

    /// How far the unbalanced force would move any block against its inertia alone, in metres.
    /// Stiffness only shortens that distance, so it bounds the error short of buckling.
    pub fn error_bound(&self, point: &Point) -> f64 {
        let masses = &self.system.masses;
        self.longest(|i| point.gradient[i] * masses[i].recip()) / self.inertia
    }

    /// The length of the longest of the free blocks' vectors, in metres.
    #[inline(always)]
    pub fn longest(&self, vector: impl Fn(usize) -> Block + Sync) -> f64 {
        let square = self.system.parts.fold(
            (),
            |part, ()| {
                vectorised(
                    #[inline(always)]
                    || {
                        // Bit patterns of non-negative floats sort as they do, with NaN on top.
                        let mut most = 0;
                        for i in part.blocks.clone() {
                            most = most.max((vector(i) * self.system.lever(i)).length_squared().to_bits());
                        }
                        f64::from_bits(most)
                    },
                )
            },
            larger,
        );
        square.sqrt()
    }

    /// Evaluates `to` = `from` + `length` · `direction`, and returns the slope along it at `from`.
    pub fn advance(&self, from: &Point, direction: &[Block], length: f64, to: &mut Point) -> f64 {
        let free = self.system.free();
        let slope = self.system.parts.fold(
            &mut to.x[..free],
            |part, x| {
                let blocks = part.blocks.clone();
                let inputs =
                    from.x[blocks.clone()].iter().zip(&direction[blocks.clone()]).zip(&from.gradient[blocks]);
                vectorised(
                    #[inline(always)]
                    || {
                        let mut slope = Block::ZERO;
                        for (x, ((&start, &direction), &gradient)) in x.iter_mut().zip(inputs) {
                            *x = start + direction * length;
                            slope += direction * gradient;
                        }
                        slope.sum()
                    },
                )
            },
            |a, b| a + b,
        );
        to.x[free..].copy_from_slice(&from.x[free..]);
        self.system.turn(&from.x, &mut to.x);
        self.evaluate(to);
        slope
    }
}
