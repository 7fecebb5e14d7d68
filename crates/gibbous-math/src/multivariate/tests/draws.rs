//! Draws against exact laws.

use super::*;
use crate::fit::{chi_squared_p_value, ks_p_value};
use crate::special::{ln_incomplete_beta, ln_incomplete_gamma, phi};
use crate::{Key, linalg};

/// The false-alarm rate of each of about 50 comparisons: never reseed to pass.
const ALPHA: f64 = 1e-7;
const DRAWS: usize = 20_000;

/// Also checks that each draw is possible.
fn draws(name: &str, p: Parameters) -> Vec<Vec<f64>> {
    let (distribution, rng) = (named(name), &mut Key::new(1).stream());
    let length = distribution
        .value_shape(&super::super::lengths(p))
        .unwrap()
        .iter()
        .product();
    let draw = |_| {
        let mut x = vec![f64::NAN; length];
        distribution.draw(p, rng, &mut x);
        assert!(
            distribution.ln_density(&x, p).is_finite(),
            "{name} drew {x:?}"
        );
        x
    };
    (0..DRAWS).map(draw).collect()
}

/// `uniform` maps a draw to a pivot that is uniform under the right law.
fn p_value(draws: &[Vec<f64>], uniform: impl Fn(&[f64]) -> f64) -> f64 {
    ks_p_value(
        &mut draws.iter().map(|x| uniform(x)).collect::<Vec<_>>(),
        |u| u,
    )
}

#[track_caller]
fn assert_uniform(draws: &[Vec<f64>], uniform: impl Fn(&[f64]) -> f64) {
    let p = p_value(draws, uniform);
    assert!(p > ALPHA, "p = {p:e}");
}

fn chi_squared_cdf(degrees: f64, x: f64) -> f64 {
    ln_incomplete_gamma(0.5 * degrees, 0.5 * x).lower.exp()
}

fn beta_cdf(a: f64, b: f64, x: f64) -> f64 {
    ln_incomplete_beta(a, b, x).lower.exp()
}

fn quadratic(matrix: &[f64], v: &[f64]) -> f64 {
    matrix
        .iter()
        .enumerate()
        .map(|(at, entry)| entry * v[at % v.len()] * v[at / v.len()])
        .sum()
}

fn centred(x: &[f64]) -> Vec<f64> {
    x.iter().zip(MEAN).map(|(x, mean)| x - mean).collect()
}

#[test]
fn discrete_draws_follow_their_densities() {
    let cases: [(&str, Parameters); 8] = [
        ("dcat", &[&[1.0, 0.0, 3.0, 4.0]]),
        ("dordered.logit", &[&[0.3], CUTS]),
        ("dordered.probit", &[&[0.3], CUTS]),
        ("dmstate", &[&[2.0], &[1.5], RATES]),
        ("dmulti", &[&[0.0, 1.0, 3.0, 4.0], &[4.0]]),
        ("dsample", &[&[1.0, 0.0, 8.0, 3.0, 0.5], &[2.0]]),
        ("dsample", &[&[1.0, 2.0], &[2.0]]),
        ("dsample", &[&[1.0, 2.0], &[0.0]]),
    ];
    for (name, p) in cases {
        // Every element is below 5, so each value is a number in that base.
        let draws = draws(name, p);
        let places: Vec<usize> = (0..draws[0].len()).map(|i| 5usize.pow(i as u32)).collect();
        let mut counts = vec![0.0; 5 * places[places.len() - 1]];
        for x in &draws {
            counts[x
                .iter()
                .zip(&places)
                .map(|(&x, place)| x as usize * place)
                .sum::<usize>()] += 1.0;
        }
        let probability = |code: usize| {
            let x: Vec<f64> = places
                .iter()
                .map(|place| (code / place % 5) as f64)
                .collect();
            named(name).ln_density(&x, p).exp()
        };
        let expected: Vec<f64> = (0..counts.len()).map(probability).collect();
        assert!(
            (expected.iter().sum::<f64>() - 1.0).abs() < 1e-12,
            "{name} is not normalised"
        );
        assert!(chi_squared_p_value(&counts, &expected) > ALPHA, "{name}");
    }
}

#[test]
fn mixture_draws_follow_the_mixed_cdf() {
    let draws = draws("dnormmix", &[&[0.0, 3.0], &[1.0, 4.0], &[1.0, 3.0]]);
    assert_uniform(&draws, |x| {
        0.25 * phi(x[0]) + 0.75 * phi(2.0 * (x[0] - 3.0))
    });
}

