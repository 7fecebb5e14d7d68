//! What watches a chain as it runs.

use std::ops::ControlFlow;

use gibbous_math::Key;

use crate::{Purpose, StepError, chain_key};

/// Sees the state after every iteration, warm-up included.
pub trait Sink<S> {
    /// Returns `Break` to cancel the run. The state is mutable only to lend its
    /// scratch space.
    fn observe(&mut self, state: &mut S, at: &Position) -> Result<ControlFlow<()>, StepError>;
}

/// The iteration that has just finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The chain's index.
    pub chain: u32,
    /// Counted from 0, warm-up included.
    pub iteration: u64,
    /// Whether the iteration is part of warm-up.
    pub warming_up: bool,
    pub(crate) seed: u64,
    pub(crate) warmup: u64,
}

impl Position {
    /// The key for what is drawn only to be recorded at this iteration.
    pub fn output_key(&self) -> Key {
        chain_key(self.seed, self.chain, Purpose::Output).with(self.iteration)
    }

    /// True for the first iteration after warm-up and every `thin`-th from
    /// there. A `thin` of 0 counts as 1.
    #[inline]
    pub fn kept(&self, thin: u64) -> bool {
        !self.warming_up && (thin <= 1 || (self.iteration - self.warmup).is_multiple_of(thin))
    }
}

/// Ignores every state.
impl<S> Sink<S> for () {
    fn observe(&mut self, _: &mut S, _: &Position) -> Result<ControlFlow<()>, StepError> {
        Ok(ControlFlow::Continue(()))
    }
}

/// The sink that [`sink_fn`] returns.
pub struct SinkFn<F>(F);

/// Makes a sink of a closure.
pub fn sink_fn<S, F>(observe: F) -> SinkFn<F>
where
    F: FnMut(&mut S, &Position) -> Result<ControlFlow<()>, StepError>,
{
    SinkFn(observe)
}

impl<S, F> Sink<S> for SinkFn<F>
where
    F: FnMut(&mut S, &Position) -> Result<ControlFlow<()>, StepError>,
{
    fn observe(&mut self, state: &mut S, at: &Position) -> Result<ControlFlow<()>, StepError> {
        (self.0)(state, at)
    }
}
