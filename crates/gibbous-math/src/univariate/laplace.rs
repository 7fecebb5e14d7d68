//! `ddexp(mu, tau)`, with density `tau / 2 * exp(-tau * |x - mu|)`.

use std::f64::consts::LN_2;

use super::law::{Law, Support, positive, real};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Laplace;

impl Law for Laplace {
    const PARAMETERS: &'static [Parameter] = &[real("location"), positive("rate")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (mu, tau) = (p[0], p[1]);
        Some(tau.ln() - tau * (x - mu).abs() - LN_2)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[0] + (rng.exponential() - rng.exponential()) / p[1]
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let z = (x - p[0]) * p[1];
        Tails::symmetric(z, -z.abs() - LN_2)
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        let z = if target.lower < target.upper {
            target.lower + LN_2
        } else {
            -target.upper - LN_2
        };
        Some(p[0] + z / p[1])
    }
}
