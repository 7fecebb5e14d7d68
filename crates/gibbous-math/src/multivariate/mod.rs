//! Distributions with an array among their parameters, or as their value.
//!
//! Parameters are passed as `p`, one slice each, and matrices are column-major.

mod adjacency;
mod car;
mod categorical;
mod definition;
mod dirichlet;
mod multi_state;
mod multinomial;
mod normal;
mod normal_mixture;
mod ordered;
mod parameter;
mod random_walk;
mod sample;
mod space;
#[cfg(test)]
mod tests;
mod wishart;

pub use parameter::ArrayParameter;
pub use space::Space;

use crate::{DomainError, Real, Stream};
use definition::Definition;

/// Declares the enum, and `dispatch!`, which evaluates an expression for a variant's definition.
macro_rules! distributions {
    ($($variant:ident => $definition:ty,)*) => {
        /// A distribution with an array among its parameters, or as its value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Multivariate {
            $($variant,)*
        }

        impl Multivariate {
            pub const ALL: &'static [Multivariate] = &[$(Self::$variant,)*];
        }

        macro_rules! dispatch {
            ($which:expr, $alias:ident => $body:expr) => {
                match $which {
                    $(Multivariate::$variant => {
                        type $alias = $definition;
                        $body
                    })*
                }
            };
        }
    };
}

distributions! {
    Categorical => categorical::Categorical,
    OrderedLogit => ordered::Ordered<ordered::Logit>,
    OrderedProbit => ordered::Ordered<ordered::Probit>,
    NormalMixture => normal_mixture::NormalMixture,
    Multinomial => multinomial::Multinomial,
    Dirichlet => dirichlet::Dirichlet,
    Normal => normal::Normal,
    NormalCovariance => normal::NormalCovariance,
    StudentT => normal::StudentT,
    Wishart => wishart::Wishart,
    ScaledWishart => wishart::ScaledWishart,
    Sample => sample::Sample,
    RandomWalk => random_walk::RandomWalk,
    CarNormal => car::Car<car::Squared>,
    CarL1 => car::Car<car::Absolute>,
    MultiState => multi_state::MultiState,
}

impl Multivariate {
    /// Finds a distribution by its name or an alias.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|&which| dispatch!(which, D => D::NAMES).contains(&name))
    }

    pub fn name(self) -> &'static str {
        dispatch!(self, D => D::NAMES[0])
    }

    pub fn parameters(self) -> &'static [ArrayParameter] {
        dispatch!(self, D => D::PARAMETERS)
    }

    pub fn is_discrete(self) -> bool {
        // The kind of space does not depend on the sizes.
        matches!(
            self.space(&[1; 4]),
            Space::Category(_) | Space::Counts | Space::Subset
        )
    }

    /// The dimensions of the value, empty for a scalar, from each parameter's element count.
    pub fn value_shape(self, lengths: &[usize]) -> Result<Vec<usize>, DomainError> {
        let (name, needed, given) = (self.name(), self.parameters().len(), lengths.len());
        if given != needed {
            let plural = if needed == 1 { "" } else { "s" };
            return Err(DomainError(format!(
                "{name} takes {needed} parameter{plural}, not {given}"
            )));
        }
        for (parameter, &length) in self.parameters().iter().zip(lengths) {
            parameter.check_length(length)?;
        }
        dispatch!(self, D => D::value_shape(lengths))
    }

    /// Where the value lives, from each parameter's element count.
    pub fn space(self, lengths: &[usize]) -> Space {
        dispatch!(self, D => D::space(lengths))
    }

    /// The elements of the value, counted from 0, that the known parameters fix at 0.
    pub fn structural_zeros(self, p: &[&[Option<f64>]]) -> Vec<usize> {
        dispatch!(self, D => D::structural_zeros(p))
    }

    /// The log density, for `x` in its space and each parameter element in its domain.
    ///
    /// It is NaN or minus infinity where any further condition fails, and `None` only for
    /// `dmstate`. It is normalised, except that `car.*` omit a constant that depends on the map.
    pub fn formula<R: Real>(self, x: &[R], p: &[&[R]]) -> Option<R> {
        dispatch!(self, D => D::formula(x, p))
    }

    /// Fails unless the parameters are legal.
    pub fn check(self, p: &[&[f64]]) -> Result<(), DomainError> {
        self.value_shape(&lengths(p))?;
        for (parameter, elements) in self.parameters().iter().zip(p) {
            parameter.check_domain(elements)?;
        }
        dispatch!(self, D => D::check(p))
    }

    /// Fails if `x` has zero density under the parameters, which must be legal.
    pub fn check_value(self, x: &[f64], p: &[&[f64]]) -> Result<(), DomainError> {
        let lengths = lengths(p);
        let shape = self.value_shape(&lengths)?;
        let (needed, given) = (shape.iter().product::<usize>(), x.len());
        if given != needed {
            return Err(DomainError(format!(
                "the value must have length {needed}, but has length {given}"
            )));
        }
        self.space(&lengths).check(x, shape.len() as u8, p)?;
        dispatch!(self, D => D::check_value(x, p))
    }

    /// NaN if the parameters are illegal, and minus infinity if `x` is impossible.
    pub fn ln_density(self, x: &[f64], p: &[&[f64]]) -> f64 {
        if self.check(p).is_err() {
            f64::NAN
        } else if self.check_value(x, p).is_err() {
            f64::NEG_INFINITY
        } else {
            dispatch!(self, D => D::ln_density(x, p))
        }
    }

    /// Fills `out`, which is as long as the value, with an exact draw under legal parameters.
    ///
    /// The draw is all NaN for `car.l1`, and for `car.normal` on a map in several pieces, not
    /// counting areas without neighbours.
    pub fn draw(self, p: &[&[f64]], rng: &mut Stream, out: &mut [f64]) {
        dispatch!(self, D => D::draw(p, rng, out));
    }
}

fn lengths(p: &[&[f64]]) -> Vec<usize> {
    p.iter().map(|elements| elements.len()).collect()
}
