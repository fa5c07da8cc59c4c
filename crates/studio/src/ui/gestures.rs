//! What clicks and drags on the model do.

use std::f64::consts::{PI, TAU};

use eframe::egui::Pos2;
use flexure::{DVec3, Handle, Spot, Value};

use super::overlay::Ring;
use super::picking::{Pick, REACH};
use super::workspace::{Tool, Workspace};
use crate::document::vector;
use crate::edits::parent;
use crate::protocol::LAST;

/// A motion goes on for this many steps after a hand lets go.
const AFTERMATH: f64 = 60.0;

pub struct Drag {
    /// Where the pointer went down, and where it was when it last acted.
    from: Pos2,
    acted: Pos2,
    pub what: Dragged,
}

pub enum Dragged {
    /// A support's `move`, or a `force`: its key, its value at first, and how much of it a metre across the view is.
    Vector(String, DVec3, f64),
    /// A `couple`: its key, its ring at first, and its angle there now.
    Couple(String, Ring, f64),
    /// A hand's path: its key, where it took hold, and the time of its last keyframe.
    Hand(String, DVec3, f64),
    /// A node of the skeleton at rest, and where it is now.
    Node(u32, DVec3),
}

impl Workspace {
    pub(super) fn click(&mut self, pick: Pick, adds: bool, at: Option<Pos2>) {
        let spot = pick.point.map(|(spot, _)| spot);
        match (self.tool, spot) {
            (Tool::Pin, Some(spot)) if self.holder(spot).is_some() => self.release(spot),
            (Tool::Pin, Some(spot)) => {
                _ = self.hold(spot, if matches!(spot, Spot::Node(_)) { "fixed" } else { "hinged" })
            }
            (Tool::Skeleton, None | Some(Spot::Vertex(_))) => {
                match (pick.beam, self.point.and_then(|spot| Some((spot, self.position(spot)?, at?)))) {
                    (Some((beam, share)), _) => self.split_beam(beam, share),
                    (None, Some((Spot::Node(node), from, at))) => {
                        self.add_node(node, from + self.camera.across(at - self.camera.project(from)))
                    }
                    _ => {}
                }
                return;
            }
            _ => {}
        }
        let (point, crease) = self.meant(pick);
        self.creases.retain(|_| adds);
        self.point = point;
        if let Some(ends) = crease
            && !self.creases.remove(&ends)
        {
            self.creases.insert(ends);
        }
    }

    /// The load whose handle is at a place on the screen.
    pub(super) fn load_at(&self, at: Pos2) -> Option<&Handle> {
        let loads = self.session.shot.scenery.loads.iter().filter(|_| self.tool != Tool::Skeleton);
        loads.into_iter().find(|load| self.camera.project(self.grip_of(load)).distance(at) < REACH)
    }

    /// Does nothing if there is nothing there to drag.
    pub(super) fn begin_drag(&mut self, from: Pos2) {
        let what = match (self.load_at(from).cloned(), self.tool, self.pick(from).point.map(|(spot, _)| spot))
        {
            (Some(load), ..) => {
                self.newtons = Some(self.newtons());
                self.session.seek(LAST);
                Some(match load.key.ends_with("couple") {
                    true => Dragged::Couple(load.key.clone(), self.ring_of(&load), self.ring_of(&load).angle),
                    false => Dragged::Vector(load.key, load.value, self.newtons() / self.arrow_length()),
                })
            }
            (_, Tool::Skeleton, Some(Spot::Node(node))) => {
                self.position(Spot::Node(node)).map(|position| Dragged::Node(node, position))
            }
            (_, Tool::Drag, Some(spot)) => self.take_hold(spot),
            _ => None,
        };
        self.drag = what.map(|what| Drag { from, acted: from, what });
        self.follows &= self.drag.is_none();
    }

