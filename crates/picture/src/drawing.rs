//! What a picture shows.

use glam::{DVec3, Vec3Swizzles};

use crate::camera::unit;
use crate::image::Align;
use crate::{Camera, Image, Scale, raster};

/// Red, green and blue, in sRGB.
pub type Colour = [u8; 3];

/// The colours that all pictures share.
#[allow(missing_docs, reason = "the names say it")]
pub mod palette {
    use super::Colour;

    pub const BACKGROUND: Colour = [255, 255, 255];
    pub const TEXT: Colour = [30, 32, 38];
    pub const FRONT: Colour = [255, 243, 218];
    pub const BACK: Colour = [168, 216, 226];
    pub const MOUNTAIN: Colour = [200, 44, 40];
    pub const VALLEY: Colour = [36, 84, 196];
    pub const OUTLINE: Colour = [44, 44, 52];
    pub const SUPPORT: Colour = [30, 32, 38];
    pub const LOAD: Colour = [236, 120, 20];
}

/// The line along one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    /// No line.
    None,
    /// A line that the neighbouring triangle draws the other half of.
    Shared(Colour),
    /// The outline.
    Border,
}

/// Shaded triangles.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    /// The vertices.
    pub positions: &'a [DVec3],
    /// Each counter-clockwise from the front.
    pub triangles: &'a [[u32; 3]],
    /// For each triangle, the line from each corner to the next.
    pub inks: &'a [[Ink; 3]],
    /// A value for each triangle to colour it by, with a legend. Otherwise it is two-toned paper.
    pub values: Option<(&'a [f64], &'a Scale)>,
}

/// Drawn over the solid, so that it is never hidden.
#[derive(Clone, Debug)]
pub enum Mark {
    /// A dot at a point.
    Dot(DVec3, Colour),
    /// An arrow of a standard length from a point, along a direction.
    Arrow(DVec3, DVec3, Colour),
}

/// One picture's content.
pub struct Drawing<'a> {
    /// The model.
    pub solid: Solid<'a>,
    /// Supports and loads.
    pub marks: &'a [Mark],
    /// Written in the lower left corner.
    pub caption: &'a str,
}

impl Drawing<'_> {
    /// Draws the picture, with `samples` squared samples in each pixel.
    pub fn render(&self, camera: &Camera, samples: usize) -> Image {
        let (mut image, unit) = (raster::render(&self.solid, camera, samples), unit(camera.size));
        // A long row of marks is drawn finer, so that it does not hide the edge that it is on.
        let weight = unit * (12.0 / self.marks.len() as f32).powf(0.3).clamp(0.35, 1.0);
        for mark in self.marks {
            match *mark {
                Mark::Dot(point, colour) => {
                    let at = camera.project(point).xy();
                    image.line(at, at, 5.0 * weight, palette::BACKGROUND);
                    image.line(at, at, 3.8 * weight, colour);
                }
                Mark::Arrow(point, direction, colour) => {
                    let along = camera.view.turn(direction.normalize_or_zero()).as_vec3().xy()
                        * glam::vec2(1.0, -1.0);
                    let tail = camera.project(point).xy();
                    let (tip, barb) =
                        (tail + along * 32.0 * weight, along.normalize_or_zero() * 8.0 * weight);
                    for from in [tail, tip - barb + barb.perp() / 2.0, tip - barb - barb.perp() / 2.0] {
                        image.line(from, tip, 1.3 * weight, colour);
                    }
                }
            }
        }
        if let Some((_, scale)) = self.solid.values {
            scale.draw_legend(&mut image, unit);
        }
        let corner = glam::vec2(12.0 * unit, camera.size[1] as f32 - 16.0 * unit);
        image.text(self.caption, corner, 17.0 * unit, Align::Left, palette::TEXT);
        image
    }
}
