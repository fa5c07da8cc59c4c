//! The numeric factorisation: assemble each front, and eliminate its own rows.

use bytemuck::{Zeroable, cast_slice, fill_zeroes};
use fearless_simd::{Level, Select, Simd, SimdFloat, dispatch};

use super::fronts::{Front, Shape};
use super::lines::{MOST_LANES, Real, is_wide, lanes, load, load_at, splat, store, without_small};
use super::{Entry, Matrix, Pattern};

/// The matrix being factorised.
pub(super) struct Source<'a, E> {
    pub pattern: &'a Pattern,
    pub matrix: &'a Matrix<E>,
    pub rows: &'a [u32],
    pub scale: f64,
}

/// Fills a subtree's `values` and its root's `update`. Returns false at a pivot that is not positive.
pub(super) fn subtree<T: Real, E: Entry>(
    front: &Front,
    source: &Source<E>,
    values: &mut [T::Line],
    update: &mut [T::Line],
    scratch: &mut [T::Line],
) -> bool {
    let Some([a, b]) = front.children.as_deref() else {
        return one_front::<T, E>(front, source, &[], values, update);
    };
    let (a_values, values) = values.split_at_mut(a.subtree.factor_lines);
    let (b_values, values) = values.split_at_mut(b.subtree.factor_lines);
    let (a_update, scratch) = scratch.split_at_mut(a.shape.update_lines());
    let (b_update, scratch) = scratch.split_at_mut(b.shape.update_lines());
    let mut first = |scratch: &mut _| subtree::<T, E>(a, source, a_values, a_update, scratch);
    let mut second = |scratch: &mut _| subtree::<T, E>(b, source, b_values, b_update, scratch);
    let definite = if front.forks_to_factor {
        let (a_scratch, b_scratch) = scratch.split_at_mut(a.scratch_lines);
        rayon::join(|| first(a_scratch), || second(b_scratch)) == (true, true)
    } else {
        first(scratch) && second(scratch)
    };
    definite && one_front::<T, E>(front, source, &[(a, a_update), (b, b_update)], values, update)
}

fn one_front<T: Real, E: Entry>(
    front: &Front,
    source: &Source<E>,
    children: &[(&Front, &[T::Line])],
    values: &mut [T::Line],
    update: &mut [T::Line],
) -> bool {
    fill_zeroes(values);
    fill_zeroes(update);
    copy_entries::<T, E>(front, source, values);
    eliminate_front::<T>(&front.shape, children, values, update)
}

fn copy_entries<T: Real, E: Entry>(front: &Front, source: &Source<E>, values: &mut [T::Line]) {
    for (i, block) in front.blocks.clone().enumerate() {
        let slots = source.pattern.slots(block..block + 1);
        let entries = source.matrix.values[slots.clone()].iter().zip(&source.rows[slots]);
        for (nth, (entry, &first_row)) in entries.enumerate() {
            for r in 0..E::WIDTH {
                let row = first_row as usize + r;
                let lines = &mut values[front.shape.strip(row / T::LANES) + i * E::WIDTH..];
                // Of the diagonal block, which comes first, only the lower triangle has a place.
                for c in (0..E::WIDTH).filter(|&c| nth > 0 || c <= r) {
                    lines[c].as_mut()[row % T::LANES] = T::narrow(entry.get(r, c) * source.scale);
                }
            }
        }
    }
}

fn eliminate_front<T: Real>(
    shape: &Shape,
    children: &[(&Front, &[T::Line])],
    values: &mut [T::Line],
    update: &mut [T::Line],
) -> bool {
    #[inline(always)]
    fn sized_to_registers<S: Simd, T: Real>(
        simd: S,
        shape: &Shape,
        values: &mut [T::Line],
        update: &mut [T::Line],
    ) -> bool {
        match is_wide::<S>() {
            true => eliminate::<S, T, 2, 8>(simd, shape, values, update),
            false => eliminate::<S, T, 1, 4>(simd, shape, values, update),
        }
    }
    for (child, child_update) in children {
        dispatch!(Level::new(), simd => add_update::<_, T>(simd, shape, child, child_update, values, update));
    }
    dispatch!(Level::new(), simd => sized_to_registers::<_, T>(simd, shape, values, update))
}

