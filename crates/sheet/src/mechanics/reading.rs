//! What a sheet bears in a state.

use flexure_geometry::Surface;
use flexure_solver::{At, State, View};
use glam::DVec3;

use super::{Elements, Link, Mechanics};
use crate::{Fields, Stress};

/// What a sheet bears.
pub struct Reading {
    /// One for each triangle.
    pub stresses: Vec<Stress>,
    /// At each edge that has a spring, in N·m for each metre. It is positive where the edge is more of a valley
    /// than at rest.
    pub moments: Vec<f64>,
    /// The angle of each crease of quadratic elements, in radians, which their flat quarters only approach.
    pub angles: Vec<f64>,
    /// Each clamped edge, with the couple that its wall puts on the sheet.
    pub clamps: Vec<(usize, DVec3)>,
}

impl Reading {
    pub(super) fn new(surface: &Surface) -> Self {
        Self {
            stresses: Vec::new(),
            moments: vec![0.0; surface.edges.len()],
            angles: Vec::new(),
            clamps: Vec::new(),
        }
    }

    pub(super) fn add_joint(&mut self, joint: u32, moment: f64, couple: DVec3) {
        self.moments.get_mut(joint as usize).into_iter().for_each(|own| *own = moment);
        self.clamps.extend((couple != DVec3::ZERO).then_some((joint as usize, couple)));
    }
}

impl Mechanics {
    /// What it bears in a state of its energies.
    pub fn read(&self, surface: &Surface, fields: &Fields, view: View) -> Reading {
        let at = At { x: &view.blocks(), parameters: &view.state.parameters, history: &view.state.history };
        match &self.elements {
            Elements::Linear(own) => own.read(self, surface, fields, at),
            Elements::Quadratic(own) => own.read(self, surface, fields, at),
        }
    }

    /// The work that creases have taken by yielding, which the energy of a state includes, in joules.
    pub fn plastic_work(&self, surface: &Surface, fields: &Fields, state: &State) -> f64 {
        let Some(yielding) = fields.torsion.yielding else { return 0.0 };
        let work = |(i, link): (usize, Link)| {
            let length = match &self.elements {
                Elements::Linear(_) => self.flats[link.left.triangle].sides()[link.left.nth].length(),
                Elements::Quadratic(own) => own.half_length(link.left),
            };
            self.joints[i].crease.unwrap_or(0.0)
                * length
                * yielding.work(state.history[fields.torsion.sets][i].flow)
        };
        Link::all(surface).into_iter().enumerate().map(work).sum()
    }
}
