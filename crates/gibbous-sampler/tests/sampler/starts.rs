//! Starting values are found without help, and differ between chains.

use crate::setup::{SEED, data, ln_joint, plan};

/// The starts of 20 chains, each checked to be possible, and not all alike.
fn starts(model: &str, given: &str) -> Vec<Vec<f64>> {
    let plan = plan(model, data(given), "single-site");
    let start = |index| {
        let chain = plan
            .start(SEED, index, None, None)
            .unwrap_or_else(|error| panic!("chain {index}: {error}"));
        let values = chain.state.values().to_vec();
        assert!(ln_joint(plan.model(), &values).is_finite(), "{values:?}");
        values
    };
    let starts: Vec<_> = (0..20).map(start).collect();
    assert!(starts.windows(2).all(|pair| pair[0] != pair[1]));
    starts
}

#[test]
fn vague_priors_give_moderate_and_distinct_values() {
    let starts = starts(
        "mu ~ dnorm(0, 1e-6)
        slope ~ dflat()
        tau ~ dgamma(0.001, 0.001)
        sd ~ dunif(0, 1000)
        for (i in 1:3) { a[i] ~ dnorm(mu, tau) y[i] ~ dnorm(a[i] + slope * i, 1 / sd^2) }",
        "y <- c(1, -1, 2)",
    );
    assert!(
        starts
            .concat()
            .iter()
            .all(|x| x.abs() < 20.0 && x.abs() > 1e-6),
        "{starts:?}"
    );
    assert!(starts[0].iter().zip(&starts[1]).all(|(a, b)| a != b));
}

#[test]
fn large_covariates_do_not_overflow_a_link() {
    starts(
        "b ~ dnorm(0, 1e-4) for (i in 1:3) { y[i] ~ dpois(exp(b * 2000 * i)) }",
        "y <- c(1, 0, 5)",
    );
}

#[test]
fn animals_are_alive_between_sightings() {
    starts(
        "phi ~ dunif(0, 1)
        p ~ dunif(0, 1)
        for (i in 1:30) {
            z[i, 1] <- 1
            for (t in 2:12) { z[i, t] ~ dbern(phi * z[i, t - 1]) y[i, t] ~ dbern(p * z[i, t]) }
        }",
        "y <- structure(c(rep(0, 330), rep(c(1, 0, 1), 10)), .Dim = c(30, 12))",
    );
}

#[test]
fn multistate_histories_join_their_sightings() {
    starts(
        "s ~ dunif(0, 1)
        g ~ dunif(0, 1)
        p ~ dunif(0, 1)
        P[1, 1:4] <- c(s * (1 - g), s * g, 0, 1 - s)
        P[2, 1:4] <- c(0, s * (1 - g), s * g, 1 - s)
        P[3, 1:4] <- c(0, 0, s, 1 - s)
        P[4, 1:4] <- c(0, 0, 0, 1)
        for (k in 1:3) { for (j in 1:3) { O[k, j] <- p * equals(j, k) } O[k, 4] <- 1 - p }
        O[4, 1:4] <- c(0, 0, 0, 1)
        for (i in 1:12) {
            z[i, 1] <- 1
            for (t in 2:8) { z[i, t] ~ dcat(P[z[i, t - 1], ]) y[i, t] ~ dcat(O[z[i, t], ]) }
        }",
        "y <- structure(c(rep(4, 84), rep(1:4, 3)), .Dim = c(12, 8))",
    );
}

#[test]
fn abundance_is_at_least_the_largest_count() {
    starts(
        "rate ~ dgamma(0.01, 0.01)
        p ~ dunif(0, 1)
        for (i in 1:3) { N[i] ~ dpois(rate) for (j in 1:2) { y[i, j] ~ dbin(p, N[i]) } }",
        "y <- structure(c(0, 14, 950, 3, 40, 700), .Dim = c(3, 2))",
    );
}

#[test]
fn open_populations_cover_their_counts() {
    starts(
        "s ~ dunif(0, 1)
        g ~ dgamma(0.1, 0.1)
        p ~ dunif(0, 1)
        N[1] ~ dpois(5)
        for (t in 2:8) {
            S[t] ~ dbin(s, N[t - 1])
            G[t] ~ dpois(g * N[t - 1])
            N[t] <- S[t] + G[t]
        }
        for (t in 1:8) { y[t] ~ dbin(p, N[t]) }",
        "y <- c(0, 0, 12, 3, 0, 45, 0, 80)",
    );
}

#[test]
fn censored_times_lie_beyond_their_limits() {
    starts(
        "shape ~ dgamma(1, 0.001)
        b ~ dnorm(0, 1e-4)
        for (i in 1:4) { t[i] ~ dweib(shape, exp(b)) y[i] ~ dinterval(t[i], limit[i]) }",
        "t <- c(30, NA, NA, NA); y <- c(0, 1, 1, 0); limit <- c(100, 100, 2500, 0.01)",
    );
}

#[test]
fn parts_add_up_to_their_observed_sums() {
    starts(
        "for (i in 1:3) { x[i] ~ dgamma(2, 1) } y ~ dsum(x[1], x[2], x[3])",
        "y <- 0.37",
    );
    starts(
        "rate ~ dgamma(1, 1)
        for (i in 1:3) {
            for (j in 1:3) { x[i, j] ~ dpois(rate) }
            rows[i] ~ dsum(x[i, 1], x[i, 2], x[i, 3])
            columns[i] ~ dsum(x[1, i], x[2, i], x[3, i])
        }",
        "rows <- c(50, 2, 18); columns <- c(7, 60, 3)",
    );
}

#[test]
fn given_values_are_kept_and_impossible_ones_are_named() {
    let plan = plan(
        "n ~ dpois(3) p ~ dunif(0, 1) y ~ dbin(p, n)",
        data("y <- 9"),
        "single-site",
    );
    let chain = plan
        .start(SEED, 0, Some(&data("p <- 0.125")), None)
        .unwrap();
    assert!(chain.state.values().contains(&0.125));
    let error = plan
        .start(SEED, 0, Some(&data("n <- 4")), None)
        .unwrap_err();
    assert!(
        error.message().contains("`y`") && error.message().contains('9'),
        "{error}"
    );
}

/// Moderate rates shrink this population by a quarter a year, and gradients cannot revive it.
#[test]
fn no_chain_of_a_population_model_starts_extinct() {
    let model = "s ~ dunif(0, 1) f ~ dunif(0, 0.5) sd ~ dunif(1, 200) alive ~ dbin(s, 100)
        young[1] ~ dpois(40) old[1] ~ dpois(160)
        for (t in 2:25) { young[t] ~ dpois(f * (young[t - 1] + old[t - 1])) old[t] ~ dbin(s, young[t - 1] + old[t - 1]) }
        for (t in 1:25) { y[t] ~ dnorm(young[t] + old[t], 1 / sd^2) }";
    let plan = plan(
        model,
        data("alive <- 80; y <- rep(c(190, 215, 180, 220, 200), 5)"),
        "auto",
    );
    let last = crate::setup::monitor(&plan, "old[25]");
    for index in 0..20 {
        let mut chain = plan.start(SEED, index, None, None).unwrap();
        let old = last.row(&mut chain.state, gibbous_math::Key::new(SEED))[0];
        assert!(
            old > 50.0,
            "chain {index} starts at {old}\n{}",
            plan.report()
        );
    }
}
