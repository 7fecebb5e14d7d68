//! Draw contingency tables with given margins, or test one for independence.
//!
//! ```
//! use gibbous::table::{self, Draws, SampleOptions, Table, TestOptions};
//!
//! let counts = Table::new([[5.0, 1.0, 2.0], [1.0, 4.0, 3.0]])?;
//! let report = table::test(&counts, &TestOptions::default())?;
//! assert_eq!(report.conditional.unwrap().mcse, 0.0);
//!
//! Draws::of(&counts, &SampleOptions::default())?.for_each(10, |cells| {
//!     assert_eq!(cells.iter().sum::<f64>(), 16.0);
//!     Ok(())
//! })?;
//! # Ok::<(), gibbous::Error>(())
//! ```

mod draws;

use std::path::Path;

pub use draws::Draws;
pub use gibbous_tables::{
    Error as TableError, Estimate, Labels, Law, MAX_CELLS, MAX_TOTAL, Method, Moves, ReadOptions,
    Report, Route, SampleOptions, Table, Test, TestMethod, TestOptions, Totals, test,
};

use crate::{Error, Result, Source};

impl From<TableError> for Error {
    fn from(cause: TableError) -> Self {
        Self::target(cause)
    }
}

/// Reads a CSV file, as [`Table::parse`] does.
pub fn read(path: &Path, options: &ReadOptions) -> Result<(Table, Vec<String>)> {
    Ok(Table::parse(&Source::read(path)?, options)?)
}
