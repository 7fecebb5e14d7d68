//! `gibbous sample`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gibbous::{Data, Options, Result};

use crate::complain;
use crate::problem::{Problem, Selectors, load, selectors};
use crate::watch::Watch;

/// A run that takes longer is worth keeping, even if no `--output` was named.
const LONG_RUN: Duration = Duration::from_secs(60);

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    problem: Problem,
    /// Initial values, which are seldom needed: one file for all chains, or one for each
    #[arg(long, value_name = "FILE")]
    inits: Vec<PathBuf>,
    /// What to keep, such as 'a,b[1:3],deviance' [default: the parameters]
    #[arg(long, value_name = "NAMES", value_parser = selectors)]
    monitor: Vec<Selectors>,
    /// Independent chains [default: 4, or one for each of several --inits]
    #[arg(long, value_name = "N")]
    chains: Option<u32>,
    /// Number the chains from K, so that jobs with one --seed add up to one large run
    #[arg(long, value_name = "K")]
    first_chain: Option<u32>,
    /// Iterations before the first draw [default: what the plan needs]
    #[arg(long, value_name = "N")]
    warmup: Option<u64>,
    /// Kept draws per chain
    #[arg(long, value_name = "N", default_value_t = 1000)]
    draws: u64,
    /// Keep every Nth iteration
    #[arg(long, value_name = "N", default_value_t = 1)]
    thin: u64,
    /// Keep the draws in this new folder
    #[arg(long, value_name = "RUN")]
    output: Option<PathBuf>,
    #[command(flatten)]
    watch: Watch,
}

pub(crate) fn run(arguments: Arguments) -> Result<String> {
    let inits = arguments
        .inits
        .iter()
        .map(|path| Ok(Data::read(path)?))
        .collect::<Result<Vec<_>>>()?;
    let seed = arguments
        .problem
        .seed
        .or_else(|| inits.iter().find_map(Data::rng_seed));
    let (model, options) = load(arguments.problem, seed.unwrap_or_else(gibbous::fresh_seed))?;
    for (path, inits) in arguments.inits.iter().zip(&inits) {
        for (name, _) in inits
            .iter()
            .filter(|(name, _)| model.graph().find_variable(name).is_none())
        {
            complain(format_args!(
                "warning: {} gives `{name}`, which the model does not have",
                path.display()
            ));
        }
    }
    if arguments.first_chain.is_some() && seed.is_none() {
        complain(
            "warning: without one --seed for all jobs, --first-chain gives other chains than one large run would",
        );
    }
    let watch = arguments.watch;
    if watch.quiet && arguments.output.is_none() {
        complain("warning: with --quiet and no --output, the draws are neither shown nor kept");
    }
    let options = Options {
        chains: arguments.chains.unwrap_or(if inits.len() > 1 {
            inits.len() as u32
        } else {
            options.chains
        }),
        first_chain: arguments.first_chain.unwrap_or(options.first_chain),
        warmup: arguments.warmup,
        draws: arguments.draws,
        until_ess: watch.until_ess,
        max_draws: watch.max_draws,
        thin: arguments.thin,
        monitor: arguments
            .monitor
            .into_iter()
            .flat_map(|selectors| selectors.0)
            .collect(),
        inits,
        output: arguments.output,
        keep_after: Some(LONG_RUN),
        checkpoint_every: watch.checkpoint_every,
        ..options
    };
    watch.run(|progress| gibbous::sample_with_progress(&model, &options, progress))
}
