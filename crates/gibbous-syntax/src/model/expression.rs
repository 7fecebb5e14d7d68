//! Expressions, by precedence climbing.

use super::name;
use crate::Error;
use crate::ast::{Expr, ExprKind, Name, Operator, Reference};
use crate::cursor::Cursor;

/// Later passes recurse over the tree. A chain `a + b + ...` deepens it without any nesting.
const MAX_DEPTH: usize = 1000;

/// Loosest first. The operators that JAGS lacks rank as in R.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Loosest,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Percent,
    Range,
    Sign,
    Power,
}

/// A spelling comes before those that it starts with.
const OPERATORS: [(&str, Operator, Precedence); 20] = [
    ("+", Operator::Add, Precedence::Sum),
    ("-", Operator::Subtract, Precedence::Sum),
    ("**", Operator::Power, Precedence::Power),
    ("^", Operator::Power, Precedence::Power),
    ("*", Operator::Multiply, Precedence::Product),
    ("/", Operator::Divide, Precedence::Product),
    (":", Operator::Range, Precedence::Range),
    ("%*%", Operator::MatrixMultiply, Precedence::Percent),
    ("%/%", Operator::IntegerDivide, Precedence::Percent),
    ("%%", Operator::Modulo, Precedence::Percent),
    ("<=", Operator::AtMost, Precedence::Comparison),
    ("<", Operator::Less, Precedence::Comparison),
    (">=", Operator::AtLeast, Precedence::Comparison),
    (">", Operator::Greater, Precedence::Comparison),
    ("==", Operator::Equal, Precedence::Comparison),
    ("!=", Operator::NotEqual, Precedence::Comparison),
    ("&&", Operator::And, Precedence::And),
    ("&", Operator::And, Precedence::And),
    ("||", Operator::Or, Precedence::Or),
    ("|", Operator::Or, Precedence::Or),
];

pub(super) fn expression(cursor: &mut Cursor) -> Result<Expr, Error> {
    Parser::new(cursor).tighter_than(Precedence::Loosest)
}

/// `(a, b)`
pub(super) fn arguments(cursor: &mut Cursor) -> Result<Vec<Expr>, Error> {
    Parser::new(cursor).list("(", ")")
}

/// `[a, b]`
pub(super) fn sizes(cursor: &mut Cursor) -> Result<Vec<Expr>, Error> {
    Parser::new(cursor).list("[", "]")
}

/// The indices, if any, after `name`.
pub(super) fn reference(cursor: &mut Cursor, name: Name) -> Result<Reference, Error> {
    Parser::new(cursor).reference(name)
}

struct Parser<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    /// The depth of the deepest finished child of the node being parsed.
    depth: usize,
}

impl<'c, 'a> Parser<'c, 'a> {
    fn new(cursor: &'c mut Cursor<'a>) -> Self {
        Self { cursor, depth: 0 }
    }

    fn node(&mut self, kind: ExprKind, start: usize) -> Result<Expr, Error> {
        let span = self.cursor.span_from(start);
        self.depth += 1;
        if self.depth + self.cursor.nesting() > MAX_DEPTH {
            return Err(Error::new(format!(
                "this expression is over {MAX_DEPTH} operations deep"
            ))
            .at(self.cursor.source(), span)
            .help("use `sum` or `inprod`, or split it into several relations"));
        }
        Ok(Expr { kind, span })
    }

    fn peek_operator(&self) -> Option<(&'static str, Operator, Precedence)> {
        if ["<-", "/*", "//"]
            .iter()
            .any(|symbol| self.cursor.at(symbol))
        {
            return None;
        }
        OPERATORS
            .into_iter()
            .find(|(symbol, ..)| self.cursor.at(symbol))
    }

    fn tighter_than(&mut self, floor: Precedence) -> Result<Expr, Error> {
        let sibling_depth = std::mem::take(&mut self.depth);
        let start = self.cursor.position();
        let mut left = self.prefixed()?;
        let mut compared = false;
        while let Some((symbol, operator, precedence)) = self.peek_operator()
            && precedence > floor
        {
            if compared && precedence == Precedence::Comparison {
                let error = self.cursor.error("comparisons cannot be chained");
                return Err(error.help("write `a < b && b < c`"));
            }
            compared = precedence == Precedence::Comparison;
            self.cursor.advance(symbol.len());
            // A lower floor makes powers group to the right.
            let right = self.operand(match precedence {
                Precedence::Power => Precedence::Sign,
                other => other,
            })?;
            left = self.node(
                ExprKind::Binary {
                    operator,
                    left: Box::new(left),
                    right,
                },
                start,
            )?;
        }
        self.depth = self.depth.max(sibling_depth);
        Ok(left)
    }

