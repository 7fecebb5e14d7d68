//! `dweib(shape, rate)`, with survival function `exp(-rate * x^shape)`.

use super::algebra::tail_from_hazard;
use super::law::{Law, Support, from_zero, positive};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Weibull;

impl Law for Weibull {
    const PARAMETERS: &'static [Parameter] = &[positive("shape"), positive("rate")];

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (shape, rate) = (p[0], p[1]);
        Some(shape.ln() + rate.ln() + (shape - 1.0).times_ln(x) - rate * x.pow(shape))
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        (rng.exponential() / p[1]).powf(p[0].recip())
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        Some(tail_from_hazard(p[1] * x.pow(p[0]), upper))
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        let ln_hazard = p[1].ln() + p[0] * x.ln();
        if ln_hazard < LN_TINY {
            Tails::from_lower(ln_hazard)
        } else {
            Tails::from_upper(-ln_hazard.exp())
        }
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        let ln_hazard = if target.lower < LN_TINY {
            target.lower
        } else {
            (-target.upper).ln()
        };
        Some(((ln_hazard - p[1].ln()) / p[0]).exp())
    }
}

/// Below this log, the cumulative hazard equals the lower tail, and both may underflow.
const LN_TINY: f64 = -40.0;
