//! Two coordinates that move with their total fixed.

use rand::Rng;

use crate::Stream;

/// The ways to redivide the total of two coordinates. The first may take any value from `low` to
/// `high`, and the second takes the rest.
///
/// Under a uniform target the new point is [`at`](Self::at) a uniform share. Under another it is
/// sampled along [`tilted`](Self::tilted) or [`shifted`](Self::shifted).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    total: f64,
    pub low: f64,
    pub high: f64,
}

impl Pair {
    /// For coordinates that are not negative.
    #[inline]
    pub fn new(first: f64, second: f64) -> Self {
        let total = first + second;
        Self {
            total,
            low: 0.0,
            high: total,
        }
    }

    /// For coordinates from 0 to `cap`.
    #[inline]
    pub fn capped(first: f64, second: f64, cap: f64) -> Self {
        let total = first + second;
        let high = if total < cap { total } else { cap };
        Self {
            total,
            low: total - high,
            high,
        }
    }

    #[inline]
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// Both coordinates, given the first.
    #[inline]
    pub fn with_first(self, first: f64) -> (f64, f64) {
        (first, self.total - first)
    }

    /// Both coordinates, with the first a `share` of the way from `low` to `high`.
    #[inline]
    pub fn at(self, share: f64) -> (f64, f64) {
        self.with_first(self.low + share * self.width())
    }

    /// Two positive coordinates with their ratio multiplied by `exp(t)`; and the log Jacobian.
    #[inline]
    pub fn tilted(first: f64, second: f64, t: f64) -> ((f64, f64), f64) {
        let (pair, grown) = (Self::new(first, second), first * t.exp());
        let shrink = pair.total / (grown + second);
        let point = pair.with_smaller(grown * shrink, second * shrink);
        (point, t + 2.0 * shrink.ln())
    }

    /// Two coordinates with `amount` moved from the second to the first.
    #[inline]
    pub fn shifted(first: f64, second: f64, amount: f64) -> (f64, f64) {
        Self::new(first, second).with_smaller(first + amount, second - amount)
    }

    /// The larger coordinate takes the rest, so that a tiny one keeps its digits.
    #[inline]
    fn with_smaller(self, first: f64, second: f64) -> (f64, f64) {
        if first.abs() <= second.abs() {
            return self.with_first(first);
        }
        let (second, first) = self.with_first(second);
        (first, second)
    }
}

impl Stream {
    /// Uniform on `0..n` without `first`.
    #[inline]
    pub fn partner(&mut self, first: usize, n: usize) -> usize {
        skipping(first, self.below(n - 1))
    }

    /// An index below `n` and its [`partner`](Self::partner), with a bias of at most `n^2 / 2^64`.
    #[inline]
    pub fn pair(&mut self, n: usize) -> (usize, usize) {
        // What is left after taking one digit of a uniform fraction is nearly uniform too.
        let scaled = u128::from(self.next_u64()) * n as u128;
        let first = (scaled >> 64) as usize;
        let rank = (u128::from(scaled as u64) * (n - 1) as u128) >> 64;
        (first, skipping(first, rank as usize))
    }
}

#[inline]
fn skipping(taken: usize, rank: usize) -> usize {
    rank + usize::from(rank >= taken)
}
