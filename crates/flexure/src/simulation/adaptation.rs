//! Starting a run over on finer elements, until they resolve it.
//!
//! A sheet's [residuals](super::survey) say where its error is, and about how large. The change in the answers from one
//! mesh to the next checks that size, as in Richardson's extrapolation. The larger of the two is claimed.

use super::failure::Failure;
use super::survey::{Answer, Survey};
use super::{ACROSS, Simulation};
use crate::error::Error;
use crate::model::{Cut, Indicator, Sheet};
use crate::scene::{Fault, Scene};
use crate::seconds::{Seconds, timed};

/// The most times that a frame is cut finer.
const MOST_CUTS: usize = 5;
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
/// The most elements; and the most work, in factorisations times elements, that a finer mesh is made for. That is
/// about half a minute. Each is twenty times as large if an accuracy is asked for.
const MOST_ELEMENTS: f64 = 20_000.0;
const MOST_WORK: f64 = 2e6;
const ASKED: f64 = 20.0;
/// The shares of that work after which a run is given up for a coarser mesh: on the first mesh, and on any other.
const OVERRUN: [f64; 2] = [0.5, 1.5];
/// The least and the most of its error that a mesh is taken to have kept from the last.
const KEEPING: [f64; 2] = [0.02, 0.6];
/// Residuals below this are rounding, and so are the changes that go with them.
const EXACT: f64 = 1e-6;

/// What the mesh before gave.
pub(super) struct Earlier {
    sheet: Sheet,
    /// Its error by its residuals alone, and in all.
    residual: f64,
    error: f64,
    answers: Vec<Answer>,
}

/// What becomes of a sheet's mesh after a run.
enum Verdict {
    /// It stays, with this error if the run got to its end.
    Keep(Option<f64>),
    Refine(Sheet),
    /// The run took too long, so this coarser one stays, with its error if that is known.
    Retreat(Sheet, Option<f64>),
}

impl Earlier {
    /// The error that the change in the answers since then shows.
    fn remainder(&self, survey: &Survey) -> f64 {
        let change = |(now, before): (&Answer, &Answer)| {
            (now[0] - before[0]).abs() / now[1].max(before[1]).max(f64::MIN_POSITIVE)
        };
        let change = survey.answers.iter().zip(&self.answers).map(change).fold(0.0, f64::max);
        // If each mesh keeps this share of the error, the rest of it is a geometric series.
        let ratio = (survey.residual() / self.residual.max(f64::MIN_POSITIVE)).clamp(KEEPING[0], KEEPING[1]);
        if survey.residual() > EXACT { change * ratio / (1.0 - ratio) } else { 0.0 }
    }
}

impl Simulation {
    /// The same on the mesh that its sheet proves to need, in a run of its [rehearsal](Scene::rehearsal).
    pub(super) fn rehearsed(self) -> Result<Self, Error> {
        let (Some(_), mut seconds) = (&self.survey, self.seconds) else { return Ok(self) };
        let (scene, cut) = (self.scene.rehearsal(), || Cut::Across(ACROSS[1]));
        let rehearse = || {
            let mut trial =
                Self::set_up(&scene, (cut(), self.model.sheet().cloned()), None, Seconds::default())?;
            loop {
                let outcome = trial.run_through();
                match trial.finer(Seconds::default(), outcome.is_err()) {
                    Ok(Some(finer)) => trial = finer,
                    _ => return Ok::<_, Error>((trial.model.sheet().cloned(), trial.mesh_error)),
                }
            }
        };
        let (sheet, mesh_error) = timed(&mut seconds.setup, rehearse)?;
        Ok(Self { survey: None, mesh_error, ..Self::set_up(&self.scene, (cut(), sheet), None, seconds)? })
    }

    fn run_through(&mut self) -> Result<(), Error> {
        self.prepare()?;
        while !self.is_finished() && !self.has_overrun() {
            self.prepare()?;
            (!self.is_finished()).then(|| self.step()).transpose()?;
        }
        self.is_finished().then(|| self.spectrum()).transpose().map(drop)
    }

