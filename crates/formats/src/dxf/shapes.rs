//! The outlines of DXF's entities, seen from +z.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};
use kurbo::{Affine, Arc, BezPath, CubicBez, Point, Shape, Vec2};

use super::records::Record;
use crate::ReadError;

/// Of an arc, over its radius.
const ACCURACY: f64 = 1e-7;
const HIGHEST_DEGREE: usize = 11;

pub(super) fn point(record: Record, code: i32) -> Result<Point, ReadError> {
    Ok(Point::new(record.number(code, 0.0)?, record.number(code + 10, 0.0)?))
}

fn points(record: Record, code: i32) -> Result<Vec<Point>, ReadError> {
    Ok(record.numbers(code)?.into_iter().zip(record.numbers(code + 10)?).map(Point::from).collect())
}

fn normal(record: Record) -> Result<DVec3, ReadError> {
    Ok(dvec3(record.number(210, 0.0)?, record.number(220, 0.0)?, record.number(230, 1.0)?)
        .normalize_or(DVec3::Z))
}

/// From the plane that a flat entity is drawn in, by the format's "arbitrary axis algorithm". What was mirrored faces −z.
pub(super) fn plane(record: Record) -> Result<Affine, ReadError> {
    let normal = normal(record)?;
    let other = if normal.truncate().abs().max_element() < 1.0 / 64.0 { DVec3::Y } else { DVec3::Z };
    let x = other.cross(normal).normalize();
    Ok(Affine::new([x.x, x.y, normal.cross(x).x, normal.cross(x).y, 0.0, 0.0]))
}

/// Of the unit circle, counter-clockwise between two angles in radians.
fn arc(from: f64, to: f64) -> BezPath {
    let sweep = Some((to - from).rem_euclid(TAU)).filter(|&sweep| sweep > 1e-9).unwrap_or(TAU);
    Arc::new(Point::ZERO, (1.0, 1.0), from % TAU, sweep, 0.0).to_path(ACCURACY)
}

/// None for an entity that is no line. A POLYLINE has `vertices`.
pub(super) fn outline(record: Record, vertices: &[Record]) -> Result<Option<BezPath>, ReadError> {
    let circle = || {
        Ok(plane(record)?
            * Affine::translate(point(record, 10)?.to_vec2())
            * Affine::scale(record.number(40, 0.0)?))
    };
    Ok(Some(match record.kind() {
        b"LINE" => kurbo::Line::new(point(record, 10)?, point(record, 11)?).to_path(0.0),
        b"CIRCLE" => circle()? * arc(0.0, TAU),
        b"ARC" => {
            circle()? * arc(record.number(50, 0.0)?.to_radians(), record.number(51, 360.0)?.to_radians())
        }
        b"ELLIPSE" => {
            let (centre, major) = (point(record, 10)?, point(record, 11)?);
            let minor = normal(record)?.cross(dvec3(major.x, major.y, record.number(31, 0.0)?))
                * record.number(40, 1.0)?;
            Affine::new([major.x, major.y, minor.x, minor.y, centre.x, centre.y])
                * arc(record.number(41, 0.0)?, record.number(42, TAU)?)
        }
        b"LWPOLYLINE" => {
            let own = record.pairs.chunk_by(|_, next| next.0 != 10).skip(1);
            plane(record)? * polyline(own.map(|pairs| Record { pairs, ..record }), record.has(1)?)?
        }
        // The others are meshes. Some vertices are only the frame of a spline.
        b"POLYLINE" if !record.has(16 | 64)? => {
            let own = vertices.iter().copied().filter(|vertex| vertex.has(16) != Ok(true));
            (if record.has(8)? { Affine::IDENTITY } else { plane(record)? }) * polyline(own, record.has(1)?)?
        }
        b"SPLINE" => spline(record)?,
        _ => return Ok(None),
    }))
}

