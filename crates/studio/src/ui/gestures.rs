//! What clicks and drags on the model do.

use std::f64::consts::{PI, TAU};

use eframe::egui::{Pos2, Rect};
use flexure::{DVec3, Spot, Value};

use super::Workspace;
use super::overlay::{Arrow, Ring};
use super::picking::Pick;
use super::pins::usual_hold;
use super::selection::Selected;
use super::toolbar::Tool;
use crate::document::parent;
use crate::protocol::LAST;

/// A motion goes on for this many steps after a hand lets go.
const AFTERMATH: f64 = 60.0;

pub struct Drag {
    /// Where the pointer went down, and where it was when it last acted.
    pub from: Pos2,
    pub acted: Pos2,
    pub what: Dragged,
}

pub enum Dragged {
    /// A point of a loading, by its support.
    Point(Spot),
    /// A `force`: its key, its value at first, and how much of it a metre across the view is.
    Force(String, DVec3, f64),
    /// A `couple`: its key, its ring at first, and its angle there now.
    Couple(String, Ring, f64),
    /// A point of a motion, until what is shown is of the scene as it stands.
    Reaching(Spot),
    /// A hand's path: its key, where it took hold, and the time of its last keyframe.
    Hand(String, DVec3, f64),
    /// A node of the skeleton at rest, and where it is now.
    Node(u32, DVec3),
    /// The far corner of a box.
    Box,
}

impl Workspace {
    /// `at` is its place in the 3D view, if it is there.
    pub(super) fn click(&mut self, pick: Pick, adds: bool, at: Option<Pos2>) {
        let (point, crease) = self.meant(pick);
        match (self.tool, point.map(Selected::Point)) {
            (Tool::Pin, Some(point)) if !self.release(&point) => self.hold(&point, usual_hold(&point)),
            (Tool::Skeleton, None | Some(Selected::Point(Spot::Vertex(_)))) => {
                return self.grow(pick.beam, at);
            }
            _ => {}
        }
        self.selected = point.map(Selected::Point);
        self.creases.retain(|_| adds || (self.adds && crease.is_some()));
        let edges =
            self.session.model.sheet.iter().zip(crease).flat_map(|(sheet, whole)| sheet.crease(whole));
        self.creases = &self.creases ^ &edges.map(|edge| edge.name).collect();
    }

    /// The selected node, if the skeleton can be edited. One that the scene does not list must have been shown.
    fn node_to_edit(&self) -> Option<u32> {
        let Some(Selected::Point(Spot::Node(node))) = self.selected else { return None };
        Some(node).filter(|&node| self.tool == Tool::Skeleton && (node as usize) < self.skeleton.nodes.len())
    }

    /// Splits a beam, or else grows one from the selected node.
    fn grow(&mut self, beam: Option<(usize, f64)>, at: Option<Pos2>) {
        let (from, document) = (self.node_to_edit(), &mut self.session.document);
        let node = match (beam, from.zip(at)) {
            (Some((beam, share)), _) => document.split_beam(&self.skeleton, beam, share),
            (None, Some((node, at))) => {
                let from = self.skeleton.nodes[node as usize];
                document.add_node(
                    &self.skeleton,
                    node,
                    from + self.camera.across(at - self.camera.project(from)),
                )
            }
            _ => return,
        };
        self.selected = Some(Selected::Point(Spot::Node(node)));
        self.keep_selection();
    }

    pub(super) fn delete_node(&mut self) {
        if let Some(node) = self.node_to_edit().filter(|_| self.skeleton.beams.len() > 1) {
            self.session.document.delete_node(&self.skeleton, node);
        }
    }

    /// The load whose handle is within reach of a place on the screen.
    pub(super) fn load_at(&self, at: Pos2, reach: f32) -> Option<Arrow> {
        let acting = self.session.document.acting("load");
        let is_there = |load: &Arrow| self.camera.project(self.grip_of(load)).distance(at) < reach;
        self.arrows()
            .into_iter()
            .filter(|load| acting.iter().any(|key| key == parent(&load.key)))
            .find(is_there)
    }

