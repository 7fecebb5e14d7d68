//! `dgen.gamma(shape, rate, power)`: `(rate * x)^power` is `dgamma(shape, 1)`.

use super::law::{Law, Support, from_zero, positive};
use crate::special::{Tails, ln_incomplete_gamma_of_ln};
use crate::{Parameter, Real, Stream};

pub(super) struct GeneralizedGamma;

impl Law for GeneralizedGamma {
    const PARAMETERS: &'static [Parameter] =
        &[positive("shape"), positive("rate"), positive("power")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (shape, rate, power) = (p[0], p[1], p[2]);
        let constant = power.ln() + shape * power * rate.ln() - shape.ln_gamma();
        Some(constant + (shape * power - 1.0).times_ln(x) - (rate * x).pow(power))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        (rng.ln_gamma_variate(p[0]) / p[2] - p[1].ln()).exp()
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        ln_incomplete_gamma_of_ln(p[0], p[2] * (p[1].ln() + x.ln()))
    }
}
