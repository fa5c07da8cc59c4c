//! What is drawn over the model: its skeleton, supports, loads and legend, and the place of a failure.

use std::f64::consts::TAU;

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use flexure::{DVec3, Handle, Spot, palette};

use super::controls::short;
use super::gestures::Dragged;
use super::workspace::{Tool, Workspace};
use super::{ALARM, colour};
use crate::camera::Camera;
use crate::protocol::Colouring;
use crate::render::{self, SELECTED};

/// In screen points.
const RING_RADIUS: f64 = 38.0;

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

impl Workspace {
    /// Of the arrow for the standard force, in metres.
    pub(super) fn arrow_length(&self) -> f64 {
        0.2 * self.camera.size
    }

    fn root_of(load: &Handle) -> DVec3 {
        load.points.iter().map(|point| point.1).sum::<DVec3>() / load.points.len() as f64
    }

    pub(super) fn ring_of(&self, load: &Handle) -> Ring {
        let (axis, worth) =
            (load.value.normalize_or(self.camera.up), self.newtons() * self.camera.size / 3.0);
        let (first, second) = axis.any_orthonormal_pair();
        let spokes = [first, second].map(|spoke| spoke * (RING_RADIUS / self.camera.zoom()));
        Ring { centre: Self::root_of(load), axis, spokes, angle: load.value.length() / worth, worth }
    }

    /// Where a load is dragged by.
    pub(super) fn grip_of(&self, load: &Handle) -> DVec3 {
        match load.key.ends_with("couple") {
            true => self.ring_of(load).at(self.ring_of(load).angle),
            false => Self::root_of(load) + load.value * (self.arrow_length() / self.newtons()),
        }
    }

    /// Marks points in either view. `place` gives where one is there.
    pub(super) fn mark_points(
        &self,
        painter: &Painter,
        hovered: Option<Spot>,
        place: impl Fn(Spot) -> Option<Pos2>,
    ) {
        let supports = &self.session.shot.scenery.supports;
        let radius =
            if supports.iter().map(|handle| handle.points.len()).sum::<usize>() > 30 { 2.5 } else { 5.0 };
        for handle in supports {
            let is_fixed = handle.key.contains("support")
                && self
                    .session
                    .document
                    .word(&handle.key.replace("move", "hold"))
                    .is_none_or(|hold| hold == "fixed");
            for at in handle.points.iter().filter_map(|point| place(point.0?)) {
                let corner = if is_fixed { 1.0 } else { radius };
                painter.rect(
                    Rect::from_center_size(at, Vec2::splat(2.0 * radius)),
                    corner,
                    colour(palette::SUPPORT),
                    (1.2, Color32::WHITE),
                    eframe::egui::StrokeKind::Outside,
                );
            }
        }
        let failed = self
            .session
            .problem
            .as_deref()
            .map_or(Vec::new(), named_in)
            .into_iter()
            .map(|spot| (spot, 15.0, ALARM));
        let chosen = [(hovered, 8.0), (self.point, 10.0)]
            .into_iter()
            .filter_map(|(spot, radius)| Some((spot?, radius, colour(SELECTED))));
        for (at, radius, rim) in
            failed.chain(chosen).filter_map(|(spot, radius, rim)| Some((place(spot)?, radius, rim)))
        {
            painter.circle_stroke(at, radius, (2.5, rim));
        }
    }

