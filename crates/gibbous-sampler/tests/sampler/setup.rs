//! Models and plans from text, and the joint density that kernels are judged by.

use std::sync::Arc;

use gibbous_graph::Model;
use gibbous_sampler::{Plan, Settings};
use gibbous_syntax::{Data, Source};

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

pub(crate) fn plan(relations: &str, data: Data, scan: &str) -> Plan {
    let settings = Settings {
        scan: gibbous_scan::parse(scan).unwrap(),
        seed: SEED,
        ..Settings::default()
    };
    Plan::new(compile(relations, data), &settings).unwrap_or_else(|error| panic!("{error}"))
}

/// Computed factor by factor, without the algebra that kernels are derived by.
pub(crate) fn ln_joint(model: &Model, state: &[f64]) -> f64 {
    let values = model.graph().evaluate_all(state);
    model
        .informative_factors()
        .map(|index| model.factor_at(index, &values).ln_density())
        .sum()
}
