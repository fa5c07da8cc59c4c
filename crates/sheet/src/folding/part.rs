//! A fold whose targets agree on no shape, as most do below an amount of 1. It ends at a minimum of energy, and of
//! the many that there are, at the one from which it would go on to its folded state.

use flexure_solver::{Care, Pose, Statics, Unsettled};

use super::fingers::{Fingers, Stops, is_astray, read};
use super::unfolding::{NEARLY, Unfolding};
use super::{Folded, Halt, MOST_GUARDED_PANELS, NEARING, Plan, aim_hinges};
use crate::hinges::Hinges;

/// A sheet that contact leaves this share of its progress was not blocked.
const UNHINDERED: f64 = 0.9;
/// The firmness at which a sheet that was shut is let back, and in how many steps.
const FIRM: f64 = 300.0;
const LETTING_BACK: usize = 6;

impl Plan<'_> {
    /// The frames of a fold to some `angles`; or none, if it is simply to be driven there.
    pub(super) fn part(&mut self, angles: &[f64]) -> Result<Vec<Pose>, Halt> {
        let (aim, time) = (self.aim, self.time);
        let (goes_astray, progress) = (self.goes_astray()?, read(self.statics, Hinges::progress));
        if !goes_astray && aim.frames == 1 && !self.statics.view().system.has_contact() {
            self.fingers.stiffen(self.statics, self.sheet)?;
            return Ok(vec![self.statics.pose()]);
        }
        let needs_help = goes_astray || aim.has_contact && self.sheet.crossings().any(&self.statics.pose().blocks);
        self.rewind();
        let beyond = needs_help.then(|| self.pattern.beyond(angles)).flatten();
        let Some((shut, whole)) = beyond.and_then(|own| Some((self.sheet.seat(&own.positions)?, own.angles))) else {
            return Ok(Vec::new());
        };
        let (may_guard, mut driven) = (self.pattern.panels() <= MOST_GUARDED_PANELS, Vec::new());
        if !goes_astray && may_guard {
            driven = self.drive((1..=aim.frames).map(|frame| time * frame as f64 / aim.frames as f64));
            if driven.len() == aim.frames && read(self.statics, Hinges::progress) >= UNHINDERED * progress {
                return Ok(driven);
            }
            self.rewind();
        }

        let mut opened = Unfolding::new(self, &shut, &whole)?;
        let is_drawn = self.sheet.is_drawn(self.pattern, &self.targets[1]);
        let near = Vec::from_iter(self.pattern.full.iter().zip(angles).map(|(full, angle)| (NEARLY * full.abs()).max(angle.abs()).copysign(*angle) * f64::from(*angle != 0.0)));
        opened.open(self, [&whole, &near]);
        opened.fingers.stops = (!is_drawn).then_some(Stops::Hard);
        let settled = let_back(&mut opened.fingers, &mut opened.statics, self.sheet, [&near, angles]);
        self.fingers.work += std::mem::take(&mut opened.fingers.work);
        let end = opened.statics.pose();
        let end = self.sheet.seated(end).filter(|_| settled.is_ok());
        let crosses = (aim.has_contact || !is_drawn) && end.as_ref().is_none_or(|end| self.sheet.crossings().any(&end.blocks));
        if crosses && may_guard {
            let way = Unfolding::new(self, &shut, &whole)?.way(self, &whole);
            let pressed = self.shut_and_let_back(&way, &whole, angles);
            self.rewind();
            // A finished model that contact cannot reach is shown as its designer meant it.
            let is_finished = goes_astray && is_drawn && !is_astray(&opened.statics);
            match pressed {
                Ok((poses, has_shut)) if has_shut || (driven.len() < aim.frames && !is_finished) => {
                    self.route.is_on_its_branch = has_shut;
                    return Ok(self.illustrate(poses));
                }
                _ if !is_finished => return Ok(Vec::new()),
                _ => {}
            }
        }
        let Some(end) = end.filter(|_| !crosses || may_guard && !aim.is_followed) else { return Ok(Vec::new()) };
        (self.route.is_on_its_branch, self.route.crosses) = (true, crosses);
        if aim.frames == 1 {
            return Ok(vec![end]);
        }
        let way = Unfolding::new(self, &end, angles)?.way(self, angles);
        Ok(self.illustrate([&way[..way.len() - 1], &[end]].concat()))
    }

    /// Follows a `way` to the `whole` fold, where the angles agree and the sheet can be stiffened, and opens it from
    /// there to some `angles`. Gives all its poses, and whether it got to the whole fold.
    fn shut_and_let_back(&mut self, way: &[Pose], whole: &[f64], angles: &[f64]) -> Result<(Vec<Pose>, bool), Unsettled> {
        self.fingers.stops = (!self.aim.has_contact).then_some(Stops::Hard);
        let (mut poses, targets) = self.follow(way, whole)?;
        let has_shut = read(self.statics, Hinges::farthest_off) <= NEARING;
        self.fingers.stops = Some(Stops::Hard);
        poses.extend(let_back(self.fingers, self.statics, self.sheet, [&targets, angles])?);
        Ok((poses, has_shut))
    }
}

/// Firms a sheet where its angles agree, takes its targets from those to others, and converges. Gives its poses.
fn let_back(fingers: &mut Fingers, statics: &mut Statics, sheet: Folded, targets: [&[f64]; 2]) -> Result<Vec<Pose>, Unsettled> {
    let begun = statics.view().time;
    aim_hinges(statics, [begun, begun + 1.0], targets);
    let step = |step: usize| {
        fingers.lead(statics, sheet, FIRM, begun + step as f64 / LETTING_BACK as f64, Care::Rough(0.005, 30))?;
        (step == LETTING_BACK).then(|| fingers.stiffen(statics, sheet)).transpose()?;
        Ok(statics.pose())
    };
    (0..=LETTING_BACK).map(step).collect()
}
