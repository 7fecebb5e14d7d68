//! Goodness of fit of plain and truncated draws.

use gibbous_math::fit::{chi_squared_p_value, ks_p_value};
use gibbous_math::{Key, Stream, Univariate};

use crate::fixtures::proper_cases;

/// With under 500 checks, correct code fails on fewer than one seed in a million.
const ALPHA: f64 = 1e-9;
const INFINITY: f64 = f64::INFINITY;

/// The fit of `draw` to `law` confined to the bounds.
fn p_value(
    law: Univariate,
    p: &[f64],
    (low, high): (f64, f64),
    size: usize,
    draw: impl Fn(&mut Stream) -> f64,
) -> f64 {
    let rng = &mut Key::new(1).with(law as u64).with(low.to_bits()).stream();
    let mut sample: Vec<f64> = (0..size).map(|_| draw(rng)).collect();
    assert!(
        sample.iter().all(|x| (low..=high).contains(x)),
        "{law:?}{p:?} left {low}..{high}"
    );
    let mass = law.ln_mass_between(low, high, p);
    if !law.is_discrete() {
        return ks_p_value(&mut sample, |x| {
            (law.ln_mass_between(low, x, p) - mass).exp()
        });
    }
    // The last cell is for everything beyond the largest draw.
    let first = low.max(0.0);
    let last = sample.iter().copied().fold(first, f64::max) + 1.0;
    let mut counts = vec![0.0; (last - first) as usize + 1];
    sample
        .iter()
        .for_each(|x| counts[(x - first) as usize] += 1.0);
    let cells = (first as u32..last as u32).map(|k| law.ln_density(k.into(), p));
    let beyond = law.ln_mass_between(last, high, p);
    let expected: Vec<f64> = cells
        .chain([beyond])
        .map(|cell| (cell - mass).exp())
        .collect();
    chi_squared_p_value(&counts, &expected)
}

/// Fewer draws where each needs many quadratures.
fn affordable(law: Univariate, size: usize) -> usize {
    if law == Univariate::NoncentralT {
        size / 20
    } else {
        size
    }
}

fn assert_truncated_fit(law: Univariate, p: &[f64], low: f64, high: f64, size: usize) {
    let draw = |rng: &mut Stream| law.draw_between(low, high, p, rng);
    let fit = p_value(law, p, (low, high), affordable(law, size), draw);
    assert!(fit > ALPHA, "{law:?}{p:?} T({low}, {high}): p = {fit:e}");
}

#[test]
fn plain_draws_fit() {
    for (law, p) in proper_cases() {
        let fit = p_value(
            law,
            p,
            (-INFINITY, INFINITY),
            affordable(law, 50_000),
            |rng| law.draw(p, rng),
        );
        assert!(fit > ALPHA, "{law:?}{p:?}: p = {fit:e}");
    }
}

#[test]
fn the_fit_notices_a_parameter_that_is_a_little_off() {
    for (law, p, wrong) in [
        (Univariate::Gamma, [3.5, 2.0], [3.6, 2.0]),
        (Univariate::Binomial, [0.3, 20.0], [0.31, 20.0]),
    ] {
        assert!(
            p_value(law, &p, (-INFINITY, INFINITY), 100_000, |rng| law
                .draw(&wrong, rng))
                < ALPHA
        );
    }
}

#[test]
fn truncated_draws_fit() {
    for (law, p) in proper_cases() {
        for (from, to) in [(0.1, 0.8), (0.6, 0.65), (0.0, 1e-6), (0.9999, 1.0)] {
            assert_truncated_fit(law, p, law.quantile(from, p), law.quantile(to, p), 3000);
        }
    }
}

#[test]
fn rejection_samplers_fit_closely() {
    use Univariate::{Beta, Gamma, Normal};
    for (law, p) in proper_cases().filter(|(law, _)| [Normal, Gamma, Beta].contains(law)) {
        for (from, to) in [(0.02, 0.99), (0.0, 0.2), (0.8, 1.0), (0.9, 0.99)] {
            assert_truncated_fit(law, p, law.quantile(from, p), law.quantile(to, p), 30_000);
        }
    }
}

#[test]
fn draws_fit_where_the_mass_underflows() {
    use Univariate::*;
    let cases: [(Univariate, &[f64], f64, f64); 12] = [
        (Normal, &[0.0, 1.0], 40.0, INFINITY),
        (Normal, &[0.0, 1.0], -50.01, -50.0),
        (Exponential, &[1.0], 800.0, INFINITY),
        (Gamma, &[2.0, 1.0], 900.0, INFINITY),
        (Gamma, &[500.0, 1.0], 0.0, 3.0),
        (Beta, &[2.0, 900.0], 0.7, 1.0),
        (Weibull, &[3.0, 1.0], 0.0, 1e-150),
        (StudentT, &[0.0, 1.0, 500.0], -INFINITY, -100.0),
        (Logistic, &[0.0, 1.0], 900.0, 901.0),
        (Poisson, &[1.0], 300.0, INFINITY),
        (Poisson, &[2000.0], 0.0, 200.0),
        (Binomial, &[0.1, 2000.0], 1000.0, INFINITY),
    ];
    for (law, p, low, high) in cases {
        assert_truncated_fit(law, p, low, high, 5000);
    }
}

#[test]
fn draws_that_underflow_stay_inside_the_support() {
    use Univariate::*;
    let cases: [(Univariate, &[f64]); 6] = [
        (Gamma, &[1e-3, 1e20]),
        (Beta, &[1e-3, 1e-3]),
        (LogNormal, &[0.0, 1e-6]),
        (StudentT, &[0.0, 1.0, 1e-3]),
        (Weibull, &[1e-3, 1.0]),
        (Pareto, &[1e20, 1.0]),
    ];
    let rng = &mut Key::new(2).stream();
    for (law, p) in cases {
        let (low, high) = law.support(p);
        for _ in 0..500 {
            for x in [law.draw(p, rng), law.draw_between(-1.0, 2.0, p, rng)] {
                assert!(
                    low.unwrap_or(-INFINITY) < x && x < high.unwrap_or(INFINITY),
                    "{law:?}: {x}"
                );
                assert!(law.ln_density(x, p).is_finite(), "{law:?}: {x:e}");
            }
        }
    }
}
