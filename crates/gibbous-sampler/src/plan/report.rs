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
    pub collapsed: Vec<CollapseReport>,
    pub steps: Vec<StepReport>,
    /// What else was considered.
    pub notes: Vec<String>,
    /// What anyone reading the results should know.
    pub cautions: Vec<String>,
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
    /// It runs only now and then, in case the block that also updates these nodes sticks.
    pub safety_net: bool,
    /// How it works, and why better methods do not apply.
    pub notes: Vec<String>,
}

/// Nodes that are integrated out, and drawn again only for output.
#[derive(Clone, Debug, Serialize)]
pub struct CollapseReport {
    pub collapses: String,
    pub nodes: usize,
    pub method: String,
}

impl CollapseReport {
    pub(crate) fn new(selectors: &[Selector], nodes: usize, method: String) -> Self {
        CollapseReport {
            collapses: abbreviate(selectors),
            nodes,
            method,
        }
    }
}

/// A list of selectors, cut short if it is long.
pub(super) fn abbreviate(selectors: &[Selector]) -> String {
    const MOST: usize = 6;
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
            "scan: {}\nwarm-up: {} iterations",
            self.scan, self.warmup
        )?;
        for CollapseReport {
            collapses,
            nodes,
            method,
        } in &self.collapsed
        {
            writeln!(
                f,
                "collapsed, and redrawn for output: {collapses} ({nodes} nodes; {method})"
            )?;
        }
        let widest = |heading: &str, text: fn(&StepReport) -> &String| {
            self.steps
                .iter()
                .map(|step| text(step).chars().count())
                .fold(heading.len(), usize::max)
        };
        let (names, methods) = (
            widest("now and then", |step| &step.updates),
            widest("method", |step| &step.method),
        );
        for (safety_net, heading) in [(false, "updates"), (true, "now and then")] {
            let mut steps = self
                .steps
                .iter()
                .filter(|step| step.safety_net == safety_net)
                .peekable();
            if steps.peek().is_some() {
                writeln!(
                    f,
                    "\n{heading:names$}  {:>7}  {:methods$}  exact",
                    "nodes", "method"
                )?;
            }
            for StepReport {
                updates,
                nodes,
                method,
                exact,
                notes,
                ..
            } in steps
            {
                writeln!(
                    f,
                    "{updates:names$}  {nodes:>7}  {method:methods$}  {}",
                    if *exact { "yes" } else { "no" }
                )?;
                notes
                    .iter()
                    .filter(|_| !safety_net)
                    .try_for_each(|note| writeln!(f, "    {note}"))?;
            }
        }
        for lines in [&self.notes, &self.cautions]
            .into_iter()
            .filter(|lines| !lines.is_empty())
        {
            writeln!(f, "\n{}", lines.join("\n"))?;
        }
        if !self.predictive.is_empty() {
            writeln!(
                f,
                "\nElements that no data depend on are drawn only for output, in: {}",
                self.predictive.join(", ")
            )?;
        }
        Ok(())
    }
}
