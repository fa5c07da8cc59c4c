//! Folding a flat pattern's mountains and valleys with rigid panels.
//!
//! Each has the unknown y = ln tan(|ρ|/2), which keeps it on its own side, and which grows alike on all the creases of a
//! vertex of four that folds flat. The mean of y is held, or the loops would close by lying flat. Deciding whether a
//! motion exists is NP-hard (Akitaya and others 2020), so this is a search: one that it finds is real.

use std::f64::consts::PI;

use flexure_contact::Crossings;
use flexure_geometry::{Assignment, Role};
use glam::DVec3;

use super::{Linkage, dot};
use crate::frames::steady;

/// The way from flat to shut is cut into this many steps, and the search is made at this one.
const STEPS: u32 = 24;
const SEARCHED: u32 = 6;
const MOST_ITERATIONS: usize = 40;
/// A loop is closed if it is off by this share of the square of its largest angle, which covers a drawing's rounding.
const CLOSED: f64 = 3e-4;
/// A crease stays flat if it turns by less than this share of the largest angle in one of its loops, and has shut
/// within this many radians of that.
const STILL: f64 = 3e-3;

impl Linkage<'_> {
    fn roles(&self) -> impl Iterator<Item = Role> + use<'_> {
        self.graph.creases.iter().map(|crease| self.surface.edges[crease.edge].role)
    }

    /// Moves each crease's unknown. That of a free hinge is its angle, over the usual one.
    fn moved(&self, angles: &[f64], usual: f64, steps: impl Iterator<Item = f64>) -> Vec<f64> {
        let moved = |((role, angle), step): ((Role, &f64), f64)| match role.assignment {
            Assignment::Unassigned => angle + usual * step,
            _ => 2.0 * ((angle / 2.0).tan() * step.exp()).atan(),
        };
        self.roles().zip(angles).zip(steps).map(moved).collect()
    }

    /// Angles near some others that close all loops, and are as far folded as a step on the way asks.
    fn closed(&mut self, start: &[f64], step: u32) -> Option<Vec<f64>> {
        let usual = PI * f64::from(step) / f64::from(STEPS);
        let counted = Vec::from_iter(self.roles().map(|role| f64::from(role.full_angle() != 0.0)));
        let opening = |angle: f64| (angle.abs() / 2.0).tan().ln();
        let openings = start.iter().zip(&counted).filter(|own| *own.1 > 0.0).map(|own| opening(*own.0));
        let rise = opening(usual) - openings.sum::<f64>() / counted.iter().sum::<f64>();
        let mut angles = self.moved(start, usual, counted.iter().map(|own| own * rise));

        let size = |residuals: &[DVec3]| residuals.iter().map(|own| own.length_squared()).sum::<f64>();
        let (mut residuals, mut columns) = self.closure(&angles);
        for _ in 0..MOST_ITERATIONS {
            let before = size(&residuals);
            if before < 1e-20 {
                break;
            }
            for ((column, role), angle) in columns.iter_mut().zip(self.roles()).zip(&angles) {
                let rate = if role.assignment == Assignment::Unassigned { usual } else { angle.sin() };
                *column = column.map(|own| own * rate);
            }
            // A step of Levenberg and Marquardt's, and as much of the freest motion as keeps the mean.
            self.factorise(&columns, (0.01 * before / self.blocks as f64).max(1e-11))?;
            let (closing, mut freest) = (self.least_turns(&columns, &residuals), counted.clone());
            self.project(&columns, &mut freest);
            let share = dot(&counted, &closing) / dot(&counted, &freest);
            let steps =
                Vec::from_iter(closing.iter().zip(freest).map(|(closing, freest)| share * freest - closing));
            let longest = steps.iter().fold(1.0, |most, own| own.abs().max(most));
            let better = (0..6).find_map(|halvings| {
                let trial = self.moved(
                    &angles,
                    usual,
                    steps.iter().map(|own| own / longest * 0.5_f64.powi(halvings)),
                );
                Some((self.closure(&trial), trial)).filter(|((own, _), _)| size(own) < 0.98 * before)
            });
            let Some(better) = better else { break };
            ((residuals, columns), angles) = better;
        }
        let holds = self.closures.iter().all(|closure| {
            let all = closure.crossings.iter().map(|own| (angles[own.crease].abs(), counted[own.crease]));
            let largest = all.clone().fold(0.0, |most, own| own.0.max(most));
            let rows = &residuals[closure.block..][..1 + usize::from(closure.is_rim)];
            size(rows).sqrt() <= CLOSED * largest * largest
                && all.filter(|own| own.1 > 0.0).all(|own| (STILL * largest..PI - STILL).contains(&own.0))
        });
        holds.then_some(angles)
    }

    /// Some angles part of the way along a rigid motion in which every mountain and valley of a flat pattern folds.
    fn search(&mut self) -> Option<Vec<f64>> {
        let start = Vec::from_iter(self.roles().map(|role| role.full_angle().clamp(-0.9 * PI, 0.9 * PI)));
        self.closed(&start, SEARCHED)
    }

    /// Whether such a motion is found. Gives `None` unless it is a flat pattern with mountains or valleys.
    pub fn folds_rigidly(&mut self) -> Option<bool> {
        (self.surface.front().is_some() && self.roles().any(|role| role.full_angle() != 0.0))
            .then(|| self.search().is_some())
    }

    /// Its vertices at each step of that motion after it lies flat, for as long as it goes on and crosses nothing.
    pub fn motion(&mut self) -> Vec<Vec<DVec3>> {
        let Some(found) = self.search() else { return Vec::new() };
        let mut follow = |steps: &mut dyn Iterator<Item = u32>| {
            Vec::from_iter(steps.scan(found.clone(), |angles, step| {
                self.closed(angles, step).inspect(|own| angles.clone_from(own))
            }))
        };
        let (back, on) = (follow(&mut (1..SEARCHED).rev()), follow(&mut (SEARCHED..STEPS)));
        let mut crossings = Crossings::new(&self.surface.positions, &self.surface.triangles);
        let frames = back
            .iter()
            .rev()
            .chain(&on)
            .map(|angles| self.positions(angles))
            .take_while(|own| !crossings.any(own));
        let mut frames = Vec::from_iter([self.surface.positions.clone()].into_iter().chain(frames));
        steady(&mut frames);
        frames.split_off(1)
    }
}
