//! `df(n, m)`: the ratio of `dchisqr(n) / n` to `dchisqr(m) / m`.

use super::algebra::ln_beta;
use super::law::{Law, Support, from_zero, positive};
use crate::special::{Tails, ln_incomplete_beta_of_logit};
use crate::{Parameter, Real, Stream};

pub(super) struct F;

impl Law for F {
    const PARAMETERS: &'static [Parameter] = &[
        positive("numerator degrees of freedom"),
        positive("denominator degrees of freedom"),
    ];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (a, b) = (p[0] * 0.5, p[1] * 0.5);
        let constant = a * (a / b).ln() - ln_beta(a, b);
        Some(constant + (a - 1.0).times_ln(x) - (a + b) * (a / b * x).ln_1p())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        let (a, b) = (0.5 * p[0], 0.5 * p[1]);
        (rng.ln_gamma_variate(a) - rng.ln_gamma_variate(b) + (b / a).ln()).exp()
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        ln_incomplete_beta_of_logit(0.5 * p[0], 0.5 * p[1], (p[0] / p[1]).ln() + x.ln())
    }
}
