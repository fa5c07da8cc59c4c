//! Moving a sheet after its creases' targets.
//!
//! A flat sheet is a branch point, and a stiff one follows the first branch that it meets, often with creases
//! reversed. So the sheet starts soft, with each crease resisting the wrong direction, and is then stiffened.

use flexure_solver::{Accuracy, Drive, Parameters, Pose, Statics, Unsettled, Work};
use glam::DVec3;

use super::Folded;
use crate::guide::Guide;
use crate::softening::Softening;

/// The firmness to start at.
pub(super) const SOFT: f64 = 40.0;
/// To meet a limit on strain, a sheet may be made this many times stiffer than it is.
const CEILING: f64 = 30.0;
/// The most that firmness rises at once.
const MOST_RISE: f64 = 15.0;
/// The most radians that a target moves between solves.
const MOST_SWEEP: f64 = 0.7;
/// Near enough for the next solve to stay on the branch.
const ROUGHLY: Accuracy = Accuracy::Rough(0.02, 8);
/// Near enough for the strain to say how much firmer the sheet must be. One that is made too firm is slow to converge.
const FOR_STRAIN: Accuracy = Accuracy::Rough(0.005, 8);

pub(super) struct Fingers {
    /// Stiffening ends once no edge is strained by more than this; or with 0, at the real material.
    strain: f64,
    /// The membrane's stiffness, over the one at which it gives as easily as the creases.
    pub firmness: f64,
    /// In place of the usual guides.
    pub guide: Option<Guide>,
    /// In place of the drive's own targets.
    pub ramp: Option<Ramp>,
    /// What the solves have taken.
    pub work: Work,
}

/// Each edge's target at two times, and steadily between them.
pub(super) struct Ramp([f64; 2], [Vec<f64>; 2]);

impl Ramp {
    pub fn new(times: [f64; 2], targets: [&[f64]; 2]) -> Self {
        Self(times, targets.map(Vec::from))
    }
}

/// A sheet's drive, with what the fingers change in it.
struct Handling<'a> {
    fingers: &'a Fingers,
    sheet: Folded<'a>,
    guide: Guide,
}

impl Drive for Handling<'_> {
    fn forces(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        self.sheet.drive.forces(time, apply);
    }

    fn moves(&self, time: f64, apply: &mut dyn FnMut(u32, DVec3)) {
        self.sheet.drive.moves(time, apply);
    }

    fn parameters(&self, time: f64, parameters: &mut Parameters) {
        let (&Self { fingers, guide, .. }, fields) = (self, self.sheet.fields);
        self.sheet.drive.parameters(time, parameters);
        parameters[fields.torsion.guide][0] = fingers.guide.unwrap_or(guide);
        parameters[fields.softening][0] =
            Softening { firmness: fingers.firmness, ceiling: fingers.ceiling() };
        if let Some(Ramp([begun, end], [from, to])) = &fingers.ramp {
            let (share, targets) = ((time - begun) / (end - begun), &mut parameters[fields.torsion.targets]);
            fields
                .creases
                .iter()
                .map(|&edge| edge as usize)
                .for_each(|i| targets[i] = from[i] + (to[i] - from[i]) * share);
        }
    }
}

impl Fingers {
    pub fn new(strain: f64) -> Self {
        Self { strain, firmness: SOFT, guide: None, ramp: None, work: Work::default() }
    }

    fn ceiling(&self) -> f64 {
        if self.strain > 0.0 { CEILING } else { 1.0 }
    }

    /// Each edge's target at a time.
    pub fn targets(&self, statics: &Statics, sheet: Folded, time: f64) -> Vec<f64> {
        let mut parameters = statics.view().state.parameters.clone();
        Handling { fingers: self, sheet, guide: Guide::LEADING }.parameters(time, &mut parameters);
        parameters[sheet.fields.torsion.targets].into()
    }

    /// Puts the sheet in a pose, in which each crease is taken to be about at its target for a time.
    pub fn place(&self, statics: &mut Statics, sheet: Folded, pose: &Pose, time: f64) {
        let (drive, fields) = (Handling { fingers: self, sheet, guide: Guide::LEADING }, sheet.fields);
        statics.take_pose(pose, &drive, time, |parameters, history| {
            history[fields.torsion.angles].copy_from_slice(&parameters[fields.torsion.targets])
        });
    }

    fn minimise(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        guide: Guide,
        time: f64,
        accuracy: Accuracy,
    ) -> Result<(), Unsettled> {
        let work = statics.minimise(&Handling { fingers: self, sheet, guide }, time, accuracy)?;
        self.work += work;
        Ok(())
    }

    /// Puts the targets where they are at `time`, and lets the sheet follow with some accuracy.
    pub fn lead(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        firmness: f64,
        time: f64,
        accuracy: Accuracy,
    ) -> Result<(), Unsettled> {
        self.firmness = firmness;
        self.minimise(statics, sheet, Guide::LEADING, time, accuracy)
    }

    /// Moves the targets there a little at a time, with the sheet roughly following.
    pub fn sweep(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        firmness: f64,
        time: f64,
    ) -> Result<(), Unsettled> {
        let begun = statics.time();
        let [from, to] = [begun, time].map(|time| self.targets(statics, sheet, time));
        let steps =
            from.iter().zip(to).map(|(from, to)| ((to - from).abs() / MOST_SWEEP).ceil()).fold(1.0, f64::max);
        (0..steps as usize).rev().try_for_each(|left| {
            let accuracy = if left == 0 { ROUGHLY } else { Accuracy::Rough(0.05, 3) };
            self.lead(statics, sheet, firmness, time + (begun - time) * left as f64 / steps, accuracy)
        })
    }

    /// Stiffens the sheet until it keeps within its strain, and converges.
    pub fn stiffen(&mut self, statics: &mut Statics, sheet: Folded) -> Result<(), Unsettled> {
        let (time, stiffest, mut has_converged) =
            (statics.time(), sheet.fields.real_firmness * self.ceiling(), false);
        loop {
            let view = statics.view();
            let strain = sheet.mechanics.largest_strain(sheet.surface, |vertex| view.position(vertex));
            let is_enough = self.firmness >= stiffest || (strain <= self.strain && self.strain > 0.0);
            if is_enough && has_converged {
                return Ok(());
            }
            // Strain falls about as firmness rises.
            let rise = if is_enough { 1.0 } else { 1.5 * strain.max(f64::MIN_POSITIVE) / self.strain };
            self.firmness *= rise.min(MOST_RISE);
            has_converged = self.firmness >= stiffest || rise <= MOST_RISE;
            let last = if self.strain > 0.0 { Guide::GUARDING } else { Guide::default() };
            let (guide, accuracy) =
                if has_converged { (last, Accuracy::Positions) } else { (Guide::LEADING, FOR_STRAIN) };
            self.minimise(statics, sheet, guide, time, accuracy)?;
        }
    }

    /// Folds on to a converged state at `time`. With `stays_firm` it is not softened first.
    pub fn fold(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        time: f64,
        stays_firm: bool,
    ) -> Result<(), Unsettled> {
        // Softening a sheet that touches would only open its contacts and close them again.
        let firmness =
            if stays_firm || statics.view().state.contact.is_touching() { self.firmness } else { SOFT };
        self.sweep(statics, sheet, firmness, time)?;
        self.stiffen(statics, sheet)
    }
}
