//! The cells of a CSV file that need have no header, with their places.

use ::csv::StringRecord;

use super::cell::{Cell, Mark, is_filled, trim};
use super::layout::{SAMPLED_ROWS, declared_delimiter, is_comment, reader, width};
use crate::cursor::{Cursor, shorten};
use crate::{Error, Source, Span};

/// Each is trusted over those after it, which may also stand inside a number.
const DELIMITERS: [u8; 5] = *b"\t;|, ";

/// The rows of a CSV file, without blank rows, comments, or the empty cells that end a row.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub rows: Vec<Vec<Field>>,
    /// The decimal mark that usually goes with the file's delimiter.
    pub usual_mark: Mark,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Without padding or quotes.
    pub text: String,
    pub span: Span,
    pub reading: Reading,
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Empty,
    /// `NA` or the like.
    Missing,
    /// A number, and the decimal mark that its spelling implies, if any.
    Number(f64, Option<Mark>),
    /// `1.234` or `1,234`, where `mark` may precede decimals or group thousands.
    Doubtful {
        decimal: f64,
        mark: Mark,
    },
    Text,
}

impl Sheet {
    /// Refuses a file of more than `most_cells` cells without reading the rest.
    pub fn parse(source: &Source, most_cells: usize) -> Result<Self, Error> {
        Self::parse_with(source, most_cells, find_delimiter)
    }

    /// The same for a file that may hold no numbers, and has several cells in a row.
    pub fn parse_labels(source: &Source, most_cells: usize) -> Result<Self, Error> {
        Self::parse_with(source, most_cells, find_splitting_delimiter)
    }

    fn parse_with(
        source: &Source,
        most_cells: usize,
        find_delimiter: fn(&str) -> u8,
    ) -> Result<Self, Error> {
        Cursor::new(source)?;
        let text = source.text();
        let declared = declared_delimiter(text.trim_start_matches('\u{feff}'));
        let delimiter = declared.unwrap_or_else(|| find_delimiter(text));
        let (mut reader, mut record) = (reader(text, delimiter), StringRecord::new());
        let (mut rows, mut start, mut cells) = (Vec::new(), 0, 0);
        let name = source.name();
        let unreadable = |cause| Error::new(format!("cannot read `{name}`: {cause}"));
        while reader.read_record(&mut record).map_err(unreadable)? {
            let place = start..reader.position().byte() as usize;
            start = place.end;
            if (declared.is_some() && place.start == 0)
                || is_comment(&record)
                || (delimiter == b' ' && &record[0] == "#")
            {
                continue;
            }
            let kept = record
                .iter()
                .rev()
                .skip_while(|field| !is_filled(field))
                .count();
            let fields = record
                .iter()
                .take(kept)
                .filter(|field| delimiter != b' ' || !field.is_empty());
            cells += fields.count();
            if cells > most_cells {
                return Err(Error::new(format!(
                    "`{name}` has more cells than the limit"
                )));
            }
            let row = locate(record.iter().take(kept), text, place, delimiter);
            rows.extend((!row.is_empty()).then_some(row));
        }
        let usual_mark = if delimiter == b';' {
            Mark::Comma
        } else {
            Mark::Point
        };
        Ok(Self { rows, usual_mark })
    }
}

/// Reads the fields of the record that lies at `place`.
fn locate<'a>(
    fields: impl Iterator<Item = &'a str>,
    text: &str,
    place: std::ops::Range<usize>,
    delimiter: u8,
) -> Vec<Field> {
    let raw = text.get(place.clone()).unwrap_or_default();
    let mut at = raw.len() - raw.trim_start_matches(['\r', '\n', '\u{feff}']).len();
    let mut row = Vec::new();
    for field in fields {
        let quoted = raw.as_bytes().get(at) == Some(&b'"');
        let length = field.len()
            + if quoted {
                2 + field.matches('"').count()
            } else {
                0
            };
        let start = place.start + at.min(raw.len());
        at += length + 1;
        if delimiter != b' ' || !field.is_empty() {
            row.push(Field {
                text: trim(field).to_owned(),
                span: Span::new(start, place.end.min(start + length)),
                reading: Reading::of(trim(field)),
            });
        }
    }
    row
}

