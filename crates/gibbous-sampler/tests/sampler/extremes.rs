//! `auto` where rounding bites, against the same posterior written so that it does not.
//!
//! There are about 80 comparisons here, so a false alarm comes on one seed in 100,000.

use gibbous_math::Key;

use crate::setup::{SEED, collapsed_plan, data, monitor, plan};
use crate::traces::{agree, traces};

const COUNTS: &str = "y <- c(0, 1, 0, 2, 1, 0, 1, 1, 0, 3)";

fn check(extreme: &str, tame: &str, names: &str) {
    check_with(COUNTS, extreme, tame, names);
}

fn check_with(observed: &str, extreme: &str, tame: &str, names: &str) {
    let (auto, single) = (
        plan(extreme, data(observed), "auto"),
        plan(tame, data(observed), "single-site"),
    );
    let (reference, found) = (traces(&single, names, 30_000), traces(&auto, names, 9000));
    let means = |traces: &[Vec<f64>]| -> Vec<f64> {
        traces
            .iter()
            .map(|trace| trace.iter().sum::<f64>() / trace.len() as f64)
            .collect()
    };
    assert!(
        agree(&reference, &found),
        "means {:?}, not {:?}\n{}",
        means(&found),
        means(&reference),
        auto.report()
    );
}

/// Below about 1e-8, a centred scale leaves no digits in the Cholesky factor for the mean.
#[test]
fn a_scale_that_may_be_tiny() {
    for (least, child) in [
        (-16, "dnorm(b[i], 1)"),
        (-100, "dnorm(b[i], 1)"),
        (-60, "dpois(exp(b[i]))"),
    ] {
        let model = |effect| {
            format!(
                "mu ~ dnorm(0, 1) l ~ dunif({least}, 1) for (i in 1:10) {{ {effect} y[i] ~ {child} }}"
            )
        };
        check(
            &model("b[i] ~ dnorm(mu, exp(-2 * l))"),
            &model("e[i] ~ dnorm(0, 1) b[i] <- mu + exp(l) * e[i]"),
            "l, mu, b[10], deviance",
        );
    }
}

#[test]
fn a_scale_that_is_surely_tiny() {
    let model = |effect| {
        format!(
            "mu ~ dnorm(1, 1) tau ~ dgamma(4, 1.0E-13) for (i in 1:10) {{ {effect} y[i] ~ dbin(ilogit(b[i]), 10) }}"
        )
    };
    check(
        &model("b[i] ~ dnorm(mu, tau)"),
        &model("e[i] ~ dnorm(0, 1) b[i] <- mu + e[i] / sqrt(tau)"),
        "mu, tau",
    );
}

#[test]
fn a_random_walk_that_may_be_flat() {
    let model = |effect| {
        format!(
            "x[1] ~ dnorm(0, 1) l ~ dunif(-60, 1) for (i in 1:10) {{ {effect} y[i] ~ dnorm(x[i + 1], 1) }}"
        )
    };
    check(
        &model("x[i + 1] ~ dnorm(x[i], exp(-2 * l))"),
        &model("e[i] ~ dnorm(0, 1) x[i + 1] <- x[i] + exp(l) * e[i]"),
        "l, x[11]",
    );
}

#[test]
fn vector_effects_that_may_be_tiny() {
    let model = |effect| {
        format!(
            "l ~ dunif(-60, 1) for (j in 1:2) {{ mu[j] ~ dnorm(0, 1) for (k in 1:2) {{ P[j, k] <- (j == k) * exp(-2 * l) }} }}
             for (i in 1:5) {{ {effect} for (j in 1:2) {{ y[2 * i + j - 2] ~ dnorm(b[i, j], 1) }} }}"
        )
    };
    check(
        &model("b[i, 1:2] ~ dmnorm(mu, P)"),
        &model("for (k in 1:2) { e[i, k] ~ dnorm(0, 1) b[i, k] <- mu[k] + exp(l) * e[i, k] }"),
        "l, b[5,2]",
    );
}

/// The usual vague prior keeps a precision below about 1000, which is huge beside such data.
#[test]
fn data_in_tiny_units() {
    let model = |effect| {
        format!(
            "mu ~ dnorm(0, 1.0E-20) tau ~ dgamma(0.001, 0.001) l <- log(tau)
             for (i in 1:10) {{ {effect} y[i] ~ dnorm(b[i], 1.0E-20) }}"
        )
    };
    let scaled = COUNTS.replace(',', "e10,").replace(')', "e10)");
    check_with(
        &scaled,
        &model("b[i] ~ dnorm(mu, tau)"),
        &model("e[i] ~ dnorm(0, 1) b[i] <- mu + e[i] / sqrt(tau)"),
        "l, mu",
    );
}

#[test]
fn effects_stay_centred_where_the_data_rule_out_a_tiny_scale() {
    let model = "x[1] ~ dnorm(0, 1) l ~ dunif(-60, 1) for (i in 1:10) { x[i + 1] ~ dnorm(x[i], exp(-2 * l)) y[i] ~ dnorm(x[i + 1], precision) }";
    let is_shifted = |precision| {
        let plan = plan(&model.replace("precision", precision), data(COUNTS), "auto");
        plan.report().to_string().contains("deviation")
    };
    assert!(is_shifted("1") && !is_shifted("100"));
}

