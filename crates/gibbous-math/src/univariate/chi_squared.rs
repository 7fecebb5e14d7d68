//! `dchisqr(k)`, which is `dgamma(k / 2, 1 / 2)`.

use super::gamma::Gamma;
use super::law::{Law, Support, from_zero, positive};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct ChiSquared;

impl Law for ChiSquared {
    const PARAMETERS: &'static [Parameter] = &[positive("degrees of freedom")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Gamma::formula(x, &as_gamma(p))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        Gamma::draw(&as_gamma(p), rng)
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        Gamma::tails(x, &as_gamma(p))
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        Gamma::draw_between(low, high, &as_gamma(p), rng)
    }
}

fn as_gamma<R: Real>(p: &[R]) -> [R; 2] {
    [p[0] * 0.5, R::from(0.5)]
}
