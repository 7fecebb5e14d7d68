//! Exponentials, logarithms and their compositions.
//!
//! A branch on `any` only skips work: it never changes a lane outside its mask.

use std::f64::consts::{LN_2, LOG2_E};

use crate::Lanes;
use crate::coefficients::{ATANH_BROAD, ATANH_NARROW, EXP};
use crate::encoding::ROUNDER;
use crate::polynomial::polynomial;

/// `ln(2)` cut to 33 bits, so that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.6931471803691238;
const LN_2_LOW: f64 = 1.9082149292705877e-10;

/// `e^x`, held as `2^exponent (1 + excess)`.
#[derive(Clone, Copy)]
struct Exponential<L> {
    x: L,
    exponent: L,
    excess: L,
}

impl<L: Lanes> Exponential<L> {
    #[inline(always)]
    fn of(x: L) -> Self {
        let exponent = x.mul_add(x.splat(LOG2_E), x.splat(ROUNDER)) - x.splat(ROUNDER);
        let rest = exponent.mul_add(x.splat(-LN_2_HIGH), x);
        let rest = exponent.mul_add(x.splat(-LN_2_LOW), rest);
        let excess = (rest * rest).mul_add(polynomial(rest, &EXP), rest);
        Self {
            x,
            exponent,
            excess,
        }
    }

    /// Where `2^exponent` may not be a normal number.
    #[inline(always)]
    fn is_extreme(self) -> L::Mask {
        self.x.splat(708.0).less(self.x.abs())
    }

    /// Scales in two halves, of which only the second can round.
    #[inline(always)]
    fn extreme_value(self) -> L {
        let Self {
            x,
            exponent,
            excess,
        } = self;
        let half = exponent.mul_add(x.splat(0.5), x.splat(ROUNDER)) - x.splat(ROUNDER);
        let value =
            (x.splat(1.0) + excess) * half.power_of_two() * (exponent - half).power_of_two();
        let value = L::select(x.less(x.splat(-746.0)), x.splat(0.0), value);
        L::select(x.splat(710.0).less(x), x.splat(f64::INFINITY), value)
    }

    #[inline(always)]
    fn value(self) -> L {
        let value = (self.x.splat(1.0) + self.excess) * self.exponent.power_of_two();
        let extreme = self.is_extreme();
        if L::any(extreme) {
            return L::select(extreme, self.extreme_value(), value);
        }
        value
    }

    /// `e^x - 1`, except where extreme.
    #[inline(always)]
    fn moderate_minus_one(self) -> L {
        let scale = self.exponent.power_of_two();
        self.excess.mul_add(scale, scale - scale.splat(1.0))
    }
}

#[inline(always)]
pub(crate) fn exp<L: Lanes>(x: L) -> L {
    Exponential::of(x).value()
}

#[inline(always)]
pub(crate) fn exp_m1<L: Lanes>(x: L) -> L {
    let power = Exponential::of(x);
    let value = keep_signed_zero(x, power.moderate_minus_one());
    let extreme = power.is_extreme();
    if L::any(extreme) {
        return L::select(extreme, power.extreme_value() - x.splat(1.0), value);
    }
    value
}

#[inline(always)]
fn keep_signed_zero<L: Lanes>(x: L, value: L) -> L {
    L::select(x.equal(x.splat(0.0)), x, value)
}

/// `ln(1 + f) = 2 atanh(s)` with `s = f / (2 + f)`, arranged so that the
/// leading term is `f`, which carries no rounding error.
#[inline(always)]
fn ln_1p_by_atanh<L: Lanes, const N: usize>(f: L, coefficients: &[f64; N]) -> L {
    let s = f / (f.splat(2.0) + f);
    let square = s * s;
    s.mul_add(square.mul_add(polynomial(square, coefficients), -f), f)
}

#[inline(always)]
pub(crate) fn ln<L: Lanes>(x: L) -> L {
    const SUBNORMAL_SHIFT: u32 = 54;
    let (mut mantissa, mut exponent) = x.mantissa_and_exponent();
    let tiny = x.less(x.splat(f64::MIN_POSITIVE));
    let finite = x.less(x.splat(f64::INFINITY));
    if L::any(tiny | !finite) {
        let scaled = x * x.splat((1_u64 << SUBNORMAL_SHIFT) as f64);
        let (tiny_mantissa, shifted) = scaled.mantissa_and_exponent();
        mantissa = L::select(tiny, tiny_mantissa, mantissa);
        exponent = L::select(tiny, shifted - x.splat(SUBNORMAL_SHIFT.into()), exponent);
        // The mantissa is always finite, so special values ride on the exponent.
        exponent = L::select(finite, exponent, x);
        exponent = L::select(x.equal(x.splat(0.0)), x.splat(f64::NEG_INFINITY), exponent);
        exponent = L::select(x.less(x.splat(0.0)), x.splat(f64::NAN), exponent);
    }
    let ln_mantissa = ln_1p_by_atanh(mantissa - x.splat(1.0), &ATANH_NARROW);
    exponent.mul_add(x.splat(LN_2), ln_mantissa)
}

/// `ln(rounded + lost)`, where `lost` is below an ulp of `rounded`.
#[inline(always)]
pub(crate) fn ln_of_sum<L: Lanes>(rounded: L, lost: L) -> L {
    let zero = lost.splat(0.0);
    // The quotient is NaN where `rounded` is 0 or infinite.
    ln(rounded) + L::select(zero.less(lost.abs()), lost / rounded, zero)
}

#[inline(always)]
pub(crate) fn ln_1p<L: Lanes>(x: L) -> L {
    let one = x.splat(1.0);
    let rounded = one + x;
    keep_signed_zero(x, ln_of_sum(rounded, x - (rounded - one)))
}

#[inline(always)]
pub(crate) fn ln_1m_exp<L: Lanes>(x: L) -> L {
    let one = x.splat(1.0);
    let power = Exponential::of(x);
    let value = power.value();
    let near_zero = x.abs().less(x.splat(LN_2));
    let rounded = L::select(near_zero, -power.moderate_minus_one(), one - value);
    let lost = L::select(near_zero, x.splat(0.0), (one - rounded) - value);
    ln_of_sum(rounded, lost)
}

/// `decay` is `e^-|x|`, which cannot overflow.
#[inline(always)]
fn softplus_given<L: Lanes>(x: L, decay: L) -> L {
    let zero = x.splat(0.0);
    L::select(zero.less(x), x, zero) + ln_1p_by_atanh(decay, &ATANH_BROAD)
}

#[inline(always)]
fn ilogit_given<L: Lanes>(x: L, decay: L) -> L {
    let one = x.splat(1.0);
    L::select(x.less(x.splat(0.0)), decay, one) / (one + decay)
}

#[inline(always)]
pub(crate) fn softplus<L: Lanes>(x: L) -> L {
    softplus_given(x, exp(-x.abs()))
}

#[inline(always)]
pub(crate) fn ilogit<L: Lanes>(x: L) -> L {
    ilogit_given(x, exp(-x.abs()))
}

#[inline(always)]
pub(crate) fn softplus_and_ilogit<L: Lanes>(x: L) -> (L, L) {
    let decay = exp(-x.abs());
    (softplus_given(x, decay), ilogit_given(x, decay))
}
