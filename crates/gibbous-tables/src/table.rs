//! A two-way table.

use crate::Error;

/// The most cells that a table may have.
pub const MAX_CELLS: usize = 1_000_000;

/// The largest total of a table. Up to here every count, and every sum of counts, is exact.
pub const MAX_TOTAL: f64 = 1e15;

/// Cells that are not negative, some of which may be structural zeros, with optional labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: usize,
    values: Vec<f64>,
    free: Vec<bool>,
    labels: [Option<Vec<String>>; 2],
}

impl Table {
    /// Takes rows of `f64`, or of `Option<f64>` with `None` for a structural zero.
    pub fn new<Row>(rows: impl IntoIterator<Item = Row>) -> Result<Self, Error>
    where
        Row: IntoIterator<Item: Into<Option<f64>>>,
    {
        let (mut cells, mut columns) = (Vec::<Option<f64>>::new(), 0);
        for (index, row) in rows.into_iter().enumerate() {
            let before = cells.len();
            cells.extend(row.into_iter().map(Into::into).take(MAX_CELLS + 1));
            let width = cells.len() - before;
            if cells.len() > MAX_CELLS {
                return Err(Error::TooManyCells);
            } else if index == 0 {
                columns = width;
            } else if width != columns {
                return Err(Error::Ragged {
                    row: index + 1,
                    cells: width,
                    expected: columns,
                });
            }
        }
        if cells.is_empty() {
            return Err(Error::Empty);
        }
        let table = Self {
            columns,
            // Adding 0 removes the sign of -0.
            values: cells.iter().map(|x| x.unwrap_or(0.0) + 0.0).collect(),
            free: cells.iter().map(Option::is_some).collect(),
            labels: [None, None],
        };
        table.require(f64::is_finite, "not a finite number")?;
        table.require(|value| value >= 0.0, "negative")?;
        if table.total() > MAX_TOTAL {
            return Err(Error::TotalTooLarge(table.total()));
        }
        Ok(table)
    }

    /// Names the rows, the columns or both.
    pub fn with_labels(
        mut self,
        rows: Option<Vec<String>>,
        columns: Option<Vec<String>>,
    ) -> Result<Self, Error> {
        self.labels = [rows, columns];
        for (labels, lines) in self.labels.iter().zip([self.rows(), self.columns]) {
            if let Some(labels) = labels.as_ref().map(Vec::len).filter(|&n| n != lines) {
                return Err(Error::Labels { labels, lines });
            }
        }
        Ok(self)
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Row by row, as in every draw. A structural zero is 0.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Row by row, whether each cell is other than a structural zero.
    pub fn free(&self) -> &[bool] {
        &self.free
    }

    pub fn total(&self) -> f64 {
        self.values.iter().sum()
    }

    pub fn row_labels(&self) -> Option<&[String]> {
        self.labels[0].as_deref()
    }

    pub fn column_labels(&self) -> Option<&[String]> {
        self.labels[1].as_deref()
    }

    /// `x[row,column]` for each cell, row by row. Labels stand for numbers where they are
    /// distinct. The prefix keeps a spreadsheet from taking a label for a formula.
    pub fn cell_names(&self) -> Vec<String> {
        let rows = subscripts(self.row_labels(), self.rows());
        let columns = subscripts(self.column_labels(), self.columns);
        let names = rows
            .iter()
            .flat_map(|row| (columns.iter()).map(move |column| format!("x[{row},{column}]")));
        names.collect()
    }

    pub(crate) fn require_counts(&self) -> Result<(), Error> {
        self.require(|value| value.fract() == 0.0, "not a whole number")
    }

    fn require(&self, holds: impl Fn(f64) -> bool, fault: &'static str) -> Result<(), Error> {
        match self.values.iter().position(|&value| !holds(value)) {
            None => Ok(()),
            Some(cell) => Err(Error::Cell {
                row: cell / self.columns + 1,
                column: cell % self.columns + 1,
                value: self.values[cell],
                fault,
            }),
        }
    }
}

fn subscripts(labels: Option<&[String]>, count: usize) -> Vec<String> {
    // A spreadsheet may split at any of these, and so start a cell in the middle of a label.
    let splits = |c: char| c.is_control() || matches!(c, ',' | ';');
    let labels = labels.unwrap_or_default().iter();
    let cleaned: Vec<_> = labels.map(|label| label.replace(splits, " ")).collect();
    let distinct: std::collections::HashSet<_> = cleaned.iter().collect();
    if distinct.len() == count {
        cleaned
    } else {
        (1..=count).map(|number| number.to_string()).collect()
    }
}
