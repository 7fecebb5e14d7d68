//! Comparing the posteriors of two runs.

use std::ops::ControlFlow;

use gibbous_sampler::{Plan, State};
use gibbous_scan::sink_fn;

use crate::setup::{monitor, warmed_up};

const BATCHES: usize = 30;
/// Student's t on 29 degrees of freedom passes this once in ten million times.
const LIMIT: f64 = 7.1;

/// A trace for each of the named scalars, after warm-up.
pub(crate) fn traces(plan: &Plan, names: &str, draws: u64) -> Vec<Vec<f64>> {
    let (monitor, mut traces) = (
        monitor(plan, names),
        vec![Vec::new(); names.split(", ").count()],
    );
    let mut sink = sink_fn(|state: &mut State, at| {
        for (trace, &x) in traces.iter_mut().zip(monitor.row(state, at.output_key())) {
            trace.push(x);
        }
        Ok(ControlFlow::Continue(()))
    });
    warmed_up(plan, 0)
        .advance(plan.scan(), draws, &mut sink)
        .unwrap();
    traces
}

/// The share of a trace below a point, and its variance by batch means.
fn share_below(trace: &[f64], point: f64) -> (f64, f64) {
    let share =
        |batch: &[f64]| batch.iter().filter(|&&x| x < point).count() as f64 / batch.len() as f64;
    let shares: Vec<_> = trace
        .chunks_exact(trace.len() / BATCHES)
        .map(share)
        .collect();
    let count = shares.len() as f64;
    let mean = shares.iter().sum::<f64>() / count;
    let squares: f64 = shares.iter().map(|share| (share - mean).powi(2)).sum();
    (mean, squares / (count - 1.0) / count)
}

/// Compares each quantity at three quantiles, with a false alarm in ten million for each.
pub(crate) fn agree(reference: &[Vec<f64>], other: &[Vec<f64>]) -> bool {
    reference.iter().zip(other).all(|(reference, other)| {
        let mut sorted = reference.clone();
        sorted.sort_by(f64::total_cmp);
        [1, 3, 5].into_iter().all(|sixths| {
            let point = sorted[sorted.len() * sixths / 6];
            let [(a, a_variance), (b, b_variance)] =
                [reference, other].map(|trace| share_below(trace, point));
            // Without the cap, a chain that sticks would excuse itself by its wide error.
            (a - b).abs() <= (LIMIT * (a_variance + b_variance).sqrt()).min(0.25)
        })
    })
}
