//! The joint-distribution test of a kernel (Geweke 2004, JASA 99, 799-804).
//!
//! Each replicate draws parameters and data from the model, plans for those data, and sweeps from
//! the true parameters. If the scan is invariant, the result is again a draw from the joint law.

use std::collections::HashMap;
use std::sync::Arc;

use gibbous_check::paired_p_value;
use gibbous_graph::Model;
use gibbous_math::Key;
use gibbous_sampler::{Columns, Plan, State};
use gibbous_scan::{Chain, Selector, Step, parse_selectors};
use gibbous_syntax::{Array, Data};

use crate::setup::{SEED, collapsed_plan, compile, data, ln_joint, plan};

/// A correct kernel fails its case on one seed in a million: never reseed to pass.
pub(crate) const ALPHA: f64 = 1e-6;
const SWEEPS: u64 = 4;
/// Long enough for blocks to fit their proposals and their curvature.
const WARMUP: u64 = 250;
const RATIO_REPLICATES: usize = 10;
/// Larger models have this many of their unknowns tested singly, and all of them in sums.
const MOST_SINGLES: usize = 12;

/// A subtly wrong model, whose kernel the test has to catch.
#[derive(Clone, Copy)]
pub(crate) enum Twin {
    /// Does not see these data.
    Drops(&'static str),
    /// Has the first text replaced by the second.
    Edits(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Case {
    /// What stands within `model { }`. Every prior must be proper.
    pub(crate) model: &'static str,
    /// Covariates and sizes, as an R dump.
    pub(crate) constants: &'static str,
    /// The nodes that become data.
    pub(crate) observed: &'static str,
    pub(crate) scan: &'static str,
    pub(crate) collapse: &'static str,
    /// Whether to test it also with the tuning from a warm-up on other data.
    pub(crate) is_tuned: bool,
    /// Rows of the plan's report, as `updates: method`, or just as the method.
    pub(crate) methods: &'static [&'static str],
    pub(crate) twin: Twin,
    pub(crate) replicates: usize,
    /// Whether every exact step can give its density.
    pub(crate) has_ratios: bool,
}

pub(crate) const CASE: Case = Case {
    model: "",
    constants: "",
    observed: "y",
    scan: "single-site",
    collapse: "",
    is_tuned: false,
    methods: &[],
    twin: Twin::Drops("y[1]"),
    replicates: 2000,
    has_ratios: true,
};

/// The model without data, and draws of everything in it.
struct Joint {
    prior: Arc<Model>,
    columns: HashMap<String, usize>,
    /// The column of each of the prior's unknowns.
    unknowns: Vec<usize>,
    rows: Vec<Vec<f64>>,
    spare_row: Vec<f64>,
}

fn column_names(model: &Model, selectors: &str) -> Vec<String> {
    let chosen = Columns::choose(model, &parse_selectors(selectors).unwrap()).unwrap();
    chosen
        .columns
        .into_iter()
        .map(|column| column.name)
        .collect()
}

impl Joint {
    fn draw(case: &Case) -> Joint {
        let forward = plan(case.model, data(case.constants), "single-site");
        let prior = forward.model().clone();
        let defined = prior
            .variables()
            .iter()
            .filter(|variable| variable.is_defined_by_model());
        let selectors: Vec<_> = defined
            .map(|variable| Selector {
                name: variable.name().to_owned(),
                indices: None,
            })
            .collect();
        let columns = Columns::choose(&prior, &selectors).unwrap().columns;
        let monitor = forward.monitor(&columns);
        let mut state = forward.state_at(vec![0.0; prior.unknowns().len()]);
        let mut rows: Vec<_> = (0..=case.replicates as u64)
            .map(|k| monitor.row(&mut state, Key::new(SEED + 1).with(k)).to_vec())
            .collect();
        let columns: HashMap<_, _> = columns
            .into_iter()
            .map(|column| column.name)
            .zip(0..)
            .collect();
        let unknowns = (0..prior.unknowns().len() as u32)
            .map(|slot| columns[&prior.unknown_name(slot)])
            .collect();
        Joint {
            prior,
            columns,
            unknowns,
            spare_row: rows.pop().unwrap(),
            rows,
        }
    }

    /// What turns a row into data that hold the named columns.
    fn observer(&self, constants: &str, names: &[String]) -> impl Fn(&[f64]) -> Data + use<> {
        let seen: HashMap<_, _> = names
            .iter()
            .map(|name| (name, self.columns[name]))
            .collect();
        let mut arrays = Vec::new();
        for variable in self.prior.variables() {
            let columns: Vec<_> = (0..variable.size())
                .map(|element| seen.get(&variable.element_name(element)).copied())
                .collect();
            if columns.iter().any(Option::is_some) {
                arrays.push((
                    variable.name().to_owned(),
                    variable.dims().to_vec(),
                    columns,
                ));
            }
        }
        let constants = data(constants);
        move |row| {
            let mut data = constants.clone();
            for (name, dims, columns) in &arrays {
                let values = columns
                    .iter()
                    .map(|column| column.map_or(f64::NAN, |k| row[k]))
                    .collect();
                data.insert(
                    name,
                    Array {
                        dims: dims.clone(),
                        values,
                    },
                );
            }
            data
        }
    }

    /// Each relation's log density and total, some unknowns, and products of neighbouring ones.
    /// The log densities involve the data, so a kernel that only keeps the prior fails.
    fn statistics(&self, row: &[f64], latent: &[usize]) -> Vec<f64> {
        let state: Vec<_> = self.unknowns.iter().map(|&column| row[column]).collect();
        let values = self.prior.graph().evaluate_all(&state);
        let mut relations = Vec::new();
        for index in 0..self.prior.factor_count() {
            let statement = self.prior.factor(index).statement;
            relations.resize(relations.len().max(statement + 1), [0.0; 2]);
            relations[statement][0] += self.prior.factor_at(index, &values).ln_density();
            relations[statement][1] += values[self.prior.value_nodes(index)[0].index()];
        }
        let singles: Vec<_> = latent
            .iter()
            .step_by(latent.len().div_ceil(MOST_SINGLES))
            .map(|&column| row[column])
            .collect();
        let products = singles.windows(2).map(|pair| pair[0] * pair[1]);
        relations
            .into_iter()
            .flatten()
            .chain(singles.iter().copied())
            .chain(products)
            .collect()
    }

    fn latent_columns(&self, model: &Model) -> Vec<usize> {
        (0..model.unknowns().len() as u32)
            .map(|slot| self.columns[&model.unknown_name(slot)])
            .collect()
    }

    /// The row after some sweeps of a plan, whose unknowns are the `own` columns.
    fn swept(
        &self,
        plan: &Plan,
        own: &[usize],
        replicate: usize,
        tuning: Option<&State>,
    ) -> Vec<f64> {
        let mut row = self.rows[replicate].clone();
        let values: Vec<_> = own.iter().map(|&column| row[column]).collect();
        let mut state = tuning
            .cloned()
            .unwrap_or_else(|| plan.state_at(values.clone()));
        state.values_mut().copy_from_slice(&values);
        let mut chain = Chain::new(state, SEED, replicate as u32, 0);
        chain.advance(plan.scan(), SWEEPS, &mut ()).unwrap();
        own.iter()
            .zip(chain.state.values())
            .for_each(|(&column, &x)| row[column] = x);
        if !plan.report().collapsed.is_empty() {
            self.record(plan, &mut chain.state, replicate, &mut row);
        } else if replicate < RATIO_REPLICATES {
            assert_ln_density(plan, &mut chain.state);
        }
        row
    }

    /// Collapsed unknowns exist only in the output.
    fn record(&self, plan: &Plan, state: &mut State, replicate: usize, row: &mut [f64]) {
        let columns = Columns::choose(plan.model(), &[]).unwrap().columns;
        let output = plan
            .monitor(&columns)
            .row(state, Key::new(SEED + 2).with(replicate as u64));
        for (column, &x) in columns
            .iter()
            .zip(output)
            .filter(|(column, _)| column.is_monitored)
        {
            row[self.columns[&column.name]] = x;
        }
    }
}

/// Blocks report the log density that they moved by, so this checks their Jacobians and constants.
pub(crate) fn assert_ln_density(plan: &Plan, state: &mut State) {
    let mut columns = Columns::choose(plan.model(), &[]).unwrap().columns;
    columns.retain(|column| column.name == "log density");
    let reported = plan.monitor(&columns).row(state, Key::new(SEED))[0];
    let joint = ln_joint(plan.model(), state.values());
    assert!(
        (reported - joint).abs() < 1e-6 * (1.0 + joint.abs()),
        "the log density is {joint}, not {reported}\n{}",
        plan.report()
    );
}

/// The least p-value among the statistics, corrected for their number.
fn p_value(before: &[Vec<f64>], after: &[Vec<f64>]) -> f64 {
    let count = before[0].len();
    let of_statistic = |k: usize| {
        let pairs: Vec<_> = before
            .iter()
            .zip(after)
            .map(|(a, b)| [a[k], b[k]])
            .collect();
        paired_p_value(&pairs)
    };
    count as f64 * (0..count).map(of_statistic).fold(1.0, f64::min)
}

/// Every exact step's conditional changes by as much as the joint density does.
pub(crate) fn assert_ratios(plan: &Plan, values: Vec<f64>, replicate: usize) {
    let (mut state, mut rng) = (
        plan.state_at(values),
        Key::new(SEED).with(replicate as u64).stream(),
    );
    for conditional in plan.scan().steps().filter_map(Step::conditional) {
        let before = [
            conditional.ln_density(&mut state),
            ln_joint(plan.model(), state.values()),
        ];
        conditional.draw(&mut state, &mut rng).unwrap();
        let derived = conditional.ln_density(&mut state) - before[0];
        let joint = ln_joint(plan.model(), state.values()) - before[1];
        assert!(
            (derived - joint).abs() < 1e-8,
            "the conditional changed by {derived}, the joint by {joint}\n{}",
            plan.report()
        );
    }
}

impl Case {
    fn plan(&self, model: &str, data: Data) -> Plan {
        collapsed_plan(model, data, self.scan, self.collapse)
    }

    /// From a warm-up on data that no replicate has.
    fn tuning(
        &self,
        joint: &Joint,
        model: &str,
        observe: impl Fn(&[f64]) -> Data,
    ) -> Option<State> {
        self.is_tuned.then(|| {
            let plan = self.plan(model, observe(&joint.spare_row));
            let own = joint.latent_columns(plan.model());
            let state = plan.state_at(own.iter().map(|&column| joint.spare_row[column]).collect());
            let mut chain = Chain::new(state, SEED + 3, 0, WARMUP);
            chain.advance(plan.scan(), WARMUP, &mut ()).unwrap();
            chain.state.release_scratch();
            chain.state
        })
    }

    /// Checks the methods, the density ratios, movement, invariance, and that the twin is caught.
    pub(crate) fn check(self) {
        let joint = Joint::draw(&self);
        let observed = column_names(&joint.prior, self.observed);
        let observe = joint.observer(self.constants, &observed);
        let latent = joint.latent_columns(&compile(self.model, observe(&joint.rows[0])));
        let before: Vec<_> = joint
            .rows
            .iter()
            .map(|row| joint.statistics(row, &latent))
            .collect();

        let tuning = self.tuning(&joint, self.model, &observe);
        let tunings: Vec<_> = [None]
            .into_iter()
            .chain(tuning.as_ref().map(Some))
            .collect();
        let mut outcomes = vec![(Vec::new(), vec![0; latent.len()]); tunings.len()];
        let (mut uses, mut report) = (vec![0; self.methods.len()], String::new());
        for (replicate, row) in joint.rows.iter().enumerate() {
            let plan = self.plan(self.model, observe(row));
            let own = joint.latent_columns(plan.model());
            let running: Vec<_> = plan
                .report()
                .steps
                .iter()
                .flat_map(|step| {
                    [
                        format!("{}: {}", step.updates, step.method),
                        step.method.clone(),
                    ]
                })
                .chain(
                    plan.report()
                        .collapsed
                        .iter()
                        .map(|collapse| collapse.method.clone()),
                )
                .collect();
            for (count, &method) in uses.iter_mut().zip(self.methods) {
                *count += usize::from(running.iter().any(|step| step == method));
            }
            if replicate == 0 {
                report = plan.report().to_string();
            }
            if self.has_ratios && replicate < RATIO_REPLICATES {
                assert_ratios(
                    &plan,
                    own.iter().map(|&column| row[column]).collect(),
                    replicate,
                );
            }
            for (&tuning, (after, moves)) in tunings.iter().zip(&mut outcomes) {
                let swept = joint.swept(&plan, &own, replicate, tuning);
                for (count, &column) in moves.iter_mut().zip(&latent) {
                    *count += usize::from(swept[column] != row[column]);
                }
                let statistics = joint.statistics(&swept, &latent);
                assert!(
                    statistics.iter().all(|x| x.is_finite()),
                    "left the support, from {row:?} to {swept:?}"
                );
                after.push(statistics);
            }
        }

        // A few data sets are degenerate enough to be planned otherwise.
        let is_usual = |&count: &usize| 4 * count > 3 * self.replicates;
        assert!(
            !uses.is_empty() && uses.iter().all(is_usual),
            "{:?} ran {uses:?} times\n{report}",
            self.methods
        );
        for (tuning, (after, moves)) in tunings.iter().zip(&outcomes) {
            let report = format!("tuned: {}\n{report}", tuning.is_some());
            assert!(
                moves.iter().all(|&count| 20 * count > self.replicates),
                "an unknown hardly moves: {moves:?}\n{report}"
            );
            let p = tunings.len() as f64 * p_value(&before, after);
            assert!(p > ALPHA, "the joint law changed: p = {p:e}\n{report}");
        }
        self.assert_twin_is_caught(&joint, observed, &latent, &before);
    }

    fn assert_twin_is_caught(
        &self,
        joint: &Joint,
        mut observed: Vec<String>,
        latent: &[usize],
        before: &[Vec<f64>],
    ) {
        let mut model = self.model.to_owned();
        match self.twin {
            Twin::Edits(right, wrong) => model = model.replace(right, wrong),
            Twin::Drops(data) => {
                let dropped = column_names(&joint.prior, data);
                observed.retain(|name| !dropped.contains(name));
            }
        }
        let observe = joint.observer(self.constants, &observed);
        let (mut after, tuning) = (Vec::new(), self.tuning(joint, &model, &observe));
        for (replicate, row) in joint.rows.iter().enumerate() {
            let plan = self.plan(&model, observe(row));
            let swept = joint.swept(
                &plan,
                &joint.latent_columns(plan.model()),
                replicate,
                tuning.as_ref(),
            );
            after.push(joint.statistics(&swept, latent));
            if after.len().is_multiple_of(self.replicates.div_ceil(10))
                && p_value(before, &after) < ALPHA
            {
                return;
            }
        }
        let p = p_value(before, &after);
        assert!(p < ALPHA, "missed the planted bug: p = {p:e}");
    }
}
