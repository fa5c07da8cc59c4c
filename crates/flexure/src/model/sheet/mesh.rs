//! The mesh that the program chooses for a sheet: a first one, and finer ones where the error is.

use std::sync::Arc;

use flexure_geometry::{Assignment, Carrier, Refinement, Surface};
use flexure_sheet::{Weighted, sharpness};
use glam::{DVec3, DVec4};

use super::Sheet;
use crate::scene::{Analysis, Fault, Scene};

/// The first mesh has no edge longer than this share of the sheet's diagonal, and at least this many elements.
const FIRST: f64 = 0.3;
const FEWEST: usize = 32;
/// A pattern with more triangles than this keeps its own, unless an accuracy is asked for.
const MOST_TRIANGLES: usize = 6000;
/// Layers lie together if creases are folded this far, in degrees.
const SHUT: f64 = 170.0;
/// The share of a triangle's error that each of its halves is expected to have, in a smooth field. It would be an
/// eighth on a fine mesh.
const SMOOTH: f64 = 0.2;
/// The share of its residual at a sharp corner that a part away from there keeps.
const BESIDE: f64 = 0.15;
/// Each round halves the triangles that have this share of the largest error.
const MARKED: f64 = 0.4;

#[derive(Debug)]
pub(crate) struct Mesh {
    elements: Refinement,
    /// Of the surface's vertices.
    pub carriers: Vec<Carrier>,
    /// The pattern's vertices that any seam joins.
    seams: Vec<[u32; 2]>,
}

/// An element's share of the relative error: what a sharp point at each of its corners causes, and then the rest.
pub(crate) type Indicator = DVec4;

impl Mesh {
    pub fn elements(&self) -> usize {
        self.elements.surface.triangles.len()
    }

    /// Whether a vertex is the middle of an element's side.
    pub fn is_middle(&self, vertex: u32) -> bool {
        vertex as usize >= self.elements.carriers.len()
    }
}

impl Sheet {
    /// Whether its scene leaves its mesh to the program, and loads it.
    pub(super) fn may_adapt(&self, scene: &Scene) -> bool {
        let is_wanted = |table: &crate::scene::Sheet| {
            table.is_adaptive()
                && (table.accuracy.is_some() || self.surface.triangles.len() <= MOST_TRIANGLES)
        };
        scene.sheet.as_ref().is_some_and(is_wanted)
            && self.given.orders.is_empty()
            && scene.plans().iter().any(|plan| plan.analysis.is_loaded())
    }

    /// Whether a fold shuts it, so that its layers are kept in order by the faces of its pattern.
    fn shuts(&self, scene: &Scene) -> bool {
        let farthest = self.surface.creases().map(|edge| match edge.role.assignment {
            Assignment::Unassigned => 180.0,
            _ => edge.role.full_angle().to_degrees().abs(),
        });
        let farthest = farthest.fold(0.0, f64::max);
        scene.plans().iter().any(|plan| {
            let Analysis::Fold(fold) = plan.analysis else { return false };
            let keyframes =
                plan.creases.iter().flat_map(|own| &own.table.amount).flat_map(|own| own.keyframes(1.0));
            let most = keyframes.map(|own| own.value).chain(fold.amount).map(f64::abs).reduce(f64::max);
            most.unwrap_or(1.0) * farthest > SHUT
        })
    }

    /// With its materials; and on its first mesh, if that is left to the program and it is not only shown.
    pub fn meshed(mut self, scene: &Scene, is_shown: bool) -> Result<Self, Fault> {
        (!is_shown).then(|| self.check_creases(scene)).transpose()?;
        if is_shown || !self.may_adapt(scene) || self.shuts(scene) {
            return self.choose_stock(scene).map(|()| self);
        }
        if scene.contact != Some(false) {
            self.surface.part_lips(self.thickness / 4.0);
        }
        let seams = scene.plans().into_iter().filter_map(|plan| match plan.analysis {
            Analysis::Close(seams, _) => Some(seams),
            _ => None,
        });
        let seams = seams.flatten().map(|own| self.pairs(&own.table).map_err(|fault| fault.under(&own.key)));
        let seams = seams.collect::<Result<Vec<_>, _>>()?.concat();
        let (mut elements, size) = (Refinement::from(self.surface.clone()), self.bounds().diagonal());
        loop {
            let sides = Vec::from_iter(
                (0..elements.surface.triangles.len()).map(|i| longest_side(&elements.surface, i)),
            );
            let longest = sides.iter().copied().fold(0.0, f64::max);
            if longest <= FIRST * size && sides.len() >= FEWEST {
                break;
            }
            elements = elements.bisected(|i| sides[i] > (FIRST * size).min(0.8 * longest), &seams).0;
        }
        self.coarse = Some(self.surface.clone());
        self.on(elements, seams, scene)
    }

    fn on(mut self, elements: Refinement, seams: Vec<[u32; 2]>, scene: &Scene) -> Result<Self, Fault> {
        let Refinement { surface, carriers } = elements.refined();
        (self.surface, self.mesh) = (surface, Some(Arc::new(Mesh { elements, carriers, seams })));
        self.count_vertices();
        self.choose_stock(scene).map(|()| self)
    }

    /// On the pattern's own triangles again.
    pub fn unmeshed(&self, scene: &Scene) -> Result<Self, Fault> {
        let mut own = Self { mesh: None, ..self.clone() };
        own.coarse.take().into_iter().for_each(|coarse| own.surface = coarse);
        own.count_vertices();
        own.choose_stock(scene).map(|()| own)
    }

