//! Folding by moving the creases' targets.
//!
//! A flat sheet is a branch point, and a stiff one follows the first branch that it meets, often with creases
//! reversed. So the sheet starts soft, with each crease resisting the wrong direction, and is then stiffened.
//!
//! Some patterns, such as the crane, cannot get there without stretching. A trial on the soft sheet shows
//! that by leaving creases reversed. Those are *pressed*: folded soft almost in full, where their angles agree
//! again, and then stiffened as they are let back. One that jams on the way in is pressed again, softer.
//!
//! With contact, creases that all move at once can curl the sheet until its flaps block each other. It is then
//! pressed from the rim inward, so that the flaps are thin before they meet. A soft sheet can also thread itself
//! into a knot that no real one could, which shows as strain that stiffening does not remove. So each way of
//! pressing is tried to its end, and the frames shown are those of the first that works.

use std::collections::VecDeque;

use flexure_geometry::Surface;
use flexure_solver::{Care, Drive, Keepsake, Settled, Statics, Unsettled, Watch};

use crate::Mechanics;
use crate::hinges::{Guide, Hinges};
use crate::membrane::Membrane;

/// The firmness to start at, and the one at which a pressed sheet is let back.
const SOFT: f64 = 40.0;
const FIRM: f64 = 300.0;
/// To meet a limit on strain, a sheet may be made this many times stiffer than it is.
const CEILING: f64 = 30.0;
/// The most that firmness rises at once.
const MOST_RISE: f64 = 15.0;
/// The most radians that a target moves between solves.
const MOST_SWEEP: f64 = 0.7;
/// A trial that leaves more than this share of the creases reversed calls for pressing.
const MOST_REVERSED: f64 = 0.02;
/// While the sheet finds its way; and at the end, unless it is to be the real material.
const LEADING: Guide = Guide { stiffness: 10.0, floor: 0.6, stops: false };
const GUARDING: Guide = Guide { stiffness: 10.0, floor: 0.0, stops: false };
/// The share of the frames in which a pressed sheet is on its way in.
const PRESSING: f64 = 0.7;
/// The ways of pressing to try, without contact and with it.
const FREE_WAYS: [Way; 2] = [Way::AT_ONCE, Way { firmness: SOFT / 4.0, lag: 0.0 }];
const GUARDED_WAYS: [Way; 4] = [Way::AT_ONCE, Way::inward(0.75), Way::inward(0.65), Way::inward(0.85)];
/// The share of its stiffness that a crease has while it waits.
const WAITING: f64 = 0.05;
/// Pressing takes at least this many steps, however few frames are kept. It has made a knot if
/// more strain than this is left.
const LEAST_STEPS: usize = 20;
const KNOTTED: f64 = 0.01;

/// A way of pressing a sheet.
#[derive(Clone, Copy)]
struct Way {
    firmness: f64,
    /// The share of the way in by which the middle lags behind the rim.
    lag: f64,
}

impl Way {
    const AT_ONCE: Self = Self::inward(0.0);

    const fn inward(lag: f64) -> Self {
        Self { firmness: SOFT, lag }
    }
}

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
    /// Stiffening ends once no edge is strained by more than this; or with 0, at the real material.
    strain: f64,
    /// The time at which the targets would be almost whole, if the fold may be pressed that far.
    peak: Option<f64>,
    /// The membrane's stiffness, over the one at which it gives as easily as the creases.
    firmness: f64,
    is_stiffest: bool,
    frames: usize,
    has_begun: bool,
    is_steered: bool,
    /// A pressed sheet that is let back would force creases through themselves, unless contact stops them.
    needs_stops: bool,
    /// The frames of a pressed sheet that are still to be shown, each with its error.
    kept: VecDeque<(Keepsake, f64)>,
    /// The largest strain in a frame on the way, if the sheet was pressed.
    pub pressed: Option<f64>,
    work: Settled,
}

impl Folding {
    /// A fold with a `peak` runs from time 0 to 1 on one ramp.
    pub fn new(strain: f64, peak: Option<f64>, frames: usize) -> Self {
        Self {
            strain,
            peak,
            firmness: SOFT,
            is_stiffest: false,
            frames,
            has_begun: false,
            is_steered: false,
            needs_stops: false,
            kept: VecDeque::new(),
            pressed: None,
            work: Settled::default(),
        }
    }

    /// From now on the targets may go anywhere, a little at a time.
    pub fn steer(&mut self, statics: &mut Statics) {
        (self.peak, self.is_steered, self.kept) = (None, true, VecDeque::new());
        statics.show(None);
    }

