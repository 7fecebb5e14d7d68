//! One lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::encoding::{
    BIASED_ROUNDER, CARRY, Encoding, FRACTION_BITS, FRACTION_MASK, LEAST_MANTISSA, ROUNDER,
};
use crate::{Lanes, One};

/// An `f64` that fuses multiply-adds exactly when the vectors beside it do.
#[derive(Clone, Copy)]
pub(crate) struct Scalar<const FUSED: bool>(pub(crate) f64);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<const FUSED: bool> $name for Scalar<FUSED> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<const FUSED: bool> Neg for Scalar<FUSED> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<const FUSED: bool> Encoding for Scalar<FUSED> {
    #[inline(always)]
    fn power_of_two(self) -> Self {
        Self(f64::from_bits(
            (self.0 + BIASED_ROUNDER).to_bits() << FRACTION_BITS,
        ))
    }

    #[inline(always)]
    fn mantissa_and_exponent(self) -> (Self, Self) {
        let bits = self.0.to_bits().wrapping_add(CARRY);
        let mantissa = f64::from_bits((bits & FRACTION_MASK) + LEAST_MANTISSA);
        let exponent = f64::from_bits((bits >> FRACTION_BITS) | ROUNDER.to_bits());
        (Self(mantissa), Self(exponent - BIASED_ROUNDER))
    }
}

impl<const FUSED: bool> Lanes for Scalar<FUSED> {
    type Mask = bool;

    #[inline(always)]
    fn splat(self, x: f64) -> Self {
        Self(x)
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        if FUSED {
            Self(self.0.mul_add(a.0, b.0))
        } else {
            self * a + b
        }
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self.0 < other.0
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self.0 <= other.0
    }

    #[inline(always)]
    fn equal(self, other: Self) -> bool {
        self.0 == other.0
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(self.0.floor())
    }

    #[inline(always)]
    fn trunc(self) -> Self {
        Self(self.0.trunc())
    }

    #[inline(always)]
    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self(f(self.0))
    }
}

impl<const FUSED: bool> One for Scalar<FUSED> {
    #[inline(always)]
    fn get(self) -> f64 {
        self.0
    }
}
