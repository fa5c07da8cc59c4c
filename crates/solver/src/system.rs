//! The fixed part of a problem, arranged for the solver.

use std::any::Any;

use glam::{BVec3, DMat3, DQuat, DVec3};

use crate::block::Block;
use crate::contact::Contact;
use crate::energy::{At, Energy, Layout, Tangent};
use crate::parallel::{Part, Parts};
use crate::sparse::{Columns, Entry, Graph, Matrix, Pattern, Tree, dissect};

/// What a block's unknowns are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A point, in metres.
    Position,
    /// A rotation, in radians about the fixed axes.
    Turn,
    /// Three small angles within the body, in radians.
    Slopes,
    /// How far something outside the model has moved, in metres. It is held.
    Outside,
}

/// One block of three unknowns.
#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    /// Where it starts, in metres. For a turning block, its rotation vector.
    pub start: DVec3,
    /// In kilograms, or for angles kg·m²; positive.
    pub mass: f64,
    /// What it is.
    pub kind: Kind,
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
    /// All blocks, and then the orientation of each turning one.
    pub(crate) start: Vec<Block>,
    /// The turning blocks, in order.
    pub(crate) turning: Vec<u32>,
    /// For each block, the metres that one of its units counts as. Empty if all are positions.
    levers: Vec<f64>,
    pub(crate) kinds: Vec<Kind>,
    /// Of the free blocks, which come first.
    pub(crate) masses: Vec<f64>,
    /// For each free block, 1 on the axes that move. `None` if no block is held in part.
    pub(crate) free_axes: Option<Vec<Block>>,
    pub(crate) size: f64,
    pub(crate) parts: Parts,
    pub(crate) pattern: Pattern,
    pub(crate) tree: Tree,
    pub(crate) energies: Vec<Box<dyn Energy>>,
    pub(crate) contact: Option<Box<dyn Contact>>,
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
        let parts = Parts::new(free.len(), blocks.len());
        let turning: Vec<u32> = (0..)
            .zip(&blocks)
            .filter(|&(_, &block)| unknowns[block].kind == Kind::Turn)
            .map(|(place, _)| place)
            .collect();
        for energy in &mut energies {
            energy.arrange(&Layout {
                places: &places,
                parts: parts.list(),
                pattern: &pattern,
                turning: &turning,
            });
        }

        let moving = || blocks[..free.len()].iter().map(|&block| &unknowns[block]);
        let axes = |unknown: &Unknown| DVec3::from(!unknown.held).into();
        let corners = unknowns
            .iter()
            .filter(|unknown| unknown.kind == Kind::Position)
            .map(|unknown| (unknown.start, unknown.start));
        let (low, high) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let turned = |&place: &u32| DQuat::from_scaled_axis(unknowns[blocks[place as usize]].start);
        let orientations = turning.iter().map(|place| Block(turned(place).to_array()));
        let kinds: Vec<Kind> = blocks.iter().map(|&block| unknowns[block].kind).collect();
        let is_angle = |kind: &Kind| matches!(kind, Kind::Turn | Kind::Slopes);
        let has_angles = kinds.iter().any(is_angle);
        let lever = |kind: &Kind| if is_angle(kind) { low.distance(high) } else { 1.0 };
        Self {
            start: blocks.iter().map(|&block| unknowns[block].start.into()).chain(orientations).collect(),
            levers: kinds.iter().filter(|_| has_angles).map(lever).collect(),
            kinds,
            turning,
            masses: moving().map(|unknown| unknown.mass).collect(),
            free_axes: moving().any(|unknown| unknown.held.any()).then(|| moving().map(axes).collect()),
            size: low.distance(high),
            places,
            parts,
            pattern,
            tree,
            energies,
            contact: None,
        }
    }

    /// The diagonal of the bounding box at the start, which tolerances are a share of.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The first energy of a type.
    pub fn energy<E: Energy>(&self) -> Option<&E> {
        self.energies.iter().find_map(|energy| (energy.as_ref() as &dyn Any).downcast_ref())
    }

    /// The first energy of a type, to change its constants.
    pub fn energy_mut<E: Energy>(&mut self) -> Option<&mut E> {
        self.energies.iter_mut().find_map(|energy| (energy.as_mut() as &mut dyn Any).downcast_mut())
    }

    pub(crate) fn track(&mut self, x: &[Block]) -> bool {
        self.energies.iter_mut().map(|energy| usize::from(energy.track(x))).sum::<usize>() > 0
    }

    /// How many blocks can move.
    pub(crate) fn free(&self) -> usize {
        self.masses.len()
    }

    /// The metres that one unit of a block counts as: a turn counts as the arc at the model's size.
    #[inline(always)]
    pub(crate) fn lever(&self, block: usize) -> f64 {
        self.levers.get(block).copied().unwrap_or(1.0)
    }

    /// 1 on the axes of a block that are held.
    pub(crate) fn held_axes(&self, block: usize) -> Block {
        let all = Block::from(DVec3::ONE);
        if block < self.free() {
            self.free_axes.as_ref().map_or(Block::ZERO, |axes| all - axes[block])
        } else {
            all
        }
    }

    pub(crate) fn clear_held(&self, free_blocks: &mut [Block]) {
        free_blocks
            .iter_mut()
            .zip(self.free_axes.iter().flatten())
            .for_each(|(block, &axes)| *block = *block * axes);
    }

    /// A fixed, patternless motion of a block's free axes, of about the model's size. Seeds past the
    /// last block give further ones.
    pub(crate) fn nudge(&self, seed: usize) -> Block {
        let (block, mut random) = (seed % self.places.len(), fastrand::Rng::with_seed(seed as u64));
        let motion = Block::from(
            (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * self.size / self.lever(block),
        );
        motion - motion * self.held_axes(block)
    }

    /// The gradient of the energies and contact on all blocks, held axes included.
    pub(crate) fn internal_forces(&self, x: &[Block], time: f64, forces: &mut [Block]) {
        self.elastic_forces(x, time, forces);
        self.contact.iter().for_each(|contact| _ = contact.add_gradient(x, forces));
    }

    /// The same without contact.
    pub(crate) fn elastic_forces(&self, x: &[Block], time: f64, forces: &mut [Block]) {
        let add = |part: &Part, forces: &mut [Block]| {
            forces.fill(Block::ZERO);
            self.energies.iter().for_each(|energy| _ = energy.add_gradient(part, At { x, time }, forces));
        };
        let (free, held) = forces.split_at_mut(self.free());
        self.parts.each(free, add);
        self.parts.list().last().into_iter().for_each(|part| add(part, held));
    }

    /// The block with the largest unbalanced force, in the caller's numbering.
    pub(crate) fn least_balanced(&self, gradient: &[Block]) -> u32 {
        let imbalance = |&block: &u32| {
            let place = self.places[block as usize] as usize;
            gradient.get(place).map(|g| (g.vector().length() / self.lever(place)).abs().to_bits())
        };
        (0..self.places.len() as u32).max_by_key(imbalance).unwrap_or(0)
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
        time: f64,
        tangent: Tangent,
        matrix: &mut Matrix<DMat3>,
    ) {
        self.assemble(inertia, matrix, |energy, part, columns| {
            energy.add_hessian(part, At { x, time }, tangent, columns)
        });
        matrix.loose.clear();
        let is_stored = |row: u32, column: u32| column <= row && (row as usize) < self.free();
        self.contact_entries((x, tangent), is_stored, |row, column, entry| {
            matrix.add_anywhere(&self.pattern, [row, column], entry)
        });
        if let Some(axes) = &self.free_axes {
            matrix.decouple(&self.pattern, |block| axes[block].vector());
        }
    }

    pub(crate) fn assemble<E: Entry>(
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
