//! How well the program's own mesh of a sheet resolves a run, and the finer one that it needs.
//!
//! The elements' residuals say where the error is, and about how large it is beside the energy. The change in the
//! answers from one mesh to the next checks that size, as in Richardson's extrapolation. The larger of the two is claimed.

use std::f64::consts::TAU;

use flexure_sheet::ElementError;
use flexure_solver::{Drive, Mode, View};
use glam::{DVec2, DVec3};

use super::driver::Mass;
use super::stage::Stage;
use super::{Simulation, Step};
use crate::model::{Indicator, Sheet};
use crate::scene::{Analysis, Fault, Scene};

/// The relative error that is allowed by default.
pub(crate) const ACCURACY: f64 = 0.05;
/// The share of the allowed error below which a mesh is kept, and the one that a finer mesh is made for.
const KEPT: f64 = 0.8;
const SOUGHT: f64 = 0.45;
/// A first mesh has no other to check it, and is kept only below this share.
const UNCHECKED: f64 = 0.02;
/// The least and the most times as many elements that the next mesh has.
const GROWTH: [f64; 2] = [1.8, 6.0];
/// A coarse mesh can lock or crumple until it fails. One that does is refined once, and up to this many times while its
/// residuals are large.
const MOST_FAILURES: usize = 4;
/// The most elements, and the most that the next run may cost in factorisations times elements: about a minute. Each
/// is ten times as large if an accuracy is asked for.
const MOST_ELEMENTS: f64 = 20_000.0;
const MOST_WORK: f64 = 4e6;
/// An energy below this share of what bending the sheet through its own move would take is none.
const SLIGHT: f64 = 1e-6;
/// The size of a mode at which its strains are linear, in model sizes.
const SMALL: f64 = 1e-8;

/// An answer, and the size that its error counts against.
type Answer = [f64; 2];

/// What a run has shown of its mesh so far.
#[derive(Default)]
pub(super) struct Survey {
    /// The worst of the stages that have ended and of any modes.
    worst: Vec<Indicator>,
    answers: Vec<Answer>,
    stage: StageSurvey,
    factorisations: usize,
    /// Of the mesh before: the error by its residuals, and its answers.
    earlier: Option<(f64, Vec<Answer>)>,
    /// How many meshes in a row, before this one, failed to get to the end.
    failures: usize,
}

/// Sums over the steps of a stage, so that each counts by its energy.
#[derive(Default)]
struct StageSurvey {
    errors: Vec<Indicator>,
    energy: f64,
    /// The size of each step's load, and the root mean square of the last move.
    loads: Vec<f64>,
    moved: Answer,
}

fn indicator(own: &ElementError) -> Indicator {
    own.sharp.extend(own.smooth)
}

fn total(errors: &[Indicator]) -> f64 {
    errors.iter().map(|own| own.element_sum()).sum()
}

impl Survey {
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
        let StageSurvey { errors, energy, loads, moved } = std::mem::take(&mut self.stage);
        self.include(errors, energy);
        // A peak falls between two steps as often as not, so the mean stands in for it.
        let (mean, last) =
            (loads.iter().sum::<f64>() / loads.len().max(1) as f64, loads.last().map_or(0.0, |&own| own));
        self.answers.extend([[mean, mean], [last, last.max(mean)], moved]);
    }

    /// The relative error, once the run has ended.
    fn estimate(&self) -> f64 {
        let residual = total(&self.worst);
        let Some((before, answers)) = &self.earlier else { return residual };
        let change = |(now, before): (&Answer, &Answer)| {
            (now[0] - before[0]).abs() / now[1].max(before[1]).max(f64::MIN_POSITIVE)
        };
        let change = self.answers.iter().zip(answers).map(change).fold(0.0, f64::max);
        // If the error shrank by this ratio, the rest of it is a geometric series.
        let ratio = (residual / before.max(f64::MIN_POSITIVE)).clamp(0.02, 0.6);
        residual.max(if residual > SLIGHT { change * ratio / (1.0 - ratio) } else { 0.0 })
    }
}

