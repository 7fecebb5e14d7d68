//! Tells labels from counts.

use gibbous_syntax::{Error, Field, Reading};

use super::body::{Body, Row, usual_width};
use super::{File, is_entry};
use crate::Labels;

pub(super) struct Layout {
    /// Those of the rows, then of the columns.
    pub(super) labels: [Option<Vec<Field>>; 2],
    /// Rows of equal length, and not empty.
    pub(super) cells: Vec<Row>,
}

pub(super) fn split(file: &mut File, body: Body, labels: Labels) -> Result<Layout, Error> {
    let Body {
        mut header,
        mut rows,
    } = body;
    let is_headed = match labels {
        Labels::Auto => header.is_some() || first_row_is_header(file, &rows)?,
        _ => matches!(labels, Labels::Columns | Labels::Both),
    };
    if is_headed && header.is_none() {
        if let [only] = rows.as_slice() {
            return Err(file.error(&only[0], "no numbers follow this header"));
        }
        header = Some(rows.remove(0));
    }
    let width = common_width(file, header.as_ref(), &mut rows)?;
    let is_named = match labels {
        Labels::Auto => first_column_is_labels(file, header.as_ref(), &rows)?,
        _ => matches!(labels, Labels::Rows | Labels::Both),
    };
    if is_named && width == 1 {
        return Err(file.error(&rows[0][0], "the rows have labels but no counts"));
    }
    let names = is_named.then(|| rows.iter_mut().map(|row| row.remove(0)).collect());
    if let Some(header) = &mut header {
        // R's `write.table` puts no heading over the labels of the rows.
        if is_named && header.len() == width {
            header.remove(0);
        }
        let (labels, columns) = (header.len(), rows[0].len());
        if labels != columns {
            let message = format!(
                "the table is ragged: the header names {}, but the rows have {}",
                counted(labels, "column"),
                counted(columns, "count")
            );
            return Err(file.error(&header[0], message).help(
                "name every column, or use `--labels both` if the first holds the rows' labels",
            ));
        }
    }
    Ok(Layout {
        labels: [names, header],
        cells: rows,
    })
}

