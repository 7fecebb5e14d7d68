//! WinBUGS tables: a header such as `x[] Y[,1] Y[,2]`, a row for each first index, then `END`.

use std::collections::BTreeMap;

use super::array::element_count;
use super::{Array, Data};
use crate::cursor::Cursor;
use crate::{Error, Span};

struct Column<'a> {
    name: &'a str,
    /// The indices after the first, counted from 1.
    indices: Vec<usize>,
    span: Span,
    values: Vec<f64>,
}

pub(super) fn at_header(mut cursor: Cursor) -> bool {
    cursor.name().is_some() && cursor.eat("[") && (cursor.at("]") || cursor.at(","))
}

/// Adds the table under the cursor to `data`.
pub(super) fn parse(cursor: &mut Cursor, data: &mut Data) -> Result<(), Error> {
    let mut columns = Vec::new();
    while at_header(*cursor) {
        columns.push(heading(cursor)?);
    }
    // WinBUGS 1.3 did not need `END`.
    while !cursor.at_end() && !cursor.eat_name("END") {
        row(cursor, &mut columns)?;
    }
    let mut variables = BTreeMap::<_, Vec<_>>::new();
    for column in columns {
        variables.entry(column.name).or_default().push(column);
    }
    for (name, columns) in variables {
        data.define(name.to_owned(), Ok(assemble(cursor, columns)?));
    }
    Ok(())
}

fn heading<'a>(cursor: &mut Cursor<'a>) -> Result<Column<'a>, Error> {
    let start = cursor.position();
    let name = cursor
        .name()
        .ok_or_else(|| cursor.expected("a column name"))?;
    let opening = cursor.open("[")?;
    let mut indices = Vec::new();
    while cursor.eat(",") {
        let before = *cursor;
        let index = cursor
            .number()
            .filter(|index| *index >= 1.0 && index.fract() == 0.0);
        indices.push(index.ok_or_else(|| before.expected("an index of 1 or more"))? as usize);
    }
    cursor.close_list("]", opening)?;
    Ok(Column {
        name,
        indices,
        span: cursor.span_from(start),
        values: Vec::new(),
    })
}

/// A row may wrap but must end with a line, or one lost value would shift all the later ones.
fn row(cursor: &mut Cursor, columns: &mut [Column]) -> Result<(), Error> {
    let start = cursor.position();
    let width = columns.len();
    let misfit = |cursor: &Cursor, error: Error| {
        error
            .related(
                cursor.span_from(start),
                format!("this row needs {width} values"),
            )
            .help("write `NA` for a missing value")
    };
    for (index, column) in columns.iter_mut().enumerate() {
        match cursor.scalar() {
            Some(value) if cursor.after_blank() || cursor.at_end() => column.values.push(value),
            Some(_) => return Err(cursor.expected("a space after the number")),
            None if index == 0 => return Err(cursor.expected("a number or `END`")),
            None => return Err(misfit(cursor, cursor.expected("a number"))),
        }
    }
    if cursor.at_line_start() || cursor.at_end() || cursor.peek_name() == Some("END") {
        return Ok(());
    }
    Err(misfit(cursor, cursor.expected("the end of the row")))
}

/// Joins the columns of one variable, leaving those that the header omits missing.
fn assemble(cursor: &Cursor, mut columns: Vec<Column>) -> Result<Array, Error> {
    let refuse = |column: &Column, fault: &str| {
        let heading = cursor.source().excerpt(column.span);
        Err(Error::new(format!("the column `{heading}` {fault}")).at(cursor.source(), column.span))
    };
    columns.sort_by(|a, b| a.indices.cmp(&b.indices));
    if let Some(pair) = columns
        .windows(2)
        .find(|pair| pair[0].indices == pair[1].indices)
    {
        return refuse(&pair[1], "appears twice");
    }
    let rows = columns[0].values.len();
    let mut extents = columns[0].indices.clone();
    for column in &columns {
        if column.indices.len() != extents.len() {
            return refuse(
                column,
                "differs from the others of its name in its number of indices",
            );
        }
        for (extent, &index) in extents.iter_mut().zip(&column.indices) {
            *extent = index.max(*extent);
        }
        if element_count(&extents).saturating_mul(rows.max(1)) > super::MAX_ELEMENTS {
            return refuse(column, "needs an array of over 500 million elements");
        }
    }
    let mut values = vec![f64::NAN; rows * element_count(&extents)];
    for column in columns {
        let axes = column.indices.iter().zip(&extents).rev();
        let offset = axes.fold(0, |offset, (index, extent)| offset * extent + index - 1);
        values[offset * rows..][..rows].copy_from_slice(&column.values);
    }
    Ok(Array {
        dims: [vec![rows], extents].concat(),
        values,
    })
}
