//! What a collapse leaves and what it redraws, against numerical integration.

use std::f64::consts::PI;

use gibbous_graph::Model;
use gibbous_math::Key;

use crate::setup::{SEED, collapsed_plan, data, ln_joint, monitor};

const DRAWS: u64 = 4000;
/// By Hoeffding's inequality, a share of the draws errs by more on one seed in ten million.
const MOST_ERROR: f64 = 0.046;

/// The joint density's integral over `x`, or along a simplex of two, by the tanh-sinh rule.
fn integral(model: &Model, a: f64, low: f64, high: f64) -> f64 {
    const STEP: f64 = 1.0 / 128.0;
    let term = |k: i32| {
        let t = f64::from(k) * STEP;
        let share = 1.0 / (1.0 + (-PI * t.sinh()).exp());
        let weight = STEP * (high - low) * PI * t.cosh() * share * (1.0 - share);
        weight * ln_joint(model, &state(model, a, low + (high - low) * share)).exp()
    };
    (-384..=384).map(term).sum()
}

fn state(model: &Model, a: f64, x: f64) -> Vec<f64> {
    let value = |slot| match model.unknown_name(slot).as_str() {
        "a" => a,
        "x[2]" => 1.0 - x,
        _ => x,
    };
    (0..model.unknowns().len() as u32).map(value).collect()
}

/// Collapses `x`, all of whose mass lies in `range`, and leaves `a`.
fn check(relations: &str, values: &str, [low, high]: [f64; 2]) {
    let model = format!("a ~ dgamma(2, 1) {relations} twice <- 2 * sum(x)");
    let plan = collapsed_plan(&model, data(values), "a", "x");
    let (model, monitor) = (plan.model(), monitor(&plan, "twice, deviance, x"));
    for a in [1.3, 2.9] {
        let mut present = plan.state_at(state(model, a, 0.5 * (low + high)));
        let rows: Vec<_> = (0..DRAWS)
            .map(|k| monitor.row(&mut present, Key::new(SEED).with(k)).to_vec())
            .collect();
        let (total, collapsed) = (integral(model, a, low, high), *rows[0].last().unwrap());
        assert!(
            (collapsed - total.ln()).abs() < 1e-8,
            "{relations}: {collapsed}, not {}",
            total.ln()
        );

        let mut sorted: Vec<_> = rows.iter().map(|row| row[2]).collect();
        sorted.sort_by(f64::total_cmp);
        for share in [0.15, 0.5, 0.85] {
            let below = integral(model, a, low, sorted[(share * DRAWS as f64) as usize]) / total;
            assert!(
                (below - share).abs() < MOST_ERROR,
                "{relations}: {below}, not {share}"
            );
        }
        for row in &rows[..10] {
            let nodes = model.graph().evaluate_all(&state(model, a, row[2]));
            let observed = model
                .informative_factors()
                .filter(|&index| model.factor(index).is_observed);
            let deviance: f64 = observed
                .map(|index| -2.0 * model.factor_at(index, &nodes).ln_density())
                .sum();
            let sum: f64 = row[2..row.len() - 2].iter().sum();
            assert!(
                (row[1] - deviance).abs() < 1e-8 && (row[0] - 2.0 * sum).abs() < 1e-12,
                "{relations}: {row:?}"
            );
        }
    }
}

#[test]
fn gamma_leaves() {
    for relations in [
        "x ~ dgamma(a, 2) for (i in 1:2) { y[i] ~ dpois(a * i * x) }",
        "x ~ dexp(a) for (i in 1:2) { y[i] ~ dnorm(a, i * x) }",
        "x ~ dchisqr(2 * a) for (i in 1:2) { y[i] ~ dweib(a, x) }",
        "x ~ dweib(2, a) for (i in 1:2) { y[i] ~ dnorm(a, x^2) }",
    ] {
        check(relations, "y <- c(3, 1)", [0.0, 60.0]);
    }
}

#[test]
fn beta_and_dirichlet_leaves() {
    check("x ~ dbeta(a, 2) y ~ dbin(x, 7)", "y <- 3", [0.0, 1.0]);
    check(
        "x ~ dbeta(a, 2) y ~ dnegbin(1 - x, a)",
        "y <- 3",
        [0.0, 1.0],
    );
    check(
        "x ~ dbeta(a, 2) T(0.2, 0.6) y ~ dbin(x, 7)",
        "y <- 3",
        [0.2, 0.6],
    );
    check(
        "x ~ dunif(0.1, 0.7) y ~ dnegbin(x, a)",
        "y <- 3",
        [0.1, 0.7],
    );
    check(
        "x[1:2] ~ ddirch(c(a, 2)) y[1:2] ~ dmulti(x, 5)",
        "y <- c(1, 4)",
        [0.0, 1.0],
    );
    check(
        "x[1:2] ~ ddirch(c(a, 2)) for (i in 1:3) { y[i] ~ dcat(x) }",
        "y <- c(1, 2, 2)",
        [0.0, 1.0],
    );
}

#[test]
fn normal_leaves() {
    check(
        "x ~ dnorm(a, a) y ~ dnorm(1 - a * x, 2)",
        "y <- 3",
        [-12.0, 12.0],
    );
    check(
        "x ~ dnorm(a, 1) T(0, ) y ~ dnorm(x, a)",
        "y <- -3",
        [0.0, 12.0],
    );
    check("x ~ dexp(a) y ~ dnorm(x, 1)", "y <- 0.5", [0.0, 12.0]);
    check("x ~ dunif(-1, 2) y ~ dnorm(x, a)", "y <- 3", [-1.0, 2.0]);
    check(
        "x ~ dnorm(10000, a) y ~ dnorm(x, 1)",
        "y <- 10001",
        [9990.0, 10010.0],
    );
}

#[test]
fn censored_values() {
    for law in [
        "dnorm(a, 2)",
        "dgamma(a, 2)",
        "dweib(a, 1)",
        "dlnorm(0, 4 * a)",
        "dlogis(1, a)",
        "dexp(a) T(0, 70)",
    ] {
        let low = if law.starts_with("dnorm") || law.starts_with("dlogis") {
            -40.0
        } else {
            0.0
        };
        let model = format!("x ~ {law} y ~ dinterval(x, c(1, 2))");
        check(&model, "y <- 0", [low, 1.0]);
        check(&model, "y <- 1", [1.0, 2.0]);
        check(&model, "y <- 2", [2.0, 60.0]);
    }
    check("x ~ dexp(a) C(2, )", "", [2.0, 60.0]);
    check("x ~ dnorm(a, 1) C(, 1)", "", [-12.0, 1.0]);
    check("x ~ dgamma(a, 1) C(1, 2)", "", [1.0, 2.0]);
    check("x ~ dnorm(a, 1) y ~ dround(x, 1)", "y <- 2.3", [2.25, 2.35]);
    check(
        "x ~ dnorm(a, 1) y ~ dinterval(1 - 2 * x, 0)",
        "y <- 1",
        [-12.0, 0.5],
    );
}
