//! Labels redrawn from counts, with Dirichlet nodes integrated out.

use gibbous_sampler::Plan;

use crate::harness::{CASE, Case, Twin};
use crate::patterns::{assert_law, assert_reproducible, trace};
use crate::setup::{data, plan};

const BLOCK: &str = "marginal[theta, phi, z]";
const ROWS: &str = "for (d in 1:2) { theta[d, 1:2] ~ ddirch(c(0.7, 1.5)) }
    for (k in 1:2) { phi[k, 1:V] ~ ddirch(beta[k,]) }";
const FLAT: &str = "for (n in 1:5) { z[n] ~ dcat(theta[doc[n],])  w[n] ~ dcat(phi[z[n],]) }";
const SIZES: &str =
    "V <- 3\nbeta <- structure(c(0.5, 1, 2, 0.4, 1, 1), .Dim = c(2, 3))\ndoc <- c(1, 1, 1, 2, 2)";
const WORDS: [usize; 5] = [0, 0, 2, 1, 0];

/// The log probability of some categories in turn, by Polya's urn.
fn ln_urn(concentrations: &[f64], categories: impl Iterator<Item = usize>) -> f64 {
    let mut urn = concentrations.to_vec();
    let draw = |category: usize| {
        let chance = urn[category] / urn.iter().sum::<f64>();
        urn[category] += 1.0;
        chance.ln()
    };
    categories.map(draw).sum()
}

/// `documents` has the document of each label, and `owners` the label of each word.
fn ln_weight(pattern: usize, documents: &[usize], owners: [usize; 5]) -> f64 {
    let label = |n: usize| pattern >> n & 1;
    let of_document = |d| {
        ln_urn(
            &[0.7, 1.5],
            (0..documents.len())
                .filter(|&n| documents[n] == d)
                .map(label),
        )
    };
    let of_topic = |k: usize| {
        let words = (0..5).filter(|&n| label(owners[n]) == k).map(|n| WORDS[n]);
        ln_urn(&[[0.5, 2.0, 1.0], [1.0, 0.4, 1.0]][k], words)
    };
    of_document(0) + of_document(1) + of_topic(0) + of_topic(1)
}

fn labels(indices: &str) -> Vec<String> {
    indices
        .split(' ')
        .map(|index| format!("z[{index}]"))
        .collect()
}

fn small(tokens: &str, more: &str) -> Plan {
    plan(
        &format!("{ROWS} {tokens}"),
        data(&format!("{SIZES}\n{more}")),
        BLOCK,
    )
}

#[test]
fn every_way_of_writing_documents_matches_enumeration() {
    let ln_weights = Vec::from_iter(
        (0..32).map(|pattern| ln_weight(pattern, &[0, 0, 0, 1, 1], [0, 1, 2, 3, 4])),
    );
    let nested = "for (d in 1:2) { for (n in 1:L[d]) { z[d, n] ~ dcat(theta[d,])  w[d, n] ~ dcat(phi[z[d, n], 1:V]) } }";
    let offsets = "for (d in 1:2) { for (n in first[d]:(first[d + 1] - 1)) { z[n] ~ dcat(theta[d, 1:2])  w[n] ~ dcat(phi[z[n],]) } }";
    for (tokens, more, indices) in [
        (FLAT, "w <- c(1, 1, 3, 2, 1)", "1 2 3 4 5"),
        (
            offsets,
            "w <- c(1, 1, 3, 2, 1)\nfirst <- c(1, 4, 6)",
            "1 2 3 4 5",
        ),
        (
            nested,
            "w <- structure(c(1, 2, 1, 1, 3, NA), .Dim = c(2, 3))\nL <- c(3, 2)",
            "1,1 1,2 1,3 2,1 2,2",
        ),
    ] {
        assert_law(
            &trace(&small(tokens, more), &labels(indices), 100_000),
            2,
            1.0,
            &ln_weights,
        );
    }
}

#[test]
fn known_labels_are_counted() {
    let plan = small(FLAT, "w <- c(1, 1, 3, 2, 1)\nz <- c(NA, NA, NA, NA, 2)");
    let ln_weights = (16..32).map(|pattern| ln_weight(pattern, &[0, 0, 0, 1, 1], [0, 1, 2, 3, 4]));
    assert_law(
        &trace(&plan, &labels("1 2 3 4"), 100_000),
        2,
        1.0,
        &Vec::from_iter(ln_weights),
    );
}

#[test]
fn labels_with_several_words_match_enumeration() {
    let tokens = "for (m in 1:3) { z[m] ~ dcat(theta[doc[m + 1],]) }  for (n in 1:5) { w[n] ~ dcat(phi[z[owner[n]],]) }";
    let plan = small(tokens, "w <- c(1, 1, 3, 2, 1)\nowner <- c(1, 1, 1, 2, 3)");
    let ln_weights = (0..8).map(|pattern| ln_weight(pattern, &[0, 0, 1], [0, 0, 0, 1, 2]));
    assert_law(
        &trace(&plan, &labels("1 2 3"), 100_000),
        2,
        1.0,
        &Vec::from_iter(ln_weights),
    );
}

#[test]
fn unknown_concentrations_keep_the_joint_law() {
    Case {
        model: "a ~ dunif(0.5, 3)
            for (d in 1:2) { theta[d, 1:2] ~ ddirch(c(a, 1)) }
            for (k in 1:2) { phi[k, 1:V] ~ ddirch(a * beta[k,]) }
            for (n in 1:5) { z[n] ~ dcat(theta[doc[n],])  y[n] ~ dcat(phi[z[n],]) }",
        constants: SIZES,
        scan: "cycle(a, marginal[theta, phi, z])",
        methods: &["[theta, phi, z]: labels from counts, then Dirichlet draws"],
        twin: Twin::Edits("c(a, 1)", "c(a, 1.5)"),
        ..CASE
    }
    .check();
}

fn corpus(vocabulary: usize, more: &str, scan: &str) -> Plan {
    let sizes = format!(
        "V <- {vocabulary}\nbeta <- structure(rep(0.1, {}), .Dim = c(2, {vocabulary}))",
        2 * vocabulary
    );
    let words = format!("{sizes}\ndoc <- c(1, 1, 1, 2, 2)\nw <- c(1, 1, 3, 2, 1)\nx <- 0.3");
    plan(&format!("{ROWS} {FLAT} {more}"), data(&words), scan)
}

#[test]
fn auto_takes_large_tables_that_nothing_else_reads() {
    assert_eq!(corpus(200, "", "auto").report().scan, BLOCK);
    for (vocabulary, more) in [
        (20, ""),
        (200, "x ~ dnorm(z[1], 1)"),
        (200, "x ~ dnorm(theta[1, 1], 1)"),
    ] {
        let report = corpus(vocabulary, more, "auto").report().to_string();
        assert!(!report.contains("labels from counts"), "{report}");
    }
}

#[test]
fn the_block_parses_back_and_resumes() {
    assert_reproducible(|scan| corpus(200, "", scan));
}
