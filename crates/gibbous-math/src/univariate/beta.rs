//! `dbeta(a, b)`, with mean `a / (a + b)`.

use super::algebra::ln_beta;
use super::law::{Law, Support, positive, zero_to};
use super::rejection::LogConcave;
use crate::special::{Tails, ilogit, ln_incomplete_beta, logit, softplus};
use crate::{Parameter, Real, Stream};

pub(super) struct Beta;

impl Law for Beta {
    const PARAMETERS: &'static [Parameter] = &[positive("first shape"), positive("second shape")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        zero_to(R::from(1.0))
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (a, b) = (p[0], p[1]);
        Some((a - 1.0).times_ln(x) + (b - 1.0).times_ln_1m(x) - ln_beta(a, b))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        rng.beta(p[0], p[1])
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        ln_incomplete_beta(p[0], p[1], x)
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        let (a, b) = (p[0], p[1]);
        // The law of `logit(x)` is log-concave whatever the shapes.
        let law = LogConcave {
            mode: (a / b).ln(),
            spread: (a.recip() + b.recip()).sqrt().min(1.0),
            ln_density: |y: f64| -a * softplus(-y) - b * softplus(y),
            slope: |y: f64| a * ilogit(-y) - b * ilogit(y),
        };
        law.draw_between(logit(low), logit(high), rng).map(ilogit)
    }
}
