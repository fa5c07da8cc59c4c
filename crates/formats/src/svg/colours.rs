//! What a stroke's colour means. Programs differ in the shade, so it goes by hue.

use flexure_geometry::Assignment;
use svgtypes::Color;

/// What the whole file says about its own conventions.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// In Oriedita orange is a guide; in ORIPA, an unassigned crease.
    pub oriedita: bool,
    /// With no red or blue, dashes tell mountains from valleys, or else one grey does.
    pub monochrome: bool,
    pub grey_valleys: bool,
}

pub(super) const VALLEY_GREY: Color = Color { red: 0xa2, green: 0xa2, blue: 0xa2, alpha: 255 };

/// None for a colour that means nothing.
pub(super) fn by_hue(Color { red, green, blue, .. }: Color, oriedita: bool) -> Option<Assignment> {
    let [red, green, blue] = [red, green, blue].map(f64::from);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let hue =
        (3.0_f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees().rem_euclid(360.0);
    Some(match hue {
        _ if most < 70.0 => Assignment::Border,
        _ if most - least < 25.0 && least < 240.0 => Assignment::Flat,
        _ if most - least < 0.4 * most => return None,
        ..20.0 | 335.0.. => Assignment::Mountain,
        25.0..45.0 if !oriedita => Assignment::Unassigned,
        25.0..70.0 | 170.0..190.0 => Assignment::Flat,
        85.0..155.0 => Assignment::Border,
        200.0..260.0 => Assignment::Valley,
        290.0..325.0 => Assignment::Unassigned,
        _ => return None,
    })
}

impl Dialect {
    /// `dashes` is the count of numbers in the stroke's dash pattern.
    pub fn meaning(self, colour: Color, dashes: usize) -> Option<Assignment> {
        let is_black = colour.red.max(colour.green).max(colour.blue) < 70;
        match dashes {
            _ if self.grey_valleys && colour == VALLEY_GREY => Some(Assignment::Valley),
            _ if self.grey_valleys && is_black => Some(Assignment::Mountain),
            1..=2 if self.monochrome && is_black => Some(Assignment::Valley),
            3.. if self.monochrome && is_black => Some(Assignment::Mountain),
            _ => by_hue(colour, self.oriedita),
        }
    }
}
