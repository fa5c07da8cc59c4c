//! The record of a step.

use serde::{Deserialize, Serialize};

/// The state after a step, and what the step took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Steps so far; 0 is the start.
    pub step: usize,
    /// In seconds. A fold or a loading lasts for 1, or until its last keyframe.
    pub time: f64,
    /// Of the moving masses, in joules.
    pub kinetic_energy: f64,
    /// In the sheet or the beams, in joules. NaN in a fold that finds only a shape.
    pub elastic_energy: f64,
    /// The potential of gravity, from zero at the start, in joules.
    pub gravity_energy: f64,
    /// The sum of those three. Damping, loads and moving supports change it.
    pub total_energy: f64,
    /// The farthest vertex's distance from the converged step, over the bounding-box diagonal. It is
    /// an upper estimate until it is [measured](crate::Simulation::measure).
    pub error: f64,
    /// Once measured, the share of the objective's fall to its minimum that the solve left undone.
    pub relative_error: Option<f64>,
    /// Linear solves.
    pub iterations: usize,
    /// Factorisations of the Hessian.
    pub factorisations: usize,
    /// The pieces that the step was cut into.
    pub substeps: usize,
    /// Of what drives a static loading or a curve, since that began, in metres: its first support or obstacle
    /// that moves, or else its first cord that is pulled, or else its last load. Without a force, the largest move.
    pub displacement: Option<f64>,
    /// The force that goes with it, in newtons, unless a turn, a volume or a pressure drives it.
    pub force: Option<f64>,
    /// With those, whether the state is stable with the supports holding as they do; if that was checked.
    pub stable: Option<bool>,
    /// Pairs of a point and a face, or of two edges, that touch.
    pub touches: usize,
    /// In pascals: that in the cavity, or the one that drives it.
    pub pressure: Option<f64>,
    /// Whether it snapped in this step, with no equilibrium between the last state and this one.
    pub jumped: bool,
    /// What the integrator itself has taken from the total so far, in joules.
    pub lost_energy: f64,
    /// In degrees, if a support that turns is what drives it.
    pub angle: Option<f64>,
    /// That support's couple about the same axis, in newton metres.
    pub torque: Option<f64>,
    /// Of the cavity, in m³.
    pub volume: Option<f64>,
    /// What creases have taken by yielding so far, in joules.
    pub plastic_work: f64,
}

/// What a loading is plotted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Against displacement.
    Force,
    /// Against angle.
    Torque,
    /// A cavity's pressure, against its volume.
    Volume,
    /// Against the largest move.
    Pressure,
}

impl Measure {
    /// The labels of its two axes, and what takes a [point](Step::point)'s first number to that unit.
    pub fn axes(self) -> ([&'static str; 2], f64) {
        match self {
            Self::Force => (["Displacement, mm", "Force, N"], 1e3),
            Self::Torque => (["Angle, °", "Torque, N·m"], 1.0),
            Self::Volume => (["Volume, ml", "Pressure, Pa"], 1e6),
            Self::Pressure => (["Largest move, mm", "Pressure, Pa"], 1e3),
        }
    }
}

impl Step {
    /// If it is on the curve of a loading: what that measures, how far it has gone, and the load.
    pub fn point(&self) -> Option<(Measure, [f64; 2])> {
        let displacement = self.displacement?;
        Some(match (self.force, self.angle.zip(self.torque), self.volume) {
            (Some(force), ..) => (Measure::Force, [displacement, force]),
            (_, Some((angle, torque)), _) => (Measure::Torque, [angle, torque]),
            (.., Some(volume)) => (Measure::Volume, [volume, self.pressure?]),
            _ => (Measure::Pressure, [displacement, self.pressure?]),
        })
    }

    pub(crate) fn load(&self) -> Option<f64> {
        self.point().map(|(_, [_, load])| load)
    }
}
