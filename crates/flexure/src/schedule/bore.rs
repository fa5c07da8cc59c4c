//! A round hole that shrinks, as a ring of flat jaws that each move toward its axis.

use std::f64::consts::TAU;

use flexure_contact::Shape;
use flexure_geometry::{Bounds, plane_axes};
use glam::{DVec2, DVec3};

use super::{Clock, FRICTION, Obstacle, Track};
use crate::model::Sites;
use crate::numbers::rounded;
use crate::scene::{self, Fault, Keyed, Keyframe};

/// Their corners are 0.2% farther out than their faces.
const JAWS: u32 = 48;

pub(super) fn jaws(
    Keyed { key, table, .. }: &Keyed<scene::Obstacle>,
    bore: &scene::Bore,
    number: usize,
    clock: &Clock,
    sites: &Sites,
) -> Result<Vec<Obstacle>, Fault> {
    let (balls, [x, y]) = (sites.balls(), plane_axes(bore.axis.normalize()));
    let inward = |jaw: u32| {
        let own = DVec2::from_angle(TAU * f64::from(jaw) / f64::from(JAWS));
        -(x * own.x + y * own.y)
    };
    // A hair into the surface, so that it counts as touching from the start.
    let lowest = |jaw: u32| {
        balls
            .iter()
            .map(|&([point, arm], radius)| (point + arm).dot(inward(jaw)) - (1.0 - 1e-7) * radius)
            .fold(f64::MAX, f64::min)
    };
    let levels = Vec::from_iter((0..JAWS).map(lowest));
    // Steiner's point, which is the middle of any shape that a turn maps onto itself.
    let middle = || {
        (0..).zip(&levels).map(|(jaw, level)| inward(jaw) * level).sum::<DVec3>() * (2.0 / f64::from(JAWS))
    };
    let centre = bore.centre.unwrap_or_else(middle);
    let touching =
        || (0..).zip(&levels).map(|(jaw, level)| centre.dot(inward(jaw)) - level).fold(0.0, f64::max);
    let (radius, shrink) = (bore.radius.unwrap_or_else(touching), clock.ramped(bore.shrink.as_ref()));
    if bore.shrink.iter().flat_map(|own| own.keyframes(1.0)).any(|own| own.value >= radius) {
        return Err(Fault::new(
            "bore.shrink",
            format!("the bore's radius is only {} m; shrink it less", rounded(radius)),
        ));
    }
    let jaw = |normal: DVec3| Obstacle {
        key: key.clone(),
        number,
        movement: Track(
            shrink.0.iter().map(|own| Keyframe { time: own.time, value: normal * own.value }).collect(),
        ),
        shape: Shape::Ground(centre - normal * radius, normal),
        friction: table.friction.unwrap_or(FRICTION),
    };
    Ok((0..JAWS).map(inward).map(jaw).collect())
}

impl Obstacle {
    /// Triangles that show a bore with these `jaws`, once it has shrunk by some length. It reaches a little beyond
    /// `around`.
    pub fn bore_shown(jaws: &[Self], shrunk: f64, around: Bounds) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let planes = jaws.iter().filter_map(|jaw| {
            if let Shape::Ground(at, normal) = jaw.shape { Some([at, normal]) } else { None }
        });
        let planes = Vec::from_iter(planes);
        let axis = planes[0][1].cross(planes[1][1]).normalize();
        let ends = |&[at, normal]: &[DVec3; 2]| {
            let middle = at + normal * shrunk + (around.centre() - at).project_onto(axis);
            [-0.55, 0.55].map(|share| middle + axis * (share * around.sides().dot(axis.abs())))
        };
        let quad = |jaw: u32| {
            let [own, next] = [2 * jaw, 2 * ((jaw + 1) % JAWS)];
            [[own, next, next + 1], [own, next + 1, own + 1]]
        };
        (planes.iter().flat_map(ends).collect(), (0..JAWS).flat_map(quad).collect())
    }
}
