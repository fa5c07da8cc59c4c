//! The objective's Hessian, and solving with it.

use glam::{DMat3, DVec3};

use crate::block::{Block, add, dot};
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
    /// If the matrix is K + c g gᵀ: z = −K⁻¹ g, and c / (1 + c g · K⁻¹ g) (Sherman and Morrison 1950).
    dense: Option<(Vec<Block>, f64)>,
}

impl Hessian {
    pub fn new(system: &System, precision: Precision) -> Result<Self, TooLarge> {
        let factor = Factor {
            cholesky: Linked::new(&system.pattern, &system.tree, precision)?,
            hold: Hold::default(),
            dense: None,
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
        let Self { matrix, factor, .. } = self;
        factor.dense = None;
        let negative =
            factor.cholesky.factorise(&system.pattern, matrix, indefinite || matrix.dense.is_some())?;
        let Some((stiffness, rate)) = &matrix.dense else { return Some(negative) };
        let mut response = vec![Block::ZERO; rate.len()];
        factor.solve(rate, &mut response);
        // The term can make one negative eigenvalue positive, and this is the ratio of the determinants.
        let ratio = 1.0 - stiffness * dot(rate, &response);
        factor.dense = Some((response, stiffness / ratio));
        negative.checked_sub(usize::from(ratio < 0.0)).filter(|&negative| indefinite || negative == 0)
    }
}

impl Factor {
    /// `out` −= the matrix's inverse times `forces`.
    fn solve(&mut self, forces: &[Block], out: &mut [Block]) {
        self.cholesky.subtract_solution(forces, DVec3::ONE.into(), out);
        self.dense.iter().for_each(|(response, weight)| add(out, response, weight * dot(response, forces)));
    }
}

impl Preconditioner for Factor {
    fn descend(&mut self, gradient: &[Block], out: &mut [Block]) {
        let out = &mut out[..gradient.len()];
        if self.hold.is_empty() {
            return self.solve(gradient, out);
        }
        let (mut forces, mut step) = (gradient.to_vec(), vec![Block::ZERO; out.len()]);
        self.hold.relieve(&mut forces);
        self.solve(&forces, &mut step);
        self.hold.project(&mut step);
        add(out, &step, 1.0);
    }
}
