//! Tests that a step leaves its target invariant, and converges to it.
//!
//! Both draw parameters and data together. The parameters are then one exact draw from the
//! posterior of those data, which no chain could promise.
//!
//! - The joint-distribution test (Geweke 2004, JASA 99, 799-804) starts the step there. If it is
//!   invariant, what it returns has the same law.
//! - Simulation-based calibration (Talts and others 2018, arXiv:1804.06788) starts it elsewhere.
//!   If it converges, the parameters rank among its draws as another of its draws does.
//!
//! ```
//! use gibbous_check::{Joint, Settings, Verdict};
//! use gibbous_scan::{Context, Footprint, Stream, from_fn};
//!
//! /// A standard normal mean, and one observation of it.
//! struct Measurement;
//!
//! impl Joint for Measurement {
//!     type State = [f64; 2];
//!
//!     fn draw(&self, rng: &mut Stream) -> [f64; 2] {
//!         let mean = rng.normal();
//!         [mean, mean + rng.normal()]
//!     }
//!
//!     fn start(&self, &[_, y]: &[f64; 2], _: &mut Stream) -> [f64; 2] {
//!         [0.0, y]
//!     }
//!
//!     fn statistics(&self, &[mean, y]: &[f64; 2]) -> Vec<(&str, f64)> {
//!         vec![("mean", mean), ("residual", y - mean)]
//!     }
//! }
//!
//! let footprint = Footprint { reads: vec![1], writes: vec![0] };
//! let step = from_fn(footprint, |x: &mut [f64; 2], context: &mut Context| {
//!     x[0] = x[1] / 2.0 + context.rng.normal() / 2.0; // The sd should be 1 / sqrt(2).
//!     Ok(())
//! });
//! let report = gibbous_check::step(&Measurement, &step, &Settings::default())?;
//! assert_eq!(report.verdict, Verdict::Failed, "{report}");
//! # Ok::<(), gibbous_scan::StepError>(())
//! ```

mod calibration;
mod joint;
mod paired;
mod report;

pub use calibration::calibrate;
pub use joint::{Joint, Settings, step};
pub use paired::paired_p_value;
pub use report::{Finding, Kind, Pairs, Report, Test, Verdict};
