//! The lower triangle of a block-sparse symmetric matrix, by columns.

use std::ops::{AddAssign, Neg, Range};

use bytemuck::Pod;
use glam::{DMat3, DVec3};

use super::Graph;
use crate::block::{Block, add, dot};
use crate::parallel::Share;

/// Which pairs of free blocks have an entry. Each column lists its diagonal first, then the rows
/// below in order.
pub struct Pattern {
    starts: Vec<usize>,
    rows: Vec<u32>,
}

/// Where the entry for a pair of blocks is stored.
#[derive(Clone, Copy, Debug)]
pub struct Slot(u32);

impl Slot {
    /// For a pair that has no entry. Adding to it does nothing.
    pub const NONE: Self = Self(u32::MAX);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Pattern {
    /// The pattern of `graph` with its vertices taken in `order`.
    pub(crate) fn new(graph: &Graph, order: &[u32]) -> Self {
        let mut places = vec![0; order.len()];
        for (place, &vertex) in (0..).zip(order) {
            places[vertex as usize] = place;
        }
        let (mut starts, mut rows, mut below) = (vec![0], Vec::new(), Vec::new());
        for (column, &vertex) in (0..).zip(order) {
            below.clear();
            below
                .extend(graph.neighbours(vertex).iter().map(|&v| places[v as usize]).filter(|&v| v > column));
            below.sort_unstable();
            below.dedup();
            rows.push(column);
            rows.extend(&below);
            starts.push(rows.len());
        }
        Self { starts, rows }
    }

    /// How many blocks are free.
    pub fn columns(&self) -> usize {
        self.starts.len() - 1
    }

    /// The slot of a pair, in either order; [`Slot::NONE`] if one of them is held.
    pub fn slot(&self, a: u32, b: u32) -> Slot {
        let (column, row) = (a.min(b) as usize, a.max(b));
        if row as usize >= self.columns() {
            return Slot::NONE;
        }
        let slots = self.slots(column..column + 1);
        self.rows[slots.clone()].binary_search(&row).map_or(Slot::NONE, |at| Slot((slots.start + at) as u32))
    }

    pub(crate) fn slots(&self, columns: Range<usize>) -> Range<usize> {
        self.starts[columns.start]..self.starts[columns.end]
    }

    /// The row of each slot.
    pub(crate) fn rows(&self) -> &[u32] {
        &self.rows
    }
}

/// What a matrix holds for a pair of blocks: a number that acts on each axis alike, or a 3 × 3 block.
pub(crate) trait Entry: Pod + AddAssign + Send + Sync {
    /// Rows of the factor for each block.
    const WIDTH: usize;
    /// Right-hand sides that a vector of blocks amounts to.
    const SIDES: usize = 3 / Self::WIDTH;
    fn get(&self, row: usize, column: usize) -> f64;
    /// `value` times the identity.
    fn uniform(value: f64) -> Self;
    /// Zeroes the rows and columns where the masks are 0. A number reads the masks' first lanes.
    fn masked(self, rows: DVec3, columns: DVec3) -> Self;
}

impl Entry for f64 {
    const WIDTH: usize = 1;
    #[inline(always)]
    fn get(&self, _: usize, _: usize) -> f64 {
        *self
    }
    fn uniform(value: f64) -> Self {
        value
    }
    fn masked(self, rows: DVec3, columns: DVec3) -> Self {
        self * rows.x * columns.x
    }
}

impl Entry for DMat3 {
    const WIDTH: usize = 3;
    #[inline(always)]
    fn get(&self, row: usize, column: usize) -> f64 {
        self.to_cols_array()[3 * column + row]
    }
    fn uniform(value: f64) -> Self {
        DMat3::from_diagonal(DVec3::splat(value))
    }
    fn masked(self, rows: DVec3, columns: DVec3) -> Self {
        DMat3::from_diagonal(rows) * self * DMat3::from_diagonal(columns)
    }
}

/// A value for each slot of a [`Pattern`].
pub(crate) struct Matrix<E> {
    pub values: Vec<E>,
    /// Entries that the pattern lacks, each with its row and its earlier column. A pair may repeat.
    pub loose: Vec<([u32; 2], E)>,
    /// A term c g gᵀ beside them, as c and g.
    pub dense: Option<(f64, Vec<Block>)>,
}

impl<E: Entry> Matrix<E> {
    pub fn new(pattern: &Pattern) -> Self {
        Self { values: bytemuck::zeroed_vec(pattern.rows.len()), loose: Vec::new(), dense: None }
    }

    pub fn columns<'a>(&'a mut self, pattern: &'a Pattern) -> Columns<'a, E> {
        Columns { first: 0, starts: &pattern.starts, values: &mut self.values }
    }

