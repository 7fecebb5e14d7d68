//! Names, illegal input, boundaries and extreme parameters.

use gibbous_math::Key;
use gibbous_math::Univariate::{self, *};

use crate::fixtures::{is_close, legal_and_illegal, proper_cases};

#[test]
fn names_and_aliases_resolve() {
    for &law in Univariate::ALL {
        assert_eq!(Univariate::from_name(law.name()), Some(law));
    }
    assert_eq!(Univariate::from_name("dbinom"), Some(Binomial));
    assert_eq!(Univariate::from_name("dmnorm"), None);
}

#[test]
fn illegal_parameters_are_refused() {
    let rng = &mut Key::new(3).stream();
    for &law in Univariate::ALL {
        let (legal, illegal) = legal_and_illegal(law);
        assert!(legal.iter().all(|p| law.check(p).is_ok()), "{law:?}");
        let mut illegal: Vec<Vec<f64>> = illegal.iter().map(|p| p.to_vec()).collect();
        for position in 0..legal[0].len() {
            for bad in [f64::NAN, f64::INFINITY] {
                let mut p = legal[0].to_vec();
                p[position] = bad;
                illegal.push(p);
            }
        }
        for p in &illegal {
            assert!(law.check(p).is_err(), "{law:?}{p:?}");
            let results = [
                law.ln_density(1.0, p),
                law.cdf(1.0, p),
                law.quantile(0.5, p),
                law.ln_mass_between(0.0, 3.0, p),
                law.draw_between(0.0, 3.0, p, rng),
            ];
            assert!(
                results.iter().all(|x| x.is_nan()),
                "{law:?}{p:?}: {results:?}"
            );
        }
    }
}

#[test]
fn messages_name_the_offending_value() {
    let cases = [
        (
            Normal.check(&[0.0, -1.0]),
            "the precision must be positive, but is -1",
        ),
        (
            Bernoulli.check(&[1e300]),
            "the probability must be from 0 to 1, but is 1e300",
        ),
        (
            Uniform.check(&[2.0, 1.0]),
            "the upper limit must be above the lower limit of 2, but is 1",
        ),
        (
            Binomial.check_value(5.0, &[0.5, 3.0]),
            "the value must be a whole number from 0 to 3, but is 5",
        ),
        (
            Gamma.check_value(-1e-9, &[1.0, 1.0]),
            "the value must be a finite number of at least 0, but is -1e-9",
        ),
        (
            Poisson.check_value(2.0, &[0.0]),
            "the value 2 has zero probability under dpois(0)",
        ),
    ];
    for (result, message) in cases {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

#[test]
fn densities_are_right_on_and_beyond_the_boundary() {
    let cases: &[(Univariate, f64, &[f64], f64)] = &[
        (Poisson, 0.0, &[0.0], 1.0),
        (Poisson, 1.5, &[2.0], 0.0),
        (Bernoulli, 1.0, &[1.0], 1.0),
        (Bernoulli, 0.0, &[1.0], 0.0),
        (Binomial, 0.0, &[0.0, 4.0], 1.0),
        (Binomial, 4.0, &[1.0, 4.0], 1.0),
        (Binomial, 0.0, &[0.3, 0.0], 1.0),
        (NegativeBinomial, 0.0, &[1.0, 3.0], 1.0),
        (NegativeBinomial, 0.0, &[0.5, 0.0], 1.0),
        (NegativeBinomial, 1.0, &[0.5, 0.0], 0.0),
        (Pick, 2.0, &[0.3, 2.0, 2.0], 1.0),
        (Pick, 3.0, &[0.3, 2.0, 4.0], 0.0),
        (Gamma, 0.0, &[1.0, 3.0], 3.0),
        (Gamma, 0.0, &[0.5, 3.0], f64::INFINITY),
        (Gamma, -1.0, &[2.0, 1.0], 0.0),
        (Weibull, 0.0, &[1.0, 3.0], 3.0),
        (LogNormal, 0.0, &[0.0, 1.0], 0.0),
        (F, 0.0, &[2.0, 3.0], 1.0),
        (ScaledGamma, 0.0, &[1.0, 2.0], 1.0),
        (NoncentralChiSquared, 0.0, &[2.0, 0.0], 0.5),
        (Beta, 0.0, &[1.0, 4.0], 4.0),
        (Beta, 1.0, &[2.0, 1.0], 2.0),
        (Pareto, 2.0, &[3.0, 2.0], 1.5),
        (Pareto, 1.0, &[2.0, 3.0], 0.0),
        (Flat, 1e9, &[], 1.0),
        (LogLikelihood, -4.0, &[1.0], std::f64::consts::E),
    ];
    for &(law, x, p, expected) in cases {
        let density = law.ln_density(x, p).exp();
        assert!(
            is_close(density, expected, 1e-14),
            "{law:?}{p:?} at {x}: {density}"
        );
        assert_eq!(
            law.check_value(x, p).is_ok(),
            expected > 0.0,
            "{law:?}{p:?} at {x}"
        );
    }
}

#[test]
fn the_uniform_formula_refuses_limits_out_of_order() {
    for p in [[1.0, 1.0], [2.0, 1.0]] {
        assert!(!(Uniform.formula(1.0, &p).unwrap() > f64::NEG_INFINITY));
    }
}

#[test]
fn intervals_without_mass_give_no_draw() {
    let cases: [(Univariate, &[f64], f64, f64); 7] = [
        (Normal, &[0.0, 1.0], 2.0, 1.0),
        (Normal, &[0.0, 1.0], 1.0, 1.0),
        (Gamma, &[1.0, 1.0], -2.0, 0.0),
        (Poisson, &[1.0], 1.2, 1.8),
        (Poisson, &[0.0], 1.0, f64::INFINITY),
        (Binomial, &[1.0, 5.0], 1.0, 4.0),
        (Pick, &[0.5, 1.0, 4.0], 2.0, 3.0),
    ];
    let rng = &mut Key::new(4).stream();
    for (law, p, low, high) in cases {
        assert_eq!(
            law.ln_mass_between(low, high, p),
            f64::NEG_INFINITY,
            "{law:?}{p:?}"
        );
        assert!(law.draw_between(low, high, p, rng).is_nan(), "{law:?}{p:?}");
    }
}

/// Samplers wander into absurd corners, which must neither hang nor panic.
#[test]
fn extreme_parameters_give_ordered_results() {
    let rng = &mut Key::new(5).stream();
    let mut failures = Vec::new();
    for (law, usual) in proper_cases() {
        for position in 0..usual.len() {
            for extreme in [0.0, 1e-300, 1e-12, 1.0, 1e9, 1e18, 1e300] {
                let mut p = usual.to_vec();
                p[position] = extreme;
                if law.check(&p).is_err() {
                    continue;
                }
                let quantiles = [1e-9, 0.4, 0.999].map(|prob| law.quantile(prob, &p));
                let cdfs = [-1e300, 1e-300, 1.0, 1e9, 1e300].map(|x| law.cdf(x, &p));
                let (draw, truncated) = (law.draw(&p, rng), law.draw_between(0.5, 3.0, &p, rng));
                let is_massless = law.ln_mass_between(0.5, 3.0, &p) == f64::NEG_INFINITY;
                if !(quantiles.is_sorted()
                    && cdfs.is_sorted_by(|a, b| *a <= b + 1e-9)
                    && draw.is_finite()
                    && (is_massless || (0.5..=3.0).contains(&truncated)))
                {
                    failures.push(format!(
                        "{law:?}{p:?}: {quantiles:?} {cdfs:?} {draw:e} {truncated}"
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
