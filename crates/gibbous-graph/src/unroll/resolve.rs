//! Syntax with its names looked up, once for all the turns of its loops.

use std::rc::Rc;

use foldhash::HashMap;
use gibbous_expr::Binary;
use gibbous_syntax::ast::{self, BoundsKind, ExprKind, Operator};
use gibbous_syntax::{Error, Source, Span};

use super::builtin::{Builtin, Elementwise, substitute_for};
use crate::Law;
use crate::variable::suggestion;

/// Counters are told apart by a bit each.
const DEEPEST_LOOP: usize = 64;

pub(super) struct Term {
    pub(super) kind: TermKind,
    pub(super) span: Span,
    /// The loop counters that it depends on.
    pub(super) counters: u64,
}

pub(super) enum TermKind {
    Number(f64),
    Counter(usize),
    Reference(Reference),
    Index {
        value: Box<Term>,
        indices: Vec<Option<Term>>,
    },
    /// Terms with their signs.
    Sum(Vec<(f64, Term)>),
    Call {
        builtin: Builtin,
        name: String,
        arguments: Vec<Term>,
    },
}

pub(super) struct Reference {
    pub(super) variable: usize,
    pub(super) indices: Option<Vec<Option<Term>>>,
    pub(super) span: Span,
}

pub(super) struct Loop {
    pub(super) counter: String,
    pub(super) range: Term,
}

pub(super) struct Relation {
    pub(super) target: Reference,
    pub(super) loops: Vec<Rc<Loop>>,
    pub(super) definition: Definition,
    pub(super) span: Span,
    /// The variables that it reads.
    pub(super) reads: Vec<usize>,
}

pub(super) enum Definition {
    Value(Term),
    Distribution {
        law: Law,
        arguments: Vec<Term>,
        bounds: Option<(BoundsKind, [Option<Term>; 2])>,
    },
    /// `dinterval` and its kin: a value where the left side is missing, else a constraint.
    Observable {
        law: Law,
        call: Term,
    },
}

/// The relations of one block, out of their loops.
pub(super) struct Block {
    pub(super) names: Vec<String>,
    pub(super) relations: Vec<Relation>,
    pub(super) declarations: HashMap<usize, (Vec<Term>, Span)>,
}

pub(super) fn resolve(
    source: &Source,
    declarations: &[ast::Declaration],
    statements: &[ast::Statement],
) -> Result<Block, Error> {
    let block = Block {
        names: Vec::new(),
        relations: Vec::new(),
        declarations: HashMap::default(),
    };
    let mut resolver = Resolver {
        source,
        block,
        variables: HashMap::default(),
        loops: Vec::new(),
        reads: Vec::new(),
    };
    resolver.statements(statements)?;
    for ast::Declaration { name, dims } in declarations {
        if let Some(&variable) = resolver.variables.get(&name.text) {
            let dims = resolver.terms(dims)?;
            resolver
                .block
                .declarations
                .insert(variable, (dims, name.span));
        }
    }
    Ok(resolver.block)
}

struct Resolver<'a> {
    source: &'a Source,
    block: Block,
    variables: HashMap<String, usize>,
    loops: Vec<Rc<Loop>>,
    reads: Vec<usize>,
}

fn counters_of<'a>(terms: impl IntoIterator<Item = &'a Term>) -> u64 {
    terms.into_iter().fold(0, |all, term| all | term.counters)
}

fn call(builtin: Builtin, name: &str, arguments: Vec<Term>, span: Span) -> Term {
    Term {
        counters: counters_of(&arguments),
        kind: TermKind::Call {
            builtin,
            name: name.to_owned(),
            arguments,
        },
        span,
    }
}

fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

