//! `dpar(shape, scale)`, with survival function `(scale / x)^shape`.

use super::algebra::tail_from_hazard;
use super::law::{Law, Support, positive};
use crate::special::Tails;
use crate::{Parameter, Real, Stream};

pub(super) struct Pareto;

impl Law for Pareto {
    const PARAMETERS: &'static [Parameter] = &[positive("shape"), positive("scale")];

    fn support<R: Real>(p: &[R]) -> Support<R> {
        (Some(p[1]), None)
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (shape, scale) = (p[0], p[1]);
        Some(shape.ln() + shape * scale.ln() - (shape + 1.0) * x.ln())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[1] * (rng.exponential() / p[0]).exp()
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        Some(tail_from_hazard(p[0] * (x.ln() - p[1].ln()), upper))
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        // The difference of logs cancels near the scale.
        let ln_ratio = if x < 2.0 * p[1] {
            ((x - p[1]) / p[1]).ln_1p()
        } else {
            x.ln() - p[1].ln()
        };
        Tails::from_upper(-p[0] * ln_ratio)
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        Some(p[1] * (-target.upper / p[0]).exp())
    }
}
