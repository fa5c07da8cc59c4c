//! SVG's elements as paths.

use kurbo::{Affine, BezPath, Ellipse, Line, Point, Rect, Shape};
use roxmltree::Node;
use svgtypes::{
    Length, LengthUnit, NumberListParser, SimplePathSegment, SimplifyingPathParser, Transform, ViewBox,
};

use super::read::MOST_ELEMENTS;
use crate::text::quoted;

/// Metres to one CSS pixel.
pub(super) const PIXEL: f64 = 0.0254 / 96.0;

/// The pixels in one of a unit that is a real length.
pub(super) fn pixels_in(unit: LengthUnit) -> Option<f64> {
    Some(match unit {
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc => 16.0,
        _ => return None,
    })
}

fn unreadable(name: &str, value: &str) -> String {
    let advice = if value.contains(',') && !value.contains('.') { "; write decimal points" } else { "" };
    format!("`{name}` is {}, which cannot be read{advice}", quoted(value))
}

pub(super) fn attribute<T: std::str::FromStr>(node: Node, name: &str) -> Result<Option<T>, String> {
    node.attribute(name).map(|value| value.trim().parse().map_err(|_| unreadable(name, value))).transpose()
}

/// In user units, where a percentage is of the `view`; zero if it is absent.
fn length(node: Node, name: &str, view: ViewBox) -> Result<f64, String> {
    let Length { number, unit } = attribute(node, name)?.unwrap_or_default();
    let whole = if name.contains('y') || name == "height" { view.h } else { view.w };
    Ok(number * if unit == LengthUnit::Percent { whole / 100.0 } else { pixels_in(unit).unwrap_or(1.0) })
}

/// From an element's coordinates to its parent's.
pub(super) fn placement(node: Node, view: ViewBox) -> Result<Affine, String> {
    let Transform { a, b, c, d, e, f } = attribute(node, "transform")?.unwrap_or_default();
    let mut affine = Affine::new([a, b, c, d, e, f]);
    let is_inner = node.has_tag_name("svg") && node.parent_element().is_some();
    if is_inner || node.has_tag_name("use") {
        affine *= Affine::translate((length(node, "x", view)?, length(node, "y", view)?));
    }
    if is_inner && let Some(inner) = attribute::<ViewBox>(node, "viewBox")? {
        let side = |name, whole| node.attribute(name).map_or(Ok(whole), |_| length(node, name, view));
        let (width, height) = (side("width", view.w)?, side("height", view.h)?);
        affine *= Affine::translate((width / 2.0, height / 2.0))
            * Affine::scale((width / inner.w).min(height / inner.h))
            * Affine::translate((-inner.x - inner.w / 2.0, -inner.y - inner.h / 2.0));
    }
    Ok(affine)
}

/// None for an element that is no shape.
pub(super) fn outline(node: Node, view: ViewBox) -> Result<Option<BezPath>, String> {
    let at = |name| length(node, name, view);
    let ellipse = |radii: (f64, f64)| {
        Ok::<_, String>(
            Ellipse::new((at("cx")?, at("cy")?), radii, 0.0).to_path(1e-6 * radii.0.abs().max(1e-30)),
        )
    };
    Ok(Some(match node.tag_name().name() {
        "line" => Line::new((at("x1")?, at("y1")?), (at("x2")?, at("y2")?)).to_path(0.0),
        "rect" => {
            let rect = Rect::from_origin_size((at("x")?, at("y")?), (at("width")?, at("height")?));
            match at("rx")?.max(at("ry")?) {
                radius if radius > 0.0 => rect.to_rounded_rect(radius).to_path(1e-5 * radius),
                _ => rect.to_path(0.0),
            }
        }
        "circle" => ellipse((at("r")?, at("r")?))?,
        "ellipse" => ellipse((at("rx")?, at("ry")?))?,
        name @ ("polygon" | "polyline") => {
            let text = node.attribute("points").unwrap_or_default();
            let numbers: Vec<f64> = NumberListParser::from(text)
                .collect::<Result<_, _>>()
                .map_err(|_| unreadable("points", text))?;
            let (mut path, points) = (BezPath::new(), numbers.as_chunks::<2>().0);
            points.iter().take(1).for_each(|&[x, y]| path.move_to((x, y)));
            points.iter().skip(1).for_each(|&[x, y]| path.line_to((x, y)));
            if name == "polygon" && !points.is_empty() {
                path.close_path();
            }
            path
        }
        "path" => {
            let (mut path, text) = (BezPath::new(), node.attribute("d").unwrap_or_default());
            // The parser cuts an arc into more pieces the larger it is, without end.
            let lists = text.split(|c: char| c.is_alphabetic() && !"eE".contains(c));
            let mut numbers = lists.flat_map(|list| NumberListParser::from(list).map_while(Result::ok));
            if text.contains(['a', 'A']) && numbers.any(|number| number.abs() > 1e12) {
                return Err("a path with arcs has a number beyond 1e12".into());
            }
            for (count, segment) in SimplifyingPathParser::from(text).enumerate() {
                if count > MOST_ELEMENTS {
                    return Err("a path has over 5 million pieces".into());
                }
                match segment.map_err(|error| format!("a path's `d` cannot be read: {error}"))? {
                    SimplePathSegment::MoveTo { x, y } => path.move_to((x, y)),
                    SimplePathSegment::LineTo { x, y } => path.line_to((x, y)),
                    SimplePathSegment::Quadratic { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
                    SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                        path.curve_to(Point::new(x1, y1), Point::new(x2, y2), Point::new(x, y));
                    }
                    SimplePathSegment::ClosePath => path.close_path(),
                }
            }
            path
        }
        _ => return Ok(None),
    }))
}
