//! Judging the replicates of each test, and saying what was found.

use std::fmt;

use serde::Serialize;

use crate::paired_p_value;

const MOST_SHOWN: usize = 5;

/// One replicate: for each statistic, what the truth gave and what the sampler gave.
pub type Pairs = Vec<[f64; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Invariance,
    /// With the tuning from a warm-up on the same data.
    TunedInvariance,
    Calibration,
}

/// A statistic whose law is wrong.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub statistic: String,
    /// Corrected for the numbers of tests and statistics.
    pub p_value: f64,
    /// Replicates in which the sampler made it NaN. One is enough to fail.
    pub invalid: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub kind: Kind,
    pub replicates: usize,
    pub statistics: usize,
    /// The least, corrected for the numbers of tests and statistics.
    pub p_value: f64,
    /// The worst first. Empty if the test passed.
    pub findings: Vec<Finding>,
}

impl Test {
    /// Judges the tests that have replicates. They share the rate of false alarms.
    pub fn all(tests: &[(Kind, &[Pairs])], names: &[String], rate: f64) -> Vec<Test> {
        let run = tests
            .iter()
            .filter(|(_, replicates)| !replicates.is_empty());
        let comparisons = (run.clone().count() * names.len()) as f64;
        let judge = |&(kind, replicates): &(Kind, &[Pairs])| {
            let examine = |(k, name): (usize, &String)| {
                let pairs: Vec<_> = replicates.iter().map(|pairs| pairs[k]).collect();
                let is_invalid = |[truth, x]: &&[f64; 2]| x.is_nan() && !truth.is_nan();
                Finding {
                    statistic: name.clone(),
                    p_value: (comparisons * paired_p_value(&pairs)).min(1.0),
                    invalid: pairs.iter().filter(is_invalid).count(),
                }
            };
            let mut findings: Vec<_> = names.iter().enumerate().map(examine).collect();
            findings.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
            let p_value = findings.first().map_or(1.0, |finding| finding.p_value);
            findings.retain(|finding| finding.p_value < rate || finding.invalid > 0);
            Test {
                kind,
                replicates: replicates.len(),
                statistics: names.len(),
                p_value,
                findings,
            }
        };
        run.map(judge).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The scan changes the law that it should keep.
    Failed,
    /// It is invariant, but something never moves.
    Stuck,
    /// Only calibration failed: the scan is too slow for the iterations given, or subtly wrong.
    Unconverged,
}

/// What the tests found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    pub tests: Vec<Test>,
    /// What no update ever changed.
    pub unmoved: Vec<String>,
    pub false_alarm_rate: f64,
}

impl Report {
    pub fn new(tests: Vec<Test>, unmoved: Vec<String>, false_alarm_rate: f64) -> Report {
        let mut failures = tests.iter().filter(|test| !test.findings.is_empty());
        let verdict = if failures.clone().any(|test| test.kind != Kind::Calibration) {
            Verdict::Failed
        } else if !unmoved.is_empty() {
            Verdict::Stuck
        } else if failures.next().is_some() {
            Verdict::Unconverged
        } else {
            Verdict::Passed
        };
        Report {
            verdict,
            tests,
            unmoved,
            false_alarm_rate,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Verdict::Passed => "passed: no fault was found",
            Verdict::Failed => "failed: the scan does not leave the posterior invariant",
            Verdict::Stuck => "failed: the scan leaves something where it starts",
            Verdict::Unconverged => {
                "failed: chains did not reach the posterior. If more iterations cure this, the scan is only slow"
            }
        })
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.kind {
            Kind::Invariance => "invariance",
            Kind::TunedInvariance => "invariance, tuned",
            Kind::Calibration => "calibration",
        };
        let result = if self.findings.is_empty() {
            "passed"
        } else {
            "FAILED"
        };
        let p_value = match self.p_value {
            p if p < 0.01 => format!("{p:.1e}"),
            p => format!("{p:.2}"),
        };
        let (replicates, statistics) = (self.replicates, self.statistics);
        writeln!(
            f,
            "{name:17}  {replicates:9}  {statistics:10}  {p_value:>8}  {result}"
        )?;
        for finding in self.findings.iter().take(MOST_SHOWN) {
            match finding.invalid {
                0 => writeln!(f, "    {}: p = {:.1e}", finding.statistic, finding.p_value)?,
                count => writeln!(f, "    {}: NaN in {count} data sets", finding.statistic)?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "test               data sets  statistics   p-value  result"
        )?;
        self.tests.iter().try_for_each(|test| test.fmt(f))?;
        if !self.unmoved.is_empty() {
            let shown = &self.unmoved[..self.unmoved.len().min(MOST_SHOWN)];
            let rest = if shown.len() < self.unmoved.len() {
                ", ..."
            } else {
                ""
            };
            writeln!(f, "never moved: {}{rest}", shown.join(", "))?;
        }
        let (verdict, rate) = (self.verdict, self.false_alarm_rate);
        writeln!(f, "\nThe check {verdict}.")?;
        writeln!(
            f,
            "A right scan that converges fails by chance with probability at most {rate}."
        )
    }
}
