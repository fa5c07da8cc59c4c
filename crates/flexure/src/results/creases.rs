//! A sheet's creases as its scene has them, however many pieces the program's mesh cuts each into.

use std::borrow::Cow;
use std::io;

use flexure_geometry::{Assignment, Edge, Surface};
use glam::DVec3;
use rayon::prelude::*;

use super::Results;
use crate::error::Error;
use crate::simulation::Snapshot;

/// A crease that is within this many degrees of shut may be just past that, and is given the sign of its own kind.
const SHUT: f64 = 3.0;

impl Results {
    /// The ends of each of a sheet's creases.
    pub fn creases(&self) -> Vec<[u32; 2]> {
        let surface = self.model.sheet().map(|sheet| sheet.named_surface());
        surface.iter().flat_map(|surface| surface.creases()).map(|edge| edge.ends).collect()
    }

    /// The mean angle of each of those in one frame, in degrees.
    pub fn fold_angles(&self, frame: usize) -> Result<Vec<f64>, Error> {
        self.checked(frame, Self::fold_angles_at)
    }

    pub(crate) fn fold_angles_at(&self, frame: usize) -> io::Result<Vec<f64>> {
        let snapshot = self.snapshot_at(frame)?;
        let mut angles = self.angles_at(&snapshot.sheet);
        angles
            .iter_mut()
            .zip(&snapshot.crease_slopes)
            .for_each(|(angle, slope)| *angle += slope.to_degrees());
        Ok(self.by_crease(angles))
    }

    /// The mean moment in each, in N·m for each metre, if the snapshot has stresses.
    pub fn crease_moments(&self, snapshot: Snapshot) -> Vec<f64> {
        self.by_crease(snapshot.crease_moments)
    }

    /// Each one's target in the last frame, in degrees; NaN for a free hinge. For a flat pattern that was only read,
    /// those of its full fold.
    pub fn target_angles(&self) -> Vec<f64> {
        let Some(surface) = self.sheet() else { return Vec::new() };
        let full = |edge: &Edge| {
            if edge.role.assignment.sign() == 0.0 { f64::NAN } else { edge.role.full_angle().to_degrees() }
        };
        match &self.targets {
            Some(targets) => self.by_crease(targets.clone()),
            None if self.steps.is_empty() && surface.front().is_some() => {
                surface.creases().map(full).collect()
            }
            // Springs pull each crease back to the angle that it starts at.
            None => self.angles_at(&surface.positions),
        }
    }

    /// Takes a value for each piece to their mean along each crease.
    fn by_crease(&self, of_pieces: Vec<f64>) -> Vec<f64> {
        let Some(sheet) = self.model.sheet().filter(|sheet| sheet.mesh.is_some()) else { return of_pieces };
        let creases = self.creases();
        let mut sums = vec![[0.0; 2]; creases.len()];
        for (piece, value) in sheet.surface.creases().zip(of_pieces) {
            let length = piece.length(&sheet.surface.positions);
            let own = creases.binary_search(&sheet.named_edge(piece.ends));
            own.into_iter()
                .for_each(|own| sums[own] = [sums[own][0] + value * length, sums[own][1] + length]);
        }
        sums.into_iter().map(|[sum, length]| sum / length).collect()
    }

    /// The sheet, whose free hinges are mountains and valleys if a fold gave them a target.
    pub(crate) fn directed(&self) -> Option<Cow<'_, Surface>> {
        let surface = self.sheet()?;
        let creases = surface.edges.iter().enumerate().filter(|(_, edge)| edge.role.assignment.is_crease());
        let mut directed = Cow::Borrowed(surface);
        for ((edge, own), &target) in creases.zip(self.targets.iter().flatten()) {
            if own.role.assignment == Assignment::Unassigned && target.abs() > 0.0 {
                directed.to_mut().edges[edge].role.assignment = Assignment::of_angle(target, 0.0);
            }
        }
        Some(directed)
    }

    /// Between the two triangles of each piece.
    fn angles_at(&self, positions: &[DVec3]) -> Vec<f64> {
        let surface = self.directed();
        let creases: Vec<_> = surface.iter().flat_map(|surface| surface.creases()).collect();
        creases.par_iter().with_min_len(4096).map(|edge| degrees(edge, positions)).collect()
    }
}

/// An edge's fold angle, from −180° to 180° or just past those.
pub(crate) fn degrees(edge: &Edge, positions: &[DVec3]) -> f64 {
    edge.fold_angle_near(positions, SHUT.to_radians() * edge.role.assignment.sign()).to_degrees()
}
