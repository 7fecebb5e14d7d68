//! `dbin(p, n)`: the successes in `n` trials. The probability comes first.

use super::algebra::ln_choose;
use super::law::{Kind, Law, Support, count, probability, zero_to};
use crate::special::{Tails, ln_incomplete_beta};
use crate::{Parameter, Real, Stream};

pub(super) struct Binomial;

impl Law for Binomial {
    const PARAMETERS: &'static [Parameter] =
        &[probability("probability"), count("number of trials")];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(p: &[R]) -> Support<R> {
        zero_to(p[1])
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (prob, n) = (p[0], p[1]);
        Some(x.times_ln(prob) + (n - x).times_ln_1m(prob) + ln_choose(n, x))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        rng.binomial(p[1], p[0])
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        ln_incomplete_beta(x + 1.0, p[1] - x, p[0]).swapped()
    }
}