/// Adds a child's update into its parent's front.
#[inline(always)]
fn add_update<S: Simd, T: Real>(
    simd: S,
    shape: &Shape,
    child: &Front,
    child_update: &[T::Line],
    values: &mut [T::Line],
    update: &mut [T::Line],
) {
    let scalars: &[T] = cast_slice(child_update);
    let padded = shape.own_strips * T::LANES;
    let own_columns = child.parent_rows.partition_point(|&row| (row as usize) < padded);
    for run in &child.runs {
        let (from, to) = (run.boundary_row as usize, run.parent_row as usize);
        let mask = lanes::<S, T>(simd, to, run.rows);
        let first = child.shape.update_strip(from / T::LANES) * T::LANES + from % T::LANES - to % T::LANES;
        let columns = &child.parent_rows[..from + usize::from(run.rows)];
        let mut sources = scalars[first..].chunks_exact(T::LANES);
        let (own, boundary) = columns.split_at(own_columns.min(columns.len()));
        let strip = to / T::LANES;
        let update_strip = shape.update_strip(strip.saturating_sub(shape.own_strips));
        let targets =
            [(own, &mut values[shape.strip(strip)..], 0), (boundary, &mut update[update_strip..], padded)];
        for (columns, lines, first_column) in targets {
            for (&column, source) in columns.iter().zip(&mut sources) {
                let line = &mut lines[column as usize - first_column];
                let old = load::<S, T>(simd, line);
                store::<S, T>(mask.select(old + load_at(simd, source, 0), old), line);
            }
        }
    }
}

/// Left-looking by tiles, with `STRIPS` × `COLUMNS` lines of each product kept in registers.
#[inline(always)]
fn eliminate<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    shape: &Shape,
    values: &mut [T::Line],
    update: &mut [T::Line],
) -> bool {
    for panel in 0..shape.own_strips {
        let width = T::LANES.min(shape.own_rows - panel * T::LANES);
        subtract_earlier_panels::<S, T, 1, COLUMNS>(simd, shape, values, panel, width, panel);
        if !invert_tile::<S, T>(simd, &mut values[shape.strip(panel) + panel * T::LANES..][..2 * width]) {
            return false;
        }
        let mut strip = panel + 1;
        while strip + STRIPS <= shape.strips() {
            subtract_earlier_panels::<S, T, STRIPS, COLUMNS>(simd, shape, values, panel, width, strip);
            divide_by_tile::<S, T, STRIPS, COLUMNS>(simd, shape, values, panel, width, strip);
            strip += STRIPS;
        }
        for strip in strip..shape.strips() {
            subtract_earlier_panels::<S, T, 1, COLUMNS>(simd, shape, values, panel, width, strip);
            divide_by_tile::<S, T, 1, COLUMNS>(simd, shape, values, panel, width, strip);
        }
    }
    let odd = shape.boundary_strips % STRIPS;
    for strip in 0..odd {
        subtract_from_update::<S, T, 1, COLUMNS>(simd, shape, values, update, strip);
    }
    for strip in (odd..shape.boundary_strips).step_by(STRIPS) {
        subtract_from_update::<S, T, STRIPS, COLUMNS>(simd, shape, values, update, strip);
    }
    true
}

/// `STRIPS` strips from `strip` on, each cut to the columns from `first` to `first + count`.
#[inline(always)]
fn cut<'a, L, const STRIPS: usize>(
    shape: &Shape,
    values: &'a [L],
    strip: usize,
    first: usize,
    count: usize,
) -> [&'a [L]; STRIPS] {
    std::array::from_fn(|s| &values[shape.strip(strip + s) + first..][..count])
}

/// Columns `first..first + COLUMNS` of left · rightᵀ. Nearly all of the arithmetic happens here.
#[inline(always)]
fn product<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    left: [&[T::Line]; STRIPS],
    right: &[T::Line],
    first: usize,
) -> [[T::Vector<S>; COLUMNS]; STRIPS] {
    let zero = splat(simd, T::default());
    let mut sums = [[zero; COLUMNS]; STRIPS];
    assert!(first <= T::LANES - COLUMNS && left.iter().all(|strip| strip.len() == right.len()));
    for (k, weights) in right.iter().enumerate() {
        let mut lines = [zero; STRIPS];
        for s in 0..STRIPS {
            lines[s] = load::<S, T>(simd, &left[s][k]);
        }
        for (c, &weight) in weights.as_ref()[first..first + COLUMNS].iter().enumerate() {
            for s in 0..STRIPS {
                sums[s][c] = lines[s].mul_add(splat(simd, weight), sums[s][c]);
            }
        }
    }
    sums
}

/// Subtracts `sums` from as many `lines` as there are.
#[inline(always)]
fn subtract<S: Simd, T: Real, const COLUMNS: usize>(
    simd: S,
    lines: &mut [T::Line],
    sums: &[T::Vector<S>; COLUMNS],
) {
    for (c, &sum) in sums.iter().enumerate() {
        if let Some(line) = lines.get_mut(c) {
            store::<S, T>(load::<S, T>(simd, line) - sum, line);
        }
    }
}

