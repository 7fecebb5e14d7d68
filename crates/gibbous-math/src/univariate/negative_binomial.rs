//! `dnegbin(p, size)`: the failures before `size` successes, with mean `size * (1 - p) / p`.

use super::law::{Kind, Law, Support, from_zero, non_negative, probability};
use crate::special::{Tails, ln_gamma, ln_incomplete_beta};
use crate::{DomainError, Parameter, Real, Stream};

pub(super) struct NegativeBinomial;

impl Law for NegativeBinomial {
    const PARAMETERS: &'static [Parameter] = &[probability("probability"), non_negative("size")];
    const KIND: Kind = Kind::Whole;

    fn support<R: Real>(_p: &[R]) -> Support<R> {
        from_zero()
    }

    fn formula<R: Real>(x: R, p: &[R]) -> Option<R> {
        let (prob, size) = (p[0], p[1]);
        let ln_ways = match (x.known(), size.known()) {
            // The same quantity, with the two largest log gammas paired so that they do not cancel.
            (Some(x), Some(size)) if x > size && size >= 1.0 => {
                R::from((x + 1.0).ln_rising(size - 1.0) - ln_gamma(size))
            }
            // A size of zero makes a count of zero certain, but both its log gammas infinite.
            (None, None | Some(0.0)) => {
                (-x.equals(0.0.into()) + 1.0).times(size.ln_rising(x)) - (x + 1.0).ln_gamma()
            }
            _ => size.ln_rising(x) - (x + 1.0).ln_gamma(),
        };
        Some(size.times_ln(prob) + x.times_ln_1m(prob) + ln_ways)
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        let (prob, size) = (p[0], p[1]);
        if size == 0.0 {
            return 0.0;
        }
        let mean = rng.gamma(size) * (1.0 - prob) / prob;
        rng.poisson(mean.min(f64::MAX))
    }

    fn check_further(p: &[f64]) -> Result<(), DomainError> {
        if p[0] > 0.0 || p[1] == 0.0 {
            Ok(())
        } else {
            Err(DomainError::must_be("probability", "positive", p[0]))
        }
    }

    fn tails(x: f64, p: &[f64]) -> Tails {
        if p[1] == 0.0 {
            Tails::ALL_BELOW
        } else {
            ln_incomplete_beta(p[1], x + 1.0, p[0])
        }
    }
}
