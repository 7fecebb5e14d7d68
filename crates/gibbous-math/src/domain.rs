//! The values a parameter may take, and the error for one that strays.

use std::fmt;

/// Why a parameter or value is not allowed. The message names the offending number.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct DomainError(pub String);

impl DomainError {
    /// "the `name` must be `requirement`, but is `value`".
    pub(crate) fn must_be(name: &str, requirement: impl fmt::Display, value: f64) -> Self {
        let value = Readable(value);
        Self(format!("the {name} must be {requirement}, but is {value}"))
    }
}

/// A set of finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Real,
    Positive,
    NonNegative,
    /// From 0 to 1, inclusive.
    Probability,
    /// Whole and not negative.
    Count,
}

impl Domain {
    #[inline]
    pub fn contains(self, x: f64) -> bool {
        x.is_finite()
            && match self {
                Self::Real => true,
                Self::Positive => x > 0.0,
                Self::NonNegative => x >= 0.0,
                Self::Probability => (0.0..=1.0).contains(&x),
                Self::Count => x >= 0.0 && x == x.floor(),
            }
    }

    /// Fails unless `x`, which the message calls `name`, is in the domain.
    pub fn check(self, name: &str, x: f64) -> Result<(), DomainError> {
        let requirement = match self {
            _ if self.contains(x) => return Ok(()),
            Self::Positive if x.is_finite() => "positive",
            Self::NonNegative if x.is_finite() => "at least 0",
            Self::Real | Self::Positive | Self::NonNegative => "finite",
            Self::Probability => "from 0 to 1",
            Self::Count => "a whole number of at least 0",
        };
        Err(DomainError::must_be(name, requirement, x))
    }
}

/// A scalar parameter of a distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub domain: Domain,
}

/// Displays a number in full, with an exponent if it is huge or tiny.
pub struct Readable(pub f64);

impl fmt::Display for Readable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 0.0 || (1e-5..1e12).contains(&self.0.abs()) {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{:e}", self.0)
        }
    }
}
