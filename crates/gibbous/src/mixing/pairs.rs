//! The L-lag bound on a model's own scan.

use gibbous_coupling::{Experiment, LagBound, Trial};
use gibbous_sampler::{CoupledPlan, Plan, State};
use gibbous_scan::{Key, Purpose, chain_key, with_threads};
use gibbous_syntax::Data;

use super::report::{CURVE_POINTS, Method, Mixing, Pairs, Point};
use super::{Settings, Start};
use crate::{Error, Model, Options, Result};

/// Operations that one pair may take by default, and that all the pairs should.
const PAIR_BUDGET: f64 = 1.5e9;
const TOTAL_BUDGET: f64 = 3e9;
/// The default cap, whatever the budget says.
const CAP_RANGE: [f64; 2] = [500.0, 200_000.0];
/// The default number of pairs, likewise, unless a small epsilon needs more.
const PAIRS_RANGE: [f64; 2] = [60.0, 2000.0];
/// Pairs by default, times epsilon. With these, the limit is within about a third of the estimate.
const PAIRS_TIMES_EPSILON: f64 = 15.0;
/// The runs that compare couplings.
const CONTEST: (u64, u64) = (6, 10);
/// A pair that is slower than the pilot's by this factor may still finish, unless a cap is given.
const PATIENCE: u64 = 20;

/// Starts copies of a chain, all with one tuning.
struct Starter<'a> {
    plan: &'a Plan,
    tuned: &'a State,
    inits: Option<&'a Data>,
    warmup: Option<u64>,
    start: Start,
}

impl Starter<'_> {
    fn copy(&self, coupled: &CoupledPlan, key: Key) -> Result<State> {
        let warmup = match (self.start, self.inits) {
            // With no warm-up to come, a chain stays at the values that it is given.
            (Start::Initial, Some(_)) => Some(0),
            _ => self.warmup,
        };
        let seed = key.as_number().to_bits();
        let mut chain = self.plan.start(seed, 0, self.inits, warmup)?;
        if self.start == Start::Warm {
            chain.advance(self.plan.scan(), chain.warmup(), &mut ())?;
        }
        Ok(coupled.copy_at(self.tuned, &chain.state))
    }

    fn meet(&self, coupled: &CoupledPlan, trial: Trial) -> Result<Option<u64>> {
        let [x, y] = trial.start_keys().map(|key| self.copy(coupled, key));
        Ok(trial.run(coupled, [x?, y?], |x, y| coupled.have_met(x, y))?)
    }

    fn describe(&self, warmup: u64) -> String {
        let initial = match self.inits {
            Some(_) => "the given initial values, with any others drawn as `sample` draws them",
            None => "starting values drawn as `sample` draws them",
        };
        match self.start {
            Start::Initial => initial.to_owned(),
            Start::Warm => format!("the end of {warmup} iterations of warm-up from {initial}"),
        }
    }

    /// The coupling under which a few separate pairs meet soonest.
    fn best<'a>(&self, coupled: &CoupledPlan<'a>, key: Key, cap: u64) -> Result<CoupledPlan<'a>> {
        let reaches = coupled.reaches();
        let mut contest = Experiment {
            key,
            pairs: CONTEST.0,
            cap,
            lag: Some(CONTEST.1),
        };
        let mut best = (f64::INFINITY, coupled.with_reach(reaches[0]));
        for &reach in reaches.iter().filter(|_| reaches.len() > 1) {
            let rival = coupled.with_reach(reach);
            let bound = contest.run(|trial| self.meet(&rival, trial))?;
            if let Some(time) = bound.mean_time().filter(|&time| time < best.0) {
                best = (time, rival);
                contest.cap = contest.cap.min(2 * bound.longest());
            }
        }
        Ok(best.1)
    }

    /// The bound, and the cap that its pairs had.
    fn run(&self, coupled: &CoupledPlan, settings: &Settings, key: Key) -> Result<(LagBound, u64)> {
        let cost = 200.0 + coupled.cost(self.tuned);
        let affordable = (PAIR_BUDGET / (3.0 * cost)).clamp(CAP_RANGE[0], CAP_RANGE[1]);
        let cap = settings.cap.unwrap_or(affordable as u64);
        let coupled = self.best(coupled, key.with(0), cap)?;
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
        let starting = match self.start {
            Start::Initial => 50.0,
            Start::Warm => 2.0 * self.warmup.unwrap_or(self.plan.report().warmup) as f64,
        };
        let affordable = TOTAL_BUDGET / (cost * (starting + pilot.lag() as f64 + 3.0 * time));
        let pairs = affordable
            .clamp(PAIRS_RANGE[0], PAIRS_RANGE[1])
            .max(settings.fewest_pairs() * PAIRS_TIMES_EPSILON / 3.0);
        experiment.pairs = settings.pairs.unwrap_or(pairs as u64);
        experiment.lag = Some(pilot.lag());
        experiment.cap = settings
            .cap
            .unwrap_or(cap.max(pilot.longest().saturating_mul(PATIENCE)));
        Ok((experiment.run(meet)?, experiment.cap))
    }
}

pub(super) fn bound(model: &Model, options: &Options, settings: &Settings) -> Result<Mixing> {
    if options.inits.len() > 1 {
        return Err(Error::Options(
            "a bound covers one law of starts: give at most one set of initial values".to_owned(),
        ));
    }
    let plan = crate::plan(model, options)?;
    let coupled = CoupledPlan::new(&plan)?;
    let inits = options.inits.first();
    let mut first = plan.start(options.seed, 0, inits, options.warmup)?;
    first.advance(plan.scan(), first.warmup(), &mut ())?;
    let starter = Starter {
        plan: &plan,
        tuned: &first.state,
        inits,
        warmup: options.warmup,
        start: settings.start,
    };
    // No chain of a run has this number.
    let key = chain_key(options.seed, u32::MAX, Purpose::Steps);
    let (bound, cap) = with_threads(options.threads, || starter.run(&coupled, settings, key))?;

    let mut notes = Vec::new();
    if plan.report().steps.iter().any(|step| !step.exact) {
        notes.push(format!(
            "The tuning is frozen at that of chain 1 of `sample --seed {}` after its warm-up.",
            options.seed
        ));
    }
    notes.extend(coupled.caveats());
    let starts = starter.describe(first.warmup());
    Ok(Mixing {
        scan: Some(plan.report().scan.clone()),
        seed: Some(options.seed),
        notes,
        ..report(&bound, cap, starts, settings)
    })
}

pub(super) fn report(bound: &LagBound, cap: u64, starts: String, settings: &Settings) -> Mixing {
    let curve = bound.curve(CURVE_POINTS, settings.confidence).into_iter();
    let curve = curve.map(|point| Point {
        iteration: point.iteration,
        lower: None,
        upper: Some(point.limit.min(1.0)),
        estimate: Some(point.estimate),
        standard_error: Some(point.standard_error),
    });
    Mixing {
        upper: bound.mixing_time(settings.epsilon, settings.confidence),
        confidence: settings.confidence,
        pairs: Some(Pairs {
            count: bound.pairs(),
            unmet: bound.unmet(),
            lag: bound.lag(),
            cap,
            mean_time: bound.mean_time(),
            longest_time: (!bound.is_void()).then(|| bound.longest()),
        }),
        curve: curve.collect(),
        ..Mixing::new(settings.epsilon, Method::LaggedCoupling, starts)
    }
}