#[test]
fn dirichlet_margins_are_beta() {
    for [a, b, c] in [[1.5, 0.7, 4.0], [0.2, 0.3, 0.4]] {
        let draws = draws("ddirch", &[&[a, 0.0, b, c]]);
        assert_uniform(&draws, |x| beta_cdf(a, b + c, x[0]));
        assert_uniform(&draws, |x| beta_cdf(b, c, x[2] / (x[2] + x[3])));
    }
}

#[test]
fn tiny_concentrations_pick_a_corner_in_proportion() {
    let draws = draws("ddirch", &[&[1e-5, 3e-5]]);
    assert!(draws.iter().flatten().all(|&x| x > 0.0 && x < 1.0));
    let wins = [0, 1].map(|i| draws.iter().filter(|x| x[i] > 0.5).count() as f64);
    assert!(chi_squared_p_value(&wins, &[1.0, 3.0]) > ALPHA);
}

#[test]
fn normal_draws_have_the_right_covariance() {
    let inverse = linalg::inverse(MATRIX, 3).unwrap();
    for (name, precision, covariance) in [
        ("dmnorm", MATRIX, &inverse[..]),
        ("dmnorm.vcov", &inverse[..], MATRIX),
    ] {
        let draws = draws(name, &[MEAN, MATRIX]);
        let distance = |matrix, x: &[f64]| chi_squared_cdf(3.0, quadratic(matrix, &centred(x)));
        assert_uniform(&draws, |x| distance(precision, x));
        assert!(
            p_value(&draws, |x| distance(covariance, x)) < ALPHA,
            "missed an inversion"
        );
        for i in 0..3 {
            assert_uniform(&draws, |x| phi(centred(x)[i] / covariance[4 * i].sqrt()));
        }
    }
}

#[test]
fn student_distances_are_f_distributed() {
    assert_uniform(&draws("dmt", &[MEAN, MATRIX, &[4.5]]), |x| {
        let distance = quadratic(MATRIX, &centred(x));
        beta_cdf(1.5, 2.25, distance / (distance + 4.5))
    });
}

#[test]
fn wishart_projections_are_chi_squared() {
    let inverse = linalg::inverse(MATRIX, 3).unwrap();
    // At 2.05 degrees of freedom, many draws are singular to working precision.
    for degrees in [2.05, 6.0] {
        let draws = draws("dwish", &[MATRIX, &[degrees]]);
        for v in [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, -2.0, 0.5]] {
            let ratio = |x: &[f64]| quadratic(x, &v) / quadratic(&inverse, &v);
            assert_uniform(&draws, |x| chi_squared_cdf(degrees, ratio(x)));
        }
    }
}

#[test]
fn scaled_wishart_has_half_t_scales_and_a_uniform_correlation() {
    let draws = draws("dscaled.wishart", &[&[1.0, 3.0], &[2.0]]);
    for (at, scale) in [(0, 1.0), (3, 3.0)] {
        assert_uniform(&draws, |x| {
            let t_squared = linalg::inverse(x, 2).unwrap()[at] / (scale * scale);
            beta_cdf(0.5, 1.0, t_squared / (t_squared + 2.0))
        });
    }
    assert_uniform(&draws, |x| 0.5 + 0.5 * x[1] / (x[0] * x[3]).sqrt());
}

#[test]
fn random_walk_steps_scale_with_the_gaps() {
    let draws = draws("drw1", &[&[4.0], &[1.0, 1.25, 5.25]]);
    assert_uniform(&draws, |x| phi(4.0 * (x[1] - x[0])));
    assert_uniform(&draws, |x| phi(x[2] - x[1]));
}

#[test]
fn car_differences_have_the_effective_resistance_as_variance() {
    let draws = draws("car.normal", TRIANGLE);
    for (i, j, conductance) in [(0, 2, 1.4), (0, 3, 7.0 / 3.0), (2, 3, 7.0 / 6.0)] {
        assert_uniform(
            &draws,
            |x| phi((x[i] - x[j]) * f64::sqrt(3.0 * conductance)),
        );
    }
}

#[test]
fn fields_with_no_exact_draw_give_nan() {
    for (name, p) in [("car.normal", TWO_PAIRS), ("car.l1", TRIANGLE)] {
        let mut x = [0.0; 4];
        named(name).draw(p, &mut Key::new(1).stream(), &mut x);
        assert!(x.iter().all(|x| x.is_nan()));
    }
}
