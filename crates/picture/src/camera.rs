//! Where a picture is seen from, and how the model is fitted into it.

use glam::{DMat3, DVec2, DVec3, Vec3};

/// A direction to look from. The projection is parallel, so lengths compare across a picture.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// From the model's axes to right, up and toward the eye.
    rotation: DMat3,
}

impl View {
    /// Looks from `azimuth` degrees around `up` and `elevation` degrees above the horizon. At an azimuth
    /// of 0, x points to the right.
    pub fn new(up: DVec3, azimuth: f64, elevation: f64) -> Self {
        let right = DVec3::X.reject_from_normalized(up).try_normalize().unwrap_or(DVec3::Y);
        let level = DMat3::from_cols(right, up, right.cross(up)).transpose();
        let orbit =
            DMat3::from_rotation_x(elevation.to_radians()) * DMat3::from_rotation_y(-azimuth.to_radians());
        Self { rotation: orbit * level }
    }

    /// Looks against a unit `normal`, with a unit direction across that as `up`.
    pub fn facing(normal: DVec3, up: DVec3) -> Self {
        Self { rotation: DMat3::from_cols(up.cross(normal), up, normal).transpose() }
    }

    /// The same from behind.
    pub fn opposite(self) -> Self {
        Self { rotation: DMat3::from_rotation_y(std::f64::consts::PI) * self.rotation }
    }

    /// A point's distance to the right, upward and toward the eye.
    pub fn turn(&self, point: DVec3) -> DVec3 {
        self.rotation * point
    }
}

/// A view, scaled and centred for an image.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub(crate) view: View,
    pub(crate) size: [usize; 2],
    centre: DVec3,
    /// Pixels to a metre.
    zoom: f64,
    middle: DVec2,
}

impl Camera {
    /// Fits the box from `low` to `high`, in the view's turned axes, into an image of `size` pixels,
    /// leaving room at the right if there is to be a `legend`.
    pub fn fit(view: View, low: DVec3, high: DVec3, size: [usize; 2], legend: bool) -> Self {
        let whole = DVec2::new(size[0] as f64, size[1] as f64);
        let room = whole - DVec2::X * if legend { f64::from(crate::legend::WIDTH * unit(size)) } else { 0.0 };
        let inner = room - 0.12 * room.min_element();
        let zoom = (inner / (high - low).truncate().max(DVec2::splat(1e-100))).min_element();
        Self { view, size, centre: low.midpoint(high), zoom, middle: room / 2.0 }
    }

    /// Pixels from the left and from the top, and depth toward the eye.
    pub(crate) fn project(&self, point: DVec3) -> Vec3 {
        let p = (self.view.turn(point) - self.centre) * self.zoom;
        DVec3::new(self.middle.x + p.x, self.middle.y - p.y, p.z).as_vec3()
    }
}

/// How large lines, marks and text are in an image of this size, as a multiple of those at 800 × 600.
pub(crate) fn unit(size: [usize; 2]) -> f32 {
    (size[0] as f32 / 800.0).min(size[1] as f32 / 600.0).powf(0.6)
}
