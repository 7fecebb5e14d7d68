//! Inclusion indicators, flipped with their coefficients integrated out.

use gibbous_math::Multivariate;
use gibbous_sampler::{Plan, Settings};

use crate::harness::{CASE, Case, Twin};
use crate::patterns::{assert_law, assert_reproducible, trace};
use crate::setup::{compile, data, plan};

const METHOD: &str = "marginal flips, then normal draw";
const PREDICTORS: &str = "X <- structure(c(1, -1, 0.5, 2, 0, 0.9, -1.2, 0.4, 1.8, 0.3, 0, 1, -1, 0.5, 1.5), .Dim = c(5, 3))";
const X: [[f64; 5]; 3] = [
    [1.0, -1.0, 0.5, 2.0, 0.0],
    [0.9, -1.2, 0.4, 1.8, 0.3],
    [0.0, 1.0, -1.0, 0.5, 1.5],
];
const Y: [f64; 5] = [1.4, -0.6, 0.2, 2.5, 0.9];
const SPIKE_AND_SLAB: &str =
    "a ~ dnorm(0, 1)  p ~ dbeta(2, 2)  sd ~ dunif(0.3, 3)  tau ~ dgamma(3, 1)
    for (k in 1:3) { g[k] ~ dbern(p)  e[k] ~ dnorm(0, pow(sd, -2))  b[k] <- g[k] * e[k] }
    for (i in 1:5) { y[i] ~ dnorm(a + inprod(X[i,], b), tau) }";

fn plan_for(model: &str, shift: f64, scan: &str) -> Plan {
    let y = Y.map(|y| (y + shift).to_string()).join(", ");
    plan(model, data(&format!("{PREDICTORS}\ny <- c({y})")), scan)
}

fn regression(coefficient: &str) -> String {
    format!(
        "a ~ dnorm(0, 1)  for (k in 1:3) {{ {coefficient} }}
        for (i in 1:5) {{ y[i] ~ dnorm(a + inprod(X[i,], b), 2) }}"
    )
}

fn is_flipped(plan: &Plan) -> bool {
    plan.report().steps.iter().any(|step| step.method == METHOD)
}

/// The density of the data, from their covariance, given each coefficient's mean and variance.
fn ln_evidence(priors: [[f64; 2]; 3]) -> f64 {
    let mean: Vec<f64> = (0..5)
        .map(|i| (0..3).map(|k| X[k][i] * priors[k][0]).sum())
        .collect();
    let entry = |i: usize, j: usize| {
        (0..3).fold(1.0 + 0.5 * f64::from(i == j), |sum, k| {
            sum + X[k][i] * X[k][j] * priors[k][1]
        })
    };
    let covariance: Vec<_> = (0..25).map(|k| entry(k % 5, k / 5)).collect();
    Multivariate::NormalCovariance.ln_density(&Y, &[&mean, &covariance])
}

fn indicators(count: usize) -> Vec<String> {
    (1..=count).map(|k| format!("g[{k}]")).collect()
}