/// What follows a run.
pub(super) enum Verdict {
    /// Its mesh stays, with this error if it got to its end.
    Keep(Option<f64>),
    Refine(Box<Sheet>, Survey),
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
        let (Some(errors), Some((mechanics, ..))) =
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
        let energy = view.state.elastic_energy
            + SLIGHT * mechanics.bending() * (moved / view.system.size()).powi(2).max(1e-12);
        // What a solve leaves undone of an earlier stage is no move of this one.
        let least = spread(&|own| own.start, &begun).max(1e-6 * view.system.size()) / 100.0;
        let Some(Survey { stage: own, .. }) = &mut self.survey else { return };
        own.errors.resize(errors.len(), Indicator::ZERO);
        own.errors.iter_mut().zip(&errors).for_each(|(sum, error)| *sum += indicator(error));
        own.loads.push(step.load().map_or(0.0, f64::abs));
        (own.energy, own.moved) = (own.energy + energy, [moved, own.moved[1].max(moved).max(least)]);
    }

    /// Takes in a motion of all blocks from the present state, and any forces that cause it. Given how much of it is taken, `energy` gives what its
    /// error counts against, if that is not the elements' own.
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
            for survey in &mut self.survey.iter_mut() {
                survey.answers.push([*value; 2]);
                survey.factorisations += 3;
            }
        }
    }

    /// Once it has ended, or `has_failed` in a way that a coarse mesh can cause.
    pub(super) fn verdict(&mut self, has_failed: bool) -> Result<Verdict, Fault> {
        let Some((mut survey, sheet)) = self.survey.take().zip(self.model.sheet()) else {
            return Ok(Verdict::Keep(self.mesh_error));
        };
        survey.end_stage();
        let (asked, elements) =
            (asked_accuracy(&self.scene), sheet.mesh.as_ref().map_or(0, |mesh| mesh.elements()));
        let (accuracy, error, residual) =
            (asked.unwrap_or(ACCURACY), survey.estimate(), total(&survey.worst));
        let keep = Verdict::Keep((!has_failed).then_some(error));
        if std::env::var("TRACE").is_ok() {
            eprintln!(
                "{elements:6} res {residual:.4} est {error:.4} fact {} failed {has_failed} {:.2}s {:?}",
                survey.factorisations,
                self.seconds.setup,
                Vec::from_iter(
                    survey.answers.iter().filter(|own| own[0] != 0.0).map(|own| format!("{:.4e}", own[0]))
                )
            );
        }
        let allowed = accuracy * if survey.earlier.is_some() { KEPT } else { UNCHECKED };
        let most = (MOST_WORK / survey.factorisations as f64).min(MOST_ELEMENTS)
            * if asked.is_some() { 10.0 } else { 1.0 };
        let counts = GROWTH.map(|growth| (growth * elements as f64) as usize);
        let is_settled = match has_failed {
            true => survey.failures >= if residual > accuracy { MOST_FAILURES } else { 1 },
            false => error <= allowed,
        };
        if is_settled || counts[0] as f64 > most {
            return Ok(keep);
        }
        // A run that failed before its first step has shown nothing.
        survey.worst.resize(elements, Indicator::W);
        let share = if has_failed { 0.0 } else { SOUGHT * accuracy / error };
        let finer =
            sheet.finer(&self.scene, &survey.worst, share, [counts[0], counts[1].min(most as usize)])?;
        let next = match has_failed {
            true => Survey { failures: survey.failures + 1, ..Survey::default() },
            false => Survey { earlier: Some((residual, survey.answers)), ..Survey::default() },
        };
        Ok(finer.map_or(keep, |finer| Verdict::Refine(Box::new(finer), next)))
    }
}

pub(crate) fn asked_accuracy(scene: &Scene) -> Option<f64> {
    scene.sheet.as_ref()?.accuracy
}
