//! `gibbous resume`.

use std::path::PathBuf;

use clap::Args;
use gibbous::{Result, ResumeOptions};

use crate::watch::Watch;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A folder that `sample` made
    run: PathBuf,
    /// Kept draws per chain, in all [default: what the run was to have]
    #[arg(long, value_name = "N")]
    draws: Option<u64>,
    /// The draws do not depend on this [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    watch: Watch,
}

pub(crate) fn run(arguments: &Arguments) -> Result<String> {
    let Arguments { run, watch, .. } = arguments;
    let options = ResumeOptions {
        draws: arguments.draws,
        until_ess: watch.until_ess,
        max_draws: watch.max_draws,
        threads: arguments.threads.unwrap_or(0),
        checkpoint_every: watch.checkpoint_every,
    };
    watch.run(|progress| gibbous::resume_with_progress(run, &options, progress))
}