/// A vertex's bulge is the tangent of a quarter of the angle of the arc that starts there.
fn polyline<'a>(vertices: impl Iterator<Item = Record<'a>>, is_closed: bool) -> Result<BezPath, ReadError> {
    let vertices = vertices.map(|vertex| Ok((point(vertex, 10)?, vertex.number(42, 0.0)?)));
    let (mut vertices, mut path) = (vertices.collect::<Result<Vec<_>, ReadError>>()?, BezPath::new());
    vertices.extend(vertices.first().copied().filter(|_| is_closed));
    vertices.iter().take(1).for_each(|&(start, _)| path.move_to(start));
    for (&(from, bulge), &(to, _)) in vertices.iter().zip(vertices.iter().skip(1)) {
        if bulge.abs() < 1e-6 || from == to {
            path.line_to(to);
            continue;
        }
        let centre = from.midpoint(to) + (to - from).turn_90() * (1.0 / bulge - bulge) / 4.0;
        let radius = from.distance(centre);
        let arc = Arc::new(centre, (radius, radius), (from - centre).atan2(), 4.0 * bulge.atan(), 0.0);
        path.extend(arc.append_iter(ACCURACY * radius));
    }
    Ok(path)
}

/// A rational B-spline, as cubics through four points each.
fn spline(record: Record) -> Result<BezPath, ReadError> {
    let (controls, knots, weights) = (points(record, 10)?, record.numbers(40)?, record.numbers(41)?);
    if controls.is_empty() {
        return Ok(through(points(record, 11)?, record.has(1)?));
    }
    let degree = record.number(71, 3.0)? as usize;
    if !(1..=HIGHEST_DEGREE).contains(&degree)
        || knots.len() != controls.len() + degree + 1
        || !knots.is_sorted()
    {
        return Err(record.error("a spline's degree, knots and control points do not agree"));
    }
    // De Boor's algorithm.
    let at = |span: usize, time: f64| {
        let weighted = |i: usize| dvec3(controls[i].x, controls[i].y, 1.0) * weights.get(i).unwrap_or(&1.0);
        let mut own = Vec::from_iter((span - degree..=span).map(weighted));
        for (round, i) in (1..=degree).flat_map(|round| (round..=degree).rev().map(move |i| (round, i))) {
            let (from, to) = (knots[span - degree + i], knots[span + 1 + i - round]);
            own[i] = own[i - 1].lerp(own[i], (time - from) / (to - from));
        }
        Vec2::new(own[degree].x, own[degree].y) / own[degree].z
    };
    // One is exact for a polynomial up to a cubic.
    let count = if degree <= 3 && weights.iter().all(|&own| own == weights[0]) { 1 } else { 8 };
    let mut path = BezPath::new();
    for span in (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]) {
        for nth in 0..count {
            let share = |third: usize| (3 * nth + third) as f64 / (3 * count) as f64;
            let [a, b, c, d] = [0, 1, 2, 3]
                .map(|third| at(span, knots[span] + share(third) * (knots[span + 1] - knots[span])));
            if path.elements().is_empty() {
                path.move_to(a.to_point());
            }
            let handle = |a: Vec2, b: Vec2, c: Vec2, d: Vec2| {
                ((18.0 * b + 2.0 * d - 5.0 * a - 9.0 * c) / 6.0).to_point()
            };
            path.curve_to(handle(a, b, c, d), handle(d, c, b, a), d.to_point());
        }
    }
    Ok(path)
}

/// A smooth curve through points, with the tangent of the parabola through each and its neighbours.
fn through(mut points: Vec<Point>, is_closed: bool) -> BezPath {
    points.extend(points.first().copied().filter(|_| is_closed));
    points.dedup();
    let spans = Vec::from_iter(points.windows(2).map(|pair| pair[1] - pair[0]));
    let tangent = |i: usize| {
        let ends = if is_closed { [spans.len() - 1, 0] } else { [0, spans.len() - 1] };
        let (before, after) =
            (spans[i.checked_sub(1).unwrap_or(ends[0])], spans[if i < spans.len() { i } else { ends[1] }]);
        before.normalize().lerp(after.normalize(), before.length() / (before.length() + after.length()))
    };
    let piece = |(i, span): (usize, &Vec2)| {
        let (from, to, third) = (points[i], points[i + 1], span.length() / 3.0);
        CubicBez::new(from, from + third * tangent(i), to - third * tangent(i + 1), to).into()
    };
    BezPath::from_path_segments(spans.iter().enumerate().map(piece))
}
