//! Graphs that are refused, and why.

use gibbous_simplex::Result;

use super::*;

fn assert_refused(graph: Result<Graph>, cause: &str) {
    let error = graph.unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_bad_name_is_refused() {
    for (name, cause) in [
        ("cycle:2", "at least 3 vertices"),
        ("complete:0", "at least 2 vertices"),
        ("cycle", "whole number"),
        ("path:-3", "whole number"),
        ("path:99999999999999999999999", "too large"),
        ("hypercube:64", "22 dimensions"),
        ("symmetric:10", "9 points"),
    ] {
        assert_refused(Graph::named(name).unwrap(), cause);
    }
    assert!(Graph::named("edges.csv").is_none());
}

#[test]
fn bad_edges_are_refused() {
    let cases: [(&[_], _); 6] = [
        (
            &[(0, 1, 1.0), (2, 3, 1.0)],
            "disconnected: it has 2 parts, and no path joins `v1` to `v3`",
        ),
        (&[(0, 1, 1.0), (1, 2, 0.0), (2, 3, 1.0)], "disconnected"),
        (&[(1, 1, 1.0)], "joins `v2` to itself"),
        (&[(0, 1, -1.0)], "weight -1"),
        (&[(0, 1, f64::NAN)], "weight NaN"),
        (&[(0, 4, 1.0)], "without a label"),
    ];
    for (edges, cause) in cases {
        assert_refused(listed(4, edges), cause);
    }
}

#[test]
fn bad_generators_are_refused() {
    let swap = |k: usize| {
        (0..20)
            .map(|point| point ^ usize::from(point / 2 == k))
            .collect()
    };
    let turn = |by: usize| (0..20).map(|point| (point + by) % 20).collect();
    for (generators, cause) in [
        (vec![], "no generators"),
        (
            vec![swap(0), turn(1)],
            "not symmetric: the inverse of generator 2",
        ),
        (vec![swap(0), turn(0)], "generator 2 is the identity"),
        (vec![swap(0), swap(0)], "generator 2 repeats"),
        (vec![vec![0, 0, 1]], "generator 1 is not a permutation"),
        (vec![swap(0), vec![1, 0]], "permutes 2 points"),
        (vec![swap(0), turn(1), turn(19)], "too large"),
    ] {
        assert_refused(Graph::cayley("group", &generators), cause);
    }
}
