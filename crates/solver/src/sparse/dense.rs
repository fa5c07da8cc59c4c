//! Eliminating the own rows of one assembled front, as L S Lᵀ with S the signs of the pivots.
//!
//! Pivots are taken a *panel* at a time, a panel being the columns of one own strip. A few strips of
//! rows stay in the cache while the finished strips above them stream past.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use fearless_simd::{Level, Simd, SimdFloat, dispatch};

use super::fronts::Shape;
use super::lines::{IS_CRAMPED, Real, is_wide, load, splat, store, without_small};
use crate::parallel::join_if;

/// Strips that are worked on together.
const GROUP: usize = 4;
/// Multiply-adds above which a run of strips is shared between two threads.
const FORK_WORK: usize = 400_000;

/// Calls a kernel with as many strips and columns of sums as fit in this processor's registers.
macro_rules! sized {
    ($kernel:ident($($argument:expr),*)) => {
        dispatch!(Level::new(), simd => match is_wide(simd) {
            true => $kernel::<_, T, 2, 8>(simd, $($argument),*),
            false if IS_CRAMPED => $kernel::<_, T, 1, 2>(simd, $($argument),*),
            false => $kernel::<_, T, 1, 4>(simd, $($argument),*),
        })
    };
}

/// The strips that are finished.
#[derive(Clone, Copy)]
struct Pivots<'a, T: Real> {
    shape: &'a Shape,
    values: &'a [T::Line],
    /// ±1 for each column, or empty while all are positive.
    signs: &'a [T],
}

/// Returns how many pivots were negative; or `None` at one that is zero, or negative and not `allowed`.
pub(super) fn eliminate<T: Real>(
    shape: &Shape,
    values: &mut [T::Line],
    update: &mut [T::Line],
    allowed: bool,
) -> Option<usize> {
    let (values, signs) = values.split_at_mut(shape.signs());
    let mut negative = 0;
    let known = |negative: usize| if negative > 0 { shape.own_strips } else { 0 };
    for first in (0..shape.own_strips).step_by(GROUP) {
        let end = shape.own_strips.min(first + GROUP);
        for strip in first..end {
            let (above, row) = values.split_at_mut(shape.strip(strip));
            let pivots = Pivots::<T> { shape, values: above, signs: cast_slice(&signs[..known(negative)]) };
            sized!(prepare_tile(pivots, row, first, strip));
            let tile = &mut row[strip * T::LANES..][..2 * shape.width(strip)];
            negative += dispatch!(Level::new(), simd => invert_tile::<_, T>(simd, tile, &mut signs[strip]))?;
            if negative > 0 && !allowed {
                return None;
            }
        }
        let (above, rows) = values.split_at_mut(shape.strip(end));
        let pivots = Pivots::<T> { shape, values: above, signs: cast_slice(&signs[..known(negative)]) };
        let work = (end - first) * T::LANES * end * T::LANES;
        in_groups(rows, end..shape.strips(), work, &|strip| shape.strip(strip), &|rows, strips| {
            sized!(divide_rows(pivots, rows, strips, first..end));
        });
    }
    let pivots = Pivots::<T> { shape, values, signs: cast_slice(&signs[..known(negative)]) };
    let (rows, work) = (&mut update[shape.update_strip(0)..], shape.own_rows * shape.boundary_rows / 2);
    in_groups(rows, 0..shape.boundary_strips, work, &|strip| shape.update_strip(strip), &|rows, strips| {
        sized!(subtract_from_update(pivots, rows, strips));
    });
    Some(negative)
}

/// Hands out `strips` in groups, each with its own lines. `work` is that of one strip.
fn in_groups<L: Send>(
    lines: &mut [L],
    strips: Range<usize>,
    work: usize,
    start: &(impl Fn(usize) -> usize + Sync),
    task: &(impl Fn(&mut [L], Range<usize>) + Sync),
) {
    if strips.len() <= GROUP {
        return task(lines, strips);
    }
    let middle = strips.start + (strips.len() / 2).next_multiple_of(GROUP);
    let (low, high) = lines.split_at_mut(start(middle) - start(strips.start));
    join_if(
        strips.len() * work > FORK_WORK,
        || in_groups(low, strips.start..middle, work, start, task),
        || in_groups(high, middle..strips.end, work, start, task),
    );
}

