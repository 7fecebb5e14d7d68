//! Log densities against JAGS 4.3.1, or against exact arithmetic in the tails and where it is wrong.

use super::unknown::hidden_formula;
use super::*;

const VECTOR: &[f64] = &[0.4, -1.0, 2.0];
const DEFINITE: &[f64] = &[1.2, 0.2, 0.0, 0.2, 2.0, 0.5, 0.0, 0.5, 3.0];

#[track_caller]
fn assert_density(name: &str, x: &[f64], p: Parameters, expected: f64) {
    let direct = named(name).ln_density(x, p);
    let hidden = hidden_formula(named(name), x, p);
    assert_eq!(hidden.is_none(), name == "dmstate");
    for actual in hidden.into_iter().chain([direct]) {
        let tolerance = 1e-12 * expected.abs().max(1.0);
        assert!(
            (actual - expected).abs() < tolerance,
            "{actual} is not {expected}"
        );
    }
}

#[test]
fn categories() {
    assert_density("dcat", &[3.0], &[&[1.0, 0.0, 3.0, 4.0]], -0.980829253011726);
    assert_density(
        "dmstate",
        &[2.0],
        &[&[1.0], &[1.5], RATES],
        -1.6835524407981004,
    );
    assert_density(
        "dmstate",
        &[3.0],
        &[&[2.0], &[1.5], RATES],
        -0.5533903234205235,
    );
}

#[test]
fn ordered_categories_in_the_middle_and_both_tails() {
    for (name, x, location, expected) in [
        ("dordered.logit", 1.0, 0.3, -1.5410084538329922),
        ("dordered.logit", 3.0, 0.3, -1.218407357693312),
        ("dordered.logit", 4.0, 0.3, -1.867786029386266),
        ("dordered.logit", 3.0, -800.0, -800.7524824589254),
        ("dordered.logit", 3.0, 800.0, -798.2524824589254),
        ("dordered.probit", 1.0, 0.3, -2.3351032786624426),
        ("dordered.probit", 3.0, 0.3, -0.9777012760967099),
        ("dordered.probit", 4.0, 0.3, -3.1107960975524813),
        ("dordered.probit", 3.0, -40.0, -824.745849244038),
        ("dordered.probit", 3.0, 40.0, -726.5572160188201),
    ] {
        assert_density(name, &[x], &[&[location], CUTS], expected);
    }
    assert_density("dordered.probit", &[2.0], &[&[0.3], &[0.3]], 0.5f64.ln());
}

#[test]
fn normal_mixture_with_distant_components() {
    for (x, precision, expected) in [
        (1.0, 1.0, -2.801919882194019),
        (1.0, 1e12, -8.513473425096508),
        (100.0, 1.0, -5002.305232894325),
    ] {
        assert_density(
            "dnormmix",
            &[x],
            &[&[0.0, 3.0], &[precision, 4.0], &[1.0, 3.0]],
            expected,
        );
    }
}

#[test]
fn counts_and_subsets() {
    assert_density(
        "dmulti",
        &[2.0, 0.0, 5.0],
        &[&[1.0, 3.0, 4.0], &[7.0]],
        -4.5800965484359715,
    );
    assert_density(
        "dmulti",
        &[2.0, 0.0, 1.0],
        &[&[0.5, 0.0, 0.5], &[3.0]],
        -0.9808292530117262,
    );
    assert_density("dmulti", &[0.0, 0.0], &[&[0.0, 0.0], &[0.0]], 0.0);
    let subset = &[1.0, 0.0, 1.0, 0.0];
    assert_density(
        "dsample",
        subset,
        &[&[1.0, 2.0, 3.0, 4.0], &[2.0]],
        -2.456735772821304,
    );
    assert_density(
        "dsample",
        subset,
        &[&[1.0, 0.0, 3.0, 4.0], &[2.0]],
        (3.0f64 / 19.0).ln(),
    );
    // There are more such subsets than the largest float.
    assert_density(
        "dsample",
        &[1.0, 0.0].repeat(1000),
        &[&[1.0; 2000], &[1000.0]],
        -1382.26799353748,
    );
}

#[test]
fn proportions() {
    assert_density(
        "ddirch",
        &[0.2, 0.0, 0.3, 0.5],
        &[&[1.5, 0.0, 0.7, 4.0]],
        0.6774856531137132,
    );
    assert_density(
        "ddirch",
        &[1e-100, 0.25, 0.75],
        &[&[1.5, 0.7, 4.0]],
        -112.37595824900885,
    );
    assert_density("ddirch", &[0.0, 1.0], &[&[1.0, 2.0]], 2f64.ln());
    assert_density("ddirch", &[0.333333; 3], &[&[1.0; 3]], 2f64.ln());
}

#[test]
fn vectors() {
    assert_density("dmnorm", VECTOR, &[MEAN, MATRIX], -3.433301267343694);
    assert_density("dmnorm", &[0.2], &[&[1.5], &[4.0]], -3.6057913526447276);
    assert_density("dmnorm.vcov", VECTOR, &[MEAN, MATRIX], -6.212893150275146);
    assert_density("dmt", VECTOR, &[MEAN, MATRIX, &[4.5]], -3.675980505797781);
}

#[test]
fn matrices() {
    assert_density("dwish", DEFINITE, &[MATRIX, &[4.5]], -8.211228284299295);
    assert_density(
        "dscaled.wishart",
        DEFINITE,
        &[&[1.0, 2.0, 0.5], &[3.0]],
        -10.092829406833753,
    );
}

#[test]
fn intrinsic_fields() {
    let walk = &[-1.0, 0.25, 0.75];
    assert_density(
        "drw1",
        walk,
        &[&[4.0], &[1.0, 2.0, 3.0]],
        -4.076582705289455,
    );
    assert_density(
        "drw1",
        walk,
        &[&[4.0], &[1.0, 1.5, 4.5]],
        -7.070981926010203,
    );
    let (field, ln_precision) = (&[1.0, 0.0, 2.0, -3.0], 3f64.ln());
    assert_density(
        "car.normal",
        field,
        TRIANGLE,
        ln_precision - 1.5 * (1.0 + 32.0 + 12.5),
    );
    assert_density(
        "car.normal",
        field,
        TWO_PAIRS,
        ln_precision - 1.5 * (1.0 + 25.0),
    );
    assert_density(
        "car.l1",
        field,
        TRIANGLE,
        2.0 * ln_precision - 3.0 * (1.0 + 8.0 + 2.5),
    );
}
