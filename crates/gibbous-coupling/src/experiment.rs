//! Running lagged pairs.

use std::ops::Range;

use gibbous_scan::{Context, Key, StepError};
use rayon::prelude::*;

use crate::{CoupledStep, LagBound};

const PILOT_PAIRS: u64 = 16;
/// So that a coupling that does not meet is given up after few pairs.
const FIRST_BATCH: u64 = 2;

/// One pair to be run.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// The first copy's lead, in iterations.
    pub lag: u64,
    /// The most iterations that the copies may run together.
    pub cap: u64,
    /// No other trial has it.
    pub key: Key,
}

impl Trial {
    /// Keys from which to draw the two starts. [`run`](Self::run) uses neither.
    pub fn start_keys(&self) -> [Key; 2] {
        [0, 1].map(|copy| self.key.with(copy))
    }

    /// Advances the first copy by the lag, and then both. Returns how many iterations they ran
    /// together before they met, or `None` at the cap. The starts must have one law.
    pub fn run<S>(
        &self,
        scan: &(impl CoupledStep<S> + ?Sized),
        [mut x, mut y]: [S; 2],
        have_met: impl Fn(&S, &S) -> bool,
    ) -> Result<Option<u64>, StepError> {
        let key = self.key.with(2);
        let context = |iteration| Context::new(key.with(iteration), iteration, false);
        for iteration in 0..self.lag {
            scan.update(&mut x, &mut context(iteration))?;
        }
        for together in 0..self.cap {
            if have_met(&x, &y) {
                return Ok(Some(together));
            }
            scan.update_pair([&mut x, &mut y], &mut context(self.lag + together))?;
        }
        Ok(have_met(&x, &y).then_some(self.cap))
    }
}

/// Independent lagged pairs. They run on the present thread pool, whose size changes nothing.
///
/// Each method takes a function that runs one [`Trial`] and answers as [`Trial::run`] does.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    pub key: Key,
    pub pairs: u64,
    /// The most iterations that a pair may run together.
    pub cap: u64,
    /// By default it is chosen on separate runs.
    pub lag: Option<u64>,
}

impl Experiment {
    /// The bound from all the pairs. If one reaches the cap, even in the choice of the lag, the
    /// bound is void and the experiment ends early.
    pub fn run<E: Send>(
        &self,
        meet: impl Fn(Trial) -> Result<Option<u64>, E> + Sync,
    ) -> Result<LagBound, E> {
        let lag = match self.lag {
            Some(lag) => lag,
            None => match self.pilot(&meet)? {
                pilot if pilot.is_void() => return Ok(pilot),
                pilot => pilot.lag(),
            },
        };
        self.batches(self.key.with(0), self.pairs, lag.max(1), &meet)
    }

    /// A few pairs, apart from those of [`run`](Self::run), at a lag that is raised until none
    /// takes longer than that to meet. A shorter lag would loosen the bound.
    pub fn pilot<E: Send>(
        &self,
        meet: impl Fn(Trial) -> Result<Option<u64>, E> + Sync,
    ) -> Result<LagBound, E> {
        let mut lag = self.lag.unwrap_or(1).max(1);
        loop {
            let pilot = self.batches(self.key.with(lag), PILOT_PAIRS, lag, &meet)?;
            if pilot.is_void() || pilot.longest() <= lag || self.lag.is_some() {
                return Ok(pilot);
            }
            lag = pilot.longest().saturating_add(pilot.longest().div_ceil(2));
        }
    }

    /// Batches double in size, and stop after one in which a pair has not met.
    fn batches<E: Send>(
        &self,
        key: Key,
        pairs: u64,
        lag: u64,
        meet: &(impl Fn(Trial) -> Result<Option<u64>, E> + Sync),
    ) -> Result<LagBound, E> {
        let run = |numbers: Range<u64>| -> Vec<_> {
            let trial = |number| Trial {
                lag,
                cap: self.cap,
                key: key.with(number),
            };
            numbers.into_par_iter().map(trial).map(meet).collect()
        };
        let mut times = Vec::new();
        while (times.len() as u64) < pairs && !times.contains(&None) {
            let done = times.len() as u64;
            for time in run(done..(2 * done).max(FIRST_BATCH).min(pairs)) {
                times.push(time?);
            }
        }
        Ok(LagBound::new(lag, times))
    }
}
