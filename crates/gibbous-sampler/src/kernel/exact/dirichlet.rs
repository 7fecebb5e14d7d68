//! Conditionals on a simplex that are proportional to a product of powers.

use gibbous_expr::{Node, Unary, Value};
use gibbous_math::{Multivariate, Stream};

use super::{Family, View};
use crate::algebra::Refusal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dirichlet;

impl Family for Dirichlet {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        let n = view.lane.slots.len();
        view.gather(
            n,
            "is not categorical or multinomial in it",
            |local, basis| {
                let Node::Unary(Unary::Ln, x) = local.graph().node(basis) else {
                    return None;
                };
                match local.graph().node(x) {
                    // `dcat` and `dmulti` divide by the total, which is 1.
                    Node::Linear {
                        offset: 0.0,
                        terms,
                        weights,
                    } if terms.len() == n => {
                        let is_total = terms.iter().zip(weights).all(|(&term, &weight)| {
                            weight == weights[0] && local.place(term).is_some()
                        });
                        is_total.then_some(n)
                    }
                    _ => local.place(x),
                }
            },
        )
    }

    fn draw(self, statistics: &mut [f64], _: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        // A tiny concentration is lost in `(a - 1) + 1`, and must not become a structural zero.
        statistics
            .iter_mut()
            .for_each(|power| *power = (*power + 1.0).max(f64::EPSILON));
        Multivariate::Dirichlet.draw(&[statistics], rng, x);
    }

    fn ln_density(self, statistics: &mut [f64], _: [f64; 2], x: &[f64]) -> f64 {
        statistics.iter_mut().for_each(|power| *power += 1.0);
        Multivariate::Dirichlet.ln_density(x, &[statistics])
    }
}
