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
    Report, Route, SampleOptions, Table, Test, TestMethod, TestOptions, Totals,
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

/// Tests whether the rows and columns of a table of counts are independent, or quasi-independent if
/// it has structural zeros.
pub fn test(table: &Table, options: &TestOptions) -> Result<Report> {
    check_steps(options.method == TestMethod::Direct, options.steps)?;
    Ok(gibbous_tables::test(table, options)?)
}

fn check_steps(is_direct: bool, steps: Option<u64>) -> Result<()> {
    let problem = match steps {
        Some(0) => "steps must be at least 1",
        Some(_) if is_direct => "`--steps` is for the chain, but the method is `direct`",
        _ => return Ok(()),
    };
    Err(Error::Options(problem.to_owned()))
}
