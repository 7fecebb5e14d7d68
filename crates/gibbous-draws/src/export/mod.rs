//! Draws in files for other programs.

mod coda;
mod csv;
mod parquet;

use std::path::Path;

pub use self::parquet::export_parquet;
pub use coda::export_coda;
pub use csv::{CsvWriter, export_csv};

use crate::folder::belongs_to_a_run;
use crate::replace::Replacement;
use crate::{Error, Result};

fn begin_export(path: &Path) -> Result<Replacement> {
    let reason = if belongs_to_a_run(path) {
        "that name belongs to the run in its folder"
    } else if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        // Renaming would replace the link or device itself.
        "it exists and is not an ordinary file"
    } else {
        return Replacement::begin(path);
    };
    Err(Error::Protected {
        path: path.to_owned(),
        reason,
    })
}

/// Appends the shortest text that R and pandas both read back as `value`.
fn push_number(line: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = match value {
        f64::INFINITY => "Inf",
        f64::NEG_INFINITY => "-Inf",
        _ if value.is_nan() => "NaN",
        _ => buffer.format_finite(value),
    };
    line.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}
