//! Sparse normal draws, and scales that move with them integrated out.

use crate::harness::Twin::Edits;
use crate::harness::{CASE, Case};

const SPARSE: Case = Case {
    methods: &["sparse normal draw"],
    replicates: 500,
    ..CASE
};
const MARGINAL: Case = Case {
    methods: &["marginal Metropolis, then normal draw"],
    is_tuned: true,
    replicates: 1000,
    ..CASE
};

#[test]
fn inner_products() {
    Case {
        model: "for (j in 1:4) { b[j] ~ dnorm(j, 0.5) }
            for (i in 1:3) { for (j in 1:4) { x[i, j] <- cos(i * j) } y[i] ~ dnorm(inprod(x[i, ], b) + i, 2) }",
        scan: "marginal[b]",
        ..SPARSE
    }
    .check();
}

#[test]
fn matrix_products_of_multivariate_normals() {
    Case {
        model: "for (i in 1:3) { for (j in 1:3) { x[i, j] <- sin(i + 2 * j) p[i, j] <- 2 * pow(0.5, abs(i - j)) } }
            b[1:3] ~ dmnorm(c(1, 0, -1), p)
            u[1:3] ~ dmnorm.vcov(x %*% b, p)
            y[1:3] ~ dmnorm(u - b, p)",
        scan: "marginal[b, u]", twin: Edits("u - b", "u - 0.5 * b"),
        ..SPARSE
    }
    .check();
}

#[test]
fn a_chain() {
    Case {
        model: "x[1] ~ dnorm(0, 1) drift ~ dnorm(0, 4)
            for (t in 2:14) { x[t] ~ dnorm(drift + 0.7 * x[t - 1], 1) }
            for (t in 1:4) { y[t] ~ dnorm(x[3 * t + 2], 4) }",
        scan: "[x, drift]",
        ..SPARSE
    }
    .check();
}

/// The twin is the kernel without its Jacobian.
#[test]
fn lognormal_nodes() {
    Case {
        model: "m ~ dnorm(0, 1)
            for (i in 1:3) { r[i] ~ dlnorm(m, 1) y[i] ~ dlnorm(2 * log(r[i]), 2) }",
        scan: "marginal[m, r]",
        twin: Edits("dlnorm(m, 1)", "dlnorm(m + 1, 1)"),
        ..SPARSE
    }
    .check();
}

#[test]
fn fields_that_sum_to_zero() {
    Case {
        model: "a ~ dnorm(0, 1) tau <- 1.5
            s[1:4] ~ car.normal(c(2, 1, 3, 2, 4, 3), c(1, 1, 2, 2, 1, 1), c(1, 2, 2, 1), tau)
            w[1:4] ~ drw1(2, c(1, 2, 4, 5))
            for (i in 1:4) { y[i] ~ dnorm(a + s[i] + w[5 - i], 4) }",
        scan: "marginal[a, s, w]",
        ..SPARSE
    }
    .check();
}

#[test]
fn selected_means() {
    Case {
        model: "for (k in 1:3) { m[k] ~ dnorm(k, 0.5) }
            for (i in 1:3) { z[i] ~ dcat(c(1, 1, 2)) y[i] ~ dnorm(m[z[i]] - 0.5 * m[1], z[i]) }",
        scan: "cycle(z, marginal[m])",
        ..SPARSE
    }
    .check();
}

/// The twin is the kernel without the Jacobian of one scale.
#[test]
fn uniform_and_gamma_scales() {
    Case {
        model: "mu ~ dnorm(0, 1) sd ~ dunif(0, 3) tau ~ dgamma(3, 2)
            for (i in 1:3) { b[i] ~ dnorm(mu, pow(sd, -2)) y[i] ~ dnorm(b[i], tau) }",
        scan: "marginal[mu, b, sd, tau]",
        twin: Edits("dgamma(3, 2)", "dgamma(2, 2)"),
        ..MARGINAL
    }
    .check();
}

#[test]
fn a_half_t_scale_and_an_autoregression() {
    Case {
        model: "sd ~ dt(0, 1, 3) T(0, ) rho ~ dunif(-1, 1)
            x[1] ~ dnorm(0, (1 - rho^2) / sd^2)
            for (t in 2:4) { x[t] ~ dnorm(rho * x[t - 1], 1 / sd^2) }
            for (t in 1:4) { y[t] ~ dnorm(x[t], 2) }",
        scan: "marginal[x, sd, rho]",
        ..MARGINAL
    }
    .check();
}

