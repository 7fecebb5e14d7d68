//! Unrolling, its errors, and the densities of its factors.

mod densities;
mod errors;
mod language;
mod size;

use gibbous_graph::Model;
use gibbous_syntax::{Data, Error, Source};

fn try_compile(text: &str, data: &str) -> Result<Model, Error> {
    let data = match data {
        "" => Data::default(),
        _ => Data::parse(&Source::new("data.R", data))?,
    };
    Model::compile(&Source::new("model.bug", text), data, 1)
}

/// `relations` is what stands within `model { }`.
fn compile(relations: &str, data: &str) -> Model {
    try_compile(&format!("model {{ {relations} }}"), data).unwrap_or_else(|error| panic!("{error}"))
}
