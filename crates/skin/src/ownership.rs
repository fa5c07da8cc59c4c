//! Which beam each patch belongs to, and the cross-sections that follow.

use flexure_frame::Section;
use flexure_geometry::Skeleton;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::Shell;
use crate::paths::Paths;

/// Points along the skeleton that look for their nearest patch, at most.
const MOST_PROBES: f32 = 1000.0;

/// A shell shared out among the beams of a skeleton.
pub struct Ownership<'a> {
    pub(crate) shell: &'a Shell,
    pub(crate) skeleton: &'a Skeleton,
    /// Each beam's ends, in cells.
    pub(crate) segments: Vec<[Vec3; 2]>,
    /// Each beam's neighbours through nodes that have no third beam.
    sequels: Vec<Vec<usize>>,
    /// Each patch's beam.
    pub(crate) owners: Vec<usize>,
    /// For each beam, the mean distance of its patches, in cells.
    pub(crate) radii: Vec<f32>,
}

/// The share of the way along a segment that is nearest to a point, beyond its ends if need be.
pub(crate) fn along([start, end]: [Vec3; 2], point: Vec3) -> f32 {
    (point - start).dot(end - start) / start.distance_squared(end).max(1e-20)
}

pub(crate) fn distance(segment: [Vec3; 2], point: Vec3) -> f32 {
    point.distance(segment[0].lerp(segment[1], along(segment, point).clamp(0.0, 1.0)))
}

impl<'a> Ownership<'a> {
    /// A patch belongs to the nearest beam that passes through its ball, and so can be seen from it
    /// through the inside. Other patches follow the nearest of those, by the inside too.
    pub fn new(shell: &'a Shell, skeleton: &'a Skeleton) -> Self {
        let segments: Vec<[Vec3; 2]> = (0..skeleton.beams.len())
            .map(|beam| skeleton.ends(beam).map(|end| shell.to_cells(end)))
            .collect();
        let seen = |(patch, own): (usize, &crate::shell::Patch)| {
            let (centre, radius) = (own.ball.centre, 1.05 * own.ball.radius + 0.2);
            let within =
                segments.iter().zip(0..).filter(|&(&segment, _)| distance(segment, centre) <= radius);
            let nearest =
                within.min_by(|a, b| distance(*a.0, own.centre).total_cmp(&distance(*b.0, own.centre)));
            nearest.map(|(_, beam)| (patch as u32, 0.0, beam))
        };
        let mut sources: Vec<(u32, f32, u32)> =
            shell.patches.par_iter().enumerate().filter_map(seen).collect();

        // Where a beam runs outside the shape, as along a hollow, it takes the nearest patch.
        let spacing =
            (segments.iter().map(|[start, end]| start.distance(*end)).sum::<f32>() / MOST_PROBES).max(1.5);
        let probes = segments.iter().zip(0..).flat_map(|(&[start, end], beam)| {
            let count = (start.distance(end) / spacing).ceil().clamp(1.0, MOST_PROBES);
            (0..count as u32).map(move |i| (start.lerp(end, (i as f32 + 0.5) / count), beam))
        });
        let probes: Vec<(Vec3, u32)> = probes.collect();
        let nearest = |&(point, beam): &(Vec3, u32)| {
            let (gap, patch) = shell.nearest(|patch| patch.ball.centre.distance(point) - patch.ball.radius);
            (gap, (patch as u32, gap.max(0.0), beam))
        };
        let nearest: Vec<_> = probes.par_iter().map(nearest).collect();
        let mut depths = vec![f32::INFINITY; segments.len()];
        nearest.iter().for_each(|&(gap, (.., beam))| depths[beam as usize] = depths[beam as usize].min(-gap));
        sources.extend(nearest.into_iter().map(|(_, source)| source));
        let mut paths = Paths::new(shell);
        paths.spread(shell, sources, |a, b| {
            shell.patches[a].ball.centre.distance(shell.patches[b].ball.centre)
        });

        let mut sequels = vec![Vec::new(); segments.len()];
        for [a, b] in
            skeleton.beams_at_nodes().into_iter().filter_map(|beams| <[usize; 2]>::try_from(beams).ok())
        {
            sequels[a].push(b);
            sequels[b].push(a);
        }
        let mut own = Self { shell, skeleton, segments, sequels, owners: Vec::new(), radii: Vec::new() };
        own.owners = paths
            .source
            .iter()
            .zip(&shell.patches)
            .map(|(&beam, patch)| own.slide(beam as usize, patch.centre))
            .collect();
        own.radii = own.mean_radii(&depths);
        own
    }

    /// Walks along a limb from one beam for as long as the next is nearer to a point.
    pub(crate) fn slide(&self, mut beam: usize, point: Vec3) -> usize {
        let gap = |beam: usize| distance(self.segments[beam], point);
        while let Some(&next) = self.sequels[beam].iter().find(|&&next| gap(next) < gap(beam)) {
            beam = next;
        }
        beam
    }

