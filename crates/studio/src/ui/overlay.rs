//! What is drawn over the model: its skeleton, supports, loads and reactions, and the place of a failure.

use std::f64::consts::TAU;

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use flexure::{DVec3, Spot, palette};

use super::controls::short;
use super::gestures::{Drag, Dragged};
use super::selection::Selected;
use super::toolbar::Tool;
use super::{ALARM, Workspace, colour};
use crate::camera::Camera;
use crate::document::parent;
use crate::edits::Place;
use crate::protocol::Mark;
use crate::render::SELECTED;

/// In screen points.
const RING_RADIUS: f64 = 38.0;
/// More nodes than this would be a cloud, and more supports than this are drawn small.
const MOST_NODES: usize = 2000;
const MOST_LARGE: usize = 30;

/// A force or a couple.
pub struct Arrow {
    pub key: String,
    pub root: DVec3,
    pub value: DVec3,
}

impl Arrow {
    pub fn is_couple(&self) -> bool {
        self.key.ends_with("couple")
    }
}

/// A couple, shown as an arc that is longer the larger it is.
#[derive(Clone, Copy)]
pub struct Ring {
    centre: DVec3,
    pub axis: DVec3,
    spokes: [DVec3; 2],
    pub angle: f64,
    /// Newton metres to a radian.
    pub worth: f64,
}

impl Ring {
    fn at(&self, angle: f64) -> DVec3 {
        self.centre + self.spokes[0] * angle.cos() + self.spokes[1] * angle.sin()
    }

    /// The angle toward a place on the screen; none if it is seen edge on.
    pub fn angle_at(&self, camera: &Camera, at: Pos2) -> Option<f64> {
        let centre = camera.project(self.centre);
        let [first, second] = self.spokes.map(|spoke| camera.project(self.centre + spoke) - centre);
        let (area, to) = (first.rot90().dot(second), at - centre);
        (area.abs() > 20.0)
            .then(|| f64::from((first.rot90().dot(to) / area).atan2(to.rot90().dot(second) / area)))
    }
}

/// The vertices and nodes that a message names.
pub fn named_in(message: &str) -> Vec<Spot> {
    let after = |word: &'static str| {
        let lists = message.split(word).skip(1).map(|rest| {
            rest.split(|letter: char| !" [],0123456789".contains(letter)).next().unwrap_or_default()
        });
        lists
            .flat_map(|list| list.split([' ', '[', ']', ',']).filter_map(|number| number.parse().ok()))
            .collect::<Vec<u32>>()
    };
    let vertices = after("vertex ").into_iter().chain(after("vertices ")).map(Spot::Vertex);
    vertices.chain(after("node ").into_iter().map(Spot::Node)).collect()
}

pub fn dot(painter: &Painter, at: Pos2, radius: f32, fill: Color32) {
    painter.circle(at, radius, fill, (1.2, Color32::WHITE));
}

fn arrowhead(painter: &Painter, tip: Pos2, along: Vec2, fill: Color32) {
    let back = along.normalized() * 13.0;
    painter.add(Shape::convex_polygon(
        vec![
            tip + back * 0.4,
            tip - back * 0.6 + back.rot90() * 0.45,
            tip - back * 0.6 - back.rot90() * 0.45,
        ],
        fill,
        Stroke::NONE,
    ));
}

