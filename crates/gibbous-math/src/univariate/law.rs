//! What each scalar distribution has to say about itself.

use crate::special::Tails;
use crate::{Domain, DomainError, Parameter, Real, Stream};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Continuous,
    /// Mass on the whole numbers between the bounds.
    Whole,
    /// Mass on points that need not be whole.
    Atoms,
    /// Continuous, with infinite mass.
    Improper,
}

pub(super) type Support<R> = (Option<R>, Option<R>);

/// One distribution. Methods may assume that `p` is valid and that `x` is in the support.
pub(super) trait Law {
    const PARAMETERS: &'static [Parameter];
    const KIND: Kind = Kind::Continuous;
    /// How many untruncated draws to try before [`Law::draw_between`].
    const PLAIN_ATTEMPTS: usize = 5;

    fn support<R: Real>(p: &[R]) -> Support<R>;

    /// The log density, as a plain sum of simple terms: the planner finds conjugacy in them.
    fn formula<R: Real>(x: R, p: &[R]) -> Option<R>;

    fn draw(p: &[f64], rng: &mut Stream) -> f64;

    /// Conditions that the parameters' domains cannot express.
    fn check_further(_p: &[f64]) -> Result<(), DomainError> {
        Ok(())
    }

    /// Needed only where there is no formula.
    fn ln_density(x: f64, p: &[f64]) -> f64 {
        Self::formula(x, p).unwrap_or(f64::NAN)
    }

    fn tail_formula<R: Real>(_x: R, _p: &[R], _upper: bool) -> Option<R> {
        None
    }

    /// Both tails, for `x` below the upper bound. Needed only where there is no tail formula.
    fn tails(x: f64, p: &[f64]) -> Tails {
        match (
            Self::tail_formula(x, p, false),
            Self::tail_formula(x, p, true),
        ) {
            (Some(lower), Some(upper)) => Tails { lower, upper },
            _ => Tails::INVALID,
        }
    }

    /// The point with the given tails, where that is quicker than a search.
    fn inverse(_target: Tails, _p: &[f64]) -> Option<f64> {
        None
    }

    /// An exact draw between bounds inside the support, or `None` to fall back on inversion.
    fn draw_between(_low: f64, _high: f64, _p: &[f64], _rng: &mut Stream) -> Option<f64> {
        None
    }
}

pub(super) fn from_zero<R: Real>() -> Support<R> {
    (Some(R::from(0.0)), None)
}

pub(super) fn zero_to<R: Real>(high: R) -> Support<R> {
    (Some(R::from(0.0)), Some(high))
}

pub(super) const fn real(name: &'static str) -> Parameter {
    Parameter {
        name,
        domain: Domain::Real,
    }
}

pub(super) const fn positive(name: &'static str) -> Parameter {
    Parameter {
        name,
        domain: Domain::Positive,
    }
}

pub(super) const fn non_negative(name: &'static str) -> Parameter {
    Parameter {
        name,
        domain: Domain::NonNegative,
    }
}

pub(super) const fn probability(name: &'static str) -> Parameter {
    Parameter {
        name,
        domain: Domain::Probability,
    }
}

pub(super) const fn count(name: &'static str) -> Parameter {
    Parameter {
        name,
        domain: Domain::Count,
    }
}
