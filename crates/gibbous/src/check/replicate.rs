//! Running the tests on one simulated data set, and judging them all.

use std::collections::BTreeSet;

use gibbous_check::{Kind, Pairs, Report, Test, calibrate};
use gibbous_graph::Model;
use gibbous_sampler::{Monitor, Plan, Settings, State};
use gibbous_scan::{Chain, Key};
use gibbous_syntax::{Array, Data};

use super::layout::pick;
use super::simulator::Simulator;
use super::statistics::Statistics;
use crate::{Error, Options, Result};

const SWEEPS: u64 = 10;
const MOST_ATTEMPTS: u64 = 200;

/// What one data set showed.
#[derive(Default)]
pub(super) struct Replicate {
    untuned: Pairs,
    tuned: Option<Pairs>,
    ranks: Option<Pairs>,
    /// By column of the row.
    moved: Vec<bool>,
    pub(super) redrawn: usize,
    pub(super) overflowed: usize,
}

pub(super) struct Tester<'a> {
    simulator: &'a Simulator,
    real: &'a Model,
    statistics: Statistics<'a>,
    options: &'a Options,
    iterations: u64,
}

/// A draw, with the plan for its data.
struct Case {
    row: Vec<f64>,
    plan: Plan,
    monitor: Monitor,
    seed: u64,
    /// For calibration. They know nothing of the true parameters.
    chains: Option<[Chain<State>; 2]>,
}

pub(super) fn too_vague(why: &str) -> Error {
    let error = gibbous_syntax::Error::new(format!("the priors are too vague to simulate: {why}"));
    error
        .help("check a copy of the model with narrower priors")
        .into()
}

impl<'a> Tester<'a> {
    pub(super) fn new(
        simulator: &'a Simulator,
        real: &'a Model,
        options: &'a Options,
        iterations: u64,
    ) -> Result<Self> {
        let statistics = Statistics::new(simulator, real)?;
        Ok(Tester {
            simulator,
            real,
            statistics,
            options,
            iterations,
        })
    }

    pub(super) fn run(&self, key: Key, calibrates: bool) -> Result<Replicate> {
        let (mut replicate, mut refusal) = (Replicate::default(), None);
        for attempt in 0..MOST_ATTEMPTS {
            let key = key.with(attempt);
            let row = self.simulator.draw(key.with(0));
            if !self.simulator.has_usable_data(&row) {
                replicate.redrawn += 1;
                continue;
            }
            match self.prepare(row, key.with(1).as_number().to_bits(), calibrates) {
                Err(error) => (refusal, replicate.redrawn) = (Some(error), replicate.redrawn + 1),
                Ok(case) if !self.simulator.has_density(&case.row) => replicate.overflowed += 1,
                Ok(case) => return self.test(case, replicate),
            }
        }
        Err(match refusal {
            Some(Error::Model(error)) => error.note("with data that the check simulated").into(),
            _ => too_vague(&format!("none of {MOST_ATTEMPTS} draws gave usable data")),
        })
    }

    /// Whether this fails depends on the data alone.
    fn prepare(&self, row: Vec<f64>, seed: u64, calibrates: bool) -> Result<Case> {
        let settings = Settings {
            scan: self.options.scan.clone(),
            collapse: self.options.collapse.clone(),
            seed,
        };
        let plan = Plan::new(self.simulator.observe(&row)?, &settings)?;
        let start = |index| plan.start(seed, index, None, self.options.warmup);
        let chains = if calibrates {
            Some([start(0)?, start(1)?])
        } else {
            None
        };
        let monitor = self.simulator.layout.monitor(&plan)?;
        Ok(Case {
            row,
            plan,
            monitor,
            seed,
            chains,
        })
    }

    fn test(&self, mut case: Case, mut replicate: Replicate) -> Result<Replicate> {
        let (chains, plan) = (case.chains.take(), &case.plan);
        let (truth, values) = (self.statistics.of(&case.row), self.true_state(&case)?);
        let mut moved = vec![false; case.row.len()];
        let columns = self.simulator.layout.unknowns(plan.model());
        let mut sweep = |state: State, index: u32| -> Result<Pairs> {
            let mut chain = Chain::new(state, case.seed, index, 0);
            chain.advance(plan.scan(), SWEEPS, &mut ())?;
            let after = self.statistics.of(case.row_of(&mut chain));
            for ((&column, old), new) in columns.iter().zip(&values).zip(chain.state.values()) {
                moved[column] |= old != new;
            }
            Ok(truth.iter().zip(after).map(|(&x, y)| [x, y]).collect())
        };
        replicate.untuned = sweep(plan.state_at(values.clone()), 2)?;
        if let Some(mut chains) = chains {
            let statistics = |chain: &mut Chain<State>| self.statistics.of(case.row_of(chain));
            let ranks = calibrate(
                &truth,
                &mut chains,
                plan.scan(),
                self.iterations,
                statistics,
            )?;
            let [Chain { mut state, .. }, _] = chains;
            state.release_scratch();
            state.values_mut().copy_from_slice(&values);
            (replicate.tuned, replicate.ranks) = (Some(sweep(state, 3)?), Some(ranks));
        }
        // What the scan leaves to the output is drawn afresh there.
        for (slot, &column) in (0..).zip(&columns) {
            moved[column] |= !is_sampled(plan, slot);
        }
        replicate.moved = moved;
        Ok(replicate)
    }