fn common_width(file: &File, header: Option<&Row>, rows: &mut [Row]) -> Result<usize, Error> {
    let width = usual_width(rows.iter().map(Vec::len).chain(header.map(Vec::len))).unwrap_or(0);
    let count = rows.len();
    let last = &mut rows[count - 1];
    // Margins often lack the grand total. If this is no margin, the empty cell is refused later.
    if count > 2 && last.len() + 1 == width && super::totals::is_total(&last[0]) {
        let mut corner = last[width - 2].clone();
        (corner.text, corner.reading) = (String::new(), Reading::Empty);
        last.push(corner);
    }
    let width = if rows.iter().all(|row| row.len() == rows[0].len()) {
        rows[0].len()
    } else {
        width
    };
    match rows.iter().find(|row| row.len() != width) {
        None => Ok(width),
        Some(row) => {
            let cells = counted(row.len(), "cell");
            let message =
                format!("the table is ragged: this row has {cells}, but others have {width}");
            let help = match header.is_none() && rows[0].len() + 1 == width {
                true => {
                    "use `--labels both` if this row names the columns and the others begin \
                    with their names, as from R's `write.table`; or else write 0 in empty cells"
                }
                false => {
                    "write 0 in empty cells, and put quotes around a label or number that holds the delimiter"
                }
            };
            Err(file
                .error(&row[row.len().min(width + 1) - 1], message)
                .help(help))
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How much a line of numbers looks like labels.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Pattern {
    None,
    Rising,
    /// Such as 1, 2, 3.
    Consecutive,
    /// Years, or 0, 1, 2 and so on, as pandas numbers rows and columns.
    Index,
}

fn pattern<'a>(fields: impl Iterator<Item = &'a Field>) -> Pattern {
    let mut numbers = Vec::new();
    for field in fields {
        match field.reading {
            Reading::Number(value, _) | Reading::Doubtful { decimal: value, .. } => {
                numbers.push(value)
            }
            _ if is_entry(field) => return Pattern::None,
            _ => {}
        }
    }
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let (rising, consecutive) = (
        steps().all(|step| step > 0.0),
        steps().all(|step| step == 1.0),
    );
    let years = numbers.iter().all(|year| (1900.0..2100.0).contains(year));
    if numbers.len() < 2 {
        Pattern::Rising
    } else if (years && (rising || steps().all(|step| step < 0.0)))
        || (consecutive && numbers[0] == 0.0 && numbers.len() > 2)
    {
        Pattern::Index
    } else if consecutive && numbers[0] <= 1.0 {
        Pattern::Consecutive
    } else if rising {
        Pattern::Rising
    } else {
        Pattern::None
    }
}

fn rises_by_one(row: &[Field]) -> bool {
    row.windows(2)
        .all(|pair| match (pair[0].reading, pair[1].reading) {
            (Reading::Number(left, _), Reading::Number(right, _)) => right == left + 1.0,
            _ => false,
        })
}

/// For a first row that holds some numbers.
fn first_row_is_header(file: &mut File, rows: &[Row]) -> Result<bool, Error> {
    let [first, below @ ..] = rows else {
        return Ok(false);
    };
    let Some(second) = below.first() else {
        return Ok(false);
    };
    // R quotes names and never counts. Others quote a count only if it holds the delimiter.
    let is_name = |field: &Field| {
        file.is_quoted(field) && (!is_entry(field) || field.text.parse::<f64>().is_ok())
    };
    if first.iter().all(is_name) && !below.iter().any(|row| is_name(&row[row.len() - 1])) {
        return Ok(true);
    }
    let (corner, named_below) = (&first[0], below.iter().all(|row| !is_entry(&row[0])));
    let has_text = first[1..]
        .iter()
        .any(|field| !is_entry(field) && field.reading == Reading::Text);
    // Without this, a faulty first cell would turn a row and a column of counts into labels.
    let coded_below =
        below.len() > 1 && pattern(below.iter().map(|row| &row[0])) >= Pattern::Rising;
    if (corner.reading == Reading::Empty && (named_below || coded_below || has_text))
        || (is_entry(corner) && named_below && first.len() + 1 == second.len())
    {
        return Ok(true);
    }
    let shape = pattern(first.iter());
    let doubt = |file: &File, with, without| {
        let help = format!(
            "use `--labels {with}` if they are labels, or `--labels {without}` if they are counts"
        );
        Err(file
            .error(
                &first[first.len() - 1],
                "the numbers in this row could be counts or the columns' labels",
            )
            .help(help))
    };
    let is_header = if has_text {
        shape >= Pattern::Rising && (!is_entry(corner) || shape >= Pattern::Consecutive)
    } else if is_entry(corner) {
        if shape == Pattern::Index && below.len() > 1 {
            return doubt(file, "columns", "none");
        }
        if first.len() > 2 && rises_by_one(first) {
            let message =
                "the first row is read as counts; use `--labels columns` if it holds labels";
            file.warn(corner, message);
        }
        false
    } else if named_below {
        if shape >= Pattern::Rising && below.len() > 1 && first.len() > 2 {
            return doubt(file, "both", "rows");
        }
        false
    } else {
        // Text in the corner alone, as in a cross-tabulation of two numeric codes.
        corner.reading == Reading::Text && shape >= Pattern::Rising && coded_below
    };
    if is_header {
        file.warn(corner, "this row is read as the columns' labels");
    }
    Ok(is_header)
}

fn first_column_is_labels(
    file: &mut File,
    header: Option<&Row>,
    rows: &[Row],
) -> Result<bool, Error> {
    let column = || rows.iter().map(|row| &row[0]);
    let (top, width) = (&rows[0][0], rows[0].len());
    let texts = column()
        .filter(|field| !is_entry(field) && field.reading != Reading::Empty)
        .count();
    let shape = pattern(column());
    let corner_is_open = header.is_some_and(|header| header[0].reading == Reading::Empty);
    let header_is_short = header.is_some_and(|header| header.len() + 1 == width);
    if corner_is_open || (header_is_short && file.is_quoted(top)) || 2 * texts > rows.len() {
        return Ok(true);
    }
    // Labels would leave one column, and so nothing to test.
    if width < 3 || rows.len() < 2 {
        return Ok(false);
    }
    let header_has_numbers =
        header.is_some_and(|header| !is_entry(&header[0]) && header.iter().any(is_entry));
    // As in 1, 2, `3+`.
    let ends_in_text =
        rows.len() > 2 && texts == 1 && rows[rows.len() - 1][0].reading == Reading::Text;
    if shape >= Pattern::Rising && (ends_in_text || header_has_numbers) {
        file.warn(top, "the first column is read as the rows' labels");
        return Ok(true);
    }
    let (with, without) = if header.is_some() {
        ("both", "columns")
    } else {
        ("rows", "none")
    };
    if shape == Pattern::Index || (shape == Pattern::Consecutive && header.is_some()) {
        return Err(file.error(top, "the numbers in the first column could be counts or the rows' labels")
            .help(format!("use `--labels {with}` if they are labels, or `--labels {without}` if they are counts")));
    }
    if shape == Pattern::Rising && header.is_some() {
        file.warn(
            top,
            "the first column is read as counts; use `--labels both` if it holds labels",
        );
    }
    Ok(false)
}
