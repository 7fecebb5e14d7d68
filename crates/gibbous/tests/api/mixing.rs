//! Bounds on mixing, against distances worked out by hand.

use gibbous::mixing::{self, Method, Mixing, Settings};
use gibbous::spectrum::Target;
use gibbous::{Data, Model, Options, Source};

const GAUSSIAN: &str = "a ~ dnorm(0, 1)  b ~ dnorm(a, 4)  y ~ dnorm(b, 0.1)";
const FINITE: &str = "a ~ dbern(0.5)  b ~ dbern(0.03 + 0.94 * a)  y ~ dbern(0.6 - 0.2 * b)";

fn data(text: &str) -> Data {
    Data::parse(&Source::new("data.R", text)).unwrap()
}

fn target(relations: &str) -> Target {
    let source = Source::new("model.bug", format!("model {{ {relations} }}"));
    Model::new(&source, data("y <- 0"), 1).unwrap().into()
}

fn options(scan: &str, inits: Option<&str>) -> Options {
    Options {
        seed: 1,
        scan: gibbous::scan::parse(scan).unwrap(),
        inits: Vec::from_iter(inits.map(data)),
        ..Options::default()
    }
}

/// A correct bound fails at one of a hundred points about once in a million seeds.
fn assert_lies_just_above(model: &str, start: &str, distance: impl Fn(i32) -> f64) {
    let settings = Settings {
        confidence: 1.0 - 1e-8,
        pairs: Some(4000),
        ..Settings::default()
    };
    let options = options("cycle(a, b)", Some(start));
    let answer = mixing::bound(&target(model), &options, &settings).unwrap();
    assert_eq!(answer.method, Method::LaggedCoupling);
    for point in &answer.curve[1..] {
        let exact = distance(point.iteration as i32);
        assert!(point.upper.unwrap() >= exact, "{point:?} against {exact}");
    }
    let needed = (1..).find(|&t| distance(t) <= 0.25).unwrap() as u64;
    assert!(needed > 5, "the start is too near to tell anything");
    assert!(
        (needed..=2 * needed).contains(&answer.upper.unwrap()),
        "{answer}"
    );
}

/// `b` is drawn last, given `a`, so the pair is as far from its target as `a` is.
#[test]
fn the_bound_lies_above_a_gaussian_chain_s_distance() {
    let (rate, variance): (f64, f64) = (16.0 / 20.5, 4.1 / 4.5);
    let density = |x: f64, variance: f64| {
        (-0.5 * x * x / variance).exp() / (std::f64::consts::TAU * variance).sqrt()
    };
    assert_lies_just_above(GAUSSIAN, "a <- 0; b <- 8", |t| {
        let mean = 6.4 * rate.powi(t - 1);
        let spread = variance * (1.0 - rate.powi(2 * t - 1));
        let gap = |x: f64| (density(x - mean, spread) - density(x, variance)).abs();
        (-1500..1500)
            .map(|k| 0.005 * gap(0.01 * f64::from(k)))
            .sum()
    });
}

/// The distance after `t` iterations of `cycle(a, b)` from this value of `b`.
fn finite_distance(b: usize, t: i32) -> f64 {
    let weights = [[0.97 * 0.4, 0.03 * 0.6], [0.03 * 0.4, 0.97 * 0.6]];
    let a_given = |b: usize| weights[1][b] / (weights[0][b] + weights[1][b]);
    let b_given = |a: usize| weights[a][1] / (weights[a][0] + weights[a][1]);
    let rate: f64 = (a_given(1) - a_given(0)) * (b_given(1) - b_given(0));
    let limit = weights[1][0] + weights[1][1];
    (a_given(b) - limit).abs() * rate.powi(t - 1)
}

#[test]
fn the_bound_lies_above_a_finite_chain_s_distance() {
    assert_lies_just_above(FINITE, "a <- 0; b <- 0", |t| finite_distance(0, t));
}

fn answer(model: &str, scan: &str, settings: &Settings) -> Mixing {
    mixing::bound(&target(model), &options(scan, None), settings).unwrap()
}

#[test]
fn a_finite_model_is_computed_unless_coupling_is_asked_for() {
    let exact = answer(FINITE, "cycle(a, b)", &Settings::default());
    let needed = (1..)
        .find(|&t| finite_distance(0, t) <= 0.25)
        .map(|t| t as u64);
    assert_eq!((exact.lower, exact.upper), (needed, needed));
    assert_eq!((exact.method, exact.confidence), (Method::Exact, 1.0));

    let settings = Settings {
        couple: true,
        ..Settings::default()
    };
    let coupled = answer(FINITE, "cycle(a, b)", &settings);
    assert_eq!(
        (coupled.method, coupled.lower),
        (Method::LaggedCoupling, None)
    );
}

#[test]
fn inexact_steps_are_coupled_and_what_is_added_is_said() {
    let sliced = answer(GAUSSIAN, "cycle(slice[a], b)", &Settings::default());
    assert_eq!(sliced.method, Method::LaggedCoupling);
    assert!(sliced.upper.is_some() && !sliced.to_string().contains("Metropolis"));

    let model = "a ~ dnorm(0, 1)  b ~ dnorm(a, 4)  y ~ dpois(exp(b))";
    let text = answer(model, "hmc[a, b]", &Settings::default()).to_string();
    assert!(text.contains("at most") && text.contains("after warm-up iteration 20"));
    assert!(text.contains("HMC update of `a`, `b` is followed by a random-walk Metropolis step"));
}

#[test]
fn modes_that_the_chain_cannot_cross_give_no_bound() {
    let model = "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a * b - 25, 1)";
    let settings = Settings {
        cap: Some(2000),
        ..Settings::default()
    };
    let answer = answer(model, "single-site", &settings);
    assert!(answer.upper.is_none() && answer.curve.is_empty());
    assert!(answer.to_string().contains("voids the bound"));
}

#[test]
fn starts_are_put_in_one_order_where_the_model_sorts() {
    let model = "for (k in 1:2) { raw[k] ~ dnorm(0, 0.01) }  m <- sort(raw)
        y ~ dnorm((m[1] + 9)^2 + (m[2] - 9)^2, 1)";
    let settings = Settings {
        start_after: Some(100),
        pairs: Some(50),
        ..Settings::default()
    };
    let answer = answer(model, "single-site", &settings);
    assert!(answer.upper.is_some(), "{answer}");
    assert!(answer.to_string().contains("The model sorts `raw`"));
}

#[test]
fn threads_change_nothing() {
    let run = |threads| {
        let options = Options {
            threads,
            ..options("cycle(slice[a], b)", None)
        };
        let answer = mixing::bound(&target(GAUSSIAN), &options, &Settings::default());
        serde_json::to_string(&answer.unwrap()).unwrap()
    };
    assert_eq!(run(1), run(3));
}
