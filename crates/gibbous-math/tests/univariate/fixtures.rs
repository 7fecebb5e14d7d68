//! Parameters to test each distribution with. The match makes a new distribution list its own.

use gibbous_math::Univariate::{self, *};

type Parameters = &'static [&'static [f64]];

/// Legal parameters that between them reach each branch of the draws, then illegal ones.
pub(crate) fn legal_and_illegal(law: Univariate) -> (Parameters, Parameters) {
    match law {
        Normal => (&[&[1.5, 4.0]], &[&[0.0, 0.0], &[0.0, -1.0]]),
        LogNormal => (&[&[0.4, 9.0]], &[&[0.0, 0.0]]),
        StudentT => (&[&[1.0, 4.0, 12.0], &[0.0, 1.0, 0.15]], &[&[0.0, 1.0, 0.0]]),
        NoncentralT => (&[&[0.6, 4.0, 14.0]], &[&[0.0, -1.0, 3.0]]),
        Logistic => (&[&[-1.0, 2.0]], &[&[0.0, 0.0]]),
        Laplace => (&[&[1.0, 2.5]], &[&[0.0, 0.0]]),
        Exponential => (&[&[2.5]], &[&[0.0]]),
        Gamma => (
            &[&[3.5, 2.0], &[0.5, 3.0], &[0.08, 0.01], &[4e4, 200.0]],
            &[&[0.0, 1.0], &[1.0, 0.0]],
        ),
        GeneralizedGamma => (&[&[2.5, 1.5, 1.7]], &[&[1.0, 1.0, 0.0]]),
        Weibull => (&[&[1.8, 0.6]], &[&[0.0, 1.0]]),
        ChiSquared => (&[&[5.0]], &[&[0.0]]),
        F => (&[&[8.0, 40.0]], &[&[1.0, 0.0]]),
        NoncentralChiSquared => (&[&[4.0, 2.5], &[3.0, 0.0]], &[&[0.0, 2.0], &[1.0, -1.0]]),
        Pareto => (&[&[12.0, 2.0]], &[&[1.0, 0.0]]),
        Beta => (
            &[&[2.5, 4.0], &[0.08, 3.0], &[0.5, 1.5], &[3e3, 7e3]],
            &[&[0.0, 1.0]],
        ),
        Uniform => (&[&[-1.0, 3.0]], &[&[1.0, 1.0], &[2.0, 1.0]]),
        ScaledGamma => (&[&[2.0, 12.0]], &[&[0.0, 1.0]]),
        Flat => (&[&[]], &[&[1.0]]),
        Bernoulli => (&[&[0.3]], &[&[1.1], &[-0.1]]),
        Binomial => (
            &[&[0.3, 7.0], &[0.3, 20.0], &[0.7, 500.0], &[1e-16, 4e16]],
            &[&[0.5, 2.5], &[0.5, -1.0]],
        ),
        Poisson => (&[&[1.0], &[11.5], &[12.5], &[900.0]], &[&[-1.0]]),
        NegativeBinomial => (&[&[0.4, 3.5], &[0.02, 0.3]], &[&[0.0, 1.0], &[0.5, -1.0]]),
        BetaBinomial => (&[&[2.5, 4.0, 15.0]], &[&[1.0, 1.0, 0.5]]),
        Hypergeometric => (
            &[&[12.0, 15.0, 10.0, 1.8], &[90.0, 30.0, 70.0, 0.5]],
            &[&[3.0, 3.0, 7.0, 1.0], &[3.0, 3.0, 2.0, 0.0]],
        ),
        Pick => (&[&[0.3, 2.0, 5.0], &[0.3, 5.0, 2.0]], &[&[2.0, 0.0, 1.0]]),
        LogLikelihood => (&[&[-3.0]], &[&[]]),
    }
}

pub(crate) fn proper_cases() -> impl Iterator<Item = (Univariate, &'static [f64])> {
    let proper = Univariate::ALL.iter().filter(|law| law.is_proper());
    proper.flat_map(|&law| legal_and_illegal(law).0.iter().map(move |&p| (law, p)))
}

pub(crate) fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    actual == expected || (actual / expected - 1.0).abs() <= tolerance
}