/// The delimiter that finds the most numbers in the first rows.
fn find_delimiter(text: &str) -> u8 {
    let numbers = |rank: usize| -> usize {
        let holds_stronger = |field: &str| {
            let bytes = trim(field).as_bytes();
            bytes.iter().any(|byte| DELIMITERS[..rank].contains(byte))
                && bytes.iter().any(u8::is_ascii_digit)
        };
        let records = reader(text, DELIMITERS[rank])
            .into_records()
            .map_while(Result::ok);
        let rows = records.filter(|row| width(row) > 0).take(SAMPLED_ROWS);
        rows.filter(|row| row.len() > 1 && !is_comment(row))
            .map(|row| {
                // A label may hold anything.
                let cut =
                    |field: &str| holds_stronger(field) && !field.contains(char::is_alphabetic);
                let is_number = |field: &&str| Reading::of(trim(field)).is_number();
                if row.iter().any(cut) {
                    0
                } else {
                    row.iter().take(100).filter(is_number).count()
                }
            })
            .sum()
    };
    // The last of equals wins. Spaces count for little, since titles and labels hold them too.
    let scores = (0..DELIMITERS.len())
        .rev()
        .map(|rank| (numbers(rank), DELIMITERS[rank]));
    let best =
        scores.max_by_key(|&(score, delimiter)| if delimiter == b' ' { score } else { 3 * score });
    best.filter(|&(score, _)| score > 0)
        .map_or(b',', |(_, delimiter)| delimiter)
}

/// The most trusted delimiter that splits over half as many of the first rows as any does.
fn find_splitting_delimiter(text: &str) -> u8 {
    let split_rows = DELIMITERS.map(|delimiter| {
        let records = reader(text, delimiter).into_records().map_while(Result::ok);
        let rows = records.filter(|row| width(row) > 0 && !is_comment(row));
        rows.take(SAMPLED_ROWS).filter(|row| width(row) > 1).count()
    });
    let most = split_rows.into_iter().max().unwrap_or(0);
    let rank = split_rows.iter().position(|&rows| 2 * rows > most);
    rank.map_or(b',', |rank| DELIMITERS[rank])
}

impl Field {
    /// The text, cut short for a message.
    pub fn excerpt(&self) -> String {
        shorten(&self.text)
    }
}

impl Reading {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(..) | Self::Doubtful { .. })
    }

    fn of(text: &str) -> Self {
        match Cell::read(text) {
            Cell::Empty => Self::Empty,
            Cell::Plain(value) if value.is_nan() => Self::Missing,
            // `TRUE` and `Inf` are labels here.
            _ if text.starts_with(char::is_alphabetic) => Self::Text,
            Cell::Plain(value) => Self::Number(value, None),
            Cell::Decimal(value, mark) => Self::Number(value, Some(mark)),
            Cell::Doubtful(decimal, mark) => Self::Doubtful { decimal, mark },
            Cell::Text => Self::grouped(text).unwrap_or(Self::Text),
        }
    }

    /// `1 234`, `1'234`, `1,234,567`, `12,34,567` or `1.234,5`.
    fn grouped(text: &str) -> Option<Self> {
        let unsigned = text.trim_start_matches(['-', '\u{2212}']);
        let separator = unsigned.chars().find(|c| !c.is_ascii_digit())?;
        let implied = match separator {
            ',' => Some(Mark::Point),
            '.' => Some(Mark::Comma),
            ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '\u{2019}' => None,
            _ => return None,
        };
        let whole = unsigned
            .split(|c| c != separator && matches!(c, '.' | ','))
            .next()?;
        let groups: Vec<_> = whole.split(separator).map(str::len).collect();
        let [1..=3, middle @ .., 3] = groups.as_slice() else {
            return None;
        };
        if !middle
            .iter()
            .all(|&digits| digits == 3 || (digits, separator) == (2, ','))
            || unsigned[whole.len()..].contains(separator)
        {
            return None;
        }
        match Cell::read(&text.replace(separator, "")) {
            Cell::Plain(value) => Some(Self::Number(value, implied)),
            Cell::Decimal(value, mark) => Some(Self::Number(value, Some(mark))),
            _ => None,
        }
    }
}
