//! The numeric factorisation: assemble each front, and eliminate its own rows.

use bytemuck::{cast_slice, fill_zeroes};
use fearless_simd::{Level, Select, Simd, dispatch};

use super::dense::eliminate;
use super::fronts::{Front, Shape};
use super::lines::{Real, lanes, load, load_at, store};
use super::{Entry, Matrix, Pattern};

/// The matrix being factorised.
pub(super) struct Source<'a, E> {
    pub pattern: &'a Pattern,
    pub matrix: &'a Matrix<E>,
    pub rows: &'a [u32],
    pub scale: f64,
    /// Whether to go on past a negative pivot.
    pub indefinite: bool,
}

/// Fills a subtree's `values` and its root's `update`. Returns how many pivots were negative.
pub(super) fn subtree<T: Real, E: Entry>(
    front: &Front,
    source: &Source<E>,
    values: &mut [T::Line],
    update: &mut [T::Line],
    scratch: &mut [T::Line],
) -> Option<usize> {
    let Some([a, b]) = front.children.as_deref() else {
        return one_front::<T, E>(front, source, &[], values, update);
    };
    let (a_values, values) = values.split_at_mut(a.subtree.factor_lines);
    let (b_values, values) = values.split_at_mut(b.subtree.factor_lines);
    let (a_update, scratch) = scratch.split_at_mut(a.shape.update_lines());
    let (b_update, scratch) = scratch.split_at_mut(b.shape.update_lines());
    let mut first = |scratch: &mut _| subtree::<T, E>(a, source, a_values, a_update, scratch);
    let mut second = |scratch: &mut _| subtree::<T, E>(b, source, b_values, b_update, scratch);
    let negative = if front.forks_to_factor {
        let (a_scratch, b_scratch) = scratch.split_at_mut(a.scratch_lines);
        let (first, second) = rayon::join(|| first(a_scratch), || second(b_scratch));
        first? + second?
    } else {
        first(scratch)? + second(scratch)?
    };
    Some(negative + one_front::<T, E>(front, source, &[(a, a_update), (b, b_update)], values, update)?)
}

fn one_front<T: Real, E: Entry>(
    front: &Front,
    source: &Source<E>,
    children: &[(&Front, &[T::Line])],
    values: &mut [T::Line],
    update: &mut [T::Line],
) -> Option<usize> {
    fill_zeroes(values);
    fill_zeroes(update);
    copy_entries::<T, E>(front, source, values);
    for (child, child_update) in children {
        dispatch!(Level::new(), simd => add_update::<_, T>(simd, &front.shape, child, child_update, values, update));
    }
    eliminate::<T>(&front.shape, values, update, source.indefinite)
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
