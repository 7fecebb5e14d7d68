//! Eight lanes.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x8};

use crate::encoding::{
    BIASED_ROUNDER, CARRY, Encoding, FRACTION_BITS, FRACTION_MASK, LEAST_MANTISSA, ROUNDER,
};
use crate::{Lanes, WIDTH, Wide};

/// Eight `f64`, in as many registers as `S` needs.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd, const FUSED: bool>(pub(crate) f64x8<S>);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd, const FUSED: bool> $name for Vector<S, FUSED> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, const FUSED: bool> Neg for Vector<S, FUSED> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd, const FUSED: bool> Encoding for Vector<S, FUSED> {
    #[inline(always)]
    fn power_of_two(self) -> Self {
        let bits: u64x8<S> = (self.0 + BIASED_ROUNDER).bitcast();
        Self((bits << FRACTION_BITS).bitcast())
    }

    #[inline(always)]
    fn mantissa_and_exponent(self) -> (Self, Self) {
        let bits = self.0.bitcast::<u64x8<S>>() + CARRY;
        let mantissa = ((bits & FRACTION_MASK) + LEAST_MANTISSA).bitcast();
        let exponent: f64x8<S> = ((bits >> FRACTION_BITS) | ROUNDER.to_bits()).bitcast();
        (Self(mantissa), Self(exponent - BIASED_ROUNDER))
    }
}

impl<S: Simd, const FUSED: bool> Lanes for Vector<S, FUSED> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn splat(self, x: f64) -> Self {
        Self(self.0.simd.splat_f64x8(x))
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        if FUSED {
            Self(self.0.simd.mul_add_f64x8(self.0, a.0, b.0))
        } else {
            self * a + b
        }
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self::Mask {
        self.0.simd_le(other.0)
    }

    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        self.0.simd_eq(other.0)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(mask.select(yes.0, no.0))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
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
        let mut lanes = self.to_array();
        for lane in &mut lanes {
            *lane = f(*lane);
        }
        Self(f64x8::load_array(self.0.simd, lanes))
    }
}

impl<S: Simd, const FUSED: bool> Wide for Vector<S, FUSED> {
    #[inline(always)]
    fn to_array(self) -> [f64; WIDTH] {
        self.0.to_array()
    }

    #[inline(always)]
    fn sum(self) -> f64 {
        let (low, high) = self.0.split();
        let (low, high) = (low + high).split();
        let [even, odd] = (low + high).to_array();
        even + odd
    }

    #[inline(always)]
    fn first(self, n: usize) -> Self {
        let positions = f64x8::load_array(self.0.simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        Self::select(
            positions.simd_lt(n.min(WIDTH) as f64),
            self,
            self.splat(0.0),
        )
    }
}
