//! `gibbous simplex`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gibbous::simplex::{self, PairChain};
use gibbous::{Error, Result};

use crate::inputs::{spare_inputs, warn};

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Exact and independent, and the fastest
    Direct,
    /// The chain that redraws the two ends of a random edge
    Chain,
    /// Exact and independent, by coupling that chain from the past
    Perfect,
}

#[derive(Args)]
pub(crate) struct Arguments {
    /// cycle:N, complete:N, path:N, hypercube:D, dihedral:K, symmetric:K, a JSON file of
    /// permutation generators, or a CSV edge list
    #[arg(long)]
    graph: String,
    #[arg(long, default_value = "direct")]
    method: Method,
    /// The chain's first point, as CSV, JSON or R data [default: an exact draw]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Chain steps between draws [default: enough to make them nearly independent]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    #[arg(long, value_name = "N", default_value_t = 1000)]
    draws: u64,
    /// [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let Arguments {
        start,
        steps,
        draws,
        output,
        ..
    } = arguments;
    let graph = PathBuf::from(&arguments.graph);
    spare_inputs("--output", output.as_deref(), start.iter().chain([&graph]))?;
    let chain = PairChain::simplex(simplex::graph(&arguments.graph)?);
    warn(chain.graph().warnings());
    let method = match arguments.method {
        Method::Chain => simplex::Method::Chain {
            start: start
                .map(|path| simplex::read_start(&path, &chain))
                .transpose()?,
            steps,
        },
        _ if start.is_some() || steps.is_some() => {
            return Err(Error::Options(
                "--start and --steps need --method chain".to_owned(),
            ));
        }
        Method::Direct => simplex::Method::Direct,
        Method::Perfect => simplex::Method::Perfect { phases: None },
    };
    let seed = arguments.seed.unwrap_or_else(gibbous::fresh_seed);
    match simplex::write_draws(&chain, method, draws, seed, output.as_deref()) {
        Err(Error::Run(cause)) if cause.is_broken_pipe() => Ok(String::new()),
        outcome => outcome.map(|()| String::new()),
    }
}
