//! The two exact operations on a float's bits that `exp` and `ln` rest on.

pub(crate) const FRACTION_BITS: u32 = 52;
pub(crate) const FRACTION_MASK: u64 = (1 << FRACTION_BITS) - 1;
/// Added to a small number, rounds it to an integer held in the low bits.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;
/// The same, with the exponent's bias added.
pub(crate) const BIASED_ROUNDER: f64 = ROUNDER + 1023.0;
pub(crate) const LEAST_MANTISSA: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
/// Added to a float's bits, carries into the exponent from `sqrt(2)` upwards.
pub(crate) const CARRY: u64 = 1_f64.to_bits() - LEAST_MANTISSA;

/// Not exported, which seals [`Lanes`](crate::Lanes). Outside the stated
/// domains, the methods return arbitrary values.
pub trait Encoding: Sized {
    /// `2^self`, for an integer in `-1022..=1023`.
    fn power_of_two(self) -> Self;

    /// `(m, e)` with `self = m 2^e` and `m` in `[sqrt(1/2), sqrt(2))`, for a
    /// positive normal number.
    fn mantissa_and_exponent(self) -> (Self, Self);
}
