//! Solving with a factor. Each front has its own dense copy of the vector, so that all arithmetic
//! is on whole lines and two subtrees never write to the same place.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Level, Select, Simd, SimdBase, SimdFloat, dispatch};

use super::Entry;
use super::fronts::{Front, GUARD, Shape};
use super::lines::{
    IS_CRAMPED, MOST_LANES, Real, is_wide, lanes, load, load_at, splat, store, without_small,
};
use crate::block::Block;
use crate::parallel::join_if;

/// One line for each right-hand side. Those past `Entry::SIDES` are unused.
type Sides<S, T> = [<T as Real>::Vector<S>; 3];

/// The line that holds a strip of a right-hand side.
#[inline(always)]
fn line(shape: &Shape, side: usize, strip: usize) -> usize {
    GUARD + side * shape.strips() + strip
}

/// Where one axis of a front's `block`th block lies among the scalars of its vector.
#[inline(always)]
fn scalar<T: Real, E: Entry>(shape: &Shape, block: usize, axis: usize) -> usize {
    line(shape, axis / E::WIDTH, 0) * T::LANES + block * E::WIDTH + axis % E::WIDTH
}

/// y = L⁻¹ (`scale` · `rhs`), from the leaves up.
pub(super) fn forward<T: Real, E: Entry>(
    front: &Front,
    values: &[T::Line],
    vectors: &mut [T::Line],
    rhs: &[Block],
    scale: f64,
) {
    let (mut values, mut vector, mut children) = (values, vectors, None);
    if let Some([a, b]) = front.children.as_deref() {
        let (a_values, b_values, a_vectors, b_vectors);
        (a_values, values) = values.split_at(a.subtree.factor_lines);
        (b_values, values) = values.split_at(b.subtree.factor_lines);
        (a_vectors, vector) = vector.split_at_mut(a.subtree.vector_lines);
        (b_vectors, vector) = vector.split_at_mut(b.subtree.vector_lines);
        join_if(
            front.forks_to_solve,
            || forward::<T, E>(a, a_values, a_vectors, rhs, scale),
            || forward::<T, E>(b, b_values, b_vectors, rhs, scale),
        );
        children = Some([(a, &*a_vectors), (b, &*b_vectors)]);
    }
    dispatch!(Level::new(), simd => {
        read_blocks::<_, T, E>(simd, &front.shape, &rhs[front.blocks.clone()], scale, vector);
        for &(child, vectors) in children.iter().flatten() {
            add_child::<_, T, E>(simd, &front.shape, child, &vectors[vectors.len() - child.shape.vector_lines..], vector);
        }
        forward_front::<_, T, E>(simd, &front.shape, values, vector);
    });
}

/// x = L⁻ᵀ S y, from the root down; then `out` −= x on the given `axes`.
pub(super) fn backward<T: Real, E: Entry>(
    front: &Front,
    values: &[T::Line],
    vectors: &mut [T::Line],
    parent: &[T::Line],
    axes: Block,
    out: &mut [Block],
) {
    let shape = &front.shape;
    let (values, own_values) = values.split_at(values.len() - shape.factor_lines());
    let (vectors, vector) = vectors.split_at_mut(vectors.len() - shape.vector_lines);
    let (out, own_out) = out.split_at_mut(out.len() - front.blocks.len());
    dispatch!(Level::new(), simd => {
        copy_from_parent::<_, T, E>(simd, front, parent, vector);
        backward_front::<_, T, E>(simd, shape, own_values, vector);
        let scalars: &[T] = cast_slice(vector);
        for (i, block) in own_out.iter_mut().enumerate() {
            let axis = |axis| scalars[scalar::<T, E>(shape, i, axis)].widen();
            *block -= Block([axis(0), axis(1), axis(2), 0.0]) * axes;
        }
    });
    if let Some([a, b]) = front.children.as_deref() {
        let (a_values, b_values) = values.split_at(a.subtree.factor_lines);
        let (a_vectors, b_vectors) = vectors.split_at_mut(a.subtree.vector_lines);
        let (a_out, b_out) = out.split_at_mut(a.subtree.blocks);
        join_if(
            front.forks_to_solve,
            || backward::<T, E>(a, a_values, a_vectors, vector, axes, a_out),
            || backward::<T, E>(b, b_values, b_vectors, vector, axes, b_out),
        );
    }
}

