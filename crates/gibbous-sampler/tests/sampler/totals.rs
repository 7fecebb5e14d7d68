//! Counts that are summed out one at a time.

use std::ops::Range;

use gibbous_math::Key;
use gibbous_sampler::Plan;

use crate::harness::{CASE, Case, Twin};
use crate::setup::{SEED, data, ln_joint, plan};
use crate::summed::{assert_marginal, collapsing, fits, ln_sum, marginal, recovered, slot};

const PARAMETERS: &str = "a ~ dunif(0, 1)  p ~ dunif(0, 1)";
const PRIORS: [&str; 9] = [
    "dpois(12 * a)",
    "dpois(exp(6 * a))",
    "dpois(9 * a) T(1, )",
    "dpois(30 * a) T(2, 14)",
    "dnegbin(a, 2.5)",
    "dnegbin(0.3, 3 * a)",
    "dnegbin(p / (p + 5 * a), p)",
    "dbin(a, 40)",
    "dbin(a, 700)",
];
const CHILDREN: [&str; 9] = [
    "for (j in 1:3) { y[j] ~ dbin(p, N) }",
    "for (j in 1:3) { y[j] ~ dbin(ilogit(p * j - 3), N) }",
    "y[1] ~ dbin(p, N)  y[2] ~ dbin(p, N - y[1])",
    // Brute force would round a much surer detection to 1 at the largest counts.
    "y[1] ~ dbin(1 - pow(1 - p / 60, N), 6)",
    "for (j in 1:2) { y[j] ~ dbin(1 - pow(1 - ilogit(p - j - 4), N), 5) }",
    "for (j in 1:3) { y[j] ~ dpois(p * N) }",
    "y[1] ~ dpois(p * N + a)",
    "y[1] ~ dnorm(p * N, a)  y[2] ~ dbin(p, N)",
    "y[1] ~ dbetabin(3 * p, 2, N)",
];

fn state(plan: &Plan, values: &[(&str, f64)]) -> Vec<f64> {
    let mut state = vec![0.0; plan.model().unknowns().len()];
    for &(name, value) in values {
        state[slot(plan.model(), name)] = value;
    }
    state
}

fn joint_over(plan: &Plan, state: &[f64], range: Range<u32>) -> Vec<f64> {
    let (count, mut state) = (slot(plan.model(), "N"), state.to_vec());
    let at = |n| {
        state[count] = f64::from(n);
        ln_joint(plan.model(), &state).max(f64::NEG_INFINITY)
    };
    range.map(at).collect()
}

fn recovers(plan: &Plan, state: &[f64], first: u32, logs: &[f64]) -> bool {
    let rows = recovered(plan, state, "N", 4000);
    assert!(rows.iter().all(|row| row[0] >= f64::from(first)));
    fits(
        rows.iter().map(|row| row[0] as usize - first as usize),
        logs,
    )
}

#[test]
fn sums_slopes_and_draws_agree_with_brute_force() {
    let mut rng = Key::new(SEED).stream();
    for (prior, children) in PRIORS.iter().flat_map(|p| CHILDREN.map(|c| (p, c))) {
        for most in [1.0, 4.0, 6.0] {
            let model = format!("{PARAMETERS}  N ~ {prior}  {children}");
            let y = [(); 2].map(|()| (most * rng.uniform()).floor());
            let third = if most == 4.0 { "NA" } else { "0" };
            let values = format!("y <- c({}, {}, {third})", y[0], y[1]);
            let label = format!("{model} with {values}");
            let plan = collapsing(&model, &values, "N").unwrap_or_else(|e| panic!("{label}: {e}"));
            let at = ["a", "p"].map(|name| (name, 0.15 + 0.8 * rng.uniform()));
            let (state, slots) = (
                state(&plan, &at),
                at.map(|(name, _)| slot(plan.model(), name)),
            );
            let exact = |state: &[f64]| ln_sum(&joint_over(&plan, state, 0..1200));
            assert_marginal(&plan, &state, &slots, exact, &label);
            let logs = joint_over(&plan, &state, 0..1200);
            assert!(recovers(&plan, &state, 0, &logs), "{label}");
        }
    }
}

#[test]
fn draws_from_a_slightly_wrong_model_are_caught() {
    let model = |rate| format!("{PARAMETERS}  N ~ dpois({rate} * a)  {}", CHILDREN[0]);
    let [right, wrong] =
        [12, 14].map(|rate| collapsing(&model(rate), "y <- c(2, 1, 3)", "N").unwrap());
    let state = state(&right, &[("a", 0.7), ("p", 0.2)]);
    let logs = joint_over(&right, &state, 0..200);
    assert!(recovers(&right, &state, 0, &logs) && !recovers(&wrong, &state, 0, &logs));
}