    pub(super) fn draw_over(&self, painter: &Painter, hovered: Option<Spot>) {
        let (scenery, project) = (&self.session.shot.scenery, self.camera.projector());
        let (at, bone) = (|point: DVec3| project(point).0, Stroke::new(2.0, colour(palette::BONE)));
        for path in &scenery.cords {
            painter.line(path.iter().map(|&point| at(point)).collect(), (1.6, colour(palette::CORD)));
        }
        if self.session.model.sheet.is_none() || self.tool == Tool::Skeleton {
            scenery.bones.iter().for_each(|ends| _ = painter.line_segment(ends.map(at), bone));
        }
        scenery.nodes.iter().take(2000).for_each(|&node| dot(painter, at(node), 4.0, bone.color));
        if let Some(&Dragged::Node(node, position)) = self.drag.as_ref().map(|drag| &drag.what) {
            let beams = self.session.model.beams.iter().filter(|ends| ends.contains(&node));
            for other in
                beams.flatten().filter(|&&end| end != node).filter_map(|&end| self.position(Spot::Node(end)))
            {
                painter.line_segment([at(other), at(position)], (2.0, colour(SELECTED)));
            }
            dot(painter, at(position), 5.0, colour(SELECTED));
        }
        self.mark_points(painter, hovered, |spot| self.position(spot).map(at));
        let (orange, text) =
            (colour(palette::LOAD), painter.ctx().global_style().visuals.strong_text_color());
        for load in scenery.loads.iter().filter(|_| self.tool != Tool::Skeleton) {
            let (ring, is_couple, tip) =
                (self.ring_of(load), load.key.ends_with("couple"), at(self.grip_of(load)));
            let arc = |from: f64, to: f64| {
                Vec::from_iter((0..=48).map(|i| at(ring.at(from + (to - from) * f64::from(i) / 48.0))))
            };
            let line = if is_couple {
                arc((ring.angle - TAU).max(0.0), ring.angle)
            } else {
                vec![at(Self::root_of(load)), tip]
            };
            if is_couple {
                painter.line(arc(0.0, TAU), (1.0, orange.gamma_multiply(0.6)));
            }
            arrowhead(painter, tip, tip - line[line.len() - 2], orange);
            painter.line(line, (2.5, orange));
            let label = format!("{} {}", short(load.value.length()), if is_couple { "N·m" } else { "N" });
            painter.text(tip + vec2(12.0, 0.0), Align2::LEFT_CENTER, label, FontId::proportional(12.0), text);
        }
        self.legend(painter, text);
    }

    fn legend(&self, painter: &Painter, text: Color32) {
        let (shot, corner, font) = (
            &self.session.shot,
            self.camera.rect.right_top() + vec2(-130.0, 60.0),
            FontId::proportional(12.0),
        );
        let write = |offset: Vec2, words: String| {
            _ = painter.text(corner + offset, Align2::LEFT_CENTER, words, font.clone(), text)
        };
        if let Some(scale) = render::scale(shot) {
            let (title, least, sign) = match shot.values.0 {
                Colouring::Strain => ("Strain, %", -1.0, 1.0),
                Colouring::Stress => ("Stress, MPa", 0.0, 1.0),
                Colouring::FoldAngle => ("Fold angle, °", -1.0, -1.0),
                _ => ("Displacement, mm", 0.0, 1.0),
            };
            let limit = if sign < 0.0 { 180.0 } else { scale.limit() };
            let value = |row: f32| limit * (1.0 + (least - 1.0) * f64::from(row) / 160.0);
            write(vec2(0.0, -22.0), title.into());
            for row in (0..160_u8).step_by(2).map(f32::from) {
                painter.rect_filled(
                    Rect::from_min_size(corner + vec2(0.0, row), vec2(16.0, 2.5)),
                    0,
                    colour(scale.colour(sign * value(row))),
                );
            }
            [0.0, 40.0, 80.0, 120.0, 160.0]
                .into_iter()
                .for_each(|row| write(vec2(24.0, row), short(value(row))));
        }
        let classes = self
            .session
            .model
            .sheet
            .iter()
            .flat_map(|sheet| &sheet.classes)
            .filter(|_| shot.values.0 == Colouring::SpringClass);
        for ((name, stiffness), (row, own)) in
            classes.zip((0_u8..).map(|i| 20.0 * f32::from(i)).zip(palette::TROUBLES))
        {
            painter.line_segment([corner + vec2(-40.0, row), corner + vec2(-22.0, row)], (3.0, colour(own)));
            write(vec2(-16.0, row), format!("{name}, {} N/m", short(*stiffness)));
        }
    }
}
