//! Where the 3D view looks from. The projection is parallel, as in exported pictures.

use eframe::egui::{Pos2, Rect, Vec2, vec2};
use flexure::{DVec3, View};
use glam::{DMat3, DMat4};

#[derive(Clone, Copy)]
pub struct Camera {
    pub up: DVec3,
    /// Degrees around the vertical, and above the horizon.
    pub angles: [f64; 2],
    centre: DVec3,
    /// Half of the view's shorter side, and the size of what it was fitted to, in metres.
    reach: f64,
    pub size: f64,
    /// Where it is on the screen.
    pub rect: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            up: DVec3::Z,
            angles: [35.0, 28.0],
            centre: DVec3::ZERO,
            reach: 1.0,
            size: 1.0,
            rect: Rect::from_min_size(Pos2::ZERO, Vec2::splat(100.0)),
        }
    }
}

impl Camera {
    /// From the model's axes to right, up and toward the eye.
    pub fn rotation(&self) -> DMat3 {
        let view = View::new(self.up, self.angles[0], self.angles[1]);
        DMat3::from_cols(view.turn(DVec3::X), view.turn(DVec3::Y), view.turn(DVec3::Z))
    }

    /// Screen points to a metre.
    pub fn zoom(&self) -> f64 {
        f64::from(self.rect.size().min_elem().max(1.0)) / (2.0 * self.reach)
    }

    /// Gives a function from a point to its place on the screen and its depth toward the eye.
    pub fn projector(&self) -> impl Fn(DVec3) -> (Pos2, f32) + use<> {
        let (rotation, centre, middle) = (self.rotation() * self.zoom(), self.centre, self.rect.center());
        move |point| {
            let seen = (rotation * (point - centre)).as_vec3();
            (middle + vec2(seen.x, -seen.y), seen.z)
        }
    }

    pub fn project(&self, point: DVec3) -> Pos2 {
        self.projector()(point).0
    }

    /// The motion across the view that a motion on the screen means.
    pub fn across(&self, motion: Vec2) -> DVec3 {
        self.rotation().transpose() * DVec3::new(motion.x.into(), -f64::from(motion.y), 0.0) / self.zoom()
    }

    pub fn to_clip(self) -> DMat4 {
        let half = self.rect.size() / 2.0;
        let scale = DVec3::new(
            self.zoom() / f64::from(half.x),
            self.zoom() / f64::from(half.y),
            -0.1 / self.size.max(self.reach),
        );
        DMat4::from_scale(scale) * DMat4::from_mat3(self.rotation()) * DMat4::from_translation(-self.centre)
    }

    pub fn fit(&mut self, points: impl Iterator<Item = DVec3> + Clone) {
        let [low, high] =
            points.clone().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], point| {
                [low.min(point), high.max(point)]
            });
        if low.distance(high).is_normal() {
            (self.centre, self.size) = (low.midpoint(high), low.distance(high));
            self.reach = 1.15 * points.map(|point| point.distance(self.centre)).fold(0.0, f64::max);
        }
    }

    pub fn orbit(&mut self, motion: Vec2) {
        self.angles = [
            self.angles[0] - 0.4 * f64::from(motion.x),
            (self.angles[1] + 0.4 * f64::from(motion.y)).clamp(-90.0, 90.0),
        ];
    }

    pub fn pan(&mut self, motion: Vec2) {
        self.centre -= self.across(motion);
    }

    /// Magnifies it about a place on the screen.
    pub fn magnify(&mut self, factor: f64, about: Pos2) {
        let before = self.across(about - self.rect.center());
        self.reach = (self.reach / factor).clamp(1e-4 * self.size, 1e2 * self.size);
        self.centre += before - self.across(about - self.rect.center());
    }
}
