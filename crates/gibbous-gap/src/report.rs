//! An estimate, and how it reads.

use std::fmt;

use serde::Serialize;

use crate::Symmetry;

/// Longer scans are not printed.
const LONGEST_SCAN: usize = 200;

/// A gap estimated from draws. Rates and gaps are per iteration, whatever the thinning.
#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    pub rate: f64,
    pub gap: f64,
    /// The interval for the gap.
    pub lower: f64,
    pub upper: f64,
    pub confidence: f64,
    pub symmetry: Symmetry,
    /// False if successive draws look independent, so that only `lower` says anything.
    pub resolved: bool,
    /// The lag, in iterations, over which the decay was measured.
    pub lag: u64,
    pub chains: usize,
    /// Draws used of each chain.
    pub draws: usize,
    /// Iterations from one of those draws to the next.
    pub thin: u64,
    /// All that each chain ran after its warm-up, if it was run for this estimate.
    pub iterations: Option<u64>,
    /// Whether every chain stayed where it was.
    pub frozen: bool,
    /// The columns that were used.
    pub columns: Vec<String>,
    /// `None` unless `resolved`.
    pub slowest: Option<Direction>,
    /// Signs that there is no gap at all. They are not proof.
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
}

/// The direction in which the chain moves most slowly.
#[derive(Clone, Debug, Serialize)]
pub struct Direction {
    /// Such as `alpha against beta`.
    pub description: String,
    /// The columns that move along it, the closest first.
    pub loadings: Vec<Loading>,
    /// Such as `[alpha, beta]`; `None` if fewer than two sampled columns move along it.
    pub block: Option<String>,
    /// A whole scan that has the block; `None` if there is no block, or the scan has it already.
    pub scan: Option<String>,
    /// What `scan` expects to be collapsed. Only a stored run can tell.
    pub collapse: Vec<String>,
}

/// How closely a column follows the slowest direction.
#[derive(Clone, Debug, Serialize)]
pub struct Loading {
    pub name: String,
    pub correlation: f64,
    /// Whether it is the distance from the median that follows, rather than the value.
    pub is_spread: bool,
}

/// One sign that a chain has no gap.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub variable: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    /// The further out a tail is, the more seldom the chain leaves it.
    StickyTail,
    /// Times to return from a tail grow like a power of the distance.
    SlowReturns,
    /// The estimated gap keeps falling as the run lengthens.
    FallingGap,
}

/// Two significant digits.
pub(crate) fn rounded(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        _ if value < 1e-4 => format!("{value:.1e}"),
        _ => format!(
            "{value:.*}",
            (1.0 - value.log10().floor()).max(0.0) as usize
        ),
    }
}

impl Estimate {
    /// The gap, any doubt that there is one, and the slowest direction, on one line.
    pub fn in_brief(&self) -> String {
        let (size, gap) = match self.lower {
            _ if !self.resolved => ("at least", self.lower),
            0.0 => ("at most", self.upper),
            _ => ("about", self.gap),
        };
        let mut text = format!("The estimated gap is {size} {} per iteration", rounded(gap));
        if let Some(Evidence { variable, .. }) = self.evidence.first() {
            text += &format!(
                ", and the tails of {variable} give evidence, not proof, that there is none"
            );
        }
        match &self.slowest {
            Some(slowest) => format!("{text}. {slowest}"),
            None => text + ".",
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [gap, lower, upper] = [self.gap, self.lower, self.upper].map(rounded);
        let percent = (self.confidence * 1000.0).round() / 10.0;
        if self.resolved {
            writeln!(
                f,
                "Estimated gap: {gap} per iteration ({percent}% interval {lower} to {upper})"
            )?;
        } else {
            writeln!(
                f,
                "Estimated gap: at least {lower} per iteration; successive draws look independent"
            )?;
        }
        let plural = if self.chains == 1 { "" } else { "s" };
        write!(
            f,
            "From {} chain{plural} of {} draws",
            self.chains, self.draws
        )?;
        if self.thin > 1 {
            write!(f, ", thinned by {}", self.thin)?;
        }
        let span = self.thin.saturating_mul(self.draws as u64);
        match self.iterations {
            Some(all) => write!(f, ": the last {span} of {all} iterations each. ")?,
            None if self.thin > 1 => write!(f, ": {span} iterations each. ")?,
            None => f.write_str(". ")?,
        }
        f.write_str(match self.symmetry {
            Symmetry::SelfAdjoint => "The scan is reversible, so this estimates an upper bound: ",
            Symmetry::General => "The scan may not be reversible, so this is not a bound; also, ",
        })?;
        f.write_str("what the run did not record or visit can be slower.")?;
        if let Some(slowest) = &self.slowest {
            write!(f, "\n{slowest}")?;
        }
        for evidence in &self.evidence {
            write!(
                f,
                "\nEvidence, not proof, of no gap: {}.",
                evidence.description
            )?;
        }
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\nNote: {note}"))
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The slowest direction is {}", self.description)?;
        match (&self.block, &self.scan) {
            (Some(block), Some(scan)) if scan.len() > LONGEST_SCAN => {
                write!(f, "; to remove it, add the step {block} to the scan.")
            }
            (Some(block), Some(scan)) => {
                write!(f, "; to remove it, add the block {block}: --scan '{scan}'")?;
                match &self.collapse[..] {
                    [] => Ok(()),
                    names => write!(f, " --collapse '{}'", names.join(",")),
                }
            }
            (Some(_), None) => f.write_str(
                "; one step already updates these together, so try another parameterisation.",
            ),
            (None, _) => {
                f.write_str("; no recorded node clearly moves with it, so no block is suggested.")
            }
        }
    }
}
