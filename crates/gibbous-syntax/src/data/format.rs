//! Tells the data formats apart.

use std::path::Path;

use super::{csv, r};
use crate::cursor::Cursor;

pub(super) enum Format {
    /// R's dump, and the WinBUGS lists and tables that can share a file with each other.
    R,
    Json,
    Csv,
}

impl Format {
    /// The content comes first, because WinBUGS files arrive under any name.
    pub(super) fn of(cursor: Cursor) -> Self {
        let extension = Path::new(cursor.source().name())
            .extension()
            .unwrap_or_default();
        let named = match extension.to_ascii_lowercase().to_str() {
            Some("r" | "rdump" | "dump") => Some(Self::R),
            Some("json") => Some(Self::Json),
            Some("csv" | "tsv") => Some(Self::Csv),
            _ => None,
        };
        if cursor.at("{") {
            Self::Json
        } else if csv::declared_delimiter(cursor.rest()).is_some() {
            Self::Csv
        } else if cursor.at_end() || r::at_statement(cursor) {
            Self::R
        } else if let Some(format) = named {
            format
        } else if cursor.at("[") {
            Self::Json
        } else if cursor.rest().contains("list(") || cursor.rest().contains("<-") {
            Self::R
        } else {
            Self::Csv
        }
    }
}
