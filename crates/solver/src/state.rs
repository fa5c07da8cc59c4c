//! All that changes as a system is solved, and how its caller reads that.

use glam::{DQuat, DVec3};

use crate::block::Block;
use crate::contact::ContactState;
use crate::energy::At;
use crate::store::{History, Parameters};
use crate::system::System;

/// A system at one time. A solve works on a copy, which replaces it only if the step is accepted.
#[derive(Clone)]
pub struct State {
    /// That its drive is at.
    pub time: f64,
    /// All blocks in the solver's order, and then the orientation of each turning one.
    pub(crate) x: Vec<Block>,
    /// As the drive set them.
    pub parameters: Parameters,
    /// Of its energies.
    pub history: History,
    /// What touches.
    pub contact: ContactState,
    /// In joules. The work of loads is no part of it.
    pub elastic_energy: f64,
}

impl State {
    /// Allocates only if something touches.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.x.copy_from_slice(&other.x);
        self.parameters.copy_from(&other.parameters);
        self.history.copy_from(&other.history);
        self.contact.clone_from(&other.contact);
        (self.time, self.elastic_energy) = (other.time, other.elastic_energy);
    }

    pub(crate) fn at(&self) -> At<'_> {
        At { x: &self.x, parameters: &self.parameters, history: &self.history }
    }
}

/// What reaching a state took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    /// Load steps, or the pieces that a time step was cut into.
    pub steps: usize,
    /// Linear solves, over all attempts.
    pub iterations: usize,
    /// Of the Hessian.
    pub factorisations: usize,
    /// Times that it buckled or snapped away from its path.
    pub snaps: usize,
    /// Whether any of those was a jump, with no equilibrium between its two sides.
    pub has_jumped: bool,
    /// Estimated distance of the farthest block from the converged state, over the model's size.
    pub error: f64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, later: Self) {
        self.steps += later.steps;
        self.iterations += later.iterations;
        self.factorisations += later.factorisations;
        self.snaps += later.snaps;
        self.has_jumped |= later.has_jumped;
        self.error = self.error.max(later.error);
    }
}

/// A state, read in the caller's numbering.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the types say it")]
pub struct View<'a> {
    pub system: &'a System,
    pub state: &'a State,
}

impl View<'_> {
    /// Where a block is; for a turning one, the sum of its turns.
    pub fn position(&self, block: u32) -> DVec3 {
        self.state.x[self.system.place(block)].vector()
    }

    /// All blocks, for an energy that has not been arranged.
    pub fn blocks(&self) -> Vec<Block> {
        self.system.places.iter().map(|&place| self.state.x[place as usize]).collect()
    }

    /// How a block is turned; not at all, unless it is a turning one.
    pub fn orientation(&self, block: u32) -> DQuat {
        let nth = self.system.turning.binary_search(&self.system.places[block as usize]);
        nth.map_or(DQuat::IDENTITY, |nth| self.state.x[self.system.blocks() + nth].orientation())
    }

    /// The force that the energies and contact must be given on each block, held or not.
    pub fn needed_forces(&self) -> Vec<DVec3> {
        let mut forces = self.state.contact.gradient.clone();
        forces.resize(self.system.blocks(), Block::ZERO);
        self.system.add_forces(&self.system.energies, self.state.at(), &mut forces);
        self.system.places.iter().map(|&place| forces[place as usize].vector()).collect()
    }
}
