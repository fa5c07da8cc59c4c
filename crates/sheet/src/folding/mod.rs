//! Folding by moving the creases' targets.
//!
//! Driving every crease at once folds a tessellation, but not a model that needs a sequence of moves. The end of a
//! fold needs no motion, though: the pattern fixes it, up to the order of the layers. So the end is found first, and
//! the way there afterwards.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`whole`] | Targets that agree on a shape: the fold ends there |
//! | [`part`] | Targets that do not, as below an amount of 1: it ends at the least energy, on the right branch |
//! | [`fingers`] | Driving the sheet forward |
//! | [`unfolding`] | Opening it from a folded state, which has no branch to choose |
//! | [`frames`] | Making an animation of either |

mod fingers;
mod frames;
mod part;
mod unfolding;
mod whole;

use std::collections::VecDeque;
use std::sync::Arc;

use fingers::{Fingers, Ramp, SOFT};
use flexure_contact::Crossings;
use flexure_geometry::Surface;
use flexure_layers::Refusal;
use flexure_solver::{Checkpoint, Drive, Guard, Pose, Statics, Unknown, Unsettled, Work};

use crate::fields::Creases;
use crate::folded::Agreement;
use crate::{Fields, FoldedState, Mechanics, Pattern};

/// A way that decides anything takes at least this many steps, however few frames are kept.
const LEAST_STEPS: usize = 20;
/// A way that may come to nothing is tried with contact on at most this many panels.
const MOST_GUARDED_PANELS: usize = 400;
/// A sheet that is all but folded is on its way to the end if its creases are within this many radians of their
/// targets.
const NEARING: f64 = 0.7;

/// What is folded, and what holds it.
#[derive(Clone, Copy)]
pub struct Folded<'a> {
    /// The sheet, as the fold begins.
    pub surface: &'a Surface,
    /// Its mechanics.
    pub mechanics: &'a Mechanics,
    /// Where a state keeps its numbers.
    pub fields: &'a Fields,
    /// Its blocks.
    pub unknowns: &'a [Unknown],
    /// Its supports and targets.
    pub drive: &'a dyn Drive,
    /// Its pattern, if the targets run along one ramp and only supports that stay act beside them.
    pub pattern: Option<&'a Pattern>,
}

/// What is asked of a fold.
#[derive(Clone, Copy, Debug)]
pub struct Brief {
    /// The sheet is stiffened until no edge is strained by more than this; or with 0, to the real material.
    pub strain: f64,
    /// The frames to make after the start.
    pub frames: usize,
    /// Whether the sheet keeps from passing through itself.
    pub has_contact: bool,
    /// Whether anything came before it, and whether anything comes after.
    pub is_preceded: bool,
    /// See `is_preceded`.
    pub is_followed: bool,
}

/// How a fold came to its end.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// The folded state that its targets agree on, if it ended there or paper cannot take that.
    pub state: Option<Arc<FoldedState>>,
    /// Whether it ended there.
    pub is_in_state: bool,
    /// Whether it is there or was opened from there, so that what touches does not block it.
    pub is_on_its_branch: bool,
    /// Whether it passes through itself: slightly, in a state that is drawn by hand, or as it was opened from there.
    pub crosses: bool,
    /// If the frames on the way are not those of a real fold.
    pub illustration: Option<Illustration>,
}

impl Route {
    /// The state that it ended in, if layers lie together there with no barrier between them.
    pub fn layered(&self) -> Option<&Arc<FoldedState>> {
        self.state.as_ref().filter(|state| self.is_in_state && (self.crosses || state.layers.overlap()))
    }
}

/// How far frames are from those of a real fold.
#[derive(Clone, Copy, Debug)]
pub struct Illustration {
    /// The largest strain in any.
    pub strain: f64,
    /// The share of them that is free of crossings.
    pub clear: f64,
    /// If the way was tried with contact, the share of it that the creases went.
    pub with_contact: Option<f64>,
}

/// Why a fold stopped.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the errors say it")]
pub enum Halt {
    Unsettled(Unsettled),
    Refused(Refusal),
}

impl From<Unsettled> for Halt {
    fn from(error: Unsettled) -> Self {
        Self::Unsettled(error)
    }
}

impl From<Refusal> for Halt {
    fn from(error: Refusal) -> Self {
        Self::Refused(error)
    }
}

