//! What kernels are written against.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::encoding::Encoding;
use crate::{elementary, special};

/// The number of lanes in a [`Wide`] value, on every instruction set.
pub const WIDTH: usize = 8;

/// One or several `f64`, each lane computed independently of the others.
///
/// Unless they say otherwise, the functions are accurate to a few ulp over the
/// whole range of `f64`, and give NaN outside their domain.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Encoding
{
    /// A truth value for each lane. Comparisons with NaN are false.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// `x` in every lane. `self` only vouches for the instruction set.
    fn splat(self, x: f64) -> Self;
    /// `self * a + b`, fused where the instruction set can.
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// `self < other`.
    fn less(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn at_most(self, other: Self) -> Self::Mask;
    /// `self == other`.
    fn equal(self, other: Self) -> Self::Mask;
    /// `yes` in the lanes where `mask` holds, `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether `mask` holds in some lane.
    fn any(mask: Self::Mask) -> bool;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// Rounds down.
    fn floor(self) -> Self;
    /// Rounds towards zero.
    fn trunc(self) -> Self;
    /// Applies `f` lane by lane.
    fn map(self, f: impl Fn(f64) -> f64) -> Self;

    /// The lesser value, or NaN if either is NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.less(other) | !self.equal(self), self, other)
    }

    /// The greater value, or NaN if either is NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(other.less(self) | !self.equal(self), self, other)
    }

    /// `e^x`.
    #[inline(always)]
    fn exp(self) -> Self {
        elementary::exp(self)
    }

    /// `e^x - 1`.
    #[inline(always)]
    fn exp_m1(self) -> Self {
        elementary::exp_m1(self)
    }

    /// The natural logarithm.
    #[inline(always)]
    fn ln(self) -> Self {
        elementary::ln(self)
    }

    /// `ln(1 + x)`.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        elementary::ln_1p(self)
    }

    /// `ln(1 + e^x)`.
    #[inline(always)]
    fn softplus(self) -> Self {
        elementary::softplus(self)
    }

    /// `1 / (1 + e^-x)`.
    #[inline(always)]
    fn ilogit(self) -> Self {
        elementary::ilogit(self)
    }

    /// [`softplus`](Self::softplus) and [`ilogit`](Self::ilogit), from one exponential.
    #[inline(always)]
    fn softplus_and_ilogit(self) -> (Self, Self) {
        elementary::softplus_and_ilogit(self)
    }

    /// `ln(1 - e^x)`, for `x <= 0`.
    #[inline(always)]
    fn ln_1m_exp(self) -> Self {
        elementary::ln_1m_exp(self)
    }

    /// The log of the gamma function, for `x >= 0`. Exactly 0 at 1 and 2.
    #[inline(always)]
    fn ln_gamma(self) -> Self {
        special::ln_gamma(self)
    }

    /// The derivative of [`ln_gamma`](Self::ln_gamma), for `x >= 0`, to 1e-13.
    #[inline(always)]
    fn digamma(self) -> Self {
        special::digamma(self)
    }

    /// The log of the standard normal cdf, to a relative 1e-14 in both tails.
    #[inline(always)]
    fn ln_phi(self) -> Self {
        special::ln_phi(self)
    }
}

/// [`WIDTH`] lanes.
pub trait Wide: Lanes {
    /// The lanes, in order.
    fn to_array(self) -> [f64; WIDTH];
    /// The sum of the lanes, added in the same order on every instruction set.
    fn sum(self) -> f64;
    /// Keeps the first `n` lanes and sets the others to 0, even if they are NaN.
    fn first(self, n: usize) -> Self;
}

/// A single lane.
pub trait One: Lanes {
    /// The value.
    fn get(self) -> f64;
}