#[inline(always)]
fn read_blocks<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    rhs: &[Block],
    scale: f64,
    vector: &mut [T::Line],
) {
    for line in &mut vector[GUARD..shape.vector_lines - GUARD] {
        store::<S, T>(splat(simd, T::default()), line);
    }
    let scalars: &mut [T] = cast_slice_mut(vector);
    for (i, &block) in rhs.iter().enumerate() {
        let scaled = (block * scale).0.map(T::narrow);
        for (axis, &value) in scaled[..3].iter().enumerate() {
            scalars[scalar::<T, E>(shape, i, axis)] = value;
        }
    }
}

#[inline(always)]
fn add_child<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    child: &Front,
    child_vector: &[T::Line],
    vector: &mut [T::Line],
) {
    let scalars: &[T] = cast_slice(child_vector);
    for run in &child.runs {
        let (from, to) = (run.boundary_row as usize, run.parent_row as usize);
        let mask = lanes::<S, T>(simd, to, run.rows);
        for side in 0..E::SIDES {
            let first = line(&child.shape, side, child.shape.own_strips) * T::LANES + from - to % T::LANES;
            let target = &mut vector[line(shape, side, to / T::LANES)];
            let old = load::<S, T>(simd, target);
            store::<S, T>(mask.select(old + load_at(simd, scalars, first), old), target);
        }
    }
}

#[inline(always)]
fn copy_from_parent<S: Simd, T: Real, E: Entry>(
    simd: S,
    front: &Front,
    parent: &[T::Line],
    vector: &mut [T::Line],
) {
    let (shape, scalars): (_, &[T]) = (&front.shape, cast_slice(parent));
    let parent_strips = parent.len().saturating_sub(2 * GUARD) / E::SIDES;
    for run in &front.runs {
        let (to, from) = (run.boundary_row as usize, run.parent_row as usize);
        let mask = lanes::<S, T>(simd, to, run.rows);
        for side in 0..E::SIDES {
            let first = (GUARD + side * parent_strips) * T::LANES + from - to % T::LANES;
            let target = &mut vector[line(shape, side, shape.own_strips + to / T::LANES)];
            store::<S, T>(mask.select(load_at(simd, scalars, first), load::<S, T>(simd, target)), target);
        }
    }
}

/// For each run of columns, its sum weighted by the vector's entries from strip `strip` on.
/// Loads limit this loop, and the runs share those of the weights.
#[inline(always)]
fn combine<S: Simd, T: Real, E: Entry, const RUNS: usize>(
    simd: S,
    shape: &Shape,
    columns: [&[T::Line]; RUNS],
    vector: &[T::Line],
    strip: usize,
) -> [Sides<S, T>; RUNS] {
    let (scalars, count): (&[T], _) = (cast_slice(vector), columns[0].len());
    let weights: [&[T]; 3] =
        std::array::from_fn(|side| &scalars[line(shape, side % E::SIDES, strip) * T::LANES..][..count]);
    assert!(columns.iter().all(|run| run.len() == count));
    // Even and odd columns have a sum each, because one sum would wait on its own last addition.
    let mut sums = [[[splat(simd, T::default()); 3]; RUNS]; 2];
    let mut c = 0;
    'columns: loop {
        for sums in &mut sums[..if IS_CRAMPED { 1 } else { 2 }] {
            if c >= count {
                break 'columns;
            }
            for (run, sums) in columns.iter().zip(sums) {
                let column = load::<S, T>(simd, &run[c]);
                for side in 0..E::SIDES {
                    sums[side] = column.mul_add(splat(simd, weights[side][c]), sums[side]);
                }
            }
            c += 1;
        }
    }
    let [mut even, odd] = sums;
    for (even, odd) in even.iter_mut().zip(odd) {
        for side in 0..E::SIDES {
            even[side] += odd[side];
        }
    }
    even
}

#[inline(always)]
fn subtract<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    vector: &mut [T::Line],
    strip: usize,
    amounts: Sides<S, T>,
) {
    for (side, &amount) in amounts.iter().enumerate().take(E::SIDES) {
        let target = &mut vector[line(shape, side, strip)];
        store::<S, T>(load::<S, T>(simd, target) - amount, target);
    }
}

/// Multiplies an own strip of the vector by D⁻¹, or by D⁻ᵀ.
#[inline(always)]
fn apply_tile<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    values: &[T::Line],
    vector: &mut [T::Line],
    strip: usize,
    transposed: bool,
) {
    let width = shape.width(strip);
    let tile = &values[shape.strip(strip) + strip * T::LANES + usize::from(transposed) * width..][..width];
    let [result] = combine::<S, T, E, 1>(simd, shape, [tile], vector, strip);
    for (side, &result) in result.iter().enumerate().take(E::SIDES) {
        let kept = without_small::<S, T>(simd, result, T::NEGLIGIBLE * T::NEGLIGIBLE);
        store::<S, T>(kept, &mut vector[line(shape, side, strip)]);
    }
}

