//! Colours for values, and their legend.

use glam::vec2;

use crate::drawing::palette;
use crate::image::Align;
use crate::{Colour, Image};

/// The room that a legend takes at the right, in pixels of an 800 × 600 picture.
pub(crate) const WIDTH: f32 = 104.0;

/// Blue for negative values, white for zero and red for positive ones; or from pale yellow to red, if none is negative.
#[derive(Clone, Debug)]
pub struct Scale {
    title: String,
    limit: f64,
    is_signed: bool,
}

impl Scale {
    /// A scale that reaches ±`largest`, rounded up to one digit.
    pub fn signed(title: &str, largest: f64) -> Self {
        let largest = largest.max(1e-6);
        let decade = 10.0_f64.powf(largest.log10().floor());
        Self { title: title.into(), limit: (largest / decade).ceil() * decade, is_signed: true }
    }

    /// The same from zero.
    pub fn rising(title: &str, largest: f64) -> Self {
        Self { is_signed: false, ..Self::signed(title, largest) }
    }

    /// The value at a height from −1 to 1 in its legend.
    fn value_at(&self, height: f32) -> f64 {
        self.limit * f64::from(if self.is_signed { height } else { height.midpoint(1.0) })
    }

    /// The value at its red end.
    pub fn limit(&self) -> f64 {
        self.limit
    }

    /// The colour of a value.
    pub fn colour(&self, value: f64) -> Colour {
        let share = (value / self.limit).clamp(-1.0, 1.0);
        match self.is_signed {
            true => colorous::RED_BLUE.eval_continuous(0.5 - 0.45 * share).into_array(),
            false => colorous::YELLOW_ORANGE_RED.eval_continuous(share.max(0.0)).into_array(),
        }
    }

    pub(crate) fn draw_legend(&self, image: &mut Image, unit: f32) {
        let (left, middle) = (image.width as f32 - (WIDTH - 14.0) * unit, image.height as f32 / 2.0);
        let (right, reach) = (left + 16.0 * unit, image.height as f32 * 0.28);
        for y in (middle - reach) as i32..=(middle + reach) as i32 {
            let colour = self.colour(self.value_at((middle - y as f32) / reach));
            (left as i32..right as i32).for_each(|x| image.blend(x, y, colour, 1.0));
        }
        let decimals =
            (if self.is_signed { 1.0 } else { 2.0 } - self.limit.log10().floor()).max(0.0) as usize;
        for share in [-1.0, -0.5, 0.0, 0.5, 1.0] {
            let y = middle - share * reach;
            let label = match self.value_at(share) {
                0.0 => "0".into(),
                value if decimals > 4 => format!("{value:.1e}"),
                value => format!("{value:.decimals$}"),
            }
            .replace('-', "−");
            image.line(vec2(right, y), vec2(right + 4.0 * unit, y), 0.5 * unit, palette::TEXT);
            image.text(&label, vec2(right + 8.0 * unit, y), 15.0 * unit, Align::Left, palette::TEXT);
        }
        let above = vec2(left + 28.0 * unit, middle - reach - 24.0 * unit);
        image.text(&self.title, above, 16.0 * unit, Align::Centre, palette::TEXT);
    }
}
