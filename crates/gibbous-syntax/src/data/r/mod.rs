//! R's `dump` and `dput`, and the WinBUGS lists that imitate them.
//!
//! Values are computed as they are parsed, so no tree of the file is ever held.

mod functions;
mod structure;
mod value;

use value::{Argument, Call, Content, Value};

use super::{Array, Data, MAX_ELEMENTS, rectangular};
use crate::cursor::Cursor;
use crate::{Error, Span};

pub(super) fn parse(cursor: Cursor) -> Result<Data, Error> {
    let mut reader = Reader {
        cursor,
        data: Data::default(),
        variable: None,
        in_bare_list: false,
        expanded: 0,
    };
    while !reader.cursor.at_end() {
        reader.statement()?;
    }
    Ok(reader.data)
}

pub(super) fn at_statement(mut cursor: Cursor) -> bool {
    at_list(cursor)
        || rectangular::at_header(cursor)
        || binding(&mut cursor, &["<-", "="]).is_some()
}

fn at_list(mut cursor: Cursor) -> bool {
    matches!(cursor.name(), Some("list" | "structure")) && cursor.at("(")
}

fn at_quote(cursor: &Cursor) -> bool {
    matches!(cursor.peek(), Some(b'"' | b'\'' | b'`'))
}

/// Consumes a name, quoted or not, if one of `operators` follows it.
fn binding<'a>(cursor: &mut Cursor<'a>, operators: &[&str]) -> Option<&'a str> {
    let mut ahead = *cursor;
    let name = if at_quote(&ahead) {
        ahead.quoted().ok()?
    } else {
        ahead.name()?
    };
    operators
        .iter()
        .any(|operator| ahead.eat(operator))
        .then(|| {
            *cursor = ahead;
            name
        })
}

/// Consumes the `Data` or `Inits 2:` that WinBUGS documents put before a list or table.
fn skip_caption(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    let word = ahead.name().map(str::to_ascii_lowercase);
    if !matches!(word.as_deref(), Some("data" | "inits" | "initial")) {
        return false;
    }
    while !at_list(ahead) && !rectangular::at_header(ahead) {
        let in_caption = !ahead.at_line_start()
            && (ahead.name().is_some() || ahead.number().is_some() || ahead.eat(":"));
        if !in_caption {
            return false;
        }
    }
    *cursor = ahead;
    true
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    data: Data,
    /// The variable being read, for messages.
    variable: Option<&'a str>,
    /// A list that is not assigned may come from WinBUGS, which fills arrays by rows.
    in_bare_list: bool,
    /// Elements made so far by ranges, repeats and the like.
    expanded: usize,
}

impl<'a> Reader<'a> {
    fn statement(&mut self) -> Result<(), Error> {
        self.variable = binding(&mut self.cursor, &["<-", "="]);
        self.in_bare_list = self.variable.is_none();
        if let Some(name) = self.variable {
            let value = self.value()?;
            self.define(name, value);
            Ok(())
        } else if at_list(self.cursor) {
            self.bare_list()
        } else if rectangular::at_header(self.cursor) {
            rectangular::parse(&mut self.cursor, &mut self.data)
        } else if self.cursor.eat(";") || skip_caption(&mut self.cursor) {
            Ok(())
        } else {
            Err(self
                .cursor
                .expected("`name <- value` or `list(name = value)`"))
        }
    }