/// A fold under way.
pub struct Folding {
    brief: Brief,
    fingers: Fingers,
    start: Checkpoint,
    /// The targets at the end of the last plan, once there has been one.
    planned: Option<Vec<f64>>,
    /// Its frames that are still to be shown, and the one that is. With none, the sheet is driven forward.
    frames: VecDeque<Pose>,
    is_steered: bool,
    /// How it came to its end.
    pub route: Route,
}

/// The search for a fold's end, and for the way there.
struct Plan<'a> {
    brief: Brief,
    fingers: &'a mut Fingers,
    statics: &'a mut Statics,
    start: &'a Checkpoint,
    sheet: Folded<'a>,
    pattern: &'a Pattern,
    /// When the fold ends, and each edge's target at its start and then.
    time: f64,
    targets: [Vec<f64>; 2],
    route: Route,
}

impl Folding {
    /// A fold that begins where some statics are.
    pub fn new(brief: Brief, statics: &Statics) -> Self {
        let (fingers, start) = (Fingers::new(brief.strain), statics.checkpoint());
        Self {
            brief,
            fingers,
            start,
            planned: None,
            frames: VecDeque::new(),
            is_steered: false,
            route: Route::default(),
        }
    }

    /// Whether the present frame has the material's own energy and forces, and not a softened or a sketched sheet's.
    pub fn is_material(&self) -> bool {
        self.brief.strain == 0.0 && (self.route.illustration.is_none() || self.frames.len() <= 1)
    }

    /// From now on the targets may go anywhere, a little at a time.
    pub fn steer(&mut self) {
        self.is_steered = true;
    }

    /// Folds to the next frame, which is at `time`. The fold `end`s at some later time, unless it is steered.
    pub fn advance(
        &mut self,
        statics: &mut Statics,
        sheet: Folded,
        [time, end]: [f64; 2],
    ) -> Result<Work, Halt> {
        (self.fingers.work, self.fingers.ramp) = (Work::default(), None);
        let is_first = self.planned.is_none() && !self.is_steered;
        if self.frames.len() > 1 && !self.is_steered {
            self.frames.pop_front();
        } else if is_first {
            self.plan(statics, sheet, end, self.brief.frames)?;
        } else if self.is_steered && self.needs_new_plan(statics, sheet, time) {
            self.plan(statics, sheet, time, 1)?;
        }
        let Some(pose) = self.frames.front() else {
            let creases = sheet.creases(statics);
            let is_settled = self.is_steered && creases.progress() > 0.5 && creases.farthest() > 0.3;
            self.fingers.fold(statics, sheet, time, is_settled)?;
            return Ok(Work { steps: 1, ..self.fingers.work });
        };
        self.fingers.ramp = None;
        self.fingers.place(statics, sheet, pose, time);
        Ok(Work { steps: 1, error: pose.error, ..self.fingers.work })
    }

    /// A steered sheet is driven on from where it is, unless it was not driven there, or its targets are whole.
    fn needs_new_plan(&self, statics: &Statics, sheet: Folded, time: f64) -> bool {
        let targets = self.fingers.targets(statics, sheet, time);
        match self.frames.len() {
            0 => sheet.pattern.is_some_and(|pattern| {
                sheet.creases(statics).are_astray() || sheet.is_drawn(pattern, &targets)
            }),
            left => left > 1 || sheet.pattern.is_none() || self.planned.as_ref() != Some(&targets),
        }
    }

    /// Starts over, and finds the frames up to `time`; or leaves none if the sheet is simply to be driven there.
    fn plan(&mut self, statics: &mut Statics, sheet: Folded, time: f64, frames: usize) -> Result<(), Halt> {
        let targets = [
            sheet.mechanics.joints.iter().map(|joint| joint.target).collect(),
            self.fingers.targets(statics, sheet, time),
        ];
        (self.planned, self.frames, self.route) =
            (Some(targets[1].clone()), VecDeque::new(), Route::default());
        if self.is_steered {
            statics.restore(self.start.clone());
            self.fingers.ramp = Some(Ramp::new([0.0, time], [&targets[0], &targets[1]]));
        }
        let Some(pattern) = sheet.pattern.filter(|_| targets[0] != targets[1]) else { return Ok(()) };
        let (brief, route) = (Brief { frames, ..self.brief }, Route::default());
        let mut plan = Plan {
            brief,
            fingers: &mut self.fingers,
            statics,
            start: &self.start,
            sheet,
            pattern,
            time,
            targets,
            route,
        };
        let angles = pattern.with_creases(&plan.targets[1]);
        let agreement =
            if sheet.is_drawn(pattern, &plan.targets[1]) { Agreement::Drawn } else { Agreement::Exact };
        self.frames = match pattern.fold(&angles, agreement)? {
            Some(state) => plan.whole(state)?,
            None => plan.part(&angles)?,
        }
        .into();
        self.route = plan.route;
        Ok(())
    }
}

