//! How to analyse.

use gibbous_scan::Selector;
use serde::Serialize;

use crate::{Error, Result};

/// How a gap is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// From the target itself.
    Exact,
    /// As if the posterior were Gaussian, and every step an exact draw.
    Approximation,
    /// From the draws of the scan.
    Run,
    /// Proven bounds, which are all that some pair chains have. It cannot be asked for.
    Bound,
}

/// The settings of an analysis, named as on the command line.
#[derive(Clone, Debug)]
pub struct Options {
    /// What to integrate out.
    pub collapse: Vec<Selector>,
    /// By default exact where that is possible, and otherwise a run.
    pub method: Option<Method>,
    /// Sweeps of each chain of a run; by default as many as the estimate needs, within a budget.
    pub draws: Option<u64>,
    /// How many eigenvalues an exact analysis finds; by default as many as are cheap.
    pub eigenvalues: Option<usize>,
    /// Whether it finds every asymptotic variance, however large the target.
    pub variances: bool,
    /// The most coordinates in a block that [`optimize`](super::optimize) proposes.
    pub max_block: usize,
    pub seed: u64,
    /// 0 for one per core. The results do not depend on it.
    pub threads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            collapse: Vec::new(),
            method: None,
            draws: None,
            eigenvalues: None,
            variances: false,
            max_block: 2,
            seed: 0,
            threads: 0,
        }
    }
}

const DRAWS: std::ops::RangeInclusive<u64> = 200..=1_000_000_000;

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        let sampling = crate::Options {
            threads: self.threads,
            ..crate::Options::default()
        };
        sampling.check()?;
        Err(Error::Options(match self.draws {
            Some(draws) if !DRAWS.contains(&draws) => {
                format!("draws must be from {} to {}", DRAWS.start(), DRAWS.end())
            }
            _ if self.max_block == 0 => "a block holds at least 1 coordinate".to_owned(),
            _ if self.eigenvalues == Some(0) => "eigenvalues must be at least 1".to_owned(),
            _ if self.method == Some(Method::Bound) => "bounds cannot be asked for".to_owned(),
            _ => return Ok(()),
        }))
    }
}
