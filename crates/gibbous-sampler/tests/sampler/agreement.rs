//! Blocks and collapses against single-site scans, on long runs.
//!
//! There are about 400 comparisons here, so a false alarm comes on one seed in 25,000.

use gibbous_math::{Key, Stream};
use gibbous_sampler::Plan;

use crate::harness::{assert_ln_density, assert_ratios};
use crate::setup::{SEED, data, plan, warmed_up};
use crate::traces::{agree, traces};

fn pick(choices: &[&'static str], rng: &mut Stream) -> &'static str {
    choices[rng.below(choices.len())]
}

fn vector(name: &str, len: usize, element: impl FnMut(usize) -> f64) -> String {
    let numbers: Vec<_> = (0..len).map(element).map(|x| x.to_string()).collect();
    format!("{name} <- c({})\n", numbers.join(", "))
}

/// Its data are counts from 0 to 4, which every likelihood here can explain.
fn random_model(rng: &mut Stream) -> (String, String) {
    let scale = pick(
        &[
            "sd ~ dunif(0.2, 2) tau <- 1 / sd^2",
            "tau ~ dgamma(3, 2)",
            "sd ~ dt(0, 1, 4) T(0.2, ) tau <- pow(sd, -2)",
            "top ~ dunif(1, 3) sd ~ dunif(0.2, top) tau <- 1 / (sd * sd)",
            "l ~ dnorm(0, 2) log(tau) <- l",
        ],
        rng,
    );
    let effect = pick(
        &[
            "b[j] ~ dnorm(mu, tau)",
            "e[j] ~ dnorm(0, 1) b[j] <- mu + e[j] / sqrt(tau)",
            "b[j] ~ dt(mu, tau, 4)",
            "b[j] ~ dnorm(0, tau) T(mu - 2, )",
            "e[j] ~ dgamma(tau + 1, exp(-mu)) b[j] <- log(e[j])",
            "e[j] ~ dlnorm(mu, tau) b[j] <- log(e[j])",
        ],
        rng,
    );
    let likelihood = pick(
        &[
            "y[i] ~ dnorm(eta[i], noise)",
            "y[i] ~ dpois(exp(eta[i]))",
            "y[i] ~ dbin(phi(eta[i]), 4)",
            "w[i] ~ dgamma(noise, noise) y[i] ~ dpois(w[i] * exp(eta[i]))",
            "w[i] ~ dgamma(noise, noise) y[i] ~ dnorm(eta[i], w[i])",
            "t[i] ~ dnorm(eta[i], noise / 4) y[i] ~ dinterval(t[i], c(-1, 0, 1, 2))",
            "z[i] ~ dbern(0.8) y[i] ~ dpois(0.1 + z[i] * exp(eta[i]))",
        ],
        rng,
    );
    let groups = [3, 10][rng.below(2)];
    let model = format!(
        "mu ~ dnorm(0, 1) slope ~ dnorm(0, 1) noise ~ dgamma(6, 2) {scale}
        for (j in 1:{groups}) {{ {effect} }}
        for (i in 1:12) {{ eta[i] <- b[g[i]] + slope * cos(i) {likelihood} }}"
    );
    (
        model,
        vector("g", 12, |i| (1 + i % groups) as f64) + &vector("y", 12, |_| rng.below(5) as f64),
    )
}

#[test]
fn auto_agrees_with_single_site_on_random_hierarchies() {
    for number in 0..24 {
        let (model, values) = random_model(&mut Key::new(SEED).with(number).stream());
        let run = |plan: &Plan, draws| traces(plan, "mu, slope, tau, b[1], deviance", draws);
        let [auto, single] = ["auto", "single-site"].map(|scan| plan(&model, data(&values), scan));
        assert!(
            agree(&run(&single, 9000), &run(&auto, 3000)),
            "{model}\n{values}{}",
            auto.report()
        );
    }
}

#[test]
fn a_slightly_different_prior_is_noticed() {
    let [right, wrong] = [3, 4].map(|shape| {
        let model = format!("tau ~ dgamma({shape}, 2) for (i in 1:3) {{ b[i] ~ dnorm(0, tau) y[i] ~ dpois(exp(b[i])) }}");
        traces(&plan(&model, data("y <- c(0, 1, 2)"), "auto"), "tau", 3000)
    });
    assert!(!agree(&right, &wrong));
}

/// With this many rows, a block is compiled as several programs.
#[test]
fn many_rows_agree_with_their_totals() {
    let prior = "mu ~ dnorm(0, 1) sd ~ dunif(0, 3) for (j in 1:5) { b[j] ~ dnorm(mu, 1 / sd^2) }";
    let rows = vector("g", 17_000, |i| (1 + i % 5) as f64)
        + &vector("y", 17_000, |i| f64::from(i / 5 < 500 * (1 + i % 5)));
    for (scan, row, total) in [
        (
            "hmc[mu, b, sd]",
            "dbern(ilogit(b[g[i]]))",
            "dbin(ilogit(b[j]), 3400)",
        ),
        (
            "marginal[mu, b, sd]",
            "dnorm(b[g[i]], 0.1)",
            "dnorm(3400 * b[j], 0.1 / 3400)",
        ),
        (
            "cycle(sd, marginal[mu, b])",
            "dnorm(b[g[i]], 0.1)",
            "dnorm(3400 * b[j], 0.1 / 3400)",
        ),
    ] {
        let large = plan(
            &format!("{prior} for (i in 1:17000) {{ y[i] ~ {row} }}"),
            data(&rows),
            scan,
        );
        let small = plan(
            &format!("{prior} for (j in 1:5) {{ y[j] ~ {total} }}"),
            data("y <- c(500, 1000, 1500, 2000, 2500)"),
            "single-site",
        );
        let mut state = warmed_up(&large, 0).state;
        assert_ln_density(&large, &mut state);
        assert_ratios(&large, state.values().to_vec(), 0);
        let names = "mu, sd, b[1], b[5]";
        assert!(
            agree(&traces(&small, names, 9000), &traces(&large, names, 1500)),
            "{scan}"
        );
    }
}

#[test]
fn large_crossed_effects_get_overlapping_blocks_that_agree() {
    let model = "mu ~ dnorm(0, 25) s ~ dunif(0, 3) t ~ dunif(0, 3) tau ~ dgamma(1, 1)
        for (j in 1:400) { a[j] ~ dnorm(0, 1 / s^2) b[j] ~ dnorm(0, 1 / t^2) }
        for (i in 1:3200) { y[i] ~ dnorm(mu + a[g[i]] + b[h[i]], tau) }";
    let rng = &mut Key::new(SEED).stream();
    let columns: Vec<_> = (0..3200).map(|_| (1 + rng.below(400)) as f64).collect();
    let row = |i: usize| (1 + i % 400) as f64;
    let values = vector("g", 3200, row)
        + &vector("h", 3200, |i| columns[i])
        + &vector("y", 3200, |i| {
            row(i).sin() + columns[i].cos() + rng.normal()
        });
    let [auto, single] = ["auto", "single-site"].map(|scan| plan(model, data(&values), scan));
    assert_eq!(
        auto.report().scan.matches("marginal[").count(),
        2,
        "{}",
        auto.report()
    );
    let names = "mu, s, t, tau, a[1], b[1]";
    assert!(agree(
        &traces(&single, names, 9000),
        &traces(&auto, names, 1500)
    ));
}
