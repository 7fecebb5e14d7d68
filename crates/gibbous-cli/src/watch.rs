//! What goes on beside a run: progress bars, notices and signals.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;
use gibbous::{Fit, Progress, Result};

use crate::bars::Bars;
use crate::commands::table_of;
use crate::complain;
use crate::signals::Signals;

const POLL: Duration = Duration::from_millis(50);

/// The arguments that `sample` and `resume` share.
#[derive(Args)]
pub(crate) struct Watch {
    /// Go on until R-hat is good and every ESS is at least N
    #[arg(long, value_name = "N")]
    pub(crate) until_ess: Option<u64>,
    /// The cap on draws per chain under --until-ess [default: 100000, or that N or --draws if greater]
    #[arg(long, value_name = "N")]
    pub(crate) max_draws: Option<u64>,
    /// Time between checkpoints [default: 2, or more where they would cost over 0.5%]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) checkpoint_every: Option<Duration>,
    /// List every row of a long summary
    #[arg(long, conflicts_with = "quiet")]
    all: bool,
    /// Print no progress, summary or verdict
    #[arg(long)]
    pub(crate) quiet: bool,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 60 or 0.5")
}

impl Watch {
    /// Runs `work`, and returns the summary of what it leaves, even if it was interrupted.
    pub(crate) fn run(&self, work: impl FnOnce(&Progress) -> Result<Fit>) -> Result<String> {
        let (progress, signals) = (&Progress::default(), &Signals::catch());
        let has_bars = !self.quiet && std::io::stderr().is_terminal();
        let text = thread::scope(|scope| {
            let (_running, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut bars = Bars::default();
                while finished.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    signals.attend(progress);
                    for notice in progress.take_notices() {
                        bars.suspend(|| complain(notice));
                    }
                    if has_bars {
                        bars.draw(progress);
                    }
                }
            });
            work(progress).and_then(|fit| match self.quiet {
                true => Ok(String::new()),
                false => Ok(table_of(&fit.summary()?, self.all)),
            })
        });
        progress.take_notices().into_iter().for_each(complain);
        text
    }
}
