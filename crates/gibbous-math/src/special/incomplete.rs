//! The regularised incomplete gamma and beta functions, as logs of both tails.
//!
//! Each computes the smaller tail directly and the other as its complement.

use super::gamma::{ASYMPTOTIC, ln_scaled_gamma};
use super::{Tails, ilogit, ln_beta, ln_gamma, ln_phi, ln_rising, softplus};

/// The continued fractions take about `shape^(1/3)` terms. Beyond this shape the normal limit
/// is as accurate as the argument's own rounding allows.
const HUGE_SHAPE: f64 = 1e15;
const MAX_TERMS: u32 = 2_000_000;

/// The tails at `x` of the gamma distribution with shape `a` and rate 1.
pub fn ln_incomplete_gamma(a: f64, x: f64) -> Tails {
    gamma_tails(a, x, x.ln())
}

/// The same from `ln x`, for where `x` itself would underflow.
pub(crate) fn ln_incomplete_gamma_of_ln(a: f64, ln_x: f64) -> Tails {
    gamma_tails(a, ln_x.exp(), ln_x)
}

fn gamma_tails(a: f64, x: f64, ln_x: f64) -> Tails {
    if !(a > 0.0 && a.is_finite() && x >= 0.0) {
        return Tails::INVALID;
    }
    if x == f64::INFINITY {
        return Tails::ALL_BELOW;
    }
    if x < 2.0 {
        // Every term is proportional to `a`, so the complement survives a tiny shape.
        let series = integrated_series(a, |n| -x / n);
        return Tails::from_lower(a * ln_x - ln_rising(1.0, a) + series.ln_1p());
    }
    // The log of x^a exp(-x) / gamma(a).
    let front = if a < ASYMPTOTIC {
        a * ln_x - x - ln_gamma(a)
    } else {
        let deviance = half_deviance(a, x - a, ln_x);
        if a > HUGE_SHAPE {
            return normal_limit(x - a, deviance);
        }
        -ln_scaled_gamma(a) - deviance
    };
    if x < a {
        // The limit of the beta fraction below, as its second shape grows.
        let fraction = continued_fraction(a * (a - x + 1.0) / (a + 1.0), |m| {
            let ratio = x / (a + 2.0 * m - 1.0);
            let last = (a + m) * (a - x + 1.0 + 2.0 * m) / (a + 2.0 * m + 1.0);
            ((a + m - 1.0) * m * ratio * ratio, m + m * ratio + last)
        });
        Tails::from_lower(front - fraction.ln())
    } else {
        let fraction = continued_fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
        Tails::from_upper(front - fraction.ln())
    }
}

/// The tails at `x` of the beta distribution with shapes `a` and `b`.
pub fn ln_incomplete_beta(a: f64, b: f64, x: f64) -> Tails {
    beta_tails(
        Side {
            shape: a,
            x,
            ln_x: x.ln(),
        },
        Side {
            shape: b,
            x: 1.0 - x,
            ln_x: (-x).ln_1p(),
        },
    )
}

/// The same from `logit x`, for where `x` would round to 0 or 1.
pub(crate) fn ln_incomplete_beta_of_logit(a: f64, b: f64, logit_x: f64) -> Tails {
    let side = |shape, t: f64| Side {
        shape,
        x: ilogit(t),
        ln_x: -softplus(-t),
    };
    beta_tails(side(a, logit_x), side(b, -logit_x))
}

/// One factor of `x^a (1 - x)^b`.
#[derive(Clone, Copy)]
struct Side {
    shape: f64,
    x: f64,
    ln_x: f64,
}

fn beta_tails(left: Side, right: Side) -> Tails {
    let is_valid = |side: Side| side.shape > 0.0 && side.shape.is_finite() && side.x >= 0.0;
    if !(is_valid(left) && is_valid(right)) {
        Tails::INVALID
    } else if (right.shape + 1.0) * left.x > (left.shape + 1.0) * right.x {
        beta_tails_below_centre(right, left).swapped()
    } else {
        beta_tails_below_centre(left, right)
    }
}

/// The fraction is in the form of DiDonato and Morris (1992), ACM TOMS 18, 360-373, which does
/// not cancel when `x` is near 1.
fn beta_tails_below_centre(left: Side, right: Side) -> Tails {
    let (a, b, x) = (left.shape, right.shape, left.x);
    if a < 1e-2 {
        // Every term is proportional to `a`, so the complement survives a tiny shape.
        let series = integrated_series(a, |n| (n - b) * x / n);
        let front = a * left.ln_x + ln_rising(b, a) - ln_rising(1.0, a);
        return Tails::from_lower(front + series.ln_1p());
    }
    let shortfall = a * right.x - b * x;
    // The log of x^a (1 - x)^b / beta(a, b).
    let front = if a.min(b) < ASYMPTOTIC {
        a * left.ln_x + b * right.ln_x - ln_beta(a, b)
    } else {
        let ln_total = (a + b).ln();
        let deviance = half_deviance(a, -shortfall, left.ln_x + ln_total)
            + half_deviance(b, shortfall, right.ln_x + ln_total);
        if a.min(b) > HUGE_SHAPE {
            return normal_limit(-shortfall, deviance);
        }
        ln_scaled_gamma(a + b) - ln_scaled_gamma(a) - ln_scaled_gamma(b) - deviance
    };
    let fraction = continued_fraction(a / (a + 1.0) * (shortfall + 1.0), |m| {
        let odd = a + 2.0 * m - 1.0;
        let shared = m * ((b - m) * x / odd);
        let last = (a + m) / (odd + 2.0) * (shortfall + 1.0 + m * (1.0 + right.x));
        (
            (a + m - 1.0) / odd * ((a + b + m - 1.0) * x) * shared,
            m + shared + last,
        )
    });
    Tails::from_lower(front - fraction.ln())
}

/// `a * ln(a / x) + x - a`, given `excess = x - a`.
fn half_deviance(a: f64, excess: f64, ln_x: f64) -> f64 {
    let relative = excess / a;
    let ln_ratio = if relative > -0.5 {
        relative.ln_1p()
    } else {
        ln_x - a.ln()
    };
    a * (relative - ln_ratio)
}

fn normal_limit(excess: f64, half_deviance: f64) -> Tails {
    Tails::symmetric(excess, ln_phi(-(2.0 * half_deviance).sqrt()))
}

/// The sum over `n >= 1` of `ratio(1) * ... * ratio(n) * a / (a + n)`.
fn integrated_series(a: f64, ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut product) = (0.0, 1.0);
    for n in (1..MAX_TERMS).map(f64::from) {
        product *= ratio(n);
        let term = product * (a / (a + n));
        sum += term;
        if !(term.abs() > f64::EPSILON * sum.abs()) {
            break;
        }
    }
    sum
}

/// `first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `term(m)` is `(am, bm)`.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let (mut value, mut numerators, mut denominators) = (first, first, f64::INFINITY);
    for m in (1..MAX_TERMS).map(f64::from) {
        let (a, b) = term(m);
        numerators = b + a / numerators;
        denominators = b + a / denominators;
        let change = numerators / denominators;
        value *= change;
        if !((change - 1.0).abs() > f64::EPSILON) {
            break;
        }
    }
    value
}
