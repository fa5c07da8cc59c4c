//! Threads and SIMD. Work is cut by the size of the problem alone, and partial results merge in a
//! fixed order, so that every thread count gives the same bits.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use glam::DVec3;

use crate::block::Block;

/// Below this many blocks, handing a pass to another thread costs more than it saves.
const SMALLEST_PART: usize = 2000;
const MOST_PARTS: usize = 16;
/// With costly energies, this many blocks are cut in two.
const SMALLEST_COSTLY: usize = 250;

/// A run of consecutive blocks that one thread works on at a time.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its place in the list of parts.
    pub index: usize,
    /// The blocks that it owns.
    pub blocks: Range<usize>,
}

impl Part {
    /// Adds to a block's entry in this part's share of a vector, if the block is this part's.
    #[inline(always)]
    pub fn add(&self, share: &mut [Block], block: u32, value: DVec3) {
        if let Some(own) = share.get_mut((block as usize).wrapping_sub(self.blocks.start)) {
            *own += value.into();
        }
    }
}

/// The free blocks, cut into parts of equal size, and then one part for the held blocks.
pub(crate) struct Parts(Vec<Part>);

impl Parts {
    pub fn new(free: usize, all: usize, is_costly: bool) -> Self {
        let least = 1 + usize::from(is_costly && free >= SMALLEST_COSTLY);
        let count = 1 << (free / SMALLEST_PART).clamp(least, MOST_PARTS).ilog2();
        let bound = |index: usize| if index > count { all } else { index * free / count };
        Self((0..=count).map(|index| Part { index, blocks: bound(index)..bound(index + 1) }).collect())
    }

    pub fn list(&self) -> &[Part] {
        &self.0
    }

    /// Runs `work` on each free part with its share of `outputs`, and merges what it returns.
    pub fn fold<O: Share, R: Send>(
        &self,
        outputs: O,
        work: impl Fn(&Part, O) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        fold(&self.0[..self.0.len() - 1], outputs, &work, &merge)
    }

    pub fn each<O: Share>(&self, outputs: O, work: impl Fn(&Part, O) + Sync) {
        self.fold(outputs, work, |(), ()| ());
    }
}

fn fold<O: Share, R: Send>(
    parts: &[Part],
    outputs: O,
    work: &(impl Fn(&Part, O) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if let [part] = parts {
        return work(part, outputs);
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    let (first, second) = outputs.split(high[0].blocks.start - low[0].blocks.start);
    let (a, b) = rayon::join(|| fold(low, first, work, merge), || fold(high, second, work, merge));
    merge(a, b)
}

/// Output that is stored block by block, and so can be shared out among parts.
pub(crate) trait Share: Send + Sized {
    fn split(self, blocks: usize) -> (Self, Self);
}

impl Share for () {
    fn split(self, _: usize) -> (Self, Self) {
        ((), ())
    }
}

impl<T: Send> Share for &mut [T] {
    fn split(self, blocks: usize) -> (Self, Self) {
        self.split_at_mut(blocks)
    }
}

impl<A: Share, B: Share> Share for (A, B) {
    fn split(self, blocks: usize) -> (Self, Self) {
        let (a, b) = (self.0.split(blocks), self.1.split(blocks));
        ((a.0, b.0), (a.1, b.1))
    }
}

/// Runs two tasks, on two threads if they are `large`.
pub(crate) fn join_if<A: Send, B: Send>(
    large: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if large { rayon::join(first, second) } else { (first(), second()) }
}

/// Compiles a plain loop for each instruction set, and runs the best that this processor has.
/// The closure must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), simd => simd.vectorize(work))
}
