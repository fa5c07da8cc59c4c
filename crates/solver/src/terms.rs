//! The bookkeeping that most energies share: terms on a few blocks each, dealt out to the parts.

use glam::DMat3;

use crate::energy::Layout;
use crate::parallel::Part;
use crate::sparse::{Columns, Slot};

/// Stands for a block that a term does without.
pub const ABSENT: u32 = u32::MAX;

/// One term.
#[derive(Clone, Copy, Debug)]
pub struct Term<T, const N: usize> {
    /// What it depends on. A block may be there twice.
    pub blocks: [u32; N],
    /// 1 in the one part that counts its energy, and 0 in others.
    pub share: f64,
    /// The rest of it.
    pub data: T,
}

/// An energy's terms.
pub struct Terms<T, const N: usize> {
    /// One list until they are arranged, and then one for each part.
    parts: Vec<Vec<Term<T, N>>>,
    slots: Vec<Vec<[[Slot; N]; N]>>,
}

impl<T, const N: usize> FromIterator<([u32; N], T)> for Terms<T, N> {
    fn from_iter<I: IntoIterator<Item = ([u32; N], T)>>(terms: I) -> Self {
        let terms = terms.into_iter().map(|(blocks, data)| Term { blocks, share: 1.0, data });
        Self { parts: vec![terms.collect()], slots: Vec::new() }
    }
}

impl<T: Copy, const N: usize> Terms<T, N> {
    /// As [`Energy::couplings`](crate::Energy::couplings).
    pub fn couplings(&self, visit: &mut dyn FnMut(u32, u32)) {
        for Term { blocks, .. } in &self.parts[0] {
            for (i, &a) in blocks.iter().enumerate().filter(|&(_, &a)| a != ABSENT) {
                blocks[..i].iter().filter(|&&b| b != ABSENT && b != a).for_each(|&b| visit(a, b));
            }
        }
    }

    /// As [`Energy::arrange`](crate::Energy::arrange).
    pub fn arrange(&mut self, layout: &Layout) {
        let mut terms = std::mem::replace(&mut self.parts, vec![Vec::new(); layout.parts.len()]).remove(0);
        for block in terms.iter_mut().flat_map(|term| &mut term.blocks).filter(|block| **block != ABSENT) {
            *block = layout.places[*block as usize];
        }
        self.slots = vec![Vec::new(); layout.parts.len()];
        for term in terms {
            let blocks = term.blocks;
            let slot = |i: usize, j: usize| {
                if j < i { layout.pattern.slot(blocks[i], blocks[j]) } else { Slot::NONE }
            };
            let slots = std::array::from_fn(|i| std::array::from_fn(|j| slot(i, j)));
            let present = blocks.map(|block| if block == ABSENT { blocks[0] } else { block });
            for (nth, part) in layout.evaluators(present).enumerate() {
                self.parts[part].push(Term { share: f64::from(nth == 0), ..term });
                self.slots[part].push(slots);
            }
        }
    }

    /// Those that a part evaluates.
    #[inline(always)]
    pub fn of(&self, part: &Part) -> &[Term<T, N>] {
        &self.parts[part.index]
    }

    /// Each of them once.
    pub fn all(&self) -> impl Iterator<Item = &Term<T, N>> + Clone {
        self.parts.iter().flatten().filter(|term| term.share > 0.0)
    }

    /// All of them, some more than once.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Term<T, N>> {
        self.parts.iter_mut().flatten()
    }

    /// Those that a part evaluates, each with the place of its Hessian.
    #[inline(always)]
    pub fn stencils(&self, part: &Part) -> impl Iterator<Item = (&Term<T, N>, Stencil<'_, N>)> {
        let terms = self.parts[part.index].iter().zip(&self.slots[part.index]);
        terms.map(|(term, slots)| (term, Stencil { blocks: &term.blocks, slots }))
    }
}

/// Where a term's Hessian goes.
#[derive(Clone, Copy)]
pub struct Stencil<'a, const N: usize> {
    blocks: &'a [u32; N],
    slots: &'a [[Slot; N]; N],
}

impl<const N: usize> Stencil<'_, N> {
    /// Adds a symmetric matrix on the first `M` blocks. `entry` gives row i and column j, for j up to i.
    #[inline(always)]
    pub fn add<const M: usize>(self, columns: &mut Columns<DMat3>, entry: impl Fn(usize, usize) -> DMat3) {
        for i in 0..M {
            columns.add_diagonal(self.blocks[i], entry(i, i));
            for j in 0..i {
                let entry = entry(i, j);
                let stored = match self.blocks[i].cmp(&self.blocks[j]) {
                    std::cmp::Ordering::Greater => entry,
                    std::cmp::Ordering::Less => entry.transpose(),
                    std::cmp::Ordering::Equal => entry + entry.transpose(),
                };
                columns.add(self.slots[i][j], stored);
            }
        }
    }
}
