//! Checks of the steps and of every figure that the example prints.

use std::f64::consts::PI;

use gibbous::scan::{Context, Key, Step};
use gibbous::{Model, Options};
use gibbous_math::fit::ks_p_value;
use gibbous_math::special::phi;

use crate::runs::{draw, estimate, median_return, return_times};
use crate::steps::{BAD, FULL, GOOD, Redraw, SAMPLERS, State, cycle, u_given_w, v_given_w};
use crate::theory::*;

const GAP: f64 = 0.152787;
/// A correct step fails one comparison in a million.
const ALPHA: f64 = 1e-6;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

/// The least p-value of three pivots and their sum, after an update of exact draws.
fn joint_p_value(update: impl Fn(&mut State, &mut Context)) -> f64 {
    let pivots = |replicate| {
        let context = &mut Context::new(Key::new(1).with(replicate), 0, false);
        let mut state = draw(&mut context.rng);
        update(&mut state, context);
        let [u, v, w] = state;
        let uniform = [
            (-u * (1.0 + w * w) / 2.0).exp(),
            phi(v - w),
            0.5 + w.atan() / PI,
        ];
        let normal = uniform.map(gibbous_math::special::probit);
        [
            uniform[0],
            uniform[1],
            uniform[2],
            phi(normal.iter().sum::<f64>() / 3.0_f64.sqrt()),
        ]
    };
    let all: Vec<[f64; 4]> = (0..20_000).map(pivots).collect();
    let p_value =
        |k: usize| ks_p_value(&mut all.iter().map(|row| row[k]).collect::<Vec<_>>(), |x| x);
    (0..4).map(p_value).fold(1.0, f64::min)
}

#[test]
fn every_step_keeps_the_posterior() {
    use Redraw::*;
    // What was integrated out is drawn back by the steps that follow.
    let steps: [&[Redraw]; 11] = [
        &[U],
        &[V],
        &[W],
        &[VAndW],
        &[UAndW],
        &[WGivenU, V],
        &[WGivenV, U],
        &[GoodU, VAndW],
        &[GoodW, U, V],
        &[BadV, UAndW],
        &[BadW, U, V],
    ];
    for steps in steps {
        let scan = cycle(steps);
        let p = joint_p_value(|state, context| scan.update(state, context).unwrap());
        assert!(p > ALPHA, "{steps:?}: p = {p:e}");
    }
    let forgets_u = joint_p_value(|state, context| WGivenV.update(state, context).unwrap());
    let never_rejects = joint_p_value(|[u, v, w], Context { rng, .. }| {
        *w = v_given_w(*v, rng);
        *u = u_given_w(*w, rng);
    });
    assert!(forgets_u < ALPHA && never_rejects < ALPHA);
}

/// The mean of `f` after one step from `w`, for an even `f`, by the trapezium rule in `ln|next|`.
fn after_a_step(w: f64, f: impl Fn(f64) -> f64) -> f64 {
    let points = (-400..400).map(|i| (f64::from(i) / 10.0).exp());
    points
        .map(|next| 0.2 * next * kernel(w, next) * f(next))
        .sum()
}

#[test]
fn the_good_blocking_moves_w_by_the_stated_kernel() {
    // The integral of `kernel` from w = 3.
    let cdf = |x: f64| 0.5 + 0.5 * x / (10.0 + x * x).sqrt();
    assert_near(after_a_step(3.0, |next| 2.0 * cdf(next) - 1.0), 0.5, 1e-9);
    for steps in [GOOD, &[Redraw::U, Redraw::WGivenU], &[Redraw::GoodW]] {
        let scan = cycle(steps);
        let next = |replicate| {
            let mut state = [1.0, 3.0, 3.0];
            let context = &mut Context::new(Key::new(2).with(replicate), 0, false);
            scan.update(&mut state, context).unwrap();
            state[2]
        };
        assert!(ks_p_value(&mut (0..20_000).map(next).collect::<Vec<_>>(), cdf) > ALPHA);
    }
}

#[test]
fn the_drift_and_minorisation_hold_and_are_tight() {
    let (q, level) = (contraction(), least_level());
    assert_near(q, 0.84721308, 5e-9);
    assert_near(level, 11.0901, 5e-5);
    assert_near(overlap(level), 0.0081, 5e-5);
    for w in [0.0, 0.5, 3.0, 1000.0_f64] {
        let mean = after_a_step(w, f64::sqrt);
        assert_near(mean, q * (1.0 + w * w).powf(0.25), 1e-9);
        assert!(mean <= q * w.sqrt() + q + 1e-9);
    }
    let ratios = (0..=100).flat_map(|i| {
        let w = (level * f64::from(i) / 100.0).powi(2);
        [0.0, 0.1, 1.0, 30.0, 1e4].map(|next| kernel(w, next) / kernel(0.0, next))
    });
    assert_near(ratios.fold(1.0, f64::min), overlap(level), 1e-12);
}

#[test]
fn rosenthals_bound_is_as_documented() {
    assert!(drift(least_level()).is_err());
    assert_eq!(best_level(), 16.2);
    let bound = drift(best_level()).unwrap();
    assert!(bound.rate() > 1.0 - GAP);
    assert_eq!(
        [0.0, 1000.0_f64].map(|w| bound.mixing_time(w.sqrt(), 0.01)),
        [Some(89_960), Some(89_998)]
    );
}

