//! Keeps the totals in a table's margins from being read as data.

use gibbous_syntax::{Error, Field};

use super::File;
use super::labels::Layout;
use crate::{Table, Totals};

const SIDES: [&str; 2] = ["row", "column"];

/// `Sum` is what R writes, and `All` what pandas does.
pub(super) fn is_total(label: &Field) -> bool {
    const WORDS: [&str; 10] = [
        "total", "totals", "subtotal", "sum", "sums", "totale", "totaal", "summe", "gesamt", "σ",
    ];
    let label = label.text.to_lowercase();
    let mut words = label
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let qualifies = |word| ["grand", "row", "column", "col", "sub", "result", "n"].contains(&word);
    label == "all"
        || (words.clone().any(|word| WORDS.contains(&word))
            && words.all(|word| WORDS.contains(&word) || qualifies(word)))
}

/// Makes the table of what is not totals.
pub(super) fn remove(
    file: &mut File,
    layout: &Layout,
    values: &[Vec<Option<f64>>],
    choice: Totals,
) -> Result<Table, Error> {
    let mut dropped = [None; 2];
    if choice != Totals::Keep {
        for (side, dropped) in dropped.iter_mut().enumerate() {
            *dropped = Side {
                layout,
                values,
                side,
            }
            .find(file, choice)?;
        }
    }
    if choice == Totals::Drop && dropped == [None; 2] {
        let message =
            "`--totals drop` finds no first or last row or column that is the sum of the others";
        return Err(file.error(&layout.cells[0][0], message));
    }
    let [row_labels, column_labels] = [0, 1].map(|side| {
        let labels = layout.labels[side].as_ref()?;
        Some(
            without(labels, dropped[side])
                .map(|label| label.text.clone())
                .collect(),
        )
    });
    Table::new(without(values, dropped[0]).map(|row| without(row, dropped[1]).copied()))
        .and_then(|table| table.with_labels(row_labels, column_labels))
        .map_err(|cause| Error::new(format!("cannot use `{}`: {cause}", file.source.name())))
}

fn without<T>(items: &[T], dropped: Option<usize>) -> impl Iterator<Item = &T> {
    let kept = items
        .iter()
        .enumerate()
        .filter(move |&(at, _)| Some(at) != dropped);
    kept.map(|(_, item)| item)
}

/// The rows of a table, or its columns.
struct Side<'a> {
    layout: &'a Layout,
    values: &'a [Vec<Option<f64>>],
    side: usize,
}

impl Side<'_> {
    /// The line to drop.
    fn find(&self, file: &mut File, choice: Totals) -> Result<Option<usize>, Error> {
        let (lines, word) = (self.shape()[0], SIDES[self.side]);
        let labels = self.layout.labels[self.side].as_deref().unwrap_or_default();
        let mut labelled = (0..labels.len()).filter(|&line| is_total(&labels[line]));
        if let Some(line) = labelled.next().filter(|_| lines > 1) {
            if let Some((field, sum)) = self.mismatch(line) {
                let message = format!(
                    "the {word} `{}` looks like totals, but here the other {word}s sum to {sum}",
                    labels[line].excerpt()
                );
                return Err(file.error(field, message).help(format!(
                    "correct or delete the {word}, or use `--totals keep` if it is data"
                )));
            }
            file.warn(
                &labels[line],
                &format!(
                    "the {word} `{}` holds totals, and is left out",
                    labels[line].excerpt()
                ),
            );
            return Ok(Some(line));
        }
        // Two equal lines, or lines of zeros, add up without being totals.
        let is_occupied = |line| (0..self.shape()[1]).any(|at| self.value(line, at) > 0.0);
        if (0..lines).filter(|&line| is_occupied(line)).count() < 3 {
            return Ok(None);
        }
        let ends = [(lines - 1, "last"), (0, "first")];
        let Some((line, end)) = ends
            .into_iter()
            .find(|&(line, _)| self.mismatch(line).is_none())
        else {
            return Ok(None);
        };
        if choice == Totals::Drop {
            return Ok(Some(line));
        }
        let message = format!("the {end} {word} is the sum of the others, so it looks like totals");
        Err(file
            .error(self.field(line, 0), message)
            .help("use `--totals drop` to leave it out, or `--totals keep` if it is data"))
    }

    /// The first cell of `line` that is not the sum of the other lines, with that sum.
    fn mismatch(&self, line: usize) -> Option<(&Field, f64)> {
        let [lines, length] = self.shape();
        let is_whole = self
            .values
            .iter()
            .flatten()
            .flatten()
            .all(|value| value.fract() == 0.0);
        // Fractions may have been rounded after they were summed.
        let tolerance = if is_whole { 0.0 } else { 5e-3 };
        (0..length).find_map(|at| {
            let sum: f64 = (0..lines)
                .filter(|&other| other != line)
                .map(|other| self.value(other, at))
                .sum();
            let field = self.field(line, at);
            let differs = (self.value(line, at) - sum).abs() > tolerance * sum;
            (differs && !field.text.is_empty()).then_some((field, sum))
        })
    }

    /// The number of lines, and their length.
    fn shape(&self) -> [usize; 2] {
        self.turned(self.values.len(), self.values[0].len())
    }

    fn value(&self, line: usize, at: usize) -> f64 {
        let [row, column] = self.turned(line, at);
        self.values[row][column].unwrap_or(0.0)
    }

    fn field(&self, line: usize, at: usize) -> &Field {
        let [row, column] = self.turned(line, at);
        &self.layout.cells[row][column]
    }

    fn turned(&self, first: usize, second: usize) -> [usize; 2] {
        if self.side == 0 {
            [first, second]
        } else {
            [second, first]
        }
    }
}
