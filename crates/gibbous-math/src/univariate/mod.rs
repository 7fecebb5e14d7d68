//! The scalar distributions.
//!
//! To add one, implement [`Law`] in a file of its own and add a line to the table below.

mod algebra;
mod inversion;
mod law;
mod quadrature;
mod rejection;
mod truncation;

mod bernoulli;
mod beta;
mod beta_binomial;
mod binomial;
mod chi_squared;
mod exponential;
mod f;
mod flat;
mod gamma;
mod generalized_gamma;
mod hypergeometric;
mod laplace;
mod log_likelihood;
mod log_normal;
mod logistic;
mod negative_binomial;
mod noncentral_chi_squared;
mod noncentral_t;
mod normal;
mod pareto;
mod pick;
mod poisson;
mod scaled_gamma;
mod student_t;
mod uniform;
mod weibull;

use crate::domain::Readable;
use crate::special::Tails;
use crate::{DomainError, Parameter, Real, Stream};
use law::{Kind, Law};

/// Defines the enum, its names, and `with_law!(distribution, L => expression)`, which evaluates
/// the expression with `L` standing for the distribution's [`Law`]. `$d` is a literal `$`.
macro_rules! distributions {
    ($d:tt $($module:ident::$law:ident = $name:literal $(| $alias:literal)*,)*) => {
        /// A scalar distribution. Methods take its parameters `p` in the order of
        /// [`parameters`](Self::parameters), and may panic if there are too few.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Univariate {
            $(#[doc = concat!("`", $name, "`")] $law,)*
        }

        impl Univariate {
            pub const ALL: &'static [Univariate] = &[$(Self::$law),*];

            /// Looks up a BUGS name or one of its aliases.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name $(| $alias)* => Some(Self::$law),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$law => $name,)*
                }
            }
        }

        macro_rules! with_law {
            ($d distribution:expr, $d alias:ident => $d body:expr) => {
                match $d distribution {
                    $(Univariate::$law => {
                        type $d alias = $module::$law;
                        $d body
                    })*
                }
            };
        }
    };
}

distributions! { $
    normal::Normal = "dnorm",
    log_normal::LogNormal = "dlnorm",
    student_t::StudentT = "dt",
    noncentral_t::NoncentralT = "dnt",
    logistic::Logistic = "dlogis",
    laplace::Laplace = "ddexp",
    exponential::Exponential = "dexp",
    gamma::Gamma = "dgamma",
    generalized_gamma::GeneralizedGamma = "dgen.gamma" | "dggamma",
    weibull::Weibull = "dweib" | "dweibull",
    chi_squared::ChiSquared = "dchisqr" | "dchisq",
    f::F = "df",
    noncentral_chi_squared::NoncentralChiSquared = "dnchisqr" | "dnchisq",
    pareto::Pareto = "dpar",
    beta::Beta = "dbeta",
    uniform::Uniform = "dunif",
    scaled_gamma::ScaledGamma = "dscaled.gamma",
    flat::Flat = "dflat",
    bernoulli::Bernoulli = "dbern",
    binomial::Binomial = "dbin" | "dbinom",
    poisson::Poisson = "dpois",
    negative_binomial::NegativeBinomial = "dnegbin" | "dnbinom",
    beta_binomial::BetaBinomial = "dbetabin" | "dbetabinom",
    hypergeometric::Hypergeometric = "dhyper",
    pick::Pick = "dpick",
    log_likelihood::LogLikelihood = "dloglik",
}

