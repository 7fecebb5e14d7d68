//! A case for each way of drawing from a full conditional.

use crate::harness::Twin::{Drops, Edits};
use crate::harness::{CASE, Case};

#[test]
fn normal() {
    Case {
        model: "mu ~ dnorm(1, 0.5)
            for (i in 1:3) { y[i] ~ dnorm(2 - mu / i, i) }",
        methods: &["mu: normal draw"],
        ..CASE
    }
    .check();
}

#[test]
fn normal_hierarchy_in_lanes() {
    Case {
        model: "mu ~ dnorm(0, 1)
            tau ~ dgamma(3, 2)
            for (i in 1:11) { a[i] ~ dnorm(mu, tau) y[i] ~ dnorm(a[i], i / 4) }",
        methods: &["mu: normal draw", "a: normal draw", "tau: gamma draw"],
        twin: Edits("i / 4", "i / 3"),
        ..CASE
    }
    .check();
}

#[test]
fn normal_chain_in_two_colours() {
    Case {
        model: "x[1] ~ dnorm(0, 1)
            for (t in 2:6) { x[t] ~ dnorm(0.8 * x[t - 1], 2) }
            for (t in 1:6) { y[t] ~ dnorm(x[t], 2) }",
        methods: &["x: normal draw"],
        ..CASE
    }
    .check();
}

#[test]
fn normal_product_of_unknowns() {
    Case {
        model: "a ~ dnorm(1, 1)
            b ~ dnorm(0, 1)
            for (i in 1:2) { y[i] ~ dnorm(a * (b + i) - b, 1) }",
        methods: &["a: normal draw", "b: normal draw"],
        ..CASE
    }
    .check();
}

#[test]
fn truncated_normal() {
    Case {
        model: "mu ~ dnorm(0, 1) T(0.5, 3)
            for (i in 1:2) { y[i] ~ dnorm(mu, 3) }",
        methods: &["mu: normal draw"],
        ..CASE
    }
    .check();
}

#[test]
fn truncated_normal_under_a_probit_cut() {
    Case {
        model: "b ~ dnorm(0, 1)
            for (i in 1:3) { u[i] ~ dnorm(b, 1) y[i] ~ dinterval(u[i], 0.3) }",
        methods: &["b: normal draw", "u: normal draw"],
        twin: Edits("0.3)", "0.6)"),
        ..CASE
    }
    .check();
}

#[test]
fn multivariate_normal_node() {
    Case {
        model: "b[1:3] ~ dmnorm(m, R)
            for (i in 1:2) { y[i, 1:3] ~ dmnorm(i * b, R) }",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        methods: &["b: multivariate normal draw"],
        twin: Drops("y[1,]"),
        ..CASE
    }
    .check();
}

#[test]
fn multivariate_normal_block() {
    Case {
        model: "a ~ dnorm(1, 1)
            b ~ dnorm(a, 2)
            tau ~ dgamma(4, 2)
            for (i in 1:3) { y[i] ~ dnorm(a + b * (i - 2.5), tau) }",
        scan: "cycle(exact[a, b], tau)",
        methods: &["[a, b]: multivariate normal draw"],
        ..CASE
    }
    .check();
}

#[test]
fn partly_observed_multivariate_normal() {
    Case {
        model: "mu ~ dnorm(0, 1)
            y[1:3] ~ dmnorm(m + mu, R)",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        observed: "y[2]",
        methods: &["y: multivariate normal draw", "mu: normal draw"],
        twin: Edits("m + mu", "m + 0.6 * mu"),
        ..CASE
    }
    .check();
}

#[test]
fn gamma_rate() {
    Case {
        model: "rate ~ dgamma(2, 1)
            for (i in 1:2) { y[i] ~ dpois(rate * 2 / i) }
            w ~ dexp(3 * rate)
            v ~ dweib(1.5, rate)",
        observed: "y, w, v",
        methods: &["rate: gamma draw"],
        ..CASE
    }
    .check();
}

