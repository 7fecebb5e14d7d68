//! Collapsed scans, with what they redraw for output, keep the joint law of the model as written.

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};

/// Their exact steps are conditionals of the collapsed model, not of the joint density.
const COLLAPSED: Case = Case {
    has_ratios: false,
    replicates: 1000,
    ..CASE
};
const CENSORED: Case = Case {
    collapse: "t",
    methods: &["probability of its interval"],
    ..COLLAPSED
};

#[test]
fn gamma_poisson() {
    Case {
        model: "a ~ dgamma(8, 2) b ~ dgamma(4, 4)
            for (i in 1:3) { r[i] ~ dgamma(a, b) y[i] ~ dpois(i * r[i]) }
            fresh ~ dpois(r[1])",
        collapse: "r",
        methods: &["gamma"],
        twin: Edits("dpois(i * r[i])", "dpois(1.2 * i * r[i])"),
        ..COLLAPSED
    }
    .check();
}

#[test]
fn beta_binomial() {
    Case {
        model: "a ~ dgamma(8, 2) b ~ dgamma(8, 3)
            for (i in 1:3) { p[i] ~ dbeta(a, b) y[i] ~ dbin(p[i], 2 + i) }",
        collapse: "p",
        methods: &["beta"],
        twin: Edits("dbeta(a, b)", "dbeta(a + 1, b)"),
        ..COLLAPSED
    }
    .check();
}

#[test]
fn normal_gamma() {
    Case {
        model: "nu ~ dunif(3, 9) mu ~ dnorm(0, 1)
            for (i in 1:3) { w[i] ~ dgamma(nu / 2, nu / 2) y[i] ~ dnorm(mu, 2 * w[i]) }",
        collapse: "w",
        methods: &["gamma"],
        twin: Edits("2 * w[i]", "5 * w[i]"),
        ..COLLAPSED
    }
    .check();
}

#[test]
fn dirichlet_multinomial() {
    Case {
        model: "for (k in 1:3) { a[k] ~ dgamma(8, 3) }
            for (i in 1:2) { p[i, 1:3] ~ ddirch(a) y[i, 1:3] ~ dmulti(p[i, ], 4) }",
        collapse: "p",
        methods: &["Dirichlet"],
        twin: Edits("ddirch(a)", "ddirch(a + c(1, 0, 0))"),
        ..COLLAPSED
    }
    .check();
}

#[test]
fn normal_normal() {
    Case {
        model: "mu ~ dnorm(0, 1) tau ~ dgamma(3, 2)
            for (i in 1:3) { b[i] ~ dnorm(mu, tau) y[i] ~ dnorm(i * b[i], 1) }
            fresh ~ dnorm(b[1], 1)",
        collapse: "b, mu",
        methods: &["normal"],
        twin: Edits("dnorm(mu, tau)", "dnorm(mu, 2 * tau)"),
        ..COLLAPSED
    }
    .check();
}

#[test]
fn left_interval_and_right_censoring() {
    Case {
        model: "shape ~ dunif(1, 3) rate ~ dgamma(3, 3)
            for (i in 1:3) { t[i] ~ dweib(shape, rate) y[i] ~ dinterval(t[i], c(0.5, 1.2)) }",
        twin: Edits("c(0.5, 1.2)", "c(0.5, 1.6)"),
        ..CENSORED
    }
    .check();
}

#[test]
fn censoring_at_unknown_limits() {
    Case {
        model: "mu ~ dnorm(0, 1) gap ~ dgamma(3, 3)
            for (i in 1:3) { t[i] ~ dnorm(mu, 1) T(-2, ) y[i] ~ dinterval(t[i], c(0, gap)) }",
        twin: Edits("dnorm(mu, 1)", "dnorm(mu, 2)"),
        ..CENSORED
    }
    .check();
}

#[test]
fn censored_counts() {
    Case {
        model: "rate ~ dgamma(8, 2)
            for (i in 1:3) { t[i] ~ dpois(rate) y[i] ~ dinterval(t[i], c(2, 5)) }",
        twin: Edits("dpois(rate)", "dpois(1.3 * rate)"),
        ..CENSORED
    }
    .check();
}

#[test]
fn rounding() {
    Case {
        model: "mu ~ dnorm(0, 1) tau ~ dgamma(4, 1)
            for (i in 1:3) { t[i] ~ dnorm(mu, tau) y[i] ~ dround(t[i], 0) }",
        twin: Edits("dnorm(mu, tau)", "dnorm(mu, 2 * tau)"),
        ..CENSORED
    }
    .check();
}

#[test]
fn leaves_that_an_indicator_switches_off() {
    Case {
        model: "a ~ dgamma(8, 2)
            for (i in 1:3) { z[i] ~ dbern(0.6) r[i] ~ dgamma(a, 2) y[i] ~ dpois(z[i] * r[i]) }",
        twin: Edits("dgamma(a, 2)", "dgamma(a, 3)"),
        collapse: "r",
        methods: &["gamma"],
        ..COLLAPSED
    }
    .check();
}

#[test]
fn occupancy() {
    Case {
        model: "a ~ dgamma(8, 2)
            for (i in 1:3) { z[i] ~ dbern(0.6) p[i] ~ dbeta(a, 2) y[i] ~ dbin(z[i] * p[i], 3) }",
        twin: Edits("dbeta(a, 2)", "dbeta(a, 3)"),
        collapse: "p",
        methods: &["beta"],
        ..COLLAPSED
    }
    .check();
}

#[test]
fn a_collapsed_model_in_a_gradient_block() {
    Case {
        model: "a ~ dgamma(8, 2) mu ~ dnorm(0, 1) top ~ dunif(3, 5)
            for (i in 1:2) { r[i] ~ dgamma(a, a) y[i] ~ dpois(r[i] * exp(mu)) }
            t ~ dgamma(a, 2) T(, top) y[3] ~ dinterval(t, 2)",
        scan: "hmc[a, mu, top]",
        collapse: "r, t",
        is_tuned: true,
        methods: &["gamma", "HMC"],
        twin: Edits("dgamma(a, 2)", "dgamma(a, 3)"),
        replicates: 2500,
        ..COLLAPSED
    }
    .check();
}
