//! `dbern(p)`: 1 with probability `p`, otherwise 0.

use super::law::{Kind, Law, Support, probability, zero_to};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Bernoulli;

impl Law for Bernoulli {
    const PARAMETERS: &'static [Parameter] = &[probability("probability")];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        zero_to(R::from(1.0))
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Some(x.times_ln(p[0]) + (-x + 1.0).times_ln_1m(p[0]))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        f64::from(rng.uniform() < p[0])
    }

    fn tails(_x: f64, p: &[f64]) -> Tails {
        Tails {
            lower: (-p[0]).ln_1p(),
            upper: p[0].ln(),
        }
    }
}
