//! A fold whose targets agree on no shape, as most do below an amount of 1. It ends at a minimum of energy, and of
//! the many that there are, at the one from which it would go on to its folded state.
//!
//! That is where driving takes a tessellation. Any other sheet is opened from the folded state; and if that passes
//! through itself, it is led there with contact and let back.

use flexure_contact::{Body, Contacts, Firmness, Search};
use flexure_solver::{Care, Pose, Statics, System, Unsettled};

use super::fingers::{Fingers, HOLDING, STOPPING, is_astray, read};
use super::unfolding::{NEARLY, Unfolding};
use super::{Folded, Halt, MOST_GUARDED_PANELS, NEARING, Plan, aim_hinges};
use crate::hinges::Hinges;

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
        let (aim, time) = (self.aim, self.time);
        let (goes_astray, progress) = (self.goes_astray()?, read(self.statics, Hinges::progress));
        if !goes_astray && aim.frames == 1 && !self.statics.view().system.has_contact() {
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
            let driven = self.drive((1..=aim.frames).map(|frame| time * frame as f64 / aim.frames as f64));
            is_driven = driven.len() == aim.frames && !is_astray(self.statics);
            if is_driven && read(self.statics, Hinges::progress) >= UNHINDERED * progress {
                return Ok(driven);
            }
            self.rewind();
        }

        let is_drawn = self.sheet.is_drawn(self.pattern, &self.targets[1]);
        let opened = self.opened(&shut, [&whole, angles], is_drawn)?;
        let crosses = opened.as_ref().is_some_and(|end| self.crosses(end));
        // A finished model that contact cannot reach is still shown as its designer meant it.
        let opened = opened.filter(|_| !crosses || (goes_astray && is_drawn && !aim.is_followed));
        if may_guard && (crosses || opened.is_none()) {
            let way = self.way_to(&shut, &whole)?;
            let led = self.guarded(|plan| plan.shut_and_let_back(&way, [&whole, angles]))?;
            self.rewind();
            if let Some((poses, has_shut)) = led.filter(|led| led.1 || !(is_driven || opened.is_some())) {
                self.route.is_on_its_branch = has_shut;
                return Ok(self.illustrate(poses));
            }
        }
        let Some(end) = opened else { return Ok(Vec::new()) };
        (self.route.is_on_its_branch, self.route.crosses) = (true, crosses);
        if aim.frames == 1 {
            return Ok(vec![end]);
        }
        let way = self.way_to(&end, angles)?;
        Ok(self.illustrate(way))
    }

    fn is_knotted(&self, pose: &Pose) -> bool {
        let strain =
            self.sheet.mechanics.largest_strain(self.sheet.surface, |vertex| pose.blocks[vertex as usize]);
        strain > KNOTTED.max(self.aim.strain)
    }

    /// The sheet at some `angles`, opened with no contact from where it is `shut` in the `whole` fold.
    fn opened(
        &mut self,
        shut: &Pose,
        [whole, angles]: [&[f64]; 2],
        is_drawn: bool,
    ) -> Result<Option<Pose>, Halt> {
        let near = |(full, &angle): (&f64, &f64)| match angle {
            0.0 => 0.0,
            _ => (NEARLY * full.abs()).max(angle.abs()).copysign(angle),
        };
        let near = Vec::from_iter(self.pattern.full.iter().zip(angles).map(near));
        let mut unfolding = Unfolding::new(self, shut, whole)?;
        unfolding.open(self, [whole, &near]);
        let Unfolding { mut statics, mut fingers } = unfolding;
        // A finished model drawn by eye can reach its shape only with some creases past shut. Stops would knot it.
        fingers.guide = (!is_drawn).then_some(STOPPING);
        let end = let_back(&mut fingers, &mut statics, self.sheet, [&near, angles])
            .ok()
            .and_then(|mut poses| poses.pop());
        self.fingers.work += fingers.work;
        Ok(end.filter(|end| !self.is_knotted(end)).and_then(|end| self.sheet.seated(end)))
    }

    /// Does some work with a barrier. A sheet that may pass through itself gets one too, since its creases would
    /// otherwise wind through themselves as it is let back.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Result<Option<T>, Halt> {
        if self.statics.view().system.has_contact() {
            return Ok(work(self));
        }
        let Folded { surface, mechanics, unknowns, .. } = self.sheet;
        let bodies = [Body::sheet(surface, &self.pattern.surface.positions, mechanics.thickness(), &[])];
        let (mut search, system) = (Search::new(&bodies), System::new(unknowns, mechanics.energies(surface)));
        if search.clash(&surface.positions, true).is_some() {
            return Ok(None);
        }
        let contacts = Contacts::new(search, &bodies, Firmness::giving(mechanics.forces()), system.size());
        let statics = Statics::new(system.with_contact(Box::new(contacts)), self.statics.settling());
        let own = std::mem::replace(self.statics, statics.map_err(Halt::TooLarge)?);
        let outcome = work(self);
        *self.statics = own;
        Ok(outcome)
    }

    /// Follows a `way` to the `whole` fold, where the angles agree and the sheet can be stiffened, and opens it from
    /// there to some `angles`. Gives all its poses, and whether it got to the whole fold.
    fn shut_and_let_back(&mut self, way: &[Pose], [whole, angles]: [&[f64]; 2]) -> Option<(Vec<Pose>, bool)> {
        let (mut poses, targets) = self.follow(way, whole).ok()?;
        let has_shut = read(self.statics, Hinges::farthest_off) <= NEARING;
        self.fingers.guide = Some(HOLDING);
        poses.extend(let_back(self.fingers, self.statics, self.sheet, [&targets, angles]).ok()?);
        (!self.is_knotted(poses.last()?)).then_some((poses, has_shut))
    }
}

/// Firms a sheet where its angles agree, takes its targets from those to others, and converges. Gives its poses.
fn let_back(
    fingers: &mut Fingers,
    statics: &mut Statics,
    sheet: Folded,
    targets: [&[f64]; 2],
) -> Result<Vec<Pose>, Unsettled> {
    let (begun, care) = (statics.view().time, Care::Rough(0.005, 30));
    aim_hinges(statics, [begun, begun + 1.0], targets);
    fingers.lead(statics, sheet, FIRM, begun, care)?;
    // A soft sheet would open to where no stiff one can be, and then leave its branch as it stiffened.
    fingers.stiffen(statics, sheet)?;
    let step = |step: usize| {
        fingers.lead(statics, sheet, fingers.firmness, begun + step as f64 / LETTING_BACK as f64, care)?;
        (step == LETTING_BACK).then(|| fingers.stiffen(statics, sheet)).transpose()?;
        Ok(statics.pose())
    };
    (1..=LETTING_BACK).map(step).collect()
}
