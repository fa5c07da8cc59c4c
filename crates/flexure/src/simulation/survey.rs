//! What a run shows of the program's mesh of its sheet: where the error is, and the answers to compare with another's.

use std::f64::consts::TAU;

use flexure_sheet::ElementError;
use flexure_solver::{Drive, Mode, View};
use glam::{DVec2, DVec3};

use super::driver::Mass;
use super::stage::Stage;
use super::{Simulation, Step};
use crate::model::Indicator;
use crate::scene::Analysis;

/// Where loads do far more work than the sheet stores, as on one that lies flat, its error counts against this share.
const WORKED: f64 = 0.1;
/// An energy below this share of what bending the sheet through its own move would take is none.
const SLIGHT: f64 = 1e-6;
/// The size of a mode at which its strains are linear, in model sizes.
const SMALL: f64 = 1e-8;

/// An answer, and the size that its error counts against.
pub(super) type Answer = [f64; 2];

/// What a run has shown of its mesh so far.
#[derive(Default)]
pub(super) struct Survey {
    /// The worst of the stages that have ended and of any modes.
    pub worst: Vec<Indicator>,
    pub answers: Vec<Answer>,
    pub factorisations: usize,
    stage: StageSurvey,
}

/// Sums over the steps of a stage, so that each counts by its energy.
#[derive(Default)]
struct StageSurvey {
    errors: Vec<Indicator>,
    energy: f64,
    /// The size of each step's load, and the root mean square of the last move.
    loads: Vec<f64>,
    moved: Answer,
    /// The root mean square of the creases' last moments.
    moment: Answer,
}

fn indicator(own: &ElementError) -> Indicator {
    own.sharp.extend(own.smooth)
}

impl Survey {
    /// The relative error by the residuals alone.
    pub fn residual(&self) -> f64 {
        self.worst.iter().map(|own| own.element_sum()).sum()
    }

    fn include(&mut self, errors: Vec<Indicator>, energy: f64) {
        if energy <= 0.0 {
            return;
        }
        self.worst.resize(errors.len(), Indicator::ZERO);
        for (worst, own) in self.worst.iter_mut().zip(errors.into_iter().map(|own| own / energy)) {
            *worst = if own.element_sum() > worst.element_sum() { own } else { *worst };
        }
    }

    pub fn end_stage(&mut self) {
        let StageSurvey { errors, energy, loads, moved, moment } = std::mem::take(&mut self.stage);
        self.include(errors, energy);
        // A peak falls between two steps as often as not, so the mean stands in for it.
        let (mean, last) =
            (loads.iter().sum::<f64>() / loads.len().max(1) as f64, loads.last().map_or(0.0, |&own| own));
        self.answers.extend([[mean, mean], [last, last.max(mean)], moved, moment]);
    }
}

impl Simulation {
    fn element_errors(
        &self,
        motion: Option<&[DVec3]>,
        forces: impl FnOnce(View) -> Vec<DVec3>,
    ) -> Option<Vec<ElementError>> {
        let (mechanics, surface, fields) = self.survey.as_ref().and(self.material())?;
        let view = self.stage.as_ref()?.view();
        Some(mechanics.errors((surface, fields), view, motion, &forces(view)))
    }

