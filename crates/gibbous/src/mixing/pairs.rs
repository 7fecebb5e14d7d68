//! The L-lag bound on a model's own scan.

use gibbous_coupling::{Experiment, LagBound, Trial};
use gibbous_sampler::{CoupledPlan, Plan, State};
use gibbous_scan::{Key, Purpose, chain_key};
use gibbous_syntax::Data;

use super::report::{CURVE_POINTS, Method, Mixing, Pairs, Point};
use super::{MOST_PAIRS, Settings, known};
use crate::spectrum::Exact;
use crate::{Error, Model, Options, Result};

/// Operations that one pair may take by default, and that all the pairs should.
const PAIR_BUDGET: f64 = 1.5e9;
const TOTAL_BUDGET: f64 = 3e9;
/// The default cap, whatever the budget says.
const CAP_RANGE: [f64; 2] = [500.0, 200_000.0];
/// The default number of pairs, likewise, unless a small epsilon needs more.
const PAIRS_RANGE: [f64; 2] = [60.0, 1000.0];
/// By default there are this many times the pairs that could just show a distance of epsilon.
const SURPLUS: f64 = 5.0;
/// Warm-up takes HMC to the bulk of the posterior by other means than its own trajectories.
const HMC_START: u64 = 20;
/// The pairs, and their lag, of the runs that compare couplings.
const CONTEST: (u64, u64) = (6, 10);
/// A pair that is slower than the pilot's by this factor may still finish, unless a cap is given.
const PATIENCE: u64 = 20;

/// Starts copies of a chain, all with one tuning.
struct Starter<'a> {
    plan: &'a Plan,
    tuned: &'a State,
    inits: Option<&'a Data>,
    warmup: u64,
    start_after: u64,
}

impl Starter<'_> {
    fn copy(&self, coupled: &CoupledPlan, key: Key) -> Result<State> {
        // With no warm-up to come, a chain stays at the values that it is given.
        let warmup = match self.inits {
            Some(_) => self.start_after,
            None => self.start_after.max(self.warmup),
        };
        let seed = key.as_number().to_bits();
        let mut chain = self.plan.start(seed, 0, self.inits, Some(warmup))?;
        chain.advance(self.plan.scan(), self.start_after, &mut ())?;
        Ok(coupled.copy_at(self.tuned, &chain.state))
    }

    fn meet(&self, coupled: &CoupledPlan, trial: Trial) -> Result<Option<u64>> {
        let [x, y] = trial.start_keys().map(|key| self.copy(coupled, key));
        Ok(trial.run(coupled, [x?, y?], |x, y| coupled.have_met(x, y))?)
    }

    fn describe(&self) -> String {
        let initial = match self.inits {
            Some(_) => "the given initial values, with any others drawn as `sample` draws them",
            None => "starting values drawn as `sample` draws them",
        };
        match self.start_after {
            0 => initial.to_owned(),
            count => format!("the state after warm-up iteration {count}, from {initial}"),
        }
    }

    /// The reach at which a few separate pairs meet soonest, and those pairs.
    fn contest(&self, coupled: &CoupledPlan, key: Key, cap: u64) -> Result<(f64, LagBound)> {
        let run = |reach, cap| {
            let (rival, (pairs, lag)) = (coupled.with_reach(reach), CONTEST);
            let lag = Some(lag);
            let contest = Experiment {
                key,
                pairs,
                cap,
                lag,
            };
            contest.run(|trial| self.meet(&rival, trial))
        };
        let time = |bound: &LagBound| bound.mean_time().unwrap_or(f64::INFINITY);
        let reaches = coupled.reaches();
        let mut best = (reaches[0], run(reaches[0], cap)?);
        for &reach in &reaches[1..] {
            let enough = if best.1.is_void() {
                cap
            } else {
                2 * best.1.longest()
            };
            let bound = run(reach, cap.min(enough))?;
            if time(&bound) < time(&best.1) {
                best = (reach, bound);
            }
        }
        Ok(best)
    }

    /// The bound, and the cap that its pairs had.
    fn run(&self, coupled: &CoupledPlan, settings: &Settings, key: Key) -> Result<(LagBound, u64)> {
        let cost = 200.0 + coupled.cost(self.tuned);
        let affordable = (PAIR_BUDGET / (3.0 * cost)).clamp(CAP_RANGE[0], CAP_RANGE[1]);
        let cap = settings.cap.unwrap_or(affordable as u64);
        let coupled = match self.contest(coupled, key.with(0), cap)? {
            (_, pairs) if pairs.is_void() => return Ok((pairs, cap)),
            (reach, _) => coupled.with_reach(reach),
        };
        let meet = |trial| self.meet(&coupled, trial);
        let mut experiment = Experiment {
            key: key.with(1),
            pairs: 0,
            cap,
            lag: settings.lag,
        };
        let pilot = experiment.pilot(meet)?;
        let Some(time) = pilot.mean_time() else {
            return Ok((pilot, cap));
        };
        let iterations = (2 * self.start_after + pilot.lag()) as f64 + 3.0 * time;
        let affordable = TOTAL_BUDGET / (cost * iterations + 2.0 * coupled.start_cost(self.tuned));
        let pairs = affordable
            .clamp(PAIRS_RANGE[0], PAIRS_RANGE[1])
            .max(SURPLUS * fewest_pairs(settings))
            .min(MOST_PAIRS as f64);
        experiment.pairs = settings.pairs.unwrap_or(pairs as u64);
        experiment.lag = Some(pilot.lag());
        experiment.cap = settings
            .cap
            .unwrap_or(cap.max(pilot.longest().saturating_mul(PATIENCE)));
        Ok((experiment.run(meet)?, experiment.cap))
    }
}