#[test]
fn truncated_gamma_precision() {
    Case {
        model: "tau ~ dgamma(2, 1) T(0.5, 4)
            for (i in 1:3) { y[i] ~ dnorm(1, tau * i) }",
        methods: &["tau: gamma draw"],
        twin: Edits("dgamma(2,", "dgamma(1,"),
        ..CASE
    }
    .check();
}

/// The twin lacks one power of the Jacobian.
#[test]
fn sd_under_a_uniform_prior() {
    Case {
        model: "sd ~ dunif(0, 3)
            for (i in 1:4) { y[i] ~ dnorm(0, pow(sd, -2)) }",
        methods: &["sd: gamma draw"],
        twin: Edits("dunif(0, 3)", "dgamma(2, 1e-9) T(0, 3)"),
        ..CASE
    }
    .check();
}

#[test]
fn variance_under_a_uniform_prior() {
    Case {
        model: "v ~ dunif(0.1, 5)
            for (i in 1:4) { y[i] ~ dnorm(0, 1 / v) }",
        methods: &["v: gamma draw"],
        ..CASE
    }
    .check();
}

#[test]
fn beta() {
    Case {
        model: "p ~ dbeta(2, 3)
            y[1] ~ dbin(p, 5)
            y[2] ~ dbern(1 - p)
            y[3] ~ dnegbin(p, 2)",
        methods: &["p: beta draw"],
        ..CASE
    }
    .check();
}

#[test]
fn truncated_beta() {
    Case {
        model: "p ~ dunif(0.2, 0.7)
            for (i in 1:2) { y[i] ~ dbin(p, 12) }",
        methods: &["p: beta draw"],
        ..CASE
    }
    .check();
}

#[test]
fn beta_gated_by_occupancy() {
    Case {
        model: "psi ~ dbeta(3, 2)
            p ~ dbeta(2, 2)
            for (i in 1:6) { z[i] ~ dbern(psi) y[i] ~ dbin(z[i] * p, 2) }",
        methods: &["p: beta draw", "psi: beta draw", "z: enumeration"],
        twin: Edits("z[i] * p, 2", "z[i] * p, 3"),
        ..CASE
    }
    .check();
}

#[test]
fn gamma_gated_by_zero_inflation() {
    Case {
        model: "rate ~ dgamma(3, 2)
            for (i in 1:3) { z[i] ~ dbern(0.7) y[i] ~ dpois(z[i] * rate) }",
        methods: &["rate: gamma draw", "z: enumeration"],
        twin: Edits("dgamma(3,", "dgamma(2,"),
        ..CASE
    }
    .check();
}