    fn set(&mut self, statics: &mut Statics, firmness: f64, guide: Guide) {
        let (system, ceiling) = (statics.system_mut(), if self.strain > 0.0 { CEILING } else { 1.0 });
        system
            .energy_mut::<Hinges>()
            .into_iter()
            .for_each(|hinges| hinges.guide = Guide { stops: self.needs_stops, ..guide });
        self.is_stiffest =
            system.energy_mut::<Membrane>().is_none_or(|membrane| membrane.set_firmness(firmness, ceiling));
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
            let is_enough = self.is_stiffest || strain <= most;
            if is_enough && converged {
                return Ok(strain);
            }
            // Strain falls about as firmness rises.
            let rise = if is_enough { 1.0 } else { 1.5 * strain / most };
            self.set(statics, self.firmness * rise.min(MOST_RISE), LEADING);
            converged = self.is_stiffest || rise <= MOST_RISE;
            if converged && most.is_finite() {
                self.set(statics, self.firmness, if most > 0.0 { GUARDING } else { Guide::default() });
            }
            self.work += statics.relax(
                sheet.drive,
                time,
                if converged { Care::Positions } else { Care::Rough(0.02, 8) },
            )?;
        }
    }

    /// Presses the sheet and lets it back, and keeps the frames. Returns false if that was given up.
    fn press(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        peak: f64,
        Way { firmness, lag }: Way,
    ) -> Result<bool, Unsettled> {
        let (bounds, positions) = (sheet.surface.bounds(), &sheet.surface.positions);
        let middles = sheet
            .surface
            .edges
            .iter()
            .map(|edge| positions[edge.ends[0] as usize].midpoint(positions[edge.ends[1] as usize]));
        let depths = Vec::from_iter(
            middles.map(|middle| (1.0 - 2.5 * middle.distance(bounds.centre()) / bounds.diagonal()).max(0.0)),
        );
        let has_contact = statics.view().system.has_contact();
        let each = LEAST_STEPS.div_ceil(self.frames);
        let (mut before, mut most) = (0.0, 0.0);
        (self.kept, self.pressed, self.needs_stops) = (VecDeque::new(), Some(0.0), false);
        for step in 1..=each * self.frames {
            let done = step as f64 / (each * self.frames) as f64;
            if before < PRESSING {
                let pressed = (done / PRESSING).min(1.0);
                let own = |depth: &f64| ((pressed - lag * depth) / (1.0 - lag)).clamp(0.0, 1.0);
                let shares = depths
                    .iter()
                    .filter(|_| lag > 0.0 && pressed < 1.0)
                    .map(|depth| [own(depth) / pressed, own(depth).max(WAITING)]);
                statics
                    .system_mut()
                    .energy_mut::<Hinges>()
                    .into_iter()
                    .for_each(|hinges| hinges.shares = shares.clone().collect());
                self.sweep(statics, sheet, firmness, peak * pressed)?;
                let may_soften = !has_contact && firmness == SOFT;
                if pressed == 1.0 && may_soften && read(statics, Hinges::reversed) > MOST_REVERSED {
                    return Ok(false);
                }
            }
            if done > PRESSING {
                self.needs_stops = peak > 1.0 && !has_contact;
                self.sweep(statics, sheet, FIRM, 1.0 + (peak - 1.0) * (1.0 - done) / (1.0 - PRESSING))?;
            }
            if lag == 0.0
                && statics.view().system.is_touching()
                && read(statics, Hinges::reversed) > MOST_REVERSED
            {
                return Ok(false);
            }
            let strain =
                self.stiffen(statics, sheet, if done < 1.0 { f64::INFINITY } else { self.strain })?;
            self.kept.extend((step % each == 0).then(|| (statics.keepsake(), statics.error())));
            (before, most) = (done, strain.max(most));
            let is_held = self.needs_stops || statics.view().system.is_touching();
            if done == 1.0 && is_held && strain > KNOTTED.max(self.strain) {
                return Ok(false);
            }
        }
        self.pressed = Some(most);
        Ok(true)
    }

    /// Finds out whether the sheet needs pressing, and if so presses it. Returns whether it is left softly
    /// folded to the end instead.
    fn begin(&mut self, statics: &mut Statics, sheet: Folded, peak: f64) -> Result<bool, Unsettled> {
        // Contact would only slow the trial, unless it holds the sheet already.
        let (watch, system) = (statics.watch, statics.view().system);
        let is_blind = system.has_contact() && !system.is_touching();
        statics.watch = if is_blind { Watch::Never } else { watch };
        let tried = self.sweep(statics, sheet, SOFT, 1.0);
        statics.watch = watch;
        tried?;
        let (is_stuck, progress) =
            (read(statics, Hinges::reversed) > MOST_REVERSED, read(statics, Hinges::progress));
        if !is_stuck && self.frames == 1 && !is_blind {
            return Ok(true);
        }
        let ways = if statics.view().system.has_contact() { &GUARDED_WAYS[..] } else { &FREE_WAYS };
        for &way in ways.iter().filter(|_| is_stuck) {
            statics.rewind();
            match self.press(statics, sheet, peak, way) {
                Ok(true)
                    if !statics.view().system.is_touching()
                        || read(statics, Hinges::progress) > 0.8 * progress =>
                {
                    return Ok(false);
                }
                _ => statics
                    .system_mut()
                    .energy_mut::<Hinges>()
                    .into_iter()
                    .for_each(|hinges| hinges.shares.clear()),
            }
        }
        (self.kept, self.pressed, self.needs_stops) = (VecDeque::new(), None, false);
        statics.rewind();
        Ok(false)
    }

    /// Folds to the next frame, which is at `time`.
    pub fn advance(&mut self, statics: &mut Statics, sheet: Folded, time: f64) -> Result<Settled, Unsettled> {
        self.work = Settled::default();
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let is_swept =
            self.peak.filter(|_| is_first).map_or(Ok(false), |peak| self.begin(statics, sheet, peak))?;
        if let Some((frame, error)) = self.kept.pop_front() {
            statics.show((!self.kept.is_empty()).then_some(frame));
            return Ok(Settled { error, ..self.work });
        }
        if !is_swept {
            // Softening a sheet that touches would only open its contacts and close them again.
            let is_settled = self.is_steered
                && read(statics, Hinges::progress) > 0.5
                && read(statics, Hinges::farthest) > 0.3;
            let firmness =
                if is_settled || statics.view().system.is_touching() { self.firmness } else { SOFT };
            self.sweep(statics, sheet, firmness, time)?;
        }
        self.stiffen(statics, sheet, self.strain)?;
        Ok(Settled { error: statics.error(), ..self.work })
    }
}

fn read(statics: &Statics, measure: fn(&Hinges, f64) -> f64) -> f64 {
    statics.view().system.energy::<Hinges>().map_or(0.0, |hinges| measure(hinges, statics.view().time))
}
