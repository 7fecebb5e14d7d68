//! What is said of one scan, however its gap was found.

use std::fmt;

use gibbous_gap::Estimate;
use gibbous_spectrum::{Row, Spectrum};
use serde::Serialize;

use super::Method;

/// No estimate tells rates below this apart.
const LEAST_ESTIMATED_RATE: f64 = 0.1;

/// The slowest direction of a run with a larger gap is mostly noise, and not worth a block.
const FAST_GAP: f64 = 0.5;

/// How fast one scan converges. Rates and gaps are per iteration.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub scan: String,
    /// What a search chose it for, such as `best order`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// False for an estimate or a bound.
    pub exact: bool,
    pub method: Method,
    pub rate: f64,
    pub gap: f64,
    /// Unknown from a run, unless the scan is reversible.
    pub norm: Option<f64>,
    /// For the gap, unless that is exact.
    pub interval: Option<Interval>,
    /// For a simplex or a narrow table: the gap of the walk that the chain's mean follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walk_gap: Option<f64>,
    pub cost: Option<Cost>,
    /// The direction that is forgotten most slowly, such as `alpha against beta`.
    pub slowest: Option<String>,
    /// The step that would remove it.
    pub block: Option<String>,
    pub notes: Vec<String>,
    /// All that an exact analysis found, of the target or of its approximation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spectrum: Option<Spectrum>,
    /// All that a run showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Estimate>,
}

/// Where the gap lies.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
    /// 1 for proven bounds.
    pub confidence: f64,
}

/// The work in one iteration, on average.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    pub per_iteration: f64,
    /// `operations` as the sampler counts them or, where it has no plan, single-site `sweeps`.
    pub unit: &'static str,
    /// `-ln(rate)` for each unit. Infinite, and `null` in JSON, if the rate is exactly 0.
    pub speed: f64,
}

impl Answer {
    pub(super) fn new(scan: String, method: Method, gap: f64) -> Answer {
        Answer {
            scan,
            role: None,
            exact: method == Method::Exact,
            method,
            rate: 1.0 - gap,
            gap,
            norm: None,
            interval: None,
            walk_gap: None,
            cost: None,
            slowest: None,
            block: None,
            notes: Vec::new(),
            spectrum: None,
            estimate: None,
        }
    }

    pub(super) fn of_row(row: Row) -> Answer {
        let mut answer = Answer::new(row.scan, Method::Exact, row.gap);
        (answer.rate, answer.norm) = (row.rate, Some(row.norm));
        if let Some(doubt) = row.doubt {
            answer.exact = false;
            answer.notes.push(doubt.trim_end_matches('.').to_owned());
        }
        answer.costing(row.cost, "sweeps")
    }

    pub(super) fn of_spectrum(scan: String, method: Method, spectrum: Spectrum) -> Answer {
        let mut answer = Answer::new(scan, method, spectrum.gap);
        (answer.rate, answer.norm) = (spectrum.rate, Some(spectrum.norm));
        answer.exact &= spectrum.converged;
        if let Some(slowest) = &spectrum.slowest {
            answer.slowest = Some(slowest.description.clone());
            answer.block = Some(slowest.block.clone());
        }
        answer = answer.costing(spectrum.cost, "sweeps");
        answer.spectrum = Some(spectrum);
        answer
    }

    pub(super) fn of_estimate(scan: String, mut estimate: Estimate) -> Answer {
        estimate.slowest.take_if(|_| estimate.gap > FAST_GAP);
        let mut answer = Answer::new(scan, Method::Run, estimate.gap);
        let is_reversible = estimate.symmetry == gibbous_gap::Symmetry::SelfAdjoint;
        answer.norm = is_reversible.then_some(answer.rate);
        answer.interval = Some(Interval {
            lower: estimate.lower,
            upper: estimate.upper,
            confidence: estimate.confidence,
        });
        if let Some(slowest) = &estimate.slowest {
            answer.slowest = Some(slowest.description.clone());
            answer.block.clone_from(&slowest.block);
        }
        if !estimate.evidence.is_empty() {
            let note = "if this scan has no gap and its steps are exact draws, then no reordering or reweighting of them has one, nor has any single-site scan; another blocking may";
            answer.notes.push(note.to_owned());
        }
        answer.estimate = Some(estimate);
        answer
    }

