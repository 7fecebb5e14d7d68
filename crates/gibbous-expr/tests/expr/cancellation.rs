//! `Graph::cancel` finds constant polynomials, and nothing else.

use gibbous_expr::{Facts, Graph, Unary, Value};

use crate::random::Sample;

/// `s * m`, `s * (1 - m)` and `1 - s`, and an unknown that is in none of them.
fn probabilities(graph: &mut Graph) -> ([Value; 3], Value) {
    let [s, m, other] = [0, 1, 2].map(|slot| Value::of(graph.input(slot, Facts::ANY)));
    let s = graph.unary(Unary::InverseLogit, s);
    (
        [
            graph.multiply(s, m),
            graph.multiply(s, m.complement()),
            s.complement(),
        ],
        other,
    )
}

#[test]
fn probabilities_total_one() {
    let graph = &mut Graph::default();
    let (terms, _) = probabilities(graph);
    let total = graph.sum(terms);
    assert_eq!(
        (total.known(), graph.cancel(total).known()),
        (None, Some(1.0))
    );
    assert_eq!(
        graph.cancel(total.scaled(3.0).shifted(1.0)).known(),
        Some(4.0)
    );
}

/// The unknown may be large enough to make up for any weight.
#[test]
fn a_term_that_is_left_over_is_kept_however_small() {
    for weight in [1.0, 1e-6, 1e-13, 1e-20] {
        let graph = &mut Graph::default();
        let (terms, other) = probabilities(graph);
        let total = graph.sum(terms.into_iter().chain([other.scaled(weight)]));
        assert_eq!(graph.cancel(total).known(), None, "{weight:e}");
    }
}

#[test]
fn cancelling_changes_no_value_of_a_random_graph() {
    for seed in 0..500 {
        let sample = Sample::new(seed);
        for &(id, plain) in &sample.outputs {
            let value = sample.graph.value(id);
            let cancelled = sample.graph.cancel(value);
            assert!(
                cancelled.known().is_none_or(|number| plain.admits(number)),
                "seed {seed}"
            );
        }
    }
}
