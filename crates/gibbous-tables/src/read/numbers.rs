//! The value of each cell.

use gibbous_syntax::{Error, Field, Mark, Reading};

use super::labels::Layout;
use super::totals::is_total;
use super::{File, STRUCTURAL_ZERO};

/// Rows of values, with `None` for a structural zero or a grand total that is left empty.
pub(super) fn read(
    file: &File,
    layout: &Layout,
    usual: Mark,
    fractions: bool,
) -> Result<Vec<Vec<Option<f64>>>, Error> {
    let fields = || layout.cells.iter().flatten();
    let implied = |mark| {
        fields()
            .any(|field| matches!(field.reading, Reading::Number(_, Some(seen)) if seen == mark))
    };
    let decimal_mark = match (implied(Mark::Point), implied(Mark::Comma)) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        _ => None,
    };
    // Counts shown with three decimals all end in 000.
    let all_round =
        fields().all(|field| field.text.ends_with("000") || field.text == STRUCTURAL_ZERO);
    let groups_thousands = |mark| match decimal_mark {
        Some(decimal_mark) => Some(mark != decimal_mark),
        None if fractions => (mark == usual).then_some(false),
        None => (mark != usual && !all_round).then_some(true),
    };
    let in_margin = |side: usize, line: usize| {
        layout.labels[side]
            .as_ref()
            .is_some_and(|labels| is_total(&labels[line]))
    };
    let value = |field: &Field, row, column| {
        let text = &field.text;
        let value =
            match field.reading {
                Reading::Number(value, _) => value,
                Reading::Doubtful { decimal, mark } => match groups_thousands(mark) {
                    Some(true) => (1000.0 * decimal).round(),
                    Some(false) => decimal,
                    None => {
                        let whole = text.replace(['.', ','], "");
                        return Err(file.error(field, format!("`{text}` is ambiguous")).help(format!(
                        "write {whole} if it groups thousands, or {text}0 if it has decimals"
                    )));
                    }
                },
                _ if text == STRUCTURAL_ZERO => return Ok(None),
                Reading::Empty if in_margin(0, row) && in_margin(1, column) => return Ok(None),
                _ => return Err(not_a_number(file, field)),
            };
        let fault = |fault| file.error(field, format!("`{}` is {fault}", field.excerpt()));
        if value < 0.0 {
            Err(fault("negative").note("a table holds counts, which are 0 or more"))
        } else if value.is_infinite() {
            Err(fault("too large"))
        } else if !fractions && value.fract() != 0.0 {
            Err(fault("not a whole number")
                .note("only `table sample --law continuous` takes fractions"))
        } else {
            Ok(Some(value))
        }
    };
    let rows = layout.cells.iter().enumerate();
    rows.map(|(row, fields)| {
        (fields.iter().enumerate())
            .map(|(column, field)| value(field, row, column))
            .collect()
    })
    .collect()
}

fn not_a_number(file: &File, field: &Field) -> Error {
    let message = match field.reading {
        Reading::Empty => "this cell is empty".to_owned(),
        _ => format!("`{}` is not a number", field.excerpt()),
    };
    let help = if field.reading == Reading::Text && field.text.chars().count() > 1 {
        "write plain counts, with at most one row and one column of labels".to_owned()
    } else {
        format!(
            "write 0 if nothing was counted, or `{STRUCTURAL_ZERO}` if nothing could be (a structural zero)"
        )
    };
    file.error(field, message).help(help)
}
