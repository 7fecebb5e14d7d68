//! Graphs grow with the model, and never with rows times components.

use gibbous_expr::{Copier, Graph, Value};
use gibbous_graph::Densities;

use crate::compile;

/// Nodes and operands of the model, and of all its densities.
fn size(relations: &str, rows: usize, states: usize) -> usize {
    let y: Vec<_> = (0..rows).map(|i| (1 + i % 3).to_string()).collect();
    let model = compile(
        relations,
        &format!("N <- {rows}; K <- {states}; y <- c({})", y.join(", ")),
    );
    let (mut copier, mut densities) = (
        Copier::new(model.graph(), model.graph().len()),
        Densities::default(),
    );
    let factors = || model.informative_factors().map(|index| model.factor(index));
    copier.copy(
        factors().flat_map(|factor| factor.arguments).copied(),
        &mut |graph: &mut Graph, node, slot| {
            Value::of(graph.input(slot, model.graph().facts(node)))
        },
    );
    factors().for_each(|factor| densities.factor(&mut copier, &factor, &mut Vec::new()));
    model.graph().size() + copier.target.size()
}

fn assert_rows_cost_the_same(relations: &str) {
    let added = |rows, states| size(relations, rows + 200, states) - size(relations, rows, states);
    let least = added(200, 3);
    for (rows, states) in [(2000, 3), (200, 40)] {
        let cost = added(rows, states);
        assert!(
            4 * cost <= 5 * least,
            "{cost} after {rows} rows of {states} states, against {least}"
        );
    }
}

#[test]
fn mixtures() {
    assert_rows_cost_the_same(
        "w[1:K] ~ ddirch(rep(1, K))
        for (k in 1:K) { mu[k] ~ dnorm(0, 1) tau[k] ~ dgamma(1, 1) }
        for (i in 1:N) { z[i] ~ dcat(w[]) y[i] ~ dnorm(mu[z[i]], tau[z[i]]) }",
    );
}

#[test]
fn multistate_models() {
    assert_rows_cost_the_same(
        "for (k in 1:K) { P[k, 1:K] ~ ddirch(rep(1, K)) O[k, 1:K] ~ ddirch(rep(1, K)) }
        z[1] ~ dcat(P[1, ])
        for (t in 2:N) { z[t] ~ dcat(P[z[t - 1], ]) }
        for (t in 1:N) { y[t] ~ dcat(O[z[t], 1:K]) }",
    );
}

#[test]
fn running_totals_and_centred_effects() {
    assert_rows_cost_the_same(
        "total[1] <- 0
        for (i in 1:N) {
            e[i] ~ dnorm(0, 1)
            total[i + 1] <- total[i] + e[i]
            y[i] ~ dnorm(total[i + 1] - mean(e[]), 1)
        }",
    );
}