#[inline(always)]
fn forward_front<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    values: &[T::Line],
    vector: &mut [T::Line],
) {
    let paired = if is_wide(simd) { shape.boundary_strips / 2 * 2 } else { 0 };
    for strip in 0..shape.strips() - paired {
        let known = shape.own_rows.min(strip * T::LANES);
        if known > 0 {
            let [sums] =
                combine::<S, T, E, 1>(simd, shape, [&values[shape.strip(strip)..][..known]], vector, 0);
            subtract::<S, T, E>(simd, shape, vector, strip, sums);
        }
        if strip < shape.own_strips {
            apply_tile::<S, T, E>(simd, shape, values, vector, strip, false);
        }
    }
    for strip in (shape.strips() - paired..shape.strips()).step_by(2) {
        let (first, second) = values[shape.strip(strip)..][..2 * shape.own_rows].split_at(shape.own_rows);
        let sums = combine::<S, T, E, 2>(simd, shape, [first, second], vector, 0);
        subtract::<S, T, E>(simd, shape, vector, strip, sums[0]);
        subtract::<S, T, E>(simd, shape, vector, strip + 1, sums[1]);
    }
}

#[inline(always)]
fn backward_front<S: Simd, T: Real, E: Entry>(
    simd: S,
    shape: &Shape,
    values: &[T::Line],
    vector: &mut [T::Line],
) {
    for panel in (0..shape.own_strips).rev() {
        for side in 0..E::SIDES {
            let (signs, target) = (&values[shape.signs() + panel], &mut vector[line(shape, side, panel)]);
            store::<S, T>(load::<S, T>(simd, target) * load::<S, T>(simd, signs), target);
        }
        if panel + 1 < shape.strips() {
            let sums = match (is_wide(simd), E::SIDES) {
                (true, _) => dots::<S, T, E, 8>(simd, shape, values, vector, panel),
                (false, 1) if !IS_CRAMPED => dots::<S, T, E, 4>(simd, shape, values, vector, panel),
                (false, _) => dots::<S, T, E, 2>(simd, shape, values, vector, panel),
            };
            subtract::<S, T, E>(simd, shape, vector, panel, sums);
        }
        apply_tile::<S, T, E>(simd, shape, values, vector, panel, true);
    }
}

/// The dot product of each column of a panel with the solved rows below it, `COLUMNS` at a time.
#[inline(always)]
fn dots<S: Simd, T: Real, E: Entry, const COLUMNS: usize>(
    simd: S,
    shape: &Shape,
    values: &[T::Line],
    vector: &[T::Line],
    panel: usize,
) -> Sides<S, T> {
    let zero = splat(simd, T::default());
    let mut groups = [[zero; MOST_LANES / 2]; 3];
    let columns = panel * T::LANES..shape.own_rows.min((panel + 1) * T::LANES);
    for (group, first) in columns.step_by(COLUMNS).enumerate() {
        let mut sums = [[zero; COLUMNS]; 3];
        for strip in panel + 1..shape.strips() {
            let mut solved = [zero; 3];
            for (side, solved) in solved.iter_mut().enumerate().take(E::SIDES) {
                *solved = load::<S, T>(simd, &vector[line(shape, side, strip)]);
            }
            // Columns past the last give sums that land in padding, where nothing reads them.
            for (c, column) in values[shape.strip(strip) + first..][..COLUMNS].iter().enumerate() {
                let column = load::<S, T>(simd, column);
                for side in 0..E::SIDES {
                    sums[side][c] = column.mul_add(solved[side], sums[side][c]);
                }
            }
        }
        for side in 0..E::SIDES {
            groups[side][group] = fold::<S, T>(&mut sums[side]);
        }
    }
    let mut totals = [zero; 3];
    for side in 0..E::SIDES {
        totals[side] = fold::<S, T>(&mut groups[side][..T::LANES / COLUMNS]);
    }
    totals
}

/// Adds neighbouring lanes until n vectors fit in one, whose i-th n-th has the sum that vector i had.
#[inline(always)]
fn fold<S: Simd, T: Real>(vectors: &mut [T::Vector<S>]) -> T::Vector<S> {
    for half in [4, 2, 1] {
        for i in 0..if half < vectors.len() { half } else { 0 } {
            let (even, odd) = vectors[2 * i].deinterleave(vectors[2 * i + 1]);
            vectors[i] = even + odd;
        }
    }
    vectors[0]
}
