//! What an estimate is made from.

use gibbous_scan::{Request, Scan};
use serde::Serialize;

/// The draws of one scalar.
#[derive(Clone, Debug)]
pub struct Series {
    /// As a scan would name it, such as `beta[2]`.
    pub name: String,
    /// The draws after warm-up, chain by chain. All are cut to the shortest.
    pub chains: Vec<Vec<f64>>,
    /// Whether the scan updates it, so that it may be suggested for a block.
    pub is_sampled: bool,
}

impl Series {
    /// A coordinate that the scan updates.
    pub fn sampled(name: impl Into<String>, chains: Vec<Vec<f64>>) -> Self {
        Self {
            name: name.into(),
            chains,
            is_sampled: true,
        }
    }

    /// A function of the state, such as its log density.
    pub fn derived(name: impl Into<String>, chains: Vec<Vec<f64>>) -> Self {
        Self {
            is_sampled: false,
            ..Self::sampled(name, chains)
        }
    }
}

/// What is known of one iteration as an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Symmetry {
    /// A mixture or palindrome of exact steps. The estimate is then of an upper bound on the gap.
    SelfAdjoint,
    /// Anything else, such as a cycle. It is always safe to say so.
    General,
}

impl Symmetry {
    /// The symmetry of a scan in which `is_exact` marks the single exact draws of a block.
    pub fn of<T: PartialEq>(scan: &Scan<T>, is_exact: impl Fn(&T) -> bool) -> Self {
        if scan.steps().all(is_exact) && mirrors_itself(scan) {
            Self::SelfAdjoint
        } else {
            Self::General
        }
    }
}

fn mirrors_itself<T: PartialEq>(scan: &Scan<T>) -> bool {
    match scan {
        Scan::Step(_) => true,
        Scan::Cycle(parts) => {
            parts.iter().eq(parts.iter().rev()) && parts.iter().all(mirrors_itself)
        }
        Scan::Mix(branches) => branches.iter().all(|(_, branch)| mirrors_itself(branch)),
    }
}

/// How the draws were made, and what to report.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Iterations from one draw to the next.
    pub thin: u64,
    pub symmetry: Symmetry,
    /// The scan that ran, to which a suggested block is added. By default `single-site`.
    pub scan: Scan<Request>,
    /// Of the interval: from 0.5 to 0.999, by default 0.95.
    pub confidence: f64,
    /// For the bootstrap.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            thin: 1,
            symmetry: Symmetry::General,
            scan: Scan::Step(Request::SingleSite),
            confidence: 0.95,
            seed: 0,
        }
    }
}

/// Why there is no estimate or bound.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the shortest chain has {found} draws, and at least {needed} are needed")]
    TooFewDraws { found: usize, needed: usize },
    #[error("every column is constant or holds a NaN")]
    NothingVaries,
    #[error("{0}")]
    Invalid(String),
}