    /// A beam with no patches, deep in a trunk or between parts, goes by its depth or by the median.
    fn mean_radii(&self, depths: &[f32]) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.segments.len()];
        for (patch, &beam) in self.shell.patches.iter().zip(&self.owners) {
            // What lies beyond its ends is another limb's business, or no beam's.
            let area = patch.area
                * if (0.0..=1.0).contains(&along(self.segments[beam], patch.centre)) { 1.0 } else { 1e-3 };
            sums[beam] =
                (sums[beam].0 + area * distance(self.segments[beam], patch.centre), sums[beam].1 + area);
        }
        let mut known: Vec<f32> = sums.iter().filter(|sum| sum.1 > 0.0).map(|sum| sum.0 / sum.1).collect();
        known.sort_by(f32::total_cmp);
        let radius = |(&(sum, area), &depth): (&(f32, f32), &f32)| match area > 0.0 {
            true => sum / area,
            false if depth > 0.0 => depth,
            false => known[known.len() / 2],
        };
        sums.iter().zip(depths).map(radius).map(|radius| radius.max(0.05)).collect()
    }

    /// Each beam's section as a solid, and the direction of its z axis.
    ///
    /// With ρ the offset from the axis, the divergence theorem gives A L = ∮ ρ·n dS / 2 and
    /// ∫ρρᵀ dV = ∮ ρρᵀ (ρ·n) dS / 4, for hollow sections too. Where a beam's patches do not go all the way
    /// around it, as at a branch, the sums are scaled up to a whole turn.
    pub fn sections(&self) -> Vec<(Section, DVec3)> {
        #[derive(Clone, Copy, Default)]
        struct Sums {
            area: f64,
            flux: f64,
            /// The integrals of uu, uv and vv: over the volume, and over the surface.
            solid: DVec3,
            surface: DVec3,
            /// The angle that the outward-facing surface spans around the axis, times its length.
            turned: f64,
        }
        let across = |beam: usize| self.skeleton.span(beam).normalize().any_orthonormal_pair();
        let mut sums = vec![Sums::default(); self.segments.len()];
        for (patch, &beam) in self.shell.patches.iter().zip(&self.owners) {
            let ([u, v], sum) =
                (<[DVec3; 2]>::from(across(beam)).map(|axis| self.shell.turn * axis), &mut sums[beam]);
            for facet in
                patch.facets().filter(|facet| (0.0..=1.0).contains(&along(self.segments[beam], facet.centre)))
            {
                let flat = |vector: Vec3| glam::dvec2(vector.as_dvec3().dot(u), vector.as_dvec3().dot(v));
                let (offset, area) = (flat(facet.centre - self.segments[beam][0]), f64::from(facet.area));
                let (flux, products) = (
                    offset.dot(flat(facet.normal)) * area,
                    DVec3::new(offset.x * offset.x, offset.x * offset.y, offset.y * offset.y),
                );
                sum.area += area;
                sum.flux += flux / 2.0;
                sum.solid += products * flux / 4.0;
                sum.surface += products * area;
                sum.turned += flux.max(0.0) / offset.length_squared().max(1e-6);
            }
        }
        let section = |(beam, sum): (usize, &Sums)| {
            let (length, radius) =
                (self.skeleton.span(beam).length() / self.shell.cell, f64::from(self.radii[beam]));
            let around = (sum.turned / std::f64::consts::TAU).min(length);
            let (circle, (u, v)) = (Section::circle(radius), across(beam));
            let (area, moments) = match () {
                _ if around > 0.2 * length && sum.flux > 0.01 * circle.area * around => {
                    (sum.flux / around, sum.solid / around)
                }
                // An open sheet has no inside, and is taken as a twentieth of its breadth thick.
                _ if sum.area > radius * length => {
                    (sum.area / length * radius / 5.0, sum.surface / length * radius / 5.0)
                }
                _ => (circle.area, DVec3::new(circle.iz, 0.0, circle.iy)),
            };
            let (mean, half_gap) = (
                (moments.x + moments.z).max(1e-3 * area * radius * radius) / 2.0,
                (moments.x - moments.z) / 2.0,
            );
            let (spread, (sin, cos)) =
                (half_gap.hypot(moments.y).min(0.995 * mean), (moments.y.atan2(half_gap) / 2.0).sin_cos());
            let cell = self.shell.cell;
            (
                Section::rounded(
                    area * cell.powi(2),
                    (mean + spread) * cell.powi(4),
                    (mean - spread) * cell.powi(4),
                ),
                u * cos + v * sin,
            )
        };
        sums.iter().enumerate().map(section).collect()
    }
}