    /// Does nothing if there is nothing there to drag.
    pub(super) fn begin_drag(&mut self, from: Pos2, reach: f32) {
        let what = match (self.tool, self.load_at(from, reach), self.pick(from, reach).point.map(|own| own.0))
        {
            (Tool::Box, ..) => self.is_editable().then_some(Dragged::Box),
            (_, Some(load), _) => Some(self.take_load(load)),
            (Tool::Skeleton, _, Some(spot @ Spot::Node(node))) => {
                self.position(spot).map(|at| Dragged::Node(node, at))
            }
            (Tool::Drag, _, Some(spot)) => {
                (self.selected, self.creases) = (Some(Selected::Point(spot)), Default::default());
                match self.session.document.last_stage().1 {
                    "dynamic" => {
                        self.holder(&Selected::Point(spot)).is_none().then_some(Dragged::Reaching(spot))
                    }
                    _ => self.take_hold(spot).then_some(Dragged::Point(spot)),
                }
            }
            _ => None,
        };
        self.drag = what.map(|what| Drag { from, acted: from, what });
        self.follows &= self.drag.is_none();
    }

    fn take_load(&mut self, load: Arrow) -> Dragged {
        self.newtons = Some(self.newtons());
        self.session.seek(LAST);
        let load = Arrow { value: self.session.document.vector(&load.key).unwrap_or(load.value), ..load };
        if load.is_couple() {
            let ring = self.ring_of(&load);
            return Dragged::Couple(load.key, ring, ring.angle);
        }
        self.follow(parent(&load.key), "force");
        Dragged::Force(load.key, load.value, self.newtons() / self.arrow_length())
    }

    /// Takes hold of a point of the motion at the moment that is shown.
    fn grasp(&mut self, spot: Spot) -> Option<Dragged> {
        let position = self.position(spot).filter(|_| !self.session.is_behind())?;
        let (frame, time) = (self.session.shot.frame, self.session.shot.stage_time.max(0.0));
        let place = self.place_for(&Selected::Point(spot));
        self.session.seek(frame);
        Some(Dragged::Hand(self.session.document.grasp(&place, time, position), position, time))
    }

    pub(super) fn continue_drag(&mut self, at: Pos2, now: f64) {
        let Some(Drag { from, acted, mut what }) = self.drag.take() else { return };
        let (across, has_moved) = (self.camera.across(at - from), acted != at);
        match &mut what {
            Dragged::Point(spot) if has_moved => self.pull(*spot, self.camera.across(at - acted)),
            Dragged::Force(key, first, rate) if has_moved => self.set_vector(key, *first + across * *rate),
            Dragged::Couple(key, ring, angle) if has_moved => {
                *angle +=
                    (ring.angle_at(&self.camera, at).unwrap_or(*angle) - *angle + PI).rem_euclid(TAU) - PI;
                self.set_vector(key, ring.axis * (*angle * ring.worth));
            }
            &mut Dragged::Reaching(spot) => what = self.grasp(spot).unwrap_or(what),
            Dragged::Hand(key, first, time) if self.session.is_ready_to_steer(now) => {
                let value = *first + across;
                *time += self.session.document.time_step();
                self.session
                    .steer(key, Value::Vector(value), |document| document.add_keyframe(key, *time, value));
            }
            Dragged::Node(node, position) => {
                *position = self.skeleton.nodes.get(*node as usize).map_or(*position, |rest| rest + across)
            }
            _ => {}
        }
        self.drag = Some(Drag { from, acted: at, what });
    }

    pub(super) fn end_drag(&mut self) {
        let Some(Drag { from, acted, what }) = self.drag.take() else { return };
        let session = &mut self.session;
        match what {
            Dragged::Node(node, position) if (node as usize) < self.skeleton.nodes.len() => {
                session.document.edit_skeleton(&self.skeleton, |nodes, _| nodes[node as usize] = position);
                self.selected = Some(Selected::Point(Spot::Node(node)));
                self.keep_selection();
            }
            Dragged::Hand(_, _, time) => {
                session.document.prolong(time + AFTERMATH * session.document.time_step());
                (session.frame, session.is_playing) = (session.shot.frame, true);
            }
            Dragged::Box => self.select_within(Rect::from_two_pos(from, acted)),
            _ => {}
        }
    }
}
