//! Cholesky factorisation of sparse matrices whose pattern is fixed and whose values change.
//!
//! A [`Pattern`] is analysed once and can be shared. A [`Factor`] holds the numbers and the
//! scratch space, and is reused. Everything runs on one thread.
//!
//! ```
//! let pattern = gibbous_sparse::Pattern::analyse(2, &[(0, 0), (1, 0), (1, 1)], 1e6).unwrap();
//! let mut factor = pattern.new_factor();
//! assert!(pattern.factorize(&[2.0, 1.0, 3.0], &mut factor));
//! assert!((factor.ln_det() - 5_f64.ln()).abs() < 1e-14);
//! ```

mod corner;
mod cost;
mod factor;
mod graph;
mod kernels;
mod ordering;
mod pattern;
mod schedule;
mod supernodal;
#[cfg(test)]
mod tests;

pub use factor::Factor;
pub use pattern::Pattern;
