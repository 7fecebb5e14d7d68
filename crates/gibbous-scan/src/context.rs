//! Where a step's randomness comes from.

use gibbous_math::{Key, Stream};

/// The families of random streams in one chain. Drawing more or less from one
/// never affects another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The steps of the scan.
    Steps = 0,
    /// Quantities drawn only to be recorded.
    Output = 1,
    /// Starting values.
    Start = 2,
    /// Pilot runs and other tuning.
    Tuning = 3,
}

/// The root of one family of streams for chain `index`.
pub fn chain_key(seed: u64, index: u32, purpose: Purpose) -> Key {
    Key::new(seed).with(index.into()).with(purpose as u64)
}

/// What a step knows besides the state.
#[derive(Clone, Debug)]
pub struct Context {
    /// A stream that no other step or iteration uses.
    pub rng: Stream,
    key: Key,
    iteration: u64,
    warming_up: bool,
    scans_started: u64,
}

impl Context {
    /// A context whose randomness is all derived from `key`.
    #[inline]
    pub fn new(key: Key, iteration: u64, warming_up: bool) -> Self {
        Self {
            rng: key.stream(),
            key,
            iteration,
            warming_up,
            scans_started: 0,
        }
    }

    /// Counted from 0, warm-up included.
    #[inline]
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// Whether the step may still adapt.
    #[inline]
    pub fn is_warming_up(&self) -> bool {
        self.warming_up
    }

    /// This step's key. Extend it with a chunk's number to give work that is
    /// spread over threads its own streams.
    #[inline]
    pub fn key(&self) -> Key {
        self.key
    }

    /// Differs on each call, so that a step may run a scan several times. The
    /// parts count down from the top, away from chunk numbers.
    #[inline]
    pub(crate) fn next_scan_key(&mut self) -> Key {
        self.scans_started += 1;
        self.key.with(self.scans_started.wrapping_neg())
    }
}