#[test]
fn every_way_of_writing_a_switch_matches_enumeration() {
    const GATED: [[f64; 2]; 2] = [[0.0, 0.0], [0.0, 2.0]];
    const NARROWED: [[f64; 2]; 2] = [[0.0, 0.01], [0.0, 2.0]];
    let cases = [
        (
            "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 0.5)  b[k] <- g[k] * e[k]",
            0.0,
            GATED,
        ),
        (
            "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 0.5)  b[k] <- ifelse(g[k], e[k], 0)",
            0.0,
            GATED,
        ),
        (
            "g[k] ~ dcat(c(7, 3))  e[k] ~ dnorm(0, 2)  b[k] <- 2 * (g[k] - 1) * e[k]",
            1.0,
            GATED,
        ),
        (
            "g[k] ~ dcat(c(7, 3))  e[k] ~ dnorm(0.5, 1)  b[k] <- equals(g[k], 1) * e[k]",
            1.0,
            [[0.5, 1.0], [0.0, 0.0]],
        ),
        (
            "g[k] ~ dbern(0.3)  e[k] ~ dnorm(3 - 3 * g[k], 9 - 8.5 * g[k])  b[k] <- g[k] * e[k]",
            0.0,
            GATED,
        ),
        (
            "g[k] ~ dbern(0.3)  b[k] ~ dnorm(0, ifelse(g[k], 0.5, 100))",
            0.0,
            NARROWED,
        ),
        (
            "g[k] ~ dcat(c(7, 3))  t[k, 1] <- 100  t[k, 2] <- 0.5  b[k] ~ dnorm(0, t[k, g[k]])",
            1.0,
            NARROWED,
        ),
        (
            "g[k] ~ dbern(0.3)  b[k] ~ dnorm(g[k], ifelse(g[k], 0.5, 1.0E16))",
            0.0,
            [[0.0, 0.0], [1.0, 2.0]],
        ),
    ];
    for (coefficient, low, priors) in cases {
        let plan = plan_for(&regression(coefficient), 0.0, "auto");
        assert!(is_flipped(&plan), "{coefficient}\n{}", plan.report());
        let ln_weight = |pattern: usize| {
            ln_evidence([0, 1, 2].map(|k| priors[pattern >> k & 1]))
                + f64::from(pattern.count_ones()) * (3.0f64 / 7.0).ln()
        };
        assert_law(
            &trace(&plan, &indicators(3), 60_000),
            2,
            low,
            &Vec::from_iter((0..8).map(ln_weight)),
        );
    }
}

