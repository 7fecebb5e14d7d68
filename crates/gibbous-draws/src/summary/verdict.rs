//! Whether to trust a run, in one line.

use std::fmt;

use gibbous_gap::Estimate;
use serde::Serialize;

use super::limits::{self, Limits};
use super::rows::{Motion, Row};
use super::{ChainWarning, counted};
use crate::Chain;

/// Prints as its `message`.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// No problem was found, which does not prove convergence.
    pub trusted: bool,
    pub message: String,
    /// The worst case of each kind, the gravest kind first.
    pub problems: Vec<Problem>,
    /// Estimated only if the run mixed poorly.
    pub gap: Option<Estimate>,
}

/// A reason not to trust a run.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The worst column, for the kinds that concern one.
    pub variable: Option<String>,
    pub description: String,
}

/// The verdict's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    NonFinite,
    Stuck,
    Warning,
    Unfinished,
    TooFewDraws,
    HighRHat,
    LowEss,
}

impl ProblemKind {
    fn advice(self) -> &'static str {
        match self {
            Self::NonFinite => {
                "Look in its definition for an overflow, or a function outside its domain"
            }
            Self::Stuck => {
                "More draws will not help: update it in a block with the nodes that pin it down"
            }
            Self::Warning => "Try a longer warm-up, tighter priors or another parameterisation",
            Self::Unfinished => "Let it finish, or continue it with `gibbous resume`",
            Self::TooFewDraws | Self::LowEss => "Take more draws",
            Self::HighRHat => {
                "Take a longer warm-up and more draws; if that fails, look for several modes or an unidentified parameter"
            }
        }
    }

    fn of_run(self, description: String) -> Problem {
        Problem {
            kind: self,
            variable: None,
            description,
        }
    }

    /// Describes the worst of `cases`, if there are any.
    fn of_worst<T>(
        self,
        cases: Vec<(&Row, T)>,
        badness: impl Fn(&Row) -> f64,
        describe: impl Fn(&Row, &T) -> String,
    ) -> Option<Problem> {
        let (row, detail) = cases
            .iter()
            .rev()
            .max_by(|a, b| badness(a.0).total_cmp(&badness(b.0)))?;
        let mut description = describe(row, detail);
        if cases.len() > 1 {
            description += &format!(" (and {})", counted(cases.len() as u64 - 1, "other"));
        }
        Some(Problem {
            kind: self,
            variable: Some(row.name.clone()),
            description,
        })
    }
}

impl Verdict {
    /// `rows` summarise `draws` draws of each of `used` of the chains.
    pub(super) fn new(
        chains: &[Chain],
        used: usize,
        draws: usize,
        rows: &[Row],
        warnings: &[ChainWarning],
    ) -> Self {
        let judged = limits::assign(rows, used);
        let few_draws = too_few_draws(used, draws);
        let enough = few_draws.is_none();
        let problems: Vec<Problem> = [
            non_finite(rows),
            stuck(rows).filter(|_| enough),
            spoiling(warnings),
            unfinished(chains),
            few_draws,
            high_r_hat(&judged),
            low_ess(&judged).filter(|_| enough),
        ]
        .into_iter()
        .flatten()
        .collect();
        let message = match problems.first() {
            Some(gravest) => {
                let descriptions: Vec<&str> = problems
                    .iter()
                    .map(|problem| problem.description.as_str())
                    .collect();
                format!(
                    "Do not trust this run: {}. {}.",
                    descriptions.join("; "),
                    gravest.kind.advice()
                )
            }
            None => reassurance(&judged, used),
        };
        Self {
            trusted: problems.is_empty(),
            message: message.replace(['\n', '\r'], " "),
            problems,
            gap: None,
        }
    }

    pub(super) fn blames_mixing(&self) -> bool {
        use ProblemKind::{HighRHat, LowEss, Stuck, TooFewDraws};
        let has = |kind| self.problems.iter().any(|problem| problem.kind == kind);
        (has(Stuck) || has(HighRHat) || has(LowEss)) && !has(TooFewDraws)
    }

