//! Why a table cannot be made, sampled or tested.

use crate::Law;
use crate::table::{MAX_CELLS, MAX_TOTAL};

/// Rows and columns are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the table has no cells")]
    Empty,
    #[error("the table is ragged: row {row} has length {cells}, but row 1 has length {expected}")]
    Ragged {
        row: usize,
        cells: usize,
        expected: usize,
    },
    #[error("the cell in row {row}, column {column} is {value}, which is {fault}")]
    Cell {
        row: usize,
        column: usize,
        value: f64,
        fault: &'static str,
    },
    #[error("the table has more than the limit of {MAX_CELLS} cells")]
    TooManyCells,
    #[error("the cells sum to {0:e}, more than the limit of {MAX_TOTAL:e}")]
    TotalTooLarge(f64),
    #[error("there are {labels} labels for {lines} rows or columns")]
    Labels { labels: usize, lines: usize },
    #[error(
        "no practical way is known to draw this table independently under the {0} law; \
         use `--method chain`"
    )]
    NoDirectMethod(Law),
    #[error("too many tables have these margins to enumerate them; leave out `--method`")]
    TooManyTables,
    #[error(
        "under the {0} law, this table's chain is too slow for a pilot run to find how many \
         steps a draw needs; set `--steps` yourself"
    )]
    SlowChain(Law),
    #[error("the expected counts under quasi-independence did not converge")]
    NoFit,
}
