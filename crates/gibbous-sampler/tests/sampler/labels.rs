//! Moves that permute the labels of summed classes.

use gibbous_sampler::Report;
use gibbous_scan::Chain;

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};
use crate::setup::{SEED, collapsed_plan, data, try_plan};
use crate::summed::{fits, slot};

const RELABELLED: Case = Case {
    collapse: "z",
    methods: &["label permutation"],
    has_ratios: false,
    replicates: 1000,
    ..CASE
};

#[test]
fn means_and_a_simplex_of_weights() {
    Case {
        model: "w[1:3] ~ ddirch(c(2, 3, 5))  for (k in 1:3) { mu[k] ~ dnorm(k - 2, 1) }
            for (i in 1:3) { z[i] ~ dcat(w)  y[i] ~ dnorm(mu[z[i]], 2) }",
        scan: "cycle(single-site, relabel[w, mu])",
        twin: Edits("k - 2", "0"),
        ..RELABELLED
    }
    .check();
}

#[test]
fn two_classes_and_the_share_of_one() {
    Case {
        model: "p ~ dbeta(4, 2)  for (k in 1:2) { rate[k] ~ dgamma(2 + k, 1) }
            for (i in 1:3) { z[i] ~ dbern(p)  y[i] ~ dpois(rate[z[i] + 1]) }",
        scan: "cycle(single-site, relabel[p, rate])",
        twin: Edits("dbeta(4, 2)", "dbeta(3, 3)"),
        ..RELABELLED
    }
    .check();
}

#[test]
fn both_axes_of_a_transition_matrix() {
    Case {
        model: "for (k in 1:3) { move[k, 1:3] ~ ddirch(c(2, 3, 1 + k))  mu[k] ~ dnorm(k / 2, 1) }
            z[1] ~ dcat(c(1, 1, 1))  for (t in 2:3) { z[t] ~ dcat(move[z[t - 1], ]) }
            for (t in 1:3) { y[t] ~ dnorm(mu[z[t]], 2) }",
        scan: "cycle(single-site, relabel[move, mu])",
        twin: Edits("k / 2", "2 - k / 2"),
        ..RELABELLED
    }
    .check();
}

/// The clusters are too far apart for other steps to change their labels.
#[test]
fn labellings_are_visited_as_often_as_the_prior_says() {
    const CENTRES: [f64; 3] = [-2.0, 0.0, 2.0];
    let model = "for (k in 1:3) { mu[k] ~ dnorm(0.3 * k, 1) }
        for (i in 1:3) { z[i] ~ dcat(c(1, 1, 1))  y[i] ~ dnorm(mu[z[i]], 100) }";
    // A cell's digits in base 3 are the clusters of the classes.
    let ln_weight = |cell: usize| {
        let clusters = [cell / 9, cell / 3 % 3, cell % 3];
        if !(0..3).all(|cluster| clusters.contains(&cluster)) {
            return f64::NEG_INFINITY;
        }
        let gaps = clusters.iter().zip([0.3, 0.6, 0.9]);
        gaps.map(|(&cluster, mean)| -0.5 * (CENTRES[cluster] - mean).powi(2) / 1.01)
            .sum()
    };
    let logs: Vec<_> = (0..27).map(ln_weight).collect();
    let is_right = |scan| {
        let plan = collapsed_plan(model, data("y <- c(-2, 0, 2)"), scan, "z");
        let slots = ["mu[1]", "mu[2]", "mu[3]"].map(|name| slot(plan.model(), name));
        let mut start = vec![1.0; 6];
        for (&slot, centre) in slots.iter().rev().zip(CENTRES) {
            start[slot] = centre;
        }
        let cell = |index| {
            let mut chain = Chain::new(plan.state_at(start.clone()), SEED, index, 0);
            chain.advance(plan.scan(), 30, &mut ()).unwrap();
            let cluster = |slot: usize| (chain.state.values()[slot] / 2.0 + 1.0).round() as usize;
            slots.iter().fold(0, |cell, &slot| 3 * cell + cluster(slot))
        };
        fits((0..4000).map(cell), &logs)
    };
    assert!(is_right("cycle(single-site, relabel[mu])"));
    assert!(!is_right("single-site"));
}

const READINGS: &str = "y <- c(-2.1, -1.7, -2.4, 1.8, 2.2, 2.5)";

fn mixture(prior_mean: &str, weights: &str) -> String {
    format!(
        "tau ~ dgamma(2, 1)  for (k in 1:2) {{ mu[k] ~ dnorm({prior_mean}, 0.1) }}
        for (i in 1:6) {{ z[i] ~ dcat(c({weights}))  y[i] ~ dnorm(mu[z[i]], tau) }}"
    )
}

#[test]
fn auto_relabels_only_when_just_the_prior_tells_classes_apart() {
    for (prior_mean, weights, expected) in [
        ("k", "1, 1", [true, false]),
        ("0", "1, 1", [false, true]),
        ("k", "1, 3", [false, false]),
    ] {
        for asked in ["", "z"] {
            let plan = collapsed_plan(&mixture(prior_mean, weights), data(READINGS), "auto", asked);
            assert!(!plan.report().collapsed.is_empty(), "{}", plan.report());
            let Report { scan, cautions, .. } = plan.report();
            let found = [
                scan.contains("relabel[mu]"),
                cautions.iter().any(|text| text.contains("classes of `z`")),
            ];
            assert_eq!(found, expected, "{}", plan.report());
        }
    }
}

#[test]
fn only_the_parameters_of_summed_classes_can_be_relabelled() {
    for (names, collapse) in [("mu", ""), ("mu, tau", "z"), ("tau", "z"), ("mu[1]", "z")] {
        let scan = format!("cycle(single-site, relabel[{names}])");
        let refusal = try_plan(&mixture("k", "1, 1"), data(READINGS), &scan, collapse).err();
        let message = refusal.map(|error| error.to_string()).unwrap_or_default();
        assert!(
            message.contains("not the parameters of the classes"),
            "{names}: {message}"
        );
    }
}