    /// Takes in the equilibrium that a step ended in. The way of a fold is no answer.
    pub(super) fn survey_state(&mut self, step: &Step) {
        self.survey.iter_mut().for_each(|survey| survey.factorisations += step.factorisations);
        let Some(stage) = self.stage.as_ref().filter(|stage| stage.folding().is_none()) else { return };
        let (Some(errors), Some((mechanics, surface, fields))) =
            (self.element_errors(None, |view| view.needed_forces()), self.material())
        else {
            return;
        };
        let view = stage.view();
        let spread = |from: &dyn Fn(&Mass) -> DVec3, to: &dyn Fn(&Mass) -> DVec3| {
            let sums = stage
                .driver
                .masses
                .iter()
                .map(|own| DVec2::new(from(own).distance_squared(to(own)), 1.0) * own.mass);
            let DVec2 { x: squares, y: mass } = sums.sum();
            (squares / mass).sqrt()
        };
        let begun = |own: &Mass| view.system.start(own.block);
        let moved = spread(&begun, &|own| view.position(own.block));
        let mut worked = 0.0;
        stage.driver.forces(view.state.time, &mut |block, force| {
            worked += force.dot(view.position(block) - view.system.start(block))
        });
        let slight = SLIGHT * mechanics.bending() * (moved / view.system.size()).powi(2).max(1e-12);
        let energy = view.state.elastic_energy.max(WORKED * f64::abs(worked)) + slight;
        // What a solve leaves undone of an earlier stage is no move of this one.
        let least = spread(&|own| own.start, &begun).max(1e-6 * view.system.size()) / 100.0;
        let moments = surface.edges.iter().zip(mechanics.read(surface, fields, view).moments);
        let creases = moments.filter(|own| own.1 != 0.0);
        let sums: DVec2 =
            creases.map(|(edge, own)| DVec2::new(own * own, 1.0) * edge.length(&surface.positions)).sum();
        let moment = (sums.x / sums.y.max(f64::MIN_POSITIVE)).sqrt();
        // A slight one counts against the even moment √(2 D U / A) that would store the sheet's energy.
        let even = (2.0 * mechanics.bending() * energy).sqrt() / view.system.size();
        let Some(Survey { stage: own, .. }) = &mut self.survey else { return };
        own.moment = [moment, own.moment[1].max(moment).max(even)];
        own.errors.resize(errors.len(), Indicator::ZERO);
        own.errors.iter_mut().zip(&errors).for_each(|(sum, error)| *sum += indicator(error));
        own.loads.push(step.load().map_or(0.0, f64::abs));
        (own.energy, own.moved) = (own.energy + energy, [moved, own.moved[1].max(moved).max(least)]);
    }

    /// Takes in a motion of all blocks from the present state, and any forces that cause it. Given how much of it is
    /// taken, `energy` gives what its error counts against, if that is not the elements' own.
    fn survey_motion(&mut self, [motion, forces]: [&[DVec3]; 2], energy: impl Fn(f64) -> Option<f64>) {
        let Some(stage) = self.stage.as_ref().filter(|_| !motion.is_empty()) else { return };
        let farthest =
            stage.driver.masses.iter().map(|own| motion[own.block as usize].length()).fold(0.0, f64::max);
        let scale = SMALL * stage.view().system.size() / farthest.max(f64::MIN_POSITIVE.sqrt());
        let scaled = |all: &[DVec3]| Vec::from_iter(all.iter().map(|own| own * scale));
        let Some(errors) = self.element_errors(Some(&scaled(motion)), |_| scaled(forces)) else { return };
        let energy = energy(scale).unwrap_or(0.0).max(errors.iter().map(|own| own.energy).sum());
        self.survey
            .iter_mut()
            .for_each(|survey| survey.include(errors.iter().map(indicator).collect(), energy));
    }

    /// Takes in the linear `response` to the whole of the loads.
    pub(super) fn survey_response(&mut self, response: &[DVec3]) {
        let mut forces = vec![DVec3::ZERO; response.len()];
        for Stage { driver, .. } in self.stage.iter().filter(|_| !response.is_empty()) {
            driver.forces(driver.schedule.clock.end, &mut |block, force| forces[block as usize] += force);
        }
        self.survey_motion([response, &forces], |_| None);
    }

    pub(super) fn survey_modes(&mut self, modes: &[Mode]) {
        let vibrates = matches!(self.plans[self.begun - 1].analysis, Analysis::Modes(_));
        for Mode { value, shape } in modes {
            let masses = self.stage.iter().flat_map(|stage| &stage.driver.masses);
            let inertia: f64 = masses.map(|own| own.mass * shape[own.block as usize].length_squared()).sum();
            // A frequency errs by half as much as a stiffness.
            self.survey_motion([shape, &[]], |scale| {
                vibrates.then(|| inertia * (TAU * value * scale).powi(2))
            });
            for survey in self.survey.iter_mut() {
                survey.answers.push([*value; 2]);
                survey.factorisations += 3;
            }
        }
    }
}
