//! `dt(mu, tau, k)`: `mu + t / sqrt(tau)`, where `t` has `k` degrees of freedom.

use std::f64::consts::{LN_2, PI};

use super::law::{Law, Support, positive, real};
use crate::special::{Tails, ln_incomplete_beta_of_logit};
use crate::{Parameter, Real, Stream};

pub(super) struct StudentT;

impl Law for StudentT {
    const PARAMETERS: &'static [Parameter] = &[
        real("location"),
        positive("precision"),
        positive("degrees of freedom"),
    ];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (mu, tau, k) = (p[0], p[1], p[2]);
        let ratio = tau * (x - mu).square() / k;
        let ln_base = match ratio.known() {
            // The square overflows long before the density underflows.
            Some(f64::INFINITY) => tau.ln() + (x - mu).abs().ln() * 2.0 - k.ln(),
            _ => ratio.ln_1p(),
        };
        let constant = (k * 0.5).ln_rising(R::from(0.5)) - k.ln() * 0.5 - 0.5 * PI.ln();
        Some(constant + tau.ln() * 0.5 - (k + 1.0) * 0.5 * ln_base)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[0] + rng.normal() * mixing_scale(p[2], rng) / p[1].sqrt()
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let (z, k) = ((x - p[0]) * p[1].sqrt(), p[2]);
        let outside = ln_incomplete_beta_of_logit(0.5 * k, 0.5, k.ln() - 2.0 * z.abs().ln()).lower;
        Tails::symmetric(z, outside - LN_2)
    }
}

/// A draw of `sqrt(k / chi_squared(k))`, which turns a normal variate into a t variate.
pub(super) fn mixing_scale(k: f64, rng: &mut Stream) -> f64 {
    let shape = 0.5 * k;
    if shape < 0.1 {
        (0.5 * (shape.ln() - rng.ln_gamma_variate(shape))).exp()
    } else {
        (shape / rng.gamma(shape)).sqrt()
    }
}