#[test]
fn selected_among_few_components() {
    Case {
        model: "w[1:2] ~ ddirch(rep(2, 2))
            for (k in 1:2) { mu[k] ~ dnorm(k, 1) tau[k] ~ dgamma(3, 2) }
            for (i in 1:6) { z[i] ~ dcat(w) y[i] ~ dnorm(mu[z[i]], tau[z[i]]) }",
        methods: &[
            "mu: normal draw",
            "tau: gamma draw",
            "w: Dirichlet draw",
            "z: enumeration",
        ],
        twin: Edits("tau[z[i]])", "2 * tau[z[i]])"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn selected_among_many_components() {
    Case {
        model: "w[1:5] ~ ddirch(rep(2, 5))
            for (k in 1:5) { mu[k] ~ dnorm(k, 1) tau[k] ~ dgamma(3, 2) }
            for (i in 1:6) { z[i] ~ dcat(w) y[i] ~ dnorm(mu[z[i]], tau[z[i]]) }",
        methods: &[
            "mu: normal draw",
            "tau: gamma draw",
            "w: Dirichlet draw",
            "z: enumeration",
        ],
        twin: Edits("tau[z[i]])", "2 * tau[z[i]])"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn dirichlet() {
    Case {
        model: "p[1:3] ~ ddirch(c(1, 2, 0.5))
            y[1:3] ~ dmulti(p, 4)
            k ~ dcat(p)",
        observed: "y, k",
        methods: &["p: Dirichlet draw"],
        twin: Drops("k"),
        ..CASE
    }
    .check();
}

#[test]
fn dirichlet_rows_of_a_hidden_chain() {
    Case {
        model: "for (k in 1:2) { P[k, 1:2] ~ ddirch(c(k, 1)) }
            z[1] ~ dcat(c(1, 2))
            for (t in 2:5) { z[t] ~ dcat(P[z[t - 1], ]) }
            for (t in 1:5) { y[t] ~ dnorm(z[t], 3) }",
        methods: &["P: Dirichlet draw", "z: enumeration"],
        twin: Edits("c(k, 1)", "c(k, 2)"),
        ..CASE
    }
    .check();
}

#[test]
fn wishart() {
    Case {
        model: "W[1:3, 1:3] ~ dwish(R, 4)
            for (i in 1:2) { y[i, 1:3] ~ dmnorm(m, W) }",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        methods: &["W: Wishart draw"],
        twin: Edits("R, 4", "R, 5"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn truncated_prior_of_a_censored_time() {
    Case {
        model: "rate ~ dgamma(3, 2)
            for (i in 1:2) { t[i] ~ dlnorm(rate, 1) y[i] ~ dinterval(t[i], c(2, 6)) }",
        methods: &["t: truncated prior draw"],
        twin: Edits("rate, 1", "rate, 2"),
        ..CASE
    }
    .check();
}

#[test]
fn truncated_prior_of_a_censored_count() {
    Case {
        model: "n ~ dpois(5)
            y ~ dinterval(n, c(3, 6))",
        methods: &["n: truncated prior draw"],
        twin: Edits("c(3, 6)", "c(2, 6)"),
        ..CASE
    }
    .check();
}

#[test]
fn truncated_prior_of_a_rounded_value() {
    Case {
        model: "t ~ dlogis(0, 2)
            y ~ dround(t, 0)",
        methods: &["t: truncated prior draw"],
        twin: Edits("dlogis(0,", "dlogis(0.5,"),
        replicates: 8000,
        ..CASE
    }
    .check();
}

#[test]
fn fallback_of_a_normal_without_precision() {
    Case {
        model: "mu ~ dunif(-2, 3)
            z ~ dbern(0.3)
            y ~ dnorm(z * mu, 1)",
        methods: &["mu: normal draw"],
        twin: Edits("-2, 3", "-2, 4"),
        has_ratios: false,
        ..CASE
    }
    .check();
}

#[test]
fn fallback_of_a_gamma_in_an_empty_component() {
    Case {
        model: "for (k in 1:2) { sd[k] ~ dunif(0, 2 * k) }
            for (i in 1:2) { z[i] ~ dcat(c(1, 1)) y[i] ~ dnorm(0, pow(sd[z[i]], -2)) }",
        methods: &["sd: gamma draw"],
        twin: Edits("dunif(0, 2 * k)", "dgamma(2, 1e-9) T(0, 2 * k)"),
        has_ratios: false,
        ..CASE
    }
    .check();
}

#[test]
fn fallback_of_a_beta_with_a_negative_power() {
    Case {
        model: "p ~ dpar(1, 0.1) T(, 1)
            y ~ dbern(p)",
        methods: &["p: beta draw"],
        twin: Edits("dpar(1,", "dpar(2,"),
        has_ratios: false,
        ..CASE
    }
    .check();
}

#[test]
fn enumeration_of_one_node() {
    Case {
        model: "n ~ dbin(0.4, 7)
            for (i in 1:2) { y[i] ~ dbin(0.6, n) }",
        methods: &["n: enumeration"],
        ..CASE
    }
    .check();
}

#[test]
fn enumeration_of_a_change_point() {
    Case {
        model: "k ~ dcat(rep(1, 15))
            for (i in 1:15) { y[i] ~ dpois(ifelse(i <= k, 1, 3)) }",
        methods: &["k: enumeration"],
        twin: Edits("i <= k", "i < k"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn joint_enumeration() {
    Case {
        model: "a ~ dbern(0.4)
            b ~ dcat(c(1, 2, 3))
            n ~ dbin(0.5, b)
            for (i in 1:2) { y[i] ~ dnorm(a * b - n, 1) }",
        scan: "[a, b, n]",
        methods: &["[a, b, n]: enumeration"],
        ..CASE
    }
    .check();
}
