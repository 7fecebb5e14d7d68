//! Draw uniformly from the simplex, and analyse the pair-update chains on it and on narrow tables.

pub use gibbous_simplex::{
    Gaps, Graph, Lagged, Method, MixingOptions, MixingReport, PairChain, PairStep, Phases, Proven,
    Rounds, RunBound, Sampler, Space, Steps,
};

use crate::{Error, Result};

impl From<gibbous_simplex::Error> for Error {
    fn from(cause: gibbous_simplex::Error) -> Self {
        match cause {
            gibbous_simplex::Error::Setting(problem) => Self::Options(problem),
            _ => Self::target(cause),
        }
    }
}

/// The graph that `text` names, as `cycle:8` does, or else that its file holds.
pub fn graph(text: &str) -> Result<Graph> {
    Ok(Graph::named(text).ok_or_else(|| Error::target(format!("`{text}` is not a graph")))??)
}

/// The chain of `simplex:GRAPH` or `narrow-table:N`, or `None` for any other text.
pub fn target(text: &str) -> Option<Result<PairChain>> {
    match text.strip_prefix("simplex:") {
        Some(name) => Some(graph(name).map(PairChain::simplex)),
        None => Some(PairChain::named_table(text)?.map_err(Error::from)),
    }
}
