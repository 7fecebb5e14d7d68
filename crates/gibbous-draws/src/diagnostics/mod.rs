//! Moments, quantiles and convergence diagnostics of one scalar.
//!
//! Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Bayesian Analysis 16, 667-718,
//! with ArviZ's conventions. Chains of unequal length are cut to the shortest. A diagnostic is
//! NaN if a draw is NaN, or with fewer than 4 draws per chain.

mod autocovariance;
mod halves;
mod ranks;
mod statistics;
mod sums;

pub(crate) use ranks::NormalScores;
pub use statistics::Statistics;
pub(crate) use statistics::Workspace;

/// The effective sample size of the rank-normalised draws.
pub fn ess_bulk(chains: &[&[f64]]) -> f64 {
    Statistics::of(chains).ess_bulk
}

/// The lesser of the effective sample sizes of the 5% and 95% quantiles.
pub fn ess_tail(chains: &[&[f64]]) -> f64 {
    Statistics::of(chains).ess_tail
}

/// The effective sample size of the mean.
pub fn ess_mean(chains: &[&[f64]]) -> f64 {
    Workspace::default().moments(&cut_to_shortest(chains)).ess
}

/// The Monte Carlo standard error of the mean.
pub fn mcse_mean(chains: &[&[f64]]) -> f64 {
    Workspace::default()
        .moments(&cut_to_shortest(chains))
        .mcse()
}

/// Rank-normalised split R-hat, the greater of bulk and folded. NaN for one chain or a constant.
pub fn r_hat(chains: &[&[f64]]) -> f64 {
    Statistics::of(chains).r_hat
}

fn cut_to_shortest<'a>(chains: &[&'a [f64]]) -> Vec<&'a [f64]> {
    let draws = chains.iter().map(|chain| chain.len()).min().unwrap_or(0);
    chains.iter().map(|chain| &chain[..draws]).collect()
}
