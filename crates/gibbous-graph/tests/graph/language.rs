//! The JAGS language, with the limits of JAGS lifted.

use gibbous_graph::{Element, Model};

use crate::{compile, try_compile};

/// The elements of `x` when every unknown is 2.
fn x_of(model: &Model) -> Vec<f64> {
    let values = model
        .graph()
        .evaluate_all(&vec![2.0; model.unknowns().len()]);
    let x = &model.variables()[model.find_variable("x").unwrap()];
    let number = |element| match x.element(element) {
        Element::Number(number) => number,
        Element::Node(node) => values[node.index()],
        Element::Undefined => f64::NAN,
    };
    (0..x.size()).map(number).collect()
}

fn assert_values(cases: &[(&str, &[f64])]) {
    for &(relations, wanted) in cases {
        let model = compile(
            relations,
            "v <- c(5, 3, 4); M <- structure(1:6, .Dim = 2:3)",
        );
        assert_eq!(x_of(&model), wanted, "{relations}");
    }
}

#[test]
fn relations_loops_and_indices() {
    assert_values(&[
        ("x <- a + 1 a <- b * 2 b <- 3", &[7.0]),
        (
            "x <- c(-2^2, 2^-1, 0 * log(0), round(-2.5))",
            &[-4.0, 0.5, 0.0, -2.0],
        ),
        ("x <- 1:3 - 1", &[0.0, 1.0, 2.0]),
        ("x <- 1 for (i in 2:1) { x <- nothing[i] }", &[1.0]),
        ("for (i in c(2, 1)) { x[i] <- v[i] }", &[5.0, 3.0]),
        (
            "x[3] <- 1 for (i in 1:2) { x[i] <- 2 * x[i + 1] }",
            &[4.0, 2.0, 1.0],
        ),
        ("x <- v[c(3, 3, 1)]", &[4.0, 4.0, 5.0]),
        ("x <- M %*% v", &[34.0, 46.0]),
        ("log(x) <- 0", &[1.0]),
        ("k ~ dcat(c(1, 1)) x <- M[k, ]", &[2.0, 4.0, 6.0]),
        ("k ~ dcat(c(1, 1)) x <- M[k, k + 1] + v[M[1, k]]", &[10.0]),
        (
            "a ~ dnorm(0, 1) x <- c(sort(c(3, a, 1)), ifelse(a > 1, a, 0))",
            &[1.0, 2.0, 3.0, 2.0],
        ),
    ]);
}

#[test]
fn what_jags_refuses_without_need_is_accepted() {
    assert_values(&[
        ("n <- 2 for (i in 1:n) { x[i] <- i }", &[1.0, 2.0]),
        ("x <- 1:(4 / 2)", &[1.0, 2.0]),
        ("x ~ dbin(0.5, 6 / 2)", &[2.0]),
        ("x <- exp(0 * v)", &[1.0; 3]),
        ("x <- length(v + 1)", &[3.0]),
        ("x <- v[1:2] %*% t(v[1:2])", &[25.0, 15.0, 15.0, 9.0]),
        (
            "x <- c(!0, +2, 7 %% 4, 1 & 0, 1 | 0)",
            &[1.0, 2.0, 3.0, 0.0, 1.0],
        ),
        ("x <- sort(v)[1]", &[3.0]),
        (
            "x <- c(ranked(v, 2), rank(v, 1), inprod2(v, v))",
            &[4.0, 3.0, 50.0],
        ),
    ]);
}

#[test]
fn tiny_constants_are_not_confused() {
    let x = x_of(&compile("x <- c(log(1e-20), log(1e-30))", ""));
    assert!((x[1] / x[0] - 1.5).abs() < 1e-14);
}

#[test]
fn a_data_block_makes_data() {
    let model = try_compile("data { x <- 2 * h } model { x ~ dnorm(0, 1) }", "h <- 4").unwrap();
    assert_eq!(x_of(&model), [8.0]);
    assert!(model.factor(0).is_observed);
}

#[test]
fn only_missing_elements_are_unknown() {
    let model = compile(
        "x[1:2] ~ dmnorm(c(0, 0), P)",
        "x <- c(7, NA); P <- structure(c(1, 0, 0, 1), .Dim = c(2, 2))",
    );
    assert_eq!(x_of(&model), [7.0, 2.0]);
    assert_eq!(model.unknowns().len(), 1);
}

#[test]
fn censored_nodes_are_informative_and_predictions_are_not() {
    let model = compile(
        "a ~ dnorm(0, 1) fresh ~ dnorm(a, 1) T(0, ) censored ~ dnorm(a, 1) C(0, )",
        "",
    );
    let names: Vec<_> = model
        .informative_factors()
        .map(|index| model.factor_name(index))
        .collect();
    assert_eq!(names, ["a", "censored"]);
}