impl Folded<'_> {
    fn creases(&self, statics: &Statics) -> Creases {
        self.fields.creases(statics.view().state)
    }

    /// Whether every crease that moves goes to the angle that the pattern gives it.
    fn is_drawn(&self, pattern: &Pattern, targets: &[f64]) -> bool {
        let mut all = self.mechanics.joints.iter().zip(targets).zip(&pattern.full);
        all.all(|((joint, &target), full)| target == joint.target || (target.abs() - full.abs()).abs() < 1e-9)
    }

    fn crossings(&self) -> Crossings {
        Crossings::new(&self.surface.positions, &self.surface.triangles)
    }

    fn start(&self) -> Pose {
        Pose { blocks: self.unknowns.iter().map(|unknown| unknown.start).collect(), ..Pose::default() }
    }
}

impl Plan<'_> {
    fn creases(&self) -> Creases {
        self.sheet.creases(self.statics)
    }

    /// Does some work with contact off, unless that holds the sheet already.
    fn unguarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let guard = self.statics.guard;
        self.statics.guard =
            if self.statics.view().state.contact.is_touching() { guard } else { Guard::Never };
        let outcome = work(self);
        self.statics.guard = guard;
        outcome
    }

    /// Whether the soft sheet leaves creases reversed when all are driven at once. It is left folded so.
    fn goes_astray(&mut self) -> Result<bool, Unsettled> {
        self.unguarded(|plan| plan.fingers.sweep(plan.statics, plan.sheet, SOFT, plan.time))?;
        Ok(self.creases().are_astray())
    }

    /// Whether a pose passes through itself, and may not.
    fn crosses(&self, pose: &Pose) -> bool {
        self.brief.has_contact && self.sheet.crossings().any(&pose.blocks)
    }

    /// Goes back to the start.
    fn rewind(&mut self) {
        self.statics.restore(self.start.clone());
        self.fingers.ramp = Some(Ramp::new([0.0, self.time], [&self.targets[0], &self.targets[1]]));
        (self.fingers.firmness, self.fingers.guide) = (SOFT, None);
    }

    /// The steps to each frame, and in all.
    fn steps(&self) -> (usize, usize) {
        let each = LEAST_STEPS.div_ceil(self.brief.frames);
        (each, each * self.brief.frames)
    }

    /// Drives the sheet through some times, for as long as it converges and crosses nothing. Gives its pose at each.
    fn drive(&mut self, times: impl Iterator<Item = f64>) -> Vec<Pose> {
        let step = |time: f64| {
            self.fingers.fold(self.statics, self.sheet, time, false).ok()?;
            Some(self.statics.pose()).filter(|pose| pose.is_guarded || !self.crosses(pose))
        };
        times.map_while(step).collect()
    }

    /// The frames along some poses from the start to the end, which are no real fold.
    fn illustrate(&mut self, mut poses: Vec<Pose>) -> Vec<Pose> {
        let Folded { surface, mechanics, .. } = self.sheet;
        self.sheet.steady(&mut poses);
        let mut crossings = self.sheet.crossings();
        let frames = self.sheet.spaced(&poses, self.brief.frames, |pose| crossings.any(&pose.blocks));
        let on_the_way = &frames[..frames.len() - 1];
        let strains =
            on_the_way.iter().map(|pose| mechanics.largest_strain(surface, |own| pose.blocks[own as usize]));
        let clear = on_the_way.iter().filter(|pose| !crossings.any(&pose.blocks)).count();
        let (strain, clear) = (strains.fold(0.0, f64::max), clear as f64 / on_the_way.len() as f64);
        self.route.illustration =
            (!on_the_way.is_empty()).then_some(Illustration { strain, clear, with_contact: None });
        frames
    }
}
