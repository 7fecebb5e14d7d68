//! Sums over a range of whole numbers, perhaps endless, of terms whose ratios can be bounded.
//!
//! No cut-off is fixed beforehand: each sum goes on until a geometric series that dominates the
//! rest is lost in rounding.

use gibbous_math::special::ln_rising;
use gibbous_simd::{Isa, Lanes, One, Task, WIDTH, Wide, dispatch};

/// The share of a sum that a tail may hold and be left out, and its log.
const NEGLIGIBLE: f64 = 1e-16;
const LN_NEGLIGIBLE: f64 = -36.85;
/// Sums of more terms than this are taken in logs, and around their mode.
const MOST_PLAIN_TERMS: f64 = 256.0;
/// Beyond these a sum is NaN, which samplers count and report.
const MOST_TERMS: f64 = 4e6;
const FURTHEST_MODE: f64 = 1e10;
const STEPS: [f64; WIDTH] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// How many factors of each kind the term at `n` has.
///
/// The arguments are `[low, high, up, down]`, for a factor `exp(up * (n - low) + down * (high -
/// n))`, and then those of each kind in order. Gamma functions are divided by their value at `low`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Series {
    /// `gamma(n + c)`, given by `c`. There are no more of these than of the next.
    pub numerators: u8,
    /// `1 / gamma(n + c)`.
    pub denominators: u8,
    /// `1 / gamma(c - n)`.
    pub reflected: u8,
    /// `(a * n + c)^w` with `w >= 0`, given by `[w, a, c]`.
    pub powers: u8,
    /// `(1 - exp(a * n + c))^w` with `w >= 0`.
    pub saturations: u8,
    /// `exp(w * (a * n + c)^2)` with `w <= 0`.
    pub squares: u8,
}

impl Series {
    /// The places among the arguments of `up` and `down`. Before them stand the bounds.
    pub(crate) const UP: usize = 2;
    pub(crate) const DOWN: usize = 3;

    /// The log of the sum, and the mean of `n - low` under the terms.
    #[inline]
    pub fn sum(self, arguments: &[f64]) -> [f64; 2] {
        let terms = self.terms(arguments);
        dispatch(PlainSum(&terms)).unwrap_or_else(|| dispatch(LogSum(&terms)))
    }

    /// The `n` at which the terms add up to this share of their sum.
    pub fn quantile(self, arguments: &[f64], share: f64) -> f64 {
        let ln_part = self.sum(arguments)[0] + share.ln();
        dispatch(Quantile(&self.terms(arguments), ln_part))
    }

    #[inline]
    fn terms(self, arguments: &[f64]) -> Terms<'_> {
        let (numerators, rest) = arguments[4..].split_at(self.numerators.into());
        let (denominators, rest) = rest.split_at(self.denominators.into());
        let (reflected, curves) = rest.split_at(self.reflected.into());
        Terms {
            low: arguments[0],
            high: arguments[1],
            up: arguments[Series::UP],
            down: arguments[Series::DOWN],
            numerators,
            denominators,
            reflected,
            curves,
            series: self,
        }
    }
}

struct Terms<'a> {
    low: f64,
    high: f64,
    up: f64,
    down: f64,
    numerators: &'a [f64],
    denominators: &'a [f64],
    reflected: &'a [f64],
    /// The powers, saturations and squares, whose logs are all concave.
    curves: &'a [f64],
    series: Series,
}

/// A product in which zero masks infinity.
#[inline(always)]
fn times<V: Lanes>(a: V, b: V) -> V {
    let zero = a.splat(0.0);
    V::select(a.equal(zero) | b.equal(zero), zero, a * b)
}

/// The lanes moved up by `BY` places, with `fill` coming in.
#[inline(always)]
fn shifted<const BY: usize, I: Isa>(isa: I, x: I::Wide, fill: f64) -> I::Wide {
    let (x, mut moved) = (x.to_array(), [fill; WIDTH]);
    moved[BY..].copy_from_slice(&x[..WIDTH - BY]);
    isa.load(&moved)
}

