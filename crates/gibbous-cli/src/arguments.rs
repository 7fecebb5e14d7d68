//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gibbous::scan::{self, ParseError, Request, Scan, Selector};

/// Runs JAGS and BUGS models, unchanged.
#[derive(Parser)]
#[command(name = "gibbous", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sample a model's posterior, and print a summary with a verdict
    Sample(Sample),
    /// Summarise stored runs; several runs of one model are merged as chains
    Summary(Summary),
    /// Write the draws of stored runs as CSV or CODA files
    Export(Export),
    /// Show the scan that would run, and why
    Plan(Plan),
}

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

fn selectors(text: &str) -> Result<Selectors, ParseError> {
    scan::parse_selectors(text).map(Selectors)
}

#[derive(Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    pub(crate) problem: Problem,
    /// Initial values, which are seldom needed: one file for all chains, or one for each
    #[arg(long, value_name = "FILE")]
    pub(crate) inits: Vec<PathBuf>,
    /// What to keep, such as 'a,b[1:3],deviance' [default: the parameters]
    #[arg(long, value_name = "NAMES", value_parser = selectors)]
    pub(crate) monitor: Vec<Selectors>,
    /// Independent chains [default: 4, or one for each of several --inits]
    #[arg(long, value_name = "N")]
    pub(crate) chains: Option<u32>,
    /// Iterations before the first draw [default: what the plan needs]
    #[arg(long, value_name = "N")]
    pub(crate) warmup: Option<u64>,
    /// Kept draws per chain
    #[arg(long, value_name = "N", default_value_t = 1000)]
    pub(crate) draws: u64,
    /// Keep every Nth iteration
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) thin: u64,
    /// Keep the draws in this new folder
    #[arg(long, value_name = "RUN")]
    pub(crate) output: Option<PathBuf>,
    /// List every row of a long summary
    #[arg(long, conflicts_with = "quiet")]
    pub(crate) all: bool,
    /// Print no progress, summary or verdict
    #[arg(long)]
    pub(crate) quiet: bool,
}

#[derive(Args)]
pub(crate) struct Summary {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    pub(crate) runs: Vec<PathBuf>,
    /// List every row of a long summary
    #[arg(long)]
    pub(crate) all: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Csv,
    Coda,
}

#[derive(Args)]
pub(crate) struct Export {
    /// Folders that `sample --output` made
    #[arg(required = true, value_name = "RUN")]
    pub(crate) runs: Vec<PathBuf>,
    /// A .csv file or, for CODA, the stem of the files' names
    #[arg(long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// [default: by the extension of --output]
    #[arg(long)]
    pub(crate) format: Option<Format>,
}

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    pub(crate) problem: Problem,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}
