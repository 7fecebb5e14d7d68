//! Choosing among the candidate scans, by a trial where their structure leaves doubt.

use gibbous_graph::Model;
use gibbous_scan::{Key, Scan};

use super::auto::{Strategy, Survey};
use super::pilot::Trial;
use super::schedule::Schedule;
use super::stage::Builder;
use crate::start::starting_values;

/// A scan with no more iterations than this for an effective draw is not worth challenging.
const GOOD_ENOUGH: f64 = 5.0;
/// Past this size of graph a trial would hold up the start, so the first candidate is taken.
const LARGEST_TRIED: usize = 1_000_000;
/// What an iteration costs beyond its steps.
const OVERHEAD: f64 = 500.0;

/// The best of the scans that `auto` considers. `original` is the model before any collapse.
pub(super) fn choose(builder: &mut Builder, original: &Model, seed: u64) -> Schedule {
    let survey = Survey::of(builder);
    let candidates = survey.candidates(builder);
    let model = builder.structure.model;
    let is_doubtful = candidates.strategies.len() > 1 && model.graph().size() <= LARGEST_TRIED;
    let start = is_doubtful
        .then(|| starting_values(original, None, Key::new(seed)).ok())
        .flatten();

    let (mut tried, mut notes): (Vec<(Strategy, Schedule, Trial)>, _) = (Vec::new(), Vec::new());
    let fallbacks = [Strategy::Gradient, Strategy::SingleSite]
        .into_iter()
        .filter(|strategy| !candidates.strategies.contains(strategy));
    for (position, strategy) in candidates
        .strategies
        .iter()
        .copied()
        .chain(fallbacks)
        .enumerate()
    {
        let is_settled = |(.., trial): &(_, _, Trial)| {
            position >= candidates.strategies.len() || trial.slowness(&[trial]) <= GOOD_ENOUGH
        };
        if tried.iter().any(is_settled) {
            break;
        }
        let mut schedule = match candidates.scan(builder, strategy) {
            Ok(scan) => Schedule::new(scan, &builder.names),
            Err(why) => {
                notes.push(format!("no {}: {}", strategy.name(), why.describe(model)));
                continue;
            }
        };
        let Some(start) = &start else {
            schedule.notes = notes;
            return schedule;
        };
        let trial = Trial::run(model, &schedule.scan, start, seed);
        tried.push((strategy, schedule, trial));
    }

    let trials: Vec<_> = tried.iter().map(|(.., trial)| trial).collect();
    let slowness: Vec<_> = trials.iter().map(|trial| trial.slowness(&trials)).collect();
    let has_rivals = tried.len() > 1;
    notes.extend(tried.iter().zip(&slowness).filter(|_| has_rivals).map(|((strategy, _, trial), slowness)| {
        format!("in a trial, {} took about {slowness:.0} iterations of {:.0} operations for an effective draw", strategy.name(), trial.cost)
    }));
    // A trial this short flatters slow scans, and a run of fixed length needs quick ones, so
    // slowness counts for more than cost.
    let score = |k: usize| slowness[k].powf(1.5) * (trials[k].cost + OVERHEAD);
    let best = (0..tried.len()).min_by(|&a, &b| score(a).total_cmp(&score(b)));
    let schedule = best.map_or_else(
        || Schedule::new(Scan::cycle([]), &builder.names),
        |best| tried.swap_remove(best).1,
    );
    Schedule { notes, ..schedule }
}
