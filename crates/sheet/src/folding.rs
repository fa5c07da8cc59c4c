//! Folding by moving the creases' targets.
//!
//! A flat sheet is a branch point, and a stiff one follows the first branch that it meets, often with creases
//! reversed. So the sheet starts soft, with each crease resisting the wrong direction, and is then stiffened.
//!
//! Some patterns, such as the crane, cannot get there without stretching. A trial on the soft sheet shows
//! that by leaving creases reversed. Those are *pressed*: folded soft almost in full, where their angles agree
//! again, and then stiffened as they are let back.

use flexure_geometry::Surface;
use flexure_solver::{Care, Drive, Settled, Statics, Unsettled, Watch};

use crate::Mechanics;
use crate::hinges::{Guide, Hinges};
use crate::membrane::Membrane;

/// The firmness to start at, and the one at which a pressed sheet is let back.
const SOFT: f64 = 40.0;
const FIRM: f64 = 300.0;
/// The most that firmness rises at once.
const MOST_RISE: f64 = 15.0;
/// The most radians that a target moves between solves.
const MOST_SWEEP: f64 = 0.7;
/// A trial that leaves more than this share of the creases reversed calls for pressing.
const MOST_REVERSED: f64 = 0.02;
/// While the sheet finds its way; and at the end, unless it is to be the real material.
const LEADING: Guide = Guide { stiffness: 10.0, floor: 0.6 };
const GUARDING: Guide = Guide { stiffness: 10.0, floor: 0.0 };
/// The share of the frames in which a pressed sheet is on its way in.
const PRESSING: f64 = 0.7;

fn knob(name: &str, v: f64) -> f64 { std::env::var(name).map_or(v, |s| s.parse().unwrap()) }
/// What is folded, and what holds it.
#[derive(Clone, Copy)]
pub struct Folded<'a> {
    /// The sheet.
    pub surface: &'a Surface,
    /// Its mechanics.
    pub mechanics: &'a Mechanics,
    /// Its supports.
    pub drive: &'a dyn Drive,
}

/// A fold under way.
pub struct Folding {
    /// Stiffening may stop short of the real material once no edge is strained by more than this.
    strain: f64,
    /// The time at which the targets would be almost whole, if the fold may be pressed that far.
    peak: Option<f64>,
    /// The membrane's stiffness, over the one at which it gives as easily as the creases.
    firmness: f64,
    is_real: bool,
    /// The share of the frames done.
    done: f64,
    /// The largest strain in a frame on the way, if the sheet was pressed.
    pub pressed: Option<f64>,
    work: Settled,
}

impl Folding {
    /// A fold with a `peak` runs from time 0 to 1 on one ramp.
    pub fn new(strain: f64, peak: Option<f64>) -> Self {
        Self {
            strain,
            peak,
            firmness: SOFT,
            is_real: false,
            done: 0.0,
            pressed: None,
            work: Settled::default(),
        }
    }

    fn set(&mut self, statics: &mut Statics, firmness: f64, guide: Guide) {
        let system = statics.system_mut();
        system.energy_mut::<Hinges>().into_iter().for_each(|hinges| hinges.guide = Guide { stiffness: guide.stiffness * if guide.floor > 0.0 { knob("GS", 1.0) } else { knob("GG", 1.0) }, floor: guide.floor * knob("FL", 1.0) });
        self.is_real = system.energy_mut::<Membrane>().is_none_or(|membrane| membrane.set_firmness(firmness));
        self.firmness = firmness;
    }

    /// Moves the targets to where they are at `time`, with the sheet roughly following.
    fn sweep(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        firmness: f64,
        time: f64,
    ) -> Result<(), Unsettled> {
        self.set(statics, firmness, LEADING);
        let view = statics.view();
        let (begun, sweep) =
            (view.time, view.system.energy::<Hinges>().map_or(0.0, |hinges| hinges.sweep([view.time, time])));
        let steps = (sweep / MOST_SWEEP).ceil().max(1.0);
        for left in (0..steps as usize).rev() {
            let care = match left {
                0 if self.pressed.is_some() => Care::Rough(0.005, 30),
                0 => Care::Rough(0.02, 8),
                _ => Care::Rough(0.05, 3),
            };
            self.work += statics.relax(sheet.drive, time + (begun - time) * left as f64 / steps, care)?;
        }
        Ok(())
    }

    /// Stiffens the sheet until no edge is strained by more than `most`, and converges. Gives the strain.
    fn stiffen(&mut self, statics: &mut Statics, sheet: Folded, most: f64) -> Result<f64, Unsettled> {
        let (time, mut converged) = (statics.view().time, false);
        loop {
            let view = statics.view();
            let strain = sheet.mechanics.largest_strain(sheet.surface, |vertex| view.position(vertex));
            let is_enough = self.is_real || strain <= most;
            if is_enough && converged {
                return Ok(strain);
            }
            // Strain falls about as firmness rises.
            let rise = if is_enough { 1.0 } else { 1.5 * strain / most };
            self.set(statics, self.firmness * rise.min(MOST_RISE), LEADING);
            converged = self.is_real || rise <= MOST_RISE;
            if converged && (most.is_finite() || knob("KEEP", 1.0) == 0.0) {
                self.set(statics, self.firmness, if most > 0.0 { GUARDING } else { Guide::default() });
            }
            self.work += statics.relax(
                sheet.drive,
                time,
                if converged { Care::Positions } else { Care::Rough(0.02, 8) },
            )?;
        }
    }

    /// Folds to the frame at `time`, which is a share `done` of the way.
    pub fn advance(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        time: f64,
        done: f64,
    ) -> Result<Settled, Unsettled> {
        self.work = Settled::default();
        let mut is_trial = self.peak.is_some() && self.done == 0.0;
        if is_trial {
            // Contact would only slow the trial, unless it holds the sheet already.
            let (watch, is_blind) = (statics.watch, statics.view().system.has_idle_contact());
            statics.watch = if is_blind { Watch::Never } else { watch };
            let tried = self.sweep(statics, sheet, SOFT, 1.0);
            statics.watch = watch;
            tried?;
            let reversed =
                statics.view().system.energy::<Hinges>().map_or(0.0, |hinges| hinges.reversed(1.0));
            self.pressed = (reversed > MOST_REVERSED).then_some(0.0);
            if std::env::var_os("NOPRESS").is_some() { self.pressed = None; }
            if done < 1.0 || is_blind {
                is_trial = false;
                statics.rewind();
            }
        }
        match self.peak.filter(|_| self.pressed.is_some()) {
            None if is_trial && done == 1.0 => {}
            None if knob("STAY", 0.0) > 0.0 && statics.view().system.is_touching() => self.sweep(statics, sheet, self.firmness, time)?,
            None => self.sweep(statics, sheet, SOFT, time)?,
            Some(peak) => {
                if self.done < PRESSING {
                    self.sweep(statics, sheet, knob("PS", SOFT), peak * knob("PK", 1.0) * (done / PRESSING).min(1.0))?;
                }
                if done > PRESSING {
                    self.sweep(statics, sheet, knob("PF", FIRM), 1.0 + (peak * knob("PK", 1.0) - 1.0) * (1.0 - done) / (1.0 - PRESSING))?;
                }
            }
        }
        let is_pressing = self.pressed.is_some() && done < 1.0;
        let strain = self.stiffen(statics, sheet, if is_pressing { f64::INFINITY } else { self.strain })?;
        (self.pressed, self.done) = (self.pressed.map(|most| most.max(strain)), done);
        Ok(Settled { error: statics.error(), ..self.work })
    }
}
