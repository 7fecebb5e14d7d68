//! Models and plans from text, and the joint density that kernels are judged by.

use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_sampler::{Columns, Monitor, Plan, Settings, State};
use gibbous_scan::{Chain, parse_selectors};
use gibbous_syntax::{Data, Error, Source};

pub(crate) const SEED: u64 = 1;

pub(crate) fn data(text: &str) -> Data {
    if text.is_empty() {
        return Data::default();
    }
    Data::parse(&Source::new("data.R", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// `relations` is what stands within `model { }`.
pub(crate) fn compile(relations: &str, data: Data) -> Arc<Model> {
    let source = Source::new("model.bug", format!("model {{ {relations} }}"));
    Arc::new(Model::compile(&source, data, SEED).unwrap_or_else(|error| panic!("{error}")))
}

pub(crate) fn try_plan(
    relations: &str,
    data: Data,
    scan: &str,
    collapse: &str,
) -> Result<Plan, Error> {
    let settings = Settings {
        scan: gibbous_scan::parse(scan).unwrap(),
        collapse: match collapse {
            "" => Vec::new(),
            names => parse_selectors(names).unwrap(),
        },
        seed: SEED,
    };
    Plan::new(compile(relations, data), &settings)
}

pub(crate) fn collapsed_plan(relations: &str, data: Data, scan: &str, collapse: &str) -> Plan {
    try_plan(relations, data, scan, collapse).unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn plan(relations: &str, data: Data, scan: &str) -> Plan {
    collapsed_plan(relations, data, scan, "")
}

/// The named columns, then the watched ones, and last the log density.
pub(crate) fn monitor(plan: &Plan, names: &str) -> Monitor {
    let chosen = Columns::choose(plan.model(), &parse_selectors(names).unwrap()).unwrap();
    plan.monitor(&chosen.columns)
}

/// A chain at the end of its warm-up.
pub(crate) fn warmed_up(plan: &Plan, index: u32) -> Chain<State> {
    let mut chain = plan.start(SEED, index, None, None).unwrap();
    chain.advance(plan.scan(), chain.warmup(), &mut ()).unwrap();
    chain
}

/// Computed factor by factor, without the algebra that kernels are derived by.
pub(crate) fn ln_joint(model: &Model, state: &[f64]) -> f64 {
    let values = model.graph().evaluate_all(state);
    model
        .informative_factors()
        .map(|index| model.factor_at(index, &values).ln_density())
        .sum()
}
