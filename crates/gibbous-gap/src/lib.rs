//! Estimates of a chain's spectral gap from its draws. Nothing here knows of models or files.
//!
//! [`estimate`] gives the gap with an interval, names the slowest direction, and looks for signs
//! that there is no gap; `docs/gap-estimates.md` has the method and its limits. [`Drift`] gives a
//! proven bound instead, from constants worked out by hand.
//!
//! ```
//! use gibbous_gap::{Series, Settings, estimate};
//! use gibbous_math::Key;
//!
//! // Two normals with correlation -0.9, redrawn in turn: the gap is 1 - 0.81.
//! let rng = &mut Key::new(1).stream();
//! let (mut a, mut b) = (vec![0.0], vec![0.0]);
//! for t in 0..20_000 {
//!     a.push(-0.9 * b[t] + 0.19_f64.sqrt() * rng.normal());
//!     b.push(-0.9 * a[t + 1] + 0.19_f64.sqrt() * rng.normal());
//! }
//! let columns = [Series::sampled("a", vec![a]), Series::sampled("b", vec![b])];
//! let found = estimate(&columns, &Settings::default())?;
//! assert!((found.gap - 0.19).abs() < 0.03);
//! assert_eq!(found.slowest.unwrap().block.unwrap(), "[a, b]");
//! # Ok::<(), gibbous_gap::Error>(())
//! ```

mod decay;
mod direction;
mod drift;
mod estimate;
mod evidence;
mod features;
mod input;
mod mode;
mod ranked;
mod report;
mod shortlist;

pub use drift::Drift;
pub use estimate::{LEAST_DRAWS, estimate};
pub use input::{Error, Series, Settings, Symmetry};
pub use report::{Direction, Estimate, Evidence, EvidenceKind, Loading};
pub use shortlist::{omissions, shortlist, variable_of};
