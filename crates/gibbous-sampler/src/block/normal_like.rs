//! The laws that have a location and a precision.

use gibbous_expr::{Copier, Id, Unary, Value};
use gibbous_graph::{Factor, Law};
use gibbous_math::{Multivariate, Univariate};

/// The parameter that sets the spread of a factor that is normal, or bell-shaped and latent.
pub(crate) fn precision_of(factor: &Factor) -> Option<Id> {
    let position = match factor.law {
        _ if factor.is_absorbed => return None,
        Law::Scalar(Univariate::Normal | Univariate::LogNormal)
        | Law::Array(Multivariate::Normal | Multivariate::NormalCovariance) => 1,
        Law::Scalar(Univariate::StudentT | Univariate::Logistic | Univariate::Laplace)
            if !factor.is_observed =>
        {
            1
        }
        Law::Array(Multivariate::CarNormal) => 3,
        Law::Array(Multivariate::RandomWalk) => 0,
        _ => return None,
    };
    Some(factor.parameters[position])
}

/// For a bell-shaped factor that is not normal, the log density of the normal with its Fisher
/// information. `copier` has copied its arguments.
pub(super) fn normal_stand_in(copier: &mut Copier, factor: &Factor) -> Option<Value> {
    let Law::Scalar(law @ (Univariate::StudentT | Univariate::Logistic | Univariate::Laplace)) =
        factor.law
    else {
        return None;
    };
    let [x, location, scale] =
        [factor.value, factor.parameters[0], factor.parameters[1]].map(|id| copier.get(id));
    let degrees = factor
        .parameters
        .get(2)
        .and_then(|&degrees| copier.get(degrees).known())
        .unwrap_or(5.0);
    let graph = &mut copier.target;
    let information = match law {
        Univariate::StudentT => scale.scaled((degrees + 1.0) / (degrees + 3.0)),
        Univariate::Logistic => graph.unary(Unary::Square, scale).scaled(1.0 / 3.0),
        _ => graph.unary(Unary::Square, scale),
    };
    let deviation = graph.subtract(x, location);
    let square = graph.unary(Unary::Square, deviation);
    Some(graph.multiply(information, square).scaled(-0.5))
}
