//! Conditionals that are the prior between bounds, as those of censored values are.

use gibbous_expr::{Node, Unary, Value};
use gibbous_graph::Law;
use gibbous_math::{Stream, Univariate};

use super::{Family, View, keep_if_inside, truncated_ln_density};
use crate::algebra::Refusal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Prior(pub(crate) Univariate);

impl Family for Prior {
    fn statistics(self, view: &mut View) -> Result<Vec<Value>, Refusal> {
        let (own, graph) = (view.lane.site[0], view.local.graph());
        let says_more = |&&index: &&u32| {
            index != own && !matches!(view.model.factor(index).law, Law::Interval | Law::Round)
        };
        if let Some(&index) = view.lane.factors.iter().find(says_more) {
            return Err(Refusal {
                factor: Some(index),
                why: "does more than bound it",
            });
        }
        let is_guard = |node| {
            matches!(
                node,
                Node::Unary(Unary::RequireNonNegative | Unary::RequirePositive, _)
            )
        };
        if let Some(term) = view
            .local
            .terms(view.number)
            .iter()
            .find(|term| is_guard(graph.node(term.basis)))
        {
            return Err(Refusal::at(term, "bounds a function of it"));
        }
        let share = |&parameter| {
            if view.lane.factors.contains(&own) {
                view.local.copy_of(parameter)
            } else {
                Value::ZERO
            }
        };
        Ok(view
            .model
            .factor(own)
            .parameters
            .iter()
            .map(share)
            .collect())
    }

    fn draw(self, parameters: &mut [f64], [low, high]: [f64; 2], x: &mut [f64], rng: &mut Stream) {
        let draw = self.0.draw_between(low, high, parameters, rng);
        let slack = if self.0.is_discrete() { 0.5 } else { 0.0 };
        keep_if_inside(&mut x[0], draw, [low - slack, high + slack]);
    }

    fn ln_density(self, parameters: &mut [f64], bounds: [f64; 2], x: &[f64]) -> f64 {
        truncated_ln_density(self.0, x[0], bounds, parameters)
    }
}