    fn operand(&mut self, floor: Precedence) -> Result<Box<Expr>, Error> {
        self.cursor.descend()?;
        let operand = self.tighter_than(floor)?;
        self.cursor.ascend();
        Ok(Box::new(operand))
    }

    fn prefixed(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.position();
        let kind = if self.cursor.eat("-") {
            ExprKind::Negate(self.operand(Precedence::Sign)?)
        } else if self.cursor.eat("!") {
            ExprKind::Not(self.operand(Precedence::And)?)
        } else if self.cursor.eat("+") {
            return Ok(*self.operand(Precedence::Sign)?);
        } else {
            return self.indexed();
        };
        self.node(kind, start)
    }

    fn indexed(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.position();
        let mut value = self.atom()?;
        while self.cursor.at("[") {
            let indices = self.indices()?;
            value = self.node(
                ExprKind::Index {
                    value: Box::new(value),
                    indices,
                },
                start,
            )?;
        }
        Ok(value)
    }

    fn atom(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.position();
        if self.cursor.at("(") {
            let opening = self.cursor.open("(")?;
            let inner = self.tighter_than(Precedence::Loosest)?;
            self.cursor.close(")", opening)?;
            return Ok(Expr {
                span: self.cursor.span_from(start),
                ..inner
            });
        }
        if let Some(number) = self.cursor.number() {
            // Otherwise `2x` would be blamed on the next relation.
            if !self.cursor.after_blank() && self.cursor.peek_name().is_some() {
                let error = self.cursor.expected("an operator after the number");
                return Err(error.help("write products with `*`"));
            }
            return self.node(ExprKind::Number(number), start);
        }
        let name = name(self.cursor, "a value")?;
        let kind = if !self.cursor.at("(") {
            ExprKind::Reference(self.reference(name)?)
        } else if name.text == "if" {
            return Err(Error::new("the BUGS language has no `if` expression")
                .at(self.cursor.source(), name.span)
                .help("choose between values with `ifelse(condition, a, b)` or `step(x)`"));
        } else {
            ExprKind::Call {
                function: name,
                arguments: self.list("(", ")")?,
            }
        };
        self.node(kind, start)
    }

    fn reference(&mut self, name: Name) -> Result<Reference, Error> {
        let indices = self.cursor.at("[").then(|| self.indices()).transpose()?;
        let span = self.cursor.span_from(name.span.start as usize);
        Ok(Reference {
            name,
            indices,
            span,
        })
    }

    fn indices(&mut self) -> Result<Vec<Option<Expr>>, Error> {
        let opening = self.cursor.open("[")?;
        let mut indices = Vec::new();
        while indices.is_empty() || self.cursor.eat(",") {
            let given = !self.cursor.at(",") && !self.cursor.at("]");
            indices.push(
                given
                    .then(|| self.tighter_than(Precedence::Loosest))
                    .transpose()?,
            );
        }
        self.cursor
            .close_list("]", opening)
            .map_err(|error| self.explain(error))?;
        Ok(indices)
    }

    fn list(&mut self, open: &str, close: &str) -> Result<Vec<Expr>, Error> {
        let opening = self.cursor.open(open)?;
        let mut items = Vec::new();
        if !self.cursor.at(close) {
            while items.is_empty() || self.cursor.eat(",") {
                items.push(self.tighter_than(Precedence::Loosest)?);
            }
        }
        self.cursor
            .close_list(close, opening)
            .map_err(|error| self.explain(error))?;
        Ok(items)
    }

    /// Recognises R habits that end a list early.
    fn explain(&self, error: Error) -> Error {
        if self.cursor.at("<-") {
            error.help("to compare with a negative number, leave a space: `x < -1`")
        } else if self.cursor.at("=") {
            error.help("arguments are given by position, without names; `==` tests equality")
        } else {
            error
        }
    }
}
