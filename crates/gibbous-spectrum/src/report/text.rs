//! The results as text.

use std::fmt::{self, Display, Formatter};

use super::*;
use crate::block::abridge;

/// The most rows of variances or transitions to print.
const PRINTED: usize = 12;
/// Longer scans are printed below a table instead of in it.
const SCAN_WIDTH: usize = 60;

/// Six significant digits.
pub(crate) fn figure(x: f64) -> String {
    match x.abs() {
        0.0 => "0".into(),
        f64::INFINITY => "infinite".into(),
        size if (1e-4..1e6).contains(&size) => {
            format!("{x:.*}", (5.0 - size.log10().floor()) as usize)
        }
        _ => format!("{x:.5e}"),
    }
}

/// A rate or a norm, with enough digits to tell it from 1.
fn near_one(x: f64) -> String {
    match 1.0 - x {
        gap if gap > 0.0 && gap < 0.01 => {
            format!("{x:.*}", (3.0 - gap.log10().floor()).min(16.0) as usize)
        }
        _ => figure(x),
    }
}

/// Aligned columns, the first to the left and the others to the right.
fn table(f: &mut Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in rows {
        write!(f, "\n  {:<1$}", row[0], width(0))?;
        for (column, cell) in row.iter().enumerate().skip(1) {
            write!(f, "  {cell:>0$}", width(column))?;
        }
    }
    Ok(())
}

fn headings(names: &[&str]) -> Vec<Vec<String>> {
    vec![names.iter().map(|&name| name.to_owned()).collect()]
}

fn paragraph(f: &mut Formatter<'_>, heading: &str, lines: &[String]) -> fmt::Result {
    if !lines.is_empty() {
        write!(f, "\n\n{heading}")?;
    }
    lines.iter().try_for_each(|line| write!(f, "\n  {line}"))
}

impl Display for Eigenvalue {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&near_one(self.re))?;
        if self.im != 0.0 {
            write!(
                f,
                " {} {}i",
                if self.im > 0.0 { '+' } else { '-' },
                figure(self.im.abs())
            )?;
        }
        Ok(())
    }
}

impl Display for Commutation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let pairs = self
            .pairs
            .iter()
            .take(4)
            .map(|[a, b]| format!("{a} with {b}"));
        let listed = pairs.collect::<Vec<_>>().join("; ");
        match (self.count, self.complete) {
            (0, true) => f.write_str("none"),
            (0, false) => f.write_str("none known"),
            (1..=4, true) => f.write_str(&listed),
            (count, complete) => {
                let all = self.steps as u64 * (self.steps as u64 - 1) / 2;
                write!(
                    f,
                    "{}{count} of {all} pairs, such as {listed}",
                    if complete { "" } else { "at least " }
                )
            }
        }
    }
}

impl Display for Slowest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Slowest direction: {}", self.description)?;
        if !self.loadings.is_empty() {
            let loadings = self
                .loadings
                .iter()
                .take(6)
                .map(|part| format!("{} {:+.3}", part.name, part.loading));
            write!(f, "\n  largest loadings: {}", abridge(loadings))?;
        }
        match self.removes {
            Some(share) => write!(
                f,
                "\n  the block {} would remove {:.0}% of it",
                self.block,
                100.0 * share
            ),
            None => write!(f, "\n  it lies in the block {}", self.block),
        }
    }
}

impl Display for MarginalChain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Marginal chain of {}: reversible, with rate {}",
            self.block,
            near_one(self.rate)
        )?;
        let labelled = |label: &str, row: &Vec<f64>| {
            [label.to_owned()]
                .into_iter()
                .chain(row.iter().map(|&x| figure(x)))
                .collect()
        };
        let rows: Vec<Vec<String>> = match &self.kernel {
            Some(MarginalKernel::Finite {
                states,
                transitions,
            }) if 2 * states.len() <= PRINTED => states
                .iter()
                .zip(transitions)
                .map(|(state, row)| labelled(&format!("from {state}"), row))
                .collect(),
            Some(MarginalKernel::Gaussian {
                coefficients,
                covariance,
            }) if 2 * covariance.len() <= PRINTED => {
                let parts = [
                    ("coefficients", coefficients),
                    ("innovation covariance", covariance),
                ];
                let rows = parts.into_iter().flat_map(|(label, rows)| {
                    [label].into_iter().chain(std::iter::repeat("")).zip(rows)
                });
                rows.map(|(label, row)| labelled(label, row)).collect()
            }
            _ => Vec::new(),
        };
        table(f, &rows)
    }
}

