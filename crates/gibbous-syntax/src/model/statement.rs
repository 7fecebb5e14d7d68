//! Blocks, loops and relations.

use super::expression::{self, expression};
use super::name;
use crate::Error;
use crate::ast::{Bounds, BoundsKind, Loop, Name, Reference, Relation, RelationKind, Statement};
use crate::cursor::Cursor;

pub(super) fn block(cursor: &mut Cursor) -> Result<Vec<Statement>, Error> {
    let opening = cursor.open("{")?;
    let mut statements = Vec::new();
    while !cursor.at("}") && !cursor.at_end() {
        if !cursor.eat(";") {
            statements.push(statement(cursor)?);
        }
    }
    cursor.close("}", opening)?;
    Ok(statements)
}

/// `N = 42, T = 17` after classic BUGS's `const`.
pub(super) fn constants(cursor: &mut Cursor) -> Result<Vec<Statement>, Error> {
    let mut constants = Vec::new();
    while constants.is_empty() || cursor.eat(",") {
        let constant = name(cursor, "a constant")?;
        constants.push(Statement::Relation(relation(cursor, constant)?));
    }
    Ok(constants)
}

fn statement(cursor: &mut Cursor) -> Result<Statement, Error> {
    let first = name(cursor, "a relation or a loop")?;
    match first.text.as_str() {
        "for" if !cursor.at("[") => for_loop(cursor).map(Statement::Loop),
        "if" | "while" if cursor.at("(") => Err(Error::new(format!(
            "the BUGS language has no `{}` statement",
            first.text
        ))
        .at(cursor.source(), first.span)
        .help("choose between values with `ifelse(condition, a, b)` or `step(x)`")),
        _ => relation(cursor, first).map(Statement::Relation),
    }
}

fn for_loop(cursor: &mut Cursor) -> Result<Loop, Error> {
    let opening = cursor.open("(")?;
    let counter = name(cursor, "a loop counter")?;
    if !cursor.eat_name("in") {
        return Err(cursor
            .expected("`in`")
            .help("a loop is written `for (i in 1:N) { ... }`"));
    }
    let range = expression(cursor)?;
    cursor.close(")", opening)?;
    let body = if cursor.at("{") {
        block(cursor)?
    } else {
        cursor.descend()?;
        let only = statement(cursor)?;
        cursor.ascend();
        vec![only]
    };
    Ok(Loop {
        counter,
        range,
        body,
    })
}

fn relation(cursor: &mut Cursor, first: Name) -> Result<Relation, Error> {
    let start = first.span.start as usize;
    let (link, target) = if cursor.at("(") {
        let target = linked_target(cursor, &first)?;
        (Some(first), target)
    } else {
        (None, expression::reference(cursor, first)?)
    };
    let left = cursor.span_from(start);
    let kind = if cursor.eat("<-") || (!cursor.at("==") && cursor.eat("=")) {
        RelationKind::Deterministic {
            link,
            value: expression(cursor)?,
        }
    } else if !cursor.eat("~") {
        let error = cursor.expected("`<-` or `~`");
        return Err(if cursor.at("<") {
            error.help("write the arrow as `<-`, with a plain minus sign and no space")
        } else {
            error.related(left, "a new relation starts here")
        });
    } else if let Some(link) = link {
        return Err(
            Error::new(format!("`{}(...)` cannot stand left of `~`", link.text))
                .at(cursor.source(), left)
                .help("give the distribution to a new variable, and relate the two with `<-`"),
        );
    } else {
        stochastic(cursor)?
    };
    Ok(Relation {
        target,
        kind,
        span: cursor.span_from(start),
    })
}

fn linked_target(cursor: &mut Cursor, link: &Name) -> Result<Reference, Error> {
    let mut parse = || {
        let opening = cursor.open("(")?;
        let variable = name(cursor, "a variable")?;
        let target = expression::reference(cursor, variable)?;
        cursor.close(")", opening)?;
        Ok(target)
    };
    parse().map_err(|error: Error| match bounds_kind(&link.text) {
        Some(_) => error.help("one pair of bounds may follow a distribution, with no `;` between"),
        None => error,
    })
}

fn stochastic(cursor: &mut Cursor) -> Result<RelationKind, Error> {
    let distribution = name(cursor, "a distribution")?;
    let arguments = expression::arguments(cursor)?;
    // R2jags writes this operator so that R can parse the bounds.
    let promised = cursor.eat("%_%");
    let bounds = bounds(cursor)?;
    if promised && bounds.is_none() {
        return Err(cursor.expected("`T(` or `I(` after `%_%`"));
    }
    Ok(RelationKind::Stochastic {
        distribution,
        arguments,
        bounds,
    })
}

fn bounds_kind(name: &str) -> Option<BoundsKind> {
    match name {
        "T" => Some(BoundsKind::Truncated),
        "I" => Some(BoundsKind::Interval),
        "C" => Some(BoundsKind::Censored),
        _ => None,
    }
}

fn bounds(cursor: &mut Cursor) -> Result<Option<Bounds>, Error> {
    // Without a parenthesis, the letter is the target of the next relation.
    let mut ahead = *cursor;
    let Some(kind) = ahead.name().and_then(bounds_kind).filter(|_| ahead.at("(")) else {
        return Ok(None);
    };
    *cursor = ahead;
    let opening = cursor.open("(")?;
    let lower = (!cursor.at(",")).then(|| expression(cursor)).transpose()?;
    cursor.expect(",").map_err(|error| {
        error.help("bounds keep their comma when one is left out, as in `T(0, )`")
    })?;
    let upper = (!cursor.at(")")).then(|| expression(cursor)).transpose()?;
    cursor.close(")", opening)?;
    Ok(Some(Bounds { kind, lower, upper }))
}
