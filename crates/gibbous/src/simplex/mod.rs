//! Draw uniformly from the simplex, and analyse the pair-update chains on it and on narrow tables.
//!
//! ```
//! use gibbous::simplex::{self, Method, PairChain};
//!
//! let chain = PairChain::simplex(simplex::graph("cycle:8")?);
//! let mut sampler = chain.sampler(Method::Perfect { phases: None }, 1)?;
//! assert_eq!(sampler.draw()?.len(), 8);
//! # Ok::<(), gibbous::Error>(())
//! ```

mod edges;
mod generators;
mod start;
mod vertices;

use std::path::Path;

use gibbous_draws::CsvWriter;
pub use gibbous_simplex::{
    Gaps, Graph, Lagged, Method, MixingOptions, MixingReport, PairChain, PairStep, Phases, Proven,
    Rounds, RunBound, Sampler, Space, Steps,
};
use gibbous_syntax::Source;

pub use self::start::read_start;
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
    let path = Path::new(text);
    match Graph::named(text) {
        Some(graph) if graph.is_ok() || !path.is_file() => Ok(graph?),
        _ if path.exists() => parse_graph(&Source::read(path)?),
        _ => Err(Error::target(format!(
            "`{text}` is neither a file nor one of cycle:N, complete:N, path:N, hypercube:D, \
             dihedral:K and symmetric:K"
        ))),
    }
}

/// Reads a JSON list of permutation generators, or a CSV list of edges.
pub fn parse_graph(source: &Source) -> Result<Graph> {
    let is_named_json = source.name().to_lowercase().ends_with(".json");
    if is_named_json || source.text().trim_start().starts_with(['{', '[']) {
        generators::read(source)
    } else {
        edges::read(source)
    }
}

/// The chain of `simplex:GRAPH` or `narrow-table:N`, or `None` for any other text.
pub fn target(text: &str) -> Option<Result<PairChain>> {
    match text.strip_prefix("simplex:") {
        Some(name) => Some(graph(name).map(PairChain::simplex)),
        None => Some(PairChain::named_table(text)?.map_err(Error::from)),
    }
}

/// The size of a graph that came from a file, by which its user can tell that it was misread.
pub(crate) fn size_of_file(chain: &PairChain) -> Option<String> {
    let graph = chain.graph();
    let (vertices, edges) = (graph.size(), graph.edge_count());
    let plural = if edges == 1 { "" } else { "s" };
    Path::new(graph.name())
        .is_file()
        .then(|| format!("the graph has {vertices} vertices and {edges} edge{plural}"))
}

/// Streams draws as CSV, with a column `x[vertex]` for each vertex, to standard output or to a file
/// that appears only when it is whole.
pub fn write_draws(
    chain: &PairChain,
    method: Method,
    draws: u64,
    seed: u64,
    output: Option<&Path>,
) -> Result<()> {
    if draws == 0 {
        return Err(Error::Options("draws must be at least 1".to_owned()));
    }
    let mut sampler = chain.sampler(method, seed)?;
    let names = (0..chain.size()).map(|vertex| format!("x[{}]", chain.graph().label(vertex)));
    let mut writer = CsvWriter::create(output, names)?;
    for _ in 0..draws {
        writer.write(sampler.draw()?)?;
    }
    Ok(writer.finish()?)
}
