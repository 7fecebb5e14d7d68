//! Simplifying keeps values and constraints, and what is known of a node is true of it.

use gibbous_expr::Unary::{Exp, Ln, Reciprocal, Sqrt, Square};
use gibbous_expr::{Binary, Facts, Graph, Value};

use crate::plain::Plain;
use crate::random::{Sample, UNARY};

const GRAPHS: u64 = 3000;

#[test]
fn simplified_graphs_agree_with_plain_arithmetic() {
    let (mut sure, mut all) = (0, 0);
    for seed in 0..GRAPHS {
        let Sample {
            graph,
            state,
            outputs,
            ..
        } = Sample::new(seed);
        let values = graph.evaluate_all(&state);
        for (id, plain) in outputs {
            let value = values[id.index()];
            assert!(
                plain.admits(value),
                "seed {seed}: {:?} is {value}, not {plain:?}",
                graph.node(id)
            );
            sure += usize::from(plain.is_sure());
            all += 1;
        }
    }
    assert!(2 * sure > all, "only {sure} of {all} values were compared");
}

#[test]
fn facts_bound_the_values() {
    for seed in 0..GRAPHS {
        let Sample {
            graph,
            state,
            outputs,
            varying,
        } = Sample::new(seed);
        let values = graph.evaluate_all(&state);
        let shifted: Vec<_> = state
            .iter()
            .zip(varying)
            .map(|(x, varies)| x + f64::from(varies))
            .collect();
        let shifted = graph.evaluate_all(&shifted);
        for (id, plain) in outputs {
            let (facts, value) = (graph.facts(id), values[id.index()]);
            let context = || {
                format!(
                    "seed {seed}: {:?} is {value}, against {facts:?}",
                    graph.node(id)
                )
            };
            assert!(
                facts.varying || value.to_bits() == shifted[id.index()].to_bits(),
                "{}",
                context()
            );
            if plain.is_sure() {
                assert!(plain.is_within(facts.low(), facts.high()), "{}", context());
                assert!(!facts.integer || value.fract() == 0.0, "{}", context());
            }
        }
    }
}

#[test]
fn an_invalid_operand_stays_invalid() {
    let builders: [fn(&mut Graph, Value) -> Value; 6] = [
        |graph, x| {
            [Sqrt, Square]
                .into_iter()
                .fold(x, |x, operation| graph.unary(operation, x))
        },
        |graph, x| {
            [Ln, Exp]
                .into_iter()
                .fold(x, |x, operation| graph.unary(operation, x))
        },
        |graph, x| {
            [Reciprocal, Ln]
                .into_iter()
                .fold(x, |x, operation| graph.unary(operation, x))
        },
        |graph, x| {
            [Sqrt, Ln]
                .into_iter()
                .fold(x, |x, operation| graph.unary(operation, x))
        },
        |graph, x| graph.binary(Binary::Power, x, Value::constant(1.5)),
        |graph, x| {
            let root = graph.unary(Sqrt, x);
            graph.binary(Binary::Less, root, Value::ONE)
        },
    ];
    for (k, build) in builders.into_iter().enumerate() {
        let mut graph = Graph::default();
        let x = Value::of(graph.input(0, Facts::ANY));
        let built = build(&mut graph, x);
        let id = graph.id(built);
        assert!(graph.evaluate_all(&[2.0])[id.index()].is_finite());
        assert!(
            graph.evaluate_all(&[-2.0])[id.index()].is_nan(),
            "expression {k}"
        );
    }
}

#[test]
fn a_tiny_offset_does_not_overflow_a_log() {
    let mut graph = Graph::default();
    let x = Value::of(graph.input(0, Facts::ANY));
    let ln = graph.ln(x.shifted(1e-300));
    let id = graph.id(ln);
    assert!((graph.evaluate_all(&[1e10])[id.index()] - 1e10f64.ln()).abs() < 1e-12);
}

/// Rules that look through two operations are too rare in random graphs, so all are tried.
#[test]
fn every_pair_of_operations_agrees_with_plain_arithmetic() {
    let links = [
        (1.0, 0.0),
        (-1.0, 0.0),
        (3.0, 0.0),
        (1.0, 1.0),
        (-1.0, 1.0),
        (2.0, 2.0),
        (-2.0, 2.0),
        (1.0, 2.0),
    ];
    for (x, low) in [(-0.7, -9.0), (0.4, -9.0), (0.4, 0.0), (2.3, 0.0)] {
        for (inner, outer) in UNARY.into_iter().flat_map(|a| UNARY.map(|b| (a, b))) {
            for (scale, offset) in links {
                let mut graph = Graph::default();
                let input = Value::of(graph.input(0, Facts::between(low, 9.0)));
                let between = graph.unary(inner, input).scaled(scale).shifted(offset);
                let built = graph.unary(outer, between);
                let id = graph.id(built);
                let value = graph.evaluate_all(&[x])[id.index()];
                let terms = [
                    (Plain::given(x).unary(inner), scale),
                    (Plain::given(offset), 1.0),
                ];
                let plain = Plain::sum(terms.into_iter()).unary(outer);
                assert!(
                    plain.admits(value),
                    "{outer:?}({scale} * {inner:?}({x}) + {offset}) is {value}, not {plain:?}"
                );
            }
        }
    }
}
