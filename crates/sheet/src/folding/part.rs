//! A fold whose targets agree on no shape, as most do below an amount of 1.

use flexure_solver::Pose;

use super::unfolding::{Unfolding, restart, tune};
use super::{Halt, Plan, aim_hinges};

impl Plan<'_> {
    pub(super) fn part(&mut self, angles: &[f64]) -> Result<Vec<Pose>, Halt> {
        let (aim, time) = (self.aim, self.time);
        let is_astray = self.goes_astray()?;
        if !is_astray && aim.frames == 1 && !self.statics.view().system.has_contact() {
            self.fingers.stiffen(self.statics, self.sheet)?;
            return Ok(vec![self.statics.pose()]);
        }
        self.rewind();
        let Some(state) = (if is_astray { self.pattern.beyond(angles)? } else { None }) else { return Ok(Vec::new()) };
        let Some(shut) = self.sheet.seat(&state.positions, time + 1.0) else { return Ok(Vec::new()) };
        eprintln!("ordered {}", state.layers.is_ordered());
        let mut unfolding = Unfolding::new(self, &state, &shut)?;
        let targets = self.targets.clone();
        aim_hinges(&mut unfolding.statics, [time, time + 1.0], [&targets[1], &state.angles]);
        let poses = unfolding.open(self, &shut, time);
        let mut crossings = self.sheet.crossings();
        eprintln!("{}", String::from_iter(poses.iter().map(|p| if crossings.any(&p.blocks) { 'X' } else { '.' })));
        let r = unfolding.fingers.stiffen(&mut unfolding.statics, self.sheet);
        let end = Pose { is_guarded: false, ..unfolding.statics.pose() };
        eprintln!("stiff {r:?} {} {:?}", crossings.any(&end.blocks), unfolding.fingers.work);
        aim_hinges(&mut unfolding.statics, [0.0, time], [&targets[0], &targets[1]]);
        let mut poses = unfolding.open(self, &end, 0.0);
        eprintln!("{}", String::from_iter(poses.iter().map(|p| if crossings.any(&p.blocks) { 'X' } else { '.' })));
        poses.push(self.sheet.start());
        poses.reverse();
        self.route.state = Some(state);
        self.route.is_in_order = tune("O", 1.0) > 0.0;
        let _ = restart;
        Ok(self.illustrate(poses))
    }
}