#[test]
fn a_wishart_precision() {
    Case {
        model: "for (i in 1:3) { for (j in 1:3) { r[i, j] <- 2 * pow(0.3, abs(i - j)) } }
            p[1:3, 1:3] ~ dwish(r, 5)
            for (i in 1:2) { b[i, 1:3] ~ dmnorm(c(0, 0, 0), p) y[i] ~ dnorm(b[i, 1] + i * b[i, 2] - b[i, 3], 1) }",
        scan: "marginal[b, p]", twin: Edits("dwish(r, 5)", "dwish(r, 4)"),
        ..MARGINAL
    }
    .check();
}

/// The twin counts the lost dimension.
#[test]
fn the_scale_of_a_spatial_field() {
    Case {
        model: "tau ~ dgamma(2, 2)
            s[1:4] ~ car.normal(c(2, 1, 3, 2, 4, 3), c(1, 1, 2, 2, 1, 1), c(1, 2, 2, 1), tau)
            for (i in 1:4) { y[i] ~ dnorm(s[i], 2) }",
        scan: "marginal[s, tau]",
        twin: Edits("dgamma(2, 2)", "dgamma(2.5, 2)"),
        replicates: 2500,
        ..MARGINAL
    }
    .check();
}

#[test]
fn scales_that_bound_each_other_and_depend_on_the_field() {
    Case {
        model: "top ~ dgamma(4, 2) sd ~ dunif(0, top) mu ~ dnorm(0, 1) load ~ dnorm(mu, 2)
            for (i in 1:3) { b[i] ~ dlnorm(mu, 1 / sd^2) y[i] ~ dnorm(load * log(b[i]), 2) }",
        scan: "marginal[mu, b, top, sd, load]",
        ..MARGINAL
    }
    .check();
}

#[test]
fn data_with_a_huge_offset() {
    Case {
        model: "mu ~ dnorm(1.0E8, 1) sd ~ dunif(0.1, 3) tau ~ dgamma(3, 2)
            for (i in 1:3) { b[i] ~ dnorm(mu, pow(sd, -2)) y[i] ~ dnorm(b[i], tau) }",
        scan: "marginal[mu, b, sd, tau]",
        ..MARGINAL
    }
    .check();
}

#[test]
fn overlapping_crossed_blocks() {
    Case {
        model: "mu ~ dnorm(0, 1) s ~ dexp(1) t ~ dexp(1)
            for (i in 1:2) { a[i] ~ dnorm(0, 1 / s^2) b[i] ~ dnorm(0, 1 / t^2) }
            for (k in 1:4) { y[k] ~ dnorm(mu + a[row[k]] + b[column[k]], 2) }",
        constants: "row <- c(1, 1, 2, 2)\ncolumn <- c(1, 2, 1, 2)",
        scan: "cycle(marginal[mu, a, s], marginal[mu, b, t])",
        ..MARGINAL
    }
    .check();
}

#[test]
fn partly_observed_multivariate_normals() {
    Case {
        model: "for (i in 1:3) { for (j in 1:3) { q[i, j] <- pow(0.6, abs(i - j)) } }
            tau ~ dgamma(3, 2) mu ~ dnorm(0, 1)
            y[1:3] ~ dmnorm(c(mu, 0, -mu), tau * q) w ~ dnorm(y[1] + y[3], 1)",
        observed: "y[2], w",
        scan: "marginal[mu, y, tau]",
        twin: Edits("tau * q", "2 * tau * q"),
        ..MARGINAL
    }
    .check();
}

#[test]
fn a_simplex_of_variances() {
    Case {
        model: "p[1:3] ~ ddirch(c(2, 2, 2))
            for (i in 1:3) { b[i] ~ dnorm(0, 1 / p[i]) y[i] ~ dnorm(b[i], 4) }",
        scan: "marginal[b, p]",
        twin: Edits("c(2, 2, 2)", "c(1, 1, 1)"),
        ..MARGINAL
    }
    .check();
}
