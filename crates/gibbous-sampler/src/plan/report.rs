//! What `gibbous plan` says of a plan.

use std::fmt;

use gibbous_graph::Model;
use gibbous_scan::Selector;
use serde::Serialize;

use crate::algebra::Refusal;

/// The scan that runs, and how each of its steps is made.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// In the scan language.
    pub scan: String,
    pub steps: Vec<StepReport>,
    /// Variables with nodes that no data depend on: drawn only for output.
    pub predictive: Vec<String>,
    pub warmup: u64,
}

/// The nodes of one step of the scan that share a method.
#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    pub updates: String,
    pub nodes: usize,
    pub method: String,
    /// Draws from the full conditional. Other steps only leave it invariant.
    pub exact: bool,
    /// Why better methods do not apply.
    pub refusals: Vec<String>,
}

/// A list of selectors, cut short if it is long.
pub(super) fn abbreviate(selectors: &[Selector]) -> String {
    const MOST: usize = 4;
    let mut names: Vec<_> = selectors
        .iter()
        .take(MOST)
        .map(Selector::to_string)
        .collect();
    names.extend((selectors.len() > MOST).then(|| "...".to_owned()));
    names.join(", ")
}

impl Refusal {
    pub(crate) fn describe(self, model: &Model) -> String {
        match self.factor {
            Some(factor) => format!(
                "`{}` (line {}) {}",
                model.factor_name(factor),
                model.line(factor),
                self.why
            ),
            None => self.why.to_owned(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "scan: {}\nwarm-up: {} iterations\n",
            self.scan, self.warmup
        )?;
        let widest = |heading: &str, text: fn(&StepReport) -> &String| {
            self.steps
                .iter()
                .map(|step| text(step).chars().count())
                .fold(heading.len(), usize::max)
        };
        let (names, methods) = (
            widest("updates", |step| &step.updates),
            widest("method", |step| &step.method),
        );
        writeln!(
            f,
            "{:names$}  {:>7}  {:methods$}  exact",
            "updates", "nodes", "method"
        )?;
        for StepReport {
            updates,
            nodes,
            method,
            exact,
            refusals,
        } in &self.steps
        {
            writeln!(
                f,
                "{updates:names$}  {nodes:>7}  {method:methods$}  {}",
                if *exact { "yes" } else { "no" }
            )?;
            refusals
                .iter()
                .try_for_each(|refusal| writeln!(f, "    {refusal}"))?;
        }
        if !self.predictive.is_empty() {
            writeln!(
                f,
                "\nNo data depend on these, so they are drawn only for output: {}",
                self.predictive.join(", ")
            )?;
        }
        Ok(())
    }
}
