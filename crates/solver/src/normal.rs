//! The normal equations of a sparse least-squares problem.

use glam::{DMat3, DVec3};

use crate::block::{Block, outer};
use crate::sparse::{Cholesky, Graph, Matrix, Pattern, Precision, Slot, cholesky, dissect};
use crate::system::TooLarge;

/// The matrix Σ w g gᵀ and its factor. Each term's g is a vector on each of a few blocks, which are its *stencil*.
pub struct NormalMatrix {
    /// Each block's place in the order of elimination.
    places: Vec<u32>,
    /// Where each term's pairs start.
    starts: Vec<usize>,
    /// A slot, and which of the stencil's blocks are its row and its column.
    pairs: Vec<(Slot, [u8; 2])>,
    pattern: Pattern,
    matrix: Matrix<DMat3>,
    factor: Box<dyn Cholesky<DMat3>>,
}

impl NormalMatrix {
    /// It starts as zero. No stencil may repeat a block, or have over 256.
    pub fn new<'a>(
        blocks: usize,
        stencils: impl Iterator<Item = &'a [u32]> + Clone,
    ) -> Result<Self, TooLarge> {
        let graph = Graph::new(blocks, |visit| {
            for stencil in stencils.clone() {
                stencil.iter().enumerate().for_each(|(i, &a)| stencil[..i].iter().for_each(|&b| visit(a, b)));
            }
        });
        let (order, tree) = dissect(&graph);
        let (pattern, mut places) = (Pattern::new(&graph, &order), vec![0; blocks]);
        (0..).zip(&order).for_each(|(place, &block)| places[block as usize] = place);
        let (mut starts, mut pairs) = (vec![0], Vec::new());
        for stencil in stencils {
            for (i, j) in (0..stencil.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let [a, b] = [i, j].map(|own| places[stencil[own] as usize]);
                pairs.push((pattern.slot(a, b), if a >= b { [i, j] } else { [j, i] }.map(|own| own as u8)));
            }
            starts.push(pairs.len());
        }
        let factor = cholesky(&pattern, &tree, Precision::Double)?;
        Ok(Self { places, starts, pairs, matrix: Matrix::new(&pattern), pattern, factor })
    }

    /// Sets it to some block on each place of its diagonal, and zero elsewhere.
    pub fn reset(&mut self, diagonal: impl Fn(usize) -> DMat3) {
        let mut columns = self.matrix.columns(&self.pattern);
        columns.fill(DMat3::ZERO);
        self.places
            .iter()
            .enumerate()
            .for_each(|(block, &place)| columns.add_diagonal(place, diagonal(block)));
    }

    /// Adds one term.
    pub fn add(&mut self, term: usize, weight: f64, g: &[DVec3]) {
        let mut columns = self.matrix.columns(&self.pattern);
        for &(slot, [row, column]) in &self.pairs[self.starts[term]..self.starts[term + 1]] {
            columns.add(slot, outer(g[usize::from(row)] * weight, g[usize::from(column)]));
        }
    }

    /// Gives how many of its eigenvalues are negative, or `None` if it is singular.
    pub fn factorise(&mut self) -> Option<usize> {
        crate::interrupt::poll();
        self.factor.factorise(&self.pattern, &self.matrix, true)
    }

    /// The solution for a right-hand side, by the last factor.
    pub fn solve(&mut self, values: &[DVec3]) -> Vec<DVec3> {
        let (mut rhs, mut solution) = (vec![Block::ZERO; values.len()], vec![Block::ZERO; values.len()]);
        self.places.iter().zip(values).for_each(|(&place, &value)| rhs[place as usize] = value.into());
        self.factor.subtract_solution(&rhs, (-DVec3::ONE).into(), &mut solution);
        self.places.iter().map(|&place| solution[place as usize].vector()).collect()
    }
}
