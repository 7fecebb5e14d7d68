//! All that changes as a chain runs.

use gibbous_expr::Memory;
use serde::{Deserialize, Serialize};

use crate::kernel::Search;

/// The unknowns and the tuning of a chain. Equal states continue identically.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub(crate) values: Vec<f64>,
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
        &mut self.values
    }

    /// Frees working memory, which the next update makes afresh.
    pub fn release_scratch(&mut self) {
        self.scratch = Scratch::default();
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepState {
    /// Changes only in warm-up.
    pub(crate) tuning: Vec<f64>,
    /// Proposals after warm-up at which the density could not be computed.
    pub(crate) invalid: u64,
}

/// Buffers that all steps share. No step reads what another left here.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pub(crate) memory: Memory,
    pub(crate) numbers: Vec<f64>,
    pub(crate) searches: Vec<Search>,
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
