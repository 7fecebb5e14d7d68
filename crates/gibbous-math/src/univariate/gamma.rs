//! `dgamma(shape, rate)`, with mean `shape / rate`.

use super::law::{Law, Support, from_zero, positive};
use super::rejection::LogConcave;
use crate::special::{Tails, ln_incomplete_gamma, ln_incomplete_gamma_of_ln};
use crate::{Parameter, Real, Stream};

pub(super) struct Gamma;

impl Law for Gamma {
    const PARAMETERS: &'static [Parameter] = &[positive("shape"), positive("rate")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (shape, rate) = (p[0], p[1]);
        Some(shape * rate.ln() + (shape - 1.0).times_ln(x) - rate * x - shape.ln_gamma())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        let (shape, rate) = (p[0], p[1]);
        if shape < 0.1 {
            // A small rate can bring back a variate that has underflowed.
            (rng.ln_gamma_variate(shape) - rate.ln()).exp()
        } else {
            rng.gamma(shape) / rate
        }
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let (shape, rate) = (p[0], p[1]);
        if (rate * x).is_normal() {
            ln_incomplete_gamma(shape, rate * x)
        } else {
            ln_incomplete_gamma_of_ln(shape, rate.ln() + x.ln())
        }
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        let (shape, ln_mean) = (p[0], p[0].ln() - p[1].ln());
        // The law of `ln(x / mean)` is log-concave whatever the shape.
        let law = LogConcave {
            mode: 0.0,
            spread: shape.sqrt().recip().min(1.0),
            ln_density: |y: f64| shape * (y - y.exp_m1()),
            slope: |y: f64| -shape * y.exp_m1(),
        };
        law.draw_between(low.ln() - ln_mean, high.ln() - ln_mean, rng)
            .map(|y| (y + ln_mean).exp())
    }
}
