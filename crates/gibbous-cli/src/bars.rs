//! Progress bars, one for each chain.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use gibbous::Progress;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const REDRAW: Duration = Duration::from_millis(150);

/// Runs `work`, drawing its progress if standard error is a terminal.
pub(crate) fn with_bars<R>(wanted: bool, work: impl FnOnce(&Progress) -> R) -> R {
    let progress = &Progress::default();
    if !wanted || !std::io::stderr().is_terminal() {
        return work(progress);
    }
    thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (all, mut bars) = (MultiProgress::new(), Vec::new());
            while finished.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                draw(progress, &all, &mut bars);
            }
            bars.iter().for_each(ProgressBar::finish_and_clear);
        });
        work(progress)
    })
}

fn draw(progress: &Progress, all: &MultiProgress, bars: &mut Vec<ProgressBar>) {
    let Some((warmup, total)) = progress.lengths() else {
        return;
    };
    for (chain, done) in progress.iterations().enumerate() {
        if bars.len() == chain {
            let style = ProgressStyle::with_template(
                "chain {prefix:>2} {msg:8} {wide_bar} {pos}/{len}, {eta} left",
            );
            let bar = ProgressBar::new(total)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            bars.push(all.add(bar.with_prefix((chain + 1).to_string())));
        }
        bars[chain].set_position(done);
        bars[chain].set_message(match done {
            0 => "waiting",
            _ if done == total => "done",
            _ if done < warmup => "warm-up",
            _ => "sampling",
        });
    }
}
