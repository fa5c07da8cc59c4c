//! The symbolic factorisation: the size of each dense front, and how it adds into its parent.
//!
//! A front has the rows of its own separator, then those of its boundary: the later blocks that its
//! region touches. Both are padded to whole *strips*, a strip being as many rows as fill a line.
//! One line holds one column of one strip:
//!
//! ```text
//!                  own columns       boundary columns
//! own strips       [D⁻¹ D⁻ᵀ]
//!                  [L    D⁻¹ D⁻ᵀ]                      D is the diagonal tile of L
//! boundary strips  [L    L  ]        [U   ]
//!                  [L    L  ]        [U  U]            U is the update, passed to the parent
//! ```

use std::ops::Range;

use super::{Pattern, Tree};

/// A subtree with no more rows than this becomes one dense front: padding would eat what it saves.
const DENSE_ROWS: usize = 60;
/// Work, in the unit of [`super::Cost`], above which the two subtrees get a thread each.
const FORK_WORK: f64 = 150e3;
/// Concurrent subtrees need scratch space each, so only this many levels fork while factorising.
const FORK_LEVELS: usize = 4;
/// Updates and vectors have a spare line at either end, because they are read in shifted lines.
pub(super) const GUARD: usize = 1;

pub(super) struct Fronts {
    pub root: Front,
    /// For each slot of the matrix, the row of its column's front that it starts at.
    pub entry_rows: Vec<u32>,
}

pub(super) struct Front {
    pub blocks: Range<usize>,
    pub shape: Shape,
    pub children: Option<Box<[Front; 2]>>,
    /// For each boundary row, its row in the parent's front.
    pub parent_rows: Vec<u32>,
    /// The same map, in pieces that lie within one strip of each front.
    pub runs: Vec<Run>,
    pub subtree: Totals,
    /// Room for the updates of all fronts below this one.
    pub scratch_lines: usize,
    pub forks_to_factor: bool,
    pub forks_to_solve: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub boundary_row: u32,
    pub parent_row: u32,
    pub rows: u8,
}

/// Sums over a subtree. Its storage is contiguous: the first child's, the second's, then its own.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub blocks: usize,
    pub factor_lines: usize,
    pub vector_lines: usize,
    pub factor_work: f64,
    pub solve_work: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    lanes: usize,
    pub own_rows: usize,
    pub own_strips: usize,
    pub boundary_rows: usize,
    pub boundary_strips: usize,
    own_lines: usize,
    /// Lines of the front's right-hand sides, one after another.
    pub vector_lines: usize,
}

impl Shape {
    fn new(own_rows: usize, boundary_rows: usize, lanes: usize, sides: usize) -> Self {
        let (own_strips, boundary_strips) = (own_rows.div_ceil(lanes), boundary_rows.div_ceil(lanes));
        let own_lines = lanes * own_strips * own_strips.saturating_sub(1) / 2 + 2 * own_rows;
        let vector_lines = sides * (own_strips + boundary_strips) + 2 * GUARD;
        Self { lanes, own_rows, own_strips, boundary_rows, boundary_strips, own_lines, vector_lines }
    }

    #[inline(always)]
    pub fn strips(&self) -> usize {
        self.own_strips + self.boundary_strips
    }

    /// The first line of a strip of the factor.
    #[inline(always)]
    pub fn strip(&self, strip: usize) -> usize {
        match strip.checked_sub(self.own_strips) {
            None => self.lanes * (strip * (strip + 3) / 2),
            Some(boundary) => self.boundary_strip(boundary),
        }
    }

    /// The first line of a strip of the update.
    #[inline(always)]
    pub fn update_strip(&self, strip: usize) -> usize {
        GUARD + self.lanes * (strip * (strip + 1) / 2)
    }

    /// The columns in an own strip's panel.
    #[inline(always)]
    pub fn width(&self, strip: usize) -> usize {
        self.lanes.min(self.own_rows - strip * self.lanes)
    }

    /// The first line of a boundary strip of the factor.
    #[inline(always)]
    pub fn boundary_strip(&self, strip: usize) -> usize {
        self.own_lines + strip * self.own_rows
    }

    /// After the strips come the signs of the pivots, a line for each own strip.
    pub fn signs(&self) -> usize {
        self.boundary_strip(self.boundary_strips)
    }

    /// Includes spare lines, so that the last strip can be read in groups of eight columns.
    pub fn factor_lines(&self) -> usize {
        self.signs() + self.own_strips.max(self.own_rows.wrapping_neg() % 8)
    }

    pub fn update_lines(&self) -> usize {
        self.update_strip(self.boundary_strips) + GUARD
    }
}

impl Front {
    /// The memory that factorising this subtree takes.
    pub fn bytes(&self) -> u64 {
        64 * (self.subtree.factor_lines as u64 + self.scratch_lines as u64)
    }
}

