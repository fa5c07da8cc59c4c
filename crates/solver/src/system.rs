//! The fixed part of a problem, arranged for the solver.

use glam::{BVec3, DQuat, DVec3};

use crate::block::Block;
use crate::contact::ContactState;
use crate::energy::{At, Energy, Layout};
use crate::parallel::{Part, Parts};
use crate::rigid::Piece;
use crate::sparse::{Columns, Entry, Graph, Matrix, Pattern, Tree, dissect};
use crate::state::{State, View};
use crate::store::{History, Parameters};

/// What a block's unknowns are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A point, in metres.
    Position,
    /// A rotation, in radians about the fixed axes.
    Turn,
    /// Three small angles within the body, in radians.
    Slopes,
    /// An arrow fixed in the body, in metres. It turns with the body, and is the same wherever that is.
    Director,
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

/// A system in the making, which hands out the numbers of its blocks.
#[derive(Default)]
pub struct Assembly {
    /// By their numbers.
    pub unknowns: Vec<Unknown>,
    /// As they are unless a drive sets them.
    pub parameters: Parameters,
    /// As it is at the start.
    pub history: History,
    energies: Vec<Box<dyn Energy>>,
}

impl Assembly {
    /// Adds a block, and gives its number.
    pub fn block(&mut self, unknown: Unknown) -> u32 {
        self.unknowns.push(unknown);
        self.unknowns.len() as u32 - 1
    }

    /// Adds an energy.
    pub fn add(&mut self, energy: impl Energy + 'static) {
        self.energies.push(Box::new(energy));
    }
}

/// Unknowns and energies, renumbered into elimination order.
pub struct System {
    pub(crate) places: Vec<u32>,
    /// As it was assembled.
    pub(crate) start: State,
    /// The turning blocks, in order.
    pub(crate) turning: Vec<u32>,
    /// For each block, the metres that one of its units counts as. Empty if all are positions.
    levers: Vec<f64>,
    pub(crate) kinds: Vec<Kind>,
    /// The free blocks come first.
    free: usize,
    pub(crate) masses: Vec<f64>,
    /// For each free block, 1 on the axes that move. `None` if no block is held in part.
    pub(crate) free_axes: Option<Vec<Block>>,
    pub(crate) size: f64,
    /// The error that rounding alone can show in a position, in metres.
    pub(crate) rounding: f64,
    pub(crate) parts: Parts,
    pub(crate) pattern: Pattern,
    pub(crate) tree: Tree,
    /// The loads come last.
    pub(crate) energies: Vec<Box<dyn Energy>>,
    /// Those that supports leave some rigid motion.
    pub(crate) pieces: Vec<Piece>,
}

impl System {
    /// Orders the unknowns.
    ///
    /// # Panics
    /// If an energy names a block that is not there.
    pub fn new(Assembly { unknowns, parameters, history, mut energies }: Assembly) -> Self {
        energies.sort_by_key(|energy| energy.is_load());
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
        let parts = Parts::new(free.len(), blocks.len(), energies.iter().any(|energy| energy.is_costly()));
        let turning: Vec<u32> = (0..)
            .zip(&blocks)
            .filter(|&(_, &block)| unknowns[block].kind == Kind::Turn)
            .map(|(place, _)| place)
            .collect();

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
        let x = blocks.iter().map(|&block| unknowns[block].start.into()).chain(orientations).collect();
        let mut system = Self {
            start: State {
                time: 0.0,
                x,
                parameters,
                history,
                contact: ContactState::default(),
                elastic_energy: 0.0,
            },
            levers: kinds.iter().filter(|_| has_angles).map(lever).collect(),
            kinds,
            turning,
            free: free.len(),
            masses: blocks.iter().map(|&block| unknowns[block].mass).collect(),
            free_axes: moving().any(|unknown| unknown.held.any()).then(|| moving().map(axes).collect()),
            size: low.distance(high),
            rounding: 1e3 * f64::EPSILON * low.abs().max(high.abs()).length().max(low.distance(high)),
            places,
            parts,
            pattern,
            tree,
            energies: Vec::new(),
            pieces: Vec::new(),
        };
        system.pieces = Piece::loose(&system, &energies);
        energies.iter_mut().for_each(|energy| energy.arrange(&system.layout()));
        Self { energies, ..system }
    }

    pub(crate) fn layout(&self) -> Layout<'_> {
        Layout {
            places: &self.places,
            parts: self.parts.list(),
            pattern: &self.pattern,
            turning: &self.turning,
        }
    }

    /// The diagonal of the bounding box at the start, which tolerances are a share of.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// Where a block starts.
    pub fn start(&self, block: u32) -> DVec3 {
        self.start.x[self.place(block)].vector()
    }

    /// The same system as it starts.
    pub fn view(&self) -> View<'_> {
        View { system: self, state: &self.start }
    }

    /// Whether supports leave any piece of it free to move as a whole.
    pub fn is_loose(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// Where one of the caller's blocks is in the solver's order.
    pub(crate) fn place(&self, block: u32) -> usize {
        self.places[block as usize] as usize
    }

    pub(crate) fn blocks(&self) -> usize {
        self.places.len()
    }

    /// How many blocks can move.
    pub(crate) fn free(&self) -> usize {
        self.free
    }

    pub(crate) fn elastic(&self) -> &[Box<dyn Energy>] {
        &self.energies[..self.energies.partition_point(|energy| !energy.is_load())]
    }

    pub(crate) fn loads(&self) -> &[Box<dyn Energy>] {
        &self.energies[self.elastic().len()..]
    }

    /// As [`Energy::follow`], for all of them.
    pub(crate) fn follow(&self, x: &[Block], parameters: &Parameters, history: &mut History) -> bool {
        self.energies.iter().filter(|energy| energy.follow(x, parameters, history)).count() > 0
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

    /// The longest of a motion's blocks, in model sizes.
    pub(crate) fn farthest(&self, motion: &[Block]) -> f64 {
        let squares = motion.iter().enumerate().map(|(i, &own)| (own * self.lever(i)).length_squared());
        squares.fold(0.0, f64::max).sqrt() / self.size
    }

    /// The sum of the sizes of some forces, in newtons.
    pub(crate) fn total(&self, forces: &[Block]) -> f64 {
        forces.iter().enumerate().map(|(i, force)| force.vector().length() / self.lever(i)).sum()
    }

    /// Adds the gradient of some of its energies on all blocks, held axes included.
    pub(crate) fn add_forces(&self, energies: &[Box<dyn Energy>], at: At, forces: &mut [Block]) {
        let add = |part: &Part, forces: &mut [Block]| {
            energies.iter().for_each(|energy| _ = energy.add_gradient(part, at, forces))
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

    /// Assembles `inertia` · M, and what each energy adds.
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
