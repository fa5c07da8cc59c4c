//! Holding points, and pulling them.
//!
//! A pin leaves its point where the scene's loads have put it. That is known once the run of the scene as it stands has
//! ended, and until then the pin waits. So it is the same however far the solver had come.

use flexure::{DVec3, Spot, Value};

use super::Workspace;
use super::selection::Selected;
use crate::document::vector;
use crate::edits::Pose;
use crate::protocol::LAST;

/// A point that has moved by less than this share of the model's size, or turned by as many radians, is at rest.
const AT_REST: f64 = 1e-5;

pub struct Pin {
    pub spot: Spot,
    hold: &'static str,
    /// How far it has been pulled while it waits, if it is being pulled.
    pull: Option<DVec3>,
}

/// A sheet's vertex cannot turn.
pub fn usual_hold(selected: &Selected) -> &'static str {
    if matches!(selected, Selected::Point(Spot::Vertex(_))) { "hinged" } else { "fixed" }
}

impl Workspace {
    /// Gives the key of the selection's support, made if there is none.
    pub(super) fn support_for(&mut self, selected: &Selected) -> String {
        let own = self.table_on(self.session.document.acting("support"), selected);
        own.unwrap_or_else(|| {
            let place = self.place_for(selected);
            let key = self.session.document.add_at("support", &place);
            self.session.document.set_hold(&key, usual_hold(selected), Pose::default());
            key
        })
    }

    /// Holds it as it is at the end; or as it starts, in a motion or if the start is what is shown.
    pub(super) fn hold(&mut self, selected: &Selected, hold: &'static str) {
        let is_at_start = self.session.frame == 0 && !self.session.is_playing;
        let is_alone = self
            .holder(selected)
            .is_none_or(|key| self.spots_in(&self.session.document.place(&key)).len() == 1);
        match *selected {
            Selected::Point(spot) if self.session.document.is_posed() && is_alone && !is_at_start => {
                self.pins.push(Pin { spot, hold, pull: None })
            }
            _ => {
                let key = self.support_for(selected);
                self.session.document.set_hold(&key, hold, Pose::default());
            }
        }
        if !is_at_start {
            self.show_effect();
        }
    }

    /// Goes to the end of a loading. A motion goes to its start, where its points stay put from one edit to the next.
    pub(super) fn show_effect(&mut self) {
        let is_motion = self.session.document.last_stage().1 == "dynamic";
        self.session.seek(if is_motion { self.session.shot.stage_start } else { LAST });
    }

    /// Writes the pins that wait into the document, if they need wait no longer. A run that is stopped takes them with it.
    pub(super) fn place_pins(&mut self) {
        self.pins.retain(|_| !self.session.is_stopped());
        if self.pins.is_empty() || !self.session.has_ended(self.pins.iter().all(|pin| pin.pull.is_some())) {
            return;
        }
        for Pin { spot, hold, pull } in std::mem::take(&mut self.pins) {
            let (Pose { moved, turned }, key) =
                (self.session.pose(spot), self.support_for(&Selected::Point(spot)));
            let beyond = |own: DVec3, least: f64| if own.length() > least { own } else { DVec3::ZERO };
            let moved = beyond(moved, AT_REST * self.camera.size) + pull.unwrap_or_default();
            self.session.document.set_hold(
                &key,
                hold,
                Pose { moved, turned: beyond(turned, AT_REST.to_degrees()) },
            );
            if !self.session.is_in_gesture {
                self.session.document.commit();
            }
            pull.into_iter().for_each(|_| self.follow(&key, "move"));
        }
    }

    /// Frees it. A point leaves a list, and takes any other kind of selection with it. Gives whether it was held.
    pub(super) fn release(&mut self, selected: &Selected) -> bool {
        let waiting = self.pins.extract_if(.., |pin| *selected == Selected::Point(pin.spot)).count();
        let Some(key) = self.holder(selected) else { return waiting > 0 };
        match *selected {
            Selected::Point(spot) => self.session.document.exempt(&key, spot),
            Selected::Region(_) => _ = self.session.document.remove(&key),
        }
        if self.session.document.last_stage().1 == "dynamic" {
            self.show_effect();
        }
        true
    }

    /// Makes the force plot follow one of a table's keys.
    pub(super) fn follow(&mut self, table: &str, name: &'static str) {
        self.session.followed = Some((name, self.session.document.place(table)));
    }

    /// Gets a point of a loading ready to be pulled. Gives whether it can be.
    pub(super) fn take_hold(&mut self, spot: Spot) -> bool {
        let selected = Selected::Point(spot);
        let (holder, document) = (self.holder(&selected), &mut self.session.document);
        // One of the scene's own supports cannot move in just one of several stages.
        let (prefix, analysis) = document.last_stage();
        if holder.as_ref().is_some_and(|key| analysis == "fold" || !key.starts_with(&prefix)) {
            return false;
        }
        document.loaded_stage();
        self.session.seek(LAST);
        self.mind_forces();
        match (holder, self.pins.iter_mut().find(|pin| pin.spot == spot)) {
            (Some(_), _) => {}
            (_, Some(pin)) => pin.pull = pin.pull.or(Some(DVec3::ZERO)),
            (None, None) if self.session.document.is_posed() => {
                self.pins.push(Pin { spot, hold: "hinged", pull: Some(DVec3::ZERO) });
                self.place_pins();
                (!self.pins.is_empty()).then(|| self.session.rerun());
            }
            (None, None) => {
                let key = self.support_for(&selected);
                self.session.document.set_hold(&key, "hinged", Pose::default());
            }
        }
        true
    }

    /// Moves such a point farther.
    pub(super) fn pull(&mut self, spot: Spot, by: DVec3) {
        if let Some(pull) =
            self.pins.iter_mut().find(|pin| pin.spot == spot).and_then(|pin| pin.pull.as_mut())
        {
            *pull += by;
        } else if let Some(support) = self.holder(&Selected::Point(spot)) {
            let (key, document) = (format!("{support}.move"), &self.session.document);
            let value = (document.vector(&key).unwrap_or_default() + by) * document.held_axes(&support);
            self.set_vector(&key, value);
            self.follow(&support, "move");
        }
    }

    /// Sets a move or a load. During a drag, that steers a preview.
    pub(super) fn set_vector(&mut self, key: &str, value: DVec3) {
        self.session.steer(key, Value::Vector(value), |document| document.set(key, vector(value)));
    }
}
