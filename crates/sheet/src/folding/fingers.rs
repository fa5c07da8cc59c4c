//! Moving a sheet after its creases' targets.
//!
//! A flat sheet is a branch point, and a stiff one follows the first branch that it meets, often with creases
//! reversed. So the sheet starts soft, with each crease resisting the wrong direction, and is then stiffened.

use std::f64::consts::PI;

use flexure_solver::{Care, Settled, Statics, Unsettled};

use super::Folded;
use crate::hinges::{Guide, Hinges};
use crate::membrane::Membrane;

/// The firmness to start at.
pub(super) const SOFT: f64 = 40.0;
/// To meet a limit on strain, a sheet may be made this many times stiffer than it is.
const CEILING: f64 = 30.0;
/// The most that firmness rises at once.
const MOST_RISE: f64 = 15.0;
/// The most radians that a target moves between solves.
const MOST_SWEEP: f64 = 0.7;
/// A sheet with more than this share of its creases reversed is on a wrong branch.
const MOST_REVERSED: f64 = 0.02;
/// While the sheet finds its way; and at the end, unless it is to be the real material.
const LEADING: Guide = Guide { floor: 0.6, shut: PI, stiffness: [10.0; 2] };
const GUARDING: Guide = Guide { floor: 0.0, ..LEADING };
/// While a soft sheet opens from a folded state. Harder stops would trap it.
pub(super) const OPENING: Guide = Guide { floor: 0.0, shut: 175.0_f64.to_radians(), stiffness: [100.0; 2] };
/// While a stiff one does, which would rather fold creases through themselves than stretch; or with a barrier against
/// that, turn them over.
pub(super) const STOPPING: Guide = Guide { stiffness: [10.0, 1e5], ..OPENING };
pub(super) const HOLDING: Guide = Guide { floor: 0.03, shut: PI, stiffness: [3e4, 10.0] };

pub(super) struct Fingers {
    /// Stiffening ends once no edge is strained by more than this; or with 0, at the real material.
    strain: f64,
    /// The membrane's stiffness, over the one at which it gives as easily as the creases.
    pub firmness: f64,
    is_stiffest: bool,
    /// In place of the usual guides.
    pub guide: Option<Guide>,
    /// What the solves have taken.
    pub work: Settled,
}

/// A measure of the creases, at the time that the sheet is at.
pub(super) fn read(statics: &Statics, measure: fn(&Hinges, f64) -> f64) -> f64 {
    statics.view().system.energy::<Hinges>().map_or(0.0, |hinges| measure(hinges, statics.view().time))
}

pub(super) fn is_astray(statics: &Statics) -> bool {
    read(statics, Hinges::reversed) > MOST_REVERSED
}

impl Fingers {
    pub fn new(strain: f64) -> Self {
        Self { strain, firmness: SOFT, is_stiffest: false, guide: None, work: Settled::default() }
    }

    fn set(&mut self, statics: &mut Statics, firmness: f64, guide: Guide) {
        let (system, ceiling) = (statics.system_mut(), if self.strain > 0.0 { CEILING } else { 1.0 });
        let guide = self.guide.unwrap_or(guide);
        system.energy_mut::<Hinges>().into_iter().for_each(|hinges| hinges.guide = guide);
        self.is_stiffest =
            system.energy_mut::<Membrane>().is_none_or(|membrane| membrane.set_firmness(firmness, ceiling));
        self.firmness = firmness;
    }

    /// Puts the targets where they are at `time`, and lets the sheet follow with some `care`.
    pub fn lead(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        firmness: f64,
        time: f64,
        care: Care,
    ) -> Result<(), Unsettled> {
        self.set(statics, firmness, LEADING);
        statics.relax(sheet.drive, time, care).map(|work| self.work += work)
    }

    /// Moves the targets there a little at a time, with the sheet roughly following.
    pub fn sweep(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        firmness: f64,
        time: f64,
    ) -> Result<(), Unsettled> {
        let view = statics.view();
        let (begun, sweep) =
            (view.time, view.system.energy::<Hinges>().map_or(0.0, |hinges| hinges.sweep([view.time, time])));
        let steps = (sweep / MOST_SWEEP).ceil().max(1.0);
        (0..steps as usize).rev().try_for_each(|left| {
            let care = if left == 0 { Care::Rough(0.02, 8) } else { Care::Rough(0.05, 3) };
            self.lead(statics, sheet, firmness, time + (begun - time) * left as f64 / steps, care)
        })
    }

    /// Stiffens the sheet until it keeps within its strain, and converges.
    pub fn stiffen(&mut self, statics: &mut Statics, sheet: Folded) -> Result<(), Unsettled> {
        let (time, mut converged) = (statics.view().time, false);
        loop {
            let view = statics.view();
            let strain = sheet.mechanics.largest_strain(sheet.surface, |vertex| view.position(vertex));
            let is_enough = self.is_stiffest || strain <= self.strain;
            if is_enough && converged {
                return Ok(());
            }
            // Strain falls about as firmness rises.
            let rise = if is_enough { 1.0 } else { 1.5 * strain / self.strain };
            self.set(statics, self.firmness * rise.min(MOST_RISE), LEADING);
            converged = self.is_stiffest || rise <= MOST_RISE;
            if converged {
                self.set(statics, self.firmness, if self.strain > 0.0 { GUARDING } else { Guide::default() });
            }
            let care = if converged { Care::Positions } else { Care::Rough(0.02, 8) };
            self.work += statics.relax(sheet.drive, time, care)?;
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
        let firmness = if stays_firm || statics.view().system.is_touching() { self.firmness } else { SOFT };
        self.sweep(statics, sheet, firmness, time)?;
        self.stiffen(statics, sheet)
    }
}
