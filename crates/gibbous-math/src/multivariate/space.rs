//! The sets that values live in.

use super::definition::Checked;
use super::parameter::{ArrayParameter, VALUE};
use crate::domain::Readable;
use crate::{Domain, DomainError};

/// How far a sum of typed numbers may miss its target, relative to their size.
pub(super) const SUM_TOLERANCE: f64 = 1.5e-6;

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Any scalar or vector.
    Real,
    /// A whole number from 1 to the given count.
    Category(usize),
    /// Proportions that sum to 1.
    Simplex,
    /// Counts whose sum is the last parameter.
    Counts,
    /// Zeros and ones whose sum is the last parameter.
    Subset,
    /// A symmetric positive definite matrix.
    PositiveDefinite,
    /// A vector that sums to 0.
    SumZero,
}

impl Space {
    /// Fails unless `x`, an array of the given rank, is in the space.
    pub(super) fn check(self, x: &[f64], rank: u8, p: &[&[f64]]) -> Checked {
        let domain = match self {
            Self::Simplex => Domain::Probability,
            Self::Counts => Domain::Count,
            _ => Domain::Real,
        };
        let value = ArrayParameter {
            rank,
            domain,
            ..VALUE
        };
        value.check_domain(x)?;
        let size = || p[p.len() - 1][0];
        match self {
            Self::Real => Ok(()),
            Self::Category(count) => check_category(value, x[0], count),
            Self::Simplex => check_sum(x, 1.0, SUM_TOLERANCE),
            Self::Counts => check_sum(x, size(), 0.0),
            Self::Subset => match x.iter().position(|&x| x != 0.0 && x != 1.0) {
                Some(at) => Err(value.element_must("be 0 or 1", x, at)),
                None => check_sum(x, size(), 0.0),
            },
            Self::PositiveDefinite => value.check_positive_definite(x),
            Self::SumZero => {
                let magnitude: f64 = x.iter().map(|x| x.abs()).sum();
                check_sum(x, 0.0, SUM_TOLERANCE * magnitude.max(1.0))
            }
        }
    }
}

pub(super) fn check_category(scalar: ArrayParameter, x: f64, count: usize) -> Checked {
    if x == x.floor() && (1.0..=count as f64).contains(&x) {
        return Ok(());
    }
    Err(DomainError::must_be(
        scalar.name,
        format_args!("a whole number from 1 to {count}"),
        x,
    ))
}

fn check_sum(x: &[f64], target: f64, tolerance: f64) -> Checked {
    let sum: f64 = x.iter().sum();
    if (sum - target).abs() <= tolerance {
        return Ok(());
    }
    let sum = Readable(sum);
    Err(DomainError(format!(
        "the elements of the value must sum to {target}, but sum to {sum}"
    )))
}
