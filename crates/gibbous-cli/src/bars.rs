//! Progress bars, one for each chain.

use gibbous::Progress;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// They appear when first drawn, and vanish when dropped.
#[derive(Default)]
pub(crate) struct Bars {
    all: MultiProgress,
    each: Vec<ProgressBar>,
}

impl Bars {
    /// Lets `print` write above the bars.
    pub(crate) fn suspend(&self, print: impl FnOnce()) {
        self.all.suspend(print);
    }

    pub(crate) fn draw(&mut self, progress: &Progress) {
        let Some((warmup, total)) = progress.lengths() else {
            return;
        };
        for (place, done) in progress.iterations().enumerate() {
            if self.each.len() == place {
                let style = ProgressStyle::with_template(
                    "chain {prefix:>2} {msg:8} {wide_bar} {pos}/{len}, {eta} left",
                );
                let bar = ProgressBar::hidden()
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                    .with_prefix(progress.chains()[place].to_string())
                    .with_position(done);
                self.each.push(self.all.add(bar));
            }
            let bar = &self.each[place];
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(match done {
                0 => "waiting",
                _ if done == total => "done",
                _ if done < warmup => "warm-up",
                _ => "sampling",
            });
        }
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.each.iter().for_each(ProgressBar::finish_and_clear);
    }
}
