//! Hamiltonian steps through every chart, with scales, and where gradients mislead.

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};

pub(crate) const HMC: Case = Case {
    methods: &["HMC"],
    is_tuned: true,
    replicates: 1000,
    ..CASE
};
pub(crate) const SCALED: Case = Case {
    methods: &["HMC, with whitened scale moves"],
    ..HMC
};

/// The twin is the kernel without its Jacobian.
#[test]
fn one_bound() {
    Case {
        model: "a ~ dgamma(2, 1) b ~ dnorm(0, 1) T(, 0.5) c ~ dpar(4, 2)
            for (i in 1:2) { y[i] ~ dpois(a * exp(i * b) + c) }",
        scan: "hmc[a, b, c]",
        twin: Edits("dgamma(2, 1)", "dgamma(1, 1)"),
        ..HMC
    }
    .check();
}

#[test]
fn two_bounds() {
    Case {
        model: "p ~ dbeta(2, 3) q ~ dunif(-1, 3) r ~ dgamma(2, 1) T(1, 4)
            for (i in 1:2) { y[i] ~ dbin(p * ilogit(q + i - r), 4) }",
        scan: "hmc[p, q, r]",
        twin: Edits("dbeta(2, 3)", "dbeta(1, 2)"),
        ..HMC
    }
    .check();
}

/// Warm-up fits a copula with strong skews here. The twin stands for one without its Jacobian.
#[test]
fn skewed_margins_on_a_curved_ridge() {
    Case {
        model: "p ~ dbeta(4, 1) q ~ dbeta(4, 1) y[1] ~ dbin(p * q, 40) y[2] ~ dbin(p, 3)",
        scan: "hmc[p, q]",
        twin: Edits("p ~ dbeta(4, 1)", "p ~ dbeta(4, 2)"),
        replicates: 4000,
        ..HMC
    }
    .check();
}

#[test]
fn moving_truncations() {
    Case {
        model:
            "a ~ dnorm(0, 1) b ~ dnorm(0, 1) T(a, ) c ~ dgamma(2, 1) T(b, ) d ~ dlogis(0, 1) T(a, c)
            y[1] ~ dnorm(b + d, 1) y[2] ~ dpois(c)",
        scan: "hmc[a, b, c, d]",
        twin: Edits("T(a, )", "C(a, )"),
        ..HMC
    }
    .check();
}

#[test]
fn a_moving_uniform() {
    Case {
        model: "top ~ dgamma(3, 1)
            for (i in 1:2) { x[i] ~ dunif(0, top) y[i] ~ dpois(2 * x[i]) }",
        scan: "hmc[top, x]",
        twin: Edits("dgamma(3, 1)", "dgamma(2, 1)"),
        ..HMC
    }
    .check();
}

#[test]
fn bounds_that_other_steps_move() {
    Case {
        model: "top ~ dgamma(3, 1) x ~ dunif(0, top) w ~ dunif(x, x + 2)
            for (i in 1:2) { y[i] ~ dpois(i * w) }",
        scan: "cycle(hmc[top, w], hmc[x])",
        twin: Edits("x + 2", "x + 3"),
        ..HMC
    }
    .check();
}

#[test]
fn simplex() {
    Case {
        model: "a ~ dgamma(4, 2) p[1:3] ~ ddirch(c(a + 1, 2, 3))
            for (i in 1:2) { y[i] ~ dbin(p[i] + 0.5 * p[3], 5) }",
        scan: "hmc[a, p]",
        twin: Edits("c(a + 1, 2, 3)", "c(a, 1, 2)"),
        ..HMC
    }
    .check();
}

#[test]
fn positive_definite() {
    Case {
        model: "for (i in 1:3) { for (j in 1:3) { r[i, j] <- 2 * pow(0.3, abs(i - j)) } }
            p[1:3, 1:3] ~ dwish(r, 6)
            v <- inverse(p)
            y[1] ~ dnorm(v[1, 2], p[3, 3]) y[2] ~ dnorm(logdet(p), 1)",
        scan: "hmc[p]",
        twin: Edits("dwish(r, 6)", "dwish(r, 5)"),
        replicates: 2500,
        ..HMC
    }
    .check();
}

#[test]
fn sum_to_zero() {
    Case {
        model: "tau ~ dgamma(4, 2) a ~ dnorm(1, 4)
            s[1:4] ~ car.normal(c(2, 1, 3, 2, 4, 3), c(1, 1, 2, 2, 1, 1), c(1, 2, 2, 1), tau)
            for (i in 1:4) { y[i] ~ dpois(exp(a + s[i])) }",
        scan: "hmc[a, s, tau]",
        twin: Edits("dgamma(4, 2)", "dgamma(3, 2)"),
        ..SCALED
    }
    .check();
}