#[test]
fn a_mean_of_a_million_is_summed_around_its_mode() {
    let model = format!("{PARAMETERS}  N ~ dpois(2.0E6 * a)  y ~ dbin(p / 1000, N)");
    let plan = collapsing(&model, "y <- 480", "N").unwrap();
    let state = state(&plan, &[("a", 0.5), ("p", 0.5)]);
    let thinned = gibbous_math::Univariate::Poisson.ln_density(480.0, &[500.0]);
    assert!((marginal(&plan, &state).0 - thinned).abs() < 1e-7);
    let logs = joint_over(&plan, &state, 990_000..1_010_000);
    assert!(recovers(&plan, &state, 990_000, &logs));
}

#[test]
fn certain_and_impossible_counts_are_exact() {
    let visits = "for (j in 1:2) { y[j] ~ dbin(p, N) }";
    let sure = "y[1] ~ dbin(1, N)  y[2] ~ dbin(p, N)";
    for (prior, children) in [
        ("dpois(5 * z * a)", visits),
        ("dpois(5 * z * a)", CHILDREN[3]),
        ("dnegbin(a, 2 * z)", visits),
        ("dbin(z, 20)", visits),
        ("dbin(1, 20 * z)", visits),
        ("dpois(a + z)", "for (j in 1:2) { y[j] ~ dbin(z, N) }"),
        ("dpois(a + z)", sure),
    ] {
        for (values, z) in ["y <- c(0, 0)", "y <- c(2, 2)", "y <- c(2, 1)"]
            .into_iter()
            .flat_map(|values| [(values, 0.0), (values, 1.0)])
        {
            let model = format!("{PARAMETERS}  z ~ dbern(0.5)  N ~ {prior}  {children}");
            let label = format!("{model} with {values}, z = {z}");
            let plan = collapsing(&model, values, "N").unwrap_or_else(|e| panic!("{label}: {e}"));
            let state = state(&plan, &[("a", 0.6), ("p", 0.3), ("z", z)]);
            let logs = joint_over(&plan, &state, 0..200);
            if ln_sum(&logs) == f64::NEG_INFINITY {
                assert_eq!(marginal(&plan, &state).0, f64::NEG_INFINITY, "{label}");
                continue;
            }
            let exact = |state: &[f64]| ln_sum(&joint_over(&plan, state, 0..200));
            let slots = ["a", "p"].map(|name| slot(plan.model(), name));
            assert_marginal(&plan, &state, &slots, exact, &label);
            assert!(recovers(&plan, &state, 0, &logs), "{label}");
        }
    }
}

#[test]
fn auto_sums_out_removal_counts() {
    let model = "a ~ dgamma(1, 0.1)  p ~ dunif(0, 1)  w[1] <- p  w[2] <- p * (1 - p)
        for (i in 1:2) {
            N[i] ~ dpois(a)  n[i] ~ dbin(1 - (1 - p)^2, N[i])  y[i, 1:2] ~ dmulti(w, n[i])
        }";
    let values = "n <- c(5, 3)\ny <- structure(c(3, 2, 2, 1), .Dim = c(2, 2))";
    let report = plan(model, data(values), "auto").report().to_string();
    assert!(report.contains("2 nodes; sum over its range"), "{report}");
}

#[test]
fn refusals_say_why() {
    for (relations, why) in [
        (
            "y ~ dnorm(sin(N[1]), 1)  x ~ dbin(p, N[2])",
            "without a bound",
        ),
        (
            "y ~ dnorm(0, 1 / (N[1] + 1))  x ~ dbin(p, N[2])",
            "without a bound",
        ),
        (
            "y ~ dbin(p, N[1] + N[2])  x ~ dpois(a)",
            "several of its nodes",
        ),
        (
            "M ~ dbin(p, N[1])  y ~ dbin(p, M)  x ~ dbin(p, N[2])",
            "is not data",
        ),
        ("y ~ dsum(N[1], N[2])  x ~ dbin(p, N[2])", "total ties it"),
    ] {
        let model = format!("{PARAMETERS}  for (i in 1:2) {{ N[i] ~ dpois(a) }}  {relations}");
        let message = collapsing(&model, "y <- 2\nx <- 1", "N")
            .err()
            .unwrap_or_default();
        assert!(message.contains(why), "{relations}: {message}");
    }
}

#[test]
fn a_zero_inflated_mixture_keeps_the_joint_law() {
    Case {
        model: "rate ~ dgamma(8, 2)  p ~ dbeta(4, 4)
            for (i in 1:3) {
                z[i] ~ dbern(0.7)  N[i] ~ dpois(z[i] * rate)
                for (j in 1:2) { y[i, j] ~ dbin(p, N[i]) }
            }",
        twin: Twin::Edits("z[i] * rate", "z[i] * rate * 1.5"),
        collapse: "N, z",
        methods: &["sum over its range"],
        has_ratios: false,
        replicates: 1000,
        ..CASE
    }
    .check();
}
