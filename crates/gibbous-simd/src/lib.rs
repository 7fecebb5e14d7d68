//! Elementary functions on SIMD lanes, with the instruction set chosen at run time.
//!
//! Write a kernel once over [`Lanes`], and run it on eight values ([`Wide`]) or
//! on one ([`One`]). On one machine both give the same bits, NaN payloads
//! apart, so how a computation is batched never changes its result.
//!
//! Everything between [`dispatch`] and the arithmetic must be
//! `#[inline(always)]`. A function or closure left out of line is compiled
//! without the wider instructions: it stays correct, but is many times slower.
//!
//! ```
//! use gibbous_simd::{Isa, Lanes, Task, WIDTH, Wide, dispatch};
//!
//! struct SumOfLogs<'a>(&'a [[f64; WIDTH]]);
//!
//! impl Task for SumOfLogs<'_> {
//!     type Output = f64;
//!
//!     #[inline(always)]
//!     fn run<I: Isa>(self, isa: I) -> f64 {
//!         let mut total = isa.wide(0.0);
//!         for chunk in self.0 {
//!             total = total + isa.load(chunk).ln();
//!         }
//!         total.sum()
//!     }
//! }
//!
//! let total = dispatch(SumOfLogs(&[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]]));
//! assert!((total - 40320_f64.ln()).abs() < 1e-13);
//! ```

mod coefficients;
mod dispatch;
mod elementary;
mod encoding;
mod lanes;
mod polynomial;
mod scalar;
mod special;
#[cfg(test)]
mod tests;
mod vector;

pub use dispatch::{Isa, Task, dispatch, level_name};
pub use lanes::{Lanes, One, WIDTH, Wide};
