//! Illegal parameters and impossible values.

use super::unknown::hidden_formula;
use super::*;

const IDENTITY: &[f64] = &[1.0, 0.0, 0.0, 1.0];
const INDEFINITE: &[f64] = &[1.0, 2.0, 2.0, 1.0];
const ORIGIN: &[f64] = &[0.0, 0.0];

#[track_caller]
fn assert_illegal(name: &str, p: Parameters, message: &str) {
    let error = named(name).check(p).unwrap_err().0;
    assert!(error.contains(message), "{error}");
    assert!(named(name).ln_density(&[1.0], p).is_nan());
}

#[track_caller]
fn assert_impossible(name: &str, x: &[f64], p: Parameters, message: &str) {
    let error = named(name).check_value(x, p).unwrap_err().0;
    assert!(error.contains(message), "{error}");
    assert_eq!(named(name).ln_density(x, p), f64::NEG_INFINITY);
}

#[test]
fn sizes_must_agree() {
    assert_illegal("dcat", &[], "dcat takes 1 parameter, not 0");
    assert_illegal("dcat", &[&[]], "the weights must not be empty");
    assert_illegal(
        "dmulti",
        &[CUTS, ORIGIN],
        "the size must be a single number",
    );
    assert_illegal(
        "dmnorm",
        &[MEAN, MEAN],
        "must be square, but has 3 elements",
    );
    assert_illegal(
        "dmnorm",
        &[MEAN, IDENTITY],
        "length 3, but the precision matrix is 2 by 2",
    );
    assert_illegal(
        "dnormmix",
        &[MEAN, &[1.0], &[1.0]],
        "have 3, 1 and 1 elements",
    );
    assert_impossible(
        "dmnorm",
        ORIGIN,
        &[MEAN, MATRIX],
        "length 3, but has length 2",
    );
}

#[test]
fn illegal_parameters_are_named() {
    let negative = "element 2 of the weights must not be negative, but is -0.5";
    assert_illegal("dcat", &[&[1.0, -0.5]], negative);
    assert_illegal("dcat", &[ORIGIN], "the weights must not all be 0");
    assert_illegal("dmulti", &[ORIGIN, &[1.0]], "the weights must not all be 0");
    assert_illegal("ddirch", &[ORIGIN], "the concentrations must not all be 0");
    assert_illegal(
        "dordered.logit",
        &[&[0.0], &[1.0, 1.0]],
        "element 2 of the cut points",
    );
    assert_illegal(
        "drw1",
        &[&[1.0], &[2.0, 1.0]],
        "must exceed the 2 before it, but is 1",
    );
    assert_illegal("dmnorm", &[ORIGIN, INDEFINITE], "must be positive definite");
    assert_illegal(
        "dmnorm.vcov",
        &[ORIGIN, &[2.0, 0.5, 0.4, 2.0]],
        "[2,1] is 0.5",
    );
    assert_illegal(
        "dmt",
        &[ORIGIN, &[1.0, 0.0, f64::NAN, 1.0], &[3.0]],
        "element [1,2]",
    );
    assert_illegal(
        "dwish",
        &[MATRIX, &[2.0]],
        "above 2 for a 3 by 3 matrix, but is 2",
    );
    assert_illegal("dsample", &[&[1.0, 0.0], &[2.0]], "at most 1");
    assert_illegal("dmstate", &[&[4.0], &[1.0], RATES], "from 1 to 3, but is 4");
    assert_illegal(
        "dmstate",
        &[&[1.0], &[1.0], IDENTITY],
        "row 1 of the rate matrix",
    );
    assert_illegal(
        "dmstate",
        &[&[1.0], &[1.0], &[1.0, 0.0, -1.0, 0.0]],
        "element [1,2]",
    );
}

