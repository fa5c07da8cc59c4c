//! Storage by cache lines, and the vector operations that the factor and the solve share.

use bytemuck::Pod;
use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdFloatElement, f32x16, f64x8};
use memmap2::MmapMut;

/// A scalar in which a factor can be stored.
pub(super) trait Real: SimdFloatElement + Pod + Send + Sync {
    /// Scalars in a 64-byte line.
    const LANES: usize;
    /// Entries below this are dropped. Far couplings decay exponentially, and on many processors
    /// the subnormal numbers that they would reach are a hundred times slower.
    const NEGLIGIBLE: f64;
    /// Each lane's own number.
    const RAMP: Self::Line;
    type Line: Pod + Send + Sync + AsRef<[Self]> + AsMut<[Self]>;
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;
}

impl Real for f32 {
    const LANES: usize = 16;
    const NEGLIGIBLE: f64 = 1e-13;
    const RAMP: Self::Line = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    type Line = [f32; 16];
    type Vector<S: Simd> = f32x16<S>;
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        f64::from(self)
    }
}

impl Real for f64 {
    const LANES: usize = 8;
    const NEGLIGIBLE: f64 = 1e-100;
    const RAMP: Self::Line = [0., 1., 2., 3., 4., 5., 6., 7.];
    type Line = [f64; 8];
    type Vector<S: Simd> = f64x8<S>;
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }
}

/// The most lanes of any [`Real`].
pub(super) const MOST_LANES: usize = 16;

/// The bytes from which lines are worth huge pages. With small ones, a quarter of a first factorisation is page faults.
const HUGE: usize = 4 << 20;

/// Zeroed lines on cache-line boundaries, whose pages are touched only when they are used.
pub(super) enum Lines<T> {
    /// Aligned by hand, because only a plainly aligned allocation gets its zeroed pages lazily.
    Allocated(Vec<T>),
    Mapped(MmapMut),
}

impl<T: Real> Lines<T> {
    pub fn new(count: usize) -> Self {
        let bytes = count * size_of::<T::Line>();
        let Some(Ok(pages)) = (cfg!(target_os = "linux") && bytes >= HUGE).then(|| MmapMut::map_anon(bytes))
        else {
            return Self::Allocated(bytemuck::zeroed_vec((count + 1) * T::LANES));
        };
        // It is only advice, which a system may refuse.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Self::Mapped(pages)
    }

    pub fn get(&mut self) -> &mut [T::Line] {
        match self {
            Self::Allocated(all) => {
                let (skip, length) = (all.as_ptr().align_offset(64).min(T::LANES), all.len() - T::LANES);
                bytemuck::cast_slice_mut(&mut all[skip..][..length])
            }
            Self::Mapped(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}

/// Whether a line takes four registers of only sixteen, so that no more than two sums can be kept in them.
pub(super) const IS_CRAMPED: bool = cfg!(target_family = "wasm");

/// Whether a line fits in one register, and so 32 of them are at hand.
#[inline(always)]
pub(super) fn is_wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16
}

#[inline(always)]
pub(super) fn splat<S: Simd, T: Real>(simd: S, value: T) -> T::Vector<S> {
    T::Vector::splat(simd, value)
}

#[inline(always)]
pub(super) fn load<S: Simd, T: Real>(simd: S, line: &T::Line) -> T::Vector<S> {
    T::Vector::from_slice(simd, line.as_ref())
}

/// A line's worth of scalars that starts at any one of them.
#[inline(always)]
pub(super) fn load_at<S: Simd, T: Real>(simd: S, scalars: &[T], first: usize) -> T::Vector<S> {
    T::Vector::from_slice(simd, &scalars[first..first + T::LANES])
}

#[inline(always)]
pub(super) fn store<S: Simd, T: Real>(vector: T::Vector<S>, line: &mut T::Line) {
    vector.store_slice(line.as_mut());
}

#[inline(always)]
pub(super) fn without_small<S: Simd, T: Real>(simd: S, vector: T::Vector<S>, least: f64) -> T::Vector<S> {
    vector.abs().simd_lt(splat(simd, T::narrow(least))).select(splat(simd, T::default()), vector)
}

/// True in `count` lanes from `first`.
#[inline(always)]
pub(super) fn lanes<S: Simd, T: Real>(
    simd: S,
    first: usize,
    count: u8,
) -> <T::Vector<S> as SimdBase<S>>::Mask {
    let ramp = load::<S, T>(simd, &T::RAMP) - splat(simd, T::RAMP.as_ref()[first % T::LANES]);
    let last = T::RAMP.as_ref()[usize::from(count).wrapping_sub(1) % T::LANES];
    ramp.simd_ge(splat(simd, T::default())) & ramp.simd_le(splat(simd, last))
}
