//! What each scalar function of the language means.

use gibbous_expr::{Binary, Function, Graph, Unary, Value};
use gibbous_math::{Readable, Univariate};
use smallvec::SmallVec;

use super::builtin::Elementwise;
use crate::density::ln_density_anywhere;

impl Elementwise {
    /// Fails, saying why, if fixed arguments are invalid.
    #[inline]
    pub(super) fn apply(self, graph: &mut Graph, x: &[Value]) -> Result<Value, String> {
        let divides = matches!(
            self,
            Self::Binary(Binary::Divide) | Self::Modulo | Self::IntegerDivide
        );
        if divides && x[1].is_zero() {
            return Err("it divides by zero".to_owned());
        }
        let value = self.build(graph, x);
        if value.offset.is_nan() {
            Err(self.explain(x))
        } else {
            Ok(value)
        }
    }

    #[inline]
    fn build(self, graph: &mut Graph, x: &[Value]) -> Value {
        let a = x[0];
        match self {
            Self::Unary(operation) => graph.unary(operation, a),
            Self::Binary(Binary::Multiply) => graph.multiply(a, x[1]),
            Self::Binary(operation) => graph.binary(operation, a, x[1]),
            Self::Reversed(operation) => graph.binary(operation, x[1], a),
            Self::NotEqual => graph.binary(Binary::Equal, a, x[1]).complement(),
            Self::Not => graph.truth(a).complement(),
            Self::And | Self::Or => {
                let (a, b) = (graph.truth(a), graph.truth(x[1]));
                graph.binary(
                    if self == Self::And {
                        Binary::Multiply
                    } else {
                        Binary::Max
                    },
                    a,
                    b,
                )
            }
            Self::IntegerDivide => {
                let quotient = graph.divide(a, x[1]);
                graph.unary(Unary::Floor, quotient)
            }
            Self::Modulo => {
                let quotient = Self::IntegerDivide.build(graph, x);
                let multiple = graph.multiply(quotient, x[1]);
                graph.subtract(a, multiple)
            }
            Self::Logit => {
                let (ln_p, ln_q) = (graph.ln(a), graph.unary(Unary::Ln1p, -a));
                graph.subtract(ln_p, ln_q)
            }
            Self::Cloglog => {
                let ln_q = graph.unary(Unary::Ln1p, -a);
                graph.ln(-ln_q)
            }
            Self::InverseCloglog => {
                let hazard = graph.unary(Unary::Exp, a);
                -graph.unary(Unary::ExpM1, -hazard)
            }
            Self::LogFactorial => graph.unary(Unary::LnGamma, a.shifted(1.0)),
            Self::Round if graph.facts_of(a).integer => a,
            Self::Round => graph.unary(Unary::Floor, a.shifted(0.5)),
            Self::Step => graph.binary(Binary::AtMost, Value::ZERO, a),
            Self::RoundTo => graph.scalar_call(Function::RoundTo, x),
            Self::IfElse => graph.choose(a, x[1], x[2]),
            Self::Add => graph.sum(x.iter().copied()),
            Self::GammaRatio => {
                graph.scalar_call(Function::Cdf(Univariate::Gamma), &[x[1], a, Value::ONE])
            }
            Self::LnDensity(law) => ln_density_anywhere(graph, law, x),
            Self::Density(law) => {
                let ln_density = ln_density_anywhere(graph, law, x);
                graph.unary(Unary::Exp, ln_density)
            }
            Self::Cdf(Univariate::Normal) if x.iter().any(|value| value.known().is_none()) => {
                let (difference, root) = (graph.subtract(a, x[1]), graph.unary(Unary::Sqrt, x[2]));
                let standard = graph.multiply(difference, root);
                let ln_cdf = graph.unary(Unary::LnPhi, standard);
                graph.unary(Unary::Exp, ln_cdf)
            }
            Self::Cdf(law) => graph.scalar_call(Function::Cdf(law), x),
            Self::Quantile(law) => graph.scalar_call(Function::Quantile(law), x),
        }
    }

    #[cold]
    fn explain(self, x: &[Value]) -> String {
        let known: Option<SmallVec<[f64; 5]>> = x.iter().map(|value| value.known()).collect();
        if let (
            Self::Density(law) | Self::LnDensity(law) | Self::Cdf(law) | Self::Quantile(law),
            Some(known),
        ) = (self, &known)
            && let Err(why) = law.check(&known[1..])
        {
            return why.to_string();
        }
        let show = |value: &Value| {
            value
                .known()
                .map_or_else(|| "an unknown".to_owned(), |x| Readable(x).to_string())
        };
        format!(
            "it is not defined at {}",
            x.iter().map(show).collect::<Vec<_>>().join(", ")
        )
    }
}
