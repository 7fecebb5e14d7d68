//! `pi K = pi`, computed exactly on a finite target.

use gibbous_sampler::{Plan, State};
use gibbous_scan::push_forward;

use crate::setup::{data, ln_joint, plan};

const MODEL: &str = "a ~ dbern(0.3)
    k ~ dcat(c(1, 2, 3))
    n ~ dbin(0.2 + 0.5 * a, k)
    for (i in 1:2) { z[i] ~ dbern(k / 4) y[i] ~ dnorm(z[i] * n - a, 1) }";
const DATA: &str = "y <- c(0.4, 1.7)";
const SCANS: [&str; 8] = [
    "single-site",
    "random",
    "[a, k, n, z]",
    "cycle([a, n], [k, z])",
    "cycle([a, k], [k, n], z, a, a)",
    "mix(a, k, n, z[1], z[2])",
    "mix(0.7: [a, k, n], 0.2: z, 0.1: [n, z[1]])",
    "cycle(mix(3: cycle(a, k), 1: [k, n]), mix(z, [z, a]))",
];

/// The states of positive probability, and their probabilities.
fn posterior(plan: &Plan) -> (Vec<State>, Vec<f64>) {
    let mut points = vec![Vec::new()];
    for unknown in plan.model().unknowns() {
        let facts = plan.model().graph().facts(unknown.node);
        let values = facts.low() as i32..=facts.high() as i32;
        points = values
            .flat_map(|x| {
                points
                    .iter()
                    .map(move |point| [&point[..], &[f64::from(x)]].concat())
            })
            .collect();
    }
    let weight = |point: &Vec<f64>| ln_joint(plan.model(), point).exp();
    points.retain(|point| weight(point) > 0.0);
    assert_eq!(points.len(), 2 * (2 + 3 + 4) * 4);
    let total: f64 = points.iter().map(weight).sum();
    let law = points.iter().map(|point| weight(point) / total).collect();
    (
        points
            .into_iter()
            .map(|point| plan.state_at(point))
            .collect(),
        law,
    )
}

fn coordinates(state: &State) -> Vec<f64> {
    state.values().to_vec()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}

#[test]
fn every_step_and_scan_keeps_the_posterior() {
    for scan in SCANS {
        let plan = plan(MODEL, data(DATA), scan);
        let (states, law) = posterior(&plan);
        let pushed = push_forward(plan.scan(), &states, coordinates, &law).unwrap();
        assert!(distance(&pushed, &law) < 1e-12, "{scan}");
        for step in plan.scan().steps() {
            let pushed = push_forward(&gibbous_scan::Scan::step(step), &states, coordinates, &law);
            assert!(distance(&pushed.unwrap(), &law) < 1e-12, "a step of {scan}");
        }
    }
}

#[test]
fn a_scan_for_other_data_does_not_keep_it() {
    for scan in SCANS {
        let (_, law) = posterior(&plan(MODEL, data(DATA), scan));
        let twin = plan(MODEL, data("y <- c(0.4, 1.701)"), scan);
        let pushed = push_forward(twin.scan(), &posterior(&twin).0, coordinates, &law).unwrap();
        assert!(distance(&pushed, &law) > 1e-6, "{scan}");
    }
}

#[test]
fn every_scan_reaches_the_posterior_from_one_state() {
    for scan in SCANS {
        let plan = plan(MODEL, data(DATA), scan);
        let (states, law) = posterior(&plan);
        let mut reached = vec![0.0; law.len()];
        reached[0] = 1.0;
        for _ in 0..200 {
            reached = push_forward(plan.scan(), &states, coordinates, &reached).unwrap();
        }
        assert!(distance(&reached, &law) < 1e-3, "{scan}");
    }
}
