//! What `auto` chooses, and how it says so.

use gibbous_sampler::Plan;
use gibbous_scan::Chain;

use crate::setup::{SEED, collapsed_plan, data, plan, warmed_up};

const COUNTS: &str = "y <- rep(c(0, 1, 4, 2), 5)";

fn hierarchy(row: &str) -> String {
    format!("mu ~ dnorm(0, 0.1) sd ~ dunif(0, 5) for (i in 1:20) {{ {row} }}")
}

/// Rows of hierarchies, each with what `auto` should collapse and a method that it should use.
const ROWS: [(&str, &str, &str); 12] = [
    (
        "b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dnorm(b[i], 1)",
        "",
        "marginal",
    ),
    (
        "b[i] ~ dnorm(0, pow(sd, -2)) y[i] ~ dnorm(mu + b[i], 1)",
        "",
        "marginal",
    ),
    (
        "b[i] ~ dnorm(0, 1) m[i] <- mu + sd * b[i] y[i] ~ dnorm(m[i], 1)",
        "",
        "marginal",
    ),
    (
        "b[i] ~ dnorm(0, 1 / (sd * sd)) y[i] ~ dnorm(inprod(c(mu, b[i]), c(1, 1)), 1)",
        "",
        "marginal",
    ),
    (
        "b[i] ~ dlnorm(mu, 1 / sd^2) y[i] ~ dnorm(log(b[i]), 1)",
        "",
        "marginal",
    ),
    (
        "b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dpois(exp(b[i]))",
        "",
        "HMC",
    ),
    (
        "b[i] ~ dnorm(0, 1 / sd^2) log(m[i]) <- mu + b[i] y[i] ~ dpois(m[i])",
        "",
        "HMC",
    ),
    ("b[i] ~ dlnorm(mu, 1 / sd^2) y[i] ~ dpois(b[i])", "", "HMC"),
    ("b[i] ~ dgamma(sd, exp(mu)) y[i] ~ dpois(b[i])", "b", ""),
    (
        "b[i] ~ dgamma(sd, sd) y[i] ~ dpois(b[i] * exp(mu))",
        "b",
        "",
    ),
    ("b[i] ~ dbeta(sd, exp(mu)) y[i] ~ dbin(b[i], 5)", "b", ""),
    (
        "b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dinterval(b[i], 1:4)",
        "b",
        "",
    ),
];

fn methods(plan: &Plan) -> Vec<(&str, &str, bool)> {
    let steps = plan.report().steps.iter();
    steps
        .map(|step| (&*step.updates, &*step.method, step.exact))
        .collect()
}

#[test]
fn a_structure_is_found_however_it_is_written() {
    for (row, collapsed, method) in ROWS {
        let plan = plan(&hierarchy(row), data(COUNTS), "auto");
        let report = plan.report();
        let collapses: String = report
            .collapsed
            .iter()
            .map(|collapse| &*collapse.collapses)
            .collect();
        assert_eq!(collapses, collapsed, "{row}\n{report}");
        let is_whole_block = report
            .steps
            .iter()
            .any(|step| step.nodes == 22 && step.method.starts_with(method));
        assert_eq!(is_whole_block, collapsed.is_empty(), "{row}\n{report}");
    }
}

#[test]
fn a_seed_fixes_the_plan() {
    for (row, ..) in ROWS {
        let [first, second] = [(); 2].map(|()| plan(&hierarchy(row), data(COUNTS), "auto"));
        assert_eq!(first.report().to_string(), second.report().to_string());
        assert_eq!(
            warmed_up(&first, 0).state.values(),
            warmed_up(&second, 0).state.values()
        );
    }
}

#[test]
fn the_printed_scan_plans_the_same_methods() {
    let mixed = [
        (
            "z[i] ~ dbern(0.7) b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dnorm(z[i] * b[i], 1)",
            "",
            "",
        ),
        (
            "z[i] ~ dbern(0.7) b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dpois(z[i] * exp(b[i]))",
            "",
            "",
        ),
        (
            "b[i] ~ dnorm(0, 1) y[i] ~ dnorm(mu + b[i] + step(sd - 1), 1)",
            "",
            "",
        ),
    ];
    for (row, ..) in ROWS.into_iter().chain(mixed) {
        let auto = plan(&hierarchy(row), data(COUNTS), "auto");
        let collapses = auto.report().collapsed.iter();
        let collapsed: Vec<_> = collapses.map(|collapse| &*collapse.collapses).collect();
        let again = collapsed_plan(
            &hierarchy(row),
            data(COUNTS),
            &auto.report().scan,
            &collapsed.join(","),
        );
        assert_eq!(methods(&auto), methods(&again), "{row}");
    }
}

/// A single-site scan has no spectral gap here, and needs about 200,000 iterations.
#[test]
fn a_tuned_chain_returns_from_far_out_in_a_heavy_tail() {
    let model = "v ~ dflat() w ~ dnorm(v, 1) u ~ dgamma(0.5, 0.5) y ~ dnorm(w, u)";
    let plan = plan(model, data("y <- 0"), "auto");
    let slot = |name: &str| {
        (0..3)
            .position(|slot| plan.model().unknown_name(slot) == name)
            .unwrap()
    };
    let time_to_return = |index: u32| {
        let mut state = warmed_up(&plan, index).state;
        for name in ["w", "v"] {
            state.values_mut()[slot(name)] = 1000.0;
        }
        // Typical of `u` out there, so that its old value cannot pull the chain back.
        state.values_mut()[slot("u")] = 2e-6;
        let mut chain = Chain::new(state, SEED + 1, index, 0);
        while chain.state.values()[slot("w")].abs() > 1.0 && chain.iteration() < 1000 {
            chain.advance(plan.scan(), 1, &mut ()).unwrap();
        }
        chain.iteration()
    };
    let mut times: Vec<_> = (0..101).map(time_to_return).collect();
    times.sort_unstable();
    println!(
        "median {}, longest {}\n{}",
        times[50],
        times[100],
        plan.report()
    );
    assert!(times[50] <= 30);
}
