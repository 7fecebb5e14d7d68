//! A model as it was written. Names are not yet resolved or checked.
//!
//! No tree is deeper than 1,000 nodes, so it is safe to recurse over one.

use crate::Span;

#[derive(Clone, Debug)]
pub struct Program {
    pub declarations: Vec<Declaration>,
    /// The `data` block and classic BUGS's `const` list; empty if there are none.
    pub data: Vec<Statement>,
    pub model: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// One item of `var x[N, 2], y;`. A scalar has no `dims`.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub dims: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Relation(Relation),
    Loop(Loop),
}

/// `for (counter in range) { body }`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub counter: Name,
    pub range: Expr,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub target: Reference,
    pub kind: RelationKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum RelationKind {
    /// `target <- value` or `link(target) <- value`.
    Deterministic { link: Option<Name>, value: Expr },
    /// `target ~ distribution(arguments) bounds`.
    Stochastic {
        distribution: Name,
        arguments: Vec<Expr>,
        bounds: Option<Bounds>,
    },
}

#[derive(Clone, Debug)]
pub struct Bounds {
    pub kind: BoundsKind,
    pub lower: Option<Expr>,
    pub upper: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundsKind {
    /// `T(lower, upper)`
    Truncated,
    /// `I(lower, upper)`
    Interval,
    /// `C(lower, upper)`
    Censored,
}

/// A variable or a part of one.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    /// `None` for a bare `x`; `x[]` has one index, which is `None`.
    pub indices: Option<Vec<Option<Expr>>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64),
    Reference(Reference),
    Call {
        function: Name,
        arguments: Vec<Expr>,
    },
    /// Indices on anything but a name, as in `f(x)[1]`.
    Index {
        value: Box<Expr>,
        indices: Vec<Option<Expr>>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary {
        operator: Operator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    IntegerDivide,
    MatrixMultiply,
    Range,
    Power,
}

impl Operator {
    /// The usual spelling.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%%",
            Self::IntegerDivide => "%/%",
            Self::MatrixMultiply => "%*%",
            Self::Range => ":",
            Self::Power => "^",
        }
    }
}
