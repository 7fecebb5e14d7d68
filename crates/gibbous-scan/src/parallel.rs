//! Spreads chains over threads.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Runs `work` so that whatever it does in parallel uses `threads` threads, or one per core if
/// that is 0.
pub fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// Calls `job` on each of `chains`, on `threads` threads as in [`with_threads`], and returns the
/// results in the same order.
pub fn run_in_parallel<C: Send, R: Send>(
    chains: impl IntoIterator<Item = C>,
    threads: usize,
    job: impl Fn(C) -> R + Sync,
) -> Vec<R> {
    let chains: Vec<C> = chains.into_iter().collect();
    // Jobs are few and long, so none should queue behind another in a batch.
    with_threads(threads, || {
        chains.into_par_iter().with_max_len(1).map(&job).collect()
    })
}
