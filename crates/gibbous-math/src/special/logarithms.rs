//! Arithmetic on probabilities held as logarithms or log odds.

use std::f64::consts::LN_2;

/// `ln(1 + exp(x))`.
#[inline]
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// `1 / (1 + exp(-x))`.
#[inline]
pub fn ilogit(x: f64) -> f64 {
    let odds = (-x.abs()).exp();
    (if x < 0.0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// `ln(p / (1 - p))`.
#[inline]
pub fn logit(p: f64) -> f64 {
    if p > 0.25 {
        ((2.0 * p - 1.0) / (1.0 - p)).ln_1p()
    } else {
        (p / (1.0 - p)).ln()
    }
}

/// `ln(1 - exp(x))`, for `x <= 0`.
#[inline]
pub fn ln_1m_exp(x: f64) -> f64 {
    if x > -LN_2 {
        (-x.exp_m1()).ln()
    } else {
        (-x.exp()).ln_1p()
    }
}

/// `ln(exp(a) + exp(b))`.
#[inline]
pub fn ln_add_exp(a: f64, b: f64) -> f64 {
    if a == b {
        a + LN_2
    } else {
        a.max(b) + (-(a - b).abs()).exp().ln_1p()
    }
}

/// The log of the sum of the exponentials; minus infinity for no terms.
pub fn ln_sum_exp(terms: &[f64]) -> f64 {
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let shift = if largest.is_finite() { largest } else { 0.0 };
    shift
        + terms
            .iter()
            .map(|term| (term - shift).exp())
            .sum::<f64>()
            .ln()
}

/// The logs of two probabilities that sum to 1, so that each keeps its precision when tiny.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    /// `ln P(X <= x)`.
    pub lower: f64,
    /// `ln P(X > x)`.
    pub upper: f64,
}

impl Tails {
    pub(crate) const ALL_ABOVE: Self = Self {
        lower: f64::NEG_INFINITY,
        upper: 0.0,
    };
    pub(crate) const ALL_BELOW: Self = Self::ALL_ABOVE.swapped();
    pub(crate) const INVALID: Self = Self {
        lower: f64::NAN,
        upper: f64::NAN,
    };

    pub(crate) fn from_lower(lower: f64) -> Self {
        // Rounding can leave a sum of probabilities just above 1.
        let lower = lower.clamp(f64::NEG_INFINITY, 0.0);
        Self {
            lower,
            upper: ln_1m_exp(lower),
        }
    }

    pub(crate) fn from_upper(upper: f64) -> Self {
        Self::from_lower(upper).swapped()
    }

    /// The tails at `z` of a law symmetric about 0, given the log mass beyond `|z|`.
    pub(crate) fn symmetric(z: f64, beyond: f64) -> Self {
        if z < 0.0 {
            Self::from_lower(beyond)
        } else {
            Self::from_upper(beyond)
        }
    }

    pub(crate) const fn swapped(self) -> Self {
        Self {
            lower: self.upper,
            upper: self.lower,
        }
    }

    pub(crate) fn log_odds(self) -> f64 {
        self.lower - self.upper
    }
}
