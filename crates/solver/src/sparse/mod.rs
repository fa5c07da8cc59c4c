//! A multifrontal Cholesky factorisation, shaped for many solves and no allocation.
//!
//! [`dissection`] orders the blocks and yields a binary tree of separators. [`fronts`] turns that
//! tree into dense fronts, [`factor`] assembles them, [`dense`] eliminates
//! them, and [`solve`] sweeps up and down the tree.
//! Subtrees are independent, which is where the threads come from.

mod dense;
mod dissection;
mod factor;
mod fronts;
mod graph;
mod lines;
mod linked;
mod matrix;
mod solve;

pub(crate) use dissection::{Tree, dissect};
pub(crate) use graph::Graph;
pub(crate) use linked::Linked;
pub use matrix::{Columns, Pattern, Slot};
pub(crate) use matrix::{Entry, Matrix};

use crate::block::Block;
use crate::system::TooLarge;
use fronts::Fronts;
use lines::{Lines, Real};

/// The floating-point type in which a factor is stored. Right-hand sides are always f64, so in an
/// iteration a single-precision factor slows convergence a little and does not move the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Precision {
    Single,
    Double,
}

/// What a factor costs, known before any number is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub bytes: u64,
    /// Vector multiply-adds, with data movement counted in the same unit.
    pub factor_work: f64,
    pub solve_work: f64,
}

/// The factor L of a symmetric matrix A = L S Lᵀ with entries `E`, S being signs.
pub(crate) trait Cholesky<E>: Send + Sync {
    fn cost(&self) -> Cost;

    /// Returns how many eigenvalues are negative. Gives `None` if the matrix is singular or, unless it
    /// may be `indefinite`, as soon as it shows that it is.
    fn factorise(&mut self, pattern: &Pattern, matrix: &Matrix<E>, indefinite: bool) -> Option<usize>;

    /// `out` −= A⁻¹ `rhs`, on the axes where `axes` is 1.
    fn subtract_solution(&mut self, rhs: &[Block], axes: Block, out: &mut [Block]);
}

/// Plans a factor. Its memory is reserved here, and touched only when it is first computed.
pub(crate) fn cholesky<E: Entry>(
    pattern: &Pattern,
    tree: &Tree,
    precision: Precision,
) -> Result<Box<dyn Cholesky<E>>, TooLarge> {
    Ok(match precision {
        Precision::Single => Box::new(Factor::<f32>::new(pattern, tree, E::WIDTH)?),
        Precision::Double => Box::new(Factor::<f64>::new(pattern, tree, E::WIDTH)?),
    })
}

struct Factor<T> {
    fronts: Fronts,
    values: Lines<T>,
    updates: Lines<T>,
    vectors: Lines<T>,
    /// Brings the largest diagonal entry to 1, so that no choice of units leaves the range of f32.
    scale: f64,
}

impl<T: Real> Factor<T> {
    fn new(pattern: &Pattern, tree: &Tree, width: usize) -> Result<Self, TooLarge> {
        let fronts = Fronts::new(pattern, tree, width, T::LANES);
        let root = &fronts.root;
        if root.bytes() > TooLarge::LIMIT {
            return Err(TooLarge { bytes: root.bytes() });
        }
        Ok(Self {
            values: Lines::new(root.subtree.factor_lines),
            updates: Lines::new(root.shape.update_lines() + root.scratch_lines),
            vectors: Lines::new(root.subtree.vector_lines),
            scale: 1.0,
            fronts,
        })
    }
}

impl<T: Real, E: Entry> Cholesky<E> for Factor<T> {
    fn cost(&self) -> Cost {
        let root = &self.fronts.root;
        Cost {
            bytes: root.bytes(),
            factor_work: root.subtree.factor_work,
            solve_work: root.subtree.solve_work,
        }
    }

    fn factorise(&mut self, pattern: &Pattern, matrix: &Matrix<E>, indefinite: bool) -> Option<usize> {
        self.scale = 1.0 / matrix.largest_diagonal(pattern).max(f64::MIN_POSITIVE);
        let source =
            factor::Source { pattern, matrix, rows: &self.fronts.entry_rows, scale: self.scale, indefinite };
        let root = &self.fronts.root;
        let (update, scratch) = self.updates.get().split_at_mut(root.shape.update_lines());
        factor::subtree::<T, E>(root, &source, self.values.get(), update, scratch)
    }

    fn subtract_solution(&mut self, rhs: &[Block], axes: Block, out: &mut [Block]) {
        let (root, values, vectors) = (&self.fronts.root, &*self.values.get(), self.vectors.get());
        solve::forward::<T, E>(root, values, vectors, rhs, self.scale);
        solve::backward::<T, E>(root, values, vectors, &[], axes, out);
    }
}

#[cfg(test)]
mod tests;
