//! What a solved fit must pass.

use std::f64::consts::PI;

use flexure_contact::Crossings;
use flexure_geometry::{Nearest, Surface};
use flexure_layers::Given;
use glam::DVec3;

use super::Target;
use super::layout::Layout;

/// Every crease is folded by between these, in radians, and every corner of a panel is that wide.
const ANGLES: [f64; 2] = [0.035, PI - 0.05];
/// In cells: how far a ridge may be off the target, and the target from the sheet.
const WIDEST_GAP: f64 = 0.5;
const WIDEST_BARE: f64 = 1.5;

/// What went wrong where the target is too curved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Trouble {
    #[error("the sheet would have to stretch")]
    Stretches,
    #[error("a crease would open flat")]
    Opens,
    #[error("a crease would shut")]
    Shuts,
    #[error("a panel would collapse")]
    Collapses,
    #[error("the sheet would leave the surface")]
    Strays,
    #[error("the sheet would leave the surface bare")]
    Bare,
    #[error("the sheet would pass through itself")]
    Crosses,
    #[error("the flat pattern would overlap itself")]
    Overlaps,
    #[error("its layers would have no order when folded flat")]
    Jams,
}

/// With its place.
pub(super) type Failure = (Trouble, DVec3);

/// The worst angle that is out of bounds, or else the worst ridge that is off the target.
pub(super) fn flaw(layout: &Layout, shape: &Surface, heights: &[f64]) -> Option<Failure> {
    let (seats, at) = (&layout.seats, |vertex: u32| shape.positions[vertex as usize]);
    let folds = shape.creases().flat_map(|edge| {
        let sign = edge.role.assignment.sign();
        let angle = sign * edge.fold_angle_near(&shape.positions, sign * PI / 2.0);
        [(ANGLES[0] - angle, Trouble::Opens, edge.ends[0]), (angle - ANGLES[1], Trouble::Shuts, edge.ends[0])]
    });
    let corners = (0..3 * shape.triangles.len() as u32).map(|side| shape.corners_of(side));
    let corners = corners
        .map(|[a, b, c]| (ANGLES[0] - (at(b) - at(a)).angle_between(at(c) - at(a)), Trouble::Collapses, a));
    let ridges = shape.triangles.as_flattened().iter().filter(|&&own| seats[own as usize].is_ridge);
    let gaps = ridges.map(|&own| {
        (heights[own as usize].abs() / seats[own as usize].cell - WIDEST_GAP, Trouble::Strays, own)
    });
    let worst = folds.chain(corners).chain(gaps).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (worst.0 > 0.0).then_some((worst.1, seats[worst.2 as usize].position))
}

/// Where the sheet passes through itself, or else is farthest from some of the target.
pub(super) fn clash(layout: &Layout, shape: &Surface, target: &Target) -> Option<Failure> {
    let crossing = Crossings::new(&shape.positions, &shape.triangles).first(&shape.positions);
    let bare = || {
        let (sheet, Surface { positions, triangles, .. }) =
            (Nearest::of_mesh(&shape.positions, &shape.triangles), &target.surface);
        let bareness = |&[vertex, ..]: &[u32; 3]| {
            let (point, foot) = (positions[vertex as usize], sheet.to(positions[vertex as usize]));
            (
                foot.position.distance(point) / layout.seats[shape.triangles[foot.triangle][0] as usize].cell,
                point,
            )
        };
        let points = triangles.iter().step_by(triangles.len().div_ceil(4 * shape.triangles.len()));
        points.map(bareness).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|own| own.0 > WIDEST_BARE)
    };
    crossing.map(|place| (Trouble::Crosses, place)).or_else(|| bare().map(|own| (Trouble::Bare, own.1)))
}

/// Where in a `shape` the layers of its `pattern` conflict, once that is folded flat.
pub(super) fn jam(pattern: &Surface, shape: &Surface) -> Option<DVec3> {
    let mut shut = pattern.clone();
    shut.edges.iter_mut().for_each(|edge| edge.role.magnitude = None);
    let triangle = match flexure_sheet::Pattern::new(shut, Given::default(), 0).folded() {
        Ok(Some(state)) if state.layers.is_ordered() => return None,
        Ok(Some(state)) => state.layers.conflict().and_then(|own| own.first().copied()).unwrap_or(0),
        _ => 0,
    };
    Some(shape.positions[shape.triangles[triangle as usize][0] as usize])
}
