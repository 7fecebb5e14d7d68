//! What each distribution supplies.

use super::{ArrayParameter, Space};
use crate::{DomainError, Real, Stream};

pub(super) type Checked = Result<(), DomainError>;
pub(super) type Shape = Result<Vec<usize>, DomainError>;

/// One distribution. [`Multivariate`](super::Multivariate) documents the methods, and makes the
/// checks that follow from `PARAMETERS` and `space` before it calls them.
pub(super) trait Definition {
    /// The usual name, then any aliases.
    const NAMES: &'static [&'static str];
    const PARAMETERS: &'static [ArrayParameter];

    fn value_shape(lengths: &[usize]) -> Shape;
    fn space(lengths: &[usize]) -> Space;
    fn formula<R: Real>(x: &[R], p: &[&[R]]) -> Option<R>;
    fn draw(p: &[&[f64]], rng: &mut Stream, out: &mut [f64]);

    fn structural_zeros(_p: &[&[Option<f64>]]) -> Vec<usize> {
        Vec::new()
    }

    fn check(_p: &[&[f64]]) -> Checked {
        Ok(())
    }

    fn check_value(_x: &[f64], _p: &[&[f64]]) -> Checked {
        Ok(())
    }

    fn ln_density(x: &[f64], p: &[&[f64]]) -> f64 {
        Self::formula(x, p).unwrap_or(f64::NAN)
    }
}

/// The positions of the elements known to be 0.
pub(super) fn known_zeros(elements: &[Option<f64>]) -> Vec<usize> {
    (0..elements.len())
        .filter(|&i| elements[i] == Some(0.0))
        .collect()
}

pub(super) fn is_zero<R: Real>(x: R) -> bool {
    x.known() == Some(0.0)
}

/// The values, if all are constants.
pub(super) fn all_known<R: Real>(elements: &[R]) -> Option<Vec<f64>> {
    elements.iter().map(|x| x.known()).collect()
}

pub(super) fn total<R: Real>(elements: &[R]) -> R {
    R::sum(elements.iter().copied())
}

/// A term of a log density: 0 where the counts sum to `size`, and minus infinity elsewhere.
pub(super) fn require_total<R: Real>(counts: &[R], size: R) -> R {
    (-(total(counts) - size).abs()).require_non_negative()
}
