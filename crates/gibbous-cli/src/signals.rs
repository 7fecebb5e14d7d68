//! Ctrl-C and SIGTERM, which stop a run in good order.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use gibbous::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use signal_hook::low_level::emulate_default_handler;

/// Signals this close count as one: `timeout` and batch systems send a process and its group one each.
const ECHO: Duration = Duration::from_secs(1);

static FIRST: OnceLock<(c_int, Instant)> = OnceLock::new();

/// While it lives, signals wait for [`Signals::attend`].
#[derive(Default)]
pub(crate) struct Signals {
    waiting: Arc<AtomicUsize>,
    is_over: Arc<AtomicBool>,
}

impl Signals {
    pub(crate) fn catch() -> Self {
        let signals = Self::default();
        for signal in [SIGINT, SIGTERM] {
            // If these fail the signal kills, which a run survives too.
            let _ = flag::register_conditional_default(signal, signals.is_over.clone());
            let _ = flag::register_usize(signal, signals.waiting.clone(), signal as usize);
        }
        signals
    }

    /// The first signal cancels the run. A second, or one before sampling, ends the process.
    pub(crate) fn attend(&self, progress: &Progress) {
        let signal = self.waiting.swap(0, SeqCst) as c_int;
        if signal != 0 {
            let (_, since) = FIRST.get_or_init(|| (signal, Instant::now()));
            if progress.lengths().is_none() || since.elapsed() > ECHO {
                end_if_interrupted();
            }
            progress.cancel();
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.is_over.store(true, SeqCst);
    }
}

/// Ends by the signal that was caught, if any, so that a calling script stops too.
pub(crate) fn end_if_interrupted() {
    if let Some(&(signal, _)) = FIRST.get() {
        let _ = emulate_default_handler(signal);
    }
}

/// Makes a write past the limit on a file's size an error like a full disk, and not a crash.
pub(crate) fn survive_size_limits() {
    #[cfg(unix)]
    let _ = flag::register(
        signal_hook::consts::SIGXFSZ,
        Arc::new(AtomicBool::new(false)),
    );
}
