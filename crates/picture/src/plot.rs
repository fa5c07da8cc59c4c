//! Line plots.

use glam::{DVec2, Vec2, vec2};

use crate::drawing::palette::TEXT;
use crate::image::Align;
use crate::{Colour, Image};

const GRID: Colour = [225, 226, 230];
const LETTERS: f32 = 16.0;

/// One axis of a plot.
#[derive(Clone, Copy, Debug)]
pub struct Axis<'a> {
    /// The quantity and its unit.
    pub label: &'a str,
    /// Whether powers of ten are evenly spaced. Values that are not positive are then left out.
    pub logarithmic: bool,
}

/// How a curve is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Pen {
    Line,
    Dashes,
    Dots,
}

/// One curve.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its entry in the legend.
    pub name: String,
    /// Its x and y. It breaks at a point that is not finite.
    pub points: Vec<(f64, f64)>,
    /// How it is drawn.
    pub pen: Pen,
}

/// Curves on shared axes.
#[derive(Clone, Debug)]
pub struct Plot<'a> {
    /// Written above.
    pub title: &'a str,
    /// The horizontal axis.
    pub x: Axis<'a>,
    /// The vertical axis.
    pub y: Axis<'a>,
    /// The curves.
    pub series: &'a [Series],
}

impl Axis<'_> {
    fn place(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    fn range(&self, places: impl Iterator<Item = f64>) -> [f64; 2] {
        let (low, high) = places
            .map(|place| (place, place))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        match self.logarithmic {
            true => [low.floor(), high.ceil().max(low.floor() + 1.0)],
            false if high - low > 1e-9 * high.abs() => {
                [low - 0.02 * (high - low), high + 0.02 * (high - low)]
            }
            false => [-1.0, 1.0].map(|side| low + side * if low == 0.0 { 1.0 } else { low.abs() }),
        }
    }

    /// About `count` round places in a range, each with its label.
    fn ticks(&self, [low, high]: [f64; 2], count: f32) -> Vec<(f64, String)> {
        let rough = ((high - low) / f64::from(count.max(2.0))).max(f64::from(self.logarithmic));
        let decade = 10.0_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * decade >= rough).unwrap_or(10.0) * decade;
        let label = |place: f64| match place as f32 {
            power if self.logarithmic => format!("1e{power}"),
            value if value != 0.0 && !(1e-3..1e6).contains(&low.abs().max(high.abs())) => {
                format!("{value:e}")
            }
            value => value.to_string(),
        };
        let places = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|i| i as f64 * step);
        places.map(|place| (place, label(place).replace('-', "−"))).collect()
    }
}

impl Pen {
    fn draw(self, image: &mut Image, points: &[Vec2], colour: Colour) {
        if self == Self::Dots {
            return points
                .iter()
                .filter(|point| point.is_finite())
                .for_each(|&point| image.line(point, point, 4.5, colour));
        }
        let mut travelled = 0.0;
        for ends in points.windows(2).filter(|ends| ends[0].is_finite() && ends[1].is_finite()) {
            let (length, pieces) = (ends[0].distance(ends[1]), (ends[0].distance(ends[1]) / 2.0).ceil());
            for piece in (0..pieces as u32).map(|piece| piece as f32) {
                travelled += length / pieces;
                if self == Self::Line || travelled % 11.0 < 5.0 {
                    let [from, to] = [piece, piece + 1.0].map(|done| ends[0].lerp(ends[1], done / pieces));
                    image.line(from, to, 0.9, colour);
                }
            }
        }
    }
}

impl Plot<'_> {
    /// Where each series is named: in rows above the curves, so that it never hides one.
    fn legend(&self, width: f32) -> Vec<Vec2> {
        let mut next = vec2(68.0, 42.0);
        let place = |series: &Series| {
            let length = Image::width_of(&series.name, LETTERS) + 44.0;
            let own = if next.x + length > width { vec2(68.0, next.y + 20.0) } else { next };
            next = own + Vec2::X * length;
            own
        };
        self.series.iter().map(place).collect()
    }

    /// Draws the plot at this size in pixels.
    pub fn render(&self, width: usize, height: usize) -> Image {
        let placed = |series: &Series| {
            Vec::from_iter(series.points.iter().map(|&(x, y)| DVec2::new(self.x.place(x), self.y.place(y))))
        };
        let curves = Vec::from_iter(self.series.iter().map(placed));
        let points = || curves.iter().flatten().filter(|point| point.is_finite());
        let (xs, ys) =
            (self.x.range(points().map(|point| point.x)), self.y.range(points().map(|point| point.y)));
        let legend = self.legend(width as f32);
        let top = legend.last().filter(|_| legend.len() > 1).map_or(40.0, |entry| entry.y + 18.0);
        let (mut image, low, high) =
            (Image::new(width, height), vec2(68.0, height as f32 - 52.0), vec2(width as f32 - 22.0, top));
        let share = |point: DVec2| {
            ((point - DVec2::new(xs[0], ys[0])) / DVec2::new(xs[1] - xs[0], ys[1] - ys[0])).as_vec2()
        };
        let pixel = |point: DVec2| low + (high - low) * share(point);

        for (place, label) in self.x.ticks(xs, (high.x - low.x) / 64.0) {
            let x = pixel(DVec2::splat(place)).x.floor() + 0.5;
            image.line(vec2(x, low.y + 4.0), vec2(x, high.y), 0.5, GRID);
            image.text(&label, vec2(x, low.y + 14.0), LETTERS, Align::Centre, TEXT);
        }
        for (place, label) in self.y.ticks(ys, (low.y - high.y) / 36.0) {
            let y = pixel(DVec2::splat(place)).y.floor() + 0.5;
            image.line(vec2(low.x - 4.0, y), vec2(high.x, y), 0.5, GRID);
            image.text(&label, vec2(low.x - 8.0, y), LETTERS, Align::Right, TEXT);
        }
        [vec2(low.x, high.y), vec2(high.x, low.y)]
            .into_iter()
            .for_each(|end| image.line(low + 0.5, end + 0.5, 0.5, TEXT));
        image.text(self.x.label, vec2(low.midpoint(high).x, low.y + 36.0), LETTERS, Align::Centre, TEXT);
        image.text(self.y.label, vec2(12.0, 20.0), LETTERS, Align::Left, TEXT);
        image.text(self.title, vec2(high.x, 20.0), 1.2 * LETTERS, Align::Right, TEXT);

        for (((series, curve), entry), colour) in
            self.series.iter().zip(&curves).zip(legend).zip(colorous::CATEGORY10.iter().cycle())
        {
            series.pen.draw(
                &mut image,
                &Vec::from_iter(curve.iter().map(|&point| pixel(point))),
                colour.into_array(),
            );
            if self.series.len() > 1 {
                let sample = if series.pen == Pen::Dots { [11.0; 2] } else { [0.0, 22.0] };
                series.pen.draw(&mut image, &sample.map(|x| entry + Vec2::X * x), colour.into_array());
                image.text(&series.name, entry + Vec2::X * 30.0, LETTERS, Align::Left, TEXT);
            }
        }
        image
    }
}