fn write_variances(f: &mut Formatter<'_>, variances: &[Variance]) -> fmt::Result {
    let ratio = |variance: &Variance| {
        if variance.stationary > 0.0 {
            variance.asymptotic / variance.stationary
        } else {
            0.0
        }
    };
    let mut shown: Vec<&Variance> = variances.iter().collect();
    f.write_str("\n\nAsymptotic variances")?;
    if shown.len() > PRINTED {
        write!(f, ", the slowest {PRINTED} of {}", shown.len())?;
        shown.sort_by(|a, b| ratio(b).total_cmp(&ratio(a)));
        shown.truncate(PRINTED);
    }
    let mut rows = headings(&[
        "",
        "stationary",
        "asymptotic",
        "iterations per effective draw",
    ]);
    rows.extend(shown.iter().map(|v| {
        vec![
            v.name.clone(),
            figure(v.stationary),
            figure(v.asymptotic),
            figure(ratio(v)),
        ]
    }));
    table(f, &rows)
}

impl Display for Spectrum {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let eigenvalues: Vec<String> = self.eigenvalues.iter().map(Eigenvalue::to_string).collect();
        let irreducible = self.reducible.as_ref().map_or(
            "yes".into(),
            |Reducibility {
                 classes,
                 states: [from, to],
             }| { format!("no: {classes} classes; ({from}) cannot reach ({to})") },
        );
        write!(
            f,
            "{:<13}{}{}",
            "rate",
            near_one(self.rate),
            if self.converged {
                ""
            } else {
                " (in doubt: see the notes)"
            }
        )?;
        for (name, value) in [
            ("gap", figure(self.gap)),
            ("norm", near_one(self.norm)),
            ("residual", format!("{:.1e}", self.residual)),
            (
                "eigenvalues",
                if eigenvalues.is_empty() {
                    "all 0".into()
                } else {
                    eigenvalues.join(", ")
                },
            ),
            (
                "reversible",
                if self.reversible { "yes" } else { "no" }.into(),
            ),
            ("irreducible", irreducible),
            ("commuting", self.commutation.to_string()),
            (
                "cost",
                format!("{} single-site sweeps an iteration", figure(self.cost)),
            ),
            (
                "speed",
                format!("{} (-ln(rate) / cost)", figure(self.speed)),
            ),
        ] {
            write!(f, "\n{name:<13}{value}")?;
        }
        self.slowest
            .iter()
            .try_for_each(|slowest| write!(f, "\n\n{slowest}"))?;
        self.marginal_chain
            .iter()
            .try_for_each(|chain| write!(f, "\n\n{chain}"))?;
        if !self.variances.is_empty() {
            write_variances(f, &self.variances)?;
        }
        paragraph(f, "For other scans", &self.implications)?;
        paragraph(f, "Notes", &self.notes)
    }
}

impl Display for Mixing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Iterations to come within {} in total variation: ",
            self.epsilon
        )?;
        match (self.lower, self.upper) {
            (None, _) => f.write_str("no number suffices"),
            (Some(lower), None) => write!(f, "at least {lower}"),
            (Some(lower), Some(upper)) if lower == upper => write!(f, "{upper}"),
            (Some(lower), Some(upper)) => write!(f, "from {lower} to {upper}"),
        }?;
        writeln!(f, "\nThe distance is the worst over {}.", self.starts)?;
        let mut rows = headings(if self.exact {
            &["iteration", "distance"]
        } else {
            &["iteration", "at least", "at most"]
        });
        for point in self
            .curve
            .iter()
            .step_by(self.curve.len().div_ceil(24).max(1))
        {
            let bounds = [point.lower, point.upper]
                .map(figure)
                .into_iter()
                .skip(usize::from(self.exact));
            rows.push(
                [point.iteration.to_string()]
                    .into_iter()
                    .chain(bounds)
                    .collect(),
            );
            if point.upper < 1e-3 * self.epsilon {
                break;
            }
        }
        table(f, &rows)?;
        paragraph(f, "Notes", &self.notes)
    }
}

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
