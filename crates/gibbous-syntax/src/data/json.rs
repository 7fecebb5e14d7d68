//! JSON in Stan's layout: one object of numbers and nested arrays.
//!
//! Python and Stan write bare `NaN` and `Infinity`, which `serde_json` rejects, so it only decodes
//! the names.

use super::{Array, Data};
use crate::cursor::Cursor;
use crate::{Error, Span};

pub(super) fn parse(mut cursor: Cursor) -> Result<Data, Error> {
    if !cursor.at("{") {
        return Err(cursor
            .expected("a JSON object")
            .help(r#"give each variable by name, as in {"N": 2, "y": [1.5, 3]}"#));
    }
    let mut data = Data::default();
    object(&mut cursor, |cursor, name| {
        let mut variable = Variable::new(&name);
        variable.element(cursor, 0)?;
        let entry = variable.finish(cursor)?;
        data.define(name, entry);
        Ok(())
    })?;
    if !cursor.at_end() {
        return Err(cursor.expected("nothing after the JSON object"));
    }
    Ok(data)
}

/// Calls `member` with the cursor on each value, which it must consume.
fn object(
    cursor: &mut Cursor,
    mut member: impl FnMut(&mut Cursor, String) -> Result<(), Error>,
) -> Result<(), Error> {
    let opening = cursor.open("{")?;
    while !cursor.at("}") {
        let before = *cursor;
        if !cursor.at("\"") {
            return Err(cursor.expected("a name in double quotes"));
        }
        cursor.quoted()?;
        let quoted = cursor.source().excerpt(cursor.span_from(before.position()));
        let name = serde_json::from_str(quoted)
            .map_err(|_| before.error("this name is not a valid JSON string"))?;
        cursor.expect(":")?;
        member(cursor, name)?;
        if !cursor.eat(",") {
            break;
        }
    }
    cursor.close_list("}", opening)
}

fn named_number(word: &str) -> Option<f64> {
    match word {
        "null" | "NA" | "NaN" | "nan" => Some(f64::NAN),
        "true" => Some(1.0),
        "false" => Some(0.0),
        "Inf" | "inf" | "Infinity" | "+Inf" | "+inf" => Some(f64::INFINITY),
        "-Inf" | "-inf" | "-Infinity" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

/// Gathers one member's numbers while checking that its arrays form a box.
struct Variable<'a> {
    name: &'a str,
    values: Vec<f64>,
    /// The length of the first array that ended at each depth.
    extents: Vec<Option<usize>>,
    /// The depth of the first number.
    rank: Option<usize>,
    first_ragged: Option<(Span, String)>,
    first_non_number: Option<(Span, &'static str)>,
}

impl<'a> Variable<'a> {
    fn new(name: &'a str) -> Self {
        Self {
            name,
            values: Vec::new(),
            extents: Vec::new(),
            rank: None,
            first_ragged: None,
            first_non_number: None,
        }
    }

    #[inline]
    fn element(&mut self, cursor: &mut Cursor, depth: usize) -> Result<(), Error> {
        let start = cursor.position();
        if cursor.at("[") {
            return self.array(cursor, depth);
        }
        let value = match cursor.number() {
            Some(number) => number,
            None => self.other(cursor)?,
        };
        if *self.rank.get_or_insert(depth) != depth || self.extents.len() > depth {
            self.ragged(cursor.span_from(start), || {
                "numbers and arrays are mixed".to_owned()
            });
        }
        self.values.push(value);
        Ok(())
    }

    fn array(&mut self, cursor: &mut Cursor, depth: usize) -> Result<(), Error> {
        let opening = cursor.open("[")?;
        if self.extents.len() == depth {
            self.extents.push(None);
        }
        if self.rank.is_some_and(|rank| rank <= depth) {
            self.ragged(opening, || "numbers and arrays are mixed".to_owned());
        }
        let mut length = 0;
        while !cursor.at("]") {
            self.element(cursor, depth + 1)?;
            length += 1;
            if !cursor.eat(",") {
                break;
            }
        }
        let first = *self.extents[depth].get_or_insert(length);
        if first != length {
            self.ragged(opening, || {
                format!("this row has length {length}, the first {first}")
            });
        }
        cursor.close_list("]", opening)
    }

    /// A word, string or object. NaN stands in for one that is no number.
    fn other(&mut self, cursor: &mut Cursor) -> Result<f64, Error> {
        let before = *cursor;
        let what = if cursor.at("{") {
            object(cursor, |cursor, name| {
                Variable::new(&name).element(cursor, 0)
            })?;
            "an object"
        } else if cursor.at("\"") {
            match named_number(cursor.quoted()?) {
                Some(value) => return Ok(value),
                None => "text in quotes",
            }
        } else {
            let sign = if cursor.eat("-") { -1.0 } else { 1.0 };
            let value = cursor.name().and_then(named_number);
            return Ok(sign * value.ok_or_else(|| before.expected("a JSON value"))?);
        };
        self.first_non_number
            .get_or_insert((cursor.span_from(before.position()), what));
        Ok(f64::NAN)
    }

    #[cold]
    fn ragged(&mut self, span: Span, reason: impl FnOnce() -> String) {
        self.first_ragged.get_or_insert_with(|| (span, reason()));
    }

    /// The outer error refuses the file; the inner one waits until the variable is used.
    fn finish(self, cursor: &Cursor) -> Result<Result<Array, Error>, Error> {
        let (name, source) = (self.name, cursor.source());
        if let Some((span, what)) = self.first_non_number {
            let message = format!("`{name}` is not numeric: it holds {what}");
            return Ok(Err(Error::new(message).at(source, span)));
        }
        if let Some((span, reason)) = self.first_ragged {
            return Err(Error::new(format!("`{name}` is ragged: {reason}"))
                .at(source, span)
                .help("pad short rows with `null`"));
        }
        Ok(Ok(if self.extents.is_empty() {
            Array::vector(self.values)
        } else {
            Array::from_row_major(self.extents.into_iter().flatten().collect(), self.values)
        }))
    }
}
