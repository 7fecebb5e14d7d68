//! Bound how many iterations a chain needs.

mod pairs;
mod report;

pub use gibbous_coupling as coupling;
pub use gibbous_sampler::CoupledPlan;

pub use self::report::{Method, Mixing, Pairs, Point};
use crate::{Error, Model, Options, Result};

const MOST_PAIRS: u64 = 10_000_000;
const MOST_ITERATIONS: u64 = 1 << 40;

/// What to bound, and how, named as on the command line.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The distance in total variation to come within.
    pub epsilon: f64,
    /// Of a bound from runs.
    pub confidence: f64,
    /// Whether to run coupled chains even where the answer can be computed.
    pub couple: bool,
    pub start: Start,
    /// By default, as many as take a few seconds and suit `epsilon`.
    pub pairs: Option<u64>,
    /// By default it is chosen on separate runs.
    pub lag: Option<u64>,
    /// The most iterations that a pair may run together; by default it depends on their cost.
    pub cap: Option<u64>,
}

/// Where the coupled copies of a model's chain begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Where `sample` begins its warm-up.
    Initial,
    /// Where a warm-up of their own ends.
    Warm,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            epsilon: 0.25,
            confidence: 0.95,
            couple: false,
            start: Start::Initial,
            pairs: None,
            lag: None,
            cap: None,
        }
    }
}

impl Settings {
    /// With fewer runs, even if all succeed, the limit is above epsilon.
    fn fewest_pairs(&self) -> f64 {
        ((-self.confidence).ln_1p() / (-self.epsilon).ln_1p()).ceil()
    }

    fn check(&self) -> Result<()> {
        let is_count = |count: Option<u64>, most| count.is_none_or(|n| (1..=most).contains(&n));
        let problem = if !(self.epsilon > 0.0 && self.epsilon < 1.0) {
            format!("epsilon must lie between 0 and 1, not {}", self.epsilon)
        } else if !(self.confidence >= 0.5 && self.confidence < 1.0) {
            let confidence = self.confidence;
            format!("the confidence must be at least 0.5 and below 1, not {confidence}")
        } else if !is_count(self.pairs, MOST_PAIRS) {
            format!("there must be from 1 to {MOST_PAIRS} pairs")
        } else if !is_count(self.lag, MOST_ITERATIONS) || !is_count(self.cap, MOST_ITERATIONS) {
            format!("the lag and the cap must each be from 1 to {MOST_ITERATIONS}")
        } else {
            return Ok(());
        };
        Err(Error::Options(problem))
    }
}

pub fn of_model(model: &Model, options: &Options, settings: &Settings) -> Result<Mixing> {
    settings.check()?;
    pairs::bound(model, options, settings)
}
