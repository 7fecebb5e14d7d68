//! `dlnorm(mu, tau)`: the log is `dnorm(mu, tau)`.

use super::law::{Law, Support, from_zero, positive, real};
use super::normal::Normal;
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct LogNormal;

impl Law for LogNormal {
    const PARAMETERS: &'static [Parameter] = &[real("log-scale mean"), positive("precision")];
    const PLAIN_ATTEMPTS: usize = 0;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Some(Normal::formula(x.ln(), p)? - x.ln())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        Normal::draw(p, rng).exp()
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        Normal::tail_formula(x.ln(), p, upper)
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        Normal::tails(x.ln(), p)
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        Normal::inverse(target, p).map(f64::exp)
    }

    fn draw_between(low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        Normal::draw_between(low.ln(), high.ln(), p, rng).map(f64::exp)
    }
}