    fn bare_list(&mut self) -> Result<(), Error> {
        let list = self.value()?;
        let (Content::List(entries) | Content::Frame(entries)) = list.content else {
            return Err(self.error(list.span, "this value has no name"));
        };
        for Argument { name, value } in entries {
            match name {
                Some(name) => self.define(name, value),
                None => {
                    return Err(self
                        .error(value.span, "this entry of the list has no name")
                        .help(
                            "write `list(name = value)`, with one chain's initial values a file",
                        ));
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, value: Value) {
        let entry = value.into_array().map_err(|(span, what)| {
            Error::new(format!("`{name}` is not numeric: it holds {what}"))
                .at(self.cursor.source(), span)
        });
        self.data.define(name.to_owned(), entry);
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        let message = message.into();
        Error::new(match self.variable {
            Some(name) => format!("in `{name}`, {message}"),
            None => message,
        })
        .at(self.cursor.source(), span)
    }

    /// Call before making `count` elements that the file does not write out.
    fn expand(&mut self, count: usize, span: Span) -> Result<(), Error> {
        self.expanded = self.expanded.saturating_add(count);
        if self.expanded > MAX_ELEMENTS {
            return Err(self.error(span, "the data would expand to over 500 million elements"));
        }
        Ok(())
    }

    fn value(&mut self) -> Result<Value<'a>, Error> {
        let start = self.cursor.position();
        let mut value = self.atom()?;
        if self.cursor.eat(":") {
            let last = self.atom()?;
            let span = self.cursor.span_from(start);
            let content = self.range(self.number(&value)?, self.number(&last)?, None, span)?;
            value = Value { content, span };
        }
        if matches!(self.cursor.peek(), Some(b'+' | b'-' | b'*' | b'/' | b'^')) {
            return Err(self
                .cursor
                .expected("the end of the value")
                .help("data files cannot do arithmetic: write the result, or add a lost comma"));
        }
        Ok(value)
    }

    fn atom(&mut self) -> Result<Value<'a>, Error> {
        let start = self.cursor.position();
        // A file may define its own `T`, the number of time points.
        let defined = self
            .cursor
            .peek_name()
            .is_some_and(|name| self.data.get(name).is_some());
        let content = if !defined && let Some(number) = self.cursor.scalar() {
            Content::vector(vec![number])
        } else if at_quote(&self.cursor) {
            self.cursor.quoted()?;
            Content::Other(self.cursor.span_from(start), "text")
        } else if self.cursor.at("(") {
            let opening = self.cursor.open("(")?;
            let inner = self.value()?;
            self.cursor.close(")", opening)?;
            inner.content
        } else if let Some(number) = self.spaced_negative() {
            Content::vector(vec![number])
        } else {
            let name = self
                .cursor
                .name()
                .ok_or_else(|| self.cursor.expected("a value"))?;
            let span = self.cursor.span_from(start);
            match name {
                _ if !self.cursor.at("(") => self.lookup(name, span)?,
                "c" => self.concatenation()?,
                _ => {
                    let arguments = self.arguments(name)?;
                    self.call(Call {
                        function: name,
                        arguments,
                        span: self.cursor.span_from(start),
                    })?
                }
            }
        };
        Ok(Value {
            content,
            span: self.cursor.span_from(start),
        })
    }

    /// `- 1`, which a line break after the sign can leave.
    fn spaced_negative(&mut self) -> Option<f64> {
        let mut ahead = self.cursor;
        let size = ahead.eat("-").then(|| ahead.number())??;
        self.cursor = ahead;
        Some(-size)
    }

    fn lookup(&mut self, name: &str, span: Span) -> Result<Content<'a>, Error> {
        if let Some(array) = self.data.get(name) {
            self.expand(array.values.len(), span)?;
        }
        Ok(match (self.data.get(name), name) {
            (Some(array), _) => Content::Numbers(Array::clone(array)),
            (None, "NULL") => Content::vector(Vec::new()),
            (None, "NA_character_") => Content::Other(span, "text"),
            (None, _) => Content::Other(span, "a name with no number assigned to it above"),
        })
    }

    /// The arguments of `c`, which hold nearly all the bytes of a large file.
    fn concatenation(&mut self) -> Result<Content<'a>, Error> {
        let opening = self.cursor.open("(")?;
        let mut values = Vec::new();
        let mut other = None;
        let mut more = !self.cursor.at(")");
        while more {
            let before = self.cursor;
            if !matches!(before.peek(), Some(b'T' | b'F'))
                && let Some(number) = self.cursor.scalar()
                && self.cursor.eat(",")
            {
                values.push(number);
                continue;
            }
            self.cursor = before;
            binding(&mut self.cursor, &["="]);
            match self.value()?.into_array() {
                Ok(part) => values.extend(part.values),
                Err(fault) => other = other.or(Some(fault)),
            }
            more = self.cursor.eat(",");
        }
        self.cursor.close_list(")", opening)?;
        Ok(match other {
            Some((span, what)) => Content::Other(span, what),
            None => Content::vector(values),
        })
    }

    fn arguments(&mut self, function: &str) -> Result<Vec<Argument<'a>>, Error> {
        let opening = self.cursor.open("(")?;
        let outer = self.variable;
        let mut arguments = Vec::new();
        while !self.cursor.at(")") {
            let name = binding(&mut self.cursor, &["="]);
            if function == "list" {
                self.variable = outer.or(name);
            }
            arguments.push(Argument {
                name,
                value: self.value()?,
            });
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.variable = outer;
        self.cursor.close_list(")", opening)?;
        Ok(arguments)
    }
}
