//! The balance of energy over a time step.
//!
//! The work done on a model is its power, summed with the integrator's own weights. Whatever its kinetic and elastic
//! energy change by beyond that is the integrator's doing.

use glam::DVec3;

use crate::block::{Block, dot};
use crate::drive::Drive;
use crate::state::State;
use crate::store::Parameters;
use crate::system::{Kind, System};

/// Shares of the energy in play: what the integrator may have added in all, and what it may give back of what it took.
/// Even a swing that is well resolved wavers by some of the first, and one that is coarsely stepped by some of the
/// second.
const WAVERING: [f64; 2] = [1e-3, 0.1];

/// The account of a motion so far, in joules.
#[derive(Clone, Copy, Default)]
pub(super) struct Account {
    /// What the integrator has taken, less what it has added.
    pub lost: f64,
    /// What it has added since it had taken the most.
    surplus: f64,
    /// The most kinetic and elastic energy that there was, less what has been taken since.
    peak: f64,
}

impl Account {
    /// Enters a step that began and ended with some kinetic and elastic energy, and had some `work` done in it. Returns
    /// whether the integrator has still added no more than wavering and `rounding`.
    pub fn enter(&mut self, [before, after]: [f64; 2], work: f64, rounding: f64) -> bool {
        let gain = after - before - work;
        (self.lost, self.surplus) = (self.lost - gain, (self.surplus + gain).max(0.0));
        self.peak = (self.peak.max(before) + gain.min(0.0)).max(after.min(before + work));
        gain <= 0.0
            || (-self.lost <= WAVERING[0] * self.peak + rounding
                && self.surplus <= WAVERING[1] * self.peak + rounding)
    }
}

/// Finds the power of all that acts on a model.
pub(super) struct Meter {
    /// The mean rates of the held axes and of the parameters over the step, and whether either is not zero.
    supports: Vec<Block>,
    parameters: Parameters,
    are_changing: [bool; 2],
    scratch: Vec<Block>,
}

impl Meter {
    pub fn new(system: &System) -> Self {
        let blocks = || vec![Block::ZERO; system.blocks()];
        Self {
            supports: blocks(),
            parameters: system.start.parameters.clone(),
            are_changing: [false; 2],
            scratch: blocks(),
        }
    }

    /// Begins a step of some `length` from a state.
    pub fn begin(&mut self, system: &System, drive: &dyn Drive, state: &State, length: f64) {
        let is_moving = |time: f64| {
            let mut is_moving = false;
            drive.moves(time, &mut |_, _| is_moving = true);
            is_moving
        };
        self.are_changing[0] = is_moving(state.time + length) && {
            self.supports.copy_from_slice(&state.x[..system.blocks()]);
            system.place_supports(drive, state.time + length, &mut self.supports);
            self.supports
                .iter_mut()
                .zip(&state.x)
                .for_each(|(rate, &x)| *rate = (*rate - x) * length.recip());
            self.supports.iter().any(|&rate| rate != Block::ZERO)
        };
        self.parameters.copy_from(&state.parameters);
        drive.parameters(state.time + length, &mut self.parameters);
        self.parameters
            .0
            .iter_mut()
            .zip(&state.parameters.0)
            .for_each(|(rate, own)| *rate = (*rate - own) / length);
        self.are_changing[1] = self.parameters.0.iter().any(|&rate| rate != 0.0);
    }

    /// In watts: of gravity, loads, contact, supports, and whatever changes the parameters.
    pub fn power(
        &mut self,
        system: &System,
        (drive, gravity): (&dyn Drive, DVec3),
        state: &State,
        velocity: &[Block],
    ) -> f64 {
        let points =
            velocity.iter().zip(&system.masses).zip(&system.kinds).filter(|own| *own.1 == Kind::Position);
        let momentum = points.fold(Block::ZERO, |sum, ((&velocity, &mass), _)| sum + velocity * mass);
        let mut power = momentum.vector().dot(gravity) - dot(&state.contact.gradient, velocity);
        drive.forces(state.time, &mut |block, force| {
            power += force.dot(velocity[system.place(block)].vector())
        });
        for (is_due, energies, rates, sign) in [
            (!system.loads().is_empty(), system.loads(), velocity, -1.0),
            (self.are_changing[0], system.elastic(), &self.supports[..], 1.0),
        ] {
            if is_due {
                self.scratch.fill(Block::ZERO);
                system.add_forces(energies, state.at(), &mut self.scratch);
                power += sign * dot(&self.scratch, rates);
            }
        }
        let changing = system.elastic().iter().filter(|_| self.are_changing[1]);
        power + changing.map(|energy| energy.power(state.at(), &self.parameters)).sum::<f64>()
    }
}