    /// The same scene from its start on finer elements, if what was found until it ended or `has_failed` needs them; or
    /// on coarser ones, if it has overrun. Fails if a frame needs far finer ones than it can have.
    pub(crate) fn finer(&mut self, mut seconds: Seconds, has_failed: bool) -> Result<Option<Self>, Error> {
        let verdict = timed(&mut seconds.setup, || self.verdict(has_failed));
        let rig = self.coarseness.as_ref().zip(self.model.rig.as_ref());
        let densities =
            rig.and_then(|(own, rig)| own.densities(&rig.elements)).filter(|_| self.cuts < MOST_CUTS);
        let cuts = self.cuts + usize::from(densities.is_some());
        let (other, survey) = match verdict.map_err(|fault| self.scene.source.error(fault))? {
            Verdict::Refine(sheet) => (Some(sheet), Some(Survey::default())),
            Verdict::Retreat(sheet, error) => {
                self.mesh_error = error;
                (Some(sheet), None)
            }
            Verdict::Keep(error) => {
                self.mesh_error = error;
                (None, None)
            }
        };
        let has_other = other.is_some();
        if let Some(densities) = densities.or(has_other.then(|| self.model.densities())) {
            let sheet = other.or_else(|| self.model.sheet().filter(|sheet| sheet.stock.is_some()).cloned());
            let finer =
                Self::set_up(&self.scene, (Cut::Densities(densities), sheet), Some(&self.model), seconds)?;
            if has_other || finer.bodies.positions.len() > self.bodies.positions.len() {
                return Ok(Some(Self {
                    restarts: self.restarts + 1,
                    cuts,
                    survey,
                    mesh_error: self.mesh_error,
                    earlier: self.earlier.take(),
                    failures: if has_failed { self.failures + 1 } else { 0 },
                    ..finer
                }));
            }
        }
        let unresolved = rig.and_then(|(own, rig)| own.unresolved(&rig.elements));
        unresolved.map_or(Ok(None), |beam| Err(self.explain(Failure::Unresolved(beam))))
    }

    /// The most elements and the most work.
    fn budget(&self) -> [f64; 2] {
        [MOST_ELEMENTS, MOST_WORK].map(|own| own * asked_accuracy(&self.scene).map_or(1.0, |_| ASKED))
    }

    fn elements(&self) -> usize {
        self.model.sheet().and_then(|sheet| sheet.mesh.as_ref()).map_or(0, |mesh| mesh.elements())
    }

    /// Whether it has taken so long that it should be given up.
    pub(crate) fn has_overrun(&self) -> bool {
        self.survey.as_ref().filter(|_| !self.is_finished()).is_some_and(|survey| {
            (survey.factorisations * self.elements()) as f64
                > OVERRUN[usize::from(self.restarts > 0)] * self.budget()[1]
        })
    }

    /// Once it has ended, overrun, or `has_failed`.
    fn verdict(&mut self, has_failed: bool) -> Result<Verdict, Fault> {
        let has_overrun = !has_failed && self.has_overrun();
        let Some((mut survey, sheet)) = self.survey.take().zip(self.model.sheet()) else {
            return Ok(Verdict::Keep(self.mesh_error));
        };
        if has_overrun {
            return Ok(match self.earlier.take() {
                Some(Earlier { sheet, error, .. }) => Verdict::Retreat(sheet, Some(error)),
                None => Verdict::Retreat(sheet.unmeshed(&self.scene)?, None),
            });
        }
        survey.end_stage();
        let (asked, elements) = (asked_accuracy(&self.scene), self.elements());
        let (accuracy, residual) = (asked.unwrap_or(ACCURACY), survey.residual());
        let error = self.earlier.as_ref().map_or(0.0, |own| own.remainder(&survey)).max(residual);
        let keep = Verdict::Keep((!has_failed).then_some(error));
        let allowed = accuracy * if self.earlier.is_some() { KEPT } else { UNCHECKED };
        let most = (self.budget()[1] / survey.factorisations as f64).min(self.budget()[0]);
        let counts = GROWTH.map(|growth| (growth * elements as f64) as usize);
        let is_settled = match has_failed {
            true => self.failures >= if residual > accuracy { MOST_FAILURES } else { 1 },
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
        if !has_failed {
            self.earlier = Some(Earlier { sheet: sheet.clone(), residual, error, answers: survey.answers });
        }
        Ok(finer.map_or(keep, Verdict::Refine))
    }
}

pub(crate) fn asked_accuracy(scene: &Scene) -> Option<f64> {
    scene.sheet.as_ref()?.accuracy
}