/// Columns `first..first + COLUMNS` of left · S · rightᵀ, where left is the strips at `starts` in `lines`.
/// Nearly all of the arithmetic happens here.
#[inline(always)]
fn product<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    (lines, starts): (&[T::Line], [usize; STRIPS]),
    signs: &[T],
    right: &[T::Line],
    first: usize,
) -> [[T::Vector<S>; COLUMNS]; STRIPS] {
    let zero = splat(simd, T::default());
    let mut sums = [[zero; COLUMNS]; STRIPS];
    let left: [&[T::Line]; STRIPS] = std::array::from_fn(|s| &lines[starts[s]..][..right.len()]);
    assert!(first <= T::LANES - COLUMNS && left.iter().all(|strip| strip.len() == right.len()));
    macro_rules! add_column {
        ($k:expr $(, $scale:expr)?) => {
            let mut column = [zero; STRIPS];
            for s in 0..STRIPS {
                column[s] = load::<S, T>(simd, &left[s][$k]) $(* $scale)?;
            }
            for (c, &weight) in right[$k].as_ref()[first..first + COLUMNS].iter().enumerate() {
                for s in 0..STRIPS {
                    sums[s][c] = column[s].mul_add(splat(simd, weight), sums[s][c]);
                }
            }
        };
    }
    for k in 0..right.len() {
        add_column!(k);
    }
    // Negative pivots are few, so their columns are taken out twice afterwards.
    for (k, &sign) in signs.iter().enumerate().take(right.len()) {
        if sign < T::default() {
            add_column!(k, sign + sign);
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

/// Finishes an own strip from panel `first` up to its diagonal tile, and updates that tile.
#[inline(always)]
fn prepare_tile<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    pivots: Pivots<T>,
    row: &mut [T::Line],
    first: usize,
    strip: usize,
) {
    for panel in first..strip {
        divide::<S, T, 1, COLUMNS>(simd, pivots, row, [0], panel);
    }
    let (done, tile) = row.split_at_mut(strip * T::LANES);
    let width = pivots.shape.width(strip);
    for column in (0..if strip == 0 { 0 } else { width }).step_by(COLUMNS) {
        let [sums] = product::<S, T, 1, COLUMNS>(simd, (done, [0]), pivots.signs, done, column);
        subtract::<S, T, COLUMNS>(simd, &mut tile[column..width], &sums);
    }
}

/// Finishes some panels of the `strips` that are in `rows`.
#[inline(always)]
fn divide_rows<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    pivots: Pivots<T>,
    rows: &mut [T::Line],
    strips: Range<usize>,
    panels: Range<usize>,
) {
    let start = |strip: usize| pivots.shape.strip(strip) - pivots.shape.strip(strips.start);
    let whole = strips.start + strips.len() % STRIPS;
    for panel in panels {
        for strip in strips.start..whole {
            divide::<S, T, 1, COLUMNS>(simd, pivots, rows, [start(strip)], panel);
        }
        for strip in (whole..strips.end).step_by(STRIPS) {
            divide::<S, T, STRIPS, COLUMNS>(
                simd,
                pivots,
                rows,
                std::array::from_fn(|s| start(strip + s)),
                panel,
            );
        }
    }
}

/// Subtracts the earlier panels from one panel of the strips at `starts`, and multiplies it by D⁻ᵀ S.
#[inline(always)]
fn divide<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    Pivots { shape, values, signs }: Pivots<T>,
    rows: &mut [T::Line],
    starts: [usize; STRIPS],
    panel: usize,
) {
    let (done, width) = (panel * T::LANES, shape.width(panel));
    let (earlier, inverse) = values[shape.strip(panel)..].split_at(done);
    for first in (0..if done == 0 { 0 } else { width }).step_by(COLUMNS) {
        let sums = product::<S, T, STRIPS, COLUMNS>(simd, (rows, starts), signs, earlier, first);
        for (start, sums) in starts.iter().zip(&sums) {
            subtract::<S, T, COLUMNS>(simd, &mut rows[start + done..][first..width], sums);
        }
    }
    // D⁻ᵀ is upper triangular, so going from the last column works in place.
    let tiles = starts.map(|start| start + done);
    for group in (0..width.div_ceil(COLUMNS)).rev() {
        let (first, end) = (group * COLUMNS, width.min((group + 1) * COLUMNS));
        let sums = product::<S, T, STRIPS, COLUMNS>(simd, (rows, tiles), &[], &inverse[..end], first);
        for (&tile, sums) in tiles.iter().zip(&sums) {
            let lines = &mut rows[tile..][first..end];
            for (c, &sum) in sums.iter().enumerate() {
                if let Some(line) = lines.get_mut(c) {
                    store::<S, T>(without_small::<S, T>(simd, sum, T::NEGLIGIBLE), line);
                }
            }
        }
    }
    for (c, &sign) in signs.iter().skip(done).take(width).enumerate() {
        for tile in tiles {
            store::<S, T>(load::<S, T>(simd, &rows[tile + c]) * sign, &mut rows[tile + c]);
        }
    }
}

