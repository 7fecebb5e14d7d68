//! `dlogis(mu, tau)`, with scale `1 / tau`.

use super::law::{Law, Support, positive, real};
use crate::special::{Tails, logit};
use crate::{Parameter, Real, Stream};

pub(super) struct Logistic;

impl Law for Logistic {
    const PARAMETERS: &'static [Parameter] = &[real("location"), positive("inverse scale")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        (None, None)
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let z = (x - p[0]) * p[1];
        Some(p[1].ln() + z - z.softplus() * 2.0)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[0] + logit(rng.uniform()) / p[1]
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        let z = (x - p[0]) * p[1];
        Some(-if upper { z } else { -z }.softplus())
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        Some(p[0] + target.log_odds() / p[1])
    }
}
