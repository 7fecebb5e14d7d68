//! How much longer a run must be for its ESS and R-hat to be good.

use gibbous_draws::{Goal, ProblemKind, Summary};

/// How the note begins that a run gets if it ends short of its goal.
pub(super) const MISSED: &str = "Stopped short of its goal";

/// Aims this far beyond the goal, since the estimate of ESS is noisy.
const MARGIN: f64 = 1.1;
/// Rounds grow geometrically, so all their summaries cost a few times the last.
const LEAST_GROWTH: f64 = 1.25;
const MOST_GROWTH: f64 = 4.0;
/// A high R-hat does not say how many draws it lacks.
const GROWTH_IF_UNSETTLED: f64 = 1.5;

pub(super) enum Next {
    Done,
    Lengthen(u64),
    /// With a note that says why.
    GiveUp(String),
}

/// Depends on the draws alone, so that an interrupted run decides as it would have.
pub(super) fn next(goal: Goal, summary: &Summary) -> Next {
    let problem_among = |kinds: &[ProblemKind]| {
        let mut problems = summary.verdict.problems.iter();
        problems.find(|problem| kinds.contains(&problem.kind))
    };
    let give_up = |reason: String| {
        let Goal { ess, .. } = goal;
        Next::GiveUp(format!(
            "{MISSED}, a good R-hat and an ESS of {ess}: {reason}."
        ))
    };
    if let Some(problem) = problem_among(&[ProblemKind::NonFinite, ProblemKind::Stuck]) {
        return give_up(problem.description.clone());
    }
    let least_ess = (summary.rows.iter().chain(&summary.watched))
        .map(|row| &row.statistics)
        .filter(|statistics| statistics.sd > 0.0)
        .flat_map(|statistics| [statistics.ess_bulk, statistics.ess_tail])
        .fold(f64::INFINITY, f64::min);
    let unsettled = problem_among(&[
        ProblemKind::HighRHat,
        ProblemKind::LowEss,
        ProblemKind::TooFewDraws,
    ]);
    let least_growth = match unsettled {
        Some(_) => GROWTH_IF_UNSETTLED,
        None if least_ess >= goal.ess as f64 => return Next::Done,
        None => LEAST_GROWTH,
    };
    if summary.draws as u64 >= goal.max_draws {
        return give_up(format!(
            "the least ESS is {} at the cap of {} draws per chain, which `resume --max-draws` raises",
            least_ess.floor(),
            goal.max_draws
        ));
    }
    let growth = (MARGIN * goal.ess as f64 / least_ess).clamp(least_growth, MOST_GROWTH);
    Next::Lengthen(((summary.draws as f64 * growth).ceil() as u64).min(goal.max_draws))
}
