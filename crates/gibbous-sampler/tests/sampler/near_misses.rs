//! Models that look conjugate and are not, or are so only by cases.

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};

#[test]
fn truncated_children_are_not_conjugate() {
    Case {
        model: "mu ~ dnorm(0, 1)
            tau ~ dgamma(3, 2)
            for (i in 1:2) { y[i] ~ dnorm(mu, tau) T(0, ) }",
        methods: &["mu: slice", "tau: slice"],
        twin: Edits("T(0, )", "C(0, )"),
        ..CASE
    }
    .check();
}

#[test]
fn a_mean_that_is_also_in_the_precision() {
    Case {
        model: "mu ~ dnorm(1, 1)
            for (i in 1:2) { y[i] ~ dnorm(mu, exp(mu)) }",
        methods: &["mu: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn a_rate_with_a_background() {
    Case {
        model: "rate ~ dgamma(2, 1)
            for (i in 1:2) { y[i] ~ dpois(3 * rate + 1) }",
        methods: &["rate: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn a_scaled_probability() {
    Case {
        model: "p ~ dbeta(2, 2)
            for (i in 1:2) { y[i] ~ dbin(p / 2, 8) }",
        methods: &["p: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn two_powers_of_one_precision() {
    Case {
        model: "tau ~ dgamma(3, 2)
            y[1] ~ dnorm(0, tau^2)
            y[2] ~ dnorm(0, 1 / tau)",
        methods: &["tau: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn part_of_a_simplex_as_weights() {
    Case {
        model: "p[1:3] ~ ddirch(c(1, 1, 1))
            for (i in 1:3) { y[i] ~ dcat(p[1:2]) }",
        methods: &["p: slice"],
        replicates: 4000,
        ..CASE
    }
    .check();
}

#[test]
fn a_wishart_as_a_covariance() {
    Case {
        model: "W[1:3, 1:3] ~ dwish(R, 5)
            for (i in 1:2) { y[i, 1:3] ~ dmnorm.vcov(m, W) }",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        methods: &["W: slice"],
        twin: Edits("R, 5", "R, 4"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn a_wishart_under_a_scale() {
    Case {
        model: "W[1:3, 1:3] ~ dwish(R, 4)
            s ~ dgamma(3, 2)
            y[1:3] ~ dmnorm(m, s * W)",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        methods: &["s: slice"],
        twin: Edits("R, 4", "R, 5"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn a_bound_selected_by_an_index() {
    Case {
        model: "for (k in 1:2) { top[k] ~ dgamma(2 * k, 1) }
            for (i in 1:3) { z[i] ~ dcat(c(1, 1)) y[i] ~ dunif(0, top[z[i]]) }",
        methods: &["top: slice", "z: enumeration"],
        twin: Edits("2 * k, 1", "2 * k - 1, 1"),
        ..CASE
    }
    .check();
}

#[test]
fn a_false_positive_rate_behind_a_gate() {
    Case {
        model: "p ~ dbeta(3, 2)
            q ~ dbeta(1, 4)
            for (i in 1:4) { z[i] ~ dbern(0.5) y[i] ~ dbin(z[i] * p + (1 - z[i]) * q, 3) }",
        methods: &["p: beta draw", "q: beta draw"],
        twin: Edits("dbeta(3,", "dbeta(2,"),
        ..CASE
    }
    .check();
}

#[test]
fn an_indicator_on_a_coefficient() {
    Case {
        model: "b ~ dnorm(0, 0.5)
            g ~ dbern(0.5)
            for (i in 1:2) { y[i] ~ dnorm(ifelse(g, b * i, 1), 1) }",
        methods: &["b: normal draw", "g: enumeration"],
        replicates: 4000,
        ..CASE
    }
    .check();
}

#[test]
fn lanes_with_unlike_ranges() {
    Case {
        model: "for (i in 1:5) { n[i] ~ dpois(i) T(i, i + 2) y[i] ~ dbin(0.7, n[i]) }",
        methods: &["n: enumeration"],
        twin: Edits("dpois(i)", "dpois(i + 1)"),
        ..CASE
    }
    .check();
}

#[test]
fn a_size_that_may_be_zero() {
    Case {
        model: "z ~ dbern(0.6)
            n ~ dnegbin(0.5, 2 * z)
            y ~ dnorm(n, 1)",
        methods: &["z: enumeration", "n: slice"],
        twin: Edits("dbern(0.6)", "dbern(0.4)"),
        ..CASE
    }
    .check();
}

#[test]
fn selected_rows_of_means_and_precisions() {
    Case {
        model: "for (k in 1:2) { mu[k, 1:3] ~ dmnorm(m, R) W[k, 1:3, 1:3] ~ dwish(R, 5) }
            for (i in 1:2) { z[i] ~ dcat(c(1, 1)) y[i, 1:3] ~ dmnorm(mu[z[i], ], W[z[i], , ]) }",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        methods: &["z: enumeration"],
        twin: Edits("R, 5", "R, 4"),
        replicates: 600,
        ..CASE
    }
    .check();
}