/// U −= L S Lᵀ, for the boundary `strips` that are in `update`.
#[inline(always)]
fn subtract_from_update<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    pivots: Pivots<T>,
    update: &mut [T::Line],
    strips: Range<usize>,
) {
    for column in (0..pivots.shape.boundary_rows.min(strips.end * T::LANES)).step_by(COLUMNS) {
        let first = strips.start.max(column / T::LANES);
        let whole = first + (strips.end - first) % STRIPS;
        for strip in first..whole {
            update_tile::<S, T, 1, COLUMNS>(simd, pivots, update, strips.start, strip, column);
        }
        for strip in (whole..strips.end).step_by(STRIPS) {
            update_tile::<S, T, STRIPS, COLUMNS>(simd, pivots, update, strips.start, strip, column);
        }
    }
}

/// `update` begins with the strip `origin`.
#[inline(always)]
fn update_tile<S: Simd, T: Real, const STRIPS: usize, const COLUMNS: usize>(
    simd: S,
    Pivots { shape, values, signs }: Pivots<T>,
    update: &mut [T::Line],
    origin: usize,
    strip: usize,
    column: usize,
) {
    let start = |strip: usize| shape.boundary_strip(strip);
    let (left, right) =
        (std::array::from_fn(|s| start(strip + s)), &values[start(column / T::LANES)..][..shape.own_rows]);
    let sums = product::<S, T, STRIPS, COLUMNS>(simd, (values, left), signs, right, column % T::LANES);
    for (s, sums) in sums.iter().enumerate() {
        let first = shape.update_strip(strip + s) - shape.update_strip(origin) + column;
        subtract::<S, T, COLUMNS>(simd, &mut update[first..][..COLUMNS], sums);
    }
}

/// Turns a diagonal tile A = D S Dᵀ, in the first half of `lines`, into D⁻¹ followed by D⁻ᵀ. The column
/// operations that take A to D S take the identity to D⁻ᵀ. Returns how many signs are negative.
#[inline(always)]
fn invert_tile<S: Simd, T: Real>(simd: S, lines: &mut [T::Line], signs: &mut T::Line) -> Option<usize> {
    let (tile, transposed) = lines.split_at_mut(lines.len() / 2);
    let (mut weights, mut negative) = (T::Line::zeroed(), 0);
    for (j, line) in transposed.iter_mut().enumerate() {
        *line = T::Line::zeroed();
        line.as_mut()[j] = T::from(1u8);
    }
    for j in 0..tile.len().min(T::LANES) {
        let pivot = tile[j].as_ref()[j].widen();
        if !pivot.is_finite() || pivot.abs() <= T::NEGLIGIBLE {
            return None;
        }
        signs.as_mut()[j] = T::narrow(pivot.signum());
        negative += usize::from(pivot < 0.0);
        let (column, inverse) = (load::<S, T>(simd, &tile[j]), load::<S, T>(simd, &transposed[j]));
        store::<S, T>(column * splat(simd, T::narrow(-1.0 / pivot)), &mut weights);
        for c in j + 1..tile.len() {
            let weight = splat(simd, weights.as_ref()[c]);
            store::<S, T>(column.mul_add(weight, load::<S, T>(simd, &tile[c])), &mut tile[c]);
            store::<S, T>(inverse.mul_add(weight, load::<S, T>(simd, &transposed[c])), &mut transposed[c]);
        }
        let inverse = inverse * splat(simd, T::narrow(pivot.abs().sqrt().recip()));
        store::<S, T>(without_small::<S, T>(simd, inverse, T::NEGLIGIBLE), &mut transposed[j]);
    }
    bytemuck::fill_zeroes(tile);
    for (j, line) in transposed.iter().enumerate() {
        for (column, &value) in tile.iter_mut().zip(&line.as_ref()[..=j]) {
            column.as_mut()[j] = value;
        }
    }
    Some(negative)
}