impl Fronts {
    pub fn new(pattern: &Pattern, tree: &Tree, width: usize, lanes: usize) -> Self {
        let mut planner = Planner {
            pattern,
            width,
            lanes,
            row_of: vec![0; pattern.columns()],
            entry_rows: vec![0; pattern.rows().len()],
        };
        let (root, _) = planner.plan(tree, 0, 0);
        Self { root, entry_rows: planner.entry_rows }
    }
}

struct Planner<'a> {
    pattern: &'a Pattern,
    width: usize,
    lanes: usize,
    /// Each block's first row in the front being planned.
    row_of: Vec<u32>,
    entry_rows: Vec<u32>,
}

impl Planner<'_> {
    /// The front of the region that starts at block `first`, and its boundary.
    fn plan(&mut self, tree: &Tree, first: usize, depth: usize) -> (Front, Vec<u32>) {
        let end = first + tree.size;
        let below = tree.children.as_deref().filter(|_| tree.size * self.width > DENSE_ROWS);
        let below =
            below.map(|[a, b]| [self.plan(a, first, depth + 1), self.plan(b, first + a.size, depth + 1)]);
        let blocks =
            first + below.iter().flatten().map(|(child, _)| child.subtree.blocks).sum::<usize>()..end;

        let slots = self.pattern.slots(blocks.clone());
        let touched =
            below.iter().flatten().flat_map(|(_, rows)| rows).chain(&self.pattern.rows()[slots.clone()]);
        let mut boundary: Vec<u32> = touched.copied().filter(|&block| block as usize >= end).collect();
        boundary.sort_unstable();
        boundary.dedup();

        let shape =
            Shape::new(blocks.len() * self.width, boundary.len() * self.width, self.lanes, 3 / self.width);
        for (i, block) in blocks.clone().enumerate() {
            self.row_of[block] = (i * self.width) as u32;
        }
        for (i, &block) in boundary.iter().enumerate() {
            self.row_of[block as usize] = (shape.own_strips * self.lanes + i * self.width) as u32;
        }
        for slot in slots {
            self.entry_rows[slot] = self.row_of[self.pattern.rows()[slot] as usize];
        }

        let children = below.map(|pair| Box::new(pair.map(|(child, rows)| self.attached(child, &rows))));
        (self.front(blocks, shape, children, depth), boundary)
    }

    fn attached(&self, mut child: Front, boundary: &[u32]) -> Front {
        let firsts = boundary.iter().map(|&block| self.row_of[block as usize]);
        child.parent_rows = firsts.flat_map(|row| row..row + self.width as u32).collect();
        let inside_strip = |row: u32| row & (self.lanes as u32 - 1) != 0;
        for (boundary_row, &parent_row) in (0..).zip(&child.parent_rows) {
            match child.runs.last_mut() {
                Some(run)
                    if run.parent_row + u32::from(run.rows) == parent_row
                        && inside_strip(boundary_row)
                        && inside_strip(parent_row) =>
                {
                    run.rows += 1;
                }
                _ => child.runs.push(Run { boundary_row, parent_row, rows: 1 }),
            }
        }
        child
    }

    fn front(
        &self,
        blocks: Range<usize>,
        shape: Shape,
        children: Option<Box<[Front; 2]>>,
        depth: usize,
    ) -> Front {
        let (own, strips, lanes) = (shape.own_rows as f64, shape.strips() as f64, self.lanes as f64);
        let moved = (shape.factor_lines() + shape.update_lines()) as f64;
        let mut subtree = Totals {
            blocks: blocks.len(),
            factor_lines: shape.factor_lines(),
            vector_lines: shape.vector_lines,
            // Column j updates the (strips − j / lanes)² / 2 tiles below and to the right of it.
            factor_work: own * (lanes * strips * (strips + 1.0) - own * strips + own * own / (3.0 * lanes))
                / 2.0
                + 8.0 * moved
                + 150.0 * own,
            solve_work: 10.0 * shape.factor_lines() as f64 + 60.0 * shape.vector_lines as f64,
        };
        let (mut scratch_lines, mut forks_to_factor, mut forks_to_solve) = (0, false, false);
        if let Some([a, b]) = children.as_deref() {
            for child in [a, b] {
                subtree.blocks += child.subtree.blocks;
                subtree.factor_lines += child.subtree.factor_lines;
                subtree.vector_lines += child.subtree.vector_lines;
                subtree.factor_work += child.subtree.factor_work;
                subtree.solve_work += child.subtree.solve_work;
            }
            forks_to_factor =
                depth < FORK_LEVELS && a.subtree.factor_work.min(b.subtree.factor_work) > FORK_WORK;
            forks_to_solve = a.subtree.solve_work.min(b.subtree.solve_work) > FORK_WORK;
            let deeper = match forks_to_factor {
                true => a.scratch_lines + b.scratch_lines,
                false => a.scratch_lines.max(b.scratch_lines),
            };
            scratch_lines = a.shape.update_lines() + b.shape.update_lines() + deeper;
        }
        let (parent_rows, runs) = (Vec::new(), Vec::new());
        Front {
            blocks,
            shape,
            children,
            parent_rows,
            runs,
            subtree,
            scratch_lines,
            forks_to_factor,
            forks_to_solve,
        }
    }
}
