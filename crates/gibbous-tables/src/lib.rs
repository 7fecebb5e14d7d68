//! Random two-way tables with fixed margins, and exact tests of independence.
//!
//! ```
//! use gibbous_tables::{SampleOptions, Sampler, Table, TestOptions, test};
//!
//! let table = Table::new([[5.0, 1.0, 2.0], [1.0, 4.0, 3.0]])?;
//! let report = test(&table, &TestOptions::default())?;
//! assert!((report.fisher.unwrap().p_value - 17.0 / 117.0).abs() < 1e-12);
//!
//! Sampler::new(&table, &SampleOptions::default())?.for_each(10, |cells| {
//!     assert_eq!(cells[0] + cells[3], 6.0);
//!     Ok::<(), gibbous_tables::Error>(())
//! })?;
//! # Ok::<(), gibbous_tables::Error>(())
//! ```

mod choices;
mod direct;
mod enumerate;
mod error;
mod factorials;
mod fibre;
mod independence;
mod moves;
mod read;
mod sampler;
mod table;
mod urn;

pub use choices::{Labels, Law, Method, Test, TestMethod, Totals};
pub use error::Error;
pub use independence::{Estimate, Report, TestOptions, test};
pub use moves::Moves;
pub use read::ReadOptions;
pub use sampler::{Route, SampleOptions, Sampler};
pub use table::{MAX_CELLS, MAX_TOTAL, Table};