#[test]
fn faults_in_a_map_name_the_area() {
    let cases: [(_, _, &[f64], _); 7] = [
        (
            [2.0, 1.0],
            [1.0, 1.0],
            &[1.0, 2.0],
            "sum to 3, but 2 neighbours are listed",
        ),
        (
            [2.0, 3.0],
            [1.0, 1.0],
            &[1.0, 1.0],
            "area 2 lists 3 as a neighbour",
        ),
        (
            [0.0, 1.0],
            [1.0, 1.0],
            &[1.0, 1.0],
            "area 1 lists 0 as a neighbour",
        ),
        ([2.0, 2.0], [1.0, 1.0], &[1.0, 1.0], "area 2 lists itself"),
        (
            [2.0, 2.0],
            [1.0, 1.0],
            &[2.0, 0.0],
            "area 1 lists area 2 as a neighbour twice",
        ),
        (
            [2.0, 3.0],
            [1.0, 1.0],
            &[1.0, 1.0, 0.0],
            "area 2 does not list area 1",
        ),
        (
            [2.0, 1.0],
            [1.0, 0.5],
            &[1.0, 1.0],
            "area 2 gives area 1 weight 0.5",
        ),
    ];
    for (neighbours, weights, counts, message) in cases {
        assert_illegal(
            "car.normal",
            &[&neighbours, &weights, counts, &[1.0]],
            message,
        );
    }
}

#[test]
fn impossible_values_are_explained() {
    let second_is_zero = &[1.0, 0.0];
    assert_impossible("dcat", &[0.0], &[second_is_zero], "from 1 to 2, but is 0");
    assert_impossible("dcat", &[1.5], &[second_is_zero], "from 1 to 2, but is 1.5");
    assert_impossible("dcat", &[2.0], &[second_is_zero], "whose weight is 0");
    assert_impossible(
        "dmulti",
        &[1.0, 1.0],
        &[&[1.0; 2], &[3.0]],
        "sum to 3, but sum to 2",
    );
    assert_impossible(
        "dmulti",
        &[1.0, 1.0],
        &[second_is_zero, &[2.0]],
        "element 2",
    );
    assert_impossible(
        "dsample",
        &[2.0, 0.0],
        &[&[1.0; 2], &[2.0]],
        "must be 0 or 1",
    );
    assert_impossible("ddirch", &[0.5, 0.499], &[&[1.0; 2]], "must sum to 1");
    assert_impossible("ddirch", &[0.5, 0.5], &[second_is_zero], "element 2");
    assert_impossible("ddirch", &[1.0, 0.0], &[&[2.0; 2]], "must be positive");
    assert_impossible(
        "dwish",
        INDEFINITE,
        &[IDENTITY, &[3.0]],
        "positive definite",
    );
    assert_impossible("drw1", MEAN, &[&[1.0], CUTS], "sum to 0, but sum to -0.5");
    assert_impossible("car.normal", &[1.0, -1.0, 0.0, 0.0], TRIANGLE, "element 2");
    assert_impossible(
        "dmstate",
        &[1.0],
        &[&[3.0], &[1.0], RATES],
        "cannot be reached",
    );
}

#[test]
fn formulas_enforce_conditions_beyond_the_domains() {
    let cases: [(&str, &[f64], Parameters); 12] = [
        ("dcat", &[1.0], &[ORIGIN]),
        ("dordered.logit", &[1.0], &[&[0.0], &[1.0, 3.0, 2.0]]),
        ("dordered.probit", &[1.0], &[&[0.0], &[1.0, 1.0]]),
        ("dmulti", &[1.0, 1.0], &[&[1.0; 2], &[3.0]]),
        ("ddirch", &[0.5, 0.5], &[ORIGIN]),
        ("dmnorm", ORIGIN, &[ORIGIN, INDEFINITE]),
        ("dmnorm", ORIGIN, &[ORIGIN, &[2.0, 0.5, 0.4, 2.0]]),
        ("dmnorm.vcov", ORIGIN, &[ORIGIN, INDEFINITE]),
        ("dwish", IDENTITY, &[IDENTITY, &[1.0]]),
        ("dwish", IDENTITY, &[INDEFINITE, &[3.0]]),
        ("dsample", &[1.0, 1.0], &[&[1.0; 2], &[1.0]]),
        ("drw1", ORIGIN, &[&[1.0], &[2.0, 1.0]]),
    ];
    for (name, x, p) in cases {
        for value in [named(name).formula(x, p), hidden_formula(named(name), x, p)] {
            assert!(
                !(value.unwrap() > f64::NEG_INFINITY),
                "{name} gave {value:?}"
            );
        }
    }
}
