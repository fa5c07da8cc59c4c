//! What a picture shows.

use glam::DVec3;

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
    pub const HINGE: Colour = [190, 60, 190];
    pub const TROUBLES: [Colour; 6] =
        [[230, 120, 0], [0, 150, 160], [120, 80, 30], [200, 0, 160], [20, 150, 40], [120, 60, 220]];
    pub const CONFLICT: Colour = [255, 150, 60];
    pub const OUTLINE: Colour = [44, 44, 52];
    pub const SUPPORT: Colour = [30, 32, 38];
    pub const CLAY: Colour = [240, 214, 178];
    pub const ROD: Colour = [120, 150, 190];
    pub const OBSTACLE: Colour = [190, 196, 204];
    pub const CORD: Colour = [20, 130, 70];
    pub const BONE: Colour = [24, 104, 190];
    pub const LOAD: Colour = [236, 120, 20];
}

/// The line along one side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    /// No line.
    None,
    /// A line that the neighbouring triangle draws the other half of.
    Shared(Colour),
    /// One that it draws alone, such as the outline.
    Whole(Colour),
}

/// Shaded triangles.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    /// The vertices.
    pub positions: &'a [DVec3],
    /// Each counter-clockwise from the front.
    pub triangles: &'a [[u32; 3]],
    /// What the surface is like.
    pub finish: Finish<'a>,
    /// A value for each triangle to colour it by, with a legend.
    pub values: Option<(&'a [f64], &'a Scale)>,
}

/// What a surface is like.
#[derive(Clone, Copy)]
pub enum Finish<'a> {
    /// Flat facets in two tones, with a line from each triangle's corners to the next. The triangles that the
    /// second list says are in conflict get a third tone; it may be empty.
    Paper(&'a [[Ink; 3]], &'a [bool]),
    /// One tone, shaded smoothly by the vertices' normals except across sharp edges.
    Clay(&'a [DVec3], Colour),
    /// The same, seen through.
    Glass(&'a [DVec3], Colour),
}

/// Drawn over the solid, so that it is never hidden.
#[derive(Clone, Debug)]
pub enum Mark {
    /// A dot at a point.
    Dot(DVec3, Colour),
    /// An arrow of a standard length from a point, along a direction.
    Arrow(DVec3, DVec3, Colour),
    /// The same with two heads, for a couple about that direction.
    DoubleArrow(DVec3, DVec3, Colour),
    /// A ring around a point.
    Ring(DVec3, Colour),
    /// A line of the key, in the upper left corner, that says what rings of a colour mean.
    Key(String, Colour),
    /// An edge of a panel that is in conflict.
    Conflict(DVec3, DVec3),
    /// A beam of a skeleton.
    Bone(DVec3, DVec3),
    /// A stretch of cord.
    Cord(DVec3, DVec3),
    /// A node of a skeleton, with its number if that is to be shown.
    Node(DVec3, Option<usize>),
    /// Some text beside a point.
    Label(DVec3, String),
}

/// One picture's content.
pub struct Drawing<'a> {
    /// The model, and what stands around it.
    pub solids: &'a [Solid<'a>],
    /// Supports and loads.
    pub marks: &'a [Mark],
    /// Written in the lower left corner.
    pub caption: &'a str,
}

impl Drawing<'_> {
    /// Draws the picture, with `samples` squared samples in each pixel.
    pub fn render(&self, camera: &Camera, samples: usize) -> Image {
        let (mut image, unit) = (raster::render(self.solids, camera, samples), unit(camera.size));
        let opaque = Vec::from_iter(
            self.solids.iter().copied().filter(|solid| !matches!(solid.finish, Finish::Glass(..))),
        );
        if opaque.len() < self.solids.len() {
            let behind = raster::render(&opaque, camera, samples).pixels;
            let channels = image.pixels.as_flattened_mut().iter_mut().zip(behind.as_flattened());
            channels.for_each(|(own, &behind)| *own = own.midpoint(behind));
        }
        crate::marks::draw(self.marks, camera, &mut image);
        if let Some((_, scale)) = self.solids.iter().find_map(|solid| solid.values) {
            scale.draw_legend(&mut image, unit);
        }
        let corner = glam::vec2(12.0 * unit, camera.size[1] as f32 - 16.0 * unit);
        image.text(self.caption, corner, 17.0 * unit, Align::Left, palette::TEXT);
        image
    }
}
