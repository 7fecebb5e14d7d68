//! `dpois(mean)`.

use super::law::{Kind, Law, Support, from_zero, non_negative};
use crate::special::{Tails, ln_incomplete_gamma};
use crate::{Parameter, Real, Stream};

pub(super) struct Poisson;

impl Law for Poisson {
    const PARAMETERS: &'static [Parameter] = &[non_negative("mean")];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        Some(x.times_ln(p[0]) - p[0] - (x + 1.0).ln_gamma())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        rng.poisson(p[0])
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        // Zero truncation is common, and needs no series.
        if x == 0.0 {
            Tails::from_lower(-p[0])
        } else {
            ln_incomplete_gamma(x + 1.0, p[0]).swapped()
        }
    }
}
