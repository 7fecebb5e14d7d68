//! Estimating a scan's gap by running it for as long as the estimate needs.

use std::ops::ControlFlow;

use gibbous_gap::{Direction, Settings, Symmetry, variable_of};
use gibbous_sampler::{Plan, PlannedStep, State};
use gibbous_scan::{Chain, Position, Request, Scan, Step, run_in_parallel, sink_fn};

use super::followed::{Followed, Motion};
use super::{Answer, Options};
use crate::{Error, Result};

const CHAINS: u32 = 4;
const SCREENING_SWEEPS: u64 = 100;
const FIRST_SWEEPS: u64 = 1000;
/// Each chain holds at most this many rows, and is thinned to fit.
const MOST_ROWS: u64 = 4000;
/// A run is long enough once each chain has lasted this many times the inverse of the gap.
const ENOUGH_RELAXATIONS: f64 = 250.0;
/// Below this, the run has probably not seen how slow it is.
const FEW_RELAXATIONS: f64 = 15.0;
/// A run is lengthened only within this many operations: some seconds.
const BUDGET: f64 = 1e10;
/// What an iteration costs before any step.
const OVERHEAD: f64 = 30.0;

/// Started chains, past their warm-up of `pace` iterations for each that the plan asks.
pub(super) fn warm_chains(plan: &Plan, options: &Options, pace: u64) -> Result<Vec<Chain<State>>> {
    let warmup = plan.report().warmup * pace;
    let warm = |index| {
        let mut chain = plan.start(options.seed, index, None, Some(warmup))?;
        chain.advance(plan.scan(), warmup, &mut ())?;
        Ok(chain)
    };
    (run_in_parallel(0..CHAINS, options.threads, warm).into_iter()).collect()
}

/// Advances a chain by `count` times `thin` iterations, and shows every `thin`-th state.
pub(super) fn watch(
    plan: &Plan,
    chain: &mut Chain<State>,
    [count, thin]: [u64; 2],
    mut see: impl FnMut(&mut State, &Position),
) -> Result<()> {
    let mut sink = sink_fn(|state: &mut State, at| {
        see(state, at);
        Ok(ControlFlow::Continue(()))
    });
    for _ in 0..count {
        chain.advance(plan.scan(), thin - 1, &mut ())?;
        chain.advance(plan.scan(), 1, &mut sink)?;
    }
    Ok(())
}

/// Unknowns updated in an iteration, on average.
fn updates(scan: &Scan<PlannedStep>) -> f64 {
    match scan {
        Scan::Step(step) => step.footprint().writes.len() as f64,
        Scan::Cycle(parts) => parts.iter().map(updates).sum(),
        Scan::Mix(branches) => branches.iter().map(|(p, scan)| p * updates(scan)).sum(),
    }
}

/// `scan` is what the plan does, and `text` what the user called it.
pub(super) fn measure(
    plan: &Plan,
    text: String,
    scan: Scan<Request>,
    options: &Options,
) -> Result<Answer> {
    let outline = plan.outline();
    let pace = (outline.slots().len() as f64 / updates(plan.scan()).max(1.0)).round();
    let pace = pace.max(1.0) as u64;
    let mut chains = warm_chains(plan, options, pace)?;
    let cost = chains.iter().map(|c| plan.cost(&c.state)).sum::<f64>() / f64::from(CHAINS);

    let screen = |chain| {
        let mut motion = Motion::new(&outline);
        watch(plan, chain, [SCREENING_SWEEPS, pace], |state, _| {
            motion.add(&outline, state.values());
        })?;
        Ok(motion)
    };
    let motions = run_in_parallel(&mut chains, options.threads, screen);
    let motions = motions.into_iter().collect::<Result<Vec<_>>>()?;
    let followed = Followed::choose(&outline, &motions);

    let sweeps = options.draws.unwrap_or(FIRST_SWEEPS);
    let stride = sweeps.div_ceil(MOST_ROWS);
    let mut settings = Settings {
        thin: pace.saturating_mul(stride),
        symmetry: symmetry(plan),
        scan,
        seed: options.seed,
        ..Settings::default()
    };
    let mut runs: Vec<(_, Vec<Vec<f64>>)> = chains.into_iter().map(|c| (c, Vec::new())).collect();
    let mut count = sweeps / stride;
    loop {
        let lengthen = |(chain, rows): &mut (_, Vec<_>)| {
            watch(plan, chain, [count, settings.thin], |state, _| {
                rows.push(followed.row(state.values()));
            })
        };
        let outcomes = run_in_parallel(&mut runs, options.threads, lengthen);
        outcomes.into_iter().collect::<Result<()>>()?;
        count = runs[0].1.len() as u64;
        // A slow chain may not have forgotten its start in the warm-up.
        let kept: Vec<_> = runs
            .iter()
            .map(|(_, rows)| &rows[rows.len() / 8..])
            .collect();
        let estimate = gibbous_gap::estimate(&followed.series(&kept), &settings);
        let mut estimate = estimate.map_err(Error::target)?;

        let iterations = count as f64 * settings.thin as f64;
        let relaxations = iterations * estimate.gap;
        let is_dear = 2.0 * iterations * f64::from(CHAINS) * (cost + OVERHEAD) > BUDGET;
        if relaxations >= ENOUGH_RELAXATIONS || is_dear || options.draws.is_some() {
            if let Some(slowest) = &mut estimate.slowest {
                restate(slowest, plan);
            }
            estimate.iterations = Some(count.saturating_mul(settings.thin));
            let is_short = relaxations < FEW_RELAXATIONS && !estimate.frozen;
            let mut answer = Answer::of_estimate(text, estimate).costing(cost, "operations");
            let note = "`--draws` lengthens the run";
            (answer.notes).extend(is_short.then(|| note.to_owned()));
            return Ok(answer);
        }
        if 2 * count > MOST_ROWS {
            for (_, rows) in &mut runs {
                *rows = rows.drain(..).skip(1).step_by(2).collect();
            }
            (count, settings.thin) = (count / 2, settings.thin * 2);
        }
    }
}

/// Makes a suggestion ready to run: with the plan's collapses, and no element beside its variable.
fn restate(slowest: &mut Direction, plan: &Plan) {
    let collapsed = plan.report().collapsed.iter();
    slowest.collapse = collapsed.map(|report| report.collapses.clone()).collect();
    let Some(block) = &mut slowest.block else {
        return;
    };
    let members: Vec<_> = block[1..block.len() - 1].split(", ").collect();
    let is_needed =
        |&name: &&str| name == variable_of(name) || !members.contains(&variable_of(name));
    let needed: Vec<_> = members.iter().copied().filter(is_needed).collect();
    let shorter = format!("[{}]", needed.join(", "));
    slowest.scan = (slowest.scan.as_ref()).map(|scan| scan.replacen(&*block, &shorter, 1));
    *block = shorter;
}

fn symmetry(plan: &Plan) -> Symmetry {
    let step = |step: &PlannedStep| (step.footprint().writes, step.conditional().is_some());
    Symmetry::of(&plan.scan().by_reference().map(step), |&(_, exact)| exact)
}
