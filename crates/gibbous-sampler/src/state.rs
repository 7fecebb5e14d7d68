//! All that changes as a chain runs.

use gibbous_expr::Memory;
use gibbous_scan::Context;
use serde::{Deserialize, Serialize};

use crate::block::{FlipBuffers, FlipTuning, Tuning, Workspace};
use crate::kernel::Search;

/// The unknowns and the tuning of a chain. Equal states continue identically.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub(crate) values: Vec<f64>,
    /// The log posterior of the values, if the last step knew it.
    pub(crate) ln_posterior: Option<f64>,
    /// One for each step of the plan.
    pub(crate) steps: Vec<StepState>,
    #[serde(skip)]
    pub(crate) scratch: Scratch,
}

impl State {
    /// One for each of the model's unknowns. Those outside the scan hold nothing of use.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// For moving a chain by hand, to values of positive density. Its tuning stays.
    pub fn values_mut(&mut self) -> &mut [f64] {
        self.ln_posterior = None;
        &mut self.values
    }

    /// Frees working memory, which the next update makes afresh.
    pub fn release_scratch(&mut self) {
        self.scratch = Scratch::default();
        self.steps.iter_mut().for_each(|step| step.cache = None);
    }
}

/// One step's tuning, which changes only in warm-up, and its counts of what went wrong after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepState {
    /// Its own updates in warm-up: a step in a mixture misses iterations.
    pub(crate) updates: u64,
    /// Of slice windows.
    pub(crate) widths: Vec<f64>,
    pub(crate) block: Option<Box<Tuning>>,
    pub(crate) flips: Option<Box<FlipTuning>>,
    /// Proposals at which the density could not be computed.
    pub(crate) invalid: u64,
    pub(crate) divergent: u64,
    /// Updates that rounding kept from some or all of their moves.
    pub(crate) failed: u64,
    /// Results kept from the last update, which the values and the tuning determine.
    #[serde(skip)]
    pub(crate) cache: Option<Box<Workspace>>,
}

impl StepState {
    /// In warm-up, the number of updates before this one.
    #[inline]
    pub(crate) fn count_update(&mut self, context: &Context) -> Option<u64> {
        context.is_warming_up().then(|| {
            self.updates += 1;
            self.updates - 1
        })
    }
}

/// Buffers that all steps share. No step reads what another left here.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pub(crate) memory: Memory,
    pub(crate) numbers: Vec<f64>,
    pub(crate) choices: Vec<u32>,
    pub(crate) searches: Vec<Search>,
    pub(crate) flips: FlipBuffers,
}

/// Cuts parts of the given lengths from a buffer, which grows to hold them.
#[inline]
pub(crate) fn carve<const N: usize>(buffer: &mut Vec<f64>, lengths: [usize; N]) -> [&mut [f64]; N] {
    let total = lengths.iter().sum();
    if buffer.len() < total {
        buffer.resize(total, 0.0);
    }
    let mut rest = &mut buffer[..];
    lengths.map(|len| rest.split_off_mut(..len).unwrap_or_default())
}
