//! Where a state keeps a sheet's own numbers, and what they say of its creases.

use flexure_solver::{Memory, Parameter, State};

use crate::guide::Guide;
use crate::membrane::Softening;

/// The parameters and the history of a sheet's energies.
#[derive(Clone, Debug)]
pub struct Fields {
    /// The angle at which each edge is at rest, in radians.
    pub targets: Parameter<f64>,
    /// The angle that each edge with a spring has, which counts whole turns.
    pub angles: Memory<f64>,
    pub(crate) guide: Parameter<Guide>,
    pub(crate) softening: Parameter<Softening>,
    /// The firmness at which no triangle is softer than its material.
    pub(crate) real_firmness: f64,
    /// The edges that are creases with a spring.
    pub(crate) creases: Vec<u32>,
}

/// Each crease's angle and target in one state, in radians.
pub(crate) struct Creases(Vec<[f64; 2]>);

impl Fields {
    pub(crate) fn creases(&self, state: &State) -> Creases {
        let (angles, targets) = (&state.history[self.angles], &state.parameters[self.targets]);
        Creases(self.creases.iter().map(|&edge| [angles[edge as usize], targets[edge as usize]]).collect())
    }
}

impl Creases {
    /// A sheet with more than this share of its creases reversed is on a wrong branch.
    const MOST_REVERSED: f64 = 0.02;

    /// The most that any is off its target.
    pub fn farthest_off(&self) -> f64 {
        self.0.iter().map(|[angle, target]| (target - angle).abs()).fold(0.0, f64::max)
    }

    /// The largest target.
    pub fn farthest(&self) -> f64 {
        self.0.iter().map(|[_, target]| target.abs()).fold(0.0, f64::max)
    }

    /// Σ angle × target / Σ target².
    pub fn progress(&self) -> f64 {
        self.0.iter().map(|[angle, target]| angle * target).sum::<f64>()
            / self.0.iter().map(|[_, target]| target * target).sum::<f64>()
    }

    /// Whether too many are folded against their targets.
    pub fn are_astray(&self) -> bool {
        let products = self.0.iter().map(|[angle, target]| angle * target).filter(|&product| product != 0.0);
        products.clone().filter(|&product| product < 0.0).count() as f64
            > Self::MOST_REVERSED * products.count() as f64
    }
}
