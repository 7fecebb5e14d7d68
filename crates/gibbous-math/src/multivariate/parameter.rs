//! Parameters that may be arrays, and the messages for those that are illegal.

use super::definition::Checked;
use crate::domain::Readable;
use crate::{Domain, DomainError, linalg};

/// A parameter that is a scalar, a vector or a square matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayParameter {
    pub name: &'static str,
    /// 0 for a scalar, 1 for a vector, 2 for a matrix.
    pub rank: u8,
    /// The domain of each element.
    pub domain: Domain,
    /// Whether it must be data.
    pub fixed: bool,
}

impl ArrayParameter {
    pub(super) const fn scalar(name: &'static str, domain: Domain) -> Self {
        Self {
            name,
            rank: 0,
            domain,
            fixed: false,
        }
    }

    pub(super) const fn vector(name: &'static str, domain: Domain) -> Self {
        Self {
            rank: 1,
            ..Self::scalar(name, domain)
        }
    }

    pub(super) const fn matrix(name: &'static str) -> Self {
        Self {
            rank: 2,
            ..Self::scalar(name, Domain::Real)
        }
    }

    pub(super) const fn data(self) -> Self {
        Self {
            fixed: true,
            ..self
        }
    }

    pub(super) fn check_length(self, length: usize) -> Checked {
        let requirement = match self.rank {
            0 if length != 1 => "be a single number",
            2 if length.isqrt().pow(2) != length => "be square",
            _ if length == 0 => "not be empty",
            _ => return Ok(()),
        };
        let name = self.name;
        Err(DomainError(format!(
            "the {name} must {requirement}, but has {length} elements"
        )))
    }

    pub(super) fn check_domain(self, elements: &[f64]) -> Checked {
        let Some(at) = elements.iter().position(|&x| !self.domain.contains(x)) else {
            return Ok(());
        };
        let requirement = match self.domain {
            Domain::Positive if elements[at].is_finite() => "be positive",
            Domain::NonNegative if elements[at].is_finite() => "not be negative",
            Domain::Real | Domain::Positive | Domain::NonNegative => "be finite",
            Domain::Probability => "be from 0 to 1",
            Domain::Count => "be a whole number of at least 0",
        };
        Err(self.element_must(requirement, elements, at))
    }

    /// "element `at + 1` of the `name` must `requirement`, but is `elements[at]`".
    pub(super) fn element_must(
        self,
        requirement: &str,
        elements: &[f64],
        at: usize,
    ) -> DomainError {
        let n = elements.len().isqrt();
        let element = match self.rank {
            0 => String::new(),
            1 => format!("element {} of ", at + 1),
            _ => format!("element [{},{}] of ", at % n + 1, at / n + 1),
        };
        let (name, value) = (self.name, Readable(elements[at]));
        DomainError(format!(
            "{element}the {name} must {requirement}, but is {value}"
        ))
    }

    pub(super) fn check_not_all_zero(self, elements: &[f64]) -> Checked {
        if elements.iter().all(|&x| x == 0.0) {
            return Err(DomainError(format!("the {} must not all be 0", self.name)));
        }
        Ok(())
    }

    pub(super) fn check_increasing(self, elements: &[f64]) -> Checked {
        match (1..elements.len()).find(|&i| elements[i] <= elements[i - 1]) {
            Some(at) => {
                let requirement = format!("exceed the {} before it", Readable(elements[at - 1]));
                Err(self.element_must(&requirement, elements, at))
            }
            None => Ok(()),
        }
    }

    pub(super) fn check_positive_definite(self, matrix: &[f64]) -> Checked {
        let (name, n) = (self.name, matrix.len().isqrt());
        if linalg::with_factor(matrix, n, |_| ()).is_some() {
            return Ok(());
        }
        if let Some((i, j)) = linalg::first_asymmetry(matrix, n) {
            let (below, above) = (Readable(matrix[i + j * n]), Readable(matrix[j + i * n]));
            let (i, j) = (i + 1, j + 1);
            return Err(DomainError(format!(
                "the {name} must be symmetric, but element [{i},{j}] is {below} \
                 and element [{j},{i}] is {above}"
            )));
        }
        match (0..n * n).step_by(n + 1).find(|&at| matrix[at] <= 0.0) {
            Some(at) => Err(self.element_must("be positive", matrix, at)),
            None => Err(DomainError(format!("the {name} must be positive definite"))),
        }
    }

    /// Fails if an element of `x` is not 0 although the same element of this parameter is.
    pub(super) fn check_forced_zeros(self, elements: &[f64], x: &[f64]) -> Checked {
        match (0..x.len()).find(|&i| elements[i] == 0.0 && x[i] != 0.0) {
            Some(at) => {
                let requirement = format!("be 0, as element {} of the {} is", at + 1, self.name);
                Err(VALUE.element_must(&requirement, x, at))
            }
            None => Ok(()),
        }
    }
}

/// How messages refer to a value that is a vector.
pub(super) const VALUE: ArrayParameter = ArrayParameter::vector("value", Domain::Real);
