//! How to sample.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use gibbous_draws::Goal;
use gibbous_scan::{Request, Scan, Selector};
use gibbous_syntax::Data;

use crate::{Error, Result};

/// The settings of a run, named as on the command line.
#[derive(Clone, Debug)]
pub struct Options {
    pub chains: u32,
    /// The number of the first chain, from 1. Runs of one seed with other numbers add up to one run.
    pub first_chain: u32,
    /// Iterations before the first draw; by default what the plan needs.
    pub warmup: Option<u64>,
    /// Kept draws per chain.
    pub draws: u64,
    /// Go on from `draws` until R-hat is good and no column's ESS is below this.
    pub until_ess: Option<u64>,
    /// The cap on draws per chain under `until_ess`; by default the greatest of it, `draws` and 100,000.
    pub max_draws: Option<u64>,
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
    /// Keep a temporary folder if the run lasts this long or does not finish, with a notice to its
    /// [`Progress`](crate::Progress). By default it is removed with the [`Fit`](crate::Fit).
    pub keep_after: Option<Duration>,
    /// By default 2 seconds, or longer where checkpoints would cost over 0.5% of the time.
    pub checkpoint_every: Option<Duration>,
}

/// A seed that differs from call to call, and is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000
}

impl Default for Options {
    fn default() -> Self {
        Options {
            chains: 4,
            first_chain: 1,
            warmup: None,
            draws: 1000,
            until_ess: None,
            max_draws: None,
            thin: 1,
            seed: fresh_seed(),
            threads: 0,
            scan: Scan::Step(Request::Auto),
            collapse: Vec::new(),
            monitor: Vec::new(),
            inits: Vec::new(),
            output: None,
            keep_after: None,
            checkpoint_every: None,
        }
    }
}

const MOST_CHAINS: u32 = 10_000;
const MOST_THREADS: usize = 1024;
const LAST_FIRST_CHAIN: u32 = 1_000_000_000;
const DEFAULT_MAX_DRAWS: u64 = 100_000;

impl Options {
    pub(crate) fn goal(&self) -> Option<Goal> {
        self.until_ess.map(|ess| Goal {
            ess,
            max_draws: (self.max_draws).unwrap_or(DEFAULT_MAX_DRAWS.max(ess).max(self.draws)),
        })
    }

    /// The draws per chain before the goal is first looked at, or in all if there is none.
    pub(crate) fn first_draws(&self) -> u64 {
        self.draws.min(self.max_draws.unwrap_or(u64::MAX))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let iterations = self
            .goal()
            .map_or(self.draws, |goal| goal.max_draws)
            .checked_mul(self.thin)
            .and_then(|kept| kept.checked_add(self.warmup.unwrap_or(0)));
        let problem = if self.chains == 0 || self.draws == 0 || self.thin == 0 {
            "chains, draws and thin must each be at least 1".to_owned()
        } else if self.chains > MOST_CHAINS || self.threads > MOST_THREADS {
            format!("a run may have at most {MOST_CHAINS} chains and {MOST_THREADS} threads")
        } else if !(1..=LAST_FIRST_CHAIN).contains(&self.first_chain) {
            format!(
                "chains are numbered from 1, so first-chain must be from 1 to {LAST_FIRST_CHAIN}"
            )
        } else if self.until_ess == Some(0) || self.max_draws == Some(0) {
            "until-ess and max-draws must each be at least 1".to_owned()
        } else if self.max_draws.is_some() && self.until_ess.is_none() {
            "max-draws is the cap of until-ess, which was not given".to_owned()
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