    /// Adds to the entry at a row and a column that is no later.
    pub fn add_anywhere(&mut self, pattern: &Pattern, pair: [u32; 2], entry: E) {
        match self.values.get_mut(pattern.slot(pair[0], pair[1]).index()) {
            Some(stored) => *stored += entry,
            None => self.loose.push((pair, entry)),
        }
    }

    /// Cuts the axes where `free` gives 0 loose from all others, so that a zero right-hand side
    /// leaves them at zero.
    pub fn decouple(&mut self, pattern: &Pattern, free: impl Fn(usize) -> DVec3) {
        let diagonal = E::uniform(self.largest_diagonal(pattern));
        for ([row, column], entry) in &mut self.loose {
            *entry = entry.masked(free(*row as usize), free(*column as usize));
        }
        for column in 0..pattern.columns() {
            let (slots, mask) = (pattern.slots(column..column + 1), free(column));
            for slot in slots.clone() {
                let row_mask = free(pattern.rows[slot] as usize);
                if mask != DVec3::ONE || row_mask != DVec3::ONE {
                    self.values[slot] = self.values[slot].masked(row_mask, mask);
                }
            }
            if mask != DVec3::ONE {
                self.values[slots.start] += diagonal.masked(1.0 - mask, 1.0 - mask);
            }
        }
    }

    pub fn largest_diagonal(&self, pattern: &Pattern) -> f64 {
        let diagonal = pattern.starts[..pattern.columns()].iter().map(|&slot| &self.values[slot]);
        diagonal.flat_map(|entry| (0..E::WIDTH).map(|i| entry.get(i, i).abs())).fold(0.0, f64::max)
    }
}

impl Matrix<DMat3> {
    pub fn times(&self, pattern: &Pattern, vector: &[Block], product: &mut [Block]) {
        product.fill(Block::ZERO);
        for (column, own) in vector.iter().map(|block| block.vector()).enumerate() {
            let slots = pattern.slots(column..column + 1);
            let mut sum = self.values[slots.start] * own;
            for (entry, &row) in self.values[slots.clone()].iter().zip(&pattern.rows[slots]).skip(1) {
                product[row as usize] += (*entry * own).into();
                sum += entry.transpose() * vector[row as usize].vector();
            }
            product[column] += sum.into();
        }
        for &([row, column], entry) in &self.loose {
            product[row as usize] += (entry * vector[column as usize].vector()).into();
            product[column as usize] += (entry.transpose() * vector[row as usize].vector()).into();
        }
        self.dense.iter().for_each(|(stiffness, rate)| add(product, rate, stiffness * dot(rate, vector)));
    }

    /// Makes it `other` less itself. Their dense terms must be the same.
    pub fn subtract_from(&mut self, other: &Self) {
        self.values.iter_mut().zip(&other.values).for_each(|(own, other)| *own = *other - *own);
        self.loose.iter_mut().for_each(|(_, entry)| *entry = -*entry);
        self.loose.extend(&other.loose);
        self.dense = None;
    }

    /// A block's entry with itself.
    pub fn diagonal(&self, pattern: &Pattern, block: usize) -> DMat3 {
        self.values[pattern.starts[block]]
    }
}

/// The columns of a matrix that one part owns. Additions to other columns are dropped: the parts
/// that own those make them too.
pub struct Columns<'a, E> {
    first: usize,
    starts: &'a [usize],
    values: &'a mut [E],
}

impl<E: Copy + AddAssign> Columns<'_, E> {
    /// Adds to a block's entry with itself.
    #[inline(always)]
    pub fn add_diagonal(&mut self, block: u32, value: E) {
        let column = (block as usize).wrapping_sub(self.first);
        if column < self.starts.len() - 1 {
            self.values[self.starts[column] - self.starts[0]] += value;
        }
    }

    /// Adds to a pair's entry, whose rows belong to the later block and columns to the earlier.
    #[inline(always)]
    pub fn add(&mut self, slot: Slot, value: E) {
        if let Some(entry) = self.values.get_mut((slot.0 as usize).wrapping_sub(self.starts[0])) {
            *entry += value;
        }
    }

    /// Adds the symmetric stiffness of a term that depends only on the difference of two blocks.
    #[inline(always)]
    pub fn add_between(&mut self, ends: [u32; 2], slot: Slot, stiffness: E)
    where
        E: Neg<Output = E>,
    {
        self.add_diagonal(ends[0], stiffness);
        self.add_diagonal(ends[1], stiffness);
        self.add(slot, -stiffness);
    }

    pub(crate) fn fill(&mut self, value: E) {
        self.values.fill(value);
    }
}

impl<E: Send> Share for Columns<'_, E> {
    fn split(self, blocks: usize) -> (Self, Self) {
        let (low, high) = self.values.split_at_mut(self.starts[blocks] - self.starts[0]);
        (
            Self { first: self.first, starts: &self.starts[..=blocks], values: low },
            Self { first: self.first + blocks, starts: &self.starts[blocks..], values: high },
        )
    }
}
