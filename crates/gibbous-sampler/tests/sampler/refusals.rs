//! A method or a collapse that does not apply is refused, with its reason.

use crate::setup::{data, try_plan};

fn assert_refused(relations: &str, scan: &str, collapse: &str, reason: &str) {
    let model = format!("a ~ dgamma(2, 1) {relations}");
    match try_plan(&model, data("y <- 1"), scan, collapse) {
        Ok(plan) => panic!("{relations} was planned\n{}", plan.report()),
        Err(error) => assert!(error.to_string().contains(reason), "{relations}: {error}"),
    }
}

#[test]
fn collapses() {
    for (relations, reason) in [
        (
            "x ~ dgamma(a, 1) n ~ dpois(x) y ~ dbin(0.5, n)",
            "depends on it and is not data",
        ),
        (
            "for (i in 1:2) { x[i] ~ dgamma(a, 1) } y ~ dpois(x[1] * x[2])",
            "several of its nodes",
        ),
        ("x ~ dgamma(a, 1) T(1, ) y ~ dpois(x)", "it is truncated"),
        (
            "x ~ dnorm(a, 1) y ~ dinterval(x * x, 2)",
            "bounds a function of it",
        ),
        (
            "x ~ dnorm(a, 1) y ~ dpois(exp(x))",
            "`x` cannot be collapsed: `y` (line 1)",
        ),
        (
            "x ~ dgamma(a, 1) y ~ dpois(x + 1)",
            "`x` cannot be collapsed: `y` (line 1)",
        ),
        (
            "x ~ dlnorm(a, 1) y ~ dnorm(x, 1)",
            "`x` cannot be collapsed",
        ),
    ] {
        assert_refused(relations, "auto", "x", reason);
    }
}

#[test]
fn blocks() {
    for (relations, scan, reason) in [
        (
            "x ~ dcat(c(a, 1, 1)) y ~ dnorm(x, 1)",
            "hmc[a, x]",
            "is discrete",
        ),
        (
            "x ~ dpois(a) y ~ dnorm(x, 1)",
            "marginal[a, x]",
            "is discrete",
        ),
        (
            "x ~ dnorm(0, a) y ~ dpois(exp(x))",
            "marginal[a, x]",
            "`marginal` cannot update",
        ),
        (
            "x ~ dnorm(0, a) T(0, ) y ~ dnorm(x, 1)",
            "marginal[a, x]",
            "`marginal` cannot update",
        ),
        (
            "x ~ dnorm(0, a) y ~ dinterval(x, 0)",
            "marginal[a, x]",
            "wall",
        ),
        (
            "x ~ dnorm(0, a) y ~ dnorm(x, 1)",
            "exact[a, x]",
            "`exact` cannot update",
        ),
        (
            "x ~ dnorm(0, a) y ~ dnorm(x, 1)",
            "hmc[x]",
            "never updates a",
        ),
    ] {
        assert_refused(relations, scan, "", reason);
    }
}
