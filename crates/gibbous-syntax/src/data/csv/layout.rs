//! Finds a table's delimiter and header from its first rows.

use ::csv::{Reader, ReaderBuilder, StringRecord};

use super::cell::{Cell, is_filled, trim};
use crate::cursor::is_name_char;

pub(super) const SAMPLED_ROWS: usize = 40;

pub(super) struct Layout {
    pub(super) delimiter: u8,
    pub(super) header: StringRecord,
    /// The header's place among the records.
    pub(super) header_index: usize,
    /// Sampled rows under the header that have its number of cells, if that is more than one.
    agreeing_rows: usize,
}

/// Excel's first line `sep=;`.
pub(in crate::data) fn declared_delimiter(text: &str) -> Option<u8> {
    match text.strip_prefix("sep=")?.as_bytes() {
        [delimiter @ (b',' | b';' | b'\t' | b'|'), b'\r' | b'\n', ..] => Some(*delimiter),
        _ => None,
    }
}

pub(super) fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

impl Layout {
    /// Fails if no row could be a header.
    pub(super) fn of(text: &str) -> Option<Self> {
        if let Some(delimiter) = declared_delimiter(text.trim_start_matches('\u{feff}')) {
            return Self::with(text, delimiter, 1);
        }
        // The last of equals wins, so a single column counts as comma-separated.
        let layouts = b"|\t;,"
            .iter()
            .filter_map(|&delimiter| Self::with(text, delimiter, 0));
        let best = layouts.max_by_key(|layout| (layout.agreeing_rows, width(&layout.header)))?;
        // Under the wrong delimiter, a whole row of numbers passes for one piece of text.
        let has_letter = best
            .header
            .iter()
            .any(|field| field.contains(char::is_alphabetic));
        has_letter.then_some(best)
    }

    fn with(text: &str, delimiter: u8, skipped: usize) -> Option<Self> {
        let records = reader(text, delimiter).into_records().map_while(Result::ok);
        let (indices, mut rows): (Vec<_>, Vec<_>) = (records.enumerate().skip(skipped))
            .filter(|(_, row)| width(row) > 0 && !is_comment(row))
            .take(SAMPLED_ROWS)
            .unzip();
        let at = find_header(&rows)?;
        let cells = rows[at].len();
        let agreeing_rows = rows[at + 1..]
            .iter()
            .filter(|row| cells > 1 && row.len() == cells)
            .count();
        Some(Self {
            delimiter,
            header: rows.swap_remove(at),
            header_index: indices[at],
            agreeing_rows,
        })
    }
}

/// `#` alone may head a column, and `#N/A` is a value.
pub(super) fn is_comment(row: &StringRecord) -> bool {
    row.get(0)
        .is_some_and(|first| first.starts_with("# ") && first.trim_end() != "#")
}

/// The number of cells that are not empty.
pub(super) fn width(row: &StringRecord) -> usize {
    row.iter().filter(|field| is_filled(field)).count()
}

/// The widest row without values. Titles are narrower, or look less like names.
fn find_header(rows: &[StringRecord]) -> Option<usize> {
    let has_value = |row: &StringRecord| row.iter().any(|field| Cell::read(field).is_value());
    let Some(widest) = rows.iter().filter(|row| !has_value(row)).map(width).max() else {
        // Some headings may be numbers, as in `site,2019,2020`.
        let first = rows.first()?.iter().find(|field| is_filled(field))?;
        return (!Cell::read(first).is_value()).then_some(0);
    };
    let first = rows
        .iter()
        .position(|row| !has_value(row) && width(row) == widest)?;
    let all_names = |row: &StringRecord| {
        row.iter()
            .all(|field| trim(field).chars().all(is_name_char))
    };
    let later = (first..rows.len()).take_while(|&at| !has_value(&rows[at]));
    let mut named = later.filter(|&at| width(&rows[at]) == widest && all_names(&rows[at]));
    Some(named.next().unwrap_or(first))
}
