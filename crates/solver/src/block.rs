//! The unit of storage: three unknowns in one SIMD vector.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3};

/// Three unknowns, such as a vertex's position. The fourth lane is always zero, so that a block
/// loads, adds and stores as one 256-bit vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Block(pub(crate) [f64; 4]);

impl Block {
    pub(crate) const ZERO: Self = Self([0.0; 4]);

    /// The three unknowns.
    #[inline(always)]
    pub fn vector(self) -> DVec3 {
        DVec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        let (a, b) = (self.0, other.0);
        Self([f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])])
    }

    /// The sum of the lanes. Summing products lane by lane, and only then across, keeps a long dot
    /// product in vector registers.
    #[inline(always)]
    pub(crate) fn sum(self) -> f64 {
        (self.0[0] + self.0[2]) + (self.0[1] + self.0[3])
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> f64 {
        (self * self).sum()
    }
}

impl From<DVec3> for Block {
    #[inline(always)]
    fn from(v: DVec3) -> Self {
        Self([v.x, v.y, v.z, 0.0])
    }
}

impl Add for Block {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Block {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl Mul for Block {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }
}

impl Mul<f64> for Block {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * Self([factor; 4])
    }
}

impl AddAssign for Block {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Block {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// The matrix a bᵀ.
#[inline(always)]
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The matrix of v ×.
#[inline(always)]
pub fn crossing(v: DVec3) -> DMat3 {
    DMat3::from_cols(v.cross(DVec3::X), v.cross(DVec3::Y), v.cross(DVec3::Z))
}

pub(crate) fn dot(a: &[Block], b: &[Block]) -> f64 {
    a.iter().zip(b).fold(Block::ZERO, |sum, (&a, &b)| sum + a * b).sum()
}

/// `to` += `amount` · `from`
pub(crate) fn add(to: &mut [Block], from: &[Block], amount: f64) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to += from * amount);
}