    fn take_hold(&mut self, spot: Spot) -> Option<Dragged> {
        (self.point, self.creases) = (Some(spot), Default::default());
        let (position, holder) = (self.position(spot)?, self.holder(spot).cloned());
        if self.session.shot.interval.is_some() {
            let (frame, time) = (self.session.shot.frame, self.session.shot.stage_time.max(0.0));
            match holder {
                Some(holder) if holder.key.contains("support") => return None,
                Some(_) => self.release(spot),
                None => self.list_skeleton(),
            }
            self.session.seek(frame);
            return Some(Dragged::Hand(self.session.document.grasp(spot, time, position), position, time));
        }
        // One of the scene's own supports cannot move in just one of several stages.
        let (document, (prefix, _)) = (&self.session.document, self.session.document.last_stage());
        let key = match holder {
            Some(holder) if document.last_stage().1 == "fold" || !holder.key.starts_with(&prefix) => {
                return None;
            }
            Some(holder) => holder.key,
            None => self.hold(spot, "hinged")? + ".move",
        };
        self.session.seek(LAST);
        let shown = self
            .session
            .shot
            .scenery
            .supports
            .iter()
            .find(|handle| handle.key == key)
            .map(|handle| handle.value);
        let moved =
            self.session.document.numbers(&key).first_chunk().map(|&given| DVec3::from(given)).or(shown);
        Some(Dragged::Vector(key, moved.unwrap_or_default(), 1.0))
    }

    pub(super) fn continue_drag(&mut self, at: Pos2, now: f64) {
        let (Some(Drag { from, acted, what }), session) = (&mut self.drag, &mut self.session) else { return };
        let (across, has_moved) = (self.camera.across(at - *from), std::mem::replace(acted, at) != at);
        match what {
            Dragged::Vector(key, first, rate) if has_moved => {
                let hold = session
                    .document
                    .get(&format!("{}.hold", parent(key)))
                    .and_then(|hold| hold.as_array())
                    .filter(|_| key.ends_with("move"));
                let held = ["x", "y", "z"].map(|axis| {
                    f64::from(hold.is_none_or(|axes| axes.iter().any(|own| own.as_str() == Some(axis))))
                });
                let value = (*first + across * *rate) * DVec3::from(held);
                session.steer(key, Value::Vector(value), |document| document.set(key, vector(value)));
            }
            Dragged::Couple(key, ring, angle) if has_moved => {
                *angle +=
                    (ring.angle_at(&self.camera, at).unwrap_or(*angle) - *angle + PI).rem_euclid(TAU) - PI;
                let value = ring.axis * (*angle * ring.worth);
                session.steer(key, Value::Vector(value), |document| document.set(key, vector(value)));
            }
            Dragged::Hand(key, first, time) if session.is_ready_to_steer(now) => {
                let (step, value) = (
                    session.document.number(&format!("{}dynamic.time_step", session.document.last_stage().0)),
                    *first + across,
                );
                *time += step.unwrap_or(flexure::scene::Dynamic::default().time_step);
                session.steer(key, Value::Vector(value), |document| document.add_keyframe(key, *time, value));
            }
            Dragged::Node(node, position) => {
                *position = session.model.nodes.get(*node as usize).map_or(*position, |rest| rest + across)
            }
            _ => {}
        }
    }

    pub(super) fn end_drag(&mut self) {
        match self.drag.take().map(|drag| drag.what) {
            Some(Dragged::Node(node, position)) => self.move_node(node, position),
            Some(Dragged::Hand(_, _, time)) => {
                let (session, usual) = (&mut self.session, flexure::scene::Dynamic::default());
                let key = format!("{}dynamic", session.document.last_stage().0);
                let needed = time
                    / session.document.number(&format!("{key}.time_step")).unwrap_or(usual.time_step)
                    + AFTERMATH;
                if needed > session.document.number(&format!("{key}.steps")).unwrap_or(usual.steps as f64) {
                    session.document.set(&format!("{key}.steps"), needed.round() as i64);
                }
                (session.frame, session.is_playing) = (session.shot.frame, true);
            }
            _ => {}
        }
    }
}