impl Terms<'_> {
    /// The log of the curves' product at `n`.
    #[inline(always)]
    fn ln_curves<V: Lanes>(&self, n: V) -> V {
        let mut total = n.splat(0.0);
        for (k, curve) in self.curves.chunks_exact(3).enumerate() {
            let x = times(n.splat(curve[1]), n) + n.splat(curve[2]);
            let shape = match k.checked_sub(self.series.powers.into()) {
                None => x.ln(),
                Some(k) if k < self.series.saturations.into() => x.ln_1m_exp(),
                Some(_) => x * x,
            };
            total = total + times(n.splat(curve[0]), shape);
        }
        total
    }

    /// The log of the term at `n`, without the curves.
    #[inline(always)]
    fn ln_core<I: Isa>(&self, isa: I, n: f64) -> f64 {
        let steps = n - self.low;
        let mut total = times(isa.one(self.up), isa.one(steps)).get()
            + times(isa.one(self.down), isa.one(self.high - n)).get();
        if steps > 0.0 {
            let rise = |c: &f64| ln_rising(self.low + c, steps);
            let fall = |c: &f64| ln_rising(c - n, steps);
            total += self.numerators.iter().map(rise).sum::<f64>()
                - self.denominators.iter().map(rise).sum::<f64>()
                + self.reflected.iter().map(fall).sum::<f64>();
        }
        total
    }

    #[inline(always)]
    fn ln_term<I: Isa>(&self, isa: I, n: f64) -> f64 {
        self.ln_core(isa, n) + self.ln_curves(isa.one(n)).get()
    }

    /// How much the core's log grows from `n` to the next.
    #[inline(always)]
    fn core_slope<V: Lanes>(&self, n: V) -> V {
        let mut total = n.splat(self.up - self.down);
        for (k, &c) in self.denominators.iter().enumerate() {
            let above = match self.numerators.get(k) {
                Some(&c) => n + n.splat(c),
                None => n.splat(1.0),
            };
            total = total + (above / (n + n.splat(c))).ln();
        }
        for &c in self.reflected {
            total = total + (n.splat(c - 1.0) - n).ln();
        }
        total
    }

    #[inline(always)]
    fn slope<I: Isa>(&self, isa: I, n: f64) -> f64 {
        let (here, next) = (isa.one(n), isa.one(n + 1.0));
        (self.core_slope(here) + self.ln_curves(next) - self.ln_curves(here)).get()
    }

    /// How many times the ratio of terms at `n` any later one can be. Every part of a ratio falls
    /// with `n`, except quotients `(n + a) / (n + b)` with `a < b`, which rise towards 1.
    #[inline(always)]
    fn headroom(&self, n: f64) -> f64 {
        let mut most = 1.0;
        for (&a, &b) in self.numerators.iter().zip(self.denominators) {
            if a < b {
                most *= (n + b) / (n + a);
            }
        }
        most
    }

    #[inline(always)]
    fn rises_at<I: Isa>(&self, isa: I, n: f64) -> bool {
        n < self.high && self.slope(isa, n) > 0.0
    }

    /// The first term that matters, or NaN if it is out of reach.
    #[inline(always)]
    fn first<I: Isa>(&self, isa: I) -> f64 {
        let mut reach = MOST_PLAIN_TERMS;
        // Only log-concave terms are sure to keep falling below their mode.
        if self.headroom(self.low) > 1.0 || !self.rises_at(isa, self.low + reach) {
            return self.low;
        }
        while self.rises_at(isa, self.low + 2.0 * reach) {
            reach *= 2.0;
            if reach > FURTHEST_MODE {
                return f64::NAN;
            }
        }
        let mut rising = self.low + reach;
        while reach > 1.0 {
            reach *= 0.5;
            if self.rises_at(isa, rising + reach) {
                rising += reach;
            }
        }
        let least = self.ln_term(isa, rising) + LN_NEGLIGIBLE - (rising - self.low).ln();
        let mut gap = 32.0;
        while rising - gap > self.low && self.ln_term(isa, rising - gap) > least {
            gap = (1.5 * gap).floor();
        }
        (rising - gap).max(self.low)
    }
}