#[test]
fn a_scan_that_loses_a_scale_in_rounding_spoils_trust() {
    let model = "mu ~ dnorm(0, 1) l ~ dunif(-30, 1) for (i in 1:10) { b[i] ~ dnorm(mu, exp(-2 * l)) y[i] ~ dnorm(b[i], 1) }";
    let plan = plan(model, data(COUNTS), "marginal[mu, b, l]");
    let mut chain = plan.start(SEED, 0, None, None).unwrap();
    chain.advance(plan.scan(), 3000, &mut ()).unwrap();
    let incidents = plan.incidents(&chain);
    assert!(
        incidents.iter().any(|incident| incident.spoils_trust),
        "{incidents:?}"
    );
}

#[test]
fn bounds_that_stand_for_infinity() {
    let model = |bounds| {
        format!(
            "a ~ dnorm(0, 1) {bounds} b ~ dnorm(0, 1) for (i in 1:10) {{ y[i] ~ dpois(exp(a + b * i / 5)) }}"
        )
    };
    check(&model("T(-1.0E20, 1.0E20)"), &model(""), "a, b");
}

#[test]
fn a_far_lower_bound() {
    let model = |bounds| {
        format!(
            "a ~ dnorm(0, 1) {bounds} b ~ dnorm(0, 1) for (i in 1:10) {{ y[i] ~ dpois(exp(a + b * i / 5)) }}"
        )
    };
    check(&model("T(-1.0E15, 0)"), &model("T(, 0)"), "a, b");
}

#[test]
fn a_far_bound_on_a_scale() {
    let model = |bounds| {
        format!(
            "l ~ dnorm(0, 1) {bounds} for (i in 1:10) {{ b[i] ~ dnorm(0, exp(l)) y[i] ~ dnorm(b[i], 1) }}"
        )
    };
    check(&model("T(-1.0E20, )"), &model(""), "l");
}

#[test]
fn moving_bounds_that_are_infinite() {
    let model = |low| {
        format!(
            "z ~ dcat(c(1, 1)) ends <- c({low}, -0.5) a ~ dnorm(0, 1) T(ends[z], ) b ~ dnorm(0, 1) for (i in 1:10) {{ y[i] ~ dpois(exp(a + b * i / 5)) }}"
        )
    };
    check(&model("log(0)"), &model("-30"), "a, b");
}

#[test]
fn a_prior_piled_up_at_its_bounds() {
    let model = "p ~ dbeta(0.1, 0.1) a ~ dnorm(0, 1) b ~ dnorm(0, 1) for (i in 1:10) { y[i] ~ dpois(exp(a + b * i / 5) + p / 5) }";
    check(model, model, "p, a");
}

#[test]
fn a_vague_gamma_prior_that_underflows() {
    let model = "r ~ dgamma(0.001, 0.001) a ~ dnorm(0, 1) b ~ dnorm(0, 1) big <- step(r - 1.0E-100) for (i in 1:10) { y[i] ~ dpois(exp(a + b * i / 5) + r) }";
    check(model, model, "a, b");
}

#[test]
fn a_huge_offset_in_a_gradient_block() {
    let model = |offset| {
        format!(
            "mu ~ dnorm({offset}, 1) d <- mu - {offset} sd ~ dunif(0, 2) for (i in 1:10) {{ b[i] ~ dnorm(mu, 1 / sd^2) y[i] ~ dpois(exp(b[i] - {offset})) }}"
        )
    };
    check(&model("1.0E8"), &model("0"), "d, sd");
}

#[test]
fn a_huge_offset_in_a_collapse() {
    let model = |offset| {
        format!(
            "mu ~ dnorm({offset}, 1) d <- mu - {offset} nu ~ dunif(2, 9) for (i in 1:10) {{ w[i] ~ dgamma(nu, nu) y[i] ~ dnorm(mu - {offset}, w[i]) }}"
        )
    };
    check(&model("1.0E8"), &model("0"), "d, nu, w[1]");
}

#[test]
fn a_huge_gamma_shape_in_a_collapse() {
    let model = |rate| {
        format!(
            "mu ~ dnorm(0, 1) l ~ dunif(10, 40) for (i in 1:10) {{ {rate} y[i] ~ dpois(w[i] * exp(mu)) }}"
        )
    };
    check(
        &model("w[i] ~ dgamma(exp(l), exp(l))"),
        &model("w[i] <- 1 + exp(-l)"),
        "l, mu",
    );
}

#[test]
fn a_huge_beta_concentration_in_a_collapse() {
    let model = |rate| {
        format!(
            "mu ~ dunif(0, 1) l ~ dunif(10, 40) for (i in 1:10) {{ {rate} y[i] ~ dbin(w[i], 4) }}"
        )
    };
    check(
        &model("w[i] ~ dbeta(mu * exp(l), (1 - mu) * exp(l))"),
        &model("w[i] <- mu * (1 - exp(-l))"),
        "l, mu",
    );
}

/// The density levels off as the shape grows, so any later rise is rounding error.
#[test]
fn a_collapse_has_no_false_peaks_at_huge_shapes() {
    for row in [
        "w[i] ~ dgamma(exp(l), exp(l)) y[i] ~ dpois(w[i])",
        "w[i] ~ dbeta(exp(l), exp(l)) y[i] ~ dbin(w[i], 4)",
    ] {
        let model = format!("l ~ dunif(0, 60) for (i in 1:3) {{ {row} }}");
        let plan = collapsed_plan(&model, data("y <- c(0, 1, 3)"), "l", "w");
        let monitor = monitor(&plan, "l");
        let height =
            |l: u32| monitor.row(&mut plan.state_at(vec![f64::from(l); 4]), Key::new(SEED))[1];
        assert!(height(15).is_finite());
        for l in 16..60 {
            assert!(height(l) < height(15) + 0.1, "{row}: {} at {l}", height(l));
        }
    }
}