#[inline(always)]
fn subtract_earlier_panels<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    shape: &Shape,
    values: &mut [T::Line],
    panel: usize,
    width: usize,
    strip: usize,
) {
    let done = panel * T::LANES;
    for first in (0..if done == 0 { 0 } else { width }).step_by(COLUMNS) {
        let right = &values[shape.strip(panel)..][..done];
        let sums = product::<S, T, STRIPS, COLUMNS>(simd, cut(shape, values, strip, 0, done), right, first);
        for (s, sums) in sums.iter().enumerate() {
            subtract::<S, T, COLUMNS>(simd, &mut values[shape.strip(strip + s) + done..][first..width], sums);
        }
    }
}

/// Multiplies tiles by D⁻ᵀ. That is upper triangular, so going from the last column works in place.
#[inline(always)]
fn divide_by_tile<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    shape: &Shape,
    values: &mut [T::Line],
    panel: usize,
    width: usize,
    strip: usize,
) {
    let done = panel * T::LANES;
    for group in (0..width.div_ceil(COLUMNS)).rev() {
        let (first, end) = (group * COLUMNS, width.min((group + 1) * COLUMNS));
        let inverse = &values[shape.strip(panel) + done..][..end];
        let sums =
            product::<S, T, STRIPS, COLUMNS>(simd, cut(shape, values, strip, done, end), inverse, first);
        for (s, sums) in sums.iter().enumerate() {
            let lines = &mut values[shape.strip(strip + s) + done..][first..end];
            for (c, &sum) in sums.iter().enumerate() {
                if let Some(line) = lines.get_mut(c) {
                    store::<S, T>(without_small::<S, T>(simd, sum, T::NEGLIGIBLE), line);
                }
            }
        }
    }
}

/// U −= L Lᵀ, for `STRIPS` boundary strips from `strip` on.
#[inline(always)]
fn subtract_from_update<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    shape: &Shape,
    values: &[T::Line],
    update: &mut [T::Line],
    strip: usize,
) {
    let left = cut(shape, values, shape.own_strips + strip, 0, shape.own_rows);
    for column in (0..shape.boundary_rows.min((strip + STRIPS) * T::LANES)).step_by(COLUMNS) {
        let right = &values[shape.strip(shape.own_strips + column / T::LANES)..][..shape.own_rows];
        let sums = product::<S, T, STRIPS, COLUMNS>(simd, left, right, column % T::LANES);
        for (s, sums) in sums.iter().enumerate() {
            if column / T::LANES <= strip + s {
                subtract::<S, T, COLUMNS>(
                    simd,
                    &mut update[shape.update_strip(strip + s) + column..][..COLUMNS],
                    sums,
                );
            }
        }
    }
}

/// Turns a diagonal tile A = D Dᵀ, in the first half of `lines`, into D⁻¹ followed by D⁻ᵀ. The column
/// operations that take A to D take the identity to D⁻ᵀ.
#[inline(always)]
fn invert_tile<S: Simd, T: Real>(simd: S, lines: &mut [T::Line]) -> bool {
    let (tile, transposed) = lines.split_at_mut(lines.len() / 2);
    let mut weights = T::Line::zeroed();
    for (j, line) in transposed.iter_mut().enumerate() {
        *line = T::Line::zeroed();
        line.as_mut()[j] = T::from(1u8);
    }
    for j in 0..tile.len().min(MOST_LANES) {
        let pivot = tile[j].as_ref()[j].widen();
        if pivot.is_nan() || pivot <= T::NEGLIGIBLE {
            return false;
        }
        let (column, inverse) = (load::<S, T>(simd, &tile[j]), load::<S, T>(simd, &transposed[j]));
        store::<S, T>(column * splat(simd, T::narrow(-1.0 / pivot)), &mut weights);
        for c in j + 1..tile.len() {
            let weight = splat(simd, weights.as_ref()[c]);
            store::<S, T>(column.mul_add(weight, load::<S, T>(simd, &tile[c])), &mut tile[c]);
            store::<S, T>(inverse.mul_add(weight, load::<S, T>(simd, &transposed[c])), &mut transposed[c]);
        }
        let inverse = inverse * splat(simd, T::narrow(pivot.sqrt().recip()));
        store::<S, T>(without_small::<S, T>(simd, inverse, T::NEGLIGIBLE), &mut transposed[j]);
    }
    fill_zeroes(tile);
    for (j, line) in transposed.iter().enumerate() {
        for (column, &value) in tile.iter_mut().zip(&line.as_ref()[..=j]) {
            column.as_mut()[j] = value;
        }
    }
    true
}
