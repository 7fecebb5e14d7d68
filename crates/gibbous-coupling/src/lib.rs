//! Bounds on mixing from coupled chains.
//!
//! A [`CoupledStep`] moves two copies of a chain so that each, seen alone, makes an ordinary step,
//! while the two tend to become equal. Start both from one law and give the first a lead of `L`
//! iterations: the time they take to meet bounds the distance from the target in total variation
//! (Biswas, Jacob and Vanetti 2019, "Estimating convergence of Markov chains with L-lag
//! couplings").
//!
//! [`Maximal`] couples any step that has a conditional, [`Shared`] any step at all, and a scan of
//! coupled steps is one too. [`Experiment`] runs the pairs and returns a [`LagBound`].
//!
//! ```
//! use gibbous_coupling::{Experiment, Maximal};
//! use gibbous_scan::{Conditional, Context, Footprint, Key, Scan, Step, StepError, Stream};
//!
//! /// Redraws one of two standard normal coordinates, of correlation 0.8, given the other.
//! struct Redraw(usize);
//!
//! impl Conditional<[f64; 2]> for Redraw {
//!     fn draw(&self, x: &mut [f64; 2], rng: &mut Stream) -> Result<(), StepError> {
//!         x[self.0] = 0.8 * x[1 - self.0] + 0.6 * rng.normal();
//!         Ok(())
//!     }
//!
//!     fn ln_density(&self, x: &mut [f64; 2]) -> f64 {
//!         let z = (x[self.0] - 0.8 * x[1 - self.0]) / 0.6;
//!         -0.5 * z * z - (0.6 * std::f64::consts::TAU.sqrt()).ln()
//!     }
//! }
//!
//! impl Step<[f64; 2]> for Redraw {
//!     fn update(&self, x: &mut [f64; 2], context: &mut Context) -> Result<(), StepError> {
//!         self.draw(x, &mut context.rng)
//!     }
//!
//!     fn footprint(&self) -> Footprint {
//!         Footprint { reads: vec![1 - self.0 as u32], writes: vec![self.0 as u32] }
//!     }
//!
//!     fn conditional(&self) -> Option<&dyn Conditional<[f64; 2]>> {
//!         Some(self)
//!     }
//! }
//!
//! let scan = Scan::cycle([0, 1].map(|k| Scan::step(Maximal::new(Redraw(k)))));
//! let experiment = Experiment { key: Key::new(1), pairs: 1000, cap: 10_000, lag: None };
//! let bound = experiment.run(|trial| trial.run(&scan, [[10.0; 2]; 2], PartialEq::eq))?;
//! let iterations = bound.mixing_time(0.25, 0.95).expect("every pair met");
//! assert!((7..=12).contains(&iterations));
//! # Ok::<(), StepError>(())
//! ```

mod bound;
mod experiment;
mod maximal;
mod step;

pub use bound::{CurvePoint, LagBound, proportion_limit};
pub use experiment::{Experiment, Trial};
pub use maximal::{Law, couple, fork};
pub use step::{CoupledStep, Maximal, Shared};
