//! Exact spectra and mixing times of Gibbs scans, on finite and Gaussian targets.
//!
//! A step that redraws a [`Block`] is an orthogonal projection on functions of the state, so a scan
//! is a product or an average of projections. It is applied to vectors and never formed. Start at
//! [`Target`].
//!
//! ```
//! use gibbous_spectrum::{Gaussian, Options, Target, single_site};
//!
//! let names = vec!["a".to_owned(), "b".to_owned()];
//! let target = Target::from(Gaussian::dense(names, &[10.0, -9.0, -9.0, 10.0])?);
//! let spectrum = target.spectrum(&single_site(2), &Options::default())?;
//! assert!((spectrum.rate - 0.81).abs() < 1e-12);
//! assert_eq!(spectrum.slowest.unwrap().block, "[a, b]");
//! # Ok::<(), gibbous_spectrum::Error>(())
//! ```

mod analysis;
mod block;
mod commute;
mod design;
mod error;
mod finite;
mod gaussian;
mod implications;
mod mixing;
mod plan;
mod rate;
mod report;
mod slowest;
mod solve;
mod space;
mod target;
mod variance;

pub use block::{Block, random, single_site};
pub use error::Error;
pub use finite::Finite;
pub use gaussian::Gaussian;
pub use report::*;
pub use target::{Options, Target};
