//! Watching and stopping a run from another thread.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// On a cache line of its own, since each chain writes one at every iteration.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Counter(AtomicU64);

#[derive(Debug)]
struct Lengths {
    warmup: u64,
    total: u64,
    done: Vec<Counter>,
}

/// How far the chains of one run have come.
#[derive(Debug, Default)]
pub struct Progress {
    lengths: OnceLock<Lengths>,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// The iterations of warm-up and in all, per chain. `None` until sampling starts.
    pub fn lengths(&self) -> Option<(u64, u64)> {
        self.lengths
            .get()
            .map(|lengths| (lengths.warmup, lengths.total))
    }

    /// The iterations that each chain has finished.
    pub fn iterations(&self) -> impl Iterator<Item = u64> {
        self.lengths
            .get()
            .into_iter()
            .flat_map(|lengths| &lengths.done)
            .map(|done| done.0.load(Relaxed))
    }

    /// Stops every chain after its present iteration. The draws so far are kept.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(crate) fn begin(&self, chains: u32, warmup: u64, total: u64) {
        self.lengths.get_or_init(|| Lengths {
            warmup,
            total,
            done: (0..chains).map(|_| Counter::default()).collect(),
        });
    }

    /// Returns whether the chain should go on.
    #[inline]
    pub(crate) fn record(&self, chain: u32, iterations: u64) -> bool {
        if let Some(done) = self
            .lengths
            .get()
            .and_then(|lengths| lengths.done.get(chain as usize))
        {
            done.0.store(iterations, Relaxed);
        }
        !self.is_cancelled.load(Relaxed)
    }
}
