//! Places in a flat pattern that its author should look at.

use std::f64::consts::{PI, TAU};

use flexure_geometry::{Assignment, Role, Surface, plane_axes};
use glam::DVec3;
use serde::Serialize;

/// Drawn angles slip by up to this many radians.
const SLIP: f64 = 0.02;

/// What is wrong at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// A crease ends in the middle of a face.
    Dangling,
    /// A shape was left out, because its colour means nothing.
    UnknownColour,
    /// A crease was left out, because it is off the paper.
    Outside,
    /// A mountain and a valley lie on each other. The one on top counts.
    Conflict,
    /// The alternate angles at a vertex do not add up to 180°, so it cannot fold flat.
    Kawasaki,
    /// Its mountains and valleys do not differ by two, so it cannot fold flat.
    Maekawa,
}

impl Fault {
    /// What several are called.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Dangling => "dangling creases",
            Self::UnknownColour => "lines of unknown colour",
            Self::Outside => "creases off the paper",
            Self::Conflict => "mountains on valleys",
            Self::Kawasaki => "vertices that fail Kawasaki's condition",
            Self::Maekawa => "vertices that fail Maekawa's condition",
        }
    }
}

/// A fault at a place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trouble {
    /// What is wrong.
    pub fault: Fault,
    /// Where.
    pub position: DVec3,
    /// The vertex there, if it is at one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex: Option<u32>,
}

/// The inner vertices of a flat sheet at which a crease dangles, or which are to fold flat and cannot. One
/// with a free hinge or a partial angle is not meant to, and neither is a bend in a curved crease.
pub fn troubles(surface: &Surface) -> Vec<Trouble> {
    let Some([right, up]) = surface.front().map(plane_axes) else { return Vec::new() };
    let mut spokes: Vec<(u32, f64, Role)> = Vec::new();
    for edge in surface.edges.iter().filter(|edge| edge.role.assignment != Assignment::Flat) {
        let span = surface.positions[edge.ends[1] as usize] - surface.positions[edge.ends[0] as usize];
        let angle = span.dot(up).atan2(span.dot(right));
        spokes.extend(
            [(0, angle), (1, angle + PI)].map(|(i, angle)| (edge.ends[i], angle.rem_euclid(TAU), edge.role)),
        );
    }
    spokes.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let check = |around: &[(u32, f64, Role)]| {
        let folds_flat = around.iter().all(|spoke| spoke.2.full_angle().abs() > PI - SLIP);
        let alternate: f64 = around.as_chunks().0.iter().map(|[first, second]| second.1 - first.1).sum();
        let excess: f64 = around.iter().map(|spoke| spoke.2.assignment.sign()).sum();
        let fault = match around.len() {
            1 if around[0].2.assignment.is_crease() => Fault::Dangling,
            _ if !folds_flat => return None,
            2 if excess != 0.0 => return None,
            count if count % 2 == 0 && (alternate - PI).abs() > SLIP => Fault::Kawasaki,
            _ if excess.abs() != 2.0 => Fault::Maekawa,
            _ => return None,
        };
        Some(Trouble { fault, position: surface.positions[around[0].0 as usize], vertex: Some(around[0].0) })
    };
    spokes.chunk_by(|a, b| a.0 == b.0).filter_map(check).collect()
}
