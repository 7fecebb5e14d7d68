//! Tables as R, pandas and spreadsheets write them. Each column becomes a vector.

mod cell;
mod column;
mod layout;
mod sheet;

use ::csv::StringRecord;
pub use cell::Mark;
use cell::{Cell, is_filled, trim};
use column::{Column, Evidence};
use layout::Layout;
pub(super) use layout::declared_delimiter;
pub use sheet::{Field, Reading, Sheet};

use super::Data;
use crate::{Error, Source, Span};

pub(super) fn parse(source: &Source) -> Result<Data, Error> {
    let text = source.text();
    let layout = Layout::of(text).ok_or_else(|| {
        Error::new("this table has no header that names its columns")
            .at(source, Span::default())
            .help("add a first row such as `x,y`")
    })?;
    let mut table = Table::new(source, &layout.header);
    let mut reader = layout::reader(text, layout.delimiter);
    let mut record = StringRecord::new();
    let mut start = 0;
    for index in 0.. {
        let unreadable = |cause| Error::new(format!("cannot read `{}`: {cause}", source.name()));
        if !reader.read_record(&mut record).map_err(unreadable)? {
            break;
        }
        let end = reader.position().byte() as usize;
        if index > layout.header_index {
            table.add(&record, start, end)?;
        }
        start = end;
    }
    table.finish(if layout.delimiter == b';' {
        Mark::Comma
    } else {
        Mark::Point
    })
}

struct Table<'a> {
    source: &'a Source,
    columns: Vec<Column>,
    /// The latest row of data.
    last_row: Option<Span>,
    /// An empty row since then.
    gap: Option<Span>,
    first_inner_gap: Option<Span>,
    first_short_row: Option<Span>,
    first_remark: Option<Span>,
    ends_with_total: bool,
}

impl<'a> Table<'a> {
    fn new(source: &'a Source, header: &StringRecord) -> Self {
        let mut columns: Vec<_> = header.iter().map(Column::new).collect();
        while columns.pop_if(|column| column.name.is_empty()).is_some() {}
        Self {
            source,
            columns,
            last_row: None,
            gap: None,
            first_inner_gap: None,
            first_short_row: None,
            first_remark: None,
            ends_with_total: false,
        }
    }

    /// The bytes `start..end` hold the record, after any empty lines that the reader skipped.
    fn add(&mut self, record: &StringRecord, start: usize, end: usize) -> Result<(), Error> {
        let bytes = self.source.text().as_bytes();
        let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let row = Span::new(
            start + bytes[start..end].iter().take_while(is_break).count(),
            end,
        );
        let quoted = bytes.get(row.start as usize) == Some(&b'"');
        let single = self.columns.len() == 1;
        if single && !matches!(&bytes[start - 1..row.start as usize], [_] | b"\r\n") {
            self.gap = Some(Span::new(row.start as usize - 1, row.start as usize));
        }
        // pandas writes a lone missing value as `""`.
        let first_filled = record.iter().find(|field| is_filled(field));
        if first_filled.is_none() && !(single && quoted) {
            if single || record.len() > 1 {
                self.gap.get_or_insert(row);
            }
            return Ok(());
        }
        if end == bytes.len() {
            self.check_quotes(record, row)?;
        }
        if self.is_remark(record) {
            self.first_remark.get_or_insert(row);
            return Ok(());
        }
        let inner_gap = self.gap.take().filter(|_| self.last_row.is_some());
        self.first_inner_gap = self.first_inner_gap.or(inner_gap);

        let overflows = |width| record.iter().skip(width).any(is_filled);
        // R's `write.table` puts no heading at all over its quoted row names.
        if self.last_row.is_none() && quoted && &record[0] == "1" && overflows(self.columns.len()) {
            self.columns.insert(0, Column::new(""));
        }
        let (cells, width) = (record.len(), self.columns.len());
        if cells > width && overflows(width) {
            return Err(Error::new(format!(
                "this row has {cells} cells, but the header names {width}"
            ))
            .at(self.source, row)
            .help("name every column, and put quotes around a cell that holds the delimiter"));
        }
        if cells < width {
            self.first_short_row.get_or_insert(row);
        }
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.push(record.get(index).unwrap_or_default(), row);
        }
        self.ends_with_total = first_filled.is_some_and(is_total);
        self.last_row = Some(row);
        Ok(())
    }

    /// A comment, or a line of prose such as a footnote.
    fn is_remark(&self, record: &StringRecord) -> bool {
        layout::is_comment(record)
            || (record.len() == 1
                && self.columns.len() > 1
                && !trim(&record[0]).starts_with(|c: char| c.is_ascii_digit())
                && !Cell::read(&record[0]).is_value())
    }

    /// A quote left open swallows the rest of the file into the last cell.
    fn check_quotes(&self, record: &StringRecord, row: Span) -> Result<(), Error> {
        let last_cell = record.iter().next_back().unwrap_or_default();
        if last_cell.contains(['\n', '\r'])
            && self.source.excerpt(row).matches('"').count() % 2 == 1
        {
            return Err(Error::new("a quote in this row is never closed").at(self.source, row));
        }
        Ok(())
    }

    fn finish(self, usual_mark: Mark) -> Result<Data, Error> {
        let source = self.source;
        let Some(last_row) = self.last_row else {
            return Err(
                Error::new(format!("`{}` has no rows of data", source.name()))
                    .note("it was read as CSV, since it starts like no R, WinBUGS or JSON data"),
            );
        };
        if self.ends_with_total {
            return Err(
                Error::new("the last row looks like a total, not an observation")
                    .at(source, last_row)
                    .help("delete the row, or change its label if it is data"),
            );
        }
        if let (Some(gap), [column]) = (self.first_inner_gap, self.columns.as_slice()) {
            return Err(Error::new(format!(
                "an empty line in column `{}` is ambiguous",
                column.name
            ))
            .at(source, gap)
            .help("write `NA` if a value is missing, or delete the line"));
        }
        let mut words = source.excerpt(last_row).split_whitespace();
        if self.columns.len() == 1 && words.nth(1).is_some_and(|word| Cell::read(word).is_value()) {
            return Err(
                Error::new("the cells of this table are separated by spaces")
                    .at(source, last_row)
                    .help("use commas or tabs, or head the columns `x[] y[]` as in WinBUGS"),
            );
        }
        let mut data = Data::default();
        for (row, warning) in [
            (
                self.first_inner_gap,
                "rows of empty cells are skipped; write `NA` to keep one",
            ),
            (
                self.first_short_row,
                "rows shorter than the header end in missing values",
            ),
            (
                self.first_remark,
                "lines of text between or after the rows are skipped",
            ),
        ] {
            let place = row.map(|row| format!("{}:{}", source.name(), source.line(row)));
            data.warnings
                .extend(place.map(|place| format!("{place}: {warning}")));
        }
        let evidence = Evidence::of(&self.columns);
        for column in self
            .columns
            .into_iter()
            .filter(|column| !column.name.is_empty())
        {
            data.define(
                column.name.clone(),
                column.finish(source, evidence, usual_mark),
            );
        }
        Ok(data)
    }
}

fn is_total(label: &str) -> bool {
    let label = label.trim_ascii().trim_end_matches(':');
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| label.eq_ignore_ascii_case(word))
}
