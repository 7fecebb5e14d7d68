//! How to sample.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Data;

use crate::{Error, Result};

/// The settings of a run, named as on the command line.
#[derive(Clone, Debug)]
pub struct Options {
    pub chains: u32,
    /// Iterations before the first draw; by default what the plan needs.
    pub warmup: Option<u64>,
    /// Kept draws per chain.
    pub draws: u64,
    pub thin: u64,
    pub seed: u64,
    /// 0 for one per core. The draws do not depend on it.
    pub threads: usize,
    pub scan: Scan<Request>,
    /// What to integrate out, and redraw for output.
    pub collapse: Vec<Selector>,
    /// What to keep; by default the parameters.
    pub monitor: Vec<Selector>,
    /// None, one for all chains, or one for each.
    pub inits: Vec<Data>,
    /// The run folder to create; by default a temporary one.
    pub output: Option<PathBuf>,
}

/// A seed that differs from call to call, and is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000
}

impl Default for Options {
    fn default() -> Self {
        Options {
            chains: 4,
            warmup: None,
            draws: 1000,
            thin: 1,
            seed: fresh_seed(),
            threads: 0,
            scan: Scan::Step(Request::Auto),
            collapse: Vec::new(),
            monitor: Vec::new(),
            inits: Vec::new(),
            output: None,
        }
    }
}

const MOST_CHAINS: u32 = 10_000;
const MOST_THREADS: usize = 1024;

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        let iterations = self
            .draws
            .checked_mul(self.thin)
            .and_then(|kept| kept.checked_add(self.warmup.unwrap_or(0)));
        let problem = if self.chains == 0 || self.draws == 0 || self.thin == 0 {
            "chains, draws and thin must each be at least 1".to_owned()
        } else if self.chains > MOST_CHAINS || self.threads > MOST_THREADS {
            format!("a run may have at most {MOST_CHAINS} chains and {MOST_THREADS} threads")
        } else if iterations.is_none_or(|iterations| iterations >= 1 << 53) {
            "warm-up plus draws times thin is more iterations than can be counted".to_owned()
        } else if self.inits.len() > 1 && self.inits.len() != self.chains as usize {
            format!(
                "there are {} sets of initial values for {} chains: give one, or one for each",
                self.inits.len(),
                self.chains
            )
        } else {
            return Ok(());
        };
        Err(Error::Options(problem))
    }
}
