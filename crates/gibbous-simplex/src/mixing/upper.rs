//! Upper bounds from couplings that succeed or fail after a fixed number of steps.

use gibbous_coupling::proportion_limit;
use gibbous_math::{Key, Stream};
use rayon::prelude::*;
use serde::Serialize;

/// More runs than this, or than the failures below need, would hardly tighten a bound.
const AMPLE_RUNS: f64 = 4000.0;
const AMPLE_FAILURES: f64 = 100.0;
const FIRST_BATCH: u64 = 8;
/// Tuning aims at this share of the failures that the final runs can bear.
const MARGIN: f64 = 0.8;
const ATTEMPTS: i32 = 8;

/// Independent runs of a coupling, made after its length was fixed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RunBound {
    /// The length of each run, which is the bound.
    pub steps: u64,
    pub runs: u64,
    pub failures: u64,
    /// The Clopper-Pearson limit for the chance of failure, and so for the total variation.
    pub limit: f64,
}

/// A search for the fewest steps after which a coupling fails with a chance below `epsilon`.
pub(super) struct Search<F> {
    /// Runs the coupling for so many steps, and says whether it succeeded.
    pub(super) succeeds: F,
    pub(super) epsilon: f64,
    /// The chance that the result is wrong.
    pub(super) risk: f64,
    /// About how many steps all the runs may take.
    pub(super) effort: f64,
    /// What a run costs besides its steps.
    pub(super) overhead: f64,
    /// About how many steps make failure `e` times rarer.
    pub(super) time_scale: f64,
    pub(super) key: Key,
}

/// A number of runs, and the most failures among them that still prove the bound.
#[derive(Clone, Copy)]
struct Test {
    runs: u64,
    allowed: u64,
}

impl<F: Fn(u64, &mut Stream) -> bool + Sync> Search<F> {
    /// `None` if the effort does not reach.
    pub(super) fn run(&self, guess: u64) -> Option<RunBound> {
        let mut steps = self.tune(guess)?;
        for attempt in 1..=ATTEMPTS {
            // The risks of all attempts sum to less than the whole.
            let risk = self.risk * 0.5_f64.powi(attempt);
            let Test { runs, allowed } = self.test(steps, risk)?;
            let key = self.key.with(attempt as u64);
            let failures = self
                .failures(steps, key, runs, |failures, _| failures > allowed)
                .0;
            if failures <= allowed {
                return Some(RunBound {
                    steps,
                    runs,
                    failures,
                    limit: proportion_limit(failures, runs, 1.0 - risk),
                });
            }
            steps += (0.5 * f64::from(attempt) * self.time_scale).ceil() as u64;
        }
        None
    }

    fn test(&self, steps: u64, risk: f64) -> Option<Test> {
        let fewest = (risk.ln() / (-self.epsilon).ln_1p()).floor() + 1.0;
        // Tuning takes the rest.
        let affordable = self.effort / 4.0 / (steps as f64 + self.overhead);
        if affordable < 0.5 * fewest.max(2.0 * FIRST_BATCH as f64) {
            return None;
        }
        let ample = AMPLE_RUNS.max(AMPLE_FAILURES / self.epsilon);
        let runs = affordable.min(ample).max(fewest) as u64;
        let is_too_many = |failures| proportion_limit(failures, runs, 1.0 - risk) > self.epsilon;
        let allowed = least_where(0, runs, 1, is_too_many).checked_sub(1)?;
        Some(Test { runs, allowed })
    }

    fn tune(&self, guess: u64) -> Option<u64> {
        let (mut low, mut high) = (0, guess.max(1));
        while !self.looks_long_enough(high)? {
            (low, high) = (high + 1, high + high.div_ceil(2));
        }
        let is_enough = |steps| self.looks_long_enough(steps) == Some(true);
        Some(least_where(low, high, high / 100, is_enough))
    }

    /// Judged on runs of its own, which stop as soon as the answer is plain.
    fn looks_long_enough(&self, steps: u64) -> Option<bool> {
        let Test { runs, allowed } = self.test(steps, 0.5 * self.risk)?;
        let aim = MARGIN * allowed as f64 / runs as f64;
        let is_plain = |failures: u64, runs: u64| {
            let expected = aim * runs as f64;
            (failures as f64 - expected).abs() > 2.5 * expected.sqrt() + 1.0
        };
        let key = self.key.with(0).with(steps);
        let (failures, runs) = self.failures(steps, key, (runs / 2).max(FIRST_BATCH), is_plain);
        Some(failures as f64 <= aim * runs as f64)
    }

    /// The failures and the runs made, in growing batches, until `most` or until `is_settled`.
    fn failures(
        &self,
        steps: u64,
        key: Key,
        most: u64,
        is_settled: impl Fn(u64, u64) -> bool,
    ) -> (u64, u64) {
        let (mut failures, mut runs) = (0, 0);
        while runs < most && !is_settled(failures, runs) {
            let end = (runs + (runs / 2).max(FIRST_BATCH)).min(most);
            let fails = |&run: &u64| !(self.succeeds)(steps, &mut key.with(run).stream());
            failures += (runs..end).into_par_iter().filter(fails).count() as u64;
            runs = end;
        }
        (failures, runs)
    }
}

/// Bisects for the least number that `holds`, to within `resolution`. `high` is taken to hold.
pub(super) fn least_where(
    mut low: u64,
    mut high: u64,
    resolution: u64,
    holds: impl Fn(u64) -> bool,
) -> u64 {
    while high - low >= resolution.max(1) {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}
