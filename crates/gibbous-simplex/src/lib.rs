//! Pair-update Gibbs samplers on the simplex and on narrow tables, their gaps and their couplings.
//!
//! A [`PairChain`] picks an edge of a [`Graph`] and redraws its two coordinates uniformly, keeping
//! their sum. The couplings follow Aaron Smith's "A Gibbs sampler on the n-simplex" and "Analysis of
//! convergence rates of some Gibbs samplers on continuous state spaces".
//!
//! ```
//! use gibbous_simplex::{Graph, Method, MixingOptions, PairChain};
//!
//! let chain = PairChain::simplex(Graph::complete(8)?);
//! assert_eq!(chain.gaps()?.walk_gap, 1.0 / 7.0);
//!
//! let report = chain.mixing(&MixingOptions::default())?;
//! assert_eq!(report.proven.upper, Some(216));
//! assert!(report.upper < Some(80));
//!
//! let mut sampler = chain.sampler(Method::Chain { start: None, steps: report.upper }, 1)?;
//! assert!((sampler.draw()?.iter().sum::<f64>() - 1.0).abs() < 1e-12);
//! # Ok::<(), gibbous_simplex::Error>(())
//! ```

mod blocks;
mod chain;
mod coupling;
mod error;
mod gap;
mod graph;
mod mixing;
mod sampler;
mod space;
mod step;

pub use chain::PairChain;
pub use coupling::{Phases, Rounds};
pub use error::{Error, Result};
pub use gap::Gaps;
pub use graph::{Graph, MOST_VERTICES};
pub use mixing::{Lagged, MixingOptions, MixingReport, Proven, RunBound};
pub use sampler::{Method, Sampler};
pub use space::Space;
pub use step::{PairStep, Steps};
