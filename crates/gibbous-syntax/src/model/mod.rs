//! The parts of a model file: header, declarations, blocks and what follows them.

mod expression;
mod statement;

use crate::ast::{Declaration, Name, Program};
use crate::cursor::Cursor;
use crate::{Error, Source, Span};

/// Parses a JAGS, WinBUGS or OpenBUGS model, stopping at the first fault.
pub fn parse_model(source: &Source) -> Result<Program, Error> {
    let cursor = &mut Cursor::new(source)?;
    let mut declarations = Vec::new();
    let mut data = Vec::new();
    loop {
        if cursor.eat_name("var") {
            declaration_list(cursor, &mut declarations)?;
        } else if cursor.eat_name("const") {
            data.extend(statement::constants(cursor)?);
        } else if cursor.eat_name("data") {
            if cursor.at("{") {
                data.extend(statement::block(cursor)?);
            } else {
                skip_file_list(cursor)?;
            }
        } else if cursor.eat_name("inits") {
            skip_file_list(cursor)?;
        } else if cursor.eat_name("model") {
            // WinBUGS lets a title follow.
            if !at_section(cursor) {
                cursor.name();
            }
        } else if cursor.at("{") {
            break;
        } else if !cursor.eat(";") {
            return Err(cursor.expected("`model {`"));
        }
    }
    let start = cursor.position();
    let model = statement::block(cursor)?;
    let end = cursor.span_from(start).end;
    check_remainder(
        cursor,
        Span {
            start: end - 1,
            end,
        },
    )?;
    Ok(Program {
        declarations,
        data,
        model,
    })
}

fn name(cursor: &mut Cursor, wanted: &str) -> Result<Name, Error> {
    let start = cursor.position();
    let text = cursor.name().ok_or_else(|| cursor.expected(wanted))?;
    Ok(Name {
        text: text.to_owned(),
        span: cursor.span_from(start),
    })
}

fn at_section(cursor: &Cursor) -> bool {
    matches!(
        cursor.peek_name(),
        Some("const" | "var" | "data" | "inits" | "model")
    )
}

/// Classic BUGS named its files in the model: `data x, y in "a.dat";`. The caller supplies them.
fn skip_file_list(cursor: &mut Cursor) -> Result<(), Error> {
    while !cursor.eat(";") {
        if cursor.at("\"") {
            cursor.quoted()?;
        } else if cursor.name().is_none() && !cursor.eat(",") {
            return Err(cursor.expected("a `data { ... }` block or `in \"file\";`"));
        }
    }
    Ok(())
}

fn declaration_list(cursor: &mut Cursor, list: &mut Vec<Declaration>) -> Result<(), Error> {
    loop {
        let name = name(cursor, "a variable to declare")?;
        let dims = if cursor.at("[") {
            expression::sizes(cursor)?
        } else {
            Vec::new()
        };
        list.push(Declaration { name, dims });
        if cursor.eat(",") && !matches!(cursor.peek_name(), Some("model") | None) {
            continue;
        }
        let separated = cursor.eat(";");
        if at_section(cursor) || cursor.peek_name().is_none() {
            return Ok(());
        }
        if !separated {
            return Err(cursor.expected("`,` or `;`"));
        }
    }
}

/// WinBUGS users keep data and prose after the model. That is ignored, but a relation or a brace
/// there means that the model was closed too early, and ignoring it would fit another model.
fn check_remainder(cursor: &mut Cursor, closing_brace: Span) -> Result<(), Error> {
    let mut open_parentheses = 0_usize;
    while let Some(next) = cursor.rest().chars().next() {
        let assigns = cursor.at("<-") || (next == '=' && open_parentheses == 0);
        if assigns || matches!(next, '~' | '{' | '}') || cursor.at("/*") {
            return Err(cursor
                .expected("nothing more after the model")
                .related(closing_brace, "the model ends here")
                .help("look for a `}` too many; a `data` block goes before the model"));
        }
        match next {
            '(' => open_parentheses += 1,
            ')' => open_parentheses = open_parentheses.saturating_sub(1),
            _ => {}
        }
        cursor.advance(next.len_utf8());
    }
    Ok(())
}
