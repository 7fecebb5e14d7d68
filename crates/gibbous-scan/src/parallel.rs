//! Spreads chains over threads.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Calls `job` on each of `chains`, and returns the results in the same order.
///
/// The jobs share a pool of `threads` threads, or of one per core if that is 0.
/// They run on the calling thread if `threads` is 1, or if no pool can be started.
pub fn run_in_parallel<C: Send, R: Send>(
    chains: impl IntoIterator<Item = C>,
    threads: usize,
    job: impl Fn(C) -> R + Sync,
) -> Vec<R> {
    if threads != 1
        && let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads).build()
    {
        let chains: Vec<C> = chains.into_iter().collect();
        // Jobs are few and long, so none should queue behind another in a batch.
        return pool.install(|| chains.into_par_iter().with_max_len(1).map(&job).collect());
    }
    chains.into_iter().map(job).collect()
}