    /// Adds why the chains are slow, if they are: R-hat can be high by chance.
    pub(super) fn explain(&mut self, estimate: Estimate, thin: u64) {
        /// Between draws. At 2/3, five draws are worth one.
        const SLOW_RATE: f64 = 2.0 / 3.0;
        if estimate.rate.powf(thin as f64) >= SLOW_RATE {
            self.message += &format!(" {}", estimate.in_brief()).replace(['\n', '\r'], " ");
        }
        self.gap = Some(estimate);
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

fn non_finite(rows: &[Row]) -> Option<Problem> {
    ProblemKind::NonFinite.of_worst(
        rows.iter()
            .filter(|row| row.non_finite > 0)
            .map(|row| (row, ()))
            .collect(),
        |row| row.non_finite as f64,
        |row, ()| {
            format!(
                "{} is NaN or infinite in {}",
                row.name,
                counted(row.non_finite as u64, "draw")
            )
        },
    )
}

fn stuck(rows: &[Row]) -> Option<Problem> {
    ProblemKind::Stuck.of_worst(
        rows.iter()
            .filter(|row| row.motion == Motion::Stuck)
            .map(|row| (row, ()))
            .collect(),
        |row| row.statistics.sd,
        |row, ()| format!("the chains are stuck at different values of {}", row.name),
    )
}

fn spoiling(warnings: &[ChainWarning]) -> Option<Problem> {
    let spoiling = warnings.iter().filter(|raised| raised.warning.spoils_trust);
    let worst = spoiling.rev().max_by_key(|raised| raised.warning.count)?;
    let times = counted(worst.warning.count, "time");
    Some(ProblemKind::Warning.of_run(format!(
        "{} ({times} in chain {})",
        worst.warning.message, worst.chain
    )))
}

fn unfinished(chains: &[Chain]) -> Option<Problem> {
    let count = chains.iter().filter(|chain| !chain.is_finished()).count();
    let all = counted(chains.len() as u64, "chain");
    (count > 0).then(|| ProblemKind::Unfinished.of_run(format!("{count} of {all} did not finish")))
}

fn too_few_draws(chains: usize, draws: usize) -> Option<Problem> {
    let (total, needed) = (chains * draws, Limits::plain(chains).ess);
    let description = format!(
        "it has {} in all, and needs at least {needed}",
        counted(total as u64, "draw")
    );
    ((total as f64) < needed).then(|| ProblemKind::TooFewDraws.of_run(description))
}

fn high_r_hat(judged: &[(&Row, Limits)]) -> Option<Problem> {
    ProblemKind::HighRHat.of_worst(
        judged
            .iter()
            .copied()
            .filter(|(row, limits)| row.statistics.r_hat > limits.r_hat)
            .collect(),
        |row| row.statistics.r_hat,
        |row, limits| {
            // Rounded up, so that it never prints as equal to the limit.
            let r_hat = (row.statistics.r_hat * 1000.0).ceil() / 1000.0;
            format!(
                "R-hat is {r_hat:.3}, above {}, for {}",
                (limits.r_hat * 1000.0 + 1e-9).floor() / 1000.0,
                row.name
            )
        },
    )
}

fn low_ess(judged: &[(&Row, Limits)]) -> Option<Problem> {
    ProblemKind::LowEss.of_worst(
        judged
            .iter()
            .copied()
            .filter(|(row, limits)| row.least_ess() < limits.ess)
            .collect(),
        |row| -row.least_ess(),
        |row, limits| {
            format!(
                "ESS is {}, below {}, for {}",
                row.least_ess().floor(),
                limits.ess.ceil(),
                row.name
            )
        },
    )
}

fn reassurance(judged: &[(&Row, Limits)], chains: usize) -> String {
    let rows = || judged.iter().map(|&(row, _)| row);
    let Some(slowest) = rows().min_by(|a, b| a.least_ess().total_cmp(&b.least_ess())) else {
        return "No problem found, but every column is constant, so mixing cannot be judged."
            .into();
    };
    let mut message = format!(
        "No problem found: the least ESS is {:.0} ({})",
        slowest.least_ess(),
        slowest.name
    );
    let compared = rows().filter(|row| !row.statistics.r_hat.is_nan());
    if let Some(worst) = compared.max_by(|a, b| a.statistics.r_hat.total_cmp(&b.statistics.r_hat)) {
        message += &format!(
            " and the greatest R-hat {:.3} ({})",
            worst.statistics.r_hat, worst.name
        );
    } else if chains == 1 {
        message += ", but one chain gives no R-hat: run several to see whether they agree";
    }
    let plain = Limits::plain(chains);
    let excused = rows().filter(|row| plain.excess(row) > 1.0).count();
    if excused > 0 {
        message += &format!(
            "; {excused} of {} columns missed R-hat {} or ESS {}, by no more than chance explains in large arrays",
            judged.len(),
            plain.r_hat,
            plain.ess
        );
    }
    message + "."
}
