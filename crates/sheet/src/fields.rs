//! Where a state keeps a sheet's own numbers, and what they say of its creases.

use flexure_solver::{Parameter, Parameters, State};
use glam::{BVec3, DQuat, DVec3};

use crate::softening::Softening;
use crate::torsion::Torsion;

/// The parameters and the history of a sheet's energies.
#[derive(Clone, Debug)]
pub struct Fields {
    /// Those of its joints.
    pub torsion: Torsion,
    /// The edge of each wall after the first, and the wall as it starts.
    pub(crate) clamps: Vec<(u32, DVec3)>,
    pub(crate) softening: Parameter<Softening>,
    /// The firmness at which no triangle is softer than its material.
    pub(crate) real_firmness: f64,
    /// The edges that are creases with a spring.
    pub(crate) creases: Vec<u32>,
    /// The elements that supports keep flat.
    pub(crate) held_flat: Vec<bool>,
    /// The axes that they hold of each vertex.
    pub(crate) held: Vec<BVec3>,
}

/// Each crease's angle and target in one state, in radians.
pub(crate) struct Creases(Vec<[f64; 2]>);

impl Fields {
    /// Turns the wall of each clamped edge from its start, if `turn` gives a rotation for it.
    pub fn turn_walls(&self, parameters: &mut Parameters, turn: impl Fn(usize) -> Option<DQuat>) {
        for (wall, &(edge, start)) in parameters[self.torsion.walls][1..].iter_mut().zip(&self.clamps) {
            *wall = turn(edge as usize).map_or(*wall, |turn| turn * start);
        }
    }

    pub(crate) fn creases(&self, state: &State) -> Creases {
        let (angles, targets) =
            (&state.history[self.torsion.angles], &state.parameters[self.torsion.targets]);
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
