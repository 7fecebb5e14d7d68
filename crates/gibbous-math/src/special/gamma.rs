//! The log gamma function and its relatives, for positive arguments.

use super::LN_SQRT_2PI;

/// From here up, the asymptotic series below are good to double precision.
pub(super) const ASYMPTOTIC: f64 = 12.0;

/// The Bernoulli numbers B2, B4, ..., B14.
const BERNOULLI: [f64; 7] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
];

/// The sum over even `k` of `B(k) * weight(k) / x^(k - 2)`.
#[inline]
fn bernoulli_series(x: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let step = (x * x).recip();
    let terms = BERNOULLI.iter().enumerate().rev();
    terms.fold(0.0, |sum, (i, b)| {
        sum * step + b * weight(2.0 * (i + 1) as f64)
    })
}

/// What Stirling's formula leaves out of `ln_gamma(x)`, for `x >= ASYMPTOTIC`.
fn stirling_remainder(x: f64) -> f64 {
    bernoulli_series(x, |k| (k * (k - 1.0)).recip()) / x
}

/// Infinite at 0 and NaN below it.
#[inline]
pub fn ln_gamma(x: f64) -> f64 {
    if x < 0.0 { f64::NAN } else { libm::lgamma(x) }
}

/// `ln_gamma(x) - x * ln(x) + x`, without the cancellation for large `x`.
pub(crate) fn ln_scaled_gamma(x: f64) -> f64 {
    if x < ASYMPTOTIC {
        ln_gamma(x) - x * x.ln() + x
    } else {
        LN_SQRT_2PI - 0.5 * x.ln() + stirling_remainder(x)
    }
}

/// The derivative of [`ln_gamma`].
pub fn digamma(mut x: f64) -> f64 {
    if x < 0.0 {
        return f64::NAN;
    }
    let mut shift = 0.0;
    while x < ASYMPTOTIC {
        shift += x.recip();
        x += 1.0;
    }
    x.ln() - 0.5 / x - bernoulli_series(x, f64::recip) / (x * x) - shift
}

/// The derivative of [`digamma`].
pub fn trigamma(mut x: f64) -> f64 {
    if x < 0.0 {
        return f64::NAN;
    }
    let mut shift = 0.0;
    while x < ASYMPTOTIC {
        shift += (x * x).recip();
        x += 1.0;
    }
    shift + (1.0 + (0.5 + bernoulli_series(x, |_| 1.0) / x) / x) / x
}

/// `ln_gamma(x + n) - ln_gamma(x)`, without the cancellation when `n` is small beside `x`.
pub fn ln_rising(x: f64, n: f64) -> f64 {
    if n == 0.0 && x >= 0.0 {
        0.0
    } else if x >= ASYMPTOTIC && x + n >= ASYMPTOTIC {
        let remainder = stirling_remainder(x + n) - stirling_remainder(x);
        (x - 0.5) * (n / x).ln_1p() + n * ((x + n).ln() - 1.0) + remainder
    } else if n.abs() < 1e-5 * x {
        n * digamma(x + 0.5 * n)
    } else {
        ln_gamma(x + n) - ln_gamma(x)
    }
}

/// The log of the beta function.
pub fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    ln_gamma(small) - ln_rising(large, small)
}
