//! Gathers a column, and decides whether its numbers can be trusted.

use super::cell::{Cell, Mark, trim};
use crate::cursor::{is_name_char, shorten};
use crate::data::Array;
use crate::{Error, Source, Span};

/// Which marks have been seen where they can only precede decimals.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence([bool; 2]);

impl Evidence {
    pub(super) fn of(columns: &[Column]) -> Self {
        let numeric = || columns.iter().filter(|column| column.first_text.is_none());
        Self([0, 1].map(|mark| numeric().any(|column| column.evidence.0[mark])))
    }

    /// Whether `mark` is the one decimal mark, if there is any evidence.
    fn favours(self, mark: Mark) -> Option<bool> {
        let (this, other) = (self.0[mark as usize], self.0[mark.other() as usize]);
        (this || other).then_some(!other)
    }
}

/// A cell kept for a message.
struct Witness {
    text: String,
    row: Span,
}

pub(super) struct Column {
    pub(super) name: String,
    values: Vec<f64>,
    evidence: Evidence,
    first_doubtful: [Option<Witness>; 2],
    first_text: Option<Witness>,
}

impl Column {
    /// As in R, a dot replaces each character of the heading that a name cannot hold.
    pub(super) fn new(heading: &str) -> Self {
        Self {
            name: trim(heading).replace(|c| !is_name_char(c), "."),
            values: Vec::new(),
            evidence: Evidence::default(),
            first_doubtful: [None, None],
            first_text: None,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, field: &str, row: Span) {
        if self.first_text.is_some() {
            return;
        }
        let witness = || Witness {
            text: trim(field).to_owned(),
            row,
        };
        match Cell::read(field) {
            Cell::Empty => self.values.push(f64::NAN),
            Cell::Plain(value) => self.values.push(value),
            Cell::Decimal(value, mark) => {
                self.evidence.0[mark as usize] = true;
                self.values.push(value);
            }
            Cell::Doubtful(value, mark) => {
                self.first_doubtful[mark as usize].get_or_insert_with(witness);
                self.values.push(value);
            }
            Cell::Text => self.first_text = Some(witness()),
        }
    }

    /// A doubtful number is settled by its column, else by the file, else by the `usual` mark.
    pub(super) fn finish(
        self,
        source: &Source,
        file: Evidence,
        usual: Mark,
    ) -> Result<Array, Error> {
        if let Some(witness) = &self.first_text {
            let help = if witness.text.contains(char::is_numeric) {
                "write plain numbers, without units, signs like % or thousands separators"
            } else {
                "code categories as 1, 2, ..., write `NA` if missing, and delete any row of units"
            };
            return Err(self.error(source, witness, "is not a number").help(help));
        }
        for mark in [Mark::Point, Mark::Comma] {
            if let Some(witness) = &self.first_doubtful[mark as usize]
                && !self
                    .evidence
                    .favours(mark)
                    .or(file.favours(mark))
                    .unwrap_or(mark == usual)
            {
                let text = &witness.text;
                let whole = text.replace(['.', ','], "");
                return Err(self.error(source, witness, "is ambiguous").help(format!(
                    "write {whole} if it groups thousands, or {text}0 if it has decimals, \
                     and use one decimal mark throughout"
                )));
            }
        }
        Ok(Array::vector(self.values))
    }

    fn error(&self, source: &Source, witness: &Witness, fault: &str) -> Error {
        let Witness { text, row } = witness;
        let span = source.excerpt(*row).find(text).map_or(*row, |offset| {
            let start = row.start as usize + offset;
            Span::new(start, start + text.len())
        });
        let (name, text) = (&self.name, shorten(text));
        Error::new(format!("in column `{name}`, `{text}` {fault}")).at(source, span)
    }
}