/// The logs of the terms that matter, a block at a time.
struct Walk<'a> {
    terms: &'a Terms<'a>,
    /// The next block's first `n`, and the log of its core.
    n: f64,
    ln_core: f64,
    last: f64,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn new<I: Isa>(isa: I, terms: &'a Terms<'a>) -> Self {
        let (n, last) = match (terms.up, terms.down) {
            (f64::NEG_INFINITY, _) => (terms.low, terms.low),
            (_, f64::NEG_INFINITY) => (terms.high, terms.high),
            _ => (terms.first(isa), terms.high),
        };
        Walk {
            terms,
            n,
            ln_core: terms.ln_core(isa, n),
            last,
        }
    }

    /// A block's values of `n`, and the logs of their terms.
    #[inline(always)]
    fn block<I: Isa>(&mut self, isa: I) -> (I::Wide, I::Wide) {
        let n = isa.wide(self.n) + isa.load(&STEPS);
        let mut rise = self.terms.core_slope(n);
        rise = rise + shifted::<1, I>(isa, rise, 0.0);
        rise = rise + shifted::<2, I>(isa, rise, 0.0);
        rise = rise + shifted::<4, I>(isa, rise, 0.0);
        let ln = isa.wide(self.ln_core) + shifted::<1, I>(isa, rise, 0.0) + self.terms.ln_curves(n);
        self.n += WIDTH as f64;
        self.ln_core += rise.to_array()[WIDTH - 1];
        let is_beyond = isa.wide(self.last).less(n);
        (n, Lanes::select(is_beyond, isa.wide(f64::NEG_INFINITY), ln))
    }

    /// Whether what follows a block is negligible beside a term of `exp(ln_largest)`.
    #[inline(always)]
    fn is_over<I: Isa>(&self, isa: I, block: I::Wide, ln_largest: f64) -> bool {
        let (n, ln) = (self.n - 1.0, block.to_array()[WIDTH - 1]);
        // Past the first term, no factor vanishes and then comes back.
        if self.n > self.last || ln == f64::NEG_INFINITY {
            return true;
        }
        if ln - ln_largest > LN_NEGLIGIBLE {
            return false;
        }
        let ratio = self.terms.slope(isa, n).exp() * self.terms.headroom(n);
        (ln - ln_largest).exp() * ratio < NEGLIGIBLE * (1.0 - ratio)
    }
}

/// The usual case: a short run of rational ratios, which neither overflow nor need logs.
struct PlainSum<'a>(&'a Terms<'a>);

