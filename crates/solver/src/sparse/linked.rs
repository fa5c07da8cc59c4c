//! A factor that also takes entries outside its pattern, as contact makes them.
//!
//! Layers that touch are far apart in the mesh, so its ordering would fill in badly. Such a matrix gets an
//! ordering of its own, which lasts until an entry turns up that it has no place for.

use std::collections::BTreeSet;

use glam::DMat3;

use super::{Cholesky, Cost, Graph, Matrix, Pattern, Precision, Tree, cholesky, dissect};
use crate::block::Block;
use crate::system::TooLarge;

pub(crate) struct Linked {
    plain: Box<dyn Cholesky<DMat3>>,
    plan: Option<Plan>,
    /// Whether the last matrix went to `plan`.
    is_linked: bool,
}

struct Plan {
    links: BTreeSet<[u32; 2]>,
    /// Each block's place in this ordering.
    places: Vec<u32>,
    pattern: Pattern,
    /// For each slot of the plain pattern, its slot here and whether its entry is transposed.
    slots: Vec<(u32, bool)>,
    matrix: Matrix<DMat3>,
    factor: Box<dyn Cholesky<DMat3>>,
    vectors: [Vec<Block>; 2],
}

fn pairs(pattern: &Pattern) -> impl Iterator<Item = [u32; 2]> {
    (0..pattern.columns()).flat_map(move |column| {
        pattern.rows()[pattern.slots(column..column + 1)].iter().map(move |&row| [row, column as u32])
    })
}

fn slot(pattern: &Pattern, places: &[u32], pair: [u32; 2]) -> (usize, bool) {
    let [row, column] = pair.map(|block| places[block as usize]);
    (pattern.slot(row, column).index(), row < column)
}

impl Plan {
    fn new(plain: &Pattern, links: BTreeSet<[u32; 2]>) -> Option<Self> {
        let graph = Graph::new(plain.columns(), |visit| {
            pairs(plain).chain(links.iter().copied()).filter(|[a, b]| a != b).for_each(|[a, b]| visit(a, b));
        });
        let ((order, tree), mut places) = (dissect(&graph), vec![0; plain.columns()]);
        (0..).zip(&order).for_each(|(place, &block)| places[block as usize] = place);
        let pattern = Pattern::new(&graph, &order);
        let slots = pairs(plain).map(|pair| slot(&pattern, &places, pair));
        Some(Self {
            links,
            slots: slots.map(|(slot, transposed)| (slot as u32, transposed)).collect(),
            matrix: Matrix::new(&pattern),
            factor: cholesky(&pattern, &tree, Precision::Double).ok()?,
            vectors: [(); 2].map(|()| vec![Block::ZERO; places.len()]),
            places,
            pattern,
        })
    }

    /// Copies a matrix in. Returns false if some entry has no place.
    fn take(&mut self, matrix: &Matrix<DMat3>) -> bool {
        let turned = |entry: DMat3, transposed: bool| if transposed { entry.transpose() } else { entry };
        self.matrix.values.fill(DMat3::ZERO);
        for (&(slot, transposed), &entry) in self.slots.iter().zip(&matrix.values) {
            self.matrix.values[slot as usize] = turned(entry, transposed);
        }
        matrix.loose.iter().all(|&(pair, entry)| {
            let (slot, transposed) = slot(&self.pattern, &self.places, pair);
            self.matrix.values.get_mut(slot).map(|sum| *sum += turned(entry, transposed)).is_some()
        })
    }
}

impl Linked {
    pub fn new(pattern: &Pattern, tree: &Tree, precision: Precision) -> Result<Self, TooLarge> {
        Ok(Self { plain: cholesky(pattern, tree, precision)?, plan: None, is_linked: false })
    }
}

impl Cholesky<DMat3> for Linked {
    fn cost(&self) -> Cost {
        self.plain.cost()
    }

    fn factorise(&mut self, pattern: &Pattern, matrix: &Matrix<DMat3>, indefinite: bool) -> Option<usize> {
        self.is_linked = !matrix.loose.is_empty();
        if !self.is_linked {
            return self.plain.factorise(pattern, matrix, indefinite);
        }
        if !self.plan.as_mut().is_some_and(|plan| plan.take(matrix)) {
            // Pairs that have just parted tend to meet again.
            let mut links = BTreeSet::from_iter(matrix.loose.iter().map(|&(pair, _)| pair));
            let old = self.plan.take().filter(|old| old.links.len() < 3 * links.len() + 200);
            links.extend(old.into_iter().flat_map(|old| old.links));
            self.plan.insert(Plan::new(pattern, links)?).take(matrix);
        }
        let plan = self.plan.as_mut()?;
        plan.factor.factorise(&plan.pattern, &plan.matrix, indefinite)
    }

    fn subtract_solution(&mut self, rhs: &[Block], axes: Block, out: &mut [Block]) {
        let Some(Plan { places, factor, vectors: [given, solved], .. }) =
            self.plan.as_mut().filter(|_| self.is_linked)
        else {
            return self.plain.subtract_solution(rhs, axes, out);
        };
        places.iter().zip(rhs).for_each(|(&place, &block)| given[place as usize] = block);
        solved.fill(Block::ZERO);
        factor.subtract_solution(given, axes, solved);
        places.iter().zip(out).for_each(|(&place, out)| *out += solved[place as usize]);
    }
}
