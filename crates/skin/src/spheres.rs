//! What stands for a skin in contact.

use glam::DVec3;

use crate::Ownership;
use crate::patches::Facet;

/// In cells, the least and the greatest radius of a ball that stands for the surface; and how far under the surface it
/// may be before another is needed. At a distance d from where it touches, that is d² / 2r.
const RADII: [f32; 2] = [0.3, 3.0];
const DIMPLE: f32 = 0.25;

impl Ownership<'_> {
    /// Balls just inside the surface: where each touches it, the way out there, its radius, and
    /// its beam. They are small and close where the shape is thin or sharp.
    pub fn spheres(&self) -> Vec<([DVec3; 2], f64, usize)> {
        let (shell, mut chosen) = (self.shell, Vec::<(Facet, f32, usize)>::new());
        let own = shell.patches.iter().zip(&self.owners);
        let mut all = Vec::from_iter(
            own.map(|(patch, &beam)| (patch.widest(), patch.ball.radius.clamp(RADII[0], RADII[1]), beam)),
        );
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        for own @ (facet, radius, _) in all {
            let covers = |other: &(Facet, f32, usize)| {
                other.0.centre.distance_squared(facet.centre) < 2.0 * radius * DIMPLE
                    && other.0.normal.dot(facet.normal) > 0.0
            };
            chosen.extend((!chosen.iter().any(covers)).then_some(own));
        }
        let in_mesh = |(facet, radius, beam): (Facet, f32, usize)| {
            let outward = shell.turn.transpose() * facet.normal.as_dvec3().normalize_or_zero();
            ([shell.to_mesh(facet.centre.as_dvec3()), outward], f64::from(radius) * shell.cell, beam)
        };
        chosen.into_iter().map(in_mesh).collect()
    }
}
