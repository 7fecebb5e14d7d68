//! `gibbous spectrum`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gibbous::Result;
use gibbous::scan::{self, Request, Scan};
use gibbous::spectrum::{self, Method, Options, Target};
use serde_json::json;

use crate::inputs::{spare_inputs, warn};
use crate::problem::{Selectors, selectors};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A BUGS model, a JSON target, a run's folder, simplex:GRAPH or narrow-table:N
    target: PathBuf,
    /// A model's data; several files add up
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    /// The scan to analyse; several are compared
    #[arg(long, default_value = "auto", value_parser = scan::parse)]
    scan: Vec<Scan<Request>>,
    /// Integrate these out
    #[arg(long, value_name = "NAMES", value_parser = selectors)]
    collapse: Vec<Selectors>,
    /// Search for better weights, order and blocks
    #[arg(long)]
    optimize: bool,
    /// The most coordinates in a block that the search proposes
    #[arg(long, value_name = "N", requires = "optimize", default_value_t = Options::default().max_block)]
    max_block: usize,
    /// How to find the gap [default: exact where possible, otherwise run]
    #[arg(long)]
    method: Option<MethodName>,
    /// Sweeps of each chain behind an estimate [default: as needed, within some seconds]
    #[arg(long, value_name = "N")]
    draws: Option<u64>,
    /// Leading eigenvalues of an exact analysis [default: as many as are cheap]
    #[arg(long, value_name = "N")]
    eigenvalues: Option<usize>,
    /// Find every asymptotic variance, however large the target
    #[arg(long)]
    variances: bool,
    /// Draw the eigenvalues of one exact scan, or else how fast each scan forgets
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// For estimates, the planner's trial and a model's data block
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The results do not depend on this [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Refuse unless the target is finite or Gaussian
    Exact,
    /// Analyse the Gaussian with the posterior's covariance
    Approximation,
    /// Run the scan, and estimate from its draws
    Run,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let inputs = arguments.data.iter().chain([&arguments.target]);
    spare_inputs("--plot", arguments.plot.as_deref(), inputs)?;
    let target = Target::read(&arguments.target, &arguments.data, arguments.seed)?;
    warn(&target.warnings());
    let options = Options {
        collapse: (arguments.collapse.iter().flat_map(|names| names.0.clone())).collect(),
        method: arguments.method.map(|name| match name {
            MethodName::Exact => Method::Exact,
            MethodName::Approximation => Method::Approximation,
            MethodName::Run => Method::Run,
        }),
        draws: arguments.draws,
        eigenvalues: arguments.eigenvalues,
        variances: arguments.variances,
        max_block: arguments.max_block,
        seed: arguments.seed,
        threads: arguments.threads.unwrap_or(0),
    };
    let (text, json, chart) = match &arguments.scan[..] {
        scans if arguments.optimize => {
            let design = spectrum::optimize(&target, scans, &options)?;
            (design.to_string(), json!(design), design.comparison.chart())
        }
        [scan] => {
            let answer = spectrum::analyse(&target, scan, &options)?;
            (answer.to_string(), json!(answer), answer.chart())
        }
        scans => {
            let comparison = spectrum::compare(&target, scans, &options)?;
            (
                comparison.to_string(),
                json!(comparison),
                comparison.chart(),
            )
        }
    };
    if let Some(path) = &arguments.plot {
        spectrum::save_chart(&chart, path)?;
    }
    Ok(if arguments.json {
        format!("{json:#}")
    } else {
        text
    })
}
