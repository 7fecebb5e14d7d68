//! Conditionals proportional to `x^a (1 - x)^b`, possibly truncated.

use gibbous_expr::{Node, Unary, Value};
use gibbous_math::{Stream, Univariate};

use super::{Family, View, fallback, keep_if_inside, truncated_ln_density};
use crate::algebra::Refusal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Beta;

impl Family for Beta {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        view.gather(2, "is not of beta form in it", |local, basis| {
            match local.graph().node(basis) {
                Node::Unary(Unary::Ln, x) => local.place(x),
                Node::Unary(Unary::Ln1p, negated) => {
                    let x = -local.graph().value(negated);
                    local
                        .place(x.node().filter(|&node| x == Value::of(node))?)
                        .map(|_| 1)
                }
                _ => None,
            }
        })
    }

    #[inline]
    fn draw(self, statistics: &mut [f64], bounds: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let (a, b) = (statistics[0] + 1.0, statistics[1] + 1.0);
        if !(a > 0.0 && b > 0.0 && (a + b).is_finite()) {
            return fallback::slice(
                |x| (a - 1.0) * x.ln() + (b - 1.0) * (-x).ln_1p(),
                bounds,
                &mut x[0],
                rng,
            );
        }
        let mut draw = rng.beta(a, b);
        if !(bounds[0] < draw && draw < bounds[1]) {
            draw = Univariate::Beta.draw_between(bounds[0], bounds[1], &[a, b], rng);
        }
        keep_if_inside(&mut x[0], draw, bounds);
    }

    fn ln_density(self, statistics: &mut [f64], bounds: [f64; 2], x: &[f64]) -> f64 {
        truncated_ln_density(
            Univariate::Beta,
            x[0],
            bounds,
            &[statistics[0] + 1.0, statistics[1] + 1.0],
        )
    }
}
