//! Pixels, and flat things drawn on them.

use std::io::{self, Write};
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{Vec2, vec2};

use crate::drawing::{Colour, palette};

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font parses")
});

/// An RGB picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Row by row, from the top.
    pub pixels: Vec<Colour>,
}

#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
}

impl Image {
    pub(crate) fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![palette::BACKGROUND; width * height] }
    }

    /// Lays images of one size out in rows of `columns`.
    pub fn grid(images: &[Self], columns: usize) -> Self {
        let (width, height) = images.first().map_or((0, 0), |image| (image.width, image.height));
        let mut whole = Self::new(width * columns, height * images.len().div_ceil(columns));
        for (i, image) in images.iter().enumerate() {
            for (y, row) in image.pixels.chunks(width).enumerate() {
                let first = (i / columns * height + y) * whole.width + i % columns * width;
                whole.pixels[first..][..width].copy_from_slice(row);
            }
        }
        whole
    }

    pub(crate) fn blend(&mut self, x: i32, y: i32, colour: Colour, opacity: f32) {
        if (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y) && opacity > 0.0 {
            for (old, new) in self.pixels[y as usize * self.width + x as usize].iter_mut().zip(colour) {
                *old = (f32::from(*old) + (f32::from(new) - f32::from(*old)) * opacity.min(1.0) + 0.5) as u8;
            }
        }
    }

    /// Paints all within `radius` of a segment.
    pub(crate) fn line(&mut self, from: Vec2, to: Vec2, radius: f32, colour: Colour) {
        let low = (from.min(to) - radius - 1.0).max(Vec2::ZERO).as_ivec2();
        let high = (from.max(to) + radius + 1.0).min(vec2(self.width as f32, self.height as f32)).as_ivec2();
        let span = to - from;
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let offset = vec2(x as f32, y as f32) + 0.5 - from;
                let along = (offset.dot(span) / span.length_squared().max(1e-12)).clamp(0.0, 1.0);
                self.blend(x, y, colour, radius + 0.5 - offset.distance(span * along));
            }
        }
    }

    pub(crate) fn width_of(text: &str, size: f32) -> f32 {
        text.chars().map(|letter| FONT.as_scaled(size).h_advance(FONT.glyph_id(letter))).sum()
    }

    /// Writes one line of text, centred in height on `at`.
    pub(crate) fn text(&mut self, text: &str, at: Vec2, size: f32, align: Align, colour: Colour) {
        let font = FONT.as_scaled(size);
        let mut x = at.x - Self::width_of(text, size) * f32::from(align as u8) / 2.0;
        for letter in text.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(size, (x, (at.y + 0.3 * size).round()));
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                // The face is a light one; extra ink keeps it legible at small sizes.
                outline.draw(|x, y, ink| {
                    self.blend(corner.x as i32 + x as i32, corner.y as i32 + y as i32, colour, 1.4 * ink)
                });
            }
        }
    }

    /// Writes a PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
