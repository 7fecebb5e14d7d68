//! `dnorm(mu, tau)`, with variance `1 / tau`.

use super::law::{Law, Support, positive, real};
use super::rejection::truncated_normal;
use crate::special::{LN_SQRT_2PI, Tails, ln_phi, probit_of_ln};
use crate::{Parameter, Real, Stream};

pub(super) struct Normal;

impl Law for Normal {
    const PARAMETERS: &'static [Parameter] = &[real("mean"), positive("precision")];
    const PLAIN_ATTEMPTS: usize = 0;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (mu, tau) = (p[0], p[1]);
        Some(tau.ln() * 0.5 - tau * (x - mu).square() * 0.5 - LN_SQRT_2PI)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[0] + rng.normal() / p[1].sqrt()
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        let z = (x - p[0]) * p[1].sqrt();
        Some(if upper { -z } else { z }.ln_phi())
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let z = (x - p[0]) * p[1].sqrt();
        Tails::symmetric(z, ln_phi(-z.abs()))
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        let z = if target.lower < target.upper {
            probit_of_ln(target.lower)
        } else {
            -probit_of_ln(target.upper)
        };
        // The median is exact, not merely within rounding of the mean.
        Some(if target.lower == target.upper {
            p[0]
        } else {
            p[0] + z / p[1].sqrt()
        })
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        let (mu, scale) = (p[0], p[1].sqrt());
        Some(mu + truncated_normal((low - mu) * scale, (high - mu) * scale, rng) / scale)
    }
}
