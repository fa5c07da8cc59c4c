//! Where a picture looks from.

use flexure_geometry::plane_axes;
use flexure_picture::{View, upright};
use glam::{DMat2, DVec2, DVec3};

use crate::Results;

/// Unless the picture says otherwise, a flat pattern, a flat-folded model and a frame in an upright plane are seen square on. Anything else is
/// seen from whichever of a few sides spreads out its `points` the most, with the first preferred: a sheet from above
/// at an angle, and a solid more nearly level.
pub(super) fn view(results: &Results, points: &[DVec3]) -> View {
    let up = results.model.up();
    let from = |[around, above]: [f64; 2]| View::new(up, around, above);
    if let Some(view) = results.picture.view.map(from).or_else(|| face_on(results)) {
        return view;
    }
    if let Some(view) = results.shows_beams().then(|| elevation(results, up)).flatten() {
        return view;
    }
    let sides: &[[f64; 2]] = match results.sheet().map(|surface| surface.front()) {
        Some(Some(front)) if results.last() == 0 => return View::new(front, 0.0, 90.0),
        Some(_) => &[[35.0, 28.0], [-10.0, 28.0], [80.0, 28.0], [125.0, 28.0]],
        None => &[[15.0, 12.0], [75.0, 12.0], [10.0, 70.0]],
    };
    // How much more another side must show. A sheet among supports and obstacles reads best from a corner.
    let is_folded = results.summary.run.as_ref().is_some_and(|run| run.analysis == "fold");
    let gain = if results.sheet().is_some() && !is_folded { 3.0 } else { 1.3 };
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    let spread = |view: View| {
        let outer = |p: DVec2| DMat2::from_cols(p * p.x, p * p.y);
        points.iter().map(|&point| outer(view.turn(point - centre).truncate())).sum::<DMat2>().determinant()
    };
    let scored = |&side: &[f64; 2]| (from(side), spread(from(side)));
    let others = sides[1..].iter().map(scored);
    others.fold(scored(&sides[0]), |best, own| if own.1 > gain * best.1 { own } else { best }).0
}

/// Straight at a model that ends folded flat, and upright.
pub(super) fn face_on(results: &Results) -> Option<View> {
    if !results.ends_flat() {
        return None;
    }
    let positions = results.mesh_at(results.last()).ok()?;
    let corners =
        || results.triangles().iter().map(|triangle| triangle.map(|corner| positions[corner as usize]));
    let normals = corners().map(|[a, b, c]| (b - a).cross(c - a));
    let normal = normals.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.normalize();
    let normal = normal * normal.dot(results.model.up()).signum();
    let [x, y] = plane_axes(normal);
    let up = upright(&Vec::from_iter(
        corners().map(|own| own.map(|point| DVec2::new(point.dot(x), point.dot(y)))),
    ));
    Some(View::facing(normal, x * up.x + y * up.y))
}

/// Nearly straight at a frame that starts and ends in one upright plane. Just enough of its depth shows its sections.
fn elevation(results: &Results, up: DVec3) -> Option<View> {
    let mut points =
        results.state_at(results.last()).ok().filter(|_| results.end() == results.last())?.positions;
    points.extend(&results.elements().fine.skeleton.nodes);
    let offsets = points.iter().map(|&point| (point - points[0]).reject_from_normalized(up));
    let across = offsets.clone().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let normal = across.cross(up).try_normalize()?;
    let facing = View::new(up, 0.0, 0.0).turn(normal);
    let around = (facing.x / facing.z).atan().to_degrees();
    offsets
        .into_iter()
        .all(|own| own.dot(normal).abs() < 1e-3 * across.length())
        .then(|| View::new(up, around + 10.0, 8.0))
}