#[test]
fn switched_groups_match_enumeration() {
    for mean in [
        "g[1] * (X[i, 1] * e[1] + X[i, 3] * e[3]) + g[2] * X[i, 2] * e[2]",
        "g[1] * e[1] * X[i, 1] + g[2] * e[2] * X[i, 2] + g[1] * e[3] * X[i, 3]",
    ] {
        let model = format!("a ~ dnorm(0, 1)  for (k in 1:2) {{ g[k] ~ dbern(0.5) }}
            for (k in 1:3) {{ e[k] ~ dnorm(0, 1) }}  for (i in 1:5) {{ y[i] ~ dnorm(a + {mean}, 2) }}");
        let plan = plan_for(&model, 0.0, "auto");
        assert!(is_flipped(&plan), "{mean}\n{}", plan.report());
        let ln_weight =
            |pattern: usize| ln_evidence([0, 1, 0].map(|k| [0.0, (pattern >> k & 1) as f64]));
        assert_law(
            &trace(&plan, &indicators(2), 60_000),
            2,
            0.0,
            &Vec::from_iter((0..4).map(ln_weight)),
        );
    }
}

#[test]
fn scales_and_coefficients_keep_the_joint_law() {
    Case {
        model: SPIKE_AND_SLAB,
        constants: PREDICTORS,
        scan: "cycle(p, marginal[a, sd, tau, g, e])",
        methods: &["[a, sd, tau, g, e]: marginal flips, then normal draw"],
        twin: Twin::Edits("pow(sd, -2)", "pow(sd, -1)"),
        ..CASE
    }
    .check();
}

#[test]
fn a_beta_inclusion_probability_is_integrated_out() {
    Case {
        model: SPIKE_AND_SLAB,
        constants: PREDICTORS,
        scan: "auto",
        methods: &["[a, p, sd, tau, g, e]: marginal flips, then normal draw"],
        twin: Twin::Edits("dbeta(2, 2)", "dbeta(2, 3)"),
        ..CASE
    }
    .check();

    let switches = regression("g[k] ~ dbern(p)  e[k] ~ dnorm(0, 0.5)  b[k] <- g[k] * e[k]");
    let plan = plan_for(
        &format!("p ~ dbeta(1, 2)  {switches}"),
        0.0,
        "marginal[p, a, g, e]",
    );
    // Proportional to `m! (4 - m)!` for `m` predictors.
    let priors: [f64; 4] = [24.0, 6.0, 4.0, 6.0];
    let ln_weight = |pattern: usize| {
        ln_evidence([0, 1, 2].map(|k| [0.0, 2.0 * (pattern >> k & 1) as f64]))
            + priors[pattern.count_ones() as usize].ln()
    };
    assert_law(
        &trace(&plan, &indicators(3), 60_000),
        2,
        0.0,
        &Vec::from_iter((0..8).map(ln_weight)),
    );
}

#[test]
fn switched_priors_with_an_unknown_mean_keep_the_joint_law() {
    Case {
        model: "m ~ dnorm(0, 1)  t ~ dgamma(3, 3)
            for (k in 1:3) { g[k] ~ dbern(0.4)  b[k] ~ dnorm(g[k] * m, t * (20 - 19 * g[k])) }
            for (i in 1:5) { y[i] ~ dnorm(inprod(X[i,], b), 2) }",
        constants: PREDICTORS,
        scan: "auto",
        methods: &["[m, t, g, b]: marginal flips, then normal draw"],
        twin: Twin::Edits("dbern(0.4)", "dbern(0.55)"),
        ..CASE
    }
    .check();
}

#[test]
fn data_far_from_zero_leave_the_posterior_as_it_was() {
    let model = SPIKE_AND_SLAB.replace("a ~ dnorm(0, 1)", "a ~ dflat()");
    let names = ["tau", "sd", "g[3]"].map(String::from);
    let [near, far] =
        [0.0, 1e8].map(|shift| trace(&plan_for(&model, shift, "auto"), &names, 40_000));
    for k in 0..names.len() {
        let [near, far] =
            [&near, &far].map(|draws| draws.iter().map(|draw| draw[k]).sum::<f64>() / 40_000.0);
        assert!(
            (far / near - 1.0).abs() < 0.05,
            "{}: {near} and {far}",
            names[k]
        );
    }
}

#[test]
fn twin_predictors_trade_places_though_flips_alone_would_stick() {
    let model = "for (k in 1:2) { g[k] ~ dbern(1.0E-6)  e[k] ~ dnorm(0, 1) }
        for (i in 1:5) { y[i] ~ dnorm(X[i, 1] * (g[1] * e[1] + g[2] * e[2]), 50) }";
    let draws = trace(&plan_for(model, 0.0, "auto"), &indicators(2), 1000);
    assert!(draws.windows(2).filter(|pair| pair[0] != pair[1]).count() > 500);
}

#[test]
fn other_uses_of_an_indicator_are_refused() {
    for coefficient in [
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- g[k] * (e[k] + 1)",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- g[k] * e[k] + 0.1 * e[k]",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- g[k] * e[k] + g[k]",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- g[k] * e[k] - (1 - g[k]) * e[k]",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- g[1] * g[k] * e[k]",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(g[1], 1)  b[k] <- g[k] * e[k]",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1)  b[k] <- exp(g[k] * e[k])",
        "g[k] ~ dbern(0.3)  e[k] ~ dnorm(0, 1) T(0,)  b[k] <- g[k] * e[k]",
    ] {
        let model = regression(coefficient);
        let settings = Settings {
            scan: gibbous_scan::parse("marginal[a, g, e]").unwrap(),
            ..Settings::default()
        };
        let compiled = compile(
            &model,
            data(&format!("{PREDICTORS}\ny <- c(1, 2, 3, 4, 5)")),
        );
        let error = Plan::new(compiled, &settings)
            .err()
            .unwrap_or_else(|| panic!("{coefficient}"));
        assert!(
            error.to_string().contains("`marginal` cannot update"),
            "{error}"
        );
    }
}

#[test]
fn the_block_parses_back_and_resumes() {
    assert_eq!(
        plan_for(SPIKE_AND_SLAB, 0.0, "auto").report().scan,
        "marginal[a, p, sd, tau, g, e]"
    );
    assert_reproducible(|scan| plan_for(SPIKE_AND_SLAB, 0.0, scan));
}
