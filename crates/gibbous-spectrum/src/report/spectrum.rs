//! The analysis of one scan.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::text::{figure, headings, near_one, paragraph, table};
use crate::block::abridge;
use crate::rate::RESOLUTION;

/// The most rows of variances or transitions to print.
const PRINTED: usize = 12;

/// How fast one scan converges, and why. `Q` is one iteration, and `Π` a draw from the target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spectrum {
    /// The spectral radius of `Q - Π`.
    pub rate: f64,
    /// `1 - rate`, to full relative accuracy for a mixture of steps.
    pub gap: f64,
    /// The norm of `Q - Π`, which bounds the first iterations too.
    pub norm: f64,
    /// `|Qf - λf|` for the unit eigenfunction behind the rate or the norm, whichever is larger.
    pub residual: f64,
    /// False if an eigensolver stopped at its limit of work, the rate is too sensitive to
    /// rounding to be trusted, or the gap is too small to resolve. A note then says which.
    pub converged: bool,
    /// The nonzero eigenvalues of largest modulus. For a Gaussian, those of linear functions, after
    /// that of a quadratic if it is slower. On a large target a repeated one may appear once.
    pub eigenvalues: Vec<Eigenvalue>,
    /// Whether `Q` is self-adjoint.
    pub reversible: bool,
    /// Present if some states cannot reach each other.
    pub reducible: Option<Reducibility>,
    /// Which steps commute.
    pub commutation: Commutation,
    /// Present for a cycle of two blocks that split the coordinates.
    pub marginal_chain: Option<MarginalChain>,
    /// For each coordinate, or for those that a note describes.
    pub variances: Vec<Variance>,
    /// Absent if the rate is 0.
    pub slowest: Option<Slowest>,
    /// The mean cost of an iteration, in single-site sweeps.
    pub cost: f64,
    /// `-ln(rate) / cost`. Infinite, and `null` in JSON, if the rate is 0.
    pub speed: f64,
    /// What follows for other scans of this target.
    pub implications: Vec<String>,
    /// What was left out or is in doubt.
    pub notes: Vec<String>,
}

/// A complex number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Eigenvalue {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

/// How a scan splits the support.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reducibility {
    /// The number of sets of states that the chain cannot leave.
    pub classes: usize,
    /// Two states that cannot reach each other, such as `a = 0, b = 1`.
    pub states: [String; 2],
}

/// Which of a scan's distinct steps commute.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Commutation {
    /// The number of distinct steps.
    pub steps: usize,
    /// The number of pairs that commute.
    pub count: u64,
    /// False if only pairs that the target's graph separates were counted.
    pub complete: bool,
    /// The first 256 of those pairs.
    pub pairs: Vec<[String; 2]>,
}

/// The reversible chain that the second block of a two-block cycle follows by itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarginalChain {
    /// The block.
    pub block: String,
    /// Its rate and its norm, which equal the cycle's rate.
    pub rate: f64,
    /// Absent beyond 64 states or 16 normal coordinates.
    pub kernel: Option<MarginalKernel>,
}

/// The transition of a marginal chain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum MarginalKernel {
    /// A matrix of probabilities.
    Finite {
        /// The block's states of positive probability.
        states: Vec<String>,
        /// A row for each state moved from.
        transitions: Vec<Vec<f64>>,
    },
    /// An autoregression about the mean.
    Gaussian {
        /// A row for each new coordinate, and a column for each old one.
        coefficients: Vec<Vec<f64>>,
        /// The covariance of the innovation.
        covariance: Vec<Vec<f64>>,
    },
}

/// The precision of a coordinate's average.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variance {
    /// The coordinate.
    pub name: String,
    /// Its variance under the target.
    pub stationary: f64,
    /// The limit of `t` times the variance of its mean over `t` iterations.
    pub asymptotic: f64,
}

/// The function that the scan forgets most slowly.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slowest {
    /// In words, such as `alpha against beta`.
    pub description: String,
    /// The 12 largest, largest first. The squares of all of them sum to 1.
    pub loadings: Vec<Loading>,
    /// The step that would remove it, in the scan language. A long one names whole variables.
    pub block: String,
    /// That step's coordinates.
    #[serde(skip)]
    pub coordinates: crate::Block,
    /// The share of the function's variance that this step removes, unless too costly to find.
    pub removes: Option<f64>,
}

/// A coordinate's part in a direction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loading {
    /// The coordinate.
    pub name: String,
    /// For a Gaussian, its move in conditional standard deviations. For a finite target, the
    /// spread of the function's mean given the coordinate, with the sign of their correlation.
    pub loading: f64,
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

impl Display for Reducibility {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [from, to] = &self.states;
        write!(
            f,
            "The scan is reducible: it cannot get from ({from}) to ({to})."
        )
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
            (
                "gap",
                match self.reducible.is_none() && self.gap < RESOLUTION {
                    true => format!("below {RESOLUTION:e}"),
                    false => figure(self.gap),
                },
            ),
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
