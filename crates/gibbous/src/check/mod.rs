//! Testing that a scan leaves the posterior invariant, and converges to it.
//!
//! [`model`] and [`files`] test a scan of a BUGS model. [`step`] tests a step of your own, on a
//! [`Joint`] law that you supply.

mod layout;
mod narrow;
mod refuse;
mod replicate;
mod simulator;
mod statistics;
mod template;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

pub use gibbous_check::{Finding, Joint, Kind, Report, Settings, Test, Verdict, step};
use gibbous_graph::Model;
use gibbous_scan::{Key, run_in_parallel, with_threads};
use gibbous_syntax::{Data, Source};
use serde::Serialize;

pub use self::narrow::StandIn;
use self::replicate::{Replicate, Tester};
use self::template::Template;
use crate::{Error, Options, Result};

/// With fewer, no result could be significant.
const FEWEST_DATA_SETS: u32 = 50;
const MOST_DATA_SETS: u32 = 1_000_000;
const MOST_ITERATIONS: u64 = 1_000_000_000;
/// Data sets times factors, by default.
const REPLICATE_BUDGET: u32 = 100_000;
const CALIBRATION_BUDGET: u32 = 10_000;
/// The share of draws that may be left out for what their parameters are, which is not exact.
const TOLERABLE_OVERFLOW: f64 = 0.005;

/// How hard to look at a model's scan.
#[derive(Clone, Debug)]
pub struct Effort {
    /// Data sets for the invariance test; by default from 100 to 2,000, fewer for larger models.
    pub replicates: Option<u32>,
    /// How many of them also serve for calibration; by default from 50 to 200. 0 skips it.
    pub calibrations: Option<u32>,
    /// After warm-up, in each chain of calibration.
    pub iterations: u64,
    /// Never narrow a vague prior.
    pub keep_priors: bool,
    /// The chance that a right scan fails, over all tests and statistics.
    pub false_alarm_rate: f64,
}

impl Default for Effort {
    fn default() -> Self {
        Effort {
            replicates: None,
            calibrations: None,
            iterations: 200,
            keep_priors: false,
            false_alarm_rate: Settings::default().false_alarm_rate,
        }
    }
}

impl Effort {
    /// The numbers of data sets in all, and for calibration.
    fn counts(&self, factors: u32) -> Result<[u32; 2]> {
        let afford = |budget: u32, least, most| (budget / factors.max(1)).clamp(least, most);
        let replicates = (self.replicates).unwrap_or_else(|| {
            afford(REPLICATE_BUDGET, 100, 2000).max(self.calibrations.unwrap_or(0))
        });
        let calibrations = (self.calibrations)
            .unwrap_or_else(|| afford(CALIBRATION_BUDGET, FEWEST_DATA_SETS, 200).min(replicates));
        let problem = if !(FEWEST_DATA_SETS..=MOST_DATA_SETS).contains(&replicates) {
            format!("replicates must be from {FEWEST_DATA_SETS} to {MOST_DATA_SETS}")
        } else if calibrations != 0 && !(FEWEST_DATA_SETS..=replicates).contains(&calibrations) {
            format!(
                "calibrations must be 0, or from {FEWEST_DATA_SETS} to the number of replicates"
            )
        } else if !(1..=MOST_ITERATIONS).contains(&self.iterations) {
            format!("iterations must be from 1 to {MOST_ITERATIONS}")
        } else if !(self.false_alarm_rate > 0.0 && self.false_alarm_rate < 1.0) {
            "the false-alarm rate must be between 0 and 1".to_owned()
        } else {
            return Ok([replicates, calibrations]);
        };
        Err(Error::Options(problem))
    }
}

/// What the tests found of a model's scan, and what they were run on.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub report: Report,
    /// For the real data. `auto` plans afresh for each simulated set.
    pub scan: String,
    pub seed: u64,
    /// The data that were simulated. All others stay as given.
    pub simulated: Vec<String>,
    pub stand_ins: Vec<StandIn>,
    /// Draws left out for what their data are, which biases nothing.
    pub redrawn: usize,
    /// Draws left out because their parameters overflow.
    pub overflowed: usize,
    /// What was odd about the real data without being wrong.
    pub warnings: Vec<String>,
}

/// [`model`], for a model file and data files of any format.
pub fn files(
    model: impl AsRef<Path>,
    data: &[impl AsRef<Path>],
    options: &Options,
    effort: &Effort,
) -> Result<Answer> {
    let (source, mut merged) = (Source::read(model.as_ref())?, Data::default());
    for path in data {
        merged.merge(Data::read(path.as_ref())?);
    }
    self::model(&source, &merged, options, effort)
}

/// Tests the scan and the collapses of `options` on data simulated in the layout of `data`.
pub fn model(source: &Source, data: &Data, options: &Options, effort: &Effort) -> Result<Answer> {
    let compiled = crate::Model::new(source, data.clone(), options.seed)?;
    let real: &Model = compiled.graph();
    let [count, calibrations] = effort.counts(real.factor_count())?;
    refuse::what_cannot_be_simulated(real, data)?;
    let plan = crate::plan(&compiled, options)?;
    let template = Template::new(real, data, options.seed)?;
    let (simulator, stand_ins) = with_threads(options.threads, || {
        narrow::choose(&template, &plan, effort.keep_priors)
    })?;

    let tester = Tester::new(&simulator, real, options, effort.iterations)?;
    let run = |index: u32| {
        let key = Key::new(options.seed).with(u64::from_le_bytes(*b"checking"));
        tester.run(key.with(index.into()), index < calibrations)
    };
    // If no draw is usable, the first few say so at little cost.
    let mut replicates = Vec::new();
    for indices in [0..4, 4..count] {
        for replicate in run_in_parallel(indices, options.threads, run) {
            replicates.push(replicate?);
        }
    }
    let total = |count: fn(&Replicate) -> usize| replicates.iter().map(count).sum();
    let (redrawn, overflowed) = (total(|x| x.redrawn), total(|x| x.overflowed));
    if overflowed as f64 > TOLERABLE_OVERFLOW * f64::from(count) {
        return Err(replicate::too_vague(&format!(
            "the parameters of {overflowed} draws overflow, and leaving out so many would bias the test"
        )));
    }
    Ok(Answer {
        report: tester.judge(replicates, effort.false_alarm_rate),
        scan: plan.report().scan.clone(),
        seed: options.seed,
        simulated: simulator.simulated(),
        stand_ins,
        redrawn,
        overflowed,
        warnings: real.warnings().to_vec(),
    })
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "scan: {}\nseed: {}", self.scan, self.seed)?;
        writeln!(f, "simulated: {}", self.simulated.join(", "))?;
        if !self.stand_ins.is_empty() {
            writeln!(
                f,
                "These priors give extreme draws, so the tests used narrower ones:"
            )?;
        }
        for StandIn {
            variable,
            line,
            prior,
        } in &self.stand_ins
        {
            writeln!(f, "    {variable} ~ {prior} (line {line})")?;
        }
        for (count, why) in [(self.redrawn, "data"), (self.overflowed, "parameters")] {
            if count > 0 {
                writeln!(f, "drawn again, for extreme {why}: {count}")?;
            }
        }
        write!(f, "\n{}", self.report)
    }
}
