//! The arguments that name a model and how to update it.

use std::path::PathBuf;

use clap::Args;
use gibbous::scan::{self, ParseError, Request, Scan, Selector};
use gibbous::{Model, Options, Result};

use crate::inputs::warn;

/// What sampling and planning both need.
#[derive(Args)]
pub(crate) struct Problem {
    /// A file of BUGS code
    pub(crate) model: PathBuf,
    /// R dump, WinBUGS list or table, JSON or CSV; several files add up
    #[arg(long, value_name = "FILE")]
    pub(crate) data: Vec<PathBuf>,
    /// How to update: auto, single-site, random, or a scan such as 'cycle([a, b], c)'
    #[arg(long, default_value = "auto", value_parser = scan::parse)]
    pub(crate) scan: Scan<Request>,
    /// Integrate these out, and redraw them for output
    #[arg(long, value_name = "NAMES", value_parser = selectors)]
    pub(crate) collapse: Vec<Selectors>,
    /// Makes the run repeatable [default: a fresh one, shown in the summary]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// The draws do not depend on this [default: one per core]
    #[arg(long, value_name = "N")]
    pub(crate) threads: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Selectors(pub(crate) Vec<Selector>);

pub(crate) fn selectors(text: &str) -> std::result::Result<Selectors, ParseError> {
    scan::parse_selectors(text).map(Selectors)
}

impl Problem {
    /// The options that concern planning.
    pub(crate) fn options(self, seed: u64) -> Options {
        Options {
            seed,
            scan: self.scan,
            collapse: self
                .collapse
                .into_iter()
                .flat_map(|selectors| selectors.0)
                .collect(),
            threads: self.threads.unwrap_or(0),
            ..Options::default()
        }
    }
}

/// The model, and the options that concern planning.
pub(crate) fn load(problem: Problem, seed: u64) -> Result<(Model, Options)> {
    let model = Model::read(&problem.model, &problem.data, seed)?;
    warn(model.warnings());
    Ok((model, problem.options(seed)))
}
