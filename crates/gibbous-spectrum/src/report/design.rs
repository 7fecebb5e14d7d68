//! Scans side by side, and the best that a search found.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::text::{figure, headings, near_one, paragraph, table};
use crate::Block;

/// Several scans of one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// In the order given.
    pub scans: Vec<Row>,
    /// The position of the scan with the least rate.
    pub best_per_iteration: usize,
    /// The position of the scan with the greatest speed.
    pub best_per_cost: usize,
    /// What follows for other scans of this target.
    pub implications: Vec<String>,
}

/// One scan's figures, which mean what they do in a [`Spectrum`](crate::Spectrum).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    /// The scan's text.
    pub scan: String,
    /// The spectral radius.
    pub rate: f64,
    /// `1 - rate`.
    pub gap: f64,
    /// The operator norm.
    pub norm: f64,
    /// The eigensolver's residual.
    pub residual: f64,
    /// Whether the figures can be trusted.
    pub converged: bool,
    /// The mean cost of an iteration, in single-site sweeps.
    pub cost: f64,
    /// `-ln(rate) / cost`.
    pub speed: f64,
}

/// Better scans than the one given.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Design {
    /// The scan given.
    pub given: Row,
    /// The mixture of its steps with the least rate.
    pub weights: Option<Proposal>,
    /// The mixture of its steps with the greatest gap per unit of cost.
    pub weights_per_cost: Option<Proposal>,
    /// The cycle of its steps with the least rate.
    pub order: Option<Proposal>,
    /// The cycle of disjoint blocks, up to the size asked for, with the least rate.
    pub blocks: Option<Proposal>,
    /// Such a cycle with the greatest speed.
    pub blocks_per_cost: Option<Proposal>,
    /// The text of the scan with the greatest speed among all of these.
    pub best: String,
    /// Why a search was left out.
    pub notes: Vec<String>,
}

/// The outcome of one search.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    /// The scan's figures, and its text in the scan language.
    #[serde(flatten)]
    pub row: Row,
    /// The scan itself.
    #[serde(skip)]
    pub steps: gibbous_scan::Scan<Block>,
    /// Whether every rival was tried, or `bound` is within one part in 10,000.
    pub optimal: bool,
    /// For weights: no mixture of these steps has a greater gap, or gap per unit of cost.
    pub bound: Option<f64>,
}

impl Design {
    /// The searches that ran, each with what it chose.
    pub(crate) fn proposals(&self) -> impl Iterator<Item = (&'static str, &Proposal)> {
        let searches = [
            ("weights", &self.weights),
            ("weights per cost", &self.weights_per_cost),
            ("order", &self.order),
            ("blocks", &self.blocks),
            ("blocks per cost", &self.blocks_per_cost),
        ];
        searches
            .into_iter()
            .filter_map(|(aim, proposal)| Some((aim, proposal.as_ref()?)))
    }
}

/// A comparison cuts longer scans short.
const SCAN_WIDTH: usize = 60;

/// A table of labelled rows, under what its units mean.
fn write_rows<'a>(
    f: &mut Formatter<'_>,
    labelled: impl Iterator<Item = (String, &'a Row)>,
) -> fmt::Result {
    writeln!(
        f,
        "Cost is in single-site sweeps an iteration, and speed is -ln(rate) / cost."
    )?;
    let mut rows = headings(&["", "rate", "gap", "norm", "cost", "speed"]);
    rows.extend(labelled.map(|(label, row)| {
        let label = if row.converged {
            label
        } else {
            format!("{label} (in doubt)")
        };
        vec![
            label,
            near_one(row.rate),
            figure(row.gap),
            near_one(row.norm),
            figure(row.cost),
            figure(row.speed),
        ]
    }));
    table(f, &rows)
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let labelled = self.scans.iter().zip(1..).map(|(row, number)| {
            let shown: String = row.scan.chars().take(SCAN_WIDTH).collect();
            (
                format!(
                    "{number}. {shown}{}",
                    if shown.len() < row.scan.len() {
                        "..."
                    } else {
                        ""
                    }
                ),
                row,
            )
        });
        write_rows(f, labelled)?;
        let (per_iteration, per_cost) = (self.best_per_iteration + 1, self.best_per_cost + 1);
        write!(
            f,
            "\n\nFastest per iteration: scan {per_iteration}. Fastest per unit of cost: scan {per_cost}."
        )?;
        paragraph(f, "For other scans", &self.implications)
    }
}

impl Display for Design {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let proposals = self
            .proposals()
            .map(|(aim, proposal)| (aim.to_owned(), &proposal.row));
        write_rows(
            f,
            [("given".to_owned(), &self.given)]
                .into_iter()
                .chain(proposals),
        )?;
        for (aim, proposal) in self.proposals() {
            let standing = match (proposal.optimal, proposal.bound) {
                (true, Some(bound)) => format!("certified: no weights pass {}", figure(bound)),
                (false, Some(bound)) => {
                    format!("the best found; no weights pass {}", figure(bound))
                }
                (true, None) => "all were tried".into(),
                (false, None) => "the best found".into(),
            };
            write!(f, "\n\nBest {aim} ({standing})\n  {}", proposal.row.scan)?;
        }
        write!(f, "\n\nFastest per unit of cost\n  {}", self.best)?;
        paragraph(f, "Notes", &self.notes)
    }
}
