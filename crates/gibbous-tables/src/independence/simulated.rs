//! P-values by simulation.

use std::convert::Infallible;

use gibbous_draws::mcse_mean;
use gibbous_scan::run_in_parallel;

use super::statistics::Statistics;
use super::{Estimate, Tails};
use crate::Route;
use crate::sampler::{Sampler, Source};

/// The default number of draws, and the least to which slow draws reduce it.
const DEFAULT_DRAWS: (u64, u64) = (100_000, 1_000);
/// The cells or moves that the default number of draws may take.
const DEFAULT_WORK: f64 = 3e8;
const CHAINS: u64 = 4;
/// Independent draws are split into this many sequences at most, for threads to share.
const SEQUENCES: u64 = 64;
/// A chain's draws are averaged in blocks, so that memory does not grow with their number.
const BLOCKS: u64 = 4096;

/// Sums over a block of draws: of the three tails, then of Pearson's statistic and its square.
type Block = [f64; 5];

/// `rare` is meaningful only if `with_weights`.
pub(super) fn simulate(
    sampler: &Sampler,
    statistics: &Statistics,
    draws: Option<u64>,
    with_weights: bool,
    threads: usize,
) -> Tails {
    let size = sampler.moves.fibre.size() as f64;
    let work = match &sampler.source {
        Source::Direct(direct) => size * direct.attempts(),
        Source::Chain { steps, .. } => size + *steps as f64,
    };
    let affordable =
        ((DEFAULT_WORK / work) as u64 / 1000 * 1000).clamp(DEFAULT_DRAWS.1, DEFAULT_DRAWS.0);
    let draws = draws.unwrap_or(affordable).max(1);
    let route = sampler.route();
    let (sequences, block_length) = match route {
        Route::Chain { .. } => (CHAINS.min(draws), draws.div_ceil(CHAINS * BLOCKS)),
        _ => (SEQUENCES.min(draws.div_ceil(256)), draws),
    };
    let blocks = run_in_parallel(0..sequences, threads, |sequence| {
        let length = draws / sequences + u64::from(sequence < draws % sequences);
        // The chains share a start, which is the observed table unless a pilot has run.
        let warmup = length / 4 + 8;
        let mut blocks = vec![Block::default(); length.div_ceil(block_length) as usize];
        let (mut pearson, mut weights, mut block, mut filled) = (Vec::new(), Vec::new(), 0, 0);
        let Ok(()) =
            sampler.for_each_batch(sequence as u32, warmup..warmup + length, |batch, tables| {
                statistics.sum(batch, &mut pearson, Statistics::pearson_term);
                if with_weights {
                    statistics.sum(batch, &mut weights, Statistics::weight_term);
                }
                for (lane, &pearson) in pearson[..tables].iter().enumerate() {
                    let rare = weights
                        .get(lane)
                        .is_some_and(|&weight| statistics.is_as_rare(weight));
                    let [far, near, rare] = [
                        statistics.is_as_far(pearson),
                        statistics.is_as_near(pearson),
                        rare,
                    ]
                    .map(f64::from);
                    let terms = [far, near, rare, pearson, pearson * pearson];
                    blocks[block] = std::array::from_fn(|k| blocks[block][k] + terms[k]);
                    filled += 1;
                    if filled == block_length {
                        (block, filled) = (block + 1, 0);
                    }
                }
                Ok::<_, Infallible>(())
            });
        blocks
    });
    Tally {
        blocks,
        block_length,
        draws,
        sequences,
        route,
    }
    .tails()
}

struct Tally {
    /// For each sequence.
    blocks: Vec<Vec<Block>>,
    block_length: u64,
    draws: u64,
    sequences: u64,
    route: Route,
}

impl Tally {
    fn tails(&self) -> Tails {
        let draws = self.draws as f64;
        let is_chain = self.route != Route::Direct;
        let effective = is_chain.then(|| {
            let variance = self.sum(4) / draws - (self.sum(3) / draws).powi(2);
            // A chain that never moved gives NaN or noise, and counts as one draw.
            let moved = variance > 1e-12 * self.sum(4) / draws;
            let ratio = variance / self.autocorrelated_error(3).powi(2);
            if moved && ratio > 1.0 {
                ratio.min(draws)
            } else {
                1.0
            }
        });
        let [far, near, rare] = [0, 1, 2].map(|tail| {
            let hits = self.sum(tail);
            // One more hit and one more miss keep the error above 0 when all draws agree.
            let share = (hits + 1.0) / (draws + 2.0);
            let mut mcse = (share * (1.0 - share) / draws).sqrt();
            if let Some(effective) = effective {
                // A tail that the chain seldom or never entered says nothing of its own error.
                mcse = mcse
                    .max(self.autocorrelated_error(tail))
                    .max(effective.recip())
                    .min(0.5);
            }
            Estimate {
                // Counting the observed table keeps the p-value valid, and above 0.
                p_value: (hits + 1.0) / (draws + 1.0),
                mcse,
                route: self.route,
                tables: self.draws,
                effective_tables: effective,
            }
        });
        Tails { far, near, rare }
    }

    fn sum(&self, k: usize) -> f64 {
        self.blocks.iter().flatten().map(|block| block[k]).sum()
    }

    /// The standard error of a mean, from the whole blocks. NaN if they are too few.
    fn autocorrelated_error(&self, k: usize) -> f64 {
        let whole = (self.draws / self.sequences / self.block_length) as usize;
        let means = |blocks: &Vec<Block>| -> Vec<f64> {
            blocks[..whole]
                .iter()
                .map(|block| block[k] / self.block_length as f64)
                .collect()
        };
        let chains: Vec<_> = self.blocks.iter().map(means).collect();
        mcse_mean(&chains.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }
}
