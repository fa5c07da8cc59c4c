//! Line plots.

use std::io;

use glam::DVec2;
use plotters::prelude::*;

use crate::Image;
use crate::image::FONT_BYTES;

/// The plot is drawn this many times too large and then reduced, which smooths its lines.
const OVERSIZE: u32 = 3;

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

    fn range(&self, places: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
        let (low, high) = places
            .map(|place| (place, place))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        match self.logarithmic {
            true => low.floor()..high.ceil().max(low.floor() + 1.0),
            false if high > low => low - 0.02 * (high - low)..high + 0.02 * (high - low),
            false => low - 1.0..high + 1.0,
        }
    }

    fn tick(&self, place: f64, span: f64) -> String {
        match self.logarithmic {
            true if (place - place.round()).abs() < 1e-9 => format!("1e{}", place.round() + 0.0),
            true => String::new(),
            false => format!("{}", if place.abs() < 1e-9 * span { 0.0 } else { place as f32 }),
        }
    }
}

impl Plot<'_> {
    /// Draws the plot at this size in pixels.
    pub fn render(&self, width: usize, height: usize) -> io::Result<Image> {
        let mut image = Image::new(width * OVERSIZE as usize, height * OVERSIZE as usize);
        let size = (image.width as u32, image.height as u32);
        self.draw(BitMapBackend::with_buffer(image.pixels.as_flattened_mut(), size))
            .map_err(|error| io::Error::other(error.to_string()))?;
        Ok(image.reduced(OVERSIZE as usize))
    }

    fn draw(&self, backend: BitMapBackend) -> Result<(), Box<dyn std::error::Error>> {
        plotters::style::register_font("sans-serif", FontStyle::Normal, FONT_BYTES)
            .map_err(|_| "unreadable font")?;
        let font = |size: u32| ("sans-serif", size * OVERSIZE);
        let placed = |series: &Series| -> Vec<(f64, f64)> {
            let points = series.points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y)));
            points.collect()
        };
        let curves: Vec<_> = self.series.iter().map(placed).collect();
        let is_finite = |point: &(f64, f64)| point.0.is_finite() && point.1.is_finite();
        let points = || curves.iter().flatten().filter(|point| is_finite(point));

        let (xs, ys) = (self.x.range(points().map(|p| p.0)), self.y.range(points().map(|p| p.1)));
        let area = backend.into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title, font(20))
            .margin(12 * OVERSIZE)
            .x_label_area_size(42 * OVERSIZE)
            .y_label_area_size(64 * OVERSIZE)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        chart
            .configure_mesh()
            .set_all_tick_mark_size(4 * OVERSIZE)
            .max_light_lines(0)
            .bold_line_style(RGBColor(225, 226, 230).stroke_width(OVERSIZE))
            .axis_style(BLACK.stroke_width(OVERSIZE))
            .label_style(font(16))
            .x_desc(self.x.label)
            .y_desc(self.y.label)
            .x_label_formatter(&|&place| self.x.tick(place, xs.end - xs.start))
            .y_label_formatter(&|&place| self.y.tick(place, ys.end - ys.start))
            .draw()?;
        for ((series, curve), colour) in
            self.series.iter().zip(&curves).zip(colorous::CATEGORY10.iter().cycle())
        {
            let pen = RGBColor(colour.r, colour.g, colour.b).stroke_width(2 * OVERSIZE);
            let (unit, runs) =
                (OVERSIZE as i32, curve.split(|point| !is_finite(point)).map(|run| run.iter().copied()));
            let dots = curve
                .iter()
                .filter(|_| series.pen == Pen::Dots)
                .map(|&point| Circle::new(point, 5 * unit, pen.filled()));
            for run in runs {
                match series.pen {
                    Pen::Line => _ = chart.draw_series(LineSeries::new(run, pen))?,
                    Pen::Dashes => {
                        _ = chart.draw_series(DashedLineSeries::new(run, 6 * unit, 5 * unit, pen))?
                    }
                    Pen::Dots => {}
                }
            }
            let entry = chart.draw_series(dots)?.label(&series.name);
            match series.pen {
                Pen::Dots => {
                    entry.legend(move |(x, y)| Circle::new((x + 10 * unit, y), 5 * unit, pen.filled()))
                }
                _ => entry.legend(move |(x, y)| PathElement::new([(x, y), (x + 20 * unit, y)], pen)),
            };
        }
        if self.series.len() > 1 {
            chart
                .configure_series_labels()
                .position(emptiest_corner(points()))
                .legend_area_size(26 * OVERSIZE)
                .margin(6 * OVERSIZE)
                .label_font(font(16))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(area.present()?)
    }
}

/// The upper or lower corner with the fewest points near it.
fn emptiest_corner<'a>(points: impl Iterator<Item = &'a (f64, f64)> + Clone) -> SeriesLabelPosition {
    use SeriesLabelPosition::{LowerLeft, LowerRight, UpperLeft, UpperRight};
    let points = points.map(|&point| DVec2::from(point));
    let (low, high) =
        points.clone().fold((DVec2::MAX, DVec2::MIN), |(low, high), p| (low.min(p), high.max(p)));
    let crowd = |corner: DVec2| {
        points.clone().filter(|&p| ((p - low) / (high - low) - corner).abs().max_element() < 0.3).count()
    };
    let corners =
        [(DVec2::ONE, UpperRight), (DVec2::Y, UpperLeft), (DVec2::X, LowerRight), (DVec2::ZERO, LowerLeft)];
    corners.into_iter().min_by_key(|(corner, _)| crowd(*corner)).map_or(UpperRight, |(_, position)| position)
}
