//! Steps, scans of steps, and chains that run them.
//!
//! A [`Step`] redraws part of a state and leaves the target invariant. Cycles
//! and fixed-weight mixtures of steps, a [`Scan`], inherit that. A [`Chain`]
//! runs a scan and shows each state to a [`Sink`].
//!
//! Every random stream is keyed by seed, chain, iteration and position in the
//! scan. So a chain does not depend on threads, thinning or interruptions.
//!
//! # A sampler of your own
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use gibbous_scan::{Chain, Context, Footprint, Scan, Step, StepError, sink_fn};
//!
//! const CORRELATION: f64 = 0.6;
//!
//! /// Redraws one of two standard normal coordinates given the other.
//! struct Redraw(u32);
//!
//! impl Step<[f64; 2]> for Redraw {
//!     fn update(&self, x: &mut [f64; 2], context: &mut Context) -> Result<(), StepError> {
//!         let i = self.0 as usize;
//!         let sd = (1.0 - CORRELATION * CORRELATION).sqrt();
//!         x[i] = CORRELATION * x[1 - i] + sd * context.rng.normal();
//!         Ok(())
//!     }
//!
//!     fn footprint(&self) -> Footprint {
//!         Footprint { reads: vec![1 - self.0], writes: vec![self.0] }
//!     }
//! }
//!
//! let scan = Scan::cycle([Scan::step(Redraw(0)), Scan::step(Redraw(1))]);
//! let (seed, index, warmup, draws) = (1, 0, 100, 20_000);
//! let mut chain = Chain::new([0.0; 2], seed, index, warmup);
//! let mut total = 0.0;
//! let mut sink = sink_fn(|x: &mut [f64; 2], at| {
//!     if at.kept(1) {
//!         total += x[0] * x[1];
//!     }
//!     Ok(ControlFlow::Continue(()))
//! });
//! chain.advance(&scan, warmup + draws, &mut sink)?;
//! assert!((total / draws as f64 - CORRELATION).abs() < 0.06);
//! # Ok::<(), StepError>(())
//! ```

mod chain;
mod context;
mod finite;
mod footprint;
mod mixture;
mod parallel;
mod parse;
mod request;
mod scan;
mod sink;
mod step;

pub use chain::{Chain, Outcome};
pub use context::{Context, Purpose, chain_key};
pub use finite::push_forward;
pub use footprint::Footprint;
pub use gibbous_math::{Key, Stream};
pub use mixture::{Mixture, WeightError};
pub use parallel::{run_in_parallel, with_threads};
pub use parse::{ParseError, parse, parse_selectors};
pub use request::{Range, Request, Selector};
pub use scan::Scan;
pub use sink::{Position, Sink, SinkFn, sink_fn};
pub use step::{Conditional, FromFn, Step, StepError, from_fn};
