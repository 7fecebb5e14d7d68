//! All the figures for one scalar, from shared work.

use serde::Serialize;

use super::cut_to_shortest;
use super::halves::Halves;
use super::ranks::{NormalScores, Sorted};
use super::sums::sum_by;

/// Each half of a chain needs two draws to have a variance.
const MIN_DRAWS: usize = 4;

/// The summary of one scalar. What cannot be computed is NaN.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Statistics {
    pub mean: f64,
    pub sd: f64,
    /// At [`Statistics::PROBABILITIES`].
    pub quantiles: [f64; 5],
    pub mcse_mean: f64,
    pub ess_bulk: f64,
    pub ess_tail: f64,
    pub r_hat: f64,
}

impl Statistics {
    pub const PROBABILITIES: [f64; 5] = [0.025, 0.25, 0.5, 0.75, 0.975];

    const UNKNOWN: Self = Self {
        mean: f64::NAN,
        sd: f64::NAN,
        quantiles: [f64::NAN; 5],
        mcse_mean: f64::NAN,
        ess_bulk: f64::NAN,
        ess_tail: f64::NAN,
        r_hat: f64::NAN,
    };

    /// Summarises one slice per chain, cut to the shortest.
    pub fn of(chains: &[&[f64]]) -> Self {
        let chains = cut_to_shortest(chains);
        let scores = NormalScores::new(chains.len(), length(&chains));
        Workspace::default().statistics(&chains, &scores)
    }
}

pub(super) struct Moments {
    mean: f64,
    sd: f64,
    pub(super) ess: f64,
}

impl Moments {
    pub(super) fn mcse(&self) -> f64 {
        self.sd / self.ess.sqrt()
    }
}

/// Buffers that one thread reuses from column to column. All chains given have one length.
#[derive(Default)]
pub(crate) struct Workspace {
    sorted: Sorted,
    halves: Halves,
}

impl Workspace {
    /// An upper bound on a workspace's size: 24 bytes a draw, and the FFT of one half chain.
    pub(crate) fn bytes(chains: usize, draws: usize) -> usize {
        (24 * chains + 96) * draws
    }

    pub(crate) fn statistics(&mut self, chains: &[&[f64]], scores: &NormalScores) -> Statistics {
        if length(chains) == 0
            || chains
                .iter()
                .any(|chain| chain.iter().any(|value| value.is_nan()))
        {
            return Statistics::UNKNOWN;
        }
        let moments = self.moments(chains);
        self.sorted.load(chains);
        let described = Statistics {
            mean: moments.mean,
            sd: moments.sd,
            quantiles: Statistics::PROBABILITIES.map(|p| self.sorted.quantile(p)),
            mcse_mean: moments.mcse(),
            ..Statistics::UNKNOWN
        };
        if length(chains) < MIN_DRAWS {
            return described;
        }
        let Self { sorted, halves } = self;
        let [lower, upper] = [0.05, 0.95]
            .map(|p| sorted.tail_cut(p))
            .map(|cut| halves.load(chains, |value| f64::from(value <= cut)).ess());
        sorted.drop_middle_draws();
        let folded_r_hat = halves
            .rewrite(|values| sorted.write_folded_scores(scores, values))
            .r_hat();
        let bulk = halves.rewrite(|values| sorted.write_scores(scores, values));
        Statistics {
            // `max` passes over the NaN of distances that are all equal.
            r_hat: if chains.len() > 1 {
                bulk.r_hat().max(folded_r_hat)
            } else {
                f64::NAN
            },
            ess_bulk: bulk.ess(),
            ess_tail: lower.min(upper),
            ..described
        }
    }

    pub(super) fn moments(&mut self, chains: &[&[f64]]) -> Moments {
        let size = (chains.len() * length(chains)) as f64;
        let magnitude = sum_over(chains, |value| value.abs() * (0.5 / size));
        if size == 0.0 || !magnitude.is_finite() {
            return Moments {
                mean: sum_over(chains, |value| value) / size,
                sd: f64::NAN,
                ess: f64::NAN,
            };
        }
        // A power of two scales exactly, and keeps the squares of 1e200 and 1e-200 in range.
        let scale = 2f64.powi(-magnitude.log2().clamp(-1000.0, 1000.0) as i32);
        // Measured from a draw, a constant has an sd of exactly zero.
        let origin = chains[0][0] * scale;
        let mean = origin + sum_over(chains, |value| value * scale - origin) / size;
        let deviation = |value: f64| value * scale - mean;
        let variance = sum_over(chains, |value| deviation(value) * deviation(value)) / (size - 1.0);
        let ess = if length(chains) < MIN_DRAWS {
            f64::NAN
        } else {
            self.halves.load(chains, deviation).ess()
        };
        Moments {
            mean: mean / scale,
            sd: variance.sqrt() / scale,
            ess,
        }
    }
}

fn length(chains: &[&[f64]]) -> usize {
    chains.first().map_or(0, |chain| chain.len())
}

fn sum_over(chains: &[&[f64]], term: impl Fn(f64) -> f64 + Copy) -> f64 {
    chains.iter().map(|chain| sum_by(chain, term)).sum()
}
