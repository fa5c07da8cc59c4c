//! Natural modes and buckling.
//!
//! Both are the largest θ of B v = θ K v, with K the stiffness: B is the mass for modes, and the loss of
//! stiffness under load for buckling. A basis grows by the residuals of its best vectors. Starting from
//! several vectors at once finds the equal pairs that a round section has.

use glam::{DMat3, DVec3};
use nalgebra::DMatrix;

use crate::block::{Block, add, dot};
use crate::energy::{Stress, Tangent};
use crate::sparse::{Cholesky, Linked, Matrix, Precision};
use crate::system::{Kind, System, TooLarge};
use crate::view::View;

/// Of a vector's residual; its eigenvalue's error is about the square of this.
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 300;

/// A way in which a system vibrates or buckles.
#[derive(Clone, Debug)]
pub struct Mode {
    /// The square of the angular frequency, or the multiple of the load.
    pub value: f64,
    /// Each block's motion, in the caller's order. The largest is one model size, or one radian.
    pub shape: Vec<DVec3>,
}

/// Why no modes were found.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SpectrumError {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(
        "the stiffness is singular to working precision; check that sections and lengths are in one unit"
    )]
    Singular,
    #[error(
        "the eigenvalues did not converge; some parts may be so much stiffer than others that rounding swamps them"
    )]
    Unconverged,
}

type Vector = Vec<Block>;

impl View<'_> {
    /// The lowest `count` modes about this state, or as many as there are. `shift`, as in
    /// [`Settling`](crate::Settling), must be positive if the system can move freely; each such motion
    /// is a mode of about zero. A point or a turn that no energy gives a mass has its block's.
    pub fn modes(&self, count: usize, shift: f64) -> Result<Vec<Mode>, SpectrumError> {
        let system = self.system;
        let (mut mass, mut stiffness) = (Matrix::new(&system.pattern), Matrix::new(&system.pattern));
        system.assemble(0.0, &mut mass, |energy, part, columns| energy.add_mass(part, columns));
        for block in (0..system.free()).filter(|&block| system.kinds[block] != Kind::Slopes) {
            if mass.diagonal(&system.pattern, block) == DMat3::ZERO {
                mass.columns(&system.pattern)
                    .add_diagonal(block as u32, DMat3::IDENTITY * system.masses[block]);
            }
        }
        system.assemble_hessian(0.0, self.x, self.time, Tangent::EXACT, &mut stiffness);
        stiffness.values.iter_mut().zip(&mass.values).for_each(|(k, m)| *k += *m * shift);
        let pairs = Pencil::new(system, stiffness, mass)?.largest(count)?;
        Ok(pairs.into_iter().map(|(theta, v)| system.mode(theta.recip() - shift, &v)).collect())
    }
}

impl System {
    /// The system as it starts.
    pub fn at_start(&self) -> View<'_> {
        View { system: self, x: &self.start, time: 0.0, elastic_energy: 0.0 }
    }

    /// The lowest `count` positive multiples of a load at which the start buckles, or as many as there
    /// are. `response` is each block's motion under that load, by linear theory.
    pub fn buckling(&self, count: usize, shift: f64, response: &[DVec3]) -> Result<Vec<Mode>, SpectrumError> {
        let mut loaded = self.start.clone();
        // Stress is linear in the motion, so this scale only keeps it clear of rounding.
        let reach =
            response.iter().zip(&self.places).map(|(v, &place)| v.length() * self.lever(place as usize));
        let scale = 1e-2 * self.size / reach.fold(f64::MIN_POSITIVE, f64::max);
        response
            .iter()
            .zip(&self.places)
            .for_each(|(&v, &place)| loaded[place as usize] += (v * scale).into());
        let stiffness = self.stiffness(shift, Tangent::EXACT);
        let mut loss = self.stiffness(
            shift,
            Tangent { stress: Some(Stress { from: &self.start, to: &loaded }), softening: 1.0 },
        );
        loss.values.iter_mut().zip(&stiffness.values).for_each(|(loaded, &k)| *loaded = k - *loaded);
        let pairs = Pencil::new(self, stiffness, loss)?.largest(count)?;
        Ok(pairs
            .into_iter()
            .filter(|pair| pair.0 > 1e-7)
            .map(|(theta, v)| self.mode(scale / theta, &v))
            .collect())
    }

    fn stiffness(&self, shift: f64, tangent: Tangent) -> Matrix<DMat3> {
        let mut matrix = Matrix::new(&self.pattern);
        self.assemble_hessian(shift, &self.start, 0.0, tangent, &mut matrix);
        matrix
    }

    /// Scaled so that its largest component is positive, which makes the sign repeatable.
    fn mode(&self, value: f64, vector: &[Block]) -> Mode {
        let components =
            vector.iter().enumerate().flat_map(|(i, block)| (block.vector() * self.lever(i)).to_array());
        let scale = self.size
            / components.fold(0.0, |most: f64, c| if c.abs() > 1.001 * most.abs() { c } else { most });
        let motion =
            |&place: &u32| vector.get(place as usize).map_or(DVec3::ZERO, |block| block.vector() * scale);
        Mode { value, shape: self.places.iter().map(motion).collect() }
    }
}

