//! What the colours mean, and which way the axes run.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Vec2, vec2};
use flexure::{DVec3, palette};

use super::controls::short;
use super::{Workspace, colour};
use crate::protocol::Colouring;
use crate::render;

impl Workspace {
    pub(super) fn axes(&self, painter: &Painter, text: Color32) {
        let (origin, rotation) =
            (self.camera.rect.right_bottom() - Vec2::splat(42.0), self.camera.rotation());
        for (axis, name) in DVec3::AXES.into_iter().zip(["x", "y", "z"]) {
            let seen = (rotation * axis).as_vec3();
            let way = vec2(seen.x, -seen.y);
            painter.line_segment([origin, origin + way * 22.0], (1.2, text.gamma_multiply(0.5)));
            painter.text(origin + way * 30.0, Align2::CENTER_CENTER, name, FontId::proportional(12.0), text);
        }
    }

    pub(super) fn legend(&self, painter: &Painter, text: Color32) {
        let (shot, corner, font) = (
            &self.session.shot,
            self.camera.rect.right_top() + vec2(-110.0, 60.0),
            FontId::proportional(12.0),
        );
        let write = |offset: Vec2, words: String| {
            _ = painter.text(corner + offset, Align2::LEFT_CENTER, words, font.clone(), text)
        };
        if let Some(scale) = render::scale(shot) {
            let (title, least, sign) = match shot.look.colouring {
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
            .filter(|_| shot.look.colouring == Colouring::SpringClass);
        for ((name, stiffness), (row, own)) in
            classes.zip((0_u8..).map(|i| 20.0 * f32::from(i)).zip(palette::TROUBLES))
        {
            painter.line_segment([corner + vec2(-40.0, row), corner + vec2(-22.0, row)], (3.0, colour(own)));
            write(vec2(-16.0, row), format!("{name}, {} N/m", short(*stiffness)));
        }
    }
}
