//! Gaps and contraction rates.

use std::f64::consts::PI;

use super::*;

/// The same graph with nothing known of it, so that its gaps are computed.
fn forgotten(graph: &Graph) -> Graph {
    listed(graph.size(), &graph.edges().collect::<Vec<_>>()).unwrap()
}

fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value:e}, not {expected:e}"
    );
}

#[test]
fn walk_gaps_have_their_known_values() {
    for (name, expected) in [
        ("cycle:8", 0.036_611_652_4),
        ("cycle:32", 0.000_600_460_0),
        ("complete:8", 0.142_857_142_9),
        ("path:8", 0.010_874_352_5),
        ("hypercube:3", 1.0 / 12.0),
        ("hypercube:4", 1.0 / 32.0),
        ("dihedral:3", 1.0 / 9.0),
        ("dihedral:6", 1.0 / 36.0),
        ("dihedral:8", 0.012_203_884_1),
        ("symmetric:4", 1.0 / 36.0),
        ("path:2", 1.0),
    ] {
        assert_near(graph(name).walk_gap().unwrap(), expected, 1e-10);
        assert_near(forgotten(&graph(name)).walk_gap().unwrap(), expected, 1e-10);
    }
    let adjacent = [vec![1, 0, 2, 3], vec![0, 2, 1, 3], vec![0, 1, 3, 2]];
    let cayley = Graph::cayley("adjacent", &adjacent).unwrap();
    assert_eq!(cayley.size(), 24);
    assert_near(cayley.walk_gap().unwrap(), 0.008_135_922_7, 1e-10);
}

#[test]
fn large_graphs_get_their_walk_gaps() {
    for name in [
        "path:50000",
        "cycle:20000",
        "dihedral:5000",
        "hypercube:13",
        "symmetric:7",
    ] {
        let expected = graph(name).walk_gap().unwrap();
        let computed = forgotten(&graph(name)).walk_gap().unwrap();
        assert_near(computed, expected, 1e-8 * expected);
    }
}

#[test]
fn a_weak_edge_sets_the_gap() {
    // Two pairs, whose totals even out through the weak edge alone.
    let graph = listed(4, &[(0, 1, 1.0), (1, 2, 1e-10), (2, 3, 1.0)]).unwrap();
    assert_near(graph.walk_gap().unwrap(), 0.25e-10, 1e-18);
}

#[test]
fn the_sampler_has_its_own_gap() {
    let own = |graph| {
        let gaps = PairChain::simplex(graph).gaps().unwrap();
        assert!(gaps.exact && gaps.lower >= gaps.contraction - 1e-12);
        gaps.lower
    };
    for (name, expected) in [
        ("complete:8", 3.0 / 28.0),
        ("symmetric:4", 0.026_785_684_2),
        ("cycle:8", 0.036_611_652_4),
        ("path:8", 0.010_874_352_5),
        ("path:60", (1.0 - (PI / 60.0).cos()) / 59.0),
        ("hypercube:3", 1.0 / 12.0),
        ("dihedral:6", 1.0 / 36.0),
        ("complete:2", 1.0),
    ] {
        assert_near(own(graph(name)), expected, 1e-10);
        assert_near(own(forgotten(&graph(name))), expected, 1e-10);
    }
    let large = chain("hypercube:12").gaps().unwrap();
    assert!(!large.exact && large.lower == large.contraction && large.upper == large.walk_gap);
    let table = chain("narrow-table:8").gaps().unwrap();
    assert!(!table.exact && table.upper == 1.0 / 7.0 && table.lower < table.contraction);
}

#[test]
fn the_mean_converges_at_the_walk_gap() {
    let (chain, rng) = (chain("cycle:8"), &mut stream(0));
    let (mean, error) = mean_and_error((0..20_000).map(|_| {
        let mut x = chain.corner().unwrap();
        chain.advance(&mut x, 20, rng);
        x.iter()
            .zip(0..)
            .map(|(x, k)| x * (f64::from(k) * PI / 4.0).cos())
            .sum()
    }));
    assert_near(mean, (1.0 - 0.036_611_652_4_f64).powi(20), FAR * error);
}

#[test]
fn proportional_copies_contract_at_the_known_rate() {
    let rng = &mut stream(1);
    // The mean squared distance after `steps`, over its first value times `(1 - c)^steps`.
    let mut excess = |name, steps: i32| {
        let chain = chain(name);
        let decay = (1.0 - chain.contraction().unwrap()).powi(steps);
        let apart = |x: &[f64], y: &[f64], power| -> f64 {
            x.iter()
                .zip(y)
                .map(|(x, y)| (x - y).abs().powi(power))
                .sum()
        };
        mean_and_error((0..20_000).map(|_| {
            let (mut x, mut y) = (chain.corner().unwrap(), chain.draw(rng));
            let before = [1, 2].map(|power| apart(&x, &y, power));
            chain.advance_together([&mut x, &mut y], steps as u64, rng);
            assert!(apart(&x, &y, 1) <= before[0] + 1e-12);
            apart(&x, &y, 2) / before[1] / decay
        }))
    };
    for (name, steps) in [("complete:8", 15), ("complete:32", 60)] {
        let (ratio, error) = excess(name, steps);
        assert_near(ratio, 1.0, FAR * error);
        assert!(error < 0.02);
    }
    assert!(excess("narrow-table:8", 15).0 < 1.0);
    assert!(excess("cycle:8", 60).0 < 7.0);
}