/// A vector with its images under K and B.
struct Direction([Vector; 3]);

struct Pencil<'a> {
    system: &'a System,
    matrices: [Matrix<DMat3>; 2],
    factor: Linked,
    /// Orthonormal under K.
    basis: Vec<Direction>,
}

impl<'a> Pencil<'a> {
    fn new(
        system: &'a System,
        stiffness: Matrix<DMat3>,
        other: Matrix<DMat3>,
    ) -> Result<Self, SpectrumError> {
        let mut factor = Linked::new(&system.pattern, &system.tree, Precision::Double)?;
        factor.factorise(&system.pattern, &stiffness, false).ok_or(SpectrumError::Singular)?;
        Ok(Self { system, matrices: [stiffness, other], factor, basis: Vec::new() })
    }

    fn times(&self, which: usize, vector: &[Block]) -> Vector {
        let mut product = vec![Block::ZERO; vector.len()];
        self.matrices[which].times(&self.system.pattern, vector, &mut product);
        self.system.clear_held(&mut product);
        product
    }

    fn solved(&mut self, forces: &[Block]) -> Vector {
        let mut solution = vec![Block::ZERO; forces.len()];
        self.factor.subtract_solution(forces, (-DVec3::ONE).into(), &mut solution);
        solution
    }

    /// Adds what is new in a vector to the basis, if anything is.
    fn extend(&mut self, mut vector: Vector) {
        let whole = dot(&vector, &self.times(0, &vector));
        for Direction([old, stiff, _]) in self.basis.iter().chain(&self.basis) {
            let overlap = dot(&vector, stiff);
            add(&mut vector, old, -overlap);
        }
        let mut stiff = self.times(0, &vector);
        let new = dot(&vector, &stiff);
        if new > 1e-16 * whole {
            vector.iter_mut().chain(&mut stiff).for_each(|block| *block = *block * new.sqrt().recip());
            let other = self.times(1, &vector);
            self.basis.push(Direction([vector, stiff, other]));
        }
    }

    /// The best `count` vectors within the basis, with their θ, the largest first.
    fn ritz(&self, count: usize) -> Vec<(f64, Direction)> {
        let (basis, n) = (&self.basis, self.basis.len());
        let lower = |i: usize, j: usize| if j <= i { dot(&basis[i].0[0], &basis[j].0[2]) } else { 0.0 };
        let eigen = DMatrix::from_fn(n, n, lower).symmetric_eigen();
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let combined = |k: usize, which: usize| {
            let mut sum = vec![Block::ZERO; self.system.free()];
            basis
                .iter()
                .zip(&eigen.eigenvectors.column(k))
                .for_each(|(old, &amount)| add(&mut sum, &old.0[which], amount));
            sum
        };
        let pair = |&k: &usize| (eigen.eigenvalues[k], Direction([0, 1, 2].map(|which| combined(k, which))));
        order[..count.min(n)].iter().map(pair).collect()
    }

    fn largest(mut self, count: usize) -> Result<Vec<(f64, Vector)>, SpectrumError> {
        let (free, kept) = (self.system.free(), count + 3);
        for seed in 0..kept {
            let noise: Vector =
                (0..free).map(|i| self.system.nudge(i + seed * self.system.places.len())).collect();
            let forces = self.times(1, &noise);
            let start = self.solved(&forces);
            self.extend(start);
        }
        for _ in 0..MOST_ROUNDS {
            if self.basis.is_empty() {
                return Ok(Vec::new());
            }
            let (best, mut steps, mut converged) = (self.ritz(2 * kept), Vec::new(), true);
            for (rank, (theta, Direction([_, stiff, other]))) in best.iter().enumerate().take(kept) {
                let mut residual = other.clone();
                add(&mut residual, stiff, -theta);
                let step = self.solved(&residual);
                // A vector that is far from any positive θ need not converge.
                if dot(&step, &residual).abs().sqrt()
                    > (TOLERANCE * theta.abs()).max(-theta / 10.0).max(1e-13 * best[0].0)
                {
                    converged &= rank >= count;
                    steps.push(step);
                }
            }
            if converged {
                return Ok(best
                    .into_iter()
                    .take(count)
                    .map(|(theta, Direction([vector, ..]))| (theta, vector))
                    .collect());
            }
            if self.basis.len() > 4 * kept {
                // The images are made anew, for rounding builds up in their sums and would stall the residuals.
                self.basis.clear();
                best.into_iter().for_each(|(_, Direction([vector, ..]))| self.extend(vector));
            }
            steps.into_iter().for_each(|step| self.extend(step));
        }
        Err(SpectrumError::Unconverged)
    }
}
