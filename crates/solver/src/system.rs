//! The fixed part of a problem, arranged for the solver.

use glam::{BVec3, DMat3, DVec3};

use crate::block::Block;
use crate::energy::{Energy, Layout, Tangent};
use crate::parallel::{Part, Parts};
use crate::sparse::{Columns, Entry, Graph, Matrix, Pattern, Tree, dissect};

/// One block of three unknowns.
#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    /// Where it starts, in metres.
    pub start: DVec3,
    /// In kilograms; positive.
    pub mass: f64,
    /// The axes along which a support decides its position.
    pub held: BVec3,
}

/// A factorisation would not fit in memory.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("solving this model needs {:.0} GB, over the limit of {} GB", *.bytes as f64 / 1e9, Self::LIMIT / 1_000_000_000)]
pub struct TooLarge {
    /// What it would take.
    pub bytes: u64,
}

impl TooLarge {
    /// The most bytes that one factor may take.
    pub const LIMIT: u64 = 16_000_000_000;
}

/// Unknowns and energies, renumbered into elimination order.
pub struct System {
    pub(crate) places: Vec<u32>,
    pub(crate) start: Vec<Block>,
    /// Of the free blocks, which come first.
    pub(crate) masses: Vec<f64>,
    /// For each free block, 1 on the axes that move. `None` if no block is held in part.
    pub(crate) free_axes: Option<Vec<Block>>,
    /// The diagonal of the bounding box at the start, which tolerances are a share of.
    pub(crate) size: f64,
    pub(crate) parts: Parts,
    pub(crate) pattern: Pattern,
    pub(crate) tree: Tree,
    pub(crate) energies: Vec<Box<dyn Energy>>,
}

impl System {
    /// Orders the unknowns.
    ///
    /// # Panics
    /// If an energy names a block that is not there.
    pub fn new(unknowns: &[Unknown], mut energies: Vec<Box<dyn Energy>>) -> Self {
        let (free, held): (Vec<u32>, Vec<u32>) =
            (0..unknowns.len() as u32).partition(|&i| !unknowns[i as usize].held.all());
        let mut places = vec![u32::MAX; unknowns.len()];
        for (place, &block) in (0..).zip(&free) {
            places[block as usize] = place;
        }
        let graph = Graph::new(free.len(), |visit| {
            for energy in &energies {
                energy.couplings(&mut |a, b| {
                    let (a, b) = (places[a as usize], places[b as usize]);
                    if a.max(b) != u32::MAX {
                        visit(a, b);
                    }
                });
            }
        });
        let (order, tree) = dissect(&graph);
        let pattern = Pattern::new(&graph, &order);

        let blocks: Vec<usize> =
            order.iter().map(|&i| free[i as usize]).chain(held).map(|i| i as usize).collect();
        for (place, &block) in (0..).zip(&blocks) {
            places[block] = place;
        }
        let parts = Parts::new(free.len());
        for energy in &mut energies {
            energy.arrange(&Layout { places: &places, parts: parts.list(), pattern: &pattern });
        }

        let moving = || blocks[..free.len()].iter().map(|&block| &unknowns[block]);
        let axes = |unknown: &Unknown| DVec3::from(!unknown.held).into();
        let corners = unknowns.iter().map(|unknown| (unknown.start, unknown.start));
        let (low, high) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Self {
            start: blocks.iter().map(|&block| unknowns[block].start.into()).collect(),
            masses: moving().map(|unknown| unknown.mass).collect(),
            free_axes: moving().any(|unknown| unknown.held.any()).then(|| moving().map(axes).collect()),
            size: low.distance(high),
            places,
            parts,
            pattern,
            tree,
            energies,
        }
    }

    /// How many blocks can move.
    pub(crate) fn free(&self) -> usize {
        self.masses.len()
    }

    /// Assembles `inertia` · M + the energies' bound, with the blocks held along `axis` cut loose.
    pub(crate) fn assemble_bound(&self, inertia: f64, axis: usize, matrix: &mut Matrix<f64>) {
        self.assemble(inertia, matrix, |energy, part, columns| energy.add_bound(part, columns));
        if let Some(axes) = &self.free_axes {
            matrix.decouple(&self.pattern, |block| DVec3::splat(axes[block].0[axis]));
        }
    }

    /// Assembles `inertia` · M + the energies' Hessian, with held axes cut loose.
    pub(crate) fn assemble_hessian(
        &self,
        inertia: f64,
        x: &[Block],
        tangent: Tangent,
        matrix: &mut Matrix<DMat3>,
    ) {
        self.assemble(inertia, matrix, |energy, part, columns| energy.add_hessian(part, x, tangent, columns));
        if let Some(axes) = &self.free_axes {
            matrix.decouple(&self.pattern, |block| axes[block].vector());
        }
    }

    fn assemble<E: Entry>(
        &self,
        inertia: f64,
        matrix: &mut Matrix<E>,
        add: impl Fn(&dyn Energy, &Part, &mut Columns<E>) + Sync,
    ) {
        self.parts.each(matrix.columns(&self.pattern), |part, mut columns| {
            columns.fill(E::zeroed());
            for block in part.blocks.clone() {
                columns.add_diagonal(block as u32, E::uniform(inertia * self.masses[block]));
            }
            for energy in &self.energies {
                add(energy.as_ref(), part, &mut columns);
            }
        });
    }
}
