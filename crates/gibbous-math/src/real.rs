//! The arithmetic that densities are written in.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{linalg, special};

/// A number, or an expression that stands for one.
///
/// Each density is written once over this trait. With `f64` it is evaluated; with the graph's
/// expressions it becomes a formula that can be simplified, batched and differentiated.
pub trait Real:
    Copy
    + From<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// The value, if it is a constant.
    fn known(self) -> Option<f64>;

    /// A product in which a zero factor masks the other, even an infinite or invalid one.
    fn times(self, other: Self) -> Self;
    fn square(self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn pow(self, exponent: Self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn ln_gamma(self) -> Self;
    /// `ln(1 + exp(self))`.
    fn softplus(self) -> Self;
    /// The log of the standard normal distribution function.
    fn ln_phi(self) -> Self;
    /// `ln(1 - exp(self))`, for `self <= 0`.
    fn ln_1m_exp(self) -> Self;

    /// 1 where the two are exactly equal, otherwise 0.
    fn equals(self, other: Self) -> Self;
    /// Element `self` of `table`, counting from 1; NaN if there is none.
    fn select(self, table: &[Self]) -> Self;
    /// A term of a log density: 0 where `self >= 0`, and minus infinity elsewhere.
    fn require_non_negative(self) -> Self;
    /// The same, where `self > 0`. Expressions override it, since their sums lose the offset.
    fn require_positive(self) -> Self {
        (self - f64::MIN_POSITIVE).require_non_negative()
    }

    fn sum(terms: impl IntoIterator<Item = Self>) -> Self;
    /// The log determinant of an `n` by `n` matrix; NaN unless it is symmetric positive definite.
    fn ln_det(matrix: &[Self], n: usize) -> Self;
    /// The inverse of an `n` by `n` matrix; all NaN unless it is symmetric positive definite.
    fn inverse(matrix: &[Self], n: usize) -> Vec<Self>;

    /// `self * ln(other)`, which is 0 where `self` is.
    fn times_ln(self, other: Self) -> Self {
        if self.known() == Some(0.0) {
            return self;
        }
        self.times(other.ln())
    }

    /// `self * ln(1 - other)`, which is 0 where `self` is.
    fn times_ln_1m(self, other: Self) -> Self {
        if self.known() == Some(0.0) {
            return self;
        }
        self.times((-other).ln_1p())
    }

    /// `ln_gamma(self + n) - ln_gamma(self)`.
    fn ln_rising(self, n: Self) -> Self {
        (self + n).ln_gamma() - self.ln_gamma()
    }
}

impl Real for f64 {
    #[inline]
    fn known(self) -> Option<f64> {
        Some(self)
    }

    #[inline]
    fn times(self, other: f64) -> f64 {
        if self == 0.0 || other == 0.0 {
            0.0
        } else {
            self * other
        }
    }

    #[inline]
    fn square(self) -> f64 {
        self * self
    }

    #[inline]
    fn abs(self) -> f64 {
        f64::abs(self)
    }

    #[inline]
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    #[inline]
    fn exp(self) -> f64 {
        f64::exp(self)
    }

    #[inline]
    fn ln(self) -> f64 {
        f64::ln(self)
    }

    #[inline]
    fn ln_1p(self) -> f64 {
        f64::ln_1p(self)
    }

    #[inline]
    fn ln_gamma(self) -> f64 {
        special::ln_gamma(self)
    }

    #[inline]
    fn softplus(self) -> f64 {
        special::softplus(self)
    }

    #[inline]
    fn ln_phi(self) -> f64 {
        special::ln_phi(self)
    }

    #[inline]
    fn ln_1m_exp(self) -> f64 {
        special::ln_1m_exp(self)
    }

    #[inline]
    fn pow(self, exponent: f64) -> f64 {
        self.powf(exponent)
    }

    #[inline]
    fn equals(self, other: f64) -> f64 {
        f64::from(self == other)
    }

    #[inline]
    fn select(self, table: &[f64]) -> f64 {
        let position = self as usize;
        if position as f64 == self && (1..=table.len()).contains(&position) {
            table[position - 1]
        } else {
            f64::NAN
        }
    }

    #[inline]
    fn require_non_negative(self) -> f64 {
        if self >= 0.0 { 0.0 } else { f64::NEG_INFINITY }
    }

    fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
        terms.into_iter().sum()
    }

    fn ln_det(matrix: &[f64], n: usize) -> f64 {
        linalg::ln_det(matrix, n).unwrap_or(f64::NAN)
    }

    fn inverse(matrix: &[f64], n: usize) -> Vec<f64> {
        linalg::inverse(matrix, n).unwrap_or_else(|| vec![f64::NAN; n * n])
    }

    #[inline]
    fn ln_rising(self, n: f64) -> f64 {
        special::ln_rising(self, n)
    }
}
