//! Solving with a weighted graph Laplacian.

use glam::DVec3;

use crate::block::Block;
use crate::sparse::{Cholesky, Graph, Matrix, Pattern, Precision, cholesky, dissect};

/// The factor of L + diag(anchors), for smoothing values over a graph or fitting them to differences.
pub struct Diffusion {
    order: Vec<u32>,
    factor: Box<dyn Cholesky<f64>>,
}

impl Diffusion {
    /// Each link has two vertices and a positive weight. Gives `None` unless every connected piece has a
    /// positive anchor and the factor fits in memory.
    pub fn new(links: &[([u32; 2], f64)], anchors: &[f64]) -> Option<Self> {
        let graph = Graph::new(anchors.len(), |visit| links.iter().for_each(|&([a, b], _)| visit(a, b)));
        let (order, tree) = dissect(&graph);
        let (pattern, mut places) = (Pattern::new(&graph, &order), vec![0; order.len()]);
        let mut matrix = Matrix::new(&pattern);
        let mut columns = matrix.columns(&pattern);
        for (place, &vertex) in (0..).zip(&order) {
            places[vertex as usize] = place;
            columns.add_diagonal(place, anchors[vertex as usize]);
        }
        for &(ends, weight) in links {
            let ends = ends.map(|end| places[end as usize]);
            columns.add_between(ends, pattern.slot(ends[0], ends[1]), weight);
        }
        let mut factor = cholesky(&pattern, &tree, Precision::Double).ok()?;
        factor.factorise(&pattern, &matrix, false)?;
        Some(Self { order, factor })
    }

    /// Replaces three right-hand sides by their solutions.
    pub fn solve(&mut self, values: &mut [DVec3]) {
        let rhs: Vec<Block> = self.order.iter().map(|&vertex| values[vertex as usize].into()).collect();
        let mut solution = vec![Block::ZERO; rhs.len()];
        self.factor.subtract_solution(&rhs, (-DVec3::ONE).into(), &mut solution);
        self.order.iter().zip(solution).for_each(|(&vertex, block)| values[vertex as usize] = block.vector());
    }
}
