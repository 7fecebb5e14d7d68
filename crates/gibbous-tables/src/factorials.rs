//! Logs of factorials.

use gibbous_math::special::{ln_gamma, ln_rising};

/// Beyond this many entries the table would be slow to fill, and its differences inexact.
const MOST_ENTRIES: f64 = 4.2e6;

#[derive(Clone, Debug)]
pub(crate) struct Factorials(Vec<f64>);

impl Factorials {
    /// Right for every count, and fast for those up to `largest` unless that is huge.
    pub(crate) fn up_to(largest: f64) -> Self {
        let last = if largest < MOST_ENTRIES { largest } else { 1e5 };
        Self(
            (0..=last as u32)
                .map(|n| ln_gamma(f64::from(n) + 1.0))
                .collect(),
        )
    }

    pub(crate) fn covers(&self, count: f64) -> bool {
        place(count) < self.0.len()
    }

    /// `ln count!`, for a count that the table covers.
    #[inline(always)]
    pub(crate) fn ln(&self, count: f64) -> f64 {
        self.0[place(count)]
    }

    /// `ln(count! / base!)`, accurate however large they are.
    #[inline(always)]
    pub(crate) fn ln_ratio(&self, count: f64, base: f64) -> f64 {
        match (self.0.get(place(count)), self.0.get(place(base))) {
            (Some(count), Some(base)) => count - base,
            _ => ln_rising(base + 1.0, count - base),
        }
    }
}

/// `count as usize` for a whole number below 2^52, without that cast's slow saturation.
#[inline(always)]
fn place(count: f64) -> usize {
    const SHIFT: f64 = (1_u64 << 52) as f64;
    usize::try_from((count + SHIFT).to_bits() ^ SHIFT.to_bits()).unwrap_or(usize::MAX)
}
