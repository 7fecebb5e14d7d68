//! Quantiles. The searches compare log odds, which resolve both tails.

use super::{Kind, Univariate};
use crate::special::{Tails, ilogit, logit};

impl Univariate {
    /// The least `x` with `P(X <= x) >= prob`; NaN if `prob` or `p` is invalid.
    pub fn quantile(self, prob: f64, p: &[f64]) -> f64 {
        if !((0.0..=1.0).contains(&prob) && self.accepts(p) && self.is_proper()) {
            return f64::NAN;
        }
        let (low, high) = self.bounds(p);
        if prob == 0.0 {
            return low;
        }
        if prob == 1.0 {
            return high;
        }
        let mut target = Tails {
            lower: prob.ln(),
            upper: (-prob).ln_1p(),
        };
        if self.is_discrete() {
            // A probability that is a cdf but for rounding must not land on the next value.
            target.lower -= 1e-13 + 2.0 * f64::EPSILON / (1.0 - prob).max(1e-15);
        }
        self.invert(target, low, high, p)
    }

    /// The point from `low` to `high` that has the `target` tails.
    pub(super) fn invert(self, target: Tails, low: f64, high: f64, p: &[f64]) -> f64 {
        match self.closed_form_inverse(target, p) {
            Some(x) => x.clamp(low, high),
            None if self.kind() == Kind::Whole => first_whole(low, high, |x| {
                !(self.tails(x, p).log_odds() < target.log_odds())
            }),
            None => self.solve(target.log_odds(), low, high, p),
        }
    }

    /// Newton's method, with a bisection of the bracket after each step that makes slow progress.
    fn solve(self, log_odds: f64, mut low: f64, mut high: f64, p: &[f64]) -> f64 {
        let (scale, mut x) = match self.support(p) {
            (None, _) => (Scale::Asinh, 0.0_f64),
            (Some(_), None) => (Scale::Log, 1.0),
            (Some(_), Some(_)) => (Scale::Logit, 0.5),
        };
        x = x.clamp(low, high);
        let mut last_miss = f64::INFINITY;
        loop {
            let tails = self.tails(x, p);
            let miss = tails.log_odds() - log_odds;
            if miss.is_nan() {
                return f64::NAN;
            }
            *(if miss < 0.0 { &mut low } else { &mut high }) = x;
            let newton = scale.step(x, -miss, self.ln_density(x, p) - tails.lower - tails.upper);
            if miss.abs() < 1e-9 {
                return if (low..=high).contains(&newton) {
                    newton
                } else {
                    x
                };
            }
            if low < newton && newton < high && miss.abs() < 0.3 * last_miss {
                (x, last_miss) = (newton, miss.abs());
            } else {
                (x, last_miss) = (halfway_by_rank(low, high), f64::INFINITY);
                if x <= low || x >= high {
                    // Round a root that underflows to 0, not to the least subnormal number.
                    return if low == 0.0 { low } else { high };
                }
            }
        }
    }
}

/// A map of the support onto the real line, on which the log odds are closer to linear.
#[derive(Clone, Copy)]
enum Scale {
    Asinh,
    Log,
    Logit,
}

impl Scale {
    /// Where a function rises by `rise`, given the log of its slope at `x`.
    fn step(self, x: f64, rise: f64, ln_slope: f64) -> f64 {
        let run = |stretch: f64| rise * (-ln_slope - stretch.ln()).exp();
        match self {
            Self::Asinh => (x.asinh() + run(x.hypot(1.0))).sinh(),
            Self::Log => x * run(x).exp(),
            Self::Logit => ilogit(logit(x) + run(x * (1.0 - x))),
        }
    }
}

/// The number with as many floats between it and `a` as between it and `b`, so that 64 halvings
/// close any bracket.
fn halfway_by_rank(a: f64, b: f64) -> f64 {
    let rank = |x: f64| x.abs().to_bits() as i64 * x.signum() as i64;
    let middle = rank(a).midpoint(rank(b));
    f64::from_bits(middle.unsigned_abs()).copysign(middle as f64)
}

/// The least whole number from `low` to `high` that passes `test`, which once true stays true;
/// `high` if there is none.
pub(super) fn first_whole(low: f64, high: f64, test: impl Fn(f64) -> bool) -> f64 {
    let (mut fails, mut passes, mut stride) = (low - 1.0, low, 1.0);
    while passes < high && !test(passes) {
        (fails, passes) = (passes, (passes + stride).min(high));
        stride *= 2.0;
    }
    loop {
        let middle = fails.midpoint(passes).floor();
        if !(fails < middle && middle < passes) {
            return passes;
        }
        *(if test(middle) {
            &mut passes
        } else {
            &mut fails
        }) = middle;
    }
}
