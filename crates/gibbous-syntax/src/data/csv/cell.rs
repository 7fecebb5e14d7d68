//! What one cell of a table means.

use crate::cursor::{is_blank, leading_number};

/// The character before the decimals. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

pub(super) enum Cell {
    Empty,
    /// A value without decimals, including a logical or missing one.
    Plain(f64),
    /// `1.5` or `0,125`, where the mark cannot be grouping thousands.
    Decimal(f64, Mark),
    /// `1.234` or `1,234`, read as a decimal, where it could be.
    Doubtful(f64, Mark),
    Text,
}

impl Cell {
    #[inline]
    pub(super) fn read(field: &str) -> Self {
        Self::number(field, Mark::Point).unwrap_or_else(|| Self::read_slowly(trim(field)))
    }

    fn read_slowly(text: &str) -> Self {
        match text {
            "" => Self::Empty,
            "NA" | "NaN" | "nan" | "N/A" | "n/a" | "#N/A" | "NULL" | "null" | "." => {
                Self::Plain(f64::NAN)
            }
            "TRUE" | "True" | "true" => Self::Plain(1.0),
            "FALSE" | "False" | "false" => Self::Plain(0.0),
            "Inf" | "inf" => Self::Plain(f64::INFINITY),
            "-Inf" | "-inf" => Self::Plain(f64::NEG_INFINITY),
            _ if text.starts_with(char::is_alphabetic) => Self::Text,
            _ => {
                let mark = if text.contains(',') {
                    Mark::Comma
                } else {
                    Mark::Point
                };
                let plain = |c| match c {
                    ',' => '.',
                    '\u{2212}' => '-',
                    other => other,
                };
                Self::number(&text.chars().map(plain).collect::<String>(), mark)
                    .unwrap_or(Self::Text)
            }
        }
    }

    /// `text` has a point where the cell had `mark`.
    #[inline]
    fn number(text: &str, mark: Mark) -> Option<Self> {
        let (value, _) = leading_number(text).filter(|&(_, length)| length == text.len())?;
        let bytes = text.as_bytes();
        let digits = &bytes[usize::from(matches!(bytes[0], b'+' | b'-'))..];
        Some(match digits.iter().position(|&byte| byte == b'.') {
            None => Self::Plain(value),
            Some(point @ 1..=3)
                if digits.len() == point + 4
                    && digits[0] != b'0'
                    && digits[point + 1..].iter().all(u8::is_ascii_digit) =>
            {
                Self::Doubtful(value, mark)
            }
            Some(_) => Self::Decimal(value, mark),
        })
    }

    pub(super) fn is_value(&self) -> bool {
        !matches!(self, Self::Empty | Self::Text)
    }
}

/// Removes padding, and the quotes that padding hid from the CSV reader.
pub(super) fn trim(field: &str) -> &str {
    let text = field.trim_matches(is_blank);
    let unquoted = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'));
    unquoted.map_or(text, str::trim)
}

pub(super) fn is_filled(field: &str) -> bool {
    !trim(field).is_empty()
}
