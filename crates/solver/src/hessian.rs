//! The objective's Hessian, and solving with it.

use glam::{DMat3, DVec3};

use crate::block::{Block, add};
use crate::energy::Tangent;
use crate::objective::Objective;
use crate::rigid::Hold;
use crate::sparse::{Cholesky, Linked, Matrix, Precision};
use crate::system::{System, TooLarge};

/// An approximation to the objective's Hessian that can be solved with.
pub(crate) trait Preconditioner {
    /// `out` −= A⁻¹ `gradient`.
    fn descend(&mut self, gradient: &[Block], out: &mut [Block]);
}

pub(crate) struct Hessian {
    pub matrix: Matrix<DMat3>,
    pub factor: Factor,
    pub factorisations: usize,
}

/// Solves with a matrix, and leaves out the rigid motions that are held at zero.
pub(crate) struct Factor {
    pub cholesky: Linked,
    pub hold: Hold,
}

impl Hessian {
    pub fn new(system: &System, precision: Precision) -> Result<Self, TooLarge> {
        let factor = Factor {
            cholesky: Linked::new(&system.pattern, &system.tree, precision)?,
            hold: Hold::default(),
        };
        Ok(Self { matrix: Matrix::new(&system.pattern), factor, factorisations: 0 })
    }

    /// Assembles and factorises it, with `damping` times the masses. Returns false if it is not positive definite.
    pub fn update(&mut self, objective: &Objective, damping: f64, x: &[Block], tangent: Tangent) -> bool {
        objective.assemble_hessian(damping, x, tangent, &mut self.matrix);
        self.factorise(&objective.system, false).is_some()
    }

    /// Factorises `matrix` as it stands, as [`Cholesky::factorise`] does.
    pub fn factorise(&mut self, system: &System, indefinite: bool) -> Option<usize> {
        self.factorisations += 1;
        self.factor.cholesky.factorise(&system.pattern, &self.matrix, indefinite)
    }
}

impl Preconditioner for Factor {
    fn descend(&mut self, gradient: &[Block], out: &mut [Block]) {
        let (out, axes) = (&mut out[..gradient.len()], DVec3::ONE.into());
        if self.hold.is_empty() {
            return self.cholesky.subtract_solution(gradient, axes, out);
        }
        let (mut forces, mut step) = (gradient.to_vec(), vec![Block::ZERO; out.len()]);
        self.hold.relieve(&mut forces);
        self.cholesky.subtract_solution(&forces, axes, &mut step);
        self.hold.project(&mut step);
        add(out, &step, 1.0);
    }
}
