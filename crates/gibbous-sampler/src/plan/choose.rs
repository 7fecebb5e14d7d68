//! Choosing among the candidate scans, by a trial where their structure leaves doubt.

use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_scan::{Key, Scan};
use gibbous_syntax::Error;

use super::Settings;
use super::auto::{Strategy, Survey};
use super::claims::Claims;
use super::explore::best_start;
use super::labels::{Symmetry, classes_of};
use super::pilot::Trial;
use super::schedule::Schedule;
use super::stage::{Builder, Stage};
use crate::collapse::{Collapsed, Scope};
use crate::site::Structure;
use crate::start::starting_values;

/// A scan with no more iterations than this for an effective draw is not worth challenging.
const GOOD_ENOUGH: f64 = 5.0;
/// Past this size of graph a trial would hold up the start, so the first candidate is taken.
const LARGEST_TRIED: usize = 1_000_000;
/// What an iteration costs beyond its steps.
const OVERHEAD: f64 = 500.0;
/// About what single-site steps cost for each factor. Sums that cost less are never challenged.
const PLAIN_COST_PER_FACTOR: f64 = 150.0;
/// Trials of slow scans differ by about this factor from luck alone, so a rival must beat the first
/// scan with states summed out by more.
const TRIAL_NOISE: f64 = 4.0;
const RELABEL_CHANCE: f64 = 0.01;

/// A scan that has been built, and perhaps tried.
struct Candidate {
    name: String,
    schedule: Schedule,
    trial: Option<Trial>,
}

