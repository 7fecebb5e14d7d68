//! Finds the table among a file's titles and footnotes.

use std::collections::BTreeMap;

use gibbous_syntax::{Error, Field, Reading};

use super::{File, is_entry};
use crate::Labels;

pub(super) type Row = Vec<Field>;

pub(super) struct Body {
    /// A row of text above the others.
    pub(super) header: Option<Row>,
    /// Never empty. The first may yet prove to be a header of numbers.
    pub(super) rows: Vec<Row>,
}

pub(super) fn find(file: &mut File, mut rows: Vec<Row>, labels: Labels) -> Result<Body, Error> {
    let has_entry = |row: &Row| row.iter().any(is_entry);
    let filled = |row: &Row| {
        row.iter()
            .filter(|field| field.reading != Reading::Empty)
            .count()
    };
    let Some(width) = usual_width(rows.iter().filter(|row| has_entry(row)).map(filled)) else {
        let name = file.source.name();
        return Err(Error::new(format!("`{name}` holds no table of numbers"))
            .help("give each row of the table a line, with commas between its counts"));
    };
    let swallows = |field: &&Field| {
        field.text.contains(['\n', '\r'])
            && file.source.excerpt(field.span).matches('"').count() % 2 == 1
    };
    if let Some(field) = rows.iter().flatten().find(swallows) {
        return Err(file.error(field, "this quote is never closed"));
    }

    // A line such as `Year,2020` is part of the title if a header follows it.
    let is_remark = |row: &Row| {
        !has_entry(row) || (filled(row) < width.min(3) && row[0].reading == Reading::Text)
    };
    let above = rows.iter().take_while(|row| is_remark(row)).count();
    let could_head = |row: &Row| {
        !has_entry(row) && (filled(row) > 1 || filled(row) + 1 >= width && row.len() > 1)
    };
    let text_header = (0..above)
        .filter(|&at| could_head(&rows[at]))
        .max_by_key(|&at| filled(&rows[at]).min(width));
    let first = (text_header.map_or(0, |at| at + 1)..rows.len()).find(|&at| has_entry(&rows[at]));
    let (Some(first), Some(last)) = (first, rows.iter().rposition(has_entry)) else {
        return Err(file.error(&rows[above - 1][0], "no numbers follow this header"));
    };
    // Text as wide as the table is a faulty row, not a footnote.
    let is_footnote = |row: &Row| row.len() == 1 || filled(row) < width;
    let end = (last + 1..rows.len())
        .find(|&at| is_footnote(&rows[at]))
        .unwrap_or(rows.len());
    if let Some(footnote) = rows.get(end) {
        file.warn(&footnote[0], "the text below the table is skipped");
    }
    rows.truncate(end);
    let mut body = rows.split_off(first);
    let wants_header = matches!(labels, Labels::Auto | Labels::Columns | Labels::Both);
    let mut header = text_header.map(|at| rows.swap_remove(at));
    // A title can hold the delimiter, but then it is seldom as wide as the table.
    if let Some(title) = header.take_if(|header| !wants_header || header.len() + 1 < body[0].len())
    {
        file.warn(&title[0], "this line is skipped, as a title");
    }
    remove_indent(&mut header, &mut body);
    Ok(Body { header, rows: body })
}

/// The commonest of `widths`, and the largest of those that tie.
pub(super) fn usual_width(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    for width in widths {
        *counts.entry(width).or_insert(0_usize) += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map(|(width, _)| width)
}

/// Removes the empty columns to the left of the table.
fn remove_indent(header: &mut Option<Row>, rows: &mut [Row]) {
    let indent = |row: &Row| {
        row.iter()
            .take_while(|field| field.reading == Reading::Empty)
            .count()
    };
    let least = header.iter().chain(&*rows).map(indent).min().unwrap_or(0);
    for row in header.iter_mut().chain(rows) {
        row.drain(..least);
    }
}
