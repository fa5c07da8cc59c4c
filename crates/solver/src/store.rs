//! The numbers that energies read beside positions. They belong to a state, so an energy itself never changes.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Set;
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Remembered;

/// What a [`Drive`](crate::Drive) sets at each time, such as the creases' targets.
pub type Parameters = Store<Set>;
/// One list among those.
pub type Parameter<T> = Field<Set, T>;
/// What depends on the way to a state, such as a hinge's count of turns.
pub type History = Store<Remembered>;
/// One list in that.
pub type Memory<T> = Field<Remembered, T>;

/// Lists of values that are made of f64, end to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Store<K>(pub(crate) Vec<f64>, PhantomData<K>);

/// Where a list is in a store.
#[derive(Clone, Copy, Debug)]
pub struct Field<K, T>(usize, usize, PhantomData<(K, T)>);

impl<K> Store<K> {
    /// Adds a list with these first values.
    pub fn add<T: Pod>(&mut self, values: impl IntoIterator<Item = T>) -> Field<K, T> {
        let start = self.0.len();
        values.into_iter().for_each(|value| self.0.extend(cast_slice::<T, f64>(&[value])));
        Field(start, self.0.len(), PhantomData)
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.copy_from_slice(&other.0);
    }
}

impl<K, T: Pod> Index<Field<K, T>> for Store<K> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, Field(start, end, _): Field<K, T>) -> &[T] {
        cast_slice(&self.0[start..end])
    }
}

impl<K, T: Pod> IndexMut<Field<K, T>> for Store<K> {
    fn index_mut(&mut self, Field(start, end, _): Field<K, T>) -> &mut [T] {
        cast_slice_mut(&mut self.0[start..end])
    }
}
