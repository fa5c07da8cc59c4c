//! A fold whose targets agree on a shape.

use std::sync::Arc;

use flexure_layers::Given;
use flexure_solver::Pose;

use super::frames::{between, distance};
use super::unfolding::NEARLY;
use super::{Halt, MOST_GUARDED_PANELS, NEARING, Plan};
use crate::{FoldedState, Layering};

/// A sheet with contact has shut if its creases are within this many radians of that. Its thickness takes some.
const SHUT: f64 = 0.17;
/// A step that moves a sheet by this share of its size is a leap: at the end, out of a jam; and on the way, if it is
/// over twice the steps around it, a snap.
const LEAP: f64 = 0.15;
/// The share of the last step that a real fold stops short by, so that its layers do not touch.
const AJAR: f64 = 1e-3;

impl Plan<'_> {
    /// The frames of a fold that ends in a state.
    pub(super) fn whole(&mut self, mut state: Arc<FoldedState>) -> Result<Vec<Pose>, Halt> {
        let (brief, (each, steps)) = (self.brief, self.steps());
        let is_possible = state.is_possible();
        self.route.state = (!is_possible).then(|| state.clone());
        let Some(end) = self.sheet.seated(self.sheet.pose(&state.positions)) else { return Ok(Vec::new()) };
        let needs_way = brief.frames > 1 || brief.is_preceded || brief.is_followed;
        let is_blocked = brief.has_contact && !is_possible;
        let is_drivable = (needs_way || is_blocked) && !self.goes_astray().unwrap_or(true);
        self.rewind();
        // A shape that paper cannot take is shown only where driving would give a lump or take long, and nothing
        // builds on it.
        let may_guard = self.pattern.panels() <= MOST_GUARDED_PANELS;
        if is_blocked && (is_drivable && may_guard || brief.is_followed || !state.is_flat()) {
            return Ok(Vec::new());
        }
        let time = self.time;
        if is_drivable && brief.is_followed {
            // A later stage needs the layers as far apart as they really are.
            let frames =
                self.drive((1..=brief.frames).map(|frame| time * frame as f64 / brief.frames as f64));
            let is_shut = frames.len() == brief.frames && self.creases().farthest_off() <= SHUT;
            let is_as_asked = |last| agree(&state, &self.orders_at(&state, last));
            if is_shut && (self.pattern.takes_any_order() || frames.last().is_some_and(is_as_asked)) {
                return Ok(frames);
            }
            self.rewind();
        }

        let times = (1..steps).map(|step| time * step as f64 / steps as f64);
        let mut way = match is_drivable {
            true if may_guard => self.drive(times),
            true => self.unguarded(|plan| plan.drive(times)),
            false => Vec::new(),
        };
        let nears = way.len() + 1 == steps && self.creases().farthest_off() <= NEARING;
        self.rewind();
        let seen = way
            .last()
            .filter(|_| brief.has_contact)
            .map(|last| self.orders_at(&state, last))
            .unwrap_or_default();
        if brief.is_preceded && !seen.orders.is_empty() {
            // Earlier stages decide which flap is under which.
            state = self.pattern.reordered(&state, &seen)?.unwrap_or(state);
        }
        (self.route.is_in_state, self.route.is_on_its_branch) = (true, true);
        self.route.crosses = !state.layers.overlap() && self.sheet.crossings().any(&end.blocks);
        self.route.state = Some(state.clone());
        if brief.frames == 1 {
            return Ok(vec![end]);
        }
        way = [vec![self.sheet.start()], way, vec![end.clone()]].concat();
        self.sheet.steady(&mut way);
        let size = self.statics.view().system.size();
        let moves = Vec::from_iter(way.windows(2).map(|two| distance(self.sheet, &two[0], &two[1]) / size));
        let is_real = nears && agree(&state, &seen) && moves[steps - 1] <= LEAP;
        let snaps = moves.windows(3).any(|three| three[1] > LEAP.max(2.0 * three[0].max(three[2])));
        if !is_real || snaps {
            let frames = self.unfolded(&state, end, brief.has_contact && is_possible);
            // A jump is better than a crossing.
            if !is_real || !brief.has_contact || self.route.illustration.is_some_and(|own| own.clear == 1.0) {
                return Ok(frames);
            }
            self.route.illustration = None;
        }
        let ajar = between(&way[steps], &way[steps - 1], AJAR);
        if brief.has_contact && state.layers.overlap() && !self.crosses(&ajar) {
            way[steps].blocks = ajar.blocks;
        }
        Ok(way.into_iter().step_by(each).skip(1).collect())
    }

    /// The frames of an unfolding from the `end`, played backwards; with contact if that `is_guarded` and gets there.
    fn unfolded(&mut self, state: &FoldedState, end: Pose, is_guarded: bool) -> Vec<Pose> {
        let (mut way, mut with_contact) = (self.way_to(&end, &state.angles), None);
        if is_guarded && self.pattern.panels() <= MOST_GUARDED_PANELS && self.statics.has_contact() {
            let followed = self.follow(&way, &state.angles);
            with_contact = Some(NEARLY * self.creases().progress().min(1.0));
            if let (Ok((poses, _)), true) = (followed, self.creases().farthest_off() <= NEARING) {
                (way, with_contact) = ([poses, vec![end]].concat(), Some(1.0));
            }
            self.rewind();
        }
        let frames = self.illustrate(way);
        self.route.illustration.iter_mut().for_each(|own| own.with_contact = with_contact);
        frames
    }

    fn orders_at(&self, state: &FoldedState, pose: &Pose) -> Given {
        Given { orders: Layering::orders_at(&self.pattern.surface, state, &pose.blocks), face_of: Vec::new() }
    }
}

fn agree(state: &FoldedState, seen: &Given) -> bool {
    seen.orders.iter().all(|own| state.layers.is_in_front(own.faces) == Some(own.is_in_front))
}