    pub(super) fn costing(mut self, per_iteration: f64, unit: &'static str) -> Answer {
        let rate = match self.method {
            Method::Exact | Method::Bound => self.rate,
            Method::Approximation | Method::Run => self.rate.max(LEAST_ESTIMATED_RATE),
        };
        // The sum over no steps is -0, which would make the fastest scan the slowest.
        let per_iteration = per_iteration.abs();
        self.cost = Some(Cost {
            per_iteration,
            unit,
            speed: match rate < 1.0 {
                true => -rate.ln() / per_iteration,
                false => 0.0,
            },
        });
        self
    }

    /// Such as `exact` or `estimate (run)`.
    pub(super) fn basis(&self) -> &'static str {
        match self.method {
            Method::Exact if self.exact => "exact",
            Method::Exact => "in doubt",
            Method::Bound => "bound",
            Method::Approximation => "estimate (Gaussian approximation)",
            Method::Run => "estimate (run)",
        }
    }

    /// The rate to as many places as show the gap.
    pub(super) fn shown_rate(&self) -> String {
        let zeros = (-self.gap.log10()).clamp(0.0, 10.0) as usize;
        let zeros = if self.gap > 0.0 { zeros } else { 0 };
        format!("{:.*}", zeros + self.digits(), self.rate)
    }

    pub(super) fn shown_gap(&self) -> String {
        significant(self.gap, self.digits())
    }

    /// Such as `0.1 to 0.3`.
    pub(super) fn shown_interval(&self) -> Option<String> {
        let Interval { lower, upper, .. } = self.interval?;
        let [lower, upper] = [lower, upper].map(|end| significant(end, self.digits()));
        Some(format!("{lower} to {upper}"))
    }

    fn digits(&self) -> usize {
        match self.method {
            Method::Exact | Method::Bound => 6,
            Method::Approximation | Method::Run => 2,
        }
    }
}

pub(super) fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    // Rounding may carry into the next power of ten.
    let power = scientific.parse().unwrap_or(value).abs().log10().floor();
    match value {
        0.0 => "0".to_owned(),
        _ if !(-4.0..7.0).contains(&power) => scientific,
        _ => format!("{value:.*}", (digits as f64 - 1.0 - power) as usize),
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Scan: {}", self.scan)?;
        match (&self.estimate, &self.spectrum) {
            (Some(estimate), _) => writeln!(f, "{}", estimate.to_string().trim_end())?,
            (_, Some(spectrum)) if self.method == Method::Exact => {
                writeln!(f, "{}", spectrum.to_string().trim_end())?;
            }
            _ => {
                write!(
                    f,
                    "Gap: {} per iteration, {}",
                    self.shown_gap(),
                    self.basis()
                )?;
                match self.interval.zip(self.shown_interval()) {
                    Some((interval, range)) if interval.confidence < 1.0 => {
                        writeln!(f, "; {:.0}% interval {range}", 100.0 * interval.confidence)?;
                    }
                    Some((_, range)) => writeln!(f, "; it lies from {range}")?,
                    None => writeln!(f)?,
                }
                writeln!(f, "Rate: {}", self.shown_rate())?;
                if let Some(walk_gap) = self.walk_gap {
                    writeln!(f, "Walk gap: {}", significant(walk_gap, 6))?;
                }
                if let Some((slowest, block)) = self.slowest.as_ref().zip(self.block.as_ref()) {
                    writeln!(
                        f,
                        "The slowest direction is {slowest}; the block {block} would remove it."
                    )?;
                }
            }
        }
        (self.notes.iter()).try_for_each(|note| writeln!(f, "Note: {note}."))
    }
}
