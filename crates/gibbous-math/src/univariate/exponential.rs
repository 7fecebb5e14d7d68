//! `dexp(rate)`, with mean `1 / rate`.

use super::algebra::tail_from_hazard;
use super::law::{Law, Support, from_zero, positive};
use super::rejection::truncated_exponential;
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Exponential;

impl Law for Exponential {
    const PARAMETERS: &'static [Parameter] = &[positive("rate")];
    const PLAIN_ATTEMPTS: usize = 0;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Some(p[0].ln() - p[0] * x)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        rng.exponential() / p[0]
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        Some(tail_from_hazard(p[0] * x, upper))
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        Some(-target.upper / p[0])
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        Some(low + truncated_exponential(p[0], high - low, rng))
    }
}
