//! `dscaled.gamma(s, k)`: `1 / sqrt(x)` is half-t with scale `s` and `k` degrees of freedom.
//!
//! Equivalently, `s^2 * x` is `df(k, 1)`.

use super::f::F;
use super::law::{Law, Support, from_zero, positive};
use crate::special::{Tails, ln_incomplete_beta_of_logit};
use crate::{Parameter, Real, Stream};

pub(super) struct ScaledGamma;

impl Law for ScaledGamma {
    const PARAMETERS: &'static [Parameter] = &[positive("scale"), positive("degrees of freedom")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Some(F::formula(p[0].square() * x, &[p[1], R::from(1.0)])? + p[0].ln() * 2.0)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        F::draw(&[p[1], 1.0], rng) / p[0].square()
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let (scale, k) = (p[0], p[1]);
        ln_incomplete_beta_of_logit(0.5 * k, 0.5, k.ln() + 2.0 * scale.ln() + x.ln())
    }
}
