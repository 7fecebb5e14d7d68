//! Densities, tails and quantiles.

use gibbous_math::Univariate;

use crate::fixtures::{is_close, proper_cases};

const INFINITY: f64 = f64::INFINITY;

struct Reference {
    line: &'static str,
    law: Univariate,
    p: Vec<f64>,
    x: f64,
    ln_density: f64,
    lower: f64,
    upper: f64,
}

fn references() -> impl Iterator<Item = Reference> {
    let numbers = |text: &str| -> Vec<f64> {
        text.split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect()
    };
    include_str!("reference.txt")
        .lines()
        .skip(1)
        .map(move |line| {
            let (name, rest) = line.split_once(' ').unwrap();
            let (p, values) = rest.split_once('|').unwrap();
            let [x, ln_density, lower, upper] = numbers(values).try_into().unwrap();
            Reference {
                line,
                law: Univariate::from_name(name).unwrap(),
                p: numbers(p),
                x,
                ln_density,
                lower,
                upper,
            }
        })
}

#[test]
fn every_proper_distribution_has_reference_values() {
    for (law, _) in proper_cases() {
        assert!(
            references().any(|reference| reference.law == law),
            "{law:?}"
        );
    }
}

#[test]
fn densities_and_tails_match_mpmath() {
    let mut failures = Vec::new();
    for Reference {
        line,
        law,
        p,
        x,
        ln_density,
        lower,
        upper,
    } in references()
    {
        let next = if law.is_discrete() { x + 1.0 } else { x };
        let comparisons = [
            ("density", law.ln_density(x, &p), ln_density),
            ("cdf", law.cdf(x, &p).ln(), lower.exp().ln()),
            ("lower", law.ln_mass_between(-INFINITY, x, &p), lower),
            ("upper", law.ln_mass_between(next, INFINITY, &p), upper),
        ];
        for (what, actual, expected) in comparisons {
            // An absolute error in a log is a relative error in the probability.
            let tolerance = 3e-9 + 1e-13 * expected.abs();
            if !(actual == expected || (actual - expected).abs() < tolerance) {
                failures.push(format!("{line}: {what} is {actual}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn quantiles_match_mpmath() {
    // Outside this range, rounding the probability moves the quantile.
    for reference in references().filter(|r| r.lower > -700.0 && r.upper > -12.0) {
        let Reference {
            line,
            law,
            p,
            x,
            lower,
            ..
        } = reference;
        let nudge = if law.is_discrete() { 1.0 - 1e-9 } else { 1.0 };
        let actual = law.quantile(lower.exp() * nudge, &p);
        assert!(
            is_close(actual, x, 1e-9) || (x == 0.0 && actual.abs() < 1e-15),
            "{line}: {actual}"
        );
    }
}

#[test]
fn quantiles_invert_the_cdf() {
    for (law, p) in proper_cases() {
        for prob in [1e-6, 0.025, 0.5, 0.6, 0.9999] {
            let x = law.quantile(prob, p);
            let cdf = law.cdf(x, p);
            if law.is_discrete() {
                assert!(
                    law.cdf(x - 1.0, p) < prob && prob <= cdf,
                    "{law:?}{p:?} at {prob}"
                );
                assert_eq!(law.quantile(cdf, p), x, "{law:?}{p:?} at {prob}");
            } else {
                assert!(is_close(cdf, prob, 1e-8), "{law:?}{p:?} at {prob}: {cdf}");
            }
        }
    }
}

#[test]
fn densities_add_up_to_the_mass_between() {
    for (law, p) in proper_cases() {
        let density = |x| law.ln_density(x, p).exp();
        let (low, high, total) = if law.is_discrete() {
            let (low, high) = (law.quantile(0.2, p), law.quantile(0.9, p));
            (
                low,
                high,
                (low as u32..=high as u32)
                    .map(|k| density(k.into()))
                    .sum::<f64>(),
            )
        } else {
            let (low, high) = (law.quantile(0.6, p), law.quantile(0.7, p));
            let step = (high - low) / 1000.0;
            let midpoints = (0..1000).map(|i| low + step * (f64::from(i) + 0.5));
            (low, high, step * midpoints.map(density).sum::<f64>())
        };
        let mass = law.ln_mass_between(low, high, p).exp();
        assert!(
            is_close(total, mass, 1e-5),
            "{law:?}{p:?}: {total} against {mass}"
        );
    }
}

#[test]
fn slivers_keep_their_precision() {
    for (law, p) in proper_cases().filter(|(law, _)| !law.is_discrete()) {
        let low = law.quantile(0.7, p);
        let high = low + 1e-13 * low.abs();
        let expected = law.ln_density(low, p) + (high - low).ln();
        assert!(
            (law.ln_mass_between(low, high, p) - expected).abs() < 1e-8,
            "{law:?}{p:?}"
        );
    }
}

#[test]
fn tail_formulas_agree_with_the_cdf() {
    use Univariate::*;
    let mut covered = Vec::new();
    for (law, p) in proper_cases() {
        let x = law.quantile(0.3, p);
        if let Some((lower, upper)) = law
            .tail_formula(x, p, false)
            .zip(law.tail_formula(x, p, true))
        {
            assert!(
                is_close(lower.exp(), 0.3, 1e-12) && is_close(upper.exp(), 0.7, 1e-12),
                "{law:?}"
            );
            covered.push(law);
        }
    }
    assert_eq!(
        covered,
        [
            Normal,
            LogNormal,
            Logistic,
            Exponential,
            Weibull,
            Pareto,
            Uniform
        ]
    );
}