/// The collapses and the scan for `auto`.
pub(super) fn choose(
    model: &Arc<Model>,
    settings: &Settings,
) -> Result<(Collapsed, Schedule), Error> {
    let (mut collapses, mut candidates, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let claims = Claims::of(model, &settings.collapse)?;
    for scope in [Scope::Everything, Scope::ContinuousOnly] {
        let (collapsed, analysis) = Collapsed::new(model, &settings.collapse, scope, &claims)?;
        let structure = Structure::with(&collapsed.model, analysis);
        let own = try_strategies(
            &mut Builder::new(&structure, model),
            &claims,
            &collapsed,
            settings.seed,
            &mut notes,
        );
        let plain_cost = PLAIN_COST_PER_FACTOR * f64::from(model.factor_count());
        let is_good = |trial: &Trial| {
            trial.slowness(&[trial]) <= GOOD_ENOUGH && trial.cost <= plain_cost.max(10_000.0)
        };
        let is_settled = !collapsed.sums_states
            || own
                .iter()
                .any(|candidate| candidate.trial.as_ref().is_none_or(is_good));
        candidates.extend(
            own.into_iter()
                .map(|candidate| (collapses.len(), candidate)),
        );
        notes.extend(collapsed.notes.iter().cloned());
        collapses.push(collapsed);
        if is_settled {
            break;
        }
    }
    if candidates
        .iter()
        .any(|(_, candidate)| candidate.trial.is_some())
    {
        candidates.retain(|(_, candidate)| candidate.trial.is_some());
    }
    let trials: Vec<_> = candidates
        .iter()
        .filter_map(|(_, candidate)| candidate.trial.as_ref())
        .collect();
    let slowness: Vec<_> = trials.iter().map(|trial| trial.slowness(&trials)).collect();
    for ((trial, slowness), (_, candidate)) in trials
        .iter()
        .zip(&slowness)
        .zip(&candidates)
        .filter(|_| trials.len() > 1)
    {
        let (name, cost) = (&candidate.name, trial.cost);
        notes.push(format!("in a trial, {name} took about {slowness:.0} iterations of {cost:.0} operations for an effective draw"));
    }
    // A trial this short flatters slow scans, and a run of fixed length needs quick ones, so
    // slowness counts for more than cost.
    let favour = |k: usize| {
        if k == 0 && collapses[0].sums_states {
            TRIAL_NOISE
        } else {
            1.0
        }
    };
    let score = |k: usize| slowness[k].powf(1.5) * (trials[k].cost + OVERHEAD) / favour(k);
    let best = (0..trials.len())
        .min_by(|&a, &b| score(a).total_cmp(&score(b)))
        .unwrap_or(0);
    // Modes and labels are found with the states summed out, but belong to the posterior.
    let first = &candidates[0].1.schedule;
    let (may_have_modes, cautions) = (first.may_have_modes, first.cautions.clone());
    let (collapse, Candidate { schedule, .. }) = candidates.swap_remove(best);
    Ok((
        collapses.swap_remove(collapse),
        Schedule {
            notes,
            cautions,
            may_have_modes: may_have_modes || schedule.may_have_modes,
            ..schedule
        },
    ))
}

/// Builds and tries strategies until one is good enough. There is always at least one.
fn try_strategies(
    builder: &mut Builder,
    claims: &Claims,
    collapsed: &Collapsed,
    seed: u64,
    notes: &mut Vec<String>,
) -> Vec<Candidate> {
    let sums_states = collapsed.sums_states || collapsed.sums_asked_states;
    let survey = Survey::of(builder, claims);
    let drafts = survey.candidates(builder);
    let model = builder.structure.model;
    let has_discrete = survey.has_discrete() || sums_states;
    let is_doubtful =
        (drafts.strategies.len() > 1 || has_discrete) && model.graph().size() <= LARGEST_TRIED;
    let mut start = (is_doubtful || sums_states)
        .then(|| starting_values(model, None, Key::new(seed)).ok())
        .flatten();

    let mut tried: Vec<Candidate> = Vec::new();
    let fallbacks = [Strategy::Gradient, Strategy::SingleSite]
        .into_iter()
        .filter(|strategy| !drafts.strategies.contains(strategy));
    for (position, strategy) in drafts
        .strategies
        .iter()
        .copied()
        .chain(fallbacks)
        .enumerate()
    {
        let is_good = |candidate: &Candidate| {
            candidate
                .trial
                .as_ref()
                .is_none_or(|trial| trial.slowness(&[trial]) <= GOOD_ENOUGH)
        };
        if tried
            .iter()
            .any(|candidate| position >= drafts.strategies.len() || is_good(candidate))
        {
            break;
        }
        match drafts.parts(builder, strategy) {
            Ok(mut parts) => {
                let labels = Labels::of(builder, start.as_deref().filter(|_| sums_states));
                parts.splice(..0, labels.moves);
                parts.extend(claims.stages(&builder.names).map(Scan::Step));
                let scan = if parts.len() == 1 {
                    parts.remove(0)
                } else {
                    Scan::cycle(parts)
                };
                let mut schedule = Schedule {
                    cautions: labels.cautions,
                    may_have_modes: start.is_some()
                        && (labels.are_selected
                            || collapsed.sums_counts
                            || strategy == Strategy::GradientWithCounts),
                    ..Schedule::new(scan, &builder.names)
                };

                let trial = start.as_mut().filter(|_| is_doubtful).map(|start| {
                    match has_discrete && tried.is_empty() {
                        true => first_trial(model, &mut schedule, start, seed),
                        false => Trial::run(model, &schedule.scan, start, seed),
                    }
                });
                let name = format!(
                    "{}{}",
                    strategy.name(),
                    if sums_states {
                        " with states summed out"
                    } else {
                        ""
                    }
                );
                tried.push(Candidate {
                    name,
                    schedule,
                    trial,
                });
            }
            Err(why) => notes.push(format!("no {}: {}", strategy.name(), why.describe(model))),
        }
    }
    tried
}

/// The first trial of a model with latent states, which a start in a minor mode would spoil. It
/// leaves its start in `start`. If only a second try went well, chains will try several starts too.
fn first_trial(model: &Model, schedule: &mut Schedule, start: &mut Vec<f64>, seed: u64) -> Trial {
    let scan = &schedule.scan;
    let explore = |attempt: u64| {
        let fresh = |key| starting_values(model, None, key);
        best_start(model, scan, Key::new(seed).with(attempt), fresh).ok()
    };
    if let Some(better) = schedule.may_have_modes.then(|| explore(0)).flatten() {
        *start = better;
    }
    let first = Trial::run(model, scan, start, seed);
    let is_slow = first.slowness(&[&first]) > GOOD_ENOUGH;
    let Some(other) = is_slow.then(|| explore(1)).flatten() else {
        return first;
    };
    let second = Trial::run(model, scan, &other, seed);
    let gain = first.slowness(&[&first, &second]) / second.slowness(&[&first, &second]);
    if gain <= 1.0 {
        return first;
    }
    *start = other;
    schedule.may_have_modes |= gain > TRIAL_NOISE;
    second
}

/// What is to be done and said about the labels of latent classes.
#[derive(Default)]
struct Labels {
    moves: Vec<Scan<Stage>>,
    cautions: Vec<String>,
    /// Some summed state selects among unknowns.
    are_selected: bool,
}

impl Labels {
    fn of(builder: &Builder, point: Option<&[f64]>) -> Labels {
        let (model, mut labels) = (builder.structure.model, Labels::default());
        let Some(point) = point else { return labels };
        for classes in classes_of(builder.original, model) {
            labels.are_selected = true;
            match classes.symmetry(model, point) {
                Symmetry::Broken => {}
                Symmetry::PriorOnly => {
                    let stage = Scan::Step(Stage { is_net: true, ..builder.relabel(classes.labelling) });
                    labels.moves.extend(Scan::weighted([(RELABEL_CHANCE, stage), (1.0 - RELABEL_CHANCE, Scan::cycle([]))]));
                }
                Symmetry::Complete => labels.cautions.push(format!(
                    "Nothing in the model tells the classes of `{}` apart, so chains may label them differently. \
                     Order a parameter, or read only what does not depend on the labels.",
                    model.variables()[classes.variable].name()
                )),
            }
        }
        labels
    }
}
