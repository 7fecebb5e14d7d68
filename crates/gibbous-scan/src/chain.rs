//! The driver that runs a scan.

use serde::{Deserialize, Serialize};

use crate::{Context, Position, Purpose, Sink, Step, StepError, chain_key};

/// Everything about a chain that changes. A saved copy continues exactly as
/// the original would.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain<S> {
    /// The state after the last iteration.
    pub state: S,
    seed: u64,
    index: u32,
    iteration: u64,
    warmup: u64,
}

/// How a call to [`Chain::advance`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every iteration ran.
    Finished,
    /// The sink asked to stop. The chain can be advanced further.
    Cancelled,
}

impl<S> Chain<S> {
    /// Chain number `index` of a run, whose first `warmup` iterations are warm-up.
    pub fn new(state: S, seed: u64, index: u32, warmup: u64) -> Self {
        Self {
            state,
            seed,
            index,
            iteration: 0,
            warmup,
        }
    }

    /// The seed of the whole run.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Which chain of the run this is.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The number of iterations finished, warm-up included.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// The number of warm-up iterations.
    pub fn warmup(&self) -> u64 {
        self.warmup
    }

    /// Runs `iterations` more iterations, showing each result to `sink`.
    ///
    /// If a step fails, its iteration is not counted and the state may be
    /// partly updated. An iteration that reaches the sink is always counted.
    pub fn advance(
        &mut self,
        scan: &(impl Step<S> + ?Sized),
        iterations: u64,
        sink: &mut (impl Sink<S> + ?Sized),
    ) -> Result<Outcome, StepError> {
        let steps = chain_key(self.seed, self.index, Purpose::Steps);
        for _ in 0..iterations {
            let at = Position {
                chain: self.index,
                iteration: self.iteration,
                warming_up: self.iteration < self.warmup,
                seed: self.seed,
                warmup: self.warmup,
            };
            let mut context = Context::new(steps.with(at.iteration), at.iteration, at.warming_up);
            scan.update(&mut self.state, &mut context)?;
            self.iteration += 1;
            if sink.observe(&mut self.state, &at)?.is_break() {
                return Ok(Outcome::Cancelled);
            }
        }
        Ok(Outcome::Finished)
    }
}
