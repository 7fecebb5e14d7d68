//! Special functions against mpmath. The distributions' tests cover the incomplete ones.

use gibbous_math::special::*;

#[test]
fn values_match_mpmath() {
    let cases = [
        (digamma(1e-05), -100000.57719921567),
        (digamma(0.7), -1.2200235536979347),
        (digamma(11.9), 2.4339335368825377),
        (digamma(100000000.0), 18.420680738952367),
        (trigamma(1e-05), 10000000001.644909),
        (trigamma(0.7), 2.834049156694611),
        (trigamma(12.1), 0.08615364647098629),
        (ln_phi(-100000.0), -5000000012.431864),
        (ln_phi(-30.1), -457.32956441638225),
        (ln_phi(-3.0), -6.607726221510349),
        (ln_phi(9.0), -1.1285884059538405e-19),
        (phi(-20.0), 2.7536241186062337e-89),
        (probit(1e-300), -37.0470962993612),
        (probit(0.025), -1.9599639845400543),
        (probit(0.39), -0.27931903444745415),
        (probit(0.41), -0.22754497664114948),
        (probit(0.5000000001), 2.506628482030354e-10),
        (probit(0.999999999), 5.9978070196016375),
        (logit(1e-200), -460.51701859880916),
        (logit(0.5000000001), 4.000000330961484e-10),
        (ilogit(-700.0), 9.85967654375977e-305),
        (softplus(-50.0), 1.9287498479639178e-22),
        (softplus(800.0), 800.0),
        (ln_1m_exp(-1e-20), -46.051701859880914),
        (ln_1m_exp(-50.0), -1.9287498479639178e-22),
        (ln_rising(1000000000000000.0, 3.0), 103.61632918473205),
        (ln_rising(2.5, 1e-12), 7.031566406454884e-13),
        (ln_rising(3.0, 4.5), 6.841217056198787),
        (ln_rising(20.0, -5.0), -14.148663004460813),
        (ln_beta(1000000000000.0, 0.5), -13.243145615039449),
        (ln_beta(0.1, 0.2), 2.6809784793469147),
    ];
    for (actual, expected) in cases {
        assert!(
            (actual / expected - 1.0).abs() < 1e-13,
            "{actual} should be {expected}"
        );
    }
}

#[test]
fn limits_are_exact() {
    assert_eq!(
        [0.0, 0.5, 1.0].map(probit),
        [f64::NEG_INFINITY, 0.0, f64::INFINITY]
    );
    assert_eq!(
        [f64::NEG_INFINITY, f64::INFINITY].map(ln_phi),
        [f64::NEG_INFINITY, 0.0]
    );
    assert_eq!(ln_sum_exp(&[f64::NEG_INFINITY; 2]), f64::NEG_INFINITY);
    assert_eq!(ln_sum_exp(&[1000.0, f64::NEG_INFINITY]), 1000.0);
}

#[test]
fn invalid_arguments_give_nan() {
    let results = [
        probit(1.5),
        probit(-0.5),
        logit(1.5),
        ln_gamma(-0.5),
        softplus(f64::NAN),
        ln_sum_exp(&[0.0, f64::NAN]),
    ];
    assert!(results.iter().all(|x| x.is_nan()), "{results:?}");
}
