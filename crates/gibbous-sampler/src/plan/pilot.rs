//! A short trial of a scan, to estimate its spectral gap for each unit of its cost.

use std::ops::ControlFlow;

use gibbous_graph::Model;
use gibbous_scan::{Chain, Scan, sink_fn};

use super::PlannedStep;
use super::step::{cost_of, fresh_state, settle};
use crate::State;

pub(super) const WARMUP: u64 = 110;
pub(super) const DRAWS: usize = 120;
/// The chain that no run has.
pub(super) const INDEX: u32 = u32::MAX;
const LAGS: [usize; 3] = [1, 4, 16];
/// At most this many unknowns of each variable are followed.
const MOST_FOLLOWED: usize = 12;

/// What a trial saw.
pub(super) struct Trial {
    /// Operations in one iteration.
    pub(super) cost: f64,
    /// For each followed unknown, its variance and then half its mean squared change at each lag.
    moments: Vec<[f64; 4]>,
}

/// A few continuous unknowns of each variable.
fn followed(model: &Model) -> Vec<u32> {
    let mut by_variable = vec![Vec::new(); model.variables().len()];
    for (slot, unknown) in (0..).zip(model.unknowns()) {
        let prior = model.prior(slot);
        by_variable[prior.variable].extend(
            (prior.is_informative && !model.graph().facts(unknown.node).integer).then_some(slot),
        );
    }
    by_variable
        .iter()
        .flat_map(|slots| {
            slots
                .iter()
                .copied()
                .step_by(slots.len().div_ceil(MOST_FOLLOWED).max(1))
        })
        .collect()
}

impl Trial {
    pub(super) fn run(model: &Model, scan: &Scan<PlannedStep>, start: &[f64], seed: u64) -> Trial {
        let slots = followed(model);
        // Logs tame the tails of scales, whose rare large values would swamp the moments.
        let is_positive: Vec<_> = slots
            .iter()
            .map(|&slot| {
                model
                    .graph()
                    .facts(model.unknowns()[slot as usize].node)
                    .is_non_negative()
            })
            .collect();
        let mut traces = vec![Vec::with_capacity(DRAWS); slots.len()];
        let mut sink = sink_fn(|state: &mut State, at| {
            for ((trace, &slot), &is_positive) in traces
                .iter_mut()
                .zip(&slots)
                .zip(&is_positive)
                .filter(|_| !at.warming_up)
            {
                let x = state.values[slot as usize];
                trace.push(if is_positive { x.ln() } else { x });
            }
            Ok(ControlFlow::Continue(()))
        });
        let mut chain = Chain::new(fresh_state(scan, start.to_vec()), seed, INDEX, WARMUP);
        settle(scan, &mut chain);
        let cost = match chain.advance(scan, WARMUP + DRAWS as u64, &mut sink) {
            Ok(_) => cost_of(scan, &chain.state),
            Err(_) => f64::INFINITY,
        };
        Trial {
            cost,
            moments: traces.iter().map(|trace| moments(trace)).collect(),
        }
    }

    /// Iterations for one effective draw of the slowest unknown, or about 2 over the gap.
    ///
    /// A slow chain sees too little of the variance, so the most that any trial saw is used.
    pub(super) fn slowness(&self, all: &[&Trial]) -> f64 {
        let of_unknown = |(k, own): (usize, &[f64; 4])| {
            let variance = all
                .iter()
                .map(|trial| trial.moments[k][0])
                .fold(0.0, f64::max)
                .min(100.0 * own[0]);
            let at_lag = |(&lag, &change): (&usize, &f64)| {
                let correlation = 1.0 - change / variance;
                let stands_out = correlation > if lag == 1 { 0.0 } else { 0.4 };
                if stands_out {
                    lag as f64 * (1.0 + correlation) / (1.0 - correlation)
                } else {
                    1.0
                }
            };
            if own[0] > 0.0 {
                LAGS.iter().zip(&own[1..]).map(at_lag).fold(1.0, f64::max)
            } else {
                1e6
            }
        };
        self.moments
            .iter()
            .enumerate()
            .map(of_unknown)
            .fold(1.0, f64::max)
    }
}

fn moments(trace: &[f64]) -> [f64; 4] {
    let n = trace.len() as f64;
    let mean = trace.iter().sum::<f64>() / n;
    let change = |lag: usize| {
        trace
            .iter()
            .zip(trace.iter().skip(lag))
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
            / (2.0 * (n - lag as f64))
    };
    let [short, middle, long] = LAGS.map(change);
    let has_moved = short > 0.0;
    [
        if has_moved {
            trace.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / n
        } else {
            0.0
        },
        short,
        middle,
        long,
    ]
}
