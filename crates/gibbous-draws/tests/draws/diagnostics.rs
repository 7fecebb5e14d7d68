use gibbous_draws::{Statistics, ess_bulk, ess_mean, ess_tail, mcse_mean, r_hat};

use crate::series;

const NAN: f64 = f64::NAN;

/// Mean, sd, 2.5% and 75% quantiles, MCSE, ESS of the mean, bulk and tail ESS, and R-hat.
fn figures(chains: &[Vec<f64>]) -> [f64; 9] {
    let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
    let Statistics {
        mean,
        sd,
        quantiles,
        ..
    } = Statistics::of(&chains);
    [
        mean,
        sd,
        quantiles[0],
        quantiles[3],
        mcse_mean(&chains),
        ess_mean(&chains),
        ess_bulk(&chains),
        ess_tail(&chains),
        r_hat(&chains),
    ]
}

#[track_caller]
fn assert_figures(chains: &[Vec<f64>], expected: [f64; 9]) {
    let found = figures(chains);
    let agree =
        |(a, b): (&f64, f64)| *a == b || (a / b - 1.0).abs() < 1e-10 || (a.is_nan() && b.is_nan());
    assert!(
        found.iter().zip(expected).all(agree),
        "found {found:?}, expected {expected:?}"
    );
}

fn mapped(mut chains: Vec<Vec<f64>>, map: impl Fn(usize, f64) -> f64) -> Vec<Vec<f64>> {
    for (index, chain) in chains.iter_mut().enumerate() {
        chain
            .iter_mut()
            .for_each(|value| *value = map(index, *value));
    }
    chains
}

/// The figures are those of ArviZ 0.23.4 and NumPy.
#[test]
#[rustfmt::skip]
fn figures_agree_with_arviz() {
    let mut with_infinity = series(2, 50, 0.3);
    with_infinity[1][7] = f64::INFINITY;
    assert_figures(&series(4, 200, 0.0), [
        0.006185388814565, 0.2880645468999, -0.4762430395234, 0.2650943694043, 0.009493448104182,
        920.728659313, 897.3046976293, 811.8685625318, 1.003904800816,
    ]);
    assert_figures(&series(3, 501, 0.98), [
        0.5204100645082, 1.124220782457, -1.553675467978, 1.274493512283, 0.187836223174,
        35.82156240906, 37.18797149606, 93.47841030439, 1.070681651164,
    ]);
    assert_figures(&series(2, 100, -0.8), [
        -0.0049131445125, 0.4670442052001, -0.9046165595836, 0.3567916788633, 0.02177117406681,
        460.2059991328, 460.2059991328, 134.5348291831, 1.010032552521,
    ]);
    assert_figures(&mapped(series(4, 151, 0.6), |_, x| (3.0 * x).floor()), [
        -0.476821192053, 1.051474126463, -2.0, 0.0, 0.08031826809905,
        171.3833037956, 170.7313044222, 208.7934662106, 1.005842413003,
    ]);
    assert_figures(&mapped(series(4, 100, 0.8), |_, x| f64::from(x > 0.3)), [
        0.25, 0.4335549847621, 0.0, 0.25, 0.04105857398127,
        111.5014831801, 111.5014831801, 111.5014831801, 1.029563014099,
    ]);
    assert_figures(&mapped(series(2, 200, 0.2), |chain, x| [1.0, 4.0][chain] * x), [
        0.00112385024557, 0.8723935293095, -1.876682387452, 0.3758611693294, 0.04879655504709,
        319.6292723344, 323.4330833954, 216.0616855301, 1.291210952798,
    ]);
    assert_figures(&series(1, 300, 0.5), [
        -0.01563740474876, 0.3182022653856, -0.586026897937, 0.233133219541, 0.03144355518204,
        102.4102076332, 100.2737170601, 118.3110432982, NAN,
    ]);
    assert_figures(&series(2, 5, 0.0), [
        -0.008268074400012, 0.2418549806211, -0.4046510235925, 0.1247533858008, 0.08997969741831,
        7.224719895936, 7.224719895936, 7.224719895936, 2.057383809564,
    ]);
    assert_figures(&with_infinity, [
        f64::INFINITY, NAN, -0.5034159711914, 0.1947482430404, NAN,
        NAN, 64.79887585083, 79.27841355814, 1.001128095109,
    ]);
}

#[test]
fn what_cannot_be_computed_is_nan() {
    assert_figures(&[], [NAN; 9]);
    assert_figures(&[vec![], vec![1.0]], [NAN; 9]);
    assert_figures(
        &[vec![1.0, 2.0, NAN, 4.0], vec![5.0, 1.0, 2.0, 0.0]],
        [NAN; 9],
    );
    assert_figures(
        &[vec![1.0, 2.0, 3.0]],
        [2.0, 1.0, 1.05, 2.5, NAN, NAN, NAN, NAN, NAN],
    );
}

#[test]
fn constant_and_stuck_chains_are_told_apart() {
    assert_figures(
        &[vec![0.1; 10], vec![0.1; 10]],
        [0.1, 0.0, 0.1, 0.1, 0.0, 20.0, 20.0, 20.0, NAN],
    );
    assert_eq!(r_hat(&[&[0.1; 10], &[0.3; 10]]), f64::INFINITY);
}

#[test]
fn extreme_scales_neither_overflow_nor_underflow() {
    for scale in [1e-200, 1e200] {
        let mut expected = figures(&series(2, 101, 0.5));
        expected[..5].iter_mut().for_each(|figure| *figure *= scale);
        let found = figures(&mapped(series(2, 101, 0.5), |_, x| x * scale));
        // Not R-hat: rounding decides whether the two draws beside the median tie when folded.
        assert!(
            (0..8).all(|i| (found[i] / expected[i] - 1.0).abs() < 1e-10),
            "{found:?}"
        );
    }
}
