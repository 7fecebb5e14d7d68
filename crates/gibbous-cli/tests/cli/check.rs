//! `gibbous check`.

use serde_json::{Value, json};

use crate::Folder;

/// A right scan fails on one seed in a million: never reseed to pass.
const CHECK: &str =
    "check m.bug --data m.R --seed 1 --false-alarm-rate 1e-6 --replicates 500 --calibrations 500";

fn folder(model: &str, data: &str) -> Folder {
    let folder = Folder::new();
    folder.write("m.bug", model);
    folder.write("m.R", data);
    folder
}

fn answer(folder: &Folder, flags: &str) -> (Option<i32>, Value) {
    let outcome = folder.run(&format!("{CHECK} --json {flags}"));
    let answer = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    (outcome.code, answer)
}

fn passes(model: &str, data: &str, flags: &str) -> Value {
    let (code, answer) = answer(&folder(model, data), flags);
    assert_eq!(
        (code, &answer["verdict"]),
        (Some(0), &json!("passed")),
        "{answer:#}"
    );
    answer
}

const VAGUE: &str = "model {
    for (i in 1:5) { y[i] ~ dpois(exp(b[i])); b[i] ~ dnorm(mu, tau) }
    mu ~ dnorm(0, 1.0E-6)
    tau ~ dgamma(0.001, 0.001)
}";
const COUNTS: &str = "y <- c(3, 9, NA, 1, 20)";

#[test]
fn a_right_scan_passes_on_any_number_of_threads() {
    let folder = Folder::new();
    let run = |threads| {
        folder.succeed(&format!(
            "check coin.bug --data coin.R --seed 1 --false-alarm-rate 1e-6 --threads {threads}"
        ))
    };
    let text = run(1);
    assert!(
        text.contains("The check passed") && text.contains("at most 0.000001"),
        "{text}"
    );
    assert_eq!(text, run(3));
}

#[test]
fn vague_priors_get_stand_ins_which_are_named() {
    let answer = passes(VAGUE, COUNTS, "");
    let stand_ins = answer["stand_ins"].as_array().unwrap();
    let names: Vec<_> = stand_ins.iter().map(|x| &x["variable"]).collect();
    assert_eq!(names, ["mu", "tau"]);
}

#[test]
fn covariates_stay_and_computed_or_censored_responses_are_simulated() {
    let model = "data { n <- length(raw); for (i in 1:n) { y[i] <- log(raw[i]) } }
    model {
        m ~ dpois(3)
        for (i in 1:m) { t[i] ~ dexp(exp(mu)); over[i] ~ dinterval(t[i], 2) }
        for (i in 1:n) { y[i] ~ dnorm(mu, 1) }
        mu ~ dnorm(0, 4)
    }";
    let data = "raw <- c(1, 2); m <- 3; t <- c(1, NA, 0.5); over <- c(0, 1, 0)";
    assert_eq!(
        passes(model, data, "")["simulated"],
        json!(["over", "t", "y"])
    );
}

#[test]
fn collapsed_nodes_and_tiny_spreads_pass() {
    let model = "model {
        for (i in 1:4) { z[i] ~ dbern(psi); y[i] ~ dbin(z[i] * p, 3) }
        psi ~ dbeta(2, 2); p ~ dbeta(2, 2)
    }";
    passes(model, "y <- c(0, 2, 0, 1)", "--collapse z");
    let model = "model {
        for (i in 1:4) { b[i] ~ dnorm(mu, tau); y[i] ~ dnorm(b[i], 1) }
        mu ~ dnorm(1, 1); tau ~ dgamma(4, 1.0E-14)
    }";
    passes(model, "y <- c(1, 2, 0, 1)", "--keep-priors");
}

#[test]
fn a_scan_that_is_too_slow_fails_calibration_by_name() {
    let model = "model { a ~ dnorm(0, 1); b ~ dnorm(0, 1); y ~ dnorm(a + b, 1.0E8) }";
    let folder = folder(model, "y <- 1");
    assert_eq!(answer(&folder, "").0, Some(0));
    let (code, answer) = answer(&folder, "--scan single-site");
    assert_eq!(
        (code, &answer["verdict"]),
        (Some(1), &json!("unconverged")),
        "{answer:#}"
    );
    assert!(answer["tests"][2]["findings"][0]["statistic"].is_string());
}

#[test]
fn a_scan_that_cannot_move_is_reported_as_such() {
    let model = "model { a ~ dbern(0.5); b ~ dbern(0.5); y ~ dbern(equals(a, b)) }";
    let (code, answer) = answer(&folder(model, "y <- 1"), "--scan cycle(a,b)");
    assert_eq!(
        (code, &answer["verdict"]),
        (Some(1), &json!("stuck")),
        "{answer:#}"
    );
    assert_eq!(answer["unmoved"], json!(["a", "b"]));
}

#[test]
fn what_cannot_be_simulated_is_refused_by_name() {
    for (relations, data, expected) in [
        (
            "mu ~ dflat(); y ~ dnorm(mu, 1)",
            "y <- 1",
            "`mu` has the improper prior `dflat`",
        ),
        (
            "mu ~ dexp(1); zeros ~ dpois(mu)",
            "zeros <- 0",
            "`zeros` uses the zeros trick",
        ),
        (
            "p ~ dunif(0, 1); ones ~ dbern(p)",
            "ones <- 1",
            "`ones` uses the ones trick",
        ),
        (
            "r ~ dexp(1); t ~ dexp(r) I(c, )",
            "c <- 1",
            "`t` has bounds",
        ),
        (
            "r ~ dexp(1); n ~ dpois(r); for (i in 1:n) { x[i] ~ dexp(r) }",
            "n <- 2",
            "cannot also set a size",
        ),
        (
            "r ~ dexp(1); y ~ dpois(r * c)",
            "c <- 1",
            "no scan to check",
        ),
    ] {
        let error = folder(&format!("model {{ {relations} }}"), data).fail(CHECK, 1);
        assert!(error.contains(expected), "{error}");
    }
    let error = Folder::new().fail("check coin.bug --data coin.R --replicates 3", 2);
    assert!(error.contains("replicates must be from 50"), "{error}");
}