/// With fewer, the limit is above epsilon even after all have met.
fn fewest_pairs(settings: &Settings) -> f64 {
    ((-settings.confidence).ln_1p() / (-settings.epsilon).ln_1p()).ceil()
}

fn check(options: &Options, settings: &Settings) -> Result<()> {
    let (fewest, most) = (fewest_pairs(settings), settings.pairs.unwrap_or(MOST_PAIRS));
    let problem = if options.inits.len() > 1 {
        "a bound covers one law of starts: give at most one set of initial values".to_owned()
    } else if fewest > most as f64 {
        format!(
            "a distance as small as {:?} takes at least {} pairs to show, and there may be only {most}",
            settings.epsilon, fewest as u64
        )
    } else {
        return Ok(());
    };
    Err(Error::Options(problem))
}

/// A misspelt or missing value would make the bound one for another start.
fn check_inits(model: &Model, inits: &Data) -> Result<()> {
    let mut names = inits.iter().map(|(name, _)| name).peekable();
    if names.peek().is_none() {
        return Err(Error::target("the initial values give no variable"));
    }
    match names.find(|name| model.graph().find_variable(name).is_none()) {
        Some(name) => Err(Error::target(format!(
            "the initial values give `{name}`, which the model does not have"
        ))),
        None => Ok(()),
    }
}

/// `exact` is the closed form of the scan, if it has one.
pub(super) fn bound(
    model: &Model,
    exact: Option<&Exact>,
    options: &Options,
    settings: &Settings,
) -> Result<Mixing> {
    check(options, settings)?;
    let inits = options.inits.first();
    inits.map_or(Ok(()), |inits| check_inits(model, inits))?;
    let plan = crate::plan(model, options)?;
    let scan = Some(plan.report().scan.clone());
    if let Some(answer) = exact.and_then(|exact| known::of_reducible(exact, settings.epsilon)) {
        return Ok(Mixing { scan, ..answer });
    }
    let coupled = CoupledPlan::new(&plan)?;
    let mut first = plan.start(options.seed, 0, inits, options.warmup)?;
    first.advance(plan.scan(), first.warmup(), &mut ())?;
    let is_far = coupled.has_hmc() && inits.is_none();
    let starter = Starter {
        plan: &plan,
        tuned: &first.state,
        inits,
        warmup: first.warmup(),
        start_after: settings
            .start_after
            .unwrap_or(if is_far { HMC_START } else { 0 }),
    };
    // No chain of a run has this number.
    let key = chain_key(options.seed, u32::MAX, Purpose::Steps);
    let (bound, cap) = starter.run(&coupled, settings, key)?;

    let mut notes = Vec::new();
    if plan.report().steps.iter().any(|step| !step.exact) {
        notes.push(format!(
            "The tuning is frozen at that of chain 1 of `sample --seed {}` after its warm-up.",
            options.seed
        ));
    }
    notes.extend(coupled.caveats());
    let mut upper = bound.mixing_time(settings.epsilon, settings.confidence);
    let mut curve = bound.curve(CURVE_POINTS, settings.confidence);
    // Every leading copy was still at the other's start after its lead.
    if bound.mean_time() == Some(0.0) && !plan.report().steps.is_empty() {
        (upper, curve) = (None, Vec::new());
        let note = "The copies never moved, so their meeting shows nothing: the scan may be \
            reducible, or the posterior may be one point.";
        notes.push(note.to_owned());
    } else if upper.is_none() && !bound.is_void() {
        notes.push("So small a distance takes more pairs or a longer lag to show.".to_owned());
    }
    if inits.is_some() && upper.is_some() {
        let note = "A bound from one point cannot see what that point never reaches, such as \
            another mode: try other --inits, or none.";
        notes.push(note.to_owned());
    }
    let curve = curve.into_iter().map(|point| Point {
        estimate: Some(point.estimate),
        standard_error: Some(point.standard_error),
        ..Point::between(point.iteration, None, Some(point.limit.min(1.0)))
    });
    Ok(Mixing {
        upper,
        confidence: settings.confidence,
        scan,
        seed: Some(options.seed),
        pairs: Some(Pairs {
            count: bound.pairs(),
            unmet: bound.unmet(),
            lag: bound.lag(),
            cap,
            mean_time: bound.mean_time(),
            longest_time: (!bound.is_void()).then(|| bound.longest()),
        }),
        notes,
        curve: curve.collect(),
        ..Mixing::new(settings.epsilon, Method::LaggedCoupling, starter.describe())
    })
}
