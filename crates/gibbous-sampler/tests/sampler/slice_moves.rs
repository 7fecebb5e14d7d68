//! A case for each curve that slice sampling moves along.

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};

#[test]
fn add() {
    Case {
        model: "b ~ dt(0, 1, 4)
            for (i in 1:2) { y[i] ~ dbin(ilogit(b * i), 5) }",
        methods: &["b: slice"],
        ..CASE
    }
    .check();
}

/// The twin forgets the mass that truncation removes.
#[test]
fn add_between_moving_bounds() {
    Case {
        model: "a ~ dnorm(0, 1)
            b ~ dlogis(0, 1) T(a, )
            for (i in 1:2) { y[i] ~ dt(b, 2, 4) }",
        methods: &["a: slice", "b: slice"],
        twin: Edits("dlogis(0, 1) T(a, )", "dlogis(0, 1) C(a, )"),
        ..CASE
    }
    .check();
}

#[test]
fn add_whole() {
    Case {
        model: "n ~ dpois(12)
            for (i in 1:2) { y[i] ~ dbin(0.6, n) }",
        methods: &["n: slice"],
        ..CASE
    }
    .check();
}

/// The twin is the kernel without its Jacobian.
#[test]
fn multiply() {
    Case {
        model: "shape ~ dgamma(2, 1)
            for (i in 1:2) { y[i] ~ dgamma(shape + 0.5, 1) }",
        methods: &["shape: slice"],
        twin: Edits("dgamma(2, 1)", "dgamma(1, 1)"),
        ..CASE
    }
    .check();
}

/// The twin is the kernel without its Jacobian.
#[test]
fn multiply_odds() {
    Case {
        model: "p ~ dbeta(2, 2)
            y ~ dnorm(p, 4)",
        methods: &["p: slice"],
        twin: Edits("dbeta(2, 2)", "dbeta(1, 1)"),
        ..CASE
    }
    .check();
}

#[test]
fn block_of_unlike_moves() {
    Case {
        model: "a ~ dnorm(0, 1)
            s ~ dgamma(2, 2)
            n ~ dpois(3)
            p ~ dbeta(2, 2)
            for (i in 1:2) { y[i] ~ dnorm(a + p * n, s) }",
        scan: "slice[a, s, n, p]",
        methods: &["[a, s, n, p]: slice"],
        twin: Edits("dgamma(2,", "dgamma(1,"),
        ..CASE
    }
    .check();
}

#[test]
fn many_lanes_with_stragglers() {
    Case {
        model: "for (i in 1:64) { b[i] ~ dnorm(0, 1) y[i] ~ dpois(exp(b[i]) * i / 8) }",
        methods: &["b: slice"],
        twin: Edits("dnorm(0, 1)", "dnorm(0, 1.3)"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn many_whole_lanes_with_stragglers() {
    Case {
        model: "for (i in 1:48) { n[i] ~ dpois(4) y[i] ~ dbin(0.5, n[i]) }",
        methods: &["n: slice"],
        twin: Edits("dpois(4)", "dpois(4.3)"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

/// The twin is the kernel without its Jacobian.
#[test]
fn share() {
    Case {
        model: "p[1:3] ~ ddirch(c(2, 3, 2))
            y ~ dnorm(p[1] - p[2], 9)",
        methods: &["p: slice"],
        twin: Edits("c(2, 3, 2)", "c(1, 2, 1)"),
        ..CASE
    }
    .check();
}

/// The twin is the kernel without its Jacobian.
#[test]
fn share_in_a_partly_observed_simplex() {
    Case {
        model: "y[1:4] ~ ddirch(c(2, 3, 2, 2))",
        observed: "y[1]",
        methods: &["y: slice"],
        twin: Edits("c(2, 3, 2, 2)", "c(2, 2, 1, 1)"),
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_reals_under_one_sum() {
    Case {
        model: "for (i in 1:3) { x[i] ~ dgamma(i + 1, i) }
            y ~ dsum(x[1], x[2], x[3])",
        methods: &["x: slice"],
        twin: Edits("i + 1, i", "i, i"),
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_counts_under_one_sum() {
    Case {
        model: "for (i in 1:3) { x[i] ~ dpois(2 * i) }
            y ~ dsum(x[1], x[2], x[3])",
        methods: &["x: slice"],
        twin: Edits("2 * i", "2 * i + 1"),
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_a_table_under_its_margins() {
    Case {
        model: "for (i in 1:2) { for (j in 1:3) { x[i, j] ~ dpois(1 + 3 * equals(i, j)) } }
            for (i in 1:2) { rows[i] ~ dsum(x[i, 1], x[i, 2], x[i, 3]) }
            for (j in 1:3) { columns[j] ~ dsum(x[1, j], x[2, j]) }",
        observed: "rows, columns",
        methods: &["x: slice"],
        twin: Edits("1 + 3 *", "1 + 2 *"),
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_latent_multinomial_counts() {
    Case {
        model: "x[1:3] ~ dmulti(c(1, 2, 3), 8)
            for (i in 1:2) { y[i] ~ dnorm(x[i], 1) }",
        methods: &["x: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_a_partly_observed_multinomial_of_unknown_size() {
    Case {
        model: "n ~ dpois(9)
            y[1:3] ~ dmulti(c(1, 2, 3), n)",
        observed: "y[1]",
        methods: &["n, y: slice"],
        twin: Edits("dpois(9)", "dpois(10)"),
        ..CASE
    }
    .check();
}

#[test]
fn lattice_of_a_subset() {
    Case {
        model: "x[1:4] ~ dsample(c(1, 2, 3, 4), 2)
            for (i in 1:2) { y[i] ~ dnorm(x[i], 4) }",
        methods: &["x: slice"],
        ..CASE
    }
    .check();
}

#[test]
fn sum_zero() {
    Case {
        model: "x[1:4] ~ drw1(2, 1:4)
            for (i in 1:3) { y[i] ~ dnorm(x[i], 3) }",
        methods: &["x: slice"],
        ..CASE
    }
    .check();
}

/// The twin lacks one power of the Jacobian.
#[test]
fn shear_and_stretch() {
    Case {
        model: "W[1:3, 1:3] ~ dwish(R, 6)
            y[1] ~ dnorm(W[1, 2], 0.5)
            y[2] ~ dpois(W[3, 3])",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3))",
        methods: &["W: slice"],
        twin: Edits("R, 6", "R, 5"),
        ..CASE
    }
    .check();
}

#[test]
fn partly_observed_wishart() {
    Case {
        model: "y[1:3, 1:3] ~ dwish(R, 6)",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3))",
        observed: "y[1,1]",
        methods: &["y: slice"],
        twin: Edits("R, 6", "R, 5"),
        replicates: 1000,
        ..CASE
    }
    .check();
}

#[test]
fn partly_observed_multivariate_t() {
    Case {
        model: "y[1:3] ~ dmt(m, R, 4)",
        constants: "R <- structure(c(2, .5, .3, .5, 1, -.2, .3, -.2, 1.5), .Dim = c(3, 3)); m <- c(1, 0, -1)",
        observed: "y[1]",
        methods: &["y: slice"],
        twin: Edits("m, R, 4", "m, 2 * R, 4"),
        ..CASE
    }
    .check();
}

#[test]
fn random_scan_of_exact_and_slice_steps() {
    Case {
        model: "a ~ dnorm(0, 1)
            b ~ dnorm(a, 1)
            for (i in 1:2) { y[i] ~ dpois(exp(b)) }",
        scan: "cycle(random, mix(3: a, 1: b))",
        methods: &["a: normal draw", "b: slice"],
        ..CASE
    }
    .check();
}
