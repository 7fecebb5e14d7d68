//! The bounds on a chain's mixing time, as data and as text.

use std::fmt;

use serde::Serialize;

use super::{EVERY_START, Proven, RunBound};

/// Bounds on the pair updates needed to come within `epsilon` of uniform in total variation.
/// A bound from runs is `None` if it would have taken too long, or does not apply.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MixingReport {
    pub target: String,
    /// The number of coordinates.
    pub size: usize,
    pub epsilon: f64,
    /// The best lower bound. Fewer steps do not suffice from `corner`.
    pub lower: u64,
    /// The best upper bound. These steps suffice from `starts`.
    pub upper: Option<u64>,
    /// The chance that `lower` and `upper` both hold: 1 if both are proven.
    pub confidence: f64,
    /// The starts that `upper` covers.
    pub starts: String,
    /// The far start from which runs begin.
    pub corner: String,
    pub walk_gap: f64,
    pub proven: Proven,
    /// An upper bound for `corner`, from its two-phase coupling with an exact draw.
    pub coupling: Option<RunBound>,
    /// An upper bound for every start, from rounds of the perfect sampler.
    pub worst_start: Option<RunBound>,
    /// An upper bound for `corner` that uses no exact draw. It is shown for comparison only.
    pub lagged: Option<Lagged>,
    /// A lower bound for every start, from the time that pairs take to connect the coordinates.
    pub connection: Option<u64>,
    /// A lower bound for `corner`, from the time that the slowest mode takes to decay.
    pub decay: Option<u64>,
    pub seed: u64,
}

/// The L-lag bound from the Markovian coupling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Lagged {
    /// `None` if a pair did not meet, or the pairs are too few for so small a distance.
    pub steps: Option<u64>,
    pub lag: u64,
    pub pairs: u64,
    pub unmet: u64,
}

impl MixingReport {
    /// Side, steps, starts and evidence.
    fn rows(&self) -> Vec<(&str, u64, &str, String)> {
        let mut rows = Vec::new();
        let mut add = |side, steps: Option<u64>, starts, evidence: &str| {
            rows.extend(steps.map(|steps| (side, steps, starts, evidence.to_owned())));
        };
        add("upper", self.proven.upper, EVERY_START, "proven");
        if let Some(Lagged {
            steps, lag, pairs, ..
        }) = self.lagged
        {
            add(
                "upper",
                steps,
                "corner",
                &format!("{pairs} pairs of chains at lag {lag}"),
            );
        }
        for (bound, starts, what) in [
            (self.worst_start, EVERY_START, "couplings of all starts"),
            (self.coupling, "corner", "couplings with an exact draw"),
        ] {
            if let Some(RunBound {
                steps,
                runs,
                failures,
                ..
            }) = bound
            {
                add(
                    "upper",
                    Some(steps),
                    starts,
                    &format!("{failures} of {runs} {what} failed"),
                );
            }
        }
        add(
            "lower",
            self.decay,
            "corner",
            "runs until the slowest mode decays",
        );
        add(
            "lower",
            self.connection,
            EVERY_START,
            "runs until the pairs connect",
        );
        add("lower", Some(self.proven.lower), "corner", "proven");
        rows
    }
}

impl fmt::Display for MixingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            target,
            size,
            epsilon,
            lower,
            ..
        } = self;
        writeln!(
            f,
            "{target}: {size} coordinates, walk gap {:.4e}",
            self.walk_gap
        )?;
        write!(
            f,
            "Pair updates to come within {epsilon} of uniform: at least {lower}"
        )?;
        if let Some(upper) = self.upper {
            write!(f, ", at most {upper}")?;
        }
        if self.confidence < 1.0 {
            writeln!(f, " (confidence {}).", self.confidence)?;
        } else {
            writeln!(f, " (proven).")?;
        }
        if self.upper.is_some() {
            writeln!(f, "The upper bound covers {}.", self.starts)?;
        }
        let rows = self.rows();
        let width = rows
            .iter()
            .map(|row| row.1.to_string().len())
            .fold(5, usize::max);
        writeln!(f, "\nbound  {:>width$}  from         evidence", "steps")?;
        for (side, steps, starts, evidence) in rows {
            writeln!(f, "{side}  {steps:>width$}  {starts:11}  {evidence}")?;
        }
        if self.starts != self.corner {
            writeln!(f, "\nRows marked `corner` hold for {}.", self.corner)?;
        }
        if self.coupling.is_none() {
            writeln!(
                f,
                "Coupling runs would take too long, so they give no upper bound."
            )?;
        }
        if self.lagged.is_some_and(|lagged| lagged.unmet > 0) {
            writeln!(f, "A lagged pair did not meet, so the L-lag bound is void.")?;
        }
        Ok(())
    }
}
