//! How the surface lies around a line, and whether a skeleton is within it.

use std::f32::consts::TAU;

use flexure_geometry::{Bounds, Skeleton};
use glam::DVec3;

use crate::Shell;

const SECTORS: usize = 8;
/// Points along a skeleton that are tried.
const PROBES: f64 = 200.0;

/// How a skeleton lies in a skin.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// The share of its length that is neither in the shape, nor on it, nor in a hollow of it.
    pub outside: f64,
    /// Whether all of it is well clear of the box around the shape.
    pub is_apart: bool,
}

impl Shell {
    /// In each sector of the plane through a point, the distance to the surface. It is infinite where there is none.
    pub(crate) fn girth(&self, point: DVec3, normal: DVec3) -> [f64; SECTORS] {
        let (point, normal) = (self.to_cells(point), (self.turn * normal).as_vec3());
        let ((u, v), mut nearest) = (normal.any_orthonormal_pair(), [f32::INFINITY; SECTORS]);
        for offset in
            self.patches.iter().map(|patch| patch.centre - point).filter(|own| own.dot(normal).abs() < 0.8)
        {
            let (x, y) = (offset.dot(u), offset.dot(v));
            // A patch is a cell wide, so a near one lies in several sectors.
            let (angle, distance) = (y.atan2(x), x.hypot(y));
            for side in [-0.5, 0.0, 0.5] {
                let sector = ((angle + (side / distance).atan()) / TAU + 1.0) * SECTORS as f32;
                let own = &mut nearest[sector as usize % SECTORS];
                *own = own.min(distance);
            }
        }
        nearest.map(|own| f64::from(own) * self.cell)
    }

    /// How far a point is from the surface.
    pub(crate) fn clearance(&self, point: DVec3) -> f64 {
        let point = self.to_cells(point);
        f64::from(self.nearest(|patch| patch.centre.distance(point)).0) * self.cell
    }

    /// Tries points evenly along a skeleton.
    pub fn fit(&self, skeleton: &Skeleton) -> Fit {
        let spacing =
            (0..skeleton.beams.len()).map(|beam| skeleton.span(beam).length()).sum::<f64>() / PROBES;
        let bounds = Bounds::around(self.patches.iter().map(|patch| patch.centre.as_dvec3()));
        let (mut fit, mut ahead) = (Fit { outside: 0.0, is_apart: true }, spacing / 2.0);
        for beam in 0..skeleton.beams.len() {
            let ([start, end], (along, length)) =
                (skeleton.ends(beam), skeleton.span(beam).normalize_and_length());
            let own = Bounds::around([start, end].map(|end| self.to_cells(end).as_dvec3()));
            let gaps = (own.min - bounds.max).max(bounds.min - own.max);
            fit.is_apart &= gaps.max_element() > 0.1 * f64::from(self.size);
            while ahead < length {
                let point = start + along * ahead;
                let cells = self.to_cells(point);
                let is_within = self
                    .patches
                    .iter()
                    .any(|patch| patch.ball.centre.distance(cells) < patch.ball.radius + 1.5)
                    || self.girth(point, along).iter().filter(|own| own.is_finite()).count() > SECTORS / 2;
                fit.outside += f64::from(!is_within) / PROBES;
                ahead += spacing;
            }
            ahead -= length;
        }
        fit
    }
}
