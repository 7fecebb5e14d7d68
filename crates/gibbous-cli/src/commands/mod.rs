//! The commands. Each module holds one command's arguments and returns its text.

mod check;
mod export;
mod mixing;
mod plan;
mod report;
mod resume;
mod sample;
mod simplex;
mod spectrum;
mod summary;
mod table;

use clap::Parser;
use gibbous::Result;

pub(crate) use self::summary::table_of;

/// Runs JAGS and BUGS models, unchanged.
#[derive(Parser)]
#[command(name = "gibbous", version)]
pub(crate) enum Command {
    /// Sample a model's posterior, and print a summary with a verdict
    Sample(sample::Arguments),
    /// Finish an interrupted run, or lengthen a finished one
    Resume(resume::Arguments),
    /// Summarise stored runs; several runs of one model are merged as chains
    Summary(summary::Arguments),
    /// Write the draws of stored runs as CSV, Parquet or CODA files
    Export(export::Arguments),
    /// Write stored runs as one HTML page, with the verdict, the summary and plots
    Report(report::Arguments),
    /// Show the scan that would run, and why
    Plan(plan::Arguments),
    /// Test that a scan leaves a model's posterior invariant
    Check(check::Arguments),
    /// Measure how fast a scan converges, compare scans, or find a better one
    Spectrum(spectrum::Arguments),
    /// Bound how many iterations a chain needs
    Mixing(mixing::Arguments),
    /// Draw uniformly from the simplex
    Simplex(simplex::Arguments),
    /// Draw contingency tables with given margins, or test one for independence
    Table(table::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<String> {
        match self {
            Self::Sample(arguments) => sample::run(arguments),
            Self::Resume(arguments) => resume::run(&arguments),
            Self::Summary(arguments) => summary::run(&arguments),
            Self::Export(arguments) => export::run(&arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Report(arguments) => report::run(&arguments),
            Self::Plan(arguments) => plan::run(arguments),
            Self::Spectrum(arguments) => spectrum::run(arguments),
            Self::Mixing(arguments) => mixing::run(arguments),
            Self::Simplex(arguments) => simplex::run(arguments),
            Self::Table(arguments) => table::run(arguments),
        }
    }
}
