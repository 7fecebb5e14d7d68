//! A scan over a model, with a kernel for each of its steps.

mod batch;
mod expand;
mod method;
pub(crate) mod parallel;
mod report;
mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_scan::{Chain, Purpose, Request, Scan, chain_key};
use gibbous_syntax::{Data, Error};

use self::batch::Batcher;
use self::expand::{Order, expand};
use self::method::{Built, Wish};
use self::report::abbreviate;
pub use self::report::{Report, StepReport};
pub use self::step::PlannedStep;
use crate::select::{sampled_nodes, selectors_for};
use crate::site::Structure;
use crate::start::starting_values;
use crate::state::{Scratch, StepState};
use crate::{Column, Monitor, State};

/// Enough for slices to find their widths, and for most chains to forget their start.
const WARMUP: u64 = 1000;

/// What a user may say about how to sample.
#[derive(Clone, Debug)]
pub struct Settings {
    pub scan: Scan<Request>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            scan: Scan::Step(Request::Auto),
        }
    }
}

/// How to sample a model. It never changes, so chains share it.
pub struct Plan {
    model: Arc<Model>,
    scan: Scan<PlannedStep>,
    report: Report,
}

impl Plan {
    /// Fails if the scan names what is not an unknown, or misses one.
    pub fn new(model: Arc<Model>, settings: &Settings) -> Result<Plan, Error> {
        let structure = Structure::of(&model)?;
        let sampled = sampled_nodes(&model);
        let orders = expand(&model, &sampled, settings.scan.clone())?;
        check_coverage(&structure, &sampled, &orders)?;

        let mut report = Report {
            scan: describe(&model, &sampled, &orders).to_string(),
            ..Report::default()
        };
        let (mut batcher, mut count) = (Batcher::new(&structure), 0);
        let scan = orders.try_flat_map(|order| {
            let built = kernels(&mut batcher, &order)?;
            report
                .steps
                .extend(report_on(&model, &sampled, &order, &built));
            let steps = built.into_iter().map(|Built { kernel, nodes, .. }| {
                count += 1;
                Scan::Step(PlannedStep {
                    kernel,
                    index: count - 1,
                    node: nodes[0],
                })
            });
            Ok::<_, Error>(match (order, &mut steps.collect::<Vec<_>>()) {
                (_, steps) if steps.len() == 1 => steps.remove(0),
                (Order::Any(_), steps) => Scan::mix(steps.drain(..)),
                (_, steps) => Scan::cycle(steps.drain(..)),
            })
        })?;
        report.warmup = if count == 0 { 0 } else { WARMUP };
        let predictive = (0..model.unknowns().len() as u32)
            .map(|slot| model.prior(slot))
            .filter(|prior| !prior.is_informative);
        let predictive: BTreeSet<_> = predictive.map(|prior| prior.variable).collect();
        report.predictive = predictive
            .into_iter()
            .map(|index| model.variables()[index].name().to_owned())
            .collect();
        Ok(Plan {
            model,
            scan,
            report,
        })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// What a [`Chain`] advances by.
    pub fn scan(&self) -> &Scan<PlannedStep> {
        &self.scan
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Chain number `index`, from 0, at starting values that `inits` may give in part.
    /// `warmup` is by default what the plan needs.
    pub fn start(
        &self,
        seed: u64,
        index: u32,
        inits: Option<&Data>,
        warmup: Option<u64>,
    ) -> Result<Chain<State>, Error> {
        let values = starting_values(&self.model, inits, chain_key(seed, index, Purpose::Start))?;
        Ok(Chain::new(
            self.state_at(values),
            seed,
            index,
            warmup.unwrap_or(self.report.warmup),
        ))
    }

    /// An untuned state with these values of the unknowns, which must have positive density.
    pub fn state_at(&self, values: Vec<f64>) -> State {
        let steps = self.scan.steps().map(|step| StepState {
            tuning: step.kernel.initial_tuning(),
            ..StepState::default()
        });
        State {
            values,
            steps: steps.collect(),
            scratch: Scratch::default(),
        }
    }

    /// What turns this plan's states into rows of these columns.
    pub fn monitor(&self, columns: &[Column]) -> Monitor {
        Monitor::new(&self.model, columns)
    }

    /// What went wrong in a chain since its warm-up.
    pub fn incidents(&self, state: &State) -> Vec<Incident> {
        let mut counts = BTreeMap::new();
        for (step, own) in self
            .scan
            .steps()
            .zip(&state.steps)
            .filter(|(_, own)| own.invalid > 0)
        {
            *counts
                .entry((
                    self.model.line(step.node),
                    self.model.factor(step.node).variable,
                ))
                .or_insert(0) += own.invalid;
        }
        let incident = |((line, variable), count): ((usize, usize), u64)| {
            let name = self.model.variables()[variable].name();
            let message = format!(
                "proposals for `{name}` (line {line}) were rejected because they made a value below it invalid"
            );
            Incident {
                message,
                count,
                spoils_trust: false,
            }
        };
        counts.into_iter().map(incident).collect()
    }
}

/// Something that happened `count` times.
#[derive(Clone, Debug)]
pub struct Incident {
    pub message: String,
    pub count: u64,
    pub spoils_trust: bool,
}

fn check_coverage(
    structure: &Structure,
    sampled: &[Vec<u32>],
    orders: &Scan<Order>,
) -> Result<(), Error> {
    let model = structure.model;
    let mut covered = vec![false; model.factor_count() as usize];
    orders
        .steps()
        .flat_map(|order| structure.site(order.nodes()))
        .for_each(|node| covered[node as usize] = true);
    let missed: Vec<_> = sampled
        .iter()
        .flatten()
        .copied()
        .filter(|&node| !covered[node as usize])
        .collect();
    let Some(&first) = missed.first() else {
        return Ok(());
    };
    let names = abbreviate(&selectors_for(model, sampled, &missed));
    Err(model
        .error_at(first, format!("the scan never updates {names}"))
        .help("every unknown needs a step"))
}

fn kernels(batcher: &mut Batcher, order: &Order) -> Result<Vec<Built>, Error> {
    let structure = batcher.structure;
    Ok(match order {
        Order::Each(nodes) => batcher.kernels(&structure.sites(nodes), Wish::Best),
        Order::Any(nodes) => structure
            .sites(nodes)
            .into_iter()
            .flat_map(|site| batcher.kernels(&[site], Wish::Best))
            .collect(),
        Order::Block(nodes, _) if nodes.is_empty() => Vec::new(),
        Order::Block(nodes, wish) => {
            let built = batcher.kernels(&[structure.site(nodes)], *wish);
            if let (Wish::Exact, Some(refusal)) = (wish, built[0].refusal) {
                let why = refusal.describe(structure.model);
                return Err(structure
                    .model
                    .error_at(nodes[0], format!("the block has no exact draw: {why}")));
            }
            built
        }
    })
}

/// The orders in the scan language.
fn describe(model: &Model, sampled: &[Vec<u32>], orders: &Scan<Order>) -> Scan<Request> {
    let request = |order: Order| {
        let mut members = selectors_for(model, sampled, order.nodes());
        Ok::<_, std::convert::Infallible>(match order {
            Order::Any(_) => Scan::Step(Request::Random),
            Order::Block(_, wish) if !members.is_empty() => Scan::Step(Request::Block {
                method: wish.name().map(str::to_owned),
                members,
            }),
            _ if members.len() == 1 => Scan::Step(Request::Each(members.remove(0))),
            _ => Scan::cycle(
                members
                    .into_iter()
                    .map(|member| Scan::Step(Request::Each(member))),
            ),
        })
    };
    let Ok(scan) = orders.clone().try_flat_map(request);
    scan
}

fn report_on(
    model: &Model,
    sampled: &[Vec<u32>],
    order: &Order,
    built: &[Built],
) -> Vec<StepReport> {
    let mut by_method: BTreeMap<&str, (&Built, Vec<u32>)> = BTreeMap::new();
    for step in built {
        by_method
            .entry(&step.method)
            .or_insert((step, Vec::new()))
            .1
            .extend(&step.nodes);
    }
    let row = |(first, nodes): (&Built, Vec<u32>)| {
        let names = abbreviate(&selectors_for(model, sampled, &nodes));
        StepReport {
            updates: if matches!(order, Order::Block(..)) {
                format!("[{names}]")
            } else {
                names
            },
            nodes: nodes.len(),
            method: first.method.clone(),
            exact: first.kernel.exact().is_some(),
            refusals: first
                .refusal
                .iter()
                .map(|refusal| format!("no exact draw: {}", refusal.describe(model)))
                .collect(),
        }
    };
    by_method.into_values().map(row).collect()
}