impl Task for PlainSum<'_> {
    type Output = Option<[f64; 2]>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        let terms = self.0;
        let slope = terms.up - terms.down;
        if !terms.curves.is_empty() || !(slope.abs() < 200.0) || !(terms.low <= terms.high) {
            return None;
        }
        let (rate, high) = (isa.wide(slope).exp(), isa.wide(terms.high));
        let (mut n, mut counts) = (isa.wide(terms.low) + isa.load(&STEPS), isa.load(&STEPS));
        let (mut sums, mut moments, mut term) = (isa.wide(0.0), isa.wide(0.0), 1.0);
        for block in 1..=(MOST_PLAIN_TERMS as usize / WIDTH) {
            let (mut above, mut below) = (rate, isa.wide(1.0));
            for &c in terms.numerators {
                above = above * (n + isa.wide(c));
            }
            for &c in terms.reflected {
                above = above * (isa.wide(c - 1.0) - n);
            }
            for &c in terms.denominators {
                below = below * (n + isa.wide(c));
            }
            let ratios = Lanes::select(n.less(high), above / below, isa.wide(0.0));
            let mut growth = ratios * shifted::<1, I>(isa, ratios, 1.0);
            growth = growth * shifted::<2, I>(isa, growth, 1.0);
            growth = growth * shifted::<4, I>(isa, growth, 1.0);
            let next = growth * isa.wide(term);
            counts = counts + isa.wide(1.0);
            sums = sums + next;
            moments = next.mul_add(counts, moments);
            term = next.to_array()[WIDTH - 1];
            // Any one lane's sum is a lower bound on the whole, and needs no adding across lanes.
            let allowed = (sums + isa.wide(1.0)) * isa.wide(NEGLIGIBLE);
            if I::Wide::any(isa.wide(term).less(allowed)) {
                let last = terms.low + (block * WIDTH - 1) as f64;
                let ratio = ratios.to_array()[WIDTH - 1] * terms.headroom(last);
                let sum = 1.0 + sums.sum();
                if term * ratio < NEGLIGIBLE * sum * (1.0 - ratio) {
                    let first = times(isa.one(terms.down), isa.one(terms.high - terms.low));
                    let is_sound = sum < 1e300 && below.to_array()[WIDTH - 1] < 1e300;
                    let ln = (isa.one(sum).ln() + first).get();
                    return is_sound.then_some([ln, moments.sum() / sum]);
                }
                if term < 1e-200 {
                    return None;
                }
            }
            n = n + isa.wide(WIDTH as f64);
            counts = counts + isa.wide((WIDTH - 1) as f64);
        }
        None
    }
}

struct LogSum<'a>(&'a Terms<'a>);

impl Task for LogSum<'_> {
    type Output = [f64; 2];

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> [f64; 2] {
        if self.0.high < self.0.low {
            return [f64::NEG_INFINITY, 0.0];
        }
        let mut walk = Walk::new(isa, self.0);
        let (mut sums, mut moments, mut ln_largest) = (isa.wide(0.0), isa.wide(0.0), f64::MIN);
        for _ in 0..MOST_TERMS as usize / WIDTH {
            let (n, ln) = walk.block(isa);
            if I::Wide::any(!ln.less(isa.wide(f64::INFINITY))) {
                break;
            }
            if I::Wide::any(isa.wide(ln_largest).less(ln)) {
                let larger = ln.to_array().into_iter().fold(ln_largest, f64::max);
                let shrink = isa.wide(ln_largest - larger).exp();
                (sums, moments, ln_largest) = (sums * shrink, moments * shrink, larger);
            }
            let block = (ln - isa.wide(ln_largest)).exp();
            sums = sums + block;
            moments = block.mul_add(n - isa.wide(self.0.low), moments);
            if walk.is_over(isa, ln, ln_largest) {
                let sum = sums.sum();
                return [ln_largest + sum.ln(), moments.sum() / sum.max(1.0)];
            }
        }
        [f64::NAN; 2]
    }
}

/// Holds the log of the partial sum to be reached.
struct Quantile<'a>(&'a Terms<'a>, f64);

impl Task for Quantile<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> f64 {
        let Quantile(terms, ln_part) = self;
        if !ln_part.is_finite() {
            return f64::NAN;
        }
        let (mut walk, mut left, mut found) = (Walk::new(isa, terms), 1.0, f64::NAN);
        for _ in 0..MOST_TERMS as usize / WIDTH {
            let (n, ln) = walk.block(isa);
            let shares = (ln - isa.wide(ln_part)).exp();
            for (n, share) in n.to_array().into_iter().zip(shares.to_array()) {
                if share > 0.0 && left > 0.0 {
                    (found, left) = (n, left - share);
                }
            }
            if left <= 0.0 || walk.is_over(isa, ln, ln_part) {
                break;
            }
        }
        found
    }
}