#[test]
fn the_discretised_gap_tends_to_the_closed_form() {
    assert_near(confined_gap(5.3, 0.1), 0.3322, 2e-4);
    assert_near(confined_gap(9.9, 0.1), 0.2088, 1e-4);
    let gaps = REACHES.map(|reach| confined_gap(reach, 0.5));
    for (index, expected) in [(0, 0.15495), (1, 0.15332), (3, 0.15292)] {
        assert_near(gaps[index], expected, 1e-5);
    }
    assert_near(extrapolate(gaps), GAP, 5e-7);
    assert_near(1.0 - contraction(), GAP, 5e-7);
}

/// The logarithm of a median of `runs` has a standard error of about `2.4 / sqrt(runs)`.
fn assert_medians(start: f64, expected: [f64; 2], runs: u32) {
    for (steps, expected) in [BAD, FULL].into_iter().zip(expected) {
        let median = median_return(steps, start, runs, 3).unwrap() as f64;
        assert_near(
            (median / expected).ln(),
            0.0,
            4.5 * 2.4 / f64::from(runs).sqrt(),
        );
    }
}

#[test]
fn return_times_are_those_of_the_table() {
    for (start, mean, median) in [(10.0, 5.17, 4), (100.0, 8.49, 7), (1000.0, 11.81, 11)] {
        let times = return_times(GOOD, start, 20_000, 20_000, 3).unwrap();
        // The sd is below 6, so this is over 4.5 standard errors.
        assert_near(times.iter().sum::<u64>() as f64 / 20_000.0, mean, 0.2);
        assert!(times[10_000].abs_diff(median) <= 1);
    }
    assert_medians(10.0, [22.0, 26.0], 20_000);
    assert_medians(100.0, [2090.0, 2080.0], 1500);
}

#[test]
#[ignore = "takes minutes"]
fn far_return_times_are_those_of_the_table() {
    assert_medians(1000.0, [2.2e5, 2.1e5], 1000);
}

#[test]
fn runs_tell_the_samplers_apart() {
    let mut signs = 0;
    for (name, steps, has_gap) in SAMPLERS {
        let found = estimate(steps, 25_000, 4).unwrap();
        if has_gap {
            // No finite run sees the whole tail, so it overstates the gap.
            assert!(
                (GAP..0.6).contains(&found.upper) && found.evidence.is_empty(),
                "{name}: {found}"
            );
        } else {
            assert!(found.gap < 0.05, "{name}: {found}");
            signs += found.evidence.len();
        }
    }
    assert!(signs >= 3, "{signs} signs in 5 runs");
}

#[test]
fn the_bugs_model_runs_under_each_scan() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/heavy-tails");
    let model = Model::read(
        format!("{folder}/model.bug"),
        &[format!("{folder}/data.R")],
        1,
    )
    .unwrap();
    let mut signs = 0;
    for (scan, collapse, has_gap) in [
        ("auto", None, true),
        ("cycle(u, [v, w])", None, true),
        ("cycle(u, [v, w], v, [u, w])", None, true),
        ("cycle(v, [u, w])", None, false),
        ("cycle(v, w)", Some("u"), false),
        ("cycle(u, v, w)", None, false),
    ] {
        let options = Options {
            scan: gibbous::scan::parse(scan).unwrap(),
            collapse: collapse.map_or(Vec::new(), |names| {
                gibbous::scan::parse_selectors(names).unwrap()
            }),
            draws: 25_000,
            seed: 5,
            ..Options::default()
        };
        let fit = gibbous::sample(&model, &options).unwrap();
        let found = gibbous_draws::estimate_gap(&fit.run().unwrap()).unwrap();
        if has_gap {
            let w = fit.draws("w").unwrap().concat();
            let mut sparse: Vec<f64> = w.into_iter().step_by(25).collect();
            assert!(
                ks_p_value(&mut sparse, |w| 0.5 + w.atan() / PI) > ALPHA,
                "{scan}"
            );
            assert!(
                found.gap > 0.1 && found.evidence.is_empty(),
                "{scan}: {found}"
            );
        } else {
            assert!(found.gap < 0.05, "{scan}: {found}");
            signs += found.evidence.len();
        }
    }
    assert!(signs >= 2, "{signs} signs in 3 runs");
}

#[test]
fn a_suggested_block_is_accepted_and_cures_the_chain() {
    // `shift` is a copy of `w`, `twice` is derived and `fresh` has no data below it: all are slow.
    let text = "model {
        y ~ dnorm(w, u); w ~ dnorm(v[2], 100); u ~ dgamma(20, 20); v[2] ~ dnorm(0, 1)
        v[1] <- -v[2]; shift <- w; twice <- 2 * w; fresh ~ dnorm(w, 100)
    }";
    let data = gibbous::Data::parse(&gibbous::Source::new("data.R", "y <- 0")).unwrap();
    let model = Model::new(&gibbous::Source::new("model.bug", text), data, 1).unwrap();
    let verdict = |scan: &str| {
        let options = Options {
            scan: gibbous::scan::parse(scan).unwrap(),
            monitor: gibbous::scan::parse_selectors("deviance, shift, twice, fresh, u, v, w")
                .unwrap(),
            seed: 6,
            ..Options::default()
        };
        gibbous::sample(&model, &options)
            .unwrap()
            .summary()
            .unwrap()
            .verdict
    };
    let slowest = verdict("single-site").gap.unwrap().slowest.unwrap();
    assert!(["[w, v[2]]", "[v[2], w]"].contains(&slowest.block.unwrap().as_str()));
    assert!(verdict(&slowest.scan.unwrap()).trusted);
}