#[test]
fn sorted_cut_points() {
    Case {
        model: "for (k in 1:2) { raw[k] ~ dnorm(0, 0.5) }
            cut <- sort(raw) b ~ dnorm(0, 1)
            for (i in 1:3) {
            for (k in 1:2) { q[i, k] <- ilogit(cut[k] - b * (i - 2)) }
            y[i] ~ dcat(c(q[i, 1], q[i, 2] - q[i, 1], 1 - q[i, 2]))
            }",
        scan: "hmc[raw, b]",
        twin: Edits("dnorm(0, 0.5)", "dnorm(0, 1)"),
        ..HMC
    }
    .check();
}

#[test]
fn a_funnel() {
    Case {
        model: "mu ~ dnorm(0, 1) sd ~ dunif(0, 2)
            for (i in 1:4) { b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dbin(ilogit(b[i]), 6) }",
        scan: "hmc[mu, b, sd]",
        twin: Edits("1 / sd^2", "2 / sd^2"),
        replicates: 2500,
        ..SCALED
    }
    .check();
}

#[test]
fn truncated_effects_whose_bound_is_their_scale() {
    Case {
        model: "sd ~ dgamma(4, 4)
            for (i in 1:3) { b[i] ~ dnorm(0, 1 / sd^2) T(-sd, ) y[i] ~ dpois(exp(b[i] / 2)) }",
        scan: "hmc[b, sd]",
        twin: Edits("T(-sd, )", "T(-2 * sd, )"),
        ..SCALED
    }
    .check();
}

#[test]
fn t_effects() {
    Case {
        model: "tau ~ dgamma(3, 2) nu ~ dunif(3, 10)
            for (i in 1:3) { b[i] ~ dt(0, tau, nu) y[i] ~ dnorm(b[i], 1) }",
        scan: "hmc[b, tau, nu]",
        twin: Edits("dgamma(3, 2)", "dgamma(2, 2)"),
        ..SCALED
    }
    .check();
}

#[test]
fn a_nonlinear_state_space() {
    Case {
        model: "tau ~ dgamma(6, 2) k ~ dunif(0, 1) x[1] ~ dnorm(0, 1)
            for (t in 2:4) { x[t] ~ dnorm(k * x[t - 1] + sin(x[t - 1]), tau) }
            for (t in 1:4) { y[t] ~ dnorm(0, exp(-x[t])) }",
        scan: "hmc[x, tau, k]",
        twin: Edits("+ sin(", "+ 0.5 * sin("),
        ..SCALED
    }
    .check();
}

#[test]
fn kinks() {
    Case {
        model: "a ~ ddexp(0, 1) b ~ dnorm(0, 1)
            for (i in 1:2) { y[i] ~ dnorm(max(a, i * b) + abs(b), 1) }",
        scan: "hmc[a, b]",
        replicates: 2000,
        ..HMC
    }
    .check();
}

#[test]
fn jumps() {
    Case {
        model: "a ~ dnorm(0, 1) b ~ dnorm(0, 1)
            y[1] ~ dnorm(2 * step(a) + round(b), 1) y[2] ~ dnorm(ifelse(a > b, sqrt(a - b), b), 1)",
        scan: "hmc[a, b]",
        ..HMC
    }
    .check();
}

#[test]
fn walls() {
    Case {
        model: "a ~ dnorm(0, 1) b ~ dgamma(3, 2)
            y[1] ~ dunif(a - b, a + b) y[2] ~ dinterval(a + b, c(1, 2))",
        scan: "hmc[a, b]",
        ..HMC
    }
    .check();
}

#[test]
fn two_whole_blocks_that_share_their_log_density() {
    Case {
        model: "mu ~ dnorm(0, 1) tau ~ dgamma(3, 2)
            for (i in 1:3) { b[i] ~ dlnorm(mu, tau) y[i] ~ dlnorm(log(b[i]), 1) }",
        scan: "cycle(mix(mu, marginal[mu, b, tau]), hmc[mu, b, tau])",
        ..SCALED
    }
    .check();
}

#[test]
fn selected_bounds_and_multivariate_t_effects() {
    Case {
        model: "tau ~ dgamma(4, 2) z ~ dcat(c(1, 1)) ends <- c(-1, 0.5, 2)
            for (i in 1:2) { for (j in 1:2) { q[i, j] <- pow(0.6, abs(i - j)) } }
            b[1:2] ~ dmt(c(0, 0), tau * q, 5) c ~ dnorm(b[1], tau) T(ends[z] - 2, ends[z + 1])
            y[1] ~ dnorm(b[2] + c, 1) y[2] ~ dbern(ilogit(c))",
        scan: "cycle(z, hmc[b, c, tau])",
        ..SCALED
    }
    .check();
}
