//! `dnt(mu, tau, k)`: `dnorm(mu, tau) / s`, where `k * s^2` is `dchisqr(k)`.
//!
//! The density and tails are integrals over `ln s`. Their integrands are positive, so unlike the
//! usual series they do not cancel in the tail that faces away from `mu`.

use std::f64::consts::LN_2;

use super::law::{Law, Support, positive, real};
use super::quadrature::{find_peak, ln_integral};
use super::student_t::mixing_scale;
use crate::special::{LN_SQRT_2PI, Tails, ln_phi, ln_scaled_gamma};
use crate::{Parameter, Real, Stream};

pub(super) struct NoncentralT;

impl Law for NoncentralT {
    const PARAMETERS: &'static [Parameter] = &[
        real("location"),
        positive("precision"),
        positive("degrees of freedom"),
    ];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(_x: R, _p: &[R]) -> Option<R> {
        None
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        (p[0] + rng.normal() / p[1].sqrt()) * mixing_scale(p[2], rng)
    }

    fn ln_density(x: f64, p: &[f64]) -> f64 {
        let (z, shift, k) = (x * p[1].sqrt(), p[0] * p[1].sqrt(), p[2]);
        // The integrand peaks at the positive root of a quadratic in `s`.
        let norm = z.hypot(k.sqrt());
        let half_linear = 0.5 * shift * (z / norm);
        let far_root = half_linear.abs() + half_linear.hypot((k + 1.0).sqrt());
        let root = if half_linear > 0.0 {
            far_root
        } else {
            (k + 1.0) / far_root
        };
        let mixing = ln_mixing_density(k);
        let integrand = |ln_s: f64| mixing(ln_s) + ln_s - 0.5 * (z * ln_s.exp() - shift).square();
        ln_integral(root.ln() - norm.ln(), integrand) + 0.5 * p[1].ln() - LN_SQRT_2PI
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        // An infinite `z` would meet an `s` that has underflowed to 0.
        let z = (x * p[1].sqrt()).clamp(f64::MIN, f64::MAX);
        let shift = p[0] * p[1].sqrt();
        let mixing = ln_mixing_density(p[2]);
        let tail = |sign: f64| {
            let integrand = |ln_s: f64| mixing(ln_s) + ln_phi(sign * (z * ln_s.exp() - shift));
            ln_integral(find_peak(-750.0, 50.0, integrand), integrand)
        };
        if z < shift {
            Tails::from_lower(tail(1.0))
        } else {
            Tails::from_upper(tail(-1.0))
        }
    }
}

/// The log density of `ln s`.
fn ln_mixing_density(k: f64) -> impl Fn(f64) -> f64 {
    let constant = LN_2 - ln_scaled_gamma(0.5 * k);
    move |ln_s| constant - 0.5 * k * ((2.0 * ln_s).exp_m1() - 2.0 * ln_s)
}
