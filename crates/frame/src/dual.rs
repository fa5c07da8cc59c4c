//! Numbers that carry their derivatives, and the little vector algebra that a beam needs on them.

use std::ops::{Add, Mul, Sub};

use glam::{DQuat, DVec3};

/// A value and its derivatives along `N` directions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dual<const N: usize> {
    pub value: f64,
    pub rates: [f64; N],
}

impl<const N: usize> Dual<N> {
    #[inline(always)]
    pub fn constant(value: f64) -> Self {
        Self { value, rates: [0.0; N] }
    }

    /// f(self), given f and f′ at its value.
    #[inline(always)]
    pub fn through(self, value: f64, slope: f64) -> Self {
        Self { value, ..self * slope }
    }

    #[inline(always)]
    fn blend(self, own: f64, other: Self, others: f64, value: f64) -> Self {
        let mut rates = self.rates;
        for (rate, other) in rates.iter_mut().zip(other.rates) {
            *rate = *rate * own + other * others;
        }
        Self { value, rates }
    }
}

macro_rules! operator {
    ($trait:ident $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $body:expr) => {
        impl<const N: usize> $trait<$right> for $left {
            type Output = Self;
            #[inline(always)]
            #[allow(clippy::suspicious_arithmetic_impl, reason = "these are the rules of calculus")]
            fn $method(self, $b: $right) -> Self {
                let $a = self;
                $body
            }
        }
    };
}

operator!(Add add, Dual<N>, Self, |a, b| a.blend(1.0, b, 1.0, a.value + b.value));
operator!(Sub sub, Dual<N>, Self, |a, b| a.blend(1.0, b, -1.0, a.value - b.value));
operator!(Mul mul, Dual<N>, Self, |a, b| a.blend(b.value, b, a.value, a.value * b.value));
operator!(Add add, Dual<N>, f64, |a, b| Self { value: a.value + b, ..a });
operator!(Mul mul, Dual<N>, f64, |a, b| {
    let mut rates = a.rates;
    rates.iter_mut().for_each(|rate| *rate *= b);
    Self { value: a.value * b, rates }
});

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vector<const N: usize>(pub [Dual<N>; 3]);

operator!(Add add, Vector<N>, Self, |a, b| Self([a.0[0] + b.0[0], a.0[1] + b.0[1], a.0[2] + b.0[2]]));
operator!(Sub sub, Vector<N>, Self, |a, b| Self([a.0[0] - b.0[0], a.0[1] - b.0[1], a.0[2] - b.0[2]]));
operator!(Mul mul, Vector<N>, Dual<N>, |a, b| Self([a.0[0] * b, a.0[1] * b, a.0[2] * b]));
operator!(Mul mul, Vector<N>, f64, |a, b| Self([a.0[0] * b, a.0[1] * b, a.0[2] * b]));

impl<const N: usize> Vector<N> {
    /// `value`, changing at `rates[i]` along direction i.
    #[inline(always)]
    pub fn new(value: DVec3, rates: [DVec3; N]) -> Self {
        let mut vector = Self([Dual::constant(value.x), Dual::constant(value.y), Dual::constant(value.z)]);
        for (i, rate) in rates.iter().enumerate() {
            (vector.0[0].rates[i], vector.0[1].rates[i], vector.0[2].rates[i]) = (rate.x, rate.y, rate.z);
        }
        vector
    }

    #[inline(always)]
    pub fn constant(value: DVec3) -> Self {
        Self::new(value, [DVec3::ZERO; N])
    }

    #[inline(always)]
    pub fn value(&self) -> DVec3 {
        DVec3::new(self.0[0].value, self.0[1].value, self.0[2].value)
    }

    #[inline(always)]
    pub fn rate(&self, direction: usize) -> DVec3 {
        DVec3::new(self.0[0].rates[direction], self.0[1].rates[direction], self.0[2].rates[direction])
    }

    #[inline(always)]
    pub fn dot(self, Self(b): Self) -> Dual<N> {
        self.0[0] * b[0] + self.0[1] * b[1] + self.0[2] * b[2]
    }

    #[inline(always)]
    pub fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    /// Turned by a constant rotation.
    #[inline(always)]
    pub fn turned(self, rotation: DQuat) -> Self {
        let (rows, v) = (glam::DMat3::from_quat(rotation.inverse()), self.0);
        let row = |row: DVec3| v[0] * row.x + v[1] * row.y + v[2] * row.z;
        Self([row(rows.x_axis), row(rows.y_axis), row(rows.z_axis)])
    }
}