    /// On a mesh that should leave a `share` of the error, with at least and at most some `counts` of elements. None if
    /// the error is where they are as small as the sheet is thick, since no theory of plates holds below that.
    pub fn finer(
        &self,
        scene: &Scene,
        errors: &[Indicator],
        share: f64,
        counts: [usize; 2],
    ) -> Result<Option<Self>, Fault> {
        let Some(mesh) = &self.mesh else { return Ok(None) };
        let stock = self.stock.as_ref();
        let first = |(i, (error, corners)): (usize, (&Indicator, &[u32; 3]))| Forecast {
            smooth: error.w,
            sharp: error.truncate(),
            corners: *corners,
            side: longest_side(&mesh.elements.surface, i),
            thickness: stock.map_or(self.thickness, |stock| stock.material(4 * i).thickness),
        };
        let mut elements = mesh.elements.clone();
        let mut forecasts =
            Vec::from_iter(errors.iter().zip(&elements.surface.triangles).enumerate().map(first));
        let total = |forecasts: &[Forecast]| forecasts.iter().map(Forecast::error).sum::<f64>();
        let wanted = share * total(&forecasts);
        while forecasts.len() < counts[0] || (total(&forecasts) > wanted && forecasts.len() < counts[1]) {
            let gain =
                |i: usize| forecasts[i].error() * f64::from(forecasts[i].side > 2.0 * forecasts[i].thickness);
            let mut gains = Vec::from_iter((0..forecasts.len()).map(gain));
            gains.sort_by(|a, b| b.total_cmp(a));
            if gains.iter().sum::<f64>() <= 0.1 * total(&forecasts) {
                break;
            }
            // Each that is halved takes about two others with it.
            let last = (counts[1].saturating_sub(forecasts.len()) / 3).min(gains.len() - 1);
            let least = (MARKED * gains[0]).max(0.999 * gains[last]);
            let (finer, parents) = elements.bisected(|i| gain(i) >= least, &mesh.seams);
            let mut parts = Vec::with_capacity(parents.len());
            for alike in parents.chunk_by(|a, b| a == b) {
                forecasts[alike[0] as usize].add_parts(alike.len(), &finer.surface, &mut parts);
            }
            (forecasts, elements) = (parts, finer);
        }
        (forecasts.len() > mesh.elements())
            .then(|| self.clone().on(elements, mesh.seams.clone(), scene))
            .transpose()
    }

    /// The corners of the scene's own vertex, edge or face that some vertices lie on together.
    pub fn carrier(&self, vertices: &[u32]) -> Carrier {
        let own = |&vertex: &u32| {
            self.mesh.as_ref().map_or(Carrier([vertex; 3]), |mesh| mesh.carriers[vertex as usize])
        };
        vertices.iter().map(own).reduce(Carrier::between).unwrap_or(Carrier([0; 3]))
    }

    /// The ends of the scene's own edge that a crease is part of.
    pub fn named_edge(&self, ends: [u32; 2]) -> [u32; 2] {
        self.carrier(&ends).edge().unwrap_or(ends)
    }

    /// Some of its triangles, as the surface that they stand for.
    pub fn weighted(&self, chosen: &[usize]) -> Vec<Weighted> {
        let (triangles, is_curved) = (&self.surface.triangles, self.mesh.is_some());
        let whole = |&&first: &&usize| is_curved && first % 4 == 0;
        let elements = chosen
            .iter()
            .filter(whole)
            .map(|&first| ([0, 1, 2].map(|i| triangles[first + i][0]), -1.0 / 3.0));
        chosen
            .iter()
            .map(|&i| (triangles[i], if is_curved { 4.0 / 3.0 } else { 1.0 }))
            .chain(elements)
            .collect()
    }
}

/// The error that is expected of a triangle.
#[derive(Clone, Copy)]
struct Forecast {
    smooth: f64,
    /// What sharp points cause, and the vertices at which those are.
    sharp: DVec3,
    corners: [u32; 3],
    /// Its longest side and its thickness.
    side: f64,
    thickness: f64,
}

impl Forecast {
    fn error(&self) -> f64 {
        self.smooth + self.sharp.element_sum()
    }

    /// Adds those of its parts, which are the next `count` triangles of a surface.
    fn add_parts(self, count: usize, surface: &Surface, all: &mut Vec<Self>) {
        let parts = all.len()..all.len() + count;
        let has = |part: usize| {
            DVec3::from(self.corners.map(|corner| f64::from(surface.triangles[part].contains(&corner))))
        };
        let (residuals, sharing) = (
            self.sharp / sharpness(self.side, self.thickness),
            parts.clone().map(has).sum::<DVec3>().max(DVec3::ONE),
        );
        let smooth = self.smooth * SMOOTH.powf((count as f64).log2());
        all.extend(parts.map(|part| {
            let side = longest_side(surface, part);
            let sharp = residuals * has(part) / sharing * sharpness(side, self.thickness);
            Self { smooth: smooth + BESIDE * residuals.dot(1.0 - has(part)), sharp, side, ..self }
        }));
    }
}

pub(super) fn longest_side(surface: &Surface, triangle: usize) -> f64 {
    let lengths =
        surface.triangle_edges[triangle].map(|edge| surface.edges[edge as usize].length(&surface.positions));
    lengths.into_iter().fold(0.0, f64::max)
}
