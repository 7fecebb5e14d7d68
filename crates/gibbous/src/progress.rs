//! Watching and stopping a run from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use gibbous_draws::Manifest;

/// On a cache line of its own, since each chain writes one at every iteration.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Counter(AtomicU64);

#[derive(Debug)]
struct Chains {
    numbers: Vec<u32>,
    warmup: u64,
    done: Vec<Counter>,
}

/// How far the chains of one run have come.
#[derive(Debug, Default)]
pub struct Progress {
    chains: OnceLock<Chains>,
    total: AtomicU64,
    is_cancelled: AtomicBool,
    notices: Mutex<Vec<String>>,
}

impl Progress {
    /// The iterations of warm-up and in all, per chain. `None` until sampling starts. The second
    /// grows in a run that samples until its ESS is good.
    pub fn lengths(&self) -> Option<(u64, u64)> {
        let chains = self.chains.get()?;
        Some((chains.warmup, self.total.load(Relaxed)))
    }

    /// The chains' numbers, in the order of [`Progress::iterations`].
    pub fn chains(&self) -> &[u32] {
        self.chains.get().map_or(&[], |chains| &chains.numbers)
    }

    /// The iterations that each chain has finished.
    pub fn iterations(&self) -> impl Iterator<Item = u64> {
        self.chains
            .get()
            .into_iter()
            .flat_map(|chains| &chains.done)
            .map(|done| done.0.load(Relaxed))
    }

    /// Stops every chain, with a checkpoint. The draws so far are kept.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// What the user should be told that has come up since the last call, a line each.
    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices())
    }

    pub(crate) fn notify(&self, notice: String) {
        self.notices().push(notice);
    }

    fn notices(&self) -> MutexGuard<'_, Vec<String>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn begin(&self, manifest: &Manifest) {
        self.total.store(manifest.iterations(), Relaxed);
        self.chains.get_or_init(|| Chains {
            numbers: manifest.chains.clone(),
            warmup: manifest.warmup,
            done: manifest.chains.iter().map(|_| Counter::default()).collect(),
        });
    }

    #[inline]
    pub(crate) fn record(&self, place: usize, iterations: u64) {
        if let Some(done) = self.chains.get().and_then(|chains| chains.done.get(place)) {
            done.0.store(iterations, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}