impl Resolver<'_> {
    fn error(&self, span: Span, message: String) -> Error {
        Error::new(message).at(self.source, span)
    }

    fn statements(&mut self, statements: &[ast::Statement]) -> Result<(), Error> {
        for statement in statements {
            match statement {
                ast::Statement::Relation(relation) => self.relation(relation)?,
                ast::Statement::Loop(ast::Loop {
                    counter,
                    range,
                    body,
                }) => {
                    if self.loops.len() == DEEPEST_LOOP {
                        return Err(self.error(
                            counter.span,
                            format!("loops may be nested at most {DEEPEST_LOOP} deep"),
                        ));
                    }
                    let range = self.term(range)?;
                    self.loops.push(Rc::new(Loop {
                        counter: counter.text.clone(),
                        range,
                    }));
                    self.statements(body)?;
                    self.loops.pop();
                }
            }
        }
        Ok(())
    }

    fn relation(&mut self, relation: &ast::Relation) -> Result<(), Error> {
        let name = &relation.target.name;
        if self.counter(&name.text).is_some() {
            return Err(self.error(
                name.span,
                format!(
                    "`{}` is a loop counter here, so it cannot be defined",
                    name.text
                ),
            ));
        }
        let target = self.reference(&relation.target)?;
        self.reads.clear();
        let definition = match &relation.kind {
            ast::RelationKind::Deterministic { link: None, value } => {
                Definition::Value(self.term(value)?)
            }
            ast::RelationKind::Deterministic {
                link: Some(link),
                value,
            } => {
                let inverse = Builtin::from_link(&link.text).ok_or_else(|| {
                    self.error(link.span, format!("`{}` is not a link function", link.text))
                        .help("only `log`, `logit`, `probit` and `cloglog` may stand on the left")
                })?;
                Definition::Value(call(
                    inverse,
                    &link.text,
                    vec![self.term(value)?],
                    value.span,
                ))
            }
            ast::RelationKind::Stochastic {
                distribution,
                arguments,
                bounds,
            } => self.distribution(distribution, arguments, bounds.as_ref(), relation.span)?,
        };
        let (loops, reads) = (self.loops.clone(), std::mem::take(&mut self.reads));
        self.block.relations.push(Relation {
            target,
            loops,
            definition,
            span: relation.span,
            reads,
        });
        Ok(())
    }

    fn distribution(
        &mut self,
        name: &ast::Name,
        arguments: &[ast::Expr],
        bounds: Option<&ast::Bounds>,
        span: Span,
    ) -> Result<Definition, Error> {
        let text = &name.text;
        let Some(law) = Law::from_name(text) else {
            let error = self.error(name.span, format!("`{text}` is not a distribution"));
            let help = match Builtin::from_name(text) {
                Some(_) => Some("it is a function: write `<-` instead of `~`".to_owned()),
                None => suggestion(text, Law::names()),
            };
            return Err(help.into_iter().fold(error, Error::help));
        };
        if bounds.is_some() && !matches!(law, Law::Scalar(_)) {
            return Err(self.error(span, format!("`{text}` cannot be truncated or censored")));
        }
        let Some(parameters) = law.parameter_names() else {
            return Ok(Definition::Observable {
                law,
                call: self.call(name, arguments, span)?,
            });
        };
        if parameters.len() != arguments.len() {
            let (wanted, given) = (count(parameters.len(), "parameter"), arguments.len());
            return Err(self
                .error(
                    name.span,
                    format!("`{text}` takes {wanted}, but has {given} here"),
                )
                .help(format!("write `{text}({})`", parameters.join(", "))));
        }
        let bounds = match bounds {
            Some(bounds) => Some((
                bounds.kind,
                [self.optional(&bounds.lower)?, self.optional(&bounds.upper)?],
            )),
            None => None,
        };
        Ok(Definition::Distribution {
            law,
            arguments: self.terms(arguments)?,
            bounds,
        })
    }

    fn counter(&self, name: &str) -> Option<usize> {
        self.loops
            .iter()
            .rposition(|enclosing| enclosing.counter == name)
    }

    fn reference(&mut self, reference: &ast::Reference) -> Result<Reference, Error> {
        let names = &mut self.block.names;
        let variable = *self
            .variables
            .entry(reference.name.text.clone())
            .or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() - 1
            });
        self.reads.push(variable);
        let indices = reference
            .indices
            .as_deref()
            .map(|indices| self.indices(indices))
            .transpose()?;
        Ok(Reference {
            variable,
            indices,
            span: reference.span,
        })
    }

    fn indices(&mut self, indices: &[Option<ast::Expr>]) -> Result<Vec<Option<Term>>, Error> {
        indices.iter().map(|index| self.optional(index)).collect()
    }

    fn optional(&mut self, expr: &Option<ast::Expr>) -> Result<Option<Term>, Error> {
        expr.as_ref().map(|expr| self.term(expr)).transpose()
    }

    fn terms(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Term>, Error> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    fn term(&mut self, expr: &ast::Expr) -> Result<Term, Error> {
        let span = expr.span;
        let (kind, counters) = match &expr.kind {
            ExprKind::Number(number) => (TermKind::Number(*number), 0),
            ExprKind::Reference(reference) => {
                match (self.counter(&reference.name.text), &reference.indices) {
                    (Some(depth), None) => (TermKind::Counter(depth), 1 << depth),
                    _ => {
                        let reference = self.reference(reference)?;
                        let counters = counters_of(reference.indices.iter().flatten().flatten());
                        (TermKind::Reference(reference), counters)
                    }
                }
            }
            ExprKind::Index { value, indices } => {
                let (value, indices) = (Box::new(self.term(value)?), self.indices(indices)?);
                let counters = value.counters | counters_of(indices.iter().flatten());
                (TermKind::Index { value, indices }, counters)
            }
            ExprKind::Call {
                function,
                arguments,
            } => return self.call(function, arguments, span),
            ExprKind::Not(operand) => {
                return Ok(call(
                    Builtin::Elementwise(Elementwise::Not),
                    "!",
                    vec![self.term(operand)?],
                    span,
                ));
            }
            ExprKind::Negate(operand) => {
                let operand = self.term(operand)?;
                let counters = operand.counters;
                (TermKind::Sum(vec![(-1.0, operand)]), counters)
            }
            ExprKind::Binary {
                operator,
                left,
                right,
            } => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                let Some(builtin) = builtin_of(*operator) else {
                    let counters = left.counters | right.counters;
                    let mut terms = match left.kind {
                        TermKind::Sum(terms) => terms,
                        _ => vec![(1.0, left)],
                    };
                    terms.push((
                        if *operator == Operator::Add {
                            1.0
                        } else {
                            -1.0
                        },
                        right,
                    ));
                    return Ok(Term {
                        kind: TermKind::Sum(terms),
                        span,
                        counters,
                    });
                };
                return Ok(call(builtin, operator.symbol(), vec![left, right], span));
            }
        };
        Ok(Term {
            kind,
            span,
            counters,
        })
    }

    fn call(
        &mut self,
        function: &ast::Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Term, Error> {
        let name = &function.text;
        let as_distribution = || {
            let wanted = Law::from_name(name)?.parameter_names()?.len();
            (wanted == arguments.len())
                .then(|| "to give a node this distribution, write `~` instead of `<-`".to_owned())
        };
        let Some(builtin) = Builtin::from_name(name) else {
            let help = as_distribution()
                .or_else(|| substitute_for(name).map(str::to_owned))
                .or_else(|| suggestion(name, Builtin::names()));
            return Err(help.into_iter().fold(
                self.error(function.span, format!("`{name}` is not a function")),
                Error::help,
            ));
        };
        let (fewest, most) = builtin.arity();
        if !(fewest..=most).contains(&arguments.len()) {
            let wanted = match arguments.len() {
                _ if fewest == most => count(most, "argument"),
                given if given < fewest => format!("at least {}", count(fewest, "argument")),
                _ => format!("at most {}", count(most, "argument")),
            };
            let message = format!(
                "the function `{name}` takes {wanted}, but has {} here",
                arguments.len()
            );
            return Err(as_distribution()
                .into_iter()
                .fold(self.error(function.span, message), Error::help));
        }
        Ok(call(builtin, name, self.terms(arguments)?, span))
    }
}

/// `None` for `+` and `-`, which are gathered into sums.
fn builtin_of(operator: Operator) -> Option<Builtin> {
    Some(Builtin::Elementwise(match operator {
        Operator::Add | Operator::Subtract => return None,
        Operator::MatrixMultiply => return Some(Builtin::MatrixProduct),
        Operator::Range => return Some(Builtin::Range),
        Operator::Or => Elementwise::Or,
        Operator::And => Elementwise::And,
        Operator::Less => Elementwise::Binary(Binary::Less),
        Operator::AtMost => Elementwise::Binary(Binary::AtMost),
        Operator::Greater => Elementwise::Reversed(Binary::Less),
        Operator::AtLeast => Elementwise::Reversed(Binary::AtMost),
        Operator::Equal => Elementwise::Binary(Binary::Equal),
        Operator::NotEqual => Elementwise::NotEqual,
        Operator::Multiply => Elementwise::Binary(Binary::Multiply),
        Operator::Divide => Elementwise::Binary(Binary::Divide),
        Operator::Power => Elementwise::Binary(Binary::Power),
        Operator::Modulo => Elementwise::Modulo,
        Operator::IntegerDivide => Elementwise::IntegerDivide,
    }))
}
