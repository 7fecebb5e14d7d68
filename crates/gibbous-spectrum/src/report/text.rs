//! Numbers, tables and paragraphs as text.

use std::fmt::{self, Formatter};

/// Six significant digits.
pub(crate) fn figure(x: f64) -> String {
    match x.abs() {
        0.0 => "0".into(),
        f64::INFINITY => "infinite".into(),
        size if (1e-4..1e6).contains(&size) => {
            format!("{x:.*}", (5.0 - size.log10().floor()) as usize)
        }
        _ => format!("{x:.5e}"),
    }
}

/// A rate or a norm, with enough digits to tell it from 1.
pub(super) fn near_one(x: f64) -> String {
    match 1.0 - x {
        gap if gap > 0.0 && gap < 0.01 => {
            format!("{x:.*}", (3.0 - gap.log10().floor()).min(16.0) as usize)
        }
        _ => figure(x),
    }
}

/// Aligned columns, the first to the left and the others to the right.
pub(super) fn table(f: &mut Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in rows {
        write!(f, "\n  {:<1$}", row[0], width(0))?;
        for (column, cell) in row.iter().enumerate().skip(1) {
            write!(f, "  {cell:>0$}", width(column))?;
        }
    }
    Ok(())
}

pub(super) fn headings(names: &[&str]) -> Vec<Vec<String>> {
    vec![names.iter().map(|&name| name.to_owned()).collect()]
}

pub(super) fn paragraph(f: &mut Formatter<'_>, heading: &str, lines: &[String]) -> fmt::Result {
    if !lines.is_empty() {
        write!(f, "\n\n{heading}")?;
    }
    lines.iter().try_for_each(|line| write!(f, "\n  {line}"))
}