fn middle(points: impl IntoIterator<Item = DVec3>) -> Option<DVec3> {
    let (sum, count) =
        points.into_iter().fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn root_of(mark: &Mark) -> Option<DVec3> {
    middle(mark.handle.points.iter().map(|point| point.1))
}

impl Workspace {
    /// Of the arrow for the standard force, in metres.
    pub(super) fn arrow_length(&self) -> f64 {
        0.2 * self.camera.size
    }

    /// That force: as large as a load in the scene, or one that bends it visibly.
    pub(super) fn newtons(&self) -> f64 {
        let (session, size) = (&self.session, self.camera.size);
        let largest = |load: &String| {
            let size_of =
                |kind| session.document.vector(&format!("{load}.{kind}")).map_or(0.0, DVec3::length);
            size_of("force").max(size_of("couple") / size)
        };
        let usual = if session.model.sheet.is_some() { 0.2 } else { session.model.rigidity / (size * size) };
        let given = || session.document.all("load").iter().map(largest).fold(0.0, f64::max);
        self.newtons.or_else(|| Some(given()).filter(|&own| own > 0.0)).unwrap_or(usual)
    }

    /// The loads at the moment that is shown. Until the run has caught up, they are as the document has them.
    pub(super) fn arrows(&self) -> Vec<Arrow> {
        let (session, document) = (&self.session, &self.session.document);
        let solved = |mark: &Mark| {
            Some(Arrow { key: mark.handle.key.clone(), root: root_of(mark)?, value: mark.handle.value })
        };
        let written = |(load, kind): (&String, &str)| {
            let key = format!("{load}.{kind}");
            Some(Arrow {
                value: document.vector(&key)?,
                root: middle(self.points_in(&document.place(load)))?,
                key,
            })
        };
        match session.is_provisional() || session.problem.is_some() {
            _ if self.tool == Tool::Skeleton || !session.is_numbered_alike() => Vec::new(),
            true => document
                .acting("load")
                .iter()
                .flat_map(|own| [(own, "force"), (own, "couple")])
                .filter_map(written)
                .collect(),
            false => session.shot.loads.iter().filter_map(solved).collect(),
        }
    }

    pub(super) fn ring_of(&self, load: &Arrow) -> Ring {
        let (axis, worth) =
            (load.value.normalize_or(self.camera.up), self.newtons() * self.camera.size / 3.0);
        let (first, second) = axis.any_orthonormal_pair();
        let spokes = [first, second].map(|spoke| spoke * (RING_RADIUS / self.camera.zoom()));
        Ring { centre: load.root, axis, spokes, angle: load.value.length() / worth, worth }
    }

    /// Where a load is dragged by.
    pub(super) fn grip_of(&self, load: &Arrow) -> DVec3 {
        match load.is_couple() {
            true => self.ring_of(load).at(self.ring_of(load).angle),
            false => load.root + load.value * (self.arrow_length() / self.newtons()),
        }
    }

    /// Each place that is held, and whether it is fixed. Those of the last stage are the document's, so that a pin shows
    /// as soon as it is clicked.
    fn held(&self) -> Vec<(Place, bool)> {
        let (session, document) = (&self.session, &self.session.document);
        let shown = session.shot.supports.iter().filter(|_| !session.is_behind());
        let mut keys = Vec::from_iter(shown.map(|mark| parent(&mark.handle.key).into()));
        keys.extend(document.holders());
        keys.sort();
        keys.dedup();
        let is_fixed = |key: &str| {
            key.contains("support")
                && document.get(&format!("{key}.hold")).is_none_or(|own| own.as_str() == Some("fixed"))
        };
        let waiting = self.pins.iter().map(|pin| (pin.spot.into(), false));
        keys.iter().map(|key| (document.place(key), is_fixed(key))).chain(waiting).collect()
    }

    /// Marks points in either view. The functions give where a point is there, and where all of a place is.
    pub(super) fn mark_points(
        &self,
        painter: &Painter,
        hovered: Option<Spot>,
        at: impl Fn(Spot) -> Option<Pos2>,
        all_of: impl Fn(&Place) -> Vec<Pos2>,
    ) {
        if !self.is_editable() {
            return;
        }
        let held = Vec::from_iter(self.held().iter().map(|own| (all_of(&own.0), own.1)));
        let radius = if held.iter().map(|own| own.0.len()).sum::<usize>() > MOST_LARGE { 2.5 } else { 5.0 };
        for (points, is_fixed) in held {
            for rect in points.into_iter().map(|at| Rect::from_center_size(at, Vec2::splat(2.0 * radius))) {
                let corner = if is_fixed { 1.0 } else { radius };
                painter.rect(
                    rect,
                    corner,
                    colour(palette::SUPPORT),
                    (1.2, Color32::WHITE),
                    StrokeKind::Outside,
                );
            }
        }
        let mut rings = Vec::from_iter(hovered.and_then(&at).map(|own| (own, 8.0, colour(SELECTED))));
        match &self.selected {
            Some(Selected::Point(spot)) => rings.extend(at(*spot).map(|own| (own, 10.0, colour(SELECTED)))),
            Some(Selected::Region(place)) => {
                rings.extend(all_of(place).into_iter().map(|own| (own, 4.5, colour(SELECTED))))
            }
            None => {}
        }
        let failed = self.session.problem.as_deref().map_or(Vec::new(), named_in);
        rings.extend(failed.into_iter().filter_map(&at).map(|own| (own, 15.0, ALARM)));
        for (at, radius, rim) in rings {
            painter.circle_stroke(at, radius, (radius.min(10.0) / 4.0, rim));
        }
    }

    pub(super) fn draw_over(&self, painter: &Painter, hovered: Option<Spot>) {
        let (project, visuals) = (self.camera.projector(), &painter.ctx().global_style().visuals);
        let text = visuals.strong_text_color();
        let at = |point: DVec3| project(point).0;
        for path in &self.session.shot.scenery.cords {
            painter.line(path.iter().map(|&point| at(point)).collect(), (1.6, colour(palette::CORD)));
        }
        self.draw_skeleton(painter, &at);
        let all_of = |place: &Place| self.points_in(place).into_iter().map(at).collect();
        self.mark_points(painter, hovered, |spot| self.position(spot).map(at), all_of);
        if let Some(&Drag { from, acted, what: Dragged::Box }) = self.drag.as_ref() {
            let (rect, rim) = (Rect::from_two_pos(from, acted), colour(SELECTED));
            painter.rect(rect, 0, rim.gamma_multiply(0.1), (1.0, rim), StrokeKind::Middle);
        }
        // It has a ground of its own, since it may lie over the model.
        let label = |at: Pos2, words: String| {
            let words = painter.layout_no_wrap(words, FontId::proportional(12.0), text);
            let rect = Align2::LEFT_CENTER.anchor_size(at + vec2(12.0, 0.0), words.size());
            painter.rect_filled(rect.expand(2.0), 3, visuals.panel_fill.gamma_multiply(0.8));
            painter.galley(rect.min, words, text);
        };
        self.draw_loads(painter, &at, &label);
        if self.shows_reactions {
            self.draw_reactions(painter, &at, &label);
        }
        self.legend(painter, text);
        self.axes(painter, text);
    }

    fn draw_skeleton(&self, painter: &Painter, at: &dyn Fn(DVec3) -> Pos2) {
        let (session, bone) = (&self.session, Stroke::new(2.0, colour(palette::BONE)));
        let dragged = self.drag.as_ref().map(|drag| &drag.what);
        let node = |node: u32| match dragged {
            Some(&Dragged::Node(own, position)) if own == node => position,
            _ => self.nodes()[node as usize],
        };
        if self.tool == Tool::Skeleton {
            self.skeleton
                .beams
                .iter()
                .for_each(|ends| _ = painter.line_segment(ends.map(node).map(at), bone));
        } else if session.model.sheet.is_none() {
            session.shot.scenery.bones.iter().for_each(|ends| _ = painter.line_segment(ends.map(at), bone));
        }
        (0..self.nodes().len().min(MOST_NODES) as u32)
            .for_each(|own| dot(painter, at(node(own)), 4.0, bone.color));
        // A joint is hollow, as in a drawing of a structure.
        let joints = session.document.each("joint").into_iter().filter(|_| self.is_editable());
        for spot in joints.flat_map(|joint| self.spots_in(&session.document.place(&joint))) {
            self.position(spot)
                .into_iter()
                .for_each(|own| _ = painter.circle(at(own), 5.5, Color32::WHITE, bone));
        }
    }

    fn draw_loads(&self, painter: &Painter, at: &dyn Fn(DVec3) -> Pos2, label: &dyn Fn(Pos2, String)) {
        let orange = colour(palette::LOAD);
        for load in self.arrows() {
            let (ring, tip) = (self.ring_of(&load), at(self.grip_of(&load)));
            let arc = |from: f64, to: f64| {
                Vec::from_iter((0..=48).map(|i| at(ring.at(from + (to - from) * f64::from(i) / 48.0))))
            };
            let (line, unit) = if load.is_couple() {
                painter.line(arc(0.0, TAU), (1.0, orange.gamma_multiply(0.6)));
                (arc((ring.angle - TAU).max(0.0), ring.angle), "N·m")
            } else {
                (vec![at(load.root), tip], "N")
            };
            arrowhead(painter, tip, tip - line[line.len() - 2], orange);
            painter.line(line, (2.5, orange));
            label(tip, format!("{} {unit}", short(load.value.length())));
        }
    }

    /// The largest has the standard length.
    fn draw_reactions(&self, painter: &Painter, at: &dyn Fn(DVec3) -> Pos2, label: &dyn Fn(Pos2, String)) {
        let all = self.session.shot.supports.iter().filter_map(|mark| root_of(mark).zip(mark.reaction));
        let (largest, green) =
            (all.clone().map(|own| own.1[0].length()).fold(1e-12, f64::max), colour(palette::CORD));
        for (root, [force, couple]) in all {
            let (from, tip) = (at(root), at(root + force * (self.arrow_length() / largest)));
            arrowhead(painter, tip, tip - from, green);
            painter.line_segment([from, tip], (2.5, green));
            let is_twisted = couple.length() > 1e-6 * largest * self.camera.size;
            let couple =
                if is_twisted { format!(", {} N·m", short(couple.length())) } else { String::new() };
            label(tip, format!("{} N{couple}", short(force.length())));
        }
    }
}
