//! A hierarchy of boxes that move in straight lines, sixteen to a node.
//!
//! Two boxes are apart throughout a step if one is beyond the other, on the same side, at both its ends.
//! Unlike a box around a whole sweep, that does not grow with the motion that neighbours share.

use fearless_simd::{Simd, SimdBase, SimdMask, f32x16, u32x16};
use flexure_geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

const WIDTH: usize = 16;
/// Leaves that are worth a thread.
pub(crate) const LEAVES_A_TASK: usize = 32;

/// The least x, y and z at the start and at the end of a step, and then minus the greatest.
#[derive(Clone, Copy)]
pub(crate) struct Span([f32; 12]);

impl Span {
    const EMPTY: Self = Self([f32::INFINITY; 12]);

    #[inline(always)]
    pub fn of_ball(from: DVec3, to: DVec3, radius: f64) -> Self {
        // The margin covers rounding to single precision.
        let low = |value: f64| (value - radius - 2e-7 * (value.abs() + radius)) as f32;
        let values = [from.x, from.y, from.z, to.x, to.y, to.z];
        Self(std::array::from_fn(|i| low(if i < 6 { values[i] } else { -values[i - 6] })))
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node([[f32; WIDTH]; 12]);

impl Node {
    #[inline(always)]
    fn lane(&self, lane: usize) -> Span {
        Span(std::array::from_fn(|i| self.0[i][lane % WIDTH]))
    }

    /// Sets its lanes, and gives the box around them.
    #[inline(always)]
    fn fill(&mut self, spans: impl Iterator<Item = Span>) -> Span {
        spans.take(WIDTH).enumerate().fold(Span::EMPTY, |all, (lane, span)| {
            (0..12).for_each(|i| self.0[i][lane] = span.0[i]);
            all.union(span)
        })
    }

    /// A bit for each lane that may meet a box.
    #[inline(always)]
    fn meets<S: Simd>(&self, simd: S, span: Span) -> u64 {
        let beyond = |i: usize| f32x16::load_array_ref(simd, &self.0[i]).simd_gt(-span.0[(i + 6) % 12]);
        let side = |i: usize| beyond(i) & beyond(i + 3);
        !(side(0) | side(1) | side(2) | side(6) | side(7) | side(8)).to_bitmask() & 0xffff
    }
}

#[inline(always)]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// A tree over items of `N` points each. Its shape is fixed, and its boxes are refitted.
pub(crate) struct Tree<const N: usize> {
    items: Vec<[u32; N]>,
    /// For each leaf, its items' points' kin.
    kin: Vec<[[u32; WIDTH]; N]>,
    /// From the leaves to the root, the nodes and the box around each.
    levels: Vec<(Vec<Node>, Vec<Span>)>,
}

/// Orders items so that every aligned run of 2ⁿ is compact.
fn order<T: Send>(items: &mut [(DVec3, T)]) {
    if items.len() > WIDTH {
        let axis = Bounds::around(items.iter().map(|item| item.0)).sides().max_position();
        let half = items.len().next_power_of_two() / 2;
        items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = items.split_at_mut(half);
        if half > 1000 {
            _ = rayon::join(|| order(low), || order(high))
        } else {
            _ = (order(low), order(high))
        }
    }
}

impl<const N: usize> Tree<N> {
    /// `point` gives where a point is, for the tree's shape, and its kin.
    pub fn new(items: impl Iterator<Item = [u32; N]>, point: impl Fn(u32) -> (DVec3, u32)) -> Self {
        let mut placed = Vec::from_iter(items.map(|item| (item.iter().map(|&i| point(i).0).sum(), item)));
        order(&mut placed);
        let items = Vec::from_iter(placed.into_iter().map(|(_, item)| item));
        let kin = items.chunks(WIDTH).map(|leaf| {
            std::array::from_fn(|i| {
                std::array::from_fn(|lane| leaf.get(lane).map_or(0, |item| point(item[i]).1))
            })
        });
        let (mut levels, mut count) = (Vec::new(), items.len());
        while count > 1 || levels.len() < 2 {
            count = count.div_ceil(WIDTH);
            levels.push((vec![Node([[f32::INFINITY; WIDTH]; 12]); count], vec![Span::EMPTY; count]));
        }
        Self { kin: kin.collect(), items, levels }
    }

    pub fn leaves(&self) -> usize {
        self.kin.len()
    }

    pub fn leaf(&self, leaf: usize) -> &[[u32; N]] {
        &self.items[leaf * WIDTH..self.items.len().min((leaf + 1) * WIDTH)]
    }

    /// Fits the boxes to those of the points.
    pub fn refit(&mut self, points: &[Span]) {
        type Level<'a> = (&'a mut [Node], &'a mut [Span]);
        let fit = |((nodes, spans), items): (Level, &[[u32; N]])| {
            flexure_solver::vectorised(
                #[inline(always)]
                || {
                    let around = |item: &[u32; N]| {
                        item.iter().fold(Span::EMPTY, |all, &i| all.union(points[i as usize]))
                    };
                    for ((node, span), items) in nodes.iter_mut().zip(spans).zip(items.chunks(WIDTH)) {
                        *span = node.fill(items.iter().map(around));
                    }
                },
            );
        };
        const RUN: usize = 8 * LEAVES_A_TASK;
        let (nodes, spans) = &mut self.levels[0];
        nodes
            .par_chunks_mut(RUN)
            .zip(spans.par_chunks_mut(RUN))
            .zip(self.items.par_chunks(RUN * WIDTH))
            .for_each(fit);
        for level in 1..self.levels.len() {
            let ([.., (_, below)], [(nodes, spans), ..]) = self.levels.split_at_mut(level) else { return };
            for ((node, span), below) in nodes.iter_mut().zip(spans).zip(below.chunks(WIDTH)) {
                *span = node.fill(below.iter().copied());
            }
        }
    }

    /// Visits each item of a leaf with each of `other`'s that it may meet and is no kin to. With `once`, the
    /// two trees are the same, and each pair comes from only one of its sides.
    #[inline(always)]
    pub fn meetings<S: Simd, const M: usize>(
        &self,
        (simd, stack): (S, &mut Vec<(usize, usize)>),
        leaf: usize,
        other: &Tree<M>,
        once: bool,
        mut visit: impl FnMut([u32; N], [u32; M]),
    ) {
        let (own, span) = (&self.levels[0].0[leaf], self.levels[0].1[leaf]);
        stack.extend((other.leaves() > 0).then_some((other.levels.len() - 1, 0)));
        while let Some((level, index)) = stack.pop() {
            let (node, around) = (&other.levels[level].0[index], other.levels[level].1[index]);
            if level > 0 {
                let first = if once { leaf >> (4 * (level - 1)) } else { 0 };
                let children = bits(node.meets(simd, span)).map(|lane| index * WIDTH + lane);
                stack.extend(children.filter(|&child| child >= first).map(|child| (level - 1, child)));
                continue;
            }
            for lane in bits(own.meets(simd, around)) {
                let mut mask = node.meets(simd, own.lane(lane));
                if once && index == leaf {
                    mask &= !0 << lane;
                }
                for theirs in &other.kin[index] {
                    let theirs = u32x16::load_array_ref(simd, theirs);
                    self.kin[leaf].iter().for_each(|own| mask &= !theirs.simd_eq(own[lane]).to_bitmask());
                }
                for met in bits(mask) {
                    visit(self.items[leaf * WIDTH + lane], other.items[index * WIDTH + met]);
                }
            }
        }
    }
}
