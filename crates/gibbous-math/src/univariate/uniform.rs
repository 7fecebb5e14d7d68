//! `dunif(a, b)`.

use super::law::{Law, Support, real};
use crate::domain::Readable;
use crate::special::Tails;
use crate::{DomainError, Parameter, Real, Stream};

pub(super) struct Uniform;

impl Law for Uniform {
    const PARAMETERS: &'static [Parameter] = &[real("lower limit"), real("upper limit")];
    const PLAIN_ATTEMPTS: usize = 0;

    fn support<R: Real>(p: &[R]) -> Support<R> {
        (Some(p[0]), Some(p[1]))
    }

    fn formula<R: Real>(_x: R, p: &[R]) -> Option<R> {
        let (a, b) = (p[0], p[1]);
        // Without the first term, equal limits would have infinite density.
        Some((-a.equals(b)).require_non_negative() - (b - a).ln())
    }

    #[inline]
    fn draw(p: &[f64], rng: &mut Stream) -> f64 {
        p[0] + (p[1] - p[0]) * rng.uniform()
    }

    fn check_further(p: &[f64]) -> Result<(), DomainError> {
        if p[0] < p[1] {
            return Ok(());
        }
        let requirement = format_args!("above the lower limit of {}", Readable(p[0]));
        Err(DomainError::must_be("upper limit", requirement, p[1]))
    }

    fn tail_formula<R: Real>(x: R, p: &[R], upper: bool) -> Option<R> {
        let (a, b) = (p[0], p[1]);
        Some(if upper { b - x } else { x - a }.ln() - (b - a).ln())
    }

    fn inverse(target: Tails, p: &[f64]) -> Option<f64> {
        let (a, b) = (p[0], p[1]);
        Some(if target.lower < target.upper {
            a + (b - a) * target.lower.exp()
        } else {
            b - (b - a) * target.upper.exp()
        })
    }

    fn draw_between(low: f64, high: f64, _p: &[f64], rng: &mut Stream) -> Option<f64> {
        Some(Self::draw(&[low, high], rng))
    }
}