    /// The values of a chain that is at the true parameters.
    fn true_state(&self, case: &Case) -> Result<Vec<f64>> {
        let (plan, model) = (&case.plan, case.plan.model());
        let columns = self.simulator.layout.unknowns(model);
        let values = pick(&case.row, &columns);
        let mut state = plan.state_at(values.clone());
        let shown = pick(case.monitor.row(&mut state, Key::new(case.seed)), &columns);
        let is_kept = |slot: usize| shown[slot] == values[slot] || !is_sampled(plan, slot as u32);
        if (0..values.len()).all(is_kept) {
            return Ok(values);
        }
        // The state holds deviations from means, and only starting a chain converts to those.
        let mut arrays = vec![None; model.variables().len()];
        for (unknown, value) in model.unknowns().iter().zip(values) {
            let index = model.factor(unknown.factor).variable;
            let variable = &model.variables()[index];
            let array = arrays[index].get_or_insert_with(|| Array {
                dims: variable.dims().to_vec(),
                values: vec![f64::NAN; variable.size()],
            });
            array.values[unknown.element as usize] = value;
        }
        let mut inits = Data::default();
        for (variable, array) in model.variables().iter().zip(arrays) {
            array
                .into_iter()
                .for_each(|array| inits.insert(variable.name(), array));
        }
        let chain = plan.start(case.seed, 2, Some(&inits), Some(0))?;
        Ok(chain.state.values().to_vec())
    }

    pub(super) fn judge(&self, replicates: Vec<Replicate>, rate: f64) -> Report {
        let unmoved = self.unmoved(&replicates);
        let [mut untuned, mut tuned, mut ranks] = [(); 3].map(|()| Vec::new());
        for replicate in replicates {
            untuned.push(replicate.untuned);
            tuned.extend(replicate.tuned);
            ranks.extend(replicate.ranks);
        }
        let tests = [
            (Kind::Invariance, &untuned[..]),
            (Kind::TunedInvariance, &tuned[..]),
            (Kind::Calibration, &ranks[..]),
        ];
        Report::new(
            Test::all(&tests, &self.statistics.names, rate),
            unmoved,
            rate,
        )
    }

    /// The data can all but fix a discrete unknown, so those count only if their whole variable is still.
    fn unmoved(&self, replicates: &[Replicate]) -> Vec<String> {
        let (real, simulator) = (self.real, self.simulator);
        let slots = (0..real.unknowns().len() as u32).filter(|&k| real.prior(k).is_informative);
        let has_moved = |&slot: &u32| {
            let name = real.variables()[real.prior(slot).variable].name();
            let element = real.unknowns()[slot as usize].element as usize;
            let own = simulator.prior.find_variable(name);
            let column = own.map(|own| simulator.layout.column(own, element));
            column.is_none_or(|column| replicates.iter().any(|x| x.moved[column]))
        };
        let (moved, still): (Vec<_>, Vec<_>) = slots.partition(has_moved);
        let lively: BTreeSet<_> = moved
            .iter()
            .map(|&slot| real.prior(slot).variable)
            .collect();
        let counts = |&slot: &u32| {
            !real
                .graph()
                .facts(real.unknowns()[slot as usize].node)
                .integer
                || !lively.contains(&real.prior(slot).variable)
        };
        still
            .into_iter()
            .filter(counts)
            .map(|slot| real.unknown_name(slot))
            .collect()
    }
}

impl Case {
    fn row_of<'s>(&self, chain: &'s mut Chain<State>) -> &'s [f64] {
        let key = Key::new(!self.seed)
            .with(chain.index().into())
            .with(chain.iteration());
        self.monitor.row(&mut chain.state, key)
    }
}

fn is_sampled(plan: &Plan, slot: u32) -> bool {
    plan.sampled_model().prior(slot).is_informative
}
