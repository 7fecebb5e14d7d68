//! Tables from CSV files, as people save them.

mod body;
mod labels;
mod list;
mod numbers;
mod totals;

use gibbous_syntax::{Error, Field, Sheet, Source};

use crate::table::MAX_CELLS;
use crate::{Labels, Table, Totals};

/// What a file holds in place of a structural zero.
const STRUCTURAL_ZERO: &str = "*";

/// How to read a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub labels: Labels,
    pub totals: Totals,
    /// Whether cells may be other than whole numbers.
    pub fractions: bool,
}

impl Table {
    /// Reads CSV text. Also returns a warning for each part of it that was left out, or was read
    /// in one of two possible ways.
    pub fn parse(source: &Source, options: &ReadOptions) -> Result<(Self, Vec<String>), Error> {
        let mut file = File {
            source,
            warnings: Vec::new(),
        };
        // Labels and totals can make a narrow table's file this much larger than the table.
        let sheet = Sheet::parse(source, 4 * MAX_CELLS + 1000)?;
        let body = body::find(&mut file, sheet.rows, options.labels)?;
        let listed = match options.labels {
            Labels::Auto => list::cross(&mut file, &body)?,
            _ => None,
        };
        let layout = listed.map_or_else(|| labels::split(&mut file, body, options.labels), Ok)?;
        let values = numbers::read(&file, &layout, sheet.usual_mark, options.fractions)?;
        let table = totals::remove(&mut file, &layout, &values, options.totals)?;
        Ok((table, file.warnings))
    }
}

struct File<'a> {
    source: &'a Source,
    warnings: Vec<String>,
}

impl File<'_> {
    fn error(&self, field: &Field, message: impl Into<String>) -> Error {
        Error::new(message).at(self.source, field.span)
    }

    fn is_quoted(&self, field: &Field) -> bool {
        self.source.excerpt(field.span).starts_with('"')
    }

    fn warn(&mut self, field: &Field, message: &str) {
        let (name, line) = (self.source.name(), self.source.line(field.span));
        self.warnings.push(format!("{name}:{line}: {message}"));
    }
}

/// A number or a structural zero.
fn is_entry(field: &Field) -> bool {
    field.reading.is_number() || field.text == STRUCTURAL_ZERO
}
