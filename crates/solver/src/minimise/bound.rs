//! The constant matrix that the local-global method and L-BFGS solve with.

use glam::DVec3;

use crate::block::Block;
use crate::hessian::Preconditioner;
use crate::sparse::{Cholesky, Cost, Matrix, Precision, cholesky};
use crate::system::{System, TooLarge};

/// M / h² + the energies' constant bound. One factor serves all axes that are held alike.
pub(super) struct Bound {
    matrix: Matrix<f64>,
    /// Each factor, an axis that it serves, and the mask of all of those.
    factors: Vec<(Box<dyn Cholesky<f64>>, usize, Block)>,
    /// The 1 / h² that the factors are for.
    inertia: f64,
}

impl Bound {
    /// The largest ratio of a block's stiffness to its inertia, which is about the condition number.
    pub fn stiffness_ratio(system: &System, inertia: f64) -> f64 {
        let mut matrix = Matrix::new(&system.pattern);
        system.assemble_bound(inertia, 0, &mut matrix);
        let diagonal = |block: usize| matrix.values[system.pattern.slots(block..block + 1).start];
        system.masses[..system.free()]
            .iter()
            .enumerate()
            .map(|(block, mass)| diagonal(block) / (inertia * mass))
            .fold(1.0, f64::max)
    }

    pub fn new(system: &System, inertia: f64, precision: Precision) -> Result<Self, TooLarge> {
        let alike = |a: usize, b: usize| system.free_axes.iter().flatten().all(|axes| axes.0[a] == axes.0[b]);
        let mut factors = Vec::new();
        for axis in (0..3).filter(|&axis| !(0..axis).any(|earlier| alike(earlier, axis))) {
            let mask = DVec3::from_array([0, 1, 2].map(|other| f64::from(alike(axis, other))));
            factors.push((cholesky(&system.pattern, &system.tree, precision)?, axis, mask.into()));
        }
        let mut bound = Self { matrix: Matrix::new(&system.pattern), factors, inertia: f64::NAN };
        bound.update(system, inertia);
        Ok(bound)
    }

    pub fn cost(&self) -> Cost {
        self.factors[0].0.cost()
    }

    /// Factorises again if the step's length has changed. Returns false if the inertia is lost in
    /// the rounding of the stiffness.
    pub fn update(&mut self, system: &System, inertia: f64) -> bool {
        if inertia != self.inertia {
            let definite = self.factors.iter_mut().all(|(factor, axis, _)| {
                system.assemble_bound(inertia, *axis, &mut self.matrix);
                factor.factorise(&system.pattern, &self.matrix, false).is_some()
            });
            self.inertia = if definite { inertia } else { f64::NAN };
        }
        inertia == self.inertia
    }
}

impl Preconditioner for Bound {
    fn descend(&mut self, gradient: &[Block], out: &mut [Block]) {
        for (factor, _, axes) in &mut self.factors {
            factor.subtract_solution(gradient, *axes, &mut out[..gradient.len()]);
        }
    }
}
