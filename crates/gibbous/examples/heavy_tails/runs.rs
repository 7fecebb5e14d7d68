//! What the samplers do when they are run.

use std::error::Error;
use std::f64::consts::PI;
use std::ops::ControlFlow;

use gibbous::gap::{self, Estimate, Series, Settings};
use gibbous::scan::{
    Chain, Outcome, Purpose, Step, StepError, Stream, chain_key, run_in_parallel, sink_fn,
};

use crate::steps::{NAMES, Redraw, State, cycle, u_given_w, v_given_w};

/// An exact draw: `w` is standard Cauchy, and `u` and `v` are independent given it.
pub(crate) fn draw(rng: &mut Stream) -> State {
    let w = (PI * (rng.uniform() - 0.5)).tan();
    [u_given_w(w, rng), v_given_w(w, rng), w]
}

/// From four chains, which need no warm-up since they start from exact draws.
pub(crate) fn estimate(
    steps: &[Redraw],
    draws: u64,
    seed: u64,
) -> Result<Estimate, Box<dyn Error>> {
    let scan = cycle(steps);
    // What a sampler does not update stays constant in each chain, and is no part of it.
    let updated = scan.footprint().writes;
    let column =
        |&coordinate: &u32| Series::sampled(NAMES[coordinate as usize], vec![Vec::new(); 4]);
    let mut columns: Vec<Series> = updated.iter().map(column).collect();
    let mut record = sink_fn(|state: &mut State, at| {
        for (column, &coordinate) in columns.iter_mut().zip(&updated) {
            column.chains[at.chain as usize].push(state[coordinate as usize]);
        }
        Ok(ControlFlow::Continue(()))
    });
    for index in 0..4 {
        let start = draw(&mut chain_key(seed, index, Purpose::Start).stream());
        Chain::new(start, seed, index, 0).advance(&scan, draws, &mut record)?;
    }
    Ok(gap::estimate(&columns, &Settings::default())?)
}

/// The iterations from `w = start` to `|w| <= 1`, in order, for the quickest `wanted` of `runs`
/// chains. The others are stopped, since without a gap a few take almost for ever.
pub(crate) fn return_times(
    steps: &[Redraw],
    start: f64,
    runs: u32,
    wanted: usize,
    seed: u64,
) -> Result<Vec<u64>, StepError> {
    let scan = cycle(steps);
    // Each cycle redraws `u` and `v` before it reads them.
    let chain = |index| Chain::new([1.0, start, start], seed, index, 0);
    let mut away: Vec<Chain<State>> = (0..runs).map(chain).collect();
    let mut times = Vec::new();
    while times.len() < wanted {
        let advance = |mut chain: Chain<State>| {
            let mut watch = sink_fn(|&mut [_, _, w]: &mut State, _| {
                Ok(if w.abs() <= 1.0 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            });
            let outcome = chain.advance(&scan, 1 + chain.iteration() / 8, &mut watch)?;
            Ok::<_, StepError>((outcome, chain))
        };
        for result in run_in_parallel(std::mem::take(&mut away), 0, advance) {
            match result? {
                (Outcome::Cancelled, chain) => times.push(chain.iteration()),
                (Outcome::Finished, chain) => away.push(chain),
            }
        }
    }
    times.sort_unstable();
    times.truncate(wanted);
    Ok(times)
}

pub(crate) fn median_return(
    steps: &[Redraw],
    start: f64,
    runs: u32,
    seed: u64,
) -> Result<u64, StepError> {
    let middle = runs as usize / 2;
    Ok(return_times(steps, start, runs, middle + 1, seed)?[middle])
}
