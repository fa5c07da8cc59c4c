//! A fold whose targets agree on no shape, as most do below an amount of 1. It ends at a minimum of energy, and of
//! the many that there are, at the one from which it would go on to its folded state.
//!
//! That is where driving takes a tessellation. Any other sheet is opened from the folded state; and if that passes
//! through itself, it is led there with contact and let back.

use flexure_contact::{Body, Contacts, Firmness, Search};
use flexure_solver::{Accuracy, Pose, Unsettled};

use super::fingers::Ramp;
use super::unfolding::NEARLY;
use super::{Folded, Halt, MOST_GUARDED_PANELS, NEARING, Plan};
use crate::guide::Guide;

/// A sheet that contact leaves this share of its progress was not blocked.
const UNHINDERED: f64 = 0.9;
/// The firmness at which a sheet that was shut is let back, and in how many steps.
const FIRM: f64 = 300.0;
const LETTING_BACK: usize = 6;
/// A sheet that is left with more strain than this, and than it is allowed, has tied itself into a knot.
const KNOTTED: f64 = 0.01;

impl Plan<'_> {
    /// The frames of a fold to some `angles`; or none, if it is simply to be driven there.
    pub(super) fn part(&mut self, angles: &[f64]) -> Result<Vec<Pose>, Halt> {
        let (brief, time) = (self.brief, self.time);
        let (goes_astray, progress) = (self.goes_astray()?, self.creases().progress());
        if !goes_astray && brief.frames == 1 && !self.statics.has_contact() {
            self.fingers.stiffen(self.statics, self.sheet)?;
            return Ok(vec![self.statics.pose()]);
        }
        let needs_help = goes_astray || self.crosses(&self.statics.pose());
        self.rewind();
        let beyond = needs_help.then(|| self.pattern.beyond(angles)).flatten();
        let Some((shut, whole)) =
            beyond.and_then(|own| Some((self.sheet.seated(self.sheet.pose(&own.positions))?, own.angles)))
        else {
            return Ok(Vec::new());
        };
        let (may_guard, mut is_driven) = (self.pattern.panels() <= MOST_GUARDED_PANELS, false);
        if !goes_astray && may_guard {
            let driven =
                self.drive((1..=brief.frames).map(|frame| time * frame as f64 / brief.frames as f64));
            is_driven = driven.len() == brief.frames && !self.creases().are_astray();
            if is_driven && self.creases().progress() >= UNHINDERED * progress {
                return Ok(driven);
            }
            self.rewind();
        }

        let is_drawn = self.sheet.is_drawn(self.pattern, &self.targets[1]);
        let opened = self.opened(&shut, [&whole, angles], is_drawn);
        let crosses = opened.as_ref().is_some_and(|end| self.crosses(end));
        // A finished model that contact cannot reach is still shown as its designer meant it.
        let opened = opened.filter(|_| !crosses || (goes_astray && is_drawn && !brief.is_followed));
        if may_guard && (crosses || opened.is_none()) {
            let way = self.way_to(&shut, &whole);
            let led = self.guarded(|plan| plan.shut_and_let_back(&way, [&whole, angles]));
            if let Some((poses, has_shut)) = led.filter(|led| led.1 || !(is_driven || opened.is_some())) {
                self.route.is_on_its_branch = has_shut;
                return Ok(self.illustrate(poses));
            }
        }
        let Some(end) = opened else { return Ok(Vec::new()) };
        (self.route.is_on_its_branch, self.route.crosses) = (true, crosses);
        if brief.frames == 1 {
            return Ok(vec![end]);
        }
        let way = self.way_to(&end, angles);
        Ok(self.illustrate(way))
    }

    fn is_knotted(&self, pose: &Pose) -> bool {
        let strain =
            self.sheet.mechanics.largest_strain(self.sheet.surface, |vertex| pose.blocks[vertex as usize]);
        strain > KNOTTED.max(self.brief.strain)
    }

    /// The sheet at some `angles`, opened with no contact from where it is `shut` in the `whole` fold.
    fn opened(&mut self, shut: &Pose, [whole, angles]: [&[f64]; 2], is_drawn: bool) -> Option<Pose> {
        let near = |(full, &angle): (&f64, &f64)| match angle {
            0.0 => 0.0,
            _ => (NEARLY * full.abs()).max(angle.abs()).copysign(angle),
        };
        let near = Vec::from_iter(self.pattern.full.iter().zip(angles).map(near));
        let end = self.opening(shut, whole, |plan| {
            plan.open([whole, &near]);
            // A finished model drawn by eye can reach its shape only with some creases past shut. Stops would knot it.
            plan.fingers.guide = (!is_drawn).then_some(Guide::STOPPING);
            plan.let_back([&near, angles]).ok()?.pop()
        });
        self.sheet.seated(end.filter(|end| !self.is_knotted(end))?)
    }

    /// Does some work with a barrier, and goes back to the start. A sheet that may pass through itself gets one
    /// too, since its creases would otherwise wind through themselves as it is let back.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (Folded { surface, mechanics, .. }, has_contact) = (self.sheet, self.statics.has_contact());
        if !has_contact {
            let bodies =
                [Body::sheet(surface, &self.pattern.surface.positions, |_| mechanics.thickness(), &[])];
            let mut search = Search::new(&bodies);
            search.clash(&surface.positions, true).is_none().then_some(())?;
            let (firmness, size) = (Firmness::giving(mechanics.forces()), self.statics.view().system.size());
            self.statics.set_contact(Some(Box::new(Contacts::new(search, &bodies, firmness, size))));
        }
        let outcome = work(self);
        self.rewind();
        if !has_contact {
            self.statics.set_contact(None);
        }
        outcome
    }

    /// Follows a `way` to the `whole` fold, where the angles agree and the sheet can be stiffened, and opens it from
    /// there to some `angles`. Gives all its poses, and whether it got to the whole fold.
    fn shut_and_let_back(&mut self, way: &[Pose], [whole, angles]: [&[f64]; 2]) -> Option<(Vec<Pose>, bool)> {
        let (mut poses, targets) = self.follow(way, whole).ok()?;
        let has_shut = self.creases().farthest_off() <= NEARING;
        self.fingers.guide = Some(Guide::HOLDING);
        poses.extend(self.let_back([&targets, angles]).ok()?);
        (!self.is_knotted(poses.last()?)).then_some((poses, has_shut))
    }

    /// Firms the sheet where its angles agree, takes its targets from those to others, and converges. Gives its poses.
    fn let_back(&mut self, targets: [&[f64]; 2]) -> Result<Vec<Pose>, Unsettled> {
        let (sheet, Self { fingers, statics, .. }) = (self.sheet, self);
        let (begun, accuracy) = (statics.time(), Accuracy::Rough(0.005, 30));
        fingers.ramp = Some(Ramp::new([begun, begun + 1.0], targets));
        fingers.lead(statics, sheet, FIRM, begun, accuracy)?;
        // A soft sheet would open to where no stiff one can be, and then leave its branch as it stiffened.
        fingers.stiffen(statics, sheet)?;
        let step = |step: usize| {
            fingers.lead(
                statics,
                sheet,
                fingers.firmness,
                begun + step as f64 / LETTING_BACK as f64,
                accuracy,
            )?;
            (step == LETTING_BACK).then(|| fingers.stiffen(statics, sheet)).transpose()?;
            Ok(statics.pose())
        };
        (1..=LETTING_BACK).map(step).collect()
    }
}