impl Univariate {
    /// In the order BUGS takes them.
    #[inline]
    pub fn parameters(self) -> &'static [Parameter] {
        with_law!(self, L => L::PARAMETERS)
    }

    /// Whether the mass sits on points. They are whole numbers, except that `dpick` takes
    /// whichever two values it is given.
    #[inline]
    pub fn is_discrete(self) -> bool {
        matches!(self.kind(), Kind::Whole | Kind::Atoms)
    }

    /// Improper distributions have densities only: their draws, cdfs and quantiles are NaN.
    #[inline]
    pub fn is_proper(self) -> bool {
        self.kind() != Kind::Improper
    }

    /// Inclusive bounds; `None` is unbounded.
    #[inline]
    pub fn support<R: Real>(self, p: &[R]) -> (Option<R>, Option<R>) {
        with_law!(self, L => L::support(p))
    }

    /// The normalised log density for valid `p` and `x` in the support, if it has a closed form.
    #[inline]
    pub fn formula<R: Real>(self, x: R, p: &[R]) -> Option<R> {
        with_law!(self, L => L::formula(x, p))
    }

    /// `ln P(X > x)` if `upper`, else `ln P(X <= x)`, for `x` in the support, if [`Real`] can
    /// express it.
    #[inline]
    pub fn tail_formula<R: Real>(self, x: R, p: &[R], upper: bool) -> Option<R> {
        with_law!(self, L => L::tail_formula(x, p, upper))
    }

    /// Fails unless the parameters are valid, singly and together.
    pub fn check(self, p: &[f64]) -> Result<(), DomainError> {
        let parameters = self.parameters();
        if p.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), p.len() as f64);
            return Err(DomainError::must_be("number of parameters", wanted, given));
        }
        for (parameter, &value) in parameters.iter().zip(p) {
            parameter.domain.check(parameter.name, value)?;
        }
        with_law!(self, L => L::check_further(p))
    }

    /// Says why `x` has zero density under the valid parameters `p`, if it has.
    pub fn check_value(self, x: f64, p: &[f64]) -> Result<(), DomainError> {
        if self.ln_density(x, p) > f64::NEG_INFINITY {
            return Ok(());
        }
        if self.is_in_support(x, p) {
            let measure = if self.is_discrete() {
                "probability"
            } else {
                "density"
            };
            let values: Vec<_> = p.iter().map(|&value| Readable(value).to_string()).collect();
            let (x, name, values) = (Readable(x), self.name(), values.join(", "));
            return Err(DomainError(format!(
                "the value {x} has zero {measure} under {name}({values})"
            )));
        }
        let number = if self.kind() == Kind::Whole {
            "a whole number"
        } else {
            "a finite number"
        };
        let (low, high) = self.support(p);
        let requirement = match (low.map(Readable), high.map(Readable)) {
            (Some(low), Some(high)) => format!("{number} from {low} to {high}"),
            (Some(low), None) => format!("{number} of at least {low}"),
            (None, Some(high)) => format!("{number} of at most {high}"),
            (None, None) => number.to_owned(),
        };
        Err(DomainError::must_be("value", requirement, x))
    }

    /// NaN if `p` is invalid or `x` is NaN, and minus infinity outside the support.
    pub fn ln_density(self, x: f64, p: &[f64]) -> f64 {
        if x.is_nan() || !self.accepts(p) {
            return f64::NAN;
        }
        if !self.is_in_support(x, p) {
            return f64::NEG_INFINITY;
        }
        // A formula is NaN only where a term that overflowed downwards met an infinite one.
        with_law!(self, L => L::ln_density(x, p)).max(f64::NEG_INFINITY)
    }

    /// `P(X <= x)`; NaN if `p` is invalid.
    pub fn cdf(self, x: f64, p: &[f64]) -> f64 {
        if x.is_nan() || !self.accepts(p) || !self.is_proper() {
            return f64::NAN;
        }
        self.tails(x, p).lower.exp()
    }

    /// A draw, for valid `p`. Continuous draws are finite and strictly inside the support.
    #[inline]
    pub fn draw(self, p: &[f64], rng: &mut Stream) -> f64 {
        let draw = with_law!(self, L => L::draw(p, rng));
        if self.is_discrete() {
            return draw;
        }
        let (low, high) = self.bounds(p);
        strictly_inside(draw, low, high)
    }

    #[inline]
    fn kind(self) -> Kind {
        with_law!(self, L => L::KIND)
    }

    /// Whether [`check`](Self::check) would pass, without the cost of its message.
    fn accepts(self, p: &[f64]) -> bool {
        let parameters = self.parameters();
        p.len() == parameters.len()
            && parameters
                .iter()
                .zip(p)
                .all(|(parameter, &x)| parameter.domain.contains(x))
            && with_law!(self, L => L::check_further(p)).is_ok()
    }

    #[inline]
    fn bounds(self, p: &[f64]) -> (f64, f64) {
        let (low, high) = self.support(p);
        (
            low.unwrap_or(f64::NEG_INFINITY),
            high.unwrap_or(f64::INFINITY),
        )
    }

    fn is_in_support(self, x: f64, p: &[f64]) -> bool {
        let (low, high) = self.bounds(p);
        x.is_finite() && low <= x && x <= high && (self.kind() != Kind::Whole || x == x.floor())
    }

    /// Both tails at any `x`.
    fn tails(self, x: f64, p: &[f64]) -> Tails {
        let (low, high) = self.bounds(p);
        let x = if self.kind() == Kind::Whole {
            x.floor()
        } else {
            x
        };
        if x >= high {
            Tails::ALL_BELOW
        } else if x < low || (x == low && !self.is_discrete()) {
            Tails::ALL_ABOVE
        } else {
            with_law!(self, L => L::tails(x, p))
        }
    }

    fn closed_form_inverse(self, target: Tails, p: &[f64]) -> Option<f64> {
        with_law!(self, L => L::inverse(target, p))
    }

    fn draw_by_own_method(self, low: f64, high: f64, p: &[f64], rng: &mut Stream) -> Option<f64> {
        with_law!(self, L => L::draw_between(low, high, p, rng))
    }

    fn plain_attempts(self) -> usize {
        with_law!(self, L => L::PLAIN_ATTEMPTS)
    }
}

/// Moves a draw that rounded onto or past a bound to the nearest normal number inside.
#[inline]
fn strictly_inside(x: f64, low: f64, high: f64) -> f64 {
    let least = if low == 0.0 && high > f64::MIN_POSITIVE {
        f64::MIN_POSITIVE
    } else {
        low
    };
    if x <= least {
        least.next_up().min(high)
    } else if x >= high {
        high.next_down().max(low)
    } else {
        x
    }
}
